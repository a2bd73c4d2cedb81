/* api.c - the api_ macros: calls of the guest API, and their inline arrays.
 *
 * The engines and the packer recognise these instruction sequences, so their order is fixed. */
#include "aska/api.h"

#include "bytecode/api_table.h"

enum { MAX_SIGNATURE = 16 };

/* Inline arrays */

void begin_inline_array(Generator *g, const InlineArray *array)
{
    uint32_t operands[] = {array->packing, array->source, array->type, array->length_register,
                           array->pointer_register};
    emit_remark(g->code, REMARK_INLINE_ARRAY, operands, COUNT_OF(operands));
}

void fill_inline_array(Generator *g, InlineArray array, const Expr *items, uint32_t count)
{
    emit_constant(g->code, array.length_register, (int32_t)count);
    emit_constant(g->code, REG_WORK, array.type);
    emit_allocation(g->code, OP_TALLOC, REG_WORK, REG_WORK, array.length_register);
    emit_pointer_copy(g->code, array.pointer_register, REG_WORK);
    for (uint32_t i = 0; i < count; i++) {
        bool is_register = items[i].kind == EXPR_REGISTER;
        if (!is_register)
            generate_load(g->coder, REG_WORK, &items[i]);
        emit_store_and_step(g->code, REG_WORK, array.type, is_register ? items[i].reg : REG_WORK);
    }
    array.length = count;
    VEC_PUSH(g->arena, g->live_arrays, array);
}

void release_inline_arrays(Generator *g)
{
    while (g->live_arrays.count > 0) {
        InlineArray array = VEC_POP(g->live_arrays);
        emit_constant(g->code, REG_LENGTH, (int32_t)array.length);
        emit_constant(g->code, REG_WORK, array.type);
        emit_allocation(g->code, OP_TFREE, REG_SCRATCH, REG_WORK, REG_LENGTH);
    }
}

/* One call. Its arguments are all resolved first, so that none of their registers becomes a temporary. */

typedef struct {
    Generator *g;
    Expr **arguments; /* those not yet passed */
    unsigned next_register;
    unsigned next_pointer;
    uint64_t loaded;
} ApiCall;

/* In a signature each letter is an argument, but for the constants.
 *   i  an integer     o  a mode, for an outline    r  receives R30                        0  the constant 0
 *   p  a pointer      q  receives P31              s  quoted text                         -  the constant -1
 */
static bool is_written(char letter)
{
    return letter != '0' && letter != '-';
}

static unsigned count_arguments(const char *signature)
{
    unsigned count = 0;
    for (; *signature != '\0'; signature++)
        count += is_written(*signature);
    return count;
}

static void resolve_argument(Generator *g, Expr *argument, char letter)
{
    if (letter == 'r' || letter == 'q')
        resolve_target(g, argument);
    else if (letter == 'p')
        resolve_to(g, argument, ANY_POINTER_TYPE);
    else if (letter != 's')
        resolve_integer(g, argument);
}

void hold_arguments(Generator *g, Expr **arguments, uint32_t count)
{
    unsigned traits = 0;
    for (uint32_t i = 0; i < count; i++)
        traits |= traits_of(arguments[i]);
    bool may_interfere = (traits & TRAIT_EFFECTS) != 0 && (traits & TRAIT_TYPED) != 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_computed_pointer = is_pointer(arguments[i]->type) && arguments[i]->kind != EXPR_REGISTER;
        if (may_interfere || is_computed_pointer)
            generate_held(g->coder, arguments[i]);
    }
}

void resolve_api_arguments(Generator *g, const Expr *call, const char *signature)
{
    Expr *inputs[MAX_SIGNATURE];
    uint32_t count = 0;
    for (Expr **argument = call->arguments; *signature != '\0'; signature++) {
        if (*signature == 'i' || *signature == 'o' || *signature == 'p')
            inputs[count++] = *argument;
        if (is_written(*signature))
            resolve_argument(g, *argument++, *signature);
    }
    g->coder->temporaries.reserved = 0;
    for (uint32_t i = 0; i < count; i++)
        g->coder->temporaries.reserved |= integers_mentioned(inputs[i]);
    hold_arguments(g, inputs, count);
}

/* Assigns a register that holds a result. It is copied first if finding the target could overwrite it. */
static void receive(Generator *g, Expr *target, Type type, Reg reg)
{
    Expr *result = expr_copy(g->coder, register_expr(type, reg));
    result->at = target->at;
    if ((traits_of(target) & TRAIT_CALLS) != 0)
        generate_held(g->coder, result);
    generate_effect(g->coder, expr_new(g->coder, EXPR_ASSIGN, OP_NOP, target, result));
}

static void check_not_overwritten(const ApiCall *call, const Expr *value)
{
    uint64_t overwritten = integers_mentioned(value) & call->loaded;
    if (overwritten != 0)
        report_warning(call->g->diagnostics, value->at,
                       "the call has overwritten R%02X before it reads this argument",
                       lowest_bit(overwritten));
}

static void pass(ApiCall *call, const Expr *value)
{
    check_not_overwritten(call, value);
    generate_load(call->g->coder, call->next_register, value);
    if (value->kind != EXPR_REGISTER || value->reg != call->next_register)
        call->loaded |= BIT(call->next_register);
    call->next_register++;
}

void pass_integers(Generator *g, Expr **arguments, uint32_t count)
{
    ApiCall call = {g, arguments, API_FIRST_ARGUMENT, API_FIRST_ARGUMENT, 0};
    for (uint32_t i = 0; i < count; i++)
        pass(&call, arguments[i]);
}

static void pass_constant(ApiCall *call, int32_t value)
{
    Expr constant = number_expr(value);
    pass(call, &constant);
}

static void pass_outline_mode(ApiCall *call, Expr *mode)
{
    Expr outline = number_expr(API_MODE_OUTLINE);
    Expr both = {.kind = EXPR_BINARY, .op = OP_OR, .at = mode->at, .left = mode, .right = &outline};
    check_expr(call->g->coder, &both);
    pass(call, &both);
}

static void pass_pointer(ApiCall *call, const Expr *pointer)
{
    generate_load(call->g->coder, call->next_pointer++, pointer);
}

static ApiCall begin_call(Generator *g, const Expr *source, ApiNumber function, const char *signature)
{
    ApiCall call = {g, source->arguments, API_FIRST_REGISTER, API_FIRST_ARGUMENT, 0};
    resolve_api_arguments(g, source, signature);
    emit_remark(g->code, REMARK_API_CALL, NULL, 0);
    pass_constant(&call, function);
    return call;
}

/* Calls without text */

// clang-format off
static const struct {
    char name[20];
    char signature[8];
    uint16_t function;
} plain_calls[] = {
    {"api_drawPoint",     "iiii",   API_DRAW_POINT},
    {"api_drawLine",      "iiiiii", API_DRAW_LINE},
    {"api_fillRect",      "iiiiii", API_RECT},
    {"api_drawRect",      "oiiiii", API_RECT},
    {"api_fillOval",      "iiiiii", API_OVAL},
    {"api_drawOval",      "oiiiii", API_OVAL},
    {"api_exit",          "i",      API_EXIT},
    {"api_sleep",         "ii",     API_SLEEP},
    {"api_end",           "0-",     API_SLEEP},
    {"api_inkey",         "ri",     API_INKEY},
    {"api_openWin",       "00ii",   API_OPEN_WIN},
    {"api_openWin0",      "iiii",   API_OPEN_WIN},
    {"api_rand",          "ri",     API_RAND},
    {"api_writeBytes",    "ip",     API_WRITE_BYTES},
    {"api_fail",          "ip",     API_FAIL},
    {"api_readBytes",     "rip",    API_READ_BYTES},
    {"api_clock",         "r",      API_CLOCK},
    {"api_drawPixels",    "iiiiiip", API_DRAW_PIXELS},
    {"api_setHandler",    "is",     API_SET_HANDLER},
    {"api_setTimer",      "i",      API_SET_TIMER},
    {"api_maskInterrupts", "ri",    API_SET_MASK},
    {"junkApi_fileRead",  "rqi",    API_FILE_READ},
    {"junkApi_fileWrite", "iip",    API_FILE_WRITE},
};
// clang-format on

static void pass_literal(ApiCall *call, uint32_t packing);

static void plain_call(Generator *g, const Expr *source, uint32_t index)
{
    const char *signature = plain_calls[index].signature;
    ApiCall call = begin_call(g, source, plain_calls[index].function, signature);
    for (const char *letter = signature; *letter != '\0'; letter++) {
        switch (*letter) {
        case 'i': pass(&call, *call.arguments++); break;
        case 'o': pass_outline_mode(&call, *call.arguments++); break;
        case 'p': pass_pointer(&call, *call.arguments++); break;
        case 's': pass_literal(&call, 0); break;
        case '0': pass_constant(&call, 0); break;
        case '-': pass_constant(&call, -1); break;
        default: call.arguments++;
        }
    }
    generate_pointer_call(g, REG_API);
    if (signature[0] != 'r')
        return;
    Expr *target = source->arguments[0];
    bool is_clock = plain_calls[index].function == API_CLOCK;
    if (is_clock && target->kind == EXPR_REGISTER && target->type == INT32_TYPE && !is_local(target->reg))
        target->type = INT64_TYPE;
    receive(g, target, is_clock ? INT64_TYPE : INT32_TYPE, API_FIRST_REGISTER);
    if (signature[1] == 'q')
        receive(g, source->arguments[1], ANY_POINTER_TYPE, API_FIRST_ARGUMENT);
}

/* Calls with text. A variant holds the packing hint, and these. */

enum {
    PACKING_MASK = 0xF,
    NUMBER_COUNT_SHIFT = 4,
    NUMBER_COUNT_MASK = 3,
    IS_DRAWN = 1 << 6,
    IS_HEX = 1 << 7,
    IS_CHARACTER = 1 << 8,

    PACK_NUMBERS = 1,
    PACK_MEMORY = 2,
    PACK_CHARACTER = 4,
    PACK_DEFAULT = 6,

    MAX_NUMBERS = 2,
    VALUES_PER_NUMBER = 4
};

static unsigned number_count(uint32_t variant)
{
    return variant >> NUMBER_COUNT_SHIFT & NUMBER_COUNT_MASK;
}

static void text_signature(uint32_t variant, char signature[MAX_SIGNATURE])
{
    unsigned length = (variant & IS_DRAWN) != 0 ? PLACEMENT_ARGUMENTS : 0;
    memset(signature, 'i', MAX_SIGNATURE);
    if ((variant & PACKING_MASK) == PACK_MEMORY)
        signature[++length] = 'p';
    else if ((variant & IS_CHARACTER) == 0)
        signature[length] = 's';
    signature[length + 1 + (VALUES_PER_NUMBER - 1) * number_count(variant)] = '\0';
}

static void pass_array(ApiCall *call, InlineArray array, const Expr *items, uint32_t count)
{
    array.length_register = call->next_register++;
    array.pointer_register = call->next_pointer++;
    call->loaded |= BIT(array.length_register) | BIT(REG_WORK);
    call->g->coder->temporaries.reserved |= call->loaded;
    for (uint32_t i = 0; i < count; i++)
        check_not_overwritten(call, &items[i]);
    begin_inline_array(call->g, &array);
    fill_inline_array(call->g, array, items, count);
}

static void pass_literal(ApiCall *call, uint32_t packing)
{
    Generator *g = call->g;
    const Expr *text = *call->arguments++;
    if (!is_text(text)) {
        report_error(g->diagnostics, text->at, "expected quoted text; the '%%s' of a format takes an array");
        return;
    }
    g->text_items.count = 0;
    for (uint32_t i = 0; i < text->length; i++)
        VEC_PUSH(g->arena, g->text_items, number_expr(text->bytes[i]));
    pass_array(call, (InlineArray){.packing = packing, .source = TEXT_BYTES, .type = T_UINT8},
               g->text_items.items, text->length);
}

static void pass_text(ApiCall *call, uint32_t variant)
{
    InlineArray array = {.packing = variant & PACKING_MASK, .type = T_UINT8};
    if ((variant & IS_CHARACTER) != 0) {
        array.source = TEXT_WORDS;
        pass_array(call, array, *call->arguments++, 1);
    } else if (array.packing == PACK_MEMORY) {
        array.source = TEXT_IN_MEMORY;
        array.length_register = call->next_register;
        array.pointer_register = call->next_pointer;
        begin_inline_array(call->g, &array);
        pass(call, *call->arguments++);
        pass_pointer(call, *call->arguments++);
    } else {
        pass_literal(call, array.packing);
    }
}

/* Each number is written as value, width, options, and passed as base, width, options, value. */
static void pass_numbers(ApiCall *call, uint32_t variant)
{
    Expr items[MAX_NUMBERS * VALUES_PER_NUMBER];
    uint32_t count = 0;
    for (unsigned i = 0; i < number_count(variant); i++, call->arguments += VALUES_PER_NUMBER - 1) {
        items[count++] = number_expr((variant & IS_HEX) != 0 ? 0 : -1);
        items[count++] = *call->arguments[1];
        items[count++] = *call->arguments[2];
        items[count++] = *call->arguments[0];
    }
    if (count == 0)
        pass_constant(call, 0);
    else
        pass_array(call, (InlineArray){.packing = PACK_NUMBERS, .source = COUNTED_WORDS, .type = T_SINT32},
                   items, count);
}

static void text_call(Generator *g, const Expr *source, uint32_t variant)
{
    bool is_drawn = (variant & IS_DRAWN) != 0;
    char signature[MAX_SIGNATURE];
    text_signature(variant, signature);
    ApiCall call = begin_call(g, source, is_drawn ? API_DRAW_STRING : API_PUT_STRING, signature);
    emit_remark(g->code, REMARK_TEXT_CALL, &(uint32_t){number_count(variant) > 0}, 1);
    for (unsigned i = 0; is_drawn && i < PLACEMENT_ARGUMENTS; i++)
        pass(&call, *call.arguments++);
    pass_text(&call, variant);
    pass_numbers(&call, variant);
    pass_constant(&call, 0); /* the lengths of two arrays that are reserved */
    pass_constant(&call, 0);
    generate_pointer_call(g, REG_API);
}

/* api_putcharRxx | (api_putString | api_drawString) ("2" | ["Dec" | "Hex"] [PACKING] ["_2"]) */
static bool parse_text_call(const char *name, uint32_t *variant)
{
    *variant = IS_CHARACTER | PACK_CHARACTER;
    if (strcmp(name, "api_putcharRxx") == 0)
        return true;
    bool is_drawn = skip_prefix(&name, "api_drawString");
    if (!is_drawn && !skip_prefix(&name, "api_putString"))
        return false;
    bool is_hex = skip_prefix(&name, "Hex");
    unsigned numbers = is_hex || skip_prefix(&name, "Dec");
    unsigned packing = PACK_DEFAULT;
    if (*name != '\0' && strchr(numbers > 0 ? "03456" : "023456", *name) != NULL)
        packing = digit_value(*name++);
    numbers += numbers > 0 && skip_prefix(&name, "_2");
    *variant = packing | numbers << NUMBER_COUNT_SHIFT | (is_drawn ? IS_DRAWN : 0) | (is_hex ? IS_HEX : 0);
    return *name == '\0';
}

bool find_api_macro(const char *name, Builtin *found)
{
    for (uint32_t i = 0; i < COUNT_OF(plain_calls); i++) {
        if (name[0] == plain_calls[i].name[0] && strcmp(name, plain_calls[i].name) == 0) {
            unsigned count = count_arguments(plain_calls[i].signature);
            *found = (Builtin){"", count, count, BUILTIN_PLAIN, i, plain_call};
            return true;
        }
    }
    uint32_t variant;
    if (!parse_text_call(name, &variant))
        return find_in_table(heap_builtins, name, found) || find_in_table(format_builtins, name, found);
    char signature[MAX_SIGNATURE];
    text_signature(variant, signature);
    unsigned count = count_arguments(signature);
    *found = (Builtin){"", count, count, BUILTIN_PLAIN, variant, text_call};
    return true;
}
