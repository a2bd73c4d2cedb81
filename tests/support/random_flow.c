/* random_flow.c - random loops, branches and jumps, all of which end. */
#include "random_generator.h"

static void enter_loop(Generator *g, Counter counter, int trips)
{
    add_counter(g, counter);
    g->scope.repeats *= trips;
    g->scope.depth++;
    g->scope.can_break = false;
}

/* The counter runs `bias` above the numbers that it stands for. Only a test with != survives wrapping. */
static int open_biased_loop(Generator *g, int low, int end, int stride, Direction direction, uint32_t bias)
{
    int trips = (end - low + stride - 1) / stride;
    int high = low + (trips - 1) * stride;
    int step = direction == UPWARD ? stride : -stride;
    int first = direction == UPWARD ? low : high;
    int last = direction == UPWARD ? high : low;
    bool wraps = (int32_t)(bias + (uint32_t)(low - stride)) > (int32_t)(bias + (uint32_t)(high + stride));

    static const char *const relations[][2] = {{"!=", "!="}, {"<", ">"}, {"<=", ">="}};
    static const char *const opposites[][2] = {{"==", "=="}, {">=", "<="}, {">", "<"}};
    int form = wraps ? 0 : between(g, 0, 2);
    int slack = between(g, 0, stride - 1) * (step / stride);
    int bound = form == 0 ? last + step : form == 1 ? last + step - slack : last + slack;
    const char *limit = known(g, (int32_t)(bias + (uint32_t)bound));

    int reg = hold_integer(g);
    const char *start =
        spell(g, "R%02X = 0x%X%s", reg, (unsigned)(bias + (uint32_t)first), chance(g, 15) ? " + $z" : "");
    const char *advance =
        stride == 1 ? spell(g, "R%02X%s", reg, step > 0 ? "++" : "--") : spell(g, "R%02X += %d", reg, step);
    if (chance(g, 75))
        put(g, "for (%s; R%02X %s %s; %s) {", start, reg, relations[form][direction], limit, advance);
    else
        put(g, "for (%s;; %s) { if (R%02X %s %s) break;", start, advance, reg, opposites[form][direction],
            limit);
    enter_loop(g, (Counter){reg, low, high, bias}, trips);
    return reg;
}

int open_loop(Generator *g, int low, int end, int stride, Direction direction)
{
    return open_biased_loop(g, low, end, stride, direction, 0);
}

void close_loop(Generator *g)
{
    g->scope.depth--;
    put(g, "}");
}

/* A loop whose trip count differs from run to run: up to an outer counter, or to a computed number. */
static void open_variable_loop(Generator *g, int most_trips)
{
    Counter bound = {0};
    if (g->scope.counter_count > 0)
        bound = g->scope.counters[between(g, 0, g->scope.counter_count - 1)];
    if (bound.bias != 0 || bound.low < 0 || bound.high < 1 || bound.high > most_trips) {
        int low = between(g, 0, 1);
        bound = (Counter){hold_integer(g), low, low + (most_trips > 7 ? 7 : 1), 0};
        put(g, "R%02X = ($e & %d) + %d;", bound.reg, bound.high - low, low);
        add_counter(g, bound);
    }
    int reg = hold_integer(g);
    switch (between(g, 0, bound.low > 0 ? 4 : 3)) {
    case 0: put(g, "for (R%02X = 0; R%02X < R%02X; R%02X++) {", reg, reg, bound.reg, reg); break;
    case 1: put(g, "for (R%02X = 0;; R%02X++) { if (R%02X >= R%02X) break;", reg, reg, reg, bound.reg); break;
    case 2:
        put(g, "for (R%02X = R%02X;;) { if (R%02X == 0) break; R%02X--;", reg, bound.reg, reg, reg);
        break;
    case 3:
        put(g, "for (R%02X = 0; R%02X < R%02X; R%02X += ($v & 3) + 1) {", reg, reg, bound.reg, reg);
        break;
    default: put(g, "for (R%02X = 0; R%02X != R%02X; R%02X++) {", reg, reg, bound.reg, reg);
    }
    enter_loop(g, (Counter){reg, 0, bound.high - 1, 0}, bound.high);
}

/* Its test looks like a bound, but the counter steps over it, and perhaps wraps; only the `break` ends it. */
static void open_overshooting_loop(Generator *g, int trips)
{
    static const char *const relations[] = {"!=", "<", "<="};
    int32_t bound = chance(g, 60) ? INT32_MAX : between(g, 0, 20);
    uint32_t start = (uint32_t)bound - (uint32_t)(2 * between(g, 0, trips) + 1);
    const char *limit = known(g, bound);
    int reg = hold_integer(g);
    put(g, "for (R%02X = 0x%X; R%02X %s %s; R%02X += 2) { if (R%02X == 0x%X) break;", reg, (unsigned)start,
        reg, bound == INT32_MAX ? ONE_OF(g, relations) : "!=", limit, reg, reg,
        (unsigned)(start + 2 * (uint32_t)trips));
    enter_loop(g, (Counter){reg, 0, 2 * (trips - 1), start}, trips);
}

static void open_any_loop(Generator *g)
{
    int trips = can_afford(g, 100) ? between(g, 1, 14) : between(g, 1, 3);
    int stride = chance(g, 70) ? 1 : between(g, 2, 5);
    int low = chance(g, 70) ? between(g, 0, 1) : between(g, -9, 9);
    Direction direction = chance(g, 65) ? UPWARD : DOWNWARD;
    int kind = between(g, 0, 99);
    if (kind < 30) {
        open_variable_loop(g, 3 * trips);
    } else if (kind < 35) {
        open_overshooting_loop(g, trips);
    } else {
        uint32_t bias = kind < 47 ? (uint32_t)INT32_MAX - (uint32_t)between(g, -12, trips * stride + 12) : 0;
        open_biased_loop(g, low, low + trips * stride, stride, direction, bias);
    }
}

void write_loop(Generator *g)
{
    Scope outer = g->scope;
    int exit_label = chance(g, 25) ? new_label(g) : NO_LABEL;
    open_any_loop(g);
    g->scope.can_break = true;
    if (exit_label != NO_LABEL)
        g->scope.exit_label = exit_label;
    write_statements(g, 5);
    /* A counter's last value is often wanted after its loop. */
    int counter = g->scope.counters[g->scope.counter_count - 1].reg;
    close_loop(g);
    g->scope = outer;
    if (exit_label != NO_LABEL)
        put(g, "$d $x $v; LB0(%d);", exit_label);
    if (chance(g, 30))
        put(g, "$d $x R%02X;", counter);
}

static void write_block(Generator *g, int most)
{
    g->scope.depth++;
    write_statements(g, most);
    g->scope.depth--;
}

/* A test of a counter, which narrows its range in the branch. */
static void open_range_test(Generator *g, Counter *counter)
{
    int pivot = between(g, counter->low, counter->high);
    bool is_strict = chance(g, 50);
    if (chance(g, 50)) {
        put(g, "if (R%02X %s %d) {", counter->reg, is_strict ? "<" : "<=", pivot + is_strict);
        counter->high = pivot;
    } else {
        put(g, "if (R%02X %s %d) {", counter->reg, is_strict ? ">" : ">=", pivot - is_strict);
        counter->low = pivot;
    }
}

/* Paths meet only to test a flag, as after an inlined predicate. */
static void open_flag_test(Generator *g)
{
    static const char *const settings[] = {
        "R3D = $v $r $o && $v $r $o;", "R3D = $v $r $o || $v $r $o && $v $r $o;",
        "R3D = $k; if ($c) { R3D = $v; if ($c) { R3D = $k; } }",
        "if ($c) { if ($c) { R3D = 0; } else { R3D = $e; } } else { R3D = 1; }"};
    put(g, "%s", ONE_OF(g, settings));
    if (has(g, FEATURE_64_BITS) && chance(g, 50))
        put(g, "SBXI(64, R3D, R3D, 32); CMPGI(32, 64, R3D, R3D, %d);", between(g, -1, 0));
    put(g, chance(g, 70) ? "if (R3D != 0) {" : "if (R3D $r $k) {");
}

void write_branch(Generator *g)
{
    Scope outer = g->scope;
    Counter *innermost = &g->scope.counters[g->scope.counter_count > 0 ? g->scope.counter_count - 1 : 0];
    if (g->scope.counter_count > 0 && innermost->bias == 0 && chance(g, 40))
        open_range_test(g, innermost);
    else if (chance(g, 30))
        open_flag_test(g);
    else
        put(g, "if ($c) {");
    write_block(g, 3);
    g->scope = outer;
    if (chance(g, 50)) {
        put(g, "} else {");
        write_block(g, 3);
    }
    put(g, "}");
}

/* Tests R3D, and jumps to one of the `cases` labels from `first_case`, or to a later test. */
static void write_case_tests(Generator *g, int width, int low, int high, int first_case, int cases)
{
    static const char *const relations[] = {"NE", "L", "GE", "LE", "G"};
    int count = between(g, 24, 44), first_test = g->label_count + 1;
    g->label_count += count;
    for (int n = 0; n < count; n++) {
        bool skips = n + 1 < count && chance(g, 20);
        int target = skips ? first_test + between(g, n + 1, n + 4 < count ? n + 4 : count - 1)
                           : first_case + between(g, 0, cases - 1);
        const char *relation = skips ? ONE_OF(g, relations) : "E";
        const char *subject = width == 32 && chance(g, 1) ? "$v" : "R3D";
        int constant = between(g, low, high);
        put(g, "LB0(%d); CMP%sI(32, %d, R3F, %s, %d); CND(R3F); JMP(%d);%s", first_test + n, relation, width,
            subject, constant, target, chance(g, 1) ? " R2E += 5;" : "");
    }
}

/* Enough tests of one value for a jump table, whose cases repeat an expression. */
void write_cases(Generator *g)
{
    static const int lows[] = {0, 0, 1, 40, -3, 5000, (1 << 24) - 50, INT32_MAX - 400};
    Scope outer = g->scope;
    int low = ONE_OF(g, lows);
    int span = chance(g, 85) ? between(g, 30, 60) : between(g, 250, 300);
    int width = has(g, FEATURE_64_BITS) && chance(g, 50) ? 64 : 32;
    bool tries_each = span <= 60 && can_afford(g, 3L * span);
    if (tries_each) {
        int counter = open_loop(g, -2, span + 3, 1, UPWARD);
        put(g, "R3D = R%02X + %d%s;", counter, low, chance(g, 50) ? " + $z" : "");
    } else {
        put(g, "R3D = ($e & %d) + %d;", span <= 60 ? 63 : 255, low);
    }
    if (width == 64)
        put(g, "R3E = ($v & 7) / 6; SBXI(64, R3E, R3E, 32); SHLI(64, R3E, R3E, 32); "
               "SBXI(64, R3D, R3D, 32); ADD(64, R3D, R3D, R3E);");

    int cases = between(g, 2, 6), first_case = g->label_count + 1, done = first_case + cases;
    g->label_count = done;
    write_case_tests(g, width, low, low + span, first_case, cases);
    int factor = member_of(g, g->values), shift = between(g, 1, 9);
    for (int n = 0; n < cases; n++) {
        put(g, "LB0(%d); R2E = R2E * 3 + %d;", first_case + n, n);
        if (chance(g, 50))
            put(g, "$d $x (R%02X * R%02X >> %d) + 1;", factor, factor, shift);
        if (chance(g, 20))
            write_block(g, 2);
        if (chance(g, 80))
            put(g, "JMP(%d);", done);
    }
    put(g, "LB0(%d);", done);
    if (tries_each)
        close_loop(g);
    g->scope = outer;
}

void jump_sometimes(Generator *g, int label)
{
    static const char *const tests[] = {"R3D = $e & 7; CMPEI(32, 32, R3F, R3D, 1); CND(R3F);",
                                        "CMPL(32, 32, R3F, $v, $v); CND(R3F);", "CND($v);"};
    put(g, "%s JMP(%d);", ONE_OF(g, tests), label);
}

void write_exit(Generator *g)
{
    if (g->scope.exit_label != NO_LABEL && chance(g, 40)) {
        jump_sometimes(g, g->scope.exit_label);
    } else if (g->scope.can_break) {
        const char *word = chance(g, 50) ? "break" : "continue";
        put(g, "if (%s) %s;", chance(g, 50) ? "($e & 7) == 2" : "$c", word);
    }
}

enum { MOST_STATES = 4, MOST_ROUNDS = 7 };

/* Blocks that jump into one another at will, so their loops have several entries. Each uses up a round. */
static void write_states(Generator *g, bool through_pointer)
{
    Scope outer = g->scope;
    int count = between(g, 2, MOST_STATES);
    int first = g->label_count + 1;
    int done = first + count;
    g->label_count = done;
    int rounds = between(g, 2, MOST_ROUNDS);
    int reg = hold_integer(g);
    put(g, "R%02X = -1;", reg);
    jump_sometimes(g, first + between(g, 1, count - 1));
    add_counter(g, (Counter){reg, 0, rounds - 1, 0});
    g->scope.repeats *= rounds;
    g->scope.exit_label = done;

    for (int label = first; label < done; label++) {
        put(g, "%s(%d); R%02X++; if (R%02X >= %d) { JMP(%d); }", through_pointer ? "GLB" : "LB0", label, reg,
            reg, rounds, done);
        write_block(g, 2);
        int one = first + between(g, 0, count - 1);
        int other = first + between(g, 0, count - 1);
        if (through_pointer)
            put(g, "PLIMM(P34, %d); CND($v); PLIMM(P34, %d); %sPJMP(P34);", one, other,
                chance(g, 30) ? "CND($v); " : "");
        else
            jump_sometimes(g, one);
    }
    g->scope = outer;
    put(g, "LB0(%d);", done);
}

void write_tangle(Generator *g)
{
    write_states(g, false);
}

void write_state_machine(Generator *g)
{
    write_states(g, true);
}
