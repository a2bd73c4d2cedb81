/* range.h - the binary range coder under tek5 and under our own container.
 *
 * One function codes a bit in either direction: an encoder is given the bit, a decoder ignores it, and both
 * return it. So each format's grammar is written once. A 1 takes the lower part of the interval. */
#ifndef OSE_PACK_RANGE_H
#define OSE_PACK_RANGE_H

#include "base/arena.h"

enum { RANGE_BOTTOM = 1 << 24, PROBABILITY_BITS = 16 };

typedef struct {
    uint32_t range;
    uint32_t code; /* an encoder keeps the interval's lower end here */
    OseBytes input;
    size_t at;    /* past the end of the input there are zeros */
    Arena *arena; /* set for an encoder */
    ByteVec output;
} RangeCoder;

static inline void range_shift(RangeCoder *coder)
{
    if (coder->arena != NULL)
        VEC_PUSH(coder->arena, coder->output, (uint8_t)(coder->code >> 24));
    coder->code = coder->code << 8 | (coder->at < coder->input.size ? coder->input.data[coder->at] : 0U);
    coder->at++;
}

static inline RangeCoder range_decoder(OseBytes input, size_t start)
{
    RangeCoder coder = {.range = UINT32_MAX, .input = input, .at = start};
    for (size_t i = 0; i < sizeof coder.code; i++)
        range_shift(&coder);
    return coder;
}

static inline RangeCoder range_encoder(Arena *arena)
{
    return (RangeCoder){.range = UINT32_MAX, .arena = arena};
}

/* Returns the range, made large enough to be split. */
static inline uint32_t range_ready(RangeCoder *coder)
{
    for (; coder->range < RANGE_BOTTOM; coder->range <<= 8)
        range_shift(coder);
    return coder->range;
}

static inline void range_raise(RangeCoder *encoder, uint32_t amount)
{
    encoder->code += amount;
    bool carries = encoder->code < amount;
    for (uint32_t i = encoder->output.count; carries && i-- > 0;)
        carries = ++encoder->output.items[i] == 0;
}

/* Codes a bit that takes `ones` of the range if it is 1, and the `zeros` above them if it is 0. */
static inline unsigned range_split(RangeCoder *coder, uint32_t ones, uint32_t zeros, unsigned bit)
{
    if (coder->arena == NULL) {
        bit = coder->code < ones;
        coder->code -= bit ? 0 : ones;
    } else if (!bit) {
        range_raise(coder, ones);
    }
    coder->range = bit ? ones : zeros;
    return bit;
}

/* `probability` is that of a 1. Only the bits of the range that are in `mask` count. */
static inline unsigned range_bit(RangeCoder *coder, uint32_t probability, uint32_t mask, unsigned bit)
{
    uint32_t range = range_ready(coder);
    uint32_t ones = (uint32_t)((uint64_t)(range & mask) * probability >> PROBABILITY_BITS);
    return range_split(coder, ones, range - ones, bit);
}

/* Ends an encoder with as few bytes as will decode rightly, and appends them all to `file`. With
 * `keeps_zeros` it drops none but its last four, so that a reader can tell when a file is cut short. */
static inline void range_finish(RangeCoder *encoder, ByteVec *file, bool keeps_zeros)
{
    uint32_t least = keeps_zeros ? encoder->output.count : 0;
    uint32_t low_bits = UINT32_MAX;
    while (((0 - encoder->code) & low_bits) >= encoder->range)
        low_bits >>= 1;
    range_raise(encoder, (0 - encoder->code) & low_bits);
    for (size_t i = 0; i < sizeof encoder->code; i++)
        range_shift(encoder);
    while (encoder->output.count > least && VEC_LAST(encoder->output) == 0)
        encoder->output.count--;
    bytes_append(encoder->arena, file, encoder->output.items, encoder->output.count);
}

#endif
