/* version.c - take checks out of counted innermost loops.
 *
 * Before the loop, each array's whole range of indices is tested against its written run. If all the tests
 * hold, the loop runs without those checks. If not, a fully checked copy runs, so a trap still comes at its
 * own place, after the same output.
 *
 * A loop that *fills* an array stores to elements outside the run. When it is sure to store them all, and
 * nothing in it can read one early, they are marked written beforehand. */
#include <stddef.h>

#include "jit/ir/audit.h"
#include "jit/ir/passes.h"
#include "jit/ir/range.h"
#include "jit/ir/sweep.h"
#include "jit/ir/two_versions.h"

enum { MAX_BLOCKS = 64, MAX_NODES = 800, MAX_SPANS = 12, FEWEST_ROUNDS = 3, MAX_PREPAID_WORK = 1 << 26 };

/* Accesses of one array whose indices differ only by constants. */
typedef struct {
    Node *array;
    Sweep sweep;
    Node *travel;
    int64_t lowest, highest; /* offsets */
    bool after_test;
    bool fills;         /* its leading offset is stored to in every round, and never loaded first */
    const Node *leader; /* the first check at that offset */
} Span;

typedef struct {
    IrFunction *function;
    const Loop *loop;
    const NodeVec *nodes;
    CountedLoop counted;
    VEC(Span) spans;
    NodeVec removed;
    NodeVec unproved_loads;
    NodeVec prepaid;
    bool runs_to_the_end; /* it has no other exit, no safe point, and no call that looks at arrays */
    TwoVersions *versions;
} Versioner;

static bool is_check(const Node *node)
{
    return node->op == IR_CHECK_LOAD || node->op == IR_CHECK_STORE;
}

static bool is_after_test(const Versioner *versioner, const Node *node)
{
    return block_dominates(versioner->counted.counter.stay, node->block);
}

static bool runs_every_round(const Versioner *versioner, const Node *node)
{
    return block_dominates(node->block, loop_latch(versioner->loop));
}

/* Whether each way on from the block comes to a check like this one before it meets another way. */
static bool every_arm_has(const Block *block, const Node *check)
{
    VEC_EACH (Node *const, node, block->body)
        if ((*node)->op == check->op && (*node)->in[0] == check->in[0] && (*node)->in[1] == check->in[1])
            return true;
    return block->end->op == IR_BRANCH && block->loop == check->block->loop &&
           every_arm_has(block->succs.items[0], check) && every_arm_has(block->succs.items[1], check);
}

/* Either this check or its like in another arm, as in `if (c) a[i] = x; else a[i] = y;`. */
static bool is_checked_every_round(const Versioner *versioner, const Node *check)
{
    return every_arm_has(common_dominator(check->block, loop_latch(versioner->loop)), check);
}

/* The span that an access of `array` belongs to, if any. Its `sweep` has no `first` if it is unknown. */
static Span *find_span(Versioner *versioner, const Node *array, const Node *access, Sweep *sweep)
{
    bool after_test = is_after_test(versioner, access);
    if (!loop_leaves_unchanged(versioner->loop, array) ||
        !sweep_of(&versioner->counted, access->in[1], after_test, sweep)) {
        sweep->first = NULL;
        return NULL;
    }
    VEC_EACH (Span, span, versioner->spans)
        if (span->array == array && span->sweep.first == sweep->first &&
            span->sweep.stride == sweep->stride && span->sweep.spread == sweep->spread &&
            span->after_test == after_test)
            return span;
    return NULL;
}

static Span *covering_span(Versioner *versioner, const Node *array, const Node *access, Sweep *sweep)
{
    uint32_t assumed = versioner->counted.assumptions.count;
    Span *span = find_span(versioner, array, access, sweep);
    if (span != NULL && sweep->offset >= span->lowest && sweep->offset <= span->highest)
        return span;
    versioner->counted.assumptions.count = assumed;
    return NULL;
}

static int64_t leading_offset(const Span *span)
{
    return span->sweep.stride->imm > 0 ? span->highest : span->lowest;
}

/* An access under a condition may be what keeps the index in bounds, so it widens no span. */
static void widen_spans(Versioner *versioner, Node *check)
{
    Sweep sweep;
    Span *span = find_span(versioner, check->in[0], check, &sweep);
    if (span != NULL) {
        span->lowest = sweep.offset < span->lowest ? sweep.offset : span->lowest;
        span->highest = sweep.offset > span->highest ? sweep.offset : span->highest;
    } else if (sweep.first != NULL && versioner->spans.count < MAX_SPANS) {
        bool after_test = is_after_test(versioner, check);
        VEC_PUSH(versioner->function->temp, versioner->spans,
                 (Span){check->in[0], sweep, sweep_travel(&versioner->counted, sweep.stride, after_test),
                        sweep.offset, sweep.offset, after_test, false, NULL});
    }
}

/* Checks come in the order in which they run, so the first decides; but another arm may load first. */
static void note_leading_check(const Versioner *versioner, Span *span, const Node *check)
{
    if (span->leader == NULL) {
        span->leader = check;
        span->fills = check->op == IR_CHECK_STORE && versioner->runs_to_the_end &&
                      is_checked_every_round(versioner, check);
    } else if (check->op == IR_CHECK_LOAD && !runs_every_round(versioner, check) &&
               !block_dominates(span->leader->block, check->block)) {
        span->fills = false;
    }
}

static void remove_covered_checks(Versioner *versioner)
{
    Arena *temp = versioner->function->temp;
    VEC_EACH (Node *const, each, *versioner->nodes) {
        Node *check = *each;
        Sweep sweep;
        Span *span = is_check(check) ? covering_span(versioner, check->in[0], check, &sweep) : NULL;
        if (span == NULL) {
            if (check->op == IR_CHECK_LOAD)
                VEC_PUSH(temp, versioner->unproved_loads, check);
            continue;
        }
        VEC_PUSH(temp, versioner->removed, check);
        bool is_dense = (ir_is(sweep.stride, 1) || ir_is(sweep.stride, -1)) && sweep.spread == NULL;
        if (is_dense && sweep.offset == leading_offset(span))
            note_leading_check(versioner, span, check);
    }
    VEC_EACH (Span, span, versioner->spans)
        VEC_EACH (Node *, load, versioner->unproved_loads)
            span->fills &= !versioner->function->settings->flow->has_views && (*load)->in[0] != span->array &&
                           loop_leaves_unchanged(versioner->loop, (*load)->in[0]);
}

static Node *span_start(const Versioner *versioner, const Span *span, int64_t offset)
{
    return ir_binary_const(versioner->function, IR_ADD, ir_widened(versioner->function, span->sweep.first),
                           offset);
}

static Node *span_end(const Versioner *versioner, const Span *span, int64_t offset)
{
    return ir_binary(versioner->function, IR_ADD, span_start(versioner, span, offset), span->travel);
}

/* Values that fit 32 bits cannot overflow 64. */
static bool rules_out_overflow(Versioner *versioner, const Node *guard)
{
    CountedLoop *counted = &versioner->counted;
    uint32_t assumed = counted->assumptions.count;
    bool after_test = is_after_test(versioner, guard), is_small = true;
    for (int i = 0; i < 2 && is_small; i++) {
        Sweep sweep;
        is_small = range_within(guard->in[i]->range, INT32_MIN, INT32_MAX) ||
                   (sweep_of(counted, guard->in[i], after_test, &sweep) && sweep.spread == NULL &&
                    sweep_assume_narrow(counted, &sweep, after_test));
    }
    if (!is_small)
        counted->assumptions.count = assumed;
    return is_small;
}

static void remove_guard(Versioner *versioner, Node *guard)
{
    CountedLoop *counted = &versioner->counted;
    Test test = test_of(guard);
    Span span = {.after_test = is_after_test(versioner, guard)};
    bool has_fixed_limit = loop_leaves_unchanged(versioner->loop, test.b);
    if (has_fixed_limit && loop_leaves_unchanged(versioner->loop, test.a)) {
        counted_loop_assume(counted, test_negated(test));
    } else if (overflowing_op(test.cond) != IR_NOP) {
        if (!rules_out_overflow(versioner, guard))
            return;
    } else if (test.cond == COND_ABOVE && has_fixed_limit && test.b->range.lo >= 0 &&
               runs_every_round(versioner, guard) &&
               sweep_of(counted, test.a, span.after_test, &span.sweep) && span.sweep.spread == NULL) {
        Node *limit = ir_widened(versioner->function, test.b);
        span.travel = sweep_travel(counted, span.sweep.stride, span.after_test);
        counted_loop_assume(counted,
                            (Test){COND_NOT_ABOVE, span_start(versioner, &span, span.sweep.offset), limit});
        counted_loop_assume(counted,
                            (Test){COND_NOT_ABOVE, span_end(versioner, &span, span.sweep.offset), limit});
    } else {
        return;
    }
    VEC_PUSH(versioner->function->temp, versioner->removed, guard);
}

typedef struct {
    Node *access, *base;
    int64_t offset;
} Address;

/* With the index known not to wrap, what the counter does not account for can be added before the loop. */
static bool address_by_counter(Versioner *versioner, Node *access, Address *address)
{
    IrFunction *function = versioner->function;
    const Induction *counter = &versioner->counted.counter.variable;
    Node *cells = access->in[0], *start = ir_widened(function, counter->start);
    if (cells->op != IR_CELLS || access->in[1] == counter->phi || start->range.hi < 0)
        return false;
    Sweep sweep;
    const Span *span = covering_span(versioner, cells->in[0], access, &sweep);
    if (span == NULL || sweep.spread != NULL ||
        ir_widened(function, sweep.stride) != ir_widened(function, counter->step))
        return false;
    counted_loop_assume(&versioner->counted, ir_test_const(function, COND_GE, counter->start, 0));
    if (counter->step->range.lo < 0)
        counted_loop_assume(
            &versioner->counted,
            ir_test_const(function, COND_GE, ir_binary(function, IR_ADD, start, span->travel), 0));

    unsigned shift = cell_shift(access->variant);
    Node *rest = ir_binary(function, IR_SUB, span_start(versioner, span, 0), start);
    *address =
        (Address){access, ir_binary(function, IR_ADD, cells, ir_binary_const(function, IR_SHL, rest, shift)),
                  sweep.offset * (1 << shift)};
    return true;
}

/* Without records there are no runs, but the addresses still rest on indices that do not wrap. */
static Run read_run(const Versioner *versioner, Block *block, Node *array)
{
    IrFunction *function = versioner->function;
    function->home = block;
    if (!function->settings->records)
        return (Run){ir_const(function, IR_I64, 0), ir_const(function, IR_I64, MAX_ARRAY_LENGTH)};
    return ir_read_run(function, block, array);
}

static Block *require_in_run(Versioner *versioner, Block *block, Run run, Node *one_end, Node *other_end)
{
    Node *ends[] = {one_end, other_end};
    for (int i = 0; i < 1 + (one_end != other_end); i++)
        block = two_versions_require(versioner->versions, block,
                                     ir_test_in_run(versioner->function, run, ends[i]));
    return block;
}

/* Of a span that fills, only the elements behind the first store have to be written already. */
static Block *require_span(Versioner *versioner, Block *block, const Span *span)
{
    IrFunction *function = versioner->function;
    if (span->fills && span->lowest == span->highest)
        return block;
    Run run = read_run(versioner, block, span->array);
    Range stride = span->sweep.stride->range;
    if (span->fills)
        return require_in_run(versioner, block, run,
                              span_start(versioner, span, span->lowest + (stride.lo < 0)),
                              span_start(versioner, span, span->highest - (stride.lo > 0)));
    if (stride.lo < 0 && stride.hi > 0 && (span->lowest != span->highest || span->sweep.spread != NULL))
        block = two_versions_require(versioner->versions, block,
                                     ir_test_const(function, COND_GE, span->travel, 0));
    bool descends = stride.hi <= 0;
    Node *low = (descends ? span_end : span_start)(versioner, span, span->lowest);
    Node *high = (descends ? span_start : span_end)(versioner, span, span->highest);
    if (span->sweep.spread != NULL)
        high = ir_binary(function, IR_ADD, high, ir_widened(function, span->sweep.spread));
    return require_in_run(versioner, block, run, low, high);
}

/* Growing the run at its end is done in line; the runtime sees to anything else. */
static Block *mark_filled(Versioner *versioner, Block *block, const Span *span)
{
    IrFunction *function = versioner->function;
    Run run = read_run(versioner, block, span->array);
    bool descends = span->sweep.stride->imm < 0;
    Node *low = (descends ? span_end : span_start)(versioner, span, leading_offset(span));
    Node *high = (descends ? span_start : span_end)(versioner, span, leading_offset(span));
    Node *limit = ir_unary(function, IR_ZEXT, IR_I64,
                           ir_get(function, block, IR_I32, span->array, offsetof(Array, append_limit)));

    Block *rare = ir_block_new(function), *done = ir_block_new(function);
    rare->cold = true;
    block = ir_leave_if(function, block,
                        (Test){COND_ABOVE, ir_binary(function, IR_SUB, low, run.first), run.ready}, rare);
    block = ir_leave_if(function, block, (Test){COND_NOT_BELOW, high, limit}, rare);
    function->home = block;
    Node *grown = ir_binary_const(function, IR_ADD, ir_binary(function, IR_SUB, high, run.first), 1);
    ir_put(function, block, span->array, offsetof(Array, ready),
           ir_select(function, (Test){COND_GT, grown, run.ready}, grown, run.ready));
    ir_jump(function, block, done);

    Node *marked =
        ir_helper(function, rare, IR_RARE_HELPER, HELPER_MARK_RANGE, 3, (Node *[]){span->array, low, high});
    ir_jump(function,
            two_versions_require(versioner->versions, rare, ir_test_const(function, COND_NE, marked, 0)),
            done);
    return done;
}

/* Every test comes before any marking, so that no test sees an element that is not yet stored. */
static Block *emit_tests(Versioner *versioner, Block *block)
{
    IrFunction *function = versioner->function;
    VEC_EACH (const Test, test, versioner->counted.assumptions)
        block = two_versions_require(versioner->versions, block, *test);
    VEC_EACH (Node *, node, versioner->removed) {
        if ((*node)->op != IR_CHECK_WRITABLE)
            continue;
        Node *kind = ir_unary(function, IR_KIND, IR_I32, (*node)->in[0]);
        block = two_versions_require(versioner->versions, block,
                                     ir_test_const(function, COND_NE, kind, ARRAY_READ_ONLY));
    }
    VEC_EACH (const Span, span, versioner->spans) {
        block = require_span(versioner, block, span);
        for (uint32_t i = 0; span->fills && i < versioner->unproved_loads.count; i++)
            block =
                two_versions_require(versioner->versions, block,
                                     (Test){COND_NE, span->array, versioner->unproved_loads.items[i]->in[0]});
    }
    VEC_EACH (const Span, span, versioner->spans)
        if (span->fills)
            block = mark_filled(versioner, block, span);
    return block;
}

/* Takes the safe points out, if the fuel will last and the loop is too short to keep a stop waiting. Fuel
 * that a step charges for a size comes back through memory, so such a loop is left alone. */
static bool prepay(Versioner *versioner)
{
    IrFunction *function = versioner->function;
    CountedLoop *counted = &versioner->counted;
    NodeVec points = {0};
    VEC_EACH (Node *const, node, *versioner->nodes) {
        if ((*node)->op == IR_SAFE_POINT)
            VEC_PUSH(function->temp, points, *node);
        else if ((*node)->op == IR_HELPER && (*node)->variant != HELPER_PUT_CHAR)
            return false;
    }
    if (points.count == 0)
        return true;
    Node *fuel = points.items[0]->in[0];
    if (fuel->op != IR_PHI || fuel->block != versioner->loop->header)
        return false;
    Node *rounds = counted->last_round;
    if (rounds == NULL)
        rounds =
            ir_binary_const(function, IR_MUL, counted->most_travel,
                            counted->counter.cond == COND_LT || counted->counter.cond == COND_LE ? 1 : -1);
    Node *most_needed =
        ir_binary_const(function, IR_MUL, ir_binary_const(function, IR_ADD, rounds, 2), points.count);
    counted_loop_assume(counted,
                        ir_test_const(function, COND_LT, rounds, MAX_PREPAID_WORK / versioner->nodes->count));
    counted_loop_assume(counted, (Test){COND_GE, fuel->in[loop_entry_index(versioner->loop)], most_needed});
    versioner->prepaid = points;
    return true;
}

static bool runs_to_the_end(const Versioner *versioner)
{
    uint32_t exits = 0;
    VEC_EACH (Node *const, each, *versioner->nodes) {
        const Node *node = *each;
        if ((node->op == IR_HELPER || node->op == IR_RARE_HELPER) &&
            (helper_table[node->variant].properties & HELPER_READS_ARRAYS))
            return false;
        for (uint32_t n = 0; node->op == IR_BRANCH && n < 2; n++)
            exits += node->block->succs.items[n]->loop != versioner->loop;
    }
    return exits == 1 && versioner->function->settings->records;
}

/* A caught trap leaves the arrays to be seen, so then nothing that can trap may cut a fill short. */
static bool may_be_cut_short(const Versioner *versioner)
{
    uint32_t may_trap = 0;
    VEC_EACH (Node *const, node, *versioner->nodes)
        may_trap += (*node)->site != NULL && (*node)->op != IR_SAFE_POINT;
    return versioner->function->settings->flow->module->symbols.count > 0 &&
           may_trap > versioner->removed.count;
}

static void find_removable(Versioner *versioner)
{
    versioner->runs_to_the_end =
        (!versioner->function->settings->flow->stoppable || prepay(versioner)) && runs_to_the_end(versioner);
    VEC_EACH (Node *const, node, *versioner->nodes)
        if (is_check(*node) && is_checked_every_round(versioner, *node))
            widen_spans(versioner, *node);
    remove_covered_checks(versioner);
    VEC_EACH (Node *const, node, *versioner->nodes) {
        if ((*node)->op == IR_GUARD)
            remove_guard(versioner, *node);
        else if ((*node)->op == IR_CHECK_WRITABLE && loop_leaves_unchanged(versioner->loop, (*node)->in[0]))
            VEC_PUSH(versioner->function->temp, versioner->removed, *node);
    }
    if (may_be_cut_short(versioner))
        VEC_EACH (Span, span, versioner->spans)
            span->fills = false;
}

static void remove_checks(TwoVersions *versions)
{
    IrFunction *function = versions->function;
    const NodeVec *nodes = versions->nodes;
    Versioner versioner = {
        .function = function, .loop = versions->loop, .nodes = nodes, .versions = versions};
    ir_work_at(function, versions->before);
    if (!counted_loop_init(&versioner.counted, function, versions->loop) ||
        (versioner.counted.last_round != NULL && versioner.counted.last_round->range.hi < FEWEST_ROUNDS - 1))
        return;
    find_removable(&versioner);
    VEC(Address) addresses = {0};
    VEC_EACH (Node *const, node, *nodes) {
        Address address;
        if (((*node)->op == IR_LOAD || (*node)->op == IR_STORE) &&
            address_by_counter(&versioner, *node, &address))
            VEC_PUSH(function->temp, addresses, address);
    }
    if (function->settings->records ? versioner.removed.count == 0 : addresses.count == 0)
        return;

    two_versions_split(versions);
    versions->tests = emit_tests(&versioner, versions->tests);
    VEC_EACH (Node *, node, versioner.removed)
        ir_eliminate(function, *node);
    VEC_EACH (Node *, point, versioner.prepaid) {
        ir_work_at(function, *point);
        (*point)->replacement = ir_binary_const(function, IR_ADD, (*point)->in[0], -1);
        AUDIT(function, audit_range(function, (*point)->block, (*point)->in[0], (Range){1, INT64_MAX}));
        ir_delete(*point);
    }
    VEC_EACH (const Address, address, addresses) {
        address->access->in[0] = address->base;
        address->access->in[1] = versioner.counted.counter.variable.phi;
        address->access->imm += address->offset;
    }
}

static void version_loop(IrFunction *function, const Loop *loop, NodeVec *nodes, Node **copy_of)
{
    TwoVersions versions = two_versions_of(function, loop, nodes, copy_of);
    if (pass_is_on(function, OSE_PASS_LOADS))
        hoist_loads(&versions);
    remove_checks(&versions);
    two_versions_finish(&versions);
}

static bool is_worth_a_look(const Loop *loop, const NodeVec *nodes)
{
    if (!loop->innermost || loop->header->cold || loop_latch(loop) == NULL || nodes->count > MAX_NODES ||
        loop->end - loop->header->position > MAX_BLOCKS)
        return false;
    bool has_checks = false;
    VEC_EACH (Node *const, node, *nodes) {
        if ((*node)->op == IR_CALL || (*node)->op == IR_HEAVY_CALL || (*node)->block->irreducible)
            return false;
        has_checks |= is_check(*node) || (*node)->op == IR_GUARD;
    }
    return has_checks;
}

bool ir_version_loops(IrFunction *function)
{
    NodeVec *nodes = ir_list_innermost_loops(function);
    bool *chosen = ARENA_ARRAY(function->temp, bool, function->loops.count), any = false;
    for (uint32_t i = 0; i < function->loops.count; i++)
        any |= chosen[i] = is_worth_a_look(function->loops.items[i], &nodes[i]);
    if (!any)
        return false;

    Node **copy_of = ARENA_ARRAY(function->temp, Node *, function->node_count);
    ir_close_loops(function, chosen);
    for (uint32_t i = 0; i < function->loops.count; i++)
        if (chosen[i])
            version_loop(function, function->loops.items[i], &nodes[i], copy_of);
    return true;
}
