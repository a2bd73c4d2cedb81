/* random_stencils.c - tight loops that load and store neighbouring cells of partly written arrays.
 *
 * These are the loops whose checks an optimiser most wants to make beforehand. A plan is built an access at
 * a time, and rehearsed to see that it stays right. A slip then changes one detail of it. */
#include "random_generator.h"

enum { MOST_ACCESSES = 5, ATTEMPTS = 14, NEVER = -99 };

typedef enum { STORES, LOADS, PRINTS } Action;
typedef enum { FORWARD, MIRRORED, UNKNOWN_FORWARD, UNKNOWN_MIRRORED, JITTERED, SCATTERED } Pattern;

typedef struct {
    int pointer; /* 0 or 1 */
    Action action;
    Pattern pattern;
    int offset;
    int skipped; /* the round in which it does not run */
    int excess;  /* by how much the last value that it stores is above the type's greatest; or NEVER */
    enum { PLAIN, IN_BOTH_ARMS, ONE_ARM_LOADS_FIRST } arms;
} Access;

typedef struct {
    Array arrays[2]; /* as they are before the loop */
    bool is_aliased; /* the second pointer is really the first */
    int low, end, stride;
    Direction direction;
    int exit; /* the round that the loop is left in */
    Access accesses[MOST_ACCESSES];
    int access_count;
} Plan;

static int index_in_round(const Plan *plan, const Access *access, int round)
{
    int length = plan->arrays[0].length;
    switch (access->pattern) {
    case MIRRORED:
    case UNKNOWN_MIRRORED: return length - 1 - round + access->offset;
    case SCATTERED: return (round * round + access->offset + 2) % length;
    default: return round + access->offset;
    }
}

static bool rehearse_access(const Plan *plan, const Access *access, int round, uint64_t *written)
{
    int index = index_in_round(plan, access, round);
    int count = access->pattern == JITTERED ? 2 : 1;
    if (index < 0 || index + count > plan->arrays[0].length)
        return false;
    uint64_t cells = (BIT(count) - 1) << index;
    if (access->action == STORES && count == 1)
        *written |= cells;
    return access->action == STORES || (*written & cells) == cells;
}

/* Whether the plan is free of mistakes. Gives the cells that are sure to be written after it. */
static bool rehearse(const Plan *plan, uint64_t written[2])
{
    for (int i = 0; i < 2; i++)
        written[i] = BIT(plan->arrays[i].end_written) - BIT(plan->arrays[i].first_written);
    int trips = (plan->end - plan->low + plan->stride - 1) / plan->stride;
    for (int trip = 0; trip < trips; trip++) {
        int round = plan->low + plan->stride * (plan->direction == UPWARD ? trip : trips - 1 - trip);
        if (round == plan->exit)
            break;
        for (const Access *access = plan->accesses; access < plan->accesses + plan->access_count; access++)
            if (round != access->skipped &&
                !rehearse_access(plan, access, round, &written[plan->is_aliased ? 0 : access->pointer]))
                return false;
    }
    return true;
}

static int some_round(Generator *g, const Plan *plan)
{
    return chance(g, 40) ? between(g, plan->low, plan->end - 1) : chance(g, 50) ? plan->low : plan->end - 1;
}

static Access any_access(Generator *g, const Plan *plan)
{
    ElementType type = plan->arrays[0].type;
    Access access = {.pointer = chance(g, 35), .skipped = NEVER, .excess = NEVER};
    access.action = chance(g, plan->access_count == 0 ? 70 : 25) ? STORES : LOADS;
    if (access.action == LOADS && (type == T_UINT8 || type == T_SINT32) && !g->function->is_leaf &&
        chance(g, 25))
        access.action = PRINTS;
    access.pattern = chance(g, 65) ? FORWARD : (Pattern)between(g, MIRRORED, SCATTERED);
    access.offset = chance(g, 75) ? between(g, -2, 2) : 0;
    if (plan->access_count > 0 && chance(g, 55)) {
        const Access *previous = &plan->accesses[plan->access_count - 1];
        access.pattern = previous->pattern;
        access.offset = previous->offset + (chance(g, 60) ? 0 : between(g, -1, 1));
        access.pointer = chance(g, 75) ? previous->pointer : access.pointer;
    }
    if (chance(g, 25))
        access.skipped = some_round(g, plan);
    if (type != T_SINT32 && chance(g, 40))
        access.excess = 0;
    access.arms = chance(g, 20) ? IN_BOTH_ARMS : PLAIN;
    return access;
}

/* In a full plan it replaces the last. */
static void add_access(Plan *plan, Access access)
{
    plan->access_count -= plan->access_count == MOST_ACCESSES;
    plan->accesses[plan->access_count++] = access;
}

static void choose_written_run(Generator *g, Array *array)
{
    int edge = between(g, 0, 2);
    int kind = between(g, 0, 3);
    array->first_written = kind == 0 ? array->length - edge : kind == 1 ? between(g, 0, 1) : 0;
    array->end_written = kind < 2 ? array->length : edge;
}

static Plan make_plan(Generator *g)
{
    static const ElementType types[] = {T_SINT32, T_SINT32, T_UINT8, T_UINT8, T_SINT8, T_UINT16, T_UINT12};
    Plan plan = {.exit = NEVER};
    Array array = {.type = ONE_OF(g, types)};
    array.length = between(g, 8, 20);
    for (int i = 0; i < 2; i++) {
        array.pointer = hold_pointer(g);
        choose_written_run(g, &array);
        plan.arrays[i] = array;
    }
    plan.is_aliased = chance(g, 40);
    plan.low = between(g, 0, 2);
    plan.end = array.length - between(g, 0, 2);
    plan.stride = chance(g, 80) ? 1 : 2;
    plan.direction = chance(g, 65) ? UPWARD : DOWNWARD;
    if (chance(g, 12))
        plan.exit = some_round(g, &plan);

    int wanted = between(g, 1, MOST_ACCESSES);
    for (int attempt = 0; attempt < ATTEMPTS && plan.access_count < wanted; attempt++) {
        add_access(&plan, any_access(g, &plan));
        uint64_t written[2];
        if (!rehearse(&plan, written))
            plan.access_count--;
    }
    return plan;
}

static void change_one_detail(Generator *g, Plan *plan)
{
    Access *access = &plan->accesses[between(g, 0, plan->access_count > 0 ? plan->access_count - 1 : 0)];
    int by_one = between(g, 0, 1) * 2 - 1;
    switch (between(g, 0, 15)) {
    case 0: plan->low += by_one; break;
    case 1: plan->end += by_one; break;
    case 2: plan->stride++; break;
    case 3: plan->exit = some_round(g, plan); break;
    case 4: plan->direction = plan->direction == UPWARD ? DOWNWARD : UPWARD; break;
    case 5: access->excess += access->excess != NEVER; break;
    case 6:
    case 7: access->skipped = some_round(g, plan); break;
    case 8:
    case 9: access->offset += by_one; break;
    case 10:
    case 11:
        plan->is_aliased = true;
        add_access(plan, (Access){!access->pointer, LOADS, (Pattern)between(g, FORWARD, SCATTERED), 0, NEVER,
                                  NEVER, PLAIN});
        break;
    case 12:
    case 13: access->arms = ONE_ARM_LOADS_FIRST; break;
    default: add_access(plan, any_access(g, plan));
    }
}

static void write_index(Generator *g, const Plan *plan, const Access *access, int counter)
{
    int start = index_in_round(plan, access, 0);
    switch (access->pattern) {
    case FORWARD: put(g, "R3C = R%02X + %d;", counter, start); break;
    case MIRRORED: put(g, "R3C = %d - R%02X;", start, counter); break;
    case UNKNOWN_FORWARD: put(g, "R3C = R%02X * (R2F + 1) + %d;", counter, start); break;
    case UNKNOWN_MIRRORED: put(g, "R3C = R%02X * (R2F - 1) + %d;", counter, start); break;
    case JITTERED: put(g, "R3C = R%02X + ($v & 1) + %d;", counter, start); break;
    case SCATTERED:
        put(g, "R3C = (R%02X * R%02X + %d) %% %d;", counter, counter, access->offset + 2,
            plan->arrays[0].length);
    }
}

/* Every value stored is a character that can be printed. */
static void write_one_access(Generator *g, const Plan *plan, const Access *access, int counter)
{
    const Array *array = &plan->arrays[access->pointer];
    const TypeInfo *type = &type_table[array->type];
    if (access->skipped != NEVER)
        put(g, "if (R%02X != R2F + %d) {", counter, access->skipped);
    write_index(g, plan, access, counter);
    if (access->action == LOADS) {
        put(g, "PALMEM0(32, R3D, %s, P%02X, R3C); R2E = R2E * 31 + R3D;", type->name, array->pointer);
    } else if (access->action == PRINTS) {
        put(g, "PADD(32, P35, %s, P%02X, R3C); api_putString2(1, P35);", type->name, array->pointer);
    } else {
        if (access->excess == NEVER)
            put(g, "R3D = (R2E & 63) + 32;");
        else
            put(g, "R3D = R%02X + $z + %d;", counter, type->max - (plan->end - 1) + access->excess);
        put(g, "PASMEM0(32, R3D, %s, P%02X, R3C);", type->name, array->pointer);
    }
    if (access->skipped != NEVER)
        put(g, "}");
}

static void write_in_arms(Generator *g, const Plan *plan, const Access *access, int counter)
{
    Access load = *access;
    load.action = LOADS;
    int loading_arm = access->arms == ONE_ARM_LOADS_FIRST ? between(g, 0, 1) : NEVER;
    for (int arm = 0; arm < 2; arm++) {
        put(g, arm == 0 ? "if ((R2E & 2) != 0) {" : "} else { R2E++;");
        if (arm == loading_arm)
            write_one_access(g, plan, &load, counter);
        write_one_access(g, plan, access, counter);
    }
    put(g, "}");
}

static void write_plan(Generator *g, const Plan *plan)
{
    Scope outer = g->scope;
    int counter = open_loop(g, plan->low, plan->end, plan->stride, plan->direction);
    if (plan->exit != NEVER)
        put(g, "if (R%02X == R2F + %d) break;", counter, plan->exit);
    for (int i = 0; i < plan->access_count; i++)
        (plan->accesses[i].arms == PLAIN ? write_one_access : write_in_arms)(g, plan, &plan->accesses[i],
                                                                             counter);
    close_loop(g);
    g->scope = outer;
}

static void write_preparation(Generator *g, const Array *array)
{
    put(g, "api_malloc(P%02X, %s, %d + $z);", array->pointer, type_name(array), array->length);
    if (array->first_written == array->end_written)
        return;
    Plan filling = {.arrays = {*array},
                    .low = array->first_written,
                    .end = array->end_written,
                    .stride = 1,
                    .exit = NEVER,
                    .accesses = {{.action = STORES, .skipped = NEVER, .excess = NEVER}},
                    .access_count = 1};
    write_plan(g, &filling);
}

/* Reads the cells in the set, and frees the array. */
static void write_review(Generator *g, const Array *array, uint64_t cells)
{
    const char *type = type_name(array);
    put(g, "for (R3C = 0; R3C != %d; R3C++) { R3E = %d >> R3C; CND(R3E); PADD(32, P3F, %s, P%02X, R3C);",
        array->length, (int)cells, type, array->pointer);
    put(g, "CND(R3E); LMEM0(32, R3E, %s, P3F); R2E = R2E * 31 + R3E; }", type);
    put(g, "api_mfree(P%02X, %s, %d);", array->pointer, type, array->length);
}

void write_stencil(Generator *g)
{
    if (!can_afford(g, 100))
        return;
    g->function->cost += g->scope.repeats * 100;
    Scope outer = g->scope;
    Plan plan = make_plan(g);
    uint64_t written[2];
    rehearse(&plan, written);
    if (g->slip_percent > 0 && chance(g, 70))
        change_one_detail(g, &plan);

    write_preparation(g, &plan.arrays[0]);
    write_preparation(g, &plan.arrays[1]);
    if (plan.is_aliased)
        put(g, "P36 = P%02X; if (R2F == 0) { P%02X = P%02X; }", plan.arrays[1].pointer,
            plan.arrays[1].pointer, plan.arrays[0].pointer);
    if (plan.is_aliased && has(g, FEATURE_VIEWS) && chance(g, 60))
        put(g, "R3D = %d; PVIEW(32, P%02X, %s, P%02X, R3D, 0);", plan.arrays[1].length,
            plan.arrays[1].pointer, type_table[plan.arrays[1].type].name, plan.arrays[1].pointer);
    write_plan(g, &plan);
    if (plan.is_aliased)
        put(g, "P%02X = P36;", plan.arrays[1].pointer);
    write_review(g, &plan.arrays[0], written[0]);
    write_review(g, &plan.arrays[1], written[1]);
    g->scope = outer;
}
