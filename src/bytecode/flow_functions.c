/* flow_functions.c - decide which called code is a native function, and copy pieces into functions.
 *
 * A callee is native when every path through it agrees about its frame and stack arrays, it never looks at
 * P30, it leaves only by returning through the P30 that it was given, and its own callees are native. Its
 * calls must be made inside its frame, so that the limit on frames also bounds the native stack. */
#include <stdlib.h>

#include "bytecode/flow_builder.h"

/* Shared code is copied; past this multiple of the program's size, the remaining callees are not native. */
enum { COPY_BUDGET = 4, COPY_ALLOWANCE = 4096, MAX_ENTRY_SIZE = MAX_INSTRUCTIONS };

/* Snapshots depend on these, as on all that places safe points. */
enum { MUCH_WORK = 256, BRIEF_DEPTH = 32 };

typedef struct {
    const Instr *frame; /* the open ENTER */
    uint32_t stack_arrays;
    bool can_return; /* P30 is the caller's */
} PathState;

typedef struct {
    uint32_t label;
    IndexVec members; /* pieces, the entry first */
    IndexVec callers;
    uint32_t function; /* 0 until a call of it is copied */
    uint32_t work;     /* see work_of; 0 until it is asked for */
    bool native;
} Callee;

typedef struct {
    FlowBuilder *builder;
    const Piece *pieces;
    VEC(Callee) callees;
    uint32_t *callee_of_label; /* 0 for none */
    uint32_t *visit;           /* the last walk that met each piece */
    uint32_t walk;
    PathState *state;
    uint32_t *block_of_piece;
    int64_t budget;
    uint64_t entry_size;
    IndexVec to_copy; /* callees, in order of function */
} Recovery;

/* Callee 0 stands for whichever escaping label a pointer holds. */
enum { ANY_CALLEE = 0 };

static uint32_t callee_of(const Recovery *recovery, const Piece *call)
{
    return call->exit == PIECE_POINTER_CALL ? ANY_CALLEE : recovery->callee_of_label[call->label];
}

static bool is_call(const Piece *piece)
{
    return piece->exit == PIECE_CALL || piece->exit == PIECE_POINTER_CALL;
}

static bool same_frame(const Instr *a, const Instr *b)
{
    return a->a == b->a && a->b == b->b && a->d == b->d && a->bit == b->bit && a->bit2 == b->bit2;
}

static bool follow_step(PathState *state, const Instr *step)
{
    switch (step->op) {
    case OP_ENTER:
        /* Limbs above the first never leave the Machine, so only an explicit frame can keep them. */
        if (!state->can_return || state->stack_arrays > 0 || step->bit > LIMB_WIDTH)
            return false;
        *state = (PathState){.frame = step};
        return true;
    case OP_LEAVE:
        if (state->frame == NULL || !same_frame(state->frame, step) || state->stack_arrays > 0)
            return false;
        *state = (PathState){.can_return = true};
        return true;
    case OP_TALLOC: state->stack_arrays++; break;
    case OP_TFREE:
        if (state->stack_arrays-- == 0)
            return false;
        break;
    default: break;
    }
    if (step_writes(step).p & BIT(REG_RETURN))
        state->can_return = false;
    return !(step_reads(step).p & BIT(REG_RETURN));
}

/* Adds a piece to the current walk; false if it is already there. */
static bool add_member(Recovery *recovery, IndexVec *members, uint32_t piece)
{
    if (recovery->visit[piece] == recovery->walk)
        return false;
    recovery->visit[piece] = recovery->walk;
    VEC_PUSH(recovery->builder->scratch, *members, piece);
    return true;
}

static bool reach(Recovery *recovery, Callee *callee, uint32_t piece, PathState state)
{
    PathState *known = &recovery->state[piece];
    if (add_member(recovery, &callee->members, piece))
        *known = state;
    return known->frame == state.frame && known->stack_arrays == state.stack_arrays &&
           known->can_return == state.can_return;
}

static bool follow_exit(Recovery *recovery, uint32_t index, const Piece *piece, PathState state)
{
    Callee *callee = &recovery->callees.items[index];
    switch (piece->exit) {
    case PIECE_END: return true;
    case PIECE_XRET: return false;
    case PIECE_POINTER_JUMP: return piece->reg == REG_RETURN && state.can_return && state.stack_arrays == 0;
    case PIECE_GOTO: return reach(recovery, callee, piece->next, state);
    case PIECE_BRANCH:
        return reach(recovery, callee, piece->next, state) && reach(recovery, callee, piece->target, state);
    default:
        VEC_PUSH(recovery->builder->scratch, recovery->callees.items[callee_of(recovery, piece)].callers,
                 index);
        return state.frame != NULL && reach(recovery, callee, piece->next, state);
    }
}

static bool behaves(Recovery *recovery, uint32_t index)
{
    Callee *callee = &recovery->callees.items[index];
    recovery->walk++;
    reach(recovery, callee, recovery->builder->piece_of_label[callee->label],
          (PathState){.can_return = true});
    for (uint32_t i = 0; i < callee->members.count; i++) {
        const Piece *piece = &recovery->pieces[callee->members.items[i]];
        PathState state = recovery->state[callee->members.items[i]];
        if ((recovery->budget -= piece->step_count + 1) < 0)
            return false;
        for (uint32_t at = 0; at < piece->step_count; at++)
            if (!follow_step(&state, &piece->steps[at]))
                return false;
        if (!follow_exit(recovery, index, piece, state))
            return false;
    }
    return true;
}

static Callee *add_callee(Recovery *recovery, uint32_t label)
{
    if (recovery->callee_of_label[label] == 0) {
        recovery->callee_of_label[label] = recovery->callees.count;
        VEC_PUSH(recovery->builder->scratch, recovery->callees, (Callee){.label = label});
    }
    return &recovery->callees.items[recovery->callee_of_label[label]];
}

static void list_callees(Recovery *recovery)
{
    FlowBuilder *builder = recovery->builder;
    VEC_PUSH(builder->scratch, recovery->callees, (Callee){.label = NO_INDEX});
    bool calls_pointers = false;
    VEC_EACH (const Piece, piece, builder->pieces) {
        recovery->budget += COPY_BUDGET * (piece->step_count + 1);
        calls_pointers |= piece->exit == PIECE_POINTER_CALL;
        if (piece->exit == PIECE_CALL)
            add_callee(recovery, piece->label);
    }
    for (uint32_t i = 0; calls_pointers && i < builder->escaping.count; i++) {
        Callee *callee = add_callee(recovery, builder->escaping.items[i]);
        VEC_PUSH(builder->scratch, callee->callers, ANY_CALLEE);
    }
}

static void find_native_callees(Recovery *recovery)
{
    Arena *scratch = recovery->builder->scratch;
    Callee *callees = recovery->callees.items;
    IndexVec failed = {0};
    for (uint32_t i = 0; i < recovery->callees.count; i++) {
        callees[i].native = i == ANY_CALLEE || behaves(recovery, i);
        if (!callees[i].native)
            VEC_PUSH(scratch, failed, i);
    }
    while (failed.count > 0) {
        const Callee *callee = &callees[VEC_POP(failed)];
        VEC_EACH (const uint32_t, caller, callee->callers) {
            if (callees[*caller].native)
                VEC_PUSH(scratch, failed, *caller);
            callees[*caller].native = false;
        }
    }
}

static bool is_native_call(const Recovery *recovery, const Piece *piece)
{
    return is_call(piece) && recovery->callees.items[callee_of(recovery, piece)].native;
}

static bool dispatches(const Recovery *recovery, const Piece *piece)
{
    return piece->exit == PIECE_POINTER_JUMP ||
           (piece->exit == PIECE_POINTER_CALL && !is_native_call(recovery, piece));
}

/* Lists an entry's pieces and, if it jumps through a pointer, marks the labels that it may go to. */
static IndexVec walk_entry(Recovery *recovery, uint32_t start, IndexVec *cases)
{
    FlowBuilder *builder = recovery->builder;
    IndexVec members = {0}, labels = {0};
    bool has_dispatch = false;
    recovery->walk++;
    add_member(recovery, &members, start);
    for (uint32_t i = 0; i < members.count; i++) {
        const Piece *piece = &recovery->pieces[members.items[i]];
        for (uint32_t at = 0; at < piece->step_count; at++)
            if (step_loads_code_label(builder->flow->module, &piece->steps[at]))
                VEC_PUSH(builder->scratch, labels, piece->steps[at].aux);

        bool native = is_native_call(recovery, piece);
        if (native || piece->exit == PIECE_GOTO || piece->exit == PIECE_BRANCH)
            add_member(recovery, &members, piece->next);
        if (piece->exit == PIECE_BRANCH || (piece->exit == PIECE_CALL && !native))
            add_member(recovery, &members, piece->target);
        if (!has_dispatch && dispatches(recovery, piece)) {
            has_dispatch = true;
            VEC_EACH (const uint32_t, label, builder->escaping)
                VEC_PUSH(builder->scratch, labels, *label);
            VEC_EACH (const uint32_t, label, builder->stored_returns)
                VEC_PUSH(builder->scratch, labels, *label);
        }
        while (has_dispatch && labels.count > 0) {
            uint32_t label = VEC_POP(labels);
            VEC_PUSH(builder->scratch, *cases, label);
            add_member(recovery, &members, builder->piece_of_label[label]);
        }
    }
    return members;
}

static uint32_t function_of(Recovery *recovery, uint32_t index)
{
    Callee *callee = &recovery->callees.items[index];
    if (callee->function == 0) {
        VEC_PUSH(recovery->builder->scratch, recovery->to_copy, index);
        callee->function = recovery->builder->exports.count + recovery->to_copy.count;
    }
    return callee->function;
}

static void add_block(Recovery *recovery, FlowBlock block)
{
    Flow *flow = recovery->builder->flow;
    static const Instr no_steps[1]; /* C lets nothing be added to NULL, not even 0 */
    block.function = flow->functions.count - 1;
    if (block.steps == NULL)
        block.steps = no_steps;
    VEC_PUSH(recovery->builder->arena, flow->blocks, block);
    VEC_LAST(flow->functions).block_count++;
    VEC_LAST(flow->functions).step_count += block.step_count;
}

static void append_aim(FlowBuilder *builder, FlowBlock *block, const Piece *piece)
{
    Instr *steps = ARENA_ARRAY(builder->arena, Instr, block->step_count + 1);
    if (block->step_count > 0)
        memcpy(steps, block->steps, block->step_count * sizeof *steps);
    steps[block->step_count++] = (Instr){.op = STEP_AIM,
                                         .a = piece->reg,
                                         .type = builder->may_hold_api >> piece->reg & 1,
                                         .line = piece->line};
    block->steps = steps;
}

/* Whether a direct jump from a piece to `target`, or a call that is not native, takes a safe point. */
static bool pauses_before(const Recovery *recovery, const Piece *piece, uint32_t target)
{
    return recovery->builder->flow->stoppable &&
           (&recovery->pieces[target] <= piece || piece->exit == PIECE_CALL);
}

/* The steps in a native callee, with those of each call that it makes; MUCH_WORK if that is more. */
static uint32_t work_of(const Recovery *recovery, const Piece *call, uint32_t depth)
{
    Callee *callee = &recovery->callees.items[callee_of(recovery, call)];
    if (call->exit == PIECE_POINTER_CALL || depth > BRIEF_DEPTH)
        return MUCH_WORK;
    if (callee->work == 0) {
        uint32_t work = 0;
        callee->work = MUCH_WORK; /* for a call of itself */
        for (uint32_t i = 0; i < callee->members.count && work < MUCH_WORK; i++) {
            const Piece *piece = &recovery->pieces[callee->members.items[i]];
            work += 1 + piece->step_count + (is_call(piece) ? work_of(recovery, piece, depth + 1) : 0);
        }
        callee->work = work < MUCH_WORK ? work : MUCH_WORK;
    }
    return callee->work;
}

/* A native call needs no safe point if it does little outside its own loops, and returns forwards. But a
 * stop that an interrupt has put off must find one in the handler. */
static bool pauses_before_call(const Recovery *recovery, const Piece *call)
{
    const Flow *flow = recovery->builder->flow;
    return flow->stoppable && (flow->sets_handlers || &recovery->pieces[call->next] <= call ||
                               work_of(recovery, call, 0) == MUCH_WORK);
}

/* Blocks that go between the one being made and those of other pieces. */
typedef struct {
    FlowBlock items[4];
    uint32_t count;
    uint32_t first; /* the index that the first will have */
} BlockSeries;

static uint32_t add_safe_point(Recovery *recovery, BlockSeries *series, const Piece *piece, uint32_t next)
{
    Instr step = {.op = STEP_SAFE_POINT, .line = piece->line};
    series->items[series->count] =
        (FlowBlock){.steps = arena_copy(recovery->builder->arena, &step, sizeof step),
                    .step_count = 1,
                    .next = next,
                    .line = piece->line};
    return series->first + series->count++;
}

static uint32_t way_to(Recovery *recovery, BlockSeries *series, const Piece *piece, uint32_t target)
{
    uint32_t block = recovery->block_of_piece[target];
    return pauses_before(recovery, piece, target) ? add_safe_point(recovery, series, piece, block) : block;
}

/* The safe point comes before the pointer is aimed, so that nothing but registers lasts across it. */
static FlowBlock *after_safe_point(Recovery *recovery, BlockSeries *series, const Piece *piece)
{
    series->items[0].next = add_safe_point(recovery, series, piece, series->first + series->count + 1);
    series->items[series->count] = (FlowBlock){.line = piece->line};
    return &series->items[series->count++];
}

static void make_call(Recovery *recovery, BlockSeries *series, const Piece *piece, bool is_entry)
{
    const Instr *link = &piece->steps[--series->items[0].step_count];
    FlowBlock *call =
        pauses_before_call(recovery, piece) ? after_safe_point(recovery, series, piece) : series->items;
    if (piece->exit == PIECE_POINTER_CALL)
        append_aim(recovery->builder, call, piece);
    call->exit = EXIT_CALL;
    call->target = function_of(recovery, callee_of(recovery, piece));
    call->next = recovery->block_of_piece[piece->next];
    /* Only an entry can look at P30 afterwards. */
    if (is_entry) {
        series->items[series->count] =
            (FlowBlock){.steps = link, .step_count = 1, .next = call->next, .line = piece->line};
        call->next = series->first + series->count++;
    }
}

/* `dispatch` is an entry's dispatch block, and NO_INDEX in a native function. */
static void copy_piece(Recovery *recovery, const Piece *piece, uint32_t dispatch)
{
    const Flow *flow = recovery->builder->flow;
    BlockSeries series = {{{.steps = piece->steps, .step_count = piece->step_count, .line = piece->line}},
                          1,
                          flow->blocks.count};
    FlowBlock *block = series.items;
    if (is_native_call(recovery, piece)) {
        make_call(recovery, &series, piece, dispatch != NO_INDEX);
    } else if (dispatches(recovery, piece) && dispatch != NO_INDEX) {
        block = flow->stoppable ? after_safe_point(recovery, &series, piece) : block;
        block->next = dispatch;
        append_aim(recovery->builder, block, piece);
    } else if (dispatches(recovery, piece) ||
               (piece->exit == PIECE_XRET && flow->functions.count > ROOT_FUNCTION + 1)) {
        block->step_count -= piece->exit == PIECE_XRET;
        block->exit = EXIT_RETURN;
    } else if (piece->exit == PIECE_END || piece->exit == PIECE_XRET) {
        block->exit = EXIT_END;
    } else if (piece->exit == PIECE_BRANCH) {
        block->exit = EXIT_BRANCH;
        block->reg = piece->reg;
        block->target = way_to(recovery, &series, piece, piece->target);
        block->next = way_to(recovery, &series, piece, piece->next);
    } else {
        block->next =
            way_to(recovery, &series, piece, piece->exit == PIECE_CALL ? piece->target : piece->next);
    }
    for (uint32_t i = 0; i < series.count; i++) {
        series.items[i].position = piece->position;
        add_block(recovery, series.items[i]);
    }
}

/* How many blocks copy_piece makes. */
static uint32_t blocks_for(const Recovery *recovery, const Piece *piece, bool is_entry)
{
    bool stoppable = recovery->builder->flow->stoppable;
    if (is_native_call(recovery, piece))
        return 1 + 2 * pauses_before_call(recovery, piece) + is_entry;
    if (dispatches(recovery, piece))
        return 1 + 2 * (stoppable && is_entry);
    if (piece->exit == PIECE_END || piece->exit == PIECE_XRET)
        return 1;
    return 1 + (piece->exit != PIECE_GOTO && pauses_before(recovery, piece, piece->target)) +
           (piece->exit != PIECE_CALL && pauses_before(recovery, piece, piece->next));
}

static int by_value(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static void start_function(Recovery *recovery, uint32_t label)
{
    Flow *flow = recovery->builder->flow;
    VEC_PUSH(recovery->builder->arena, flow->functions,
             (FlowFunction){.first_block = flow->blocks.count, .label = label});
}

static void copy_members(Recovery *recovery, IndexVec members, bool is_entry)
{
    Flow *flow = recovery->builder->flow;
    if (members.count > 1)
        qsort(members.items + 1, members.count - 1, sizeof *members.items, by_value);
    uint32_t next_block = flow->blocks.count;
    VEC_EACH (const uint32_t, piece, members) {
        recovery->block_of_piece[*piece] = next_block;
        next_block += blocks_for(recovery, &recovery->pieces[*piece], is_entry);
    }
    VEC_EACH (const uint32_t, piece, members)
        copy_piece(recovery, &recovery->pieces[*piece], is_entry ? next_block : NO_INDEX);
}

/* With no case to go to, the STEP_AIM before a dispatch always traps. */
static void add_dispatch(Recovery *recovery)
{
    bool has_cases = VEC_LAST(recovery->builder->flow->functions).cases.count > 0;
    add_block(recovery, (FlowBlock){.exit = has_cases ? EXIT_DISPATCH : EXIT_END});
}

/* Each entry has its own copy of the code that is not native, so many exports that share much are refused. */
static void copy_entry(Recovery *recovery, uint32_t start)
{
    FlowBuilder *builder = recovery->builder;
    Flow *flow = builder->flow;
    IndexVec labels = {0};
    start_function(recovery, NO_INDEX);
    copy_members(recovery, walk_entry(recovery, start, &labels), true);
    FlowFunction *function = &VEC_LAST(flow->functions);
    function->is_entry = true;
    if (labels.count > 1)
        qsort(labels.items, labels.count, sizeof *labels.items, by_value);
    VEC_EACH (const uint32_t, label, labels)
        if (function->cases.count == 0 || VEC_LAST(function->cases).label != *label)
            VEC_PUSH(builder->arena, function->cases,
                     (DispatchCase){*label, recovery->block_of_piece[builder->piece_of_label[*label]]});
    add_dispatch(recovery);
    recovery->entry_size += function->step_count + function->block_count;
    if (recovery->entry_size > MAX_ENTRY_SIZE && flow->functions.count > ROOT_FUNCTION + 1)
        task_refuse(builder->scratch->task,
                    "%s: error: the exports reach more than %d instructions, counted once for each, that are "
                    "not in well-formed functions",
                    flow->module->name, MAX_ENTRY_SIZE);
}

/* The blocks are the dispatch, a call for each escaping label, and the return. */
static void make_any_callee(Recovery *recovery)
{
    FlowBuilder *builder = recovery->builder;
    Flow *flow = builder->flow;
    uint32_t first_call = flow->blocks.count + 1, count = builder->escaping.count;
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(builder->arena, VEC_LAST(flow->functions).cases,
                 (DispatchCase){builder->escaping.items[i], first_call + i});
    add_dispatch(recovery);
    VEC_EACH (const uint32_t, label, builder->escaping) {
        uint32_t callee = function_of(recovery, recovery->callee_of_label[*label]);
        add_block(recovery, (FlowBlock){.exit = EXIT_CALL,
                                        .target = callee,
                                        .next = first_call + count,
                                        .position = flow->module->labels.items[*label].instr});
    }
    add_block(recovery, (FlowBlock){.exit = EXIT_RETURN});
}

static bool sets_handlers(const FlowBuilder *builder)
{
    VEC_EACH (const Piece, piece, builder->pieces)
        for (uint32_t n = 0; n < piece->step_count; n++)
            if (piece->steps[n].op == STEP_API && piece->steps[n].imm == API_SET_HANDLER)
                return true;
    return false;
}

void flow_make_functions(FlowBuilder *builder, bool recover)
{
    uint32_t count = builder->pieces.count;
    Recovery recovery = {
        .builder = builder,
        .pieces = builder->pieces.items,
        .callee_of_label = ARENA_ARRAY(builder->scratch, uint32_t, builder->flow->module->labels.count),
        .visit = ARENA_ARRAY(builder->scratch, uint32_t, count),
        .state = ARENA_ARRAY(builder->scratch, PathState, count),
        .block_of_piece = ARENA_ARRAY(builder->scratch, uint32_t, count),
        .budget = COPY_ALLOWANCE,
    };
    builder->flow->sets_handlers = sets_handlers(builder);
    list_callees(&recovery);
    if (recover)
        find_native_callees(&recovery);

    VEC_RESERVE(builder->arena, builder->flow->blocks, count);
    copy_entry(&recovery, 0);
    VEC_EACH (const FlowExport, export, builder->exports) {
        VEC_PUSH(builder->arena, builder->flow->exports,
                 (FlowExport){export->symbol, builder->flow->functions.count});
        copy_entry(&recovery, export->function);
    }
    for (uint32_t i = 0; i < recovery.to_copy.count; i++) {
        const Callee *callee = &recovery.callees.items[recovery.to_copy.items[i]];
        start_function(&recovery, callee->label);
        if (callee->label == NO_INDEX)
            make_any_callee(&recovery);
        else
            copy_members(&recovery, callee->members, false);
    }
}
