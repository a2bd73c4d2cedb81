/* stepper_test.c - the stepper against the interpreter, and when memory runs out. */
#include <stdlib.h>

#include "osecpu_tools.h"
#include "support/dice.h"
#include "support/ledger.h"
#include "support/random_program.h"
#include "support/testing.h"

enum { RANDOM_PROGRAMS = 200 };

typedef struct {
    uint64_t output; /* a hash */
    int32_t exit_status;
    OseTrapKind trap;
    uint32_t line;
} Ending;

static bool hash_output(void *context, OseBytes bytes)
{
    Ending *ending = context;
    for (size_t i = 0; i < bytes.size; i++)
        ending->output = ending->output * 1000003 + bytes.data[i] + 1;
    return true;
}

static const char *read_file(void *context, int32_t number, size_t size_limit, OseBytes *contents)
{
    (void)context;
    (void)number;
    (void)size_limit;
    *contents = bytes_of_text(RANDOM_PROGRAM_INPUT);
    return NULL;
}

static const char *write_file(void *context, int32_t number, OseBytes contents)
{
    (void)number;
    hash_output(context, contents);
    return NULL;
}

static OseInstanceOptions world_of(Ending *ending)
{
    return (OseInstanceOptions){.host = {.context = ending,
                                         .write_output = hash_output,
                                         .read_file = read_file,
                                         .write_file = write_file}};
}

static Ending interpret(const OseProgram *program)
{
    Ending ending = {0};
    OseInstanceOptions world = world_of(&ending);
    OseInstance *instance;
    OseError error;
    assert_int_equal(ose_instance_new(program, &world, &instance, &error), OSE_OK);
    if (ose_instance_run(instance, &ending.exit_status, &error) != OSE_OK) {
        ending.trap = error.trap;
        ending.line = error.line;
    }
    ose_instance_free(instance);
    return ending;
}

/* In strides of any length, none of which may be overshot. */
static void step_to_end(OseStepper *stepper, Dice *dice)
{
    const OseProgress *progress = ose_stepper_progress(stepper);
    uint8_t *marks = calloc(ose_stepper_map(stepper)->instruction_count, 1);
    while (!progress->has_ended) {
        OseGoal goal = {progress->time + 1 + roll(dice, 200), .marks = marks};
        assert_false(ose_stepper_run(stepper, &goal));
        assert_true(progress->time <= goal.time);
    }
    free(marks);
}

static Ending step(const OseProgram *program, Dice *dice)
{
    Ending ending = {0};
    OseInstanceOptions world = world_of(&ending);
    OseStepper *stepper;
    OseError error;
    assert_int_equal(ose_stepper_new(program, &world, NULL, &stepper, &error), OSE_OK);
    step_to_end(stepper, dice);
    ending.exit_status = ose_stepper_progress(stepper)->exit_status;
    ending.trap = ose_stepper_progress(stepper)->trap;
    if (ending.trap != OSE_TRAP_NONE) {
        ose_stepper_report(stepper, &error);
        ending.line = error.line;
    }
    ose_stepper_free(stepper);
    return ending;
}

static OseModule *load(const char *source, bool for_stepping)
{
    OseModule *module = NULL;
    OseError error;
    if (source != NULL)
        assert_int_equal((for_stepping ? ose_module_load_for_stepping : ose_module_load)(
                             bytes_of_text(source), &(OseLoadOptions){.language = OSE_ASKA}, &module, &error),
                         OSE_OK);
    return module;
}

static Ending ending_of(const RandomProgram *random, int level, Dice *stepping)
{
    OseModule *module = load(random->main.source, stepping != NULL);
    OseModule *library = load(random->library.source, stepping != NULL);
    OseCompileOptions options = {OSE_ENGINE_INTERP, level, random->max_frames,
                                 .libraries = &(OseLibrary){library, level},
                                 .library_count = library != NULL};
    OseProgram *program;
    OseError error;
    assert_int_equal(ose_program_compile(module, &options, &program, &error), OSE_OK);
    Ending ending = stepping != NULL ? step(program, stepping) : interpret(program);
    ose_program_free(program);
    ose_module_free(library);
    ose_module_free(module);
    return ending;
}

static void random_programs_end_as_in_the_interpreter(void **state)
{
    (void)state;
    Dice dice = {1};
    unsigned trapped = 0;
    for (uint32_t seed = 0; seed < RANDOM_PROGRAMS; seed++) {
        RandomProgram random = random_program(seed);
        int level = seed % 8 == 0 ? 1 : 2;
        Ending expected = ending_of(&random, level, NULL), found = ending_of(&random, level, &dice);
        if (found.output != expected.output || found.exit_status != expected.exit_status ||
            found.trap != expected.trap || found.line != expected.line)
            fail_msg("seed %u: trap %d at line %u, not %d at %u; or other output", (unsigned)seed, found.trap,
                     (unsigned)found.line, expected.trap, (unsigned)expected.line);
        trapped += found.trap != OSE_TRAP_NONE;
        random_program_free(&random);
    }
    assert_in_range(trapped, 1, RANDOM_PROGRAMS - 1);
}

/* Returns whether the program ran to its end. */
static bool step_with(const OseAllocator *allocator)
{
    static const char source[] = "Int32s down(Int32s n) { Int32s a[200]; return n == 0 ? 7 : down(n - 1); }\n"
                                 "api_exit(down(200));";
    OseModule *module = NULL;
    OseProgram *program = NULL;
    OseStepper *stepper = NULL;
    OseError error;
    OseStatus status = ose_module_load_for_stepping(
        bytes_of_text(source), &(OseLoadOptions){.language = OSE_ASKA, .allocator = allocator}, &module,
        &error);
    if (status == OSE_OK)
        status =
            ose_program_compile(module, &(OseCompileOptions){.engine = OSE_ENGINE_INTERP}, &program, &error);
    if (status == OSE_OK)
        status = ose_stepper_new(program, NULL, allocator, &stepper, &error);
    if (status == OSE_OK)
        step_to_end(stepper, &(Dice){1});
    else
        assert_int_equal(status, OSE_NO_MEMORY);
    bool has_finished = status == OSE_OK && ose_stepper_progress(stepper)->exit_status == 7;
    ose_stepper_free(stepper);
    ose_program_free(program);
    ose_module_free(module);
    return has_finished;
}

static void each_allocation_can_fail(void **state)
{
    (void)state;
    for (size_t failing = 1;; failing++) {
        Ledger ledger = {.failing = failing};
        bool has_finished = step_with(LEDGER_ALLOCATOR(&ledger));
        assert_int_equal(ledger.held, 0);
        if (!ledger_has_failed(&ledger)) {
            assert_true(has_finished);
            return;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_end_as_in_the_interpreter),
                                       cmocka_unit_test(each_allocation_can_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
