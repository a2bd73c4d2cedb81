/* plan.c - lay out a function's control flow before its code is built: choose the calls to inline, and turn
 * each dispatch into a binary search on the label. */
#include "jit/build/builder.h"
#include "osecpu_tools.h"

/* Sizes are in steps. Recursion is unrolled a few levels, which turns most of its calls into jumps. */
enum {
    SMALL_CALLEE = 40,
    CALLEE_IN_LOOP = 250,
    RECURSIVE_CALLEE = 60,
    RECURSION_BUDGET = 160,
    FUNCTION_BUDGET = 1000,
    MAX_INLINE_DEPTH = 6
};

typedef struct {
    Instance *instance;
    Block *entry;
    Block *continuation;
    bool is_hot;
    Region region;
    Block **blocks; /* of the plan, for those of the region */
} Pending;

typedef struct {
    Program *program;
    const Flow *flow;
    Arena *arena;
    Plan plan;
    VEC(Pending) pending;
    int64_t budget, recursion_budget;
} Planner;

static Block *add_part(Planner *planner, PartKind kind, Instance *instance, const FlowBlock *block)
{
    VEC_PUSH(planner->arena, planner->plan.parts,
             (Part){.flow = block, .instance = instance, .kind = (uint8_t)kind});
    return ir_block_new(planner->plan.graph);
}

/* The block of the plan that stands for going to one of the flow's. */
static Block *way_to(Planner *planner, const Pending *pending, uint32_t index)
{
    if (index - pending->region.first < pending->region.count)
        return pending->blocks[index - pending->region.first];
    return add_part(planner, PART_TO_AFAR, pending->instance, &planner->flow->blocks.items[index]);
}

static bool should_inline(Planner *planner, const Instance *caller, const FlowFunction *callee, bool is_hot)
{
    int64_t size = callee->step_count + callee->block_count;
    bool runs_once =
        !is_hot && caller->depth == 0 && caller->function == &planner->flow->functions.items[ROOT_FUNCTION];
    int64_t *budget = callee->recursive ? &planner->recursion_budget : &planner->budget;
    int64_t largest = callee->recursive ? RECURSIVE_CALLEE : is_hot ? CALLEE_IN_LOOP : SMALL_CALLEE;
    if ((planner->program->settings.passes_off & OSE_PASS_INLINE) || runs_once ||
        caller->depth >= MAX_INLINE_DEPTH || size > largest || size > *budget ||
        size > planner->program->inline_budget)
        return false;
    *budget -= size;
    planner->program->inline_budget -= size;
    return true;
}

static void plan_call(Planner *planner, Block *call, Block *continuation, bool is_hot)
{
    Part *part = &planner->plan.parts.items[call->id];
    const Instance *caller = part->instance;
    const FlowFunction *callee = &planner->flow->functions.items[part->flow->target];
    if (!should_inline(planner, caller, callee, is_hot)) {
        ir_link(planner->plan.graph, call, continuation);
        return;
    }
    InlinedCall *record = ARENA_NEW(planner->program->lasting, InlinedCall);
    *record = (InlinedCall){caller->call, (uint32_t)(part->flow - planner->flow->blocks.items)};
    Instance *instance = part->inlined = ARENA_NEW(planner->arena, Instance);
    *instance = (Instance){.function = callee,
                           .caller = caller,
                           .call = record,
                           .continuation = &planner->flow->blocks.items[part->flow->next],
                           .frames_below = caller->frames_below + (caller->function->label != NO_INDEX),
                           .depth = caller->depth + 1};
    VEC_PUSH(planner->arena, planner->pending,
             (Pending){instance,
                       call,
                       continuation,
                       is_hot,
                       {.first = callee->first_block, .count = callee->block_count},
                       NULL});
}

static const FlowBlock nothing_live;

static void plan_search(Planner *planner, const Pending *pending, Block *test, const DispatchCase *cases,
                        uint32_t count)
{
    Part part = planner->plan.parts.items[test->id];
    uint32_t halves[] = {count / 2, count - count / 2};
    planner->plan.parts.items[test->id].label_below = cases[halves[0]].label;
    for (int side = 0; side < 2; cases += halves[side++]) {
        if (halves[side] == 0)
            continue;
        Block *next;
        if (halves[side] > 1) {
            next = add_part(planner, part.kind, part.instance, part.flow);
            plan_search(planner, pending, next, cases, halves[side]);
        } else if (part.kind == PART_ENTRANCE) {
            next = add_part(planner, PART_FROM_AFAR, part.instance, &nothing_live);
            ir_link(planner->plan.graph, next, way_to(planner, pending, cases->block));
        } else {
            next = way_to(planner, pending, cases->block);
        }
        ir_link(planner->plan.graph, test, next);
    }
}

static void plan_entry(Planner *planner, const Pending *pending)
{
    if (pending->region.entrances.count == 0) {
        ir_link(planner->plan.graph, pending->entry, way_to(planner, pending, pending->region.first));
        return;
    }
    Block *test = add_part(planner, PART_ENTRANCE, pending->instance, &nothing_live);
    ir_link(planner->plan.graph, pending->entry, test);
    plan_search(planner, pending, test, pending->region.entrances.items, pending->region.entrances.count);
}

static void plan_instance(Planner *planner, Pending pending)
{
    IrFunction *graph = planner->plan.graph;
    const FlowFunction *function = pending.instance->function;
    uint32_t first = pending.region.first, count = pending.region.count;
    const FlowBlock *flow = &planner->flow->blocks.items[first];
    Block **blocks = pending.blocks = ARENA_ARRAY(planner->arena, Block *, count);
    for (uint32_t i = 0; i < count; i++) {
        blocks[i] = add_part(planner, PART_BLOCK, pending.instance, &flow[i]);
        planner->plan.step_count += flow[i].step_count;
    }
    plan_entry(planner, &pending);

    /* A block is taken to be in a loop when a jump from it, or from below it, goes to it or above. */
    uint32_t loop_top = NO_INDEX;
    for (uint32_t i = count; i-- > 0;) {
        const FlowBlock *block = &flow[i];
        if (block->exit == EXIT_BRANCH) {
            ir_link(graph, blocks[i], way_to(planner, &pending, block->target));
            loop_top = block->target < loop_top ? block->target : loop_top;
        }
        if (block->exit == EXIT_BRANCH || block->exit == EXIT_GOTO) {
            ir_link(graph, blocks[i], way_to(planner, &pending, block->next));
            loop_top = block->next < loop_top ? block->next : loop_top;
        } else if (block->exit == EXIT_CALL) {
            plan_call(planner, blocks[i], way_to(planner, &pending, block->next),
                      pending.is_hot || loop_top <= first + i);
        } else if (block->exit == EXIT_RETURN && pending.continuation != NULL) {
            ir_link(graph, blocks[i], pending.continuation);
        } else if (block->exit == EXIT_DISPATCH) {
            plan_search(planner, &pending, blocks[i], function->cases.items, function->cases.count);
        }
    }
}

Plan plan_region(Program *program, const Regions *regions, uint32_t region, Arena *arena, Arena *temp)
{
    const Flow *flow = program->settings.flow;
    const Region *blocks = &regions->list.items[region];
    Instance *outermost = ARENA_NEW(arena, Instance);
    outermost->function = &flow->functions.items[regions->function];
    Planner planner = {.program = program,
                       .flow = flow,
                       .arena = arena,
                       .plan.graph = ir_function_new(&program->settings, arena, temp, 0),
                       .budget = FUNCTION_BUDGET + blocks->count,
                       .recursion_budget = outermost->function->recursive ? RECURSION_BUDGET : 0};
    VEC_RESERVE(arena, planner.plan.parts, blocks->count + 2);
    VEC_PUSH(arena, planner.plan.parts, (Part){.instance = outermost});
    VEC_PUSH(arena, planner.pending,
             (Pending){outermost, planner.plan.graph->entry, NULL, false, *blocks, NULL});
    for (uint32_t i = 0; i < planner.pending.count; i++)
        plan_instance(&planner, planner.pending.items[i]);
    ir_analyse_blocks(planner.plan.graph);
    return planner.plan;
}
