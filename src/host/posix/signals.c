/* signals.c - catch signals, and hand each to its handler. */
#include "host/platform.h"

#include <pthread.h>
#include <sys/time.h>

static const SignalHandlers *installed;

static struct {
    int number;
    struct sigaction before;
} caught[5];
static size_t caught_count;

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (number == SIGILL) {
        installed->on_illegal_instruction(info->si_addr);
        signal(SIGILL, SIG_DFL);
        raise(SIGILL);
    } else if (number == SIGINT) {
        installed->on_interrupt();
    } else if (number == SIGALRM) {
        installed->on_tick();
    } else {
        installed->on_user_signal(number == SIGUSR1 ? 1 : 2);
    }
}

static void catch_signal(int number)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigemptyset(&action.sa_mask);
    if (number == SIGILL) { /* its handler is left by a jump, so it must block nothing */
        action.sa_flags |= SA_NODEFER;
    } else {
        sigaddset(&action.sa_mask, SIGINT);
        sigaddset(&action.sa_mask, SIGALRM);
    }
    struct sigaction *before = &caught[caught_count].before;
    caught[caught_count++].number = number;
    sigaction(number, &action, before);
    if (number == SIGINT && before->sa_handler == SIG_IGN) /* as a shell leaves it for a background job */
        signal(SIGINT, SIG_IGN);
}

void platform_catch_signals(const SignalHandlers *handlers)
{
    installed = handlers;
    if (handlers->on_interrupt != NULL)
        catch_signal(SIGINT);
    if (handlers->on_tick != NULL)
        catch_signal(SIGALRM);
    if (handlers->on_user_signal != NULL) {
        catch_signal(SIGUSR1);
        catch_signal(SIGUSR2);
    }
    if (handlers->on_illegal_instruction != NULL)
        catch_signal(SIGILL);
}

void platform_release_signals(void)
{
    platform_set_ticks(0, 0);
    for (size_t i = 0; i < caught_count; i++)
        sigaction(caught[i].number, &caught[i].before, NULL);
    caught_count = 0;
}

static struct timeval as_timeval(uint64_t microseconds)
{
    return (struct timeval){(time_t)(microseconds / 1000000), (suseconds_t)(microseconds % 1000000)};
}

void platform_set_ticks(uint64_t delay, uint32_t period)
{
    setitimer(ITIMER_REAL, &(struct itimerval){as_timeval(period), as_timeval(delay)}, NULL);
}

int platform_without_signals(int (*work)(void *), void *context)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int result = work(context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}

void platform_raise_interrupt(void)
{
    raise(SIGINT);
}
