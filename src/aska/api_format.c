/* api_format.c - api_printf and api_drawPrintf: check a format against its arguments, and build the arrays.
 *
 * Arguments may be in any registers, those of the call included. So the arrays are filled first, through
 * registers that no argument mentions, and only then moved into place. */
#include <inttypes.h>

#include "aska/generator.h"
#include "aska/literal.h"
#include "bytecode/api_table.h"
#include "front/format_text.h"

enum {
    TEXT_POINTER = API_FIRST_REGISTER + 1,
    FIRST_BANK_POINTER = TEXT_POINTER + 1,
    REG_LENGTH = 0x3A,
    LAST_TEMPORARY = 0x3B,
    PLACEMENT_ARGUMENTS = 6, /* mode, colour, two scales, x and y */
    UNSETTLED_TYPE = TYPE_COUNT,
    UNSETTLED_WIDTH = 1 /* of a float */
};

typedef struct {
    Generator *g;
    Position at;
    Format format;
    Expr **values;
    bool *is_literal;  /* for each value: a float or a wide integer, left unresolved */
    uint64_t integers; /* the registers that are spoken for */
    uint64_t pointers;
    uint64_t floats;
    unsigned work; /* an integer register */
    unsigned bases[BANK_COUNT];
    uint32_t counts[BANK_COUNT];
} FormatCall;

static bool is_text(const Expr *expr)
{
    return expr->kind == EXPR_STRING || expr->kind == EXPR_CHARACTERS;
}

static bool is_literal_string(const FormatCall *call, uint32_t n)
{
    return call->format.arguments.items[n].bank == BANK_STRINGS && is_text(call->values[n]);
}

/* What an expression is made of. The literals that no 32-bit expression can hold are worked out apart. */
enum { HAS_FLOAT = 1, HAS_WIDE_INTEGER = 2, HAS_OTHER = 4 };

static unsigned ingredients(Generator *g, const Expr *expr)
{
    unsigned found = 0;
    for (; expr->kind == EXPR_BINARY; expr = expr->left)
        found |= ingredients(g, expr->right);
    if (expr->kind != EXPR_NUMBER)
        return found | (expr->kind == EXPR_FLOAT ? HAS_FLOAT : HAS_OTHER);
    Exact value = expr->bytes == NULL ? exact_of(0) : literal_exact(g->diagnostics, expr);
    return found | (exact_fits(&value, FULL_WIDTH, false) ? 0 : HAS_WIDE_INTEGER);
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

static void resolve_value(FormatCall *call, uint32_t n)
{
    static const RegisterClass classes[] = {CLASS_INTEGER, CLASS_FLOAT, CLASS_POINTER, CLASS_POINTER};
    static const char *const wanted[] = {"an integer", "a float", "text or a pointer to bytes", "a pointer"};
    const FormatArgument *argument = &call->format.arguments.items[n];
    Expr *value = call->values[n];
    bool is_string = value->kind == EXPR_STRING;
    unsigned found = ingredients(call->g, value);
    call->is_literal[n] = found != 0 && (found & HAS_OTHER) == 0;
    if (!is_string && !call->is_literal[n])
        resolve(call->g, value);
    RegisterClass class = value->kind == EXPR_REGISTER ? value->code & CLASS_MASK : CLASS_INTEGER;
    if (call->is_literal[n] && (found & HAS_FLOAT) != 0)
        class = CLASS_FLOAT;
    if (is_string || class != classes[argument->bank]) {
        report_error(call->g->diagnostics, value->at, "%s'%s' takes %s, but this is %s",
                     argument->is_field ? "the * of " : "", argument->spelling, wanted[argument->bank],
                     is_string ? "text" : class_name(class));
        *value = (Expr){.kind = EXPR_REGISTER, .at = value->at, .code = classes[argument->bank]};
        call->is_literal[n] = false;
    } else if (value->kind == EXPR_REGISTER && class != CLASS_INTEGER) {
        *(class == CLASS_POINTER ? &call->pointers : &call->floats) |= BIT(value->code & NUMBER_MASK);
    } else if (!call->is_literal[n]) {
        call->integers |= integers_mentioned(value);
    }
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

static void store_element(FormatCall *call, FormatBank bank, uint32_t index, Instr store)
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

static Instr evaluate_literal(FormatCall *call, FormatBank bank, Expr *value)
{
    Generator *g = call->g;
    if (bank == BANK_INTEGERS) {
        Wide integer = wide_constant_of(g, value, MAX_WIDTH, true);
        emit_wide_constant(g->code, call->work, integer, wide_fits_64(&integer) ? LIMB_WIDTH : MAX_WIDTH);
        return (Instr){.op = OP_SMEM, .a = call->work, .bit = 1};
    }
    unsigned reg = take_register(call, &(uint64_t){call->floats}, LAST_TEMPORARY, API_FIRST_REGISTER);
    emit_float_constant(g->code, reg, float_pattern_of(g, value, FULL_FLOAT_WIDTH), FULL_FLOAT_WIDTH);
    return (Instr){.op = OP_FSMEM, .a = reg, .bit = FULL_FLOAT_WIDTH};
}

/* The instruction that stores a value. An integer register of any width but 0 will do. */
static Instr evaluate(FormatCall *call, uint32_t n)
{
    const FormatArgument *argument = &call->format.arguments.items[n];
    Expr *value = call->values[n];
    if (call->is_literal[n])
        return evaluate_literal(call, argument->bank, value);
    unsigned reg = value->code & NUMBER_MASK;
    if (argument->bank == BANK_FLOATS)
        return (Instr){
            .op = OP_FSMEM, .a = reg, .bit = argument->bits != 0 ? argument->bits : UNSETTLED_WIDTH};
    if (argument->bank != BANK_INTEGERS)
        return (Instr){.op = OP_PSMEM, .a = reg};
    if (value->kind != EXPR_REGISTER) {
        call->g->temporaries.reserved = call->integers;
        generate_load(call->g, call->work, value);
        reg = call->work;
    }
    return (Instr){.op = OP_SMEM, .a = reg, .bit = 1};
}

static void fill_bytes(Generator *g, OseBytes bytes, unsigned length_register, unsigned pointer_register)
{
    g->text_items.count = 0;
    for (size_t i = 0; i < bytes.size; i++)
        VEC_PUSH(g->arena, g->text_items, (Expr){.kind = EXPR_NUMBER, .value = bytes.data[i]});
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
        store_element(call, argument->bank, index,
                      literals ? (Instr){.op = OP_PSMEM, .a = TEXT_POINTER} : evaluate(call, n));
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
        resolve_as(g, source->arguments[i], CLASS_INTEGER);
        call->integers |= integers_mentioned(source->arguments[i]);
    }
    call->is_literal = ARENA_ARRAY(g->arena, bool, count);
    for (uint32_t n = 0; n < count; n++) {
        call->counts[call->format.arguments.items[n].bank]++;
        if (!is_literal_string(call, n))
            resolve_value(call, n);
    }
    return true;
}

static void format_call(Generator *g, const Expr *source, uint32_t leading)
{
    FormatCall call = {g, source->arguments[leading]->at, .values = source->arguments + leading + 1};
    if (!check_call(&call, source, leading))
        return;
    call.work = take_register(&call, &call.integers, LAST_TEMPORARY, API_FIRST_REGISTER);
    make_banks(&call);
    g->temporaries.reserved = call.integers & ~BIT(call.work);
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
    if (memchr(operands, destination, MAX_OPERANDS) == NULL)
        return 0;
    return operands[0] == OPD_BIT2 || operands[0] == OPD_FLOAT_BIT2 ? instr->bit2 : instr->bit;
}

/* The narrowest type that holds whatever an integer register of this module can. */
static ElementType integer_type(const Module *module)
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
    ElementType type = integer_type(g->code->module);
    uint64_t singles = 0; /* the float registers whose latest write in the source is at width 32 */
    VEC_EACH (Instr, instr, g->code->module->code) {
        unsigned float_width = written_width(instr, OPD_F_D);
        if (float_width != 0)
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
