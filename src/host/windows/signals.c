/* signals.c - Ctrl-C, ticks and illegal instructions.
 *
 * Windows has no signals: another thread suspends the main one, and calls the handler in its place. Only the
 * kernel's locks are used, since a suspended thread may be in the midst of any other. */
#include "host/windows/system.h"

HANDLE signal_delivered;

static struct {
    HANDLE lock; /* held while a handler runs; it guards what follows */
    const SignalHandlers *handlers;
    HANDLE ticks_changed; /* NULL until there is a thread for them */
    int64_t tick_at;      /* or 0 */
    uint32_t tick_period;
} signals;

void hold_signals(void)
{
    WaitForSingleObject(signals.lock, INFINITE);
}

void allow_signals(void)
{
    ReleaseMutex(signals.lock);
}

/* It has surely stopped only once its registers have been read. */
OseInterruption suspend_main_thread(void)
{
    CONTEXT context = {.ContextFlags = CONTEXT_CONTROL};
    SuspendThread(main_thread);
    GetThreadContext(main_thread, &context);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): they are addresses
    return (OseInterruption){(void *)context.Rip, (void *)context.Rsp, NULL};
}

static void deliver(void (*handler)(void))
{
    suspend_main_thread();
    handler();
    ResumeThread(main_thread);
    SetEvent(signal_delivered);
}

static void send_ticks(void)
{
    for (;;) {
        hold_signals();
        if (signals.tick_at != 0 && platform_microseconds() >= signals.tick_at) {
            platform_set_ticks(signals.tick_period, signals.tick_period);
            deliver(signals.handlers->on_tick);
        }
        int64_t wait =
            signals.tick_at == 0 ? MAXLONG : (signals.tick_at - platform_microseconds()) / 1000 + 1;
        allow_signals();
        WaitForSingleObject(signals.ticks_changed, (DWORD)max(0, min(wait, MAXLONG)));
    }
}

/* Needs the lock. To start a thread takes others, so this must also come before any handler runs. */
static void prepare_ticks(void)
{
    if (signals.ticks_changed == NULL) {
        signals.ticks_changed = CreateEventW(NULL, FALSE, FALSE, NULL);
        start_thread(send_ticks);
    }
}

void platform_set_ticks(uint64_t delay, uint32_t period)
{
    hold_signals();
    signals.tick_at = delay == 0 ? 0 : platform_microseconds() + (int64_t)delay;
    signals.tick_period = period;
    if (delay != 0) {
        prepare_ticks();
        SetEvent(signals.ticks_changed);
    }
    allow_signals();
}

static void handle_illegal_instruction(const void *address)
{
    signals.handlers->on_illegal_instruction(address);
    platform_release_signals();
    __builtin_trap();
}

/* No jump may leave the system's dispatcher, so the thread goes on as if it had called the handler. */
static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
    enum { STACK_ALIGNMENT = 16, RETURN_ADDRESS_AND_HOME_SPACE = 8 + 32 };
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_ILLEGAL_INSTRUCTION ||
        GetCurrentThreadId() != GetThreadId(main_thread) || signals.handlers == NULL ||
        signals.handlers->on_illegal_instruction == NULL)
        return EXCEPTION_CONTINUE_SEARCH;
    CONTEXT *context = exception->ContextRecord;
    context->Rcx = context->Rip;
    context->Rip = (uintptr_t)handle_illegal_instruction;
    context->Rsp = context->Rsp / STACK_ALIGNMENT * STACK_ALIGNMENT - RETURN_ADDRESS_AND_HOME_SPACE;
    return EXCEPTION_CONTINUE_EXECUTION;
}

void platform_catch_signals(const SignalHandlers *handlers)
{
    hold_signals();
    signals.handlers = handlers;
    allow_signals();
}

void platform_release_signals(void)
{
    hold_signals();
    signals.handlers = NULL;
    signals.tick_at = 0;
    allow_signals();
}

int platform_without_signals(int (*work)(void *), void *context)
{
    hold_signals();
    int result = work(context);
    allow_signals();
    return result;
}

void platform_raise_interrupt(void)
{
    platform_exit_now("", (int)STATUS_CONTROL_C_EXIT);
}

/* After FALSE the system ends the process. The lock is then kept, so that no temporary file is made. */
static BOOL WINAPI on_console_event(DWORD event)
{
    hold_signals();
    if ((event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) || signals.handlers == NULL ||
        signals.handlers->on_interrupt == NULL) {
        restore_console();
        return FALSE;
    }
    prepare_ticks();
    deliver(signals.handlers->on_interrupt);
    allow_signals();
    return TRUE;
}

void prepare_signals(void)
{
    signals.lock = CreateMutexW(NULL, FALSE, NULL);
    signal_delivered = CreateEventW(NULL, FALSE, FALSE, NULL);
    AddVectoredExceptionHandler(TRUE, on_exception);
    SetConsoleCtrlHandler(on_console_event, TRUE);
}
