#include "jit/ir/loop_copy.h"

/* A phi that carries one value of a loop into a block that the loop immediately dominates. */
typedef struct Carrier {
    struct Carrier *next;
    Node *value;
    Node *phi;
} Carrier;

typedef struct {
    IrFunction *function;
    Carrier **carriers; /* by the value's id */
    VEC(Carrier *) unfilled;
} Closer;

/* What stands for a loop's value in a block after the loop. */
static Node *carried_to(Closer *closer, Node *value, Block *block)
{
    const Loop *loop = value->block->loop;
    if (loop_has(loop, block))
        return value;
    Block *top = highest_dominator_from(block, loop->end);
    for (const Carrier *carrier = closer->carriers[value->id]; carrier != NULL; carrier = carrier->next)
        if (carrier->phi->block == top)
            return carrier->phi;

    Carrier *carrier = ARENA_NEW(closer->function->temp, Carrier);
    *carrier = (Carrier){closer->carriers[value->id], value,
                         ir_phi(closer->function, top, value->type, top->preds.count)};
    carrier->phi->range = value->range;
    closer->carriers[value->id] = carrier;
    VEC_PUSH(closer->function->temp, closer->unfilled, carrier);
    return carrier->phi;
}

void ir_close_loops(IrFunction *function, const bool *chosen)
{
    Closer closer = {.function = function,
                     .carriers = ARENA_ARRAY(function->temp, Carrier *, function->node_count)};
    VEC_EACH (Node *, each, function->nodes) {
        Node *user = *each;
        for (uint32_t i = 0; i < user->count; i++) {
            const Loop *loop = user->in[i]->block->loop;
            if (loop != NULL && chosen[loop->index])
                user->in[i] = carried_to(&closer, user->in[i], ir_use_block(user, i));
        }
    }
    while (closer.unfilled.count > 0) {
        const Carrier *carrier = VEC_POP(closer.unfilled);
        for (uint32_t i = 0; i < carrier->phi->count; i++)
            carrier->phi->in[i] = carried_to(&closer, carrier->value, ir_use_block(carrier->phi, i));
    }
}

typedef struct {
    IrFunction *function;
    const Loop *loop;
    Block **blocks; /* the copies, by position in the loop */
    Node **nodes;   /* by id */
} Copier;

static Block *block_copy(const Copier *copier, const Block *block)
{
    return copier->blocks[block->position - copier->loop->header->position];
}

static Node *node_copy(const Copier *copier, Node *node)
{
    return node->block->loop == copier->loop ? copier->nodes[node->id] : node;
}

/* The exit block had one predecessor. It becomes the merge of both copies' edges. */
static void join_exit(const Copier *copier, Block *from, uint32_t n)
{
    IrFunction *function = copier->function;
    Block *exit = from->succs.items[n], *edge = ir_block_new(function);
    ir_split_edge(function, from, n);
    edge->cold = true;
    ir_link(function, block_copy(copier, from), edge);
    ir_jump(function, edge, exit);
    VEC_EACH (Node *, phi, exit->phis) {
        Node *both[] = {(*phi)->in[0], node_copy(copier, (*phi)->in[0])};
        (*phi)->in = arena_copy(function->arena, both, sizeof both);
        (*phi)->count = 2;
    }
}

static void copy_lists(const Copier *copier, Block *block, Block *entry)
{
    Arena *arena = copier->function->arena;
    Block *copy = block_copy(copier, block);
    VEC_EACH (Node *, phi, block->phis)
        VEC_PUSH(arena, copy->phis, node_copy(copier, *phi));
    VEC_EACH (Node *, node, block->body)
        VEC_PUSH(arena, copy->body, node_copy(copier, *node));
    copy->end = node_copy(copier, block->end);
    VEC_EACH (Block *, pred, block->preds)
        VEC_PUSH(arena, copy->preds, (*pred)->loop == copier->loop ? block_copy(copier, *pred) : entry);
    for (uint32_t n = 0; n < block->succs.count; n++) {
        if (block->succs.items[n]->loop == copier->loop)
            VEC_PUSH(arena, copy->succs, block_copy(copier, block->succs.items[n]));
        else
            join_exit(copier, block, n);
    }
}

void ir_copy_loop(IrFunction *function, const Loop *loop, const NodeVec *nodes, Block *entry, Node **copy_of)
{
    uint32_t first = loop->header->position, count = loop->end - first;
    Copier copier = {function, loop, ARENA_ARRAY(function->temp, Block *, count), copy_of};
    for (uint32_t i = 0; i < count; i++) {
        copier.blocks[i] = ir_block_new(function);
        copier.blocks[i]->cold = true;
    }
    VEC_EACH (Node *const, each, *nodes) {
        const Node *node = *each;
        Node *copy = copy_of[node->id] = ir_node_new(function, node->op, node->type, node->count, NULL);
        copy->block = block_copy(&copier, node->block);
        copy->site = node->site;
        copy->imm = node->imm;
        copy->range = node->range;
        copy->birth = node->birth;
        copy->variant = node->variant;
    }
    VEC_EACH (Node *const, node, *nodes)
        for (uint32_t i = 0; i < (*node)->count; i++)
            copy_of[(*node)->id]->in[i] = node_copy(&copier, (*node)->in[i]);
    for (uint32_t i = 0; i < count; i++)
        copy_lists(&copier, function->blocks.items[first + i], entry);
    ir_end(function, entry, IR_JUMP, 0, NULL);
    VEC_PUSH(function->arena, entry->succs, copier.blocks[0]);
}
