/* run.c - run compiled code on a stack of its own, and turn the place where it stopped into a trap report. */
#include <stdlib.h>

#include "base/pages.h"
#include "jit/compiled.h"

/* For the runtime and the host's callbacks, which run on the same stack. Only touched pages cost memory. */
enum { HELPER_STACK_SIZE = 8 << 20 };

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
        if (point->function == ROOT_FUNCTION)
            break;
        uint32_t label = machine->flow->functions.items[point->function].label;
        slot += 1 + point->frame_size / sizeof *slot;
        point = point_at(code, slot);
        add_call(&list, label, point->site.line);
    }
    if (list.holds)
        trap_add_call(list.trap, list.held.label, list.held.line);
}

static void report_stop(const JitCode *code, Machine *machine, void **slot)
{
    const Site *site = &point_at(code, slot)->site;
    if (site->fault != FAULT_RECORDED)
        machine_fault(machine, site->fault, site->step, machine->native.values[0], machine->native.values[1]);
    if (machine->trap.kind == OSE_TRAP_NONE)
        return;
    machine->trap.line = site->line;
    add_native_calls(code, machine, slot);
}

bool jit_run(const JitCode *code, Machine *machine)
{
    Stack stack;
    if (!pages_map_stack(&stack, code->stack_size + HELPER_STACK_SIZE))
        return false;
    CodeEntry entry;
    memcpy(&entry, &code->memory, sizeof entry);
    void **stopped_at = entry(machine, stack.top);
    if (stopped_at != NULL)
        report_stop(code, machine, stopped_at);
    pages_unmap(stack.memory, stack.size);
    return true;
}
