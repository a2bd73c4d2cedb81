/* arithmetic.h - what each pure operation means, for the engines and every constant folder. */
#ifndef OSE_BYTECODE_ARITHMETIC_H
#define OSE_BYTECODE_ARITHMETIC_H

#include <string.h>

#include "bytecode/instruction.h"

/* The low `bit` bits of a value, sign-extended; bit is 0 to 32. */
static inline int32_t sign_extend(int64_t value, unsigned bit)
{
    return bit == 0 ? 0 : (int32_t)((uint32_t)value << (32 - bit)) >> (32 - bit);
}

/* Whether a result may be given this width without wrapping. Widths 0 and 32 take anything. */
static inline bool fits_width(int64_t value, unsigned bit)
{
    return bit == 0 || bit >= FULL_WIDTH || value == sign_extend(value, bit);
}

/* The exact result of OR to MOD. A shift count must be 0 to 31, SBX's 1 to 32, and a divisor not 0. */
static inline int64_t integer_result(Op op, int32_t a, int32_t b)
{
    switch (op) {
    case OP_OR: return a | b;
    case OP_XOR: return a ^ b;
    case OP_AND: return a & b;
    case OP_SBX: return sign_extend(a, (unsigned)b);
    case OP_ADD: return (int64_t)a + b;
    case OP_SUB: return (int64_t)a - b;
    case OP_MUL: return (int64_t)a * b;
    case OP_SHL: return (int64_t)a * ((int64_t)1 << b);
    case OP_SAR: return a >> b;
    case OP_DIV: return b == -1 ? -(int64_t)a : a / b;
    default: return b == -1 ? 0 : a % b;
    }
}

/* A shift count must be below this. */
static inline unsigned shift_limit(unsigned bit)
{
    return bit > FULL_WIDTH ? bit : FULL_WIDTH;
}

/* SHR at a width up to 64. */
static inline int64_t logical_shift(int64_t value, unsigned count, unsigned bit)
{
    unsigned spare = LIMB_WIDTH - bit;
    return bit == 0 ? 0 : (int64_t)((uint64_t)value << spare >> spare >> count << spare) >> spare;
}

/* CMPE to TSTNZ. */
static inline bool integers_compare(Op op, int64_t a, int64_t b)
{
    switch (op) {
    case OP_CMPE: return a == b;
    case OP_CMPNE: return a != b;
    case OP_CMPL: return a < b;
    case OP_CMPGE: return a >= b;
    case OP_CMPLE: return a <= b;
    case OP_CMPG: return a > b;
    case OP_TSTZ: return (a & b) == 0;
    default: return (a & b) != 0;
    }
}

/* A comparison at a narrow width may not be given values further apart than this. */
static inline int64_t comparable_distance(unsigned bit)
{
    return ((int64_t)1 << bit) - 1;
}

/* FADD to FDIV. Rounding this to binary32 gives the exact binary32 result too. */
static inline double float_result(Op op, double a, double b)
{
    switch (op) {
    case OP_FADD: return a + b;
    case OP_FSUB: return a - b;
    case OP_FMUL: return a * b;
    default: return a / b;
    }
}

/* FSQRT, FNEG and FABS, which round likewise. Without errno to set, none of them is a library call. */
static inline double float_unary(Op op, double a)
{
    return op == OP_FSQRT ? __builtin_sqrt(a) : op == OP_FNEG ? -a : __builtin_fabs(a);
}

/* FCMPE to FCMPG. */
static inline bool floats_compare(Op op, double a, double b)
{
    switch (op) {
    case OP_FCMPE: return a == b;
    case OP_FCMPNE: return a != b;
    case OP_FCMPL: return a < b;
    case OP_FCMPGE: return a >= b;
    case OP_FCMPLE: return a <= b;
    default: return a > b;
    }
}

/* The value that a float register holds once it is given this width. */
static inline double float_at_width(double value, unsigned bit)
{
    return bit == 32 ? (double)(float)value : value;
}

/* The bits of a binary32, or else of a binary64. CPUs disagree on the sign of the NaN that an operation
 * makes, so every NaN gives the pattern of x86's. */
static inline uint64_t float_pattern(double value, unsigned bit)
{
    if (value != value)
        return bit == 32 ? 0xFFC00000 : 0xFFF8000000000000;
    float single = (float)value;
    uint32_t single_pattern;
    uint64_t pattern;
    memcpy(&single_pattern, &single, sizeof single_pattern);
    memcpy(&pattern, &value, sizeof pattern);
    return bit == 32 ? single_pattern : pattern;
}

/* CNVFI takes the floats strictly between these. */
#define FLOAT_BELOW_INT32 (-2147483649.0)
#define FLOAT_ABOVE_INT32 2147483648.0
/* Or, for 64 bits, those below this and not below its negation. */
#define FLOAT_ABOVE_INT64 9223372036854775808.0

/* What a FLIMM loads. */
static inline double float_constant(const Instr *instr)
{
    double value = (double)instr->imm;
    if (instr->type == FLOAT_FRACTION) {
        value /= (int32_t)instr->aux;
    } else if (instr->type == FLOAT_BINARY32) {
        uint32_t pattern = (uint32_t)instr->imm;
        float single;
        memcpy(&single, &pattern, sizeof single);
        value = single;
    } else if (instr->type == FLOAT_BINARY64) {
        memcpy(&value, &instr->imm, sizeof value);
    }
    return float_at_width(value, instr->bit);
}

#endif
