#include "jit/ir/loop_copy.h"

#include "jit/ir/induction.h"

NodeVec *ir_list_innermost_loops(IrFunction *function)
{
    NodeVec *nodes = ARENA_ARRAY(function->temp, NodeVec, function->loops.count);
    VEC_EACH (Node *, node, function->nodes)
        if ((*node)->block->loop != NULL && (*node)->block->loop->innermost)
            VEC_PUSH(function->temp, nodes[(*node)->block->loop->index], *node);
    return nodes;
}

/* What carries one value of a loop into a block that the loop immediately dominates. */
typedef struct Carrier {
    struct Carrier *next;
    Node *value;
    Node *after; /* a phi, or a copy */
} Carrier;

typedef struct {
    IrFunction *function;
    Carrier **carriers; /* by the value's id */
    VEC(Carrier *) unfilled;
} Closer;

static Node *carried_to(Closer *closer, Node *value, Block *block);

/* Later passes need to see which array an access has, so that is found again from the carried handle. */
static Node *found_again(Closer *closer, const Node *value, Block *block)
{
    Node *copy = ir_node_new(closer->function, value->op, value->type, value->count, value->in);
    copy->block = block;
    copy->variant = value->variant;
    copy->birth = value->birth;
    for (uint32_t i = 0; i < copy->count; i++)
        if (copy->in[i]->block->loop == value->block->loop)
            copy->in[i] = carried_to(closer, copy->in[i], block);
    return copy;
}

/* What stands for a loop's value in a block after the loop. */
static Node *carried_to(Closer *closer, Node *value, Block *block)
{
    const Loop *loop = value->block->loop;
    if (loop_has(loop, block))
        return value;
    Block *top = highest_dominator_from(block, loop->end);
    for (const Carrier *carrier = closer->carriers[value->id]; carrier != NULL; carrier = carrier->next)
        if (carrier->after->block == top)
            return carrier->after;

    Carrier *carrier = ARENA_NEW(closer->function->temp, Carrier);
    *carrier =
        (Carrier){closer->carriers[value->id], value,
                  ir_names_array(value) ? found_again(closer, value, top)
                                        : ir_phi(closer->function, top, value->type, top->preds.count)};
    carrier->after->range = value->range;
    closer->carriers[value->id] = carrier;
    if (carrier->after->op == IR_PHI)
        VEC_PUSH(closer->function->temp, closer->unfilled, carrier);
    return carrier->after;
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
        for (uint32_t i = 0; i < carrier->after->count; i++)
            carrier->after->in[i] = carried_to(&closer, carrier->value, ir_use_block(carrier->after, i));
    }
}

typedef struct {
    IrFunction *function;
    const Loop *loop;
    Block **blocks; /* the copies, by position in the loop */
    Node **nodes;   /* by id */
    bool is_cold;
    bool is_first;
} Copier;

static Block *block_copy(const Copier *copier, const Block *block)
{
    return copier->blocks[block->position - copier->loop->header->position];
}

static Node *node_copy(const Copier *copier, Node *node)
{
    return node->block->loop == copier->loop ? copier->nodes[node->id] : node;
}

/* The exit block had one predecessor. It becomes the merge of every copy's edge. */
static void join_exit(const Copier *copier, Block *from, uint32_t n)
{
    IrFunction *function = copier->function;
    if (copier->is_first)
        ir_split_edge(function, from, n);
    Block *exit = from->succs.items[n]->succs.items[0], *edge = ir_block_new(function);
    edge->cold = copier->is_cold || exit->cold;
    ir_link(function, block_copy(copier, from), edge);
    ir_jump(function, edge, exit);
    VEC_EACH (Node *, each, exit->phis) {
        Node *phi = *each, **inputs = ARENA_ARRAY(function->arena, Node *, phi->count + 1);
        memcpy(inputs, phi->in, phi->count * sizeof(Node *));
        inputs[phi->count++] = node_copy(copier, inputs[0]);
        phi->in = inputs;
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

static void copy_loop(Copier *copier, const NodeVec *nodes, Block *entry)
{
    IrFunction *function = copier->function;
    Node **copy_of = copier->nodes;
    uint32_t first = copier->loop->header->position, count = copier->loop->end - first;
    copier->blocks = ARENA_ARRAY(function->temp, Block *, count);
    for (uint32_t i = 0; i < count; i++) {
        copier->blocks[i] = ir_block_new(function);
        copier->blocks[i]->cold = copier->is_cold || function->blocks.items[first + i]->cold;
    }
    VEC_EACH (Node *const, node, *nodes)
        copy_of[(*node)->id] = ir_node_copy(function, *node, block_copy(copier, (*node)->block));
    VEC_EACH (Node *const, node, *nodes)
        for (uint32_t i = 0; i < (*node)->count; i++)
            copy_of[(*node)->id]->in[i] = node_copy(copier, (*node)->in[i]);
    for (uint32_t i = 0; i < count; i++)
        copy_lists(copier, function->blocks.items[first + i], entry);
    ir_end(function, entry, IR_JUMP, 0, NULL);
    VEC_PUSH(function->arena, entry->succs, copier->blocks[0]);
}

void ir_copy_loop(IrFunction *function, const Loop *loop, const NodeVec *nodes, Block *entry, Node **copy_of)
{
    copy_loop(&(Copier){function, loop, NULL, copy_of, true, true}, nodes, entry);
}

/* Sends the copy's back edge to `next`, which enters the loop itself. */
static void make_single_round(const Copier *copier, Block *next)
{
    const Block *latch = loop_latch(copier->loop);
    uint32_t back = latch->pred_index, entry = 1 - back;
    Block *header = copier->blocks[0];
    block_copy(copier, latch)->succs.count = 0;
    ir_link(copier->function, block_copy(copier, latch), next);
    header->preds.items[0] = header->preds.items[entry];
    header->preds.count = 1;
    VEC_EACH (Node *, phi, copier->loop->header->phis) {
        Node *copy = node_copy(copier, *phi);
        (*phi)->in[entry] = copy->in[back];
        copy->in[0] = copy->in[entry];
        copy->count = 1;
    }
}

void ir_peel_loop(IrFunction *function, const Loop *loop, const NodeVec *nodes, uint32_t rounds,
                  uint32_t births, Node **copy_of)
{
    for (uint32_t round = 0; round < rounds; round++) {
        Copier copier = {function, loop, NULL, copy_of, false, round == 0};
        Block *before = loop_block_before(loop);
        Block *next = ir_detach_successor(function, before);
        copy_loop(&copier, nodes, before);
        make_single_round(&copier, next);
        VEC_EACH (Node *const, node, *nodes)
            if ((*node)->birth + births < function->places.count)
                (*node)->birth += births;
    }
}
