/* bytecode_test.c - hh4 numbers, the writer, and each reason to refuse back-end code. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bytecode/stream.h"
#include "support/dice.h"
#include "support/program_files.h"
#include "support/random_outcome.h"
#include "support/testing.h"

static File file, other;

static void numbers_are_read_by_their_form(void **state)
{
    (void)state;
    static const struct {
        const char *nibbles;
        uint32_t payload;
        int32_t value;
    } cases[] = {{"3", 3, 3},           {"4", 4, -4},           {"84", 4, 4},
                 {"BF", 63, -1},        {"DFF", 511, -1},       {"C2A", 42, 42},
                 {"E800", 2048, -2048}, {"718", 8, -8},         {"70", 0, 0},
                 {"FF7F2F1", 241, -15}, {"771212", 0x12, 0x12}, {"78880000000", 0x80000000, INT32_MIN}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_from_nibbles(&file, cases[i].nibbles);
        NibbleReader reader =
            nibble_reader((OseBytes){file.data + SIGNATURE_SIZE, file.size - SIGNATURE_SIZE});
        Number number = read_number(&reader);
        assert_int_equal(number.payload, cases[i].payload);
        assert_int_equal(number_signed(number), cases[i].value);
        assert_int_equal(reader.at, strlen(cases[i].nibbles));
    }
}

static void write_numbers(Task *task, void *argument)
{
    (void)argument;
    Dice dice = {1};
    for (int i = 0; i < 20000; i++) {
        int32_t value = (int32_t)roll(&dice, UINT32_MAX) >> roll(&dice, 32);
        Number as_signed = signed_number(value), as_unsigned = unsigned_number((uint32_t)value);
        NibbleWriter writer = {.arena = &task->scratch};
        write_number(&writer, as_signed);
        write_number(&writer, as_unsigned);
        assert_int_equal(writer.count, number_nibbles(as_signed) + number_nibbles(as_unsigned));
        NibbleReader reader = {.bytes = writer.bytes.items, .count = writer.count};
        assert_int_equal(number_signed(read_number(&reader)), value);
        assert_int_equal(read_number(&reader).payload, (uint32_t)value);
    }
}

static void numbers_round_trip(void **state)
{
    (void)state;
    in_task(write_numbers, NULL);
}

static void write_long_blocks(Task *task, void *argument)
{
    (void)argument;
    enum { LENGTH = 5003 };
    Dice dice = {2};
    for (unsigned type = T_SINT8; is_narrow_type(type); type++) {
        int32_t *cells = ARENA_ARRAY(&task->scratch, int32_t, LENGTH),
                *again = ARENA_ARRAY(&task->scratch, int32_t, LENGTH);
        for (size_t i = 0; i < LENGTH; i++)
            cell_store(cells, type, i, cell_wrap(type, (int32_t)roll(&dice, UINT32_MAX)));
        NibbleWriter writer = {.arena = &task->scratch};
        write_raw(&writer, 0, type % 3);
        write_cells(&writer, type, cells, LENGTH);
        NibbleReader reader = {.bytes = writer.bytes.items, .count = writer.count, .at = type % 3};
        read_cells(&reader, type, again, LENGTH);
        assert_int_equal(reader.at, writer.count);
        assert_memory_equal(again, cells, LENGTH * sizeof *cells);
    }
}

static void long_blocks_round_trip(void **state)
{
    (void)state;
    in_task(write_long_blocks, NULL);
}

static void mistakes_are_refused_with_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "the file ends after its signature at byte 2"},
        {"04 00", "unknown container 04 at byte 2"},
        {"00", "the file ends before its first instruction at byte 3"},
        {"00 0 F", "the file ends inside an instruction at byte 3"},
        {"00 00 2 1", "the file ends inside an instruction at byte 4"},
        {"00 00 5 0", "unknown opcode 05 at byte 4"},
        {"00 2 789 000000000 0 A0", "a number has more than 32 bits at byte 3"},
        {"00 2 0 C40 A0 0", "the integer register of LIMM is 64, not 0 to 63 at byte 3"},
        {"00 2 0 0 D01", "the width of LIMM is 257, not 0 to 256 at byte 3"},
        {"00 90 0 0 BF A0", "OR cannot have integer register 3F as its destination at byte 3"},
        {"00 93 0 1 2 A0 0", "the second operand of SBX must be R3F at byte 3"},
        {"00 9E BF 1 0", "PCP cannot have pointer register 3F as its source at byte 3"},
        {"00 88 1 3 1 0 A0", "the reserved operand of LMEM is 1, not 0 at byte 3"},
        {"00 88 1 1 0 0 A0", "LMEM cannot access elements of T_VPTR at byte 3"},
        {"00 C50 0 0 0 90", "the float width of FADD is 16, not 0, 32 or 64 at byte 3"},
        {"00 C40 4 0 0 A0", "the constant mode of FLIMM is 4, not 0 to 3 at byte 3"},
        {"00 C40 1 1 0 0 A0 0", "the fraction of FLIMM has the divisor 0 at byte 3"},
        {"00 BC B1 A0 0 0 0 0", "the count of saved integers of ENTER is 49, not 0 to 48 at byte 3"},
        {"00 1 0 4 0", "the label kind of LB is 4, not 0 to 3 at byte 3"},
        {"00 1 0 0 F 1 0 0 0", "label 0 is defined twice at byte 4"},
        {"00 3 5 BF", "label 5 is not defined at byte 3"},
        {"00 3 0 1 1 0 0", "a pointer to label 0, which is only for jumps at byte 3"},
        {"00 3 0 BF 1 0 1 AE 3 0 0", "a jump to label 0, which names data at byte 3"},
        {"00 4 0", "CND has no instruction after it at byte 3"},
        {"00 4 0 0 0", "CND cannot come before NOP at byte 3"},
        {"00 4 0 1 0 0 0", "CND cannot come before LB at byte 3"},
        {"00 AE 3 788 80000000", "the file ends inside a DATA of 2147483648 elements at byte 3"},
        {"00 CFE 0 788 80000000 0", "the file ends inside a remark of 2147483648 arguments at byte 3"},
        {"00 AF 90 0 0", "unknown prefix 2F-10 at byte 3"},
        {"00 AF 0 AF 0 0 0", "prefix 2F-0 is given twice at byte 3"},
        {"00 AF 0 2 0 0 A0", "LIMM cannot take prefix 2F-0 at byte 3"},
        {"00 AF 0 AF 1 88 1 3 0 0 A0", "LMEM can take only one prefix at byte 3"},
        {"00 0 AF 0", "the file ends inside an instruction at byte 3"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

/* The blocks are labelled FFFFFFFF, 4096 and 7, and a line record leaves label 1 a code label. */
static void data_is_preloaded_by_label_number(void **state)
{
    (void)state;
    OseError error;
    file_from_nibbles(
        &file, "00 1 788FFFFFFFF 1 AE 3 0  1 741000 1 CFE 0 0 AE 3 0  1 1 1 CFD 1 0 AE 3 0  1 87 1 AE 3 0");
    Module *module = file_load(&file, &error);
    assert_non_null(module);
    assert_memory_equal(module->preloaded, ((uint32_t[]){3, 1, 0, NO_INDEX}), sizeof module->preloaded);
    assert_int_equal(module->labels.items[2].block, NO_INDEX);
    ose_module_free(module);
}

static void both_layouts_round_trip(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 100; seed++) {
        RandomProgram program = random_program(seed);
        OseModule *module = random_module_load(&program.main, "random.ask");
        OseError error;
        assert_int_equal(ose_module_write(module, file_sink(&file), &error), OSE_OK);
        assert_int_equal(
            (seed % 2 ? ose_module_write_aligned : ose_module_write)(module, file_sink(&other), &error),
            OSE_OK);
        OseModule *again = file_load(&other, &error);
        assert_non_null(again);
        assert_int_equal(again->code.count, module->code.count);
        assert_int_equal(ose_module_write(again, file_sink(&other), &error), OSE_OK);
        assert_int_equal(other.size, file.size);
        assert_memory_equal(other.data, file.data, file.size);
        ose_module_free(again);
        ose_module_free(module);
        random_program_free(&program);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_are_read_by_their_form),
                                       cmocka_unit_test(numbers_round_trip),
                                       cmocka_unit_test(long_blocks_round_trip),
                                       cmocka_unit_test(mistakes_are_refused_with_their_place),
                                       cmocka_unit_test(data_is_preloaded_by_label_number),
                                       cmocka_unit_test(both_layouts_round_trip)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
