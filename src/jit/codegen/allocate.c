/* allocate.c - give registers to the nodes of each block in turn (see allocator.h). */
#include "jit/codegen/allocator.h"

#include <assert.h>

#include "osecpu_tools.h"

enum { MAX_LOOPS_LEFT = 4, SOON = 24, FEW_REGISTERS = 4 };

static PlacedVec *code_here(Allocator *allocator)
{
    return &allocator->result.code[allocator->block->position];
}

/* Positions follow the blocks' order, so a use above this place is reached by going round a loop. */
uint64_t distance_to_use(const Allocator *allocator, const Node *node)
{
    Value *value = value_of(allocator, node);
    while (value->next_use < value->use_count && value->uses[value->next_use] < allocator->position)
        value->next_use++;
    uint64_t next = value->next_use < value->use_count ? value->uses[value->next_use] : UINT32_MAX;
    uint64_t distance = 0;
    const Loop *loop = allocator->block->loop;
    for (int left = 0; loop != NULL && left < MAX_LOOPS_LEFT;
         left++, loop = loop->parent, distance += LEAVES_LOOP) {
        uint32_t start = state_of(allocator, loop->header)->start, end = allocator->blocks[loop->end - 1].end;
        if (next <= end)
            break;
        if (value->next_use > 0 && value->uses[value->next_use - 1] >= start && !loop_has(loop, node->block))
            return distance + (end - allocator->position) + (value->uses[value->next_use - 1] - start);
    }
    return distance + next - allocator->position;
}

static bool lives_past_here(const Allocator *allocator, const Node *node)
{
    Value *value = value_of(allocator, node);
    while (value->next_use < value->use_count && value->uses[value->next_use] <= allocator->position)
        value->next_use++;
    return value->live_out_of == allocator->block->position + 1 ||
           (value->next_use < value->use_count &&
            value->uses[value->next_use] <= state_of(allocator, allocator->block)->end);
}

void occupy(Allocator *allocator, unsigned reg, Node *node, bool saved)
{
    Value *value = value_of(allocator, node);
    allocator->now.holder[reg] = node;
    allocator->now.occupied |= BIT(reg);
    allocator->now.saved = (allocator->now.saved & ~BIT(reg)) | (RegisterMask)saved << reg;
    value->reg = (uint8_t)reg;
    if (value->web->reg == NO_REGISTER)
        value->web->reg = (uint8_t)reg;
}

void vacate(Allocator *allocator, unsigned reg)
{
    value_of(allocator, allocator->now.holder[reg])->reg = NO_REGISTER;
    allocator->now.occupied &= ~BIT(reg);
}

void set_registers(Allocator *allocator, const RegisterFile *registers)
{
    EACH_BIT (reg, allocator->now.occupied)
        vacate(allocator, (unsigned)reg);
    allocator->now = *registers;
    EACH_BIT (reg, registers->occupied)
        value_of(allocator, registers->holder[reg])->reg = (uint8_t)reg;
}

Location location_of(const Allocator *allocator, const Node *node)
{
    const Value *value = value_of(allocator, node);
    if (value == NULL)
        return (Location){
            .kind = node->type == IR_VOID ? NOWHERE : IN_CONSTANT, .type = node->type, .constant = node};
    return value->reg != NO_REGISTER ? in_register(value->reg, node) : in_slot(allocator, node);
}

static RegisterMask bit_of(unsigned reg)
{
    return reg == NO_REGISTER ? 0 : BIT(reg);
}

unsigned choose_free(const Allocator *allocator, const Node *node, RegisterMask excluded, unsigned suggested)
{
    const Value *value = value_of(allocator, node);
    const Loop *loop = allocator->block->loop;
    RegisterMask free = allocator->allocatable[class_of(node)] & ~allocator->now.occupied & ~excluded;
    RegisterMask wished = bit_of((value->wish != NULL ? value->wish : value->web)->reg) & free;
    /* What the loop's header has in registers must be back in them at the end of each round. */
    RegisterMask reserved = loop != NULL ? state_of(allocator, loop->header)->entry.occupied : 0;
    if (wished != 0 && ((wished & value->avoid) == 0 || (wished & reserved) != 0))
        return lowest_bit(wished);

    const RegisterMask preferences[] = {~value->avoid, ~reserved, wished, bit_of(suggested),
                                        ~allocator->target->kept_by_helpers};
    for (size_t i = 0; i < COUNT_OF(preferences); i++)
        if ((free & preferences[i]) != 0)
            free &= preferences[i];
    return free == 0 ? NO_REGISTER : lowest_bit(free);
}

static void evict(Allocator *allocator, unsigned reg)
{
    const Node *node = allocator->now.holder[reg];
    if ((allocator->now.saved & BIT(reg)) == 0)
        add_move(allocator->function->temp, code_here(allocator), in_slot(allocator, node),
                 in_register(reg, node));
    vacate(allocator, reg);
}

static unsigned take_register(Allocator *allocator, const Node *node, RegisterMask locked, unsigned suggested)
{
    unsigned best = choose_free(allocator, node, locked, suggested);
    if (best != NO_REGISTER)
        return best;
    RegisterMask candidates = allocator->allocatable[class_of(node)] & ~locked;
    uint64_t furthest = 0;
    best = lowest_bit(candidates);
    EACH_BIT (reg, candidates) {
        /* A value that is already in its slot costs half as much to give up. */
        uint64_t distance = (distance_to_use(allocator, allocator->now.holder[reg]) + 1)
                            << (allocator->now.saved >> reg & 1);
        if (distance > furthest) {
            furthest = distance;
            best = (unsigned)reg;
        }
    }
    evict(allocator, best);
    return best;
}

static bool only_cold_code_reads(const Node *node, uint32_t input)
{
    return node->op == IR_RARE_HELPER || input >= ir_operand_count(node) ||
           (node->op == IR_GUARD && input >= 2);
}

static bool is_used_again_soon(const Allocator *allocator, const Node *node)
{
    const Value *value = value_of(allocator, node);
    distance_to_use(allocator, node);
    for (uint32_t i = value->next_use; i < value->use_count; i++)
        if (value->uses[i] > allocator->position)
            return value->uses[i] - allocator->position < SOON;
    return false;
}

/* Returns the registers that hold inputs. An input that can stay in the frame is loaded only if that pays. */
static RegisterMask load_inputs(Allocator *allocator, const Node *node, bool takes_any)
{
    RegisterMask locked = 0, cold = 0;
    for (uint32_t i = 0; i < node->count; i++)
        if (value_of(allocator, node->in[i]) != NULL)
            *(only_cold_code_reads(node, i) ? &cold : &locked) |=
                bit_of(value_of(allocator, node->in[i])->reg);
    for (uint32_t i = 0; i < node->count && !takes_any; i++) {
        Node *input = node->in[i];
        if (value_of(allocator, input) == NULL || value_of(allocator, input)->reg != NO_REGISTER ||
            only_cold_code_reads(node, i))
            continue;
        unsigned reg = NO_REGISTER;
        if (allocator->target->needs_registers(node))
            reg = take_register(allocator, input, locked, NO_REGISTER);
        else if (is_used_again_soon(allocator, input))
            reg = choose_free(allocator, input, locked, NO_REGISTER);
        if (reg == NO_REGISTER)
            continue;
        add_move(allocator->function->temp, code_here(allocator), in_register(reg, input),
                 in_slot(allocator, input));
        occupy(allocator, reg, input, true);
        locked |= BIT(reg);
    }
    return locked | cold;
}

/* Returns a bit for each input whose register has become free. */
static unsigned release_inputs(Allocator *allocator, const Node *node)
{
    unsigned dying = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        const Value *input = value_of(allocator, node->in[i]);
        if (input != NULL && input->reg != NO_REGISTER && !lives_past_here(allocator, node->in[i])) {
            vacate(allocator, input->reg);
            dying |= i < ir_operand_count(node) ? 1U << i : 0;
        }
    }
    return dying;
}

/* Copying a value out leaves it in place too, so the node's inputs are still where they were found. */
static void clear_clobbered(Allocator *allocator, RegisterMask clobbered, RegisterMask inputs)
{
    EACH_BIT (reg, allocator->now.occupied & clobbered) {
        Node *node = allocator->now.holder[reg];
        unsigned refuge = choose_free(allocator, node, clobbered | inputs, NO_REGISTER);
        if (refuge == NO_REGISTER) {
            evict(allocator, (unsigned)reg);
            continue;
        }
        add_move(allocator->function->temp, code_here(allocator), in_register(refuge, node),
                 in_register((unsigned)reg, node));
        vacate(allocator, (unsigned)reg);
        occupy(allocator, refuge, node, allocator->now.saved >> reg & 1);
    }
}

static void move_to_fixed(Allocator *allocator, const Node *node, Location *from)
{
    uint8_t regs[2 * MAX_ARGUMENTS];
    Move moves[2 * MAX_ARGUMENTS];
    fixed_inputs(allocator, node, regs);
    for (uint32_t i = 0; i < ir_operand_count(node); i++) {
        moves[i] = (Move){in_register(regs[i], node->in[i]), from[i]};
        from[i] = moves[i].to;
    }
    add_parallel_moves(allocator->function->temp, code_here(allocator), moves, ir_operand_count(node));
}

static unsigned result_register(Allocator *allocator, const Node *node, const Location *from, unsigned dying)
{
    if (node->op == IR_PARAM || node->op == IR_RESULT)
        return allocator->target->arguments[class_of(node)][node->imm];
    unsigned reg = allocator->target->result_register(node);
    if (reg != NO_REGISTER)
        return reg;
    const Node *reused = reusable_input(allocator, node, dying);
    for (uint32_t i = 0; i < ir_operand_count(node); i++)
        if (node->in[i] == reused)
            reg = from[i].reg;
    return take_register(allocator, node, 0, reg);
}

static Placed place(Allocator *allocator, Node *node)
{
    bool has_fixed = is_call(node) || node->op == IR_RETURN;
    RegisterMask inputs = load_inputs(allocator, node, has_fixed);
    Location *from = ARENA_ARRAY(allocator->function->temp, Location, node->count);
    for (uint32_t i = 0; i < node->count; i++)
        from[i] = location_of(allocator, node->in[i]);
    for (uint32_t i = ir_operand_count(node); has_fixed && i < node->count; i++) {
        /* A call destroys every register, so its state has to be in the frame. */
        if (from[i].kind == IN_REGISTER && value_of(allocator, node->in[i])->reg != NO_REGISTER)
            evict(allocator, from[i].reg);
        from[i] = location_of(allocator, node->in[i]);
    }
    unsigned dying = release_inputs(allocator, node);
    clear_clobbered(allocator, clobbered_by(allocator, node), inputs);
    if (has_fixed)
        move_to_fixed(allocator, node, from);
    allocator->result.calls |= is_call(node);

    Placed placed = {.node = node, .from = from};
    if (node->type != IR_VOID) {
        unsigned reg = result_register(allocator, node, from, dying);
        assert(reg != NO_REGISTER && (allocator->now.occupied & BIT(reg)) == 0);
        placed.to = in_register(reg, node);
        if (node->uses > 0)
            occupy(allocator, reg, node, false);
    }
    return placed;
}

static void allocate_block(Allocator *allocator, const Block *block)
{
    BlockState *state = state_of(allocator, block);
    allocator->block = block;
    allocator->position = state->start;
    enter_block(allocator, block);
    state->entry = allocator->now;
    VEC_EACH (Block *const, succ, block->succs)
        VEC_EACH (Node *, live, state_of(allocator, *succ)->live_in)
            value_of(allocator, *live)->live_out_of = block->position + 1;

    VEC_RESERVE(allocator->function->temp, *code_here(allocator), block->body.count);
    VEC_EACH (Node *const, node, block->body) {
        allocator->position++;
        Placed placed = place(allocator, *node);
        if ((*node)->op != IR_EPOCH && (*node)->op != IR_PARAM && (*node)->op != IR_RESULT)
            VEC_PUSH(allocator->function->temp, *code_here(allocator), placed);
    }
    allocator->position++;
    allocator->result.ends[block->position] = place(allocator, block->end);
    state->exit = allocator->now;
}

static RegisterMask lowest_few(RegisterMask registers)
{
    RegisterMask rest = registers;
    for (int i = 0; i < FEW_REGISTERS; i++)
        rest &= rest - 1;
    return registers & ~rest;
}

Allocation codegen_allocate(IrFunction *function, const Target *target)
{
    Arena *temp = function->temp;
    uint32_t block_count = function->blocks.count;
    Allocator allocator = {.function = function,
                           .target = target,
                           .values = ARENA_ARRAY(temp, Value *, function->node_count),
                           .blocks = ARENA_ARRAY(temp, BlockState, block_count),
                           .result.code = ARENA_ARRAY(temp, PlacedVec, block_count),
                           .result.ends = ARENA_ARRAY(temp, Placed, block_count)};
    for (int class = 0; class < 2; ++class)
        allocator.allocatable[class] = pass_is_on(function, OSE_PASS_ALL_REGISTERS)
                                           ? target->allocatable[class]
                                           : lowest_few(target->allocatable[class]);
    find_liveness(&allocator);
    VEC_EACH (Block *, block, function->blocks)
        allocate_block(&allocator, *block);
    VEC_EACH (Block *, block, function->blocks)
        if ((*block)->succs.count == 1)
            resolve_edge(&allocator, *block, (*block)->succs.items[0]);
    assign_slots(&allocator);
    return allocator.result;
}
