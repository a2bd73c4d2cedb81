/* random_program.c - the plan of a random program, and the choice of each statement.
 *
 * Each program gives the kinds of statement weights of its own, many of them zero. That brings rare
 * combinations together far more often than one fixed mix would ("swarm testing"). */
#include "random_program.h"

#include <stdlib.h>

#include "base/task.h"
#include "random_generator.h"

enum {
    CONTROL_COUNT = 14,
    MAIN_BUDGET = 12000,
    FUNCTION_BUDGET = 1200,
    MOST_DEPTH = 4,
    SPARE_INTEGERS = 4, /* what a construct may hold before it next comes to write_statements */
    SPARE_POINTERS = 3
};

/* Instructions that ASKA has no name for, and prefixes, are written as bytes. */
static const char prologue[] =
    "#include \"osecpu_ask.h\"\n"
    "#define WRAP 0xAF, 0x80,\n"
    "#define LOOSE 0xAF, 0x81,\n"
    "#define FORGET 0xAF, 0x82,\n"
    "#define OP_OR 0x90\n#define OP_XOR 0x91\n#define OP_AND 0x92\n#define OP_ADD 0x94\n#define OP_SUB 0x95\n"
    "#define OP_MUL 0x96\n#define OP_SHL 0x98\n#define OP_SAR 0x99\n#define OP_DIV 0x9A\n#define OP_MOD "
    "0x9B\n"
    "#define OP_ENTER 0xBC\n#define OP_LEAVE 0xBD\n"
    "#define N(x) (0x80 + ((x) & 63))\n"
    "#define ALU(prefixes, op, w, d, a, b) DB(prefixes op, N(a), N(b), N(d), N(w))\n"
    "#define LOAD(prefixes, w, d, t, q) DB(prefixes 0x88, N(q), N(t), N(0), N(d), N(w))\n"
    "#define STORE(prefixes, w, s, t, q) DB(prefixes 0x89, N(s), N(w), N(q), N(t), N(0))\n"
    "#define FRAME(op, nr, w, np, nf, fw) DB(op, N(nr), N(w), N(np), N(nf), 0xFC, fw, N(0))\n"
    "#define COPY_FLOAT(wd, ws, d, s) DB(0xFC, 0x41, N(s), 0xFC, ws, N(d), 0xFC, wd)\n"
    "#define talloc(q, t, n) R3B = t; R3A = n; DB(0xB0, N(R3B), N(32), N(R3A), N(32), N(q))\n"
    "#define tfree(q, t, n) R3B = t; R3A = n; DB(0xB1, N(q), N(R3B), N(32), N(R3A), N(32))\n"
    "#define FOLD_FLOAT(w, x) FLIMM0(w, F3F, 0x40000000); FCMPL(32, w, R3D, x, F3F); \\\n"
    "  FLIMM0(w, F3F, -0x40000000); FCMPG(32, w, R3E, x, F3F); R2E = R2E * 5 + R3D * 2 + R3E; \\\n"
    "  if ((R3D & R3E) != 0) { CNVFI(32, w, R3D, x); CNVIF(w, 32, F20, R3D); FSUB(w, F20, x, F20); \\\n"
    "    FMUL(w, F20, F20, F3F); CNVFI(32, w, R3E, F20); R2E += R3D ^ R3E; }\n";

enum { NESTS = 1, CALLS = 2 };

static const struct {
    void (*write)(Generator *);
    int weight;
    int needs;
    bool is_optional;
} kinds[] = {
    {write_arithmetic, 12, 0, false},
    {write_access, 22, 0, false},
    {write_loop, 12, NESTS, false},
    {write_sweep, 8, NESTS, false},
    {write_call, 14, CALLS, false},
    {write_mixing, 2, 0, true},
    {write_division, 6, 0, true},
    {write_selection, 9, 0, true},
    {write_narrow, 9, 0, true},
    {write_float, 12, 0, true},
    {write_branch, 7, NESTS, true},
    {write_exit, 6, 0, true},
    {write_tangle, 2, NESTS, true},
    {write_state_machine, 1, NESTS, true},
    {write_guarded_access, 5, 0, true},
    {write_unwriting, 2, 0, true},
    {write_local_array, 7, NESTS, true},
    {write_stencil, 5, NESTS, true},
    {write_alias, 5, NESTS, true},
    {write_renewal, 7, NESTS, true},
    {write_api_call, 6, CALLS, true},
    {write_drawing, 4, CALLS, true},
    {write_file_use, 1, NESTS | CALLS, true},
};

_Static_assert(COUNT_OF(kinds) <= MOST_STATEMENT_KINDS, "each kind needs a weight");

static int count_bits(uint64_t bits)
{
    int count = 0;
    for (; bits != 0; bits &= bits - 1)
        count++;
    return count;
}

bool can_afford(const Generator *g, long cost)
{
    long budget = g->function->label == NO_LABEL ? MAIN_BUDGET : FUNCTION_BUDGET;
    return g->scope.repeats * cost <= budget / 2 && g->function->cost < budget;
}

static int available(const Generator *g)
{
    bool can_nest = g->scope.depth < MOST_DEPTH && can_afford(g, 12) &&
                    count_bits(g->scope.held_integers) + SPARE_INTEGERS <= CONTROL_COUNT &&
                    count_bits(g->scope.held_pointers) + SPARE_POINTERS <= LOCAL_POINTERS;
    return (can_nest ? NESTS : 0) | (g->function->is_leaf ? 0 : CALLS);
}

static void write_statement(Generator *g, int wanted)
{
    int allowed = available(g);
    int total = 0;
    size_t chosen = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        int weight = g->weights[i] * (kinds[i].needs & wanted ? 5 : 1);
        if (weight == 0 || (kinds[i].needs & ~allowed) != 0)
            continue;
        total += weight;
        if (between(g, 1, total) <= weight)
            chosen = i;
    }
    g->function->cost += g->scope.repeats;
    kinds[chosen].write(g);
}

void write_statements(Generator *g, int most)
{
    for (int count = between(g, 1, most); count > 0; count--)
        write_statement(g, 0);
}

static uint64_t take_registers(Generator *g, uint64_t *pool, int count)
{
    uint64_t taken = 0;
    for (int i = 0; i < count; i++)
        taken |= BIT(member_of(g, *pool & ~taken));
    *pool &= ~taken;
    return taken;
}

static void choose_style(Generator *g)
{
    static const int narrow_widths[] = {2, 4, 8, 8, 12, 16, 16, 24, 31};
    uint64_t locals = BIT(LOCAL_INTEGERS) - 1;
    uint64_t globals = BIT(0x2E) - BIT(LOCAL_INTEGERS);
    bool is_crowded = chance(g, 35);
    g->controls = take_registers(g, &locals, CONTROL_COUNT);
    g->narrows = take_registers(g, &locals, 3);
    g->values = take_registers(g, &locals, is_crowded ? 15 : between(g, 2, 6));
    g->values |= take_registers(g, &globals, between(g, 0, is_crowded ? 10 : 3));
    EACH_BIT (reg, g->narrows)
        g->narrow_widths[reg] = ONE_OF(g, narrow_widths);
    uint64_t floats = BIT(FLOAT_COUNT) - 1;
    g->singles = take_registers(g, &floats, chance(g, 50) ? 2 : FLOAT_COUNT / 2);

    g->favourite_types[0] = T_SINT32;
    g->favourite_types[1] = chance(g, 50) ? T_SINT32 : T_UINT8;
    g->favourite_types[2] = (ElementType)between(g, T_SINT8, T_UINT28);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        g->weights[i] = kinds[i].is_optional && chance(g, 45) ? 0 : kinds[i].weight * between(g, 1, 3);
    g->reads_leftovers = chance(g, 20);
}

static bool uses(const Generator *g, void (*write)(Generator *))
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].write == write)
            return g->weights[i] > 0;
    return false;
}

static void write_start(Generator *g)
{
    put(g, "api_rand(R2F, 0);");
    if (uses(g, write_drawing))
        put(g, "api_openWin(%d, %d);", WINDOW_WIDTH, WINDOW_HEIGHT);
    for (int reg = 0; reg < 0x2E; reg++)
        reset_integer(g, reg);
    for (int reg = 0; reg < FLOAT_COUNT; reg++)
        reset_float(g, reg);
    int arrays = between(g, 1, 4);
    for (int i = 0; i < arrays; i++)
        add_global_array(g, LOCAL_POINTERS + i);
}

/* Keeps a wrong value from being overwritten unseen. */
static void fold_values(Generator *g)
{
    EACH_BIT (reg, g->values)
        put(g, "R2E = R2E * 31 + R%02X;", (int)reg);
}

static void write_stages(Generator *g, int count)
{
    for (; count > 0; count--) {
        write_statement(g, NESTS | CALLS);
        if (chance(g, 80))
            fold_values(g);
        if (chance(g, 3))
            write_abandoned_frame(g);
        if (chance(g, 40))
            put(g, "api_putStringHex_2('\\1 \\1\\n', R2E, 8, 6, $v, 8, 6);");
    }
}

static void write_faulty_stages(Generator *g)
{
    g->function->cost /= 2;
    if (chance(g, 28)) {
        write_mistake(g);
        return;
    }
    g->slip_percent = between(g, 8, 30);
    if (chance(g, 45)) {
        for (int count = 0; count < 6; count++)
            write_stencil(g);
    } else {
        if (chance(g, 40))
            add_function(g);
        write_stages(g, 5);
    }
    g->slip_percent = 0;
}

static void write_end(Generator *g)
{
    for (int i = 0; i < g->scope.array_count; i++)
        fold_array(g, &g->scope.arrays[i]);
    for (int reg = 0; uses(g, write_float) && reg < FLOAT_COUNT; reg++)
        fold_float(g, reg);
    EACH_BIT (reg, g->narrows)
        put(g, "R2E *= 3; ALU(LOOSE, OP_ADD, 32, R2E, R2E, R%02X);", (int)reg);
    fold_values(g);
    put(g, "api_putStringHex_2('end \\1 \\1\\n', R2E, 8, 6, $v, 8, 6);");
    put(g, chance(g, 50) ? "api_exit(R2E & 63);" : "api_end();");
}

static uint32_t count_lines(const char *text)
{
    uint32_t count = 0;
    for (; *text != '\0'; text++)
        count += *text == '\n';
    return count;
}

typedef struct {
    uint32_t seed;
    RandomProgram program;
} Request;

static void generate(Task *task, void *argument)
{
    Request *request = argument;
    Function main_program = {.text.arena = &task->scratch, .frame.integers = LOCAL_INTEGERS};
    Generator *g = ARENA_NEW(&task->scratch, Generator);
    *g = (Generator){.arena = &task->scratch, .random_state = request->seed, .function = &main_program};
    g->scope.repeats = 1;
    choose_style(g);
    write_start(g);
    for (int count = between(g, 0, MOST_FUNCTIONS - 2); count > 0; count--)
        add_function(g);
    write_stages(g, between(g, 2, 6));
    request->program.first_faulty_line = UINT32_MAX;
    if (chance(g, 60)) {
        /* The extra line is GLOBALLABELS. */
        uint32_t sound_lines = count_lines(prologue) + 1 + count_lines(text_string(&main_program.text));
        request->program.first_faulty_line = sound_lines + 1;
        write_faulty_stages(g);
    }
    write_end(g);
    request->program.max_frames = chance(g, 10) ? (uint32_t)between(g, 1, 5) : 0;
    request->program.reads_leftovers = g->reads_leftovers;

    Text source = {.arena = g->arena};
    text_printf(&source, "%sGLOBALLABELS(%d);\n%s", prologue, g->label_count + 1,
                text_string(&main_program.text));
    for (int i = g->function_count - 1; i >= 0; i--)
        text_printf(&source, "\n%s", text_string(&g->functions[i].text));
    request->program.source = strdup(text_string(&source));
}

RandomProgram random_program(uint32_t seed)
{
    Request request = {.seed = seed};
    OseError error;
    if (task_run(NULL, &error, generate, &request) != OSE_OK || request.program.source == NULL)
        abort();
    return request.program;
}
