/* convert_branches.c - replace a branch that only chooses between cheap values with selects.
 *
 * Both arms are then computed, which is harmless, since they hold floating nodes alone. It wins where the
 * data is unpredictable and loses little elsewhere, so long as the arms are short. */
#include "jit/ir/passes.h"

enum { MAX_SELECTS = 3, MAX_COST = 6 };

static bool is_empty_arm(const Block *arm)
{
    return arm->body.count == 0 && arm->phis.count == 0 && arm->end->op == IR_JUMP;
}

bool block_only_chooses(const Block *block)
{
    Block *const *arms = block->succs.items;
    return block->end->op == IR_BRANCH && is_empty_arm(arms[0]) && is_empty_arm(arms[1]) &&
           arms[0]->succs.items[0] == arms[1]->succs.items[0];
}

static uint32_t cost_of(const Node *node)
{
    if (node->count == 0 || !ir_has(node, FLOATS))
        return 0;
    return node->op == IR_FDIV || node->op == IR_FSQRT || node->op == IR_RESOLVE ? MAX_COST + 1 : 1;
}

static bool convert(IrFunction *function, Block *block, const uint32_t *cost)
{
    Block *if_holds = block->succs.items[0], *if_fails = block->succs.items[1];
    const Block *merge = if_holds->succs.items[0];
    uint32_t selects = 0;
    VEC_EACH (Node *const, phi, merge->phis) {
        const Node *one = (*phi)->in[if_holds->pred_index], *other = (*phi)->in[if_fails->pred_index];
        if (one == other)
            continue;
        /* x86-64 has no other conditional move of floats. */
        if (type_is_float(one->type) ? !picks_extreme(test_of(block->end), one, other) : one->type == IR_VOID)
            return false;
        selects++;
    }
    if (selects > MAX_SELECTS || selects + cost[if_holds->position] + cost[if_fails->position] > MAX_COST)
        return false;

    ir_work_at(function, block->end);
    VEC_EACH (Node *const, phi, merge->phis) {
        Node **kept = &(*phi)->in[if_holds->pred_index];
        *kept = ir_select(function, test_of(block->end), *kept, (*phi)->in[if_fails->pred_index]);
    }
    ir_settle_branch(block, true);
    return true;
}

bool ir_convert_branches(IrFunction *function)
{
    uint32_t *cost = ARENA_ARRAY(function->temp, uint32_t, function->blocks.count);
    VEC_EACH (Node *, node, function->nodes)
        cost[(*node)->block->position] += cost_of(*node);
    bool changed = false;
    VEC_EACH (Block *, block, function->blocks)
        if (block_only_chooses(*block))
            changed |= convert(function, *block, cost);
    return changed;
}
