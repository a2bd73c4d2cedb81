/* disassemble_test.c - the listing of any valid module assembles back to the same instructions. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "bytecode/operand.h"
#include "bytecode/stream.h"
#include "support/dice.h"
#include "support/listing.h"
#include "support/testing.h"

static void compare_with_reassembly(Task *task, void *module)
{
    char *listing = listing_of(module);
    Module *again = compile_text(listing);
    OseBytes expected = module_write(module, LAYOUT_SHORTEST, &task->scratch);
    OseBytes found = module_write(again, LAYOUT_SHORTEST, &task->scratch);
    assert_int_equal(found.size, expected.size);
    assert_memory_equal(found.data, expected.data, expected.size);
    ose_module_free(again);
    free(listing);
}

static void round_trip_files(const char *pattern, OseLanguage language)
{
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (strstr(found.gl_pathv[i], ".packed.") != NULL)
            continue;
        Module *module = load_path(found.gl_pathv[i], language);
        in_task(compare_with_reassembly, module);
        ose_module_free(module);
    }
    globfree(&found);
}

static void conformance_programs_round_trip(void **state)
{
    (void)state;
    round_trip_files("conformance/*.ose", OSE_PROGRAM_FILE);
    round_trip_files("conformance/*.ask", OSE_ASKA);
    round_trip_files("../examples/*.ask", OSE_ASKA);
}

/* Numbers of every size, small ones most often. */
static uint32_t draw(Dice *dice)
{
    uint32_t bits = roll(dice, UINT32_MAX);
    return bits >> roll(dice, 32);
}

static Wide draw_wide(Dice *dice)
{
    Wide value = wide_of(-(int64_t)(draw(dice) % 2));
    for (uint32_t limb = draw(dice) % (WIDE_LIMBS + 1); limb-- > 0;)
        value.limbs[limb] ^= (uint64_t)draw(dice) << 32 | draw(dice);
    return value;
}

static void draw_operand(Instr *instr, unsigned operand, Dice *dice)
{
    Problem problem;
    int64_t value;
    do {
        uint32_t bits = draw(dice);
        value = operand == OPD_CONSTANT ? (int64_t)(int32_t)bits : bits;
    } while (!operand_check(instr, operand, value, &problem));
    operand_set(instr, operand, value);
}

static void append_random(Module *module, Op op, Dice *dice)
{
    Instr instr = {.op = op};
    for (const uint8_t *operand = op_table[op].shape->stream; *operand != OPD_END; operand++)
        draw_operand(&instr, *operand, dice);
    instr.prefixes = draw(dice) & op_table[op].prefixes;
    if (op == OP_LMEM || op == OP_SMEM)
        instr.prefixes &= -instr.prefixes;
    if (op == OP_LIMMW)
        instr.aux = module_add_wide_constant(module, draw_wide(dice));
    if (op == OP_EXPORT || op == OP_XCALL)
        instr.aux =
            module_add_symbol(module, (Symbol){"a.B_1", {draw(dice) % 9, 1, 0}, {0, 8, draw(dice) % 9}});
    if (op == OP_FLIMM) {
        uint64_t bits = (uint64_t)draw(dice) << 32 | draw(dice);
        instr.imm = instr.type == FLOAT_BINARY64 ? (int64_t)bits : (int32_t)bits;
        instr.aux = draw(dice) | 1;
    }

    if (op == OP_DATA) {
        ElementType type = T_VPTR + draw(dice) % (TYPE_COUNT - T_VPTR);
        uint32_t length = draw(dice) % 40;
        void *cells = module_append_data(module, type, length, 0);
        for (uint32_t i = 0; i < length; i++) {
            if (is_narrow_type(type))
                cell_store(cells, type, i, cell_wrap(type, (int32_t)draw(dice)));
            for (unsigned word = 0; !is_narrow_type(type) && word < type_table[type].bits / 32U; word++)
                cell_set_word(cells, type, i, word, draw(dice));
        }
    } else if (op == OP_REMARK) {
        uint32_t arguments[] = {draw(dice), draw(dice), draw(dice)};
        module_append_remark(module, (uint32_t)instr.imm, arguments, draw(dice) % 4, 0);
    } else {
        module_append(module, instr);
    }
}

static void round_trip_random_module(Task *task, void *dice)
{
    Module *module = module_new(&task->scratch, "random");
    for (Op op = 0; op < OP_COUNT; op++) {
        if (op == OP_LB || op == OP_PLIMM || op == OP_CND)
            continue;
        if (op != OP_NOP && op != OP_DATA && draw(dice) % 4 == 0)
            append_random(module, OP_CND, dice);
        append_random(module, op, dice);
    }
    append_random(module, OP_LB, dice);
    Instr label = VEC_LAST(module->code);
    module_append(module, (Instr){.op = OP_LB, .imm = label.imm ^ 1, .type = label.type});
    module_append(module, (Instr){.op = OP_PLIMM, .imm = label.imm, .d = REG_SCRATCH});
    Problem problem;
    if (!module_verify(task, module, &problem))
        fail_msg("%s", problem.cause);
    compare_with_reassembly(task, module);
}

static void random_modules_round_trip(void **state)
{
    (void)state;
    Dice dice = {1};
    for (int i = 0; i < 300; i++)
        in_task(round_trip_random_module, &dice);
}

static void a_listing_shows_source_lines_and_label_names(void **state)
{
    (void)state;
    Module *module = compile_text("again:\n  R00++; // a path: C:\\\n\ngoto again;\n");
    char *listing = listing_of(module);
    assert_string_equal(listing, "VERBATIM();\n"
                                 "LIDR(DR0, 1); // again:\n"
                                 "LB(0, 0); // again\n"
                                 "LIDR(DR0, 2); // R00++; // a path: C:\n"
                                 "    LIMM(32, R3F, 1);\n"
                                 "    ADD(32, R00, R00, R3F);\n"
                                 "LIDR(DR0, 4); // goto again;\n"
                                 "    PLIMM(P3F, 0); // again\n");
    free(listing);
    ose_module_free(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conformance_programs_round_trip),
        cmocka_unit_test(random_modules_round_trip),
        cmocka_unit_test(a_listing_shows_source_lines_and_label_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
