/* trace.c - the meaning of each step, as terms and events.
 *
 * The general rule is always right: a step is an event made of everything that it is given, and its results
 * are named after its place among the events. The special rules, for steps whose widths are known to be
 * good, say less about the event or more about the result, and so let two spellings agree. */
#include "pack/packer/trace.h"

#include "bytecode/arithmetic.h"
#include "bytecode/operand.h"
#include "pack/packer/script.h"

enum { MAX_API_ARGUMENTS = 8 };

static bool knows(const Trace *trace, unsigned slot, int32_t *value)
{
    return term_is_constant(trace->terms, trace->slots[slot], value);
}

static Term constant(const Trace *trace, int32_t value)
{
    return term_constant(trace->terms, value);
}

/* Whether an integer register is sure to pass a check at `bit`, and to hold a 32-bit value. */
static bool has_width(const Trace *trace, unsigned reg, unsigned bit)
{
    int32_t width;
    return knows(trace, SLOT_R_WIDTH + reg, &width) && width >= (int32_t)bit && width > 0 &&
           width <= FULL_WIDTH;
}

static void set_integer(Trace *trace, unsigned reg, Term value, unsigned width)
{
    trace->slots[SLOT_R + reg] = value;
    trace->slots[SLOT_R_WIDTH + reg] = constant(trace, (int32_t)width);
}

static void set_float(Trace *trace, unsigned reg, Term value, unsigned width)
{
    trace->slots[SLOT_F + reg] = value;
    trace->slots[SLOT_F_WIDTH + reg] = constant(trace, (int32_t)width);
}

static void add_event(Trace *trace, Term event)
{
    VEC_PUSH(trace->terms->arena, trace->events, event);
    trace->effects += trace->terms->all.items[event].op != TERM_FITS_16;
}

/* One of the results of the latest event. */
static Term result(const Trace *trace, uint32_t which)
{
    return term_make(trace->terms, TERM_RESULT, trace->effects, which);
}

/* Each with_ function returns `list` with something appended. */
static Term with_number(const Trace *trace, Term list, uint64_t number)
{
    Term low = constant(trace, (int32_t)(uint32_t)number),
         high = constant(trace, (int32_t)(uint32_t)(number >> 32));
    return term_pair(trace->terms, term_pair(trace->terms, list, low), high);
}

static unsigned width_slot(unsigned bank, unsigned reg)
{
    return (bank == BANK_R ? SLOT_R_WIDTH : SLOT_F_WIDTH) + reg;
}

static Term with_register(const Trace *trace, Term list, unsigned bank, unsigned reg)
{
    list = term_pair(trace->terms, list, trace->slots[bank * REGISTER_COUNT + reg]);
    return bank == BANK_P ? list : term_pair(trace->terms, list, trace->slots[width_slot(bank, reg)]);
}

static Term with_bytes(const Trace *trace, Term list, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        list = with_number(trace, list, ((const uint8_t *)bytes)[i]);
    return list;
}

static Term with_immediate(const Trace *trace, Term list, const Instr *step, unsigned operand)
{
    const Module *module = trace->flow->module;
    if (operand == OPD_WIDE_CONSTANT)
        return with_bytes(trace, list, &module->wide_constants.items[step->aux], sizeof(Wide));
    if (operand == OPD_SYMBOL) {
        const Symbol *symbol = &module->symbols.items[step->aux];
        list = with_bytes(trace, list, symbol->name, strlen(symbol->name));
        return with_bytes(trace, with_bytes(trace, list, symbol->takes, PASSED_KINDS), symbol->gives,
                          PASSED_KINDS);
    }
    return with_number(trace, list, (uint64_t)operand_get(step, operand));
}

/* A comparison gives -1 or 0 at whatever width it is asked for, and never traps over that. */
static bool has_free_result_width(const Instr *step)
{
    bool compares = is_comparison(step->op) || (step->op >= OP_FCMPE && step->op <= OP_FCMPG);
    return compares && step->bit2 > 0 && step->bit2 <= FULL_WIDTH;
}

static void set_result(Trace *trace, unsigned bank, unsigned reg, uint32_t which, RegSet plain)
{
    trace->slots[bank * REGISTER_COUNT + reg] = result(trace, 2 * which);
    if (bank != BANK_P)
        trace->slots[width_slot(bank, reg)] =
            regs_have(plain, register_value(bank, reg))
                ? constant(trace, bank == BANK_R ? FULL_WIDTH : FULL_FLOAT_WIDTH)
                : result(trace, 2 * which + 1);
}

/* Registers that are operands count by their place, so they may be renamed; others by their number. */
static Term event_of(const Trace *trace, const Instr *step, Value *destination)
{
    static const uint8_t no_operands[] = {OPD_END};
    RegSet reads = step_reads(step), unnamed = reads;
    Term event = with_number(trace, constant(trace, step->op),
                             step->op == STEP_API ? (uint64_t)step->imm : step->prefixes);
    for (const uint8_t *operand = step->op < OP_COUNT ? op_table[step->op].shape->stream : no_operands;
         *operand != OPD_END; operand++) {
        unsigned bank = operand_bank(*operand), reg = (unsigned)operand_get(step, *operand);
        if (bank == NO_BANK) {
            if (*operand != OPD_BIT2 || !has_free_result_width(step))
                event = with_immediate(trace, event, step, *operand);
        } else if (operand_place(*operand) == AT_D) {
            *destination = register_value(bank, reg);
        } else if (regs_have(reads, register_value(bank, reg))) {
            event = with_register(trace, event, bank, reg);
            *bank_of(&unnamed, bank) &= ~BIT(reg);
        }
    }
    for (unsigned bank = 0; bank < BANK_COUNT; bank++)
        EACH_BIT (reg, *bank_of(&unnamed, bank))
            event = with_register(trace, with_number(trace, event, bank * REGISTER_COUNT + reg), bank,
                                  (unsigned)reg);
    return event;
}

/* The general rule. A result is named by its register's slot, or by SLOT_COUNT if that is an operand. */
static void trace_any_step(Trace *trace, const FlowFunction *function, const Instr *step)
{
    Value d = constant_value(0);
    add_event(trace, event_of(trace, step, &d));

    RegSet writes = step_writes(step), plain = flow_plain_after(function, step, (RegSet){0});
    for (unsigned bank = 0; bank < BANK_COUNT; bank++)
        EACH_BIT (reg, *bank_of(&writes, bank))
            set_result(trace, bank, (unsigned)reg,
                       is_register(d, bank, (unsigned)reg) ? SLOT_COUNT
                                                           : bank * REGISTER_COUNT + (unsigned)reg,
                       plain);
    if (has_free_result_width(step))
        trace->slots[SLOT_R_WIDTH + step->d] = constant(trace, step->bit2);
    bool may_open_window = step->op == STEP_API
                               ? step->imm == API_UNKNOWN || step->imm == API_OPEN_WIN
                               : (step->op == STEP_AIM && step->type) || step->op == OP_XCALL;
    for (unsigned axis = 0; axis < 2 && may_open_window; axis++)
        trace->slots[SLOT_WINDOW + axis] = result(trace, 2 * (SLOT_WINDOW + axis));
}

/* A copy at 16 bits, as a packed API call makes of its arguments. This and the other special rules return
 * false if they do not apply. */
static bool trace_narrowing(Trace *trace, const Instr *step)
{
    Term value = trace->slots[SLOT_R + step->a];
    if (step->op != OP_OR || step->a != step->b || step->bit != NARROW_WIDTH ||
        !has_width(trace, step->a, step->bit))
        return false;
    int32_t known;
    if (!term_is_constant(trace->terms, value, &known) || !fits_width(known, NARROW_WIDTH))
        add_event(trace, term_make(trace->terms, TERM_FITS_16, value, 0));
    set_integer(trace, step->d, value, NARROW_WIDTH);
    return true;
}

static bool trace_arithmetic(Trace *trace, const Instr *step)
{
    if (step->bit != FULL_WIDTH || !has_width(trace, step->a, FULL_WIDTH) ||
        !has_width(trace, step->b, FULL_WIDTH))
        return trace_narrowing(trace, step);
    Term a = trace->slots[SLOT_R + step->a], b = trace->slots[SLOT_R + step->b];
    if (step->op >= OP_CMPE) {
        bool is_turned = step->a == REG_SCRATCH;
        trace->comparison = step->op;
        trace->compared = is_turned ? step->b : step->a;
        trace->limit = is_turned ? a : b;
        if (has_free_result_width(step))
            set_integer(trace, step->d, term_comparison(trace->terms, step->op, a, b), step->bit2);
        return has_free_result_width(step);
    }
    int32_t right;
    bool knows_right = knows(trace, SLOT_R + step->b, &right);
    if (!operation_cannot_trap(step->op,
                               knows_right ? constant_value(right) : register_value(BANK_R, step->b)))
        return false;
    set_integer(trace, step->d, term_arithmetic(trace->terms, step->op, a, b), FULL_WIDTH);
    return true;
}

static void trace_address(Trace *trace, const Instr *step)
{
    uint32_t block = trace->flow->module->labels.items[step->aux].block, place = trace->label_rank[step->aux];
    trace->slots[SLOT_P + step->d] = block != NO_INDEX ? constant(trace, (int32_t)block)
                                     : place != NO_INDEX
                                         ? constant(trace, FIRST_CODE_POINTER - (int32_t)place)
                                         : term_unknown(trace->terms, INT32_MAX);
}

static bool equals(const Trace *trace, Term term, int32_t wanted)
{
    int32_t value;
    return term_is_constant(trace->terms, term, &value) && value == wanted;
}

/* Replaces each argument that asks for a default by what it stands for. */
static void fill_in_defaults(Trace *trace, ApiNumber number, Term *arguments)
{
    enum { MODE, COLOUR, WIDTH, HEIGHT, X, Y, COLOUR_DEPTH_MASK = 0x103, WHITE = 7 };
    Term *window = &trace->slots[SLOT_WINDOW];
    int32_t mode;
    if (term_is_constant(trace->terms, arguments[MODE], &mode) && (mode & COLOUR_DEPTH_MASK) == 0 &&
        equals(trace, arguments[COLOUR], -1))
        arguments[COLOUR] = constant(trace, WHITE);
    for (unsigned i = WIDTH; i <= Y && number == API_DRAW_LINE; i++)
        if (equals(trace, arguments[i], -1))
            arguments[i] = term_arithmetic(trace->terms, OP_ADD, window[i % 2], arguments[i]);
    for (unsigned axis = 0; axis < 2 && (number == API_RECT || number == API_OVAL); axis++)
        if (equals(trace, arguments[WIDTH + axis], -1) && equals(trace, arguments[X + axis], 0))
            arguments[WIDTH + axis] = window[axis];

    int32_t width;
    if (number != API_DRAW_POINT && number != API_DRAW_LINE && equals(trace, arguments[HEIGHT], 0) &&
        term_is_constant(trace->terms, arguments[WIDTH], &width) && width > 0)
        arguments[HEIGHT] = arguments[WIDTH];
}

/* An openWin of another size traps, so after one the window has the size that it asked for. */
static void note_window(Trace *trace, const Term *size)
{
    for (unsigned axis = 0; axis < 2; axis++) {
        int32_t length;
        bool is_known = term_is_constant(trace->terms, size[axis], &length) && length > 0;
        trace->slots[SLOT_WINDOW + axis] = is_known ? size[axis] : result(trace, 2 * (SLOT_WINDOW + axis));
    }
}

static void trace_api_results(Trace *trace, const PackedApi *api, Term option)
{
    int32_t known;
    bool is_known = term_is_constant(trace->terms, option, &known);
    if (api->results > 0)
        set_integer(trace, API_FIRST_REGISTER, result(trace, 0), FULL_WIDTH);
    if (api->results > 1)
        trace->slots[SLOT_P + API_FIRST_ARGUMENT] = result(trace, 1);
    /* A read of standard input leaves R31 and R32 alone. */
    for (unsigned reg = API_FIRST_ARGUMENT; api->number == API_INKEY && reg <= API_FIRST_ARGUMENT + 1;
         reg++) {
        Term *value = &trace->slots[SLOT_R + reg], *width = &trace->slots[SLOT_R_WIDTH + reg];
        if (!is_known) {
            *value = term_pair(trace->terms, result(trace, reg), *value);
            *width = equals(trace, *width, FULL_WIDTH) ? *width
                                                       : term_pair(trace->terms, result(trace, reg), *width);
        } else if ((known & 2) == 0) {
            set_integer(trace, reg, result(trace, reg), FULL_WIDTH);
        }
    }
}

static bool trace_api(Trace *trace, const Instr *step)
{
    const PackedApi *api = packed_api(step->imm);
    if (api == NULL)
        return false;
    unsigned count = api->arguments + 2U * api->has_text;
    Term arguments[MAX_API_ARGUMENTS] = {0};
    Term narrow = constant(trace, 0), event = constant(trace, api->number);
    for (unsigned i = 0; i < count; i++) {
        unsigned width = i < api->arguments ? api_argument_width(api, i) : FULL_WIDTH;
        if (!has_width(trace, API_FIRST_ARGUMENT + i, width))
            return false;
        arguments[i] = trace->slots[SLOT_R + API_FIRST_ARGUMENT + i];
        narrow = width == NARROW_WIDTH ? term_pair(trace->terms, narrow, arguments[i]) : narrow;
    }
    int32_t options;
    if (api->number == API_SLEEP && equals(trace, arguments[1], -1) &&
        term_is_constant(trace->terms, arguments[0], &options) && fits_width(options, NARROW_WIDTH)) {
        trace->has_ended = true;
        return true;
    }

    if (api_has_geometry(api))
        fill_in_defaults(trace, api->number, arguments);
    for (unsigned i = 0; i < count; i++)
        event = term_pair(trace->terms, event, arguments[i]);
    for (unsigned i = 0; i < 2 && api->has_text; i++)
        if (!equals(trace, arguments[api->arguments + i], 0))
            event = with_register(trace, event, BANK_P, API_FIRST_ARGUMENT + i);
    add_event(trace, term_make(trace->terms, STEP_API, narrow, event));
    if (api->number == API_OPEN_WIN)
        note_window(trace, arguments + 2);
    trace_api_results(trace, api, arguments[0]);
    return true;
}

static bool trace_special_step(Trace *trace, const Instr *step)
{
    Terms *terms = trace->terms;
    switch (step->op) {
    case OP_LIMM:
        if (step->bit == 0 || step->bit > FULL_WIDTH || !fits_width(step->imm, step->bit))
            return false;
        set_integer(trace, step->d, constant(trace, (int32_t)step->imm), step->bit);
        return true;
    case OP_FLIMM: {
        double value = float_constant(step);
        uint64_t pattern;
        memcpy(&pattern, &value, sizeof pattern);
        set_float(trace, step->d, with_number(trace, constant(trace, OP_FLIMM), pattern), step->bit);
        return true;
    }
    case OP_CNVIF:
        if (!has_width(trace, step->a, step->bit))
            return false;
        set_float(trace, step->d, term_make(terms, OP_CNVIF, trace->slots[SLOT_R + step->a], step->bit2),
                  step->bit2);
        return true;
    case OP_SMEM:
        if (!has_width(trace, step->a, step->bit) || !is_narrow_type(step->type))
            return false;
        add_event(trace,
                  term_make(terms, OP_SMEM,
                            term_pair(terms, trace->slots[SLOT_R + step->a], trace->slots[SLOT_P + step->d]),
                            step->type));
        return true;
    case OP_PLIMM: trace_address(trace, step); return true;
    case OP_PCP: trace->slots[SLOT_P + step->d] = trace->slots[SLOT_P + step->a]; return true;
    case STEP_API: return trace_api(trace, step);
    default:
        return ((step->op >= OP_OR && step->op <= OP_MOD) || (step->op >= OP_CMPE && step->op <= OP_CMPG)) &&
               trace_arithmetic(trace, step);
    }
}

void trace_step(Trace *trace, const FlowFunction *function, const Instr *step)
{
    if (step->prefixes != 0 || !trace_special_step(trace, step))
        trace_any_step(trace, function, step);
    if (step->op == STEP_AIM)
        trace->slots[SLOT_JUMP] = result(trace, 2 * SLOT_JUMP);
}
