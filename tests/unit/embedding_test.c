/* embedding_test.c - a host's view of the library, in both engines. */
#include <stdlib.h>
#include <string.h>

#include "support/hosting.h"
#include "support/ledger.h"
#include "support/testing.h"

#define CALL(name, signature, ...) plugin_call(&plugin, name, signature, (OseValue[]){__VA_ARGS__})

static OseEngine engine;
static Plugin plugin;

static int open_plugin(void **state)
{
    (void)state;
    return plugin_open(&plugin, engine, NULL);
}

static int close_plugin(void **state)
{
    (void)state;
    plugin_close(&plugin);
    return 0;
}

static void expect_result(OseStatus status, int64_t result)
{
    if (status != OSE_OK)
        fail_msg("%s", plugin.error.message);
    assert_int_equal(plugin.results[0].i, result);
}

static void expect_report(OseStatus status, OseStatus expected, const char *words)
{
    assert_int_equal(status, expected);
    if (strstr(plugin.error.message, words) == NULL)
        fail_msg("no '%s' in: %s", words, plugin.error.message);
}

static void expect_trap(OseStatus status, const char *words)
{
    expect_report(status, OSE_TRAPPED, words);
}

static void values_cross_both_ways(void **state)
{
    (void)state;
    expect_result(CALL("scaled", "lf:l", {.i = -5000000000}, {.f = 3}), -14999999999);
    assert_int_equal(CALL("half", "s:s", {.f = 0.1}), OSE_OK);
    assert_true(plugin.results[0].f == (double)(0.1F / 2));
    expect_trap(CALL("scaled", "lf:i", {.i = 5000000000}, {.f = 1}), "5000000001 does not fit in 32 bits");
    expect_result(CALL("stamped", ":i", {0}), 105);
    expect_result(CALL("caught", ":i", {0}), OSE_TRAP_API_ERROR);
    expect_result(CALL("nested", ":i", {0}), OSE_REFUSED);
}

static void what_does_not_fit_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][3] = {{"coun", ":i", "no module exports 'coun'"},
                                           {"total", "pi:i", "no module exports"},
                                           {"count", "i:i", "it takes 0 integers"},
                                           {"count", "i", "malformed"},
                                           {"count", "iiiiiiiii:", "malformed"}};
    OseExport function;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_report(ose_program_find(plugin.program, cases[i][0], cases[i][1], &function, &plugin.error),
                      OSE_REFUSED, cases[i][2]);
    expect_report(ose_instance_continue_call(plugin.instance, NULL, &plugin.error), OSE_REFUSED, "no call");

    static const char *const functions[][3] = {{"scale", "i:i", "but the host exports it with \"i:i\""},
                                               {"count", ":i", "'count' is already exported by the host"},
                                               {"scale", "x:", "malformed"}};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        OseCompileOptions options = {.functions =
                                         &(OseHostFunction){functions[i][0], functions[i][1], NULL, NULL},
                                     .function_count = 1};
        OseProgram *program;
        expect_report(ose_program_compile(plugin.module, &options, &program, &plugin.error), OSE_REFUSED,
                      functions[i][2]);
    }
}

static void a_trap_ends_only_its_call(void **state)
{
    (void)state;
    expect_result(CALL("count", ":i", {0}), 1);
    expect_trap(CALL("divide", "ii:i", {.i = 1}, {.i = 0}), "plugin.ask:11: trap: division-by-zero");
    assert_int_equal(plugin.error.trap, OSE_TRAP_DIVISION_BY_ZERO);
    assert_int_equal(plugin.error.line, 11);
    expect_trap(CALL("unwritten", ":i", {0}), "uninitialised");
    expect_trap(CALL("quit", ":", {0}), "'quit' ends the program");
    expect_trap(CALL("depth", "i:i", {.i = 300}), "calls nest more than 256 deep");
    expect_result(CALL("depth", "i:i", {.i = 250}), 250);
    expect_result(CALL("count", ":i", {0}), 2);
}

/* Stack arrays that stayed would soon pass the memory limit. */
static void calls_that_trap_or_are_dropped_leave_nothing_behind(void **state)
{
    (void)state;
    for (int i = 0; i < 300; i++) {
        ose_instance_set_fuel(plugin.instance, 1000);
        expect_report(CALL("hoard", "i:i", {.i = 10}), OSE_STOPPED,
                      "plugin.ask:23: stopped: the fuel ran out");
        ose_instance_set_fuel(plugin.instance, 1000);
        expect_trap(CALL("hoard", "i:i", {.i = -1}), "division-by-zero");
    }
}

static const char *refuse_to_write(void *context, OseBytes bytes)
{
    (void)context;
    (void)bytes;
    return "the disk is full";
}

static void a_misuse_is_refused_and_harms_nothing(void **state)
{
    (void)state;
    OseError *error = &plugin.error;
    OseProgram *program;
    OseInstance *instance;
    expect_report(ose_program_compile(plugin.module, &(OseCompileOptions){.level = 6}, &program, error),
                  OSE_REFUSED, "must be 1 to 5, not 6");
    expect_report(
        ose_instance_new(plugin.program, &(OseInstanceOptions){.swap.resident = 1}, &instance, error),
        OSE_REFUSED, "not compiled for paging");

    Plugin other;
    OseExport foreign;
    assert_int_equal(plugin_open(&other, engine, NULL), OSE_OK);
    assert_int_equal(ose_program_find(other.program, "count", ":i", &foreign, error), OSE_OK);
    expect_report(ose_instance_call(plugin.instance, &foreign, NULL, plugin.results, error), OSE_REFUSED,
                  "another program's");
    plugin_close(&other);

    OseSaveOptions saving = {.write = refuse_to_write};
    expect_report(ose_instance_save(plugin.instance, &saving, error), OSE_REFUSED, "the disk is full");
    assert_int_equal(ose_instance_run(plugin.instance, &(int32_t){0}, error), OSE_OK);
    expect_report(ose_instance_save(plugin.instance, &saving, error), OSE_REFUSED, "the program has ended");
    expect_result(CALL("count", ":i", {0}), 1);
}

static void a_buffer_is_lent_and_taken_back(void **state)
{
    (void)state;
    int32_t cells[4] = {1, 2, 3, 4};
    OsePointer lent, read_only;
    assert_int_equal(
        ose_instance_lend(plugin.instance, (OseBuffer){cells, 4, OSE_INT32, true}, &lent, &plugin.error),
        OSE_OK);
    assert_int_equal(CALL("keep", "p:", {.p = lent}), OSE_OK);
    assert_int_equal(CALL("poke", "i:", {.i = 3}), OSE_OK);
    assert_int_equal(cells[3], 7);
    cells[0] = 10;
    expect_result(CALL("peek", "i:i", {.i = 0}), 10);
    expect_result(CALL("sum", "pi:i", {.p = lent}, {.i = 4}), 22);
    expect_trap(CALL("sum", "pi:i", {.p = lent}, {.i = 5}), "out-of-bounds");
    expect_trap(CALL("poke", "i:", {.i = 4}), "out-of-bounds");
    expect_trap(CALL("release", ":", {0}), "the host's buffer did not come from malloc");
    assert_ptr_equal(ose_array_read(plugin.instance, lent, OSE_INT32, 4), cells);
    assert_null(ose_array_read(plugin.instance, lent, OSE_UINT8, 1));
    assert_null(ose_array_read(plugin.instance, (OsePointer){INT32_MAX, 0}, OSE_INT32, 1));

    assert_true(ose_instance_take_back(plugin.instance, lent));
    assert_int_equal(ose_instance_lend(plugin.instance, (OseBuffer){cells, 4, OSE_INT32, false}, &read_only,
                                       &plugin.error),
                     OSE_OK);
    assert_false(ose_instance_take_back(plugin.instance, lent));
    expect_trap(CALL("peek", "i:i", {.i = 0}), "dead-pointer");
    assert_int_equal(CALL("keep", "p:", {.p = read_only}), OSE_OK);
    expect_trap(CALL("poke", "i:", {.i = 0}), "bad-access");
    assert_null(ose_array_write(plugin.instance, read_only, OSE_INT32, 1));
    expect_report(ose_instance_lend(plugin.instance, (OseBuffer){(char *)cells + 1, 1, OSE_INT32, true},
                                    &lent, &plugin.error),
                  OSE_REFUSED, "aligned");
}

static void a_stopped_call_finds_its_buffer_gone(void **state)
{
    (void)state;
    int32_t *cells = calloc(100, sizeof *cells);
    OsePointer lent;
    assert_int_equal(
        ose_instance_lend(plugin.instance, (OseBuffer){cells, 100, OSE_INT32, true}, &lent, &plugin.error),
        OSE_OK);
    ose_instance_set_fuel(plugin.instance, 20);
    assert_int_equal(CALL("fill", "pi:", {.p = lent}, {.i = 100}), OSE_STOPPED);
    assert_int_equal(cells[10], 10);
    assert_true(ose_instance_take_back(plugin.instance, lent));
    free(cells);
    ose_instance_set_fuel(plugin.instance, OSE_UNLIMITED);
    expect_trap(ose_instance_continue_call(plugin.instance, NULL, &plugin.error), "dead-pointer");
}

static void a_call_runs_in_slices_under_each_limit(void **state)
{
    (void)state;
    int slices = 0;
    ose_instance_set_fuel(plugin.instance, 1);
    OseStatus status = CALL("depth", "i:i", {.i = 50});
    for (; status == OSE_STOPPED; slices++) {
        assert_int_equal(ose_instance_fuel(plugin.instance), 0);
        ose_instance_set_fuel(plugin.instance, 1);
        status = ose_instance_continue_call(plugin.instance, plugin.results, &plugin.error);
    }
    expect_result(status, 50);
    assert_int_equal(slices, 51);

    ose_instance_set_fuel(plugin.instance, OSE_UNLIMITED);
    assert_int_equal(CALL("spin", ":", {0}), OSE_STOPPED);
    assert_int_equal(plugin.error.stop, OSE_STOP_REQUESTED);
    ose_instance_set_time_limit(plugin.instance, 1000);
    assert_int_equal(ose_instance_continue_call(plugin.instance, NULL, &plugin.error), OSE_STOPPED);
    assert_int_equal(plugin.error.stop, OSE_STOP_TIME);
}

static void exports_are_called_between_the_main_programs_slices(void **state)
{
    (void)state;
    int32_t exit_status;
    ose_instance_set_fuel(plugin.instance, 2);
    assert_int_equal(ose_instance_run(plugin.instance, &exit_status, &plugin.error), OSE_STOPPED);
    ose_instance_set_fuel(plugin.instance, 100);
    expect_result(CALL("count", ":i", {0}), 1);
    assert_int_equal(CALL("forever", ":", {0}), OSE_STOPPED);
    ose_instance_set_fuel(plugin.instance, 100);
    assert_int_equal(ose_instance_run(plugin.instance, &exit_status, &plugin.error), OSE_OK);
    assert_string_equal(plugin.output, "00111\n");
    expect_result(CALL("count", ":i", {0}), 2);
    expect_report(ose_instance_run(plugin.instance, &exit_status, &plugin.error), OSE_REFUSED, "already run");
}

static const char *discard(void *context, OseBytes bytes)
{
    (void)context;
    (void)bytes;
    return NULL;
}

static void what_is_the_hosts_is_not_saved(void **state)
{
    (void)state;
    OseSaveOptions options = {.write = discard};
    int32_t cell = 0;
    OsePointer lent;
    assert_int_equal(CALL("spin", ":", {0}), OSE_STOPPED);
    expect_report(ose_instance_save(plugin.instance, &options, &plugin.error), OSE_REFUSED,
                  "a call by the host");
    expect_result(CALL("count", ":i", {0}), 1);
    assert_int_equal(
        ose_instance_lend(plugin.instance, (OseBuffer){&cell, 1, OSE_INT32, true}, &lent, &plugin.error),
        OSE_OK);
    expect_report(ose_instance_save(plugin.instance, &options, &plugin.error), OSE_REFUSED, "taken back");
    assert_true(ose_instance_take_back(plugin.instance, lent));
    assert_int_equal(ose_instance_save(plugin.instance, &options, &plugin.error), OSE_OK);
}

static void signals_wait_for_their_handler(void **state)
{
    (void)state;
    ose_instance_signal(plugin.instance, 3);
    ose_instance_signal(plugin.instance, 20);
    ose_instance_set_fuel(plugin.instance, 1000);
    assert_int_equal(CALL("await", "i:i", {.i = 24}), OSE_STOPPED);
    ose_instance_signal(plugin.instance, 3);
    ose_instance_set_fuel(plugin.instance, 1000);
    expect_result(ose_instance_continue_call(plugin.instance, plugin.results, &plugin.error), 26);
}

/* Memory */

static bool found_no_memory(OseStatus status)
{
    return status == OSE_NO_MEMORY ||
           (status == OSE_TRAPPED && strstr(plugin.error.message, "host has no memory"));
}

/* Returns whether some step said that there was no memory. */
static bool do_everything(Ledger *ledger)
{
    int32_t cells[4] = {1, 2, 3, 4}, exit_status;
    OsePointer lent;
    if (found_no_memory(plugin_open(&plugin, engine, LEDGER_ALLOCATOR(ledger))))
        return true;
    ose_instance_signal(plugin.instance, 1);
    ose_instance_set_fuel(plugin.instance, 2);
    bool lacked = found_no_memory(ose_instance_run(plugin.instance, &exit_status, &plugin.error));
    ose_instance_set_fuel(plugin.instance, 100);
    lacked |= found_no_memory(CALL("hoard", "i:i", {.i = 2}));
    lacked |= found_no_memory(
        ose_instance_lend(plugin.instance, (OseBuffer){cells, 4, OSE_INT32, true}, &lent, &plugin.error));
    ose_instance_set_fuel(plugin.instance, 100);
    lacked |= found_no_memory(CALL("await", "i:i", {.i = 1}));
    return found_no_memory(ose_instance_run(plugin.instance, &exit_status, &plugin.error)) || lacked;
}

static void each_allocation_can_fail(void **state)
{
    (void)state;
    for (size_t failing = 1;; failing++) {
        Ledger ledger = {.failing = failing};
        bool lacked = do_everything(&ledger);
        plugin_close(&plugin);
        assert_int_equal(ledger.held, 0);
        if (!ledger_has_failed(&ledger)) {
            assert_false(lacked);
            assert_string_equal(plugin.output, "00000\n");
            return;
        }
        /* A small array does without its slab. */
        if (!lacked)
            assert_string_equal(plugin.output, "00000\n");
    }
}

static void an_idle_instance_is_small(void **state)
{
    (void)state;
    Ledger ledger = {0};
    assert_int_equal(plugin_open(&plugin, engine, LEDGER_ALLOCATOR(&ledger)), OSE_OK);
    size_t before = ledger.held;
    for (int i = 0; i < 100000; i++) {
        OseInstance *instance;
        assert_int_equal(ose_instance_new(plugin.program, NULL, &instance, &plugin.error), OSE_OK);
        assert_in_range(ledger.held - before, 1, 32 * 1024 - 1);
        ose_instance_free(instance);
    }
    assert_int_equal(ledger.held, before);
    plugin_close(&plugin);
}

static void instances_that_have_run_leave_nothing_behind(void **state)
{
    (void)state;
    Ledger ledger = {0};
    assert_int_equal(plugin_open(&plugin, engine, LEDGER_ALLOCATOR(&ledger)), OSE_OK);
    size_t after_first = 0;
    for (int i = 0; i < 100000; i++) {
        assert_int_equal(CALL("depth", "i:i", {.i = 3}), OSE_OK);
        ose_instance_free(plugin.instance);
        assert_int_equal(ose_instance_new(plugin.program, NULL, &plugin.instance, &plugin.error), OSE_OK);
        after_first = i == 0 ? ledger.held : after_first;
    }
    assert_int_equal(ledger.held, after_first);
    plugin_close(&plugin);
}

#define WITH_PLUGIN(test) cmocka_unit_test_setup_teardown(test, open_plugin, close_plugin)

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_PLUGIN(values_cross_both_ways),
                                       WITH_PLUGIN(what_does_not_fit_is_refused),
                                       WITH_PLUGIN(a_misuse_is_refused_and_harms_nothing),
                                       WITH_PLUGIN(a_trap_ends_only_its_call),
                                       WITH_PLUGIN(calls_that_trap_or_are_dropped_leave_nothing_behind),
                                       WITH_PLUGIN(a_buffer_is_lent_and_taken_back),
                                       WITH_PLUGIN(a_stopped_call_finds_its_buffer_gone),
                                       WITH_PLUGIN(a_call_runs_in_slices_under_each_limit),
                                       WITH_PLUGIN(exports_are_called_between_the_main_programs_slices),
                                       WITH_PLUGIN(what_is_the_hosts_is_not_saved),
                                       WITH_PLUGIN(signals_wait_for_their_handler),
                                       cmocka_unit_test(each_allocation_can_fail),
                                       cmocka_unit_test(an_idle_instance_is_small),
                                       cmocka_unit_test(instances_that_have_run_leave_nothing_behind)};
    int failures = cmocka_run_group_tests_name("jit", tests, NULL, NULL);
    engine = OSE_ENGINE_INTERP;
    return failures + cmocka_run_group_tests_name("interp", tests, NULL, NULL);
}
