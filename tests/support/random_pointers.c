/* random_pointers.c - pointers as data: their relations, linked lists, explicit checks and views. */
#include "random_generator.h"

void start_pointers(Generator *g)
{
    int label = new_label(g);
    put(g, "PNULL(P%02X); PLIMM(P%02X, %d); GLB(%d);", NULL_POINTER, CODE_POINTER, label, label);
    put(g, "api_malloc(P%02X, T_SINT32, 1); api_mfree(P%02X, T_SINT32, 1);", DEAD_POINTER, DEAD_POINTER);
    put(g, "api_malloc(P%02X, T_VPTR, %d);", POINTER_TABLE, POINTER_TABLE_LENGTH);
}

void pass_through_memory(Generator *g, int pointer)
{
    put(g, "R3C = $v & %d; PAPSMEM0(P%02X, T_VPTR, P%02X, R3C); PNULL(P%02X);", POINTER_TABLE_LENGTH - 1,
        pointer, POINTER_TABLE, pointer);
    if (slips(g))
        put(g, "PAPSMEM0(P%02X, T_VPTR, P%02X, R3C);", chance(g, 50) ? NULL_POINTER : DEAD_POINTER,
            POINTER_TABLE);
    put(g, "PAPLMEM0(P%02X, T_VPTR, P%02X, R3C);", pointer, POINTER_TABLE);
}

static void point_into(Generator *g, int pointer, const Array *array)
{
    int index = index_between(g, 0, array->length + 1);
    put(g, "PADD(32, P%02X, %s, P%02X, R%02X);", pointer, type_name(array), array->pointer, index);
}

void write_pointer_relation(Generator *g)
{
    static const char *const relations[] = {"E", "NE", "L", "GE", "LE", "G"};
    Array array = any_array(g);
    Array other = any_array(g);
    int relation = between(g, 0, 5);
    bool subtracts = chance(g, 40);
    bool may_differ = (relation < 2 && !subtracts) || slips(g);
    point_into(g, 0x35, &array);
    point_into(g, 0x36, may_differ && chance(g, 50) ? &other : &array);
    if (chance(g, 25))
        pass_through_memory(g, 0x35);
    if (subtracts) {
        int width = has(g, FEATURE_64_BITS) && chance(g, 30) ? 64 : slips(g) ? 2 : chance(g, 70) ? 32 : 12;
        put(g, "PDIF(%d, R3D, %s, P35, P36); WRAPPING LOOSELY ADD(32, $d, $v, R3D);", width,
            type_name(&array));
    } else if (chance(g, 50)) {
        put(g, "PCMP%s(32, R3D, P35, P36); $d += R3D;", relations[relation]);
    } else {
        put(g, "PCMP%s(32, R3F, P35, P36); CND(R3F); ADD(32, $d, $v, $v);", relations[relation]);
    }
}

void write_pointer_check(Generator *g)
{
    Array array = any_array(g);
    int count = between(g, 1, array.length);
    int index = index_between(g, 0, array.length - count + 1);
    const char *type = type_name(&array);
    put(g, "PADD(32, P35, %s, P%02X, R%02X); R3D = %d + $z;", type, array.pointer, index, count);
    put(g, "PCHK(32, %s, P%02X, R3D);", type, slips(g) ? DEAD_POINTER : 0x35);
    put(g, "PLEN(32, $d, %s, P%02X);", type, slips(g) ? DEAD_POINTER : 0x35);
}

/* A loop that a comparison of pointers ends. */
void write_pointer_walk(Generator *g)
{
    Array array = any_array(g);
    int count = written_count(&array);
    if (count == 0 || !can_afford(g, 2L * count))
        return;
    Scope outer = g->scope;
    const char *type = type_name(&array);
    int cursor = hold_pointer(g);
    int end = hold_pointer(g);
    int top = new_label(g);
    put(g, "PADDI(32, P%02X, %s, P%02X, %d);", cursor, type, array.pointer, array.first_written);
    put(g, "PADDI(32, P%02X, %s, P%02X, %d); LB0(%d);", end, type, cursor, count + slips(g), top);
    if (!array.is_read_only && chance(g, 30))
        store_through(g, &array, "", cursor);
    else
        load_through(g, &array, "", cursor);
    put(g, "PADDI(32, P%02X, %s, P%02X, 1); PCMP%s(32, R3F, P%02X, P%02X); CND(R3F); JMP(%d);", cursor, type,
        cursor, chance(g, 50) ? "NE" : "L", cursor, end, top);
    g->function->cost += g->scope.repeats * count;
    g->scope = outer;
}

/* A node is two pointers: to the next node, and to an array of one number. */
static void build_list(Generator *g, int head, int length)
{
    Scope outer = g->scope;
    put(g, "PNULL(P%02X);", head);
    open_loop(g, 0, length, 1, UPWARD);
    put(g,
        "api_malloc(P35, T_VPTR, 2); api_malloc(P36, T_SINT32, 1); R3D = $e; SMEM0(32, R3D, T_SINT32, P36);");
    put(g, "%sR3C = 1; PAPSMEM0(P36, T_VPTR, P35, R3C);", slips(g) ? "api_mfree(P36, T_SINT32, 1); " : "");
    put(g, "%sPSMEM0(P%02X, T_VPTR, P35); P%02X = P35;", slips(g) ? "CND($v); " : "", head, head);
    close_loop(g);
    g->scope = outer;
}

static void open_list_loop(Generator *g, int node)
{
    put(g, "for (;;) { PCMPE(32, R3D, P%02X, P%02X); if (R3D != 0) break;", node,
        slips(g) ? DEAD_POINTER : NULL_POINTER);
    put(g, "R3C = 1; PAPLMEM0(P35, T_VPTR, P%02X, R3C);", node);
}

void write_list(Generator *g)
{
    Scope outer = g->scope;
    int length = between(g, 1, can_afford(g, 100) ? 9 : 2);
    int head = hold_pointer(g);
    int node = hold_pointer(g);
    build_list(g, head, length);
    if (chance(g, 50)) { /* reverses it */
        put(g, "PNULL(P36);");
        open_list_loop(g, head);
        put(g,
            "PLMEM0(P35, T_VPTR, P%02X); PSMEM0(P36, T_VPTR, P%02X); "
            "P36 = P%02X; P%02X = P35; } P%02X = P36;",
            head, head, head, head, head);
    }

    put(g, "P%02X = P%02X;", node, head);
    open_list_loop(g, node);
    put(g, "LMEM0(32, R3D, T_SINT32, P35); R2E = R2E * 31 + R3D;");
    g->scope.repeats *= length;
    g->scope.depth++;
    g->scope.can_break = true;
    put(g, "PLMEM0(P%02X, T_VPTR, P%02X);", node, node);
    write_statements(g, 2);
    close_loop(g);

    open_list_loop(g, head);
    const char *release = spell(g, "api_mfree(P%02X, T_VPTR, 2);", head);
    bool is_hasty = slips(g);
    put(g, "api_mfree(P35, T_SINT32, 1); %s PLMEM0(P35, T_VPTR, P%02X); %s P%02X = P35; }",
        is_hasty ? release : "", head, release, head);
    g->scope = outer;
}

/* Views */

static int clamp(int value, int most)
{
    return value < 0 ? 0 : value > most ? most : value;
}

static Array open_view(Generator *g, const Array *parent, int offset, int length, bool is_read_only)
{
    Array view = {hold_pointer(g),
                  parent->type,
                  length,
                  clamp(parent->first_written - offset, length),
                  clamp(parent->end_written - offset, length),
                  .is_read_only = is_read_only || parent->is_read_only};
    const char *type = type_name(parent);
    put(g, "PADDI(32, P35, %s, P%02X, %d); R3D = %d + $z;", type, parent->pointer, offset,
        length + slip_by_one(g));
    put(g, "PVIEW(32, P%02X, %s, P35, R3D, %d);", view.pointer, type, is_read_only);
    return view;
}

static void release_array(Generator *g, const Array *array)
{
    put(g, "api_mfree(P%02X, %s, %d);", array->pointer, type_name(array), array->length);
}

void write_view(Generator *g)
{
    Array parent = any_array(g);
    if (parent.is_renewable && g->slip_percent == 0)
        return;
    Scope outer = g->scope;
    int length = chance(g, 30) ? parent.length : between(g, 1, parent.length);
    int offset = between(g, 0, parent.length - length);
    bool is_read_only = parent.end_written > offset && parent.first_written < offset + length &&
                        written_count(&parent) > 0 && chance(g, 35);
    Array view = open_view(g, &parent, offset, length, is_read_only);
    if (!view.is_read_only || written_count(&view) > 0)
        add_array(g, view);
    g->scope.depth++;
    write_sweep(g);
    write_statements(g, 3);
    if (chance(g, 70))
        release_array(g, &view);
    if (slips(g))
        fold_array(g, &view);
    g->scope = outer;
}

/* A fresh array is filled through one of its two names, while the other reads what has been written. */
void write_fill_through_view(Generator *g)
{
    Scope outer = g->scope;
    int length = between(g, 2, can_afford(g, 100) ? 20 : 3);
    int offset = between(g, 0, 2);
    Array parent = {
        .pointer = hold_pointer(g), .type = ONE_OF(g, g->favourite_types), .length = length + offset};
    put(g, "api_malloc(P%02X, %s, %d + $z);", parent.pointer, type_name(&parent), parent.length);
    bool view_stores = chance(g, 50);
    Array view = open_view(g, &parent, offset, length, !view_stores && chance(g, 50));

    Scope around_loop = g->scope;
    int index = open_loop(g, 0, length, 1, chance(g, 70) ? UPWARD : DOWNWARD);
    put(g, "R3C = R%02X + %d;", index, view_stores ? 0 : offset);
    store_at(g, view_stores ? &view : &parent, INDEX);
    if (chance(g, 70)) {
        put(g, "R3C = R%02X + %d;", index, (view_stores ? offset : 0) + slip_by_one(g));
        load_at(g, view_stores ? &parent : &view, INDEX);
    }
    close_loop(g);
    g->scope = around_loop;
    g->function->cost += g->scope.repeats * length * 3;

    view.end_written = length;
    parent.first_written = offset - (offset > 0 && slips(g));
    parent.end_written = parent.length;
    fold_array(g, &parent);
    if (slips(g))
        release_array(g, &parent);
    fold_array(g, &view);
    release_array(g, &parent);
    g->scope = outer;
}
