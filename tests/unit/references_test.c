/* references_test.c - the machine and API references list all that the tables have, by number. */
#include <stdlib.h>
#include <string.h>

#include "bytecode/api_table.h"
#include "bytecode/instruction.h"
#include "bytecode/types.h"
#include "support/testing.h"

PRINTF_LIKE(2) static void assert_listed(const char *path, const char *format, ...)
{
    size_t size;
    char *page = read_path(path, &size);
    char entry[64];
    va_list values;
    va_start(values, format);
    vsnprintf(entry, sizeof entry, format, values);
    va_end(values);
    bool is_listed = strstr(page, entry) != NULL;
    free(page);
    if (!is_listed)
        fail_msg("%s lacks \"%s\"", path, entry);
}

static void every_instruction_and_type_is_listed(void **state)
{
    (void)state;
    for (Op op = 0; op < OP_COUNT; op++)
        assert_listed("../docs/machine.md", " %02X `%s`", (unsigned)op_table[op].opcode, op_names[op]);
    for (ElementType type = T_VPTR; type < TYPE_COUNT; type++)
        assert_listed("../docs/machine.md", " %02X `%s`", (unsigned)type, type_table[type].name);
}

static void every_api_function_is_listed(void **state)
{
    (void)state;
#define AS_LISTED(NAME, name, number, ...) number,
    static const unsigned numbers[] = {API_FUNCTIONS(AS_LISTED)};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        assert_listed(api_is_junk(numbers[i]) ? "../docs/rev1.md" : "../docs/api.md", "\n| 0x%02X | ",
                      numbers[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_and_type_is_listed),
        cmocka_unit_test(every_api_function_is_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
