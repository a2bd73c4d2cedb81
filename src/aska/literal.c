/* literal.c - read numbers and quoted text. */
#include "aska/literal.h"

int32_t literal_number(Diagnostics *diagnostics, const Token *token)
{
    const char *text = token->text;
    bool is_hex = literal_is_hex(text, token->length);
    unsigned base = is_hex ? 16 : 10;
    uint32_t value = 0;
    for (uint32_t i = is_hex ? 2 : 0; i < token->length; i++) {
        if (text[i] == '_')
            continue;
        if (digit_value(text[i]) >= base) {
            report_error(diagnostics, token->at, "'%.*s' is not a decimal or hexadecimal integer",
                         token_quoted_length(token), text);
            return 0;
        }
        value = value * base + digit_value(text[i]);
    }
    return (int32_t)value;
}

bool literal_is_float(const Token *token)
{
    uint32_t at = 0;
    while (at < token->length && (digit_value(token->text[at]) < 10 || token->text[at] == '_'))
        at++;
    return at < token->length && strchr(".eE", token->text[at]) != NULL;
}

/* literal_number has already reported any bad digit. */
Exact literal_exact(Diagnostics *diagnostics, const Expr *number)
{
    const char *text = (const char *)number->bytes;
    bool is_hex = literal_is_hex(text, number->length);
    Exact value = {{0}};
    for (uint32_t i = is_hex ? 2 : 0; i < number->length; i++) {
        if (text[i] == '_')
            continue;
        uint64_t carry = digit_value(text[i]);
        for (unsigned limb = 0; limb < WIDE_LIMBS; limb++)
            value.limbs[limb] = multiply_limbs(value.limbs[limb], is_hex ? 16 : 10, 0, &carry);
        if (carry != 0) {
            report_error(diagnostics, number->at, "this number has more than %d bits", MAX_WIDTH);
            return exact_of(0);
        }
    }
    return value;
}

double literal_float(Diagnostics *diagnostics, const Expr *number)
{
    return float_spelt(diagnostics, number->at, (OseBytes){number->bytes, number->length});
}

typedef struct {
    Diagnostics *diagnostics;
    const Token *token;
    uint32_t index;
    bool is_integer;
} Unquoter;

static void skip_dot(Unquoter *reader)
{
    reader->index += reader->token->text[reader->index] == '.';
}

/* A dot may close the digits, so that the next character can be a digit too. */
static uint8_t read_hex_escape(Unquoter *reader)
{
    const char *text = reader->token->text;
    if (digit_value(text[reader->index]) > 15)
        report_error(reader->diagnostics, reader->token->at, "'\\x' needs hexadecimal digits");
    unsigned value = 0;
    while (digit_value(text[reader->index]) <= 15)
        value = value * 16 + digit_value(text[reader->index++]);
    skip_dot(reader);
    return (uint8_t)value;
}

/* C's \033. In single quotes, and with fewer digits, an escape has one digit as upstream's does. */
static bool read_octal_escape(Unquoter *reader, uint8_t *byte)
{
    const char *digits = reader->token->text + reader->index;
    if (reader->token->kind != TOKEN_STRING || digit_value(digits[0]) > 3 || digit_value(digits[1]) > 7 ||
        digit_value(digits[2]) > 7)
        return false;
    *byte = (uint8_t)(digit_value(digits[0]) << 6 | digit_value(digits[1]) << 3 | digit_value(digits[2]));
    reader->index += 3;
    return true;
}

/* Reads what follows a backslash. Returns false if it stands for no byte. */
static bool read_escape(Unquoter *reader, uint8_t *byte)
{
    static const char letters[] = "abfnrtv\\'\"";
    static const char meanings[] = "\a\b\f\n\r\t\v\\'\"";
    if (read_octal_escape(reader, byte))
        return true;
    char letter = reader->token->text[reader->index++];
    const char *known = memchr(letters, letter, sizeof letters - 1);
    if (known != NULL) {
        *byte = (uint8_t)meanings[known - letters];
    } else if (letter == 'x') {
        *byte = read_hex_escape(reader);
    } else if (letter >= '0' && letter <= '7') {
        *byte = (uint8_t)digit_value(letter);
        if (reader->is_integer)
            skip_dot(reader);
    } else {
        if (letter != '.')
            report_error(reader->diagnostics, reader->token->at,
                         "unknown escape '\\%c'; a backslash itself is '\\\\'",
                         letter >= ' ' && letter <= '~' ? letter : '?');
        return false;
    }
    return true;
}

static bool read_byte(Unquoter *reader, uint8_t *byte)
{
    const Token *token = reader->token;
    while (reader->index < token->length - 1) {
        *byte = (uint8_t)token->text[reader->index];
        if (!is_backslash(token->text, reader->index++, token->is_shift_jis) || read_escape(reader, byte))
            return true;
    }
    return false;
}

void literal_bytes(Diagnostics *diagnostics, const Token *token, ByteVec *bytes)
{
    Arena *arena = &diagnostics->task->scratch;
    Unquoter reader = {diagnostics, token, 1, false};
    VEC_RESERVE(arena, *bytes, bytes->count + token->length);
    for (uint8_t byte; read_byte(&reader, &byte);)
        VEC_PUSH(arena, *bytes, byte);
}

int32_t literal_characters(Diagnostics *diagnostics, const Token *token)
{
    Unquoter reader = {diagnostics, token, 1, true};
    uint32_t value = 0;
    for (uint8_t byte; read_byte(&reader, &byte);)
        value = value << 8 | byte;
    return (int32_t)value;
}
