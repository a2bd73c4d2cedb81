/* format_test.c - formatted output is the C library's, and a text that makes no sense is refused. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <gmp.h>

#include "runtime/printer.h"
#include "support/dice.h"
#include "support/listing.h"
#include "support/running.h"
#include "support/testing.h"

enum { ROUNDS = 100000, LONGEST_OUTPUT = 2048 };

typedef struct {
    Printer printer;
    size_t size;
    char text[LONGEST_OUTPUT];
} Output;

static void keep(void *context, OseBytes bytes)
{
    Output *output = context;
    memcpy(output->text + output->size, bytes.data, bytes.size);
    output->size += bytes.size;
}

static Printer *start(Output *output)
{
    output->size = 0;
    printer_start(&output->printer, keep, output);
    return &output->printer;
}

static void assert_printed(Output *output, const char *format, const char *expected)
{
    printer_flush(&output->printer);
    output->text[output->size] = '\0';
    if (strcmp(output->text, expected) != 0)
        fail_msg("%s gives \"%s\", not \"%s\"", format, output->text, expected);
}

/* Each conversion also makes the trip through its encoding. */
static Conversion any_conversion(Dice *dice, ConversionKind first, ConversionKind last,
                                 uint32_t most_precision)
{
    Conversion chosen = {.kind = first + roll(dice, last - first + 1)};
    chosen.flags = roll(dice, 2) ? 0 : roll(dice, ALL_FLAGS + 1);
    chosen.width = roll(dice, 2) ? FIELD_ABSENT : 1 + (int32_t)roll(dice, 90);
    chosen.precision =
        roll(dice, 3) ? (int32_t)roll(dice, roll(dice, 20) ? 20 : most_precision) : FIELD_ABSENT;

    uint8_t bytes[MAX_ENCODED_CONVERSION];
    OseBytes text = {bytes, conversion_encode(&chosen, bytes)};
    Conversion decoded;
    assert_null(conversion_decode(&text, &decoded));
    assert_int_equal(text.size, 0);
    assert_memory_equal(&decoded, &chosen, sizeof chosen);
    return decoded;
}

static void spell(const Conversion *conversion, const char *length, char format[static 32])
{
    *format++ = '%';
    for (int flag = 0; FLAG_CHARACTERS[flag] != '\0'; flag++)
        if (conversion->flags >> flag & 1)
            *format++ = FLAG_CHARACTERS[flag];
    if (conversion->width != FIELD_ABSENT)
        format += sprintf(format, "%d", (int)conversion->width);
    if (conversion->precision != FIELD_ABSENT)
        format += sprintf(format, ".%d", (int)conversion->precision);
    sprintf(format, "%s%c", length, CONVERSION_LETTERS[conversion->kind - 1]);
}

static uint64_t any_bits(Dice *dice)
{
    uint64_t high = roll(dice, UINT32_MAX);
    return high << 32 | roll(dice, UINT32_MAX);
}

static void integers_print_as_in_c(void **state)
{
    (void)state;
    static const char *const lengths[] = {"hh", "h", "", "ll"};
    Dice dice = {1};
    for (int round = 0; round < ROUNDS; round++) {
        Conversion conversion = any_conversion(&dice, CONVERT_SIGNED, CONVERT_OCTAL, 1500);
        unsigned size = roll(&dice, 4);
        int64_t value = (int64_t)any_bits(&dice);
        value >>= roll(&dice, 64);
        conversion.bits = size == 2 && value == (int32_t)value ? 0 : 8 << size;

        char format[32], expected[LONGEST_OUTPUT];
        spell(&conversion, lengths[size], format);
        if (size == 3)
            snprintf(expected, sizeof expected, format, (long long)value);
        else
            snprintf(expected, sizeof expected, format, (int)value);
        PrintedInteger integer = {.is_negative = value < 0};
        for (int i = 0; i < INTEGER_WORDS; i++)
            integer.words[i] = (uint32_t)(value >> (i < 2 ? 32 * i : 63));
        Output output;
        print_integer(start(&output), &conversion, integer);
        assert_printed(&output, format, expected);
    }
}

static void wide_integers_print_as_in_gmp(void **state)
{
    (void)state;
    static const int bases[] = {10, 10, 16, -16, 8, 2};
    Dice dice = {2};
    gmp_randstate_t random;
    gmp_randinit_mt(random);
    mpz_t value;
    mpz_init(value);
    for (int round = 0; round < ROUNDS / 10; round++) {
        Conversion conversion = {CONVERT_SIGNED + roll(&dice, 6), 0, 0, FIELD_ABSENT, FIELD_ABSENT};
        conversion.bits = 1 + roll(&dice, 256);
        mpz_rrandomb(value, random, 1 + roll(&dice, 256));
        PrintedInteger integer = {0};
        mpz_export(integer.words, NULL, -1, sizeof *integer.words, 0, 0, value);
        mpz_fdiv_r_2exp(value, value, conversion.bits);
        if (conversion.kind == CONVERT_SIGNED && mpz_tstbit(value, conversion.bits - 1))
            mpz_cdiv_r_2exp(value, value, conversion.bits);

        char expected[LONGEST_OUTPUT];
        Output output;
        print_integer(start(&output), &conversion, integer);
        assert_printed(&output, "a wide conversion",
                       mpz_get_str(expected, bases[conversion.kind - 1], value));
    }
    mpz_clear(value);
    gmp_randclear(random);
}

/* Any bit pattern; a tie in decimal; a short decimal; or a neighbour of a power of ten. */
static double any_float(Dice *dice)
{
    static const double edges[] = {
        0.0, -0.0, INFINITY, -INFINITY, NAN, 0x1p-1074, 0x1.fffffffffffffp1023, 0x1.fffffffffffffp-1022};
    uint64_t bits = any_bits(dice);
    double value;
    memcpy(&value, &bits, sizeof value);
    switch (roll(dice, 9) / 2) {
    case 0: return isnan(value) ? NAN : value;
    case 1: return ldexp((double)(bits % 2000), -(int)roll(dice, 12));
    case 2: return (double)(bits % 2000001) / 1000 - 1000;
    case 3: return nextafter(pow(10, (int)roll(dice, 44) - 22), bits % 2 ? 0 : INFINITY);
    default: return PICK(dice, edges);
    }
}

/* %#g by the standard's own rule: glibc drops its zeros when rounding carries into the exponent form. */
static void spell_general(Conversion conversion, double value, char format[static 32])
{
    int digits = conversion.precision == FIELD_ABSENT ? 6
                 : conversion.precision > 0           ? conversion.precision
                                                      : 1;
    char text[LONGEST_OUTPUT];
    snprintf(text, sizeof text, "%.*e", digits - 1, value);
    int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    bool is_fixed = exponent >= -4 && exponent < digits;
    conversion.kind -= CONVERT_GENERAL - (is_fixed ? CONVERT_FIXED : CONVERT_EXPONENT);
    conversion.precision = digits - 1 - (is_fixed ? exponent : 0);
    spell(&conversion, "", format);
}

static void floats_print_as_in_c(void **state)
{
    (void)state;
    Dice dice = {3};
    for (int round = 0; round < ROUNDS; round++) {
        Conversion conversion = any_conversion(&dice, CONVERT_FIXED, CONVERT_UPPER_GENERAL, 1200);
        double value = any_float(&dice);
        char format[32], expected[LONGEST_OUTPUT];
        if (conversion.kind >= CONVERT_GENERAL && (conversion.flags & FLAG_ALTERNATE) && isfinite(value))
            spell_general(conversion, value, format);
        else
            spell(&conversion, "", format);
        snprintf(expected, sizeof expected, format, value);
        Output output;
        print_float(start(&output), &conversion, value);
        assert_printed(&output, format, expected);
    }
}

#define BYTES "api_malloc_initInt(P01, T_UINT8, 3, 'a');"
#define RAW_TEXT(length, bytes)                                                                              \
    "text: DATA(T_UINT8, " bytes "); PLIMM(P31, text); R31 = " #length "; R30 = 0x40; PCALL(P2F);"

// clang-format off
static const char *const programs[][2] = {
    {"api_printf(\"\\1\\x1B.[0m 100%% \\xC3\\xA9\");", "\1\x1B[0m 100% \xC3\xA9\n"},
    {"api_printf(\"\");", ""},
    {"api_printf(\"%#b %08b %hhb %c|%-3c|\", 5, 5, -2, 'x', 'y');", "0b101 00000101 11111110 x|y  |\n"},
    {"api_printf(\"%*d|%*d|%.*d|%.*s\", 3, 1, -3, 2, -1, 0, 2, \"abc\");", "  1|2  |0|ab\n"},
    {"R30 = 1; R31 = 2; R3A = 3; R3B = 4; api_printf(\"%s%d%d%d%d\", \"\", R3B, R3A * R31, R31, R30);", "4621\n"},
    {"R00 = 1; CND(R01); api_printf(\"no%d\", R00); CND(R00); api_printf(\"%i\", R00++); api_printf(\"%d\", R00);", "12\n"},
    {"LIMM(4, R00, -1); api_printf(\"%d %x %w4x\", R00, R00, R00);", "-1 ffffffff f\n"},
    {"LIMM(64, R00, -1); SHLI(64, R01, R00, 31); SUBI(64, R01, R01, 1); api_printf(\"%lx %x\", R00, R01);",
     "ffffffffffffffff ffffffff7fffffff\n"},
    {"JMP(set); show: api_printf(\"%d\", R00); api_end(); set: LIMM(256, R00, -1); SHLI(256, R00, R00, 255); JMP(show);",
     "-57896044618658097711785492504343953926634992332820282019728792003956564819968\n"},
    {"FLIMM1(32, F00, 1, 10); FLIMM1(64, F01, 1, 10); api_printf(\"%.10f %.10lf %w32g\", F00, F01, F00);",
     "0.1000000015 0.1000000000 0.1\n"},
    {"FLIMM(32, F3B, 2); api_printf(\"%g %g %d %d %x\", -1.5 / 2, F3B, -5000000000, 0xFFFFFFFF, 0x1000000000000000000);",
     "-0.75 2 -5000000000 -1 1000000000000000000\n"},
    {"FLIMM3(64, F00, 0xFFF80000, 77); api_printf(\"%f %05E\", F00, F00);", "nan   NAN\n"},
    {BYTES "P32 = P01; PADDI(32, P34, T_UINT8, P01, 3); api_printf(\"%d%s|%s|%4.2s\", 1, P32, P34, P01);", "1aaa||  aa\n"},
    {BYTES "R00 = 2; PVIEW(32, P02, T_UINT8, P01, R00, 1); api_printf(\"%s\", P02);", "aa\n"},
    {BYTES "api_malloc(P02, T_F64, 1); PADDI(32, P03, T_UINT8, P01, -2); api_printf(\"%p %p %p \", P02, P01, P03);"
     "api_mfree(P02, T_F64, 1); api_malloc(P04, T_F64, 1); api_printf(\"%p %p %5p %p\", P02, P04, P09, P2F);",
     "T_F64#1[0] T_UINT8#2[0] T_UINT8#2[-2] T_F64#freed[0] T_F64#3[0]  null api\n"},
    {"n: DATA(T_UINT32, -1); PLIMM(P32, n);" RAW_TEXT(2, "1, 1"), "4294967295\n"},
    {"n: DATA(T_SINT4, -1); PLIMM(P32, n);" RAW_TEXT(5, "1, 0x83, 3, 1, 0"), "f\1\n"},
    {"n: DATA(T_F32, 1.5); PLIMM(P33, n);" RAW_TEXT(2, "1, 12"), "1.5\n"},
};

/* None prints anything before it traps. */
static const char *const traps[][2] = {
    {RAW_TEXT(2, "'a', 1"),                 "api-error: the text ends in the middle of a conversion"},
    {RAW_TEXT(3, "1, 0x21, 5"),             "api-error: the text ends in the middle of a conversion"},
    {RAW_TEXT(3, "1, 0x11, 32"),            "api-error: a conversion has a reserved bit set"},
    {RAW_TEXT(4, "1, 0x21, 0, 0x80"),       "api-error: a conversion's width or precision is over 32767"},
    {RAW_TEXT(3, "'a', 1, 8"),              "api-error: the text asks for a float, but P33 is null"},
    {"n: DATA(T_SINT8, 1); PLIMM(P32, n);" RAW_TEXT(4, "1, 1, 1, 1"), "out-of-bounds"},
    {"n: DATA(T_SINT8, 1); PLIMM(P35, n);" RAW_TEXT(2, "1, 15"),      "type-mismatch"},
    {"api_printf(\"%*d\", 32768, 1);",      "api-error: a width or precision is outside"},
    {"api_printf(\"%2000d%s\", 1, P09);",   "type-mismatch"},
    {"LIMM(0, R00, 0); api_printf(\"%d\", R00);", "uninitialised"},
    {"api_malloc(P01, T_UINT8, 2); api_printf(\"%s\", P01);", "uninitialised"},
    {BYTES "api_mfree(P01, T_UINT8, 3); api_printf(\"%s\", P01);", "dead-pointer"},
    {BYTES "PADDI(32, P01, T_UINT8, P01, 4); api_printf(\"%s\", P01);", "out-of-bounds"},
    {"api_malloc_initInt(P01, T_UINT8, 1 << 20, 'a');\n#define FOUR P01, P01, P01, P01\n"
     "api_printf(\"%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s%s!\", FOUR, FOUR, FOUR, FOUR);", "api-error: the text expands to more"},
};
// clang-format on

static Transcript run(const char *source, OseEngine engine)
{
    Module *module = compile_text(source);
    Transcript transcript = transcript_of(module, (OseCompileOptions){.engine = engine}, 0);
    ose_module_free(module);
    return transcript;
}

static void programs_print_and_trap_as_they_should(void **state)
{
    (void)state;
    for (OseEngine engine = OSE_ENGINE_JIT; engine <= OSE_ENGINE_INTERP; engine++) {
        for (size_t i = 0; i < COUNT_OF(programs); i++) {
            Transcript transcript = run(programs[i][0], engine);
            assert_string_equal(transcript.text, programs[i][1]);
        }
        for (size_t i = 0; i < COUNT_OF(traps); i++) {
            Transcript transcript = run(traps[i][0], engine);
            bool has_printed = strncmp(transcript.text, "t.ask:", strlen("t.ask:")) != 0;
            if (has_printed || strstr(transcript.text, traps[i][1]) == NULL)
                fail_msg("%s\nshould give \"%s\", but gives\n%s", traps[i][0], traps[i][1], transcript.text);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_print_as_in_c),
        cmocka_unit_test(wide_integers_print_as_in_gmp),
        cmocka_unit_test(floats_print_as_in_c),
        cmocka_unit_test(programs_print_and_trap_as_they_should),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
