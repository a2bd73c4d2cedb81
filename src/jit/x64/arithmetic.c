/* arithmetic.c - the nodes that compute a value from their inputs alone. The result may be in any input's
 * register. */
#include "jit/ir/range.h"
#include "jit/x64/emitter.h"

static bool is_short_constant(Location location)
{
    return location.kind == IN_CONSTANT && location.constant->imm == (int32_t)location.constant->imm;
}

/* result = a OP b, by an instruction that overwrites its first operand. */
static void emit_two_address(Emitter *emitter, X64Mnemonic mnemonic, const Placed *placed)
{
    X64Operand result = operand_at(emitter, placed->to);
    Location a = placed->from[0], b = placed->from[1];
    if (is_in(b, result.reg) && ir_has(placed->node, COMMUTES)) {
        b = a;
        a = placed->to;
    }
    X64Operand second;
    if (is_in(b, result.reg) && !is_in(a, result.reg)) {
        second = reg_of(result.size, result.reg >= XMM0 ? FLOAT_SCRATCH : SCRATCH);
        load_into(emitter, second.reg, b);
    } else {
        second = mnemonic == X64_IMUL && b.kind == IN_CONSTANT ? held(emitter, b) : readable(emitter, b);
    }
    load_into(emitter, result.reg, a);
    x64(emitter->code, mnemonic, result, second);
}

static void emit_add(Emitter *emitter, const Placed *placed)
{
    X64Operand result = operand_at(emitter, placed->to);
    Location a = placed->from[0], b = placed->from[1];
    bool keeps_inputs = a.kind == IN_REGISTER && a.reg != result.reg && !is_in(b, result.reg);
    if (keeps_inputs && b.kind == IN_REGISTER)
        x64(emitter->code, X64_LEA, result, element_of(8, a.reg, b.reg, 0, 0));
    else if (keeps_inputs && is_short_constant(b))
        x64(emitter->code, X64_LEA, result, field_of(8, a.reg, b.constant->imm));
    else
        emit_two_address(emitter, X64_ADD, placed);
}

static void emit_unary(Emitter *emitter, X64Mnemonic mnemonic, const Placed *placed, Location input)
{
    load_into(emitter, placed->to.reg, input);
    x64(emitter->code, mnemonic, operand_at(emitter, placed->to), NO_OPERAND);
}

static void emit_multiply(Emitter *emitter, const Placed *placed)
{
    if (is_short_constant(placed->from[1]) && placed->from[0].kind != IN_CONSTANT)
        x64_encode(emitter->code,
                   &(X64Instruction){operand_at(emitter, placed->to), operand_at(emitter, placed->from[0]),
                                     operand_at(emitter, placed->from[1]), X64_IMUL, 0, NULL});
    else
        emit_two_address(emitter, X64_IMUL, placed);
}

static void emit_and(Emitter *emitter, const Placed *placed)
{
    const Node *mask = placed->node->in[1];
    if ((ir_is(mask, UINT8_MAX) || ir_is(mask, UINT16_MAX)) && placed->from[0].kind != IN_CONSTANT)
        x64(emitter->code, X64_MOVZX, reg_of(4, placed->to.reg),
            resized(operand_at(emitter, placed->from[0]), mask->imm == UINT8_MAX ? 1 : 2));
    else
        emit_two_address(emitter, X64_AND, placed);
}

static void emit_shift(Emitter *emitter, X64Mnemonic mnemonic, const Placed *placed)
{
    X64Operand result = operand_at(emitter, placed->to), count = reg_of(1, SCRATCH);
    if (placed->from[1].kind == IN_CONSTANT)
        count = immediate(placed->from[1].constant->imm & (result.size * 8 - 1));
    else
        load_into(emitter, SCRATCH, placed->from[1]);
    load_into(emitter, result.reg, placed->from[0]);
    x64(emitter->code, mnemonic, result, count);
}

/* These work on RDX and RAX. */
static void emit_double_length(Emitter *emitter, const Placed *placed)
{
    Location second = placed->from[1];
    X64Operand operand = operand_at(emitter, second);
    if (second.kind == IN_CONSTANT || is_in(second, RAX) || is_in(second, RDX)) {
        load_into(emitter, SCRATCH, second);
        operand = reg_of(type_bits(second.type) / 8, SCRATCH);
    }
    load_into(emitter, RAX, placed->from[0]);
    if (placed->node->op != IR_MUL_HIGH)
        x64(emitter->code, operand.size == 8 ? X64_CQO : X64_CDQ, NO_OPERAND, NO_OPERAND);
    x64(emitter->code, placed->node->op == IR_MUL_HIGH ? X64_IMUL_WIDE : X64_IDIV, operand, NO_OPERAND);
}

static X64Operand register_or_memory(Emitter *emitter, Location location)
{
    return location.kind == IN_CONSTANT ? held(emitter, location) : operand_at(emitter, location);
}

/* MINSD is a < b ? a : b and MAXSD is a > b ? a : b, even for NaNs and zeros. */
static void emit_extreme(Emitter *emitter, const Placed *placed)
{
    const Node *node = placed->node;
    unsigned if_less = node->variant == COND_FLT ? 2 : 3;
    Location operands[] = {placed->from[if_less], placed->from[if_less ^ 1]};
    X64Mnemonic mnemonic = node->in[if_less] == node->in[0] ? X64_MINSD : X64_MAXSD;
    emit_two_address(emitter, mnemonic + (node->type == IR_F32), &(Placed){node, placed->to, operands});
}

static void emit_select(Emitter *emitter, const Placed *placed)
{
    Code *code = emitter->code;
    X64Operand result = operand_at(emitter, placed->to);
    X64Condition holds = emit_test(emitter, placed);
    Location taken = placed->from[2], other = placed->from[3];
    if (is_in(taken, result.reg) || ir_is(placed->node->in[2], 0)) {
        if (!is_in(other, result.reg)) {
            taken = placed->from[3];
            other = placed->from[2];
            holds ^= 1;
        }
    }
    bool is_flag = result.reg < XMM0 && taken.kind == IN_CONSTANT && other.kind == IN_CONSTANT &&
                   other.constant->imm == 0 && (taken.constant->imm == 1 || taken.constant->imm == -1);
    if (is_flag) {
        x64_if(code, X64_SET, holds, reg_of(1, SCRATCH), NO_OPERAND);
        x64(code, X64_MOVZX, resized(result, 4), reg_of(1, SCRATCH));
        if (taken.constant->imm == -1)
            x64(code, X64_NEG, result, NO_OPERAND);
        return;
    }
    load_into(emitter, result.reg, other);
    if (result.reg < XMM0) {
        x64_if(code, X64_CMOV, holds, result, register_or_memory(emitter, taken));
        return;
    }
    CodeLabel done = code_labels(code, 1);
    x64_jump(code, holds ^ 1, done);
    load_into(emitter, result.reg, taken);
    code_bind(code, done);
}

/* These write only part of an XMM register, so clearing it first cuts the tie to its last value. */
static void emit_to_float(Emitter *emitter, X64Mnemonic mnemonic, const Placed *placed)
{
    X64Operand result = operand_at(emitter, placed->to),
               source = register_or_memory(emitter, placed->from[0]);
    if (!is_in(placed->from[0], result.reg))
        x64(emitter->code, X64_XORPS, result, result);
    x64(emitter->code, mnemonic, result, source);
}

static void emit_sign_change(Emitter *emitter, const Placed *placed)
{
    X64Operand result = operand_at(emitter, placed->to), mask = reg_of(8, FLOAT_SCRATCH);
    uint64_t sign = BIT(result.size * 8 - 1);
    bool negates = placed->node->op == IR_FNEG;
    x64(emitter->code, X64_MOVSD, mask, pooled(emitter, 8, (int64_t)(negates ? sign : ~sign)));
    load_into(emitter, result.reg, placed->from[0]);
    x64(emitter->code, negates ? X64_XORPS : X64_ANDPS, result, mask);
}

void emit_tag(Emitter *emitter, unsigned to, Location handle)
{
    load_into(emitter, to, handle);
    x64(emitter->code, X64_SHR, reg_of(8, to), immediate(HANDLE_TAG_SHIFT));
    x64(emitter->code, X64_MOVZX, reg_of(4, to), reg_of(1, to));
}

static void emit_conversion(Emitter *emitter, const Placed *placed)
{
    const Node *node = placed->node;
    X64Operand result = operand_at(emitter, placed->to),
               source = register_or_memory(emitter, placed->from[0]);
    bool is_done_already = ir_keeps_its_bits(node);
    if (node->op == IR_TO_INT)
        x64(emitter->code, source.size == 4 ? X64_CVTTSS2SI : X64_CVTTSD2SI, result, source);
    else if (node->op == IR_SEXT && !is_done_already)
        x64(emitter->code, X64_MOVSXD, result, source);
    else if (!is_done_already || !is_in(placed->from[0], result.reg))
        x64(emitter->code, X64_MOV, resized(result, 4), resized(source, 4));
}

void target_decrement(Emitter *emitter, unsigned to, Location from)
{
    load_into(emitter, to, from);
    x64(emitter->code, X64_SUB, reg_of(8, to), immediate(1));
}

void target_compute(Emitter *emitter, const Placed *placed)
{
    const Node *node = placed->node;
    bool is_single = node->type == IR_F32;
    switch (node->op) {
    case IR_LOAD: emit_cell_load(emitter, placed); break;
    case IR_STORE: emit_cell_store(emitter, placed); break;
    case IR_ADD: emit_add(emitter, placed); break;
    case IR_SUB:
        if (ir_is(node->in[0], 0))
            emit_unary(emitter, X64_NEG, placed, placed->from[1]);
        else
            emit_two_address(emitter, X64_SUB, placed);
        break;
    case IR_XOR:
        if (ir_is(node->in[1], -1))
            emit_unary(emitter, X64_NOT, placed, placed->from[0]);
        else
            emit_two_address(emitter, X64_XOR, placed);
        break;
    case IR_MUL: emit_multiply(emitter, placed); break;
    case IR_AND: emit_and(emitter, placed); break;
    case IR_OR: emit_two_address(emitter, X64_OR, placed); break;
    case IR_SHL: emit_shift(emitter, X64_SHL, placed); break;
    case IR_SAR: emit_shift(emitter, X64_SAR, placed); break;
    case IR_SHR: emit_shift(emitter, X64_SHR, placed); break;
    case IR_ROTL: emit_shift(emitter, X64_ROL, placed); break;
    case IR_SCALED_ADD:
        x64(emitter->code, X64_LEA, operand_at(emitter, placed->to),
            element_of(8, placed->from[0].reg, placed->from[1].reg, node->variant, node->imm));
        break;
    case IR_DIV:
    case IR_MOD:
    case IR_MUL_HIGH: emit_double_length(emitter, placed); break;
    case IR_SELECT:
        (picks_extreme(test_of(node), node->in[2], node->in[3]) ? emit_extreme : emit_select)(emitter,
                                                                                              placed);
        break;
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV: emit_two_address(emitter, X64_ADDSD + 2 * (node->op - IR_FADD) + is_single, placed); break;
    case IR_TO_FLOAT: emit_to_float(emitter, X64_CVTSI2SD + is_single, placed); break;
    case IR_FNARROW: emit_to_float(emitter, X64_CVTSD2SS, placed); break;
    case IR_FWIDEN: emit_to_float(emitter, X64_CVTSS2SD, placed); break;
    case IR_FSQRT: emit_to_float(emitter, X64_SQRTSD + is_single, placed); break;
    case IR_FNEG:
    case IR_FABS: emit_sign_change(emitter, placed); break;
    case IR_TAG: emit_tag(emitter, placed->to.reg, placed->from[0]); break;
    case IR_BITS: load_into(emitter, placed->to.reg, placed->from[0]); break;
    default: emit_conversion(emitter, placed);
    }
}
