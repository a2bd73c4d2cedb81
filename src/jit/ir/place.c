/* place.c - give each floating node a block (global code motion).
 *
 * A node stays where the program computed it, if that serves all its uses; it then leaves each loop that
 * defines none of its inputs. */
#include "jit/ir/passes.h"

/* Beyond these, hoisting would only fill the frame and slow the allocator. */
enum { MAX_HOISTED_PER_LOOP = 64, MAX_LOOPS_LEFT = 8 };

typedef struct {
    Block *early; /* the last block that defines one of its inputs */
    Block *late;  /* the last block that dominates its uses */
} Window;

static void note_uses(Window *windows, const Node *user)
{
    for (uint32_t i = 0; i < user->count; i++) {
        Block **late = &windows[user->in[i]->id].late, *use = ir_use_block(user, i);
        if (user->in[i]->count > 0 && ir_has(user->in[i], FLOATS))
            *late = *late == NULL ? use : common_dominator(*late, use);
    }
}

static Block *choose_block(const IrFunction *function, Node *node, Window window, uint32_t *hoisted)
{
    Block *block = node->block;
    while (block->merged_into != NULL)
        block = block->merged_into;
    bool serves_all = block->visit == function->block_visit && block_dominates(block, window.late);
    node->was_moved_up |= !serves_all;
    if (!serves_all || !block_dominates(window.early, block) ||
        (window.late->cold && window.late->loop == block->loop))
        block = window.late;

    for (int left = 0; left < MAX_LOOPS_LEFT && block->loop != NULL && pass_is_on(function, OSE_PASS_HOIST);
         left++) {
        Block *before = block->loop->header->idom;
        if (!block_dominates(window.early, before) || hoisted[block->loop->index]++ >= MAX_HOISTED_PER_LOOP)
            break;
        block = before;
    }
    return block;
}

void ir_place(IrFunction *function)
{
    Window *windows = ARENA_ARRAY(function->temp, Window, function->node_count);
    uint32_t *hoisted = ARENA_ARRAY(function->temp, uint32_t, function->loops.count);
    VEC_EACH (Node *, each, function->nodes) {
        const Node *node = *each;
        Block *early = ir_has(node, FLOATS) ? function->entry : node->block;
        for (uint32_t i = 0; i < node->count && ir_has(node, FLOATS); i++)
            if (windows[node->in[i]->id].early->position > early->position)
                early = windows[node->in[i]->id].early;
        windows[node->id].early = early;
        if (!ir_has(node, FLOATS))
            note_uses(windows, node);
    }
    for (uint32_t i = function->nodes.count; i-- > 0;) {
        Node *node = function->nodes.items[i];
        if (!ir_has(node, FLOATS))
            continue;
        node->block =
            node->count == 0 ? function->entry : choose_block(function, node, windows[node->id], hoisted);
        note_uses(windows, node);
    }
}
