/* step_wide.c - quick ways through the usual steps on wide integers. A result that has to wrap or trap is
 * left to the exact arithmetic of step_integer.c. */
#include "runtime/step.h"

#ifdef __SIZEOF_INT128__

enum { PAIR_WIDTH = 2 * LIMB_WIDTH };

static ALWAYS_INLINE bool read_pair(const Registers *registers, unsigned reg, __int128 *pair)
{
    Wide value = registers_wide(registers, reg);
    uint64_t sign = sign_limb(value.limbs[1]);
    *pair = (__int128)((unsigned __int128)value.limbs[1] << LIMB_WIDTH | value.limbs[0]);
    return value.limbs[2] == sign && value.limbs[3] == sign;
}

static __int128 shifted_left(__int128 value, __int128 count)
{
    return (__int128)((unsigned __int128)value << count);
}

/* False unless *result is exact. */
static ALWAYS_INLINE bool pair_result(Op op, __int128 a, __int128 b, __int128 *result)
{
    if (b >= PAIR_WIDTH && (is_shift(op) || op == OP_SBX))
        return false;
    switch (op) {
    case OP_OR: *result = a | b; return true;
    case OP_XOR: *result = a ^ b; return true;
    case OP_AND: *result = a & b; return true;
    case OP_SBX: *result = shifted_left(a, PAIR_WIDTH - b) >> (PAIR_WIDTH - b); return true;
    case OP_SHL: *result = shifted_left(a, b); return *result >> b == a;
    case OP_SAR: *result = a >> b; return true;
    case OP_DIV: *result = b > 0 ? a / b : 0; return b > 0;
    case OP_MOD: *result = b > 0 ? a % b : 0; return b > 0;
    default: return false;
    }
}

/* False, with nothing done, unless the operands and the result have at most 128 bits. */
static bool compute_in_two_limbs(Registers *registers, const Instr *step)
{
    __int128 a, b, result;
    if (!read_pair(registers, step->a, &a) || !read_pair(registers, step->b, &b) ||
        !pair_result(step->op, a, b, &result))
        return false;
    uint64_t high = (uint64_t)(result >> LIMB_WIDTH);
    Wide value = {{(uint64_t)result, high, sign_limb(high), sign_limb(high)}};
    if (wide_signed_length(&value) > step->bit)
        return false;
    registers_set_wide(registers, step->d, value, step->bit);
    return true;
}

#else

static bool compute_in_two_limbs(Registers *registers, const Instr *step)
{
    (void)registers;
    (void)step;
    return false;
}

#endif

/* Sums and products are worked out modulo 2^256, and read no width. */

static NOINLINE bool compute_exactly(Machine *machine, const Instr *step)
{
    Exact a = exact_of_wide(&machine->registers->wide[step->a]);
    Exact b = exact_of_wide(&machine->registers->wide[step->b]);
    Exact result = exact_compute(step->op, &a, &b);
    return set_exact(machine, step, &result, step->bit);
}

static ALWAYS_INLINE bool set_if_fitting(Machine *machine, const Instr *step, Wide low, bool is_exact)
{
    bool is_right = LIKELY(step->bit == MAX_WIDTH) ? is_exact || step_wraps(step)
                                                   : is_exact && wide_signed_length(&low) <= step->bit;
    if (UNLIKELY(!is_right))
        return compute_exactly(machine, step);
    registers_set_wide(machine->registers, step->d, low, step->bit);
    return true;
}

bool machine_wide_add(Machine *machine, const Instr *step)
{
    const Wide *wide = machine->registers->wide;
    Wide sum;
    bool is_exact = wide_add_with_carry(&sum, &wide[step->a], &wide[step->b], 0);
    return set_if_fitting(machine, step, sum, is_exact);
}

bool machine_wide_subtract(Machine *machine, const Instr *step)
{
    const Wide *wide = machine->registers->wide;
    Wide difference;
    bool is_exact = wide_subtract(&difference, &wide[step->a], &wide[step->b]);
    return set_if_fitting(machine, step, difference, is_exact);
}

bool machine_wide_multiply(Machine *machine, const Instr *step)
{
    const Wide *wide = machine->registers->wide;
    Wide product;
    bool is_exact = wide_multiply(&product, &wide[step->a], &wide[step->b]);
    return set_if_fitting(machine, step, product, is_exact);
}

bool compute_wide_quickly(Machine *machine, const Instr *step)
{
    const uint16_t *widths = machine->registers->r_width;
    if (step->bit > LIMB_WIDTH && widths[step->a] > LIMB_WIDTH && widths[step->b] > LIMB_WIDTH) {
        switch (step->op) {
        case OP_ADD: return machine_wide_add(machine, step);
        case OP_SUB: return machine_wide_subtract(machine, step);
        case OP_MUL: return machine_wide_multiply(machine, step);
        default: break;
        }
    }
    return compute_in_two_limbs(machine->registers, step) || compute_wide(machine, step);
}
