/* machine.c - a machine's start state. */
#include "runtime/api.h"

bool machine_init(Machine *machine, const Flow *flow, const OseCompileOptions *compile,
                  const OseInstanceOptions *options)
{
    const Module *module = flow->module;
    memset(machine, 0, sizeof *machine);
    machine->flow = flow;
    machine->allocator = module->arena->allocator;
    machine->max_frames = compile->max_frames;
    machine->frame_room = compile->max_frames;
    machine->checked = compile->level != UNCHECKED_LEVEL;
    if (!heap_init(machine, options->max_memory))
        return false;

    memset(machine->r_width, FULL_WIDTH, sizeof machine->r_width);
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++)
        machine->p[reg].handle = handle_at_start(module, reg);
    api_init(machine, options);
    return true;
}

void machine_free(Machine *machine)
{
    api_free(machine);
    heap_free(machine);
    memory_free(&machine->allocator, machine->frames.bytes, machine->frames.capacity);
    memory_free(&machine->allocator, machine->calls.bytes, machine->calls.capacity);
}
