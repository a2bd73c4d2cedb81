/* split.c - undo the sharing of values where it costs more than it saves.
 *
 * Sharing moves a value up to where its uses part. It is then computed on paths that have no need of it, as
 * for every case of a switch, and holds a register, often across calls. So the blocks that use it get copies.
 * A value that has left a loop stays where it is. */
#include "jit/codegen/codegen.h"

enum { DEEPEST_COPY = 3 }; /* of an expression, which keeps the pass linear */

typedef struct {
    Node *last_copy;
    uint8_t depth; /* of the copied expressions that it is an input of */
    bool stays;
    bool is_needed_in_place;
    bool is_copied;
} Sharing;

typedef struct {
    IrFunction *function;
    Sharing *sharings; /* by id, for the `count` nodes that are no copies */
    uint32_t count;
} Splitter;

/* A copy of x + constant needs only x, and is worth making even where the value is already at hand. */
static bool is_cheap(const Node *node)
{
    return ir_is_with_const(node, IR_ADD) && node->uses > 1 && node->in[0]->uses > 1;
}

static bool should_copy(const Node *node, const Sharing *sharing)
{
    bool is_arithmetic = node->op >= IR_ADD && node->op <= IR_FNARROW && node->op != IR_HOLD;
    return !sharing->stays && sharing->depth < DEEPEST_COPY &&
           (is_cheap(node) || (is_arithmetic && node->was_moved_up && !sharing->is_needed_in_place));
}

static bool is_kept(const Sharing *sharing)
{
    return !sharing->is_copied || sharing->is_needed_in_place;
}

static void note_uses(Sharing *sharings, const Node *user)
{
    const Sharing *own = &sharings[user->id];
    for (uint32_t i = 0; i < user->count; i++) {
        const Block *use = ir_use_block(user, i), *home = user->in[i]->block;
        Sharing *input = &sharings[user->in[i]->id];
        input->stays |= use->loop != home->loop || (user->op == IR_PHI && block_is_header(user->block));
        input->is_needed_in_place |= use == home && is_kept(own);
        if (own->is_copied && input->depth <= own->depth)
            input->depth = own->depth + 1;
    }
}

static void use_copies(const Splitter *splitter, Node *user)
{
    for (uint32_t i = 0; i < user->count; i++) {
        const Node *shared = user->in[i];
        Block *use = ir_use_block(user, i);
        if (shared->id >= splitter->count || !splitter->sharings[shared->id].is_copied ||
            use == shared->block)
            continue;
        Node *copy = splitter->sharings[shared->id].last_copy;
        if (copy == NULL || !(is_cheap(shared) ? copy->block == use : block_dominates(copy->block, use))) {
            copy = splitter->sharings[shared->id].last_copy = ir_node_copy(splitter->function, shared, use);
            copy->birth = user->birth;
            use_copies(splitter, copy);
        }
        user->in[i] = copy;
    }
}

void codegen_split(IrFunction *function)
{
    Sharing *sharings = ARENA_ARRAY(function->temp, Sharing, function->node_count);
    VEC_EACH (Node *, node, function->nodes)
        if (!ir_has(*node, FLOATS))
            note_uses(sharings, *node);
    for (uint32_t i = function->nodes.count; i-- > 0;) {
        const Node *node = function->nodes.items[i];
        if (!ir_has(node, FLOATS))
            continue;
        sharings[node->id].is_copied = should_copy(node, &sharings[node->id]);
        note_uses(sharings, node);
    }
    Splitter splitter = {function, sharings, function->node_count};
    VEC_EACH (Node *, node, function->nodes)
        if (is_kept(&sharings[(*node)->id]))
            use_copies(&splitter, *node);
}
