/* routines.c - cut code into blocks, and find which routine each belongs to.
 *
 * Nothing rests on how the source was laid out: a routine is whatever its entry reaches, so functions that
 * are written by hand with ENTER and LEAVE can have locals too. */
#include "front/passes.h"

typedef struct {
    Allocation *allocation;
    uint32_t *block_of_label;
    IndexVec pending;
} Finder;

static bool starts_block(Code code, uint32_t at)
{
    Op op = code.items[at].op;
    if (at == 0 || op == OP_LB || op == OP_ENTER || op == OP_EXPORT)
        return true;
    const Instr *before = &code.items[at - 1];
    return instr_is_jump(before) || before->op == OP_LEAVE || before->op == OP_XRET;
}

static void cut_blocks(Finder *finder)
{
    Allocation *allocation = finder->allocation;
    Code code = allocation->code;
    allocation->block_of_instr = ARENA_ARRAY(allocation->arena, uint32_t, code.count);
    for (uint32_t at = 0; at < code.count; at++) {
        if (starts_block(code, at))
            VEC_PUSH(allocation->arena, allocation->blocks, (Block){.first = at});
        VEC_LAST(allocation->blocks).end = at + 1;
        allocation->block_of_instr[at] = allocation->blocks.count - 1;
        if (code.items[at].op == OP_LB)
            finder->block_of_label[code.items[at].imm] = allocation->blocks.count - 1;
    }
}

static void link_block(Finder *finder, uint32_t index)
{
    Allocation *allocation = finder->allocation;
    Block *block = &allocation->blocks.items[index];
    const Instr *last = &allocation->code.items[block->end - 1];
    block->next = index + 1 < allocation->blocks.count && last->op != OP_XRET ? index + 1 : NO_INDEX;
    block->target = NO_INDEX;
    if (!instr_is_jump(last))
        return;
    bool is_api = last->op == OP_PCP && last->a == REG_API;
    if (last->op == OP_PLIMM)
        block->target = finder->block_of_label[last->imm];
    else
        block->leaves_by_pointer = !is_api && last->a != REG_RETURN;
    if (is_call_at(allocation->code, block->end - 1)) {
        block->next = finder->block_of_label[last[-1].imm];
        block->calls = !is_api;
    } else if (block->end - 1 == block->first || last[-1].op != OP_CND) {
        block->next = NO_INDEX;
    }
}

/* Flooding */

static void reach(Finder *finder, uint32_t index, uint32_t routine)
{
    Allocation *allocation = finder->allocation;
    if (index == NO_INDEX)
        return;
    Block *block = &allocation->blocks.items[index];
    const Instr *first = &allocation->code.items[block->first];
    if (first->op == OP_ENTER) {
        if (block->routine != UNREACHED)
            return;
        routine = allocation->routines.count;
        VEC_PUSH(allocation->arena, allocation->routines,
                 (Routine){.entry = index, .enter = first, .fits_frame = first->line != 0});
    }
    if (block->routine == routine || block->routine == SHARED)
        return;
    block->routine = block->routine == UNREACHED ? routine : SHARED;
    VEC_PUSH(allocation->arena, finder->pending, index);
}

static void add_root(Finder *finder, uint32_t index)
{
    Allocation *allocation = finder->allocation;
    if (!allocation->blocks.items[index].is_root)
        VEC_PUSH(allocation->arena, allocation->roots, index);
    allocation->blocks.items[index].is_root = true;
    reach(finder, index, SHARED);
}

/* Marks as data every label that comes just before a DATA, and those of static data, which is not there yet.
 */
static bool *find_data_labels(const Finder *finder)
{
    const Allocation *allocation = finder->allocation;
    bool *is_data = ARENA_ARRAY(allocation->arena, bool, allocation->emitter->labels.count);
    VEC_EACH (const StaticData, data, allocation->emitter->static_data)
        is_data[data->label] = true;
    bool data_follows = false;
    for (uint32_t at = allocation->code.count; at-- > 0;) {
        const Instr *instr = &allocation->code.items[at];
        if (instr->op == OP_LB)
            is_data[instr->imm] = data_follows;
        else if (instr->op != OP_REMARK)
            data_follows = instr->op == OP_DATA;
    }
    return is_data;
}

static void follow_addresses(Finder *finder, const Block *block)
{
    Allocation *allocation = finder->allocation;
    Code code = allocation->code;
    for (uint32_t at = block->first; at < block->end; at++) {
        const Instr *instr = &code.items[at];
        if (instr->op != OP_PLIMM || allocation->is_data_label[instr->imm] ||
            (at + 2 == block->end && is_call_at(code, at + 1)) || (instr_is_jump(instr) && !block->calls))
            continue;
        const LocalArray *arrays = allocation->emitter->labels.items[instr->imm].arrays;
        if (arrays != NULL && arrays->is_in_function)
            report_error(allocation->emitter->diagnostics, instr->origin,
                         "a label inside a function can only be jumped to");
        if (!instr_is_jump(instr))
            add_root(finder, finder->block_of_label[instr->imm]);
    }
}

static void flood(Finder *finder)
{
    Allocation *allocation = finder->allocation;
    while (finder->pending.count > 0) {
        const Block *block = &allocation->blocks.items[VEC_POP(finder->pending)];
        bool has_left = allocation->code.items[block->end - 1].op == OP_LEAVE;
        follow_addresses(finder, block);
        reach(finder, block->next, has_left ? SHARED : block->routine);
        reach(finder, block->target, block->calls ? SHARED : block->routine);
    }
}

/* Loops */

static void add_edge(Allocation *allocation, uint32_t from, uint32_t to, int32_t *depth_changes)
{
    if (to == NO_INDEX)
        return;
    VEC_PUSH(allocation->arena, allocation->blocks.items[to].predecessors, from);
    if (to <= from) {
        depth_changes[to]++;
        depth_changes[from + 1]--;
    }
}

static void find_predecessors_and_loops(Allocation *allocation)
{
    int32_t *depth_changes = ARENA_ARRAY(allocation->arena, int32_t, allocation->blocks.count + 1);
    for (uint32_t index = 0; index < allocation->blocks.count; index++) {
        const Block *block = &allocation->blocks.items[index];
        if (block->routine == UNREACHED)
            continue;
        add_edge(allocation, index, block->next, depth_changes);
        if (!block->calls)
            add_edge(allocation, index, block->target, depth_changes);
    }
    int32_t depth = 0;
    for (uint32_t index = 0; index < allocation->blocks.count; index++) {
        depth += depth_changes[index];
        allocation->blocks.items[index].loop_depth = (uint32_t)depth;
    }
}

void find_routines(Allocation *allocation)
{
    Finder finder = {allocation, .block_of_label = ARENA_ARRAY(allocation->arena, uint32_t,
                                                               allocation->emitter->labels.count)};
    allocation->is_data_label = find_data_labels(&finder);
    cut_blocks(&finder);
    for (uint32_t index = 0; index < allocation->blocks.count; index++)
        link_block(&finder, index);

    while (allocation->routines.count <= MAIN_ROUTINE)
        VEC_PUSH(allocation->arena, allocation->routines, (Routine){0});
    reach(&finder, 0, MAIN_ROUTINE);
    for (uint32_t at = 0; at < allocation->code.count; at++) {
        Op op = allocation->code.items[at].op;
        allocation->has_exports |= op == OP_EXPORT;
        if (op == OP_EXPORT)
            add_root(&finder, allocation->block_of_instr[at]);
        else if (op == OP_XCALL) /* the module's symbols include it, called or not */
            reach(&finder, allocation->block_of_instr[at], SHARED);
    }
    flood(&finder);
    find_predecessors_and_loops(allocation);
}
