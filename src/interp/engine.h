/* engine.h - running decoded code within one module, and the return stack that it leaves. */
#ifndef OSE_INTERP_ENGINE_H
#define OSE_INTERP_ENGINE_H

#include "interp/code.h"
#include "interp/views.h"

/* All activations share the return stack. A heavy call pushes where its caller goes on, and the caller's
 * floor; what lies above the new floor is the callee's. */
enum { HEAVY_CALL_CELLS = 2 };

struct InterpState {
    Views views;
    size_t floor;
    const Activation *entered; /* the activation and the function that Engine.enter was given */
    const FlowFunction *function;
    const FlowBlock *paused_at;
};

/* capture.c: Engine.capture, and its reverse for the frame that is open at the start of a block. */
bool interp_capture(Machine *machine);
bool interp_reopen_frame(Machine *machine, const FlowBlock *block);

/* Runs until the machine stops, and gives NULL; or until a DO_cross, or a DO_safe_point that finds too little
 * fuel, and gives the cell after its operand. */
const Cell *engine_run(Views *views, const Cell *start);

static inline Cell *stack_cell(const FrameStack *stack, size_t offset)
{
    return (Cell *)(void *)(stack->bytes + offset);
}

static inline const CallSite *site_below(const Cell *top)
{
    return top[-1].target[-SITE_BEFORE_RETURN].site;
}

/* Stores those widths of `set` that code has known and left out. */
static inline void settle_widths(Registers *registers, RegSet set, RegSet plain, uint64_t is_64)
{
    EACH_BIT (reg, set.r & (plain.r | is_64))
        registers->r_width[reg] = is_64 & BIT(reg) ? LIMB_WIDTH : FULL_WIDTH;
    EACH_BIT (reg, set.f & plain.f)
        registers->f_width[reg] = FULL_FLOAT_WIDTH;
}

/* A native function's stack arrays are known to balance, so in no engine does its frame hide its caller's. */
static inline bool step_whole_frame(Machine *machine, const Instr *step)
{
    uint32_t stack_top = machine->heap.stack_top;
    machine->heap.stack_top = 0;
    bool goes_on = machine_step(machine, step);
    machine->heap.stack_top = stack_top;
    return goes_on;
}

static inline bool make_room_for_call(Machine *machine)
{
    return frame_stack_reserve(machine, &machine->calls, MAX_CALL_CELLS * sizeof(Cell));
}

#endif
