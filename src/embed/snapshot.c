/* snapshot.c - saves an instance, and makes one, with its own program, from a snapshot. */
#include "snapshot/snapshot.h"

#include <stdio.h>

#include "embed/instance.h"

/* Where the runtime has refused, it has left the cause in a trap, which is not the guest's. */
static OseStatus explain(Machine *machine, const char *name, OseStatus status, OseError *error)
{
    if (status != OSE_OK && machine->trap.kind != OSE_TRAP_NONE) {
        snprintf(error->message, sizeof error->message, "%s: error: %s", name, machine->trap.detail);
        machine->trap = (Trap){0};
    }
    return status;
}

typedef struct {
    OseInstance *instance;
    const OseSaveOptions *options;
    const char *name;
} Saving;

static void save(Task *task, void *argument)
{
    const Saving *saving = argument;
    const OseBytes *host_state = &saving->options->host_state;
    Machine *machine = &saving->instance->machine;
    if (host_state->size > MAX_HOST_STATE)
        task_refuse(task, "%s: error: the host's state is over %d bytes", saving->name, MAX_HOST_STATE);
    if (!instance_capture(saving->instance))
        task_out_of_memory(task);

    Output *output = ARENA_NEW(&task->scratch, Output);
    output->task = task;
    output->options = saving->options;
    output->name = saving->name;
    output_start(output);
    put_counted(output, host_state->data, host_state->size);
    save_program(output, machine->linkage);
    save_machine(output, machine);
    output_finish(output);
}

/* Why the instance cannot be saved, or NULL. */
static const char *obstacle_to_saving(const OseInstance *instance)
{
    const Machine *machine = &instance->machine;
    if (instance->state == INSTANCE_ENDED)
        return "the program has ended";
    if (instance->state == INSTANCE_RUNNING || machine->limits.halted != OSE_STOP_NONE)
        return "nothing was saved: the run was stopped away from a safe point, as when it waits for input";
    if (machine->host_call != NULL)
        return "a call by the host is under way";
    for (uint32_t slot = SLOT_FIRST_BLOCK; slot < machine->heap.count; slot++)
        if (machine->heap.arrays[slot].is_lent)
            return "a buffer of the host's has not been taken back";
    return NULL;
}

OseStatus ose_instance_save(OseInstance *instance, const OseSaveOptions *options, OseError *error)
{
    Machine *machine = &instance->machine;
    Saving saving = {instance, options, options->name != NULL ? options->name : "snapshot"};
    const char *obstacle = obstacle_to_saving(instance);
    if (obstacle != NULL) {
        *error = (OseError){.status = OSE_REFUSED};
        snprintf(error->message, sizeof error->message, "%s: error: %s", saving.name, obstacle);
        return OSE_REFUSED;
    }
    return explain(machine, saving.name, task_run(&machine->allocator, error, save, &saving), error);
}

struct RestoredProgram {
    Arena arena; /* holds the modules */
    OseProgram *program;
};

void restored_program_free(RestoredProgram *restored)
{
    if (restored == NULL)
        return;
    OseAllocator allocator = restored->arena.allocator;
    ose_program_free(restored->program);
    arena_free(&restored->arena);
    memory_free(&allocator, restored, sizeof *restored);
}

typedef struct {
    Input *input;
    RestoredProgram *restored;
    SavedProgram saved;
    OseInstance *instance;
} Restoring;

/* Trust goes to code that the host has itself, never to a name in the file. */
static void set_library_level(Task *task, const Restoring *restoring, const OseLibrary *given)
{
    for (uint32_t i = 1; i < restoring->saved.modules.count; i++) {
        OseLibrary *saved = &restoring->saved.modules.items[i];
        if (modules_have_same_code(saved->module, given->module, &task->scratch)) {
            saved->level = given->level;
            return;
        }
    }
    task_refuse(task, "%s: error: no saved library has the code of %s", restoring->input->name,
                given->module->name);
}

static void read_program(Task *task, void *argument)
{
    Restoring *restoring = argument;
    Input *input = restoring->input;
    const OseRestoreOptions *options = input->options;
    input->task = task;
    input_start(input);
    OseBytes host_state =
        take_counted(input, &task->scratch, &(uint32_t){MAX_HOST_STATE}, "the size of the host's state");
    const char *problem =
        options->take_host_state == NULL ? NULL : options->take_host_state(options->context, host_state);
    if (problem != NULL)
        input_refuse(input, "%s", problem);

    Arena *arena = &restoring->restored->arena;
    uint64_t max_memory = options->instance.max_memory;
    arena->task = task;
    restoring->saved = restore_program(input, arena, max_memory != 0 ? max_memory : DEFAULT_MAX_MEMORY);
    for (size_t i = 0; i < options->compile.library_count; i++)
        set_library_level(task, restoring, &options->compile.libraries[i]);
}

static OseStatus compile(const Restoring *restoring, OseError *error)
{
    const SavedProgram *saved = &restoring->saved;
    OseCompileOptions options = restoring->input->options->compile;
    options.level = options.level != 0 ? options.level : saved->modules.items[0].level;
    options.passes_off = (options.passes_off & ~(uint32_t)SHAPING_PASSES) | saved->passes_off;
    options.unstoppable = false;
    options.paged = restoring->input->options->instance.swap.resident != 0;
    options.libraries = saved->modules.items + 1;
    options.library_count = saved->modules.count - 1;
    return ose_program_compile(saved->modules.items[0].module, &options, &restoring->restored->program,
                               error);
}

static void read_machine(Task *task, void *argument)
{
    const Restoring *restoring = argument;
    OseInstance *instance = restoring->instance;
    restoring->input->task = task;
    restore_machine(restoring->input, &instance->machine);
    if (instance->machine.main.continuations != NULL)
        instance->state = INSTANCE_CAPTURED;
}

static OseStatus restore(Restoring *restoring, OseError *error)
{
    const Input *input = restoring->input;
    const OseAllocator *allocator = &restoring->restored->arena.allocator;
    OseStatus status = task_run(allocator, error, read_program, restoring);
    if (status == OSE_OK)
        status = compile(restoring, error);
    if (status == OSE_OK)
        status = ose_instance_new(restoring->restored->program, &input->options->instance,
                                  &restoring->instance, error);
    if (status != OSE_OK)
        return status;
    status = task_run(allocator, error, read_machine, restoring);
    return explain(&restoring->instance->machine, input->name, status, error);
}

OseStatus ose_instance_restore(const OseRestoreOptions *options, OseInstance **instance, OseError *error)
{
    OseAllocator allocator = allocator_or_default(options->allocator);
    Restoring restoring = {.input = memory_allocate_zeroed(&allocator, sizeof(Input)),
                           .restored = memory_allocate_zeroed(&allocator, sizeof(RestoredProgram))};
    if (restoring.restored != NULL)
        restoring.restored->arena.allocator = allocator;
    if (restoring.input != NULL) {
        restoring.input->options = options;
        restoring.input->name = options->name != NULL ? options->name : "snapshot";
    }
    OseStatus status = restoring.input != NULL && restoring.restored != NULL ? restore(&restoring, error)
                                                                             : error_out_of_memory(error);
    memory_free(&allocator, restoring.input, sizeof(Input));
    if (restoring.instance != NULL)
        restoring.instance->restored = restoring.restored;
    else
        restored_program_free(restoring.restored);
    if (status == OSE_OK)
        *instance = restoring.instance;
    else
        ose_instance_free(restoring.instance);
    return status;
}
