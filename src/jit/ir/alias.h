/* alias.h - what may change the element, or the jump label, that a load reads.
 *
 * These hold until loops are versioned, while every access of an element still has a CELLS as its base. */
#ifndef OSE_JIT_IR_ALIAS_H
#define OSE_JIT_IR_ALIAS_H

#include "jit/ir/ir.h"

/* The RESOLVE whose element a LOAD or STORE accesses; NULL for any other node. */
Node *ir_array_accessed(const Node *node);

/* Whether it loads or stores the label that a jump through a pointer is to go to. */
bool ir_accesses_jump_label(const Node *node);

static inline bool ir_is_same_cell(const Node *access, const Node *other)
{
    return access->in[0] == other->in[0] && access->in[1] == other->in[1] && access->imm == other->imm;
}

bool ir_may_overwrite(const IrFunction *function, const Node *node, const Node *access);

#endif
