/* linkage.c - heavy calls: entering, returning, and catching or passing on the callee's trap. */
#include "runtime/machine.h"

static ALWAYS_INLINE void copy_passed(Registers *to, const Registers *from, const RegSet *set)
{
    EACH_BIT (reg, set->r) {
        to->r[reg] = from->r[reg];
        to->r_width[reg] = from->r_width[reg];
        if (UNLIKELY(from->r_width[reg] > FULL_WIDTH))
            to->wide[reg] = from->wide[reg];
    }
    /* Field by field, as they were stored: one wide load of two recent stores stalls the processor. */
    EACH_BIT (reg, set->p) {
        to->p[reg].handle = *(const volatile Handle *)&from->p[reg].handle;
        to->p[reg].index = from->p[reg].index;
    }
    EACH_BIT (reg, set->f) {
        to->f[reg] = from->f[reg];
        to->f_width[reg] = from->f_width[reg];
    }
}

void registers_start(Registers *registers, const Flow *flow, RegSet set)
{
    EACH_BIT (reg, set.r) {
        registers->r[reg] = 0;
        registers->r_width[reg] = FULL_WIDTH;
    }
    EACH_BIT (reg, set.p)
        registers->p[reg] = (Pointer){handle_at_start(flow, (unsigned)reg), 0};
    EACH_BIT (reg, set.f) {
        registers->f[reg] = 0;
        registers->f_width[reg] = 0;
    }
}

static ALWAYS_INLINE void activate(Machine *machine, Activation *activation)
{
    machine->activation = activation;
    machine->registers = &activation->registers;
    machine->linked = activation->linked;
    machine->flow = activation->linked->flow;
}

static NOINLINE bool add_activation(Machine *machine)
{
    Activation *caller = machine->activation;
    if (caller->depth == MAX_HEAVY_DEPTH)
        return machine_trap(machine, OSE_TRAP_STACK_OVERFLOW, "calls between modules nest more than %d deep",
                            MAX_HEAVY_DEPTH);
    caller->callee = memory_allocate_zeroed(&machine->allocator, sizeof(Activation));
    if (caller->callee == NULL)
        return machine_trap(machine, OSE_TRAP_STACK_OVERFLOW, "the host has no memory for another call");
    caller->callee->caller = caller;
    caller->callee->depth = caller->depth + 1;
    return true;
}

const FlowExport *heavy_enter(Machine *machine, const Instr *step)
{
    Activation *caller = machine->activation;
    if (UNLIKELY(caller->callee == NULL) && !add_activation(machine))
        return NULL;
    Activation *callee = caller->callee;
    const Import *import = &machine->linked->imports[step->aux];
    callee->linked = import->callee;
    callee->import = import;
    callee->is_guarded = caller->is_guarded | import->catches;
    callee->frame_room = machine->frame_room;
    callee->stack_top = machine->heap.stack_top;
    callee->frames_size = machine->frames.size;
    machine->heap.stack_top = 0;
    activate(machine, callee);

    copy_passed(&callee->registers, &caller->registers, &import->takes);
    if (regs_any(import->started))
        registers_start(&callee->registers, machine->flow, import->started);
    return import->entry;
}

static ALWAYS_INLINE void return_to_caller(Machine *machine, const Activation *callee)
{
    machine->frame_room = callee->frame_room;
    machine->heap.stack_top = callee->stack_top;
    activate(machine, callee->caller);
}

static ALWAYS_INLINE void set_outcome(Registers *registers, OseTrapKind kind)
{
    registers->r[REG_CAUGHT] = (int32_t)kind;
    registers->r_width[REG_CAUGHT] = FULL_WIDTH;
}

static void catch_trap(Machine *machine, const Import *import)
{
    Registers *registers = machine->registers;
    registers_start(registers, machine->flow, import->gives);
    EACH_BIT (reg, import->gives.r)
        registers->r_width[reg] = 0;
    set_outcome(registers, machine->trap.kind);
    machine->trap = (Trap){0};
}

static NOINLINE bool leave_stopped(Machine *machine, bool returned)
{
    const Activation *callee = machine->activation;
    const Import *import = callee->import;
    if (returned) {
        machine_trap(machine, OSE_TRAP_STACK_MISMATCH, "'%.100s' returns with %s", import->name,
                     machine->heap.stack_top != 0 ? "a stack array that was not freed" : "a frame open");
        machine->trap.line = import->export_line;
    }
    bool trapped = machine->trap.kind != OSE_TRAP_NONE;
    if (trapped && callee->is_guarded)
        frames_unwind(machine);
    else if (trapped)
        trap_pass_on(machine);
    machine->frames.size = callee->frames_size;
    return_to_caller(machine, callee);
    if (!trapped || !import->catches)
        return false;
    catch_trap(machine, import);
    return true;
}

bool heavy_leave(Machine *machine, bool returned)
{
    const Activation *callee = machine->activation;
    if (UNLIKELY(!returned || machine->heap.stack_top != 0 || machine->frames.size != callee->frames_size))
        return leave_stopped(machine, returned);
    Registers *registers = &callee->caller->registers;
    const Import *import = callee->import;
    return_to_caller(machine, callee);
    copy_passed(registers, &callee->registers, &import->gives);
    if (import->catches)
        set_outcome(registers, OSE_TRAP_NONE);
    return true;
}

void activations_free(Machine *machine)
{
    for (Activation *activation = &machine->main; activation != NULL; activation = activation->callee)
        continuations_free(machine, activation);
    memory_free(&machine->allocator, machine->resumed_frame, RESUMED_FRAME_SIZE);
    for (Activation *next, *activation = machine->main.callee; activation != NULL; activation = next) {
        next = activation->callee;
        memory_free(&machine->allocator, activation, sizeof *activation);
    }
}
