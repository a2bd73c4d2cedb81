/* function.c - the target's description, and a function's frame, blocks and memory accesses. */
#include <inttypes.h>

#include "jit/x64/emitter.h"

enum { STACK_ALIGNMENT = 16, RETURN_ADDRESS_SIZE = 8 };

static bool needs_registers(const Node *node)
{
    switch (node->op) {
    case IR_SCALED_ADD:
    case IR_RESOLVE:
    case IR_CELLS:
    case IR_LOAD:
    case IR_STORE:
    case IR_CHECK_LOAD:
    case IR_CHECK_STORE:
    case IR_CHECK_WRITABLE: return true;
    default: return false;
    }
}

static RegisterMask clobbers(const Node *node)
{
    return node->op == IR_DIV || node->op == IR_MOD || node->op == IR_MUL_HIGH ? BIT(RAX) | BIT(RDX) : 0;
}

static unsigned result_register(const Node *node)
{
    return node->op == IR_DIV || node->op == IR_HELPER     ? RAX
           : node->op == IR_MOD || node->op == IR_MUL_HIGH ? RDX
                                                           : NO_REGISTER;
}

/* Helpers follow the System V ABI. */
const Target backend_target = {
    .allocatable = {0xFFFF & ~(BIT(RSP) | BIT(MACHINE) | BIT(SCRATCH)), 0xFFFF0000 & ~BIT(FLOAT_SCRATCH)},
    .kept_by_helpers = BIT(RBX) | BIT(RBP) | BIT(R12) | BIT(R13) | BIT(R14),
    .arguments = {{RAX, RDX, RSI, RDI, R8, R9, R10, R11},
                  {XMM0, XMM0 + 1, XMM0 + 2, XMM0 + 3, XMM0 + 4, XMM0 + 5, XMM0 + 6, XMM0 + 7}},
    .helper_arguments = {RSI, RDX, R9, R8},
    .needs_registers = needs_registers,
    .clobbers = clobbers,
    .result_register = result_register,
};

/* A constant index that is too large for a displacement is out of bounds, so its access never runs. */
static X64Operand address_of(Emitter *emitter, const Placed *placed)
{
    const Node *node = placed->node;
    unsigned shift = cell_shift(node->variant), base = operand_at(emitter, placed->from[0]).reg;
    if (placed->from[1].kind != IN_CONSTANT)
        return element_of(1U << shift, base, placed->from[1].reg, shift, node->imm);
    return field_of(1U << shift, base,
                    (int32_t)((uint64_t)node->imm + ((uint64_t)node->in[1]->imm << shift)));
}

static void emit_load(Emitter *emitter, const Placed *placed)
{
    X64Operand result = operand_at(emitter, placed->to), cell = address_of(emitter, placed);
    bool is_signed = placed->node->variant == CELL_S8 || placed->node->variant == CELL_S16;
    if (result.reg >= XMM0)
        x64(emitter->code, cell.size == 4 ? X64_MOVSS : X64_MOVSD, result, cell);
    else if (cell.size == 4 && result.size == 8)
        x64(emitter->code, X64_MOVSXD, result, cell);
    else
        x64(emitter->code, cell.size >= 4 ? X64_MOV : is_signed ? X64_MOVSX : X64_MOVZX, result, cell);
}

static void emit_store(Emitter *emitter, const Placed *placed)
{
    X64Operand cell = address_of(emitter, placed);
    Location from = placed->from[2];
    X64Operand value = type_is_float(from.type) ? held(emitter, from) : readable(emitter, from);
    if (value.kind == X64_IMMEDIATE && cell.size < 4)
        value.value = cell.size == 1 ? (int8_t)value.value : (int16_t)value.value;
    X64Mnemonic move = !type_is_float(from.type) ? X64_MOV : cell.size == 4 ? X64_MOVSS : X64_MOVSD;
    x64(emitter->code, move, cell, resized(value, cell.size));
}

static void emit_node(Emitter *emitter, const Placed *placed)
{
    const Node *node = placed->node;
    switch (node->op) {
    case IR_RESOLVE: emit_resolve(emitter, placed); break;
    case IR_CELLS:
        x64(emitter->code, X64_MOV, operand_at(emitter, placed->to),
            ARRAY_FIELD(8, placed->from[0].reg, cells));
        break;
    case IR_REGISTERS:
        x64(emitter->code, X64_MOV, operand_at(emitter, placed->to),
            field_of(8, MACHINE, offsetof(Machine, registers)));
        break;
    case IR_LOAD: emit_load(emitter, placed); break;
    case IR_STORE: emit_store(emitter, placed); break;
    case IR_GUARD: emit_guard(emitter, placed); break;
    case IR_CHECK_LOAD:
    case IR_CHECK_STORE:
    case IR_CHECK_WRITABLE: emit_check(emitter, placed); break;
    case IR_HELPER:
    case IR_RARE_HELPER: emit_helper(emitter, placed); break;
    case IR_CALL:
        emit_call_from(emitter, emitter->unit->function_labels + (CodeLabel)node->imm, placed);
        break;
    case IR_HEAVY_CALL: emit_call_from(emitter, ROUTINE_HEAVY_CALL, placed); break;
    case IR_SAFE_POINT: emit_safe_point(emitter, placed); break;
    default: emit_computation(emitter, placed);
    }
}

static void adjust_stack(Emitter *emitter, X64Mnemonic mnemonic)
{
    if (emitter->frame_size > 0)
        x64(emitter->code, mnemonic, reg_of(8, RSP), immediate(emitter->frame_size));
}

static const Block *destination(const Emitter *emitter, const Block *block, uint32_t n)
{
    return emitter->unit->layout.leads_to[block->succs.items[n]->position];
}

static void emit_end(Emitter *emitter, const Placed *end, const Block *following)
{
    Code *code = emitter->code;
    const Block *block = end->node->block;
    if (end->node->op == IR_RETURN || end->node->op == IR_GO_ON) {
        adjust_stack(emitter, X64_ADD);
        if (end->node->op == IR_RETURN)
            x64(code, X64_RET, NO_OPERAND, NO_OPERAND);
        else
            x64_jump(code, CC_ALWAYS, emitter->unit->region_labels + (CodeLabel)end->node->imm);
        return;
    }
    if (end->node->op == IR_STOP) {
        x64_jump(code, CC_ALWAYS, ROUTINE_STOP);
        return;
    }
    const Block *otherwise = destination(emitter, block, block->succs.count - 1);
    if (end->node->op == IR_BRANCH) {
        X64Condition holds = emit_test(emitter, end);
        const Block *taken = destination(emitter, block, 0);
        /* Where neither side follows, going round a loop is the likelier, so it takes the single jump. */
        if (taken == following || (otherwise != following && otherwise->position < taken->position)) {
            holds ^= 1;
            otherwise = taken;
            taken = destination(emitter, block, 1);
        }
        x64_jump(code, holds, emitter->blocks + taken->position);
    }
    if (otherwise != following)
        x64_jump(code, CC_ALWAYS, emitter->blocks + otherwise->position);
}

void note_place(Emitter *emitter, const Node *node)
{
    Code *code = emitter->code;
    JitPlace place = emitter->unit->function->places.items[node->birth];
    if (place.line == 0 || (place.line == emitter->place.line && place.function == emitter->place.function))
        return;
    emitter->place = place;
    LineStart start = {code_labels(code, 1), place};
    code_mark(code, start.address);
    VEC_PUSH(code->arena, code->lines, start);
    if (code->listing == NULL)
        return;
    text_printf(code->listing, "    ; ");
    line_describe(emitter->unit->function->settings->flow->module, code->source_lines, place.line,
                  code->listing);
    text_printf(code->listing, "\n");
}

/* A test for overflow leaves the result in the scratch register. */
static bool repeats_test(const Placed *before, const Placed *placed)
{
    const Node *guard = before->node, *node = placed->node;
    if (guard == NULL || guard->op != IR_GUARD || overflowing_op(guard->variant) != node->op)
        return false;
    return (guard->in[0] == node->in[0] && guard->in[1] == node->in[1]) ||
           (ir_has(node, COMMUTES) && guard->in[0] == node->in[1] && guard->in[1] == node->in[0]);
}

static void emit_blocks(Emitter *emitter, const Allocation *allocation)
{
    Code *code = emitter->code;
    const Position *order = emitter->unit->layout.order.items,
                   *end = order + emitter->unit->layout.order.count;
    const Block *loop_end = NULL;
    CodeLabel after_loop = 0;

    for (const Position *position = order; position < end; position++) {
        const Block *block = position->block;
        if (position->loop_end != NULL) {
            loop_end = position->loop_end;
            after_loop = code_labels(code, 1);
            x64_align(code, after_loop);
        }
        code_bind(code, emitter->blocks + block->position);
        VEC_EACH (const Placed, placed, allocation->code[block->position]) {
            if (placed->node == NULL) {
                emit_move(emitter, placed->to, placed->from[0]);
            } else if (placed > allocation->code[block->position].items && repeats_test(placed - 1, placed)) {
                x64(code, X64_MOV, operand_at(emitter, placed->to), reg_of(8, SCRATCH));
            } else {
                note_place(emitter, placed->node);
                emit_node(emitter, placed);
            }
        }
        note_place(emitter, block->end);
        emit_end(emitter, &allocation->ends[block->position], position + 1 < end ? position[1].block : NULL);
        if (block == loop_end)
            code_mark(code, after_loop);
    }
}

static void emit_pool(Emitter *emitter)
{
    Code *code = emitter->code;
    VEC_EACH (const PoolEntry, entry, emitter->pool) {
        code_bind(code, entry->label);
        for (int i = 0; i < 8; i++)
            VEC_PUSH(code->arena, code->bytes, (uint8_t)((uint64_t)entry->bits >> 8 * i));
        if (code->listing != NULL)
            text_printf(code->listing, "    dq 0x%016" PRIx64 "\n", (uint64_t)entry->bits);
    }
}

uint32_t backend_emit(Code *code, const Unit *unit)
{
    const Allocation *allocation = &unit->allocation;
    Emitter emitter = {.code = code,
                       .unit = unit,
                       .temp = unit->function->temp,
                       .blocks = code_labels(code, unit->function->blocks.count),
                       .frame_size = allocation->frame_size};
    if (allocation->calls && (emitter.frame_size + RETURN_ADDRESS_SIZE) % STACK_ALIGNMENT != 0)
        emitter.frame_size += RETURN_ADDRESS_SIZE;

    adjust_stack(&emitter, X64_SUB);
    emit_blocks(&emitter, allocation);
    if (code->listing != NULL && emitter.stubs.count > 0)
        text_printf(code->listing, "    ; rare cases\n");
    VEC_EACH (const Stub, stub, emitter.stubs)
        emit_stub(&emitter, *stub);
    emit_pool(&emitter);
    return emitter.frame_size;
}
