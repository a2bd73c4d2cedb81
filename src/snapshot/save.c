/* save.c - writing a machine: its calls with their live registers, its heap and its devices. */
#include <stdlib.h>

#include "snapshot/saver.h"

/* Registers */

/* One that is wider than `widest` is in a frame that will not give its value back. */
static void put_integer(Output *output, const Registers *registers, unsigned reg, unsigned widest)
{
    unsigned width = registers->r_width[reg];
    put_number(output, width);
    if (width > widest)
        return;
    Wide value = registers_wide(registers, reg);
    for (unsigned limb = 0; limb < (width > LIMB_WIDTH ? WIDE_LIMBS : 1); limb++)
        put_signed(output, (int64_t)value.limbs[limb]);
}

static void put_float(Output *output, const Registers *registers, unsigned reg)
{
    double value = registers->f[reg];
    cells_normalise(T_F64, &value, 1);
    cells_reorder(T_F64, &value, 1);
    put_number(output, registers->f_width[reg]);
    put_bytes(output, &value, sizeof value);
}

static void put_registers(Saver *saver, const Registers *registers, RegSet set, unsigned widest)
{
    put_number(saver->output, set.r);
    put_number(saver->output, set.p);
    put_number(saver->output, set.f);
    EACH_BIT (reg, set.r)
        put_integer(saver->output, registers, (unsigned)reg, widest);
    EACH_BIT (reg, set.p)
        put_pointer(saver, registers->p[reg]);
    EACH_BIT (reg, set.f)
        put_float(saver->output, registers, (unsigned)reg);
}

/* Calls */

/* From the top down, and then a null pointer. */
static void save_stack_arrays(Saver *saver, uint32_t top)
{
    const Heap *heap = &saver->machine->heap;
    for (; top != 0; top = heap_slot(heap, top)->next)
        put_pointer(saver, (Pointer){heap_slot(heap, top)->handle, 0});
    put_number(saver->output, POINTER_NULL);
}

/* The frames lie from the activation's floor up to `top`. */
static void save_explicit_frames(Saver *saver, const Activation *activation, size_t top)
{
    const FlowFunction *entry = &activation->linked->flow->functions.items[activation_entry(activation)];
    const FrameStack *stack = &saver->machine->frames;
    Registers saved;
    VEC(size_t) tops = {0};
    for (; top > activation->frames_size; top = frames_read(stack, top, &saved))
        VEC_PUSH(saver->arena, tops, top);
    put_number(saver->output, tops.count);
    while (tops.count > 0) {
        FrameHeader header = frame_header_below(stack, VEC_LAST(tops));
        frames_read(stack, VEC_POP(tops), &saved);
        saved.p[REG_RETURN] = header.return_to;
        save_stack_arrays(saver, header.stack_top);
        put_number(saver->output, header.enter.aux);
        put_registers(saver, &saved, regs_common(entry->restored, frame_registers(&header.enter)),
                      header.enter.bit);
    }
}

/* The activation's own registers are dead, but for the higher limbs, which the continuations share. */
static void save_continuation(Saver *saver, Activation *activation, const Continuation *continuation)
{
    const Flow *flow = activation->linked->flow;
    const FlowBlock *stopped = &flow->blocks.items[continuation->block];
    const FlowBlock *next = &flow->blocks.items[stopped->next];
    Registers *registers = &activation->registers;
    put_number(saver->output, place_of_block(flow, continuation->block));
    const SavedRegister *frame =
        registers_restore(registers, flow_kept_past(flow, stopped), continuation->registers);
    put_registers(saver, registers, flow_kept_past(flow, stopped), MAX_WIDTH);
    if (next->frame != NULL) {
        registers_restore(registers, flow_kept_by_frame(flow, next), frame);
        put_registers(saver, registers, flow_kept_by_frame(flow, next), next->frame->bit);
    }
}

static void save_activation(Saver *saver, Activation *activation)
{
    const Machine *machine = saver->machine;
    bool is_innermost = activation == machine->activation;
    save_explicit_frames(saver, activation,
                         is_innermost ? machine->frames.size : activation->callee->frames_size);
    save_stack_arrays(saver, is_innermost ? machine->heap.stack_top : activation->callee->stack_top);
    VEC(const Continuation *) chain = {0};
    for (const Continuation *each = activation->continuations; each != NULL; each = each->outer)
        VEC_PUSH(saver->arena, chain, each);
    while (chain.count > 0)
        save_continuation(saver, activation, VEC_POP(chain));
}

static void put_handler(Saver *saver, const Import *handler)
{
    put_number(saver->output,
               handler == NULL ? 0 : 1 + (uint64_t)(handler - saver->machine->linkage->exports));
}

/* An activation that is at a safe point is followed by the handler that has interrupted it, or by none. */
static void save_calls(Saver *saver)
{
    Machine *machine = saver->machine;
    bool has_started = machine->main.continuations != NULL;
    put_number(saver->output, has_started);
    for (Activation *each = &machine->main; has_started && each != machine->activation->callee;
         each = each->callee) {
        if (each == machine->interrupts.running)
            put_handler(saver, each->import);
        save_activation(saver, each);
    }
    if (has_started)
        put_handler(saver, NULL);
}

/* Devices */

static bool block_may_call(const FlowBlock *block, ApiNumber number)
{
    for (const Instr *step = block->steps; step < block->steps + block->step_count; step++)
        if ((step->op == STEP_API && (step->imm == number || step->imm == API_UNKNOWN)) ||
            (step->op == STEP_AIM && step->type != 0))
            return true;
    return false;
}

static bool program_may_call(const Linkage *linkage, ApiNumber number)
{
    for (uint32_t i = 0; i < linkage->count; i++)
        VEC_EACH (const FlowBlock, block, linkage->modules[i].flow->blocks)
            if (block_may_call(block, number))
                return true;
    return false;
}

/* The seed and the real time differ from run to run, so they are left out where nothing can read them. */
static void save_clock_and_random(Output *output, const Machine *machine)
{
    const Linkage *linkage = machine->linkage;
    bool draws_lots = program_may_call(linkage, API_RAND) || program_may_call(linkage, API_JUNK_RAND) ||
                      program_may_call(linkage, API_JUNK_GET_SEED);
    Random random = draws_lots ? machine->devices.random : random_seeded(0);
    put_signed(output, program_may_call(linkage, API_CLOCK) ? devices_clock(&machine->devices) : 0);
    for (size_t i = 0; i < COUNT_OF(random.words); i++)
        put_number(output, random.words[i]);
}

static void save_interrupts(Saver *saver)
{
    const Interrupts *interrupts = &saver->machine->interrupts;
    for (unsigned source = 0; source < INTERRUPT_SOURCES; source++)
        put_handler(saver, interrupts->handlers[source]);
    put_number(saver->output, interrupts->masked);
    put_number(saver->output, interrupts->signals);
    put_number(saver->output, (uint64_t)interrupts->period / 1000);
    if (interrupts->period != 0)
        put_signed(saver->output, interrupts->due - devices_clock(&saver->machine->devices));
}

static void save_console(Output *output, const Devices *devices)
{
    const Console *console = &devices->console;
    put_number(output, console->line_open);
    put_number(output, console->input_ended && devices->host.read_input != NULL);
    put_counted(output, console->input + console->input_next, console->input_size - console->input_next);
}

static int by_value(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void save_wrapped_places(Saver *saver)
{
    const History *history = &saver->machine->history;
    put_number(saver->output, history->wrapped_count);
    if (history->wrapped_count == 0)
        return;
    uint64_t *keys = arena_copy(saver->arena, history->wrapped, history->wrapped_capacity * sizeof *keys);
    qsort(keys, history->wrapped_capacity, sizeof *keys, by_value);
    for (uint32_t i = history->wrapped_capacity - history->wrapped_count; i < history->wrapped_capacity; i++)
        put_number(saver->output, keys[i]);
}

static void save_canvas(Output *output, const Canvas *canvas)
{
    put_number(output, canvas->width);
    put_number(output, canvas->height);
    size_t count = (size_t)canvas->width * canvas->height;
    for (size_t from = 0, to = 0; from < count; from = to) {
        while (to < count && canvas->pixels[to] == canvas->pixels[from])
            to++;
        put_number(output, to - from - 1);
        put_number(output, canvas->pixels[from]);
    }
}

/* All that can hold a pointer. */
static void save_roots_and_contents(Saver *saver)
{
    save_calls(saver);
    put_pointer(saver, (Pointer){saver->machine->devices.shared_buffer, 0});
    put_number(saver->output, saver->machine->devices.array_numbers.latest);
    save_array_contents(saver);
}

void save_machine(Output *output, Machine *machine)
{
    Saver saver = {.output = output, .machine = machine, .arena = &output->task->scratch};
    start_numbering(&saver);
    output->is_muted = true;
    save_roots_and_contents(&saver);
    output->is_muted = false;
    number_lost_arrays(&saver);

    save_array_table(&saver);
    save_roots_and_contents(&saver);
    save_wrapped_places(&saver);
    save_clock_and_random(output, machine);
    save_interrupts(&saver);
    save_console(output, &machine->devices);
    save_canvas(output, &machine->devices.canvas);
}
