/* memory.c - accesses and allocation as IR.
 *
 * An access is three nodes: the descriptor, which floats; a check, which later passes may prove or move; and
 * the load or store itself. */
#include <stddef.h>

#include "jit/build/builder.h"

typedef struct {
    Node *array;
    Node *index;
} Element;

/* An index that passes its check is small and not negative, so 32 bits of it will do. */
static Element element_at(Builder *builder, unsigned reg)
{
    IrFunction *function = builder->function;
    Register pointer = builder->registers[P + reg];
    Node *index = pointer.extra;
    if (index->op == IR_SEXT || ir_is(index, (int32_t)index->imm))
        index = converted(builder, index, IR_I32);
    if (builder->program->settings.flow->level == LEVEL_STRICT)
        ir_put(function, builder->block, function->machine, offsetof(Machine, accessed), pointer.value);
    return (Element){ir_resolve(function, pointer.value, builder->epoch, builder->step->type), index};
}

static void check(Builder *builder, IrOp op, Element element)
{
    Node *node = ir_append(builder->function, builder->block, op, IR_VOID, 2,
                           (Node *[]){element.array, element.index});
    node->variant = builder->step->type;
    node->site = site_here(builder, builder->step->line, FAULT_RECORDED);
}

static Cell cell_of(const TypeInfo *type)
{
    return type->cell_shift > 2    ? CELL_64
           : type->cell_shift == 2 ? CELL_32
                                   : (Cell)(2 * type->cell_shift + !type->is_signed);
}

static IrType value_type_of(const TypeInfo *type)
{
    if (type->class == TYPE_FLOAT)
        return type->bits == 32 ? IR_F32 : IR_F64;
    return type->class == TYPE_POINTER ? IR_HANDLE : type->bits > FULL_WIDTH ? IR_I64 : IR_I32;
}

/* A pointer's cell is two of 64 bits. */
static Element cells_of(Builder *builder, Element element)
{
    /* With paging, the check may just have moved them. */
    Node *cells =
        builder->program->settings.flow->paged
            ? ir_get(builder->function, builder->block, IR_I64, element.array, offsetof(Array, cells))
            : ir_unary(builder->function, IR_CELLS, IR_I64, element.array);
    return (Element){
        cells, ir_binary_const(builder->function, IR_SHL, element.index, builder->step->type == T_VPTR)};
}

bool loads_in_line(const Instr *step)
{
    return step->bit > 0 && !(step->prefixes & PREFIX_LOOSE) && type_table[step->type].bits <= LIMB_WIDTH;
}

bool stores_in_line(const Instr *step)
{
    return !step_changes_heap(step) && type_table[step->type].bits <= LIMB_WIDTH;
}

static void set_loaded_integer(Builder *builder, Node *value)
{
    const Instr *step = builder->step;
    const TypeInfo *type = &type_table[step->type];
    if (type->bits < FULL_WIDTH)
        value->range = (Range){type->min, type->max};
    if (step->type == T_UINT32 && builder->is_long)
        value = ir_unary(builder->function, IR_ZEXT, IR_I64, value);
    if (step->type == T_UINT64 && !(step->prefixes & PREFIX_WRAP))
        guard(builder, ir_test_const(builder->function, COND_LT, value, 0), FAULT_OVERFLOW, value, NULL);
    if (type->bits > step->bit || builder->is_long)
        set_result(builder, value, step->bit);
    else
        set_integer(builder, step->d, value, step->bit);
}

void build_load(Builder *builder)
{
    const Instr *step = builder->step;
    const TypeInfo *type = &type_table[step->type];
    Element element = element_at(builder, step->a);
    check(builder, IR_CHECK_LOAD, element);
    Element at = cells_of(builder, element);
    Node *value =
        ir_load(builder->function, builder->block, value_type_of(type), cell_of(type), at.array, at.index, 0);
    if (type->class == TYPE_POINTER)
        set_register(builder, P + step->d, value,
                     ir_load(builder->function, builder->block, IR_I64, CELL_64, at.array, at.index,
                             offsetof(Pointer, index)));
    else if (type->class == TYPE_FLOAT)
        set_float(builder, value);
    else
        set_loaded_integer(builder, value);
}

Node *read_stored(Builder *builder, unsigned element_type)
{
    const TypeInfo *type = &type_table[element_type];
    Node *value = read_a(builder, builder->step->bit);
    if (builder->step->prefixes == 0 && element_type != T_SINT64) {
        int64_t most = value->type == IR_I32      ? type->max
                       : element_type == T_UINT64 ? INT64_MAX
                                                  : (int64_t)BIT(type->bits - type->is_signed) - 1;
        guard_within(builder, value, type->min, most, FAULT_STORE_RANGE, int32(builder, element_type));
    }
    value = converted(builder, value, value_type_of(type));
    if (builder->step->prefixes == 0 || type->bits == 8 << type->cell_shift)
        return value;
    return type->is_signed ? low_bits_signed(builder, value, type->bits)
                           : ir_binary_const(builder->function, IR_AND, value, type->max);
}

static bool may_be_read_only(const Builder *builder, const Node *handle)
{
    const Flow *flow = builder->program->settings.flow;
    return flow->has_read_only && (builder->step->type == T_UINT8 || flow->has_views) &&
           handle->op != IR_HELPER && !ir_is_const(handle);
}

static void check_store(Builder *builder, Element element)
{
    if (may_be_read_only(builder, builder->registers[P + builder->step->d].value))
        check(builder, IR_CHECK_WRITABLE, element);
    check(builder, IR_CHECK_STORE, element);
}

void build_store(Builder *builder)
{
    const Instr *step = builder->step;
    const TypeInfo *type = &type_table[step->type];
    /* Where a trap can be caught, the element must not be marked until the value is known to be good. */
    bool value_first = builder->program->settings.flow->module->symbols.count > 0;
    Element element = element_at(builder, step->d);
    if (!value_first)
        check_store(builder, element);
    builder->guards_detour = value_first;
    Node *value = type->class == TYPE_POINTER ? builder->registers[P + step->a].value
                  : type->class == TYPE_FLOAT ? converted(builder, read_float_a(builder), value_type_of(type))
                                              : read_stored(builder, step->type);
    builder->guards_detour = false;
    if (value_first)
        check_store(builder, element);
    Element at = cells_of(builder, element);
    ir_store(builder->function, builder->block, cell_of(type), at.array, at.index, 0, value);
    if (type->class == TYPE_POINTER)
        ir_store(builder->function, builder->block, CELL_64, at.array, at.index, offsetof(Pointer, index),
                 builder->registers[P + step->a].extra);
}

static bool allocates_in_line(const Builder *builder)
{
    const Instr *step = builder->step;
    return builder->program->settings.flow->level != LEVEL_STRICT &&
           (step->op != OP_TFREE || step->d == REG_SCRATCH) && is_narrow(builder, R + step->a) &&
           is_narrow(builder, R + step->b) && step->bit <= FULL_WIDTH && step->bit2 <= FULL_WIDTH;
}

void build_allocation(Builder *builder)
{
    const Instr *step = builder->step;
    Register pointer = builder->registers[P + step->d];
    if (step->op == OP_MFREE && step->prefixes != 0 &&
        builder->program->settings.flow->level != LEVEL_STRICT) {
        call_helper(builder, IR_HELPER, HELPER_MFREE_UNSIZED, 2, (Node *[]){pointer.value, pointer.extra});
        start_epoch(builder);
        return;
    }
    if ((step->prefixes != 0 && step->op != OP_MALLOC) || !allocates_in_line(builder)) {
        build_by_runtime(builder);
        return;
    }
    Node *type = low_bits_signed(builder, read_a(builder, step->bit), step->bit);
    Node *length = low_bits_signed(builder, read_b(builder, step->bit2), step->bit2);
    Node *zero = ir_const(builder->function, IR_I64, 0);
    uint64_t plan = ir_is_const(type) && ir_is_const(length) ? heap_plan(type->imm, length->imm) : 0;
    Node *planned = ir_const(builder->function, IR_I64, (int64_t)plan);
    if (step->op == OP_MFREE && plan != 0) {
        call_helper(builder, IR_HELPER, HELPER_MFREE_PLANNED, 3,
                    (Node *[]){planned, pointer.value, pointer.extra});
    } else if (step->op == OP_MFREE) {
        call_helper(builder, IR_HELPER, HELPER_MFREE, 4,
                    (Node *[]){type, length, pointer.value, pointer.extra});
    } else if (step->op == OP_TFREE) {
        call_helper(builder, IR_HELPER, HELPER_TFREE, 3, (Node *[]){type, length, zero});
    } else {
        store_fuel(builder);
        Helper helper = step->op == OP_TALLOC                    ? HELPER_TALLOC
                        : (step->prefixes & PREFIX_LENIENT) != 0 ? HELPER_MALLOC_ZEROS
                                                                 : HELPER_MALLOC;
        Node *handle = helper == HELPER_MALLOC && plan != 0
                           ? call_helper(builder, IR_HELPER, HELPER_MALLOC_PLANNED, 1, &planned)
                           : call_helper(builder, IR_HELPER, helper, 2, (Node *[]){type, length});
        load_fuel(builder);
        if (ir_is_const(type) && is_data_type(type->imm))
            handle->range = type->range;
        set_register(builder, P + step->d, handle, zero);
    }
    start_epoch(builder);
}
