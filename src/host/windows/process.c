/* process.c - the start and end of the process, its threads and its clocks. */
#include "host/windows/system.h"

#include <string.h>

HANDLE main_thread;

void platform_start(void)
{
    HANDLE process = GetCurrentProcess();
    DuplicateHandle(process, GetCurrentThread(), process, &main_thread, 0, FALSE, DUPLICATE_SAME_ACCESS);
    prepare_streams();
    prepare_signals();
}

/* ExitProcess would wait for locks that the main thread may hold. */
void platform_exit_now(const char *message, int status)
{
    platform_write_error((OseBytes){(const uint8_t *)message, strlen(message)});
    restore_console();
    for (;;)
        TerminateProcess(GetCurrentProcess(), (UINT)status);
}

long platform_process_number(void)
{
    return (long)GetCurrentProcessId();
}

/* Threads */

typedef struct {
    void (*function)(void);
    HANDLE has_started;
} ThreadStart;

static DWORD WINAPI run_thread(void *argument)
{
    ThreadStart start = *(ThreadStart *)argument;
    SetEvent(start.has_started);
    start.function();
    return 0;
}

/* A thread takes the loader's lock as it starts, so this waits until that is over. */
void start_thread(void (*function)(void))
{
    enum { STATUS_OUT_OF_MEMORY = 71 }; /* windows.h has taken the name in status.h */
    ThreadStart start = {function, CreateEventW(NULL, FALSE, FALSE, NULL)};
    HANDLE thread = CreateThread(NULL, 0, run_thread, &start, 0, NULL);
    if (thread == NULL)
        platform_exit_now("osecpu: cannot start a thread\n", STATUS_OUT_OF_MEMORY);
    WaitForSingleObject(start.has_started, INFINITE);
    CloseHandle(start.has_started);
    CloseHandle(thread);
}

/* Time */

/* Other waits are rounded up to steps of 16 ms, which would halve the speed of many a game. */
HANDLE create_timer(void)
{
    enum { HIGH_RESOLUTION = 2 }; /* MinGW-w64 10 lacks CREATE_WAITABLE_TIMER_HIGH_RESOLUTION */
    return CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION, TIMER_ALL_ACCESS);
}

void set_timer(HANDLE timer, int64_t microseconds)
{
    SetWaitableTimer(timer, &(LARGE_INTEGER){.QuadPart = -10 * microseconds}, 0, NULL, NULL, FALSE);
}

int64_t platform_microseconds(void)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (int64_t)((double)count.QuadPart * 1e6 / (double)rate.QuadPart);
}

static int64_t microseconds_in(FILETIME time)
{
    return (int64_t)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) / 10;
}

int64_t platform_worked_microseconds(void)
{
    FILETIME started, ended, in_kernel, in_program;
    GetThreadTimes(main_thread, &started, &ended, &in_kernel, &in_program);
    return microseconds_in(in_kernel) + microseconds_in(in_program);
}

void platform_sleep(uint32_t milliseconds, const volatile sig_atomic_t *gives_up)
{
    static HANDLE timer;
    if (timer == NULL)
        timer = create_timer();
    set_timer(timer, (int64_t)milliseconds * 1000);
    const HANDLE events[] = {timer, signal_delivered};
    while (!*gives_up &&
           WaitForMultipleObjects(ARRAYSIZE(events), events, FALSE, INFINITE) == WAIT_OBJECT_0 + 1)
        continue;
}
