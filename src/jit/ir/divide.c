/* divide.c - division by a constant as a multiplication by its reciprocal.
 *
 * Granlund and Montgomery, "Division by Invariant Integers using Multiplication" (1994): with
 * m = floor(2^k / d) + 1, the quotient of 0 <= x <= limit is (x * m) >> k once (m * d - 2^k) * limit < 2^k,
 * and that of a negative x down to -limit is one more. */
#include "jit/ir/passes.h"
#include "jit/ir/range.h"

static Node *sign_of(IrFunction *function, Node *value)
{
    return ir_binary_const(function, IR_SAR, value, type_bits(value->type) - 1);
}

static Node *quotient_by_power(IrFunction *function, Node *dividend, unsigned shift, bool may_be_negative)
{
    if (may_be_negative && shift > 0) {
        Node *bias =
            ir_binary_const(function, IR_SHR, sign_of(function, dividend), type_bits(dividend->type) - shift);
        dividend = ir_binary(function, IR_ADD, dividend, bias);
    }
    return ir_binary_const(function, IR_SAR, dividend, shift);
}

/* For a dividend of any 64 bits: k = 63 + ceil(log2 d), and m is between 2^63 and 2^64. */
static Node *floor_by_high_product(IrFunction *function, Node *dividend, uint64_t divisor)
{
    unsigned extra = highest_bit(divisor);
    uint64_t quotient = 0, remainder = 1;
    for (unsigned k = 0; k < 64 + extra; k++) {
        remainder *= 2;
        quotient = quotient * 2 + (remainder >= divisor);
        remainder -= remainder >= divisor ? divisor : 0;
    }
    /* As a signed factor m is 2^64 too small, which adding the dividend makes up for. */
    Node *high = ir_binary_const(function, IR_MUL_HIGH, dividend, (int64_t)(quotient + 1));
    return ir_binary_const(function, IR_SAR, ir_binary(function, IR_ADD, high, dividend), extra);
}

static Node *floor_by_product(IrFunction *function, Node *dividend, uint64_t divisor, Range range)
{
    uint64_t limit = (uint64_t)(range.hi > -range.lo ? range.hi : -range.lo);
    unsigned shift = 0;
    while ((divisor - BIT(shift) % divisor) * limit >= BIT(shift))
        shift++;
    bool is_narrow = dividend->type == IR_I32;
    Node *wide =
        is_narrow ? ir_unary(function, range.lo < 0 ? IR_SEXT : IR_ZEXT, IR_I64, dividend) : dividend;
    Node *floor =
        ir_binary_const(function, IR_SAR,
                        ir_binary_const(function, IR_MUL, wide, (int64_t)(BIT(shift) / divisor + 1)), shift);
    return is_narrow ? ir_unary(function, IR_TRUNC, IR_I32, floor) : floor;
}

static Node *quotient_by_reciprocal(IrFunction *function, Node *dividend, uint64_t divisor, Range range)
{
    Node *floor = divisor <= INT32_MAX && range_within(range, INT32_MIN, INT32_MAX)
                      ? floor_by_product(function, dividend, divisor, range)
                      : floor_by_high_product(function, dividend, divisor);
    return range.lo < 0 ? ir_binary(function, IR_SUB, floor, sign_of(function, dividend)) : floor;
}

Node *ir_divide_by_constant(IrFunction *function, const Node *division, Range dividend_range)
{
    Node *dividend = division->in[0];
    if (!ir_is_const(division->in[1]) || division->in[1]->imm == 0 || division->in[1]->imm == INT64_MIN)
        return NULL;
    int64_t divisor = division->in[1]->imm, size = divisor < 0 ? -divisor : divisor;
    bool is_power = (size & (size - 1)) == 0;
    if (division->op == IR_MOD && is_power && dividend_range.lo >= 0)
        return ir_binary_const(function, IR_AND, dividend, size - 1);

    Node *quotient =
        is_power ? quotient_by_power(function, dividend, lowest_bit((uint64_t)size), dividend_range.lo < 0)
                 : quotient_by_reciprocal(function, dividend, (uint64_t)size, dividend_range);
    if (division->op == IR_MOD)
        return ir_binary(function, IR_SUB, dividend, ir_binary_const(function, IR_MUL, quotient, size));
    return ir_binary_const(function, IR_MUL, quotient, divisor < 0 ? -1 : 1);
}
