/* step_float.c - steps that compute on floats, or convert them. */
#include "runtime/step.h"

static bool need_both_floats(Machine *machine, const Instr *step)
{
    unsigned width = machine->registers->f_width[step->b];
    return need_float_a(machine, step) &&
           (width == step->bit || machine_trusts(machine) ||
            machine_fault(machine, FAULT_FLOAT_WIDTH_B, step, width, step->bit));
}

static bool integer_to_float(Machine *machine, const Instr *step)
{
    if (!need_a(machine, step, step->bit))
        return false;
    if (machine->registers->r_width[step->a] <= FULL_WIDTH)
        return set_float(machine, step, machine->registers->r[step->a], step->bit2);
    Exact value = registers_exact(machine->registers, step->a);
    return set_float(machine, step, exact_to_float(&value, step->bit2), step->bit2);
}

/* The float is first made an integer of 32, 64 or 256 bits, which even the wrap prefix cannot wrap into. */
static bool float_to_integer(Machine *machine, const Instr *step)
{
    if (!need_float_a(machine, step))
        return false;
    double value = machine->registers->f[step->a];
    if (step->bit2 <= FULL_WIDTH && value > FLOAT_BELOW_INT32 && value < FLOAT_ABOVE_INT32)
        return set_fitted(machine, step, (int32_t)value, step->bit2);
    unsigned room = step->bit2 <= FULL_WIDTH ? FULL_WIDTH : step->bit2 <= LIMB_WIDTH ? LIMB_WIDTH : MAX_WIDTH;
    Exact whole;
    if (exact_of_float(value, &whole) && exact_fits(&whole, room, true))
        return set_exact(machine, step, &whole, step->bit2);
    return machine_fault(machine, FAULT_FLOAT_RANGE, step, (int64_t)float_pattern(value, FULL_FLOAT_WIDTH),
                         room);
}

bool step_float(Machine *machine, const Instr *step)
{
    double a = machine->registers->f[step->a];
    double b = machine->registers->f[step->b];
    switch (step->op) {
    case OP_FLIMM: return set_float(machine, step, float_constant(step), step->bit);
    case OP_FCP: return need_float_a(machine, step) && set_float(machine, step, a, step->bit2);
    case OP_CNVIF: return integer_to_float(machine, step);
    case OP_CNVFI: return float_to_integer(machine, step);
    case OP_FSQRT:
    case OP_FNEG:
    case OP_FABS:
        return need_float_a(machine, step) && set_float(machine, step, float_unary(step->op, a), step->bit);
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV:
        return need_both_floats(machine, step) &&
               set_float(machine, step, float_result(step->op, a, b), step->bit);
    default:
        return need_both_floats(machine, step) &&
               set_integer(machine, step->d, -(int32_t)floats_compare(step->op, a, b), step->bit2);
    }
}
