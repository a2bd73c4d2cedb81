/* format.c - a conversion to and from its bytes. */
#include "bytecode/format.h"

enum { KIND_MASK = 0x0F, HAS_FLAGS = 0x10, HAS_WIDTH = 0x20, HAS_PRECISION = 0x40, HAS_BITS = 0x80 };

static uint8_t *put_field(uint8_t *next, int32_t field)
{
    if (field != FIELD_ABSENT) {
        *next++ = (uint8_t)field;
        *next++ = (uint8_t)(field >> 8);
    }
    return next;
}

size_t conversion_encode(const Conversion *conversion, uint8_t bytes[MAX_ENCODED_CONVERSION])
{
    uint8_t *next = bytes;
    *next++ = FORMAT_MARK;
    *next++ = conversion->kind | (conversion->flags != 0 ? HAS_FLAGS : 0) |
              (conversion->width != FIELD_ABSENT ? HAS_WIDTH : 0) |
              (conversion->precision != FIELD_ABSENT ? HAS_PRECISION : 0) |
              (conversion->bits != 0 ? HAS_BITS : 0);
    if (conversion->flags != 0)
        *next++ = conversion->flags;
    next = put_field(put_field(next, conversion->width), conversion->precision);
    if (conversion->bits != 0)
        *next++ = (uint8_t)(conversion->bits - 1);
    return (size_t)(next - bytes);
}

static size_t encoded_size(unsigned head)
{
    return 2 + !!(head & HAS_FLAGS) + 2 * !!(head & HAS_WIDTH) + 2 * !!(head & HAS_PRECISION) +
           !!(head & HAS_BITS);
}

static int32_t take_field(const uint8_t **next, bool is_present)
{
    if (!is_present)
        return FIELD_ABSENT;
    *next += 2;
    return (*next)[-2] | (*next)[-1] << 8;
}

static bool is_field(int32_t field)
{
    return field <= MAX_FIELD || field == FIELD_FROM_ARGUMENT;
}

const char *conversion_decode(OseBytes *text, Conversion *conversion)
{
    unsigned head = text->size < 2 ? 0 : text->data[1];
    size_t size = encoded_size(head);
    if (text->size < size)
        return "the text ends in the middle of a conversion";
    const uint8_t *next = text->data + 2;
    conversion->kind = head & KIND_MASK;
    conversion->flags = head & HAS_FLAGS ? *next++ : 0;
    conversion->width = take_field(&next, head & HAS_WIDTH);
    conversion->precision = take_field(&next, head & HAS_PRECISION);
    conversion->bits = head & HAS_BITS ? *next + 1 : 0;
    *text = (OseBytes){text->data + size, text->size - size};

    if (conversion->flags > ALL_FLAGS || (conversion->kind == CONVERT_MARK && head != CONVERT_MARK))
        return "a conversion has a reserved bit set";
    if (!is_field(conversion->width) || !is_field(conversion->precision))
        return "a conversion's width or precision is over 32767";
    return NULL;
}
