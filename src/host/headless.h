/* headless.h - virtual time, which moves only in sleeps, and keys that arrive on a schedule. */
#ifndef OSE_HOST_HEADLESS_H
#define OSE_HOST_HEADLESS_H

#include "host/key_queue.h"

#define NEVER UINT64_MAX
/* The clock stops here, where its microseconds still fit in 63 bits. */
#define MAX_TIME ((uint64_t)1 << 53)

/* Times are in milliseconds. */
typedef struct {
    uint64_t time;
    int32_t key;
} TimedKey;

typedef struct {
    TimedKey *keys; /* in order of time */
    size_t key_count;
    uint64_t stop_at; /* or NEVER */
} Schedule;

typedef struct {
    Schedule schedule;
    size_t next_key;
    uint64_t now;
    KeyQueue queue;
} Headless;

typedef enum {
    SLEEP_OVER,
    SLEEP_REACHED_STOP,
    SLEEP_ENDLESS /* it waits for a key that will not come */
} SleepResult;

SleepResult headless_sleep(Headless *headless, uint32_t milliseconds, bool until_key);

#endif
