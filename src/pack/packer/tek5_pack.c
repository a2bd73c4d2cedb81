/* tek5_pack.c - write container 02 in its z1 variant: a few lazy parses, then a search for update rules. */
#include "pack/packer/forms.h"
#include "pack/tek5.h"

enum {
    BYTE_PAIRS = 1 << 16,
    MAX_CHAIN = 32,
    MAX_TUNING_TOKENS = 1 << 17,
    MAX_RULE_PART = 12,
    Z1_SELECTOR = 1
};

typedef VEC(Tek5Token) Tokens;

typedef struct {
    OseBytes text;
    uint32_t *earlier; /* for each position, the last one with the same two bytes, counted from 1 */
    uint32_t recent[TEK5_RECENT];
    unsigned literal_bits; /* what a literal is guessed to cost */
} Parser;

typedef struct {
    Tek5Token token;
    int64_t gain; /* in bits, roughly */
} Choice;

static Parser parser_for(Arena *arena, OseBytes text)
{
    Parser parser = {
        .text = text, .earlier = ARENA_ARRAY(arena, uint32_t, text.size), .recent = {1, 2, 3, 4}};
    uint32_t *last = ARENA_ARRAY(arena, uint32_t, BYTE_PAIRS);
    for (uint32_t at = 0; at + 1 < text.size; at++) {
        uint32_t *slot = &last[text.data[at] << 8 | text.data[at + 1]];
        parser.earlier[at] = *slot;
        *slot = at + 1;
    }
    return parser;
}

static uint32_t match_length(const Parser *parser, uint32_t at, uint32_t distance)
{
    const uint8_t *text = parser->text.data;
    uint32_t length = 0;
    while (distance <= at && at + length < parser->text.size &&
           text[at + length] == text[at + length - distance])
        length++;
    return length;
}

static void consider(const Parser *parser, Choice *best, Tek5Token token, unsigned bits)
{
    if (token.length < TEK5_MIN_COPY)
        return;
    int64_t gain = (int64_t)token.length * parser->literal_bits - bits - highest_bit(token.length);
    if (gain > best->gain)
        *best = (Choice){token, gain};
}

static Choice choose(const Parser *parser, uint32_t at)
{
    enum { RECENT_BITS = 7, COPY_BITS = 10, LONG_ENOUGH = 256 };
    Choice best = {{TEK5_LITERAL, 1, parser->text.data[at]}, 0};
    for (uint32_t i = 0; i < TEK5_RECENT; i++)
        consider(parser, &best, (Tek5Token){TEK5_RECENT_COPY, match_length(parser, at, parser->recent[i]), i},
                 RECENT_BITS + i);
    uint32_t from = parser->earlier[at];
    for (unsigned tries = 0; from != 0 && tries < MAX_CHAIN && best.token.length < LONG_ENOUGH; tries++) {
        uint32_t distance = at + 1 - from;
        consider(parser, &best, (Tek5Token){TEK5_COPY, match_length(parser, at, distance), distance},
                 COPY_BITS + highest_bit(distance));
        from = parser->earlier[from - 1];
    }
    return best;
}

/* It is lazy: a copy waits for a better one that starts a byte later. */
static Tokens parse(Arena *arena, Parser parser)
{
    Tokens tokens = {0};
    for (uint32_t at = 0; at < parser.text.size; at += VEC_LAST(tokens).length) {
        Choice choice = choose(&parser, at);
        Tek5Token token = choice.token;
        if (token.length > 1 && choose(&parser, at + 1).gain > choice.gain)
            token = (Tek5Token){TEK5_LITERAL, 1, parser.text.data[at]};
        if (token.kind == TEK5_COPY)
            tek5_promote(parser.recent, TEK5_RECENT - 1, token.value);
        if (token.kind == TEK5_RECENT_COPY)
            tek5_promote(parser.recent, token.value, parser.recent[token.value]);
        VEC_PUSH(arena, tokens, token);
    }
    return tokens;
}

typedef struct {
    Arena *scratch, *arena;
    OseBytes text;
    ByteVec best;
    int64_t tokens_left;
} Compressor;

/* Keeps the file and returns true if it is the smallest so far. */
static bool try_coding(Compressor *compressor, const Tokens *tokens, const Tek5Rule *rules)
{
    ArenaMark mark = arena_mark(compressor->scratch);
    NibbleWriter header = {.arena = compressor->scratch};
    Number size = unsigned_number((uint32_t)compressor->text.size);
    write_raw(&header, BODY_TEK5, 2);
    /* The selector takes one nibble or two, so that the header ends with a byte. */
    write_number(&header, (Number){Z1_SELECTOR, number_nibbles(size) % 2 == 0 ? 6 : 3});
    write_number(&header, size);

    RangeCoder coder = range_encoder(compressor->scratch);
    Tek5 *tek5 = tek5_new(compressor->scratch, &coder, (Tek5Format){.variant = TEK5_Z1}, rules);
    uint32_t at = 0;
    VEC_EACH (const Tek5Token, token, *tokens) {
        Tek5Token coded = *token;
        tek5_code(tek5, compressor->text.data, at, &coded);
        at += token->length;
    }
    range_finish(&coder, &header.bytes, false);
    compressor->tokens_left -= tokens->count;

    bool is_best = compressor->best.count == 0 || header.bytes.count < compressor->best.count;
    if (is_best) {
        compressor->best.count = 0;
        bytes_append(compressor->arena, &compressor->best, header.bytes.items, header.bytes.count);
    }
    arena_rewind(compressor->scratch, mark);
    return is_best;
}

/* Gives *part, which is in one of the rules, its best value. */
static void tune(Compressor *compressor, const Tokens *tokens, const Tek5Rule *rules, uint8_t *part)
{
    for (uint8_t value = 1; value <= MAX_RULE_PART && compressor->tokens_left > 0; value++) {
        uint8_t was = *part;
        *part = value;
        bool is_sane = true;
        for (unsigned i = 0; i < TEK5_MODELS; i++)
            is_sane &= rules[i].precision + rules[i].rate < PROBABILITY_BITS;
        if (!is_sane || !try_coding(compressor, tokens, rules))
            *part = was;
    }
}

OseBytes tek5_pack(Task *task, Arena *arena, OseBytes body)
{
    if (body.size > MAX_UNPACKED_SIZE)
        return (OseBytes){0};
    Arena *scratch = &task->scratch;
    Parser parser = parser_for(scratch, body);
    Compressor compressor = {scratch, arena, body, .tokens_left = MAX_TUNING_TOKENS};
    Tek5Rule rules[TEK5_MODELS];
    for (unsigned i = 0; i < TEK5_MODELS; i++)
        rules[i] = TEK5_FIRST_RULE;
    Tokens best = {0};
    for (parser.literal_bits = 8; parser.literal_bits > 3 && compressor.tokens_left > 0;
         parser.literal_bits--) {
        Tokens tokens = parse(scratch, parser);
        best = try_coding(&compressor, &tokens, rules) ? tokens : best;
    }
    static const uint8_t tunable[] = {TEK5_LITERAL_MODEL, TEK5_TOKEN_MODEL, TEK5_DISTANCE_MODEL};
    for (size_t i = 0; i < COUNT_OF(tunable); i++) {
        tune(&compressor, &best, rules, &rules[tunable[i]].rate);
        tune(&compressor, &best, rules, &rules[tunable[i]].precision);
    }
    return (OseBytes){compressor.best.items, compressor.best.count};
}
