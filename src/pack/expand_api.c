/* expand_api.c - expand API calls, with their inline texts and lists of numbers. */
#include <inttypes.h>

#include "pack/expander.h"

enum { INSTRUCTIONS_PER_ITEM = 4 };

typedef struct {
    unsigned type;
    uint32_t mode;
    VEC(Integer) items;
} InlineArray;

static void add_item(Expander *expander, InlineArray *array, Integer item)
{
    expansion_reserve(expander, (uint64_t)array->items.count * INSTRUCTIONS_PER_ITEM);
    VEC_PUSH(&expander->unpacker->task->scratch, array->items, item);
}

static uint64_t take_count(Expander *expander, unsigned bias)
{
    uint64_t count = (uint64_t)field_number(expander, ROLE_COUNT).payload + bias;
    expansion_reserve(expander, count * INSTRUCTIONS_PER_ITEM);
    return count;
}

static void take_characters(Expander *expander, InlineArray *array)
{
    bool is_ended = array->mode == TEXT_ENDED;
    unsigned bits = array->mode == TEXT_BYTES ? 8 : 7;
    uint64_t count = is_ended ? UINT64_MAX : take_count(expander, bits == 7 ? TEXT_COUNT_BIAS : 0);
    NibbleReader *nibbles = field_begin(expander, ROLE_TEXT, bits);
    unsigned pending = 0, pending_bits = 0;
    while (array->items.count < count) {
        for (; pending_bits < bits; pending_bits += 4)
            pending = pending << 4 | read_nibble(nibbles);
        pending_bits -= bits;
        Integer character = integer_constant((int32_t)(pending >> pending_bits & ((1U << bits) - 1)));
        if (is_ended && character.value == 0)
            return;
        if (bits == 8)
            character.stated_width = FULL_WIDTH;
        add_item(expander, array, character);
    }
}

/* The count is that of the numbers before a zero, whether or not each is a whole operand. */
static void take_ended_operands(Expander *expander, InlineArray *array)
{
    Arena *scratch = &expander->unpacker->task->scratch;
    VEC(Number) numbers = {0};
    do {
        expansion_reserve(expander, numbers.count);
        VEC_PUSH(scratch, numbers, field_number(expander, ROLE_ITEM));
    } while (VEC_LAST(numbers).payload != 0);
    uint32_t count = numbers.count - 1;
    while (numbers.count > 0)
        VEC_PUSH(scratch, expander->ahead, VEC_POP(numbers));
    while (array->items.count < count)
        add_item(expander, array, field_integer(expander, ROLE_ITEM, TABLE_GENERAL));
    field_number(expander, ROLE_ITEM);
    if (count == 0)
        add_item(expander, array, integer_register(expander->state.history[BANK_R][0]));
}

static InlineArray take_array(Expander *expander, unsigned type)
{
    InlineArray array = {.type = type, .mode = field_number(expander, ROLE_MODE).payload};
    bool is_text = type == T_UINT8;
    if (!is_text && array.mode == ARRAY_COUNTED) {
        for (uint64_t count = take_count(expander, 0); array.items.count < count;)
            add_item(expander, &array, field_integer(expander, ROLE_ITEM, TABLE_GENERAL));
    } else if (is_text && array.mode == TEXT_OPERANDS) {
        take_ended_operands(expander, &array);
    } else if (is_text &&
               (array.mode == TEXT_BYTES || array.mode == TEXT_COUNTED || array.mode == TEXT_ENDED)) {
        expander->module->extends_packing |= array.mode == TEXT_BYTES;
        take_characters(expander, &array);
    } else {
        REFUSE(expander, "unknown mode %" PRIu32 " of an inline array", array.mode);
    }
    return array;
}

static void build_array(Expander *expander, const InlineArray *array, unsigned length, unsigned pointer)
{
    if (array->mode == TEXT_OPERANDS || array->mode == TEXT_ENDED)
        expansion_remark(expander, REMARK_INLINE_ARRAY,
                         (uint32_t[]){array->mode, 0, array->type, length, pointer}, 5);
    expansion_move(expander, length, integer_constant((int32_t)array->items.count), FULL_WIDTH);
    expansion_move(expander, REG_TYPE, integer_constant((int32_t)array->type), FULL_WIDTH);
    expansion_block(expander, OP_TALLOC, REG_CURSOR, length);
    expansion_add(expander, &(Instr){.op = OP_PCP, .d = pointer, .a = REG_CURSOR});
    VEC_EACH (const Integer, item, array->items) {
        uint32_t width = width_or(item->stated_width, array->type == T_UINT8 ? TEXT_WIDTH : FULL_WIDTH);
        if (!item->is_register)
            expansion_move(expander, REG_TYPE, *item, width);
        expansion_store(expander, item->is_register ? (unsigned)item->value : REG_TYPE, REG_CURSOR,
                        array->type, width);
        expansion_offset(expander, REG_CURSOR, REG_CURSOR, array->type, integer_constant(1));
    }
}

static void release_array(Expander *expander, const InlineArray *array)
{
    expansion_move(expander, REG_LENGTH, integer_constant((int32_t)array->items.count), FULL_WIDTH);
    expansion_move(expander, REG_TYPE, integer_constant((int32_t)array->type), FULL_WIDTH);
    expansion_block(expander, OP_TFREE, REG_SCRATCH, REG_LENGTH);
}

static void begin_call(Expander *expander, int32_t number, uint32_t width)
{
    expansion_remark(expander, REMARK_API_CALL, NULL, 0);
    expansion_move(expander, API_FIRST_REGISTER, integer_constant(number), width);
}

static void make_call(Expander *expander)
{
    expansion_call(expander, (Instr){.op = OP_PCP, .a = REG_API});
}

static void take_arguments(Expander *expander, const PackedApi *api, bool has_prefix)
{
    for (unsigned i = 0; i < api->arguments; i++) {
        unsigned width = api_argument_width(api, i);
        if (api->draws && has_prefix && i > 0)
            expansion_move(expander, API_FIRST_ARGUMENT + i, integer_register(i - 1), width);
        else if (api->number == API_OPEN_WIN && !has_prefix && i < 2)
            expansion_move(expander, API_FIRST_ARGUMENT + i, integer_constant(0), width);
        else
            expansion_argument(expander, API_FIRST_ARGUMENT + i,
                               field_integer(expander, ROLE_INTEGER, TABLE_GENERAL), width);
    }
}

static void call_with_text(Expander *expander, const PackedApi *api)
{
    uint32_t has_numbers = take_prefix(&expander->prefix_4);
    if (has_numbers && field_number(expander, ROLE_MODE).payload != 0)
        REFUSE(expander, "unknown form of a call with text");
    expansion_remark(expander, REMARK_TEXT_CALL, &has_numbers, 1);
    take_arguments(expander, api, false);

    unsigned reg = API_FIRST_ARGUMENT + api->arguments;
    InlineArray text = take_array(expander, T_UINT8), numbers = {0};
    build_array(expander, &text, reg, API_FIRST_ARGUMENT);
    if (has_numbers) {
        numbers = take_array(expander, T_SINT32);
        build_array(expander, &numbers, reg + 1, API_FIRST_ARGUMENT + 1);
    }
    /* The call takes the lengths of four arrays. */
    for (unsigned unused = 1 + has_numbers; unused <= 3; unused++)
        expansion_move(expander, reg + unused, integer_constant(0), FULL_WIDTH);
    make_call(expander);
    if (has_numbers)
        release_array(expander, &numbers);
    release_array(expander, &text);
}

static void take_results(Expander *expander, const PackedApi *api)
{
    unsigned d = field_destination(expander, BANK_R);
    expansion_move(expander, d, integer_register(API_FIRST_REGISTER), FULL_WIDTH);
    if (api->number == API_INKEY) {
        state_touch(&expander->state, BANK_R, API_FIRST_ARGUMENT + 1);
        state_touch(&expander->state, BANK_R, API_FIRST_ARGUMENT);
    }
    state_touch(&expander->state, BANK_R, d);
    if (api->results > 1) {
        unsigned pointer = field_destination(expander, BANK_P);
        expansion_add(expander, &(Instr){.op = OP_PCP, .d = pointer, .a = API_FIRST_ARGUMENT});
        state_touch(&expander->state, BANK_P, pointer);
    }
}

void expand_api(Expander *expander)
{
    int32_t number = number_small_signed(field_number(expander, ROLE_FUNCTION));
    const PackedApi *api = packed_api(number);
    if (api == NULL)
        REFUSE(expander, "API function %02" PRIX32 " has no packed form", (uint32_t)number);
    begin_call(expander, number, NARROW_WIDTH);
    if (api->has_text) {
        call_with_text(expander, api);
    } else {
        take_arguments(expander, api,
                       (api->draws || number == API_OPEN_WIN) && take_prefix(&expander->prefix_4));
        make_call(expander);
    }
    if (api->results > 0)
        take_results(expander, api);
    state_after_api(&expander->state, api);
}

void expand_plain_api(Expander *expander)
{
    begin_call(expander, number_small_signed(field_number(expander, ROLE_FUNCTION)), FULL_WIDTH);
    make_call(expander);
    expander->module->extends_packing = true;
}

void expand_implied_api(Expander *expander, ApiNumber number, const Integer *arguments)
{
    const PackedApi *api = packed_api(number);
    begin_call(expander, number, NARROW_WIDTH);
    for (unsigned i = 0; i < api->arguments; i++)
        expansion_move(expander, API_FIRST_ARGUMENT + i, arguments[i], api_argument_width(api, i));
    make_call(expander);
    state_after_api(&expander->state, api);
}
