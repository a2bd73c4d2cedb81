/* webs.c - liveness, webs and interference for a script whose calls are all of standard functions.
 *
 * A call takes what is live at the start of its function, and loses every register that the frame does not
 * save; the function gives those of them that are live after some call of it. */
#include "pack/packer/webs.h"

enum { ALL_REGISTERS = BANK_COUNT * REGISTER_COUNT, MAX_LIVENESS_PASSES = 64 };

typedef struct {
    uint32_t a, b; /* two webs that need different registers */
} Conflict;

typedef struct {
    Arena *arena;
    Script *script;
    RegSet *live_after;              /* for each statement */
    RegSet *live_at;                 /* for each target: a label, or a FOR by its first value */
    RegSet *gives;                   /* for each function's label */
    uint32_t **webs_at;              /* for each target, by register */
    uint32_t current[ALL_REGISTERS]; /* the web that each register holds, or NO_INDEX */
    Webs webs;
    IndexVec parent; /* webs are joined by union-find */
    VEC(Conflict) conflicts;
} Finder;

static uint32_t target_of(const Script *script, const Statement *statement)
{
    if (statement->kind == DO_FOR || statement->kind == DO_NEXT)
        return script->label_count + statement->first / FIXED_VALUES;
    return statement->kind >= DO_LABEL && statement->kind <= DO_FUNCTION ? statement->label : NO_INDEX;
}

static bool may_jump(const Statement *statement)
{
    return statement->kind == DO_JUMP || statement->kind == DO_BRANCH || statement->kind == DO_NEXT;
}

static RegSet all_reads(const Finder *finder, const Statement *statement)
{
    return statement->kind == DO_CALL ? finder->live_at[statement->label]
                                      : statement_reads(finder->script, statement);
}

static RegSet fixed_writes(const Statement *statement)
{
    return statement->kind == DO_CALL ? UNSAVED_REGISTERS : statement->writes;
}

/* One backward pass over the section from `start` to `end`. Returns whether it learnt anything. */
static bool pass_section(Finder *finder, uint32_t start, uint32_t end)
{
    const Statement *code = finder->script->code.items;
    RegSet live = code[start].kind == DO_FUNCTION ? finder->gives[code[start].label] : (RegSet){0};
    bool changed = false;
    for (uint32_t i = end; i-- > start;) {
        const Statement *statement = &code[i];
        uint32_t target = target_of(finder->script, statement);
        live = statement->ends_flow ? (RegSet){0} : live;
        if (may_jump(statement))
            live = regs_union(live, finder->live_at[target]);
        else if (statement->kind == DO_CALL)
            changed |= regs_add(&finder->gives[target], regs_common(live, UNSAVED_REGISTERS));
        else if (target != NO_INDEX)
            changed |= regs_add(&finder->live_at[target], live);
        finder->live_after[i] = live;
        if (!statement->is_guarded)
            live = regs_without(
                live, regs_union(statement_writes(finder->script, statement), fixed_writes(statement)));
        live = regs_union(live, all_reads(finder, statement));
    }
    return changed;
}

/* Returns false if it does not settle soon enough. */
static bool find_liveness(Finder *finder)
{
    const Statements *code = &finder->script->code;
    for (unsigned pass = 0; pass < MAX_LIVENESS_PASSES; pass++) {
        bool changed = false;
        for (uint32_t end = code->count, start = end; start-- > 0;) {
            if (start == 0 || code->items[start].kind == DO_FUNCTION) {
                changed |= pass_section(finder, start, end);
                end = start;
            }
        }
        if (!changed)
            return true;
    }
    return false;
}

static uint32_t root(Finder *finder, uint32_t web)
{
    uint32_t *parent = finder->parent.items;
    while (parent[web] != web)
        web = parent[web] = parent[parent[web]];
    return web;
}

/* Makes `web` one with the web in *slot, if there is one yet. */
static void join(Finder *finder, uint32_t *slot, uint32_t web)
{
    if (*slot == NO_INDEX)
        *slot = web;
    else
        finder->parent.items[root(finder, web)] = root(finder, *slot);
}

static uint32_t new_web(Finder *finder, Value reg)
{
    VEC_PUSH(finder->arena, finder->parent, finder->webs.all.count);
    VEC_PUSH(finder->arena, finder->webs.all, (Web){.reg = reg});
    return finder->webs.all.count - 1;
}

static void forget_registers(Finder *finder)
{
    memset(finder->current, 0xFF, sizeof finder->current);
}

/* The web that a register holds here. One that nothing has written starts now. */
static uint32_t held(Finder *finder, Value reg)
{
    uint32_t *web = &finder->current[reg.bank * REGISTER_COUNT + reg.number];
    if (*web == NO_INDEX)
        *web = new_web(finder, register_value(reg.bank, (unsigned)reg.number));
    return *web;
}

static void pin(Finder *finder, RegSet set)
{
    for (unsigned bank = 0; bank < BANK_COUNT; bank++) {
        EACH_BIT (reg, *bank_of(&set, bank)) {
            uint32_t web = held(finder, register_value(bank, (unsigned)reg));
            finder->webs.all.items[web].is_pinned = true;
        }
    }
}

/* Every way into a target must bring each live register in the same web. */
static void meet(Finder *finder, uint32_t target)
{
    if (finder->webs_at[target] == NULL) {
        finder->webs_at[target] = ARENA_ARRAY(finder->arena, uint32_t, ALL_REGISTERS);
        memset(finder->webs_at[target], 0xFF, sizeof finder->current);
    }
    for (unsigned bank = 0; bank < BANK_COUNT; bank++)
        EACH_BIT (reg, *bank_of(&finder->live_at[target], bank))
            join(finder, &finder->webs_at[target][bank * REGISTER_COUNT + reg],
                 held(finder, register_value(bank, (unsigned)reg)));
}

/* A copy may share its source's register, and then costs nothing. */
static void add_conflicts(Finder *finder, const Statement *statement, Value reg, RegSet live)
{
    uint32_t web = held(finder, reg);
    uint64_t others = *bank_of(&live, reg.bank) & ~BIT(reg.number);
    if (statement->kind == DO_MOVE && statement->is_pure &&
        !is_constant(values_of(finder->script, statement)[AT_A]))
        others &= ~BIT(values_of(finder->script, statement)[AT_A].number);
    EACH_BIT (other, others) {
        uint32_t neighbour = held(finder, register_value(reg.bank, (unsigned)other));
        VEC_PUSH(finder->arena, finder->conflicts, (Conflict){web, neighbour});
    }
}

static void follow_writes(Finder *finder, const Statement *statement, RegSet live)
{
    RegSet written = regs_union(statement_writes(finder->script, statement), fixed_writes(statement));
    for (unsigned bank = 0; bank < BANK_COUNT && !statement->is_guarded; bank++)
        EACH_BIT (reg, *bank_of(&written, bank))
            finder->current[bank * REGISTER_COUNT + reg] = NO_INDEX;
    RegSet fixed = regs_common(fixed_writes(statement), regs_union(live, SAVED_REGISTERS));
    pin(finder, fixed);
    for (uint32_t i = 0; i < statement->count; i++) {
        Value value = values_of(finder->script, statement)[i];
        if (!is_constant(value) && writes_value(statement, i)) {
            join(finder, &finder->webs.of_value[statement->first + i], held(finder, value));
            *bank_of(&fixed, value.bank) |= BIT(value.number);
        }
    }
    /* A step in place, of a counter or a pointer, also ends any sharing with a copy. */
    if (statement->kind == DO_NEXT || statement->increments) {
        Value stepped = values_of(finder->script, statement)[statement->increments ? AT_A : AT_D];
        *bank_of(&fixed, stepped.bank) |= BIT(stepped.number);
    }
    for (unsigned bank = 0; bank < BANK_COUNT; bank++)
        EACH_BIT (reg, *bank_of(&fixed, bank))
            add_conflicts(finder, statement, register_value(bank, (unsigned)reg), live);
}

static void follow(Finder *finder, const Statement *statement, RegSet live)
{
    pin(finder, statement->kind == DO_CALL ? all_reads(finder, statement) : statement->reads);
    for (uint32_t i = 0; i < statement->count; i++) {
        Value value = values_of(finder->script, statement)[i];
        if (!is_constant(value) && reads_value(statement, i))
            join(finder, &finder->webs.of_value[statement->first + i], held(finder, value));
    }
    follow_writes(finder, statement, live);
    uint32_t target = target_of(finder->script, statement);
    if (target != NO_INDEX && statement->kind != DO_CALL && statement->kind != DO_FUNCTION)
        meet(finder, target);
    if (statement->ends_flow)
        forget_registers(finder);
}

/* Walks the code forwards, making webs. Integer registers all start as 0, so at the program's start only the
 * others are pinned. */
static void follow_all(Finder *finder)
{
    const Statements *code = &finder->script->code;
    RegSet gives = {0};
    forget_registers(finder);
    pin(finder, (RegSet){.p = UINT64_MAX, .f = UINT64_MAX});
    for (uint32_t i = 0; i < code->count; i++) {
        if (code->items[i].kind == DO_FUNCTION) {
            pin(finder, gives);
            gives = finder->gives[code->items[i].label];
            forget_registers(finder);
            pin(finder, finder->live_after[i]);
        }
        follow(finder, &code->items[i], finder->live_after[i]);
    }
    pin(finder, gives);
}

/* Moves what is known of each web to its root. */
static void collect(Finder *finder)
{
    Webs *webs = &finder->webs;
    Web *all = webs->all.items;
    for (uint32_t web = 0; web < webs->all.count; web++)
        all[root(finder, web)].is_pinned |= all[web].is_pinned || all[web].reg.number == REG_SCRATCH;
    for (uint32_t value = 0; value < finder->script->values.count; value++) {
        uint32_t *web = &webs->of_value[value];
        if (*web == NO_INDEX)
            continue;
        *web = root(finder, *web);
        if (all[*web].values.count == 0 && !all[*web].is_pinned)
            VEC_PUSH(finder->arena, webs->movable, *web);
        VEC_PUSH(finder->arena, all[*web].values, value);
    }
    VEC_EACH (const Conflict, conflict, finder->conflicts) {
        uint32_t a = root(finder, conflict->a), b = root(finder, conflict->b);
        if (all[a].neighbours.count == 0 || VEC_LAST(all[a].neighbours) != b)
            VEC_PUSH(finder->arena, all[a].neighbours, b);
        if (all[b].neighbours.count == 0 || VEC_LAST(all[b].neighbours) != a)
            VEC_PUSH(finder->arena, all[b].neighbours, a);
    }
    webs->chain = ARENA_ARRAY(finder->arena, uint32_t, webs->all.count);
}

Webs webs_find(Arena *arena, Script *script)
{
    uint32_t targets = script->label_count + script->values.count / FIXED_VALUES + 1;
    Finder finder = {
        .arena = arena,
        .script = script,
        .live_after = ARENA_ARRAY(arena, RegSet, script->code.count),
        .live_at = ARENA_ARRAY(arena, RegSet, targets),
        .gives = ARENA_ARRAY(arena, RegSet, script->label_count),
        .webs_at = ARENA_ARRAY(arena, uint32_t *, targets),
        .webs = {.script = script, .of_value = ARENA_ARRAY(arena, uint32_t, script->values.count)}};
    finder.webs.all.items = ARENA_ARRAY(arena, Web, ALL_REGISTERS);
    finder.webs.all.capacity = ALL_REGISTERS;
    memset(finder.webs.of_value, 0xFF, script->values.count * sizeof(uint32_t));
    if (find_liveness(&finder)) {
        follow_all(&finder);
        collect(&finder);
    }
    return finder.webs;
}

bool webs_move(Webs *webs, uint32_t web, unsigned reg, bool is_undo)
{
    Web *all = webs->all.items;
    int32_t from = all[web].reg.number, to = (int32_t)reg;
    /* No other web may be sent to an unsaved register, which a call or an expansion could overwrite. */
    bool is_alone = !regs_have(SAVED_REGISTERS, all[web].reg);
    uint32_t length = 1;
    webs->chain[0] = web;
    all[web].visit = ++webs->visit;
    for (uint32_t i = 0; i < length; i++) {
        if (!is_undo && (from == to || all[webs->chain[i]].is_pinned || (is_alone && i > 0)))
            return false;
        VEC_EACH (const uint32_t, neighbour, all[webs->chain[i]].neighbours) {
            Web *other = &all[*neighbour];
            if (other->visit != webs->visit && (other->reg.number == from || other->reg.number == to)) {
                other->visit = webs->visit;
                webs->chain[length++] = *neighbour;
            }
        }
    }
    for (uint32_t i = 0; i < length; i++) {
        Web *moved = &all[webs->chain[i]];
        moved->reg.number = moved->reg.number == from ? to : from;
        VEC_EACH (const uint32_t, value, moved->values)
            webs->script->values.items[*value].number = moved->reg.number;
    }
    return true;
}
