/* reuse_loads.c - an element or jump label that has just been loaded or stored is not loaded again.
 *
 * Each block knows the last few accesses whose values still stand on every path to it. A loop starts afresh.
 * Nodes are folded on the way, so that a[i][j] is seen to repeat once a[i] is. */
#include "jit/ir/alias.h"
#include "jit/ir/passes.h"

enum { REMEMBERED = 16 };

typedef struct {
    Node *accesses[REMEMBERED]; /* the newest last */
    uint32_t count;
} Standing;

static void keep_common(Standing *standing, const Standing *other)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < standing->count; i++)
        for (uint32_t j = 0; j < other->count; j++)
            if (standing->accesses[i] == other->accesses[j])
                standing->accesses[kept++] = standing->accesses[i];
    standing->count = kept;
}

static void enter(Standing *standing, const Block *block, const Standing *const *at_end)
{
    standing->count = 0;
    if (block->preds.count == 0 || block_is_header(block) || block->irreducible)
        return;
    VEC_EACH (Block *const, pred, block->preds)
        if (at_end[(*pred)->position] == NULL)
            return;
    *standing = *at_end[block->preds.items[0]->position];
    for (uint32_t i = 1; i < block->preds.count; i++)
        keep_common(standing, at_end[block->preds.items[i]->position]);
}

static void remember(Standing *standing, Node *access)
{
    if (standing->count == REMEMBERED)
        memmove(standing->accesses, standing->accesses + 1, --standing->count * sizeof(Node *));
    standing->accesses[standing->count++] = access;
}

static void forget_overwritten(const IrFunction *function, Standing *standing, const Node *node)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < standing->count; i++)
        if (!ir_may_overwrite(function, node, standing->accesses[i]))
            standing->accesses[kept++] = standing->accesses[i];
    standing->count = kept;
}

/* A narrow cell would not give back all that was stored. */
static Node *known_value(const Standing *standing, const Node *load)
{
    for (uint32_t i = standing->count; i-- > 0;) {
        Node *access = standing->accesses[i];
        if (ir_is_same_cell(access, load) && (access->op == IR_LOAD || access->variant >= CELL_32))
            return access->op == IR_LOAD ? access : access->in[2];
    }
    return NULL;
}

/* Returns whether the node was a load that is not needed. */
static bool visit(IrFunction *function, Standing *standing, Node *node)
{
    if (ir_has(node, HAS_EFFECT))
        forget_overwritten(function, standing, node);
    if (ir_array_accessed(node) == NULL && !ir_accesses_jump_label(node))
        return false;
    if (node->op == IR_LOAD)
        node->replacement = known_value(standing, node);
    if (node->replacement == NULL)
        remember(standing, node);
    return node->replacement != NULL;
}

bool ir_reuse_loads(IrFunction *function)
{
    const Standing **at_end = ARENA_ARRAY(function->temp, const Standing *, function->blocks.count);
    Node **node = function->nodes.items;
    Standing standing;
    bool changed = false;
    VEC_EACH (Block *, block, function->blocks) {
        enter(&standing, *block, at_end);
        do {
            if (changed && (*node)->op != IR_PHI)
                ir_follow_replacements(function, *node);
            changed |= visit(function, &standing, *node);
        } while (*node++ != (*block)->end);
        if (standing.count > 0)
            at_end[(*block)->position] = arena_copy(function->temp, &standing, sizeof standing);
    }
    return changed;
}
