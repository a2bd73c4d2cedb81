/* integers.c - integer steps, in 32-bit or 64-bit arithmetic as builder->is_long says. */
#include <stddef.h>

#include "bytecode/arithmetic.h"
#include "jit/build/builder.h"

static IrType type_for(unsigned bit)
{
    return bit > FULL_WIDTH ? IR_I64 : IR_I32;
}

static void need(Builder *builder, unsigned reg, unsigned bit, Fault fault)
{
    Node *width = builder->registers[R + reg].extra;
    if (width->range.lo < bit)
        guard(builder, ir_test_const(builder->function, COND_LT, width, bit), fault, width,
              int32(builder, bit));
}

Node *read_a(Builder *builder, unsigned bit)
{
    need(builder, builder->step->a, bit, FAULT_WIDTH_A);
    return converted(builder, builder->registers[R + builder->step->a].value,
                     builder->is_long ? IR_I64 : IR_I32);
}

Node *read_b(Builder *builder, unsigned bit)
{
    need(builder, builder->step->b, bit, FAULT_WIDTH_B);
    return converted(builder, builder->registers[R + builder->step->b].value,
                     builder->is_long ? IR_I64 : IR_I32);
}

static int64_t most_at(unsigned bit)
{
    return (int64_t)(BIT(bit - 1) - 1);
}

Node *low_bits_signed(Builder *builder, Node *value, unsigned bit)
{
    if (bit == 0)
        return int32(builder, 0);
    value = converted(builder, value, type_for(bit));
    if (value->range.lo >= -most_at(bit) - 1 && value->range.hi <= most_at(bit))
        return value;
    unsigned spare = type_bits(value->type) - bit;
    return ir_binary_const(builder->function, IR_SAR,
                           ir_binary_const(builder->function, IR_SHL, value, spare), spare);
}

static bool wraps(const Builder *builder)
{
    return (builder->step->prefixes & PREFIX_WRAP) != 0;
}

Node *fitted(Builder *builder, Node *value, unsigned bit)
{
    if (wraps(builder))
        return low_bits_signed(builder, value, bit);
    if (bit > 0 && bit < type_bits(value->type))
        guard_within(builder, value, -most_at(bit) - 1, most_at(bit), FAULT_RANGE, int32(builder, bit));
    return converted(builder, value, type_for(bit));
}

void set_integer(Builder *builder, unsigned reg, Node *value, unsigned bit)
{
    set_register(builder, R + reg, value, int32(builder, bit));
}

void set_result(Builder *builder, Node *value, unsigned bit)
{
    set_integer(builder, builder->step->d, fitted(builder, value, bit), bit);
}

void set_truth(Builder *builder, Test test)
{
    IrFunction *function = builder->function;
    IrType type = type_for(builder->step->bit2);
    set_integer(builder, builder->step->d,
                ir_select(function, test, ir_const(function, type, -1), ir_const(function, type, 0)),
                builder->step->bit2);
}

/* The limbs of a register wider than 64 are always in the Machine. */
static size_t limb_offset(unsigned reg, size_t limb)
{
    return offsetof(Registers, wide) + reg * sizeof(Wide) + limb * sizeof(uint64_t);
}

/* Gives the destination, at any width, a value that fits both that and 64 bits. */
static void set_extended(Builder *builder, Node *value)
{
    const Instr *step = builder->step;
    value = converted(builder, value, type_for(step->bit));
    for (size_t limb = 0; step->bit > LIMB_WIDTH && limb < WIDE_LIMBS; limb++)
        ir_put(builder->function, builder->block, machine_registers(builder), limb_offset(step->d, limb),
               limb == 0 ? value : ir_binary_const(builder->function, IR_SAR, value, LIMB_WIDTH - 1));
    set_integer(builder, step->d, value, step->bit);
}

void build_constant(Builder *builder)
{
    const Instr *step = builder->step;
    Node *value = ir_const(builder->function, type_for(step->bit), step->imm);
    if (step->bit <= LIMB_WIDTH)
        set_result(builder, value, step->bit);
    else
        set_extended(builder, value);
}

static bool is_narrowing_copy(const Instr *step)
{
    return step->op == OP_OR && step->a == step->b && step->bit > 0 && step->bit <= LIMB_WIDTH;
}

/* The runtime traps if the higher limbs hold more than the sign. */
static void build_narrowing_copy(Builder *builder)
{
    IrFunction *function = builder->function;
    Node *low = read_a(builder, 0), *excess = ir_const(function, IR_I64, 0);
    Node *sign = ir_binary_const(function, IR_SAR, low, LIMB_WIDTH - 1);
    for (size_t limb = 1; limb < WIDE_LIMBS && !wraps(builder); limb++) {
        Node *higher = ir_get(function, builder->block, IR_I64, machine_registers(builder),
                              limb_offset(builder->step->a, limb));
        excess = ir_binary(function, IR_OR, excess, ir_binary(function, IR_XOR, higher, sign));
    }
    detour_if(builder, ir_test_const(function, COND_NE, excess, 0));
    set_result(builder, low, builder->step->bit);
}

static bool has_limbs(const Builder *builder, unsigned reg)
{
    return builder->registers[R + reg].extra->range.lo > LIMB_WIDTH;
}

/* Unchecked code does not stop at an operand that is too narrow to have its limbs in the Machine. */
static bool is_quick_arithmetic(const Builder *builder)
{
    const Instr *step = builder->step;
    if (step->op < OP_ADD || step->op > OP_MUL || step->bit <= LIMB_WIDTH || (step->prefixes & PREFIX_LOOSE))
        return false;
    return builder->program->settings.checked || (has_limbs(builder, step->a) && has_limbs(builder, step->b));
}

static void build_quick_arithmetic(Builder *builder)
{
    const Instr *step = builder->step;
    need(builder, step->a, step->bit, FAULT_WIDTH_A);
    need(builder, step->b, step->bit, FAULT_WIDTH_B);
    call_with_step(builder, IR_HELPER, HELPER_WIDE_ADD + (step->op - OP_ADD));
}

void build_wide(Builder *builder)
{
    const Instr *step = builder->step;
    if (step->op == OP_SBX && is_narrow(builder, R + step->b))
        build_extension(builder);
    else if (is_narrowing_copy(step))
        build_narrowing_copy(builder);
    else if (is_quick_arithmetic(builder))
        build_quick_arithmetic(builder);
    else
        build_by_runtime(builder);
}

static unsigned width_needed(const Instr *step)
{
    return step->prefixes & PREFIX_LOOSE ? 0 : step->bit;
}

static void note_wrap_if(Builder *builder, Test wrapped, Node *a, Node *b)
{
    IrFunction *function = builder->function;
    if (ir_fold_test(&wrapped) == FAILS)
        return;
    Block *done = ir_block_new(function);
    ir_branch(function, builder->block, wrapped);
    ir_jump(function, builder->block->succs.items[1], done);
    builder->block = builder->block->succs.items[0];
    call_helper(builder, IR_HELPER, HELPER_NOTE_WRAP, 3,
                (Node *[]){ir_const(function, IR_I64, (intptr_t)builder->step), a, b});
    ir_jump(function, builder->block, done);
    function->home = builder->block = done;
}

/* Sets the result of an operation that can need more bits than its operands have. */
static void set_grown(Builder *builder, IrOp op, Node *a, Node *b)
{
    IrFunction *function = builder->function;
    const Instr *step = builder->step;
    Node *result = ir_binary(function, op, a, b);
    bool notes_wraps = step->bit == FULL_WIDTH && builder->program->settings.flow->level == LEVEL_STRICT;
    if (wraps(builder) || step->bit == 0 || (!builder->is_long && step->bit == FULL_WIDTH && !notes_wraps)) {
        set_result(builder, result, step->bit);
    } else if (builder->is_long) {
        Test overflows = op == IR_SHL ? (Test){COND_NE, ir_binary(function, IR_SAR, result, b), a}
                                      : (Test){COND_ADD_OVERFLOWS + 2 * (op - IR_ADD), a, b};
        guard(builder, overflows, FAULT_OVERFLOW, a, b);
        set_result(builder, result, step->bit);
    } else {
        Node *exact = ir_binary(function, op, converted(builder, a, IR_I64),
                                op == IR_SHL ? b : converted(builder, b, IR_I64));
        if (notes_wraps)
            note_wrap_if(builder, (Test){COND_NE, exact, converted(builder, result, IR_I64)}, a, b);
        else
            fitted(builder, exact, step->bit);
        set_integer(builder, step->d, result, step->bit);
    }
}

void build_arithmetic(Builder *builder)
{
    const Instr *step = builder->step;
    Node *a = read_a(builder, width_needed(step)), *b = read_b(builder, width_needed(step));
    if (step->op >= OP_ADD)
        set_grown(builder, IR_ADD + (step->op - OP_ADD), a, b);
    else
        set_result(builder,
                   ir_binary(builder->function,
                             step->op == OP_OR    ? IR_OR
                             : step->op == OP_XOR ? IR_XOR
                                                  : IR_AND,
                             a, b),
                   step->bit);
}

void build_shift(Builder *builder)
{
    IrFunction *function = builder->function;
    const Instr *step = builder->step;
    Node *a = read_a(builder, width_needed(step)), *count = read_b(builder, 0);
    guard_within(builder, count, 0, (step->bit > FULL_WIDTH ? step->bit : FULL_WIDTH) - 1, FAULT_SHIFT, NULL);
    count = converted(builder, count, IR_I32);
    if (step->op == OP_SHL) {
        set_grown(builder, IR_SHL, a, count);
    } else if (step->op == OP_SAR) {
        set_result(builder, ir_binary(function, IR_SAR, a, count), step->bit);
    } else {
        Node *bits =
            step->bit == LIMB_WIDTH ? a : ir_binary_const(function, IR_AND, a, (int64_t)(BIT(step->bit) - 1));
        set_integer(builder, step->d,
                    low_bits_signed(builder, ir_binary(function, IR_SHR, bits, count), step->bit), step->bit);
    }
}

/* A CPU may fault on a zero divisor and on the least integer over -1, so neither reaches it at any level. */
void build_division(Builder *builder)
{
    IrFunction *function = builder->function;
    const Instr *step = builder->step;
    Node *a = read_a(builder, step->bit), *b = read_b(builder, step->bit),
         *zero = ir_const(function, a->type, 0);
    guard_at_any_level(builder, (Test){COND_EQ, b, zero}, FAULT_ZERO_DIVISOR, a, NULL);
    Test negates = ir_test_const(function, COND_EQ, b, -1);
    Test overflows = ir_test_const(function, COND_EQ, ir_select(function, negates, a, zero),
                                   builder->is_long ? INT64_MIN : INT32_MIN);
    if (step->op == OP_MOD || wraps(builder))
        b = ir_select(function, negates, ir_const(function, b->type, 1), b);
    else if (builder->is_long)
        guard_at_any_level(builder, overflows, FAULT_OVERFLOW, a, b);
    else
        guard_at_any_level(builder, overflows, FAULT_RANGE, ir_const(function, IR_I64, -(int64_t)INT32_MIN),
                           int32(builder, step->bit != 0 ? step->bit : FULL_WIDTH));
    Node *result = ir_append(function, builder->block, step->op == OP_DIV ? IR_DIV : IR_MOD, a->type, 2,
                             (Node *[]){a, b});
    if (step->op == OP_DIV && wraps(builder))
        result = ir_select(function, negates, ir_binary(function, IR_SUB, zero, a), result);
    set_result(builder, result, step->bit);
}

void build_extension(Builder *builder)
{
    const Instr *step = builder->step;
    const Node *count = read_b(builder, 0);
    if (!ir_is_const(count) || count->imm < 1 || count->imm > step->bit || count->imm > LIMB_WIDTH) {
        build_by_runtime(builder);
        return;
    }
    set_extended(builder,
                 low_bits_signed(builder, read_a(builder, (unsigned)count->imm), (unsigned)count->imm));
}

void build_comparison(Builder *builder)
{
    static const uint8_t conds[] = {COND_EQ, COND_NE, COND_LT,       COND_GE,
                                    COND_LE, COND_GT, COND_DISJOINT, COND_OVERLAP};
    IrFunction *function = builder->function;
    const Instr *step = builder->step;
    Node *a = read_a(builder, step->bit), *b = read_b(builder, step->bit);
    if (step->bit < FULL_WIDTH) {
        int64_t most = comparable_distance(step->bit);
        Node *left = converted(builder, a, IR_I64), *right = converted(builder, b, IR_I64);
        guard(builder, (Test){COND_SUB_OVERFLOWS, left, right}, FAULT_DISTANCE, a, b);
        Node *distance = ir_binary_const(function, IR_ADD, ir_binary(function, IR_SUB, left, right), most);
        guard(builder, ir_test_const(function, COND_ABOVE, distance, 2 * most), FAULT_DISTANCE, a, b);
    }
    set_truth(builder, (Test){conds[step->op - OP_CMPE], a, b});
}
