/* headless.c - virtual time, which moves only in sleeps, and keys that arrive on a schedule. */
#include "host/headless.h"

SleepResult headless_sleep(Headless *headless, uint32_t milliseconds, bool until_key)
{
    const Schedule *schedule = &headless->schedule;
    uint64_t period = milliseconds == 0 ? 1 : milliseconds;
    uint64_t periods = 1;
    if (until_key && headless->queue.count == 0) {
        if (headless->next_key == schedule->key_count)
            return schedule->stop_at == NEVER ? SLEEP_ENDLESS : SLEEP_REACHED_STOP;
        uint64_t due = schedule->keys[headless->next_key].time;
        if (due > headless->now)
            periods = (due - headless->now + period - 1) / period;
    }
    headless->now += periods * period;
    if (headless->now > MAX_TIME)
        headless->now = MAX_TIME;
    while (headless->next_key < schedule->key_count &&
           schedule->keys[headless->next_key].time <= headless->now)
        key_queue_add(&headless->queue, schedule->keys[headless->next_key++].key);
    return headless->now >= schedule->stop_at ? SLEEP_REACHED_STOP : SLEEP_OVER;
}
