/* sampling.c - interrupt the main thread from a timer, and give its registers to the profiler.
 *
 * The timer is in real time, since ITIMER_PROF would tick only as often as the scheduler does. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for the names of registers */
#include "host/platform.h"

#include <errno.h>
#include <stdatomic.h>
#include <time.h>

#if defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__))
static void (*sample_handler)(const OseInterruption *at);
static timer_t sample_timer;
static atomic_bool is_sampling;

static void on_sample_signal(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    const mcontext_t *cpu = &((const ucontext_t *)context)->uc_mcontext;
#ifdef __x86_64__
    uintptr_t instruction = (uintptr_t)cpu->gregs[REG_RIP], stack = (uintptr_t)cpu->gregs[REG_RSP], link = 0;
#else
    uintptr_t instruction = cpu->pc, stack = cpu->sp, link = cpu->regs[30];
#endif
    // NOLINTNEXTLINE(performance-no-int-to-ptr): they are addresses
    sample_handler(&(OseInterruption){(void *)instruction, (void *)stack, (void *)link});
}

int platform_start_sampling(void (*on_sample)(const OseInterruption *at), uint32_t period)
{
    sample_handler = on_sample;
    struct sigaction action = {.sa_sigaction = on_sample_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(SIGPROF, &action, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    if (timer_create(CLOCK_MONOTONIC, &event, &sample_timer) != 0)
        return errno;
    is_sampling = true;
    struct timespec each = {period / 1000000, period % 1000000 * 1000L};
    return timer_settime(sample_timer, 0, &(struct itimerspec){each, each}, NULL) == 0 ? 0 : errno;
}

void platform_stop_sampling(void)
{
    if (!atomic_exchange(&is_sampling, false))
        return;
    signal(SIGPROF, SIG_IGN);
    timer_delete(sample_timer);
}
#else
int platform_start_sampling(void (*on_sample)(const OseInterruption *at), uint32_t period)
{
    (void)on_sample, (void)period;
    return ENOSYS;
}

void platform_stop_sampling(void)
{
}
#endif

const char platform_sampled_time[] = "processor time";

int64_t platform_sampled_microseconds(void)
{
    return platform_worked_microseconds();
}
