/* lexer.c - names, numbers, quoted text and signs. */
#include "essen/lexer.h"

#include "front/numerals.h"

enum { FIRST_BUCKET_COUNT = 128 };

/* Names */

static const char keywords[][9] = {"if",   "else", "while",  "for",  "break", "continue",
                                   "goto", "func", "return", "true", "false"};

static void add_to_bucket(Words *words, Word *word)
{
    Word **bucket = &words->buckets[text_hash(word->text, strlen(word->text)) & (words->bucket_count - 1)];
    word->next = *bucket;
    *bucket = word;
}

Word *word_find(const Words *words, const char *text, size_t length)
{
    if (words->bucket_count == 0)
        return NULL;
    Word *word = words->buckets[text_hash(text, length) & (words->bucket_count - 1)];
    while (word != NULL && (strncmp(word->text, text, length) != 0 || word->text[length] != '\0'))
        word = word->next;
    return word;
}

static void add_buckets(Words *words)
{
    uint32_t count = words->bucket_count == 0 ? FIRST_BUCKET_COUNT : words->bucket_count * 4;
    words->buckets = ARENA_ARRAY(words->arena, Word *, count);
    words->bucket_count = count;
    VEC_EACH (Word *, word, words->all)
        add_to_bucket(words, *word);
}

Word *word_of(Words *words, const char *text, size_t length)
{
    Word *word = word_find(words, text, length);
    if (word != NULL)
        return word;
    if (words->all.count == words->bucket_count)
        add_buckets(words);
    word = ARENA_NEW(words->arena, Word);
    *word = (Word){arena_string(words->arena, text, length), .kind = TOKEN_NAME};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (strcmp(word->text, keywords[i]) == 0)
            word->kind = (uint8_t)(TOKEN_IF + i);
    }
    VEC_PUSH(words->arena, words->all, word);
    add_to_bucket(words, word);
    return word;
}

static bool is_digit(char character)
{
    return digit_value(character) < 10;
}

static bool is_in_name(char character)
{
    return is_digit(character) || character == '_' || ((unsigned)character | 0x20) - 'a' < 26;
}

static const char *past_name(const char *text)
{
    while (is_in_name(*text))
        text++;
    return text;
}

static _Noreturn void refuse(const Scanner *scanner, const Token *token, const char *fault)
{
    report_fatal(scanner->diagnostics, token->at, "'%.*s' %s",
                 token->length < LONGEST_QUOTED ? (int)token->length : LONGEST_QUOTED, token->text, fault);
}

static void read_name(const Scanner *scanner, Token *token)
{
    const char *text = token->text;
    token->length = (uint32_t)(past_name(text + 1) - text);
    bool is_register = token->length == strlen("$i00") && (text[1] == 'i' || text[1] == 'f') &&
                       is_digit(text[2]) && is_digit(text[3]) &&
                       digit_value(text[2]) * 10 + digit_value(text[3]) < HINTED_REGISTERS;
    if (text[0] == '$' && !is_register)
        refuse(scanner, token, "is not a register; they are $i00 to $i15 and $f00 to $f15");
    token->word = word_of(scanner->words, text, token->length);
    token->kind = token->word->kind;
}

/* Numbers */

static const char *past_digits(const char *text)
{
    while (is_digit(*text))
        text++;
    return text;
}

static const char *past_fraction_and_exponent(const char *text)
{
    if (text[0] == '.' && is_digit(text[1]))
        text = past_digits(text + 1);
    if ((text[0] | 0x20) != 'e')
        return text;
    const char *digits = text + 1 + (text[1] == '+' || text[1] == '-');
    return is_digit(*digits) ? past_digits(digits) : text;
}

static void read_integer(const Scanner *scanner, Token *token)
{
    int letter = token->length > 2 && token->text[0] == '0' ? token->text[1] | 0x20 : 0;
    unsigned base = letter == 'x' ? 16 : letter == 'b' ? 2 : 10;
    uint64_t most = base == 10 ? (uint64_t)INT64_MAX + 1 : UINT64_MAX, value = 0;
    for (uint32_t i = base == 10 ? 0 : 2; i < token->length; i++) {
        unsigned digit = digit_value(token->text[i]);
        if (digit >= base)
            refuse(scanner, token, "is not a number");
        if (value > (most - digit) / base)
            refuse(scanner, token, "does not fit in 64 bits");
        value = value * base + digit;
    }
    token->kind = TOKEN_INTEGER;
    token->integer = (int64_t)value;
    token->needs_minus = base == 10 && value == most;
}

static void read_number(const Scanner *scanner, Token *token)
{
    const char *whole = past_digits(token->text), *end = past_fraction_and_exponent(whole);
    const char *last = past_name(end);
    token->length = (uint32_t)(last - token->text) + (*last == '.');
    if (*last == '.')
        refuse(scanner, token, "is not a number; a float has digits on both sides of its one point");
    if (end == whole || end != last) {
        read_integer(scanner, token);
        return;
    }
    token->kind = TOKEN_FLOAT;
    token->real =
        float_spelt(scanner->diagnostics, token->at, (OseBytes){(const uint8_t *)token->text, token->length});
    diagnostics_settle(scanner->diagnostics);
}

/* Quoted text */

/* Reads what follows a backslash. */
static uint8_t read_escape(const Scanner *scanner, Token *token)
{
    static const char letters[] = "ntr\\\"'", meanings[] = "\n\t\r\\\"'";
    const char *text = token->text + token->length;
    const char *known = memchr(letters, text[0], sizeof letters - 1);
    if (known != NULL) {
        token->length++;
        return (uint8_t)meanings[known - letters];
    }
    if (text[0] != 'x' || digit_value(text[1]) > 15 || digit_value(text[2]) > 15)
        report_fatal(scanner->diagnostics, token->at + token->length - 1,
                     "unknown escape; the escapes are \\n \\t \\r \\\\ \\\" \\' and \\x with two digits");
    token->length += 3;
    return (uint8_t)(digit_value(text[1]) * 16 + digit_value(text[2]));
}

static void read_quoted(const Scanner *scanner, Token *token)
{
    ByteVec bytes = {0};
    char quote = token->text[0];
    for (token->length = 1; token->text[token->length] != quote;) {
        char character = token->text[token->length];
        if (character == '\n' || scanner->offset + token->length == scanner->file->size)
            report_fatal(scanner->diagnostics, token->at, "this %c is not closed on its line", quote);
        token->length++;
        uint8_t byte = character == '\\' ? read_escape(scanner, token) : (uint8_t)character;
        VEC_PUSH(scanner->words->arena, bytes, byte);
    }
    token->length++;
    if (quote == '"') {
        token->kind = TOKEN_STRING;
        token->bytes = (OseBytes){bytes.items, bytes.count};
        return;
    }
    if (bytes.count != 1)
        report_fatal(scanner->diagnostics, token->at, "single quotes hold one byte; a string needs \" \"");
    token->kind = TOKEN_INTEGER;
    token->integer = bytes.items[0];
}

/* Signs */

/* A sign comes before any that it starts with. */
static const struct {
    char text[4];
    uint8_t kind;
    uint8_t op;
} signs[] = {
    {"==", TOKEN_OPERATOR, OP_CMPE},  {"=", TOKEN_ASSIGN, OP_NOP},    {"!=", TOKEN_OPERATOR, OP_CMPNE},
    {"++", TOKEN_STEP, OP_ADD},       {"+=", TOKEN_ASSIGN, OP_ADD},   {"+", TOKEN_OPERATOR, OP_ADD},
    {"--", TOKEN_STEP, OP_SUB},       {"-=", TOKEN_ASSIGN, OP_SUB},   {"-", TOKEN_OPERATOR, OP_SUB},
    {"*=", TOKEN_ASSIGN, OP_MUL},     {"*", TOKEN_OPERATOR, OP_MUL},  {"/=", TOKEN_ASSIGN, OP_DIV},
    {"/", TOKEN_OPERATOR, OP_DIV},    {"%=", TOKEN_ASSIGN, OP_MOD},   {"%", TOKEN_OPERATOR, OP_MOD},
    {"<<=", TOKEN_ASSIGN, OP_SHL},    {"<<", TOKEN_OPERATOR, OP_SHL}, {"<=", TOKEN_OPERATOR, OP_CMPLE},
    {"<", TOKEN_OPERATOR, OP_CMPL},   {">>=", TOKEN_ASSIGN, OP_SAR},  {">>", TOKEN_OPERATOR, OP_SAR},
    {">=", TOKEN_OPERATOR, OP_CMPGE}, {">", TOKEN_OPERATOR, OP_CMPG}, {"&&", TOKEN_LOGICAL, OP_AND},
    {"&=", TOKEN_ASSIGN, OP_AND},     {"&", TOKEN_OPERATOR, OP_AND},  {"||", TOKEN_LOGICAL, OP_OR},
    {"|=", TOKEN_ASSIGN, OP_OR},      {"|", TOKEN_OPERATOR, OP_OR},   {"^=", TOKEN_ASSIGN, OP_XOR},
    {"^", TOKEN_OPERATOR, OP_XOR},    {":==", TOKEN_BIND, OP_NOP},
};

static void read_sign(const Scanner *scanner, Token *token)
{
    static const char marks[] = "(){}[],;?:!~#";
    char first = token->text[0];
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (signs[i].text[0] == first && strncmp(token->text, signs[i].text, strlen(signs[i].text)) == 0) {
            token->kind = signs[i].kind;
            token->op = signs[i].op;
            token->length = (uint32_t)strlen(signs[i].text);
            return;
        }
    }
    token->kind = TOKEN_MARK;
    token->length = 1;
    if (memchr(marks, first, sizeof marks - 1) != NULL)
        return;
    if (first == '.' && is_digit(token->text[1]))
        refuse(scanner, token, "needs a digit before it, as in 0.5");
    if (first > ' ' && first <= '~')
        refuse(scanner, token, "has no meaning in Essen");
    report_fatal(scanner->diagnostics, token->at, "the byte 0x%02X can only be in a string or a comment",
                 (uint8_t)first);
}

/* Blanks */

const char *past_comment_end(const char *at, const char *end)
{
    for (; end - at >= 2; at++) {
        if (at[0] == '*' && at[1] == '/')
            return at + 2;
    }
    return NULL;
}

const char *past_comment(const char *at, const char *end)
{
    if (end - at < 2 || at[0] != '/' || (at[1] != '/' && at[1] != '*'))
        return at;
    if (at[1] == '/') {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        return newline != NULL ? newline : end;
    }
    return past_comment_end(at + 2, end);
}

bool is_blank(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

/* Returns whether it passed the end of a line. */
static bool skip_blanks(Scanner *scanner)
{
    const SourceFile *file = scanner->file;
    const char *start = file->text + scanner->offset;
    for (const char *at = start;;) {
        scanner->offset = (uint32_t)(at - file->text);
        const char *next = is_blank(*at) ? at + 1 : past_comment(at, file->text + file->size);
        if (next == NULL)
            report_fatal(scanner->diagnostics, file->start + scanner->offset, "this comment is not closed");
        if (next == at)
            return memchr(start, '\n', (size_t)(at - start)) != NULL;
        at = next;
    }
}

Token next_token(Scanner *scanner)
{
    const SourceFile *file = scanner->file;
    Position after_last = file->start + scanner->offset;
    Token token = {.starts_line = skip_blanks(scanner)};
    token.at = file->start + scanner->offset;
    token.text = file->text + scanner->offset;
    char first = token.text[0];
    if (scanner->offset == file->size)
        token.at = after_last;
    else if (is_digit(first))
        read_number(scanner, &token);
    else if (is_in_name(first) || first == '$')
        read_name(scanner, &token);
    else if (first == '"' || first == '\'')
        read_quoted(scanner, &token);
    else
        read_sign(scanner, &token);
    scanner->offset += token.length;
    return token;
}
