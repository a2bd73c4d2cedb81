/* narrow.c - keep a value narrow across a merge when every path has only widened it.
 *
 * Registers hold floats as binary64, so without this a loop of width-32 arithmetic would convert twice for
 * each operation. */
#include "jit/ir/passes.h"

/* Phis that feed each other are given up in rounds; a chain longer than this is left alone. */
enum { MAX_ROUNDS = 8 };

static bool is_narrow(const Node *input, const bool *candidate)
{
    if (ir_is_const(input))
        return (double)(float)ir_float_value(input) == ir_float_value(input);
    return input->op == IR_FWIDEN || candidate[input->id];
}

static bool give_up_some(const NodeVec *phis, bool *candidate)
{
    bool gave_up = false;
    VEC_EACH (Node *const, phi, *phis) {
        for (uint32_t i = 0; candidate[(*phi)->id] && i < (*phi)->count; i++) {
            candidate[(*phi)->id] = is_narrow((*phi)->in[i], candidate);
            gave_up |= !candidate[(*phi)->id];
        }
    }
    return gave_up;
}

bool ir_narrow_phis(IrFunction *function)
{
    NodeVec phis = {0};
    bool widens = false;
    VEC_EACH (Node *, node, function->nodes) {
        widens |= (*node)->op == IR_FWIDEN;
        if ((*node)->op == IR_PHI && (*node)->type == IR_F64)
            VEC_PUSH(function->temp, phis, *node);
    }
    if (!widens)
        return false;
    bool *candidate = ARENA_ARRAY(function->temp, bool, function->node_count);
    VEC_EACH (Node *, phi, phis)
        candidate[(*phi)->id] = true;
    for (int round = 0; give_up_some(&phis, candidate); round++)
        if (round == MAX_ROUNDS)
            return false;

    bool changed = false;
    VEC_EACH (Node *, each, phis) {
        Node *phi = *each;
        if (!candidate[phi->id])
            continue;
        ir_work_at(function, phi);
        Node *narrow = ir_phi(function, phi->block, IR_F32, phi->count);
        phi->replacement = ir_unary(function, IR_FWIDEN, IR_F64, narrow);
        for (uint32_t i = 0; i < phi->count; i++)
            narrow->in[i] = ir_unary(function, IR_FNARROW, IR_F32, phi->in[i]);
        changed = true;
    }
    return changed;
}
