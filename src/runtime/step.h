/* step.h - what the files that define the steps share: registers read and set, and each family's steps. */
#ifndef OSE_RUNTIME_STEP_H
#define OSE_RUNTIME_STEP_H

#include "bytecode/arithmetic.h"
#include "runtime/machine.h"

static inline bool need_a(Machine *machine, const Instr *step, unsigned bit)
{
    unsigned width = machine->registers->r_width[step->a];
    return width >= bit || machine_trusts(machine) || machine_fault(machine, FAULT_WIDTH_A, step, width, bit);
}

static inline bool need_b(Machine *machine, const Instr *step, unsigned bit)
{
    unsigned width = machine->registers->r_width[step->b];
    return width >= bit || machine_trusts(machine) || machine_fault(machine, FAULT_WIDTH_B, step, width, bit);
}

static inline bool need_float_a(Machine *machine, const Instr *step)
{
    unsigned width = machine->registers->f_width[step->a];
    return width == step->bit || machine_trusts(machine) ||
           machine_fault(machine, FAULT_FLOAT_WIDTH_A, step, width, step->bit);
}

static inline bool step_is_loose(const Instr *step)
{
    return (step->prefixes & PREFIX_LOOSE) != 0;
}

/* The value must fit the width, or else the width must be 0. */
static inline bool set_integer(Machine *machine, unsigned reg, int64_t value, unsigned bit)
{
    Registers *registers = machine->registers;
    registers->r[reg] = (int32_t)value;
    registers->r_width[reg] = (uint16_t)bit;
    if (bit > FULL_WIDTH)
        registers->wide[reg] = wide_of(value);
    return true;
}

static inline bool set_float(Machine *machine, const Instr *step, double value, unsigned bit)
{
    machine->registers->f[step->d] = float_at_width(value, bit);
    machine->registers->f_width[step->d] = (uint8_t)bit;
    return true;
}

static inline bool set_pointer(Machine *machine, const Instr *step, Handle handle)
{
    machine->registers->p[step->d] = (Pointer){handle, 0};
    return true;
}

/* step_integer.c. These give the step's destination a value that must fit its width, unless the step wraps.
 * The first is for narrow steps, where width 32 takes anything. */
bool set_fitted(Machine *machine, const Instr *step, int64_t value, unsigned bit);
bool set_exact(Machine *machine, const Instr *step, const Exact *value, unsigned bit);
bool step_constant(Machine *machine, const Instr *step);
bool step_compute(Machine *machine, const Instr *step);
/* For a step that is wide, and whose operands have passed their checks. */
bool compute_wide(Machine *machine, const Instr *step);
bool step_compare(Machine *machine, const Instr *step);

/* step_wide.c. The same as compute_wide, which it leaves the rare cases to. */
bool compute_wide_quickly(Machine *machine, const Instr *step);

/* step_float.c */
bool step_float(Machine *machine, const Instr *step);

/* step_pointer.c */
bool step_move_pointer(Machine *machine, const Instr *step);
bool step_subtract_pointers(Machine *machine, const Instr *step);
bool step_compare_pointers(Machine *machine, const Instr *step);
bool step_measure(Machine *machine, const Instr *step);
bool step_check_or_view(Machine *machine, const Instr *step);
bool step_allocate_or_free(Machine *machine, const Instr *step);

/* step_memory.c */
bool step_load(Machine *machine, const Instr *step);
bool step_store(Machine *machine, const Instr *step);
/* The checks on the integer that a step stores. */
bool check_stored(Machine *machine, const Instr *step, unsigned type);

/* step_fused.c */
bool step_fused(Machine *machine, const Instr *step);

#endif
