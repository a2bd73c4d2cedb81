/* session.c - runs one entry of Essen after another on the same heap and devices. */
#include <inttypes.h>
#include <stdio.h>

#include "embed/instance.h"
#include "essen/session.h"
#include "essen/shape.h"
#include "runtime/api.h"

struct OseSession {
    Arena arena;
    Session kept;
    OseSessionOptions options;
    uint32_t entry_count;
    OseModule *module; /* these two are the latest that compiled */
    OseProgram *program;
    OseInstance *instance;
};

static void find_shape(Task *task, void *shaping)
{
    entry_find_shape(task, shaping);
}

OseEntryShape ose_session_shape_growing(const OseSession *session, OseBytes text, OseShapeMemo *memo)
{
    Shaping shaping = {text, memo, OSE_ENTRY_COMPLETE};
    OseError error;
    task_run(&session->arena.allocator, &error, find_shape, &shaping);
    return shaping.shape;
}

OseEntryShape ose_session_shape(const OseSession *session, OseBytes text)
{
    return ose_session_shape_growing(session, text, &(OseShapeMemo){0});
}

static void compile_entry(Task *task, Module *module, OseBytes text, const OseLoadOptions *options,
                          void *argument)
{
    OseSession *session = argument;
    session->arena.task = task;
    session_compile(task, module, text, options, &session->kept);
    if (session->instance != NULL)
        module->first_slot = session->instance->machine.heap.count - SLOT_FIRST_BLOCK;
}

/* The window outlasts each run, so the instance is not told how to close it. */
static OseStatus start_program(OseSession *session, const OseProgram *program, OseError *error)
{
    OseInstance *instance = session->instance;
    if (instance == NULL) {
        OseInstanceOptions options = session->options.instance;
        options.host.close_window = NULL;
        options.swap = (OseSwap){0};
        return ose_instance_new(program, &options, &session->instance, error);
    }
    instance->engine->release(&instance->machine);
    if (!machine_succeed(&instance->machine, &program->linkage))
        return error_out_of_memory(error);
    instance_begin(instance, program);
    return OSE_OK;
}

static OseStatus prepare(OseSession *session, OseBytes text, OseError *error)
{
    const OseSessionOptions *options = &session->options;
    char name[24];
    snprintf(name, sizeof name, "entry %" PRIu32, session->entry_count++);
    OseLoadOptions load = {.name = name,
                           .allocator = &session->arena.allocator,
                           .context = options->instance.host.context,
                           .warn = options->instance.host.warn};
    OseCompileOptions compile = {.engine = options->engine, .max_frames = options->max_frames};
    OseModule *module = NULL;
    OseProgram *program = NULL;
    OseStatus status = module_make(text, &load, compile_entry, session, &module, error);
    if (status == OSE_OK)
        status = ose_program_compile(module, &compile, &program, error);
    if (status == OSE_OK)
        status = start_program(session, program, error);
    ose_program_free(status == OSE_OK ? session->program : program);
    ose_module_free(status == OSE_OK ? session->module : module);
    if (status == OSE_OK) {
        session->program = program;
        session->module = module;
    }
    return status;
}

OseStatus ose_session_new(const OseSessionOptions *options, OseSession **session, OseError *error)
{
    OseAllocator allocator = allocator_or_default(options->allocator);
    OseSession *made = memory_allocate_zeroed(&allocator, sizeof *made);
    if (made == NULL)
        return error_out_of_memory(error);
    made->arena.allocator = allocator;
    made->kept.names.arena = &made->arena;
    made->options = *options;
    OseStatus status = prepare(made, (OseBytes){(const uint8_t *)"", 0}, error);
    if (status == OSE_OK)
        *session = made;
    else
        ose_session_free(made);
    return status;
}

void ose_session_close_window(OseSession *session)
{
    Machine *machine = &session->instance->machine;
    const OseHost *host = &session->options.instance.host;
    if (machine->devices.canvas.pixels != NULL && host->close_window != NULL)
        host->close_window(host->context, false);
    api_drop_canvas(machine);
}

void ose_session_free(OseSession *session)
{
    if (session == NULL)
        return;
    if (session->instance != NULL)
        ose_session_close_window(session);
    ose_instance_free(session->instance);
    ose_program_free(session->program);
    ose_module_free(session->module);
    OseAllocator allocator = session->arena.allocator;
    arena_free(&session->arena);
    memory_free(&allocator, session, sizeof *session);
}

OseInstance *ose_session_instance(const OseSession *session)
{
    return session->instance;
}

OseStatus ose_session_enter(OseSession *session, OseBytes text, OseEntryEnd *end, OseError *error)
{
    OseStatus status = prepare(session, text, error);
    if (status != OSE_OK)
        return status;
    Machine *machine = &session->instance->machine;
    Devices *devices = &machine->devices;
    void *cells[EXCHANGE_BLOCKS];
    for (uint32_t block = 0; block < EXCHANGE_BLOCKS; block++)
        cells[block] = heap_slot(&machine->heap, (uint32_t)handle_of_block(machine->flow, block))->cells;

    int32_t exit_status = 0;
    session_give_values(&session->kept, cells);
    status = ose_instance_run(session->instance, &exit_status, error);
    session_take_values(&session->kept, cells);

    console_end_line(&devices->console, &devices->host);
    devices_present(devices);
    if (status == OSE_OK)
        *end = (OseEntryEnd){devices->cut_short, exit_status};
    return status;
}
