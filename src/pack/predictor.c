/* predictor.c - contexts, bit histories and their weighing. FROZEN: see predictor.h. */
#include "pack/predictor.h"

enum {
    FIRST_SEEN_SIZE = 1 << 12,
    CORRECTION_BITS = 16,
    LEARNING_SHIFT = 3,
    MAX_LOG_ODDS = 12 * WEIGHT_UNIT - 1
};

Predictor *predictor_new(Arena *arena, const int8_t *weights)
{
    Predictor *predictor = ARENA_NEW(arena, Predictor);
    predictor->arena = arena;
    predictor->weights = weights;
    return predictor;
}

static uint32_t mix(uint32_t hash, uint32_t more)
{
    hash = (hash ^ hash >> 15) * 0x2C1B3C6DU + more + 1;
    return (hash ^ hash >> 12) * 0x297A2D39U;
}

static void begin_symbol(Predictor *predictor)
{
    uint32_t role = predictor->field.role, orders[REMEMBERED_SYMBOLS + 1] = {role};
    const uint32_t *symbols = predictor->symbols, *opcodes = predictor->opcodes;
    for (unsigned i = 0; i < REMEMBERED_SYMBOLS; i++)
        orders[i + 1] = mix(orders[i], symbols[i]);
    bool is_raw = predictor->field.symbol_bits != 0 && role != ROLE_END;
    uint32_t place = is_raw ? role : mix(mix(role, opcodes[0]), role <= ROLE_OPCODE ? 0 : predictor->place);
    const uint32_t contexts[CONTEXTS] = {
        role,
        place,
        orders[1],
        mix(place, is_raw ? symbols[1] : symbols[0]),
        mix(place, is_raw ? symbols[3] : opcodes[1]),
        mix(role, is_raw ? symbols[2] : predictor->last_in_role[role]),
        orders[2],
        mix(role, predictor->instruction),
        is_raw ? mix(orders[1], symbols[3]) : mix(mix(place, opcodes[1]), opcodes[2]),
        orders[3],
        orders[4],
        orders[6],
        orders[9],
        orders[REMEMBERED_SYMBOLS],
    };
    for (unsigned i = 0; i < CONTEXTS; i++)
        predictor->contexts[i] = mix(contexts[i], i);
    predictor->partial = 1;
    predictor->length = 0;
    predictor->wanted_length = predictor->field.symbol_bits != 0 ? predictor->field.symbol_bits : 4;
}

void predictor_begin_field(Predictor *predictor, Field field)
{
    predictor->field = field;
    predictor->length = predictor->wanted_length = 0;
}

static void end_symbol(Predictor *predictor)
{
    Role role = predictor->field.role;
    uint32_t symbol = predictor->partial, *opcodes = predictor->opcodes;
    if (role == ROLE_END)
        return;
    memmove(predictor->symbols + 1, predictor->symbols, (REMEMBERED_SYMBOLS - 1) * sizeof symbol);
    predictor->symbols[0] = predictor->last_in_role[role] = symbol;
    predictor->instruction = mix(role == ROLE_OPCODE ? 0 : predictor->instruction, symbol);
    predictor->place += predictor->field.symbol_bits == 0;
    if (role == ROLE_OPCODE) {
        memmove(opcodes + 1, opcodes, 2 * sizeof symbol);
        opcodes[0] = symbol;
        predictor->place = 0;
    } else if (role == ROLE_FUNCTION || (role == ROLE_ESCAPE && predictor->place == 1)) {
        opcodes[0] = mix(opcodes[0], symbol);
    }
}

/* An hh4 number says how long it is as it goes. Each long form's digits are one symbol with it. */
static unsigned number_length(uint32_t partial, unsigned length)
{
    unsigned last = partial & 0xF;
    if (length == 4)
        return last < NIBBLE_LONG || last == NIBBLE_PADDING ? 4 : last < 0xC ? 8 : last < 0xE ? 12 : 16;
    if (length == 8 && partial >> 4 == 0x17)
        return last < NIBBLE_LONG ? 8 + 4 * last : 12;
    return length == 12 && partial >> 4 == 0x178 && last <= MAX_LONG_NIBBLES ? 12 + 4 * last : length;
}

static uint32_t *find_seen(const Predictor *predictor, uint32_t key)
{
    for (uint32_t at = key / HISTORIES;; at++) {
        uint32_t *entry = &predictor->seen[at & (predictor->seen_size - 1)];
        if (*entry == 0 || *entry / HISTORIES == key / HISTORIES)
            return entry;
    }
}

static void make_room(Predictor *predictor)
{
    if (predictor->seen_count + CONTEXTS < predictor->seen_size / 3 * 2)
        return;
    const uint32_t *old = predictor->seen;
    uint32_t old_size = predictor->seen_size;
    predictor->seen_size = old_size == 0 ? FIRST_SEEN_SIZE : 4 * old_size;
    predictor->seen = ARENA_ARRAY(predictor->arena, uint32_t, predictor->seen_size);
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i] != 0)
            *find_seen(predictor, old[i]) = old[i];
}

/* A history is the last four bits after a leading 1. Its trend is none, or the last bit and whether that
 * was the only one, has never varied, or has. */
static unsigned trend_of(unsigned history)
{
    if (history < 4)
        return history == 1 ? 0 : history - 1;
    bool is_steady = (history & (history - 1)) == 0 || (history & (history + 1)) == 0;
    return (is_steady ? 3 : 5) + (history & 1);
}

static uint32_t probability_of(int32_t log_odds)
{
    static const uint16_t powers[WEIGHT_UNIT] = {4096, 4277, 4467, 4664, 4871, 5087, 5312, 5547,
                                                 5793, 6049, 6317, 6597, 6889, 7194, 7512, 7845};
    uint32_t size = narrower((uint32_t)(log_odds < 0 ? -log_odds : log_odds), MAX_LOG_ODDS);
    uint32_t unlikely =
        (65536U * powers[0]) / (powers[0] + ((uint32_t)powers[size % WEIGHT_UNIT] << size / WEIGHT_UNIT));
    return log_odds < 0 ? unlikely : 65536 - unlikely;
}

uint32_t predictor_guess(Predictor *predictor)
{
    if (predictor->length == predictor->wanted_length)
        begin_symbol(predictor);
    make_room(predictor);
    Role role = predictor->field.role;
    unsigned class = role == ROLE_TEXT ? 1 : role == ROLE_DATA ? 2 : 0, last_trend = 0;
    for (unsigned i = 0; i < CONTEXTS; i++) {
        uint32_t key = mix(predictor->contexts[i], predictor->partial);
        key ^= key >> 16;
        uint32_t *entry = predictor->histories[i] = find_seen(predictor, key);
        if (*entry == 0) {
            *entry = key / HISTORIES * HISTORIES + 1;
            predictor->seen_count++;
        }
        unsigned history = *entry % HISTORIES, trend = trend_of(history);
        unsigned first = (i * SYMBOL_CLASSES + class) * (HISTORIES + TRENDS * TRENDS);
        predictor->features[2 * i] = (uint16_t)(first + history);
        predictor->features[2 * i + 1] = (uint16_t)(first + HISTORIES + TRENDS * last_trend + trend);
        /* One program's tables say nothing about another's, so data gets a weight that is never learnt. */
        if (i < TRAINED_CONTEXTS)
            predictor->features[2 * CONTEXTS + i] =
                role == ROLE_DATA ? IDLE_WEIGHT : (uint16_t)(HISTORY_WEIGHTS + key % CONTEXT_WEIGHTS);
        last_trend = trend;
    }
    int64_t sum = 0;
    for (unsigned i = 0; i < MAX_FEATURES; i++)
        sum += (int64_t)predictor->weights[predictor->features[i]] * (1 << CORRECTION_BITS) +
               (i < 2 * CONTEXTS ? predictor->corrections[predictor->features[i]] : 0);
    return predictor->probability = probability_of((int32_t)(sum / (1 << CORRECTION_BITS)));
}

void predictor_learn(Predictor *predictor, unsigned bit)
{
    if (predictor->observe != NULL)
        predictor->observe(predictor->observer, predictor, bit);
    int32_t step = ((int32_t)(bit << 16) - (int32_t)predictor->probability) / (1 << LEARNING_SHIFT);
    for (unsigned i = 0; i < 2 * CONTEXTS; i++) {
        int32_t *correction = &predictor->corrections[predictor->features[i]];
        if (*correction / 2 + step / 2 < INT32_MAX / 4 && *correction / 2 + step / 2 > INT32_MIN / 4)
            *correction += step;
    }
    for (unsigned i = 0; i < CONTEXTS; i++) {
        uint32_t *entry = predictor->histories[i], history = 2 * (*entry % HISTORIES) + bit;
        *entry = *entry / HISTORIES * HISTORIES +
                 (history < HISTORIES ? history : history % (HISTORIES / 2) + HISTORIES / 2);
    }
    predictor->partial = (predictor->partial << 1 | bit) ^ (predictor->partial >> 31) * 0x9E3779B0U;
    if (++predictor->length < predictor->wanted_length)
        return;
    if (predictor->field.symbol_bits == 0)
        predictor->wanted_length = number_length(predictor->partial, predictor->length);
    if (predictor->length == predictor->wanted_length)
        end_symbol(predictor);
}
