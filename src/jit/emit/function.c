/* function.c - a function's blocks in their order, then its stubs and constants. */
#include <inttypes.h>

#include "jit/emit/instructions.h"

enum { POOL_SEARCHED = 16 };

static void emit_node(Emitter *emitter, const Placed *placed)
{
    const Node *node = placed->node;
    switch (node->op) {
    case IR_RESOLVE: emit_resolve(emitter, placed); break;
    case IR_CELLS:
        target_load_field(emitter->code, placed->to.reg, ARRAY_FIELD(placed->from[0].reg, cells));
        break;
    case IR_LENGTH:
        target_load_field(emitter->code, placed->to.reg, ARRAY_FIELD(placed->from[0].reg, length));
        break;
    case IR_KIND:
        target_load_field(emitter->code, placed->to.reg, ARRAY_FIELD(placed->from[0].reg, kind));
        break;
    case IR_REGISTERS: target_load_field(emitter->code, placed->to.reg, MACHINE_FIELD(registers)); break;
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
    default: target_compute(emitter, placed);
    }
}

static const Block *destination(const Emitter *emitter, const Block *block, uint32_t n)
{
    return emitter->unit->layout.leads_to[block->succs.items[n]->position];
}

static void emit_jump_table(Emitter *emitter, const Placed *branch, const JumpTable *table)
{
    CodeLabel after = code_labels(emitter->code, 1);
    target_jump_by_table(emitter, branch->from[0], table,
                         table->otherwise != NULL ? emitter->blocks + table->otherwise->position : after);
    for (uint32_t i = 0; i < table->count; i++)
        code_address(emitter->code, emitter->blocks + table->destinations[i]->position);
    code_bind(emitter->code, after);
}

static void emit_end(Emitter *emitter, const Placed *end, const Block *following)
{
    Code *code = emitter->code;
    const Block *block = end->node->block;
    if (end->node->op == IR_RETURN || end->node->op == IR_GO_ON) {
        target_close_frame(emitter);
        if (end->node->op == IR_RETURN)
            target_return(code);
        else
            target_jump(code, emitter->unit->region_labels + (CodeLabel)end->node->imm);
        return;
    }
    if (end->node->op == IR_STOP) {
        target_jump(code, ROUTINE_STOP);
        return;
    }
    const Block *otherwise = destination(emitter, block, block->succs.count - 1);
    if (end->node->op == IR_BRANCH) {
        const Block *taken = destination(emitter, block, 0);
        /* Where neither side follows, going round a loop is the likelier, so it takes the single jump. */
        bool swaps = taken == following || (otherwise != following && otherwise->position < taken->position);
        if (swaps) {
            otherwise = taken;
            taken = destination(emitter, block, 1);
        }
        target_branch(emitter, end, !swaps, emitter->blocks + taken->position);
    }
    if (otherwise != following)
        target_jump(code, emitter->blocks + otherwise->position);
}

void note_place(Emitter *emitter, const Node *node)
{
    Code *code = emitter->code;
    JitPlace place = node_place(emitter->unit->function, node), last = emitter->place;
    place.line = place.line != 0 ? place.line : last.line;
    bool is_new_line = place.line != last.line || place.inside != last.inside;
    bool starts_block = node->block != emitter->block;
    emitter->block = node->block;
    if (!is_new_line && place.loop == last.loop)
        return;
    emitter->place = place;
    LineStart start = {code_labels(code, 1), starts_block, place};
    code_mark(code, start.address);
    VEC_PUSH(code->arena, code->lines, start);
    if (code->listing == NULL || !is_new_line || place.line == 0)
        return;
    text_printf(code->listing, "    ; ");
    line_describe(emitter->unit->function->settings->flow->module, code->source_lines, place.line,
                  code->listing);
    text_printf(code->listing, "\n");
}

/* Whether the node computes what the guard just before it has tested for overflow. */
static bool repeats_test(const Node *guard, const Node *node)
{
    if (guard->op != IR_GUARD || node == NULL || overflowing_op(guard->variant) != node->op)
        return false;
    return (guard->in[0] == node->in[0] && guard->in[1] == node->in[1]) ||
           (ir_has(node, COMMUTES) && guard->in[0] == node->in[1] && guard->in[1] == node->in[0]);
}

static void emit_body(Emitter *emitter, PlacedVec body)
{
    for (uint32_t i = 0; i < body.count; i++) {
        const Placed *placed = &body.items[i];
        if (placed->node == NULL) {
            target_move(emitter, placed->to, placed->from[0]);
            continue;
        }
        note_place(emitter, placed->node);
        if (i + 1 < body.count && repeats_test(placed->node, placed[1].node))
            emit_guard_with_result(emitter, placed, body.items[++i].to);
        else
            emit_node(emitter, placed);
    }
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
            target_align(code, after_loop);
        }
        code_bind(code, emitter->blocks + block->position);
        emit_body(emitter, allocation->code[block->position]);
        note_place(emitter, block->end);
        if (position->table != NULL)
            emit_jump_table(emitter, &allocation->ends[block->position], position->table);
        emit_end(emitter, &allocation->ends[block->position], position + 1 < end ? position[1].block : NULL);
        if (block == loop_end)
            code_mark(code, after_loop);
    }
}

CodeLabel pool_label(Emitter *emitter, int64_t bits)
{
    for (uint32_t back = 1; back <= emitter->pool.count && back <= POOL_SEARCHED; back++)
        if (emitter->pool.items[emitter->pool.count - back].bits == bits)
            return emitter->pool.items[emitter->pool.count - back].label;
    PoolEntry entry = {code_labels(emitter->code, 1), bits};
    VEC_PUSH(emitter->temp, emitter->pool, entry);
    return entry.label;
}

static void emit_pool(Emitter *emitter)
{
    VEC_EACH (const PoolEntry, entry, emitter->pool) {
        code_bind(emitter->code, entry->label);
        code_number(emitter->code, (uint64_t)entry->bits, sizeof entry->bits);
        if (emitter->code->listing != NULL)
            text_printf(emitter->code->listing, "    dq 0x%016" PRIx64 "\n", (uint64_t)entry->bits);
    }
}

uint32_t backend_emit(Code *code, const Unit *unit)
{
    Emitter emitter = {.code = code,
                       .unit = unit,
                       .place.loop = NO_INDEX - 1, /* unlike any, so that the first is recorded */
                       .temp = unit->function->temp,
                       .blocks = code_labels(code, unit->function->blocks.count)};
    target_open_frame(&emitter);
    emit_blocks(&emitter, &unit->allocation);
    if (code->listing != NULL && emitter.stubs.count > 0)
        text_printf(code->listing, "    ; rare cases\n");
    VEC_EACH (const Stub, stub, emitter.stubs)
        emit_stub(&emitter, *stub);
    emit_pool(&emitter);
    return emitter.frame_size;
}
