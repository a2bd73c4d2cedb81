/* wide.h - integers of 256 bits, as registers, constants and cells hold them, and quick arithmetic. */
#ifndef OSE_BYTECODE_WIDE_H
#define OSE_BYTECODE_WIDE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

#if defined(__x86_64__) && __GNUC__ >= 11
#include <x86gprintrin.h> /* far quicker to compile than the other */
#elif defined(__x86_64__)
#include <immintrin.h>
#endif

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

static inline bool wide_is_negative(const Wide *value)
{
    return (int64_t)value->limbs[WIDE_LIMBS - 1] < 0;
}

/* The least width that the value fits. */
static ALWAYS_INLINE unsigned wide_signed_length(const Wide *value)
{
    uint64_t sign = sign_limb(value->limbs[WIDE_LIMBS - 1]);
    UNROLLED
    for (unsigned i = WIDE_LIMBS; i > 0; i--) {
        if (value->limbs[i - 1] != sign)
            return 64 * (i - 1) + highest_bit(value->limbs[i - 1] ^ sign) + 2;
    }
    return 1;
}

/* The carry is 0 or 1, going in and coming out. Compilers make a chain of carries only of the intrinsic. */
static ALWAYS_INLINE uint64_t add_limbs(uint64_t a, uint64_t b, uint64_t *carry)
{
#ifdef __x86_64__
    unsigned long long sum;
    *carry = _addcarry_u64((unsigned char)*carry, a, b, &sum);
#else
    uint64_t sum = a + b + *carry;
    *carry = *carry != 0 ? sum <= a : sum < a;
#endif
    return sum;
}

/* The low limb of a * b + addend + *carry, whose high limb becomes the carry. */
static ALWAYS_INLINE uint64_t multiply_limbs(uint64_t a, uint64_t b, uint64_t addend, uint64_t *carry)
{
#ifdef __SIZEOF_INT128__
    unsigned __int128 whole = (unsigned __int128)a * b + addend + *carry;
    *carry = (uint64_t)(whole >> 64);
    return (uint64_t)whole;
#else
    uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX) + (addend & UINT32_MAX) + (*carry & UINT32_MAX);
    uint64_t left = (a >> 32) * (b & UINT32_MAX) + (low >> 32) + (addend >> 32);
    uint64_t right = (a & UINT32_MAX) * (b >> 32) + (left & UINT32_MAX) + (*carry >> 32);
    *carry = (a >> 32) * (b >> 32) + (left >> 32) + (right >> 32);
    return right << 32 | (low & UINT32_MAX);
#endif
}

/* The low `count` limbs of a product, which are the same whether or not the factors have signs. */
static ALWAYS_INLINE void multiply_low_limbs(uint64_t *product, const uint64_t *a, const uint64_t *b,
                                             unsigned count)
{
    UNROLLED
    for (unsigned i = 0; i < count; i++) {
        uint64_t carry = 0;
        UNROLLED
        for (unsigned j = 0; j < count - i; j++)
            product[i + j] = multiply_limbs(a[i], b[j], i == 0 ? 0 : product[i + j], &carry);
    }
}

/* These three give the result modulo 2^256, and return true only if that is exact. */

static ALWAYS_INLINE bool wide_add_with_carry(Wide *sum, const Wide *a, const Wide *b, uint64_t carry)
{
    UNROLLED
    for (unsigned i = 0; i < WIDE_LIMBS; i++)
        sum->limbs[i] = add_limbs(a->limbs[i], b->limbs[i], &carry);
    uint64_t top = sum->limbs[WIDE_LIMBS - 1];
    return (int64_t)((top ^ a->limbs[WIDE_LIMBS - 1]) & (top ^ b->limbs[WIDE_LIMBS - 1])) >= 0;
}

static ALWAYS_INLINE bool wide_subtract(Wide *difference, const Wide *a, const Wide *b)
{
    Wide complement = {{~b->limbs[0], ~b->limbs[1], ~b->limbs[2], ~b->limbs[3]}};
    return wide_add_with_carry(difference, a, &complement, 1);
}

/* A product is no longer than its factors together. Up to two bits too long, it is at most 2^256 in size, so
 * it has wrapped only if it has the wrong sign or has become 0. */
static ALWAYS_INLINE bool wide_multiply(Wide *product, const Wide *a, const Wide *b)
{
    multiply_low_limbs(product->limbs, a->limbs, b->limbs, WIDE_LIMBS);
    unsigned length = wide_signed_length(a) + wide_signed_length(b);
    return length <= 64 * WIDE_LIMBS ||
           (length <= 64 * WIDE_LIMBS + 2 && product->limbs[WIDE_LIMBS - 1] != 0 &&
            wide_is_negative(product) == (wide_is_negative(a) != wide_is_negative(b)));
}

#endif
