/* pack.c - try each form of a program, check those that are smaller, and keep the smallest.
 *
 * No file is kept until it has been read back, and found to be the same program as the input. */
#include "pack/packer/pack.h"

#include "pack/packer/encoder.h"
#include "pack/packer/equivalence.h"
#include "pack/packer/forms.h"
#include "pack/packer/search.h"

/* Effort is counted in statements spelt, or nibbles modelled, and never in time. */
enum {
    SPELLING_EFFORT = 1 << 21,
    SPELLINGS_PER_STATEMENT = 300,
    MODELLING_EFFORT = 1 << 17,
    MAX_MODELLINGS = 600
};
enum { MAX_SCRIPT_INSTRUCTIONS = 1 << 19, FIRST_HEAT = 4 * PRICE_OF_NIBBLE };

typedef struct {
    Task *task;
    Arena *arena;   /* for all that lasts */
    Arena *passing; /* for one check or pricing */
    const Module *original, *stripped;
    OsePackOptions options;
    PackWatcher watcher;
    Encoder *encoder;
    OseBytes files[OSE_FORM_COUNT];
    const char *objection; /* the latest reason why upstream would refuse a file */
} Packer;

/* How a file is shown to be the same program. The stripped module is that by construction. */
typedef enum { BY_COMPARING, BY_PROVING } Evidence;

typedef struct {
    Packer *packer;
    OseBytes file;
    Evidence evidence;
    bool is_good;
} Check;

typedef enum { STRIPPING = 1, LIFTING, SEARCHING, PROVING, MODELLING, COMPRESSING } PackStep;

static void start_step(const Packer *packer, PackStep step)
{
    if (packer->watcher.on_step != NULL)
        packer->watcher.on_step(packer->watcher.context, step, COMPRESSING);
}

static bool same_instructions(Arena *arena, const Module *a, const Module *b)
{
    OseBytes left = module_write(a, LAYOUT_SHORTEST, arena), right = module_write(b, LAYOUT_SHORTEST, arena);
    return left.size == right.size && memcmp(left.data, right.data, left.size) == 0;
}

static void run_check(Task *task, void *argument)
{
    Check *check = argument;
    Packer *packer = check->packer;
    Module *module = module_new(packer->passing, packer->original->name);
    program_read(task, module, check->file);
    const char *objection = packer->options.for_upstream
                                ? upstream_objection(packer->arena, packer->passing, module, check->file)
                                : NULL;
    if (objection != NULL)
        packer->objection = objection;
    else if (check->evidence == BY_COMPARING)
        check->is_good = same_instructions(packer->passing, module, packer->stripped) ||
                         same_instructions(packer->passing, module, packer->original);
    else
        check->is_good = modules_are_equivalent(task, packer->passing, packer->original, module);
}

typedef struct {
    Packer *packer;
    void (*body)(Task *, void *);
    void *argument;
} Attempt;

static void run_attempt(Task *task, void *argument)
{
    Attempt *attempt = argument;
    attempt->packer->arena->task = attempt->packer->passing->task = task;
    attempt->body(task, attempt->argument);
}

/* Runs a task that may be refused without harm. The packer's arenas fail with it while it lasts. */
static bool attempt(Packer *packer, void (*body)(Task *, void *), void *argument)
{
    OseError error;
    OseStatus status =
        task_run(&packer->arena->allocator, &error, run_attempt, &(Attempt){packer, body, argument});
    packer->arena->task = packer->passing->task = packer->task;
    if (status == OSE_NO_MEMORY)
        task_out_of_memory(packer->task);
    return status == OSE_OK;
}

static OseBytes file_of(Packer *packer, OseBytes body)
{
    ByteVec file = {0};
    bytes_append(packer->arena, &file, (uint8_t[]){SIGNATURE >> 8, SIGNATURE & 0xFF}, SIGNATURE_SIZE);
    bytes_append(packer->arena, &file, body.data, body.size);
    return (OseBytes){file.items, file.count};
}

static OseBytes body_of(OseBytes file)
{
    return (OseBytes){file.data + SIGNATURE_SIZE, file.size - SIGNATURE_SIZE};
}

static bool is_good(Packer *packer, OseBytes file, Evidence evidence)
{
    ArenaMark mark = arena_mark(packer->passing);
    Check check = {packer, file, evidence, .is_good = false};
    attempt(packer, run_check, &check);
    arena_rewind(packer->passing, mark);
    return check.is_good;
}

/* Keeps the file if it is good, and the smallest of its form so far. */
static void offer(Packer *packer, OseForm form, OseBytes body, Evidence evidence)
{
    OseBytes *best = &packer->files[form];
    if (body.size == 0 || (best->size > 0 && best->size <= SIGNATURE_SIZE + body.size))
        return;
    OseBytes file = file_of(packer, body);
    if (is_good(packer, file, evidence))
        *best = file;
}

typedef struct {
    Packer *packer;
    NibbleReader code;
    OseBytes body;
    uint64_t price;
} Modelling;

static void run_modelling(Task *task, void *argument)
{
    Modelling *modelling = argument;
    modelling->body = modelled_pack(task, modelling->packer->passing, modelling->code, &modelling->price);
}

/* The body is in the passing arena. It is empty, at the highest price, if the code cannot be modelled. */
static Modelling model(Packer *packer, NibbleReader code)
{
    Modelling modelling = {packer, code, .price = UINT64_MAX};
    attempt(packer, run_modelling, &modelling);
    return modelling;
}

static void offer_modelled(Packer *packer, NibbleReader code, Evidence evidence)
{
    ArenaMark mark = arena_mark(packer->passing);
    offer(packer, OSE_FORM_MODELLED, model(packer, code).body, evidence);
    arena_rewind(packer->passing, mark);
}

static NibbleReader nibbles_of(const NibbleWriter *writer)
{
    return (NibbleReader){.bytes = writer->bytes.items, .count = writer->count};
}

static uint64_t price_plain(void *context, const Script *script)
{
    Packer *packer = context;
    encoder_run(packer->encoder, script);
    return (uint64_t)encoder_plain_nibbles(packer->encoder) * PRICE_OF_NIBBLE;
}

static uint64_t price_modelled(void *context, const Script *script)
{
    Packer *packer = context;
    encoder_run(packer->encoder, script);
    ArenaMark mark = arena_mark(packer->passing);
    uint64_t price = model(packer, nibbles_of(&packer->encoder->out)).price;
    arena_rewind(packer->passing, mark);
    return price;
}

static OseBytes plain_body(Packer *packer, const Script *script)
{
    NibbleWriter body = {.arena = packer->arena};
    encoder_run(packer->encoder, script);
    NibbleReader code = nibbles_of(&packer->encoder->out);
    if (code.count == 0 || nibble_at(code.bytes, 0) == 0) /* a third byte below 10 names a container */
        write_raw(&body, NIBBLE_PADDING, 1);
    for (size_t count = encoder_plain_nibbles(packer->encoder); body.count < count;)
        write_raw(&body, read_nibble(&code), 1);
    return (OseBytes){body.bytes.items, body.bytes.count};
}

static void offer_script(Packer *packer, const Script *script)
{
    offer(packer, OSE_FORM_PACKED, plain_body(packer, script), BY_PROVING);
    if (!packer->options.for_upstream)
        offer_modelled(packer, nibbles_of(&packer->encoder->out), BY_PROVING);
}

/* Makes *best the cheaper of itself and each layout of `script` that is good. */
static void try_layouts(Packer *packer, const Script *script, Script *best, uint64_t *best_price)
{
    for (unsigned data_first = 0; data_first <= (script->data.count > 0); data_first++) {
        Script laid_out = script_copy(script);
        if (!script_lay_out(&laid_out, data_first))
            continue;
        uint64_t price = price_plain(packer, &laid_out);
        if (price < *best_price &&
            is_good(packer, file_of(packer, plain_body(packer, &laid_out)), BY_PROVING)) {
            *best = laid_out;
            *best_price = price;
        }
    }
}

/* Returns false if no script could be proved. */
static bool find_script(Packer *packer, Script *best)
{
    enum { PIXEL_LOOP, PIXEL_LOOP_FREEING_REGISTERS, NO_PIXEL_LOOP };
    Script plain = script_lift(packer->task, packer->arena, packer->stripped, packer->options.for_upstream);
    script_structure(&plain);
    uint64_t price = UINT64_MAX;
    for (unsigned way = PIXEL_LOOP; way <= NO_PIXEL_LOOP; way++) {
        Script script = script_copy(&plain);
        if (way != NO_PIXEL_LOOP && !script_use_pixel_loop(&script, way == PIXEL_LOOP_FREEING_REGISTERS))
            continue;
        script_use_defaults(&script);
        try_layouts(packer, &script, best, &price);
    }
    if (price == UINT64_MAX)
        try_layouts(packer, &plain, best, &price);
    return price != UINT64_MAX;
}

/* A copy in which every text that can be is ended by a zero. */
static Script with_ended_texts(const Script *script)
{
    Script copy = script_copy(script);
    VEC_EACH (Statement, statement, copy.code)
        statement->other_spelling |= statement->text_count > 0;
    return copy;
}

/* The model likes a program to repeat itself, which the search for fewer nibbles may have spoilt. So this
 * may start from the script as it was before that. */
static void search_modelled(Packer *packer, const Script *lifted, const Script *searched)
{
    Script starts[] = {*lifted, *searched, with_ended_texts(lifted), with_ended_texts(searched)};
    Script *best = NULL;
    uint64_t best_price = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        uint64_t price = price_modelled(packer, &starts[i]);
        if (price < best_price) {
            best = &starts[i];
            best_price = price;
        }
    }
    if (best == NULL)
        return;
    offer_script(packer, best);
    uint32_t candidates =
        narrower(MODELLING_EFFORT / (uint32_t)(packer->encoder->out.count + 1), MAX_MODELLINGS);
    script_search(packer->task, best, &(SearchPlan){price_modelled, packer, candidates, PRICE_OF_BIT});
    offer_script(packer, best);
}

static bool can_be_script(const Module *module)
{
    VEC_EACH (const Instr, instr, module->code)
        if (instr->op == OP_EXPORT)
            return false;
    return module->code.count <= MAX_SCRIPT_INSTRUCTIONS;
}

/* Returns false if the module has no script. */
static bool offer_scripts(Packer *packer)
{
    Script lifted;
    start_step(packer, LIFTING);
    if (!can_be_script(packer->stripped) || !find_script(packer, &lifted))
        return false;
    Script searched = script_copy(&lifted);
    if (!packer->options.skips_search) {
        uint32_t size = lifted.code.count + 1;
        uint32_t candidates =
            narrower(SPELLING_EFFORT / (size + lifted.values.count / 16), SPELLINGS_PER_STATEMENT * size);
        start_step(packer, SEARCHING);
        script_search(packer->task, &searched, &(SearchPlan){price_plain, packer, candidates, FIRST_HEAT});
        start_step(packer, PROVING);
        offer_script(packer, &searched);
    }
    offer_script(packer, &lifted);
    start_step(packer, MODELLING);
    if (!packer->options.skips_search && !packer->options.for_upstream)
        search_modelled(packer, &lifted, &searched);
    return true;
}

/* Packed code can say any module as a row of escapes, which our own container then makes small. This is
 * for a module that has exports, or whose script could not be proved. */
static void offer_escapes(Packer *packer)
{
    NibbleWriter code = {.arena = packer->arena};
    VEC_EACH (const Instr, instr, packer->stripped->code) {
        write_number(&code, unsigned_number(CODE_ESCAPE));
        instruction_write(packer->stripped, instr, LAYOUT_SHORTEST, &code);
    }
    offer_modelled(packer, nibbles_of(&code), BY_COMPARING);
}

/* A file that is already packed may be better than any that we find. */
static void offer_input(Packer *packer)
{
    const Module *module = packer->original;
    if (module->file.size > 0) {
        OseBytes body = body_of(module->file);
        OseForm form = body.data[0] == BODY_MODELLED ? OSE_FORM_MODELLED
                       : body.data[0] < BODY_PACKED  ? OSE_FORM_TEK5
                                                     : OSE_FORM_PACKED;
        offer(packer, form, body, BY_COMPARING);
    }
    if (module->packed.size > 0 && !packer->options.for_upstream)
        offer_modelled(packer, nibble_reader(module->packed), BY_COMPARING);
}

static void offer_compressed(Packer *packer, OseBytes back_end)
{
    OseBytes packed = packer->files[OSE_FORM_PACKED];
    if (packed.size > 0)
        offer(packer, OSE_FORM_TEK5, tek5_pack(packer->task, packer->arena, body_of(packed)), BY_PROVING);
    if (packer->files[OSE_FORM_TEK5].size == 0)
        offer(packer, OSE_FORM_TEK5, tek5_pack(packer->task, packer->arena, back_end), BY_COMPARING);
}

static OseBytes choose_smallest(const Packer *packer, OsePackReport *report)
{
    OseBytes smallest = {0};
    for (OseForm form = 0; form < OSE_FORM_COUNT; form++) {
        OseBytes file = packer->files[form];
        report->sizes[form] = file.size;
        bool is_allowed = packer->options.forms == 0 || (packer->options.forms >> form & 1);
        if (is_allowed && file.size > 0 && (smallest.size == 0 || file.size < smallest.size)) {
            smallest = file;
            report->form = form;
        }
    }
    if (smallest.size > 0)
        return smallest;
    const char *name = packer->original->name;
    if (packer->objection != NULL)
        task_refuse(packer->task, "%s: error: upstream cannot load this program: %s", name,
                    packer->objection);
    task_refuse(packer->task, "%s: error: the program has none of the forms that were asked for", name);
}

OseBytes module_pack(Task *task, Arena arenas[PACK_ARENAS], const Module *module,
                     const OsePackOptions *options, PackWatcher watcher, OsePackReport *report)
{
    Packer packer = {.task = task,
                     .arena = &arenas[0],
                     .passing = &arenas[1],
                     .original = module,
                     .options = *options,
                     .watcher = watcher};
    start_step(&packer, STRIPPING);
    packer.stripped = module_strip(task, packer.arena, module);
    packer.encoder = encoder_new(packer.arena);
    OseBytes back_end = body_of(module_write(packer.stripped, LAYOUT_SHORTEST, packer.arena));
    offer(&packer, OSE_FORM_BACK_END, back_end, BY_COMPARING);
    offer_input(&packer);
    if (!offer_scripts(&packer) && !options->for_upstream)
        offer_escapes(&packer);
    start_step(&packer, COMPRESSING);
    offer_compressed(&packer, back_end);
    return choose_smallest(&packer, report);
}
