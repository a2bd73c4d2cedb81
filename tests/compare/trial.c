/* trial.c - runs one seed's program in each way, and compares the outcomes. */
#include "compare/trial.h"

#include <inttypes.h>
#include <string.h>

/* A large program costs as much as many small ones, so it is rare, and is tried in more ways. */
enum { SEEDS_PER_LARGE = 500, TRIES_OF_LARGE = 3, SEEDS_PER_INTERPRETED = 16 };

static bool is_large(uint32_t seed)
{
    return seed % SEEDS_PER_LARGE == 0;
}

RandomProgram trial_program(uint32_t seed)
{
    return is_large(seed) ? random_program(seed) : random_small_program(seed);
}

static RandomOutcome run(Trial *trial, Configuration configuration)
{
    configuration.passes_off |= trial->kept_off;
    trial->running = configuration;
    OseCompileOptions options = {.engine = configuration.engine,
                                 .level = configuration.levels.main,
                                 .max_frames = trial->program.max_frames,
                                 .passes_off = configuration.passes_off,
                                 .libraries = &(OseLibrary){trial->library, configuration.levels.library},
                                 .library_count = trial->library != NULL};
    return random_program_run(trial->module, options, configuration.slicing);
}

void trial_print(const Trial *trial)
{
    fprintf(stderr, "seed %" PRIu32 ": ", trial->seed);
    if (trial->running.levels.main == 0)
        fputs("before the first run", stderr);
    else
        configuration_print(&trial->running, stderr);
    fputs("\n", stderr);
    if (trial->program.main.source != NULL)
        printf("%s\n", trial->program.main.source);
    if (trial->program.library.source != NULL)
        printf("// library.ask\n%s\n", trial->program.library.source);
    fflush(stdout);
}

static void print_outcome(const char *title, const RandomOutcome *outcome)
{
    fprintf(stderr, "  %s: status %" PRId32 ", %zu bytes of output; %s\n", title, outcome->exit_status,
            outcome->output.size, outcome->trap == OSE_TRAP_NONE ? "no trap" : outcome->report);
}

static void report(const Trial *trial, const char *difference, const RandomOutcome *expected,
                   const RandomOutcome *outcome)
{
    trial_print(trial);
    fprintf(stderr, "wrong %s\n", difference);
    print_outcome("expected", expected);
    print_outcome("got", outcome);
}

static void name_suspects(Trial *trial, Configuration configuration, const RandomOutcome *expected)
{
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        Configuration without = configuration;
        without.passes_off |= 1U << pass;
        RandomOutcome outcome = run(trial, without);
        if (random_outcome_difference(expected, &outcome) == NULL)
            fprintf(stderr, "  right with pass 1 << %d off\n", pass);
    }
}

static bool agrees(Trial *trial, Configuration configuration, const RandomOutcome *expected,
                   RandomOutcome *outcome)
{
    *outcome = run(trial, configuration);
    const char *difference = random_outcome_difference(expected, outcome);
    if (difference == NULL)
        return true;
    report(trial, difference, expected, outcome);
    name_suspects(trial, configuration, expected);
    return false;
}

/* In one configuration, the engines also stop at the same places and report the same call stack. */
static bool interpreter_agrees(Trial *trial, Configuration configuration, const RandomOutcome *expected,
                               const RandomOutcome *compiled)
{
    RandomOutcome interpreted;
    configuration.engine = OSE_ENGINE_INTERP;
    if (!agrees(trial, configuration, expected, &interpreted))
        return false;
    bool same_stops = interpreted.stops.hash == compiled->stops.hash;
    if (same_stops && strcmp(interpreted.report, compiled->report) == 0)
        return true;
    trial->running.engine = OSE_ENGINE_JIT;
    report(trial, same_stops ? "report" : "stops", &interpreted, compiled);
    return false;
}

static void count(Tally *tally, const Configuration *configuration)
{
    tally->tried++;
    tally->at_level[configuration->levels.main - 1]++;
    for (int pass = 0; pass < PASS_COUNT; pass++)
        tally->without_pass[pass] += configuration->passes_off >> pass & 1;
    tally->audited += (configuration->passes_off & OSE_PASS_TRUST_PROOFS) != 0;
    tally->sliced += configuration->slicing.fuel != 0;
    tally->captured += configuration->slicing.captures;
    tally->saved += configuration->slicing.first_save != 0;
    tally->paged += configuration->slicing.resident != 0;
}

static bool all_agree(Trial *trial, Tally *tally)
{
    Dice dice = {trial->seed * UINT64_C(0x9E3779B97F4A7C15)};
    Configuration reference = configuration_of_reference(&dice, &trial->program);
    RandomOutcome expected = run(trial, reference), compiled;
    tally->programs++;
    tally->large += is_large(trial->seed);
    tally->trapping += expected.trap != OSE_TRAP_NONE;
    for (int tries = is_large(trial->seed) ? TRIES_OF_LARGE : 1; tries > 0; tries--) {
        Configuration configuration = configuration_to_try(&dice, &trial->program, &reference, &expected);
        count(tally, &configuration);
        if (!agrees(trial, configuration, &expected, &compiled))
            return false;
        tally->compiled += compiled.was_compiled;
        if (configuration.slicing.fuel == 0 && roll(&dice, SEEDS_PER_INTERPRETED) != 0)
            continue;
        tally->also_interpreted++;
        if (!interpreter_agrees(trial, configuration, &expected, &compiled))
            return false;
    }
    return true;
}

bool trial_passes(Trial *trial, Tally *tally)
{
    trial->program = trial_program(trial->seed);
    trial->module = random_module_load(&trial->program.main, "random.ask");
    trial->library = random_module_load(&trial->program.library, "library.ask");
    bool passes = all_agree(trial, tally);
    ose_module_free(trial->module);
    ose_module_free(trial->library);
    random_program_free(&trial->program);
    trial->program = (RandomProgram){0};
    return passes;
}
