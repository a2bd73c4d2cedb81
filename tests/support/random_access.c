/* random_access.c - random indices, loads and stores, which like to touch the edges of their arrays. */
#include <stdlib.h>

#include "random_generator.h"

/* Where to put a run of `span` + 1 numbers that must lie from `low` to below `end`: mostly at an edge. */
static int place_span(Generator *g, int span, int low, int end)
{
    int highest = end - 1 - span;
    if (slips(g))
        return chance(g, 60) ? highest + 1 : low - 1;
    return chance(g, 25) ? between(g, low, highest) : chance(g, 50) ? low : highest;
}

/* Returns -1 if the counters that it tries span too much. */
static int affine_index(Generator *g, int low, int end)
{
    static const int scales[] = {1, 1, 1, 1, 1, -1, -1, 2, 3, -2, 4};
    const Counter *counters = g->scope.counters;
    int newest = g->scope.counter_count - 1;
    const Counter *inner = &counters[chance(g, 70) ? newest : between(g, 0, newest)];
    const Counter *outer = &counters[between(g, 0, newest)];
    int scale = ONE_OF(g, scales);
    int row = chance(g, 25) ? between(g, 1, inner->high - inner->low + 1) : 0;
    int span = abs(scale) * (inner->high - inner->low) + row * (outer->high - outer->low);
    if (span >= end - low)
        return -1;

    int least = scale * (scale > 0 ? inner->low : inner->high) + row * outer->low;
    int offset = place_span(g, span, low, end) - least;
    if (least >= low && least + span < end && g->slip_percent == 0 && chance(g, 50))
        offset = 0;
    uint32_t constant = (uint32_t)offset - (uint32_t)scale * inner->bias - (uint32_t)row * outer->bias;
    if (scale == 1 && row == 0 && constant == 0)
        return inner->reg;
    put(g, "R3C = R%02X * %d%s + 0x%X;", inner->reg, scale,
        row == 0 ? "" : spell(g, " + R%02X * %d", outer->reg, row), (unsigned)constant);
    return INDEX;
}

int index_between(Generator *g, int low, int end)
{
    for (int attempt = 0; attempt < 2 && g->scope.counter_count > 0 && chance(g, 75); attempt++) {
        int reg = affine_index(g, low, end);
        if (reg >= 0)
            return reg;
    }
    int count = end - low;
    int bits = 0;
    while (2 << bits <= count)
        bits++;
    int mask = (1 << bits) - 1;
    int half = (count + 1) / 2;
    switch (between(g, 0, bits > 0 ? 6 : 5)) {
    case 0: put(g, "R3C = $z + %d;", place_span(g, 0, low, end)); break;
    case 1: put(g, "R3C = ($e & 0x7FFFFFFF) %% %d + %d;", count, place_span(g, count - 1, low, end)); break;
    case 2:
        put(g, "MODI(32, R3C, $v, %d); R3C += %d;", half, place_span(g, 2 * half - 2, low, end) + half - 1);
        break;
    case 3:
        put(g, "R3C = $e; if (R3C < %d) { R3C = %d; } if (R3C > %d) { R3C = %d; }", low, low, end - 1,
            end - 1 + slips(g));
        break;
    case 6:
        put(g, "R3C = ($e >> %d) + %d;", 32 - bits, place_span(g, mask, low, end) + (mask + 1) / 2);
        break;
    default: put(g, "R3C = ($e & %d) + %d;", mask, place_span(g, mask, low, end));
    }
    return INDEX;
}

/* Sets R3D to a value that an element can hold. */
static void make_element(Generator *g, const Array *array)
{
    const TypeInfo *type = &type_table[array->type];
    bool too_wide = array->type != T_SINT32 && slips(g);
    if (chance(g, 20))
        put(g, "R3D = 0x%X;", (unsigned)(chance(g, 50) ? type->max : type->min));
    else if (type->is_signed)
        put(g, "R3D = $e >> %d;", 32 - type->bits - too_wide);
    else
        put(g, "R3D = $e & 0x%X;", ((unsigned)type->max << too_wide) | 1U);
}

/* Narrow cells too are sometimes reached from wide registers. */
static bool is_other_access(Generator *g, const Array *array)
{
    return !is_narrow_type(array->type) || (has(g, FEATURE_64_BITS) && chance(g, 15));
}

void store_through(Generator *g, const Array *array, const char *address, int pointer)
{
    if (is_other_access(g, array)) {
        store_other_cell(g, array->type, address, pointer);
        return;
    }
    if (chance(g, 15)) {
        put(g, "%sSTORE(WRAP, 32, $v, %s, P%02X);", address, type_name(array), pointer);
        return;
    }
    make_element(g, array);
    put(g, "%sSMEM0(32, R3D, %s, P%02X);", address, type_name(array), pointer);
}

void load_through(Generator *g, const Array *array, const char *address, int pointer)
{
    const char *type = type_name(array);
    if (is_other_access(g, array))
        load_other_cell(g, array->type, address, pointer);
    else if (chance(g, 8))
        put(g, "%sLOAD(%s, %d, R3D, %s, P%02X); ALU(LOOSE, OP_ADD, 32, $d, $v, R3D);", address,
            g->slip_percent > 0 ? "" : "WRAP", between(g, 1, 31), type, pointer);
    else if (chance(g, 12))
        put(g, "%sCND($v); LMEM0(32, $d, %s, P%02X);", address, type, pointer);
    else if (chance(g, 30))
        put(g, "%sLMEM0(32, $d, %s, P%02X);", address, type, pointer);
    else
        put(g, "%sLMEM0(32, R3D, %s, P%02X); %s R3D;", address, type, pointer,
            chance(g, 50) ? "$d $x" : "R2E = R2E * 33 +");
}

static const char *address_of(Generator *g, const Array *array, int index)
{
    if (has(g, FEATURE_64_BITS) && chance(g, 15)) {
        int width = any_wide_width(g);
        return spell(g, "SBXI(%d, R3E, R%02X, 32); %sPADD(%d, P3F, %s, P%02X, R3E); ", width, index,
                     slips(g) ? "LIMM(33, R3F, 32); WRAPPING SHL(33, R3E, R3E, R3F); " : "", width,
                     type_name(array), array->pointer);
    }
    return spell(g, "PADD(32, P3F, %s, P%02X, R%02X); ", type_name(array), array->pointer, index);
}

void store_at(Generator *g, const Array *array, int index)
{
    store_through(g, array, address_of(g, array, index), 0x3F);
}

void load_at(Generator *g, const Array *array, int index)
{
    load_through(g, array, address_of(g, array, index), 0x3F);
}

void walk_array(Generator *g, const Array *array, int low, int end, bool stores)
{
    Scope outer = g->scope;
    int cursor = hold_pointer(g);
    int step = chance(g, 65) ? 1 : -1;
    bool moves_first = chance(g, 30);
    int start = (step > 0 ? low : end - 1) - moves_first * step + slip_by_one(g);
    const char *move = spell(g, "PADDI(32, P%02X, %s, P%02X, %d);", cursor, type_name(array), cursor, step);
    put(g, "PADDI(32, P%02X, %s, P%02X, %d);", cursor, type_name(array), array->pointer, start);
    open_loop(g, 0, end - low, 1, chance(g, 70) ? UPWARD : DOWNWARD);
    if (moves_first)
        put(g, "%s", move);
    if (stores)
        store_through(g, array, "", cursor);
    else
        load_through(g, array, "", cursor);
    if (!moves_first)
        put(g, "%s", move);
    close_loop(g);
    g->scope = outer;
}

void fold_array(Generator *g, const Array *array)
{
    if (written_count(array) == 0)
        return;
    Scope outer = g->scope;
    int index = open_loop(g, array->first_written, array->end_written + slips(g), 1, UPWARD);
    if (is_narrow_type(array->type))
        put(g, "PALMEM0(32, R3D, %s, P%02X, R%02X); R2E = R2E * 31 + R3D;", type_name(array), array->pointer,
            index);
    else
        load_at(g, array, index);
    close_loop(g);
    g->scope = outer;
}

Array any_array(Generator *g)
{
    int newest = g->scope.array_count - 1;
    return g->scope.arrays[chance(g, 40) ? newest : between(g, 0, newest)];
}

/* An element of one array, as it is or masked, is the index into another. */
static void load_indirectly(Generator *g, const Array *table, int index)
{
    Array target = any_array(g);
    if (written_count(&target) == 0 || !is_narrow_type(table->type))
        return;
    const TypeInfo *type = &type_table[table->type];
    int count = written_count(&target);
    put(g, "PALMEM0(32, R3C, %s, P%02X, R%02X);", type_name(table), table->pointer, index);
    if (type->bits <= 8 && type->max - type->min < count)
        put(g, "R3C += %d;",
            place_span(g, type->max - type->min, target.first_written, target.end_written) - type->min);
    else
        put(g, "R3C = (R3C & 0xFFFF) %% %d + %d;", count + slips(g), target.first_written);
    load_at(g, &target, INDEX);
}

/* Reads any cell, written or not. */
static void peek(Generator *g, const Array *array, int index)
{
    if (!is_narrow_type(array->type))
        return;
    put(g, "%sLOAD(LOOSE, 32, R3D, %s, P3F); ALU(LOOSE, OP_ADD, 32, R2E, R2E, R3D);",
        address_of(g, array, index), type_name(array));
}

void write_access(Generator *g)
{
    Array array = any_array(g);
    if (g->reads_leftovers && chance(g, 20)) {
        peek(g, &array, index_between(g, 0, array.length));
    } else if (written_count(&array) > 0 && (array.is_read_only || chance(g, 60))) {
        int index = index_between(g, array.first_written, array.end_written);
        if (chance(g, 15)) {
            load_indirectly(g, &array, index);
            return;
        }
        load_at(g, &array, index);
        if (array.is_read_only ? slips(g) : chance(g, 25))
            store_at(g, &array, index);
    } else {
        int index = index_between(g, 0, array.length);
        store_at(g, &array, index);
        if (chance(g, 20)) {
            put(g, "if ($c) {");
            store_at(g, &array, index);
            put(g, "}");
        }
        if (slips(g))
            index = index_between(g, 0, array.length);
        if (chance(g, 40))
            load_at(g, &array, index);
    }
}

/* The index strays outside the array, and only the program's own tests keep it from being used there. */
void write_guarded_access(Generator *g)
{
    Array array = any_array(g);
    if (written_count(&array) == 0)
        return;
    int index = index_between(g, array.first_written - 3, array.end_written + 3);
    int low = array.first_written - slips(g);
    int end = array.end_written + slips(g);
    if (chance(g, 50))
        put(g, "if (R%02X >= %d) { if (R%02X < %d + $z) {", index, low, index, end);
    else
        put(g, "R3E = (R%02X > %d) & (R%02X <= %d); if (R3E != 0) { if ($c) {", index, low - 1, index,
            end - 1);
    if (!array.is_read_only && chance(g, 40))
        store_at(g, &array, index);
    else
        load_at(g, &array, index);
    put(g, "} }");
}

/* A loop over just the cells of one array; or over more, but left in time. */
void write_sweep(Generator *g)
{
    Array array = any_array(g);
    int low = array.first_written;
    int end = array.end_written;
    if (low == end || !can_afford(g, 4L * (end - low)))
        return;
    if (chance(g, 25)) {
        walk_array(g, &array, low, end, !array.is_read_only && chance(g, 40));
        return;
    }
    Scope outer = g->scope;
    int stride = chance(g, 80) ? 1 : between(g, 2, 3);
    int excess = chance(g, 15) ? between(g, 1, 5) : 0;
    int index = open_loop(g, low, end + excess, stride, excess > 0 || chance(g, 65) ? UPWARD : DOWNWARD);
    if (excess > 0) {
        put(g, "if (R%02X >= %d + $z) break;", index, end + slips(g));
        g->scope.counters[g->scope.counter_count - 1].high = end - 1;
    }
    g->scope.can_break = true;
    load_at(g, &array, index);
    for (int count = between(g, 0, 3); count > 0; count--)
        write_access(g);
    if (chance(g, 60))
        write_statements(g, 2);
    close_loop(g);
    g->scope = outer;
}

/* Makes a cell uninitialised for a moment. */
void write_unwriting(Generator *g)
{
    Array array = any_array(g);
    if (array.is_read_only || type_table[array.type].class != TYPE_INTEGER)
        return;
    int index = index_between(g, 0, array.length);
    const char *address = address_of(g, &array, index);
    put(g, "%sSTORE(%s, 32, $v, %s, P3F);", address, chance(g, 50) ? "FORGET" : "LOOSE", type_name(&array));
    if (g->reads_leftovers)
        peek(g, &array, index);
    if (!slips(g))
        store_at(g, &array, index);
}
