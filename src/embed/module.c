/* module.c - load, write and free modules. A module owns its arena, which holds all the rest. */
#include <inttypes.h>

#include "aska/aska.h"
#include "bytecode/operand.h"
#include "bytecode/stream.h"
#include "osecpu_tools.h"

typedef struct {
    OseBytes input;
    const OseLoadOptions *options;
    Arena *arena;
    Module *module;
} Loading;

static bool read_program_file(Module *module, OseBytes file, Problem *problem)
{
    if (file.size < SIGNATURE_SIZE || (file.data[0] << 8 | file.data[1]) != SIGNATURE)
        return problem_at(problem, 0, "not an OSECPU program: no signature 05 E2");
    if (file.size == SIGNATURE_SIZE || file.data[SIGNATURE_SIZE] != BODY_BACK_END)
        return problem_at(problem, SIGNATURE_SIZE, "not back-end code");
    uint32_t start = SIGNATURE_SIZE + 1;
    return module_read(module, (OseBytes){file.data + start, file.size - start}, start, problem);
}

static void load(Task *task, void *argument)
{
    Loading *loading = argument;
    loading->arena = memory_allocate(&task->scratch.allocator, sizeof *loading->arena);
    if (loading->arena == NULL)
        task_out_of_memory(task);
    *loading->arena = arena_for(task);
    const char *name = loading->options->name;
    Module *module = loading->module = module_new(loading->arena, name != NULL ? name : "program");

    Problem problem;
    if (loading->options->language == OSE_ASKA)
        aska_compile(task, module, loading->input, loading->options);
    else if (!read_program_file(module, loading->input, &problem) || !module_verify(task, module, &problem))
        task_refuse(task, "%s: error: %s at byte %" PRIu32, module->name, problem.cause, problem.origin);
    loading->arena->task = NULL;
}

static void free_arena(Arena *arena)
{
    OseAllocator allocator = arena->allocator;
    arena_free(arena);
    memory_free(&allocator, arena, sizeof *arena);
}

OseStatus ose_module_load(OseBytes input, const OseLoadOptions *options, OseModule **module, OseError *error)
{
    Loading loading = {.input = input, .options = options};
    OseStatus status = task_run(options->allocator, error, load, &loading);
    if (status == OSE_OK)
        *module = loading.module;
    else if (loading.arena != NULL)
        free_arena(loading.arena);
    return status;
}

void ose_module_free(OseModule *module)
{
    if (module != NULL)
        free_arena(module->arena);
}

typedef struct {
    const Module *module;
    OseSink sink;
} Writing;

static void write_file(Task *task, void *argument)
{
    const Writing *writing = argument;
    writing->sink.write(writing->sink.context,
                        module_write(writing->module, LAYOUT_SHORTEST, &task->scratch));
}

OseStatus ose_module_write(const OseModule *module, OseSink sink, OseError *error)
{
    return task_run(&module->arena->allocator, error, write_file, &(Writing){module, sink});
}
