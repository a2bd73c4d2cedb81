#include "jit/ir/alias.h"

#include <stddef.h>

Node *ir_array_accessed(const Node *node)
{
    bool is_access = node->op == IR_LOAD || node->op == IR_STORE;
    return is_access && node->in[0]->op == IR_CELLS ? node->in[0]->in[0] : NULL;
}

bool ir_accesses_jump_label(const Node *node)
{
    return (node->op == IR_LOAD || node->op == IR_STORE) && node->in[0]->op == IR_MACHINE &&
           node->imm == offsetof(Machine, jump_label);
}

/* The host can then write lent memory whenever it runs, and may have lent it under two types. */
static bool has_host(const IrFunction *function)
{
    return function->settings->flow->module->symbols.count > 0;
}

/* A data block, or the result of an allocation. */
static bool is_own_object(const Node *handle)
{
    return ir_is_const(handle) || handle->op == IR_HELPER;
}

static bool are_apart(const Node *one, const Node *other)
{
    return is_own_object(one) && is_own_object(other) && one != other &&
           !(ir_is_const(one) && ir_is(other, one->imm));
}

/* An index is its variable part, if any, plus a constant. */
static const Node *split_index(const Node *index, int64_t *constant)
{
    *constant = ir_is_const(index) ? index->imm : ir_is_with_const(index, IR_ADD) ? index->in[1]->imm : 0;
    return ir_is_const(index) ? NULL : ir_is_with_const(index, IR_ADD) ? index->in[0] : index;
}

static bool may_be_one_cell(const IrFunction *function, const Node *store, const Node *access)
{
    const Node *written = ir_array_accessed(store), *read = ir_array_accessed(access);
    if (written->variant != read->variant)
        return has_host(function) && written->variant != T_VPTR && read->variant != T_VPTR;
    if (written->in[0] != read->in[0])
        return !are_apart(written->in[0], read->in[0]);
    int64_t at_store, at_access;
    return split_index(store->in[1], &at_store) != split_index(access->in[1], &at_access) ||
           (at_store == at_access && store->imm == access->imm);
}

bool ir_may_overwrite(const IrFunction *function, const Node *node, const Node *access)
{
    if (ir_accesses_jump_label(access))
        return ir_accesses_jump_label(node) || (node->op >= IR_HELPER && node->op <= IR_SAFE_POINT);
    switch (node->op) {
    case IR_STORE: return ir_array_accessed(node) != NULL && may_be_one_cell(function, node, access);
    case IR_HELPER:
    case IR_RARE_HELPER: return node->variant == HELPER_STEP || has_host(function);
    case IR_SAFE_POINT: return has_host(function) && ir_array_accessed(access)->variant != T_VPTR;
    default: return node->op == IR_CALL || node->op == IR_HEAVY_CALL;
    }
}
