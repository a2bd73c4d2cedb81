/* search.c - annealing over register numbers, the order of neighbouring statements, and spellings.
 *
 * Interference depends on the order, so rounds that move registers take turns with rounds that move
 * statements. */
#include "pack/packer/search.h"

#include "pack/packer/webs.h"

enum {
    ROUNDS = 6,
    CHEAP_REGISTERS = 7, /* those that one nibble can name */
    OTHER_REGISTERS = 16,
    MAX_MOVES = 5, /* of webs in one candidate: all the arguments of a drawing call but its mode */
    LONGEST_SLIDE = 3
};

typedef struct {
    uint32_t web;
    unsigned from;
} Move;

typedef struct {
    Script *script;
    const SearchPlan *plan;
    uint64_t dice;
    uint64_t price, best_price;
    Script best;
    uint32_t candidates_left;
    Webs webs;
    Move moves[MAX_MOVES];
    unsigned move_count;
} Search;

static uint32_t roll(Search *search, uint32_t sides)
{
    search->dice = search->dice * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((search->dice >> 32) * sides >> 32);
}

static void copy_choices(Script *to, const Script *from)
{
    memcpy(to->code.items, from->code.items, from->code.count * sizeof(Statement));
    memcpy(to->values.items, from->values.items, from->values.count * sizeof(Value));
}

/* Prices the script as it now is, and says whether to keep it. Small steps uphill are the likeliest. */
static bool keeps_change(Search *search)
{
    const SearchPlan *plan = search->plan;
    uint64_t price = plan->price(plan->context, search->script);
    uint64_t allowance =
        (uint64_t)plan->heat * search->candidates_left / plan->candidates >> roll(search, 16);
    if (price > search->price + allowance)
        return false;
    search->price = price;
    if (price < search->best_price) {
        search->best_price = price;
        copy_choices(&search->best, search->script);
    }
    return true;
}

static void move_web(Search *search, uint32_t web, unsigned reg)
{
    if (web == NO_INDEX || reg >= REGISTER_COUNT)
        return;
    Value from = search->webs.all.items[web].reg;
    if (regs_have(SAVED_REGISTERS, register_value(from.bank, reg)) &&
        webs_move(&search->webs, web, reg, false))
        search->moves[search->move_count++] = (Move){web, (unsigned)from.number};
}

/* Aims at a form that needs several registers to agree: a short drawing call, or a vector or one operand. */
static void move_towards_form(Search *search, uint32_t place)
{
    const Statement *statement = &search->script->code.items[place];
    const uint32_t *webs = search->webs.of_value + statement->first;
    const Value *values = values_of(search->script, statement);
    if (statement->count == 0)
        return;
    if (statement->kind == DO_API && packed_api(statement->number)->draws) {
        for (unsigned i = 1; i < packed_api(statement->number)->arguments; i++)
            move_web(search, webs[AT_ARGUMENTS + i], i - 1);
    } else if (place > 0 && statement[-1].kind == statement->kind && roll(search, 2) == 0) {
        const Value *before = values_of(search->script, statement - 1);
        for (unsigned i = AT_D, last = roll(search, AT_B + 1); i <= last && i < statement[-1].count; i++)
            if (i < statement->count && before[i].bank == values[i].bank && !same_value(before[i], values[i]))
                move_web(search, webs[i], (unsigned)before[i].number + 1);
    } else if (values[AT_A].bank == values[AT_D].bank) {
        move_web(search, webs[AT_D], (unsigned)values[AT_A].number);
    }
}

static void try_registers(Search *search)
{
    const IndexVec *movable = &search->webs.movable;
    search->move_count = 0;
    if (roll(search, 3) == 0) {
        move_towards_form(search, roll(search, search->script->code.count));
    } else {
        uint32_t web = movable->items[roll(search, movable->count)];
        move_web(search, web, roll(search, roll(search, 4) == 0 ? OTHER_REGISTERS : CHEAP_REGISTERS));
    }
    if (search->move_count == 0 || keeps_change(search))
        return;
    while (search->move_count-- > 0)
        webs_move(&search->webs, search->moves[search->move_count].web,
                  search->moves[search->move_count].from, true);
}

static bool are_independent(const Script *script, const Statement *a, const Statement *b)
{
    if (statement_is_barrier(a) || statement_is_barrier(b) || !(a->is_pure || b->is_pure))
        return false;
    RegSet a_writes = statement_writes(script, a), b_writes = statement_writes(script, b);
    RegSet a_uses = regs_union(a_writes, statement_reads(script, a));
    RegSet b_uses = regs_union(b_writes, statement_reads(script, b));
    bool names_scratch = (a_uses.r | b_uses.r) >> REG_PRODUCT != 0;
    return !names_scratch &&
           !regs_any(regs_union(regs_common(a_writes, b_uses), regs_common(b_writes, a_uses)));
}

static void exchange(Statement *a, Statement *b)
{
    Statement was_a = *a;
    *a = *b;
    *b = was_a;
}

/* Slides one statement a few places up or down. */
static void try_order(Search *search)
{
    const Script *script = search->script;
    Statement *code = script->code.items;
    int64_t start = roll(search, script->code.count), at = start, step = roll(search, 2) == 0 ? -1 : 1;
    for (uint32_t left = 1 + roll(search, LONGEST_SLIDE); left > 0; left--, at += step) {
        if (at + step < 0 || at + step >= script->code.count ||
            !are_independent(script, &code[at], &code[at + step]))
            break;
        exchange(&code[at], &code[at + step]);
    }
    if (at == start || keeps_change(search))
        return;
    for (; at != start; at -= step)
        exchange(&code[at], &code[at - step]);
}

static void try_spelling(Search *search)
{
    Statement *statement = &search->script->code.items[roll(search, search->script->code.count)];
    bool has_choice = statement->text_count > 0 || statement->kind == DO_ALU ||
                      statement->kind == DO_COMPARE || statement->kind == DO_BRANCH;
    statement->other_spelling ^= has_choice;
    if (has_choice && !keeps_change(search))
        statement->other_spelling ^= true;
}

void script_search(Task *task, Script *script, const SearchPlan *plan)
{
    if (script->code.count == 0 || plan->candidates < ROUNDS)
        return;
    Search search = {
        .script = script, .plan = plan, .best = script_copy(script), .candidates_left = plan->candidates};
    search.price = search.best_price = plan->price(plan->context, script);
    for (unsigned round = 0; round < ROUNDS; round++) {
        ArenaMark mark = arena_mark(&task->scratch);
        bool renames = script->is_regular && round % 2 == 0;
        search.webs = renames ? webs_find(&task->scratch, script) : (Webs){0};
        /* A round of renaming gets three times the candidates of another. */
        for (uint32_t left = plan->candidates / ROUNDS * (renames ? 3 : 1) / 2; left > 0; left--) {
            search.candidates_left -= search.candidates_left > 0;
            if (search.webs.movable.count > 0)
                try_registers(&search);
            else if (roll(&search, 3) == 0)
                try_spelling(&search);
            else
                try_order(&search);
        }
        arena_rewind(&task->scratch, mark);
    }
    copy_choices(script, &search.best);
}
