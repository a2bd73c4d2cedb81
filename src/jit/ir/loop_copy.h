/* loop_copy.h - make a second copy of an innermost loop, in a placed function. */
#ifndef OSE_JIT_IR_LOOP_COPY_H
#define OSE_JIT_IR_LOOP_COPY_H

#include "jit/ir/ir.h"

/* Makes the values of each chosen loop (by index) reach the code after it only through phis at its exits.
 * This must be done for all the loops before any is copied. */
void ir_close_loops(IrFunction *function, const bool *chosen);

/* Copies a closed loop, whose nodes are given in order, as cold code that is entered from the open block
 * `entry` and joins the original at each exit. `copy_of` has room for the ids of those nodes. */
void ir_copy_loop(IrFunction *function, const Loop *loop, const NodeVec *nodes, Block *entry, Node **copy_of);

#endif
