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
    LIBRARY_START_COST = 100,
    MOST_GLOBAL_ARRAYS = 4,
    SPARE_INTEGERS = 4, /* what a construct may hold before it next comes to write_statements */
    SPARE_POINTERS = 3
};

static const Scale large = {.values = 6,
                            .floats = 0x14,
                            .global_arrays = MOST_GLOBAL_ARRAYS,
                            .functions = MOST_FUNCTIONS - 2,
                            .stages = 6,
                            .faulty_stages = 5,
                            .faulty_stencils = 6,
                            .depth = 4,
                            .block = 5,
                            .budget = 12000,
                            .feature_percent = 35,
                            .crowded_percent = 35};

static const Scale small = {.values = 3,
                            .floats = 4,
                            .global_arrays = 1,
                            .functions = 1,
                            .stages = 2,
                            .faulty_stages = 1,
                            .faulty_stencils = 1,
                            .depth = 2,
                            .block = 3,
                            .budget = 2000,
                            .feature_percent = 10,
                            .crowded_percent = 5};

/* Instructions that ASKA has no name for, and prefixes, are written as bytes. */
static const char prologue[] =
    "#include \"osecpu_ask.h\"\n"
    "#define WRAP 0xAF, 0x80,\n"
    "#define LOOSE 0xAF, 0x81,\n"
    "#define FORGET 0xAF, 0x82,\n"
    "#define OP_OR 0x90\n#define OP_XOR 0x91\n#define OP_AND 0x92\n#define OP_ADD 0x94\n"
    "#define OP_SUB 0x95\n#define OP_MUL 0x96\n#define OP_SHL 0x98\n#define OP_SAR 0x99\n"
    "#define OP_DIV 0x9A\n#define OP_MOD 0x9B\n"
    "#define N(x) (0x80 + ((x) & 63))\n"
    "#define ALU(prefixes, op, w, d, a, b) DB(prefixes op, N(a), N(b), N(d), N(w))\n"
    "#define LOAD(prefixes, w, d, t, q) DB(prefixes 0x88, N(q), N(t), N(0), N(d), N(w))\n"
    "#define STORE(prefixes, w, s, t, q) DB(prefixes 0x89, N(s), N(w), N(q), N(t), N(0))\n"
    "#define WRAPPING PREFIX(0);\n"
    "#define LOOSELY PREFIX(1);\n"
    "#define FOLD_WIDE(w, x) R2E *= 31; WRAPPING ADD(32, R2E, R2E, x); \\\n"
    "  MODI(w, R3E, x, 1000003); XOR(32, R2E, R2E, R3E)\n"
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
    unsigned feature; /* or 0 */
} kinds[] = {
    {write_arithmetic, 12, 0, false, 0},
    {write_access, 22, 0, false, 0},
    {write_loop, 12, NESTS, false, 0},
    {write_sweep, 8, NESTS, false, 0},
    {write_call, 14, CALLS, false, 0},
    {write_mixing, 2, 0, true, 0},
    {write_division, 6, 0, true, 0},
    {write_selection, 9, 0, true, 0},
    {write_narrow, 9, 0, true, 0},
    {write_float, 12, 0, true, 0},
    {write_branch, 7, NESTS, true, 0},
    {write_cases, 2, NESTS, true, 0},
    {write_exit, 6, 0, true, 0},
    {write_tangle, 2, NESTS, true, 0},
    {write_state_machine, 1, NESTS, true, 0},
    {write_guarded_access, 5, 0, true, 0},
    {write_unwriting, 2, 0, true, 0},
    {write_local_array, 7, NESTS, true, 0},
    {write_stencil, 5, NESTS, true, 0},
    {write_transfer, 2, NESTS, true, 0},
    {write_alias, 5, NESTS, true, 0},
    {write_renewal, 7, NESTS, true, 0},
    {write_api_call, 6, CALLS, true, 0},
    {write_drawing, 4, CALLS, true, 0},
    {write_file_use, 1, NESTS | CALLS, true, 0},
    {write_wide, 30, 0, false, FEATURE_64_BITS},
    {write_wide_loop, 4, NESTS, true, FEATURE_64_BITS},
    {write_pointer_relation, 8, 0, true, FEATURE_POINTERS},
    {write_pointer_check, 4, 0, true, FEATURE_POINTERS},
    {write_pointer_walk, 4, NESTS, true, FEATURE_POINTERS},
    {write_list, 4, NESTS, true, FEATURE_POINTERS},
    {write_rows, 30, NESTS, false, FEATURE_POINTERS},
    {write_view, 7, NESTS, false, FEATURE_VIEWS},
    {write_fill_through_view, 4, NESTS, true, FEATURE_VIEWS},
    {write_formatting, 8, CALLS, false, FEATURE_FORMATS},
    {write_block_transfer, 5, CALLS, false, FEATURE_FORMATS},
    {write_heavy_call, 10, CALLS, false, FEATURE_MODULES},
};

_Static_assert(COUNT_OF(kinds) <= MOST_STATEMENT_KINDS, "each kind needs a weight");

bool can_afford(const Generator *g, long cost)
{
    long budget = g->scale->budget / (g->function->label == NO_LABEL ? 1 : 10);
    return g->scope.repeats * cost <= budget / 2 && g->function->cost < budget;
}

/* Which of NESTS and CALLS a statement here may need. */
static int available(const Generator *g)
{
    bool can_nest = g->scope.depth < g->scale->depth && can_afford(g, 12) &&
                    bit_count(g->scope.held_integers) + SPARE_INTEGERS <= CONTROL_COUNT &&
                    bit_count(g->scope.held_pointers) + SPARE_POINTERS <= LOCAL_POINTERS;
    return (can_nest ? NESTS : 0) | (g->function->is_leaf ? 0 : CALLS);
}

/* Kinds that need something in `wanted` are five times as likely. */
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
    for (int count = between(g, 1, most < g->scale->block ? most : g->scale->block); count > 0; count--)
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

static unsigned choose_features(Generator *g)
{
    unsigned features = 0;
    if (chance(g, 33))
        return features;
    for (unsigned feature = 1; feature < FEATURE_END; feature <<= 1)
        features |= chance(g, g->scale->feature_percent) ? feature : 0;
    return features & FEATURE_256_BITS ? features | FEATURE_64_BITS : features;
}

static void choose_wides(Generator *g, uint64_t *locals, uint64_t *globals)
{
    g->wides = take_registers(g, locals, between(g, 1, 3));
    g->wides |= take_registers(g, globals, between(g, 0, 2));
    int usual = any_wide_width(g);
    EACH_BIT (reg, g->wides) {
        int least = chance(g, 60) ? usual : any_wide_width(g);
        int most = chance(g, 70) ? least : any_wide_width(g);
        g->wide_widths[reg].least = least;
        g->wide_widths[reg].most = most > least ? most : least;
    }
}

static void choose_style(Generator *g)
{
    static const int narrow_widths[] = {2, 4, 8, 8, 12, 16, 16, 24, 31};
    uint64_t locals = BIT(LOCAL_INTEGERS) - 1;
    uint64_t globals = BIT(GLOBALS_END) - BIT(LOCAL_INTEGERS);
    bool is_crowded = chance(g, g->scale->crowded_percent);
    g->controls = take_registers(g, &locals, CONTROL_COUNT);
    g->narrows = take_registers(g, &locals, 3);
    if (has(g, FEATURE_64_BITS))
        choose_wides(g, &locals, &globals);
    g->values =
        take_registers(g, &locals, is_crowded ? (int)bit_count(locals) : between(g, 2, g->scale->values));
    g->values |= take_registers(g, &globals, between(g, 0, is_crowded ? 10 : g->scale->values / 2));
    EACH_BIT (reg, g->narrows)
        g->narrow_widths[reg] = ONE_OF(g, narrow_widths);
    uint64_t floats = BIT(g->scale->floats) - 1;
    g->singles = take_registers(g, &floats, chance(g, 50) ? 2 : g->scale->floats / 2);

    g->favourite_types[0] = T_SINT32;
    g->favourite_types[1] = g->features != 0 && chance(g, 50) ? any_element_type(g)
                            : chance(g, 50)                   ? T_SINT32
                                                              : T_UINT8;
    g->favourite_types[2] = any_element_type(g);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        bool is_left_out = (kinds[i].feature & ~g->features) != 0 || (kinds[i].is_optional && chance(g, 45));
        g->weights[i] = is_left_out ? 0 : kinds[i].weight * between(g, 1, 3);
    }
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
    if (has(g, FEATURE_POINTERS))
        start_pointers(g);
    if (uses(g, write_drawing) || has(g, FEATURE_FORMATS))
        put(g, "api_openWin(%d, %d);", WINDOW_WIDTH, WINDOW_HEIGHT);
    for (int reg = 0; reg < GLOBALS_END; reg++)
        reset_integer(g, reg);
    for (int reg = 0; reg < g->scale->floats; reg++)
        reset_float(g, reg);
    int arrays = between(g, 1, g->is_library ? (g->scale->global_arrays + 1) / 2 : g->scale->global_arrays);
    for (int i = 0; i < arrays; i++)
        add_global_array(g, LOCAL_POINTERS + i);
}

/* Keeps a wrong value from being overwritten unseen. */
static void fold_values(Generator *g)
{
    EACH_BIT (reg, g->values)
        put(g, "R2E = R2E * 31 + R%02X;", (int)reg);
    EACH_BIT (reg, g->wides)
        fold_wide(g, (int)reg);
}

static void write_stages(Generator *g, int count)
{
    for (; count > 0; count--) {
        write_statement(g, NESTS | CALLS);
        if (chance(g, 80))
            fold_values(g);
        if (!g->is_library && chance(g, 3))
            write_abandoned_frame(g);
        if (chance(g, 40))
            put(g, "api_putStringHex_2('\\1 \\1\\n', R2E, 8, 6, $v, 8, 6);");
    }
}

static void write_faulty_stages(Generator *g)
{
    g->function->cost /= 2;
    /* A slip could leave the caller's array with an unwritten cell. */
    bool has_borrowed = g->function->parameter.length > 0 && !g->function->parameter.is_read_only;
    if (has_borrowed || chance(g, 28)) {
        write_mistake(g);
        return;
    }
    if (chance(g, 15)) {
        write_wild_loop(g);
        return;
    }
    g->slip_percent = between(g, 8, 30);
    if (chance(g, 45)) {
        for (int count = 0; count < g->scale->faulty_stencils; count++)
            write_stencil(g);
    } else {
        if (chance(g, 40))
            add_function(g);
        write_stages(g, g->scale->faulty_stages);
    }
    g->slip_percent = 0;
}

static void fold_everything(Generator *g)
{
    for (int i = 0; i < g->scope.array_count; i++)
        fold_array(g, &g->scope.arrays[i]);
    for (int reg = 0; (uses(g, write_float) || g->features != 0) && reg < g->scale->floats; reg++)
        fold_float(g, reg);
    EACH_BIT (reg, uses(g, write_narrow) ? g->narrows : 0)
        put(g, "R2E *= 3; ALU(LOOSE, OP_ADD, 32, R2E, R2E, R%02X);", (int)reg);
    fold_values(g);
}

static void write_end(Generator *g)
{
    fold_everything(g);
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

static Generator *new_generator(Arena *arena, const Scale *scale, uint64_t seed)
{
    Generator *g = ARENA_NEW(arena, Generator);
    *g = (Generator){
        .arena = arena, .scale = scale, .random_state = seed, .function = ARENA_NEW(arena, Function)};
    *g->function = (Function){.text.arena = arena, .frame.integers = LOCAL_INTEGERS};
    g->scope.repeats = 1;
    return g;
}

/* The number in the finished source of the next line of the main function. */
static uint32_t next_line(Generator *g)
{
    return count_lines(prologue) + 1 /* GLOBALLABELS */ + count_lines(text_string(&g->function->text)) + 1;
}

static char *finished_source(Generator *g)
{
    Text source = {.arena = g->arena};
    text_printf(&source, "%sGLOBALLABELS(%d);\n%s", prologue, g->label_count + 1,
                text_string(&g->function->text));
    for (int i = g->function_count - 1; i >= 0; i--)
        text_printf(&source, "\n%s", text_string(&g->functions[i].text));
    char *copy = strdup(text_string(&source));
    if (copy == NULL)
        abort();
    return copy;
}

/* Each call of the work starts afresh, so it makes its own arrays. */
static void write_work(Generator *g, RandomModule *module)
{
    Function *work = g->function;
    int fails = hold_integer(g);
    work->parameter.pointer = LOCAL_POINTERS + MOST_GLOBAL_ARRAYS;
    put(g, "EXPORT(%d, \"work\", \"%s\");", work->label, WORK_SIGNATURE);
    put(g, "GLB(%d); P2E = P30; R2E = R30; R%02X = R31; P%02X = P31;", work->label, fails,
        work->parameter.pointer);
    write_start(g);
    if (work->parameter.length > 0)
        add_array(g, work->parameter);
    for (int count = between(g, 0, g->scale->functions / 3); count > 0; count--)
        add_function(g);
    write_stages(g, between(g, 1, g->scale->stages / 2));
    module->first_faulty_line = next_line(g);
    put(g, "if (R%02X != 0) {", fails);
    long sound_cost = work->cost;
    write_faulty_stages(g);
    put(g, "}");
    fold_everything(g);
    put(g, "R30 = R2E; PJMP(P2E);");
    work->cost += sound_cost + LIBRARY_START_COST;
}

static void add_library(Generator *caller, RandomModule *module)
{
    Generator *g = new_generator(caller->arena, caller->scale, ~caller->random_state);
    g->features = caller->features;
    g->reads_leftovers = caller->reads_leftovers;
    g->catches = caller->catches = chance(g, 50);
    g->is_library = true;
    g->function->label = new_label(g);
    choose_parameter(caller, g->function);
    g->function->parameter.is_read_only = chance(g, 40);
    choose_style(g);
    write_work(g, module);
    write_small_exports(g, "library", "main");
    if (g->catches)
        write_array_exports(g);
    module->source = finished_source(g);
    caller->library_work = g->function;
    write_work_imports(caller);
}

typedef struct {
    uint32_t seed;
    const Scale *scale;
    RandomProgram program;
} Request;

static void generate(Task *task, void *argument)
{
    Request *request = argument;
    RandomProgram *program = &request->program;
    Generator *g = new_generator(&task->scratch, request->scale, request->seed);
    g->features = choose_features(g);
    g->reads_leftovers = chance(g, 20);
    choose_style(g);
    write_start(g);
    if (has(g, FEATURE_MODULES))
        add_library(g, &program->library);
    for (int count = between(g, 0, g->scale->functions); count > 0; count--)
        add_function(g);
    bool is_faulty = chance(g, 60);
    write_stages(g, between(g, (g->scale->stages + 2) / 3, g->scale->stages) - is_faulty);
    program->main.first_faulty_line = UINT32_MAX;
    if (is_faulty) {
        program->main.first_faulty_line = next_line(g);
        write_faulty_stages(g);
    }
    write_end(g);
    if (has(g, FEATURE_MODULES))
        write_small_exports(g, "main", "library");
    program->max_frames = chance(g, 10) ? (uint32_t)between(g, 1, 5) : 0;
    program->reads_leftovers = g->reads_leftovers;
    program->catches = g->catches;
    program->main.source = finished_source(g);
}

static RandomProgram program_at_scale(const Scale *scale, uint32_t seed)
{
    Request request = {.seed = seed, .scale = scale};
    OseError error;
    if (task_run(NULL, &error, generate, &request) != OSE_OK)
        abort();
    return request.program;
}

RandomProgram random_program(uint32_t seed)
{
    return program_at_scale(&large, seed);
}

RandomProgram random_small_program(uint32_t seed)
{
    return program_at_scale(&small, seed);
}

void random_program_free(RandomProgram *program)
{
    free(program->main.source);
    free(program->library.source);
}
