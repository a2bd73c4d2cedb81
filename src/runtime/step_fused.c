/* step_fused.c - the steps that the flow makes out of idioms. */
#include "runtime/api.h"
#include "runtime/step.h"

static void store_cells(void *cells, ElementType type, size_t first, const int32_t *values, size_t count)
{
    unsigned shift = type_table[type].cell_shift;
    if (shift == 2) {
        memcpy((int32_t *)cells + first, values, count * sizeof *values);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (shift == 0)
            ((uint8_t *)cells)[first + i] = (uint8_t)values[i];
        else
            ((uint16_t *)cells)[first + i] = (uint16_t)values[i];
    }
}

static bool store_run(Machine *machine, const Instr *step)
{
    Pointer *pointer = &machine->registers->p[step->d];
    Array *array = heap_resolve(&machine->heap, pointer->handle, step->type);
    const int32_t *values = &machine->flow->constants.items[step->aux];
    uint64_t end = array->first + array->ready;
    if ((uint64_t)pointer->index == end && end + step->imm <= array->append_limit) {
        store_cells(array->cells, step->type, (size_t)end, values, (size_t)step->imm);
        array->ready += step->imm;
        pointer->index += step->imm;
        return true;
    }
    for (int64_t i = 0; i < step->imm; i++, pointer->index++) {
        if (!array_append(array, pointer->index) &&
            !machine_check_store(machine, array, pointer->index, step->type))
            return false;
        cell_store(array->cells, step->type, (size_t)pointer->index, values[i]);
    }
    return true;
}

bool step_fused(Machine *machine, const Instr *step)
{
    switch (step->op) {
    case STEP_STORE_RUN: return store_run(machine, step);
    case STEP_DEAD_POINTER: return set_pointer(machine, step, handle_of_freed(step->type));
    case STEP_PUT_CHAR:
        return check_stored(machine, step, T_UINT8) &&
               api_put_char(machine, (uint8_t)machine->registers->r[step->a]);
    case STEP_GET_CHAR: return set_integer(machine, API_FIRST_REGISTER, api_get_char(machine), FULL_WIDTH);
    default: return true; /* what is not a step computes nothing */
    }
}
