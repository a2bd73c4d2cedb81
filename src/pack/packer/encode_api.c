/* encode_api.c - spell API calls, their texts, and the pixel loop. */
#include "pack/packer/encoder.h"

enum { WINDOW_SIZE_ARGUMENT = 2 };

static size_t character_nibbles(size_t count)
{
    return (7 * count + 3) / 4;
}

/* For any mode but TEXT_BYTES. */
static size_t text_nibbles(const Encoder *encoder, const Statement *call, const Value *items, unsigned mode)
{
    uint32_t count = call->text_count;
    /* At the end of the file a terminator is free. */
    size_t terminators = call != encoder->last_spelt || call->has_numbers;
    if (mode == TEXT_ENDED)
        return character_nibbles(count + terminators);
    if (mode == TEXT_COUNTED)
        return character_nibbles(count) + number_nibbles(unsigned_number(count - TEXT_COUNT_BIAS));
    size_t nibbles = terminators;
    for (uint32_t i = 0; i < count; i++)
        nibbles += number_nibbles(integer_number(encoder, items[i], TABLE_GENERAL));
    return nibbles;
}

/* TEXT_BYTES is an extension, and so the last resort. */
static unsigned choose_text_mode(const Encoder *encoder, const Statement *call, const Value *items)
{
    unsigned modes = text_modes(items, call->text_count, encoder->script->for_upstream), best = TEXT_BYTES;
    if (call->other_spelling && (modes & 1 << TEXT_ENDED))
        return TEXT_ENDED;
    size_t fewest = SIZE_MAX;
    EACH_BIT (mode, modes & ~(1U << TEXT_BYTES)) {
        size_t nibbles = text_nibbles(encoder, call, items, (unsigned)mode);
        if (nibbles <= fewest) {
            best = (unsigned)mode;
            fewest = nibbles;
        }
    }
    return best;
}

static void put_characters(Encoder *encoder, const Value *items, uint32_t count, unsigned mode)
{
    unsigned bits = mode == TEXT_BYTES ? 8 : 7, pending = 0, pending_bits = 0;
    if (mode != TEXT_ENDED)
        put_unsigned(encoder, mode == TEXT_BYTES ? count : count - TEXT_COUNT_BIAS);
    for (uint32_t i = 0; i < count + (mode == TEXT_ENDED); i++) {
        pending = pending << bits | (i < count ? (unsigned)items[i].number : 0);
        pending_bits += bits;
        write_raw(&encoder->out, pending >> pending_bits % 4, pending_bits / 4);
        pending_bits %= 4;
    }
    write_raw(&encoder->out, pending << (4 - pending_bits), pending_bits > 0);
}

static void put_items(Encoder *encoder, const Value *items, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        put_plain_integer(encoder, items[i], TABLE_GENERAL);
}

static void put_text(Encoder *encoder, const Statement *call, const Value *items)
{
    unsigned mode = choose_text_mode(encoder, call, items);
    put_unsigned(encoder, mode);
    if (mode != TEXT_OPERANDS) {
        put_characters(encoder, items, call->text_count, mode);
        return;
    }
    /* A text of no operands stands for the most recent register. */
    if (call->text_count > 1 || !is_register(items[0], BANK_R, encoder->state.history[BANK_R][0]))
        put_items(encoder, items, call->text_count);
    put_unsigned(encoder, 0);
}

static bool takes_first_registers(const PackedApi *api, const Value *arguments)
{
    for (unsigned i = 1; i < api->arguments; i++)
        if (!is_register(arguments[i], BANK_R, i - 1))
            return false;
    return api->draws;
}

static void put_results(Encoder *encoder, const PackedApi *api, const Value *values)
{
    put_unsigned(encoder, (uint32_t)values[AT_D].number);
    state_write(&encoder->state, (unsigned)values[AT_D].number, FULL_WIDTH);
    if (api->number == API_INKEY) {
        state_touch(&encoder->state, BANK_R, API_FIRST_ARGUMENT + 1);
        state_touch(&encoder->state, BANK_R, API_FIRST_ARGUMENT);
    }
    if (api->results > 1)
        put_unsigned(encoder, (uint32_t)values[AT_RESULT_POINTER].number);
    touch(encoder, values[AT_D]);
    touch(encoder, values[AT_RESULT_POINTER]);
}

void encode_api(Encoder *encoder, const Statement *call)
{
    const PackedApi *api = packed_api(call->number);
    if (call->is_implied) {
        state_after_api(&encoder->state, api);
        return;
    }
    const Value *values = values_of(encoder->script, call), *arguments = values + AT_ARGUMENTS;
    bool is_black =
        api->number == API_OPEN_WIN && equals_constant(arguments[0], 0) && equals_constant(arguments[1], 0);
    bool is_short = takes_first_registers(api, arguments);
    if (is_short || call->has_numbers || (api->number == API_OPEN_WIN && !is_black))
        put_opcode(encoder, CODE_PREFIX_4);
    put_opcode(encoder, CODE_API);
    put_small_signed(encoder, api->number);
    if (call->has_numbers)
        put_unsigned(encoder, 0);
    for (unsigned i = is_black ? WINDOW_SIZE_ARGUMENT : 0; i < (is_short ? 1 : api->arguments); i++)
        put_argument(encoder, API_FIRST_ARGUMENT + i, arguments[i], api_argument_width(api, i));

    if (api->has_text)
        put_text(encoder, call, arguments + api->arguments);
    if (call->has_numbers) {
        uint32_t first = AT_ARGUMENTS + api->arguments + call->text_count;
        put_unsigned(encoder, ARRAY_COUNTED);
        put_unsigned(encoder, call->count - first);
        put_items(encoder, values + first, call->count - first);
    }
    if (api->results > 0)
        put_results(encoder, api, values);
    state_after_api(&encoder->state, api);
}

void encode_plain_api(Encoder *encoder, const Statement *call)
{
    state_write(&encoder->state, API_FIRST_REGISTER, FULL_WIDTH);
    if (!encoder->script->for_upstream) {
        put_opcode(encoder, CODE_PLAIN_API);
        put_small_signed(encoder, call->number);
        return;
    }
    Value entry = register_value(BANK_P, REG_API);
    put_opcode(encoder, CODE_MOVE);
    put_plain_integer(encoder, constant_value(call->number), TABLE_GENERAL);
    put_unsigned(encoder, API_FIRST_REGISTER);
    state_touch(&encoder->state, BANK_R, API_FIRST_REGISTER);
    encode_address(encoder, register_value(BANK_P, REG_RETURN), 1);
    encode_pointer_copy(encoder, register_value(BANK_P, REG_SCRATCH), entry);
    encode_label(encoder, LABEL_GLOBAL);
}

void encode_pixels(Encoder *encoder, const Statement *pixels)
{
    const Value *size = values_of(encoder->script, pixels) + AT_ARGUMENTS + WINDOW_SIZE_ARGUMENT;
    int32_t width = size[0].number, height = size[1].number == 0 ? width : size[1].number;
    int32_t x = width, y = height == width ? 0 : height;
    for (const NamedWindow *named = named_windows; named < named_windows + NAMED_WINDOWS; named++) {
        if (named->width == width && named->height == height) {
            x = named->x; // NOLINT(bugprone-signed-char-misuse): a small number
            y = named->y; // NOLINT(bugprone-signed-char-misuse)
        }
    }
    put_opcode(encoder, pixels->by_column ? CODE_PIXELS_BY_COLUMN : CODE_PIXELS);
    put_plain_integer(encoder, constant_value(x), TABLE_GENERAL);
    put_plain_integer(encoder, constant_value(y), TABLE_GENERAL);
    state_after_api(&encoder->state, packed_api(API_OPEN_WIN));
    state_touch_pixel_registers(&encoder->state);
}
