/* floats.c - float steps. At width 32 a value is an exact binary32, and the work is done in that type. */
#include "bytecode/arithmetic.h"
#include "jit/build/builder.h"

static IrType type_for(unsigned bit)
{
    return bit == 32 ? IR_F32 : IR_F64;
}

static Node *read_float(Builder *builder, unsigned reg, Fault fault)
{
    unsigned bit = builder->step->bit;
    Register source = builder->registers[F + reg];
    guard(builder, ir_test_const(builder->function, COND_NE, source.extra, bit), fault, source.extra,
          int32(builder, bit));
    return converted(builder, source.value, type_for(bit));
}

Node *read_float_a(Builder *builder)
{
    return read_float(builder, builder->step->a, FAULT_FLOAT_WIDTH_A);
}

static Node *read_float_b(Builder *builder)
{
    return read_float(builder, builder->step->b, FAULT_FLOAT_WIDTH_B);
}

void set_float(Builder *builder, Node *value)
{
    unsigned bit = step_result_width(builder->step);
    set_register(builder, F + builder->step->d, converted(builder, value, type_for(bit)),
                 int32(builder, bit));
}

void build_float_arithmetic(Builder *builder)
{
    IrFunction *function = builder->function;
    const Instr *step = builder->step;
    Node *value =
        step->op == OP_FLIMM ? ir_float(function, IR_F64, float_constant(step)) : read_float_a(builder);
    if (step->op >= OP_FADD && step->op <= OP_FDIV)
        value = ir_binary(function, IR_FADD + (step->op - OP_FADD), value, read_float_b(builder));
    else if (step->op >= OP_FSQRT && step->op <= OP_FABS)
        value = ir_unary(function, IR_FSQRT + (step->op - OP_FSQRT), value->type, value);
    set_float(builder, value);
}

void build_float_comparison(Builder *builder)
{
    static const uint8_t conds[] = {COND_FEQ, COND_FNE, COND_FLT, COND_FLE, COND_FLE, COND_FLT};
    Op op = builder->step->op;
    Node *a = read_float_a(builder), *b = read_float_b(builder);
    bool mirrored = op == OP_FCMPGE || op == OP_FCMPG;
    set_truth(builder, (Test){conds[op - OP_FCMPE], mirrored ? b : a, mirrored ? a : b});
}

void build_integer_to_float(Builder *builder)
{
    const Instr *step = builder->step;
    set_float(builder,
              ir_unary(builder->function, IR_TO_FLOAT, type_for(step->bit2), read_a(builder, step->bit)));
}

void build_float_to_integer(Builder *builder)
{
    IrFunction *function = builder->function;
    Node *value = converted(builder, read_float_a(builder), IR_F64),
         *size = int32(builder, builder->is_long ? LIMB_WIDTH : FULL_WIDTH);
    Test too_low = builder->is_long
                       ? (Test){COND_NOT_FLE, ir_float(function, IR_F64, (double)INT64_MIN), value}
                       : (Test){COND_NOT_FLT, ir_float(function, IR_F64, FLOAT_BELOW_INT32), value};
    Node *above = ir_float(function, IR_F64, builder->is_long ? -(double)INT64_MIN : FLOAT_ABOVE_INT32);
    guard(builder, too_low, FAULT_FLOAT_RANGE, value, size);
    guard(builder, (Test){COND_NOT_FLT, value, above}, FAULT_FLOAT_RANGE, value, size);
    set_result(builder, ir_unary(function, IR_TO_INT, builder->is_long ? IR_I64 : IR_I32, value),
               builder->step->bit2);
}
