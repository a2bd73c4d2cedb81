/* layout.c - the order of the blocks in memory: hot ones first, and one taken branch for a loop's round. */
#include "jit/codegen/codegen.h"

static bool has_no_code(const Allocation *allocation, const Block *block)
{
    return block->end->op == IR_JUMP && allocation->code[block->position].count == 0;
}

/* A header counts as having code, so that an empty endless loop keeps its jump. */
static const Block **find_destinations(const IrFunction *function, const Allocation *allocation)
{
    const Block **leads_to = ARENA_ARRAY(function->temp, const Block *, function->blocks.count);
    for (uint32_t i = function->blocks.count; i-- > 0;) {
        const Block *block = leads_to[i] = function->blocks.items[i];
        if (i == 0 || !has_no_code(allocation, block) || block_is_header(block) || block->irreducible)
            continue;
        const Block *next = block->succs.items[0];
        leads_to[i] = next->position > i ? leads_to[next->position] : next;
    }
    return leads_to;
}

/* The last block of a loop, if the block before it chooses between it and leaving. Placed above the header
 * it falls into that, and the choice becomes the loop's only branch. */
static const Block *tail_to_rotate(const IrFunction *function, const Layout *layout, const Block *header)
{
    const Block *tail = function->blocks.items[header->loop->end - 1];
    if (tail == header || tail->loop != header->loop || layout->leads_to[tail->position] != tail ||
        tail->cold != header->cold || tail->end->op != IR_JUMP || tail->preds.count != 1)
        return NULL;
    const Block *test = tail->preds.items[0];
    bool leaves =
        test->succs.count == 2 && !loop_has(header->loop, test->succs.items[test->succs.items[0] == tail]);
    return leaves ? tail : NULL;
}

static void mark_inner_loops(Layout *layout)
{
    Position *start = NULL;
    VEC_EACH (Position, position, layout->order) {
        const Loop *loop = position->block->loop;
        if (loop == NULL || !loop->innermost || position->block->cold) {
            start = NULL;
            continue;
        }
        if (start == NULL || start->block->loop != loop)
            start = position;
        start->loop_end = position->block;
    }
}

Layout codegen_lay_out(const IrFunction *function, const Allocation *allocation)
{
    Layout layout = {.leads_to = find_destinations(function, allocation)};
    bool *is_placed = ARENA_ARRAY(function->temp, bool, function->blocks.count);
    VEC_RESERVE(function->temp, layout.order, function->blocks.count);
    for (int cold = 0; cold < 2; cold++) {
        VEC_EACH (Block *const, each, function->blocks) {
            const Block *block = *each;
            if (block->cold != cold || layout.leads_to[block->position] != block ||
                is_placed[block->position])
                continue;
            const Block *tail = block_is_header(block) ? tail_to_rotate(function, &layout, block) : NULL;
            if (tail != NULL) {
                VEC_PUSH(function->temp, layout.order, (Position){.block = tail});
                is_placed[tail->position] = true;
            }
            VEC_PUSH(function->temp, layout.order, (Position){.block = block});
        }
    }
    mark_inner_loops(&layout);
    return layout;
}
