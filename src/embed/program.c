/* program.c - compiles a module for the engine that the host asks for. */
#include "embed/program.h"

typedef struct {
    const Module *module;
    const OseCompileOptions *options;
    OseProgram *program;
} Compilation;

OseCompileOptions compile_options_complete(Task *task, const Module *module, const OseCompileOptions *options)
{
    OseCompileOptions complete = options != NULL ? *options : (OseCompileOptions){0};
    if (complete.level == 0)
        complete.level = LEVEL_SAFE;
    if (complete.max_frames == 0)
        complete.max_frames = DEFAULT_MAX_FRAMES;
    if (complete.level != LEVEL_SAFE && complete.level != LEVEL_BARE)
        task_refuse(task, "%s: error: the safety level must be %d or %d, not %d", module->name, LEVEL_SAFE,
                    LEVEL_BARE, complete.level);
    return complete;
}

static void compile(Task *task, void *argument)
{
    const Compilation *compilation = argument;
    OseProgram *program = compilation->program;
    program->arena = arena_for(task);
    program->options = compile_options_complete(task, compilation->module, compilation->options);
    Linked *linked = ARENA_NEW(&program->arena, Linked);
    FlowOptions flow_options = {.passes_off = program->options.passes_off, .level = program->options.level};
    linked->flow = flow_build(task, &program->arena, compilation->module, &flow_options);
    program->linkage = (Linkage){linked, 1, program->options.max_frames};
    if (program->options.engine == OSE_ENGINE_JIT)
        program->compiled = jit_compile(task, &program->arena, linked->flow, &program->options);
    if (program->compiled == NULL)
        program->interpreted =
            interp_decode(task, &program->arena, linked->flow, program->options.passes_off);
    linked->code = program->compiled != NULL ? (const void *)program->compiled : program->interpreted;
}

OseStatus ose_program_compile(const OseModule *module, const OseCompileOptions *options, OseProgram **program,
                              OseError *error)
{
    const OseAllocator *allocator = &module->arena->allocator;
    Compilation compilation = {module, options, memory_allocate_zeroed(allocator, sizeof(OseProgram))};
    if (compilation.program == NULL)
        return error_out_of_memory(error);
    OseStatus status = task_run(allocator, error, compile, &compilation);
    if (status == OSE_OK)
        *program = compilation.program;
    else
        ose_program_free(compilation.program);
    return status;
}

void ose_program_free(OseProgram *program)
{
    if (program == NULL)
        return;
    OseAllocator allocator = program->arena.allocator;
    jit_free(program->compiled);
    arena_free(&program->arena);
    memory_free(&allocator, program, sizeof *program);
}
