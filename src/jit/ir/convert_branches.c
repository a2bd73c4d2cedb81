/* convert_branches.c - replace a branch that only chooses between cheap values with selects.
 *
 * Both arms are then computed, which is harmless, since they hold floating nodes alone. It wins where the
 * data is unpredictable and loses little elsewhere, so long as the arms are short. */
#include "jit/ir/alias.h"
#include "jit/ir/passes.h"

enum { MAX_SELECTS = 3, MAX_COST = 6 };

typedef struct {
    Block *first;
    Block *last; /* the same, or an empty block that it shares with other tests of one && or || */
    Node *store; /* NULL, or a store that is all it holds */
} Arm;

/* The first arm is taken if the test holds. */
typedef struct {
    Block *block;
    Arm arms[2];
    const Block *merge;
} Choice;

static bool only_jumps(const Block *block)
{
    return block->body.count == 0 && block->phis.count == 0 && block->end->op == IR_JUMP;
}

static Node *last_store(const Block *block)
{
    return block->body.count > 0 && VEC_LAST(block->body)->op == IR_STORE ? VEC_LAST(block->body) : NULL;
}

static Node *only_store(const Block *arm)
{
    return arm->body.count == 1 && arm->end->op == IR_JUMP ? last_store(arm) : NULL;
}

/* An arm that has no store leaves what was stored just before the branch. */
static Node *store_left_by(const Choice *choice, int side)
{
    return choice->arms[side].store != NULL ? choice->arms[side].store : last_store(choice->block);
}

static bool are_alike(const Node *store, const Node *other)
{
    return store != NULL && other != NULL && ir_is_same_cell(store, other) &&
           store->variant == other->variant && store->in[2]->type == other->in[2]->type;
}

static bool stores(const Choice *choice)
{
    return choice->arms[0].store != NULL || choice->arms[1].store != NULL;
}

static Block *next_after(const Arm *arm)
{
    return arm->last->succs.items[0];
}

static bool find_choice(Block *block, Choice *choice)
{
    if (block->end->op != IR_BRANCH)
        return false;
    Arm *arms = choice->arms;
    for (int side = 0; side < 2; side++) {
        Block *first = block->succs.items[side];
        arms[side] = (Arm){first, first, only_store(first)};
        if (arms[side].store == NULL && !only_jumps(first))
            return false;
    }
    for (int side = 0; side < 2; side++) {
        Block *shared = next_after(&arms[side]);
        if (shared != next_after(&arms[!side]) && only_jumps(shared) &&
            shared->succs.items[0] == next_after(&arms[!side]))
            arms[side].last = shared;
    }
    choice->block = block;
    choice->merge = next_after(&arms[0]);
    return choice->merge == next_after(&arms[1]) &&
           (!stores(choice) || are_alike(store_left_by(choice, 0), store_left_by(choice, 1)));
}

bool block_only_chooses(Block *block)
{
    return find_choice(block, &(Choice){0});
}

static Node **phi_input(const Choice *choice, const Node *phi, int side)
{
    return &phi->in[choice->arms[side].last->pred_index];
}

/* Whether it pays */

static bool is_loaded_at(const Node *value, const Node *index)
{
    return value->op == IR_LOAD && value->in[1] == index;
}

static bool is_loop_variable(const Node *node)
{
    return node->op == IR_PHI && block_is_header(node->block);
}

/* The index of the best element so far seldom changes, and a select would make each load wait for the last.
 */
static bool keeps_index_of_best(Test test, const Node *one, const Node *other)
{
    return is_loop_variable(one) && is_loop_variable(other) &&
           ((is_loaded_at(test.a, one) && is_loaded_at(test.b, other)) ||
            (is_loaded_at(test.a, other) && is_loaded_at(test.b, one)));
}

/* x86-64 has no conditional move of floats, but for the lesser or the greater. */
static uint32_t selects_for(Test test, const Node *if_holds, const Node *if_fails)
{
    if (if_holds == if_fails)
        return 0;
    bool suits = type_is_float(if_holds->type)
                     ? picks_extreme(test, if_holds, if_fails)
                     : if_holds->type != IR_VOID && !keeps_index_of_best(test, if_holds, if_fails);
    return suits ? 1 : MAX_SELECTS + 1;
}

static uint32_t cost_of(const Node *node)
{
    if (node->count == 0 || !ir_has(node, FLOATS))
        return 0;
    return node->op == IR_FDIV || node->op == IR_FSQRT || node->op == IR_RESOLVE ? MAX_COST + 1 : 1;
}

static bool pays(const Choice *choice, const uint32_t *block_costs)
{
    Test test = test_of(choice->block->end);
    uint32_t selects = 0, cost = 0;
    if (stores(choice))
        selects += selects_for(test, store_left_by(choice, 0)->in[2], store_left_by(choice, 1)->in[2]);
    VEC_EACH (Node *const, phi, choice->merge->phis)
        selects += selects_for(test, *phi_input(choice, *phi, 0), *phi_input(choice, *phi, 1));
    for (const Arm *arm = choice->arms; arm < choice->arms + 2; arm++)
        cost += block_costs[arm->first->position] +
                (arm->last != arm->first ? block_costs[arm->last->position] : 0);
    return selects <= MAX_SELECTS && selects + cost <= MAX_COST;
}

/* Converting */

/* The store that the kept arm leaves takes the chosen value, and any that it overwrites goes. */
static void merge_stores(IrFunction *function, const Choice *choice, int kept)
{
    Node *store = store_left_by(choice, kept), *other = store_left_by(choice, !kept);
    store->in[2] = ir_select(function, test_of(choice->block->end), store_left_by(choice, 0)->in[2],
                             store_left_by(choice, 1)->in[2]);
    if (other->block == choice->block)
        ir_delete(other);
}

/* Only an arm that shares no block can stay, with the selects as its inputs to the phis. */
static void convert(IrFunction *function, const Choice *choice)
{
    Test test = test_of(choice->block->end);
    int kept = choice->arms[0].last != choice->arms[0].first;
    ir_work_at(function, choice->block->end);
    VEC_EACH (Node *const, phi, choice->merge->phis)
        *phi_input(choice, *phi, kept) =
            ir_select(function, test, *phi_input(choice, *phi, 0), *phi_input(choice, *phi, 1));
    if (stores(choice))
        merge_stores(function, choice, kept);
    ir_settle_branch(choice->block, kept == 0);
}

bool ir_convert_branches(IrFunction *function)
{
    uint32_t *block_costs = ARENA_ARRAY(function->temp, uint32_t, function->blocks.count);
    VEC_EACH (Node *, node, function->nodes)
        block_costs[(*node)->block->position] += cost_of(*node);
    bool changed = false;
    VEC_EACH (Block *, block, function->blocks) {
        Choice choice;
        if (find_choice(*block, &choice) && pays(&choice, block_costs)) {
            convert(function, &choice);
            changed = true;
        }
    }
    return changed;
}
