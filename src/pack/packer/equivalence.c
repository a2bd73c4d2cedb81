/* equivalence.c - translation validation by running two flows side by side.
 *
 * A node is a pair of blocks, one from each program, with what is known whenever both are there: which slots
 * of the two machines are equal, and which are constant. From a node both run on terms to their next branch;
 * their events must be the same, and what they arrive with is merged into the next nodes. Merging only
 * forgets, so this ends, and then the nodes are an invariant under which every event agrees.
 *
 * It knows nothing of how the packer works. Registers may be renamed, reordered or left with other values,
 * since a difference matters only once it reaches an event. */
#include "pack/packer/equivalence.h"

#include "osecpu_tools.h"
#include "pack/format.h"
#include "pack/packer/trace.h"

enum { ORIGINAL, PACKED, SIDES };
enum { BOTH_SLOTS = SIDES * SLOT_COUNT, MAX_NODES = 1 << 14, MAX_RAISES = 2 };
enum { MAX_WORK = 1 << 27, WORK_OF_STEP = 16 }; /* a slot that is merged or assumed counts 1 */

/* What is known of one slot. */
typedef struct {
    int32_t most;    /* an upper bound; the value itself, if it is constant */
    uint16_t leader; /* the first slot that is equal to this one */
    bool is_constant;
    uint8_t raises; /* of `most`, which soon gives up */
} Fact;

typedef struct {
    uint32_t blocks[SIDES];
    uint32_t next; /* with the same original block, counted from 1 */
    Fact *facts;
    bool is_stale, uses_summaries;
} Node;

/* For each function of the original. */
typedef struct {
    uint32_t partner;           /* the packed program's function; ROOT_FUNCTION until one is known */
    Fact *at_enter, *at_return; /* NULL until reached */
} Summary;

typedef enum { AT_EXIT, AT_FRAME_STEP, AT_LOOP, AT_END } Stop;

typedef struct {
    Trace trace;
    uint32_t block, step;
    uint32_t *visits; /* the last run to enter each block */
} Side;

typedef struct {
    Arena *arena, *run_arena;
    ArenaMark run_start;
    Terms terms;
    Term slots[BOTH_SLOTS];
    Side sides[SIDES];
    VEC(Node) nodes;
    uint32_t *first_node; /* for each block of the original, counted from 1 */
    Summary *summaries;
    uint32_t run;     /* counts the runs from a node */
    uint32_t running; /* the node that this one is from */
    bool summaries_changed, has_stale_nodes;
    int64_t work_left;
} Proof;

static const FlowBlock *block_of(const Side *side)
{
    return &side->trace.flow->blocks.items[side->block];
}

static const FlowFunction *function_of(const Side *side)
{
    return &side->trace.flow->functions.items[block_of(side)->function];
}

/* Fills `slots` with the most general terms that the facts allow. */
static void assume(Proof *proof, const Fact *facts, Term *slots)
{
    for (unsigned i = 0; i < BOTH_SLOTS; i++)
        slots[i] = facts[i].leader < i    ? slots[facts[i].leader]
                   : facts[i].is_constant ? term_constant(&proof->terms, facts[i].most)
                                          : term_unknown(&proof->terms, facts[i].most);
    proof->work_left -= BOTH_SLOTS;
}

/* Keeps of *facts only what also holds of `slots`, and says whether that is less. */
static bool merge(Proof *proof, Fact **facts, const Term *slots)
{
    bool is_first = *facts == NULL, changed = is_first;
    if (is_first)
        *facts = ARENA_ARRAY(proof->arena, Fact, BOTH_SLOTS);
    /* Slots stay equal if they had one leader and now have one term, so each term chains its new leaders. */
    uint16_t *last_with_term = ARENA_ARRAY(proof->run_arena, uint16_t, proof->terms.all.count);
    uint16_t earlier[BOTH_SLOTS], old_leader[BOTH_SLOTS];
    for (unsigned i = 0; i < BOTH_SLOTS; i++) {
        const TermInfo *term = &proof->terms.all.items[slots[i]];
        Fact *fact = &(*facts)[i], old = is_first ? (Fact){term->most, 0, true, 0} : *fact;
        unsigned found = last_with_term[slots[i]];
        while (found != 0 && old_leader[found - 1] != old.leader)
            found = earlier[found - 1];
        if (found == 0) {
            earlier[i] = last_with_term[slots[i]];
            old_leader[i] = old.leader;
            found = last_with_term[slots[i]] = (uint16_t)(i + 1);
        }
        *fact = (Fact){old.most, (uint16_t)(found - 1),
                       old.is_constant && term->op == TERM_CONSTANT && term->most == old.most, old.raises};
        if (term->most > old.most)
            fact->most = ++fact->raises > MAX_RAISES ? INT32_MAX : term->most;
        changed |=
            fact->leader != old.leader || fact->is_constant != old.is_constant || fact->most != old.most;
    }
    proof->work_left -= BOTH_SLOTS + proof->terms.all.count / 16;
    return changed;
}

/* Merges the slots into the node of these two blocks. Returns false if there are too many nodes. */
static bool arrive(Proof *proof, uint32_t original, uint32_t packed)
{
    uint32_t index = proof->first_node[original];
    while (index != 0 && proof->nodes.items[index - 1].blocks[PACKED] != packed)
        index = proof->nodes.items[index - 1].next;
    if (index == 0) {
        VEC_PUSH(proof->arena, proof->nodes, (Node){{original, packed}, .next = proof->first_node[original]});
        index = proof->first_node[original] = proof->nodes.count;
    }
    Node *node = &proof->nodes.items[index - 1];
    if (merge(proof, &node->facts, proof->slots))
        node->is_stale = proof->has_stale_nodes = true;
    return proof->nodes.count <= MAX_NODES;
}

/* Returns false if this run has been in the block before. */
static bool enter_block(const Proof *proof, Side *side, uint32_t block)
{
    bool is_new = side->visits[block] != proof->run;
    side->visits[block] = proof->run;
    side->block = block;
    side->step = 0;
    return is_new;
}

/* Runs one side until it must wait for the other. */
static Stop advance(Proof *proof, Side *side)
{
    do {
        const FlowBlock *block = block_of(side);
        for (; side->step < block->step_count && !side->trace.has_ended; side->step++) {
            const Instr *step = &block->steps[side->step];
            if (step->op == OP_ENTER || step->op == OP_LEAVE)
                return AT_FRAME_STEP;
            trace_step(&side->trace, function_of(side), step);
            proof->work_left -= WORK_OF_STEP;
        }
        proof->work_left--;
        if (side->trace.has_ended || block->exit == EXIT_END)
            return AT_END;
        if (block->exit != EXIT_GOTO)
            return AT_EXIT;
    } while (enter_block(proof, side, block_of(side)->next));
    return AT_LOOP;
}

static bool is_listed(const TermInfo *terms, Term list, Term item)
{
    for (; terms[list].op == TERM_PAIR; list = terms[list].a)
        if (terms[list].b == item)
            return true;
    return false;
}

/* The packed program may also check that a value fits 16 bits, if its next API call takes that at 16. */
static bool events_agree(Proof *proof)
{
    const TermInfo *terms = proof->terms.all.items;
    IndexVec *original = &proof->sides[ORIGINAL].trace.events, *packed = &proof->sides[PACKED].trace.events;
    IndexVec checked = {0};
    uint32_t matched = 0;
    VEC_EACH (const Term, event, *packed) {
        const TermInfo *own = &terms[*event];
        const TermInfo *other = matched < original->count ? &terms[original->items[matched]] : NULL;
        if (own->op == TERM_FITS_16 && own != other) {
            VEC_PUSH(proof->run_arena, checked, own->a);
            continue;
        }
        if (own->op == STEP_API ? other == NULL || other->op != STEP_API || other->b != own->b : own != other)
            return false;
        while (own->op == STEP_API && checked.count > 0)
            if (!is_listed(terms, own->a, VEC_POP(checked)))
                return false;
        matched++;
    }
    bool agree = matched == original->count && checked.count == 0;
    original->count = packed->count = 0;
    return agree;
}

static void take_registers(Term *slots, const Term *from, RegSet set)
{
    EACH_BIT (reg, set.r) {
        slots[SLOT_R + reg] = from[SLOT_R + reg];
        slots[SLOT_R_WIDTH + reg] = from[SLOT_R_WIDTH + reg];
    }
    EACH_BIT (reg, set.p)
        slots[SLOT_P + reg] = from[SLOT_P + reg];
    EACH_BIT (reg, set.f) {
        slots[SLOT_F + reg] = from[SLOT_F + reg];
        slots[SLOT_F_WIDTH + reg] = from[SLOT_F_WIDTH + reg];
    }
}

/* A frame keeps a register as it is only if that is no wider than `bit`. */
static void save_at_width(Proof *proof, Term *values, Term *widths, int32_t bit)
{
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) {
        if (proof->terms.all.items[widths[reg]].most <= bit)
            continue;
        widths[reg] = term_make(&proof->terms, TERM_SAVED, widths[reg], (uint32_t)bit);
        values[reg] = term_pair(&proof->terms, values[reg], widths[reg]);
    }
}

static void enter_frame(Proof *proof, Summary *summary, const Instr *enter)
{
    Term saved[BOTH_SLOTS];
    memcpy(saved, proof->slots, sizeof saved);
    for (Term *slots = saved; slots < saved + BOTH_SLOTS; slots += SLOT_COUNT) {
        save_at_width(proof, slots + SLOT_R, slots + SLOT_R_WIDTH, enter->bit);
        if (enter->bit2 < FULL_FLOAT_WIDTH)
            save_at_width(proof, slots + SLOT_F, slots + SLOT_F_WIDTH, enter->bit2);
    }
    proof->summaries_changed |= merge(proof, &summary->at_enter, saved);
}

typedef enum { FAILS, IS_DONE, GOES_ON } Outcome;

/* A LEAVE can only meet a frame that its own function made. With none yet, it traps in both programs. */
static Outcome take_frame_step(Proof *proof)
{
    Side *sides = proof->sides;
    const Instr *step = &block_of(&sides[ORIGINAL])->steps[sides[ORIGINAL].step++];
    const Instr *other = &block_of(&sides[PACKED])->steps[sides[PACKED].step++];
    if (step->op != other->op || !frames_match(step, other))
        return FAILS;
    Summary *summary = &proof->summaries[block_of(&sides[ORIGINAL])->function];
    if (step->op == OP_ENTER) {
        enter_frame(proof, summary, step);
        return GOES_ON;
    }
    proof->nodes.items[proof->running].uses_summaries = true;
    if (summary->at_enter == NULL)
        return IS_DONE;
    Term saved[BOTH_SLOTS];
    assume(proof, summary->at_enter, saved);
    for (unsigned i = 0; i < SIDES; i++)
        take_registers(sides[i].trace.slots, saved + i * SLOT_COUNT, frame_registers(step));
    return GOES_ON;
}

static Outcome take_call(Proof *proof)
{
    Side *sides = proof->sides;
    const FlowBlock *calls[SIDES] = {block_of(&sides[ORIGINAL]), block_of(&sides[PACKED])};
    const FlowFunction *callees[SIDES] = {
        &sides[ORIGINAL].trace.flow->functions.items[calls[ORIGINAL]->target],
        &sides[PACKED].trace.flow->functions.items[calls[PACKED]->target]};
    Summary *summary = &proof->summaries[calls[ORIGINAL]->target];
    if ((summary->partner != ROOT_FUNCTION && summary->partner != calls[PACKED]->target) ||
        !arrive(proof, callees[ORIGINAL]->first_block, callees[PACKED]->first_block))
        return FAILS;
    summary->partner = calls[PACKED]->target;
    proof->nodes.items[proof->running].uses_summaries = true;
    if (summary->at_return == NULL)
        return IS_DONE;

    Term given[BOTH_SLOTS];
    assume(proof, summary->at_return, given);
    for (unsigned i = 0; i < SIDES; i++) {
        take_registers(sides[i].trace.slots, given + i * SLOT_COUNT, callees[i]->writes);
        memcpy(sides[i].trace.slots + SLOT_JUMP, given + i * SLOT_COUNT + SLOT_JUMP,
               (SLOT_COUNT - SLOT_JUMP) * sizeof(Term));
    }
    return arrive(proof, calls[ORIGINAL]->next, calls[PACKED]->next) ? IS_DONE : FAILS;
}

/* `x < limit` and `x != limit` agree while x is at most the limit, and so x is below it when the loop goes
 * on. Returns whether these are such tests, having forgotten all else about x. */
static bool take_counted_branch(Proof *proof, Term original, Term packed)
{
    Term *counters[SIDES];
    for (unsigned i = 0; i < SIDES; i++)
        counters[i] = &proof->sides[i].trace.slots[SLOT_R + proof->sides[i].trace.compared];
    Term counter = *counters[PACKED], limit = proof->sides[PACKED].trace.limit;
    int32_t end;
    if (proof->sides[ORIGINAL].trace.comparison < OP_CMPL ||
        proof->sides[PACKED].trace.comparison != OP_CMPNE || *counters[ORIGINAL] != counter ||
        !term_is_constant(&proof->terms, limit, &end) || end == INT32_MIN ||
        proof->terms.all.items[counter].most > end ||
        original != term_comparison(&proof->terms, OP_CMPL, counter, limit) ||
        packed != term_comparison(&proof->terms, OP_CMPNE, counter, limit))
        return false;
    *counters[ORIGINAL] = *counters[PACKED] = term_unknown(&proof->terms, end - 1);
    return true;
}

static bool take_branch(Proof *proof)
{
    const FlowBlock *a = block_of(&proof->sides[ORIGINAL]), *b = block_of(&proof->sides[PACKED]);
    Term original = proof->sides[ORIGINAL].trace.slots[SLOT_R + a->reg];
    Term packed = proof->sides[PACKED].trace.slots[SLOT_R + b->reg];
    Term before[BOTH_SLOTS];
    memcpy(before, proof->slots, sizeof before);
    if (take_counted_branch(proof, original, packed)) {
        bool fits = arrive(proof, a->target, b->target);
        memcpy(proof->slots, before, sizeof before);
        return fits && arrive(proof, a->next, b->next);
    }
    int32_t first, second;
    if (term_is_constant(&proof->terms, original, &first) && term_is_constant(&proof->terms, packed, &second))
        return arrive(proof, first & 1 ? a->target : a->next, second & 1 ? b->target : b->next);
    bool crosses = terms_are_opposite(&proof->terms, original, packed);
    return (crosses || original == packed) && arrive(proof, a->target, crosses ? b->next : b->target) &&
           arrive(proof, a->next, crosses ? b->target : b->next);
}

/* The next case from *at on whose label a pointer may hold, or NULL. */
static const DispatchCase *next_case(const Side *side, uint32_t *at)
{
    while (*at < function_of(side)->cases.count) {
        const DispatchCase *found = &function_of(side)->cases.items[(*at)++];
        if (side->trace.label_rank[found->label] != NO_INDEX)
            return found;
    }
    return NULL;
}

static bool take_dispatch(Proof *proof)
{
    const Side *sides = proof->sides;
    for (uint32_t at[SIDES] = {0};;) {
        const DispatchCase *original = next_case(&sides[ORIGINAL], &at[ORIGINAL]),
                           *packed = next_case(&sides[PACKED], &at[PACKED]);
        if (original == NULL || packed == NULL)
            return original == packed &&
                   sides[ORIGINAL].trace.slots[SLOT_JUMP] == sides[PACKED].trace.slots[SLOT_JUMP];
        if (sides[ORIGINAL].trace.label_rank[original->label] !=
                sides[PACKED].trace.label_rank[packed->label] ||
            !arrive(proof, original->block, packed->block))
            return false;
    }
}

static Outcome take_exit(Proof *proof)
{
    const FlowBlock *block = block_of(&proof->sides[ORIGINAL]);
    if (block->exit != block_of(&proof->sides[PACKED])->exit)
        return FAILS;
    switch (block->exit) {
    case EXIT_CALL: return take_call(proof);
    case EXIT_BRANCH: return take_branch(proof) ? IS_DONE : FAILS;
    case EXIT_DISPATCH: return take_dispatch(proof) ? IS_DONE : FAILS;
    default: /* a return */
        proof->summaries_changed |= merge(proof, &proof->summaries[block->function].at_return, proof->slots);
        return IS_DONE;
    }
}

static void begin_run(Proof *proof)
{
    arena_rewind(proof->run_arena, proof->run_start);
    proof->terms = (Terms){.arena = proof->run_arena};
    proof->run++;
    for (unsigned i = 0; i < SIDES; i++) {
        Trace *trace = &proof->sides[i].trace;
        *trace =
            (Trace){trace->flow, &proof->terms, trace->label_rank, .slots = proof->slots + i * SLOT_COUNT};
    }
}

static bool run_node(Proof *proof, uint32_t index)
{
    begin_run(proof);
    proof->running = index;
    Node *node = &proof->nodes.items[index];
    node->is_stale = false;
    assume(proof, node->facts, proof->slots);
    for (unsigned i = 0; i < SIDES; i++)
        enter_block(proof, &proof->sides[i], node->blocks[i]);
    Outcome outcome = GOES_ON;
    while (outcome == GOES_ON) {
        Stop stop = advance(proof, &proof->sides[ORIGINAL]);
        if (stop != advance(proof, &proof->sides[PACKED]) || !events_agree(proof) || proof->work_left < 0)
            return false;
        if (stop == AT_LOOP)
            return arrive(proof, proof->sides[ORIGINAL].block, proof->sides[PACKED].block);
        outcome = stop == AT_END ? IS_DONE : stop == AT_EXIT ? take_exit(proof) : take_frame_step(proof);
    }
    return outcome == IS_DONE;
}

static void start_machine(Proof *proof, const Module *module, Term *slots)
{
    for (unsigned i = 0; i < SLOT_COUNT; i++) {
        bool is_pointer = i >= SLOT_P && i < SLOT_F, is_width = i >= SLOT_R_WIDTH && i < SLOT_F_WIDTH;
        slots[i] = term_constant(&proof->terms, is_pointer ? INVALID_POINTER : is_width ? FULL_WIDTH : 0);
    }
    for (unsigned i = 0; i < PRELOADED_BLOCKS && module->preloaded[i] != NO_INDEX; i++)
        slots[SLOT_P + 1 + i] = term_constant(&proof->terms, (int32_t)module->preloaded[i]);
    slots[SLOT_P + REG_API] = term_constant(&proof->terms, API_POINTER);
    slots[SLOT_WINDOW] = term_constant(&proof->terms, OSE_DEFAULT_WIDTH);
    slots[SLOT_WINDOW + 1] = term_constant(&proof->terms, OSE_DEFAULT_HEIGHT);
}

/* The code labels that a pointer may hold, dead return labels aside, correspond in order. */
static Side prepare_side(Task *task, Arena *arena, const Module *module)
{
    enum { IS_CASE = 1, IS_HELD };
    const Flow *flow =
        flow_build(task, arena, module, &(FlowOptions){.passes_off = OSE_PASS_IDIOMS, .level = LEVEL_SAFE});
    uint32_t *label_rank = ARENA_ARRAY(arena, uint32_t, module->labels.count), cases = 0;
    VEC_EACH (const FlowFunction, function, flow->functions)
        VEC_EACH (const DispatchCase, dispatch, function->cases)
            label_rank[dispatch->label] = IS_CASE;
    VEC_EACH (const FlowBlock, block, flow->blocks)
        for (const Instr *step = block->steps; step < block->steps + block->step_count; step++)
            if (step->op == OP_PLIMM && module->labels.items[step->aux].block == NO_INDEX &&
                (step->d != REG_RETURN || label_rank[step->aux] != 0))
                label_rank[step->aux] = IS_HELD;
    for (uint32_t label = 0; label < module->labels.count; label++)
        label_rank[label] = label_rank[label] == IS_HELD ? cases++ : NO_INDEX;
    return (Side){.trace = {.flow = flow, .label_rank = label_rank},
                  .visits = ARENA_ARRAY(arena, uint32_t, flow->blocks.count)};
}

static bool same_data(const Module *a, const Module *b)
{
    for (uint32_t i = 0; i < a->blocks.count && a->blocks.count == b->blocks.count; i++) {
        const DataBlock *left = &a->blocks.items[i], *right = &b->blocks.items[i];
        size_t size = left->cells == NULL ? 0 : (size_t)left->length << type_table[left->type].cell_shift;
        if (left->type != right->type || left->length != right->length ||
            (size > 0 && memcmp(left->cells, right->cells, size) != 0))
            return false;
    }
    return a->blocks.count == b->blocks.count;
}

bool modules_are_equivalent(Task *task, Arena *arena, const Module *original, const Module *packed)
{
    Proof *proof = ARENA_NEW(arena, Proof);
    *proof = (Proof){.arena = arena,
                     .run_arena = &task->scratch,
                     .sides = {prepare_side(task, arena, original), prepare_side(task, arena, packed)},
                     .work_left = MAX_WORK};
    const Flow *flow = proof->sides[ORIGINAL].trace.flow;
    if (!same_data(original, packed) ||
        flow->exports.count + proof->sides[PACKED].trace.flow->exports.count > 0)
        return false;
    proof->first_node = ARENA_ARRAY(arena, uint32_t, flow->blocks.count);
    proof->summaries = ARENA_ARRAY(arena, Summary, flow->functions.count);
    proof->run_start = arena_mark(proof->run_arena);
    begin_run(proof);
    start_machine(proof, original, proof->slots);
    start_machine(proof, packed, proof->slots + SLOT_COUNT);
    arrive(proof, 0, 0);

    while (proof->has_stale_nodes) {
        proof->has_stale_nodes = proof->summaries_changed = false;
        for (uint32_t i = 0; i < proof->nodes.count; i++)
            if (proof->nodes.items[i].is_stale && !run_node(proof, i))
                return false;
        VEC_EACH (Node, node, proof->nodes)
            if (proof->summaries_changed && node->uses_summaries)
                node->is_stale = proof->has_stale_nodes = true;
        proof->work_left -= proof->nodes.count;
    }
    return true;
}
