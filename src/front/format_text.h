/* format_text.h - turn a format in C's notation into the text of a formatted-output call. */
#ifndef OSE_FRONT_FORMAT_TEXT_H
#define OSE_FRONT_FORMAT_TEXT_H

#include "bytecode/format.h"
#include "front/diagnostics.h"

/* An argument that the format asks for: a value, or the integer that a `*` stands for. */
typedef struct {
    FormatBank bank;
    uint32_t piece;
    bool is_field;
    unsigned bits;        /* the width that its conversion states, or 0 */
    const char *spelling; /* of its conversion, for messages */
} FormatArgument;

/* Some bytes that print as they are, and then perhaps a conversion. */
typedef struct {
    OseBytes literal;
    bool converts;
    Conversion conversion;
} FormatPiece;

typedef struct {
    VEC(FormatPiece) pieces;
    VEC(FormatArgument) arguments;
} Format;

/* Returns false after reporting an error at `at`. The format points into `source`. */
bool format_parse(Diagnostics *diagnostics, Position at, OseBytes source, Format *format);

/* Says that an integer argument has this many bits, so that a negative one prints with as many in %x and
 * its kin. A length in the format itself takes precedence. */
void format_note_bits(Format *format, uint32_t argument, unsigned bits);

OseBytes format_encode(Arena *arena, const Format *format);

#endif
