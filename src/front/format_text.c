/* format_text.c - parse and check a format in C's notation, and encode it. */
#include "front/format_text.h"

enum { MOST_BITS = 256, LONGEST_QUOTED = 24, END_OF_FORMAT = -1 };

typedef struct {
    OseBytes source;
    size_t next;
} Reader;

static int peek(const Reader *reader)
{
    return reader->next < reader->source.size ? reader->source.data[reader->next] : END_OF_FORMAT;
}

static bool take(Reader *reader, char character)
{
    bool is_there = peek(reader) == character;
    reader->next += is_there;
    return is_there;
}

/* Returns the position in `choices` of the character taken, or -1. */
static int take_one_of(Reader *reader, const char *choices)
{
    for (int i = 0; choices[i] != '\0'; i++) {
        if (take(reader, choices[i]))
            return i;
    }
    return -1;
}

/* A number over MAX_FIELD comes back as MAX_FIELD + 1. */
static int32_t take_number(Reader *reader, int32_t if_absent)
{
    int32_t number = 0;
    size_t start = reader->next;
    for (int digit; (digit = take_one_of(reader, "0123456789")) >= 0;)
        number = number * 10 + digit > MAX_FIELD ? MAX_FIELD + 1 : number * 10 + digit;
    return reader->next == start ? if_absent : number;
}

static int32_t take_field(Reader *reader, int32_t if_absent)
{
    return take(reader, '*') ? FIELD_FROM_ARGUMENT : take_number(reader, if_absent);
}

/* length: "hh" | "h" | "l" | "ll" | "w" NUMBER. Returns its bits, or -1 if there is none. */
static int32_t take_length(Reader *reader)
{
    if (take(reader, 'h'))
        return take(reader, 'h') ? 8 : 16;
    if (take(reader, 'l')) {
        take(reader, 'l');
        return 64;
    }
    return take(reader, 'w') ? take_number(reader, 0) : -1;
}

static const char *check_length(const Conversion *conversion, int32_t bits)
{
    if (bits == 0 || bits > MOST_BITS)
        return "needs 1 to 256 bits after its 'w'";
    if (bits < 0 || conversion->kind < CONVERT_CHARACTER)
        return NULL;
    if (conversion_bank(conversion->kind) != BANK_FLOATS)
        return "has a length, which only a conversion of a number takes";
    return bits == 32 || bits == 64 ? NULL : "needs 32 or 64 bits, as a float has";
}

/* conversion: "%" {FLAG} [field] ["." [field]] [length] LETTER. Returns NULL, or what is wrong. */
static const char *take_conversion(Reader *reader, Conversion *conversion)
{
    for (int flag; (flag = take_one_of(reader, FLAG_CHARACTERS)) >= 0;)
        conversion->flags |= 1U << flag;
    conversion->width = take_field(reader, FIELD_ABSENT);
    conversion->precision = take(reader, '.') ? take_field(reader, 0) : FIELD_ABSENT;
    int32_t bits = take_length(reader);
    if (peek(reader) == END_OF_FORMAT)
        return "has no conversion letter; write %% for a percent sign";
    conversion->kind = take(reader, 'i') ? CONVERT_SIGNED : 1 + take_one_of(reader, CONVERSION_LETTERS);
    if (conversion->kind == CONVERT_MARK) {
        reader->next += peek(reader) >= ' ' && peek(reader) <= '~';
        return "is not a conversion; the letters are d i u x X o b c f F e E g G s p, and %% is a percent "
               "sign";
    }
    if (conversion->width == MAX_FIELD + 1 || conversion->precision == MAX_FIELD + 1)
        return "has a width or precision over 32767";
    conversion->bits = bits > 0 ? (uint16_t)bits : 0;
    return check_length(conversion, bits);
}

static void add_arguments(Arena *arena, Format *format, const Conversion *conversion, const char *spelling)
{
    FormatArgument argument = {BANK_INTEGERS, format->pieces.count, true, 0, spelling};
    if (conversion->width == FIELD_FROM_ARGUMENT)
        VEC_PUSH(arena, format->arguments, argument);
    if (conversion->precision == FIELD_FROM_ARGUMENT)
        VEC_PUSH(arena, format->arguments, argument);
    argument.bank = conversion_bank(conversion->kind);
    argument.is_field = false;
    argument.bits = conversion->bits;
    VEC_PUSH(arena, format->arguments, argument);
}

bool format_parse(Diagnostics *diagnostics, Position at, OseBytes source, Format *format)
{
    Arena *arena = &diagnostics->task->scratch;
    *format = (Format){0};
    for (Reader reader = {source, 0}; peek(&reader) != END_OF_FORMAT;) {
        FormatPiece piece = {.literal.data = source.data + reader.next};
        for (; peek(&reader) != '%' && peek(&reader) != END_OF_FORMAT; reader.next++)
            piece.literal.size++;
        size_t start = reader.next;
        bool has_sign = take(&reader, '%');
        if (has_sign && take(&reader, '%')) {
            piece.literal.size++;
        } else if (has_sign) {
            const char *problem = take_conversion(&reader, &piece.conversion);
            size_t size = reader.next - start < LONGEST_QUOTED ? reader.next - start : LONGEST_QUOTED;
            const char *spelling = arena_string(arena, (const char *)source.data + start, size);
            if (problem != NULL) {
                report_error(diagnostics, at, "'%s' %s", spelling, problem);
                return false;
            }
            piece.converts = true;
            add_arguments(arena, format, &piece.conversion, spelling);
        }
        VEC_PUSH(arena, format->pieces, piece);
    }
    return true;
}

void format_note_bits(Format *format, uint32_t argument, unsigned bits)
{
    const FormatArgument *noted = &format->arguments.items[argument];
    Conversion *conversion = &format->pieces.items[noted->piece].conversion;
    bool is_unsigned = conversion->kind >= CONVERT_UNSIGNED && conversion->kind <= CONVERT_BINARY;
    if (is_unsigned && !noted->is_field && conversion->bits == 0)
        conversion->bits = (uint16_t)bits;
}

static void append_conversion(Text *text, const Conversion *conversion)
{
    uint8_t bytes[MAX_ENCODED_CONVERSION];
    text_append(text, (const char *)bytes, conversion_encode(conversion, bytes));
}

OseBytes format_encode(Arena *arena, const Format *format)
{
    static const Conversion mark = {CONVERT_MARK, .width = FIELD_ABSENT, .precision = FIELD_ABSENT};
    Text text = {.arena = arena};
    VEC_EACH (FormatPiece, piece, format->pieces) {
        for (size_t i = 0; i < piece->literal.size; i++) {
            if (piece->literal.data[i] == FORMAT_MARK)
                append_conversion(&text, &mark);
            else
                text_append(&text, (const char *)&piece->literal.data[i], 1);
        }
        if (piece->converts)
            append_conversion(&text, &piece->conversion);
    }
    return (OseBytes){text.bytes.items, text.bytes.count};
}
