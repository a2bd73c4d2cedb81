/* step.c - the definition of every step: its checks, in their order, and its effect. */
#include "bytecode/arithmetic.h"
#include "runtime/api.h"

static bool need_a(Machine *machine, const Instr *step, unsigned bit)
{
    unsigned width = machine->registers->r_width[step->a];
    return width >= bit || machine_fault(machine, FAULT_WIDTH_A, step, width, bit);
}

static bool need_b(Machine *machine, const Instr *step, unsigned bit)
{
    unsigned width = machine->registers->r_width[step->b];
    return width >= bit || machine_fault(machine, FAULT_WIDTH_B, step, width, bit);
}

static bool need_both(Machine *machine, const Instr *step)
{
    return need_a(machine, step, step->bit) && need_b(machine, step, step->bit);
}

static bool need_float_a(Machine *machine, const Instr *step)
{
    unsigned width = machine->registers->f_width[step->a];
    return width == step->bit || machine_fault(machine, FAULT_FLOAT_WIDTH_A, step, width, step->bit);
}

static bool need_both_floats(Machine *machine, const Instr *step)
{
    unsigned width = machine->registers->f_width[step->b];
    return need_float_a(machine, step) &&
           (width == step->bit || machine_fault(machine, FAULT_FLOAT_WIDTH_B, step, width, step->bit));
}

static bool set_integer(Machine *machine, unsigned reg, int32_t value, unsigned bit)
{
    machine->registers->r[reg] = value;
    machine->registers->r_width[reg] = (uint16_t)bit;
    return true;
}

/* Gives the step's destination a value that must fit its width, unless the step wraps. */
static bool set_fitted(Machine *machine, const Instr *step, int64_t value, unsigned bit)
{
    if ((step->prefixes & PREFIX_WRAP) != 0)
        return set_integer(machine, step->d, sign_extend(value, bit), bit);
    if (!fits_width(value, bit))
        return machine_fault(machine, FAULT_RANGE, step, value, bit);
    return set_integer(machine, step->d, sign_extend(value, FULL_WIDTH), bit);
}

static bool set_float(Machine *machine, const Instr *step, double value, unsigned bit)
{
    machine->registers->f[step->d] = float_at_width(value, bit);
    machine->registers->f_width[step->d] = (uint8_t)bit;
    return true;
}

static bool set_pointer(Machine *machine, const Instr *step, Handle handle)
{
    machine->registers->p[step->d] = (Pointer){handle, 0};
    return true;
}

static bool compute(Machine *machine, const Instr *step)
{
    if ((step->prefixes & PREFIX_LOOSE) == 0 && !need_both(machine, step))
        return false;
    return set_fitted(
        machine, step,
        integer_result(step->op, machine->registers->r[step->a], machine->registers->r[step->b]), step->bit);
}

static bool shift(Machine *machine, const Instr *step)
{
    int32_t count = machine->registers->r[step->b];
    if ((step->prefixes & PREFIX_LOOSE) == 0 && !need_a(machine, step, step->bit))
        return false;
    if (count < 0 || count >= FULL_WIDTH)
        return machine_fault(machine, FAULT_SHIFT, step, count, 0);
    return set_fitted(machine, step, integer_result(step->op, machine->registers->r[step->a], count),
                      step->bit);
}

static bool divide(Machine *machine, const Instr *step)
{
    if (!need_both(machine, step))
        return false;
    if (machine->registers->r[step->b] == 0)
        return machine_fault(machine, FAULT_ZERO_DIVISOR, step, machine->registers->r[step->a], 0);
    int64_t result = integer_result(step->op, machine->registers->r[step->a], machine->registers->r[step->b]);
    /* Unlike the other operations, a division does not wrap unasked at width 32. */
    if (result > INT32_MAX && (step->prefixes & PREFIX_WRAP) == 0)
        return machine_fault(machine, FAULT_RANGE, step, result, step->bit != 0 ? step->bit : FULL_WIDTH);
    return set_fitted(machine, step, result, step->bit);
}

static bool extend(Machine *machine, const Instr *step)
{
    int32_t count = machine->registers->r[step->b];
    if (count < 1 || count > step->bit)
        return machine_fault(machine, FAULT_SHIFT, step, count, 0);
    return need_a(machine, step, (unsigned)count) &&
           set_fitted(machine, step, integer_result(OP_SBX, machine->registers->r[step->a], count),
                      step->bit);
}

static bool compare(Machine *machine, const Instr *step)
{
    if (!need_both(machine, step))
        return false;
    int32_t a = machine->registers->r[step->a];
    int32_t b = machine->registers->r[step->b];
    int64_t distance = a > b ? (int64_t)a - b : (int64_t)b - a;
    if (step->bit < FULL_WIDTH && distance > comparable_distance(step->bit))
        return machine_fault(machine, FAULT_DISTANCE, step, a, b);
    return set_integer(machine, step->d, -(int32_t)integers_compare(step->op, a, b), step->bit2);
}

static bool float_to_integer(Machine *machine, const Instr *step)
{
    if (!need_float_a(machine, step))
        return false;
    double value = machine->registers->f[step->a];
    if (value > FLOAT_BELOW_INT32 && value < FLOAT_ABOVE_INT32)
        return set_fitted(machine, step, (int32_t)value, step->bit2);
    int64_t pattern;
    memcpy(&pattern, &value, sizeof pattern);
    return machine_fault(machine, FAULT_FLOAT_RANGE, step, pattern, 0);
}

static bool move_pointer(Machine *machine, const Instr *step)
{
    Pointer pointer = machine->registers->p[step->a];
    int32_t distance = machine->registers->r[step->b];
    if (!fits_width(distance, step->bit))
        return machine_fault(machine, FAULT_RANGE, step, distance, step->bit);
    if (handle_tag(pointer.handle) != step->type)
        return machine_fault(machine, FAULT_POINTER_TYPE, step, handle_tag(pointer.handle), step->type);
    machine->registers->p[step->d] = (Pointer){pointer.handle, index_moved(pointer.index, distance)};
    return true;
}

static bool load(Machine *machine, const Instr *step)
{
    Pointer pointer = machine->registers->p[step->a];
    Array *array = heap_resolve(&machine->heap, pointer.handle, step->type);
    if (!array_run_has(array, pointer.index) && !array_bitmap_has(array, pointer.index)) {
        if (step->bit > 0 && (step->prefixes & PREFIX_LOOSE) == 0)
            return machine_check_load(machine, array, pointer.index, step->type);
        return machine_check_element(machine, array, pointer.index, step->type) &&
               set_integer(machine, step->d, 0, 0);
    }
    int32_t value = cell_load(array->cells, step->type, (size_t)pointer.index);
    if (type_table[step->type].bits > step->bit)
        return set_fitted(machine, step, value, step->bit);
    return set_integer(machine, step->d, value, step->bit);
}

static bool fits_type(int32_t value, unsigned type)
{
    return value >= type_table[type].min && value <= type_table[type].max;
}

/* The checks on the value that a step stores. */
static bool check_stored(Machine *machine, const Instr *step, unsigned type)
{
    int32_t value = machine->registers->r[step->a];
    return need_a(machine, step, step->bit) && (step->prefixes != 0 || fits_type(value, type) ||
                                                machine_fault(machine, FAULT_STORE_RANGE, step, value, type));
}

static bool store(Machine *machine, const Instr *step)
{
    Pointer pointer = machine->registers->p[step->d];
    Array *array = heap_resolve(&machine->heap, pointer.handle, step->type);
    int32_t value = machine->registers->r[step->a];
    if ((step->prefixes & PREFIX_FORGET) != 0)
        return machine_forget(machine, array, pointer.index, step->type);
    if ((step->prefixes & PREFIX_LOOSE) != 0 &&
        (machine->registers->r_width[step->a] == 0 || !fits_type(value, step->type)))
        return machine_forget(machine, array, pointer.index, step->type) && need_a(machine, step, step->bit);

    if (!machine_check_store(machine, array, pointer.index, step->type) ||
        !check_stored(machine, step, step->type))
        return false;
    cell_store(array->cells, step->type, (size_t)pointer.index, cell_wrap(step->type, value));
    return true;
}

static bool store_run(Machine *machine, const Instr *step)
{
    Pointer *pointer = &machine->registers->p[step->d];
    Array *array = heap_resolve(&machine->heap, pointer->handle, step->type);
    const int32_t *values = &machine->flow->constants.items[step->aux];
    for (int64_t i = 0; i < step->imm; i++, pointer->index++) {
        if (!array_append(array, pointer->index) &&
            !machine_check_store(machine, array, pointer->index, step->type))
            return false;
        cell_store(array->cells, step->type, (size_t)pointer->index, values[i]);
    }
    return true;
}

static bool allocate_or_free(Machine *machine, const Instr *step)
{
    if (!need_a(machine, step, step->bit) || !need_b(machine, step, step->bit2))
        return false;
    int32_t type = sign_extend(machine->registers->r[step->a], step->bit);
    int32_t length = sign_extend(machine->registers->r[step->b], step->bit2);
    const Pointer *pointer = &machine->registers->p[step->d];
    if (step->op == OP_MFREE)
        return machine_mfree(machine, type, length, pointer->handle, pointer->index);
    if (step->op == OP_TFREE)
        return machine_tfree(machine, type, length, step->d == REG_SCRATCH ? NULL : pointer);
    Handle handle =
        step->op == OP_MALLOC ? machine_malloc(machine, type, length) : machine_talloc(machine, type, length);
    return handle != 0 && set_pointer(machine, step, handle);
}

static bool aim(Machine *machine, const Instr *step)
{
    Handle target = machine->registers->p[step->a].handle;
    bool calls_api = step->type != 0 && handle_tag(target) == TAG_API;
    if (calls_api)
        target = machine->registers->p[REG_RETURN].handle;
    if (handle_tag(target) != TAG_CODE)
        return machine_fault(machine, FAULT_POINTER_TYPE, step, handle_tag(target), TAG_CODE);
    machine->jump_label = label_of_handle(machine->flow, target);
    if (machine->jump_label >= machine->flow->module->labels.count)
        return machine_fault(machine, FAULT_FOREIGN_CODE, step, 0, 0);
    return !calls_api || api_call(machine, API_UNKNOWN);
}

bool step_perform(Machine *machine, const Instr *step)
{
    const double *f = machine->registers->f;
    switch (step->op) {
    case OP_LIMM: return set_fitted(machine, step, step->imm, step->bit);
    case OP_OR:
    case OP_XOR:
    case OP_AND:
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return compute(machine, step);
    case OP_SHL:
    case OP_SAR: return shift(machine, step);
    case OP_DIV:
    case OP_MOD: return divide(machine, step);
    case OP_SBX: return extend(machine, step);
    case OP_CMPE:
    case OP_CMPNE:
    case OP_CMPL:
    case OP_CMPGE:
    case OP_CMPLE:
    case OP_CMPG:
    case OP_TSTZ:
    case OP_TSTNZ: return compare(machine, step);

    case OP_FLIMM: return set_float(machine, step, float_constant(step), step->bit);
    case OP_FCP: return need_float_a(machine, step) && set_float(machine, step, f[step->a], step->bit2);
    case OP_CNVIF:
        return need_a(machine, step, step->bit) &&
               set_float(machine, step, machine->registers->r[step->a], step->bit2);
    case OP_CNVFI: return float_to_integer(machine, step);
    case OP_FCMPE:
    case OP_FCMPNE:
    case OP_FCMPL:
    case OP_FCMPGE:
    case OP_FCMPLE:
    case OP_FCMPG:
        return need_both_floats(machine, step) &&
               set_integer(machine, step->d, -(int32_t)floats_compare(step->op, f[step->a], f[step->b]),
                           step->bit2);
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV:
        return need_both_floats(machine, step) &&
               set_float(machine, step, float_result(step->op, f[step->a], f[step->b]), step->bit);

    case OP_PLIMM: return set_pointer(machine, step, handle_of_label(machine->flow, step->aux));
    case STEP_DEAD_POINTER: return set_pointer(machine, step, handle_of_freed(step->type));
    case OP_PCP: machine->registers->p[step->d] = machine->registers->p[step->a]; return true;
    case OP_PADD: return move_pointer(machine, step);
    case OP_LMEM: return load(machine, step);
    case OP_SMEM: return store(machine, step);
    case STEP_STORE_RUN: return store_run(machine, step);
    case OP_TALLOC:
    case OP_TFREE:
    case OP_MALLOC:
    case OP_MFREE: return allocate_or_free(machine, step);
    case OP_ENTER: return frames_enter(machine, step);
    case OP_LEAVE: return frames_leave(machine, step);

    case OP_XRET:
        return machine_trap(machine, OSE_TRAP_STACK_MISMATCH, "XRET finds no call from another module");

    case STEP_AIM: return aim(machine, step);
    case STEP_API: return api_call(machine, (int32_t)step->imm);
    case STEP_PUT_CHAR:
        return check_stored(machine, step, T_UINT8) &&
               api_put_char(machine, (uint8_t)machine->registers->r[step->a]);
    case STEP_GET_CHAR: return set_integer(machine, API_FIRST_REGISTER, api_get_char(machine), FULL_WIDTH);
    default: return true; /* what is not a step computes nothing */
    }
}
