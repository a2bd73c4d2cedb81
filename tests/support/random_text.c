/* random_text.c - the generator's dice, its registers, and lines with random operands. */
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "random_generator.h"

enum { LONGEST_LINE = 512, INDENT = 2, EXPRESSION_DEPTH = 2 };

/* SplitMix64. */
static uint32_t next_random(Generator *g)
{
    uint64_t bits = g->random_state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return (uint32_t)((bits ^ bits >> 31) >> 32);
}

int between(Generator *g, int low, int high)
{
    assert(low <= high);
    return low + (int)((uint64_t)next_random(g) * (uint32_t)(high - low + 1) >> 32);
}

bool chance(Generator *g, int percent)
{
    return between(g, 0, 99) < percent;
}

bool slips(Generator *g)
{
    return chance(g, g->slip_percent);
}

int slip_by_one(Generator *g)
{
    return slips(g) ? between(g, 0, 1) * 2 - 1 : 0;
}

int member_of(Generator *g, uint64_t set)
{
    assert(set != 0);
    for (;;) {
        int member = between(g, 0, 63);
        if (set & BIT(member))
            return member;
    }
}

static const char *spell_list(Generator *g, const char *format, va_list values)
{
    char line[LONGEST_LINE];
    vsnprintf(line, sizeof line, format, values);
    return arena_string(g->arena, line, strlen(line));
}

const char *spell(Generator *g, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *text = spell_list(g, format, values);
    va_end(values);
    return text;
}

static const char *spell_constant(Generator *g, int32_t value)
{
    return value > -1000 && value < 1000 ? spell(g, "%d", (int)value) : spell(g, "0x%X", (unsigned)value);
}

static int32_t edge_constant(Generator *g)
{
    if (chance(g, 40))
        return between(g, -4, 12);
    if (chance(g, 30))
        return (int32_t)next_random(g);
    static const int powers[] = {7, 8, 15, 16, 30, 31, 31};
    uint32_t near_power = 1U << (chance(g, 60) ? ONE_OF(g, powers) : between(g, 0, 31));
    near_power += (uint32_t)between(g, -1, 1);
    return (int32_t)(chance(g, 30) ? 0U - near_power : near_power);
}

static int readable_register(Generator *g)
{
    if (g->scope.counter_count > 0 && chance(g, 25))
        return g->scope.counters[between(g, 0, g->scope.counter_count - 1)].reg;
    return member_of(g, g->values);
}

static void expand(Generator *g, const char *pattern, int depth);

static void expand_one(Generator *g, char kind, int depth)
{
    static const char *const relations[] = {"==", "!=", "<", "<=", ">", ">=", "<", ">"};
    static const char *const assignments[] = {"=", "+=", "^=", "-=", "+=", "^=", "+=", "-="};
    static const char *const conditions[] = {"$v $r $v",       "$v $r $o",      "($v & 7) $r 3",
                                             "($v & $k) == 0", "($v & 1) != 0", "$e $r $o"};
    static const char *const expressions[] = {
        "($e + $o)",  "($e + $e)",  "($o - $e)",  "($e * $o)",          "($e ^ $e)",         "($e & $o)",
        "($e | $o)",  "($e * 9)",   "($e >> 3)",  "($e << ($v & 31))",  "($e >> ($v & 31))", "($e << 2)",
        "($e >> 31)", "($e & 255)", "($v $r $o)", "($v + $v * 4 + $k)",
    };
    Text *text = &g->function->text;
    switch (kind) {
    case 'd': text_printf(text, "R%02X", member_of(g, g->values)); break;
    case 'v': text_printf(text, "R%02X", readable_register(g)); break;
    case 'k': expand(g, spell_constant(g, edge_constant(g)), depth); break;
    case 'o': expand(g, chance(g, 50) ? "$v" : "$k", depth); break;
    case 'r': expand(g, ONE_OF(g, relations), depth); break;
    case 'c': expand(g, ONE_OF(g, conditions), depth); break;
    case 'x': expand(g, ONE_OF(g, assignments), depth); break;
    case 'z': expand(g, chance(g, 60) ? "R2F" : "0", depth); break;
    default: expand(g, depth == 0 || chance(g, 25) ? "$v" : ONE_OF(g, expressions), depth - 1);
    }
}

static void expand(Generator *g, const char *pattern, int depth)
{
    for (; *pattern != '\0'; pattern++) {
        if (*pattern == '$')
            expand_one(g, *++pattern, depth);
        else
            text_append(&g->function->text, pattern, 1);
    }
}

void put(Generator *g, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *pattern = spell_list(g, format, values);
    va_end(values);
    text_printf(&g->function->text, "%*s", INDENT * g->scope.depth, "");
    expand(g, pattern, EXPRESSION_DEPTH);
    text_append(&g->function->text, "\n", 1);
}

int new_label(Generator *g)
{
    return ++g->label_count;
}

/* A function that does not save every register takes them from the other end, so that its callers seldom
 * hold what it destroys. */
static int hold(Generator *g, uint64_t candidates, uint64_t *held, uint64_t *used)
{
    uint64_t spare = candidates & ~*held;
    assert(spare != 0);
    int reg = (int)(g->function->frame.integers < LOCAL_INTEGERS ? highest_bit(spare) : lowest_bit(spare));
    *held |= BIT(reg);
    *used |= BIT(reg);
    return reg;
}

int hold_integer(Generator *g)
{
    return hold(g, g->controls, &g->scope.held_integers, &g->function->used_integers);
}

int hold_pointer(Generator *g)
{
    return hold(g, BIT(LOCAL_POINTERS) - 1, &g->scope.held_pointers, &g->function->used_pointers);
}

void add_counter(Generator *g, Counter counter)
{
    g->scope.counters[g->scope.counter_count++] = counter;
}

void add_array(Generator *g, Array array)
{
    g->scope.arrays[g->scope.array_count++] = array;
}

const Array *pick_array(Generator *g)
{
    return &g->scope.arrays[between(g, 0, g->scope.array_count - 1)];
}

const char *known(Generator *g, int32_t value)
{
    for (int i = 0; i < g->scope.counter_count; i++) {
        const Counter *counter = &g->scope.counters[i];
        if (counter->bias == 0 && counter->low == value && counter->high == value && chance(g, 80))
            return spell(g, "R%02X", counter->reg);
    }
    if (chance(g, 55))
        return spell_constant(g, value);
    int reg = hold_integer(g);
    put(g, "R%02X = $z + %s;", reg, spell_constant(g, value));
    if (value >= 0 && value <= INT16_MAX)
        add_counter(g, (Counter){reg, value, value, 0});
    return spell(g, "R%02X", reg);
}
