/* wide.h - integers of 256 bits, as registers, constants and cells hold them. */
#ifndef OSE_BYTECODE_WIDE_H
#define OSE_BYTECODE_WIDE_H

#include <stdbool.h>
#include <stdint.h>

enum { WIDE_LIMBS = 4 };

/* Two's complement, lowest limb first. */
typedef struct {
    uint64_t limbs[WIDE_LIMBS];
} Wide;

/* The limb that goes above this one when it is sign-extended. */
static inline uint64_t sign_limb(uint64_t limb)
{
    return (uint64_t)((int64_t)limb >> 63);
}

static inline Wide wide_of(int64_t value)
{
    uint64_t sign = sign_limb((uint64_t)value);
    return (Wide){{(uint64_t)value, sign, sign, sign}};
}

static inline bool wide_fits_64(const Wide *value)
{
    uint64_t sign = sign_limb(value->limbs[0]);
    return value->limbs[1] == sign && value->limbs[2] == sign && value->limbs[3] == sign;
}

#endif
