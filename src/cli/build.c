/* build.c - `osecpu build`: write a program file. */
#include "cli/cli.h"
#include "host/files.h"

typedef struct {
    const char *path;
    int error;
} Output;

static void write_output(void *context, OseBytes bytes)
{
    Output *output = context;
    output->error = file_write(output->path, bytes);
}

int command_build(const Options *options)
{
    OseModule *module = NULL;
    int status = load_module(options, options->input, &module);
    if (status != 0)
        return status;

    Output output = {.path = options->output};
    OseError error;
    OseSink sink = {write_output, &output};
    if ((options->aligned ? ose_module_write_aligned : ose_module_write)(module, sink, &error) != OSE_OK)
        status = report_library_error(&error);
    else
        status = report_file(output.path, "write", output.error);
    ose_module_free(module);
    return status;
}
