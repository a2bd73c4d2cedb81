/* capture.c - turns the return stack into continuations, by playing each return on a copy of the registers.
 */
#include "interp/engine.h"

typedef struct {
    Machine *machine;
    const Linked *linked;
    Continuation **link;
    size_t frames_top; /* the native frames above it have been read */
    Registers registers;
} Capture;

static FrameForm frame_form(const Linked *linked, const FlowBlock *block)
{
    return ((const InterpCode *)linked->code)->frames[block->function];
}

static bool add_continuation(Capture *capture, const FlowBlock *block, RegSet plain, uint64_t is_64)
{
    Machine *machine = capture->machine;
    const Flow *flow = capture->linked->flow;
    const FlowBlock *next = &flow->blocks.items[block->next];
    Continuation *made =
        continuation_insert(machine, capture->link, flow, (uint32_t)(block - flow->blocks.items));
    if (made == NULL)
        return false;
    capture->link = &made->outer;
    RegSet kept = flow_kept_past(flow, block);
    settle_widths(&capture->registers, kept, plain, is_64);
    SavedRegister *frame = registers_save(&capture->registers, kept, made->registers);
    if (next->frame != NULL && frame_form(capture->linked, block) == FRAME_WHOLE) {
        capture->frames_top = frames_read(&machine->frames, capture->frames_top, &capture->registers);
        registers_save(&capture->registers, flow_kept_by_frame(flow, next), frame);
    } else if (next->frame != NULL && frame_form(capture->linked, block) == FRAME_UNCOUNTED) {
        machine->frame_room--;
    }
    return true;
}

static void read_saved(Registers *registers, const CallSite *site, const Cell *cell)
{
    EACH_BIT (reg, site->saved.p) {
        registers->p[reg] = (Pointer){cell[0].handle, cell[1].wide};
        cell += 2;
    }
    EACH_BIT (reg, site->saved.f & ~site->plain.f)
        registers->f_width[reg] = (uint8_t)cell++->k;
    EACH_BIT (reg, site->saved.f)
        registers->f[reg] = cell++->real;
    EACH_BIT (reg, site->saved.r & ~site->is_64 & ~site->plain.r)
        registers->r_width[reg] = (uint16_t)cell++->k;
    EACH_BIT (reg, site->saved.r & ~site->is_64)
        registers->r[reg] = cell++->k;
    EACH_BIT (reg, site->saved_longs)
        registers->wide[reg].limbs[0] = (uint64_t)cell++->wide;
}

/* The activation has stopped at the end of `block`, and its part of the return stack is `floor` to `top`. */
static bool capture_activation(Capture *capture, Activation *activation, const FlowBlock *block,
                               const Cell *floor, const Cell *top)
{
    const FlowBlock *next = &activation->linked->flow->blocks.items[block->next];
    capture->linked = activation->linked;
    capture->link = &activation->continuations;
    capture->registers = activation->registers;
    if (!add_continuation(capture, block, next->plain, next->widths.is_64))
        return false;
    while (top > floor) {
        const CallSite *site = site_below(top);
        top -= site->saved_cells + 1;
        read_saved(&capture->registers, site, top);
        if (!add_continuation(capture, site->block, site->plain, site->is_64))
            return false;
    }
    return true;
}

static void move_frames(FrameStack *frames, size_t to, size_t from, size_t size)
{
    if (to != from)
        memmove(frames->bytes + to, frames->bytes + from, size);
}

/* Native frames leave gaps among the explicit ones. Each activation's are moved up to close them, and at the
 * end all move down together. */
bool interp_capture(Machine *machine)
{
    const InterpState *state = machine->interpreter;
    FrameStack *frames = &machine->frames;
    Capture capture = {.machine = machine, .frames_top = frames->size};
    const FlowBlock *block = state->paused_at;
    const Cell *floor = stack_cell(&machine->calls, state->floor);
    const Cell *top = stack_cell(&machine->calls, machine->calls.size);
    size_t closed = frames->size; /* where the frames that have been moved up start */
    for (Activation *activation = machine->activation;; activation = activation->caller) {
        if (!capture_activation(&capture, activation, block, floor, top))
            return false;
        size_t start = activation->frames_size;
        closed -= capture.frames_top - start;
        move_frames(frames, closed, start, capture.frames_top - start);
        activation->frames_size = closed;
        capture.frames_top = start;
        if (activation == state->entered)
            break;
        top = floor - HEAVY_CALL_CELLS;
        block = top[0].target[-1].block;
        floor = stack_cell(&machine->calls, (size_t)top[1].mask);
    }
    size_t gap = closed - capture.frames_top;
    move_frames(frames, closed - gap, closed, frames->size - closed);
    frames->size -= gap;
    for (Activation *each = machine->activation; each != state->entered->caller; each = each->caller)
        each->frames_size -= gap;
    return true;
}

bool interp_reopen_frame(Machine *machine, const FlowBlock *block)
{
    if (frame_form(machine->linked, block) != FRAME_WHOLE) {
        machine->frame_room -= frame_form(machine->linked, block) == FRAME_COUNTED;
        return true;
    }
    RegSet kept = flow_kept_by_frame(machine->flow, block);
    RegSet borrowed = regs_union(kept, (RegSet){.p = BIT(REG_RETURN)});
    SavedRegister present[3 * REGISTER_COUNT];
    registers_save(machine->registers, borrowed, present);
    registers_restore(machine->registers, kept, machine->resumed_frame);
    machine->registers->p[REG_RETURN] = (Pointer){0}; /* which keeps the frame out of call stacks */
    bool opened = step_whole_frame(machine, block->frame);
    registers_restore(machine->registers, borrowed, present);
    return opened;
}
