/* machine.c - a machine's start state. */
#include "runtime/api.h"
#include "runtime/paging.h"

bool machine_init(Machine *machine, const Linkage *linkage, const OseInstanceOptions *options)
{
    const Flow *flow = linkage->modules[0].flow;
    memset(machine, 0, sizeof *machine);
    machine->linkage = linkage;
    machine->main.linked = linkage->modules;
    machine->activation = &machine->main;
    machine->registers = &machine->main.registers;
    machine->linked = linkage->modules;
    machine->flow = flow;
    machine->allocator = flow->module->arena->allocator;
    machine->fuel = ENDLESS_FUEL;
    machine->max_frames = linkage->max_frames;
    machine->frame_room = linkage->max_frames;
    machine->keeps_records = linkage->keeps_records;
    machine->zero_fills = linkage->zero_fills;
    if (!heap_init(machine, options->max_memory))
        return false;
    if (options->swap.resident != 0 && !paging_start(machine, &options->swap)) {
        heap_free(machine);
        return false;
    }

    registers_start(machine->registers, flow, ALL_REGS);
    api_init(machine, options);
    return true;
}

void machine_free(Machine *machine)
{
    api_free(machine);
    heap_free(machine);
    paging_free(machine);
    activations_free(machine);
    history_free(machine);
    memory_free(&machine->allocator, machine->frames.bytes, machine->frames.capacity);
    memory_free(&machine->allocator, machine->calls.bytes, machine->calls.capacity);
}
