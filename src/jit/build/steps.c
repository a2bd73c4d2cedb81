/* steps.c - integer and float steps as IR, with the checks of machine_step in the same order.
 *
 * A width is a value like any other. It is nearly always a constant, and its guards then fold away here. */
#include "bytecode/arithmetic.h"
#include "jit/build/builder.h"

static void guard_at_any_level(Builder *builder, Test test, Fault fault, Node *x, Node *y)
{
    if (ir_fold_test(&test) == FAILS)
        return;
    Node *inputs[] = {test.a, test.b, x != NULL ? x : int32(builder, 0), y != NULL ? y : int32(builder, 0)};
    Node *node = ir_append(builder->function, builder->block, IR_GUARD, IR_VOID, 4, inputs);
    node->variant = (uint8_t)test.cond;
    node->site = site_here(builder, builder->step->line, fault);
}

void guard(Builder *builder, Test test, Fault fault, Node *x, Node *y)
{
    if (builder->program->settings.checked)
        guard_at_any_level(builder, test, fault, x, y);
}

void guard_within(Builder *builder, Node *value, int64_t lo, int64_t hi, Fault fault, Node *y)
{
    if (value->range.lo >= lo && value->range.hi <= hi)
        return;
    Node *distance = ir_binary_const(builder->function, IR_SUB, value, lo);
    guard(builder, ir_test_const(builder->function, COND_ABOVE, distance, hi - lo), fault, value, y);
}

static Node *read_integer(Builder *builder, unsigned reg, unsigned bit, Fault fault)
{
    Register source = builder->registers[R + reg];
    if (source.extra->range.lo < bit && bit > 0)
        guard(builder, ir_test_const(builder->function, COND_LT, source.extra, bit), fault, source.extra,
              int32(builder, bit));
    return source.value;
}

Node *read_a(Builder *builder, unsigned bit)
{
    return read_integer(builder, builder->step->a, bit, FAULT_WIDTH_A);
}

Node *read_b(Builder *builder, unsigned bit)
{
    return read_integer(builder, builder->step->b, bit, FAULT_WIDTH_B);
}

static Node *low_32_bits(Builder *builder, Node *value)
{
    return value->type == IR_I64 ? ir_unary(builder->function, IR_TRUNC, IR_I32, value) : value;
}

Node *low_bits_signed(Builder *builder, Node *value, unsigned bit)
{
    if (bit == 0)
        return int32(builder, 0);
    if (bit == FULL_WIDTH || (fits_width(value->range.lo, bit) && fits_width(value->range.hi, bit)))
        return value;
    Node *high = ir_binary_const(builder->function, IR_SHL, value, FULL_WIDTH - bit);
    return ir_binary_const(builder->function, IR_SAR, high, FULL_WIDTH - bit);
}

static bool checks_result(const Builder *builder, unsigned bit)
{
    return bit > 0 && bit < FULL_WIDTH && !(builder->step->prefixes & PREFIX_WRAP);
}

Node *fitted(Builder *builder, Node *value, unsigned bit)
{
    if (builder->step->prefixes & PREFIX_WRAP)
        return low_bits_signed(builder, low_32_bits(builder, value), bit);
    if (checks_result(builder, bit))
        guard_within(builder, value, -(int64_t)BIT(bit - 1), (int64_t)BIT(bit - 1) - 1, FAULT_RANGE,
                     int32(builder, bit));
    return low_32_bits(builder, value);
}

void set_integer(Builder *builder, unsigned reg, Node *value, unsigned bit)
{
    set_register(builder, R + reg, value, int32(builder, bit));
}

static void set_result(Builder *builder, Node *value, unsigned bit)
{
    set_integer(builder, builder->step->d, fitted(builder, value, bit), bit);
}

static Node *widened(Builder *builder, Node *value)
{
    return ir_unary(builder->function, IR_SEXT, IR_I64, value);
}

static void build_arithmetic(Builder *builder, IrOp op)
{
    const Instr *step = builder->step;
    bool shifts = op == IR_SHL || op == IR_SAR,
         can_grow = op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_SHL;
    unsigned needed = step->prefixes & PREFIX_LOOSE ? 0 : step->bit;
    Node *a = read_a(builder, needed), *b = read_b(builder, shifts ? 0 : needed);
    if (shifts)
        guard_within(builder, b, 0, FULL_WIDTH - 1, FAULT_SHIFT, NULL);
    Node *result = ir_binary(builder->function, op, a, b);
    if (can_grow && checks_result(builder, step->bit)) {
        fitted(builder,
               ir_binary(builder->function, op, widened(builder, a), shifts ? b : widened(builder, b)),
               step->bit);
        set_integer(builder, step->d, result, step->bit);
    } else {
        set_result(builder, result, step->bit);
    }
}

/* A CPU may fault on a zero divisor and on -2^31 / -1, so neither reaches it at any level. */
static void build_division(Builder *builder)
{
    IrFunction *function = builder->function;
    const Instr *step = builder->step;
    Node *a = read_a(builder, step->bit), *b = read_b(builder, step->bit);
    guard_at_any_level(builder, ir_test_const(function, COND_EQ, b, 0), FAULT_ZERO_DIVISOR, a, NULL);
    Test negates = ir_test_const(function, COND_EQ, b, -1);
    bool wraps = step->op == OP_MOD || (step->prefixes & PREFIX_WRAP);
    if (wraps)
        b = ir_select(function, negates, int32(builder, 1), b);
    else
        guard_at_any_level(
            builder,
            ir_test_const(function, COND_EQ, ir_select(function, negates, a, int32(builder, 0)), INT32_MIN),
            FAULT_RANGE, ir_const(function, IR_I64, -(int64_t)INT32_MIN),
            int32(builder, step->bit != 0 ? step->bit : FULL_WIDTH));
    Node *result = ir_append(function, builder->block, step->op == OP_DIV ? IR_DIV : IR_MOD, IR_I32, 2,
                             (Node *[]){a, b});
    if (wraps && step->op == OP_DIV)
        result = ir_select(function, negates, ir_binary(function, IR_SUB, int32(builder, 0), a), result);
    set_result(builder, result, step->bit);
}

static void build_extension(Builder *builder)
{
    const Node *count = read_b(builder, 0);
    if (ir_is_const(count) && count->imm >= 1 && count->imm <= builder->step->bit)
        set_integer(builder, builder->step->d,
                    low_bits_signed(builder, read_a(builder, (unsigned)count->imm), (unsigned)count->imm),
                    builder->step->bit);
    else
        build_by_runtime(builder);
}

static void set_truth(Builder *builder, Test test)
{
    set_integer(builder, builder->step->d,
                ir_select(builder->function, test, int32(builder, -1), int32(builder, 0)),
                builder->step->bit2);
}

static void build_comparison(Builder *builder)
{
    static const uint8_t conds[] = {COND_EQ, COND_NE, COND_LT,       COND_GE,
                                    COND_LE, COND_GT, COND_DISJOINT, COND_OVERLAP};
    IrFunction *function = builder->function;
    const Instr *step = builder->step;
    Node *a = read_a(builder, step->bit), *b = read_b(builder, step->bit);
    if (step->bit < FULL_WIDTH) {
        int64_t most = comparable_distance(step->bit);
        Node *distance = ir_binary(function, IR_SUB, widened(builder, a), widened(builder, b));
        guard(
            builder,
            ir_test_const(function, COND_ABOVE, ir_binary_const(function, IR_ADD, distance, most), 2 * most),
            FAULT_DISTANCE, a, b);
    }
    set_truth(builder, (Test){conds[step->op - OP_CMPE], a, b});
}

/* At width 32 the value is an exact binary32, and the work is done in that type. */
static Node *read_float(Builder *builder, unsigned reg, Fault fault)
{
    unsigned bit = builder->step->bit;
    Register source = builder->registers[F + reg];
    guard(builder, ir_test_const(builder->function, COND_NE, source.extra, bit), fault, source.extra,
          int32(builder, bit));
    return bit == 32 ? ir_unary(builder->function, IR_FNARROW, IR_F32, source.value) : source.value;
}

static Node *as_binary64(Builder *builder, Node *value)
{
    return value->type == IR_F32 ? ir_unary(builder->function, IR_FWIDEN, IR_F64, value) : value;
}

static void set_float(Builder *builder, Node *value, unsigned bit)
{
    if (bit == 32 && value->type == IR_F64)
        value = ir_unary(builder->function, IR_FNARROW, IR_F32, value);
    set_register(builder, F + builder->step->d, as_binary64(builder, value), int32(builder, bit));
}

static void build_float_pair(Builder *builder)
{
    static const uint8_t conds[] = {COND_FEQ, COND_FNE, COND_FLT, COND_FLE, COND_FLE, COND_FLT};
    const Instr *step = builder->step;
    Node *a = read_float(builder, step->a, FAULT_FLOAT_WIDTH_A),
         *b = read_float(builder, step->b, FAULT_FLOAT_WIDTH_B);
    bool mirrored = step->op == OP_FCMPGE || step->op == OP_FCMPG;
    if (step->op >= OP_FADD)
        set_float(builder, ir_binary(builder->function, IR_FADD + (step->op - OP_FADD), a, b), step->bit);
    else
        set_truth(builder, (Test){conds[step->op - OP_FCMPE], mirrored ? b : a, mirrored ? a : b});
}

static void build_float_to_integer(Builder *builder)
{
    IrFunction *function = builder->function;
    Node *value = as_binary64(builder, read_float(builder, builder->step->a, FAULT_FLOAT_WIDTH_A));
    guard(builder, (Test){COND_NOT_FLT, ir_float(function, IR_F64, FLOAT_BELOW_INT32), value},
          FAULT_FLOAT_RANGE, value, NULL);
    guard(builder, (Test){COND_NOT_FLT, value, ir_float(function, IR_F64, FLOAT_ABOVE_INT32)},
          FAULT_FLOAT_RANGE, value, NULL);
    set_result(builder, ir_unary(function, IR_TO_INT, IR_I32, value), builder->step->bit2);
}

Node *call_helper(Builder *builder, Helper helper, uint32_t count, Node *const *inputs)
{
    Node *call = ir_helper(builder->function, builder->block, IR_HELPER, helper, count, inputs);
    call->site = site_here(builder, builder->step->line, FAULT_RECORDED);
    return call;
}

void build_by_runtime(Builder *builder)
{
    const Instr *step = builder->step;
    RegSet plain = {0};
    store_registers(builder, step_reads(step));
    call_helper(builder, HELPER_STEP, 1, (Node *[]){ir_const(builder->function, IR_I64, (intptr_t)step)});
    load_registers(builder, step_writes(step), flow_plain_after(builder->instance->function, step, plain));
    if (step_changes_heap(step))
        start_epoch(builder);
}

static void set_pointer(Builder *builder, Handle handle)
{
    unsigned reg = P + builder->step->d;
    set_register(builder, reg, ir_const(builder->function, IR_HANDLE, (int64_t)handle),
                 plain_extra(builder, reg));
}

void build_step(Builder *builder, const Instr *step, const Instr *end)
{
    builder->step = step;
    switch (step->op) {
    case OP_LIMM: set_result(builder, int32(builder, step->imm), step->bit); break;
    case OP_OR: build_arithmetic(builder, IR_OR); break;
    case OP_XOR: build_arithmetic(builder, IR_XOR); break;
    case OP_AND: build_arithmetic(builder, IR_AND); break;
    case OP_ADD: build_arithmetic(builder, IR_ADD); break;
    case OP_SUB: build_arithmetic(builder, IR_SUB); break;
    case OP_MUL: build_arithmetic(builder, IR_MUL); break;
    case OP_SHL: build_arithmetic(builder, IR_SHL); break;
    case OP_SAR: build_arithmetic(builder, IR_SAR); break;
    case OP_DIV:
    case OP_MOD: build_division(builder); break;
    case OP_SBX: build_extension(builder); break;
    case OP_CMPE:
    case OP_CMPNE:
    case OP_CMPL:
    case OP_CMPGE:
    case OP_CMPLE:
    case OP_CMPG:
    case OP_TSTZ:
    case OP_TSTNZ: build_comparison(builder); break;

    case OP_FLIMM:
        set_float(builder, ir_float(builder->function, IR_F64, float_constant(step)), step->bit);
        break;
    case OP_FCP: set_float(builder, read_float(builder, step->a, FAULT_FLOAT_WIDTH_A), step->bit2); break;
    case OP_CNVIF:
        set_float(builder,
                  ir_unary(builder->function, IR_TO_FLOAT, step->bit2 == 32 ? IR_F32 : IR_F64,
                           read_a(builder, step->bit)),
                  step->bit2);
        break;
    case OP_CNVFI: build_float_to_integer(builder); break;
    case OP_FCMPE:
    case OP_FCMPNE:
    case OP_FCMPL:
    case OP_FCMPGE:
    case OP_FCMPLE:
    case OP_FCMPG:
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV: build_float_pair(builder); break;

    case OP_PLIMM: set_pointer(builder, handle_of_label(builder->program->settings.flow, step->aux)); break;
    case STEP_DEAD_POINTER: set_pointer(builder, handle_make(0, step->type, 1)); break;
    case OP_PCP:
        set_register(builder, P + step->d, builder->registers[P + step->a].value,
                     builder->registers[P + step->a].extra);
        break;
    case OP_PADD: build_pointer_move(builder, end); break;
    case OP_LMEM: build_load(builder); break;
    case OP_SMEM: build_store(builder); break;
    case OP_TALLOC:
    case OP_TFREE:
    case OP_MALLOC:
    case OP_MFREE: build_allocation(builder); break;
    case OP_ENTER: build_enter(builder); break;
    case OP_LEAVE: build_leave(builder); break;
    case STEP_AIM: build_aim(builder); break;
    case STEP_API:
    case STEP_PUT_CHAR:
    case STEP_GET_CHAR: build_api_call(builder); break;
    default: build_by_runtime(builder);
    }
}
