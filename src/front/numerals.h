/* numerals.h - what the languages spell alike in their numbers. */
#ifndef OSE_FRONT_NUMERALS_H
#define OSE_FRONT_NUMERALS_H

#include "front/diagnostics.h"

/* Over 15 if the character is not a hexadecimal digit. */
unsigned digit_value(char character);

/* A decimal float, in any locale. It may hold underscores, and end in `f`. A malformed one is reported. */
double float_spelt(Diagnostics *diagnostics, Position at, OseBytes number);

#endif
