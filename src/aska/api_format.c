/* api_format.c - api_printf and api_drawPrintf: check a format against its arguments, and build the arrays.
 *
 * Arguments may be in any registers, those of the call included. So the arrays are filled first, through
 * registers that no argument mentions, and only then moved into place. */
#include <inttypes.h>

#include "aska/api.h"
#include "bytecode/api_table.h"
#include "front/format_text.h"

enum {
    TEXT_POINTER = API_FIRST_REGISTER + 1,
    FIRST_BANK_POINTER = TEXT_POINTER + 1,
    LAST_TEMPORARY = 0x3B,
    UNSETTLED_TYPE = TYPE_COUNT,
    UNSETTLED_WIDTH = 1 /* of a float */
};

typedef struct {
    Generator *g;
    Position at;
    Format format;
    Expr **values;
    uint64_t integers; /* the registers that are spoken for */
    uint64_t pointers;
    unsigned work; /* an integer register */
    unsigned bases[BANK_COUNT];
    uint32_t counts[BANK_COUNT];
} FormatCall;

static bool is_literal_string(const FormatCall *call, uint32_t n)
{
    return call->format.arguments.items[n].bank == BANK_STRINGS && is_text(call->values[n]);
}

/* Checking */

static void check_count(FormatCall *call, uint32_t count)
{
    uint32_t wanted = call->format.arguments.count;
    if (count < wanted)
        report_error(call->g->diagnostics, call->at,
                     "'%s' has no argument: the format takes %" PRIu32 ", not %" PRIu32,
                     call->format.arguments.items[count].spelling, wanted, count);
    else if (count > wanted)
        report_error(call->g->diagnostics, call->values[wanted]->at,
                     "the format has no conversion for this argument: it takes %" PRIu32 ", not %" PRIu32,
                     wanted, count);
}

static void resolve_value(FormatCall *call, const FormatArgument *argument, Expr *value)
{
    static const RegisterClass classes[] = {CLASS_INTEGER, CLASS_FLOAT, CLASS_POINTER, CLASS_POINTER};
    static const char *const wanted[] = {"an integer", "a float", "text or a pointer to bytes", "a pointer"};
    bool is_string = value->kind == EXPR_STRING;
    if (!is_string)
        resolve_in(call->g, value, VOID_TYPE);
    RegisterClass class = register_class(value->type);
    if (is_string || value->type == VOID_TYPE || class != classes[argument->bank]) {
        report_error(call->g->diagnostics, value->at, "%s'%s' takes %s, but this is %s",
                     argument->is_field ? "the * of " : "", argument->spelling, wanted[argument->bank],
                     is_string                  ? "text"
                     : value->type == VOID_TYPE ? "void"
                                                : class_name(class));
        become_faulty(value, INT32_TYPE);
    }
    call->integers |= integers_mentioned(value);
    if (class == CLASS_POINTER && value->kind == EXPR_REGISTER)
        call->pointers |= register_bit(value->reg);
    if (is_integer(value->type) && (traits_of(value) & TRAIT_TYPED) != 0)
        format_note_bits(&call->format, (uint32_t)(argument - call->format.arguments.items),
                         width_of(value->type));
}

/* Registers */

static unsigned take_register(FormatCall *call, uint64_t *taken, unsigned preferred, unsigned lowest)
{
    uint64_t free = (BIT(LAST_TEMPORARY + 1) - BIT(lowest)) & ~*taken;
    if (free == 0 && (*taken & BIT(preferred)) != 0) {
        report_error(call->g->diagnostics, call->at, "no register is left for a temporary; split the call");
        return preferred;
    }
    unsigned reg = (*taken & BIT(preferred)) == 0 ? preferred : highest_bit(free);
    *taken |= BIT(reg);
    return reg;
}

static unsigned take_pointer(FormatCall *call, unsigned preferred)
{
    return take_register(call, &call->pointers, preferred, FIRST_BANK_POINTER + BANK_COUNT);
}

/* Arrays */

static unsigned bank_type(FormatBank bank)
{
    return bank == BANK_INTEGERS ? UNSETTLED_TYPE : bank == BANK_FLOATS ? T_F64 : T_VPTR;
}

/* TALLOC, or TFREE with no pointer. */
static void allocate(FormatCall *call, Op op, unsigned pointer, unsigned type, uint32_t length)
{
    Emitter *code = call->g->code;
    emit(code, (Instr){.op = OP_LIMM,
                       .d = call->work,
                       .imm = type,
                       .bit = FULL_WIDTH,
                       .type = type == UNSETTLED_TYPE ? type : T_NONE});
    emit_constant(code, REG_SCRATCH, (int32_t)length);
    emit_allocation(code, op, pointer, call->work, REG_SCRATCH);
}

static void store_in_bank(FormatCall *call, FormatBank bank, uint32_t index, Instr store)
{
    Emitter *code = call->g->code;
    store.type = bank_type(bank);
    store.d = index == 0 ? call->bases[bank] : REG_SCRATCH;
    if (index > 0) {
        emit_constant(code, REG_SCRATCH, (int32_t)index);
        emit(code, (Instr){.op = OP_PADD,
                           .d = REG_SCRATCH,
                           .a = call->bases[bank],
                           .b = REG_SCRATCH,
                           .type = store.type,
                           .bit = FULL_WIDTH});
    }
    emit(code, store);
}

/* The instruction that stores a value. An integer register of any width but 0 will do. */
static Instr evaluate(FormatCall *call, const FormatArgument *argument, const Expr *value)
{
    Coder *coder = call->g->coder;
    Reg reg = value->reg;
    if (value->kind != EXPR_REGISTER) {
        reg = value->type == INT32_TYPE ? call->work : local_new(coder->code, NULL, value->type);
        coder->temporaries.reserved = call->integers;
        generate_load(coder, reg, value);
    }
    Instr store = {.op = is_pointer(value->type) ? OP_PSMEM : OP_SMEM, .bit = !is_pointer(value->type)};
    if (argument->bank == BANK_FLOATS) {
        unsigned bits = is_local(reg) || value->variable != NULL ? width_of(value->type) : argument->bits;
        store = (Instr){.op = OP_FSMEM, .bit = bits != 0 ? bits : UNSETTLED_WIDTH};
    }
    set_register_in(coder->code, &store, OPD_R_A, reg);
    return store;
}

static void fill_bytes(Generator *g, OseBytes bytes, unsigned length_register, unsigned pointer_register)
{
    g->text_items.count = 0;
    for (size_t i = 0; i < bytes.size; i++)
        VEC_PUSH(g->arena, g->text_items, number_expr(bytes.data[i]));
    InlineArray array = {
        .type = T_UINT8, .length_register = length_register, .pointer_register = pointer_register};
    fill_inline_array(g, array, g->text_items.items, g->text_items.count);
}

/* Stores either the strings that are written out, whose making overwrites temporaries, or all the rest. */
static void store_values(FormatCall *call, bool literals)
{
    uint32_t stored[BANK_COUNT] = {0};
    for (uint32_t n = 0; n < call->format.arguments.count; n++) {
        const FormatArgument *argument = &call->format.arguments.items[n];
        const Expr *value = call->values[n];
        uint32_t index = stored[argument->bank]++;
        if (is_literal_string(call, n) != literals)
            continue;
        if (literals)
            fill_bytes(call->g, (OseBytes){value->bytes, value->length}, REG_LENGTH, TEXT_POINTER);
        store_in_bank(call, argument->bank, index,
                      literals ? (Instr){.op = OP_PSMEM, .a = TEXT_POINTER}
                               : evaluate(call, argument, value));
    }
}

static void make_banks(FormatCall *call)
{
    for (FormatBank bank = 0; bank < BANK_COUNT; bank++) {
        if (call->counts[bank] > 0) {
            call->bases[bank] = take_pointer(call, FIRST_BANK_POINTER + bank);
            allocate(call, OP_TALLOC, call->bases[bank], bank_type(bank), call->counts[bank]);
        }
    }
    store_values(call, false);
    for (FormatBank bank = 0; bank < BANK_COUNT; bank++) {
        unsigned place = FIRST_BANK_POINTER + bank;
        if (call->counts[bank] == 0)
            emit(call->g->code, (Instr){.op = OP_PNULL, .d = place});
        else if (call->bases[bank] != place)
            emit_pointer_copy(call->g->code, place, call->bases[bank]);
        call->bases[bank] = place;
    }
}

static void free_banks(FormatCall *call)
{
    for (FormatBank bank = BANK_COUNT; bank-- > 0;) {
        if (call->counts[bank] > 0)
            allocate(call, OP_TFREE, REG_SCRATCH, bank_type(bank), call->counts[bank]);
    }
}

/* The call */

static bool check_call(FormatCall *call, const Expr *source, uint32_t leading)
{
    Generator *g = call->g;
    const Expr *text = source->arguments[leading];
    if (!is_text(text)) {
        report_error(g->diagnostics, text->at, "expected a format in quotes");
        return false;
    }
    uint32_t count = source->argument_count - leading - 1;
    if (!format_parse(g->diagnostics, text->at, (OseBytes){text->bytes, text->length}, &call->format))
        return false;
    check_count(call, count);
    if (count != call->format.arguments.count)
        return false;
    for (uint32_t i = 0; i < leading; i++) {
        resolve_integer(g, source->arguments[i]);
        call->integers |= integers_mentioned(source->arguments[i]);
    }
    for (uint32_t n = 0; n < count; n++) {
        call->counts[call->format.arguments.items[n].bank]++;
        if (!is_literal_string(call, n))
            resolve_value(call, &call->format.arguments.items[n], call->values[n]);
    }
    Expr **inputs = ARENA_ARRAY(g->arena, Expr *, source->argument_count);
    uint32_t input_count = 0;
    for (uint32_t i = 0; i < source->argument_count; i++) {
        if (!is_text(source->arguments[i]))
            inputs[input_count++] = source->arguments[i];
    }
    hold_arguments(g, inputs, input_count);
    return true;
}

static void format_call(Generator *g, const Expr *source, uint32_t leading)
{
    FormatCall call = {g, source->arguments[leading]->at, .values = source->arguments + leading + 1};
    if (!check_call(&call, source, leading))
        return;
    call.work = take_register(&call, &call.integers, LAST_TEMPORARY, API_FIRST_REGISTER);
    make_banks(&call);
    g->coder->temporaries.reserved = call.integers & ~BIT(call.work);
    pass_integers(g, source->arguments, leading);
    store_values(&call, true);
    fill_bytes(g, format_encode(g->arena, &call.format), API_FIRST_REGISTER + 1 + leading, TEXT_POINTER);
    emit_constant(g->code, API_FIRST_REGISTER, leading > 0 ? API_DRAW_FORMAT : API_PRINT_FORMAT);
    generate_pointer_call(g, REG_API);
    free_banks(&call);
    g->has_unsettled_types = true;
}

const Builtin format_builtins[] = {
    {"api_printf", 1, ANY_COUNT, BUILTIN_PLAIN, 0, format_call},
    {"api_drawPrintf", PLACEMENT_ARGUMENTS + 1, ANY_COUNT, BUILTIN_PLAIN, PLACEMENT_ARGUMENTS, format_call},
    {"", 0, 0, 0, 0, NULL},
};

/* Settling. A register's width is known only as the program runs. */

/* The width that an instruction gives to a register of this kind, or 0. */
static unsigned written_width(const Instr *instr, Operand destination)
{
    const uint8_t *operands = op_table[instr->op].shape->source;
    return memchr(operands, destination, MAX_OPERANDS) == NULL ? 0 : step_result_width(instr);
}

/* The narrowest type that holds whatever an integer register of this module can. */
static ElementType widest_integer(const Module *module)
{
    unsigned widest = 0;
    VEC_EACH (const Instr, instr, module->code) {
        unsigned width = written_width(instr, OPD_R_D);
        if (instr->op == OP_EXPORT || instr->op == OP_XCALL || width > 64)
            return T_SINT256;
        widest = width > widest ? width : widest;
    }
    return widest > FULL_WIDTH ? T_SINT64 : T_SINT32;
}

void settle_format_types(Generator *g)
{
    if (!g->has_unsettled_types)
        return;
    ElementType type = widest_integer(g->code->module);
    uint64_t singles = 0; /* the float registers whose latest write in the source is at width 32 */
    VEC_EACH (Instr, instr, g->code->module->code) {
        unsigned float_width = written_width(instr, OPD_F_D);
        if (float_width != 0 && !is_local(register_in(g->code, instr, OPD_F_D)))
            singles = (singles & ~BIT(instr->d)) | (float_width == 32 ? BIT(instr->d) : 0);
        if (instr->op == OP_FSMEM && instr->bit == UNSETTLED_WIDTH)
            instr->bit = singles & BIT(instr->a) ? 32 : FULL_FLOAT_WIDTH;
        if (instr->type == UNSETTLED_TYPE && instr->op == OP_LIMM)
            *instr = (Instr){
                .op = OP_LIMM, .d = instr->d, .imm = type, .bit = instr->bit, .origin = instr->origin};
        else if (instr->type == UNSETTLED_TYPE && (instr->op == OP_SMEM || instr->op == OP_PADD))
            instr->type = type;
    }
}
