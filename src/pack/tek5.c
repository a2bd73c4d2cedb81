/* tek5.c - the grammar of container 02 in its three variants, and its decoder.
 *
 * Every coding function takes the value that an encoder wants and returns the value that was coded. */
#include "pack/tek5.h"

#include "pack/unpack.h"

enum { STATES = 12, FIRST_COPY_STATE = 7, POSITIONS = 16, LITERAL_NODES = 3 * 256 };
enum { LONG_LIFE = 16384, SHORT_LIFE = 8192, BAD_PRECISION = 15, SURE = 0xFFFF, EVEN = 0x8000 };
enum { MID_LENGTH = 10, HIGH_LENGTH = 18, PLAIN_HIGH_LENGTHS = 248, EXTENDED_LENGTH = 265 };
enum { PLAIN_SLOTS = 4, ALIGNED_SLOT = 14 };

/* The models, as z2 numbers them. */
enum {
    SAME_MODEL = 1,
    RULE_MODEL = 2,
    LIFE_MODEL = 3,
    IS_LITERAL_MODEL = 8,
    MATCHED_LITERAL_MODEL = 10,
    LENGTH_SELECT_MODEL = 11,
    SHORT_LENGTH_MODEL = 12,
    HIGH_LENGTH_MODEL = 14,
    LENGTH_EXTENSION_MODEL = 15,
    SLOT_MODEL = 16,
    DISTANCE_LOW_MODEL = 18,
    ALIGN_MODEL = 20,
    RECENT_MODEL = 21,
    FOURTH_RECENT_MODEL = 22
};

/* The flags of z2. Each SPLITS_ gives some of a model's bits to the next model. */
enum {
    LITERAL_MODEL_BITS = 0x03, /* the logarithm of how many models a plain literal's bits are shared among */
    SPLITS_IS_LITERAL = 0x04,
    SPLITS_SHORT_LENGTH = 0x08,
    SPLITS_SLOT = 0x10,
    SPLITS_DISTANCE_LOW = 0x20,
    KEEPS_LIFE_SURELY = 0x40
};

typedef uint16_t Probability;

typedef struct {
    Probability select[2], low[POSITIONS][8], mid[POSITIONS][8], high[256];
} LengthSet;

typedef struct {
    Probability is_literal[POSITIONS][STATES], is_long[POSITIONS][STATES];
    Probability is_new[STATES], is_recent[TEK5_RECENT - 1][STATES], fourth_recent;
    LengthSet lengths[2];
    Probability length_extension[6][32], slot[4][64], distance_low[ALIGNED_SLOT][32], align[64];
    Probability keep_life, same[TEK5_MODELS][2], precision[16], rate[16];
} Probabilities;

typedef struct {
    Tek5Rule rule;
    uint8_t was_same;
    uint32_t mask, lowest, highest;
    uint32_t life, counter; /* a life of 0 never ends */
} Model;

struct Tek5 {
    RangeCoder *coder;
    Tek5Format format;
    const Tek5Rule *wanted;
    bool damaged;
    unsigned state; /* sums up the kinds of the latest tokens, as in LZMA */
    uint32_t recent[TEK5_RECENT];
    Model models[TEK5_MODELS];
    Probability *literals;
    union {
        Probabilities of;
        Probability all[sizeof(Probabilities) / sizeof(Probability)];
    };
};

static void set_rule(Model *model, Tek5Rule rule)
{
    uint32_t step = 1U << (rule.rate + rule.precision);
    model->rule = rule;
    model->mask = SURE >> rule.precision << rule.precision;
    model->lowest = (step - 1) & model->mask;
    model->highest = ((0 - step) | 1U << rule.precision) & model->mask;
}

static void start_changing_models(Tek5 *tek5)
{
    Model *models = tek5->models;
    for (unsigned i = LIFE_MODEL + 1; i < TEK5_MODELS; i++) {
        models[i].life = i < TEK5_LITERAL_MODEL ? LONG_LIFE : SHORT_LIFE;
        models[i].counter = 1;
    }
    set_rule(&models[SAME_MODEL], (Tek5Rule){5, 3});
    set_rule(&models[RULE_MODEL], (Tek5Rule){9, 2});
    set_rule(&models[FOURTH_RECENT_MODEL], (Tek5Rule){0, 1});
    tek5->of.fourth_recent = SURE;
    if (tek5->format.variant == TEK5_Z1)
        models[FOURTH_RECENT_MODEL].life = 0;
    if (tek5->format.variant == TEK5_Z1 || (tek5->format.flags & KEEPS_LIFE_SURELY)) {
        set_rule(&models[LIFE_MODEL], (Tek5Rule){0, 1});
        tek5->of.keep_life = SURE;
    }
}

Tek5 *tek5_new(Arena *arena, RangeCoder *coder, Tek5Format format, const Tek5Rule *wanted)
{
    Tek5 *tek5 = ARENA_NEW(arena, Tek5);
    *tek5 = (Tek5){.coder = coder, .format = format, .wanted = wanted, .recent = {1, 2, 3, 4}};
    size_t literals = (size_t)LITERAL_NODES << (format.literal_context_bits + format.literal_position_bits);
    tek5->literals = ARENA_ARRAY(arena, Probability, literals);
    for (size_t i = 0; i < literals; i++)
        tek5->literals[i] = EVEN;
    for (size_t i = 0; i < COUNT_OF(tek5->all); i++)
        tek5->all[i] = EVEN;
    for (unsigned i = 0; i < TEK5_MODELS; i++)
        set_rule(&tek5->models[i], TEK5_FIRST_RULE);
    if (format.variant != TEK5_STK)
        start_changing_models(tek5);
    return tek5;
}

static void renew(Tek5 *tek5, unsigned index);

static unsigned code_bit(Tek5 *tek5, Probability *probability, unsigned index, unsigned bit)
{
    enum { STK_RANGE_MASK = ~0x7FF };
    Model *model = &tek5->models[index];
    bool is_stk = tek5->format.variant == TEK5_STK;
    uint32_t p = *probability;
    if (model->life != 0) {
        if (--model->counter == 0)
            renew(tek5, index);
        p = p < model->lowest ? model->lowest : p > model->highest ? model->highest : p & model->mask;
    }
    bit = range_bit(tek5->coder, p, is_stk ? (uint32_t)STK_RANGE_MASK : UINT32_MAX, bit);
    if (tek5->coder->range == 0) {
        tek5->damaged = true;
        tek5->coder->range = UINT32_MAX;
    }
    p = bit ? p + ((0x10000 - p) >> model->rule.rate & model->mask)
            : p - (p >> model->rule.rate & model->mask);
    *probability = (Probability)p;
    return bit;
}

/* A choice between two kinds of thing, which stk codes the other way round. */
static bool code_flag(Tek5 *tek5, Probability *probability, unsigned model, bool flag)
{
    bool inverts = tek5->format.variant == TEK5_STK;
    return code_bit(tek5, probability, model, flag != inverts) != inverts;
}

static uint32_t code_tree(Tek5 *tek5, Probability *tree, unsigned bits, unsigned model, uint32_t value)
{
    uint32_t node = 1;
    for (unsigned i = bits; i-- > 0;)
        node = 2 * node + code_bit(tek5, &tree[node], model, value >> i & 1);
    return node - (1U << bits);
}

static uint32_t reversed(uint32_t value, unsigned bits)
{
    uint32_t result = 0;
    for (unsigned i = 0; i < bits; i++)
        result = 2 * result + (value >> i & 1);
    return result;
}

static uint32_t code_reversed(Tek5 *tek5, Probability *tree, unsigned bits, unsigned model, uint32_t value)
{
    return reversed(code_tree(tek5, tree, bits, model, reversed(value, bits)), bits);
}

static uint32_t code_direct(Tek5 *tek5, unsigned bits, uint32_t value)
{
    uint32_t result = 0;
    while (bits-- > 0) {
        uint32_t half = range_ready(tek5->coder) / 2;
        result = 2 * result + range_split(tek5->coder, half, half, value >> bits & 1);
    }
    return result;
}

/* At the end of a model's life the stream may give it a new rule. */
static void renew(Tek5 *tek5, unsigned index)
{
    Model *model = &tek5->models[index];
    Tek5Rule rule = tek5->wanted != NULL ? tek5->wanted[index] : model->rule;
    bool same = rule.precision == model->rule.precision && rule.rate == model->rule.rate;
    model->counter = model->life;
    if (!code_bit(tek5, &tek5->of.keep_life, LIFE_MODEL, 1))
        tek5->damaged = true;
    model->was_same = (uint8_t)code_bit(tek5, &tek5->of.same[index][model->was_same], SAME_MODEL, same);
    if (model->was_same)
        return;
    rule.precision = (uint8_t)code_tree(tek5, tek5->of.precision, 4, RULE_MODEL, rule.precision);
    rule.rate = (uint8_t)((code_tree(tek5, tek5->of.rate, 4, RULE_MODEL, rule.rate) + 15) % 16 + 1);
    tek5->damaged |= rule.precision == BAD_PRECISION;
    set_rule(model, rule);
}

/* The model that z2 numbers `model`, or the next one if the header has `flag`. */
static unsigned model_for(const Tek5 *tek5, unsigned model, unsigned flag)
{
    if (tek5->format.variant == TEK5_Z2)
        return model + ((tek5->format.flags & flag) != 0);
    return model == DISTANCE_LOW_MODEL || model == ALIGN_MODEL ? TEK5_DISTANCE_MODEL : TEK5_TOKEN_MODEL;
}

static uint32_t code_literal(Tek5 *tek5, const uint8_t *text, uint32_t position, uint32_t value)
{
    const Tek5Format *format = &tek5->format;
    unsigned context = position == 0 ? 0 : text[position - 1] >> (8 - format->literal_context_bits);
    context += (position & ((1U << format->literal_position_bits) - 1)) << format->literal_context_bits;
    Probability *tree = tek5->literals + (size_t)context * LITERAL_NODES;
    bool matches = tek5->state >= FIRST_COPY_STATE;
    unsigned match = matches ? text[position - tek5->recent[0]] : 0;
    unsigned node = 1;
    for (unsigned i = 0; i < 8; i++) {
        unsigned bit = value >> (7 - i) & 1, expected = match >> (7 - i) & 1;
        if (matches)
            bit = code_bit(tek5, &tree[256 + 2 * node + expected], model_for(tek5, MATCHED_LITERAL_MODEL, 0),
                           bit);
        else
            bit = code_bit(tek5, &tree[node],
                           TEK5_LITERAL_MODEL + (i >> (3 - (format->flags & LITERAL_MODEL_BITS))), bit);
        matches = matches && bit == expected;
        node = 2 * node + bit;
    }
    return node - 256;
}

static uint32_t code_high_length(Tek5 *tek5, LengthSet *set, uint32_t length)
{
    unsigned bits = highest_bit((length - EXTENDED_LENGTH) | 1), size = highest_bit(bits + 1);
    bool is_plain = length <= HIGH_LENGTH + PLAIN_HIGH_LENGTHS;
    uint32_t high = is_plain ? length - HIGH_LENGTH : PLAIN_HIGH_LENGTHS + size;
    high = code_tree(tek5, set->high, 8, model_for(tek5, HIGH_LENGTH_MODEL, 0), high);
    if (high <= PLAIN_HIGH_LENGTHS)
        return HIGH_LENGTH + high;

    size = high - PLAIN_HIGH_LENGTHS;
    if (size < COUNT_OF(tek5->of.length_extension) && tek5->format.variant != TEK5_STK)
        bits = code_tree(tek5, tek5->of.length_extension[size], size,
                         model_for(tek5, LENGTH_EXTENSION_MODEL, 0), bits + 1);
    else
        bits = code_direct(tek5, size, bits + 1);
    bits += (1U << size) - 1;
    if (bits > 30) {
        tek5->damaged = true;
        return 0;
    }
    return EXTENDED_LENGTH + (1U << bits) + code_direct(tek5, bits, length - EXTENDED_LENGTH);
}

static uint32_t code_length(Tek5 *tek5, LengthSet *set, unsigned place, uint32_t length)
{
    unsigned selector = model_for(tek5, LENGTH_SELECT_MODEL, 0);
    if (code_flag(tek5, &set->select[0], selector, length < MID_LENGTH))
        return TEK5_MIN_COPY + code_tree(tek5, set->low[place], 3, model_for(tek5, SHORT_LENGTH_MODEL, 0),
                                         length - TEK5_MIN_COPY);
    if (code_flag(tek5, &set->select[1], selector, length < HIGH_LENGTH))
        return MID_LENGTH + code_tree(tek5, set->mid[place], 3,
                                      model_for(tek5, SHORT_LENGTH_MODEL, SPLITS_SHORT_LENGTH),
                                      length - MID_LENGTH);
    return code_high_length(tek5, set, length);
}

/* `offset` is the distance less one. */
static uint32_t code_offset(Tek5 *tek5, uint32_t length, uint32_t offset)
{
    unsigned top = highest_bit(offset | 1);
    unsigned slot = offset < PLAIN_SLOTS ? offset : 2 * top + (offset >> (top - 1) & 1);
    slot = code_tree(tek5, tek5->of.slot[narrower(length - TEK5_MIN_COPY, 3)], 6,
                     model_for(tek5, SLOT_MODEL, length >= 5 ? SPLITS_SLOT : 0), slot);
    if (slot < PLAIN_SLOTS)
        return slot;
    unsigned bits = slot / 2 - 1;
    uint32_t base = (2 + (slot & 1)) << bits;
    if (slot < ALIGNED_SLOT)
        return base + code_reversed(tek5, tek5->of.distance_low[slot], bits,
                                    model_for(tek5, DISTANCE_LOW_MODEL, bits >= 4 ? SPLITS_DISTANCE_LOW : 0),
                                    offset);
    unsigned aligned = tek5->format.variant == TEK5_STK ? 4 : 6;
    base += code_direct(tek5, bits - aligned, offset >> aligned) << aligned;
    return base + code_reversed(tek5, tek5->of.align, aligned, model_for(tek5, ALIGN_MODEL, 0), offset);
}

static void code_recent_copy(Tek5 *tek5, unsigned place, Tek5Token *token)
{
    unsigned model = model_for(tek5, RECENT_MODEL, 0), state = tek5->state, index = 0;
    while (index < TEK5_RECENT - 1 &&
           !code_flag(tek5, &tek5->of.is_recent[index][state], model, token->value == index))
        index++;
    if (index == TEK5_RECENT - 1 && tek5->format.variant != TEK5_STK &&
        !code_bit(tek5, &tek5->of.fourth_recent, FOURTH_RECENT_MODEL, 1))
        tek5->damaged = true;
    bool is_long = index > 0 || code_bit(tek5, &tek5->of.is_long[place][state], model, token->length > 1);
    uint32_t length = is_long ? code_length(tek5, &tek5->of.lengths[1], place, token->length) : 1;
    *token = (Tek5Token){TEK5_RECENT_COPY, length, index};
    tek5_promote(tek5->recent, index, tek5->recent[index]);
    tek5->state = state >= FIRST_COPY_STATE ? 11 : is_long ? 8 : 9;
}

uint32_t tek5_code(Tek5 *tek5, const uint8_t *text, uint32_t position, Tek5Token *token)
{
    static const uint8_t after_literal[STATES] = {0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5};
    unsigned place = position & ((1U << tek5->format.position_bits) - 1), state = tek5->state;
    if (code_flag(tek5, &tek5->of.is_literal[place][state],
                  model_for(tek5, IS_LITERAL_MODEL, state > 0 ? SPLITS_IS_LITERAL : 0),
                  token->kind == TEK5_LITERAL)) {
        *token = (Tek5Token){TEK5_LITERAL, 1, code_literal(tek5, text, position, token->value)};
        tek5->state = after_literal[state];
        return !tek5->damaged;
    }
    if (code_flag(tek5, &tek5->of.is_new[state], model_for(tek5, RECENT_MODEL, 0),
                  token->kind == TEK5_COPY)) {
        uint32_t length = code_length(tek5, &tek5->of.lengths[0], place, token->length);
        *token = (Tek5Token){TEK5_COPY, length, code_offset(tek5, length, token->value - 1) + 1};
        tek5_promote(tek5->recent, TEK5_RECENT - 1, token->value);
        tek5->state = state >= FIRST_COPY_STATE ? 10 : 7;
    } else {
        code_recent_copy(tek5, place, token);
    }
    return tek5->damaged || tek5->recent[0] > position ? 0 : tek5->recent[0];
}

/* Reads what follows the two numbers of the header, from an even nibble. */
static Tek5Format read_format(const Unpacker *unpacker, NibbleReader *header, uint32_t selector)
{
    static const uint8_t implied[] = {0, 0x15, 0x19, 0x21};
    size_t origin = SIGNATURE_SIZE + header->at / 2;
    if (selector >= COUNT_OF(implied))
        unpack_refuse(unpacker, SIGNATURE_SIZE + 1, "unknown tek5 selector %lu", (unsigned long)selector);
    unsigned byte = selector == 0 ? (unsigned)read_raw(header, 2) : implied[selector];
    unsigned variant = (byte & 0xF) / 4;
    if (byte % 4 != 1 || variant > TEK5_Z2 || byte > 0x21)
        unpack_refuse(unpacker, origin, "unknown tek5 format %02X", byte);
    unsigned properties = byte < 0x10 ? (unsigned)read_raw(header, 2) : byte == 0x11 ? 0x5D : 0;
    unsigned middle = properties % 45 / 9, high = properties / 45;
    Tek5Format format = {variant, properties % 9, variant == TEK5_STK ? middle : high,
                         variant == TEK5_STK ? high : middle, 0};
    if (variant == TEK5_Z2)
        format.flags = (unsigned)read_raw(header, 2);
    if (1U << format.position_bits > POSITIONS)
        unpack_refuse(unpacker, origin, "unknown tek5 properties %02X", properties);
    return format;
}

OseBytes tek5_unpack_stream(Unpacker *unpacker, NibbleReader header, uint32_t selector, uint64_t claimed_size)
{
    Arena *arena = &unpacker->task->scratch;
    OseBytes body = {header.bytes, header.count / 2};
    if (header.too_long || nibbles_overran(&header))
        unpack_refuse(unpacker, SIGNATURE_SIZE + 1, "a damaged tek5 header");
    unpack_check_size(unpacker, SIGNATURE_SIZE + 1, claimed_size);
    uint32_t size = (uint32_t)claimed_size;
    header.at -= header.at % 2;
    Tek5Format format = read_format(unpacker, &header, selector);

    RangeCoder coder = range_decoder(body, header.at / 2);
    Tek5 *tek5 = tek5_new(arena, &coder, format, NULL);
    uint8_t *text = ARENA_ARRAY(arena, uint8_t, size);
    for (uint32_t position = 0; position < size;) {
        Tek5Token token = {0};
        uint32_t distance = tek5_code(tek5, text, position, &token);
        if (distance == 0)
            unpack_refuse(unpacker, SIGNATURE_SIZE + (coder.at < body.size ? coder.at : body.size),
                          "a damaged tek5 container");
        for (uint32_t end = position + narrower(token.length, size - position); position < end; position++)
            text[position] = token.kind == TEK5_LITERAL ? (uint8_t)token.value : text[position - distance];
    }
    return (OseBytes){text, size};
}

OseBytes tek5_unpack(Unpacker *unpacker, OseBytes body)
{
    NibbleReader header = {.bytes = body.data, .count = 2 * body.size, .at = 2};
    uint32_t selector = read_number(&header).payload;
    uint32_t size = read_number(&header).payload;
    return tek5_unpack_stream(unpacker, header, selector, size);
}
