/* rev1_test.c - what the first revision's files and source print in each engine, and how they are refused. */
#include <stdlib.h>
#include <string.h>

#include "osecpu_tools.h"
#include "pack/tek5.h"
#include "pack/unpack.h"
#include "support/dice.h"
#include "support/program_files.h"
#include "support/running.h"
#include "support/testing.h"

typedef struct {
    const char *program;  /* source, or the nibbles after the signature */
    const char *expected; /* the start of the transcript, or of the refusal */
} Case;

static File file, written;

/* Back-end code. A call needs a label of its own, of two digits. */
#define LIMM(reg, value) " 02" #reg #value
#define CALL_API(label) " 0330000000" #label " 1E3F28 0101000000" #label
#define SHOW(reg, label) " 1031" #reg "FF" LIMM(30, 0000FF00) CALL_API(label)
#define MALLOC(pointer, type, length) LIMM(38, 000000##type) LIMM(39, 000000##length) " 32" #pointer "3839"
#define LEAVE " 3D002020000000"

// clang-format off
static const Case back_end[] = {
    {"00" LIMM(01, 00000007) LIMM(3F, FFFFFFFE) "1602013F 15033F02" SHOW(02, 00) SHOW(03, 01), "-14\n12\n"},
    /* Counts are taken modulo 32, in a register or not; and the one quotient that overflows wraps. */
    {LIMM(01, 00000021) LIMM(3F, 00000003) "18023F01" LIMM(3F, FFFFFFFF) "1803013F 1A04033F" SHOW(02, 00)
     SHOW(04, 01) SHOW(01, 02),
     "6\n-2147483648\n33\n"},
    /* The guard still covers the whole shift, and the spare register is not one that the program uses. */
    {LIMM(3E, 00000005) LIMM(01, 00000022) "0400 183E3E01" SHOW(3E, 00) "043E 183E3E01" SHOW(3E, 01),
     "5\n20\n"},
    /* New arrays hold zeros, a narrow store truncates, and R3F can be stored. */
    {MALLOC(01, 03, 02) "0802000000030100" LIMM(3F, 00000141) "093F000000030100 0803000000030100" SHOW(02, 00)
     SHOW(03, 01),
     "0\n65\n"},
    /* An unwritten pointer cell is null; a stored pointer comes back, with its offset. */
    {MALLOC(01, 01, 01) "0A02000000010100 280102FF" MALLOC(03, 06, 05)
     "0E04000000060339 0B04000000010100"
     "0A02000000010100 0F02000000060203 280302FF" SHOW(01, 00) SHOW(02, 01) SHOW(03, 02),
     "-1\n5\n0\n"},
    /* Frees name no size. */
    {MALLOC(01, 06, 03) "30023839 313F3F3F 33013F3F 33013F3F", "t: trap: dead-pointer"},
    {"00 313F3F3F", "t: trap: stack-mismatch"},
    {"00 33053F3F", "t: trap: bad-free"},
    /* The program ends at its first function, which saves P1F and copies its argument. */
    {LIMM(30, 00000009) "031F00000003 033000000001 033F00000003 010100000001 031E00000003 28001E1F"
     SHOW(00, 00) "010100000003 3C002020100500 1E1F01" SHOW(05, 02) LEAVE "1E3F30",
     "9\n-1\n"},
    /* The API may be copied, its number computed, and its arguments loaded once; P2F is free. */
    {"010100000005 34 00000003 00000002 6869 033100000005 1E2F31 1E0428" LIMM(31, 00000002) LIMM(30, 0000FF00)
     LIMM(3F, 00000007) "1430303F 033000000001 1E3F04 010100000001" CALL_API(02) "0801000000032F00"
     SHOW(01, 03),
     "hihi104\n"},
    /* A return point just before a data block is still code. */
    {LIMM(30, 0000FF00) CALL_API(00) "010100000001 34 00000003 00000001 07", "0\n"},
    {"00 FE05 000000002A FE0101 1A000000", "t:42: trap: division-by-zero"},
    {LIMM(30, 0000FF4C) LIMM(3F, 00000001) "1430303F" LIMM(31, 00000000) CALL_API(00),
     "t: trap: api-error: junkApi_bitblt is not supported"},
};
// clang-format on

/* Front-end code that prints R01 in decimal, and a space. */
#define PRINT_R01 " 596 3 012000 1 4 6 8B 1 AF "

static const Case packed[] = {
    {"6 0 0 3  51 6 C3880", "ababab\n"},
    {"51 0 2 4142  51 1 1 C43  51 3 4400  51 4 C45 C46 0  51 5 0 8F224CA  51 6 9600", "ABCDEFGHIJK\n"},
    {"AE 3 2 6869  51 2 2 AF  5E743 1 AF", "hih\n"},
    {"2 1 4" PRINT_R01 "2 1 DB0" PRINT_R01 "2 1 DA8" PRINT_R01 "2 1 DA0" PRINT_R01
     "2 1 78880000000" PRINT_R01,
     "-3 256 65536 -16 -2147483568 \n"},
    {"6 1 2 6" PRINT_R01 "87" PRINT_R01, "2 1 0 -1 \n"},
    {"2 2 3  4 95 1 BF AE 8A" PRINT_R01 "96 1 AE" PRINT_R01 "97 1 2" PRINT_R01, "7 21 3 \n"},
    {"1 94 1 1  A2 1 3 0" PRINT_R01 "4 A0 1 1 3" PRINT_R01, "3 -1 \n"},
    {"4 4 1 94 1 2  94 1 1  4 4 1 94 1 2" PRINT_R01, "3 \n"},
    /* Types are left out once they are known, even of data that lies ahead. */
    {"88 1 1 0" PRINT_R01 "2 2 1  B8 1 1 2 0" PRINT_R01 "4 3 2 2  8F 1 1 2" PRINT_R01 "AE 4 3 FFFF00070009",
     "-1 9 1 \n"},
    {"2 2 1  4 B2 2 2 2  AE 3 1 07  4 8B 1 2 1 0  4 8A 3 2 0  88 1 3 3 0" PRINT_R01 "4 A8 1 3 6" PRINT_R01
     "B3 2",
     "7 0 \n"},
    /* The last function is closed by the end of the file, with its loop. */
    {"2 1 3  BE 2" PRINT_R01 "BC 6 1 0 2" PRINT_R01, "0 1 3 \n"},
    {"BF C42" PRINT_R01 "4 1 1  4 BC 0 0 0 0 0 0 0  2 1 2  4 BD", "2 \n"},
    {"8D 1 2 85 0  85 1 3  8D 1 1 0" PRINT_R01, "3 \n"},
    {"CFE 5 0 89  9A 1 0", "t:9: trap: division-by-zero"},
    {"594 3  593 DA8 1  594 3  593 DA8 2  95 1 AE" PRINT_R01, "0 \n"},
    {"5E740 2 1 2  5E743 AF AE  5E742 3  88 1 3 3 0" PRINT_R01, "file0 \n"},
    /* The zeros at the end have been trimmed. */
    {"2 2 C63  B8 1 1 2 0" PRINT_R01 "AE 3 C64 05", "0 \n"},
};

static const Case refused[] = {
    {"", "the file ends after its signature at byte 2"},
    {"00 0201000000", "the file ends inside an instruction at byte 3"},
    {"00 FE05 00", "the file ends inside an instruction at byte 3"},
    {"00 13000000", "unknown opcode 13 at byte 3"},
    {"00 1F000000", "opcode 1F (pointer cast) is not supported at byte 3"},
    {"00 00 14400000", "there is no register R40 at byte 4"},
    {"00 1E0040", "there is no register P40 at byte 3"},
    {"0800000000160100", "22 is not an element type at byte 2"},
    {"0800000000030101", "a reserved operand is 1, not 0 at byte 2"},
    {"033F00000007", "label 7 is not defined at byte 2"},
    {"0100FFFFFFFF", "the label number is 4294967295, not 0 to 2147483646 at byte 2"},
    {"00 34 00000003 7FFFFFFF 00", "the file ends inside a data block of 2147483647 elements at byte 3"},
    {"00 34 00000001 00000001", "a data block cannot hold pointers at byte 3"},
    {"00 3C004020000000", "a frame saves at most 48 registers of a kind at byte 3"},
    {LIMM(30, 0000FF08) CALL_API(00), "junkApi_jitc2 is not supported at byte 14"},
    {"21 1 598", "junkApi_bitblt is not supported at byte 3"},
    {"5 87", "there is no API call 7 at byte 2"},
    {"51 87", "there is no inline array mode 7 at byte 2"},
    {"51 0 788FFFFFFFF", "an inline array has 4294967295 elements, and the limit is 65536 at byte 2"},
    {"AE 6 78810000000", "the file ends inside a data block of 268435456 elements at byte 2"},
    {"11 87", "no loop is open at byte 3"},
    {"9C 1 1", "opcode 1C (lower pointer limit) is not supported at byte 2"},
    {"E100", "unknown opcode 100 at byte 2"},
    {"2 1 DA7", "the constant code -89 is reserved at byte 2"},
    {"2 1 789", "a number has more than 32 bits at byte 2"},
    {"3 6", "the label number is -2, not 0 to 2147483646 at byte 2"},
    {"11 88 1 1 0", "LMEM leaves out a type that no earlier instruction gives at byte 3"},
    {"F0 3 788FFFFFFFF 00", "the file decompresses to more than 16 MiB at byte 3"},
    {"F0 3 0 00", "an empty container at byte 2"},
    {"F0 3", "a damaged tek5 header at byte 3"},
};

static const Case sources[] = {
    {"int32s i:R00; do { junkApi_putchar('a' + i); i++; if (i < 3) continue; } R01 = REVISION; show(R01);",
     "abc1 \n"},
    {"int32s x:R00; x = 2; if (x) { show(x); } x = 3; if (x) { show(-x); show(~x); }", "-3 -4 \n"},
    {"LIMM(R00, 6); MULI(R01, R00, 7); CP(R02, R01); CMPGI(R03, R02, 41); SHL(R04, R00, R01);"
     "show(R02); show(R03); show(R04);",
     "42 -1 6144 \n"},
    {"LOCALLABELS(9); PLIMM(P03, 7); CMPIJNE(R00, 0, 8); CMPIJLE(R00, 0, 6); LB(0, 8); show(8); LB(0, 6);"
     "PCP(P3F, P03); show(0); LB(0, 7); show(7);",
     "7 \n"},
    {"VPtr p:P01, q:P02, r:P03; R30 = 4; junkApi_malloc(p, T_VPTR, 2); junkApi_malloc(q, T_UINT8, R30);"
     "show(R30); R00 = 1; PAPSMEM0(q, T_VPTR, p, R00); PAPLMEM0(r, T_VPTR, p, R00);"
     "R00 = 300; SMEM0PP(R00, T_UINT8, r);"
     "PDIF(R01, T_UINT8, r, q); LMEM0(R02, T_UINT8, q); LMEM0(R03, T_UINT8, r); PCMPNE(R04, p, q);"
     "show(R01); show(R02); show(R03); show(R04);",
     "4 1 44 0 -1 \n"},
    {"PLIMM(P1F, f); CALL(f); PLIMM(P02, f); PCMPE(R00, P1F, P02); show(R00);"
     "beginFunc(f); P1F = P00; junkApi_putConstString5('once'); endFunc();",
     "once-1 \n"},
    {"VPtr p:P01, q:P02, unset:P27; junkApi_malloc(p, T_VPTR, 1); PLMEM0(q, T_VPTR, p);"
     "if ((q == unset) & (p != q)) { show(1); } for (q = p; q != unset;) { PLMEM0(q, T_VPTR, q); show(2); }"
     "R00 = p == q; show(R00);",
     "1 2 0 \n"},
    {"junkApi_putchar2('a', 'b'); junkApi_putchar3(1 + 'b', 'd', 'e'); "
     "junkApi_putchar4('f', 'g', 'h', 0x169);"
     "R00 = 255; junkApi_putStringHex0('[\\1]', R00, 4, 2); junkApi_inkey(R00, 2); show(R00);"
     "jnukApi_exit(0); show(1);",
     "abcdefghi[00FF]-1 \n"},
    {"junkApi_allocBuf(P01); R00 = 7; SMEM0(R00, T_UINT8, P01); junkApi_allocBuf(P02);"
     "LMEM0(R01, T_UINT8, P02); show(R01); R30 = 0xFF04; PADDI(P31, T_UINT8, P02, 9); PCALL(P28);",
     "7 9\n"},
    {"junkApi_drawPoint(8, 0, 0, 0);", "t:2: trap: api-error: the colour format of drawing mode 0x8 is not"},
    {"junkApi_drawPoint(0, 70000, 0, 0);", "t:2: trap: api-error: the argument in R32 is 70000"},
    {"\n junkApi_bitblt(0, 1, 1, 1, 1, 0, 0, 0, 0, P01, 3, P02, 3);",
     "t:3:2: error: junkApi_bitblt is not supported"},
    {"junkApi_jitc2(R00, P01, 0, 0, 0, 0, P02);", "t:2:1: error: junkApi_jitc2 is not supported"},
    {"junkApi_frobnicate(1);", "t:2:1: error: 'junkApi_frobnicate' is not"},
    {"DB(0x1E, 1, 2);", "t:2:1: error: raw bytes of revision 1 code are not supported"},
};

static void set_file(const char *nibbles)
{
    file_from_nibbles(&file, nibbles);
    file.data[1] = REV1_SIGNATURE & 0xFF;
}

static Module *load(OseBytes input, OseLanguage language, OseError *error)
{
    Module *module = NULL;
    OseStatus status =
        ose_module_load(input, &(OseLoadOptions){.name = "t", .language = language}, &module, error);
    assert_true(status == OSE_OK || status == OSE_REFUSED);
    return module;
}

static void expect_start(const Case *test, const char *text)
{
    if (strncmp(text, test->expected, strlen(test->expected)) != 0)
        fail_msg("%s\nexpected: %s\ngot: %s", test->program, test->expected, text);
}

static void expect_run(const Case *test, const Module *module)
{
    expect_start(test, transcript_of(module, (OseCompileOptions){.engine = OSE_ENGINE_JIT}, 0).text);
    expect_start(test, transcript_of(module, (OseCompileOptions){.engine = OSE_ENGINE_INTERP}, 0).text);
}

/* The translation is an ordinary module, so it must also survive being written and read again. */
static void expect_outcome(const Case *test, OseBytes input, OseLanguage language)
{
    OseError error;
    Module *module = load(input, language, &error);
    if (module == NULL) {
        expect_start(test, error.message);
        return;
    }
    expect_run(test, module);
    assert_int_equal(ose_module_write(module, file_sink(&written), &error), OSE_OK);
    ose_module_free(module);
    module = load(file_bytes(&written), OSE_PROGRAM_FILE, &error);
    assert_non_null(module);
    expect_run(test, module);
    ose_module_free(module);
}

/* Wraps the file in tek5, with nothing but literals. */
static void compress(Task *task, void *argument)
{
    (void)argument;
    const uint8_t *body = file.data + SIGNATURE_SIZE;
    uint32_t size = (uint32_t)file.size - SIGNATURE_SIZE;
    RangeCoder coder = range_encoder(&task->scratch);
    Tek5Rule rules[TEK5_MODELS] = {{0}};
    Tek5 *tek5 = tek5_new(&task->scratch, &coder, (Tek5Format){.variant = TEK5_STK}, rules);
    for (uint32_t i = 0; i < size; i++)
        tek5_code(tek5, body, i, &(Tek5Token){TEK5_LITERAL, 1, body[i]});
    const uint8_t header[] = {0x05, 0xE1, 0xF0, (uint8_t)(0x30 | size >> 8), (uint8_t)size};
    ByteVec bytes = {0};
    bytes_append(&task->scratch, &bytes, header, sizeof header);
    range_finish(&coder, &bytes, false);
    file_sink(&file).write(&file, (OseBytes){bytes.items, bytes.count});
}

static void expect_files(const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        set_file(cases[i].program);
        expect_outcome(&cases[i], file_bytes(&file), OSE_PROGRAM_FILE);
        in_task(compress, NULL);
        expect_outcome(&cases[i], file_bytes(&file), OSE_PROGRAM_FILE);
    }
}

static void back_end_code_runs(void **state)
{
    (void)state;
    expect_files(back_end, COUNT_OF(back_end));
}

static void packed_code_runs(void **state)
{
    (void)state;
    expect_files(packed, COUNT_OF(packed));
}

static void expect_refusal(const Case *test)
{
    OseError error;
    assert_null(load(file_bytes(&file), OSE_PROGRAM_FILE, &error));
    expect_start(test, error.message + strlen("t: error: "));
}

static void bad_files_are_refused_with_their_offset(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        set_file(refused[i].program);
        expect_refusal(&refused[i]);
    }
    set_file("00 13");
    in_task(compress, NULL);
    expect_refusal(&(Case){"", "unknown opcode 13 at byte 3 of the decompressed file"});
    in_task(compress, NULL);
    expect_refusal(&(Case){"", "a container inside a container"});
}

static void a_shift_needs_a_spare_register(void **state)
{
    (void)state;
    set_file("00 18000102");
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) {
        const uint8_t load_zero[] = {0x02, reg, 0, 0, 0, 0};
        memcpy(file.data + file.size, load_zero, sizeof load_zero);
        file.size += sizeof load_zero;
    }
    expect_refusal(&(Case){"", "this SHL needs a spare integer register, but the program uses them all"});
}

static void the_dialect_is_chosen_by_its_names(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        char text[1024];
        snprintf(text, sizeof text, "#define show(r) junkApi_putStringDec('\\1 ', r, 11, 1)\n%s",
                 sources[i].program);
        expect_outcome(&sources[i], bytes_of_text(text), OSE_ASKA);
    }
}

static void the_dialect_can_be_named(void **state)
{
    (void)state;
    const char *plain = "/* int32s */ R00 = '0' + REVISION; api_putcharRxx(R00); api_putString('junkApi_x');"
                        "junkApi_fileRead(R00, P01, 1);";
    expect_outcome(&(Case){plain, "2junkApi_x"}, bytes_of_text(plain), OSE_ASKA);
    expect_outcome(&(Case){plain, "1junkApi_x"}, bytes_of_text(plain), OSE_ASKA_REV1);
    const char *clash = "Int32s int32s:R00; int32s = '0' + REVISION; api_putcharRxx(int32s);";
    expect_outcome(&(Case){clash, "2"}, bytes_of_text(clash), OSE_ASKA_REV2);
}

static void set_damaged_file(Dice *dice)
{
    set_file(roll(dice, 2) == 0 ? PICK(dice, back_end).program : PICK(dice, packed).program);
    if (roll(dice, 8) == 0)
        in_task(compress, NULL);
    for (uint32_t blows = 1 + roll(dice, 3); blows > 0; blows--)
        file.data[2 + roll(dice, (uint32_t)file.size - 2)] ^= (1 + roll(dice, 15)) << 4 * roll(dice, 2);
    if (roll(dice, 4) == 0)
        file.size = 2 + roll(dice, (uint32_t)file.size - 2);
}

/* A damaged program may loop for ever, so one that still loads is compiled but not run. */
static void damaged_files_are_refused_or_compile(void **state)
{
    (void)state;
    enum { ROUNDS = 4000 };
    unsigned loaded = 0;
    Dice dice = {1};
    for (unsigned round = 0; round < ROUNDS; round++) {
        set_damaged_file(&dice);
        OseError error;
        Module *module = load(file_bytes(&file), OSE_PROGRAM_FILE, &error);
        if (module == NULL) {
            assert_non_null(strstr(error.message, " at byte "));
            continue;
        }
        OseProgram *program;
        OseCompileOptions options = {.engine = loaded++ % 2 == 0 ? OSE_ENGINE_JIT : OSE_ENGINE_INTERP};
        assert_int_equal(ose_program_compile(module, &options, &program, &error), OSE_OK);
        ose_program_free(program);
        ose_module_free(module);
    }
    assert_in_range(loaded, ROUNDS / 10, ROUNDS * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(back_end_code_runs),
        cmocka_unit_test(packed_code_runs),
        cmocka_unit_test(bad_files_are_refused_with_their_offset),
        cmocka_unit_test(a_shift_needs_a_spare_register),
        cmocka_unit_test(the_dialect_is_chosen_by_its_names),
        cmocka_unit_test(the_dialect_can_be_named),
        cmocka_unit_test(damaged_files_are_refused_or_compile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
