/* upx.c - container 01: an NRV2B stream whose bits come in little-endian 16-bit words. */
#include "pack/unpack.h"

enum { FAR_DISTANCE = 0xD00, FIRST_NEW_DISTANCE = 3 };

typedef struct {
    const Unpacker *unpacker;
    OseBytes body;
    size_t at;
    unsigned word;
    unsigned bits_left;
} Upx;

static unsigned take_byte(Upx *upx)
{
    if (upx->at >= upx->body.size)
        unpack_refuse(upx->unpacker, SIGNATURE_SIZE + upx->body.size, "the file ends inside a upx container");
    return upx->body.data[upx->at++];
}

static unsigned take_bit(Upx *upx)
{
    if (upx->bits_left == 0) {
        upx->word = take_byte(upx);
        upx->word |= take_byte(upx) << 8;
        upx->bits_left = 16;
    }
    return upx->word >> --upx->bits_left & 1;
}

/* With `may_end`, returns 0 for the end mark: a value that passes through 0. */
static unsigned take_gamma(Upx *upx, bool may_end)
{
    unsigned value = 1;
    do
        value = (2 * value + take_bit(upx)) & 0xFFFF;
    while (take_bit(upx) == 0 && !(may_end && value == 0));
    return value;
}

static unsigned take_length(Upx *upx, size_t distance)
{
    unsigned length = 2 * take_bit(upx);
    length += take_bit(upx);
    if (length == 0)
        length = take_gamma(upx, false) + 2;
    return length + 1 + (distance > FAR_DISTANCE);
}

OseBytes upx_unpack(Unpacker *unpacker, OseBytes body)
{
    Arena *arena = &unpacker->task->scratch;
    NibbleReader header = nibble_reader((OseBytes){body.data + 1, body.size - 1});
    read_number(&header);
    Upx upx = {.unpacker = unpacker, .body = body, .at = 1 + header.at / 2};
    ByteVec out = {0};
    for (size_t distance = 1;;) {
        if (take_bit(&upx)) {
            unpack_check_size(unpacker, SIGNATURE_SIZE + upx.at, out.count + 1);
            VEC_PUSH(arena, out, (uint8_t)take_byte(&upx));
            continue;
        }
        size_t high = take_gamma(&upx, true);
        if (high == 0)
            return (OseBytes){out.items, out.count};
        if (high >= FIRST_NEW_DISTANCE)
            distance = (high - FIRST_NEW_DISTANCE) * 256 + take_byte(&upx) + 1;
        unsigned length = take_length(&upx, distance);
        if (distance > out.count)
            unpack_refuse(unpacker, SIGNATURE_SIZE + upx.at, "a upx container copies from before its start");
        unpack_check_size(unpacker, SIGNATURE_SIZE + upx.at, out.count + length);
        while (length-- > 0)
            VEC_PUSH(arena, out, out.items[out.count - distance]);
    }
}
