/* x64_test.c - the encoder against Capstone: every form, with each register and the edges of each number. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <capstone.h>

#include "jit/emit/instructions.h"
#include "jit/x64/assembler.h"
#include "support/dice.h"
#include "support/testing.h"

typedef struct {
    csh capstone;
    Arena *arena;
    bool is_checked[X64_MNEMONIC_COUNT];
} Bench;

/* Writes Capstone's text as we list it: without "ptr", and with numbers in signed decimal. */
static void respell(const cs_insn *decoded, unsigned size, char *out, size_t room)
{
    size_t length = (size_t)snprintf(out, room, "%s%s",
                                     strcmp(decoded->mnemonic, "movabs") == 0 ? "mov" : decoded->mnemonic,
                                     decoded->op_str[0] != '\0' ? " " : "");
    for (const char *at = decoded->op_str; *at != '\0';) {
        if (strncmp(at, "ptr ", 4) == 0) {
            at += 4;
        } else if (strncmp(at, "0x", 2) == 0 || strncmp(at, "-0x", 3) == 0) {
            char *end;
            int64_t value = (int64_t)strtoull(at, &end, 16);
            if (*end == '\0' && size < 8)
                value = (int64_t)((uint64_t)value << (64 - 8 * size)) >> (64 - 8 * size);
            length +=
                (size_t)snprintf(out + length, room - length,
                                 *end != '\0' || value == (int32_t)value ? "%" PRId64 : "0x%" PRIx64, value);
            at = end;
        } else {
            out[length++] = *at++;
        }
    }
    out[length] = '\0';
}

static void check(Bench *bench, X64Instruction instruction)
{
    ArenaMark mark = arena_mark(bench->arena);
    Code code = {.arena = bench->arena};
    Text listed = {.arena = bench->arena};
    x64_encode(&code, &instruction);
    x64_print(&listed, &instruction);

    cs_insn *decoded;
    char expected[200];
    if (cs_disasm(bench->capstone, code.bytes.items, code.bytes.count, 0, 1, &decoded) != 1)
        fail_msg("Capstone cannot decode %s", text_string(&listed));
    respell(decoded, instruction.a.size == 0 ? 8 : instruction.a.size, expected, sizeof expected);
    assert_string_equal(text_string(&listed), expected);
    assert_int_equal(decoded->size, code.bytes.count);
    cs_free(decoded, 1);
    arena_rewind(bench->arena, mark);
    bench->is_checked[instruction.mnemonic] = true;
}

/* An operand's kind: r, general register; x, XMM register; m, memory; i, immediate; 1, shift count; c, CL.
 * Its size in bytes follows; s stands for each of the sizes that the row lists. */
typedef struct {
    X64Mnemonic first, last;
    const char *sizes;
    const char *forms;
} Row;

static const Row rows[] = {
    {X64_ADD, X64_CMP, "1248", "rsrs rsms msrs rsis msis"},
    {X64_TEST, X64_TEST, "148", "rsrs msrs rsis msis"},
    {X64_MOV, X64_MOV, "1248", "rsrs rsms msrs rsis msis"},
    {X64_LEA, X64_LEA, "48", "rsm8"},
    {X64_IMUL, X64_IMUL, "48", "rsrs rsms rsrsis rsmsis"},
    {X64_ROL, X64_SAR, "48", "rs1s rsc1"},
    {X64_NOT, X64_IDIV, "48", "rs ms"},
    {X64_MOVZX, X64_MOVSX, "12", "r4rs r4ms"},
    {X64_MOVSXD, X64_MOVSXD, "4", "r8rs r8ms"},
    {X64_CMOV, X64_CMOV, "48", "rsrs rsms"},
    {X64_SET, X64_SET, "1", "rs"},
    {X64_BT, X64_BT, "4", "rsrs"},
    {X64_CALL, X64_POP, "8", "rs"},
    {X64_RET, X64_CQO, "8", "-"},
    {X64_ANDPS, X64_XORPS, "8", "xsxs"},
    {X64_MOVSD, X64_MOVSD, "8", "xsms msxs"},
    {X64_MOVSS, X64_MOVSS, "4", "xsms msxs"},
    {X64_CVTSI2SD, X64_CVTSI2SS, "48", "x8rs x8ms"},
    {X64_CVTTSD2SI, X64_CVTTSD2SI, "48", "rsx8 rsm8"},
    {X64_CVTTSS2SI, X64_CVTTSS2SI, "48", "rsx4 rsm4"},
    {X64_CVTSD2SS, X64_CVTSD2SS, "8", "x4xs x4ms"},
    {X64_CVTSS2SD, X64_CVTSS2SD, "4", "x8xs x8ms"},
    {X64_MOVQ, X64_MOVQ, "8", "xsrs rsxs"},
};

enum { TRIES = 200 };

static X64Operand make_operand(Dice *dice, char kind, unsigned size, bool may_be_64_bits)
{
    static const int64_t edges[] = {0,    1,    -1,    9,      10,        127,      128,
                                    -128, -129, 32767, -32768, INT32_MAX, INT32_MIN};
    int64_t edge = edges[roll(dice, COUNT_OF(edges))];
    unsigned reg = roll(dice, 16), index = roll(dice, 20);
    switch (kind) {
    case 'r': return reg_of(size, reg);
    case 'x': return reg_of(size, XMM0 + reg);
    case 'c': return reg_of(1, RCX);
    case '1': return immediate(2 + roll(dice, 30));
    case 'i':
        if (may_be_64_bits && roll(dice, 2) == 0)
            return immediate(0x123456789A * (edge % 1000));
        return immediate(size == 1 ? (int8_t)edge : size == 2 ? (int16_t)edge : edge);
    default:
        return index == RSP || index > R15 ? field_of(size, reg, edge)
                                           : element_of(size, reg, index, roll(dice, 4), edge);
    }
}

static void check_form(Bench *bench, Dice *dice, X64Mnemonic mnemonic, const char *form, unsigned size)
{
    for (int try = 0; try < TRIES; try++) {
        X64Instruction instruction = {.mnemonic = (uint8_t)mnemonic};
        X64Operand *operands[] = {&instruction.a, &instruction.b, &instruction.c};
        for (size_t i = 0; strchr(" -", form[2 * i]) == NULL; i++)
            *operands[i] = make_operand(dice, form[2 * i],
                                        form[2 * i + 1] == 's' ? size : (unsigned)(form[2 * i + 1] - '0'),
                                        mnemonic == X64_MOV && form[0] == 'r' && size == 8);
        if (mnemonic == X64_CMOV || mnemonic == X64_SET)
            instruction.condition = (uint8_t)roll(dice, CC_ALWAYS);
        check(bench, instruction);
    }
}

static void check_row(Bench *bench, Dice *dice, Row row)
{
    for (X64Mnemonic mnemonic = row.first; mnemonic <= row.last; mnemonic++)
        for (const char *size = row.sizes; *size != '\0'; size++)
            for (const char *form = row.forms; form != NULL;
                 form = strchr(form, ' ') == NULL ? NULL : strchr(form, ' ') + 1)
                check_form(bench, dice, mnemonic, form, (unsigned)(*size - '0'));
}

static void check_all_forms(Task *task, void *argument)
{
    Bench *bench = argument;
    Dice dice = {1};
    bench->arena = &task->scratch;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        check_row(bench, &dice, rows[i]);
    for (X64Mnemonic twin = X64_ADDSD; twin <= X64_UCOMISS; twin++)
        check_row(bench, &dice, (Row){twin, twin, (twin - X64_ADDSD) % 2 == 0 ? "8" : "4", "xsxs xsms"});
    for (int mnemonic = 0; mnemonic < X64_MNEMONIC_COUNT; mnemonic++)
        if (!bench->is_checked[mnemonic])
            fail_msg("mnemonic %d has no row", mnemonic);
}

enum { LABELS = 300 };

/* Jumps of all lengths around the limit of the short form, with padding among them. */
static void check_links(Task *task, void *argument)
{
    const Bench *bench = argument;
    Dice dice = {2};
    Code code = {.arena = &task->scratch};
    CodeLabel first = code_labels(&code, LABELS), targets[LABELS];
    for (uint32_t i = 0; i < LABELS; i++) {
        targets[i] = first + (i + LABELS - 12 + roll(&dice, 25)) % LABELS;
        if (roll(&dice, 8) == 0 && i + 3 < LABELS)
            target_align(&code, first + i + 3);
        code_bind(&code, first + i);
        if (roll(&dice, 8) == 0)
            target_call(&code, targets[i]);
        else
            x64_jump(&code, roll(&dice, CC_ALWAYS + 1), targets[i]);
        for (uint32_t filler = roll(&dice, 20); filler > 0; filler--)
            x64(&code, X64_CDQ, NO_OPERAND, NO_OPERAND);
    }
    size_t size = backend_settle(&code);
    uint8_t *bytes = ARENA_ARRAY(&task->scratch, uint8_t, size);
    backend_write(&code, bytes);

    cs_insn *decoded;
    size_t count = cs_disasm(bench->capstone, bytes, size, 0, 0, &decoded);
    uint32_t transfers = 0, short_ones = 0;
    assert_int_equal(decoded[count - 1].address + decoded[count - 1].size, size);
    for (const cs_insn *each = decoded; each < decoded + count; each++) {
        if (strcmp(each->mnemonic, "cdq") == 0 || strcmp(each->mnemonic, "nop") == 0)
            continue;
        assert_int_equal(each->address, code.labels.items[first + transfers].offset);
        assert_int_equal(strtoull(each->op_str, NULL, 0), code.labels.items[targets[transfers++]].offset);
        short_ones += each->size == 2;
    }
    assert_int_equal(transfers, LABELS);
    assert_in_range(short_ones, LABELS / 4, LABELS * 3 / 4);
    cs_free(decoded, count);
}

static void with_capstone(void (*body)(Task *, void *))
{
    Bench bench = {0};
    assert_int_equal(cs_open(CS_ARCH_X86, CS_MODE_64, &bench.capstone), CS_ERR_OK);
    in_task(body, &bench);
    cs_close(&bench.capstone);
}

static void every_form_decodes_to_its_listing(void **state)
{
    (void)state;
    with_capstone(check_all_forms);
}

static void jumps_and_calls_reach_their_labels(void **state)
{
    (void)state;
    with_capstone(check_links);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_decodes_to_its_listing),
        cmocka_unit_test(jumps_and_calls_reach_their_labels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
