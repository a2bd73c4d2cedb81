/* arrays.c - the host's buffers in the guest's hands, and the guest's arrays in the host's. */
#include "embed/instance.h"
#include "runtime/values.h"

/* Those whose cells may hold any bits. */
static const uint8_t element_types[] = {
    [OSE_INT8] = T_SINT8,   [OSE_UINT8] = T_UINT8,   [OSE_INT16] = T_SINT16, [OSE_UINT16] = T_UINT16,
    [OSE_INT32] = T_SINT32, [OSE_UINT32] = T_UINT32, [OSE_INT64] = T_SINT64, [OSE_UINT64] = T_UINT64,
    [OSE_FLOAT32] = T_F32,  [OSE_FLOAT64] = T_F64};

/* Engines expect a host function to change the heap, but no other callback. */
static bool may_touch_heap(const OseInstance *instance)
{
    return instance->state != INSTANCE_RUNNING || instance->machine.in_host_function;
}

OseStatus ose_instance_lend(OseInstance *instance, OseBuffer buffer, OsePointer *pointer, OseError *error)
{
    if (!may_touch_heap(instance))
        return program_refuse(instance->program, error, "of the callbacks, only a host function can lend");
    if ((size_t)buffer.type >= COUNT_OF(element_types) || buffer.count > MAX_ARRAY_LENGTH ||
        (uintptr_t)buffer.cells % BIT(type_table[element_types[buffer.type]].cell_shift) != 0)
        return program_refuse(instance->program, error,
                              "a lent buffer must be aligned for its type, and have at most %d elements",
                              MAX_ARRAY_LENGTH);
    Handle handle = instance_capture(instance)
                        ? machine_borrow(&instance->machine, element_types[buffer.type], buffer.cells,
                                         (uint32_t)buffer.count, !buffer.writable)
                        : 0;
    if (handle == 0)
        return error_out_of_memory(error);
    *pointer = (OsePointer){handle, 0};
    return OSE_OK;
}

/* If the capture fails, the guest never runs again. */
bool ose_instance_take_back(OseInstance *instance, OsePointer pointer)
{
    if (!may_touch_heap(instance))
        return false;
    instance_capture(instance);
    return machine_give_back(&instance->machine, pointer_from_host(&instance->machine.heap, pointer).handle);
}

/* What the host may leave unwritten must not show the guest old memory. */
static void *open_for_writing(Machine *machine, Pointer start, ElementType type, int32_t count)
{
    char *cells = machine_writable_cells(machine, start, type, count);
    if (cells == NULL)
        return NULL;
    Array *array = heap_resolve(&machine->heap, start.handle, type);
    unsigned shift = type_table[type].cell_shift;
    if (array_run_has(array, start.index) && array_run_has(array, start.index + count - 1))
        return cells;
    for (int32_t i = 0; i < count; i++)
        if (!heap_is_written(&machine->heap, array, start.index + i))
            memset(cells + ((size_t)i << shift), 0, (size_t)1 << shift);
    machine_mark_range(machine, array, start.index, start.index + count - 1);
    return cells;
}

static void *open_cells(OseInstance *instance, OsePointer pointer, OseType type, int64_t count, bool writes)
{
    Machine *machine = &instance->machine;
    if (!may_touch_heap(instance) || !instance_capture(instance) || machine->trap.kind != OSE_TRAP_NONE)
        return NULL;
    Pointer start = pointer_from_host(&machine->heap, pointer);
    void *cells = NULL;
    if ((size_t)type >= COUNT_OF(element_types))
        ose_trap(instance, "the host asks for a type that does not exist");
    else if (count == 0)
        cells = machine; /* any address will do */
    else if (machine_check_span(machine, start, element_types[type], count))
        cells = writes ? open_for_writing(machine, start, element_types[type], (int32_t)count)
                       : (void *)machine_read_cells(machine, start, element_types[type], (int32_t)count);
    if (!machine->in_host_function)
        machine->trap = (Trap){0};
    else if (cells != NULL)
        machine_charge(machine, (uint64_t)count);
    return cells;
}

const void *ose_array_read(OseInstance *instance, OsePointer pointer, OseType type, int64_t count)
{
    return open_cells(instance, pointer, type, count, false);
}

void *ose_array_write(OseInstance *instance, OsePointer pointer, OseType type, int64_t count)
{
    return open_cells(instance, pointer, type, count, true);
}

void ose_trap(OseInstance *instance, const char *cause)
{
    Machine *machine = &instance->machine;
    if (machine->in_host_function && machine->trap.kind == OSE_TRAP_NONE)
        machine_trap(machine, OSE_TRAP_API_ERROR, "%s", cause);
}
