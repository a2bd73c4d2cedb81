/* split.c - give each block that uses x + constant its own copy.
 *
 * Sharing moves such a value up to where its uses part, and it then holds a register, often across calls, to
 * save one instruction. Copies made at the uses need only x. A value that has left a loop stays where it is.
 */
#include "jit/codegen/codegen.h"

static bool is_cheap(const Node *node)
{
    return ir_is_with_const(node, IR_ADD) && node->uses > 1 && node->in[0]->uses > 1;
}

void codegen_split(IrFunction *function)
{
    bool *stays = ARENA_ARRAY(function->temp, bool, function->node_count);
    Node **last_copy = ARENA_ARRAY(function->temp, Node *, function->node_count);
    VEC_EACH (Node *, each, function->nodes) {
        const Node *user = *each;
        for (uint32_t i = 0; i < user->count; i++) {
            const Block *use = ir_use_block(user, i);
            const Node *input = user->in[i];
            stays[input->id] |=
                use->loop != input->block->loop || (user->op == IR_PHI && block_is_header(user->block));
        }
    }
    VEC_EACH (Node *, each, function->nodes) {
        Node *user = *each;
        for (uint32_t i = 0; i < user->count; i++) {
            Node *shared = user->in[i], **copy = &last_copy[shared->id];
            Block *use = ir_use_block(user, i);
            if (!is_cheap(shared) || stays[shared->id] || use == shared->block)
                continue;
            if (*copy == NULL || (*copy)->block != use) {
                *copy = ir_node_new(function, IR_ADD, shared->type, 2, shared->in);
                (*copy)->block = use;
                (*copy)->birth = user->birth;
                (*copy)->range = shared->range;
            }
            user->in[i] = *copy;
        }
    }
}
