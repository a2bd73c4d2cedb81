/* thread_jumps.c - where paths meet only to test a flag that some of them set to a constant, let each path
 * make the test for itself.
 *
 * This is what an inlined predicate leaves behind. The copies then fold away, and the code after a true
 * answer is dominated by the tests that gave it, from which ir_prove can learn. */
#include "jit/ir/passes.h"

static bool has_constant_input(const Node *phi)
{
    for (uint32_t i = 0; i < phi->count; i++)
        if (ir_is_const(phi->in[i]))
            return true;
    return false;
}

/* Nothing that such a block defines is used after it, so it can go without any new phi. */
static bool only_tests_its_flag(const Block *block)
{
    const Node *branch = block->end;
    if (branch->op != IR_BRANCH || block->body.count > 0 || block->phis.count != 1)
        return false;
    const Node *flag = block->phis.items[0], *tested = branch->in[0];
    return (tested->op == IR_SEXT ? tested->in[0] : tested) == flag && tested->uses <= 1 && flag->uses == 1 &&
           ir_is_const(branch->in[1]) && has_constant_input(flag);
}

static void copy_branch(IrFunction *function, const Block *merge, Block *to, Node *flag)
{
    Test test = test_of(merge->end);
    test.a = test.a->op == IR_SEXT ? ir_unary(function, IR_SEXT, IR_I64, flag) : flag;
    to->succs.count = 0;
    ir_branch(function, to, test);
    for (int side = 0; side < 2; side++) {
        to->succs.items[side]->cold |= merge->succs.items[side]->cold;
        ir_jump(function, to->succs.items[side], merge->succs.items[side]);
    }
}

/* Last block first, since a copied branch may make another such block. */
bool ir_thread_jumps(IrFunction *function)
{
    bool changed = false;
    for (uint32_t position = function->blocks.count; position-- > 0;) {
        Block *merge = function->blocks.items[position];
        if (!only_tests_its_flag(merge) || block_is_header(merge) || merge->irreducible ||
            block_only_chooses(merge))
            continue;
        ir_work_at(function, merge->end);
        for (uint32_t i = 0; i < merge->preds.count; i++)
            copy_branch(function, merge, merge->preds.items[i], merge->phis.items[0]->in[i]);
        changed = true;
    }
    return changed;
}
