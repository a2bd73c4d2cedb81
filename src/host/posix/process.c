/* process.c - the start and end of the process, and its clocks. */
#include "host/platform.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

void platform_start(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void platform_exit_now(const char *message, int status)
{
    platform_write_error((OseBytes){(const uint8_t *)message, strlen(message)});
    _exit(status);
}

long platform_process_number(void)
{
    return getpid();
}

static int64_t microseconds_of(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

int64_t platform_microseconds(void)
{
    return microseconds_of(CLOCK_MONOTONIC);
}

int64_t platform_worked_microseconds(void)
{
    return microseconds_of(CLOCK_THREAD_CPUTIME_ID);
}

void platform_sleep(uint32_t milliseconds, const volatile sig_atomic_t *gives_up)
{
    /* By the clock, since each signal would otherwise make it a little longer. */
    int64_t end = platform_microseconds() + (int64_t)milliseconds * 1000;
    for (int64_t left; !*gives_up && (left = end - platform_microseconds()) > 0;)
        nanosleep(&(struct timespec){(time_t)(left / 1000000), (long)(left % 1000000 * 1000)}, NULL);
}
