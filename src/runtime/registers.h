/* registers.h - the registers of one activation: the main program, or a heavy call. */
#ifndef OSE_RUNTIME_REGISTERS_H
#define OSE_RUNTIME_REGISTERS_H

#include "bytecode/exact.h"
#include "runtime/heap.h"

/* An extra integer register that is always 0, and that no program can name. */
enum { REG_ZERO = REGISTER_COUNT };

typedef struct {
    int32_t r[REGISTER_COUNT + 1];
    uint16_t r_width[REGISTER_COUNT];
    uint8_t f_width[REGISTER_COUNT];
    double f[REGISTER_COUNT];
    Pointer p[REGISTER_COUNT];
    /* `r` always has an integer's low 32 bits. If it is wider, the first limb here has the low 64, which up
     * to width 64 are its whole signed value; if it is wider still, all the limbs hold it, sign-extended. */
    Wide wide[REGISTER_COUNT];
} Registers;

/* The whole value of an integer register of any width. */
static inline Wide registers_wide(const Registers *registers, unsigned reg)
{
    if (registers->r_width[reg] > LIMB_WIDTH)
        return registers->wide[reg];
    return wide_of(registers->r_width[reg] > FULL_WIDTH ? (int64_t)registers->wide[reg].limbs[0]
                                                        : registers->r[reg]);
}

static inline Exact registers_exact(const Registers *registers, unsigned reg)
{
    Wide value = registers_wide(registers, reg);
    return exact_of_wide(&value);
}

/* The value if it fits 64 bits, and otherwise the nearest one that does. */
static inline int64_t registers_clamped(const Registers *registers, unsigned reg)
{
    Wide value = registers_wide(registers, reg);
    return wide_fits_64(&value) ? (int64_t)value.limbs[0] : wide_is_negative(&value) ? INT64_MIN : INT64_MAX;
}

static inline void registers_set_wide(Registers *registers, unsigned reg, Wide value, unsigned bit)
{
    UNROLLED
    for (unsigned i = 0; i < WIDE_LIMBS; i++)
        registers->wide[reg].limbs[i] = value.limbs[i];
    registers->r[reg] = (int32_t)value.limbs[0];
    registers->r_width[reg] = (uint16_t)bit;
}

#endif
