/* linkage.c - heavy calls: entering, returning, and catching or passing on the callee's trap. */
#include "runtime/heavy.h"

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

const Import *linkage_find_export(const Linkage *linkage, const char *name, size_t length)
{
    for (uint32_t low = 0, high = linkage->export_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const Import *export = &linkage->exports[middle];
        size_t own = strlen(export->name);
        int order = memcmp(name, export->name, own < length ? own : length);
        if (order == 0 && own == length)
            return export;
        if (order < 0 || (order == 0 && length < own))
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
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

bool activation_add(Machine *machine)
{
    Activation *caller = machine->activation;
    if (caller->depth == machine->max_heavy_depth)
        return machine_trap(machine, OSE_TRAP_STACK_OVERFLOW, "calls between modules nest more than %d deep",
                            (int)machine->max_heavy_depth);
    caller->callee = memory_allocate_zeroed(&machine->allocator, sizeof(Activation));
    if (caller->callee == NULL)
        return machine_trap(machine, OSE_TRAP_STACK_OVERFLOW, "the host has no memory for another call");
    caller->callee->caller = caller;
    caller->callee->depth = caller->depth + 1;
    return true;
}

bool heavy_enter(Machine *machine, const Import *import)
{
    const Registers *passed = machine->registers;
    if (!heavy_begin(machine, import))
        return false;
    copy_passed(machine->registers, passed, &import->takes);
    return true;
}

static ALWAYS_INLINE void set_outcome(Registers *registers, OseTrapKind kind)
{
    registers->r[REG_CAUGHT] = (int32_t)kind;
    registers->r_width[REG_CAUGHT] = FULL_WIDTH;
}

bool heavy_catch(Machine *machine, const Import *import)
{
    Registers *registers = machine->registers;
    set_outcome(registers, machine->trap.kind);
    if (machine->trap.kind == OSE_TRAP_NONE)
        return true;
    registers_start(registers, machine->flow, import->gives);
    EACH_BIT (reg, import->gives.r)
        registers->r_width[reg] = 0;
    machine->trap = (Trap){0};
    return true;
}

bool trap_unbalanced(Machine *machine)
{
    const Import *import = machine->activation->import;
    machine->trap.line = import->export_line;
    return machine_trap(machine, OSE_TRAP_STACK_MISMATCH, "'%.100s' returns with %s", import->name,
                        machine->heap.stack_top != 0 ? "a stack array that was not freed" : "a frame open");
}

static NOINLINE bool leave_stopped(Machine *machine)
{
    const Activation *callee = machine->activation;
    bool trapped = machine->trap.kind != OSE_TRAP_NONE;
    if (trapped && !callee->is_guarded)
        trap_pass_on(machine);
    if (callee->is_guarded || machine->host_call != NULL)
        frames_unwind(machine);
    machine->frames.size = callee->frames_size;
    heavy_return(machine, callee);
    return trapped && callee->import->catches && heavy_catch(machine, callee->import);
}

bool heavy_leave(Machine *machine, bool returned)
{
    const Activation *callee = machine->activation;
    if (UNLIKELY(!returned || !heavy_is_balanced(machine)))
        return leave_stopped(machine);
    Registers *registers = &callee->caller->registers;
    const Import *import = callee->import;
    heavy_return(machine, callee);
    copy_passed(registers, &callee->registers, &import->gives);
    if (import->catches)
        set_outcome(registers, OSE_TRAP_NONE);
    return true;
}

void activations_free(Machine *machine)
{
    continuations_free(machine, &machine->main);
    memory_free(&machine->allocator, machine->resumed_frame, RESUMED_FRAME_SIZE);
    for (Activation *next, *activation = machine->main.callee; activation != NULL; activation = next) {
        next = activation->callee;
        continuations_free(machine, activation);
        memory_free(&machine->allocator, activation, sizeof *activation);
    }
}
