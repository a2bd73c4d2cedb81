/* compare.c - comparisons, and the jumps that depend on them. */
#include "jit/a64/emitter.h"

static void compare_floats(Emitter *emitter, Location a, Location b)
{
    A64Operand left = held(emitter, a, FIRST_SPARE);
    bool with_zero = b.kind == IN_CONSTANT && b.constant->imm == 0;
    A64(emitter->code, A64_FCMP, left, with_zero ? immediate(0) : held(emitter, b, SECOND_SPARE));
}

/* A product fits if its upper half only repeats the sign of the lower. */
static void compute_for_overflow(Emitter *emitter, IrOp op, A64Operand result, Location a, Location b)
{
    A64Operand left = held(emitter, a, FIRST_SPARE);
    if (op != IR_MUL) {
        emit_flexible(emitter, op == IR_ADD ? A64_ADDS : A64_SUBS, result, left, b);
        return;
    }
    A64Operand right = held(emitter, b, SECOND_SPARE);
    A64(emitter->code, A64_MUL, result, left, right);
    A64(emitter->code, A64_SMULH, quad(FIRST_SPARE), left, right);
    A64(emitter->code, A64_CMP, quad(FIRST_SPARE), modified(result, SHIFT_ASR, 63));
}

A64Condition emit_test(Emitter *emitter, const Placed *placed)
{
    Cond cond = placed->node->variant;
    Location a = placed->from[0], b = placed->from[1];
    if (cond >= COND_FEQ) {
        compare_floats(emitter, a, b);
    } else if (overflowing_op(cond) != IR_NOP) {
        compute_for_overflow(emitter, overflowing_op(cond), quad(overflow_register(placed)), a, b);
    } else {
        bool mirrors = number_in(a) != NULL;
        emit_flexible(emitter, cond >= COND_DISJOINT ? A64_TST : A64_CMP, (A64Operand){0},
                      held(emitter, mirrors ? b : a, FIRST_SPARE), mirrors ? a : b);
        cond = mirrors ? cond_mirrored(cond) : cond;
    }
    return a64_condition(cond);
}

/* One instruction can test for zero, or test a single bit, and jump. */
static bool branch_at_once(Code *code, Cond cond, A64Operand value, uint64_t constant, CodeLabel label)
{
    constant = value.size == 4 ? (uint32_t)constant : constant;
    if (constant == 0 && cond <= COND_NE)
        a64_jump_if_zero(code, value, cond == COND_EQ, label);
    else if (constant == 0 && cond <= COND_GE)
        a64_jump_if_bit(code, value.reg, 8U * value.size - 1, cond == COND_LT, label);
    else if ((cond == COND_DISJOINT || cond == COND_OVERLAP) && bit_count(constant) == 1)
        a64_jump_if_bit(code, value.reg, lowest_bit(constant), cond == COND_OVERLAP, label);
    else
        return false;
    return true;
}

void target_branch(Emitter *emitter, const Placed *placed, bool outcome, CodeLabel label)
{
    Location a = placed->from[0], b = placed->from[1];
    if (a.kind != IN_REGISTER || number_in(b) == NULL ||
        !branch_at_once(emitter->code, placed->node->variant ^ !outcome, reg_of(size_of(a), a.reg),
                        (uint64_t)b.constant->imm, label))
        a64_jump_if(emitter->code, emit_test(emitter, placed) ^ !outcome, label);
}

void target_jump_by_table(Emitter *emitter, Location value, const JumpTable *table, CodeLabel otherwise)
{
    Code *code = emitter->code;
    A64Operand place = reg_of(size_of(value), table->first == 0 ? value.reg : SCRATCH);
    if (table->first != 0)
        add_number(code, place, reg_of(place.size, value.reg), -(int64_t)table->first);
    A64(code, A64_CMP, place, immediate(table->count));
    a64_jump_if(code, CC_HS, otherwise);
    A64(code, A64_ADR, quad(FIRST_SPARE), immediate(3 * (int64_t)INSTRUCTION_SIZE));
    A64(code, A64_LDR, quad(SCRATCH), element_of(8, FIRST_SPARE, place.reg, true));
    A64(code, A64_BR, quad(SCRATCH));
}

void target_compare(Emitter *emitter, Location value, int32_t constant)
{
    emit_flexible(emitter, A64_CMP, (A64Operand){0}, held(emitter, value, FIRST_SPARE), NUMBER(constant));
}

/* A single byte is a bool. */
void target_jump_if_zero(Code *code, unsigned reg, unsigned size, CodeLabel label)
{
    if (size == 1)
        a64_jump_if_bit(code, reg, 0, false, label);
    else
        a64_jump_if_zero(code, reg_of(size, reg), true, label);
}
