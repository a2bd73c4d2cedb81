/* run.c - run compiled code on a stack of its own, and turn the place where it stopped into a trap report. */
#include <stdlib.h>

#include "base/pages.h"
#include "jit/compiled.h"

/* For the runtime and the host's callbacks, which run on the same stack. Only touched pages cost memory. */
enum { HELPER_STACK_SIZE = 8 << 20, HEAVY_CALL_STACK_SIZE = 1024 };

static int by_address(const void *address, const void *point)
{
    uint32_t wanted = *(const uint32_t *)address, found = ((const ReturnPoint *)point)->address;
    return (wanted > found) - (wanted < found);
}

static const ReturnPoint *point_at(const JitCode *code, void *const *slot)
{
    uint32_t address = (uint32_t)((const char *)*slot - (const char *)code->memory);
    return bsearch(&address, code->returns, code->return_count, sizeof *code->returns, by_address);
}

/* A call is held back until the next is known: if that is of the dispatcher, the two are one call. */
typedef struct {
    Trap *trap;
    TrapCall held;
    bool holds;
} CallList;

static void add_call(CallList *list, uint32_t label, uint32_t line)
{
    if (label == NO_INDEX) {
        list->held.line = line;
        return;
    }
    if (list->holds)
        trap_add_call(list->trap, list->held.label, list->held.line);
    list->held = (TrapCall){label, line};
    list->holds = true;
}

static void add_native_calls(const JitCode *code, Machine *machine, void **slot)
{
    CallList list = {.trap = &machine->trap};
    for (const ReturnPoint *point = point_at(code, slot);;) {
        for (const InlinedCall *call = point->site.inside; call != NULL; call = call->caller)
            add_call(&list, call->label, call->line);
        if (machine->flow->functions.items[point->function].is_entry)
            break;
        uint32_t label = machine->flow->functions.items[point->function].label;
        slot += 1 + point->frame_size / sizeof *slot;
        point = point_at(code, slot);
        add_call(&list, label, point->site.line);
    }
    if (list.holds)
        trap_add_call(list.trap, list.held.label, list.held.line);
}

void jit_report_stop(Machine *machine, void **slot)
{
    const JitCode *code = machine->linked->code;
    const Site *site = &point_at(code, slot)->site;
    if (site->fault != FAULT_RECORDED)
        machine_fault(machine, site->fault, site->step, machine->native.values[0], machine->native.values[1]);
    if (machine->trap.kind == OSE_TRAP_NONE)
        return;
    machine->trap.line = site->line;
    add_native_calls(code, machine, slot);
}

/* Returns whether the function returned. */
static bool run_entry(Machine *machine, uint32_t function, void *stack_top)
{
    const JitCode *code = machine->linked->code;
    CodeEntry entry;
    memcpy(&entry, &code->memory, sizeof entry);
    return entry(machine, stack_top, (const char *)code->memory + code->entries[function]);
}

bool jit_heavy_call(Machine *machine, const Instr *step)
{
    const FlowExport *export = heavy_enter(machine, step);
    return export != NULL && heavy_leave(machine, run_entry(machine, export->function, NULL));
}

/* A call is made inside a guest frame, or by the function that dispatches to one, so the depth is bounded. */
static uint64_t stack_needed(const Linkage *linkage)
{
    uint64_t once = 0, repeated = 0;
    for (uint32_t i = 0; i < linkage->count; i++) {
        const JitCode *code = linkage->modules[i].code;
        once = code->frames_once > once ? code->frames_once : once;
        repeated = code->frames_repeated > repeated ? code->frames_repeated : repeated;
    }
    uint64_t activations = linkage->modules->flow->module->symbols.count > 0 ? 1 + MAX_HEAVY_DEPTH : 1;
    return HELPER_STACK_SIZE + activations * (once + HEAVY_CALL_STACK_SIZE) +
           2 * repeated * linkage->max_frames;
}

bool jit_run(Machine *machine)
{
    Stack stack;
    if (!pages_map_stack(&stack, stack_needed(machine->linkage)))
        return false;
    run_entry(machine, ROOT_FUNCTION, stack.top);
    pages_unmap(stack.memory, stack.size);
    return true;
}
