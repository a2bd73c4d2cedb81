/* run.c - `osecpu run` and `osecpu resume`: compile a program, or restore one, and run it. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/profile.h"
#include "cli/signals.h"
#include "host/image.h"

static double milliseconds_now(void)
{
    return (double)platform_microseconds() / 1e3;
}

int write_frame(const Options *options, OsePicture picture)
{
    const char *path = options->output;
    if (path == NULL)
        return 0;
    return report_file(path, "write", image_write(path, picture));
}

/* Says what the status alone would not. */
static void explain_early_end(const Options *options, const Host *host, OseStatus outcome)
{
    if (outcome == OSE_OK && host->gives_up && options->save != NULL)
        terminal_report("%s: note: a sleep was cut short to save the run, but the program then ended",
                        options->input);
    if (host->starved_of_keys)
        terminal_report("%s: note: the program was ended while waiting for a key; %s", options->input,
                        host->headless != NULL ? "--keys can give it one"
                                               : "it has no window to get one from");
}

/* Returns the status of the first failure, or else the program's own. A failure to save overrides a stop. */
static int run_instance(const Options *options, OseInstance *instance, Host *host)
{
    int32_t exit_status = 0;
    OseError error;
    int status = profile_begin(options, instance, host);
    if (status != 0)
        return status;
    signals_watch(options, instance, host);
    OseStatus outcome = ose_instance_run(instance, &exit_status, &error);
    profile_pause();
    signals_unwatch();
    if (outcome != OSE_OK && host->line_open && platform_is_terminal(STANDARD_OUTPUT))
        putchar('\n');
    host_flush(host);

    status = outcome == OSE_OK ? report_output(host->output_error) : report_library_error(&error);
    bool saves = outcome == OSE_STOPPED && options->save != NULL;
    if (saves)
        status = first_failure(snapshot_save(options->save, instance, host), status);
    explain_early_end(options, host, outcome);
    status = first_failure(status, write_frame(options, ose_instance_picture(instance)));
    status = first_failure(status, profile_finish());
    if (!saves) /* else the status says whether it was saved */
        signals_pass_on_interrupt();
    return first_failure(status, exit_status & 0xFF);
}

/* With no program, it resumes the snapshot that is the input. */
static int run_program(const Options *options, const OseCompileOptions *compile, const OseProgram *program,
                       double start)
{
    static Headless headless; /* its queue then takes no memory until it is used */
    headless.schedule = options->schedule;
    Host host = {.arguments = options->arguments,
                 .argument_count = options->argument_count,
                 .headless = options->headless ? &headless : NULL};
    OseInstanceOptions setup = {.host = host_callbacks(&host),
                                .swap = swap_file_callbacks(&host.swap, options->resident),
                                .seed = options->seed,
                                .max_memory = options->max_memory};
    OseInstance *instance = NULL;
    OseError error;
    int status = 0;
    if (program == NULL)
        status = snapshot_restore(
            (OseRestoreOptions){.name = options->input, .compile = *compile, .instance = setup}, &host,
            &headless, &instance);
    else if (ose_instance_new(program, &setup, &instance, &error) != OSE_OK)
        status = report_library_error(&error);
    double compile_time = milliseconds_now() - start;
    if (instance != NULL) {
        ose_instance_set_fuel(instance, options->fuel);
        ose_instance_set_time_limit(instance, options->timeout);
        status = run_instance(options, instance, &host);
        if (options->stats) /* last, so that standard error starts with any trap */
            fprintf(stderr, "compile: %.3f ms\n", compile_time);
    }
    host_finish(&host);
    ose_instance_free(instance);
    return status;
}

static int compile_and_run(const Options *options, const OseModule *module, const OseLibrary *libraries,
                           double start)
{
    OseCompileOptions compile = options->compile;
    compile.libraries = libraries;
    compile.library_count = options->link_count;
    OseProgram *program = NULL;
    OseError error;
    progress_begin("compiling", options->input);
    OseStatus compiled = module == NULL ? OSE_OK : ose_program_compile(module, &compile, &program, &error);
    progress_end();
    if (compiled != OSE_OK)
        return report_library_error(&error);
    int status = options->command == COMMAND_DEBUG ? debug_program(options, program)
                                                   : run_program(options, &compile, program, start);
    ose_program_free(program);
    return status;
}

int command_run(const Options *options)
{
    double start = milliseconds_now();
    OseLibrary *libraries = calloc(options->link_count + 1, sizeof *libraries);
    if (libraries == NULL)
        return report_out_of_memory();

    OseModule *module = NULL;
    int status = options->command == COMMAND_RESUME ? 0 : load_module(options, options->input, &module);
    for (size_t i = 0; i < options->link_count && status == 0; i++) {
        OseModule *library = NULL;
        status = load_module(options, options->links[i].path, &library);
        libraries[i] = (OseLibrary){library, options->links[i].level};
    }
    if (status == 0)
        status = compile_and_run(options, module, libraries, start);

    for (size_t i = 0; i < options->link_count; i++)
        ose_module_free((OseModule *)libraries[i].module);
    ose_module_free(module);
    free(libraries);
    return status;
}
