/* merges.c - choose what the registers hold at the start of a block, and make each edge agree. */
#include "jit/codegen/allocator.h"

#include <stdlib.h>

enum { MAX_USES_WEIGHED = 16, PHI_WEIGHT = 3, MAX_PREDS_COMPARED = 16 };

static bool is_allocated(const Allocator *allocator, const Block *pred)
{
    return pred->position < allocator->block->position;
}

static bool is_live_in(const Allocator *allocator, const Node *node)
{
    return value_of(allocator, node)->mark == allocator->mark;
}

static unsigned register_holding(const RegisterFile *registers, const Node *node)
{
    EACH_BIT (reg, registers->occupied)
        if (registers->holder[reg] == node)
            return (unsigned)reg;
    return NO_REGISTER;
}

/* The predecessor that is not cold and has the most in registers. */
static const Block *best_pred(const Allocator *allocator, const Block *block)
{
    const Block *best = NULL;
    uint32_t best_score = 0;
    VEC_EACH (Block *const, pred, block->preds) {
        if (!is_allocated(allocator, *pred))
            continue;
        uint32_t score = bit_count(state_of(allocator, *pred)->exit.occupied) +
                         ((*pred)->cold ? 0 : MAX_MACHINE_REGISTERS);
        if (score >= best_score) {
            best = *pred;
            best_score = score;
        }
    }
    return best;
}

static bool is_worth_loading(const Allocator *allocator, const Node *node)
{
    uint64_t distance = distance_to_use(allocator, node);
    return allocator->block->loop != NULL
               ? distance < LEAVES_LOOP
               : allocator->position + distance <= state_of(allocator, allocator->block)->end;
}

/* Weighs what the other predecessors have against what the chosen one has in this register. */
static void compare_with_other_preds(Allocator *allocator, unsigned reg)
{
    const Block *block = allocator->block;
    const Node *node = allocator->now.holder[reg];
    bool always_held = true, always_saved = block->preds.count <= MAX_PREDS_COMPARED;
    for (uint32_t i = 0; i < block->preds.count && i < MAX_PREDS_COMPARED; i++) {
        const Block *pred = block->preds.items[i];
        if (!is_allocated(allocator, pred) || pred->cold > block->cold)
            continue;
        const RegisterFile *exit = &state_of(allocator, pred)->exit;
        const Node *incoming = node->op == IR_PHI && node->block == block ? node->in[i] : node;
        const Value *value = value_of(allocator, incoming);
        unsigned held_in = value == NULL ? NO_REGISTER : register_holding(exit, incoming);
        always_held &= value == NULL || held_in != NO_REGISTER;
        always_saved &= value != NULL && value->slot == value_of(allocator, node)->slot &&
                        (held_in == NO_REGISTER || (exit->saved & BIT(held_in)) != 0);
    }
    allocator->now.saved = (allocator->now.saved & ~BIT(reg)) | (RegisterMask)always_saved << reg;
    if (!always_held && !is_worth_loading(allocator, node))
        vacate(allocator, reg);
}

static void adopt(Allocator *allocator, const Block *pred)
{
    const RegisterFile *exit = &state_of(allocator, pred)->exit;
    set_registers(allocator, exit);
    EACH_BIT (reg, exit->occupied)
        if (!is_live_in(allocator, exit->holder[reg]))
            vacate(allocator, (unsigned)reg);

    const NodeVec *phis = &allocator->block->phis;
    VEC_EACH (Node *const, phi, *phis) {
        unsigned reg =
            (*phi)->type == IR_VOID ? NO_REGISTER : register_holding(exit, (*phi)->in[pred->pred_index]);
        if (reg != NO_REGISTER && (allocator->now.occupied & BIT(reg)) == 0)
            occupy(allocator, reg, *phi, false);
    }
    VEC_EACH (Node *const, phi, *phis) {
        if ((*phi)->type == IR_VOID || value_of(allocator, *phi)->reg != NO_REGISTER)
            continue;
        unsigned reg = choose_free(allocator, *phi, 0, NO_REGISTER);
        if (reg != NO_REGISTER)
            occupy(allocator, reg, *phi, false);
    }
}

typedef struct {
    Node *node;
    uint32_t weight;
} Candidate;

static int heaviest_first(const void *a, const void *b)
{
    const Candidate *left = a, *right = b;
    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    return left->node->id < right->node->id ? -1 : 1;
}

static uint32_t weight_in_loop(const Allocator *allocator, const Node *node)
{
    const Loop *loop = allocator->block->loop;
    const Value *value = value_of(allocator, node);
    const Block *last = allocator->function->blocks.items[loop->end - 1];
    uint32_t weight = 0;
    distance_to_use(allocator, node);
    for (uint32_t i = value->next_use; i < value->use_count && i < value->next_use + MAX_USES_WEIGHED; i++) {
        if (value->uses[i] > state_of(allocator, last)->end)
            break;
        const Block *block = allocator->block_at[value->uses[i]];
        if (block->cold <= loop->header->cold)
            weight += block->loop != loop || block_dominates(block, last) ? 2 : 1;
    }
    return node->block == loop->header ? weight + PHI_WEIGHT : weight;
}

static uint32_t list_candidates(const Allocator *allocator, unsigned class, Candidate *candidates)
{
    const NodeVec *lists[] = {&allocator->block->phis, &state_of(allocator, allocator->block)->live_in};
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        VEC_EACH (Node *const, node, *lists[i])
            if ((*node)->type != IR_VOID && class_of(*node) == class)
                candidates[count++] = (Candidate){*node, weight_in_loop(allocator, *node)};
    qsort(candidates, count, sizeof *candidates, heaviest_first);
    return count;
}

/* The heaviest values take the registers that the loop's calls and divisions leave alone. */
static void settle_in_loop(Allocator *allocator, const Candidate *kept, uint32_t count,
                           RegisterMask clobbered)
{
    RegisterMask safe = count == 0 ? 0 : allocator->allocatable[class_of(kept->node)] & ~clobbered,
                 claimed = 0;
    for (uint32_t i = 0; i < count && clobbered != 0; i++) {
        Value *value = value_of(allocator, kept[i].node);
        RegisterMask open = safe & ~claimed;
        if (open == 0 || (value->avoid & clobbered) == 0)
            continue;
        unsigned reg = value->reg;
        if (reg == NO_REGISTER || (open & BIT(reg)) == 0) {
            reg = lowest_bit((open & ~allocator->now.occupied) != 0 ? open & ~allocator->now.occupied : open);
            bool saved = value->reg == NO_REGISTER || (allocator->now.saved & BIT(value->reg)) != 0;
            if (allocator->now.occupied & BIT(reg))
                vacate(allocator, reg);
            if (value->reg != NO_REGISTER)
                vacate(allocator, value->reg);
            occupy(allocator, reg, kept[i].node, saved);
        }
        claimed |= BIT(reg);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (value_of(allocator, kept[i].node)->reg != NO_REGISTER || kept[i].weight == 0)
            continue;
        unsigned reg = choose_free(allocator, kept[i].node, 0, NO_REGISTER);
        if (reg != NO_REGISTER)
            occupy(allocator, reg, kept[i].node, true);
    }
}

/* Keeps as many of the values used in the loop as leave room for its temporaries. */
static void choose_for_loop(Allocator *allocator, unsigned class, Candidate *candidates)
{
    const LoopDemand *demand = &allocator->loops[allocator->block->loop->index];
    uint32_t available = bit_count(allocator->allocatable[class]),
             count = list_candidates(allocator, class, candidates);
    uint32_t excess = demand->own.pressure[class] > available ? demand->own.pressure[class] - available : 0;
    uint32_t kept = excess < count ? count - excess : 0;
    RegisterMask clobbered = demand->own.clobbered & allocator->allocatable[class];
    while (clobbered != 0 && kept > 0 && candidates[kept - 1].weight == 0)
        kept--;
    for (uint32_t i = kept; i < count; i++)
        if (value_of(allocator, candidates[i].node)->reg != NO_REGISTER)
            vacate(allocator, value_of(allocator, candidates[i].node)->reg);
    settle_in_loop(allocator, candidates, kept, clobbered);

    /* A value that may be evicted inside is stored once, on the way in; a phi changes, so that would not
     * last. */
    RegisterMask at_risk = demand->whole.pressure[class] > available ? UINT64_MAX : demand->whole.clobbered;
    EACH_BIT (reg, allocator->now.occupied & allocator->allocatable[class]) {
        const Node *node = allocator->now.holder[reg];
        value_of(allocator, node)->web->reg = (uint8_t)reg;
        if (node->block == allocator->block)
            allocator->now.saved &= ~BIT(reg);
        else
            allocator->now.saved |= at_risk & BIT(reg);
    }
}

void enter_block(Allocator *allocator, const Block *block)
{
    const NodeVec *live_in = &state_of(allocator, block)->live_in;
    if (block->preds.count == 0)
        return;
    allocator->mark++;
    VEC_EACH (Node *const, node, *live_in)
        value_of(allocator, *node)->mark = allocator->mark;
    adopt(allocator, best_pred(allocator, block));
    if (block_is_header(block)) {
        Candidate *candidates =
            ARENA_ARRAY(allocator->function->temp, Candidate, block->phis.count + live_in->count);
        for (unsigned class = 0; class < 2; ++class)
            choose_for_loop(allocator, class, candidates);
    } else if (block->preds.count > 1) {
        EACH_BIT (reg, allocator->now.occupied)
            compare_with_other_preds(allocator, (unsigned)reg);
    }
}

typedef VEC(Move) MoveVec;

/* Brings `source`, as it is at the end of the predecessor, to where the block expects `node`. */
static void add_edge_moves(Allocator *allocator, MoveVec *moves, const RegisterFile *entry, const Node *node,
                           const Node *source)
{
    Location from = location_of(allocator, source), slot = in_slot(allocator, node);
    unsigned reg = register_holding(entry, node);
    if (reg != NO_REGISTER)
        VEC_PUSH(allocator->function->temp, *moves, (Move){in_register(reg, node), from});
    bool slot_is_good = from.kind != IN_CONSTANT && value_of(allocator, source)->slot == slot.slot &&
                        (from.kind == IN_SLOT || (allocator->now.saved & BIT(from.reg)) != 0);
    if (!slot_is_good && (reg == NO_REGISTER || (entry->saved & BIT(reg)) != 0))
        VEC_PUSH(allocator->function->temp, *moves, (Move){slot, from});
}

void resolve_edge(Allocator *allocator, const Block *pred, const Block *block)
{
    const BlockState *state = state_of(allocator, block);
    MoveVec moves = {0};
    VEC_RESERVE(allocator->function->temp, moves, block->phis.count + MAX_ARGUMENTS);
    set_registers(allocator, &state_of(allocator, pred)->exit);
    VEC_EACH (Node *const, phi, block->phis)
        if ((*phi)->type != IR_VOID)
            add_edge_moves(allocator, &moves, &state->entry, *phi, (*phi)->in[pred->pred_index]);
    VEC_EACH (Node *const, node, state->live_in)
        add_edge_moves(allocator, &moves, &state->entry, *node, *node);
    add_parallel_moves(allocator->function->temp, &allocator->result.code[pred->position], moves.items,
                       moves.count);
}
