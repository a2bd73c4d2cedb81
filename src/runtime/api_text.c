/* api_text.c - expand the text of putString and drawString: inline numbers, repeats and digit codes. */
#include "runtime/api_text.h"

#include <string.h>

enum {
    CODE_NUMBER = 0x01,
    CODE_RESERVED = 0x02,
    CODE_COPY_TWO = 0x03,
    CODE_COPY_THREE = 0x04,
    CODE_COPY = 0x05,
    CODE_COPY_FROM = 0x06,
    CODE_FIRST_DIGIT = 0x10,
    CODE_LAST_DIGIT = 0x1F
};

enum { NUMBER_TRIMMED = 1, NUMBER_ZERO_PADDED = 2, NUMBER_UNSIGNED = 4, NUMBER_WITH_PLUS = 8 };

static const char digits[] = "0123456789ABCDEF";
static const char too_long[] = "the text expands to more than 4096 bytes";

typedef struct {
    TextTemplate source;
    size_t next_cell;
    size_t distance; /* how far back a copy starts */
    ExpandedText *text;
} Expansion;

/* -1 at the end of the text. */
static int take_cell(Expansion *expansion)
{
    const TextTemplate *source = &expansion->source;
    if (expansion->next_cell == source->length)
        return -1;
    size_t index = expansion->next_cell++;
    return source->wide ? ((const int32_t *)source->cells)[index] & 0xFF
                        : ((const uint8_t *)source->cells)[index];
}

/* Fills a field of `size` > 0 bytes, and returns how many of them are leading spaces. */
static size_t format_number(uint8_t *field, size_t size, uint32_t base, int32_t flags, int32_t value)
{
    bool negative = value < 0 && !(flags & NUMBER_UNSIGNED);
    uint32_t rest = negative ? 0U - (uint32_t)value : (uint32_t)value;
    size_t start = size;
    do {
        field[--start] = (uint8_t)digits[rest % base];
        rest /= base;
    } while (start > 0 && (rest != 0 || (flags & NUMBER_ZERO_PADDED)));
    memset(field, ' ', start);

    /* In a full field the sign takes the place of the first digit. */
    if (negative || (value != 0 && (flags & NUMBER_WITH_PLUS))) {
        start -= start > 0;
        field[start] = negative ? '-' : '+';
    }
    return start;
}

static const char *append_number(Expansion *expansion)
{
    TextTemplate *source = &expansion->source;
    ExpandedText *text = expansion->text;
    if (source->number_count < 4)
        return "the text asks for more numbers than were given";
    int32_t base = source->numbers[0];
    int32_t size = source->numbers[1];
    int32_t flags = source->numbers[2];
    int32_t value = source->numbers[3];
    source->numbers += 4;
    source->number_count -= 4;

    if (base < -1 || base > 16)
        return "a number's base is not from -1 to 16";
    if (size < 0)
        return "a number's count of digits is negative";
    if ((size_t)size > MAX_EXPANDED_TEXT - text->size)
        return too_long;
    if (size == 0)
        return NULL;
    uint8_t *field = text->bytes + text->size;
    size_t spaces = format_number(field, size, base == -1 ? 10 : base == 0 ? 16 : base, flags, value);
    if (flags & NUMBER_TRIMMED) {
        size -= (int32_t)spaces;
        memmove(field, field + spaces, size);
    }
    text->size += size;
    return NULL;
}

static const char *append_copy(Expansion *expansion, size_t count)
{
    ExpandedText *text = expansion->text;
    if (count > MAX_EXPANDED_TEXT - text->size)
        return too_long;
    for (; count > 0; count--, text->size++)
        text->bytes[text->size] =
            text->size < expansion->distance ? ' ' : text->bytes[text->size - expansion->distance];
    return NULL;
}

static const char *append_long_copy(Expansion *expansion, bool has_distance)
{
    int extra = take_cell(expansion);
    int distance = has_distance ? take_cell(expansion) : (int)expansion->distance;
    if (extra < 0 || distance < 0)
        return "the text ends in the middle of a copy code";
    if (distance == 0)
        return "a copy code has a distance of 0";
    expansion->distance = distance;
    return append_copy(expansion, extra + 3);
}

static const char *append_code(Expansion *expansion, uint8_t code)
{
    ExpandedText *text = expansion->text;
    if (text->size == MAX_EXPANDED_TEXT)
        return too_long;
    if (text_code_is_literal(code)) {
        text->bytes[text->size++] = code;
        return NULL;
    }
    switch (code) {
    case CODE_NUMBER: return append_number(expansion);
    case CODE_RESERVED: return "the text holds the reserved code 0x02";
    case CODE_COPY_TWO: return append_copy(expansion, 2);
    case CODE_COPY_THREE: return append_copy(expansion, 3);
    case CODE_COPY: return append_long_copy(expansion, false);
    case CODE_COPY_FROM: return append_long_copy(expansion, true);
    default:
        if (code >= CODE_FIRST_DIGIT && code <= CODE_LAST_DIGIT)
            text->bytes[text->size++] = (uint8_t)digits[code - CODE_FIRST_DIGIT];
        return NULL;
    }
}

const char *text_expand(TextTemplate source, ExpandedText *text)
{
    Expansion expansion = {.source = source, .distance = 1, .text = text};
    const char *problem = NULL;
    text->size = 0;
    while (problem == NULL && expansion.next_cell < source.length)
        problem = append_code(&expansion, (uint8_t)take_cell(&expansion));
    return problem;
}
