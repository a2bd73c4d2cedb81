/* lifetimes.c - where each local is live, and where it may be read before it is assigned.
 *
 * Each local is followed by itself: backward from its reads for liveness, and then forward from the places
 * where it is unassigned. A read that the second walk meets is *in doubt*: it gets a check, and the local a
 * flag to check. All other reads cost nothing. The walks share a budget that is linear in the code; past it,
 * a local is taken to be live everywhere and in doubt at every read. */
#include "front/passes.h"

enum { BUDGET_PER_INSTRUCTION = 32, BASE_BUDGET = 1 << 22, LOOP_WEIGHT_SHIFT = 3, DEEPEST_WEIGHED_LOOP = 8 };

typedef enum { READS, WRITES, MAKES_UNASSIGNED } Use;

typedef struct {
    uint32_t instr;
    uint8_t field;
    uint8_t use;
} Mention;

typedef VEC(Mention) Mentions;

/* Each field holds the stamp of the latest local for which it is true. */
typedef struct {
    uint32_t mentioned;
    uint32_t overwritten;
    uint32_t live_in;
    uint32_t unassigned_in;
    const Mention *first; /* if it is mentioned */
} Marks;

typedef struct {
    Allocation *allocation;
    Marks *marks;
    IndexVec pending;
    int64_t budget;
    uint32_t stamp;
    uint32_t roots_seen;
    Lifetime *local;
    bool is_in_doubt;
} Walk;

static Mentions *list_mentions(Allocation *allocation)
{
    Mentions *mentions = ARENA_ARRAY(allocation->arena, Mentions, allocation->lifetime_count);
    for (uint32_t at = 0; at < allocation->code.count; at++) {
        const Instr *instr = &allocation->code.items[at];
        Operands *operands = operands_of(allocation->emitter, instr);
        if (operands == NULL || allocation->blocks.items[allocation->block_of_instr[at]].routine == UNREACHED)
            continue;
        for (unsigned field = 0; field < FIELD_COUNT; field++) {
            Reg reg = *operand_field(operands, field);
            Use use = unassigns(instr) ? MAKES_UNASSIGNED : field_is_written(instr, field) ? WRITES : READS;
            if (is_local(reg))
                VEC_PUSH(allocation->arena, mentions[reg - REGISTER_COUNT], (Mention){at, field, use});
        }
    }
    return mentions;
}

static void cover(Lifetime *local, uint32_t point)
{
    local->start = point < local->start ? point : local->start;
    local->end = point > local->end ? point : local->end;
}

static void cover_mention(Lifetime *local, const Mention *mention)
{
    cover(local, 2 * mention->instr + (mention->use != READS));
}

static uint32_t block_of(const Walk *walk, const Mention *mention)
{
    return walk->allocation->block_of_instr[mention->instr];
}

static void survey(Walk *walk, Mentions mentions)
{
    Lifetime *local = walk->local;
    VEC_EACH (const Mention, mention, mentions) {
        const Block *block = &walk->allocation->blocks.items[block_of(walk, mention)];
        Marks *marks = &walk->marks[block_of(walk, mention)];
        if (marks->mentioned != walk->stamp)
            marks->first = mention;
        marks->mentioned = walk->stamp;
        if (mention->use != READS)
            marks->overwritten = walk->stamp;
        local->routine =
            local->routine == UNREACHED || local->routine == block->routine ? block->routine : SHARED;
        if (mention->use == MAKES_UNASSIGNED)
            continue;
        uint32_t depth = block->loop_depth + (block->routine != MAIN_ROUTINE);
        local->weight +=
            BIT(LOOP_WEIGHT_SHIFT * (depth < DEEPEST_WEIGHED_LOOP ? depth : DEEPEST_WEIGHED_LOOP));
        cover_mention(local, mention);
    }
}

/* Liveness */

static void mark_live_in(Walk *walk, uint32_t index)
{
    if (walk->marks[index].live_in == walk->stamp)
        return;
    walk->marks[index].live_in = walk->stamp;
    cover(walk->local, 2 * walk->allocation->blocks.items[index].first);
    VEC_PUSH(walk->allocation->arena, walk->pending, index);
}

static void walk_backward(Walk *walk, Mentions mentions)
{
    const Block *blocks = walk->allocation->blocks.items;
    VEC_EACH (const Mention, mention, mentions) {
        if (mention->use == READS && walk->marks[block_of(walk, mention)].first == mention)
            mark_live_in(walk, block_of(walk, mention));
    }
    while (walk->pending.count > 0) {
        const Block *block = &blocks[VEC_POP(walk->pending)];
        VEC_EACH (const uint32_t, before, block->predecessors) {
            walk->budget--;
            if (blocks[*before].routine != walk->local->routine)
                continue;
            cover(walk->local, 2 * blocks[*before].end - 1);
            walk->local->spans_call |= blocks[*before].calls;
            if (walk->marks[*before].overwritten != walk->stamp)
                mark_live_in(walk, *before);
        }
    }
}

/* Doubt */

static void doubt(Walk *walk, const Mention *mention)
{
    const Allocation *allocation = walk->allocation;
    operands_of(allocation->emitter, &allocation->code.items[mention->instr])->doubts |= 1U << mention->field;
    walk->is_in_doubt = true;
}

static void mark_unassigned_in(Walk *walk, uint32_t index)
{
    if (index == NO_INDEX || walk->marks[index].unassigned_in == walk->stamp ||
        (walk->local->routine != SHARED && walk->marks[index].live_in != walk->stamp))
        return;
    walk->marks[index].unassigned_in = walk->stamp;
    VEC_PUSH(walk->allocation->arena, walk->pending, index);
}

static void mark_roots(Walk *walk)
{
    if (walk->roots_seen == walk->stamp)
        return;
    walk->roots_seen = walk->stamp;
    walk->budget -= walk->allocation->roots.count;
    VEC_EACH (const uint32_t, root, walk->allocation->roots)
        mark_unassigned_in(walk, *root);
}

/* A global is followed into the functions that are called. What they assign is not followed back. */
static void mark_successors(Walk *walk, uint32_t index)
{
    const Block *block = &walk->allocation->blocks.items[index];
    bool is_global = walk->local->routine == SHARED;
    walk->budget--;
    mark_unassigned_in(walk, block->next);
    if (is_global || !block->calls)
        mark_unassigned_in(walk, block->target);
    if (is_global && block->leaves_by_pointer)
        mark_roots(walk);
}

static void walk_forward(Walk *walk, Mentions mentions, uint32_t entry)
{
    mark_unassigned_in(walk, entry);
    if (walk->local->routine == SHARED && walk->allocation->has_exports)
        mark_roots(walk);
    VEC_EACH (const Mention, mention, mentions) {
        if (mention->use != MAKES_UNASSIGNED)
            continue;
        if (mention == &VEC_LAST(mentions) || block_of(walk, mention + 1) != block_of(walk, mention))
            mark_successors(walk, block_of(walk, mention));
        else if (mention[1].use == READS)
            doubt(walk, mention + 1);
    }
    while (walk->pending.count > 0) {
        uint32_t index = VEC_POP(walk->pending);
        const Marks *marks = &walk->marks[index];
        if (marks->mentioned != walk->stamp)
            mark_successors(walk, index);
        else if (marks->first->use == READS)
            doubt(walk, marks->first);
    }
}

static void cover_everything(Lifetime *local)
{
    cover(local, 0);
    cover(local, UINT32_MAX);
    local->spans_call = true;
}

static void assume_the_worst(Walk *walk, Mentions mentions)
{
    cover_everything(walk->local);
    VEC_EACH (const Mention, mention, mentions) {
        if (mention->use == READS && walk->local->name != NULL)
            doubt(walk, mention);
    }
}

/* An integer that fits a machine register is its own flag: width 0 says that it is unassigned. */
static void add_flag(Walk *walk, Mentions mentions)
{
    Lifetime *local = walk->local;
    VEC_EACH (const Mention, mention, mentions)
        cover_mention(local, mention);
    local->flag = local;
    if (is_integer(local->type) && width_of(local->type) <= LIMB_WIDTH)
        return;
    Lifetime *flag = &walk->allocation->lifetimes[walk->allocation->lifetime_count++];
    *flag = *local;
    flag->type = INT32_TYPE;
    flag->flag = NULL;
    flag->starts_unassigned = false;
    local->flag = flag;
}

static bool is_in_one_block(const Walk *walk, Mentions mentions)
{
    return mentions.items[0].use != READS &&
           block_of(walk, mentions.items) == block_of(walk, &VEC_LAST(mentions));
}

/* A stepper may read a variable anywhere, and must be able to tell that it is unassigned. */
static void follow(Walk *walk, Mentions mentions, const Local *source)
{
    Lifetime *local = walk->local;
    survey(walk, mentions);
    bool is_global = local->routine == SHARED;
    uint32_t entry = walk->allocation->routines.items[local->routine].entry;
    bool is_followed = walk->budget > 0 || (!is_global && is_in_one_block(walk, mentions));
    walk->is_in_doubt = false;
    if (!is_followed)
        assume_the_worst(walk, mentions);
    if (is_followed && !is_global)
        walk_backward(walk, mentions);
    if (is_followed && local->name != NULL)
        walk_forward(walk, mentions, entry);
    bool is_shown = walk->allocation->emitter->module->describes_variables &&
                    (local->name != NULL || source->is_parameter);
    if (is_shown) {
        cover_everything(local);
        local->weight++;
        walk->is_in_doubt |= !source->is_parameter;
    }
    if (!walk->is_in_doubt)
        return;
    local->starts_unassigned =
        is_shown || !is_followed || is_global || walk->marks[entry].live_in == walk->stamp;
    add_flag(walk, mentions);
}

void find_lifetimes(Allocation *allocation)
{
    uint32_t count = allocation->emitter->locals.count;
    allocation->lifetime_count = count;
    size_t flag_count = 0;
    VEC_EACH (const Local, local, allocation->emitter->locals)
        flag_count += local->name != NULL;
    allocation->lifetimes = ARENA_ARRAY(allocation->arena, Lifetime, count + flag_count);
    const Mentions *mentions = list_mentions(allocation);
    Walk walk = {allocation, .marks = ARENA_ARRAY(allocation->arena, Marks, allocation->blocks.count),
                 .budget = BASE_BUDGET + (int64_t)BUDGET_PER_INSTRUCTION * allocation->code.count};
    for (uint32_t i = 0; i < count; i++) {
        const Local *local = &allocation->emitter->locals.items[i];
        walk.local = &allocation->lifetimes[i];
        *walk.local = (Lifetime){local->name, local->type, .start = UINT32_MAX, .reg = NO_REGISTER};
        walk.stamp++;
        if (mentions[i].count > 0)
            follow(&walk, mentions[i], local);
    }
}
