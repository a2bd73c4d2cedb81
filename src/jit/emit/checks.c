/* checks.c - the nodes that have a rare case: a short test in line, and the rest in a stub. */
#include "jit/emit/instructions.h"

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
    ReturnPoint point = {code_labels(code, 1), emitter->frame_size, *placed->node->site,
                         emitter->unit->is_outermost, locate_state(emitter, placed)};
    target_call(code, label);
    code_mark(code, point.address);
    VEC_PUSH(code->arena, code->returns, point);
}

static void jump_if_field(Emitter *emitter, Field field, Cond cond, Location value, CodeLabel label)
{
    target_compare_field(emitter, field, value);
    target_jump_if(emitter->code, cond, label);
}

/* A constant names a data block, which never dies, or no array at all. */
static uint32_t offset_of_known(Handle handle, unsigned type)
{
    unsigned tag = handle_tag(handle);
    if (tag == type && (uint32_t)handle != 0)
        return (uint32_t)handle;
    return (tag == type ? SLOT_DEAD : tag) * (uint32_t)sizeof(Array);
}

void emit_resolve(Emitter *emitter, const Placed *placed)
{
    Location handle = placed->from[0];
    unsigned result = placed->to.reg, type = placed->node->variant;
    if (handle.kind == IN_CONSTANT) {
        target_find_descriptor(emitter, result, NUMBER(offset_of_known((Handle)handle.constant->imm, type)));
        return;
    }
    bool cannot_miss = placed->node->imm != 0;
    unsigned array = cannot_miss || !is_in(handle, result) ? result : backend_target.scratch;
    target_find_descriptor(emitter, array, handle);
    if (cannot_miss)
        return;
    CodeLabel miss = add_stub(emitter, placed);
    jump_if_field(emitter, ARRAY_FIELD(array, handle), COND_NE, handle, miss);
    Range tag = placed->node->in[0]->range;
    if (tag.lo != type || tag.hi != type)
        jump_if_field(emitter, ARRAY_FIELD(array, type), COND_NE, NUMBER(type), miss);
    target_move(emitter, placed->to, quad_in(array));
    code_bind(emitter->code, miss + 1);
}

/* Takes the flags of target_compare_with_run. */
static void emit_append(Emitter *emitter, const Placed *placed, CodeLabel elsewhere, CodeLabel at_limit)
{
    unsigned array = placed->from[0].reg;
    target_jump_if(emitter->code, COND_NE, elsewhere);
    jump_if_field(emitter, ARRAY_FIELD(array, append_limit), COND_NOT_ABOVE, placed->from[1], at_limit);
    target_increment_field(emitter->code, ARRAY_FIELD(array, ready));
}

void emit_check(Emitter *emitter, const Placed *placed)
{
    Code *code = emitter->code;
    const Node *node = placed->node;
    unsigned array = placed->from[0].reg;
    CodeLabel miss = add_stub(emitter, placed);
    if (node->op == IR_CHECK_WRITABLE) {
        jump_if_field(emitter, ARRAY_FIELD(array, kind), COND_EQ, NUMBER(ARRAY_READ_ONLY), miss);
    } else if (node->imm > 0) {
        target_compare(emitter, placed->from[1], (int32_t)(node->imm - 1));
        target_jump_if(code, COND_NOT_BELOW, miss);
    } else {
        target_compare_with_run(emitter, array, placed->from[1]);
        if (node->imm == EXPECTS_APPEND)
            emit_append(emitter, placed, miss, miss);
        else
            target_jump_if(code, COND_NOT_BELOW, miss);
    }
    code_bind(code, miss + 1);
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
        target_jump(code, back);
        code_bind(code, elsewhere);
    }
    if (index.kind != IN_CONSTANT) {
        jump_if_field(emitter, ARRAY_FIELD(array, length), COND_NOT_ABOVE, index, far);
        jump_if_field(emitter, ARRAY_FIELD(array, written), COND_EQ, NUMBER(0), far);
        target_jump_if_marked(code, array, index.reg, back);
    }
    code_bind(code, far);
}

static void emit_check_stub(Emitter *emitter, const Placed *placed, CodeLabel back)
{
    const Node *node = placed->node;
    bool runs_once = emitter->unit->flow_function == ROOT_FUNCTION && node->block->loop == NULL;
    if (node->op != IR_CHECK_WRITABLE && node->imm == 0 && !runs_once)
        emit_near_miss(emitter, placed, back);
    if (node->imm == EXPECTS_APPEND) {
        target_compare_with_run(emitter, placed->from[0].reg, placed->from[1]);
        target_jump_if(emitter->code, COND_BELOW, back);
    }
    target_store_field(emitter, native_value(0), placed->from[0]);
    target_store_field(emitter, native_value(2), NUMBER(node->variant));
    target_widen(emitter, backend_target.scratch, placed->from[1]);
    emit_call_from(emitter, node->op == IR_CHECK_LOAD ? ROUTINE_LOAD_MISS : ROUTINE_STORE_MISS, placed);
}

void emit_guard(Emitter *emitter, const Placed *placed)
{
    target_branch(emitter, placed, true, add_stub(emitter, placed));
}

/* The trap reports the guard's inputs. So the result may overwrite only the first operand of a sum or a
 * difference, which the stub can get back; otherwise it waits in the scratch. */
void emit_guard_with_result(Emitter *emitter, const Placed *guard, Location result)
{
    Location *from = arena_copy(emitter->temp, guard->from, guard->node->count * sizeof *from);
    Placed *placed = arena_copy(emitter->temp, &(Placed){guard->node, .from = from}, sizeof *placed);
    IrOp op = overflowing_op(guard->node->variant);
    if (op == IR_ADD && is_in(from[1], result.reg)) {
        from[1] = guard->from[0];
        from[0] = guard->from[1];
    }
    bool overwrites_input = false;
    for (uint32_t i = 0; i < guard->node->count; i++)
        overwrites_input |= is_in(from[i], result.reg);
    if (!overwrites_input || (op != IR_MUL && is_in(from[0], result.reg) && !is_in(from[1], result.reg)))
        placed->to = result;
    emit_guard(emitter, placed);
    target_move(emitter, result, quad_in(overflow_register(placed)));
}

static void emit_guard_stub(Emitter *emitter, const Placed *placed)
{
    if (placed->to.kind == IN_REGISTER && is_in(placed->from[0], placed->to.reg)) {
        Node *opaque = &(Node){.op = IR_PARAM, .type = IR_I64};
        Node undoing = {.in = (Node *[]){opaque, opaque}, .count = 2, .type = IR_I64};
        undoing.op = overflowing_op(placed->node->variant) == IR_ADD ? IR_SUB : IR_ADD;
        target_compute(emitter, &(Placed){&undoing, placed->to, placed->from});
    }
    for (unsigned n = 0; n < 2; n++)
        target_store_field(emitter, native_value(n), placed->from[2 + n]);
}

/* The result's own register may still hold some of the state, unless it is the input's. */
static Location fuel_counter(const Placed *placed)
{
    return quad_in(is_in(placed->from[0], placed->to.reg) ? placed->to.reg : backend_target.scratch);
}

void emit_safe_point(Emitter *emitter, const Placed *placed)
{
    Location fuel = fuel_counter(placed);
    CodeLabel low = add_stub(emitter, placed);
    target_decrement(emitter, fuel.reg, placed->from[0]);
    jump_if_field(emitter, MACHINE_FIELD(fuel_floor), COND_GT, fuel, low);
    code_bind(emitter->code, low + 1);
    target_move(emitter, placed->to, fuel);
}

static void emit_safe_point_stub(Emitter *emitter, const Placed *placed)
{
    Location fuel = fuel_counter(placed), scratch = quad_in(backend_target.scratch);
    target_move(emitter, scratch, fuel);
    emit_call_from(emitter, ROUTINE_SAFE_POINT, placed);
    target_move(emitter, fuel, scratch);
}

void emit_helper(Emitter *emitter, const Placed *placed)
{
    const Node *node = placed->node;
    const HelperInfo *helper = &helper_table[node->variant];
    for (uint32_t i = 0; node->op == IR_RARE_HELPER && i < node->count; i++)
        target_store_field(emitter, native_value(i), placed->from[i]);
    unsigned result = target_call_helper(emitter, placed);
    unsigned size = helper->result == GIVES_BOOL ? 1 : helper->result == GIVES_INTEGER ? 4 : 8;
    if (helper->properties & HELPER_STOPS)
        target_jump_if_zero(emitter->code, result, size, add_stub(emitter, placed));
    if (node->type == IR_VOID)
        return;
    if (size < 8)
        target_zero_extend(emitter->code, placed->to.reg, result, size);
    else
        target_move(emitter, placed->to, quad_in(result));
}

void emit_stub(Emitter *emitter, Stub stub)
{
    const Placed *placed = stub.placed;
    code_bind(emitter->code, stub.start);
    emitter->block = NULL;
    note_place(emitter, placed->node);
    switch (placed->node->op) {
    case IR_RESOLVE:
        target_choose_stand_in(emitter, placed->to.reg, placed->from[0], placed->node->variant);
        target_find_descriptor(emitter, placed->to.reg, placed->to);
        break;
    case IR_SAFE_POINT: emit_safe_point_stub(emitter, placed); break;
    case IR_CHECK_LOAD:
    case IR_CHECK_STORE:
    case IR_CHECK_WRITABLE: emit_check_stub(emitter, placed, stub.start + 1); break;
    default:
        if (placed->node->op == IR_GUARD)
            emit_guard_stub(emitter, placed);
        emit_call_from(emitter, ROUTINE_ABANDON, placed);
        return;
    }
    target_jump(emitter->code, stub.start + 1);
}
