/* engine.h - running decoded code within one module, and the return stack that it leaves. */
#ifndef OSE_INTERP_ENGINE_H
#define OSE_INTERP_ENGINE_H

#include "interp/code.h"
#include "interp/views.h"

/* Runs until the machine stops, and gives NULL; or until a DO_cross, and gives the cell after its operand. */
const Cell *engine_run(Views *views, const Cell *start);

static inline Cell *stack_cell(const FrameStack *stack, size_t offset)
{
    return (Cell *)(void *)(stack->bytes + offset);
}

static inline const CallSite *site_below(const Cell *top)
{
    return top[-1].target[-SITE_BEFORE_RETURN].site;
}

static inline bool make_room_for_call(Machine *machine)
{
    return frame_stack_reserve(machine, &machine->calls, MAX_CALL_CELLS * sizeof(Cell));
}

#endif
