/* format.h - the text of the formatted-output calls, in which each conversion is already encoded.
 *
 * Every byte but FORMAT_MARK stands for itself. After the mark comes a byte whose low half is the kind and
 * whose high half says which of these follow, in this order: the flags (one byte), the width and the
 * precision (two bytes each, low first), and one less than the bits (one byte). */
#ifndef OSE_BYTECODE_FORMAT_H
#define OSE_BYTECODE_FORMAT_H

#include "osecpu.h"

enum { FORMAT_MARK = 0x01, MAX_ENCODED_CONVERSION = 8 };

/* C's letter for each kind after the first. */
#define CONVERSION_LETTERS "duxXobcfFeEgGsp"

typedef enum {
    CONVERT_MARK, /* prints FORMAT_MARK itself */
    CONVERT_SIGNED,
    CONVERT_UNSIGNED,
    CONVERT_HEX,
    CONVERT_UPPER_HEX,
    CONVERT_OCTAL,
    CONVERT_BINARY,
    CONVERT_CHARACTER,
    CONVERT_FIXED,
    CONVERT_UPPER_FIXED,
    CONVERT_EXPONENT,
    CONVERT_UPPER_EXPONENT,
    CONVERT_GENERAL,
    CONVERT_UPPER_GENERAL,
    CONVERT_STRING,
    CONVERT_POINTER
} ConversionKind;

/* C's character for each flag, lowest first. */
#define FLAG_CHARACTERS "-0+ #"

enum { FLAG_LEFT = 1, FLAG_ZEROS = 2, FLAG_PLUS = 4, FLAG_SPACE = 8, FLAG_ALTERNATE = 16, ALL_FLAGS = 31 };

/* A width or precision is from 0 to MAX_FIELD, or one of these. */
enum { FIELD_ABSENT = -1, FIELD_FROM_ARGUMENT = 0xFFFF, MAX_FIELD = 0x7FFF };

typedef struct {
    uint8_t kind;
    uint8_t flags;
    uint16_t bits; /* how many bits of an integer count; 0 for all */
    int32_t width;
    int32_t precision;
} Conversion;

/* The arrays that conversions take their values from. They follow the text in the pointer registers. */
typedef enum { BANK_INTEGERS, BANK_FLOATS, BANK_STRINGS, BANK_POINTERS, BANK_COUNT } FormatBank;

static inline FormatBank conversion_bank(ConversionKind kind)
{
    if (kind >= CONVERT_STRING)
        return kind == CONVERT_STRING ? BANK_STRINGS : BANK_POINTERS;
    return kind >= CONVERT_FIXED ? BANK_FLOATS : BANK_INTEGERS;
}

/* Returns how many bytes it wrote, the mark included. */
size_t conversion_encode(const Conversion *conversion, uint8_t bytes[MAX_ENCODED_CONVERSION]);

/* Takes a conversion from the start of *text, which is a mark. Returns NULL, or what is wrong with it. */
const char *conversion_decode(OseBytes *text, Conversion *conversion);

#endif
