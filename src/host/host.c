/* host.c - the world of a guest that the command runs.
 *
 * Output goes through stdout, whose lock also guards line_open against the window's thread. */
#include "host/host.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/terminal.h"

enum { STATUS_WINDOW_CLOSED = 1 };

/* Standard streams */

static bool write_output(void *context, OseBytes bytes)
{
    Host *host = context;
    platform_lock_output();
    if (!platform_write_output(bytes) && host->output_error == 0)
        host->output_error = errno;
    host->line_open = bytes.data[bytes.size - 1] != '\n';
    platform_unlock_output();
    return host->output_error == 0;
}

bool host_flush(Host *host)
{
    if (fflush(stdout) != 0 && host->output_error == 0)
        host->output_error = errno;
    return host->output_error == 0;
}

static size_t read_input(void *context, uint8_t *buffer, size_t capacity)
{
    Host *host = context;
    host_flush(host);
    host->waiting = WAITING_FOR_INPUT;
    size_t count = platform_read_input(buffer, capacity);
    host->waiting = NOT_WAITING;
    return count;
}

/* Time and keys */

static bool has_early_keys(const Host *host)
{
    return host->early_keys != NULL && host->early_keys->count > 0;
}

static SleepResult sleep_in_real_time(Host *host, uint32_t milliseconds, bool until_key)
{
    until_key &= !has_early_keys(host);
    if (until_key && host->window == NULL)
        return SLEEP_ENDLESS;
    host->waiting = WAITING_IN_SLEEP;
    if (milliseconds > 0) {
        if (host->window != NULL)
            window_hold(host->window, milliseconds);
        platform_sleep(milliseconds, &host->gives_up);
    }
    if (until_key)
        window_wait_for_key(host->window, &host->gives_up);
    host->waiting = NOT_WAITING;
    return SLEEP_OVER;
}

static bool sleep_for(void *context, uint32_t milliseconds, bool until_key)
{
    Host *host = context;
    if (!host_flush(host))
        return false;
    SleepResult result = host->headless != NULL ? headless_sleep(host->headless, milliseconds, until_key)
                                                : sleep_in_real_time(host, milliseconds, until_key);
    host->starved_of_keys = result == SLEEP_ENDLESS;
    return result == SLEEP_OVER;
}

static int64_t read_clock(void *context)
{
    const Host *host = context;
    return host->headless != NULL ? (int64_t)(host->headless->now * 1000)
                                  : platform_microseconds() - host->started_at;
}

int32_t host_next_key(void *context, bool consume)
{
    Host *host = context;
    if (has_early_keys(host))
        return key_queue_next(host->early_keys, consume);
    if (host->headless != NULL)
        return key_queue_next(&host->headless->queue, consume);
    return host->window == NULL ? -1 : window_next_key(host->window, consume);
}

/* The window */

/* Runs on the window's thread. Compiled code cannot be stopped, so the guest goes on until the process
 * exits; the locks taken here keep it from starting any more output. */
static void exit_for_closed_window(void *context)
{
    const Host *host = context;
    if (host->on_window_closed != NULL) {
        host->on_window_closed();
        return;
    }
    if (host->before_exit != NULL)
        host->before_exit();
    file_stop_writing();
    platform_lock_output();
    if (host->line_open)
        putchar('\n');
    fflush(stdout);
    platform_exit_now("", STATUS_WINDOW_CLOSED);
}

static const char *open_window(void *context, OsePicture picture)
{
    Host *host = context;
    if (host->headless == NULL) {
        const char *cause = window_open(picture, exit_for_closed_window, host, &host->window);
        if (cause != NULL) {
            snprintf(host->problem, sizeof host->problem,
                     "%.100s; to get the picture as a file, use --frame OUT.png", cause);
            return host->problem;
        }
    }
    return NULL;
}

static void present(void *context)
{
    Host *host = context;
    if (host->window != NULL)
        window_present(host->window);
}

static void close_window(void *context, bool linger)
{
    Host *host = context;
    bool flushed = host_flush(host);
    if (host->before_lingering != NULL)
        host->before_lingering();
    if (host->window != NULL)
        window_close(host->window, linger && flushed);
    host->window = NULL;
}

/* Argument files */

static const char *describe_missing_argument(Host *host)
{
    snprintf(host->problem, sizeof host->problem, "the program was given %d argument%s", host->argument_count,
             host->argument_count == 1 ? "" : "s");
    return host->problem;
}

static const char *describe_file_error(Host *host, const char *path, int error)
{
    if (error == 0)
        return NULL;
    snprintf(host->problem, sizeof host->problem, "%.120s: %s", path, strerror(error));
    return host->problem;
}

static const char *read_file(void *context, int32_t number, size_t size_limit, OseBytes *contents)
{
    Host *host = context;
    if (number > host->argument_count)
        return describe_missing_argument(host);
    host_flush(host);
    const char *path = host->arguments[number - 1];
    int error = file_read(path, size_limit, &host->file);
    *contents = (OseBytes){host->file.data, host->file.size};
    /* The guest API sees for itself that the file is too large, and names the limit. */
    return describe_file_error(host, path, error == EFBIG ? 0 : error);
}

static const char *write_file(void *context, int32_t number, OseBytes contents)
{
    Host *host = context;
    if (number > host->argument_count)
        return describe_missing_argument(host);
    host_flush(host);
    const char *path = host->arguments[number - 1];
    return describe_file_error(host, path, file_write(path, contents));
}

static void warn(void *context, const char *message)
{
    host_flush(context);
    terminal_report("%s", message);
}

OseHost host_callbacks(Host *host)
{
    host->started_at = platform_microseconds();
    bool shows_each_line = platform_is_terminal(STANDARD_OUTPUT); /* stdout flushes it as it ends */
    return (OseHost){.context = host,
                     .write_output = write_output,
                     .unbuffered = shows_each_line,
                     .read_input = read_input,
                     .sleep = sleep_for,
                     .clock = read_clock,
                     .next_key = host_next_key,
                     .open_window = open_window,
                     .present = present,
                     .close_window = close_window,
                     .read_file = read_file,
                     .write_file = write_file,
                     .warn = warn};
}

void host_finish(Host *host)
{
    host_flush(host);
    free(host->file.data);
    free(host->restored_keys);
}
