/* order.c - find the live nodes, and list them so that each follows its inputs. */
#include "jit/ir/ir.h"

static void mark(IrFunction *function, Node *node, NodeVec *work)
{
    if (node->visit == function->visit)
        return;
    node->visit = function->visit;
    node->uses = 0;
    VEC_PUSH(function->temp, *work, node);
}

/* Returns how many nodes are live. */
static uint32_t mark_live(IrFunction *function, NodeVec *work)
{
    uint32_t count = 0;
    function->visit++;
    VEC_EACH (Block *, block, function->blocks) {
        VEC_EACH (Node *, node, (*block)->body)
            if (ir_has(*node, HAS_EFFECT))
                mark(function, *node, work);
        mark(function, (*block)->end, work);
        for (; work->count > 0; count++) {
            Node *node = VEC_POP(*work);
            for (uint32_t i = 0; i < node->count; i++) {
                if (node->in[i]->replacement != NULL)
                    node->in[i] = ir_current(node->in[i]);
                mark(function, node->in[i], work);
                node->in[i]->uses++;
            }
        }
    }
    return count;
}

static void keep_marked(const IrFunction *function, NodeVec *list)
{
    uint32_t kept = 0;
    VEC_EACH (Node *, node, *list)
        if ((*node)->visit == function->visit)
            list->items[kept++] = *node;
    list->count = kept;
}

static Node *unlisted_input(const IrFunction *function, const Node *node, const Block *block)
{
    for (uint32_t i = 0; i < node->count; i++) {
        Node *input = node->in[i];
        if (input->visit != function->visit && ir_has(input, FLOATS) &&
            (block == NULL || input->block == block))
            return input;
    }
    return NULL;
}

void ir_list_with_inputs(IrFunction *function, Node *root, const Block *block, NodeVec *list, NodeVec *stack)
{
    if (root->visit == function->visit)
        return;
    for (Node *node = root;;) {
        Node *input = unlisted_input(function, node, block);
        if (input != NULL) {
            VEC_PUSH(function->temp, *stack, node);
            node = input;
            continue;
        }
        node->visit = function->visit;
        VEC_PUSH(function->temp, *list, node);
        if (node == root)
            return;
        node = VEC_POP(*stack);
    }
}

static void list_block(IrFunction *function, const Block *block, NodeVec *stack)
{
    VEC_EACH (Node *, phi, block->phis)
        VEC_PUSH(function->temp, function->nodes, *phi);
    VEC_EACH (Node *, node, block->body)
        ir_list_with_inputs(function, *node, NULL, &function->nodes, stack);
    if (block->succs.count == 1) {
        VEC_EACH (Node *, phi, block->succs.items[0]->phis) {
            Node *input = (*phi)->in[block->pred_index];
            if (ir_has(input, FLOATS))
                ir_list_with_inputs(function, input, NULL, &function->nodes, stack);
        }
    }
    ir_list_with_inputs(function, block->end, NULL, &function->nodes, stack);
}

void ir_analyse(IrFunction *function)
{
    ir_analyse_blocks(function);
    NodeVec stack = {0};
    uint32_t count = mark_live(function, &stack);
    VEC_EACH (Block *, block, function->blocks) {
        keep_marked(function, &(*block)->phis);
        keep_marked(function, &(*block)->body);
    }
    function->visit++;
    function->nodes = (NodeVec){0};
    VEC_RESERVE(function->temp, function->nodes, count);
    VEC_EACH (Block *, block, function->blocks)
        list_block(function, *block, &stack);
}
