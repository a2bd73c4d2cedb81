/* profile.c - samples a run, and writes the report, the folded stacks and the map for perf. */
#include "cli/profile.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Not a round number, so that it keeps in step with no loop that watches the clock. */
enum { SAMPLE_MICROSECONDS = 2003 };

static struct {
    const Options *options;
    const OseInstance *instance;
    Host *host;
    Samples samples;
    int64_t worked; /* at the last sample */
    bool is_sampled;
} profile;

/* The ticks come in real time, which is the only precise timer. Each stands for the work since the last. */
static void take_sample(const OseInterruption *at)
{
    int64_t before = profile.worked;
    profile.worked = platform_sampled_microseconds();
    if (profile.host->waiting != NOT_WAITING)
        return;
    OseSample sample;
    ose_instance_sample(profile.instance, at, &sample);
    samples_add(&profile.samples, &sample, profile.worked - before);
}

static void print_code(void *out, OseBytes code, const OseSpot *function)
{
    fprintf(out, "%" PRIxPTR " %zx ", (uintptr_t)code.data, code.size);
    if (function != NULL)
        profile_print_function(out, profile.instance, *function);
    fputs(function != NULL ? "\n" : "(shared routines)\n", out);
}

/* perf looks for this name. It is in a shared folder, so a file or link that is there is never followed. */
static int write_perf_map(void)
{
    char path[sizeof "/tmp/perf-.map" + 20];
    snprintf(path, sizeof path, "/tmp/perf-%ld.map", platform_process_number());
    remove(path);
    FILE *out = fopen(path, "wx");
    if (out == NULL)
        return report_file(path, "write", errno);
    ose_instance_visit_code(profile.instance, print_code, out);
    int error = file_close_stream(out);
    if (error != 0)
        remove(path);
    return report_file(path, "write", error);
}

static void print_stack(FILE *out, const Tally *stack)
{
    if (stack->caller != 0) {
        print_stack(out, &profile.samples.stacks.items[stack->caller - 1]);
        fputc(';', out);
    }
    if (stack->spot.function == OMITTED_CALLS)
        fputs("...", out);
    else
        profile_print_function(out, profile.instance, stack->spot);
}

static int print_folded(FILE *out)
{
    const Tallies *stacks = &profile.samples.stacks;
    for (const Tally *stack = stacks->items; stack < stacks->items + stacks->count; stack++) {
        if (stack->own > 0) {
            print_stack(out, stack);
            fprintf(out, " %" PRId64 "\n", stack->own);
        }
    }
    return 0;
}

static int print_plain_report(FILE *out)
{
    return profile_print(out, &no_colours, profile.instance, &profile.samples) ? 0 : ENOMEM;
}

/* A failure of the program's own output has been reported. */
static int print_report(void)
{
    const char *path = profile.options->report;
    if (path != NULL)
        return report_file(path, "write", file_print(path, print_plain_report));
    if (profile.host->output_error != 0)
        return 0;
    fputs(profile.host->line_open ? "\n\n" : "\n", stdout);
    profile.host->line_open = false;
    if (!profile_print(stdout, terminal_palette(STANDARD_OUTPUT), profile.instance, &profile.samples))
        return report_out_of_memory();
    return host_flush(profile.host) && !ferror(stdout) ? 0 : report_output(errno);
}

void profile_pause(void)
{
    if (profile.is_sampled)
        platform_stop_sampling();
}

/* The window's thread may get here too, while the run goes on. */
static int write_results(void)
{
    platform_lock_output();
    int status = 0;
    const char *folded = profile.options->folded;
    if (profile.is_sampled) {
        profile_pause();
        status = print_report();
        if (folded != NULL)
            status = first_failure(status, report_file(folded, "write", file_print(folded, print_folded)));
    }
    profile.is_sampled = false;
    platform_unlock_output();
    return status;
}

static void before_exit(void)
{
    write_results();
}

static int start_sampling(void)
{
    if (!samples_init(&profile.samples))
        return report_out_of_memory();
    profile.worked = platform_sampled_microseconds();
    int error = platform_start_sampling(take_sample, SAMPLE_MICROSECONDS);
    if (error != 0) {
        terminal_report("osecpu: error: cannot take samples on this system: %s", strerror(error));
        return STATUS_USAGE;
    }
    profile.is_sampled = true;
    profile.host->before_exit = before_exit;
    return 0;
}

int profile_begin(const Options *options, const OseInstance *instance, Host *host)
{
    profile.options = options;
    profile.instance = instance;
    profile.host = host;
    bool samples = options->command == COMMAND_PROFILE;
    if ((samples || options->perf_map) && !ose_instance_is_compiled(instance))
        return report_usage("%s needs compiled code, %s", samples ? "'profile'" : "--perf-map",
                            options->compile.engine == OSE_ENGINE_INTERP
                                ? "so leave out --engine interp"
                                : "but this system has no JIT, or allows no executable memory");
    int status = options->perf_map ? write_perf_map() : 0;
    if (status == 0 && samples)
        status = start_sampling();
    if (status != 0)
        samples_free(&profile.samples);
    return status;
}

/* The map is written again for the code that was compiled during the run. */
int profile_finish(void)
{
    int status = write_results();
    samples_free(&profile.samples);
    return status == 0 && profile.options->perf_map ? write_perf_map() : status;
}
