/* literal.h - the values of numbers and of quoted text. A malformed one is reported. */
#ifndef OSE_ASKA_LITERAL_H
#define OSE_ASKA_LITERAL_H

#include "aska/lexer.h"

/* Decimal or hexadecimal, wrapped to 32 bits. */
int32_t literal_number(Diagnostics *diagnostics, const Token *token);

/* Appends the bytes between the quotes. */
void literal_bytes(Diagnostics *diagnostics, const Token *token, ByteVec *bytes);

/* Quoted text as an integer, first byte highest. */
int32_t literal_characters(Diagnostics *diagnostics, const Token *token);

#endif
