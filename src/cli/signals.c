/* signals.c - stops a run from outside, in up to three steps: ask for a stop at a safe point; halt a run that
 * has none, or is waiting, or is slow to reach one; and end a process that is stuck on a file. */
#include "cli/signals.h"

#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { TICK_MICROSECONDS = 20000, TICKS_BEFORE_HALTING = 25, TICKS_BEFORE_EXITING = 50 };
enum { IDLE_TICK_MICROSECONDS = 1000 }; /* well above what a tick itself costs */

static const int watched[] = {SIGINT, SIGALRM, SIGUSR1, SIGUSR2, SIGILL};

static struct {
    OseInstance *instance;
    Host *host;
    bool has_safe_points;
    bool saves;
    volatile sig_atomic_t interrupted;
    volatile sig_atomic_t ticks;
    int64_t worked; /* microseconds of processor time, at the last tick */
    struct sigaction before[sizeof watched / sizeof *watched];
} watch;

static void start_ticks(uint64_t delay)
{
    struct itimerval timer = {{0, TICK_MICROSECONDS},
                              {(time_t)(delay / 1000000), (suseconds_t)(delay % 1000000)}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

void signals_start_timer(uint64_t timeout)
{
    if (timeout != OSE_UNLIMITED)
        start_ticks(timeout + TICK_MICROSECONDS);
}

void signals_stop_timer(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

/* A read that is waiting starts again after the handler, and then fails. */
static void halt(void)
{
    ose_instance_halt(watch.instance, watch.interrupted ? OSE_STOP_REQUESTED : OSE_STOP_TIME);
    if (watch.host->waiting == WAITING_FOR_INPUT)
        close(STDIN_FILENO);
    watch.host->gives_up = true;
}

/* With --save, the status of a stop would claim that there is a new snapshot. */
static void exit_stuck(void)
{
    const char *message = watch.saves ? "osecpu: stopped while waiting for a file, so nothing was saved\n"
                                      : "osecpu: stopped while waiting for a file\n";
    ssize_t written = write(STDERR_FILENO, message, strlen(message));
    (void)written;
    _exit(watch.saves ? STATUS_FILE : watch.interrupted ? 128 + SIGINT : STATUS_STOPPED);
}

static bool has_worked_since_last_tick(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    int64_t before = watch.worked;
    watch.worked = (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
    return watch.worked - before > IDLE_TICK_MICROSECONDS;
}

/* A run that is to be saved must reach a safe point. So it may finish a long step such as a large allocation,
 * its sleep is cut short, and at a time limit its input gets a while to arrive. */
static void on_tick(void)
{
    if (watch.saves && watch.host->waiting == NOT_WAITING && has_worked_since_last_tick())
        return;
    if (++watch.ticks >= TICKS_BEFORE_EXITING)
        exit_stuck();
    bool is_patient = watch.host->waiting == NOT_WAITING || (watch.saves && !watch.interrupted);
    if (watch.host->waiting == WAITING_IN_SLEEP && watch.saves)
        watch.host->gives_up = true;
    else if (!is_patient || watch.ticks >= TICKS_BEFORE_HALTING)
        halt();
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (number == SIGILL) {
        ose_instance_leave_halted(watch.instance, info->si_addr);
        signal(SIGILL, SIG_DFL);
        raise(SIGILL);
    } else if (number == SIGINT) {
        watch.interrupted = true;
        ose_instance_stop(watch.instance);
        if (!watch.has_safe_points)
            halt();
        start_ticks(TICK_MICROSECONDS);
    } else if (number != SIGALRM) {
        ose_instance_signal(watch.instance, number == SIGUSR1 ? 1 : 2);
    } else {
        on_tick();
    }
}

void signals_watch(const Options *options, OseInstance *instance, Host *host)
{
    watch.instance = instance;
    watch.host = host;
    watch.has_safe_points = !options->compile.unstoppable;
    watch.saves = options->save != NULL;
    host->before_lingering = signals_unwatch;
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, SIGINT);
    sigaddset(&action.sa_mask, SIGALRM);
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++) {
        /* The last one's handler is left by a jump, so it must block nothing. */
        if (watched[i] == SIGILL) {
            sigemptyset(&action.sa_mask);
            action.sa_flags |= SA_NODEFER;
        }
        sigaction(watched[i], &action, &watch.before[i]);
    }
    if (watch.before[0].sa_handler == SIG_IGN) /* as a shell leaves it for a job in the background */
        signal(SIGINT, SIG_IGN);
    signals_start_timer(options->timeout);
}

void signals_unwatch(void)
{
    signals_stop_timer();
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++)
        sigaction(watched[i], &watch.before[i], NULL);
}

void signals_pass_on_interrupt(void)
{
    if (watch.interrupted)
        raise(SIGINT);
}
