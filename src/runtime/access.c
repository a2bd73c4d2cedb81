/* access.c - the checks on an element, in their order: type, liveness, bounds, right, written. */
#include <inttypes.h>

#include "runtime/paging.h"
#include "runtime/storage.h"

/* Says which array a trap is about. A stand-in cannot tell, but at level 1 the machine can. */
static void blame(Machine *machine, const Array *array)
{
    if (array->kind != ARRAY_NONE)
        machine->trap.array = array->handle;
    else if (machine->flow->level == LEVEL_STRICT)
        machine->trap.array = machine->accessed;
}

static NOINLINE bool trap_no_element(Machine *machine, const Array *array, int64_t index, unsigned type)
{
    ptrdiff_t slot = array - machine->heap.arrays;
    const char *name = type_table[type].name;
    uint32_t length = array_length(&machine->heap, array);
    blame(machine, array);
    if (slot < SLOT_DEAD)
        return machine_fault(machine, FAULT_POINTER_TYPE, NULL, slot, type);
    if (slot == SLOT_DEAD) {
        machine_trap(machine, OSE_TRAP_DEAD_POINTER,
                     "index %" PRId64 " is in an array of %s that has been freed", index, name);
        return trap_if_named(machine, SUBJECT_NAME " points to an array that has been freed");
    }
    if (length == 0) {
        machine_trap(machine, OSE_TRAP_OUT_OF_BOUNDS, "index %" PRId64 " is outside an empty array of %s",
                     index, name);
        return trap_if_named(machine, "index %" PRId64 " is outside " SUBJECT_NAME ", which is empty", index);
    }
    machine_trap(machine, OSE_TRAP_OUT_OF_BOUNDS,
                 "index %" PRId64 " is outside an array of %" PRIu32 " %s (0 to %" PRIu32 ")", index, length,
                 name, length - 1);
    return trap_if_named(machine,
                         "index %" PRId64 " is outside " SUBJECT_NAME ", which has %" PRIu32
                         " element%s (0 to %" PRIu32 ")",
                         index, length, length == 1 ? "" : "s", length - 1);
}

bool machine_check_element(Machine *machine, const Array *array, int64_t index, unsigned type)
{
    if ((uint64_t)index < array->length)
        return true;
    return (uint64_t)index < array_length(&machine->heap, array)
               ? machine_bring_in(machine, array)
               : trap_no_element(machine, array, index, type);
}

bool machine_check_load(Machine *machine, Array *array, int64_t index, unsigned type)
{
    if (array_bitmap_has(array, index) || heap_is_written(&machine->heap, array, index))
        return true;
    if (!machine_check_element(machine, array, index, type))
        return false;
    if (machine_trusts(machine) || heap_is_written(&machine->heap, array, index)) /* it may have been out */
        return true;
    blame(machine, array);
    machine_trap(machine, OSE_TRAP_UNINITIALISED,
                 "element %" PRId64 " of an array of %" PRIu32 " %s is read before it is written", index,
                 array_length(&machine->heap, array), type_table[type].name);
    return trap_if_named(machine, "element %" PRId64 " of " SUBJECT_NAME " is read before it is written",
                         index);
}

bool machine_check_writable(Machine *machine, const Array *array, int64_t index, unsigned type)
{
    if (!machine_check_element(machine, array, index, type))
        return false;
    if (array->kind != ARRAY_READ_ONLY)
        return true;
    blame(machine, array);
    machine_trap(machine, OSE_TRAP_BAD_ACCESS, "element %" PRId64 " is in a read-only array", index);
    return trap_if_named(machine, "element %" PRId64 " of " SUBJECT_NAME " is read-only", index);
}

bool machine_check_store(Machine *machine, Array *array, int64_t index, unsigned type)
{
    if (!machine_check_writable(machine, array, index, type))
        return false;
    if (UNLIKELY(array->is_view))
        view_mark_range(&machine->heap, array, (uint32_t)index, (uint32_t)index + 1);
    else
        array_mark_written(array, (uint32_t)index);
    return true;
}

bool machine_mark_range(Machine *machine, Array *array, int64_t low, int64_t high)
{
    if (low < 0 || high < low || high >= array_length(&machine->heap, array))
        return false;
    if (array->is_view)
        view_mark_range(&machine->heap, array, (uint32_t)low, (uint32_t)high + 1);
    else
        array_mark_range(array, (uint32_t)low, (uint32_t)high + 1);
    return true;
}

bool machine_forget(Machine *machine, Array *array, int64_t index, unsigned type)
{
    if (!machine_check_writable(machine, array, index, type))
        return false;
    heap_mark_unwritten(&machine->heap, array, (uint32_t)index);
    return true;
}

static Array *resolve(Machine *machine, Pointer pointer, ElementType type)
{
    machine->accessed = pointer.handle;
    return heap_resolve(&machine->heap, pointer.handle, type);
}

bool machine_check_span(Machine *machine, Pointer pointer, unsigned type, int64_t count)
{
    const Array *array = resolve(machine, pointer, type);
    if (array->kind == ARRAY_NONE)
        return trap_no_element(machine, array, pointer.index, type);
    uint32_t length = array_length(&machine->heap, array);
    if ((uint64_t)pointer.index <= length && (uint64_t)count <= length - (uint64_t)pointer.index)
        return true;
    blame(machine, array);
    return machine_trap(machine, OSE_TRAP_OUT_OF_BOUNDS,
                        "%" PRId64 " elements from index %" PRId64 " are not all in an array of %" PRIu32
                        " %s",
                        count, pointer.index, length, type_table[type].name);
}

/* Whoever is given cells may hold them while asking for those of other arrays. */
static bool check_and_pin(Machine *machine, const Array *array, int64_t index, ElementType type)
{
    return (LIKELY(machine->heap.paging == NULL) || paging_pin(machine, array)) &&
           machine_check_element(machine, array, index, type);
}

static void *cell_at(const Array *array, int64_t index, ElementType type)
{
    return (char *)array->cells + ((size_t)index << type_table[type].cell_shift);
}

/* The first element is known to be in bounds. */
static bool check_span(Machine *machine, const Array *array, int64_t first, int32_t count)
{
    return first + count <= array_length(&machine->heap, array) ||
           machine_trap(machine, OSE_TRAP_API_ERROR,
                        "%" PRId32 " elements from index %" PRId64
                        " run past the end of an array of %" PRIu32,
                        count, first, array_length(&machine->heap, array));
}

static bool check_written(Machine *machine, Array *array, int64_t first, int64_t last, ElementType type)
{
    if (array_run_has(array, first) && array_run_has(array, last))
        return true;
    for (int64_t index = first; index <= last; index++)
        if (!machine_check_load(machine, array, index, type))
            return false;
    return true;
}

const void *machine_read_cells(Machine *machine, Pointer pointer, ElementType type, int32_t count)
{
    Array *array = resolve(machine, pointer, type);
    bool is_readable = check_and_pin(machine, array, pointer.index, type) &&
                       check_span(machine, array, pointer.index, count) &&
                       check_written(machine, array, pointer.index, pointer.index + count - 1, type);
    return is_readable ? cell_at(array, pointer.index, type) : NULL;
}

void *machine_writable_cells(Machine *machine, Pointer pointer, ElementType type, int32_t count)
{
    const Array *array = resolve(machine, pointer, type);
    bool is_writable = check_and_pin(machine, array, pointer.index, type) &&
                       machine_check_writable(machine, array, pointer.index, type) &&
                       check_span(machine, array, pointer.index, count);
    return is_writable ? cell_at(array, pointer.index, type) : NULL;
}

bool machine_read_string(Machine *machine, Pointer pointer, int32_t most, OseBytes *text)
{
    ElementType type = handle_tag(pointer.handle) == T_SINT8 ? T_SINT8 : T_UINT8;
    Array *array = resolve(machine, pointer, type);
    *text = (OseBytes){0};
    if (array->handle == pointer.handle && array->type == type &&
        pointer.index == array_length(&machine->heap, array))
        return true;
    if (!check_and_pin(machine, array, pointer.index, type))
        return false;
    text->data = cell_at(array, pointer.index, type);
    int64_t length = array_length(&machine->heap, array);
    for (int64_t index = pointer.index; index < length && text->size < (size_t)most; index++) {
        if (!array_run_has(array, index) && !machine_check_load(machine, array, index, type))
            return false;
        if (text->data[text->size] == 0)
            break;
        text->size++;
    }
    return true;
}
