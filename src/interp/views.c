/* views.c - filling and emptying views. */
#include "interp/views.h"

void views_drop(Views *views, uint64_t registers)
{
    EACH_BIT (reg, registers)
        view_of(views, views->machine->registers->p[reg].handle, reg)->ready = 0;
}

void views_expire(Views *views, uint64_t registers)
{
    const Machine *machine = views->machine;
    EACH_BIT (reg, registers) {
        Handle handle = machine->registers->p[reg].handle;
        const Array *array = heap_slot(&machine->heap, (uint32_t)handle);
        if (array->handle != handle || array->was_unwritten)
            view_of(views, handle, reg)->ready = 0;
    }
}

typedef struct {
    const Pointer *pointer;
    Array *array;
    int64_t index;
} Element;

static inline Element find_element(Views *views, size_t offset, int64_t distance, const Instr *step)
{
    Machine *machine = views->machine;
    const Pointer *pointer = &machine->registers->p[offset / sizeof(View) % REGISTER_COUNT];
    return (Element){pointer, heap_resolve(&machine->heap, pointer->handle, step->type),
                     index_moved(pointer->index, distance)};
}

/* The element is in bounds, so the pointer's index is within 32 bits of it. */
static inline void fill(View *view, Element element, unsigned type)
{
    const Array *array = element.array;
    int64_t bias = element.pointer->index - (int64_t)array->first;
    if (LIKELY(bias_is_safe(bias)))
        *view = (View){(char *)array->cells + (array->first << type_table[type].cell_shift), (int32_t)bias,
                       (uint32_t)array->ready};
}

static inline void *cell_of(Element element, unsigned type)
{
    return (char *)element.array->cells + ((size_t)element.index << type_table[type].cell_shift);
}

static NOINLINE void *cell_after_checks(Views *views, size_t offset, int64_t distance, const Instr *step)
{
    Element element = find_element(views, offset, distance, step);
    if (!(is_load(step->op) ? machine_check_load : machine_check_store)(views->machine, element.array,
                                                                        element.index, step->type)) {
        views->machine->trap.line = step->line;
        views->machine->trap.step = step;
        return NULL;
    }
    fill(view_at(views, offset), element, step->type);
    return cell_of(element, step->type);
}

static ALWAYS_INLINE const void *cell_to_load(Views *views, size_t offset, int32_t distance,
                                              const Instr *step)
{
    Element element = find_element(views, offset, distance, step);
    if (array_run_has(element.array, element.index))
        fill(view_at(views, offset), element, step->type);
    else if (UNLIKELY(!array_bitmap_has(element.array, element.index)))
        return cell_after_checks(views, offset, distance, step);
    return cell_of(element, step->type);
}

/* A read-only array has no bitmap and no room to append. A view lies within the run, so both can grow. */
static ALWAYS_INLINE void *cell_to_store(Views *views, size_t offset, int32_t distance, const Instr *step)
{
    Element element = find_element(views, offset, distance, step);
    View *view = view_at(views, offset);
    if (array_append(element.array, element.index))
        view->ready += view->ready != 0;
    else if (!array_mark_apart(element.array, element.index))
        return cell_after_checks(views, offset, distance, step);
    return cell_of(element, step->type);
}

const void *view_cell_to_load(Views *views, size_t offset, int32_t distance, const Instr *step)
{
    return cell_to_load(views, offset, distance, step);
}

void *view_cell_to_store(Views *views, size_t offset, int32_t distance, const Instr *step)
{
    return cell_to_store(views, offset, distance, step);
}

int64_t view_load(Views *views, size_t offset, int32_t distance, const Instr *step)
{
    const void *cell = cell_to_load(views, offset, distance, step);
    return cell == NULL ? LOAD_FAILED : cell_load(cell, step->type, 0);
}

bool view_store(Views *views, size_t offset, int32_t distance, const Instr *step, int32_t value)
{
    void *cell = cell_to_store(views, offset, distance, step);
    if (cell != NULL)
        cell_store(cell, step->type, 0, value);
    return cell != NULL;
}

void view_refuse_far(Views *views, size_t offset, int64_t distance, const Instr *step)
{
    cell_after_checks(views, offset, distance, step);
}

void view_refuse_store(Views *views, size_t offset, int32_t distance, const Instr *step, int64_t value)
{
    Element element = find_element(views, offset, distance, step);
    if (machine_check_writable(views->machine, element.array, element.index, step->type))
        machine_fault(views->machine, FAULT_STORE_RANGE, step, value, step->type);
    views->machine->trap.line = step->line;
    views->machine->trap.step = step;
}
