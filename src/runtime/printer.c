/* printer.c - fields, signs and padding, and the forms of integers and floats. */
#include "runtime/printer.h"

#include <string.h>

#include "base/compiler.h"
#include "runtime/decimal.h"

enum { SHORT_PIECE = 8, WORD_BITS = 32, INTEGER_BITS = INTEGER_WORDS * WORD_BITS };
enum { DEFAULT_PRECISION = 6, LEAST_FIXED_EXPONENT = -4, LONGEST_EXPONENT = sizeof "e-324" - 1 };

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Bytes */

void printer_start(Printer *printer, PrinterSink sink, void *context)
{
    printer->sink = sink;
    printer->context = context;
    printer->flushed = printer->size = 0;
}

void printer_flush(Printer *printer)
{
    if (printer->sink != NULL)
        printer->sink(printer->context, (OseBytes){printer->buffer, printer->size});
    printer->flushed += printer->size;
    printer->size = 0;
}

/* Claims room for up to `wanted` bytes, and for at least one. */
static uint8_t *claim(Printer *printer, size_t wanted, size_t *claimed)
{
    if (UNLIKELY(printer->size == PRINTER_BUFFER_SIZE))
        printer_flush(printer);
    uint8_t *room = printer->buffer + printer->size;
    *claimed = wanted < PRINTER_BUFFER_SIZE - printer->size ? wanted : PRINTER_BUFFER_SIZE - printer->size;
    printer->size += *claimed;
    return room;
}

static NOINLINE void print_many_bytes(Printer *printer, const void *bytes, size_t size)
{
    for (size_t done = 0, claimed; done < size; done += claimed) {
        uint8_t *room = claim(printer, size - done, &claimed);
        memcpy(room, (const uint8_t *)bytes + done, claimed);
    }
}

/* Most pieces are too short to be worth a call of memcpy. */
inline void print_bytes(Printer *printer, const void *bytes, size_t size)
{
    if (UNLIKELY(size > SHORT_PIECE || printer->size > PRINTER_BUFFER_SIZE - SHORT_PIECE)) {
        print_many_bytes(printer, bytes, size);
        return;
    }
    uint8_t *room = printer->buffer + printer->size;
    printer->size += size;
    for (size_t i = 0; i < size; i++)
        room[i] = ((const uint8_t *)bytes)[i];
}

/* A count below 1 prints nothing. */
static void repeat(Printer *printer, char character, int64_t count)
{
    for (size_t claimed; count > 0; count -= (int64_t)claimed) {
        uint8_t *room = claim(printer, (size_t)count, &claimed);
        memset(room, character, claimed);
    }
}

/* Fields */

typedef struct {
    char bytes[2];
    int size;
} Prefix;

static Prefix sign_of(const Conversion *conversion, bool is_negative)
{
    if (is_negative || (conversion->flags & FLAG_PLUS))
        return (Prefix){{is_negative ? '-' : '+'}, 1};
    return (Prefix){{' '}, (conversion->flags & FLAG_SPACE) != 0};
}

/* Prints what comes before a body of `size` bytes, and returns how many spaces come after it. */
static int64_t open_field(Printer *printer, const Conversion *conversion, Prefix prefix, int64_t size,
                          bool takes_zeros)
{
    int64_t padding = conversion->width - prefix.size - size;
    bool is_left = (conversion->flags & FLAG_LEFT) != 0;
    bool has_zeros = takes_zeros && !is_left && (conversion->flags & FLAG_ZEROS);
    repeat(printer, ' ', is_left || has_zeros ? 0 : padding);
    print_bytes(printer, prefix.bytes, prefix.size);
    repeat(printer, '0', has_zeros ? padding : 0);
    return is_left ? padding : 0;
}

static void print_field(Printer *printer, const Conversion *conversion, Prefix prefix, OseBytes text)
{
    int64_t spaces = open_field(printer, conversion, prefix, (int64_t)text.size, false);
    print_bytes(printer, text.data, text.size);
    repeat(printer, ' ', spaces);
}

void print_text(Printer *printer, const Conversion *conversion, OseBytes text)
{
    print_field(printer, conversion, (Prefix){0}, text);
}

/* Integers */

static bool bit_of(const PrintedInteger *value, int position)
{
    return position < INTEGER_BITS && (value->words[position / WORD_BITS] >> position % WORD_BITS & 1) != 0;
}

/* Keeps the low bits, and fills the rest as a number of this sign has them. */
static void cut_to(PrintedInteger *value, int bits, bool is_negative)
{
    uint32_t above = UINT32_MAX << bits % WORD_BITS;
    for (int i = bits / WORD_BITS; i < INTEGER_WORDS; i++, above = UINT32_MAX)
        value->words[i] = is_negative ? value->words[i] | above : value->words[i] & ~above;
    value->is_negative = is_negative;
}

/* How many words there are below those that only repeat the sign. */
static int significant_words(const PrintedInteger *value)
{
    int count = INTEGER_WORDS;
    while (count > 0 && value->words[count - 1] == (value->is_negative ? UINT32_MAX : 0))
        count--;
    return count;
}

/* The least of 32, 64, 128 and 256 bits that hold a negative number. */
static int natural_bits(const PrintedInteger *value)
{
    int needed = significant_words(value) * WORD_BITS;
    int bits = WORD_BITS;
    while (bits < INTEGER_BITS && (bits < needed || !bit_of(value, bits - 1)))
        bits *= 2;
    return bits;
}

/* Leaves the magnitude to print in *value, and returns whether it takes a minus sign. */
static bool take_sign(const Conversion *conversion, PrintedInteger *value)
{
    bool is_signed = conversion->kind == CONVERT_SIGNED;
    if (conversion->bits != 0)
        cut_to(value, conversion->bits, is_signed && bit_of(value, conversion->bits - 1));
    else if (value->is_negative && !is_signed)
        cut_to(value, natural_bits(value), false);
    if (!value->is_negative)
        return false;
    uint64_t carry = 1;
    for (int i = 0; i < INTEGER_WORDS; i++, carry >>= WORD_BITS) {
        carry += (uint32_t)~value->words[i];
        value->words[i] = (uint32_t)carry;
    }
    value->is_negative = false;
    return true;
}

/* Like decimal_of_words, in any of the bases. */
static char *write_digits(ConversionKind kind, PrintedInteger *value, char *end)
{
    int count = significant_words(value);
    if (kind == CONVERT_SIGNED || kind == CONVERT_UNSIGNED || count == 0)
        return decimal_of_words(value->words, count, end);
    const char *digits = kind == CONVERT_UPPER_HEX ? "0123456789ABCDEF" : "0123456789abcdef";
    int digit_bits = kind == CONVERT_BINARY ? 1 : kind == CONVERT_OCTAL ? 3 : 4;
    int top = (count - 1) * WORD_BITS + (int)highest_bit(value->words[count - 1]);
    for (int position = 0; position <= top; position += digit_bits) {
        int word = position / WORD_BITS;
        uint64_t pair = value->words[word] | (word + 1 < count ? (uint64_t)value->words[word + 1] : 0)
                                                 << WORD_BITS;
        *--end = digits[pair >> position % WORD_BITS & (BIT(digit_bits) - 1)];
    }
    return end;
}

void print_integer(Printer *printer, const Conversion *conversion, PrintedInteger value)
{
    ConversionKind kind = conversion->kind;
    char digits[INTEGER_BITS];
    bool is_negative = take_sign(conversion, &value);
    char *start = write_digits(kind, &value, digits + sizeof digits);
    int count = (int)(digits + sizeof digits - start);
    bool has_precision = conversion->precision != FIELD_ABSENT;
    int zeros = larger((has_precision ? conversion->precision : 1) - count, 0);

    Prefix prefix = {0};
    bool is_alternate = (conversion->flags & FLAG_ALTERNATE) != 0;
    if (kind == CONVERT_SIGNED)
        prefix = sign_of(conversion, is_negative);
    else if (is_alternate && kind == CONVERT_OCTAL)
        zeros = larger(zeros, 1);
    else if (is_alternate && kind != CONVERT_UNSIGNED && count > 0)
        prefix = (Prefix){{'0', CONVERSION_LETTERS[kind - 1]}, 2};

    int64_t spaces = open_field(printer, conversion, prefix, zeros + count, !has_precision);
    repeat(printer, '0', zeros);
    print_bytes(printer, start, count);
    repeat(printer, ' ', spaces);
}

/* Floats */

typedef struct {
    Decimal decimal;
    int decimals; /* how many digits follow the point */
    bool has_exponent;
} FloatForm;

static bool is_upper(ConversionKind kind)
{
    return kind == CONVERT_UPPER_FIXED || kind == CONVERT_UPPER_EXPONENT || kind == CONVERT_UPPER_GENERAL;
}

static void choose_form(const Conversion *conversion, uint64_t bits, FloatForm *form)
{
    Decimal *decimal = &form->decimal;
    int precision = conversion->precision == FIELD_ABSENT ? DEFAULT_PRECISION : conversion->precision;
    form->decimals = precision;
    form->has_exponent = conversion->kind >= CONVERT_EXPONENT;
    if (conversion->kind < CONVERT_GENERAL) {
        decimal_of_float(bits, form->has_exponent ? KEEP_SIGNIFICANT : KEEP_DECIMALS,
                         precision + form->has_exponent, decimal);
        return;
    }
    precision = larger(precision, 1);
    decimal_of_float(bits, KEEP_SIGNIFICANT, precision, decimal);
    form->has_exponent = decimal->point - 1 < LEAST_FIXED_EXPONENT || decimal->point > precision;
    int shown = conversion->flags & FLAG_ALTERNATE ? precision : decimal->count;
    form->decimals = larger(shown - (form->has_exponent ? 1 : decimal->point), 0);
}

/* Positions before the first digit and after the last hold zeros. */
static void print_digits(Printer *printer, const Decimal *decimal, int from, int to)
{
    int first = larger(from, 0);
    int end = smaller(to, decimal->count);
    repeat(printer, '0', smaller(to, 0) - from);
    if (first < end)
        print_bytes(printer, decimal->digits + first, end - first);
    repeat(printer, '0', to - larger(first, end));
}

static char *write_exponent(ConversionKind kind, int exponent, char *end)
{
    uint32_t magnitude = (uint32_t)larger(exponent, -exponent);
    char *start = decimal_of_words(&magnitude, 1, end);
    while (end - start < 2)
        *--start = '0';
    *--start = exponent < 0 ? '-' : '+';
    *--start = is_upper(kind) ? 'E' : 'e';
    return start;
}

static void print_finite(Printer *printer, const Conversion *conversion, Prefix sign, uint64_t bits)
{
    FloatForm form;
    choose_form(conversion, bits, &form);
    char exponent[LONGEST_EXPONENT];
    char *end = exponent + sizeof exponent;
    char *start = form.has_exponent ? write_exponent(conversion->kind, form.decimal.point - 1, end) : end;
    int point = form.has_exponent ? 1 : form.decimal.point;
    int whole = larger(point, 1);
    bool has_point = form.decimals > 0 || (conversion->flags & FLAG_ALTERNATE);

    int64_t spaces =
        open_field(printer, conversion, sign, whole + has_point + form.decimals + (end - start), true);
    print_digits(printer, &form.decimal, point - whole, point);
    print_bytes(printer, ".", has_point);
    print_digits(printer, &form.decimal, point, point + form.decimals);
    print_bytes(printer, start, end - start);
    repeat(printer, ' ', spaces);
}

void print_float(Printer *printer, const Conversion *conversion, double value)
{
    static const uint64_t infinity = 0x7FF0000000000000;
    static const uint8_t words[2][2][4] = {{"inf", "INF"}, {"nan", "NAN"}};
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t magnitude = bits & (BIT(63) - 1);
    bool is_nan = magnitude > infinity;
    Prefix sign = sign_of(conversion, bits != magnitude && !is_nan);
    if (magnitude < infinity)
        print_finite(printer, conversion, sign, bits);
    else
        print_field(printer, conversion, sign, (OseBytes){words[is_nan][is_upper(conversion->kind)], 3});
}
