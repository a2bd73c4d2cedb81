/* memory.c - pointers, accesses and allocation as IR.
 *
 * An access is three nodes: the descriptor, which floats; a check, which later passes may prove or move; and
 * the load or store itself. */
#include <stddef.h>

#include "bytecode/arithmetic.h"
#include "jit/build/builder.h"

static void guard_tag(Builder *builder, Node *handle, unsigned expected)
{
    Node *tag = ir_unary(builder->function, IR_TAG, IR_I32, handle);
    guard(builder, ir_test_const(builder->function, COND_NE, tag, expected), FAULT_POINTER_TYPE, tag,
          int32(builder, expected));
}

/* An access makes the same check of the type first, and on the same line it reports the same trap. */
static bool access_follows(const Instr *move, const Instr *end)
{
    const Instr *next = move + 1;
    if (next < end && next->op == OP_LIMM && fits_width(next->imm, next->bit))
        next++;
    return next < end && next->type == move->type && next->line == move->line &&
           ((next->op == OP_LMEM && next->a == move->d) || (next->op == OP_SMEM && next->d == move->d));
}

void build_pointer_move(Builder *builder, const Instr *end)
{
    IrFunction *function = builder->function;
    const Instr *step = builder->step;
    Register pointer = builder->registers[P + step->a];
    Node *distance = fitted(builder, read_b(builder, 0), step->bit);
    if (!access_follows(step, end))
        guard_tag(builder, pointer.value, step->type);
    set_register(builder, P + step->d, pointer.value,
                 ir_binary(function, IR_ADD, pointer.extra, ir_unary(function, IR_SEXT, IR_I64, distance)));
}

typedef struct {
    Node *array;
    Node *index;
} Element;

/* An index that passes its check is small and not negative, so 32 bits of it will do. */
static Element element_at(Builder *builder, unsigned reg)
{
    Register pointer = builder->registers[P + reg];
    Node *index = pointer.extra;
    if (index->op == IR_SEXT)
        index = index->in[0];
    else if (ir_is(index, (int32_t)index->imm))
        index = int32(builder, index->imm);
    return (Element){ir_resolve(builder->function, pointer.value, builder->epoch, builder->step->type),
                     index};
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
    return type->cell_shift == 2 ? CELL_32 : (Cell)(2 * type->cell_shift + !type->is_signed);
}

static Node *cells_of(Builder *builder, Element element)
{
    return ir_unary(builder->function, IR_CELLS, IR_I64, element.array);
}

void build_load(Builder *builder)
{
    const Instr *step = builder->step;
    const TypeInfo *type = &type_table[step->type];
    if (step->bit == 0 || (step->prefixes & PREFIX_LOOSE)) {
        build_by_runtime(builder);
        return;
    }
    Element element = element_at(builder, step->a);
    check(builder, IR_CHECK_LOAD, element);
    Node *value = ir_load(builder->function, builder->block, IR_I32, cell_of(type),
                          cells_of(builder, element), element.index, 0);
    if (type->bits < FULL_WIDTH)
        value->range = (Range){type->min, type->max};
    set_integer(builder, step->d, type->bits > step->bit ? fitted(builder, value, step->bit) : value,
                step->bit);
}

Node *read_stored(Builder *builder, unsigned element_type)
{
    const TypeInfo *type = &type_table[element_type];
    Node *value = read_a(builder, builder->step->bit);
    if (builder->step->prefixes == 0) {
        guard_within(builder, value, type->min, type->max, FAULT_STORE_RANGE, int32(builder, element_type));
        return value;
    }
    if (type->bits == 8 << type->cell_shift)
        return value;
    return type->is_signed ? low_bits_signed(builder, value, type->bits)
                           : ir_binary_const(builder->function, IR_AND, value, type->max);
}

void build_store(Builder *builder)
{
    const Instr *step = builder->step;
    if (step_changes_heap(step)) {
        build_by_runtime(builder);
        return;
    }
    Element element = element_at(builder, step->d);
    Node *handle = builder->registers[P + step->d].value;
    if (builder->program->settings.flow->has_read_only && handle->op != IR_HELPER && !ir_is_const(handle))
        check(builder, IR_CHECK_WRITABLE, element);
    check(builder, IR_CHECK_STORE, element);
    Node *value = read_stored(builder, step->type);
    ir_store(builder->function, builder->block, cell_of(&type_table[step->type]), cells_of(builder, element),
             element.index, 0, value);
}

void build_allocation(Builder *builder)
{
    const Instr *step = builder->step;
    if (step->op == OP_TFREE && step->d != REG_SCRATCH) {
        build_by_runtime(builder);
        return;
    }
    Node *type = low_bits_signed(builder, read_a(builder, step->bit), step->bit);
    Node *length = low_bits_signed(builder, read_b(builder, step->bit2), step->bit2);
    if (step->op == OP_MFREE) {
        Register pointer = builder->registers[P + step->d];
        call_helper(builder, HELPER_MFREE, 4, (Node *[]){type, length, pointer.value, pointer.extra});
    } else if (step->op == OP_TFREE) {
        call_helper(builder, HELPER_TFREE, 3,
                    (Node *[]){type, length, ir_const(builder->function, IR_I64, 0)});
    } else {
        Node *handle = call_helper(builder, step->op == OP_MALLOC ? HELPER_MALLOC : HELPER_TALLOC, 2,
                                   (Node *[]){type, length});
        if (ir_is_const(type) && is_data_type(type->imm))
            handle->range = type->range;
        set_register(builder, P + step->d, handle, plain_extra(builder, P));
    }
    start_epoch(builder);
}

void build_aim(Builder *builder)
{
    IrFunction *function = builder->function;
    if (builder->step->type != 0) {
        build_by_runtime(builder);
        return;
    }
    Node *handle = builder->registers[P + builder->step->a].value;
    guard_tag(builder, handle, TAG_CODE);
    ir_put(function, builder->block, function->machine, offsetof(Machine, jump_label),
           ir_unary(function, IR_LABEL, IR_I32, handle));
}
