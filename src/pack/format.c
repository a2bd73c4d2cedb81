/* format.c - the tables of packed code, and the histories that its operands refer to. */
#include "pack/format.h"

void state_start(PackState *state)
{
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++) {
        for (unsigned bank = 0; bank < BANK_COUNT; bank++)
            state->history[bank][reg] = (uint8_t)reg;
        state->widths[reg] = UNKNOWN_WIDTH;
        state->types[reg] = reg >= 1 && reg <= PRELOADED_BLOCKS ? INFERRED_TYPE : T_NONE;
    }
    for (unsigned i = 0; i < MULTIPLIER_COUNT; i++)
        state->multipliers[i] = 2 << i;
}

void state_touch(PackState *state, Bank bank, unsigned reg)
{
    uint8_t carried = (uint8_t)reg;
    uint8_t *place = state->history[bank];
    do {
        uint8_t displaced = *place;
        *place++ = carried;
        carried = displaced;
    } while (carried != reg);
}

void state_touch_multiplier(PackState *state, int32_t multiplier)
{
    unsigned place = 0;
    while (place < MULTIPLIER_COUNT - 1 && state->multipliers[place] != multiplier)
        place++;
    memmove(state->multipliers + 1, state->multipliers, place * sizeof multiplier);
    state->multipliers[0] = multiplier;
}

void state_touch_pixel_registers(PackState *state)
{
    static const uint8_t order[] = {PIXEL_MODE, PIXEL_NOT_FIRST, PIXEL_Y, PIXEL_X};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        state_touch(state, BANK_R, order[i]);
        state_write(state, order[i], FULL_WIDTH);
    }
}

/* Registers that are cheap to name by number get no place among the later entries. */
void state_recent_sources(const PackState *state, Bank bank, uint8_t recent[RECENT_COUNT])
{
    unsigned count = 0;
    for (unsigned place = 0; count < RECENT_COUNT; place++) {
        uint8_t reg = state->history[bank][place];
        bool is_shadowed = reg >= FIRST_RECENT_SOURCE && reg < FIRST_RECENT_SOURCE + RECENT_COUNT;
        if (place < SHORT_RECENT_COUNT ? reg != 0 : is_shadowed)
            recent[count++] = reg;
    }
}

/* In a table, these stand for the most recent register and the one before it, and all else for itself. */
enum { LAST = 0x100, LAST_BUT_ONE };

/* What each operand of one nibble means. */
static const struct {
    int16_t entries[7];
    uint8_t unfiltered; /* how many of the most recent registers it names, whichever they are */
} tables[] = {
    [TABLE_GENERAL] = {{0, 1, 2, 3, 4, LAST, -1}, 1},
    [TABLE_ADD] = {{LAST_BUT_ONE, 1, 2, 3, 4, LAST, -1}, 2},
    [TABLE_OR] = {{16, 1, 2, 8, 4, LAST, LAST_BUT_ONE}, 2},
    [TABLE_AND] = {{15, 1, 7, 3, 5, LAST, LAST_BUT_ONE}, 2},
    [TABLE_EXTEND] = {{16, 1, 2, 8, 4, 32, 64}, 0},
    [TABLE_SUB] = {{LAST, 1, 2, 3, 4, 5, LAST_BUT_ONE}, 2},
    [TABLE_MUL] = {{LAST, LAST_BUT_ONE, 7, 3, 6, 5, 10}, 2},
    [TABLE_MULTIPLIER] = {{-4, -3, -2, -1, 0, 1, -4095}, 0},
};

void state_recent_operands(const PackState *state, Table table, uint8_t *recent, unsigned count)
{
    unsigned found = 0;
    for (const uint8_t *reg = state->history[BANK_R]; found < count; reg++)
        if (found < tables[table].unfiltered || (*reg >= NUMBERED_OPERANDS && *reg != REG_SCRATCH))
            recent[found++] = *reg;
}

static Meaning constant(int32_t value)
{
    return (Meaning){MEANS_CONSTANT, value};
}

static Meaning two_nibble_meaning(int32_t payload)
{
    static const int16_t round_numbers[] = {32, 24, 64, 128, 256, 255, 127, 63, 31};
    if (payload < 0x20)
        return constant(payload < 0x17 ? payload : round_numbers[payload - 0x17]);
    if (payload < 0x30)
        return (Meaning){MEANS_REGISTER, payload - 0x20 < NUMBERED_OPERANDS ? payload - 0x20 : REG_SCRATCH};
    return payload < 0x38 ? (Meaning){MEANS_RECENT, payload - 0x30} : constant(payload - 0x40);
}

static Meaning three_nibble_meaning(int32_t payload)
{
    if (payload <= 0xF0)
        return constant(payload == 0xEF ? 0x200 : payload);
    if (payload < 0x100)
        return constant(payload < 0xF8 ? 0x400 << (payload - 0xF1) : 0xFFFF >> (payload - 0xF8));
    if (payload < 0x140)
        return (Meaning){MEANS_REGISTER, payload - 0x100};
    if (payload >= FIRST_STATED_WIDTH && payload <= 0x157)
        return (Meaning){MEANS_WIDTH, payload < 0x157 ? 1 << (payload - FIRST_STATED_WIDTH) : WIDTH_FOLLOWS};
    if (payload >= 0x160 && payload < 0x16F)
        return constant((int32_t)(0x20000U << (payload - 0x160)));
    return payload >= 0x170 ? constant(payload - 0x200) : (Meaning){MEANS_NOTHING, 0};
}

Meaning operand_meaning(Number number, Table table)
{
    int32_t value = number_signed(number);
    switch (number.bits) {
    case 3:
        value = tables[table].entries[number.payload];
        return value >= LAST ? (Meaning){MEANS_RECENT, value - LAST} : constant(value);
    case 6: return two_nibble_meaning((int32_t)number.payload);
    case 9: return three_nibble_meaning((int32_t)number.payload);
    case 12: return value >= -0x620 && value <= 0x7DE ? constant(value) : (Meaning){MEANS_NOTHING, 0};
    default: return constant(value);
    }
}

const AluCode alu_codes[ALU_CODES] = {
    {TABLE_OR, 0x28},  {TABLE_ADD, 0x29}, {TABLE_AND, 0x2A}, {TABLE_EXTEND, 0x2B},
    {TABLE_ADD, 0x38}, {TABLE_SUB, 0x39}, {TABLE_MUL, 0x3A}, {TABLE_GENERAL, 0x3B},
    {TABLE_SUB, 0x2C}, {TABLE_SUB, 0x2D}, {TABLE_MUL, 0x26}, {TABLE_MUL, 0x27},
};

const NamedWindow named_windows[NAMED_WINDOWS] = {
    {-1, -1, 320, 240},  {-1, 0, 640, 480}, {-1, 1, 800, 600}, {-1, 2, 1024, 768}, {-1, 3, 1280, 1024},
    {-1, 4, 1600, 1200}, {0, -1, 128, 128}, {0, 0, 256, 256},  {0, 1, 512, 512},   {0, 2, 1024, 1024},
};

const PackedApi *packed_api(int64_t number)
{
    // clang-format off
    static const PackedApi apis[] = {
        {API_PUT_STRING,  0, 0, .has_text = true, .forgets = 0xC1F},
        {API_DRAW_POINT,  4, 2, .draws = true,    .forgets = 0x01F},
        {API_DRAW_LINE,   6, 2, .draws = true,    .forgets = 0x07F},
        {API_RECT,        6, 2, .draws = true,    .forgets = 0x07F},
        {API_OVAL,        6, 2, .draws = true,    .forgets = 0x07F},
        {API_DRAW_STRING, 6, 2, .has_text = true, .forgets = 0xFFF},
        {API_SLEEP,       2, 2,                   .forgets = 0x007},
        {API_INKEY,       1, 0, .results = 1,     .leaves_whole = 7},
        {API_OPEN_WIN,    4, 2,                   .forgets = 0x01F},
        {API_RAND,        1, 1, .results = 1,     .leaves_whole = 1},
        {API_FILE_READ,   1, 0, .results = 2,     .leaves_whole = 1},
    };
    // clang-format on
    for (size_t i = 0; i < COUNT_OF(apis); i++)
        if (apis[i].number == number)
            return &apis[i];
    return NULL;
}

void state_after_api(PackState *state, const PackedApi *api)
{
    EACH_BIT (reg, api->forgets)
        state->widths[API_FIRST_REGISTER + reg] = UNKNOWN_WIDTH;
    EACH_BIT (reg, api->leaves_whole)
        state->widths[API_FIRST_REGISTER + reg] = FULL_WIDTH;
}
