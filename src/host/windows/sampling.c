/* sampling.c - a thread that stops the main one again and again, and gives its registers to the profiler. */
#include "host/windows/system.h"

static struct {
    void (*handler)(const OseInterruption *at); /* guarded by the lock of signals */
    uint32_t period;
} sampling;

static void take_samples(void)
{
    HANDLE timer = create_timer();
    for (bool goes_on = true; goes_on;) {
        set_timer(timer, sampling.period);
        WaitForSingleObject(timer, INFINITE);
        hold_signals();
        goes_on = sampling.handler != NULL;
        if (goes_on) {
            OseInterruption at = suspend_main_thread();
            sampling.handler(&at);
            ResumeThread(main_thread);
        }
        allow_signals();
    }
    CloseHandle(timer);
}

int platform_start_sampling(void (*on_sample)(const OseInterruption *at), uint32_t period)
{
    sampling.handler = on_sample;
    sampling.period = period;
    start_thread(take_samples);
    return 0;
}

void platform_stop_sampling(void)
{
    hold_signals();
    sampling.handler = NULL;
    allow_signals();
}

/* A thread's processor time moves only every 16 ms. */
const char platform_sampled_time[] = "running time";

int64_t platform_sampled_microseconds(void)
{
    return platform_microseconds();
}
