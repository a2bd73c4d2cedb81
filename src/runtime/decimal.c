/* decimal.c - a float is laid out as a long fixed-point number. Dividing its whole part by a billion, and
 * multiplying its fraction by a billion, gives nine digits at a time. */
#include "runtime/decimal.h"

#include <stdbool.h>
#include <string.h>

#include "base/compiler.h"

enum { GROUP = 1000000000, GROUP_DIGITS = 9, WORD_BITS = 32, MAX_WHOLE_DIGITS = 309 };
enum { FRACTION_BITS = 52, EXPONENT_MASK = 0x7FF, LEAST_EXPONENT = -1074 };
enum { MAX_WORDS = (-LEAST_EXPONENT + WORD_BITS - 1) / WORD_BITS, SIGNIFICAND_WORDS = 3 };

static char *write_three(uint32_t number, char *end)
{
    end[-3] = (char)('0' + number / 100);
    end[-2] = (char)('0' + number / 10 % 10);
    end[-1] = (char)('0' + number % 10);
    return end - 3;
}

/* In threes, so that no division waits for another. */
static char *write_group(uint32_t group, char *end)
{
    return write_three(group / 1000000, write_three(group / 1000 % 1000, write_three(group % 1000, end)));
}

char *decimal_of_words(uint32_t *words, int count, char *end)
{
    for (;;) {
        while (count > 0 && words[count - 1] == 0)
            count--;
        if (count <= 1)
            break;
        uint64_t rest = 0;
        for (int i = count - 1; i >= 0; i--) {
            rest = rest << WORD_BITS | words[i];
            words[i] = (uint32_t)(rest / GROUP);
            rest %= GROUP;
        }
        end = write_group((uint32_t)rest, end);
    }
    for (uint32_t rest = count == 0 ? 0 : words[0]; rest != 0; rest /= 10)
        *--end = (char)('0' + rest % 10);
    return end;
}

/* The fraction is in the words below `point`, of which only those from `low` to below `high` are not 0. */
typedef struct {
    uint32_t words[MAX_WORDS];
    int low, high;
    int point;
} FixedPoint;

static void lay_out(uint64_t bits, FixedPoint *number)
{
    int biased = (int)(bits >> FRACTION_BITS & EXPONENT_MASK);
    uint64_t significand = (bits & (BIT(FRACTION_BITS) - 1)) | (biased == 0 ? 0 : BIT(FRACTION_BITS));
    int exponent = LEAST_EXPONENT + (biased == 0 ? 0 : biased - 1);
    number->point = exponent >= 0 ? 0 : (WORD_BITS - 1 - exponent) / WORD_BITS;
    int position = exponent + number->point * WORD_BITS;
    int shift = position % WORD_BITS;
    number->low = position / WORD_BITS;
    memset(number->words, 0, number->low * sizeof *number->words);
    number->high = number->low + SIGNIFICAND_WORDS;
    number->words[number->low] = (uint32_t)(significand << shift);
    number->words[number->low + 1] = (uint32_t)(significand >> (WORD_BITS - shift));
    number->words[number->low + 2] = (uint32_t)(significand >> (WORD_BITS - shift) >> WORD_BITS);
}

static void take_whole_part(FixedPoint *number, Decimal *decimal)
{
    char whole[MAX_WHOLE_DIGITS];
    char *end = whole + sizeof whole;
    char *start = end;
    if (number->high > number->point) {
        start = decimal_of_words(number->words + number->point, number->high - number->point, end);
        number->high = number->point;
    }
    decimal->count = decimal->point = (int)(end - start);
    memcpy(decimal->digits, start, decimal->count);
}

static bool has_fraction(FixedPoint *number)
{
    while (number->low < number->high && number->words[number->low] == 0)
        number->low++;
    return number->low < number->high;
}

static void take_fraction_group(FixedPoint *number, Decimal *decimal)
{
    uint64_t carry = 0;
    for (int i = number->low; i < number->high; i++, carry >>= WORD_BITS) {
        carry += (uint64_t)number->words[i] * GROUP;
        number->words[i] = (uint32_t)carry;
    }
    if (number->high < number->point) {
        number->words[number->high] = (uint32_t)carry;
        number->high += carry != 0;
        carry = 0;
    }
    char group[GROUP_DIGITS];
    write_group((uint32_t)carry, group + GROUP_DIGITS);
    int zeros = 0;
    while (decimal->count == 0 && zeros < GROUP_DIGITS && group[zeros] == '0')
        zeros++;
    memcpy(decimal->digits + decimal->count, group + zeros, GROUP_DIGITS - zeros);
    decimal->count += GROUP_DIGITS - zeros;
    decimal->point -= zeros;
}

static void drop_trailing(Decimal *decimal, char digit)
{
    while (decimal->count > 0 && decimal->digits[decimal->count - 1] == digit)
        decimal->count--;
}

/* `has_more` says that the digits are cut short. */
static bool rounds_up(Decimal *decimal, int kept, bool has_more)
{
    drop_trailing(decimal, '0');
    if (kept < 0 || kept >= decimal->count)
        return false;
    if (decimal->digits[kept] != '5')
        return decimal->digits[kept] > '5';
    bool is_odd = kept > 0 && (decimal->digits[kept - 1] - '0') % 2 != 0;
    return has_more || kept + 1 < decimal->count || is_odd;
}

static void round_to(Decimal *decimal, int kept, bool has_more)
{
    bool goes_up = rounds_up(decimal, kept, has_more);
    if (decimal->count > kept)
        decimal->count = kept < 0 ? 0 : kept;
    drop_trailing(decimal, goes_up ? '9' : '0');
    if (goes_up && decimal->count > 0) {
        decimal->digits[decimal->count - 1]++;
    } else if (goes_up) {
        decimal->digits[decimal->count++] = '1';
        decimal->point++;
    } else if (decimal->count == 0) {
        decimal->point = 1;
    }
}

static int digits_kept(const Decimal *decimal, DigitRule rule, int kept)
{
    return rule == KEEP_DECIMALS ? decimal->point + kept : kept;
}

void decimal_of_float(uint64_t bits, DigitRule rule, int kept, Decimal *decimal)
{
    FixedPoint number;
    lay_out(bits, &number);
    take_whole_part(&number, decimal);
    while (has_fraction(&number) && decimal->count <= digits_kept(decimal, rule, kept))
        take_fraction_group(&number, decimal);
    round_to(decimal, digits_kept(decimal, rule, kept), has_fraction(&number));
}
