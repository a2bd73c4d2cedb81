/* compile.c - the pipeline: build, optimise, allocate and emit each function that can be called. */
#include <assert.h>
#include <inttypes.h>

#include "base/os.h"
#include "jit/build/build.h"
#include "jit/compiled.h"
#include "jit/ir/audit.h"
#include "jit/ir/passes.h"

enum { DEEPEST_CHOICE = 2 }; /* of branches inside branches that become selects, as in a clamp */

typedef struct {
    Task *task;
    Program program;
    Arena graph, temp; /* for one function at a time */
    Code code;
    CodeLabel function_labels;
    bool *is_wanted;
    IndexVec wanted;
    Text *ir_listing;
    uint64_t frames_once, frames_repeated; /* as in JitCode */
} Compiler;

static void verify(const IrFunction *function, bool placed)
{
    assert(ir_verify(function, placed) == NULL);
    (void)function;
    (void)placed;
}

/* Returns whether it changed anything. */
static bool run_pass(IrFunction *function, OsePass pass, bool (*run)(IrFunction *))
{
    if (!pass_is_on(function, pass) || !run(function))
        return false;
    ir_simplify(function);
    verify(function, false);
    return true;
}

static void place(IrFunction *function)
{
    ir_place(function);
    verify(function, true);
}

/* Leaves the function placed. */
static void convert_branches(IrFunction *function)
{
    place(function);
    for (int depth = 0; depth < DEEPEST_CHOICE && run_pass(function, OSE_PASS_SELECTS, ir_convert_branches);
         depth++)
        place(function);
}

static void select_with(IrFunction *function, void (*select)(IrFunction *))
{
    select(function);
    ir_analyse(function);
    place(function);
}

static void optimise(IrFunction *function)
{
    ir_simplify(function);
    verify(function, false);
    run_pass(function, OSE_PASS_PROVE, ir_thread_jumps);

    /* Twice is enough for the neighbours in two dimensions. */
    if (run_pass(function, OSE_PASS_UNROLL, ir_unroll_loops))
        run_pass(function, OSE_PASS_UNROLL, ir_unroll_loops);
    run_pass(function, OSE_PASS_LOADS, ir_reuse_loads);
    run_pass(function, OSE_PASS_PROVE, ir_prove);
    AUDIT(function, audit_pinned_ranges(function));
    convert_branches(function);
    bool is_paged = function->settings->flow->paged;
    bool lost_checks = !is_paged && run_pass(function, OSE_PASS_VERSION, ir_version_loops);
    if (!function->settings->checked && !is_paged && ir_drop_checks(function)) {
        ir_analyse(function);
        lost_checks = true;
    }
    if (lost_checks)
        convert_branches(function);
    run_pass(function, OSE_PASS_BULK, ir_use_bulk_memory);
    place(function);
    select_with(function, codegen_select);
    if (backend_target.select != NULL && pass_is_on(function, OSE_PASS_COMBINE))
        select_with(function, backend_target.select);
    if (pass_is_on(function, OSE_PASS_SPLIT)) {
        codegen_split(function);
        ir_analyse(function);
        verify(function, true);
    }
    codegen_schedule(function);
}

static void want(Compiler *compiler, uint32_t function)
{
    if (!compiler->is_wanted[function])
        VEC_PUSH(&compiler->task->scratch, compiler->wanted, function);
    compiler->is_wanted[function] = true;
}

static void list_title(const Compiler *compiler, Text *listing, uint32_t index)
{
    const Flow *flow = compiler->program.settings.flow;
    uint32_t label = flow->functions.items[index].label;
    if (listing == NULL)
        return;
    text_printf(listing, "\nfunction %" PRIu32 ": ", index);
    const char *name = label == NO_INDEX ? NULL : module_label_name(flow->module, label);
    if (label == NO_INDEX)
        text_printf(listing, index == ROOT_FUNCTION         ? "the main program\n"
                             : index <= flow->exports.count ? "an export\n"
                                                            : "any call through a pointer\n");
    else if (name != NULL)
        text_printf(listing, "%s\n", name);
    else
        text_printf(listing, "label %" PRIu32 "\n", flow->module->labels.items[label].number);
}

static void count_frame(Compiler *compiler, const FlowFunction *function, uint32_t frame_size)
{
    uint64_t size = frame_size + sizeof(void *);
    compiler->frames_once += size;
    if (function->recursive && size > compiler->frames_repeated)
        compiler->frames_repeated = size;
}

static void compile_region(Compiler *compiler, const Regions *regions, uint32_t region,
                           CodeLabel region_labels)
{
    arena_rewind(&compiler->graph, (ArenaMark){0});
    IrFunction *function = ir_build(&compiler->program, regions, region, &compiler->graph, &compiler->temp);
    optimise(function);
    VEC_EACH (Node *, node, function->nodes)
        if ((*node)->op == IR_CALL)
            want(compiler, (uint32_t)(*node)->imm);
    if (compiler->ir_listing != NULL) {
        ir_print(function, compiler->ir_listing);
        return;
    }
    const FlowFunction *flow_function = &compiler->program.settings.flow->functions.items[regions->function];
    bool is_resumed = regions->list.items[region].is_resumed;
    Unit unit = {.function = function,
                 .allocation = codegen_allocate(function, &backend_target),
                 .flow_function = regions->function,
                 .function_labels = compiler->function_labels,
                 .region_labels = region_labels,
                 .is_outermost = is_resumed || flow_function->is_entry};
    assert(codegen_verify(function, &unit.allocation, &backend_target) == NULL);
    unit.layout = codegen_lay_out(function, &unit.allocation);
    if (pass_is_on(function, OSE_PASS_COMBINE))
        codegen_find_jump_tables(function, &unit.allocation, &unit.layout);
    Code *code = &compiler->code;
    JitUnit record = {.address = region == 0 && !is_resumed ? compiler->function_labels + regions->function
                                                            : region_labels + region,
                      .function = regions->function,
                      .first_line = code->lines.count,
                      .is_outermost = unit.is_outermost,
                      .loops = describe_loops(function, regions->function, code->lasting)};
    code_bind(code, record.address);
    record.frame_size = backend_emit(code, &unit);
    VEC_PUSH(code->arena, code->units, record);
    count_frame(compiler, flow_function, record.frame_size);
}

static void compile_function(Compiler *compiler, uint32_t index)
{
    Regions regions = regions_of(&compiler->program, index, &compiler->task->scratch);
    CodeLabel region_labels = code_labels(&compiler->code, regions.list.count);
    Text *listing = compiler->ir_listing != NULL ? compiler->ir_listing : compiler->code.listing;
    list_title(compiler, listing, index);
    for (uint32_t region = 0; region < regions.list.count; region++) {
        if (region > 0 && regions.list.items[region].entrances.count == 0)
            continue;
        if (listing != NULL && region > 0)
            text_printf(listing, "region %" PRIu32 ":\n", region);
        compile_region(compiler, &regions, region, region_labels);
    }
}

static Compiler *compiler_new(Task *task, Arena *lasting, Program program)
{
    uint32_t count = program.settings.flow->functions.count;
    Compiler *compiler = ARENA_NEW(&task->scratch, Compiler);
    compiler->task = task;
    compiler->program = program;
    compiler->program.lasting = compiler->code.lasting = lasting;
    compiler->code.arena = &task->scratch;
    compiler->is_wanted = ARENA_ARRAY(&task->scratch, bool, count);
    task_own_arena(task, &compiler->graph);
    task_own_arena(task, &compiler->temp);
    return compiler;
}

static Program program_of(const Flow *flow, const OseCompileOptions *options)
{
    Program program = {.settings = {.flow = flow,
                                    .passes_off = options->passes_off,
                                    .max_frames = options->max_frames,
                                    .checked = flow->level <= LEVEL_SAFE,
                                    .records = flow->level != LEVEL_BARE}};
    program_survey(&program);
    return program;
}

/* Resumed code may call a function that the rest always inlines, so then all of them are compiled. */
static void compile_all(Compiler *compiler)
{
    const Flow *flow = compiler->program.settings.flow;
    compiler->function_labels = backend_start(&compiler->code, flow->functions.count);
    for (uint32_t index = 0; index < flow->functions.count; index++)
        if (flow->functions.items[index].is_entry || flow->stoppable)
            want(compiler, index);
    for (uint32_t i = 0; i < compiler->wanted.count; i++)
        compile_function(compiler, compiler->wanted.items[i]);
}

/* Puts the code into memory, with `entry_count` labels from `first_entry` as its entries. NULL if it is too
 * long for the CPU's jumps, or the system will not make it executable. */
static JitCode *finish(Compiler *compiler, CodeLabel first_entry, uint32_t entry_count)
{
    Code *code = &compiler->code;
    size_t size = backend_settle(code);
    if (size > backend_target.longest_code)
        return NULL;
    uint32_t *entries = ARENA_ARRAY(code->lasting, uint32_t, entry_count);
    for (uint32_t i = 0; i < entry_count; i++)
        entries[i] = code->labels.items[first_entry + i].offset;
    VEC_EACH (ReturnPoint, point, code->returns)
        point->address = code->labels.items[point->address].offset;
    VEC_EACH (LineStart, line, code->lines)
        line->address = code->labels.items[line->address].offset;
    VEC_EACH (JitUnit, unit, code->units)
        unit->address = code->labels.items[unit->address].offset;

    JitCode *compiled = ARENA_NEW(code->lasting, JitCode);
    *compiled = (JitCode){
        .size = size,
        .entries = entries,
        .returns = arena_copy(code->lasting, code->returns.items, code->returns.count * sizeof(ReturnPoint)),
        .return_count = code->returns.count,
        .lines = arena_copy(code->lasting, code->lines.items, code->lines.count * sizeof(LineStart)),
        .line_count = code->lines.count,
        .units = arena_copy(code->lasting, code->units.items, code->units.count * sizeof(JitUnit)),
        .unit_count = code->units.count,
        .frames_once = compiler->frames_once,
        .frames_repeated = compiler->frames_repeated,
        .program = compiler->program};
    compiled->memory = pages_map(size);
    if (compiled->memory == NULL)
        task_out_of_memory(compiler->task);
    backend_write(code, compiled->memory);
    compiled->routines = backend_routines(code, compiled->memory);
    if (pages_make_executable(compiled->memory, size))
        return compiled;
    jit_free(compiled);
    return NULL;
}

JitCode *jit_compile(Task *task, Arena *arena, const Flow *flow, const OseCompileOptions *options)
{
    Compiler *compiler = compiler_new(task, arena, program_of(flow, options));
    compile_all(compiler);
    return finish(compiler, compiler->function_labels, flow->functions.count);
}

JitCode *jit_compile_resumption(Task *task, Arena *arena, const JitCode *whole, uint32_t block)
{
    Compiler *compiler = compiler_new(task, arena, whole->program);
    compiler->program.inline_budget = INT32_MAX;
    compiler->function_labels = backend_start(&compiler->code, whole->program.settings.flow->functions.count);
    Regions regions = regions_from(&compiler->program, block, &task->scratch);
    CodeLabel entry = code_labels(&compiler->code, 1);
    compile_region(compiler, &regions, 0, entry);
    VEC_EACH (const uint32_t, callee, compiler->wanted) {
        code_bind(&compiler->code, compiler->function_labels + *callee);
        backend_jump_far(&compiler->code, (const char *)whole->memory + whole->entries[*callee]);
    }
    JitCode *compiled = finish(compiler, entry, 1);
    if (compiled == NULL)
        task_out_of_memory(task);
    return compiled;
}

void jit_free(JitCode *code)
{
    if (code == NULL)
        return;
    jit_state_free(code->spare_state);
    pages_unmap(code->memory, code->size);
}

void jit_list(Task *task, const Flow *flow, const OseCompileOptions *options, OseStage stage, Text *listing)
{
    Compiler *compiler = compiler_new(task, &task->scratch, program_of(flow, options));
    if (stage == OSE_STAGE_IR) {
        compiler->ir_listing = listing;
    } else {
        compiler->code.listing = listing;
        compiler->code.source_lines = module_lines(flow->module, listing->arena);
        text_printf(listing, "shared routines:\n");
    }
    compile_all(compiler);
}
