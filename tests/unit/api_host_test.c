/* api_host_test.c - what the guest API promises to a host about its callbacks. */
#include <string.h>

#include "support/listing.h"
#include "support/testing.h"

typedef struct {
    char calls[200];
    const char *refused; /* the callback that ends the run */
} Log;

static bool note(void *context, const char *call, OseBytes detail)
{
    Log *log = context;
    size_t used = strlen(log->calls);
    snprintf(log->calls + used, sizeof log->calls - used, "%s%.*s ", call, (int)detail.size,
             (const char *)detail.data);
    return strcmp(call, log->refused) != 0;
}

static bool write_output(void *context, OseBytes bytes)
{
    return note(context, "write:", bytes);
}

static size_t read_input(void *context, uint8_t *buffer, size_t capacity)
{
    (void)buffer;
    (void)capacity;
    note(context, "read", bytes_of_text(""));
    return 0;
}

static bool sleep_for(void *context, uint32_t milliseconds, bool until_key)
{
    (void)milliseconds;
    return note(context, "sleep", bytes_of_text(until_key ? ":key" : ""));
}

static const char *open_window(void *context, OsePicture picture)
{
    (void)picture;
    return note(context, "open", bytes_of_text("")) ? NULL : "refused";
}

static void present(void *context)
{
    note(context, "present", bytes_of_text(""));
}

static void close_window(void *context, bool linger)
{
    note(context, linger ? "linger" : "close", bytes_of_text(""));
}

/* Returns the exit status, or -1 after a trap. Sets *first_pixel if there is one. */
static int32_t run(const char *source, OseHost host, uint32_t *first_pixel)
{
    OseModule *module = module_from_source(source);
    OseProgram *program = NULL;
    OseInstance *instance = NULL;
    OseError error;
    int32_t status = -1;
    assert_int_equal(ose_program_compile(module, &(OseCompileOptions){0}, &program, &error), OSE_OK);
    assert_int_equal(ose_instance_new(program, &(OseInstanceOptions){.host = host}, &instance, &error),
                     OSE_OK);
    ose_instance_run(instance, &status, &error);
    OsePicture picture = ose_instance_picture(instance);
    if (picture.pixels != NULL)
        *first_pixel = picture.pixels[0];
    ose_instance_free(instance);
    ose_program_free(program);
    ose_module_free(module);
    return status;
}

static void absent_callbacks_are_safe(void **state)
{
    (void)state;
    uint32_t pixel = 0;
    assert_int_equal(run("api_putString('a'); api_drawPoint(3, 0x123456, 0, 0); api_sleep(1, 9999);"
                         "api_inkey(R00, 0); api_inkey(R01, 2); api_exit(R00 + R01);",
                         (OseHost){0}, &pixel),
                     -2);
    assert_int_equal(pixel, 0x123456);
    assert_int_equal(run("junkApi_fileRead(R00, P01, 1);", (OseHost){0}, &pixel), -1);
    assert_int_equal(run("junkApi_fileWrite(1, 0, P01);", (OseHost){0}, &pixel), -1);
}

static void callbacks_come_in_order(void **state)
{
    (void)state;
    static const char source[] =
        "api_putString('a'); api_putString('b'); api_inkey(R00, 2); api_inkey(R00, 2);"
        "api_putString('c'); api_openWin(1, 1); api_putString('d'); api_putString('e');"
        "api_sleep(0, 1); api_sleep(3, 1);";
    static const struct {
        const char *refused;
        int32_t status;
        const char *calls;
    } cases[] = {
        {"", 0, "write:ab read write:c open write:d write:e present sleep sleep:key write:\n linger "},
        {"sleep", 0, "write:ab read write:c open write:d write:e present sleep write:\n close "},
        {"open", -1, "write:ab read write:c open "},
        {"write:", 0, "write:ab read "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Log log = {.refused = cases[i].refused};
        OseHost host = {.context = &log,
                        .write_output = write_output,
                        .read_input = read_input,
                        .sleep = sleep_for,
                        .open_window = open_window,
                        .present = present,
                        .close_window = close_window};
        uint32_t pixel = 0;
        assert_int_equal(run(source, host, &pixel), cases[i].status);
        assert_string_equal(log.calls, cases[i].calls);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(absent_callbacks_are_safe),
        cmocka_unit_test(callbacks_come_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
