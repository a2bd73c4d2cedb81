/* views.h - the written run of the array that each pointer register names, kept ready for access.
 *
 * There is a view for each pair of tag and register, and only the one for the tag that the register now has
 * may be non-empty. So one compare checks type, liveness, bounds and initialisation. A view is only a cache:
 * an empty one is always right, and a miss goes to the descriptor. */
#ifndef OSE_INTERP_VIEWS_H
#define OSE_INTERP_VIEWS_H

#include "runtime/machine.h"

/* Element i from the pointer is cells[i + bias] if that, as a uint32_t, is below `ready`. */
typedef struct {
    void *cells;
    int32_t bias;
    uint32_t ready;
} View;

/* With a bias no larger than this, a 32-bit sum cannot wrap round into the run. */
enum { MAX_BIAS = MAX_ARRAY_LENGTH * 2 };

typedef struct {
    View of[TAG_COUNT * REGISTER_COUNT];
    Machine *machine;
    union {
        int64_t as_int64_t;
        float as_float;
        double as_double;
        Pointer as_Pointer;
    } waiting; /* the value of a store that has missed, while its cell is found */
} Views;

static inline size_t view_offset(unsigned tag, size_t reg)
{
    return (tag * REGISTER_COUNT + reg) * sizeof(View);
}

static inline View *view_at(Views *views, size_t offset)
{
    return (View *)((char *)views->of + offset);
}

static inline View *view_of(Views *views, Handle handle, size_t reg)
{
    return view_at(views, view_offset(handle_tag(handle), reg));
}

static inline bool bias_is_safe(int64_t bias)
{
    return (uint64_t)bias + MAX_BIAS <= 2 * (uint64_t)MAX_BIAS;
}

static inline void view_move(View *view, int32_t distance)
{
    int64_t bias = (int64_t)view->bias + distance;
    view->bias = (int32_t)bias;
    if (UNLIKELY(!bias_is_safe(bias)))
        view->ready = 0;
}

static inline void pointer_set(Machine *machine, Views *views, size_t reg, Pointer pointer)
{
    view_of(views, machine->registers->p[reg].handle, reg)->ready = 0;
    machine->registers->p[reg] = pointer;
}

static inline void pointer_copy(Machine *machine, Views *views, size_t from, size_t to)
{
    Pointer pointer = {machine->registers->p[from].handle, machine->registers->p[from].index};
    View view = *view_of(views, pointer.handle, from);
    pointer_set(machine, views, to, pointer);
    *view_of(views, pointer.handle, to) = view;
}

/* Empties the views of these registers: all of them, or those whose array has been freed or un-written. */
void views_drop(Views *views, uint64_t registers);
void views_expire(Views *views, uint64_t registers);

#define LOAD_FAILED INT64_MIN

/* The accesses that miss their view, with every check on the element. They set the line of a trap. */
int64_t view_load(Views *views, size_t offset, int32_t distance, const Instr *step);
bool view_store(Views *views, size_t offset, int32_t distance, const Instr *step, int32_t value);
/* Likewise for any type: the cell, or NULL after a trap. */
const void *view_cell_to_load(Views *views, size_t offset, int32_t distance, const Instr *step);
void *view_cell_to_store(Views *views, size_t offset, int32_t distance, const Instr *step);
/* Traps as an access does that is further from index 0 than any array is long. */
void view_refuse_far(Views *views, size_t offset, int64_t distance, const Instr *step);
/* Traps as a store does whose value is out of range. */
void view_refuse_store(Views *views, size_t offset, int32_t distance, const Instr *step, int64_t value);

#endif
