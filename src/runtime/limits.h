/* limits.h - what a safe point decides when it finds its fuel below the floor.
 *
 * The floor serves for everything. It is 1 when only fuel counts, a little below the fuel when there is a
 * clock to look at, and out of reach after a request. */
#ifndef OSE_RUNTIME_LIMITS_H
#define OSE_RUNTIME_LIMITS_H

#include <stdatomic.h>

#include "osecpu.h"

typedef struct Machine Machine;

#define ENDLESS_FUEL (INT64_MAX / 2)

enum { BYTES_PER_FUEL = 64 };
enum { REQUEST_STOP = 1 };

typedef struct {
    _Atomic uint32_t requests;
    bool counts_fuel;
    bool is_timed;
    int64_t time_limit; /* these two in microseconds */
    int64_t deadline;
    OseStop reason; /* of the last pause */
} Limits;

/* To be called whenever the host lets the guest run. */
void limits_start(Machine *machine);

/* Any thread or signal handler may call this. */
void limits_request(Machine *machine, uint32_t requests);

/* Called at a safe point whose fuel is below the floor. */
bool machine_must_pause(Machine *machine);

#endif
