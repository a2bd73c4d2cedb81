/* instance.c - one run of a program. */
#include <stdio.h>

#include "embed/instance.h"
#include "runtime/api.h"
#include "runtime/report.h"

OseStatus ose_instance_new(const OseProgram *program, const OseInstanceOptions *options,
                           OseInstance **instance, OseError *error)
{
    static const OseInstanceOptions defaults;
    const OseAllocator *allocator = &program->arena.allocator;
    const Flow *flow = program->linkage.modules[0].flow;
    if (options != NULL && options->swap.resident != 0 && !flow->paged) {
        *error = (OseError){.status = OSE_REFUSED};
        snprintf(error->message, sizeof error->message, "%s: error: the program is not compiled for paging",
                 flow->module->name);
        return OSE_REFUSED;
    }
    OseInstance *made = memory_allocate(allocator, sizeof *made);
    if (made == NULL ||
        !machine_init(&made->machine, &program->linkage, options != NULL ? options : &defaults)) {
        memory_free(allocator, made, sizeof *made);
        return error_out_of_memory(error);
    }
    made->program = program;
    made->engine = program->compiled.count > 0 ? &jit_engine : &interp_engine;
    made->state = INSTANCE_NEW;
    made->restored = NULL;
    *instance = made;
    return OSE_OK;
}

void ose_instance_free(OseInstance *instance)
{
    if (instance == NULL)
        return;
    instance->engine->release(&instance->machine);
    machine_free(&instance->machine);
    RestoredProgram *restored = instance->restored;
    memory_free(&instance->program->arena.allocator, instance, sizeof *instance);
    restored_program_free(restored);
}

bool instance_capture(OseInstance *instance)
{
    if (instance->state == INSTANCE_PAUSED)
        instance->state = instance->engine->capture(&instance->machine) ? INSTANCE_CAPTURED : INSTANCE_BROKEN;
    return instance->state != INSTANCE_BROKEN;
}

static RunResult go_on(OseInstance *instance)
{
    switch (instance->state) {
    case INSTANCE_NEW: return instance->engine->enter(&instance->machine, 0);
    case INSTANCE_PAUSED: return instance->engine->go_on(&instance->machine);
    case INSTANCE_CAPTURED: return RUN_RETURNED;
    default: return RUN_NO_MEMORY;
    }
}

OseStatus ose_instance_run(OseInstance *instance, int32_t *exit_status, OseError *error)
{
    Machine *machine = &instance->machine;
    if (instance->state == INSTANCE_ENDED) {
        *error = (OseError){.status = OSE_REFUSED};
        snprintf(error->message, sizeof error->message, "%s: error: this instance has already run",
                 machine->flow->module->name);
        return OSE_REFUSED;
    }
    limits_start(machine);
    RunResult result = machine_drive(machine, instance->engine, &machine->main, go_on(instance));
    if (result == RUN_NO_MEMORY) {
        instance->state = INSTANCE_BROKEN;
        return error_out_of_memory(error);
    }
    if (result == RUN_PAUSED) {
        instance->state = INSTANCE_PAUSED;
        console_flush(&machine->devices.console, &machine->devices.host);
        stop_report(machine, machine->limits.reason, instance->engine->paused_at(machine)->steps->line,
                    error);
        return OSE_STOPPED;
    }
    instance->state = INSTANCE_ENDED;
    api_finish(machine);
    if (machine->trap.kind != OSE_TRAP_NONE) {
        trap_report(machine, error);
        return OSE_TRAPPED;
    }
    history_report_leaks(machine);
    *exit_status = machine->exit_status;
    return OSE_OK;
}

void ose_instance_set_fuel(OseInstance *instance, uint64_t fuel)
{
    instance->machine.limits.counts_fuel = fuel != OSE_UNLIMITED;
    instance->machine.fuel = fuel < ENDLESS_FUEL ? (int64_t)fuel : ENDLESS_FUEL;
}

uint64_t ose_instance_fuel(const OseInstance *instance)
{
    const Machine *machine = &instance->machine;
    return !machine->limits.counts_fuel ? OSE_UNLIMITED : machine->fuel > 0 ? (uint64_t)machine->fuel : 0;
}

void ose_instance_set_time_limit(OseInstance *instance, uint64_t microseconds)
{
    instance->machine.limits.is_timed = microseconds <= INT64_MAX / 2;
    instance->machine.limits.time_limit = (int64_t)microseconds;
}

void ose_instance_stop(OseInstance *instance)
{
    limits_request(&instance->machine, REQUEST_STOP);
}

OsePicture ose_instance_picture(const OseInstance *instance)
{
    const Canvas *canvas = &instance->machine.devices.canvas;
    return (OsePicture){canvas->pixels, canvas->width, canvas->height};
}
