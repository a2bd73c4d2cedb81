/* step_integer.c - integer steps. One is narrow if its width and its operands' are at most 32, and then
 * wraps at 32 unasked. Any other is wide: it sees whole values, and its exact result must fit. */
#include "runtime/step.h"

bool set_fitted(Machine *machine, const Instr *step, int64_t value, unsigned bit)
{
    if (step_wraps(step))
        return set_integer(machine, step->d, sign_extend(value, bit), bit);
    if (!fits_width(value, bit))
        return machine_fault(machine, FAULT_RANGE, step, value, bit);
    return set_integer(machine, step->d, sign_extend(value, FULL_WIDTH), bit);
}

bool set_exact(Machine *machine, const Instr *step, const Exact *value, unsigned bit)
{
    if (bit == 0)
        return set_fitted(machine, step, (int64_t)value->limbs[0], 0);
    Wide low = exact_low_wide(value);
    if (!exact_fits(value, bit, true)) {
        if (!step_wraps(step))
            return trap_width_range(machine, value, bit);
        Exact wrapped = exact_wrap(value, bit, true);
        low = exact_low_wide(&wrapped);
    }
    registers_set_wide(machine->registers, step->d, low, bit);
    return true;
}

bool step_constant(Machine *machine, const Instr *step)
{
    if (step->op == OP_LIMM && step->bit <= FULL_WIDTH && step->imm == (int32_t)step->imm)
        return set_fitted(machine, step, step->imm, step->bit);
    const Wide *constants = machine->flow->module->wide_constants.items;
    Exact value = step->op == OP_LIMM ? exact_of(step->imm) : exact_of_wide(&constants[step->aux]);
    return set_exact(machine, step, &value, step->bit);
}

static bool is_wide(const Registers *registers, const Instr *step)
{
    return step->bit > FULL_WIDTH || registers->r_width[step->a] > FULL_WIDTH ||
           registers->r_width[step->b] > FULL_WIDTH;
}

static bool need_both(Machine *machine, const Instr *step)
{
    return need_a(machine, step, step->bit) && need_b(machine, step, step->bit);
}

static NOINLINE bool trap_bad_count(Machine *machine, const Instr *step)
{
    Exact count = registers_exact(machine->registers, step->b);
    return trap_count(machine, step, &count);
}

static NOINLINE bool trap_no_divisor(Machine *machine, const Instr *step)
{
    Exact dividend = registers_exact(machine->registers, step->a);
    return trap_zero_divisor(machine, &dividend);
}

/* All the checks that come before the result's. */
static bool check_operands(Machine *machine, const Instr *step)
{
    int64_t b = registers_clamped(machine->registers, step->b);
    switch (step->op) {
    case OP_SBX:
        return b >= 1 && b <= step->bit ? need_a(machine, step, (unsigned)b) : trap_bad_count(machine, step);
    case OP_SHL:
    case OP_SAR:
    case OP_SHR:
        return (step_is_loose(step) || need_a(machine, step, step->bit)) &&
               ((b >= 0 && b < shift_limit(step->bit)) || trap_bad_count(machine, step));
    case OP_DIV:
    case OP_MOD: return need_both(machine, step) && (b != 0 || trap_no_divisor(machine, step));
    default: return step_is_loose(step) || need_both(machine, step);
    }
}

static bool compute_narrow(Machine *machine, const Instr *step)
{
    int32_t a = machine->registers->r[step->a];
    int32_t b = machine->registers->r[step->b];
    int64_t result =
        step->op == OP_SHR ? logical_shift(a, (unsigned)b, step->bit) : integer_result(step->op, a, b);
    /* Unlike the other operations, a division does not wrap unasked at width 32. */
    if (step->op == OP_DIV && result > INT32_MAX && !step_wraps(step))
        return machine_fault(machine, FAULT_RANGE, step, result, step->bit != 0 ? step->bit : FULL_WIDTH);
    return set_fitted(machine, step, result, step->bit);
}

bool compute_wide(Machine *machine, const Instr *step)
{
    Exact a = registers_exact(machine->registers, step->a);
    Exact b = registers_exact(machine->registers, step->b);
    if (step->op == OP_SHR)
        a = exact_wrap(&a, step->bit, exact_is_zero(&b));
    Exact result = exact_compute(step->op == OP_SHR ? OP_SAR : step->op, &a, &b);
    return set_exact(machine, step, &result, step->bit);
}

bool step_compute(Machine *machine, const Instr *step)
{
    if (!check_operands(machine, step))
        return false;
    if (!is_wide(machine->registers, step))
        return compute_narrow(machine, step);
    return compute_wide_quickly(machine, step);
}

static NOINLINE bool compare_wide(Machine *machine, const Instr *step)
{
    Exact a = registers_exact(machine->registers, step->a);
    Exact b = registers_exact(machine->registers, step->b);
    if (step->bit < FULL_WIDTH && !machine_trusts(machine)) {
        bool rises = exacts_compare(OP_CMPL, &a, &b);
        Exact distance = exact_compute(OP_SUB, rises ? &b : &a, rises ? &a : &b);
        if (exact_clamped(&distance) > comparable_distance(step->bit))
            return trap_distance(machine, step, &a, &b);
    }
    return set_integer(machine, step->d, -(int32_t)exacts_compare(step->op, &a, &b), step->bit2);
}

bool step_compare(Machine *machine, const Instr *step)
{
    if (!need_both(machine, step))
        return false;
    if (is_wide(machine->registers, step))
        return compare_wide(machine, step);
    int32_t a = machine->registers->r[step->a];
    int32_t b = machine->registers->r[step->b];
    int64_t distance = a > b ? (int64_t)a - b : (int64_t)b - a;
    if (step->bit < FULL_WIDTH && distance > comparable_distance(step->bit) && !machine_trusts(machine))
        return machine_fault(machine, FAULT_DISTANCE, step, a, b);
    return set_integer(machine, step->d, -(int32_t)integers_compare(step->op, a, b), step->bit2);
}
