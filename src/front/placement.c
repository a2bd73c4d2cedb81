/* placement.c - give each local a register that the program does not name, or else a cell in memory.
 *
 * Globals take registers from 2F down, which no frame may then cover. The locals of each routine take them
 * from 0 up, by a linear scan (Poletto and Sarkar, 1999) that spills whatever is used least. A frame keeps
 * at most 64 bits, or the function would not be native, so a wider local that spans a call is kept out of
 * every frame's way. */
#include <stdlib.h>

#include "bytecode/flow.h"
#include "front/passes.h"

enum { LOWEST_GLOBAL = 0x10, TEMPORARY_BONUS = 4 };

/* By convention a function restores these, and leaves the rest as globals. */
static const unsigned restored_counts[CLASS_COUNT] = {
    [TYPE_INTEGER] = 32, [TYPE_FLOAT] = 16, [TYPE_POINTER] = 16};

const Type area_types[AREA_COUNT] = {INT32_TYPE,   INT64_TYPE,   INT128_TYPE,     INT256_TYPE,
                                     FLOAT32_TYPE, FLOAT64_TYPE, ANY_POINTER_TYPE};

typedef struct {
    Allocation *allocation;
    uint64_t taken[CLASS_COUNT]; /* by the program, or as scratch */
    uint64_t globals[CLASS_COUNT];
    unsigned written_counts[CLASS_COUNT]; /* the most that a frame written by hand saves */
    unsigned kept_widths[CLASS_COUNT];    /* the least that any frame keeps */
} Chooser;

static uint64_t below(unsigned count)
{
    return BIT(count) - 1;
}

static unsigned saved_count(const Instr *frame, TypeClass class)
{
    return class == TYPE_INTEGER ? frame->a : class == TYPE_POINTER ? frame->b : frame->d;
}

/* What the program does by hand */

static TypeClass class_in(Operand operand)
{
    if (operand == OPD_R_A || operand == OPD_R_B || operand == OPD_R_D)
        return TYPE_INTEGER;
    return operand == OPD_F_A || operand == OPD_F_B || operand == OPD_F_D ? TYPE_FLOAT : TYPE_POINTER;
}

static void widen_frames(Allocation *allocation, unsigned width)
{
    if (width > allocation->frame_width)
        allocation->frame_width = width > LIMB_WIDTH ? MAX_WIDTH : LIMB_WIDTH;
}

static void survey_registers(Chooser *chooser, const Instr *instr, Routine *routine)
{
    for (const uint8_t *operand = op_table[instr->op].shape->source; *operand != OPD_END; operand++) {
        if (!is_register_operand(*operand))
            continue;
        TypeClass class = class_in(*operand);
        uint64_t bit = register_bit(register_in(chooser->allocation->emitter, instr, *operand));
        chooser->taken[class] |= bit;
        if (!field_is_written(instr, field_of(*operand)) || (bit & below(restored_counts[class])) == 0)
            continue;
        routine->written[class] |= bit;
        if (class == TYPE_INTEGER)
            widen_frames(chooser->allocation, step_result_width(instr));
    }
}

static void survey_frame(Chooser *chooser, const Instr *enter)
{
    for (unsigned class = 0; class < CLASS_COUNT; ++class) {
        unsigned count = saved_count(enter, class), width = class == TYPE_FLOAT ? enter->bit2 : enter->bit;
        if (count > chooser->written_counts[class])
            chooser->written_counts[class] = count;
        if (count > 0 && width < chooser->kept_widths[class])
            chooser->kept_widths[class] = width;
    }
}

static void survey(Chooser *chooser)
{
    Allocation *allocation = chooser->allocation;
    VEC_EACH (const Block, block, allocation->blocks) {
        for (uint32_t at = block->first; block->routine != UNREACHED && at < block->end; at++) {
            const Instr *instr = &allocation->code.items[at];
            survey_registers(chooser, instr, &allocation->routines.items[block->routine]);
            if (instr->op == OP_ENTER && instr->line == 0)
                survey_frame(chooser, instr);
        }
    }
}

static void reserve_scratch(Chooser *chooser, TypeClass class)
{
    for (unsigned i = 0; i < (class == TYPE_POINTER ? SCRATCH_COUNT : 2); i++) {
        uint64_t free = below(REG_SCRATCH) & ~chooser->taken[class];
        if (class == TYPE_POINTER)
            free &= ~BIT(REG_RETURN);
        Reg reg = free == 0 ? NO_REGISTER : highest_bit(free);
        chooser->allocation->scratch[class][i] = reg;
        chooser->taken[class] |= register_bit(reg);
    }
}

/* Globals */

static bool survives_frames(const Chooser *chooser, const Lifetime *local)
{
    return !local->spans_call || width_of(local->type) <= chooser->kept_widths[class_of(local->type)];
}

static bool needs_own_register(const Chooser *chooser, const Lifetime *local)
{
    return local->routine == SHARED || (local->routine == MAIN_ROUTINE && !survives_frames(chooser, local));
}

static int by_falling_weight(const void *left, const void *right)
{
    const Lifetime *a = *(const Lifetime *const *)left, *b = *(const Lifetime *const *)right;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight) : (a > b) - (a < b);
}

/* A call from another module starts with fresh registers, so there the globals stay in memory. */
static void place_globals(Chooser *chooser, Lifetime **locals, uint32_t count)
{
    uint64_t free[CLASS_COUNT];
    for (unsigned class = 0; class < CLASS_COUNT; ++class) {
        uint64_t covered = (chooser->taken[class] & below(restored_counts[class])) | below(LOWEST_GLOBAL) |
                           below(chooser->written_counts[class]);
        free[class] = below(FIRST_PASSED) & ~below(highest_bit(covered) + 1) & ~chooser->taken[class];
    }
    qsort(locals, count, sizeof *locals, by_falling_weight);
    for (uint32_t i = 0; i < count && !chooser->allocation->has_exports; i++) {
        TypeClass class = class_of(locals[i]->type);
        if (free[class] == 0)
            continue;
        locals[i]->reg = highest_bit(free[class]);
        free[class] &= ~BIT(locals[i]->reg);
        chooser->globals[class] |= BIT(locals[i]->reg);
    }
}

/* Locals */

static int by_routine_and_start(const void *left, const void *right)
{
    const Lifetime *a = *(const Lifetime *const *)left, *b = *(const Lifetime *const *)right;
    if (a->routine != b->routine)
        return a->routine < b->routine ? -1 : 1;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : (a > b) - (a < b);
}

static uint64_t usable_registers(const Chooser *chooser, const Routine *routine, TypeClass class)
{
    uint64_t usable = below(FIRST_PASSED) & ~chooser->taken[class] & ~chooser->globals[class];
    uint64_t unsaved = (chooser->taken[class] & ~below(restored_counts[class])) | chooser->globals[class];
    if (routine->enter == NULL)
        return usable;
    return usable & below(routine->fits_frame ? lowest_bit(unsaved | BIT(FIRST_PASSED))
                                              : saved_count(routine->enter, class));
}

/* Spilling a temporary frees its register for only a moment. */
static uint64_t worth(const Lifetime *local)
{
    return local->name == NULL ? local->weight * TEMPORARY_BONUS : local->weight;
}

/* Returns whether every local of the class has got a register. */
static bool scan(const Chooser *chooser, Lifetime **locals, uint32_t count, TypeClass class, uint64_t usable)
{
    Lifetime *holders[REGISTER_COUNT] = {0};
    bool all_fit = true;
    for (Lifetime **next = locals; next != locals + count; next++) {
        Lifetime *local = *next, *loser = local;
        if (class_of(local->type) != class)
            continue;
        local->reg = NO_REGISTER;
        EACH_BIT (reg, survives_frames(chooser, local) ? usable : 0) {
            if (holders[reg] == NULL || holders[reg]->end < local->start) {
                local->reg = (Reg)reg;
                loser = NULL;
                break;
            }
            loser = worth(holders[reg]) < worth(loser) ? holders[reg] : loser;
        }
        if (loser != NULL) {
            local->reg = loser->reg;
            loser->reg = NO_REGISTER;
            all_fit = false;
        }
        if (local->reg != NO_REGISTER)
            holders[local->reg] = local;
    }
    return all_fit;
}

Area *area_of(const Allocation *allocation, const Lifetime *local)
{
    unsigned index = 0;
    while (element_of(area_types[index]) != element_of(local->type))
        index++;
    return &allocation->routines.items[local->routine == SHARED ? MAIN_ROUTINE : local->routine].areas[index];
}

/* Memory has no widths, so a spilled integer needs a flag apart from itself. */
static void spill(Allocation *allocation, Lifetime *local)
{
    local->cell = area_of(allocation, local)->length++;
    if (local->flag == local) {
        local->flag = ARENA_NEW(allocation->arena, Lifetime);
        *local->flag = (Lifetime){.type = INT32_TYPE, .routine = local->routine, .reg = NO_REGISTER};
        local->flag->cell = area_of(allocation, local->flag)->length++;
    }
}

static void settle_class(Allocation *allocation, Lifetime **locals, uint32_t count, TypeClass class)
{
    for (uint32_t i = 0; i < count; i++) {
        if (class_of(locals[i]->type) != class)
            continue;
        if (locals[i]->reg == NO_REGISTER)
            spill(allocation, locals[i]);
        else
            allocation->routines.items[locals[i]->routine].written[class] |= BIT(locals[i]->reg);
    }
}

static void take_base(const Allocation *allocation, Routine *routine, Area *area, uint64_t *usable)
{
    if (routine->enter == NULL)
        return;
    if (*usable == 0)
        report_fatal(allocation->emitter->diagnostics, routine->enter->origin,
                     "this function's variables need memory, but its frame has no pointer register to spare");
    area->base = lowest_bit(*usable);
    routine->written[TYPE_POINTER] |= BIT(area->base);
    *usable &= *usable - 1;
}

/* Pointers come last, since each area of a function takes one. */
static void place_routine(Chooser *chooser, Lifetime **locals, uint32_t count)
{
    Allocation *allocation = chooser->allocation;
    Routine *routine = &allocation->routines.items[locals[0]->routine];
    for (unsigned class = 0; class < TYPE_POINTER; ++class) {
        scan(chooser, locals, count, class, usable_registers(chooser, routine, class));
        settle_class(allocation, locals, count, class);
    }
    uint64_t usable = usable_registers(chooser, routine, TYPE_POINTER);
    for (unsigned i = 0; i < AREA_COUNT - 1; i++) {
        if (routine->areas[i].length > 0)
            take_base(allocation, routine, &routine->areas[i], &usable);
    }
    if (!scan(chooser, locals, count, TYPE_POINTER, usable)) {
        take_base(allocation, routine, &routine->areas[AREA_COUNT - 1], &usable);
        scan(chooser, locals, count, TYPE_POINTER, usable);
    }
    settle_class(allocation, locals, count, TYPE_POINTER);
}

void choose_registers(Allocation *allocation)
{
    Chooser chooser = {allocation, .taken[TYPE_POINTER] = BIT(REG_API),
                       .kept_widths = {LIMB_WIDTH, FULL_FLOAT_WIDTH, MAX_WIDTH}};
    allocation->frame_width = FULL_WIDTH;
    survey(&chooser);
    for (unsigned class = 0; class < CLASS_COUNT; ++class)
        reserve_scratch(&chooser, class);

    /* The globals fill the list from its end. */
    Lifetime **list = ARENA_ARRAY(allocation->arena, Lifetime *, allocation->lifetime_count);
    uint32_t local_count = 0, first_global = allocation->lifetime_count;
    for (uint32_t i = 0; i < allocation->lifetime_count; i++) {
        Lifetime *local = &allocation->lifetimes[i];
        if (local->weight == 0)
            continue;
        list[needs_own_register(&chooser, local) ? --first_global : local_count++] = local;
        if (local->type == INT64_TYPE)
            widen_frames(allocation, LIMB_WIDTH);
    }
    uint32_t global_count = allocation->lifetime_count - first_global;
    place_globals(&chooser, list + first_global, global_count);
    for (unsigned class = 0; class < CLASS_COUNT; ++class)
        settle_class(allocation, list + first_global, global_count, class);

    qsort(list, local_count, sizeof *list, by_routine_and_start);
    for (uint32_t first = 0, end = 0; first < local_count; first = end) {
        while (end < local_count && list[end]->routine == list[first]->routine)
            end++;
        place_routine(&chooser, list + first, end - first);
    }
}
