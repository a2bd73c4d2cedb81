/* cfg.c - the order of blocks, their dominators and their loops.
 *
 * Dominators follow Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm" (2001). Nothing here
 * recurses, since the guest decides how deep the graph is. */
#include "jit/ir/ir.h"

/* Reverse postorder. The last successor is visited last, so that it directly follows its block. */
static void list_reachable(IrFunction *function)
{
    Block **order = ARENA_ARRAY(function->temp, Block *, function->block_count);
    uint32_t depth = 0, first = function->block_count, visit = function->block_visit = ++function->visit;

    /* The stack grows from one end of the array and the result from the other. */
    order[depth++] = function->entry;
    function->entry->visit = visit;
    function->entry->position = 0;
    while (depth > 0) {
        Block *block = order[depth - 1];
        if (block->position == block->succs.count) {
            depth--;
            order[--first] = block;
            continue;
        }
        Block *next = block->succs.items[block->position++];
        if (next->visit != visit) {
            next->visit = visit;
            next->position = 0;
            order[depth++] = next;
        }
    }
    uint32_t count = function->block_count - first;
    function->blocks = (BlockVec){order + first, count, count};
    for (uint32_t i = 0; i < count; i++) {
        Block *block = function->blocks.items[i];
        block->position = i;
        block->idom = NULL;
        block->loop = NULL;
        block->irreducible = false;
    }
}

static bool still_leads_to(const IrFunction *function, const Block *pred, const Block *block)
{
    if (pred->visit != function->block_visit)
        return false;
    VEC_EACH (Block *const, succ, pred->succs)
        if (*succ == block)
            return true;
    return false;
}

static void drop_stale_preds(const IrFunction *function, Block *block)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->preds.count; i++) {
        Block *pred = block->preds.items[i];
        if (!still_leads_to(function, pred, block))
            continue;
        VEC_EACH (Node *, phi, block->phis)
            (*phi)->in[kept] = (*phi)->in[i];
        pred->pred_index = kept;
        block->preds.items[kept++] = pred;
    }
    block->preds.count = kept;
    VEC_EACH (Node *, phi, block->phis) {
        (*phi)->count = kept;
        if (kept == 1 && (*phi)->replacement == NULL)
            (*phi)->replacement = (*phi)->in[0];
    }
}

static Block *meet(Block *a, Block *b)
{
    while (a != b) {
        if (a->position > b->position)
            a = a->idom;
        else
            b = b->idom;
    }
    return a;
}

static void find_dominators(IrFunction *function)
{
    function->entry->idom = function->entry;
    for (bool again = true; again;) {
        bool changed = false, has_cycle = false;
        for (uint32_t i = 1; i < function->blocks.count; i++) {
            Block *block = function->blocks.items[i], *idom = NULL;
            /* Last predecessor first: a long run of early exits then climbs the tree only once. */
            for (uint32_t n = block->preds.count; n-- > 0;) {
                Block *pred = block->preds.items[n];
                has_cycle |= pred->position >= i;
                if (pred->idom != NULL)
                    idom = idom == NULL ? pred : meet(idom, pred);
            }
            changed |= idom != block->idom;
            block->idom = idom;
        }
        again = changed && has_cycle;
    }
}

static void number_dominator_tree(IrFunction *function)
{
    Block **blocks = function->blocks.items;
    uint32_t count = function->blocks.count;
    uint32_t *size = ARENA_ARRAY(function->temp, uint32_t, count);
    for (uint32_t i = count; i-- > 1;)
        size[blocks[i]->idom->position] += ++size[i];

    /* tree_end advances over each child's share, and so ends up past all of them. */
    Block *entry = function->entry;
    entry->tree_first = entry->tree_depth = 0;
    entry->tree_end = 1;
    entry->tree_skip = entry;
    for (uint32_t i = 1; i < count; i++) {
        Block *block = blocks[i], *parent = block->idom, *skip = parent->tree_skip;
        block->tree_first = parent->tree_end;
        block->tree_end = block->tree_first + 1;
        parent->tree_end += size[i];
        block->tree_depth = parent->tree_depth + 1;
        bool doubles =
            parent->tree_depth - skip->tree_depth == skip->tree_depth - skip->tree_skip->tree_depth;
        block->tree_skip = doubles ? skip->tree_skip : parent;
    }
}

Block *common_dominator(Block *a, const Block *b)
{
    while (!block_dominates(a, b))
        a = block_dominates(a->tree_skip, b) ? a->idom : a->tree_skip;
    return a;
}

Block *highest_dominator_from(Block *block, uint32_t position)
{
    while (block->idom->position >= position)
        block = block->tree_skip->position >= position ? block->tree_skip : block->idom;
    return block;
}

/* The outermost loop found so far around `loop`. */
static Loop *outermost(Loop **around, Loop *loop)
{
    while (around[loop->index] != loop) {
        around[loop->index] = around[around[loop->index]->index];
        loop = around[loop->index];
    }
    return loop;
}

static void push_preds(IrFunction *function, BlockVec *work, const Block *block)
{
    VEC_EACH (Block *const, pred, block->preds)
        VEC_PUSH(function->temp, *work, *pred);
}

/* Until the blocks are regrouped, a loop's `end` is its number of blocks. */
static void find_loops(IrFunction *function)
{
    VEC(Loop *) around = {0};
    BlockVec work = {0};
    for (uint32_t i = function->blocks.count; i-- > 0;) {
        Block *header = function->blocks.items[i];
        VEC_EACH (Block *, pred, header->preds)
            if (block_dominates(header, *pred))
                VEC_PUSH(function->temp, work, *pred);
        if (work.count == 0)
            continue;

        Loop *loop = header->loop = ARENA_NEW(function->temp, Loop);
        *loop = (Loop){.header = header, .index = function->loops.count, .end = 1, .innermost = true};
        VEC_PUSH(function->temp, function->loops, loop);
        VEC_PUSH(function->temp, around, loop);
        while (work.count > 0) {
            Block *block = VEC_POP(work);
            Loop *inner = block->loop == NULL ? NULL : outermost(around.items, block->loop);
            if (inner == NULL) {
                block->loop = loop;
                loop->end++;
                push_preds(function, &work, block);
            } else if (inner != loop) {
                around.items[inner->index] = inner->parent = loop;
                loop->end += inner->end;
                loop->innermost = false;
                push_preds(function, &work, inner->header);
            }
        }
    }
}

/* Moves each loop's blocks up to its header, keeping their order. */
static void group_loops(IrFunction *function)
{
    Block **grouped = ARENA_ARRAY(function->temp, Block *, function->blocks.count);
    uint32_t *next_in_loop = ARENA_ARRAY(function->temp, uint32_t, function->loops.count), next_outside = 0;
    VEC_EACH (Block *, each, function->blocks) {
        Block *block = *each;
        Loop *loop = block->loop;
        if (block_is_header(block)) {
            uint32_t *next = loop->parent != NULL ? &next_in_loop[loop->parent->index] : &next_outside;
            next_in_loop[loop->index] = *next;
            loop->end = *next += loop->end;
        }
        block->position = loop != NULL ? next_in_loop[loop->index]++ : next_outside++;
        grouped[block->position] = block;
    }
    function->blocks.items = grouped;
}

void ir_analyse_blocks(IrFunction *function)
{
    arena_rewind(function->temp, (ArenaMark){0});
    function->loops.items = NULL;
    function->loops.count = function->loops.capacity = 0;
    list_reachable(function);
    VEC_EACH (Block *, block, function->blocks)
        drop_stale_preds(function, *block);
    find_dominators(function);
    number_dominator_tree(function);
    find_loops(function);
    if (function->loops.count > 0)
        group_loops(function);
    VEC_EACH (Block *, block, function->blocks)
        VEC_EACH (Block *, pred, (*block)->preds)
            (*block)->irreducible |=
                (*pred)->position >= (*block)->position && !block_dominates(*block, *pred);
}
