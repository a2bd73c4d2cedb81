/* heap_test.c - the heap's promises that no short program shows, and that failed allocations leak nothing. */
#include <stdlib.h>
#include <string.h>

#include "embed/program.h"
#include "support/ledger.h"
#include "support/testing.h"

typedef struct {
    Ledger ledger;
    OseModule *module;
    OseProgram *program;
    Machine machine;
} World;

static void load(World *world, const char *source)
{
    OseError error;
    world->ledger = (Ledger){0};
    OseLoadOptions options = {
        .name = "test.ask", .language = OSE_ASKA, .allocator = LEDGER_ALLOCATOR(&world->ledger)};
    assert_int_equal(ose_module_load(bytes_of_text(source), &options, &world->module, &error), OSE_OK);
}

static void start(World *world, int level)
{
    OseError error;
    load(world, "R00 = 0;");
    OseCompileOptions options = {.engine = OSE_ENGINE_INTERP, .level = level};
    assert_int_equal(ose_program_compile(world->module, &options, &world->program, &error), OSE_OK);
    assert_true(machine_init(&world->machine, &world->program->linkage, &(OseInstanceOptions){0},
                             world->program->arena.allocator));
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

/* Fills `handles` with arrays of bytes, and then frees all but one in `stride` of them. */
static void churn(World *world, Handle *handles, int count, int32_t length, int stride)
{
    for (int i = 0; i < count; i++)
        handles[i] = machine_malloc(&world->machine, T_UINT8, length);
    for (int i = 0; i < count; i++)
        assert_true(i % stride == stride - 1 ||
                    machine_mfree(&world->machine, T_UINT8, length, handles[i], 0));
}

static void freed_memory_is_not_hoarded(void **state)
{
    (void)state;
    enum { ARRAYS = 10000, LIMIT = 6 << 20 };
    static Handle handles[ARRAYS];
    static const int strides[] = {INT32_MAX, 64}; /* the second keeps every slab alive */
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        World world;
        start(&world, 2);
        if (i == 1)
            world.machine.heap.room = world.machine.heap.max_memory = LIMIT;
        for (int32_t length = 300; length < 400; length += 8)
            churn(&world, handles, ARRAYS, length, strides[i]);
        assert_in_range(world.ledger.held, 0, 2 * LIMIT);
        finish(&world);
    }
}

static void a_small_array_costs_at_most_64_bytes_and_a_bit_an_element(void **state)
{
    (void)state;
    enum { ARRAYS = 1024 };
    static const ElementType types[] = {T_UINT8, T_SINT16, T_SINT32, T_F64, T_VPTR};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        for (int32_t length = 0; length << type_table[types[i]].cell_shift <= 440; length++) {
            World world;
            start(&world, 2);
            const Heap *heap = &world.machine.heap;
            size_t before = world.ledger.held - (heap->capacity - heap->count) * sizeof(Array);
            for (int n = 0; n < ARRAYS; n++)
                assert_int_not_equal(machine_malloc(&world.machine, types[i], length), 0);
            size_t used = world.ledger.held - (heap->capacity - heap->count) * sizeof(Array) - before;
            assert_in_range(used, 0,
                            ARRAYS * (64 + (length << type_table[types[i]].cell_shift) + (length + 7) / 8));
            finish(&world);
        }
    }
}

static void a_short_bitmap_follows_its_descriptor_when_the_table_moves(void **state)
{
    (void)state;
    World world;
    start(&world, 2);
    Machine *machine = &world.machine;
    Handle handle = machine_malloc(machine, T_UINT8, 32);
    array_mark_written(heap_resolve(&machine->heap, handle, T_UINT8), 0);
    array_mark_written(heap_resolve(&machine->heap, handle, T_UINT8), 31);
    for (int i = 0; i < 10000; i++)
        machine_malloc(machine, T_UINT8, 1);
    Array *array = heap_resolve(&machine->heap, handle, T_UINT8);
    assert_ptr_equal(array->written, &array->next);
    for (int index = 0; index < 32; index++)
        assert_int_equal(heap_is_written(&machine->heap, array, index), index % 31 == 0);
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

static OseStatus compile_and_run(const OseModule *module, OseCompileOptions options, OseError *error)
{
    OseProgram *program = NULL;
    OseInstance *instance = NULL;
    int32_t exit_status;
    OseStatus status = ose_program_compile(module, &options, &program, error);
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
        ledger_ration(&world.ledger, allowance);
        status = compile_and_run(world.module, (OseCompileOptions){.engine = OSE_ENGINE_INTERP}, &error);
        assert_int_equal(world.ledger.held, loaded);
        if (status != OSE_OK) {
            assert_non_null(strstr(error.message, " memory"));
            kinds_seen |= 1U << error.trap;
        }
    }
    assert_int_equal(kinds_seen, 1 << OSE_TRAP_NONE | 1 << OSE_TRAP_BAD_ALLOC | 1 << OSE_TRAP_STACK_OVERFLOW);
    ose_module_free(world.module);
}

static void each_allocation_of_a_linked_program_may_fail(void **state)
{
    (void)state;
    World world, library;
    load(&world, "#include \"osecpu_ask.h\"\nIMPORT(deep, \"deep\", \"i:\"); R30 = 5; CALL(deep);\n");
    load(&library,
         "#include \"osecpu_ask.h\"\nEXPORT(body, \"deep\", \"i:\"); IMPORT(deep, \"deep\", \"i:\");\n"
         "beginFunc(body); api_malloc(P01, T_UINT8, 1); api_mfree(P01, T_UINT8, 1);\n"
         "if (R30 != 0) { R30--; CALL(deep); } endFunc();\n");
    size_t loaded = world.ledger.held;
    for (OseEngine engine = OSE_ENGINE_JIT; engine <= OSE_ENGINE_INTERP; engine++) {
        OseCompileOptions options = {
            .engine = engine, .libraries = &(OseLibrary){library.module, 1}, .library_count = 1};
        size_t allowance = 0;
        do {
            OseError error;
            ledger_ration(&world.ledger, ++allowance);
            if (compile_and_run(world.module, options, &error) != OSE_OK) {
                assert_non_null(strstr(error.message, " memory"));
                assert_true(ledger_has_failed(&world.ledger));
            }
            assert_int_equal(world.ledger.held, loaded);
        } while (ledger_has_failed(&world.ledger));
    }
    ose_module_free(world.module);
    ose_module_free(library.module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slot_is_retired_before_its_generation_wraps),
        cmocka_unit_test(freed_memory_is_not_hoarded),
        cmocka_unit_test(a_small_array_costs_at_most_64_bytes_and_a_bit_an_element),
        cmocka_unit_test(a_short_bitmap_follows_its_descriptor_when_the_table_moves),
        cmocka_unit_test(unchecked_arrays_start_as_zeros),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(each_allocation_of_a_linked_program_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
