/* pack_test.c - packing never changes a program, and its proof of that accepts nothing false.
 *
 *   OSE_SEEDS=1000-9999 pack_test      tries other seeds */
#include <stdio.h>
#include <stdlib.h>

#include "bytecode/operand.h"
#include "pack/packer/equivalence.h"
#include "support/dice.h"
#include "support/ledger.h"
#include "support/listing.h"
#include "support/program_files.h"
#include "support/random_outcome.h"
#include "support/testing.h"

static File file, other;
static uint32_t first_seed = 0, last_seed = 19;

static OseModule *packed_copy(const OseModule *module, OsePackOptions options)
{
    OseError error;
    if (ose_module_pack(module, &options, file_sink(&file), NULL, &error) != OSE_OK)
        return NULL;
    OseModule *packed = file_load(&file, &error);
    assert_non_null(packed);
    return packed;
}

static RandomOutcome run(const OseModule *module, const OseModule *library, uint32_t max_frames)
{
    OseCompileOptions options = {.engine = OSE_ENGINE_INTERP,
                                 .max_frames = max_frames,
                                 .libraries = &(OseLibrary){library, 2},
                                 .library_count = library != NULL};
    RandomOutcome outcome = random_program_run(module, options, (Slicing){0});
    outcome.line = 0;
    outcome.report[0] = '\0';
    return outcome;
}

static const char *difference(const RandomOutcome *original, const RandomOutcome *packed)
{
    RandomOutcome allowed = *packed;
    if (original->trap == OSE_TRAP_API_ERROR && packed->trap == OSE_TRAP_RANGE_OVERFLOW)
        allowed.trap = original->trap;
    return random_outcome_difference(original, &allowed);
}

static bool has_exports(const Module *module)
{
    VEC_EACH (const Instr, instr, module->code)
        if (instr->op == OP_EXPORT)
            return true;
    return false;
}

static void random_programs_survive_every_form(void **state)
{
    (void)state;
    uint32_t proved = 0, provable = 0;
    for (uint32_t seed = first_seed; seed <= last_seed; seed++) {
        RandomProgram program = random_program(seed);
        OseModule *module = random_module_load(&program.main, "random.ask");
        OseModule *library = random_module_load(&program.library, "library.ask");
        OseModule *packed_library = library == NULL ? NULL : packed_copy(library, (OsePackOptions){0});
        provable += !has_exports(module);
        RandomOutcome expected = run(module, library, program.max_frames);
        /* The last round is for upstream. The search is slow, so a quarter of the seeds get it, in one round.
         */
        for (OseForm form = 0; form <= OSE_FORM_COUNT; form++) {
            OsePackOptions options = {.for_upstream = form == OSE_FORM_COUNT,
                                      .skips_search = form != seed % 20,
                                      .forms = form == OSE_FORM_COUNT ? 0 : 1U << form};
            OseModule *packed = packed_copy(module, options);
            assert_true(packed != NULL || form == OSE_FORM_PACKED || options.for_upstream);
            if (packed == NULL)
                continue;
            proved += form == OSE_FORM_PACKED;
            RandomOutcome outcome = run(packed, packed_library, program.max_frames);
            if (difference(&expected, &outcome) != NULL)
                fail_msg("seed %u, form %d: wrong %s", (unsigned)seed, form, difference(&expected, &outcome));
            ose_module_free(packed);
        }
        ose_module_free(packed_library);
        ose_module_free(library);
        ose_module_free(module);
        random_program_free(&program);
    }
    /* A failed proof only costs size, so nothing else would notice if many did. */
    assert_in_range(proved, provable * 9 / 10, UINT32_MAX);
}

typedef struct {
    const Module *original, *other;
    Arena arena;
    bool is_proved;
} Question;

static void prove(Task *task, void *argument)
{
    Question *question = argument;
    question->arena = arena_for(task);
    question->is_proved = modules_are_equivalent(task, &question->arena, question->original, question->other);
}

static bool is_proved(const Module *original, const Module *changed)
{
    Question question = {original, changed, .is_proved = false};
    in_task(prove, &question);
    arena_free(&question.arena);
    return question.is_proved;
}

#define READ "api_inkey(R00, 2); api_inkey(R01, 2);"
#define SHOW(reg) "api_putStringDec('\\1', " reg ", 9, 1);"
#define WITH_FUNCTION(main, body)                                                                            \
    "LOCALLABELS(1);" READ main "api_end(); beginFunc(LOCAL(0));" body "endFunc();"

static void the_proof_tells_programs_apart(void **state)
{
    (void)state;
    static const struct {
        const char *original, *same, *different;
    } cases[] = {
        {READ "R02 = R00 - R01;" SHOW("R02"), READ "R05 = R00 - R01;" SHOW("R05"),
         READ "R02 = R01 - R00;" SHOW("R02")},
        {READ "R02 = R00 * 2;" SHOW("R02"), READ "R02 = R00 + R00;" SHOW("R02"),
         READ "R02 = R00 << 2;" SHOW("R02")},
        {READ "if (R00 < 5) { api_exit(1); }", READ "if (R00 <= 4) { api_exit(1); }",
         READ "if (R00 <= 5) { api_exit(1); }"},
        {READ "R02 = R00 / R01;", READ "R03 = R00 / R01; R04 = R00 / 3;", READ},
        {"R00 = 0;" SHOW("R00"), SHOW("R00"), "R00 = 1;" SHOW("R00")},
        {"for (;;) { R00 = 0;" SHOW("R00") "R00++; }", "for (;;) {" SHOW("R01") "}",
         "for (;;) {" SHOW("R00") "R00++; }"},
        {"for (;;) { }", "for (;;) { R00++; }", ""},
        {"for (R00 = 0; R00 < 9; R00++) {" SHOW("R00") "}",
         "for (R00 = 0; R00 != 9; R00++) {" SHOW("R00") "}",
         "for (R00 = 0; R00 != 8; R00++) {" SHOW("R00") "}"},
        {"for (R00 = 0; R00 < 9; R00 += 2) { }", "for (R01 = 0; R01 <= 8; R01 += 2) { }",
         "for (R00 = 0; R00 != 9; R00 += 2) { }"},
        {"api_drawLine(0, 7, 0, 0, 639, 479);", "api_drawLine(0, -1, 0, 0, -1, -1);",
         "api_drawLine(0, 7, 0, 0, 639, 478);"},
        {"api_openWin(700, 480); api_drawLine(3, 7, 0, 0, 639, 479);",
         "api_openWin(700, 480); api_drawLine(3, 7, 0, 0, 639, -1);",
         "api_openWin(700, 480); api_drawLine(3, 7, 0, 0, -1, 479);"},
        {READ "api_drawPoint(3, 7, R00, 0);",
         READ "CP(16, R02, R00); R30 = 2; R31 = 3; R32 = 7; CP(16, R33, R02); R34 = 0; PCALL(P2F);",
         READ "CP(16, R02, R01); api_drawPoint(3, 7, R00, 0);"},
        {READ SHOW("R00"), READ "CP(32, R02, R00);" SHOW("R02"),
         READ "PREFIX(0); CP(16, R02, R00);" SHOW("R02")},
        {WITH_FUNCTION("R05 = R00; CALL(LOCAL(0));" SHOW("R05"), "R05 = 1; R25 = 1;"),
         WITH_FUNCTION("R06 = R00; CALL(LOCAL(0));" SHOW("R06"), ""),
         WITH_FUNCTION("R25 = R00; CALL(LOCAL(0));" SHOW("R25"), "R05 = 1; R25 = 1;")},
        {"LOCALLABELS(1); LMEM0(32, R00, T_UINT8, P01); DAT_SA(LOCAL(0), T_UINT8, 1); DB(1); DAT_END();",
         "LOCALLABELS(1); DAT_SA(LOCAL(0), T_UINT8, 1); DB(1); DAT_END(); PLIMM(P05, LOCAL(0));"
         "LMEM0(32, R01, T_UINT8, P05);",
         "LOCALLABELS(1); LMEM0(32, R00, T_UINT8, P01); DAT_SA(LOCAL(0), T_UINT8, 1); DB(2); DAT_END();"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OseModule *original = module_from_source(cases[i].original);
        OseModule *same = module_from_source(cases[i].same);
        OseModule *different = module_from_source(cases[i].different);
        if (!is_proved(original, same) || is_proved(original, different))
            fail_msg("case %zu", i);
        ose_module_free(original);
        ose_module_free(same);
        ose_module_free(different);
    }
}

/* Changes one operand of one instruction, and returns the result if it still loads. */
static OseModule *mutant_of(OseModule *module, Dice *dice)
{
    Instr *instr = &module->code.items[roll(dice, module->code.count)], was = *instr;
    unsigned operand = op_table[instr->op].shape->stream[roll(dice, 4)];
    int64_t value = operand_get(instr, operand) + (roll(dice, 2) == 0 ? 1 : -1);
    Problem problem;
    if (operand == OPD_END || (operand & OPD_KIND_MASK) > OPD_CONSTANT ||
        !operand_check(instr, operand, value, &problem))
        return NULL;
    operand_set(instr, operand, value);
    OseError error;
    assert_int_equal(ose_module_write(module, file_sink(&other), &error), OSE_OK);
    *instr = was;
    return file_load(&other, &error);
}

static void a_mutant_that_is_proved_equivalent_is_so(void **state)
{
    (void)state;
    uint32_t accepted = 0, rejected = 0;
    for (uint32_t seed = first_seed; seed <= last_seed; seed++) {
        RandomProgram program = random_program(seed);
        OseModule *module = random_module_load(&program.main, "random.ask");
        OseModule *packed =
            packed_copy(module, (OsePackOptions){.skips_search = true, .forms = 1 << OSE_FORM_PACKED});
        Dice dice = {seed};
        for (int trial = 0; trial < 30 && packed != NULL && program.library.source == NULL; trial++) {
            OseModule *mutant = mutant_of(packed, &dice);
            if (mutant != NULL && is_proved(module, mutant)) {
                RandomOutcome expected = run(module, NULL, program.max_frames),
                              outcome = run(mutant, NULL, program.max_frames);
                if (difference(&expected, &outcome) != NULL)
                    fail_msg("seed %u, trial %d: wrong %s", (unsigned)seed, trial,
                             difference(&expected, &outcome));
                accepted++;
            } else {
                rejected += mutant != NULL;
            }
            ose_module_free(mutant);
        }
        ose_module_free(packed);
        ose_module_free(module);
        random_program_free(&program);
    }
    assert_true(accepted > 0 && rejected > 0);
}

/* Each program packs as small as these nibbles, though perhaps in other registers. */
static void forms_are_found_without_hints(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"for (R09 = 32; R09 < 127; R09++) { api_putcharRxx(R09); }", "4 6 97 9D 0  51 4"},
        {"api_openWin(256, 256); for (R07 = 0; R07 != 256; R07++) { for (R08 = 0; R08 != 256; R08++) {"
         "R09++; api_drawPoint(3, R09, R08, R07); } } api_end();",
         "DC0 0 0  0 0 1"},
        {"api_fillRect(0, 7, 640, 480, 0, 0);", "54 0 6 6 6"},
        {"api_putString('hi'); api_end();", "51 6 D1A4"},
        {"", "F0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OseModule *module = module_from_source(cases[i][0]);
        OseModule *packed = packed_copy(module, (OsePackOptions){.for_upstream = true});
        assert_non_null(packed);
        ose_module_free(packed);
        file_from_nibbles(&other, cases[i][1]);
        assert_int_equal(file.size, other.size);
        ose_module_free(module);
    }
}

static void running_out_of_memory_leaks_nothing(void **state)
{
    (void)state;
    file_from_nibbles(&file, "6 3 1  51 6 D1A400");
    OseStatus status = OSE_NO_MEMORY;
    for (size_t allowed = 0; status != OSE_OK; allowed++) {
        Ledger ledger = {0};
        ledger_ration(&ledger, allowed);
        OseLoadOptions options = {.name = "p.ose", .allocator = LEDGER_ALLOCATOR(&ledger)};
        OseModule *module = NULL;
        OseError error;
        status = ose_module_load(file_bytes(&file), &options, &module, &error);
        if (status == OSE_OK)
            status = ose_module_pack(module, &(OsePackOptions){.skips_search = true}, file_sink(&other), NULL,
                                     &error);
        ose_module_free(module);
        assert_true(status == OSE_OK || status == OSE_NO_MEMORY);
        assert_int_equal(ledger.held, 0);
    }
}

int main(void)
{
    char *seeds = getenv("OSE_SEEDS");
    if (seeds != NULL) {
        first_seed = (uint32_t)strtoul(seeds, &seeds, 10);
        last_seed = *seeds == '-' ? (uint32_t)strtoul(seeds + 1, NULL, 10) : first_seed;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_survive_every_form),
                                       cmocka_unit_test(the_proof_tells_programs_apart),
                                       cmocka_unit_test(a_mutant_that_is_proved_equivalent_is_so),
                                       cmocka_unit_test(forms_are_found_without_hints),
                                       cmocka_unit_test(running_out_of_memory_leaks_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
