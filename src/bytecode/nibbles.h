/* nibbles.h - streams of nibbles, high half first, and the hh4 numbers that they spell.
 *
 *   0-6     3 bits       8x-Bx   6 bits       Cxx, Dxx   9 bits       Exxx   12 bits
 *   7       a number n, at most 8, and then n nibbles                 F      padding */
#ifndef OSE_BYTECODE_NIBBLES_H
#define OSE_BYTECODE_NIBBLES_H

#include "base/arena.h"

enum { NIBBLE_LONG = 0x7, NIBBLE_PADDING = 0xF, MAX_LONG_NIBBLES = 8 };

typedef struct {
    uint32_t payload;
    uint8_t bits; /* of the payload; 3, 6 and 9 belong to the short forms alone */
} Number;

/* Gives zeros past its end, so a caller need only ask nibbles_overran once it has read a whole item. */
typedef struct NibbleReader NibbleReader;
struct NibbleReader {
    const uint8_t *bytes;
    size_t count;
    size_t at;
    bool too_long;                            /* some number claimed more than 32 bits, and was read as 0 */
    unsigned (*source)(NibbleReader *reader); /* if set, it makes each nibble and `count` is a limit */
};

static inline NibbleReader nibble_reader(OseBytes bytes)
{
    return (NibbleReader){.bytes = bytes.data, .count = bytes.size * 2};
}

static inline unsigned nibble_at(const uint8_t *bytes, size_t index)
{
    return bytes[index / 2] >> (index % 2 == 0 ? 4 : 0) & 0xFU;
}

static inline unsigned read_nibble(NibbleReader *reader)
{
    size_t at = reader->at++;
    if (reader->source != NULL)
        return reader->source(reader);
    return at < reader->count ? nibble_at(reader->bytes, at) : 0;
}

static inline bool nibbles_overran(const NibbleReader *reader)
{
    return reader->at > reader->count;
}

static inline size_t nibbles_left(const NibbleReader *reader)
{
    return nibbles_overran(reader) ? 0 : reader->count - reader->at;
}

/* Reads up to 16 nibbles as one value. */
uint64_t read_raw(NibbleReader *reader, unsigned nibbles);
Number read_number(NibbleReader *reader);

/* Reads `length` cells of a data type, packed without gaps and then padded to a whole nibble. */
void read_cells(NibbleReader *reader, unsigned type, void *cells, uint32_t length);

/* The payload as two's complement. */
static inline int32_t number_signed(Number number)
{
    unsigned spare = 32U - number.bits;
    return number.bits == 0 ? 0 : (int32_t)(number.payload << spare) >> spare;
}

/* The shortest spellings. */
Number unsigned_number(uint32_t value);
Number signed_number(int32_t value);

static inline unsigned number_nibbles(Number number)
{
    if (number.bits % 3 == 0 && number.bits >= 3 && number.bits <= 12)
        return number.bits / 3;
    return number.bits / 4 + (number.bits / 4 < NIBBLE_LONG ? 2U : 3U);
}

/* Start one as (NibbleWriter){.arena = arena}. An odd last nibble is followed by a 0. */
typedef struct {
    Arena *arena;
    ByteVec bytes;
    size_t count;
} NibbleWriter;

void write_raw(NibbleWriter *writer, uint64_t value, unsigned nibbles);
void write_number(NibbleWriter *writer, Number number);
void write_cells(NibbleWriter *writer, unsigned type, const void *cells, uint32_t length);

/* Moves the nibbles from `at` on up by one, to make room for this one. */
void nibbles_insert(NibbleWriter *writer, size_t at, unsigned nibble);

#endif
