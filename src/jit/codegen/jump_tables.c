/* jump_tables.c - find where a table can stand for a run of branches, as in a switch or a chain of `else if`.
 *
 * Needs registers and the layout's destinations. A run's blocks only compare one register with constants, so
 * skipping them changes nothing. They stay, for other ways in and for values beyond the table. */
#include "jit/codegen/codegen.h"
#include "jit/ir/range.h"

/* Fewer branches are as quick as a table. */
enum { FEWEST_BRANCHES = 24, MOST_ENTRIES = 256 };

typedef struct {
    const Allocation *allocation;
    const Layout *layout;
    Arena *arena;
    const Block **run_of; /* by position: the first block of the run that a block is in, or NULL */
    VEC(const Block *) run;
    Range values;
} Finder;

static bool fits_table(Range values)
{
    return range_within(values, 0, MOST_TABLE_VALUE) && values.hi - values.lo < MOST_ENTRIES;
}

static const Placed *end_of(const Finder *finder, const Block *block)
{
    return &finder->allocation->ends[block->position];
}

static bool compares_register(const Placed *end)
{
    return end->node->op == IR_BRANCH && end->node->variant <= COND_ABOVE &&
           end->from[0].kind == IN_REGISTER && ir_is_const(end->node->in[1]);
}

static void add_to_run(Finder *finder, const Block *first, const Block *block)
{
    const Placed *end = end_of(finder, block);
    if (finder->run_of[block->position] != NULL || !compares_register(end))
        return;
    Location tested = end->from[0], subject = end_of(finder, first)->from[0];
    int64_t constant = end->node->in[1]->imm;
    Range values = range_union(finder->values, (Range){constant, constant});
    if (tested.reg != subject.reg || tested.type != subject.type || !fits_table(values))
        return;
    finder->values = values;
    finder->run_of[block->position] = first;
    VEC_PUSH(finder->arena, finder->run, block);
}

static const Block *successor(const Finder *finder, const Block *block, uint32_t n)
{
    return finder->layout->leads_to[block->succs.items[n]->position];
}

/* Only forwards, so that no run goes round. */
static bool can_skip(const Finder *finder, const Block *from, const Block *to)
{
    return to->position > from->position && finder->allocation->code[to->position].count == 0;
}

static void find_run(Finder *finder, const Block *first)
{
    finder->run.count = 0;
    finder->values = EMPTY_RANGE;
    add_to_run(finder, first, first);
    for (uint32_t i = 0; i < finder->run.count; i++) {
        const Block *block = finder->run.items[i];
        for (uint32_t n = 0; n < 2; n++)
            if (can_skip(finder, block, successor(finder, block, n)))
                add_to_run(finder, first, successor(finder, block, n));
    }
}

static const Block *destination_of(const Finder *finder, const Block *first, int64_t value)
{
    for (const Block *block = first;;) {
        int64_t constant = block->end->in[1]->imm;
        Verdict verdict =
            range_decide(block->end->variant, (Range){value, value}, (Range){constant, constant});
        const Block *next = successor(finder, block, verdict != HOLDS);
        if (!can_skip(finder, block, next) || finder->run_of[next->position] != first)
            return next;
        block = next;
    }
}

/* The run's constants are all among `values`, so it can tell apart only three kinds of the others. */
static const Block *destination_of_others(const Finder *finder, const Block *first, Range values)
{
    const Block *of_negative = destination_of(finder, first, -1);
    bool are_alike = destination_of(finder, first, values.lo - 1) == of_negative &&
                     destination_of(finder, first, values.hi + 1) == of_negative;
    return are_alike ? of_negative : NULL;
}

static const JumpTable *table_of_run(const Finder *finder, const Block *first)
{
    Range possible = range_union(first->end->in[0]->range, finder->values);
    Range values = fits_table(possible) ? possible : finder->values;
    uint32_t count = (uint32_t)(values.hi - values.lo + 1);
    JumpTable *table = ARENA_NEW(finder->arena, JumpTable);
    *table = (JumpTable){(uint32_t)values.lo, count, ARENA_ARRAY(finder->arena, const Block *, count),
                         destination_of_others(finder, first, values)};
    for (uint32_t i = 0; i < count; i++)
        table->destinations[i] = destination_of(finder, first, values.lo + i);
    return table;
}

void codegen_find_jump_tables(const IrFunction *function, const Allocation *allocation, Layout *layout)
{
    Finder finder = {.allocation = allocation,
                     .layout = layout,
                     .arena = function->temp,
                     .run_of = ARENA_ARRAY(function->temp, const Block *, function->blocks.count)};
    VEC_EACH (Position, position, layout->order) {
        find_run(&finder, position->block);
        if (finder.run.count >= FEWEST_BRANCHES) {
            position->table = table_of_run(&finder, position->block);
            continue;
        }
        for (uint32_t i = 0; i < finder.run.count; i++)
            finder.run_of[finder.run.items[i]->position] = NULL;
    }
}
