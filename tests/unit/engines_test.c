/* engines_test.c - random programs do the same in every engine, whichever passes are on.
 *
 * The reference is the interpreter with every pass off.
 *
 *   OSE_SEEDS=1000-99999 engines_test      tries other seeds
 *   OSE_PASSES_OFF=0x4 engines_test        keeps some passes off throughout, to see past a fault in one
 *   engines_test 1234 > random.ask         prints one seed's program, and how to run it
 *   engines_test 1234 library              prints its library, if it has one */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/memory.h"
#include "support/random_outcome.h"

#define LIBRARY_NAME "library.ask"

enum {
    USUAL_SEEDS = 300,
    SEEDS_FOR_THE_MIX = 1000,
    PASS_BITS = 32,
    PASSES_PER_SEED = 4, /* each seed switches off a few, one at a time, and the next seed the next few */
    MOST_FAILURES = 10,
    SECONDS_FOR_A_HANG = 120,
    TRAP_KINDS = OSE_TRAP_UNINITIALISED + 1
};

/* Says which run it was, should it crash or hang. */
static char current_run[192];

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
    OseModule *library; /* or NULL */
    RandomOutcome expected;
    Slicing slicing;
} Trial;

typedef struct {
    int main, library;
} Levels;

static const Levels checked = {2, 2};

static RandomOutcome run(const Trial *trial, OseEngine engine, Levels levels, uint32_t passes_off)
{
    const char *kept_off = getenv("OSE_PASSES_OFF");
    passes_off |= kept_off == NULL ? 0 : (uint32_t)strtoul(kept_off, NULL, 0);
    snprintf(current_run, sizeof current_run,
             "seed %u, %s, levels %d and %d, passes off 0x%X, slices of %u%s, first save %u, %u resident\n",
             (unsigned)trial->seed, engine == OSE_ENGINE_JIT ? "jit" : "interp", levels.main, levels.library,
             (unsigned)passes_off, (unsigned)trial->slicing.fuel,
             trial->slicing.captures ? " with captures" : "", (unsigned)trial->slicing.first_save,
             (unsigned)trial->slicing.resident);
    OseCompileOptions options = {.engine = engine,
                                 .level = levels.main,
                                 .max_frames = trial->program.max_frames,
                                 .passes_off = passes_off,
                                 .libraries = &(OseLibrary){trial->library, levels.library},
                                 .library_count = trial->library != NULL};
    return random_program_run(trial->module, options, trial->slicing);
}

static Trial start_trial(uint32_t seed)
{
    alarm(SECONDS_FOR_A_HANG);
    snprintf(current_run, sizeof current_run, "seed %u, loading\n", (unsigned)seed);
    Trial trial = {.seed = seed, .program = random_program(seed)};
    trial.module = random_module_load(&trial.program.main, "random.ask");
    if (trial.program.library.source != NULL)
        trial.library = random_module_load(&trial.program.library, LIBRARY_NAME);
    trial.expected = run(&trial, OSE_ENGINE_INTERP, checked, UINT32_MAX);
    return trial;
}

static void end_trial(Trial *trial)
{
    ose_module_free(trial->module);
    ose_module_free(trial->library);
    random_program_free(&trial->program);
    current_run[0] = '\0';
}

static void print_outcome(const char *title, const RandomOutcome *outcome)
{
    print_error("  %s: status %d, %zu bytes of output; %s\n", title, (int)outcome->exit_status,
                outcome->output.size, outcome->trap == OSE_TRAP_NONE ? "no trap" : outcome->report);
}

static void print_difference(const char *difference, const RandomOutcome *expected,
                             const RandomOutcome *outcome)
{
    print_error("wrong %s: %s", difference, current_run);
    print_outcome("expected", expected);
    print_outcome("got", outcome);
}

static bool agrees(const Trial *trial, OseEngine engine, Levels levels, uint32_t passes_off,
                   RandomOutcome *outcome)
{
    *outcome = run(trial, engine, levels, passes_off);
    const char *difference = random_outcome_difference(&trial->expected, outcome);
    if (difference == NULL)
        return true;
    print_difference(difference, &trial->expected, outcome);
    for (int bit = 0; bit < PASS_BITS; bit++) {
        *outcome = run(trial, engine, levels, passes_off | 1U << bit);
        if (random_outcome_difference(&trial->expected, outcome) == NULL)
            print_error("  right with pass 1 << %d off\n", bit);
    }
    return false;
}

/* With the same passes, even the call stacks are the same. */
static bool both_agree(const Trial *trial, Levels levels, uint32_t passes_off)
{
    RandomOutcome interpreted;
    RandomOutcome compiled;
    if (!agrees(trial, OSE_ENGINE_INTERP, levels, passes_off, &interpreted) ||
        !agrees(trial, OSE_ENGINE_JIT, levels, passes_off, &compiled))
        return false;
    if (interpreted.stops.hash != compiled.stops.hash) {
        print_difference("stops", &interpreted, &compiled);
        return false;
    }
    if (strcmp(interpreted.report, compiled.report) == 0)
        return true;
    print_difference("report", &interpreted, &compiled);
    return false;
}

static uint32_t some_passes(const Trial *trial)
{
    uint32_t bits = trial->seed * 0x9E3779B1U;
    return bits ^ bits >> 16;
}

static bool passes_agree(const Trial *trial)
{
    if (!both_agree(trial, checked, 0) || !both_agree(trial, checked, some_passes(trial)) ||
        !both_agree(trial, checked, UINT32_MAX))
        return false;
    for (uint32_t i = 0; i < PASSES_PER_SEED; i++)
        if (!both_agree(trial, checked, 1U << (trial->seed * PASSES_PER_SEED + i) % PASS_BITS))
            return false;
    return true;
}

static bool slices_agree(Trial trial)
{
    static const uint64_t sizes[] = {1, 7, 1000};
    trial.slicing = (Slicing){.fuel = sizes[trial.seed % COUNT_OF(sizes)], .captures = true};
    if (!both_agree(&trial, checked, 0))
        return false;
    trial.slicing =
        (Slicing){.fuel = sizes[trial.seed / 2 % COUNT_OF(sizes)], .captures = trial.seed % 2 == 0};
    return both_agree(&trial, checked, some_passes(&trial));
}

/* Each seed is saved at other places, and with paging on for one in three; or else is only paged. */
static bool saved_and_paged_agree(Trial trial, Levels levels)
{
    static const uint32_t residents[] = {1, 300, 4000};
    uint32_t bits = some_passes(&trial) + (uint32_t)levels.main;
    uint32_t resident = residents[bits / 4 % COUNT_OF(residents)];
    if (bits % 4 == 0)
        trial.slicing = (Slicing){.resident = resident};
    else
        trial.slicing = (Slicing){.fuel = 1 + bits / 16 % 20,
                                  .first_save = 1 + bits / 512 % 5,
                                  .resident = bits % 4 == 1 ? resident : 0};
    return both_agree(&trial, levels, trial.seed % 3 == 0 ? bits : 0);
}

/* Calls go both ways, so a program that catches traps needs its checks in both modules. */
static bool trusted_levels_agree(const Trial *trial)
{
    static const Levels mixes[] = {{3, 3}, {4, 4}, {3, 2}, {4, 2}, {2, 3}, {2, 4}, {3, 4}, {4, 5}, {5, 4}};
    if (trial->expected.trap != OSE_TRAP_NONE || trial->program.reads_leftovers || trial->program.catches)
        return true;
    Levels mix = mixes[trial->seed % (trial->library == NULL ? 2 : COUNT_OF(mixes))];
    return both_agree(trial, (Levels){5, 5}, 0) && both_agree(trial, mix, 0) &&
           (trial->seed % 4 != 1 ||
            saved_and_paged_agree(*trial, trial->seed % 3 == 0 ? (Levels){5, 5} : mix));
}

/* Level 1 objects to more and says more, so it has a reference of its own. */
static bool strict_level_agrees(Trial *trial)
{
    static const Levels mixes[] = {{1, 1}, {1, 2}, {2, 1}};
    Levels mix = mixes[trial->library == NULL ? 0 : trial->seed % COUNT_OF(mixes)];
    trial->expected = run(trial, OSE_ENGINE_INTERP, mix, UINT32_MAX);
    return both_agree(trial, mix, trial->seed % 4 == 0 ? some_passes(trial) : 0) &&
           (trial->seed % 4 != 3 || saved_and_paged_agree(*trial, mix));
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
        failures += !passes_agree(&trial) || !slices_agree(trial) ||
                    (seed % 2 == 0 && !saved_and_paged_agree(trial, checked)) ||
                    !trusted_levels_agree(&trial) || !strict_level_agrees(&trial);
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
        bool is_in_library = strncmp(trial.expected.report, LIBRARY_NAME, strlen(LIBRARY_NAME)) == 0;
        const RandomModule *module = is_in_library ? &trial.program.library : &trial.program.main;
        bool is_early =
            trial.expected.trap != OSE_TRAP_NONE && (trial.expected.line < module->first_faulty_line ||
                                                     trial.program.main.first_faulty_line == UINT32_MAX);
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

static int print_program(uint32_t seed, bool wants_library)
{
    RandomProgram program = random_program(seed);
    bool has_library = program.library.source != NULL;
    if (!wants_library)
        printf("%s\n// Seed %u. The test runs it with max_frames %u (--max-frames), much like this:\n"
               "//   echo '%.*s' > in.txt; osecpu --headless --seed 0 %srandom.ask in.txt out.txt < in.txt\n",
               program.main.source, (unsigned)seed, (unsigned)program.max_frames,
               (int)strlen(RANDOM_PROGRAM_INPUT) - 1, RANDOM_PROGRAM_INPUT,
               has_library ? "--link " LIBRARY_NAME " " : "");
    else if (has_library)
        fputs(program.library.source, stdout);
    random_program_free(&program);
    return EXIT_SUCCESS;
}

int main(int count, char **arguments)
{
    if (count > 1)
        return print_program((uint32_t)strtoul(arguments[1], NULL, 10), count > 2);
    signal(SIGALRM, end_hung_run);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(half_end_and_the_rest_trap_late_in_every_way, report_unfinished_run),
        cmocka_unit_test_teardown(engines_agree, report_unfinished_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
