/* list.c - lists a module at one stage of its compilation. */
#include "bytecode/disassemble.h"
#include "embed/program.h"
#include "osecpu_tools.h"

typedef struct {
    const Module *module;
    OseStage stage;
    const OseCompileOptions *options;
    OseSink sink;
} Listing;

static void list(Task *task, void *argument)
{
    const Listing *listing = argument;
    Text text = {.arena = &task->scratch};
    OseCompileOptions options = compile_options_complete(task, listing->module, listing->options);
    FlowOptions flow_options = {.passes_off = options.passes_off, .level = options.level};
    if (listing->stage == OSE_STAGE_BYTECODE)
        module_disassemble(listing->module, &text);
    else
        jit_list(task, flow_build(task, &task->scratch, listing->module, &flow_options), &options,
                 listing->stage, &text);
    listing->sink.write(listing->sink.context, (OseBytes){text.bytes.items, text.bytes.count});
}

OseStatus ose_module_list(const OseModule *module, OseStage stage, const OseCompileOptions *options,
                          OseSink sink, OseError *error)
{
    Listing listing = {module, stage, options, sink};
    return task_run(&module->arena->allocator, error, list, &listing);
}
