/* engines_test.c - random programs do the same in every engine, whichever passes are on.
 *
 * The reference is the interpreter with every pass off.
 *
 *   OSE_SEEDS=1000-99999 engines_test      tries other seeds
 *   engines_test 1234 > random.ask         prints one seed's program, and how to run it */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "support/random_outcome.h"

enum {
    USUAL_SEEDS = 400,
    SEEDS_FOR_THE_MIX = 1000,
    PASS_BITS = 32,
    PASSES_PER_SEED = 4, /* each seed switches off a few, one at a time, and the next seed the next few */
    MOST_FAILURES = 10,
    SECONDS_FOR_A_HANG = 120,
    TRAP_KINDS = OSE_TRAP_UNINITIALISED + 1
};

/* Says which run it was, should it crash or hang. */
static char current_run[128];

static void report_current_run(void)
{
    ssize_t written = write(STDERR_FILENO, current_run, strlen(current_run));
    (void)written;
}

static void end_hung_run(int signal_number)
{
    report_current_run();
    _exit(128 + signal_number);
}

static int report_unfinished_run(void **state)
{
    (void)state;
    alarm(0);
    report_current_run();
    return 0;
}

typedef struct {
    uint32_t seed;
    RandomProgram program;
    OseModule *module;
    RandomOutcome expected;
} Trial;

static RandomOutcome run(const Trial *trial, OseEngine engine, int level, uint32_t passes_off)
{
    snprintf(current_run, sizeof current_run, "seed %u, %s, level %d, passes off 0x%X\n",
             (unsigned)trial->seed, engine == OSE_ENGINE_JIT ? "jit" : "interp", level, (unsigned)passes_off);
    OseCompileOptions options = {
        .engine = engine, .level = level, .max_frames = trial->program.max_frames, .passes_off = passes_off};
    return random_program_run(trial->module, options);
}

static Trial start_trial(uint32_t seed)
{
    alarm(SECONDS_FOR_A_HANG);
    snprintf(current_run, sizeof current_run, "seed %u, loading\n", (unsigned)seed);
    Trial trial = {.seed = seed, .program = random_program(seed)};
    trial.module = random_program_load(&trial.program);
    trial.expected = run(&trial, OSE_ENGINE_INTERP, 2, UINT32_MAX);
    return trial;
}

static void end_trial(Trial *trial)
{
    ose_module_free(trial->module);
    free(trial->program.source);
    current_run[0] = '\0';
}

static void print_outcome(const char *title, const RandomOutcome *outcome)
{
    print_error("  %s: status %d, %zu bytes of output; %s\n", title, (int)outcome->exit_status,
                outcome->output.size, outcome->trap == OSE_TRAP_NONE ? "no trap" : outcome->report);
}

static bool agrees(const Trial *trial, OseEngine engine, int level, uint32_t passes_off)
{
    RandomOutcome outcome = run(trial, engine, level, passes_off);
    const char *difference = random_outcome_difference(&trial->expected, &outcome);
    if (difference == NULL)
        return true;
    print_error("wrong %s: %s", difference, current_run);
    print_outcome("expected", &trial->expected);
    print_outcome("got", &outcome);
    for (int bit = 0; bit < PASS_BITS; bit++) {
        outcome = run(trial, engine, level, passes_off | 1U << bit);
        if (random_outcome_difference(&trial->expected, &outcome) == NULL)
            print_error("  right with pass 1 << %d off\n", bit);
    }
    return false;
}

static bool engine_agrees(const Trial *trial, OseEngine engine)
{
    uint32_t some_passes = trial->seed * 0x9E3779B1U;
    if (!agrees(trial, engine, 2, 0) || !agrees(trial, engine, 2, some_passes ^ some_passes >> 16))
        return false;
    if (engine == OSE_ENGINE_JIT && !agrees(trial, engine, 2, UINT32_MAX))
        return false;
    for (uint32_t i = 0; i < PASSES_PER_SEED; i++)
        if (!agrees(trial, engine, 2, 1U << (trial->seed * PASSES_PER_SEED + i) % PASS_BITS))
            return false;
    bool can_be_trusted = trial->expected.trap == OSE_TRAP_NONE && !trial->program.reads_leftovers;
    return !can_be_trusted || agrees(trial, engine, 5, 0);
}

static void engines_agree(void **state)
{
    (void)state;
    unsigned long first = 0;
    unsigned long last = USUAL_SEEDS - 1;
    const char *range = getenv("OSE_SEEDS");
    if (range != NULL) {
        char *end;
        first = strtoul(range, &end, 10);
        last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        if (*end != '\0' || last < first || last >= UINT32_MAX)
            fail_msg("OSE_SEEDS must be SEED or FIRST-LAST");
    }

    int failures = 0;
    for (uint32_t seed = (uint32_t)first; seed <= last && failures < MOST_FAILURES; seed++) {
        Trial trial = start_trial(seed);
        failures += !engine_agrees(&trial, OSE_ENGINE_INTERP) || !engine_agrees(&trial, OSE_ENGINE_JIT);
        end_trial(&trial);
    }
    assert_int_equal(failures, 0);
}

/* Agreement would mean little if most programs trapped at once, or none did. */
static void half_end_and_the_rest_trap_late_in_every_way(void **state)
{
    (void)state;
    int counts[TRAP_KINDS] = {0};
    int early_traps = 0;
    for (uint32_t seed = 0; seed < SEEDS_FOR_THE_MIX; seed++) {
        Trial trial = start_trial(seed);
        counts[trial.expected.trap]++;
        bool is_early =
            trial.expected.trap != OSE_TRAP_NONE && trial.expected.line < trial.program.first_faulty_line;
        if (is_early && trial.expected.trap != OSE_TRAP_STACK_OVERFLOW && early_traps++ < MOST_FAILURES)
            print_message("seed %u traps early: %s\n", (unsigned)seed, trial.expected.report);
        end_trial(&trial);
    }
    assert_in_range(counts[OSE_TRAP_NONE], SEEDS_FOR_THE_MIX * 4 / 10, SEEDS_FOR_THE_MIX * 6 / 10);
    assert_int_equal(early_traps, 0);
    for (int kind = 0; kind < TRAP_KINDS; kind++)
        if (counts[kind] == 0)
            fail_msg("no program has a trap of kind %d", kind);
}

static int print_program(uint32_t seed)
{
    RandomProgram program = random_program(seed);
    printf("%s\n// Seed %u. The test runs it with max_frames %u (--max-frames), much like this:\n"
           "//   echo '%.*s' > in.txt; osecpu --headless --seed 0 random.ask in.txt out.txt < in.txt\n",
           program.source, (unsigned)seed, (unsigned)program.max_frames,
           (int)strlen(RANDOM_PROGRAM_INPUT) - 1, RANDOM_PROGRAM_INPUT);
    free(program.source);
    return EXIT_SUCCESS;
}

int main(int count, char **arguments)
{
    if (count > 1)
        return print_program((uint32_t)strtoul(arguments[1], NULL, 10));
    signal(SIGALRM, end_hung_run);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(half_end_and_the_rest_trap_late_in_every_way, report_unfinished_run),
        cmocka_unit_test_teardown(engines_agree, report_unfinished_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
