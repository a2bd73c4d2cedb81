/* schedule.c - order the nodes inside each block.
 *
 * The order is the program's own as far as the inputs allow. The program made do with its registers, so that
 * order keeps few values alive at once. */
#include <stdlib.h>

#include "jit/codegen/codegen.h"

static int by_birth(const void *a, const void *b)
{
    const Node *left = *(Node *const *)a, *right = *(Node *const *)b;
    if (left->birth != right->birth)
        return left->birth < right->birth ? -1 : 1;
    return left->id < right->id ? -1 : 1;
}

/* Makes births rise along each block's pinned nodes, and from each node to those in its block that use it. */
static NodeVec *sort_floating(IrFunction *function)
{
    NodeVec *floating = ARENA_ARRAY(function->temp, NodeVec, function->blocks.count);
    uint32_t latest = 0;
    VEC_EACH (Node *, each, function->nodes) {
        Node *node = *each;
        if (node->op == IR_PHI || (node->count == 0 && ir_has(node, FLOATS))) {
            node->birth = 0;
        } else if (!ir_has(node, FLOATS)) {
            node->birth = latest = node->birth > latest ? node->birth : latest;
            latest = node == node->block->end ? 0 : latest;
        } else {
            for (uint32_t i = 0; i < node->count; i++)
                if (node->in[i]->block == node->block && node->in[i]->birth > node->birth)
                    node->birth = node->in[i]->birth;
            VEC_PUSH(function->temp, floating[node->block->position], node);
        }
    }
    for (uint32_t i = 0; i < function->blocks.count; i++)
        if (floating[i].count > 1)
            qsort(floating[i].items, floating[i].count, sizeof(Node *), by_birth);
    return floating;
}

void codegen_schedule(IrFunction *function)
{
    const NodeVec *floating = sort_floating(function);
    NodeVec stack = {0};
    function->visit++;
    VEC_EACH (Node *, node, function->nodes)
        if ((*node)->count == 0 && ir_has(*node, FLOATS))
            (*node)->visit = function->visit;

    VEC_EACH (Block *, each, function->blocks) {
        Block *block = *each;
        const NodeVec *waiting = &floating[block->position];
        NodeVec order = {0};
        VEC_RESERVE(function->temp, order, block->body.count + waiting->count);
        uint32_t next = 0;
        VEC_EACH (Node *, pinned, block->body) {
            for (; next < waiting->count && waiting->items[next]->birth < (*pinned)->birth; next++)
                ir_list_with_inputs(function, waiting->items[next], block, &order, &stack);
            ir_list_with_inputs(function, *pinned, block, &order, &stack);
        }
        for (; next < waiting->count; next++)
            ir_list_with_inputs(function, waiting->items[next], block, &order, &stack);
        block->body = order;
    }
}
