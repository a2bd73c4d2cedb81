/* liveness.c - what the allocator needs to know in advance: uses, live values, pressure and preferences. */
#include "jit/codegen/allocator.h"

RegisterMask clobbered_by(const Allocator *allocator, const Node *node)
{
    if (is_call(node))
        return ~(node->op == IR_HELPER ? allocator->target->kept_by_helpers : 0);
    return allocator->target->clobbers(node);
}

void fixed_inputs(const Allocator *allocator, const Node *node, uint8_t *regs)
{
    uint32_t taken[2] = {0, 0};
    for (uint32_t i = 0; i < ir_operand_count(node); i++) {
        unsigned class = class_of(node->in[i]);
        regs[i] = node->op == IR_HELPER ? allocator->target->helper_arguments[i]
                                        : allocator->target->arguments[class][taken[class]++];
    }
}

Node *reusable_input(const Allocator *allocator, const Node *node, unsigned dying)
{
    unsigned candidates = node->op == IR_SELECT                                 ? 0xC
                          : ir_has(node, COMMUTES) || node->op == IR_SCALED_ADD ? 3
                                                                                : 1;
    Node *found = NULL;
    EACH_BIT (i, candidates & dying)
        if (class_of(node->in[i]) == class_of(node) &&
            (found == NULL || value_of(allocator, node->in[i])->web == value_of(allocator, node)->wish))
            found = node->in[i];
    return found;
}

static void add_value(Allocator *allocator, const Node *node, uint32_t position)
{
    if (node->type == IR_VOID)
        return;
    Value *value = allocator->values[node->id] = ARENA_NEW(allocator->function->temp, Value);
    value->uses = ARENA_ARRAY(allocator->function->temp, uint32_t, node->uses);
    value->first = value->last = position;
    value->web = &value->own_web;
    value->reg = value->own_web.reg = NO_REGISTER;
}

static void add_use(Allocator *allocator, const Node *node, uint32_t position)
{
    Value *value = value_of(allocator, node);
    if (value != NULL)
        value->uses[value->use_count++] = position;
}

static void add_uses(Allocator *allocator, const Node *user, uint32_t position)
{
    for (uint32_t i = 0; i < user->count; i++)
        add_use(allocator, user->in[i], position);
}

static const NodeVec *phis_after(const Block *block)
{
    static const NodeVec none;
    return block->succs.count == 1 ? &block->succs.items[0]->phis : &none;
}

/* A phi's input is used at the end of its predecessor. */
static void number_positions(Allocator *allocator)
{
    const IrFunction *function = allocator->function;
    uint32_t count = 0, position = 0;
    VEC_EACH (Block *const, block, function->blocks)
        count += (*block)->body.count + 2;
    allocator->block_at = ARENA_ARRAY(function->temp, Block *, count);

    VEC_EACH (Block *const, each, function->blocks) {
        Block *block = *each;
        BlockState *state = state_of(allocator, block);
        state->start = position;
        VEC_EACH (Node *, phi, block->phis)
            add_value(allocator, *phi, position);
        VEC_EACH (Node *, node, block->body) {
            add_value(allocator, *node, ++position);
            add_uses(allocator, *node, position);
        }
        state->end = ++position;
        add_uses(allocator, block->end, position);
        VEC_EACH (Node *const, phi, *phis_after(block))
            add_use(allocator, (*phi)->in[block->pred_index], position);
        for (uint32_t at = state->start; at <= state->end; at++)
            allocator->block_at[at] = block;
        position++;
    }
}

/* Walks up from each use to the definition, which is right for irreducible flow too. */
static void spread_liveness(Allocator *allocator, Node *node, BlockVec *work)
{
    Arena *temp = allocator->function->temp;
    const Value *value = value_of(allocator, node);
    for (uint32_t i = 0; i < value->use_count; i++) {
        for (Block *block = allocator->block_at[value->uses[i]]; block != NULL;
             block = work->count > 0 ? VEC_POP(*work) : NULL) {
            NodeVec *live_in = &state_of(allocator, block)->live_in;
            if (block == node->block || (live_in->count > 0 && VEC_LAST(*live_in) == node))
                continue;
            VEC_PUSH(temp, *live_in, node);
            VEC_EACH (Block *, pred, block->preds)
                VEC_PUSH(temp, *work, *pred);
        }
    }
}

static Web *root_of(Web *web)
{
    while (web->parent != NULL) {
        if (web->parent->parent != NULL)
            web->parent = web->parent->parent;
        web = web->parent;
    }
    return web;
}

/* An input that lives on beside the phi could never share its register. */
static void join_webs(Allocator *allocator, const Block *block)
{
    uint32_t beside = ++allocator->mark;
    VEC_EACH (Node *, live, state_of(allocator, block)->live_in)
        value_of(allocator, *live)->mark = beside;
    VEC_EACH (Node *const, each, block->phis) {
        const Node *phi = *each;
        for (uint32_t i = 0; i < phi->count && phi->type != IR_VOID; i++) {
            Value *input = value_of(allocator, phi->in[i]);
            if (input == NULL || input->mark == beside ||
                (phi->in[i]->op == IR_PHI && phi->in[i]->block == block))
                continue;
            Web *mine = root_of(value_of(allocator, phi)->web), *other = root_of(input->web);
            if (mine != other)
                other->parent = mine;
            input->mark = beside;
            input->wish = mine;
            value_of(allocator, phi)->wish = mine;
        }
    }
}

/* The values live at one place, during a walk backwards through a block. */
typedef struct {
    Allocator *allocator;
    NodeVec seen; /* also holds some that are no longer live */
    uint32_t mark;
    uint32_t count[2];
    uint32_t position;
    Demand *demand;
} LiveSet;

/* Returns whether the value was not live before. */
static bool make_live(LiveSet *live, Node *node)
{
    Value *value = value_of(live->allocator, node);
    if (value == NULL || value->mark == live->mark)
        return false;
    value->mark = live->mark;
    value->last = live->position > value->last ? live->position : value->last;
    VEC_PUSH(live->allocator->function->temp, live->seen, node);
    unsigned class = class_of(node);
    if (++live->count[class] > live->demand->pressure[class])
        live->demand->pressure[class] = live->count[class];
    if (value->slot->occupant != NULL)
        value->slot = ARENA_NEW(live->allocator->function->temp, Slot);
    value->slot->occupant = node;
    return true;
}

static void make_dead(LiveSet *live, const Node *node)
{
    Value *value = value_of(live->allocator, node);
    if (value == NULL || value->mark != live->mark)
        return;
    value->mark = 0;
    value->first = live->position < value->first ? live->position : value->first;
    value->slot->occupant = NULL;
    live->count[class_of(node)]--;
}

static void note_clobbers(LiveSet *live, const Node *node)
{
    RegisterMask clobbered = clobbered_by(live->allocator, node);
    live->demand->clobbered |= clobbered;
    if (clobbered == 0 || clobbered == UINT64_MAX)
        return;
    uint32_t kept = 0;
    VEC_EACH (Node *, each, live->seen) {
        Value *value = value_of(live->allocator, *each);
        if (value->mark == live->mark) {
            value->avoid |= clobbered;
            live->seen.items[kept++] = *each;
        }
    }
    live->seen.count = kept;
}

static void step_back(LiveSet *live, const Node *node)
{
    Allocator *allocator = live->allocator;
    make_dead(live, node);
    note_clobbers(live, node);
    uint8_t fixed[2 * MAX_ARGUMENTS];
    bool has_fixed = is_call(node) || node->op == IR_RETURN;
    if (has_fixed)
        fixed_inputs(allocator, node, fixed);
    unsigned dying = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        if (!make_live(live, node->in[i]) || i >= ir_operand_count(node))
            continue;
        dying |= 1U << i;
        if (has_fixed)
            value_of(allocator, node->in[i])->web->reg = fixed[i];
    }
    const Node *reused = node->type == IR_VOID || has_fixed ? NULL : reusable_input(allocator, node, dying);
    Value *input = reused == NULL ? NULL : value_of(allocator, reused);
    if (input != NULL && input->wish == NULL && reused->block == node->block)
        input->wish = value_of(allocator, node)->wish != NULL ? value_of(allocator, node)->wish
                                                              : value_of(allocator, node)->web;
}

static void scan_block(LiveSet *live, const Block *block)
{
    BlockState *state = state_of(live->allocator, block);
    live->mark = ++live->allocator->mark;
    live->position = state->end;
    live->demand = &state->demand;
    live->seen.count = 0;
    VEC_EACH (Block *const, succ, block->succs)
        VEC_EACH (Node *, node, state_of(live->allocator, *succ)->live_in)
            make_live(live, *node);
    VEC_EACH (Node *const, phi, *phis_after(block)) {
        make_live(live, (*phi)->in[block->pred_index]);
        Value *written_here = value_of(live->allocator, *phi);
        if (written_here != NULL) {
            written_here->first = state->end < written_here->first ? state->end : written_here->first;
            written_here->last = state->end > written_here->last ? state->end : written_here->last;
        }
    }
    step_back(live, block->end);
    for (uint32_t i = block->body.count; i-- > 0;) {
        live->position--;
        step_back(live, block->body.items[i]);
    }
    live->position = state->start;
    VEC_EACH (Node *, node, live->seen)
        make_dead(live, *node);
}

static void add_demand(Demand *total, const Demand *more)
{
    for (int class = 0; class < 2; ++class)
        if (more->pressure[class] > total->pressure[class])
            total->pressure[class] = more->pressure[class];
    total->clobbered |= more->clobbered;
}

static void sum_loop_demands(Allocator *allocator)
{
    const IrFunction *function = allocator->function;
    allocator->loops = ARENA_ARRAY(function->temp, LoopDemand, function->loops.count);
    VEC_EACH (Block *const, block, function->blocks) {
        const Loop *loop = (*block)->loop;
        if (loop == NULL || (*block)->cold > loop->header->cold)
            continue;
        add_demand(&allocator->loops[loop->index].own, &state_of(allocator, *block)->demand);
        add_demand(&allocator->loops[loop->index].whole, &state_of(allocator, *block)->demand);
    }
    VEC_EACH (Loop *const, loop, function->loops)
        if ((*loop)->parent != NULL && (*loop)->header->cold <= (*loop)->parent->header->cold)
            add_demand(&allocator->loops[(*loop)->parent->index].whole,
                       &allocator->loops[(*loop)->index].whole);
}

void find_liveness(Allocator *allocator)
{
    const IrFunction *function = allocator->function;
    number_positions(allocator);
    BlockVec work = {0};
    VEC_EACH (Node *const, node, function->nodes)
        if (value_of(allocator, *node) != NULL)
            spread_liveness(allocator, *node, &work);
    VEC_EACH (Block *const, block, function->blocks)
        if ((*block)->phis.count > 0)
            join_webs(allocator, *block);
    VEC_EACH (Node *const, node, function->nodes) {
        Value *value = value_of(allocator, *node);
        if (value == NULL)
            continue;
        value->web = root_of(value->web);
        value->wish = value->wish != NULL ? value->web : NULL;
        value->slot = &value->web->slot;
    }
    LiveSet live = {.allocator = allocator};
    for (uint32_t i = function->blocks.count; i-- > 0;)
        scan_block(&live, function->blocks.items[i]);
    sum_loop_demands(allocator);
}
