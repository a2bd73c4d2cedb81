/* random_cells.c - loads and stores of wide integers, floats and pointers.
 *
 * `address` is code that makes `pointer` point at the cell, and that overwrites only R3E. */
#include "random_generator.h"

static void store_wide(Generator *g, const TypeInfo *type, const char *address, int pointer)
{
    int width = any_wide_width(g);
    bool wraps = chance(g, 35);
    int room = type->bits + !type->is_signed;
    make_wide(g, 0x3D, width);
    if (!wraps && !slips(g)) {
        if (!type->is_signed)
            put(g, "SHRI(%d, R3D, R3D, 1);", width);
        if (width > room)
            put(g, "SARI(%d, R3D, R3D, %d);", width, width - room);
    }
    put(g, "%s%sSMEM0(%d, R3D, %s, P%02X);", address, wraps ? "WRAPPING " : "", width, type->name, pointer);
}

static void load_wide(Generator *g, const TypeInfo *type, const char *address, int pointer)
{
    int reg = member_of(g, g->wides);
    int width = g->wide_widths[reg].least;
    bool may_not_fit = width < type->bits + !type->is_signed;
    const char *prefix = may_not_fit && !slips(g) ? "WRAPPING " : "";
    if (chance(g, 20))
        put(g, "%s%sLMEM0(32, $d, %s, P%02X);", address, slips(g) ? "" : "WRAPPING ", type->name, pointer);
    else if (chance(g, 25))
        put(g, "%s%sLMEM0(%d, R%02X, %s, P%02X);", address, prefix, width, reg, type->name, pointer);
    else
        put(g, "%s%sLMEM0(%d, R3D, %s, P%02X); WRAPPING ADD(%d, R%02X, R%02X, R3D);", address, prefix, width,
            type->name, pointer, width, reg, reg);
}

static void store_float(Generator *g, const TypeInfo *type, const char *address, int pointer)
{
    int reg = between(g, 0, g->scale->floats - 1);
    int width = float_width(g, reg);
    if (chance(g, 50))
        put(g, "CNVIF(%d, 32, F%02X, $v);", width, reg);
    put(g, "%sFSMEM0(%d, F%02X, %s, P%02X);", address, slips(g) ? 96 - width : width, reg, type->name,
        pointer);
}

static void load_float(Generator *g, const TypeInfo *type, const char *address, int pointer)
{
    int reg = between(g, 0, g->scale->floats - 1);
    int width = float_width(g, reg);
    if (chance(g, 50))
        put(g, "%sFLMEM0(%d, F20, %s, P%02X); FADD(%d, F%02X, F%02X, F20);", address, width, type->name,
            pointer, width, reg, reg);
    else
        put(g, "%sFLMEM0(%d, F%02X, %s, P%02X);", address, width, reg, type->name, pointer);
    if (chance(g, 25))
        fold_float(g, reg);
}

static void store_pointer(Generator *g, const char *address, int pointer)
{
    static const int others[] = {NULL_POINTER, DEAD_POINTER, CODE_POINTER, POINTER_TABLE, 0x2F};
    int source = g->scope.array_count > 0 && chance(g, 60) ? any_array(g).pointer : ONE_OF(g, others);
    put(g, "%sPSMEM0(P%02X, T_VPTR, P%02X);", address, source, pointer);
}

/* It is used only once a comparison has shown what it is. */
static void load_pointer(Generator *g, const char *address, int pointer)
{
    static const int others[] = {NULL_POINTER, DEAD_POINTER, CODE_POINTER};
    put(g, "%sPLMEM0(P36, T_VPTR, P%02X); PCMPNE(32, R3D, P36, P%02X); R2E = R2E * 3 + R3D;", address,
        pointer, ONE_OF(g, others));
    Array target = g->scope.array_count > 0 ? any_array(g) : (Array){0};
    if (!is_narrow_type(target.type) || target.first_written >= target.end_written)
        return;
    put(g, "PCMPE(32, R3D, P36, P%02X); if (R3D != %d) {", target.pointer, slips(g));
    put(g, "R3E = %d; PALMEM0(32, R3D, %s, P36, R3E); $d $x R3D; }",
        between(g, target.first_written, target.end_written - 1), type_name(&target));
}

void store_other_cell(Generator *g, ElementType type, const char *address, int pointer)
{
    switch (type_table[type].class) {
    case TYPE_INTEGER: store_wide(g, &type_table[type], address, pointer); break;
    case TYPE_FLOAT: store_float(g, &type_table[type], address, pointer); break;
    default: store_pointer(g, address, pointer);
    }
}

void load_other_cell(Generator *g, ElementType type, const char *address, int pointer)
{
    switch (type_table[type].class) {
    case TYPE_INTEGER: load_wide(g, &type_table[type], address, pointer); break;
    case TYPE_FLOAT: load_float(g, &type_table[type], address, pointer); break;
    default: load_pointer(g, address, pointer);
    }
}

ElementType any_element_type(Generator *g)
{
    if (has(g, FEATURE_64_BITS) && chance(g, 40))
        return (ElementType)between(g, T_SINT64, has(g, FEATURE_256_BITS) ? T_UINT256 : T_UINT64);
    if (has(g, FEATURE_FLOAT_CELLS) && chance(g, 50))
        return chance(g, 60) ? T_F64 : T_F32;
    if (has(g, FEATURE_POINTERS) && chance(g, 60))
        return T_VPTR;
    return (ElementType)between(g, T_SINT8, T_UINT28);
}
