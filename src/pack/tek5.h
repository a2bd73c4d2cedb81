/* tek5.h - the tokens of container 02, a relative of LZMA, and their coding in either direction. */
#ifndef OSE_PACK_TEK5_H
#define OSE_PACK_TEK5_H

#include "pack/range.h"

typedef enum { TEK5_STK, TEK5_Z1, TEK5_Z2 } Tek5Variant;

typedef struct {
    Tek5Variant variant;
    unsigned literal_context_bits, literal_position_bits, position_bits;
    unsigned flags;
} Tek5Format;

/* How the probabilities that share a model are updated. */
typedef struct {
    uint8_t precision, rate;
} Tek5Rule;

enum { TEK5_MODELS = 32, TEK5_RECENT = 4, TEK5_MIN_COPY = 2 };
enum { TEK5_TOKEN_MODEL = 8, TEK5_DISTANCE_MODEL = 18, TEK5_LITERAL_MODEL = 24 }; /* all that z1 can tune */
#define TEK5_FIRST_RULE ((Tek5Rule){5, 5})

typedef enum { TEK5_LITERAL, TEK5_COPY, TEK5_RECENT_COPY } Tek5Kind;

typedef struct {
    uint8_t kind;
    uint32_t length; /* 1 for a literal, and for one byte from the last distance */
    uint32_t value;  /* the byte, the distance, or which recent distance */
} Tek5Token;

typedef struct Tek5 Tek5;

/* An encoder gives the rule that it wants for each model; a decoder gives NULL. */
Tek5 *tek5_new(Arena *arena, RangeCoder *coder, Tek5Format format, const Tek5Rule *wanted);

/* Codes the token that follows the first `position` bytes of `text`. Returns the distance that a copy
 * starts at, anything but 0 for a literal, or 0 if the stream is damaged. */
uint32_t tek5_code(Tek5 *tek5, const uint8_t *text, uint32_t position, Tek5Token *token);

/* Moves entry `index` of the recent distances to the front, as `distance`. */
static inline void tek5_promote(uint32_t recent[TEK5_RECENT], unsigned index, uint32_t distance)
{
    for (; index > 0; index--)
        recent[index] = recent[index - 1];
    recent[0] = distance;
}

#endif
