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

static inline Element find_element(Views *views, size_t offset, int32_t distance, const Instr *step)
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

static NOINLINE int64_t load_with_checks(Machine *machine, Array *array, int64_t index, const Instr *step)
{
    if (machine_check_load(machine, array, index, step->type))
        return cell_load(array->cells, step->type, (size_t)index);
    machine->trap.line = step->line;
    return LOAD_FAILED;
}

int64_t view_load(Views *views, size_t offset, int32_t distance, const Instr *step)
{
    Element element = find_element(views, offset, distance, step);
    if (array_run_has(element.array, element.index))
        fill(view_at(views, offset), element, step->type);
    else if (UNLIKELY(!array_bitmap_has(element.array, element.index)))
        return load_with_checks(views->machine, element.array, element.index, step);
    return cell_load(element.array->cells, step->type, (size_t)element.index);
}

static NOINLINE bool store_with_checks(Views *views, size_t offset, int32_t distance, const Instr *step,
                                       int32_t value)
{
    Element element = find_element(views, offset, distance, step);
    if (!machine_check_store(views->machine, element.array, element.index, step->type)) {
        views->machine->trap.line = step->line;
        return false;
    }
    fill(view_at(views, offset), element, step->type);
    cell_store(element.array->cells, step->type, (size_t)element.index, value);
    return true;
}

/* A read-only array has no bitmap and no room to append. A view lies within the run, so both can grow. */
bool view_store(Views *views, size_t offset, int32_t distance, const Instr *step, int32_t value)
{
    Element element = find_element(views, offset, distance, step);
    View *view = view_at(views, offset);
    if (array_append(element.array, element.index))
        view->ready += view->ready != 0;
    else if (!array_mark_apart(element.array, element.index))
        return store_with_checks(views, offset, distance, step, value);
    cell_store(element.array->cells, step->type, (size_t)element.index, value);
    return true;
}

void view_refuse_store(Views *views, size_t offset, int32_t distance, const Instr *step, int32_t value)
{
    Element element = find_element(views, offset, distance, step);
    if (machine_check_writable(views->machine, element.array, element.index, step->type))
        machine_fault(views->machine, FAULT_STORE_RANGE, step, value, step->type);
    views->machine->trap.line = step->line;
}
