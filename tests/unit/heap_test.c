/* What the heap promises that no short program can show, and that a failed allocation leaks nothing. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#include "embed/program.h"
#include "support/listing.h"

/* Counts bytes, fills new ones with rubbish, and fails once its allowance of requests is spent. */
typedef struct {
    size_t held;
    size_t allowance;
} Ledger;

static void *resize(void *context, void *block, size_t old_size, size_t new_size)
{
    Ledger *ledger = context;
    char *resized = NULL;
    if (new_size == 0) {
        free(block);
    } else if (ledger->allowance == 0 || (resized = realloc(block, new_size)) == NULL) {
        return NULL;
    } else {
        ledger->allowance--;
        if (new_size > old_size)
            memset(resized + old_size, 0xA5, new_size - old_size);
    }
    ledger->held += new_size - old_size;
    return resized;
}

typedef struct {
    Ledger ledger;
    OseModule *module;
    OseProgram *program;
    Machine machine;
} World;

static void load(World *world, const char *source)
{
    OseError error;
    world->ledger = (Ledger){.allowance = SIZE_MAX};
    OseLoadOptions options = {
        .name = "test.ask", .language = OSE_ASKA, .allocator = &(OseAllocator){resize, &world->ledger}};
    assert_int_equal(ose_module_load(bytes_of_text(source), &options, &world->module, &error), OSE_OK);
}

static void start(World *world, int level)
{
    OseError error;
    load(world, "R00 = 0;");
    OseCompileOptions options = {.engine = OSE_ENGINE_INTERP, .level = level};
    assert_int_equal(ose_program_compile(world->module, &options, &world->program, &error), OSE_OK);
    assert_true(machine_init(&world->machine, &world->program->linkage, &(OseInstanceOptions){0}));
}

static void finish(World *world)
{
    machine_free(&world->machine);
    ose_program_free(world->program);
    ose_module_free(world->module);
    assert_int_equal(world->ledger.held, 0);
}

static void a_slot_is_retired_before_its_generation_wraps(void **state)
{
    (void)state;
    World world;
    start(&world, 2);
    Machine *machine = &world.machine;
    Handle first = machine_malloc(machine, T_UINT8, 1), handle = first;
    uint32_t reuses = 0;
    while (machine_mfree(machine, T_UINT8, 1, handle, 0) &&
           (uint32_t)(handle = machine_malloc(machine, T_UINT8, 1)) == (uint32_t)first && handle != first)
        reuses++;
    assert_int_equal(reuses, (1 << 24) - 2);
    assert_int_not_equal((uint32_t)handle, (uint32_t)first);
    assert_ptr_equal(heap_resolve(&machine->heap, first, T_UINT8), &machine->heap.arrays[SLOT_DEAD]);
    finish(&world);
}

static void few_freed_blocks_are_kept(void **state)
{
    (void)state;
    enum { ARRAYS = 10000, LENGTH = 400 };
    static Handle handles[ARRAYS];
    World world;
    start(&world, 2);
    size_t before = world.ledger.held;
    for (int i = 0; i < ARRAYS; i++)
        handles[i] = machine_malloc(&world.machine, T_UINT8, LENGTH);
    for (int i = 0; i < ARRAYS; i++)
        assert_true(machine_mfree(&world.machine, T_UINT8, LENGTH, handles[i], 0));
    size_t descriptors = world.machine.heap.capacity * sizeof(Array);
    assert_in_range(world.ledger.held - before, 0, descriptors + ARRAYS * LENGTH / 20);
    finish(&world);
}

static void unchecked_arrays_start_as_zeros(void **state)
{
    (void)state;
    static const int32_t lengths[] = {5, 5, 5000, 5000};
    World world;
    start(&world, 5);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        Handle handle = machine_malloc(&world.machine, T_SINT32, lengths[i]);
        Array *array = heap_resolve(&world.machine.heap, handle, T_SINT32);
        assert_int_equal(array->ready, lengths[i]);
        for (int32_t index = 0; index < lengths[i]; index++) {
            assert_int_equal(cell_load(array->cells, T_SINT32, index), 0);
            cell_store(array->cells, T_SINT32, index, -1);
        }
        assert_true(machine_mfree(&world.machine, T_SINT32, lengths[i], handle, 0));
    }
    finish(&world);
}

static OseStatus compile_and_run(const OseModule *module, OseError *error)
{
    OseProgram *program = NULL;
    OseInstance *instance = NULL;
    int32_t exit_status;
    OseStatus status =
        ose_program_compile(module, &(OseCompileOptions){.engine = OSE_ENGINE_INTERP}, &program, error);
    if (status == OSE_OK)
        status = ose_instance_new(program, NULL, &instance, error);
    if (status == OSE_OK)
        status = ose_instance_run(instance, &exit_status, error);
    ose_instance_free(instance);
    ose_program_free(program);
    return status;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    World world;
    load(&world,
         "#include \"osecpu_ask.h\"\n#define L_deep LOCAL(0)\n#define L_data LOCAL(1)\nLOCALLABELS(2);\n"
         "for (R00 = 0; R00 != 70; R00++) { api_malloc(P01, T_UINT8, R00); ENTER(32, 32, 16, 16, 64, 0); }\n"
         "R30 = 2000; CALL(L_deep); api_exit(0);\n"
         "beginFunc(L_deep); if (R30 != 0) { R30--; CALL(L_deep); } endFunc();\n"
         "DAT_SA(L_data, T_UINT8, 1); DB(1); DAT_END();\n");
    size_t loaded = world.ledger.held;
    uint32_t kinds_seen = 0;
    OseStatus status = OSE_NO_MEMORY;
    for (size_t allowance = 0; status != OSE_OK; allowance++) {
        OseError error;
        world.ledger.allowance = allowance;
        status = compile_and_run(world.module, &error);
        assert_int_equal(world.ledger.held, loaded);
        if (status != OSE_OK) {
            assert_non_null(strstr(error.message, " memory"));
            kinds_seen |= 1U << error.trap;
        }
    }
    assert_int_equal(kinds_seen, 1 << OSE_TRAP_NONE | 1 << OSE_TRAP_BAD_ALLOC | 1 << OSE_TRAP_STACK_OVERFLOW);
    ose_module_free(world.module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slot_is_retired_before_its_generation_wraps),
        cmocka_unit_test(few_freed_blocks_are_kept),
        cmocka_unit_test(unchecked_arrays_start_as_zeros),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
