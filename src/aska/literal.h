/* literal.h - the values of numbers and of quoted text. A malformed one is reported. */
#ifndef OSE_ASKA_LITERAL_H
#define OSE_ASKA_LITERAL_H

#include "aska/lexer.h"
#include "aska/syntax.h"
#include "bytecode/exact.h"

static inline bool literal_is_hex(const char *text, uint32_t length)
{
    return length > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
}

/* Whether a number has a point or an exponent. */
bool literal_is_float(const Token *token);

/* The whole values of a number and of a float, from their spellings. */
Exact literal_exact(Diagnostics *diagnostics, const Expr *number);
double literal_float(Diagnostics *diagnostics, const Expr *number);

/* Decimal or hexadecimal, wrapped to 32 bits. */
int32_t literal_number(Diagnostics *diagnostics, const Token *token);

/* Appends the bytes between the quotes. */
void literal_bytes(Diagnostics *diagnostics, const Token *token, ByteVec *bytes);

/* Quoted text as an integer, first byte highest. */
int32_t literal_characters(Diagnostics *diagnostics, const Token *token);

#endif
