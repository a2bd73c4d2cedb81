/* checks.c - the nodes that have a rare case: a short test in line, and the rest in a stub. */
#include "jit/x64/emitter.h"

/* Returns the stub's label. The next label is bound by whoever comes back from it. */
static CodeLabel add_stub(Emitter *emitter, const Placed *placed)
{
    Stub stub = {placed, code_labels(emitter->code, 2)};
    VEC_PUSH(emitter->temp, emitter->stubs, stub);
    return stub.start;
}

static const HeldValue *locate_state(const Emitter *emitter, const Placed *placed)
{
    uint32_t first = ir_operand_count(placed->node), count = placed->node->count - first;
    HeldValue *state = ARENA_ARRAY(emitter->code->lasting, HeldValue, count);
    for (uint32_t i = 0; i < count; i++) {
        Location at = placed->from[first + i];
        state[i] = (HeldValue){at.kind == IN_REGISTER ? at.reg
                               : at.kind == IN_SLOT   ? at.slot->offset
                                                      : at.constant->imm,
                               at.kind, at.type};
    }
    return state;
}

void emit_call_from(Emitter *emitter, CodeLabel label, const Placed *placed)
{
    Code *code = emitter->code;
    ReturnPoint point = {*placed->node->site, code_labels(code, 1), emitter->frame_size,
                         emitter->unit->is_outermost, locate_state(emitter, placed)};
    x64_call(code, label);
    code_mark(code, point.address);
    VEC_PUSH(code->arena, code->returns, point);
}

/* As 64 bits, with its sign. */
static void load_wide(Emitter *emitter, unsigned reg, Location location)
{
    if (location.type == IR_I32 && location.kind != IN_CONSTANT) {
        x64(emitter->code, X64_MOVSXD, reg_of(8, reg), operand_at(emitter, location));
        return;
    }
    location.type = location.type == IR_I32 ? IR_I64 : location.type;
    load_into(emitter, reg, location);
}

static void set_native_value(Emitter *emitter, unsigned n, Location location)
{
    X64Operand value = operand_at(emitter, location);
    bool is_ready = value.kind == X64_IMMEDIATE
                        ? value.value == (int32_t)value.value
                        : value.kind == X64_REGISTER && value.size == 8 && value.reg < XMM0;
    if (!is_ready)
        load_wide(emitter, SCRATCH, location);
    x64(emitter->code, X64_MOV, native_value(8, n), is_ready ? value : reg_of(8, SCRATCH));
}

static X64Operand array_table(void)
{
    return field_of(8, MACHINE, offsetof(Machine, heap.arrays));
}

void emit_resolve(Emitter *emitter, const Placed *placed)
{
    Code *code = emitter->code;
    Location handle = placed->from[0];
    unsigned result = placed->to.reg;
    if (handle.kind == IN_CONSTANT) {
        /* A constant names a data block, which never dies, or no array at all. */
        Handle known = (Handle)handle.constant->imm;
        unsigned tag = handle_tag(known), slot = tag == placed->node->variant ? SLOT_DEAD : tag;
        bool hits = slot == SLOT_DEAD && (uint32_t)known != 0;
        x64(code, X64_MOV, reg_of(8, result), array_table());
        x64(code, X64_ADD, reg_of(8, result),
            immediate(hits ? (uint32_t)known : slot * (int64_t)sizeof(Array)));
        return;
    }
    bool cannot_miss = placed->node->imm != 0;
    unsigned array = cannot_miss || !is_in(handle, result) ? result : SCRATCH;
    x64(code, X64_MOV, reg_of(4, array), reg_of(4, handle.reg));
    x64(code, X64_ADD, reg_of(8, array), array_table());
    if (cannot_miss)
        return;
    CodeLabel miss = add_stub(emitter, placed);
    x64(code, X64_CMP, reg_of(8, handle.reg), ARRAY_FIELD(8, array, handle));
    x64_jump(code, CC_NE, miss);
    Range tag = placed->node->in[0]->range;
    if (tag.lo != placed->node->variant || tag.hi != tag.lo) {
        x64(code, X64_CMP, ARRAY_FIELD(1, array, type), immediate(placed->node->variant));
        x64_jump(code, CC_NE, miss);
    }
    if (array != result)
        x64(code, X64_MOV, reg_of(8, result), reg_of(8, array));
    code_bind(code, miss + 1);
}

/* Gives the stand-in that heap_resolve would. */
static void emit_resolve_stub(Emitter *emitter, const Placed *placed)
{
    Code *code = emitter->code;
    X64Operand slot = reg_of(4, placed->to.reg);
    emit_tag(emitter, slot.reg, placed->from[0]);
    x64(code, X64_MOV, reg_of(4, SCRATCH), immediate(SLOT_DEAD));
    x64(code, X64_CMP, slot, immediate(placed->node->variant));
    x64_if(code, X64_CMOV, CC_E, slot, reg_of(4, SCRATCH));
    x64_encode(code, &(X64Instruction){slot, slot, immediate(sizeof(Array)), X64_IMUL, 0, NULL});
    x64(code, X64_ADD, resized(slot, 8), array_table());
}

/* Jumps unless the index is below a 32-bit field of the descriptor. */
static void jump_unless_below(Emitter *emitter, Location index, X64Operand field, CodeLabel label)
{
    X64Operand limit = field;
    if (index.type == IR_I64) {
        x64(emitter->code, X64_MOV, reg_of(4, SCRATCH), field);
        limit = reg_of(8, SCRATCH);
    }
    x64(emitter->code, X64_CMP, limit, operand_at(emitter, index));
    x64_jump(emitter->code, CC_BE, label);
}

/* "Below" means inside the run, and "equal" just past it. */
static void emit_run_test(Emitter *emitter, const Placed *placed)
{
    unsigned array = placed->from[0].reg, size = type_bits(placed->from[1].type) / 8;
    load_into(emitter, SCRATCH, placed->from[1]);
    x64(emitter->code, X64_SUB, reg_of(size, SCRATCH), ARRAY_FIELD(size, array, first));
    x64(emitter->code, X64_CMP, reg_of(size, SCRATCH), ARRAY_FIELD(size, array, ready));
}

/* Takes the flags of emit_run_test. */
static void emit_append(Emitter *emitter, const Placed *placed, CodeLabel elsewhere, CodeLabel at_limit)
{
    unsigned array = placed->from[0].reg;
    x64_jump(emitter->code, CC_NE, elsewhere);
    jump_unless_below(emitter, placed->from[1], ARRAY_FIELD(4, array, append_limit), at_limit);
    x64(emitter->code, X64_ADD, ARRAY_FIELD(8, array, ready), immediate(1));
}

void emit_check(Emitter *emitter, const Placed *placed)
{
    Code *code = emitter->code;
    const Node *node = placed->node;
    unsigned array = placed->from[0].reg;
    CodeLabel miss = add_stub(emitter, placed);
    if (node->op == IR_CHECK_WRITABLE) {
        x64(code, X64_CMP, ARRAY_FIELD(1, array, kind), immediate(ARRAY_READ_ONLY));
        x64_jump(code, CC_E, miss);
    } else if (node->imm > 0) {
        x64(code, X64_CMP, held(emitter, placed->from[1]), immediate(node->imm - 1));
        x64_jump(code, CC_AE, miss);
    } else {
        emit_run_test(emitter, placed);
        if (node->imm == EXPECTS_APPEND)
            emit_append(emitter, placed, miss, miss);
        else
            x64_jump(code, CC_AE, miss);
    }
    code_bind(code, miss + 1);
}

/* Jumps to `back` if the element's bit is set, and to `far` if it has none. BT is slow on memory. */
static void emit_bit_test(Emitter *emitter, unsigned array, Location index, CodeLabel back, CodeLabel far)
{
    Code *code = emitter->code;
    X64Operand word = reg_of(4, SCRATCH);
    jump_unless_below(emitter, index, ARRAY_FIELD(4, array, length), far);
    x64(code, X64_CMP, ARRAY_FIELD(8, array, written), immediate(0));
    x64_jump(code, CC_E, far);
    emit_bitmap_word(code, SCRATCH, array, index.reg);
    x64(code, X64_MOV, word, field_of(4, SCRATCH, 0));
    x64(code, X64_BT, word, reg_of(4, index.reg));
    x64_jump(code, CC_B, back);
}

/* The commonest misses: a store just past the run, and any access of an element that has its bit set. */
static void emit_near_miss(Emitter *emitter, const Placed *placed, CodeLabel back)
{
    Code *code = emitter->code;
    unsigned array = placed->from[0].reg;
    Location index = placed->from[1];
    if (index.kind == IN_CONSTANT && index.type == IR_I64)
        return;
    CodeLabel elsewhere = code_labels(code, 2), far = elsewhere + 1;
    if (placed->node->op == IR_CHECK_STORE) {
        emit_append(emitter, placed, elsewhere, far);
        x64_jump(code, CC_ALWAYS, back);
        code_bind(code, elsewhere);
    }
    if (index.kind != IN_CONSTANT)
        emit_bit_test(emitter, array, index, back, far);
    code_bind(code, far);
}

static void emit_check_stub(Emitter *emitter, const Placed *placed, CodeLabel back)
{
    const Node *node = placed->node;
    bool runs_once = emitter->unit->flow_function == ROOT_FUNCTION && node->block->loop == NULL;
    if (node->op != IR_CHECK_WRITABLE && node->imm == 0 && !runs_once)
        emit_near_miss(emitter, placed, back);
    if (node->imm == EXPECTS_APPEND) {
        emit_run_test(emitter, placed);
        x64_jump(emitter->code, CC_B, back);
    }
    set_native_value(emitter, 0, placed->from[0]);
    x64(emitter->code, X64_MOV, native_value(4, 2), immediate(node->variant));
    load_wide(emitter, SCRATCH, placed->from[1]);
    emit_call_from(emitter, node->op == IR_CHECK_LOAD ? ROUTINE_LOAD_MISS : ROUTINE_STORE_MISS, placed);
}

void emit_guard(Emitter *emitter, const Placed *placed)
{
    X64Condition holds = emit_test(emitter, placed);
    x64_jump(emitter->code, holds, add_stub(emitter, placed));
}

/* Otherwise the result's register may still hold some of the state. */
static bool counts_in_place(const Placed *placed)
{
    return is_in(placed->from[0], placed->to.reg);
}

void emit_safe_point(Emitter *emitter, const Placed *placed)
{
    Code *code = emitter->code;
    X64Operand fuel = reg_of(8, counts_in_place(placed) ? placed->to.reg : SCRATCH);
    CodeLabel low = add_stub(emitter, placed);
    load_into(emitter, fuel.reg, placed->from[0]);
    x64(code, X64_SUB, fuel, immediate(1));
    x64(code, X64_CMP, fuel, field_of(8, MACHINE, offsetof(Machine, fuel_floor)));
    x64_jump(code, CC_L, low);
    code_bind(code, low + 1);
    if (!counts_in_place(placed))
        x64(code, X64_MOV, operand_at(emitter, placed->to), fuel);
}

void emit_helper(Emitter *emitter, const Placed *placed)
{
    Code *code = emitter->code;
    const Node *node = placed->node;
    const HelperInfo *helper = &helper_table[node->variant];
    unsigned result = node->op == IR_RARE_HELPER ? SCRATCH : RAX;
    if (node->op == IR_RARE_HELPER) {
        for (uint32_t i = 0; i < node->count; i++)
            set_native_value(emitter, i, placed->from[i]);
    } else {
        /* The third argument belongs in RCX, which the allocator may not use. */
        if (node->count > 2)
            load_into(emitter, RCX, placed->from[2]);
        x64(code, X64_MOV, reg_of(8, RDI), reg_of(8, MACHINE));
    }
    emit_helper_address(code, result, node->variant);
    if (node->op == IR_RARE_HELPER)
        x64_call(code, ROUTINE_RARE_CALL);
    else
        x64(code, X64_CALL, reg_of(8, RAX), NO_OPERAND);

    X64Operand given = reg_of(helper->result == GIVES_BOOL      ? 1
                              : helper->result == GIVES_INTEGER ? 4
                                                                : 8,
                              result);
    if (helper->properties & HELPER_STOPS) {
        x64(code, X64_TEST, given, given);
        x64_jump(code, CC_E, add_stub(emitter, placed));
    }
    if (node->type != IR_VOID && (given.size < 8 || placed->to.reg != result))
        x64(code, given.size == 1 ? X64_MOVZX : X64_MOV, operand_at(emitter, placed->to), given);
}

void emit_stub(Emitter *emitter, Stub stub)
{
    const Placed *placed = stub.placed;
    code_bind(emitter->code, stub.start);
    note_place(emitter, placed->node);
    switch (placed->node->op) {
    case IR_RESOLVE: emit_resolve_stub(emitter, placed); break;
    case IR_SAFE_POINT:
        if (counts_in_place(placed))
            load_into(emitter, SCRATCH, placed->to);
        emit_call_from(emitter, ROUTINE_SAFE_POINT, placed);
        if (counts_in_place(placed))
            x64(emitter->code, X64_MOV, operand_at(emitter, placed->to), reg_of(8, SCRATCH));
        break;
    case IR_CHECK_LOAD:
    case IR_CHECK_STORE:
    case IR_CHECK_WRITABLE: emit_check_stub(emitter, placed, stub.start + 1); break;
    default:
        for (unsigned n = 0; placed->node->op == IR_GUARD && n < 2; n++)
            set_native_value(emitter, n, placed->from[2 + n]);
        emit_call_from(emitter, ROUTINE_ABANDON, placed);
        return;
    }
    x64_jump(emitter->code, CC_ALWAYS, stub.start + 1);
}
