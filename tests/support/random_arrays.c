/* random_arrays.c - how random arrays are made, filled, aliased and freed. */
#include "random_generator.h"

static Array new_array(Generator *g, int pointer)
{
    static const int edges[] = {1, 2, 8, 16, 31, 32, 33, 63, 64, 65, 130};
    Array array = {.pointer = pointer};
    array.type = chance(g, 75) ? ONE_OF(g, g->favourite_types) : any_element_type(g);
    array.length = chance(g, 30) ? ONE_OF(g, edges) : between(g, 3, 40);
    if (!can_afford(g, 10L * array.length))
        array.length = between(g, 1, 4);
    return array;
}

static void put_allocation(Generator *g, const char *operation, const Array *array, const char *length)
{
    put(g, "%s(P%02X, %s, %s);", operation, array->pointer, type_name(array), length);
}

/* With `is_busy`, other statements share the loop, and may store into the array too. */
static void fill_run(Generator *g, const Array *array, int low, int end, int stride, bool is_busy)
{
    if (low >= end)
        return;
    Scope outer = g->scope;
    int index = open_loop(g, low, end, stride, chance(g, 70) ? UPWARD : DOWNWARD);
    if (slips(g))
        load_at(g, array, index_between(g, low, end));
    bool has_hole = slips(g);
    if (has_hole)
        put(g, "if (R%02X != %d + $z) {", index, between(g, low, end - 1));
    store_at(g, array, index);
    if (has_hole)
        put(g, "}");
    if (is_busy) {
        add_array(g, *array);
        write_statements(g, 2);
    }
    close_loop(g);
    g->scope = outer;
}

/* Each cell is made from the one before. */
static void fill_by_recurrence(Generator *g, const Array *array)
{
    Scope outer = g->scope;
    put(g, "R3C = 0;");
    store_at(g, array, INDEX);
    int index = open_loop(g, 1, array->length, 1, UPWARD);
    put(g, "R3C = R%02X - %d;", index, 1 + slip_by_one(g));
    load_at(g, array, INDEX);
    store_at(g, array, index);
    close_loop(g);
    g->scope = outer;
}

static void fill_scattered(Generator *g, const Array *array)
{
    Scope outer = g->scope;
    int index = open_loop(g, slips(g) && array->length > 1, array->length, 1, UPWARD);
    /* The factor is a prime above every length, so each cell has its turn. */
    put(g, "R3C = (R%02X * 1009 + %d) %% %d;", index, between(g, 0, 99), array->length);
    store_at(g, array, INDEX);
    close_loop(g);
    g->scope = outer;
}

/* The loop is set to fill every cell, but is left early. */
static void fill_until(Generator *g, const Array *array, int end)
{
    Scope outer = g->scope;
    int index = open_loop(g, 0, array->length + between(g, 0, 1), 1, UPWARD);
    put(g, "if (R%02X == %d + $z) break;", index, end);
    store_at(g, array, index);
    close_loop(g);
    g->scope = outer;
}

static void fill_whole(Generator *g, Array *array, bool is_busy)
{
    int length = array->length;
    int middle = between(g, 0, length);
    switch (between(g, 0, length > 1 ? 8 : 7)) {
    case 0: walk_array(g, array, 0, length, true); break;
    case 1: fill_scattered(g, array); break;
    case 2:
        fill_run(g, array, 0, length, 2, false);
        fill_run(g, array, 1, length, 2, false);
        break;
    case 3:
        fill_run(g, array, middle, length, 1, false);
        fill_run(g, array, 0, middle - slips(g), 1, is_busy);
        break;
    case 8: fill_by_recurrence(g, array); break;
    default: fill_run(g, array, 0, length + slip_by_one(g), 1, is_busy);
    }
    array->end_written = length;
    g->function->cost += g->scope.repeats * length;
}

static void fill(Generator *g, Array *array)
{
    bool is_busy = g->scope.array_count > 0 && chance(g, 25);
    if (array->length < 3 || chance(g, 65)) {
        fill_whole(g, array, is_busy);
        return;
    }
    int low = chance(g, 60) ? 1 : between(g, 0, array->length - 1);
    int end = chance(g, 60) ? array->length : between(g, low, array->length);
    if (chance(g, 25)) {
        low = 0;
        end = between(g, 0, array->length);
        fill_until(g, array, end);
    } else {
        fill_run(g, array, low, end, 1, is_busy);
    }
    array->first_written = low;
    array->end_written = end;
}

static void write_data_block(Generator *g, Array *array)
{
    const TypeInfo *type = &type_table[array->type];
    int label = new_label(g);
    array->length = array->end_written = 8 * between(g, 1, 3); /* a whole number of bytes */
    put(g, "DAT_SA(%d, %s, %d);", label, type->name, array->length);
    int item_bits = is_narrow_type(array->type) ? type->bits : 32;
    for (int bits = 0; bits < array->length * type->bits; bits += 8 * item_bits)
        put(g, "D%dB($k, $k, $k, $k, $k, $k, $k, $k);", item_bits);
    put(g, "DAT_END();");
    put(g, "PLIMM(P%02X, %d);", array->pointer, label);
}

void add_global_array(Generator *g, int pointer)
{
    Array array = new_array(g, pointer);
    if (chance(g, 25)) {
        write_data_block(g, &array);
    } else {
        bool is_on_stack = !g->is_library && chance(g, 15);
        put_allocation(g, is_on_stack ? "talloc" : "api_malloc", &array, spell(g, "%d + $z", array.length));
        array.is_renewable = !is_on_stack && chance(g, 30);
        if (array.is_renewable)
            fill_whole(g, &array, false);
        else
            fill(g, &array);
    }
    add_array(g, array);
}

void write_local_array(Generator *g)
{
    Scope outer = g->scope;
    bool is_on_stack = chance(g, 45);
    Array array = new_array(g, hold_pointer(g));
    const char *length = known(g, array.length);
    put_allocation(g, is_on_stack ? "talloc" : "api_malloc", &array, length);
    /* Jumping out leaks a heap array, which is allowed, but would unbalance the stack. */
    if (is_on_stack) {
        g->scope.can_break = false;
        g->scope.exit_label = NO_LABEL;
    }
    g->scope.depth++;
    fill(g, &array);
    array.is_renewable = !is_on_stack && written_count(&array) == array.length && chance(g, 30);
    add_array(g, array);
    write_statements(g, 4);
    if (chance(g, 60))
        fold_array(g, &array);
    g->scope.depth--;
    put_allocation(g, is_on_stack ? "tfree" : "api_mfree", &array, length);
    if (slips(g))
        fold_array(g, &array);
    g->scope = outer;
}

/* A second pointer into an array, or into either of two. */
void write_alias(Generator *g)
{
    Array one = *pick_array(g);
    Array other = *pick_array(g);
    int count = written_count(&one);
    if (count == 0 || (one.is_renewable && g->slip_percent == 0))
        return;
    Scope outer = g->scope;
    const char *type = type_name(&one);
    Array alias = {.pointer = hold_pointer(g), .type = one.type, .is_read_only = one.is_read_only};
    alias.length = alias.end_written = chance(g, 40) ? count : between(g, 1, count);
    int offset = index_between(g, one.first_written, one.end_written - alias.length + 1);
    put(g, "PADD(32, P%02X, %s, P%02X, R%02X);", alias.pointer, type, one.pointer, offset);
    if (!other.is_renewable && written_count(&other) >= alias.length) {
        alias.is_read_only |= other.is_read_only;
        if (other.type == one.type)
            put(g, "if ($c) { PADDI(32, P%02X, %s, P%02X, %d); }", alias.pointer, type, other.pointer,
                other.first_written);
        else if (slips(g))
            put(g, "CND($v); PCP(P%02X, P%02X);", alias.pointer, other.pointer);
    }
    add_array(g, alias);
    g->scope.depth++;
    write_sweep(g);
    write_statements(g, 3);
    g->scope = outer;
}

/* Frees an array and makes another, which is likely to get its place. */
void write_renewal(Generator *g)
{
    Array array = *pick_array(g);
    if (!array.is_renewable || !can_afford(g, 2L * array.length))
        return;
    const char *length = spell(g, "%d + $z", array.length);
    bool is_conditional = chance(g, 50);
    if (is_conditional)
        put(g, "if ($c) {");
    put_allocation(g, "api_mfree", &array, length);
    if (!slips(g)) {
        put_allocation(g, "api_malloc", &array, length);
        if (!slips(g))
            fill_whole(g, &array, false);
    }
    if (is_conditional)
        put(g, "}");
}
