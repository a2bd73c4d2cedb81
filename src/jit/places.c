/* places.c - what each address of compiled code stands for: its function, its line, and its loop with the
 * checks that the optimiser has left there. */
#include "jit/compiled.h"

JitPlace node_place(const IrFunction *function, const Node *node)
{
    JitPlace place = node->site != NULL ? (JitPlace){.inside = node->site->inside, .line = node->site->line}
                                        : function->places.items[node->birth];
    place.loop = node->block->loop != NULL ? node->block->loop->index : NO_INDEX;
    return place;
}

uint32_t place_function(const Flow *flow, JitPlace place, uint32_t outermost)
{
    return place.inside != NULL ? flow->blocks.items[place.inside->block].target : outermost;
}

static OseCheckKind kind_of_guard(Fault fault)
{
    switch (fault) {
    case FAULT_RANGE:
    case FAULT_OVERFLOW:
    case FAULT_FLOAT_RANGE:
    case FAULT_DISTANCE: return OSE_CHECK_OVERFLOW;
    case FAULT_STORE_RANGE: return OSE_CHECK_STORED_VALUE;
    case FAULT_SHIFT: return OSE_CHECK_SHIFT;
    case FAULT_ZERO_DIVISOR: return OSE_CHECK_DIVISOR;
    case FAULT_POINTER_TYPE:
    case FAULT_NO_PLACE:
    case FAULT_UNRELATED:
    case FAULT_FOREIGN_CODE: return OSE_CHECK_POINTER;
    case FAULT_TOO_DEEP: return OSE_CHECK_DEPTH;
    default: return OSE_CHECK_WIDTH;
    }
}

/* OSE_CHECK_KINDS if the node checks nothing. */
static OseCheckKind kind_of(const Node *node)
{
    switch (node->op) {
    case IR_GUARD: return kind_of_guard(node->site->fault);
    case IR_CHECK_LOAD: return OSE_CHECK_LOAD;
    case IR_CHECK_STORE: return OSE_CHECK_STORE;
    case IR_CHECK_WRITABLE: return OSE_CHECK_WRITABLE;
    case IR_SAFE_POINT: return OSE_CHECK_FUEL;
    case IR_HELPER:
        return helper_table[node->variant].properties & HELPER_STOPS ? OSE_CHECK_IN_RUNTIME : OSE_CHECK_KINDS;
    default: return OSE_CHECK_KINDS;
    }
}

typedef VEC(OseCheck) CheckVec;

static void add_checks(const IrFunction *function, const Node *node, CheckVec *checks)
{
    OseCheckKind kind = kind_of(node);
    if (kind == OSE_CHECK_KINDS)
        return;
    const Module *module = function->settings->flow->module;
    const Subject *subject = kind == OSE_CHECK_FUEL ? NULL : module_subject_of(module, node->site->step);
    OseCheck check = {subject != NULL ? subject->name : NULL, node->site->line, kind};
    VEC_PUSH(function->temp, *checks, check);

    /* A descriptor has no site of its own. It is checked in the loop unless it is proved or hoisted. */
    const Node *array = kind == OSE_CHECK_LOAD || kind == OSE_CHECK_STORE ? node->in[0] : node;
    check.kind = OSE_CHECK_POINTER;
    if (array->op == IR_RESOLVE && array->block->loop == node->block->loop && array->imm == 0 &&
        !ir_is_const(array->in[0]))
        VEC_PUSH(function->temp, *checks, check);
}

/* A loop goes by the first of the lines that repeat it or can leave it. */
static bool names_loop_better(const IrFunction *function, const Block *block, const Block *rival)
{
    bool steers = false;
    VEC_EACH (Block *const, next, block->succs)
        steers |= *next == block->loop->header || !loop_has(block->loop, *next);
    uint32_t line = node_place(function, block->end).line;
    return steers && (rival == NULL || (line != 0 && line < node_place(function, rival->end).line));
}

const OseLoop *describe_loops(const IrFunction *function, uint32_t flow_function, Arena *lasting)
{
    uint32_t count = function->loops.count;
    OseLoop *loops = ARENA_ARRAY(lasting, OseLoop, count);
    CheckVec *checks = ARENA_ARRAY(function->temp, CheckVec, count);
    const Block **naming = ARENA_ARRAY(function->temp, const Block *, count);
    VEC_EACH (Block *const, each, function->blocks) {
        const Block *block = *each;
        const Loop *loop = block->loop;
        if (loop == NULL || (block->cold && !loop->header->cold))
            continue;
        if (names_loop_better(function, block, naming[loop->index]))
            naming[loop->index] = block;
        VEC_EACH (Node *const, node, block->body)
            add_checks(function, *node, &checks[loop->index]);
    }
    for (uint32_t i = 0; i < count; i++) {
        const Block *header = function->loops.items[i]->header;
        JitPlace place = node_place(function, (naming[i] != NULL ? naming[i] : header)->end);
        loops[i] = (OseLoop){arena_copy(lasting, checks[i].items, checks[i].count * sizeof(OseCheck)),
                             checks[i].count, place_function(function->settings->flow, place, flow_function),
                             place.line, header->cold};
    }
    return loops;
}

/* How many of the records, each of which starts with its offset in the code, are at or below the address. */
static uint32_t count_up_to(const JitCode *code, const void *address, const void *records, uint32_t count,
                            size_t size)
{
    size_t offset = (size_t)((const char *)address - (const char *)code->memory);
    uint32_t below = 0;
    for (uint32_t above = count; below < above;) {
        uint32_t middle = below + (above - below) / 2;
        if (*(const uint32_t *)(const void *)((const char *)records + middle * size) <= offset)
            below = middle + 1;
        else
            above = middle;
    }
    return below;
}

const JitUnit *code_unit_at(const JitCode *code, const void *address)
{
    uint32_t count = count_up_to(code, address, code->units, code->unit_count, sizeof(JitUnit));
    return count == 0 ? NULL : &code->units[count - 1];
}

const ReturnPoint *code_point_at(const JitCode *code, const void *address)
{
    uint32_t count = count_up_to(code, address, code->returns, code->return_count, sizeof(ReturnPoint));
    bool is_exact = count > 0 && (const char *)code->memory + code->returns[count - 1].address == address;
    return is_exact ? &code->returns[count - 1] : NULL;
}

/* What comes before a unit's first place belongs to that. Each has one, for the end of its first block. */
JitPlace code_place_at(const JitCode *code, const JitUnit *unit, const void *address)
{
    uint32_t count = count_up_to(code, address, code->lines, code->line_count, sizeof(LineStart));
    return code->lines[count > unit->first_line ? count - 1 : unit->first_line].place;
}

const void *code_last_run(const JitCode *code, const void *address)
{
    const LineStart *start =
        code->lines + count_up_to(code, address, code->lines, code->line_count, sizeof *start);
    for (; start > code->lines && (const char *)code->memory + start[-1].address == address; start--)
        if (start[-1].may_be_jumped_to)
            return address;
    return (const char *)address - 1;
}
