/* threads_test.c - threads share one program, and stop and signal each other's instances. The `threads`
 * preset runs this under ThreadSanitizer. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "support/hosting.h"
#include "support/testing.h"

enum { THREADS = 4, ROUNDS = 200 };

typedef struct {
    Plugin plugin;
    pthread_t thread;
    _Atomic bool is_looping;
    int wrong_results;
} Worker;

static void *work(void *argument)
{
    Worker *worker = argument;
    Plugin *plugin = &worker->plugin;
    for (int round = 1; round <= ROUNDS; round++) {
        worker->wrong_results +=
            plugin_call(plugin, "count", ":i", NULL) != OSE_OK || plugin->results->i != round;
        worker->wrong_results +=
            plugin_call(plugin, "stamped", ":i", NULL) != OSE_OK || plugin->results->i != 105;
        worker->wrong_results += plugin_call(plugin, "hoard", "i:i", &(OseValue){.i = -1}) != OSE_TRAPPED;
    }
    worker->is_looping = true;
    worker->wrong_results += plugin_call(plugin, "await", "i:i", &(OseValue){.i = 5}) != OSE_OK;
    worker->is_looping = false;
    worker->wrong_results +=
        plugin_call(plugin, "forever", ":", NULL) != OSE_STOPPED || plugin->error.stop != OSE_STOP_REQUESTED;
    return NULL;
}

static void run_workers(OseEngine engine)
{
    Plugin shared;
    Worker workers[THREADS] = {0};
    assert_int_equal(plugin_open(&shared, engine, NULL), OSE_OK);
    for (Worker *each = workers; each < workers + THREADS; each++) {
        each->plugin.program = shared.program;
        assert_int_equal(ose_instance_new(shared.program, NULL, &each->plugin.instance, &shared.error),
                         OSE_OK);
        assert_int_equal(pthread_create(&each->thread, NULL, work, each), 0);
    }
    for (Worker *each = workers; each < workers + THREADS; each++) {
        while (!each->is_looping)
            sched_yield();
        ose_instance_signal(each->plugin.instance, 5);
        while (each->is_looping)
            sched_yield();
        ose_instance_stop(each->plugin.instance);
        assert_int_equal(pthread_join(each->thread, NULL), 0);
        assert_int_equal(each->wrong_results, 0);
        ose_instance_free(each->plugin.instance);
    }
    plugin_close(&shared);
}

static void instances_share_only_their_program(void **state)
{
    (void)state;
    run_workers(OSE_ENGINE_JIT);
    run_workers(OSE_ENGINE_INTERP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(instances_share_only_their_program)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
