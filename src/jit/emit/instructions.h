/* instructions.h - the short runs of instructions that each target supplies to the emitter.
 *
 * Unless it says otherwise, each may destroy the scratch register and the flags. */
#ifndef OSE_JIT_EMIT_INSTRUCTIONS_H
#define OSE_JIT_EMIT_INSTRUCTIONS_H

#include "jit/emit/emitter.h"

/* Jumps and calls, which destroy neither. */

void target_jump(Code *code, CodeLabel label);
/* By the flags of the last comparison of integers. */
void target_jump_if(Code *code, Cond cond, CodeLabel label);
void target_call(Code *code, CodeLabel label);
void target_return(Code *code);
/* Pads so that the loop from here to `end` is fetched quickly. */
void target_align(Code *code, CodeLabel end);

/* Frames and nodes. */

/* Also sets the emitter's frame_size. */
void target_open_frame(Emitter *emitter);
void target_close_frame(Emitter *emitter);
/* These three touch the scratch only if it is named. */
void target_move(Emitter *emitter, Location to, Location from);
/* Gives an integer 64 bits, with its sign. A float keeps its pattern. */
void target_widen(Emitter *emitter, unsigned to, Location from);
void target_load_field(Code *code, unsigned to, Field field);
/* A LOAD, a STORE, or any node that computes a value from its inputs alone. */
void target_compute(Emitter *emitter, const Placed *placed);
/* Jumps if the node's test has this outcome. A test for overflow leaves the result in overflow_register. */
void target_branch(Emitter *emitter, const Placed *placed, bool outcome, CodeLabel label);
/* Jumps to one of the table's addresses, which must come next, if it has one for the register's value. */
void target_jump_by_table(Emitter *emitter, Location value, const JumpTable *table, CodeLabel otherwise);
/* Calls the node's helper, whose arguments are in place, and returns the register that has its result. */
unsigned target_call_helper(Emitter *emitter, const Placed *placed);
/* These look only at the low `size` bytes. */
void target_jump_if_zero(Code *code, unsigned reg, unsigned size, CodeLabel label);
void target_zero_extend(Code *code, unsigned to, unsigned from, unsigned size);

/* The parts of checks. */

/* Widens the value if the field needs it. */
void target_store_field(Emitter *emitter, Field field, Location value);
void target_increment_field(Code *code, Field field);
/* The field, which is unsigned if it is the narrower, against a register or constant. */
void target_compare_field(Emitter *emitter, Field field, Location value);
void target_compare(Emitter *emitter, Location value, int32_t constant);
void target_decrement(Emitter *emitter, unsigned to, Location from);
/* The address of the descriptor at the offset in the low 32 bits of a register or constant. */
void target_find_descriptor(Emitter *emitter, unsigned to, Location offset);
/* The offset of the stand-in that heap_resolve gives when a handle does not resolve to this type. */
void target_choose_stand_in(Emitter *emitter, unsigned to, Location handle, unsigned type);
/* index - first against ready: BELOW means inside the run, and EQ just past it. */
void target_compare_with_run(Emitter *emitter, unsigned array, Location index);
/* For an array that has a bitmap, and an index in bounds. */
void target_jump_if_marked(Code *code, unsigned array, unsigned index, CodeLabel label);

/* Links. A distance is from the start of the link to its label, in the finished code. */

/* The link's smallest size that reaches this far. */
unsigned target_link_size(const Link *link, int64_t distance);
/* For padding that starts at this offset and comes before `length` bytes. */
unsigned target_padding_size(uint32_t start, int64_t length);
void target_write_link(const Link *link, int32_t distance, uint8_t *at);

#endif
