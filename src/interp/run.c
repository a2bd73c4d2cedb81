/* run.c - runs a program in the interpreter, from module to module.
 *
 * All activations share the return stack. A heavy call pushes where its caller goes on, and the caller's
 * floor; what lies above the new floor is the callee's. */
#include "interp/engine.h"

enum { HEAVY_CALL_CELLS = 2 };

typedef struct {
    Machine *machine;
    Views *views;
    size_t floor;
} Runner;

static const InterpCode *running_code(const Machine *machine)
{
    return machine->linked->code;
}

static void add_native_calls(const Runner *runner)
{
    Machine *machine = runner->machine;

    for (const Cell *top = stack_cell(&machine->calls, machine->calls.size);
         top > stack_cell(&machine->calls, runner->floor); top -= site_below(top)->saved_cells + 1)
        trap_add_native_call(machine, site_below(top)->block);
}

/* These give where to go on, or NULL if the activation that is now running has stopped. */

static const Cell *enter_module(Runner *runner, const Instr *step, const Cell *back)
{
    Machine *machine = runner->machine;
    FrameStack *calls = &machine->calls;
    machine->trap.line = step->line;
    views_drop(runner->views, running_code(machine)->pointers);
    if (!frame_stack_reserve(machine, calls, (HEAVY_CALL_CELLS + MAX_CALL_CELLS) * sizeof(Cell)))
        return NULL;
    const FlowExport *entry = heavy_enter(machine, step);
    if (entry == NULL)
        return NULL;
    Cell *pushed = stack_cell(calls, calls->size);
    pushed[0].target = back;
    pushed[1].mask = runner->floor;
    runner->floor = calls->size += HEAVY_CALL_CELLS * sizeof(Cell);
    return running_code(machine)->entries[1 + (entry - machine->flow->exports.items)];
}

static const Cell *leave_module(Runner *runner, bool returned)
{
    Machine *machine = runner->machine;
    views_drop(runner->views, running_code(machine)->pointers);
    machine->calls.size = runner->floor - HEAVY_CALL_CELLS * sizeof(Cell);
    const Cell *pushed = stack_cell(&machine->calls, machine->calls.size);
    runner->floor = (size_t)pushed[1].mask;
    return heavy_leave(machine, returned) ? pushed[0].target : NULL;
}

/* Ends activations until one catches the trap. */
static const Cell *unwind(Runner *runner)
{
    Machine *machine = runner->machine;
    for (;;) {
        if (machine->trap.kind != OSE_TRAP_NONE)
            add_native_calls(runner);
        if (machine->activation->caller == NULL)
            return NULL;
        const Cell *next = leave_module(runner, false);
        if (next != NULL)
            return next;
    }
}

static void run_modules(Runner *runner)
{
    for (const Cell *next = running_code(runner->machine)->entries[0]; next != NULL;) {
        next = engine_run(runner->views, next);
        if (next != NULL)
            next = next[-1].step != NULL ? enter_module(runner, next[-1].step, next)
                                         : leave_module(runner, true);
        if (next == NULL)
            next = unwind(runner);
    }
}

bool interp_run(Machine *machine)
{
    Views *views = memory_allocate_zeroed(&machine->allocator, sizeof *views);
    bool starts = views != NULL && make_room_for_call(machine);
    if (starts) {
        views->machine = machine;
        run_modules(&(Runner){machine, views, 0});
    }
    memory_free(&machine->allocator, views, sizeof *views);
    return starts;
}
