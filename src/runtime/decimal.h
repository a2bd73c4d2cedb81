/* decimal.h - the exact decimal digits of long integers and of floats, by integer arithmetic alone, so that
 * they are the same on every host and in every locale. */
#ifndef OSE_RUNTIME_DECIMAL_H
#define OSE_RUNTIME_DECIMAL_H

#include <stdint.h>

/* Writes the digits of a number so that they end at `end`, and returns their start. Zero has none. The
 * words, lowest first, are used up. */
char *decimal_of_words(uint32_t *words, int count, char *end);

/* A binary64 has at most 767 significant digits, and they are made nine at a time. */
enum { MAX_DECIMAL_DIGITS = 767 + 9 };

/* 0.digits times ten to the power `point`. Neither the first digit nor the last is 0; zero has no digits,
 * and its point is 1. */
typedef struct {
    int count;
    int point;
    char digits[MAX_DECIMAL_DIGITS];
} Decimal;

typedef enum { KEEP_DECIMALS, KEEP_SIGNIFICANT } DigitRule;

/* Rounds the magnitude of the finite binary64 with these bits to `kept` digits, a tie going to even. */
void decimal_of_float(uint64_t bits, DigitRule rule, int kept, Decimal *decimal);

#endif
