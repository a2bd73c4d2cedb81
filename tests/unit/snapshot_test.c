/* snapshot_test.c - a snapshot may be damaged or forged, and the host may fail at any point. */
#include <stdlib.h>
#include <string.h>

#include "bytecode/module.h"
#include "osecpu_tools.h"
#include "support/dice.h"
#include "support/ledger.h"
#include "support/random_outcome.h"
#include "support/stored.h"
#include "support/testing.h"

enum { HEADER_SIZE = 12, WORD_SIZE = 4, SEEDS = 20, FORGERIES_PER_SEED = 40, FUEL_AFTERWARDS = 300 };

static void drop_warning(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static const OseInstanceOptions confined = {.max_memory = 4 << 20, .host.warn = drop_warning};

static OseStatus go_on(OseInstance *instance, uint64_t fuel)
{
    OseError error;
    ose_instance_set_fuel(instance, fuel);
    return ose_instance_run(instance, &(int32_t){0}, &error);
}

/* Reports have no use here, and without their text nearly all the bytes are state and code. */
static OseModule *load_bare(const RandomModule *random)
{
    OseModule *module = random_module_load(random, "random.ask");
    if (module != NULL)
        module->sources.count = module->label_names.count = module->subjects.count = 0;
    return module;
}

/* Within the contents of `snapshot`; their last byte if there is none. */
static size_t first_difference(const Stored *snapshot, const Stored *other)
{
    size_t at = HEADER_SIZE + WORD_SIZE;
    while (at < snapshot->size - WORD_SIZE - 1 && at < other->size && snapshot->data[at] == other->data[at])
        at++;
    return at;
}

/* A seed's program at the last of a few stops. *state_start is where the machine's state begins, roughly. */
static Stored snapshot_of(uint32_t seed, size_t *state_start)
{
    RandomProgram random = random_program(seed);
    OseModule *module = load_bare(&random.main);
    OseModule *library = load_bare(&random.library);
    OseCompileOptions options = {.engine = OSE_ENGINE_INTERP,
                                 .level = seed % 4 == 0 ? 1 : 2,
                                 .passes_off = seed % 5 == 0 ? OSE_PASS_FUNCTIONS : 0,
                                 .libraries = &(OseLibrary){library, 2},
                                 .library_count = library != NULL};
    OseProgram *program;
    OseInstance *instance;
    OseError error;
    Stored snapshot = {0}, unstarted = {0};
    assert_int_equal(ose_program_compile(module, &options, &program, &error), OSE_OK);
    assert_int_equal(ose_instance_new(program, &confined, &instance, &error), OSE_OK);
    assert_int_equal(stored_save(instance, &unstarted, &error), OSE_OK);
    OseStatus status = OSE_STOPPED;
    for (uint32_t stops = 2 + seed % 9; stops > 0 && status == OSE_STOPPED; stops--) {
        assert_int_equal(stored_save(instance, &snapshot, &error), OSE_OK);
        status = go_on(instance, 3);
    }
    if (status != OSE_STOPPED)
        assert_int_equal(stored_save(instance, &unstarted, &error), OSE_REFUSED);
    *state_start = first_difference(&snapshot, &unstarted);
    free(unstarted.data);
    ose_instance_free(instance);
    ose_program_free(program);
    ose_module_free(module);
    ose_module_free(library);
    random_program_free(&random);
    return snapshot;
}

/* Returns how the restoring went. The run may end in any way but a crash. */
static OseStatus restore_and_run(const Stored *snapshot, OseRestoreOptions options)
{
    OseInstance *instance = NULL;
    OseError error;
    OseStatus status = stored_restore(snapshot, options, &instance, &error);
    if (status != OSE_OK) {
        assert_null(instance);
        return status;
    }
    go_on(instance, FUEL_AFTERWARDS);
    ose_instance_free(instance);
    return OSE_OK;
}

static void any_damage_is_refused(void **state)
{
    (void)state;
    Stored snapshot = snapshot_of(1, &(size_t){0});
    OseRestoreOptions options = {.compile.engine = OSE_ENGINE_INTERP, .instance = confined};
    for (size_t at = 0; at < snapshot.size; at += at < 40 || at + 40 > snapshot.size ? 1 : 13) {
        assert_int_equal(restore_and_run(&(Stored){snapshot.data, at, 0}, options), OSE_REFUSED);
        snapshot.data[at] ^= 1U << at % 8;
        assert_int_equal(restore_and_run(&snapshot, options), OSE_REFUSED);
        snapshot.data[at] ^= 1U << at % 8;
    }
    seal_snapshot(snapshot.data, snapshot.size);
    assert_int_equal(restore_and_run(&snapshot, options), OSE_OK);
    snapshot.data[snapshot.size++] = 0;
    assert_int_equal(restore_and_run(&snapshot, options), OSE_REFUSED);
    free(snapshot.data);
}

/* OSE_FORGED_SEEDS=N tries more. */
static void forgeries_are_refused_or_run_safely(void **state)
{
    (void)state;
    const char *wanted = getenv("OSE_FORGED_SEEDS");
    uint32_t seeds = wanted == NULL ? SEEDS : (uint32_t)strtoul(wanted, NULL, 10), accepted = 0;
    for (uint32_t seed = 0; seed < seeds; seed++) {
        size_t state_start;
        Stored snapshot = snapshot_of(seed, &state_start), forged = snapshot;
        forged.data = malloc(snapshot.size);
        Dice dice = {seed};
        for (int round = 0; round < FORGERIES_PER_SEED; round++) {
            memcpy(forged.data, snapshot.data, snapshot.size);
            size_t start = round % 8 == 0 ? HEADER_SIZE + WORD_SIZE : state_start;
            uint32_t reach = (uint32_t)(snapshot.size - WORD_SIZE - start);
            for (uint32_t changes = 1 + roll(&dice, 2); changes > 0; changes--) {
                uint8_t *byte = &forged.data[start + roll(&dice, round % 2 && reach > 200 ? 200 : reach)];
                *byte = (uint8_t)(roll(&dice, 2) ? *byte + roll(&dice, 5) - 2 : roll(&dice, 256));
            }
            seal_snapshot(forged.data, forged.size);
            OseRestoreOptions options = {.compile.engine = round % 3 ? OSE_ENGINE_INTERP : OSE_ENGINE_JIT,
                                         .instance = confined};
            OseStatus status = restore_and_run(&forged, options);
            assert_true(status == OSE_OK || status == OSE_REFUSED);
            accepted += status == OSE_OK;
        }
        free(forged.data);
        free(snapshot.data);
    }
    assert_in_range(accepted, seeds * FORGERIES_PER_SEED / 10, seeds * FORGERIES_PER_SEED * 9 / 10);
}

/* Restores, saves and runs, with paging. Returns whether that got by with fewer allocations. */
static bool survives_failure(const Stored *snapshot, OseEngine engine, uint32_t allocation)
{
    Ledger ledger = {.failing = allocation};
    Stored swap_space = {0}, again = {0};
    OseRestoreOptions options = {.allocator = LEDGER_ALLOCATOR(&ledger),
                                 .compile.engine = engine,
                                 .instance.swap = stored_swap(&swap_space, 200)};
    OseInstance *instance = NULL;
    OseError error;
    OseStatus status = stored_restore(snapshot, options, &instance, &error);
    if (status == OSE_OK)
        status = stored_save(instance, &again, &error);
    assert_true(status == OSE_OK || status == OSE_NO_MEMORY);
    if (status == OSE_OK) {
        assert_memory_equal(again.data, snapshot->data, snapshot->size);
        go_on(instance, FUEL_AFTERWARDS);
    }
    ose_instance_free(instance);
    free(swap_space.data);
    free(again.data);
    assert_int_equal(ledger.held, 0);
    return !ledger_has_failed(&ledger);
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 4; seed++) {
        Stored snapshot = snapshot_of(seed, &(size_t){0});
        uint32_t allocation = 1;
        while (!survives_failure(&snapshot, seed % 2 ? OSE_ENGINE_JIT : OSE_ENGINE_INTERP, allocation))
            allocation++;
        assert_true(allocation > 10);
        free(snapshot.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_damage_is_refused),
                                       cmocka_unit_test(forgeries_are_refused_or_run_safely),
                                       cmocka_unit_test(each_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
