/* access.c - the checks on an element, in their order: type, liveness, bounds, right, written. */
#include <inttypes.h>

#include "runtime/machine.h"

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
    blame(machine, array);
    if (slot < SLOT_DEAD)
        return machine_fault(machine, FAULT_POINTER_TYPE, NULL, slot, type);
    if (slot == SLOT_DEAD)
        return machine_trap(machine, OSE_TRAP_DEAD_POINTER,
                            "index %" PRId64 " is in an array of %s that has been freed", index, name);
    if (array->length == 0)
        return machine_trap(machine, OSE_TRAP_OUT_OF_BOUNDS,
                            "index %" PRId64 " is outside an empty array of %s", index, name);
    return machine_trap(machine, OSE_TRAP_OUT_OF_BOUNDS,
                        "index %" PRId64 " is outside an array of %" PRIu32 " %s (0 to %" PRIu32 ")", index,
                        array->length, name, array->length - 1);
}

bool machine_check_element(Machine *machine, const Array *array, int64_t index, unsigned type)
{
    return (uint64_t)index < array->length || trap_no_element(machine, array, index, type);
}

bool machine_check_load(Machine *machine, Array *array, int64_t index, unsigned type)
{
    if (array_bitmap_has(array, index) || array_run_has(array, index))
        return true;
    if (!machine_check_element(machine, array, index, type))
        return false;
    if (machine_trusts(machine))
        return true;
    blame(machine, array);
    return machine_trap(machine, OSE_TRAP_UNINITIALISED,
                        "element %" PRId64 " of an array of %" PRIu32 " %s is read before it is written",
                        index, array->length, type_table[type].name);
}

static bool check_writable(Machine *machine, const Array *array, int64_t index, unsigned type)
{
    if (!machine_check_element(machine, array, index, type))
        return false;
    if (array->kind != ARRAY_READ_ONLY)
        return true;
    blame(machine, array);
    return machine_trap(machine, OSE_TRAP_BAD_ACCESS, "element %" PRId64 " is in a read-only array", index);
}

bool machine_check_store(Machine *machine, Array *array, int64_t index, unsigned type)
{
    if (!check_writable(machine, array, index, type))
        return false;
    array_mark_written(array, (uint32_t)index);
    return true;
}

bool machine_mark_range(Machine *machine, Array *array, int64_t low, int64_t high)
{
    (void)machine;
    if (low < 0 || high < low || high >= array->length)
        return false;
    array_mark_range(array, (uint32_t)low, (uint32_t)high + 1);
    return true;
}

bool machine_forget(Machine *machine, Array *array, int64_t index, unsigned type)
{
    if (!check_writable(machine, array, index, type))
        return false;
    array_mark_unwritten(array, (uint32_t)index);
    return true;
}

const void *machine_read_cells(Machine *machine, Pointer pointer, ElementType type, int32_t count)
{
    Array *array = heap_resolve(&machine->heap, pointer.handle, type);
    machine->accessed = pointer.handle;
    if (!machine_check_element(machine, array, pointer.index, type))
        return NULL;
    int64_t last = pointer.index + count - 1;
    if (last >= array->length) {
        machine_trap(machine, OSE_TRAP_API_ERROR,
                     "%" PRId32 " elements from index %" PRId64 " run past the end of an array of %" PRIu32,
                     count, pointer.index, array->length);
        return NULL;
    }
    if (!array_run_has(array, pointer.index) || !array_run_has(array, last)) {
        for (int64_t index = pointer.index; index <= last; index++)
            if (!machine_check_load(machine, array, index, type))
                return NULL;
    }
    return (const char *)array->cells + ((size_t)pointer.index << type_table[type].cell_shift);
}
