/* propose.c - chooses superinstructions greedily, one pair at a time.
 *
 * Each round covers the profiles' runs with the fewest instructions defined so far, counts the pairs that are
 * still neighbours, and joins the best pair.
 *
 * A pair's worth is the sum, over the profiles, of the square root of the share that it saves. So a pair that
 * many programs run beats one that a single program runs all the time. Its cost is the components of its
 * superinstruction, and of each start of that which is not yet defined. */
#include "propose.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { MOST_COMPONENTS = 7 };

/* A pair that saves less than this share of every profile is not worth adding. */
static const double least_share = 0.001;

/* A node in the tree of sequences of simple instructions. */
typedef struct Sequence {
    const Instruction *last;
    struct Sequence *prefix;
    struct Sequence *next; /* in its bucket */
    uint32_t length;
    bool is_defined; /* if so, its prefix is too */

    double saved;    /* the dispatches that it would save in the profile at hand */
    double worth;    /* in this round */
    bool saves_much; /* in some profile, in this round */
} Sequence;

typedef VEC(Sequence *) Sequences;

/* Where in a superinstruction an instruction can stand. */
typedef enum { ANYWHERE, ONLY_LAST, NOWHERE } Placing;

/* The best cover of a run from one place to its end. */
typedef struct {
    Sequence *first;
    uint32_t dispatches;
} Cover;

typedef struct {
    Arena *arena;
    const Description *description;
    Sequence *singles; /* this and `placings` are by instruction number */
    Placing *placings;
    Sequence **buckets; /* the longer sequences, by prefix and last */
    size_t bucket_count;
    Table new_names;
    VEC(Cover) covers;    /* for each place in the latest run, and its end */
    Sequences in_profile; /* the pairs whose `saved` is above 0 */
    Sequences in_round;   /* the pairs whose `worth` is above 0 */
} Proposer;

static Placing placing_of(Arena *arena, const Declarations *declarations, const Instruction *simple)
{
    VEC_EACH (const Stack *const, stack, declarations->stacks) {
        Text top = {.arena = arena};
        text_printf(&top, "%sTOS", (*stack)->pointer);
        if (!is_stream(*stack) &&
            (code_uses_name(simple, (*stack)->pointer) || code_uses_name(simple, text_string(&top))))
            return NOWHERE;
    }
    /* Until the last component, IP is not yet past all the arguments. */
    static const char *const flow_names[] = {"SET_IP", "INC_IP", "IP", "IPTOS", "INST_TAIL", "SUPER_END"};
    for (size_t i = 0; i < COUNT_OF(flow_names); i++)
        if (code_uses_name(simple, flow_names[i]))
            return ONLY_LAST;
    return ANYWHERE;
}

/* Returns the link to this sequence, or the null one where it belongs. */
static Sequence **link_to(const Proposer *proposer, const Sequence *prefix, const Instruction *last)
{
    uint64_t hash = ((uint64_t)(uintptr_t)prefix ^ (uint64_t)last->number << 40) * 0x9E3779B97F4A7C15U;
    Sequence **link = &proposer->buckets[(hash ^ hash >> 40) % proposer->bucket_count];
    while (*link != NULL && ((*link)->prefix != prefix || (*link)->last != last))
        link = &(*link)->next;
    return link;
}

static Sequence *extend(Proposer *proposer, Sequence *prefix, const Instruction *last)
{
    Sequence **link = link_to(proposer, prefix, last);
    if (*link == NULL) {
        *link = ARENA_NEW(proposer->arena, Sequence);
        **link = (Sequence){.last = last, .prefix = prefix, .length = prefix->length + 1};
    }
    return *link;
}

static void add_instruction(Proposer *proposer, const Instruction *instruction)
{
    if (is_super(instruction)) {
        Sequence *sequence = &proposer->singles[instruction->components.items[0]->number];
        for (uint32_t i = 1; i < instruction->components.count; i++)
            sequence = extend(proposer, sequence, instruction->components.items[i]);
        sequence->is_defined = true;
        return;
    }
    proposer->singles[instruction->number] = (Sequence){.last = instruction, .length = 1, .is_defined = true};
    proposer->placings[instruction->number] =
        placing_of(proposer->arena, &proposer->description->declarations, instruction);
}

/* Of equally good covers, takes the one that starts with the longest instruction. */
static const Cover *cover(Proposer *proposer, const Run *run)
{
    uint32_t count = run->instructions.count;
    VEC_RESERVE(proposer->arena, proposer->covers, (size_t)count + 1);
    Cover *covers = proposer->covers.items;
    covers[count] = (Cover){0};
    for (uint32_t start = count; start-- > 0;) {
        Sequence *first = &proposer->singles[run->instructions.items[start]->number];
        covers[start] = (Cover){first, covers[start + 1].dispatches + 1};
        for (uint32_t end = start + 1; end < count; end++) {
            first = *link_to(proposer, first, run->instructions.items[end]);
            if (first == NULL || !first->is_defined)
                break;
            if (covers[end + 1].dispatches < covers[start].dispatches)
                covers[start] = (Cover){first, covers[end + 1].dispatches + 1};
        }
    }
    return covers;
}

static double dispatches_per_hundred(Proposer *proposer, const Profile *profile)
{
    double dispatches = 0;
    VEC_EACH (const Run, run, profile->runs)
        dispatches += run->count * cover(proposer, run)->dispatches;
    return 100 * dispatches / profile->total;
}

/* Returns `sequence` followed by the `count` instructions at `more`, or NULL if they cannot be joined. */
static Sequence *join(Proposer *proposer, Sequence *sequence, const Instruction *const *more, uint32_t count)
{
    if (sequence->length + count > MOST_COMPONENTS)
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (proposer->placings[sequence->last->number] != ANYWHERE ||
            proposer->placings[more[i]->number] == NOWHERE)
            return NULL;
        sequence = extend(proposer, sequence, more[i]);
    }
    return sequence;
}

static void count_pairs(Proposer *proposer, const Run *run)
{
    const Cover *covers = cover(proposer, run);
    for (uint32_t at = 0; covers[at].dispatches > 1; at += covers[at].first->length) {
        uint32_t second = at + covers[at].first->length;
        Sequence *pair =
            join(proposer, covers[at].first, run->instructions.items + second, covers[second].first->length);
        if (pair == NULL)
            continue;
        if (pair->saved == 0)
            VEC_PUSH(proposer->arena, proposer->in_profile, pair);
        pair->saved += run->count;
    }
}

static void weigh_pairs(Proposer *proposer, const Profile *profile)
{
    VEC_EACH (const Run, run, profile->runs)
        count_pairs(proposer, run);
    while (proposer->in_profile.count > 0) {
        Sequence *pair = VEC_POP(proposer->in_profile);
        if (pair->worth == 0)
            VEC_PUSH(proposer->arena, proposer->in_round, pair);
        double share = pair->saved / profile->total;
        pair->worth += sqrt(share);
        pair->saves_much |= share >= least_share;
        pair->saved = 0;
    }
}

static uint32_t cost_of(const Sequence *sequence)
{
    uint32_t cost = 0;
    for (; !sequence->is_defined; sequence = sequence->prefix)
        cost += sequence->length;
    return cost;
}

static void spell(const Sequence *sequence, Text *name, Text *components)
{
    if (sequence->prefix != NULL)
        spell(sequence->prefix, name, components);
    text_printf(name, sequence->prefix == NULL ? "%s" : "__%s", sequence->last->c_name);
    text_printf(components, " %s", sequence->last->name);
}

/* Settles ties, so that the order of a profile's lines does not. */
static bool is_spelt_later(Arena *arena, const Sequence *sequence, const Sequence *other)
{
    ArenaMark mark = arena_mark(arena);
    Text names = {.arena = arena};
    Text ours = {.arena = arena};
    Text theirs = {.arena = arena};
    spell(sequence, &names, &ours);
    spell(other, &names, &theirs);
    bool is_later = strcmp(text_string(&ours), text_string(&theirs)) > 0;
    arena_rewind(arena, mark);
    return is_later;
}

/* Ends the round. Returns NULL if no pair is both worth adding and within the budget. */
static Sequence *take_best_pair(Proposer *proposer, unsigned long budget)
{
    Sequence *best = NULL;
    double best_yield = 0;
    while (proposer->in_round.count > 0) {
        Sequence *pair = VEC_POP(proposer->in_round);
        uint32_t cost = cost_of(pair);
        double yield = pair->worth / cost;
        if (pair->saves_much && cost <= budget && yield >= best_yield &&
            (best == NULL || yield > best_yield || is_spelt_later(proposer->arena, pair, best))) {
            best = pair;
            best_yield = yield;
        }
        pair->worth = 0;
        pair->saves_much = false;
    }
    return best;
}

static bool is_taken(const Proposer *proposer, const char *name)
{
    return table_get(&proposer->description->by_name, name) != NULL ||
           table_get(&proposer->description->by_c_name, name) != NULL ||
           table_get(&proposer->new_names, name) != NULL;
}

static void define(Proposer *proposer, Sequence *sequence)
{
    if (sequence->is_defined)
        return;
    define(proposer, sequence->prefix);
    sequence->is_defined = true;
    Text name = {.arena = proposer->arena};
    Text components = {.arena = proposer->arena};
    spell(sequence, &name, &components);
    while (is_taken(proposer, text_string(&name)))
        text_printf(&name, "_");
    /* The empty line ends an instruction that the proposals are appended to. */
    printf("%s%s =%s\n", proposer->new_names.count == 0 ? "\n" : "", text_string(&name),
           text_string(&components));
    table_set(&proposer->new_names, text_string(&name), sequence);
}

static Proposer proposer_for(Arena *arena, const Description *description, const Profile *profiles,
                             size_t profile_count)
{
    size_t bucket_count = description->instructions.count;
    for (size_t i = 0; i < profile_count; i++)
        VEC_EACH (const Run, run, profiles[i].runs)
            bucket_count += run->instructions.count;
    bucket_count |= 1;
    Proposer proposer = {
        .arena = arena,
        .description = description,
        .singles = ARENA_ARRAY(arena, Sequence, description->instructions.count),
        .placings = ARENA_ARRAY(arena, Placing, description->instructions.count),
        .buckets = ARENA_ARRAY(arena, Sequence *, bucket_count),
        .bucket_count = bucket_count,
        .new_names = {.arena = arena},
    };
    VEC_EACH (const Instruction *const, instruction, description->instructions)
        add_instruction(&proposer, *instruction);
    return proposer;
}

void propose(Arena *arena, const Description *description, const Profile *profiles, size_t profile_count,
             unsigned long budget)
{
    Proposer proposer = proposer_for(arena, description, profiles, profile_count);
    double *before = ARENA_ARRAY(arena, double, profile_count);
    for (size_t i = 0; i < profile_count; i++)
        before[i] = dispatches_per_hundred(&proposer, &profiles[i]);

    for (;;) {
        for (size_t i = 0; i < profile_count; i++)
            weigh_pairs(&proposer, &profiles[i]);
        Sequence *best = take_best_pair(&proposer, budget);
        if (best == NULL)
            break;
        budget -= cost_of(best);
        define(&proposer, best);
    }

    fflush(stdout);
    for (size_t i = 0; i < profile_count; i++) {
        double after = dispatches_per_hundred(&proposer, &profiles[i]);
        fprintf(stderr, "%s: %.1f dispatches in 100 instructions", profiles[i].path, before[i]);
        fprintf(stderr, after < before[i] ? ", and %.1f with these\n" : "\n", after);
    }
}
