/* numerals.c - digits, and decimal floats. */
#include "front/numerals.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

unsigned digit_value(char character)
{
    unsigned letter = ((unsigned)character | 0x20) - 'a';
    if (character >= '0' && character <= '9')
        return (unsigned)character - '0';
    return letter < 6 ? letter + 10 : UINT8_MAX;
}

/* Copies the digits at *text to *out, moving both on, and returns how many there were. */
static uint32_t copy_digits(const char **text, char **out)
{
    const char *start = *out;
    for (; digit_value(**text) < 10 || **text == '_'; ++*text) {
        if (**text != '_')
            *(*out)++ = **text;
    }
    return (uint32_t)(*out - start);
}

/* The C library is given the number without its point, which is the one part that depends on the locale. */
double float_spelt(Diagnostics *diagnostics, Position at, OseBytes number)
{
    enum { EXPONENT_ROOM = 24 };
    Arena *arena = &diagnostics->task->scratch;
    const char *spelling = arena_string(arena, (const char *)number.data, number.size);
    const char *text = spelling;
    char *plain = ARENA_ARRAY(arena, char, number.size + EXPONENT_ROOM);
    char *end = plain;
    copy_digits(&text, &end);
    text += *text == '.';
    int64_t exponent = -(int64_t)copy_digits(&text, &end);
    if ((*text | 0x20) == 'e') {
        char *rest;
        long long given = strtoll(text + 1, &rest, 10);
        exponent += given > INT32_MAX ? INT32_MAX : given < INT32_MIN ? INT32_MIN : given;
        text = rest == text + 1 ? text : rest;
    }
    snprintf(end, EXPONENT_ROOM, "e%" PRId64, exponent);
    bool is_single = (*text | 0x20) == 'f';
    double value = is_single ? strtof(plain, NULL) : strtod(plain, NULL);
    if (text[is_single] != '\0')
        report_error(diagnostics, at, "'%.40s' is not a float", spelling);
    else if (value > DBL_MAX)
        report_error(diagnostics, at, "'%.40s' is too large for a float", spelling);
    return value;
}
