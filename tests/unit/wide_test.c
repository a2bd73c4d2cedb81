/* wide_test.c - integers of every width agree with GMP, in each engine.
 *
 * Each case is a small program whose operands come from memory or are constants. It prints its result, or
 * traps with the exact value that did not fit. */
#include <stdio.h>
#include <string.h>

#include <gmp.h>

#include "bytecode/arithmetic.h"
#include "osecpu_tools.h"
#include "support/dice.h"
#include "support/listing.h"
#include "support/running.h"
#include "support/testing.h"

enum { CASES = 3000 };

typedef struct {
    Dice dice;
    char source[2048];
    char expected[400];
    mpz_t a, b, result, scratch;
} Trial;

static void write_source(Trial *trial, const char *format, ...)
{
    size_t used = strlen(trial->source);
    va_list values;
    va_start(values, format);
    gmp_vsnprintf(trial->source + used, sizeof trial->source - used, format, values);
    va_end(values);
}

#define EXPECT(trial, ...) gmp_snprintf((trial)->expected, sizeof(trial)->expected, __VA_ARGS__)

static void wrap(Trial *trial, mpz_t value, unsigned bits, bool is_signed)
{
    mpz_fdiv_r_2exp(value, value, bits);
    if (is_signed && mpz_tstbit(value, bits - 1)) {
        mpz_ui_pow_ui(trial->scratch, 2, bits);
        mpz_sub(value, value, trial->scratch);
    }
}

static bool fits(Trial *trial, const mpz_t value, unsigned bits, bool is_signed)
{
    mpz_fdiv_q_2exp(trial->scratch, value, bits - is_signed);
    return mpz_sgn(trial->scratch) == 0 || (is_signed && mpz_cmp_si(trial->scratch, -1) == 0);
}

/* From `least` to 256, most often at the edge of a limb. */
static unsigned draw_width(Trial *trial, unsigned least)
{
    static const unsigned edges[] = {32, 33, 40, 63, 64, 64, 64, 65, 128, 129, 192, 255, 256, 256};
    unsigned width =
        roll(&trial->dice, 3) == 0 ? 1 + roll(&trial->dice, MAX_WIDTH) : PICK(&trial->dice, edges);
    return width < least ? least : width;
}

/* Long runs of equal bits reach the carries and the rare corrections of a division. */
static void draw_value(Trial *trial, mpz_t value, unsigned width)
{
    const unsigned lengths[] = {width, width, width / 2 + roll(&trial->dice, 3),
                                1 + roll(&trial->dice, width), 3};
    unsigned length = PICK(&trial->dice, lengths) + 1;
    unsigned longest_run = roll(&trial->dice, 2) == 0 ? 2 : length;
    mpz_set_ui(value, 0);
    for (unsigned at = 0; at < length;) {
        bool is_set = roll(&trial->dice, 2) == 0;
        for (unsigned end = at + 1 + roll(&trial->dice, longest_run); at < end; at++)
            (is_set ? mpz_setbit : mpz_clrbit)(value, at);
    }
    wrap(trial, value, length > width ? width : length - 1 + (length == 1), true);
}

static void write_operand(Trial *trial, unsigned reg, unsigned width, const mpz_t value)
{
    if (roll(&trial->dice, 3) == 0)
        write_source(trial, "LIMM(%u, R%02X, %Zd);\n", width, reg, value);
    else
        write_source(trial,
                     "GLB(LOCAL(%u)); DATA(T_SINT256, %Zd); PLIMM(P10, LOCAL(%u)); LMEM0(%u, R%02X, "
                     "T_SINT256, P10);\n",
                     reg, value, reg, width, reg);
}

static void start(Trial *trial)
{
    trial->source[0] = '\0';
    write_source(trial, "#include \"osecpu_ask.h\"\nLOCALLABELS(2);\n");
}

static void expect_fitted(Trial *trial, unsigned bit, bool wraps)
{
    if (wraps)
        wrap(trial, trial->result, bit, true);
    if (fits(trial, trial->result, bit, true))
        EXPECT(trial, "[%Zd]", trial->result);
    else
        EXPECT(trial, "range-overflow: %Zd does not fit in %u bit", trial->result, bit);
}

/* Prints R02, which has this width. */
static void run(Trial *trial, unsigned result_width)
{
    static const OseCompileOptions ways[] = {{.engine = OSE_ENGINE_INTERP, .passes_off = UINT32_MAX},
                                             {.engine = OSE_ENGINE_INTERP},
                                             {.engine = OSE_ENGINE_JIT}};
    write_source(trial, "SBXI(256, R03, R02, %u); api_printf(\"[%%d]\", R03);\n", result_width);
    Module *module = compile_text(trial->source);
    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        Transcript transcript = transcript_of(module, ways[way], 0);
        if (strstr(transcript.text, trial->expected) == NULL)
            fail_msg("%sshould give %s\nbut way %zu gives %s", trial->source, trial->expected, way,
                     transcript.text);
    }
    ose_module_free(module);
}

static void compute(Trial *trial, Op op, unsigned bit)
{
    static void (*const operations[OP_COUNT])(mpz_ptr, mpz_srcptr, mpz_srcptr) = {
        [OP_OR] = mpz_ior,  [OP_XOR] = mpz_xor,    [OP_AND] = mpz_and,    [OP_ADD] = mpz_add,
        [OP_SUB] = mpz_sub, [OP_DIV] = mpz_tdiv_q, [OP_MOD] = mpz_tdiv_r, [OP_MUL] = mpz_mul};
    unsigned count = (unsigned)mpz_get_ui(trial->b);
    mpz_set(trial->result, trial->a);
    if (operations[op] != NULL) {
        operations[op](trial->result, trial->a, trial->b);
    } else if (op == OP_SBX) {
        wrap(trial, trial->result, count, true);
    } else if (op == OP_SHR) {
        wrap(trial, trial->result, bit, false);
        mpz_fdiv_q_2exp(trial->result, trial->result, count);
        wrap(trial, trial->result, bit, true);
    } else {
        (op == OP_SHL ? mpz_mul_2exp : mpz_fdiv_q_2exp)(trial->result, trial->a, count);
    }
}

static void try_operation(Trial *trial)
{
    static const Op ops[] = {OP_OR,  OP_XOR, OP_AND, OP_ADD, OP_SUB, OP_MUL, OP_MUL,
                             OP_SHL, OP_SAR, OP_SHR, OP_DIV, OP_DIV, OP_MOD};
    Dice *dice = &trial->dice;
    Op op = PICK(dice, ops);
    bool shifts = is_shift(op);
    bool divides = op == OP_DIV || op == OP_MOD;
    bool wraps = roll(dice, 3) == 0, is_loose = !divides && roll(dice, 5) == 0;
    unsigned bit = draw_width(trial, 1);
    unsigned a_width = roll(dice, 2) == 0 ? bit : draw_width(trial, is_loose ? 1 : bit);
    unsigned b_width = shifts               ? draw_width(trial, 10)
                       : roll(dice, 2) == 0 ? bit
                                            : draw_width(trial, is_loose ? 1 : bit);
    draw_value(trial, trial->a, a_width);
    draw_value(trial, trial->b, b_width);
    if (shifts && roll(dice, 10) != 0)
        mpz_set_ui(trial->b, roll(dice, shift_limit(bit) + 1));
    write_operand(trial, 0, a_width, trial->a);
    write_operand(trial, 1, b_width, trial->b);
    write_source(trial, "%s%s%s(%u, R02, R00, R01);\n", wraps ? "PREFIX(0); " : "",
                 is_loose ? "PREFIX(1); " : "", op_names[op], bit);

    if (shifts && (mpz_sgn(trial->b) < 0 || mpz_cmp_ui(trial->b, shift_limit(bit)) >= 0)) {
        EXPECT(trial, "bad-shift: count %Zd is outside 0 to %u", trial->b, shift_limit(bit) - 1);
    } else if (divides && mpz_sgn(trial->b) == 0) {
        EXPECT(trial, "division-by-zero: %Zd is divided by 0", trial->a);
    } else {
        compute(trial, op, bit);
        bool wraps_unasked =
            bit == FULL_WIDTH && a_width <= FULL_WIDTH && b_width <= FULL_WIDTH && op != OP_DIV;
        expect_fitted(trial, bit, wraps || wraps_unasked);
    }
    run(trial, bit);
}

static void try_extension(Trial *trial)
{
    unsigned bit = draw_width(trial, 10), count = 1 + roll(&trial->dice, bit),
             width = draw_width(trial, count);
    draw_value(trial, trial->a, width);
    mpz_set_ui(trial->b, count);
    write_operand(trial, 0, width, trial->a);
    write_source(trial, "SBXI(%u, R02, R00, %u);\n", bit, count);
    compute(trial, OP_SBX, bit);
    expect_fitted(trial, bit, false);
    run(trial, bit);
}

static void try_comparison(Trial *trial)
{
    Dice *dice = &trial->dice;
    Op op = OP_CMPE + roll(dice, OP_TSTNZ - OP_CMPE + 1);
    unsigned bit = draw_width(trial, FULL_WIDTH), result_width = draw_width(trial, 1);
    unsigned width = roll(dice, 2) == 0 ? bit : draw_width(trial, bit);
    draw_value(trial, trial->a, width);
    draw_value(trial, trial->b, width);
    if (roll(dice, 2) == 0) {
        mpz_set(trial->b, trial->a);
        mpz_combit(trial->b, roll(dice, 2 * width));
        wrap(trial, trial->b, width, true);
    }
    write_operand(trial, 0, width, trial->a);
    write_operand(trial, 1, width, trial->b);
    if (roll(dice, 2) == 0)
        write_source(trial, "%s(%u, %u, R02, R00, R01);\n", op_names[op], result_width, bit);
    else
        write_source(trial, "LIMM(%u, R02, 0); %s(32, %u, R3F, R00, R01); CND(R3F); LIMM(%u, R02, -1);\n",
                     result_width, op_names[op], bit, result_width);
    mpz_and(trial->result, trial->a, trial->b);
    bool holds = op < OP_TSTZ ? integers_compare(op, mpz_cmp(trial->a, trial->b), 0)
                              : (mpz_sgn(trial->result) == 0) == (op == OP_TSTZ);
    EXPECT(trial, "[%d]", -holds);
    run(trial, result_width);
}

static void try_store_and_load(Trial *trial)
{
    Dice *dice = &trial->dice;
    const TypeInfo *type = &type_table[T_SINT8 + roll(dice, T_UINT256 - T_SINT8 + 1)];
    unsigned width = draw_width(trial, 1), bit = draw_width(trial, 1);
    bool masks = roll(dice, 2) == 0, wraps = roll(dice, 3) == 0;
    draw_value(trial, trial->result, roll(dice, 2) == 0 && type->bits < width ? type->bits + 1U : width);
    write_operand(trial, 0, width, trial->result);
    write_source(trial, "api_malloc(P11, %s, 1); %sSMEM0(%u, R00, %s, P11); %sLMEM0(%u, R02, %s, P11);\n",
                 type->name, masks ? "PREFIX(0); " : "", width, type->name, wraps ? "PREFIX(0); " : "", bit,
                 type->name);
    if (masks || fits(trial, trial->result, type->bits, type->is_signed)) {
        /* A narrow load takes the upper half of T_UINT32 as negative. */
        bool is_narrow = bit <= FULL_WIDTH && type->bits <= FULL_WIDTH;
        wrap(trial, trial->result, type->bits, type->is_signed || (is_narrow && type->bits == FULL_WIDTH));
        if (is_narrow && type->bits == bit) /* any value loads at its type's own width */
            return;
        expect_fitted(trial, bit, wraps);
    } else {
        EXPECT(trial, "range-overflow: %Zd does not fit in %s", trial->result, type->name);
    }
    run(trial, bit);
}

/* To the nearest number with this many significant bits, and at a tie to the even one. */
static void round_to_float(Trial *trial, mpz_t value, unsigned precision)
{
    size_t length = mpz_sizeinbase(value, 2);
    if (length <= precision)
        return;
    mp_bitcnt_t dropped = length - precision;
    bool is_tie = mpz_scan1(value, 0) == dropped - 1;
    mpz_ui_pow_ui(trial->scratch, 2, dropped - 1);
    mpz_add(value, value, trial->scratch);
    mpz_fdiv_q_2exp(value, value, dropped);
    if (is_tie)
        mpz_clrbit(value, 0);
    mpz_mul_2exp(value, value, dropped);
}

static void try_conversions(Trial *trial)
{
    unsigned width = draw_width(trial, 1), bit = draw_width(trial, 1);
    unsigned float_width = width <= 128 && roll(&trial->dice, 2) == 0 ? 32 : 64;
    draw_value(trial, trial->result, width);
    write_operand(trial, 0, width, trial->result);
    write_source(trial, "CNVIF(%u, %u, F00, R00); CNVFI(%u, %u, R02, F00);\n", float_width, width, bit,
                 float_width);
    round_to_float(trial, trial->result, float_width == 32 ? 24 : 53);
    unsigned room = bit <= FULL_WIDTH ? FULL_WIDTH : bit <= LIMB_WIDTH ? LIMB_WIDTH : MAX_WIDTH;
    if (fits(trial, trial->result, room, true))
        expect_fitted(trial, bit, false);
    else
        EXPECT(trial, "range-overflow: %.15g does not fit in %u bits", mpz_get_d(trial->result), room);
    run(trial, bit);
}

static void try_many(void (*attempt)(Trial *), unsigned count)
{
    Trial trial = {.dice = {count}};
    mpz_inits(trial.a, trial.b, trial.result, trial.scratch, NULL);
    for (unsigned i = 0; i < count; i++) {
        start(&trial);
        attempt(&trial);
    }
    mpz_clears(trial.a, trial.b, trial.result, trial.scratch, NULL);
}

#define TEST_OF(name, attempt, count)                                                                        \
    static void name(void **state)                                                                           \
    {                                                                                                        \
        (void)state;                                                                                         \
        try_many(attempt, count);                                                                            \
    }

TEST_OF(operations_agree_with_gmp, try_operation, 4 * CASES)
TEST_OF(extensions_agree_with_gmp, try_extension, CASES / 4)
TEST_OF(comparisons_agree_with_gmp, try_comparison, CASES)
TEST_OF(stores_and_loads_agree_with_gmp, try_store_and_load, CASES)
TEST_OF(conversions_agree_with_gmp, try_conversions, CASES)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_agree_with_gmp),  cmocka_unit_test(extensions_agree_with_gmp),
        cmocka_unit_test(comparisons_agree_with_gmp), cmocka_unit_test(stores_and_loads_agree_with_gmp),
        cmocka_unit_test(conversions_agree_with_gmp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
