/* random_program_test.c - the generated programs are worth comparing the engines on.
 *
 * Agreement would mean little if most programs trapped at once, or none did. */
#include <string.h>

#include "support/random_outcome.h"
#include "support/testing.h"

#define LIBRARY_NAME "library.ask"

enum { SEEDS = 2000, TRAP_KINDS = OSE_TRAP_UNINITIALISED + 1 };

static RandomOutcome outcome_of(const RandomProgram *program)
{
    OseModule *module = random_module_load(&program->main, "random.ask");
    OseModule *library = random_module_load(&program->library, LIBRARY_NAME);
    OseCompileOptions options = {.engine = OSE_ENGINE_INTERP,
                                 .max_frames = program->max_frames,
                                 .libraries = &(OseLibrary){library, 2},
                                 .library_count = library != NULL};
    RandomOutcome outcome = random_program_run(module, options, (Slicing){0});
    ose_module_free(module);
    ose_module_free(library);
    return outcome;
}

static bool traps_early(const RandomProgram *program, const RandomOutcome *outcome)
{
    bool is_in_library = strncmp(outcome->report, LIBRARY_NAME, strlen(LIBRARY_NAME)) == 0;
    const RandomModule *module = is_in_library ? &program->library : &program->main;
    return outcome->trap != OSE_TRAP_NONE && outcome->trap != OSE_TRAP_STACK_OVERFLOW &&
           (outcome->line < module->first_faulty_line || program->main.first_faulty_line == UINT32_MAX);
}

static void check_endings(RandomProgram (*generate)(uint32_t), int least_percent_ending,
                          int most_percent_ending)
{
    int counts[TRAP_KINDS] = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        RandomProgram program = generate(seed);
        RandomOutcome outcome = outcome_of(&program);
        counts[outcome.trap]++;
        if (traps_early(&program, &outcome))
            fail_msg("seed %u traps early: %s", (unsigned)seed, outcome.report);
        random_program_free(&program);
    }
    assert_in_range(counts[OSE_TRAP_NONE] * 100 / SEEDS, least_percent_ending, most_percent_ending);
    for (int kind = 0; kind < TRAP_KINDS; kind++)
        if (counts[kind] == 0)
            fail_msg("no program has a trap of kind %d", kind);
}

static void half_of_the_large_end_and_the_rest_trap_late_in_every_way(void **state)
{
    (void)state;
    check_endings(random_program, 40, 60);
}

static void most_of_the_small_end_and_the_rest_trap_late_in_every_way(void **state)
{
    (void)state;
    check_endings(random_small_program, 50, 75);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_of_the_large_end_and_the_rest_trap_late_in_every_way),
        cmocka_unit_test(most_of_the_small_end_and_the_rest_trap_late_in_every_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
