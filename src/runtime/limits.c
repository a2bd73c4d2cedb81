/* limits.c - fuel, the time limit and requests to stop. */
#include <time.h>

#include "runtime/machine.h"

enum { FUEL_BETWEEN_POLLS = 1 << 15 };

static int64_t real_microseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

/* A request sets its bit and then the floor, and this does the reverse, so no request is lost. */
static void set_floor(Machine *machine)
{
    Limits *limits = &machine->limits;
    int64_t floor =
        limits->is_timed && machine->fuel > FUEL_BETWEEN_POLLS ? machine->fuel - FUEL_BETWEEN_POLLS : 1;
    if (machine->fuel_floor != floor)
        machine->fuel_floor = floor;
    if (limits->requests != 0)
        machine->fuel_floor = INT64_MAX;
}

void limits_start(Machine *machine)
{
    Limits *limits = &machine->limits;
    if (limits->is_timed)
        limits->deadline = real_microseconds() + limits->time_limit;
    set_floor(machine);
}

void limits_request(Machine *machine, uint32_t requests)
{
    machine->limits.requests |= requests;
    machine->fuel_floor = INT64_MAX;
}

static OseStop reason_to_stop(Machine *machine)
{
    Limits *limits = &machine->limits;
    if (limits->requests & REQUEST_STOP) {
        limits->requests &= ~(uint32_t)REQUEST_STOP;
        return OSE_STOP_REQUESTED;
    }
    if (!limits->counts_fuel)
        machine->fuel = ENDLESS_FUEL;
    if (machine->fuel <= 0)
        return OSE_STOP_FUEL;
    return limits->is_timed && real_microseconds() >= limits->deadline ? OSE_STOP_TIME : OSE_STOP_NONE;
}

bool machine_must_pause(Machine *machine)
{
    machine->limits.reason = reason_to_stop(machine);
    set_floor(machine);
    return machine->limits.reason != OSE_STOP_NONE;
}
