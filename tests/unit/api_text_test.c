/* api_text_test.c - the codes and number formats of putString and drawString. */
#include <string.h>

#include "base/memory.h"
#include "runtime/api_text.h"
#include "support/testing.h"

#define CELLS(literal) literal, sizeof(literal) - 1

static const struct {
    const char *cells;
    size_t length;
    int32_t numbers[4];
    const char *expected; /* NULL for an error */
} cases[] = {
    {CELLS("a\0b\x7F\t\xE3\x10\x1B"),
     {0},
     "ab\t\xE3"
     "0B"},
    {CELLS("a\3b\4"), {0}, "aaabbbb"},
    {CELLS("\3x"), {0}, "  x"},
    {CELLS("a\5\1"), {0}, "aaaaa"},
    {CELLS("abc\6\2\3"), {0}, "abcabcab"},
    {CELLS("ab\6\0\2-\3"), {0}, "ababa-a-"},
    {CELLS("a\6\0\3"), {0}, "a  a"},
    {CELLS("\2"), {0}, NULL},
    {CELLS("a\5"), {0}, NULL},
    {CELLS("a\6\1"), {0}, NULL},
    {CELLS("a\6\1\0"), {0}, NULL},
    {CELLS("\1"), {10, 5, 0, -42}, "  -42"},
    {CELLS("\1"), {10, 5, 1, -42}, "-42"},
    {CELLS("\1"), {10, 5, 2, -42}, "-0042"},
    {CELLS("\1"), {10, 5, 3, 42}, "00042"},
    {CELLS("\1"), {10, 5, 8, 42}, "  +42"},
    {CELLS("\1"), {10, 3, 8, 0}, "  0"},
    {CELLS("\1"), {10, 3, 1, 10005}, "005"},
    {CELLS("\1"), {10, 3, 0, -123}, "-23"},
    {CELLS("\1"), {0, 4, 2, 255}, "00FF"},
    {CELLS("\1"), {-1, 12, 1, INT32_MIN}, "-2147483648"},
    {CELLS("\1"), {16, 9, 4, -1}, " FFFFFFFF"},
    {CELLS("\1"), {10, 12, 13, -1}, "+4294967295"},
    {CELLS("\1"), {1, 3, 0, 7}, "000"},
    {CELLS("[\1]"), {10, 0, 0, -7}, "[]"},
    {CELLS("\1"), {10, -1, 0, 7}, NULL},
    {CELLS("\1"), {10, INT32_MAX, 0, 7}, NULL},
    {CELLS("\1"), {17, 1, 0, 7}, NULL},
    {CELLS("\1"), {-2, 1, 0, 7}, NULL},
    {CELLS("\1\1"), {10, 1, 0, 7}, NULL},
    {CELLS("\1\0"), {10, MAX_EXPANDED_TEXT, 0, 7}, NULL},
    {CELLS("\1\3"), {10, MAX_EXPANDED_TEXT - 1, 0, 7}, NULL},
};

static void templates_expand_or_are_refused(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ExpandedText text;
        const char *expected = cases[i].expected;
        const char *problem =
            text_expand((TextTemplate){cases[i].cells, false, cases[i].length, cases[i].numbers, 4}, &text);
        if ((problem == NULL) != (expected != NULL))
            fail_msg("case %zu: %s", i, problem == NULL ? "accepted" : problem);
        if (expected != NULL &&
            (text.size != strlen(expected) || memcmp(text.bytes, expected, text.size) != 0))
            fail_msg("case %zu gave '%.*s'", i, (int)text.size, (const char *)text.bytes);
    }
}

static void wide_cells_may_fill_the_buffer_exactly(void **state)
{
    (void)state;
    static const int32_t cells[] = {0x7701, -256 + 'x'};
    static const int32_t numbers[] = {10, MAX_EXPANDED_TEXT - 1, 0, 7};
    ExpandedText text;
    assert_null(text_expand((TextTemplate){cells, true, 2, numbers, 4}, &text));
    assert_int_equal(text.size, MAX_EXPANDED_TEXT);
    assert_memory_equal(text.bytes + text.size - 3, " 7x", 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(templates_expand_or_are_refused),
        cmocka_unit_test(wide_cells_may_fill_the_buffer_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
