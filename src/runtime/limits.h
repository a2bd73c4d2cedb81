/* limits.h - what a safe point decides when it finds its fuel below the floor.
 *
 * The floor serves for everything. It is 1 when only fuel counts, a little below the fuel when there is a
 * clock or a keyboard to look at, and out of reach after a request. */
#ifndef OSE_RUNTIME_LIMITS_H
#define OSE_RUNTIME_LIMITS_H

#include <stdatomic.h>

#include "osecpu.h"

typedef struct Machine Machine;

#define ENDLESS_FUEL (INT64_MAX / 2)

enum { BYTES_PER_FUEL = 64 };

typedef struct {
    _Atomic bool stop_requested;
    _Atomic int halted; /* an OseStop; see Engine.halt */
    bool counts_fuel;
    bool is_timed;
    int64_t time_limit; /* these two in microseconds */
    int64_t deadline;
    bool owes_stop;      /* an interrupt was put before one */
    int64_t hidden_fuel; /* see limits_poll_next */
    OseStop reason;      /* of the last pause; OSE_STOP_NONE if it was for an interrupt */
} Limits;

/* The slow case of limits_start. */
void limits_restart(Machine *machine);

/* Has a safe point ask machine_must_pause soon. Any thread or signal handler may call this. */
void limits_poll_soon(Machine *machine);
/* Has the very next one ask, even in a loop that compiled code would pay for in advance, by hiding the fuel.
 */
void limits_poll_next(Machine *machine);

/* Called at a safe point whose fuel is below the floor. */
bool machine_must_pause(Machine *machine);

#endif
