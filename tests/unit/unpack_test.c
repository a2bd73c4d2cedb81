/* unpack_test.c - packed code and the containers: what they mean, and what happens to damaged files. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pack/tek5.h"
#include "pack/unpack.h"
#include "support/dice.h"
#include "support/listing.h"
#include "support/program_files.h"
#include "support/running.h"
#include "support/testing.h"

static File file;

static void assert_prints(const char *expected)
{
    OseError error;
    OseModule *module = file_load(&file, &error);
    if (module == NULL)
        fail_msg("%s", error.message);
    assert_string_equal(transcript_of(module, (OseCompileOptions){.engine = OSE_ENGINE_INTERP}, 0).text,
                        expected);
    ose_module_free(module);
}

static void packed_code_means_what_it_says(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"4 6 C41 C44 0  51 4", "ABC\n"},                        /* implied NEXT, and a zero past the end */
        {"51 5 0 830A1C4  51 6 D1A4", "ABCDhi\n"},               /* counted and ended text */
        {"51 0 2 C3A9", "\xC3\xA9\n"},                           /* our text of whole bytes */
        {"B5 0 2 C41 0  B6 0 2 1  51 4 A0 A1 A2 0", "ABB\n"},    /* vectors */
        {"2 C21 0  8F 0 0 1 0  51 4 0", "C\n"},                  /* multiply-add by the last multiplier */
        {"2 C41 0  A0 0 C41  51 4 0  1  0 0 1  51 4 0", "B\n"},  /* a branch to the next label */
        {"2 C41 0  94  94 0 1  51 4 0", "B\n"},                  /* a NOP makes ADD long */
        {"88 1 0 0  51 4 0  AE 3 1 5A", "Z\n"},                  /* the type of P01 is inferred */
        {"4 B2 3 3 5 C58  88 1 1 2 0  51 4 0  B3 3 3 1", "X\n"}, /* the fill reaches the last element */
        {"2 C41 0  BE 1  51 4 0  BC  0 0 1  51 4 0", "BA\n"},    /* a function restores R00 */
        {"2 C41 6  2 0 1  2 0 2  2 0 3  2 0 4  2 0 5  2 1 0  0 6 C42  51 4 D20 0",
         "B\n"},                          /* R00 uses up a place */
        {"8A 2 C51 0 A0  51 4 0", "Q\n"}, /* an escape */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_from_nibbles(&file, cases[i][0]);
        assert_prints(cases[i][1]);
    }
}

/* The body is 51 4, six times 97 (a space), and 0: three literals, a copy of four, and a literal. */
static void upx_copies_and_ends(void **state)
{
    (void)state;
    file_from_nibbles(&file, "01 80 80E7 51 49 79 70 0000 0000");
    assert_prints("      \n");
}

static void write_tek5(Task *task, void *argument)
{
    const uint8_t *header = argument;
    unsigned variant = header[0] % 16 / 4, middle = header[1] % 45 / 9, high = header[1] / 45;
    Tek5Format format = {variant, header[1] % 9U, variant == TEK5_STK ? middle : high,
                         variant == TEK5_STK ? high : middle, header[2]};
    enum { SIZE = 1000 };
    uint8_t text[SIZE] = {0x51, 0x49};
    memset(text + 2, 0x79, SIZE - 3);
    text[SIZE - 1] = 0x70;
    Tek5Token tokens[] = {{TEK5_LITERAL, 1, 0x51},  {TEK5_LITERAL, 1, 0x49},   {TEK5_LITERAL, 1, 0x79},
                          {TEK5_RECENT_COPY, 1, 0}, {TEK5_RECENT_COPY, 12, 1}, {TEK5_RECENT_COPY, 583, 3},
                          {TEK5_COPY, 400, 500},    {TEK5_LITERAL, 1, 0x70}};
    Tek5Rule rules[TEK5_MODELS];
    for (unsigned i = 0; i < TEK5_MODELS; i++)
        rules[i] = (Tek5Rule){(uint8_t)(i % 4), (uint8_t)(3 + i % 3)};
    RangeCoder coder = range_encoder(&task->scratch);
    Tek5 *tek5 = tek5_new(&task->scratch, &coder, format, rules);
    for (uint32_t i = 0, at = 0; i < COUNT_OF(tokens); at += tokens[i++].length)
        tek5_code(tek5, text, at, &tokens[i]);
    ByteVec bytes = {0};
    bytes_append(&task->scratch, &bytes, "\x05\xE2\x02\x80\xE3\xE8", 6);
    bytes_append(&task->scratch, &bytes, header, variant == TEK5_Z2 ? 3 : 2);
    range_finish(&coder, &bytes, false);
    file_sink(&file).write(&file, (OseBytes){bytes.items, bytes.count});
}

static void tek5_has_three_variants(void **state)
{
    (void)state;
    static uint8_t headers[][3] = {{0x01, 0x5D, 0}, {0x05, 0x38, 0}, {0x09, 0x00, 0x47}, {0x09, 0x6B, 0x3A}};
    char spaces[1000] = {[998] = '\n'};
    memset(spaces, ' ', 998);
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        in_task(write_tek5, headers[i]);
        assert_prints(spaces);
    }
}

static void mistakes_are_refused_with_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"11 BF", "unknown packed opcode 3F at byte 3"},
        {"11 87", "the end of a loop that was not begun at byte 3"},
        {"2 0 C40", "there is no register 40 at byte 2"},
        {"2 D6F 0", "the operand 16F is reserved at byte 2"},
        {"2 789 0", "a number has more than 32 bits at byte 2"},
        {"B5 80 2 0 0", "a vector of no instructions at byte 4"},
        {"B5 788FFFFFFFF 2 0 0", "there is no register 40 at byte 8"},
        {"B6 6 1 0", "this instruction cannot be a stepping vector at byte 3"},
        {"B5 91 6 1 0", "more than 16 nested loops at byte 4"},
        {"8D 8D", "prefix D is given twice at byte 3"},
        {"3 3", "a jump needs 2 more labels than there are at byte 2"},
        {"3 6", "there is no label -1 from here at byte 2"},
        {"4 1 E800", "a label number is out of range at byte 2"},
        {"88 1 0 0", "the element type of P01 is not known at byte 2"},
        {"88 1 2", "unknown addressing mode at byte 2"},
        {"AE 8D 3", "packed data must fill whole bytes at byte 2"},
        {"AE 6 788FFFFFFFF", "packed code expands to more than 64 MiB of data at byte 2"},
        {"51 5 788FFFFFFFF", "packed code expands to more than 2097152 instructions at byte 2"},
        {"51 2", "unknown mode 2 of an inline array at byte 2"},
        {"5 92", "API function 12 has no packed form at byte 2"},
        {"C40 5 0", "a float load takes only a constant at byte 2"},
        {"8A 5", "unknown opcode 05 at byte 2"},
        {"01", "the file ends inside a upx container at byte 3"},
        {"01 80 0000 0000 0000", "an empty container at byte 2"},
        {"01 80 0038", "a upx container copies from before its start at byte 6"},
        {"01 80 0080 BF 0000 0000", "unknown packed opcode 3F at byte 2 of the decompressed file"},
        {"02 4 1", "unknown tek5 selector 4 at byte 3"},
        {"02 0 1 31", "unknown tek5 format 31 at byte 4"},
        {"02 1 7887FFFFFFF", "the file decompresses to more than 16 MiB at byte 3"},
        {"02 1 5 FFFFFFFF", "a damaged tek5 container at byte 8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void nesting_has_a_limit(void **state)
{
    (void)state;
    file_from_nibbles(&file, "51 6 D1A4");
    for (int depth = 1; depth <= MAX_NESTED_CONTAINERS + 1; depth++) {
        static File outer;
        file_from_nibbles(&outer, "01 80");
        size_t size = file.size - SIGNATURE_SIZE;
        for (size_t at = 0; at <= size; at += 16) {
            size_t literals = size - at < 16 ? size - at : 16;
            outer.data[outer.size++] = (uint8_t)(0xFFFF0000 >> literals);
            outer.data[outer.size++] = (uint8_t)(0xFFFF0000 >> literals >> 8);
            memcpy(outer.data + outer.size, file.data + SIGNATURE_SIZE + at, literals);
            outer.size += literals;
        }
        memset(outer.data + outer.size, 0, 4);
        outer.size += 4;
        file = outer;
        if (depth <= MAX_NESTED_CONTAINERS)
            assert_prints("hi\n");
    }
    OseError error;
    assert_null(file_load(&file, &error));
    assert_non_null(strstr(error.message, "more than 8 nested containers"));
}

/* Under the sanitizers this also shows that no damage reaches memory that it should not. */
static void damage_is_refused_or_harmless(void **state)
{
    (void)state;
    OseModule *module = module_from_source(
        "LOCALLABELS(2); api_malloc_initInt(P02, T_UINT8, 9, 1); "
        "FLIMM1(64, F00, 1, 3); CNVFI(32, 64, R05, F00);"
        "for (R00 = 0; R00 != 9; R00++) { PALMEM0(32, R01, T_UINT4, P01, R00); CALL(LOCAL(0)); } api_end();"
        "beginFunc(LOCAL(0)); if (R01 > 2) { api_putStringDec('is \\1\\n', R01, 3, 1); } endFunc();"
        "DAT_SA(LOCAL(1), T_UINT4, 10); D4B(1, 2, 3, 4, 5, 6, 7, 8, 9, 0); DAT_END();");
    Dice dice = {1};
    for (OseForm form = 0; form < OSE_FORM_COUNT; form++) {
        static File whole;
        OseError error;
        OsePackOptions options = {.skips_search = true, .forms = 1U << form};
        assert_int_equal(ose_module_pack(module, &options, file_sink(&whole), NULL, &error), OSE_OK);
        size_t refusals = 0, trials = whole.size + 500;
        for (size_t trial = 0; trial < trials; trial++) {
            memcpy(file.data, whole.data, whole.size);
            file.size = trial < whole.size ? trial : whole.size;
            for (uint32_t flips = trial < whole.size ? 0 : 1 + roll(&dice, 3); flips > 0; flips--)
                file.data[2 + roll(&dice, (uint32_t)whole.size - 2)] ^= 1U << roll(&dice, 8);
            OseModule *damaged = file_load(&file, &error);
            refusals += damaged == NULL;
            assert_true(damaged != NULL || strstr(error.message, " at byte ") != NULL);
            ose_module_free(damaged);
        }
        assert_in_range(refusals, trials / 4, trials);
    }
    ose_module_free(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(packed_code_means_what_it_says),
                                       cmocka_unit_test(upx_copies_and_ends),
                                       cmocka_unit_test(tek5_has_three_variants),
                                       cmocka_unit_test(mistakes_are_refused_with_their_place),
                                       cmocka_unit_test(nesting_has_a_limit),
                                       cmocka_unit_test(damage_is_refused_or_harmless)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
