/* sample_test.c - the call stacks of samples, taken in the host's callback so that the place is known. */
#include <stdio.h>
#include <string.h>

#include "osecpu_tools.h"
#include "support/listing.h"
#include "support/testing.h"

typedef struct {
    OseInstance *instance;
    char stacks[8192]; /* a line for each sample, innermost call first */
} Sampler;

static void append(Sampler *sampler, const char *word, const char *separator)
{
    size_t used = strlen(sampler->stacks);
    assert_true(used + strlen(word) + strlen(separator) < sizeof sampler->stacks);
    snprintf(sampler->stacks + used, sizeof sampler->stacks - used, "%s%s", word, separator);
}

/* A repeated spot is written once. */
static bool sample_output(void *context, OseBytes bytes)
{
    (void)bytes;
    Sampler *sampler = context;
    OseSample sample;
    ose_instance_sample(sampler->instance, &(OseInterruption){.stack = __builtin_frame_address(0)}, &sample);
    assert_true(sample.is_in_runtime);
    for (uint32_t i = 0; i < sample.count; i++) {
        if (i > 0 && i == sample.gap)
            append(sampler, "...", " ");
        else if (i > 0 && memcmp(&sample.spots[i], &sample.spots[i - 1], sizeof(OseSpot)) == 0)
            continue;
        OseSpotNames names = ose_instance_name_spot(sampler->instance, sample.spots[i]);
        char line[16];
        snprintf(line, sizeof line, ":%u ", (unsigned)names.line);
        append(sampler, names.function, line);
    }
    append(sampler, "", sample.count > 0 ? "\n" : ""); /* the last newline comes after the run */
    return true;
}

/* The stacks are the same whatever is inlined, and wherever values are kept. Lines start at 2. */
static void expect_stacks(const char *source, const char *library_source, const char *expected)
{
    static const uint32_t masks[] = {0, OSE_PASS_INLINE, OSE_PASS_ALL_REGISTERS, OSE_PASS_LARGE_REGIONS};
    OseModule *module = module_from_source(source), *library = module_from_source(library_source);
    for (size_t i = 0; i < 2 * COUNT_OF(masks); i++) {
        OseCompileOptions compile = {.passes_off = masks[i / 2],
                                     .unstoppable = i % 2 == 0,
                                     .libraries = &(OseLibrary){library, 0},
                                     .library_count = 1};
        Sampler sampler = {0};
        OseInstanceOptions options = {
            .host = {.context = &sampler, .write_output = sample_output, .unbuffered = true}};
        OseProgram *program;
        OseError error;
        int32_t status;
        assert_int_equal(ose_program_compile(module, &compile, &program, &error), OSE_OK);
        assert_int_equal(ose_instance_new(program, &options, &sampler.instance, &error), OSE_OK);
        assert_int_equal(ose_instance_run(sampler.instance, &status, &error), OSE_OK);
        assert_string_equal(sampler.stacks, expected);
        ose_instance_free(sampler.instance);
        ose_program_free(program);
    }
    ose_module_free(library);
    ose_module_free(module);
}

static void runtime_calls_go_to_the_calling_line(void **state)
{
    (void)state;
    expect_stacks("void inner() { api_printf(\"x\"); }\n"
                  "void outer() { inner(); }\n"
                  "outer();\n"
                  "api_printf(\"%d\", 1);",
                  "", "inner:2 outer:3 (main program):4 \n(main program):5 \n");
}

static void calls_that_have_returned_are_not_seen(void **state)
{
    (void)state;
    expect_stacks("Int32s sum(Int32s n) { return n == 0 ? 0 : n + sum(n - 1); }\n"
                  "void show(Int32s n) { n = sum(n); api_printf(\"%d\", n); if (n < 0) show(n); }\n"
                  "R00 = sum(5000); api_printf(\"%d\", R00);\n"
                  "show(5000);",
                  "", "(main program):4 \nshow:3 (main program):5 \n");
}

static void a_deep_stack_keeps_both_ends(void **state)
{
    (void)state;
    expect_stacks("Int32s dive(Int32s n) { if (n > 0) return dive(n - 1) + 1;\n"
                  "api_printf(\"x\"); return 0; }\n"
                  "void start(Int32s n) { R00 = dive(n); }\n"
                  "start(30); start(200000);",
                  "",
                  "dive:3 dive:2 start:4 (main program):5 \n"
                  "dive:3 dive:2 ... dive:2 start:4 (main program):5 \n");
}

static void a_stack_goes_through_libraries(void **state)
{
    (void)state;
    expect_stacks("import void far();\n"
                  "void near() { far(); }\n"
                  "near();",
                  "void helper() { api_printf(\"x\"); }\n"
                  "export void far() { helper(); }",
                  "helper:2 far:3 far:2 near:3 (main program):4 \n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runtime_calls_go_to_the_calling_line),
        cmocka_unit_test(calls_that_have_returned_are_not_seen),
        cmocka_unit_test(a_deep_stack_keeps_both_ends),
        cmocka_unit_test(a_stack_goes_through_libraries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
