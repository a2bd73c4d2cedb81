/* random_limits.c - loops at the limits of what an optimiser may assume: counters that wrap or miss their
 * bound, and copies that are long enough to be done in bulk and may overlap. */
#include "random_generator.h"

enum { SHORTEST_TRANSFER = 44, LONGEST_TRANSFER = 70, LONGEST_SHIFT = 3 };

static Array new_numbered_array(Generator *g, ElementType type, int length, int written)
{
    Array array = {.pointer = hold_pointer(g), .type = type, .length = length, .end_written = written};
    const char *name = type_table[type].name;
    put(g, "api_malloc(P%02X, %s, %d + $z);", array.pointer, name, length);
    put(g, "for (R3C = 0; R3C < %d; R3C++) { R3D = R3C & 127; PASMEM0(32, R3D, %s, P%02X, R3C); }", written,
        name, array.pointer);
    return array;
}

static ElementType any_whole_type(Generator *g)
{
    static const ElementType types[] = {T_SINT32, T_SINT32, T_UINT8, T_SINT8, T_UINT16, T_SINT16};
    return ONE_OF(g, types);
}

static void move_pointer(Generator *g, const Array *array, int distance)
{
    if (distance != 0)
        put(g, "PADDI(32, P%02X, %s, P%02X, %d);", array->pointer, type_name(array), array->pointer,
            distance);
}

/* The start, the bound and the test are drawn with no regard for one another, near where numbers wrap. Each
 * round moves on in the array, so a loop that does not end by itself soon traps. */
void write_wild_loop(Generator *g)
{
    static const uint32_t edges[] = {INT32_MAX, INT32_MAX, (uint32_t)INT32_MIN, 0};
    static const char *const relations[][2] = {{"<", ">"}, {"<=", ">="}, {"!=", "!="}};
    Scope outer = g->scope;
    int stride = chance(g, 50) ? 1 : between(g, 2, 4);
    Direction direction = chance(g, 55) ? UPWARD : DOWNWARD;
    int sign = direction == UPWARD ? 1 : -1;
    int distance = between(g, 2, 5) * stride;
    distance += between(g, 0, stride);
    uint32_t bound = ONE_OF(g, edges) + (direction == DOWNWARD);
    bound -= (uint32_t)(sign * between(g, -1, stride));
    uint32_t start = bound - (uint32_t)(sign * distance);

    ElementType type = any_whole_type(g);
    int length = distance + between(g, 0, 3);
    bool stores = chance(g, 40);
    Array array = new_numbered_array(g, type, length, stores && chance(g, 60) ? 0 : length);
    const char *limit = known(g, (int32_t)bound);
    const char *step = known(g, sign * stride);
    const char *const *pair = ONE_OF(g, relations);
    const char *relation = pair[chance(g, 90) ? direction : !direction];
    /* The pointer may be so far below its array that the indices wrap too. */
    int far = chance(g, 30) ? INT32_MAX - between(g, 0, length) : 0;
    move_pointer(g, &array, -far);
    int reg = hold_integer(g);
    bool tests_first = chance(g, 40);
    const char *test = spell(g, "R%02X %s %s", reg, relation, limit);
    put(g, "for (R%02X = 0x%X + $z; %s; R%02X += %s) {", reg, (unsigned)start, tests_first ? "" : test, reg,
        step);
    if (tests_first)
        put(g, "if (%s) { R2E++; } else { break; }", test);
    if (chance(g, 70))
        put(g, "R3C = (R%02X - 0x%X) * %d;", reg, (unsigned)start, sign);
    else
        put(g, "R3C = %d - (R%02X - 0x%X) * %d;", length - 1, reg, (unsigned)start, sign);
    put(g, "R3C += %d;", far);
    if (stores)
        store_at(g, &array, INDEX);
    else
        put(g, "PALMEM0(32, R3D, %s, P%02X, R3C); R2E += R3D;", type_table[type].name, array.pointer);
    put(g, "} R2E += R%02X;", reg);
    move_pointer(g, &array, far);
    array.end_written = stores && chance(g, 50) ? length : array.end_written;
    fold_array(g, &array);
    g->scope = outer;
}

/* Fills an array with one value, or copies cells within it or to another. */
void write_transfer(Generator *g)
{
    if (!can_afford(g, 3L * LONGEST_TRANSFER))
        return;
    g->function->cost += g->scope.repeats * 3 * LONGEST_TRANSFER;
    Scope outer = g->scope;
    ElementType type = any_whole_type(g);
    const char *name = type_table[type].name;
    int count = between(g, SHORTEST_TRANSFER, LONGEST_TRANSFER), length = count + LONGEST_SHIFT;
    Array source = new_numbered_array(g, type, length, length), target = source;
    if (chance(g, 40))
        target = new_numbered_array(g, chance(g, 80) ? type : T_SINT32, length, length);
    int from = between(g, 0, LONGEST_SHIFT) + slips(g);
    int to = between(g, 0, LONGEST_SHIFT) + slips(g);
    bool fills = chance(g, 35);
    if (fills)
        put(g, "R3D = %s >> %d;", chance(g, 50) ? "$k" : "$v", 32 - type_table[type].bits);
    if (fills && !type_table[type].is_signed)
        put(g, "R3D &= %d;", (int)type_table[type].max);

    Scope before_loop = g->scope;
    int index = open_loop(g, 0, count, 1, chance(g, 85) ? UPWARD : DOWNWARD);
    if (!fills)
        put(g, "R3C = R%02X + %d; PALMEM0(32, R3D, %s, P%02X, R3C);", index, from, name, source.pointer);
    put(g, "R3C = R%02X + %d; PASMEM0(32, R3D, %s, P%02X, R3C);", index, to, type_name(&target),
        target.pointer);
    close_loop(g);
    g->scope = before_loop;
    put(g, "$d $x R%02X;", index);
    fold_array(g, &target);
    g->scope = outer;
}
