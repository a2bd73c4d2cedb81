/* running.c - runs a module and keeps all that it says. */
#include "support/running.h"

#include <string.h>

#include "support/testing.h"

static bool keep(void *context, OseBytes bytes)
{
    Transcript *transcript = context;
    size_t used = strlen(transcript->text), room = sizeof transcript->text - 1 - used;
    memcpy(transcript->text + used, bytes.data, bytes.size < room ? bytes.size : room);
    return true;
}

static const char *read_file(void *context, int32_t number, size_t size_limit, OseBytes *contents)
{
    (void)context;
    (void)number;
    (void)size_limit;
    *contents = bytes_of_text("file");
    return NULL;
}

Transcript transcript_of(const OseModule *module, OseCompileOptions options, uint64_t max_memory)
{
    Transcript transcript = {{0}};
    OseInstanceOptions setting = {
        .host = {.context = &transcript, .write_output = keep, .read_file = read_file},
        .max_memory = max_memory};
    OseProgram *program;
    OseInstance *instance;
    OseError error;
    int32_t exit_status;
    assert_int_equal(ose_program_compile(module, &options, &program, &error), OSE_OK);
    assert_int_equal(ose_instance_new(program, &setting, &instance, &error), OSE_OK);
    if (ose_instance_run(instance, &exit_status, &error) != OSE_OK)
        keep(&transcript, bytes_of_text(error.message));
    ose_instance_free(instance);
    ose_program_free(program);
    return transcript;
}
