/* operands.c - locations as x86-64 operands; moves and comparisons. */
#include "jit/ir/range.h"
#include "jit/x64/emitter.h"

X64Operand pooled(Emitter *emitter, unsigned size, int64_t bits)
{
    return at_label(size, pool_label(emitter, bits));
}

X64Operand operand_at(Emitter *emitter, Location location)
{
    switch (location.kind) {
    case IN_REGISTER: return reg_of(size_of(location), location.reg);
    case IN_SLOT: return field_of(size_of(location), RSP, location.slot->offset);
    case IN_SCRATCH: return reg_of(size_of(location), SCRATCH);
    default: break;
    }
    if (location.constant->op == IR_MACHINE)
        return reg_of(8, MACHINE);
    if (type_is_float(location.type))
        return pooled(emitter, size_of(location), location.constant->imm);
    return immediate(location.constant->imm);
}

static X64Mnemonic float_move(unsigned size)
{
    return size == 4 ? X64_MOVSS : X64_MOVSD;
}

void load_into(Emitter *emitter, unsigned reg, Location location)
{
    Code *code = emitter->code;
    X64Operand to = reg_of(size_of(location), reg);
    if (is_in(location, reg))
        return;
    if (reg >= XMM0 && location.kind == IN_CONSTANT && location.constant->imm == 0) {
        x64(code, X64_XORPS, to, to);
        return;
    }
    X64Operand from = operand_at(emitter, location);
    if (from.kind == X64_REGISTER && (reg >= XMM0) != (from.reg >= XMM0))
        x64(code, X64_MOVQ, resized(to, 8), resized(from, 8));
    else if (reg >= XMM0)
        x64(code, from.kind == X64_REGISTER ? X64_MOVAPS : float_move(to.size), to, from);
    else if (from.kind == X64_IMMEDIATE && (uint64_t)from.value <= INT32_MAX)
        x64(code, X64_MOV, resized(to, 4), from);
    else
        x64(code, X64_MOV, to, from);
}

X64Operand held(Emitter *emitter, Location location)
{
    if (location.kind == IN_REGISTER || (location.kind == IN_CONSTANT && location.constant->op == IR_MACHINE))
        return operand_at(emitter, location);
    unsigned scratch = type_is_float(location.type) ? FLOAT_SCRATCH : SCRATCH;
    load_into(emitter, scratch, location);
    return reg_of(size_of(location), scratch);
}

X64Operand readable(Emitter *emitter, Location location)
{
    X64Operand operand = operand_at(emitter, location);
    return operand.kind == X64_IMMEDIATE && operand.value != (int32_t)operand.value ? held(emitter, location)
                                                                                    : operand;
}

/* RCX may be breaking a cycle of moves, so this goes without it. */
static void store_to_slot(Emitter *emitter, X64Operand slot, Location from)
{
    Code *code = emitter->code;
    if (from.kind == IN_CONSTANT) {
        int64_t bits = from.constant->imm;
        bool is_short = slot.size == 4 || bits == (int32_t)bits;
        x64(code, X64_MOV, is_short ? slot : resized(slot, 4), immediate((int32_t)bits));
        if (!is_short)
            x64(code, X64_MOV, field_of(4, RSP, slot.value + 4), immediate(bits >> 32));
        return;
    }
    X64Operand source = operand_at(emitter, from);
    if (from.kind == IN_SLOT) {
        load_into(emitter, FLOAT_SCRATCH, from);
        source = reg_of(slot.size, FLOAT_SCRATCH);
    }
    x64(code, source.reg >= XMM0 ? float_move(slot.size) : X64_MOV, slot, source);
}

void target_move(Emitter *emitter, Location to, Location from)
{
    X64Operand target = operand_at(emitter, to);
    if (to.kind == IN_SLOT)
        store_to_slot(emitter, target, from);
    else if (target.reg < XMM0 && from.kind == IN_CONSTANT && from.constant->imm == 0)
        x64(emitter->code, X64_XOR, resized(target, 4), resized(target, 4));
    else
        load_into(emitter, target.reg, from);
}

void target_widen(Emitter *emitter, unsigned to, Location from)
{
    if (from.type == IR_I32 && from.kind != IN_CONSTANT) {
        x64(emitter->code, X64_MOVSXD, reg_of(8, to), operand_at(emitter, from));
        return;
    }
    from.type = from.type == IR_I32 ? IR_I64 : from.type;
    load_into(emitter, to, from);
}

void target_zero_extend(Code *code, unsigned to, unsigned from, unsigned size)
{
    x64(code, size == 1 ? X64_MOVZX : X64_MOV, reg_of(4, to), reg_of(size, from));
}

/* An unordered result sets ZF, PF and CF, so "above" is false for a NaN but "equal" needs mending. */
static X64Condition emit_float_test(Emitter *emitter, Cond cond, Location a, Location b)
{
    Code *code = emitter->code;
    X64Operand left = held(emitter, b);
    x64(code, a.type == IR_F32 ? X64_UCOMISS : X64_UCOMISD, left, operand_at(emitter, a));
    if (cond == COND_FEQ || cond == COND_FNE) {
        CodeLabel ordered = code_labels(code, 1);
        x64_jump(code, CC_NP, ordered);
        x64(code, X64_TEST, reg_of(8, RSP), reg_of(8, RSP));
        code_bind(code, ordered);
    }
    X64Condition holds = cond <= COND_FNE ? CC_E : cond <= COND_NOT_FLT ? CC_A : CC_AE;
    return holds ^ (cond & 1);
}

static X64Condition emit_overflow_test(Emitter *emitter, const Placed *placed)
{
    Cond cond = placed->node->variant;
    IrOp op = overflowing_op(cond);
    X64Operand second = operand_at(emitter, placed->from[1]), result = reg_of(8, overflow_register(placed));
    if (second.kind == X64_IMMEDIATE && (op == IR_MUL || second.value != (int32_t)second.value))
        second = pooled(emitter, 8, second.value);
    load_into(emitter, result.reg, placed->from[0]);
    x64(emitter->code, op == IR_ADD ? X64_ADD : op == IR_SUB ? X64_SUB : X64_IMUL, result, second);
    return CC_O ^ (cond & 1);
}

X64Condition emit_test(Emitter *emitter, const Placed *placed)
{
    Cond cond = placed->node->variant;
    Location a = placed->from[0], b = placed->from[1];
    if (cond >= COND_FEQ)
        return emit_float_test(emitter, cond, a, b);
    if (overflowing_op(cond) != IR_NOP)
        return emit_overflow_test(emitter, placed);
    if (a.kind == IN_CONSTANT && b.kind == IN_CONSTANT) {
        bool holds = range_decide(cond, a.constant->range, b.constant->range) == HOLDS;
        x64(emitter->code, X64_CMP, reg_of(4, SCRATCH), reg_of(4, SCRATCH));
        return holds ? CC_E : CC_NE;
    }
    bool by_bits = cond >= COND_DISJOINT;
    if (a.kind == IN_CONSTANT || (by_bits && a.kind == IN_REGISTER && b.kind == IN_SLOT)) {
        cond = cond_mirrored(cond);
        a = placed->from[1];
        b = placed->from[0];
    }
    X64Operand left = operand_at(emitter, a);
    X64Operand right = a.kind == IN_SLOT && b.kind == IN_SLOT ? held(emitter, b) : readable(emitter, b);
    if (left.kind == X64_REGISTER && right.kind == X64_IMMEDIATE && right.value == 0 && !by_bits)
        x64(emitter->code, X64_TEST, left, left);
    else
        x64(emitter->code, by_bits ? X64_TEST : X64_CMP, left, right);
    return x64_condition(cond);
}

void target_branch(Emitter *emitter, const Placed *placed, bool outcome, CodeLabel label)
{
    x64_jump(emitter->code, emit_test(emitter, placed) ^ !outcome, label);
}

/* With one scratch register, the value itself is the index. It is not negative, so all 64 bits are right. */
void target_jump_by_table(Emitter *emitter, Location value, const JumpTable *table, CodeLabel otherwise)
{
    Code *code = emitter->code;
    CodeLabel addresses = code_labels(code, 1);
    int64_t first = table->first;
    X64Operand place = reg_of(size_of(value), first == 0 ? value.reg : SCRATCH);
    if (first != 0)
        x64(code, X64_LEA, place, field_of(8, value.reg, -first));
    x64(code, X64_CMP, place, immediate(table->count));
    x64_jump(code, CC_AE, otherwise);
    x64(code, X64_LEA, reg_of(8, SCRATCH), at_label(8, addresses));
    x64(code, X64_JMP, element_of(8, SCRATCH, value.reg, 3, -8 * first), NO_OPERAND);
    code_bind(code, addresses);
}

void target_compare(Emitter *emitter, Location value, int32_t constant)
{
    x64(emitter->code, X64_CMP, held(emitter, value), immediate(constant));
}

void target_jump_if_zero(Code *code, unsigned reg, unsigned size, CodeLabel label)
{
    x64(code, X64_TEST, reg_of(size, reg), reg_of(size, reg));
    x64_jump(code, CC_E, label);
}
