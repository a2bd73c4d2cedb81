/* instance.c - one run of a program. */
#include <stdio.h>

#include "embed/program.h"
#include "runtime/api.h"

struct OseInstance {
    Machine machine;
    const OseProgram *program;
    bool has_run;
};

OseStatus ose_instance_new(const OseProgram *program, const OseInstanceOptions *options,
                           OseInstance **instance, OseError *error)
{
    static const OseInstanceOptions defaults;
    const OseAllocator *allocator = &program->arena.allocator;
    OseInstance *made = memory_allocate(allocator, sizeof *made);
    if (made == NULL ||
        !machine_init(&made->machine, &program->linkage, options != NULL ? options : &defaults)) {
        memory_free(allocator, made, sizeof *made);
        return error_out_of_memory(error);
    }
    made->program = program;
    made->has_run = false;
    *instance = made;
    return OSE_OK;
}

void ose_instance_free(OseInstance *instance)
{
    if (instance == NULL)
        return;
    jit_engine.release(&instance->machine);
    machine_free(&instance->machine);
    memory_free(&instance->program->arena.allocator, instance, sizeof *instance);
}

OseStatus ose_instance_run(OseInstance *instance, int32_t *exit_status, OseError *error)
{
    Machine *machine = &instance->machine;
    if (instance->has_run) {
        *error = (OseError){.status = OSE_REFUSED};
        snprintf(error->message, sizeof error->message, "%s: error: this instance has already run",
                 machine->flow->module->name);
        return OSE_REFUSED;
    }
    instance->has_run = true;

    const OseProgram *program = instance->program;
    if (program->compiled.count > 0 ? jit_engine.enter(machine, 0) == RUN_NO_MEMORY : !interp_run(machine))
        return error_out_of_memory(error);
    api_finish(machine);
    if (machine->trap.kind != OSE_TRAP_NONE) {
        trap_report(machine, error);
        return OSE_TRAPPED;
    }
    history_report_leaks(machine);
    *exit_status = machine->exit_status;
    return OSE_OK;
}

OsePicture ose_instance_picture(const OseInstance *instance)
{
    const Canvas *canvas = &instance->machine.devices.canvas;
    return (OsePicture){canvas->pixels, canvas->width, canvas->height};
}
