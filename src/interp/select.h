/* select.h - chooses the simple instructions for steps. */
#ifndef OSE_INTERP_SELECT_H
#define OSE_INTERP_SELECT_H

#include "interp/bank.h"

typedef struct {
    const Flow *flow;
    const FlowFunction *function;
    bool is_leaf;     /* the function makes no call */
    bool specialises; /* otherwise every step goes to machine_step */
    Emitter emitter;
    Bank integers;
    Bank floats;
    RegSet live; /* after the step being decoded */
} Selector;

/* Says which step is being decoded, by what is live after it. */
void selector_focus(Selector *selector, const Instr *step, RegSet live);

/* Decodes the first of `count` steps, and perhaps some after it; live[n] is what is live after step n.
 * Returns how many it took. */
uint32_t select_steps(Selector *selector, const Instr *steps, const RegSet *live, uint32_t count);

/* The test that a branch makes on the accumulator. */
typedef struct {
    Op op;
    bool against_constant;
    Cell operand;
} Condition;

/* Whether a step is a comparison that select_comparison takes. That readies its operands. */
bool is_simple_comparison(const Selector *selector, const Instr *step);
Condition select_comparison(Selector *selector, const Instr *step);
/* Emits a branch, whose target is still to be set, that is taken when the condition has this truth. */
void select_branch(Selector *selector, Condition condition, bool truth);

/* The parts of select_steps. Each returns false, having emitted nothing, for a step that it leaves. */
bool select_integer_step(Selector *selector, const Instr *step);
bool select_float_step(Selector *selector, const Instr *step);

/* Makes the accumulator, which holds an exact result, the step's result at this width. */
void select_fitted(Selector *selector, const Instr *step, unsigned bit);

#endif
