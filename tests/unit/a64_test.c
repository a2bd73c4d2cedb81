/* a64_test.c - the AArch64 encoder against Capstone, on any host: every form, every immediate, and jumps. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <capstone.h>

#include "jit/a64/emitter.h"
#include "support/dice.h"
#include "support/testing.h"

typedef struct {
    csh capstone;
    Arena *arena;
    Dice dice;
    bool is_checked[A64_MNEMONIC_COUNT];
} Bench;

/* Writes each whole number in decimal, as the bits that it has in a register of this size. */
static void respell(const char *text, unsigned size, char *out, size_t room)
{
    size_t length = 0;
    for (const char *at = text; *at != '\0';) {
        char *end = NULL;
        uint64_t value = *at == '#' ? strtoull(at + 1, &end, 0) : 0;
        if (end == NULL || *end == '.') {
            out[length++] = *at++;
            continue;
        }
        length +=
            (size_t)snprintf(out + length, room - length, "#%" PRIu64, size == 4 ? (uint32_t)value : value);
        at = end;
    }
    out[length] = '\0';
}

/* Capstone may prefer MOV with the whole value for these. */
static void print_as_move(Text *text, const A64Instruction *instruction)
{
    const A64Operand *to = instruction->operands, *number = to + (instruction->mnemonic == A64_ORR ? 2 : 1);
    uint64_t value = (uint64_t)number->value << number->amount;
    a64_print(text,
              &(A64Instruction){
                  A64_MOV, {*to, immediate((int64_t)(instruction->mnemonic == A64_MOVN ? ~value : value))}});
}

static void check(Bench *bench, A64Instruction instruction)
{
    ArenaMark mark = arena_mark(bench->arena);
    Code code = {.arena = bench->arena};
    Text listed = {.arena = bench->arena}, read = {.arena = bench->arena};
    a64_encode(&code, &instruction);
    cs_insn *decoded;
    if (cs_disasm(bench->capstone, code.bytes.items, code.bytes.count, 0, 1, &decoded) != 1) {
        a64_print(&listed, &instruction);
        fail_msg("Capstone cannot decode %s", text_string(&listed));
    }
    bool is_move = strcmp(decoded->mnemonic, "mov") == 0 && strchr(decoded->op_str, '#') != NULL;
    (is_move ? print_as_move : a64_print)(&listed, &instruction);
    text_printf(&read, "%s%s%s", decoded->mnemonic, decoded->op_str[0] != '\0' ? " " : "", decoded->op_str);

    char ours[200], theirs[200];
    respell(text_string(&listed), instruction.operands[0].size, ours, sizeof ours);
    respell(text_string(&read), instruction.operands[0].size, theirs, sizeof theirs);
    assert_string_equal(ours, theirs);
    cs_free(decoded, 1);
    arena_rewind(bench->arena, mark);
    bench->is_checked[instruction.mnemonic] = true;
}

/* A letter for each operand:
 *   r v    an integer or float register of the row's size; w x s d are of a fixed size; z may be ZR
 *   P      SP       h H  a register with a shift; H may rotate       e  an extended one
 *   + & 6  an arithmetic immediate, a logical one, 16 bits          0  zero       c  a condition
 *   1 f    a count of bits; a field's lowest bit and width          l  a distance
 *   [ p    the address of a cell of the row's size, or of a pair */
typedef struct {
    A64Mnemonic first, last;
    const char *sizes;
    const char *forms;
} Row;

static const Row rows[] = {
    {A64_ADD, A64_SUBS, "48", "rr+ rrz rrh"},
    {A64_ADD, A64_ADD, "8", "PP+ rP+ Pr+ rre"},
    {A64_CMN, A64_CMP, "48", "r+ rz rh"},
    {A64_NEG, A64_NEG, "48", "rr"},
    {A64_AND, A64_EOR, "48", "rr& rrz rrH"},
    {A64_TST, A64_TST, "48", "r& rz"},
    {A64_MOV, A64_MVN, "48", "rr"},
    {A64_MOVN, A64_MOVK, "48", "r6"},
    {A64_LSL, A64_ROR, "48", "rrr"},
    {A64_LSL_BY, A64_ROR_BY, "48", "rr1"},
    {A64_UBFX, A64_UBFX, "48", "rrf"},
    {A64_SXTW, A64_SXTW, "8", "xw"},
    {A64_MUL, A64_MUL, "48", "rrr"},
    {A64_MADD, A64_MSUB, "48", "rrrr"},
    {A64_SMULH, A64_SMULH, "8", "rrr"},
    {A64_SDIV, A64_SDIV, "48", "rrr"},
    {A64_CSEL, A64_CSEL, "48", "rzzc"},
    {A64_CSET, A64_CSETM, "48", "rc"},
    {A64_FADD, A64_FDIV, "48", "vvv"},
    {A64_FSQRT, A64_FMOV, "48", "vv"},
    {A64_FMOV_TO_FLOAT, A64_FMOV_TO_FLOAT, "48", "vz"},
    {A64_FMOV_TO_BITS, A64_FMOV_TO_BITS, "48", "rv"},
    {A64_FCVT, A64_FCVT, "8", "sd ds"},
    {A64_SCVTF, A64_SCVTF, "48", "vw vx"},
    {A64_FCVTZS, A64_FCVTZS, "48", "wv xv"},
    {A64_FCMP, A64_FCMP, "48", "vv v0"},
    {A64_FCSEL, A64_FCSEL, "48", "vvvc"},
    {A64_STR, A64_LDR, "48", "z[ v["},
    {A64_STR, A64_LDRS, "12", "w["},
    {A64_LDRS, A64_LDRS, "124", "x["},
    {A64_STP, A64_LDP, "8", "rrp vvp"},
    {A64_LDR_NEARBY, A64_ADR, "8", "rl"},
    {A64_BR, A64_BLR, "8", "r"},
    {A64_RET, A64_RET, "8", "-"},
};

enum { TRIES = 200 };

static A64Operand make_address(Dice *dice, unsigned size)
{
    unsigned base = roll(dice, 8) == 0 ? SP : roll(dice, ZR);
    int64_t edges[] = {0, size, 4095 * (int64_t)size, -256, -1, 255, size * (int64_t)roll(dice, 4096)};
    return roll(dice, 3) == 0 ? element_of(size, base, roll(dice, ZR), roll(dice, 2))
                              : field_of(size, base, edges[roll(dice, COUNT_OF(edges))]);
}

static A64Operand make_operand(Dice *dice, char kind, unsigned size)
{
    unsigned reg = roll(dice, ZR), bits = 8 * size;
    switch (kind) {
    case 'r': return reg_of(size, reg);
    case 'w':
    case 'x': return reg_of(kind == 'w' ? 4 : 8, reg);
    case 'z': return reg_of(size, roll(dice, 4) == 0 ? ZR : reg);
    case 'v':
    case 's':
    case 'd': return reg_of(kind == 'v' ? size : kind == 's' ? 4 : 8, V0 + roll(dice, 32));
    case 'P': return quad(SP);
    case 'h':
    case 'H': return modified(reg_of(size, reg), roll(dice, kind == 'H' ? 4 : 3), 1 + roll(dice, bits - 1));
    case 'e': return modified(reg_of(4, reg), EXTEND_UXTW + roll(dice, 2), roll(dice, 5));
    case '+': return a64_arithmetic_immediate((int64_t)(1 + roll(dice, 4095)) << 12 * roll(dice, 2));
    case '&': return a64_logical_immediate((int64_t)(BIT(1 + roll(dice, 15)) - 1) << roll(dice, 16), size);
    case '6': return modified(immediate(roll(dice, 1 << 16)), SHIFT_LSL, 16 * roll(dice, size / 2));
    case '0': return immediate(0);
    case 'c': return condition(roll(dice, CC_LE + 1));
    case '1': return immediate(1 + roll(dice, bits - 1));
    case 'f': return immediate(1 + roll(dice, bits / 2 - 1));
    case 'l': return immediate(INSTRUCTION_SIZE * ((int64_t)roll(dice, 1 << 19) - (1 << 18)));
    case 'p': return field_of(8, roll(dice, 2) == 0 ? SP : reg, 8 * ((int64_t)roll(dice, 128) - 64));
    default: return make_address(dice, size);
    }
}

static void check_form(Bench *bench, A64Mnemonic mnemonic, const char *form, unsigned size)
{
    for (int try = 0; try < TRIES; try++) {
        A64Instruction instruction = {.mnemonic = mnemonic};
        A64Operand *operands = instruction.operands;
        for (size_t i = 0; strchr(" -", form[i]) == NULL; i++)
            operands[i] = make_operand(&bench->dice, form[i], size);
        if (mnemonic == A64_UBFX)
            operands[3] = make_operand(&bench->dice, 'f', size);
        if (mnemonic != A64_LDP || operands[0].reg != operands[1].reg)
            check(bench, instruction);
    }
}

/* Each rotation of each run of ones in each period: 5,334 patterns of 64 bits, and 1,302 of 32. */
static void check_logical_immediates(Bench *bench, unsigned size)
{
    for (unsigned period = 2; period <= 8 * size; period *= 2) {
        for (unsigned choice = 0; choice < (period - 1) * period; choice++) {
            uint64_t pattern = 0;
            for (unsigned bit = 0; bit < 8 * size; bit++)
                pattern |= (uint64_t)((bit + choice) % period <= choice / period) << bit;
            A64Operand operand = a64_logical_immediate((int64_t)pattern, size);
            assert_int_equal(operand.kind, A64_IMMEDIATE);
            check(bench, (A64Instruction){A64_ORR, {reg_of(size, X1), reg_of(size, ZR), operand}});
        }
    }
    static const int64_t refused[] = {0, -1, 5, 0x1234, 0x00FF00FE, INT32_MIN + 5};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_int_equal(a64_logical_immediate(refused[i], size).kind, A64_NONE);
}

static void check_float_immediates(Bench *bench, unsigned size)
{
    unsigned accepted = 0;
    for (int steps = -64 * 256; steps <= 64 * 256; steps++) {
        A64Operand operand = a64_float_immediate(steps / 256.0);
        accepted += operand.kind != A64_NONE;
        if (operand.kind != A64_NONE)
            check(bench, (A64Instruction){A64_FMOV_NUMBER, {reg_of(size, V0 + 9), operand}});
    }
    assert_int_equal(accepted, 256);
}

static void check_all_forms(Task *task, void *argument)
{
    Bench *bench = argument;
    bench->arena = &task->scratch;
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++)
        for (A64Mnemonic mnemonic = row->first; mnemonic <= row->last; mnemonic++)
            for (const char *size = row->sizes; *size != '\0'; size++)
                for (const char *form = row->forms; *form != '\0'; form += strspn(form, " ")) {
                    check_form(bench, mnemonic, form, (unsigned)(*size - '0'));
                    form += strcspn(form, " ");
                }
    for (unsigned size = 4; size <= 8; size += 4) {
        check_logical_immediates(bench, size);
        check_float_immediates(bench, size);
    }
    for (int mnemonic = 0; mnemonic < A64_MNEMONIC_COUNT; mnemonic++)
        if (!bench->is_checked[mnemonic])
            fail_msg("mnemonic %d has no row", mnemonic);
}

/* Kinds 0 and 1 are never long. Each conditional one is followed by its opposite. */
static void emit_transfer(Code *code, unsigned kind, CodeLabel label)
{
    if (kind < 2)
        (kind == 0 ? target_jump : target_call)(code, label);
    else if (kind < 4)
        a64_jump_if(code, CC_GE ^ (kind & 1), label);
    else if (kind < 6)
        a64_jump_if_zero(code, quad(20), kind & 1, label);
    else
        a64_jump_if_bit(code, 21, 37, kind & 1, label);
}

static void expect_transfer(const cs_insn *decoded, unsigned kind, uint32_t destination)
{
    static const char *const texts[] = {"b ",         "bl ",       "b.ge ",          "b.lt ",
                                        "cbnz x20, ", "cbz x20, ", "tbz x21, #37, ", "tbnz x21, #37, "};
    char read[200], respelt[200], expected[200];
    snprintf(read, sizeof read, "%s %s", decoded->mnemonic, decoded->op_str);
    respell(read, 8, respelt, sizeof respelt);
    snprintf(expected, sizeof expected, "%s#%" PRIu32, texts[kind], destination);
    assert_string_equal(respelt, expected);
}

/* One jump over `gap` bytes and one back over them. */
static void check_transfers(Bench *bench, unsigned kind, uint32_t gap, bool are_long)
{
    ArenaMark mark = arena_mark(bench->arena);
    Code code = {.arena = bench->arena};
    CodeLabel start = code_labels(&code, 2);
    code_bind(&code, start);
    emit_transfer(&code, kind, start + 1);
    for (uint32_t done = 0; done < gap; done += INSTRUCTION_SIZE)
        code_number(&code, 0, INSTRUCTION_SIZE);
    code_bind(&code, start + 1);
    emit_transfer(&code, kind, start);
    size_t size = backend_settle(&code), each = are_long ? 2 : 1;
    assert_int_equal(size, gap + 2 * each * INSTRUCTION_SIZE);
    uint8_t *bytes = ARENA_ARRAY(bench->arena, uint8_t, size);
    backend_write(&code, bytes);

    for (unsigned n = 0; n < 2; n++) {
        uint32_t from = code.labels.items[start + n].offset, to = code.labels.items[start + 1 - n].offset;
        cs_insn *decoded;
        assert_int_equal(cs_disasm(bench->capstone, bytes + from, size - from, from, each, &decoded), each);
        if (are_long)
            expect_transfer(decoded, kind ^ 1, from + 2 * INSTRUCTION_SIZE);
        expect_transfer(decoded + are_long, are_long ? 0 : kind, to);
        cs_free(decoded, each);
    }
    arena_rewind(bench->arena, mark);
}

static void check_links(Task *task, void *argument)
{
    Bench *bench = argument;
    bench->arena = &task->scratch;
    for (unsigned kind = 0; kind < 8; kind++) {
        uint32_t reach = kind < 6 ? 1 << 20 : 1 << 15;
        check_transfers(bench, kind, 0, false);
        check_transfers(bench, kind, reach - 3 * INSTRUCTION_SIZE, false);
        check_transfers(bench, kind, reach, kind >= 2);
    }
}

static void with_capstone(void (*body)(Task *, void *))
{
    Bench bench = {.dice = {1}};
    assert_int_equal(cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &bench.capstone), CS_ERR_OK);
    in_task(body, &bench);
    cs_close(&bench.capstone);
}

static void every_form_and_immediate_decodes_to_its_listing(void **state)
{
    (void)state;
    with_capstone(check_all_forms);
}

static void jumps_reach_their_labels_from_near_and_far(void **state)
{
    (void)state;
    with_capstone(check_links);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_and_immediate_decodes_to_its_listing),
        cmocka_unit_test(jumps_reach_their_labels_from_near_and_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
