/* passes.h - the optimiser. A pass takes an analysed function and leaves it analysed.
 *
 * No pass adds, removes or reorders a trap or any other effect, and none deletes a loop. */
#ifndef OSE_JIT_IR_PASSES_H
#define OSE_JIT_IR_PASSES_H

#include "jit/ir/ir.h"
#include "osecpu_tools.h"

/* Takes any function. Folds again, removes needless phis, settles known branches and joins blocks. */
void ir_simplify(IrFunction *function);

/* Gives a node its inputs' replacements and, if it floats, folds it again. */
void ir_follow_replacements(IrFunction *function, Node *node);

/* These return whether they changed anything; the function then needs simplifying, not just analysing. */

bool ir_thread_jumps(IrFunction *function);
bool ir_unroll_loops(IrFunction *function);
bool ir_reuse_loads(IrFunction *function);
bool ir_prove(IrFunction *function);
bool ir_convert_branches(IrFunction *function);
bool ir_version_loops(IrFunction *function);
bool ir_use_bulk_memory(IrFunction *function);
/* Unchecked code has its access checks until the loops are done, for what they say about its indices. */
bool ir_drop_checks(IrFunction *function);

/* Whether it ends in a branch whose arms only choose values, and so may become selects. */
bool block_only_chooses(Block *block);

/* A DIV or MOD by a constant as multiplications, for a dividend in this range; NULL for any other. */
Node *ir_divide_by_constant(IrFunction *function, const Node *division, Range dividend);

/* Gives every floating node its block, out of as many loops as it can leave. */
void ir_place(IrFunction *function);

#endif
