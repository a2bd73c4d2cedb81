/* trace.h - run one program's steps on terms, noting each event: whatever could trap or be seen. */
#ifndef OSE_PACK_PACKER_TRACE_H
#define OSE_PACK_PACKER_TRACE_H

#include "pack/packer/terms.h"

/* A machine is a row of slots, each holding a term. */
enum {
    SLOT_R = 0,
    SLOT_P = SLOT_R + REGISTER_COUNT,
    SLOT_F = SLOT_P + REGISTER_COUNT,
    SLOT_R_WIDTH = SLOT_F + REGISTER_COUNT,
    SLOT_F_WIDTH = SLOT_R_WIDTH + REGISTER_COUNT,
    SLOT_JUMP = SLOT_F_WIDTH + REGISTER_COUNT,
    SLOT_WINDOW, /* the width and then the height that a drawing call would find */
    SLOT_COUNT = SLOT_WINDOW + 2
};

/* A pointer that is known is the index of its data block, or one of these. The nth code label that a
 * pointer may hold is FIRST_CODE_POINTER - n. */
enum { INVALID_POINTER = -1, API_POINTER = -2, FIRST_CODE_POINTER = -3 };

typedef struct {
    const Flow *flow;
    Terms *terms;
    const uint32_t *label_rank; /* that n, or NO_INDEX */
    Term *slots;
    IndexVec events;
    uint32_t effects; /* events so far that have results; the nth gives the same ones in both programs */
    bool has_ended;   /* by a sleep for ever, which is like running off the end */

    /* The last comparison, as `compared` against `limit`. */
    uint8_t comparison, compared;
    Term limit;
} Trace;

/* Each API event is (STEP_API, its narrow arguments, the rest). The former is a list of pairs, last first. */
void trace_step(Trace *trace, const FlowFunction *function, const Instr *step);

#endif
