/* lexer.c - cut source text into tokens. Only an unclosed comment is an error here: any other mistake may
 * be in text that the preprocessor skips, so it becomes a token for the parser to refuse. */
#include "aska/lexer.h"

enum { DOS_END_OF_FILE = 0x1A };

#define AS_BINARY(name, precedence, op) [TOKEN_##name] = {precedence, op},
#define AS_ASSIGNING(name, precedence, op) [TOKEN_##name##_ASSIGN] = {0, op},
static const struct {
    uint8_t precedence;
    uint8_t op;
} operators[TOKEN_END + 1] = {BINARY_TOKENS(AS_BINARY) ARITHMETIC_TOKENS(AS_ASSIGNING)};

unsigned token_precedence(TokenKind kind)
{
    return operators[kind].precedence;
}

Op token_operation(TokenKind kind)
{
    return operators[kind].op;
}

static bool can_lead_shift_jis(char character)
{
    unsigned byte = (uint8_t)character;
    return (byte >= 0x81 && byte <= 0x9F) || (byte >= 0xE0 && byte <= 0xFC);
}

/* A byte that cannot lead ends a character, so the bytes after the last such one pair up. */
bool is_backslash(const char *text, size_t index, bool is_shift_jis)
{
    if (text[index] != '\\')
        return false;
    size_t start = index;
    while (is_shift_jis && start > 0 && can_lead_shift_jis(text[start - 1]))
        start--;
    return (index - start) % 2 == 0;
}

/* The length of the backslash, blanks and newline at this offset, or 0. */
static uint32_t splice_length(const SourceFile *file, uint32_t offset)
{
    if (!is_backslash(file->text, offset, !file->is_utf8))
        return 0;
    uint32_t length = 1 + (uint32_t)strspn(file->text + offset + 1, " \t\r");
    return file->text[offset + length] == '\n' ? length + 1 : 0;
}

static void join_lines(Lexer *lexer, Arena *arena)
{
    const SourceFile *file = lexer->file;
    ByteVec joined = {0};
    uint32_t copied = 0;
    for (const char *at = file->text; (at = memchr(at, '\\', (size_t)(lexer->end - at))) != NULL; at++) {
        uint32_t offset = (uint32_t)(at - file->text);
        uint32_t length = splice_length(file, offset);
        if (length == 0)
            continue;
        VEC_RESERVE(arena, joined, file->size + 1);
        bytes_append(arena, &joined, file->text + copied, offset - copied);
        copied = offset + length;
        VEC_PUSH(arena, lexer->splices, (Splice){joined.count, copied - joined.count});
    }
    if (copied == 0)
        return;
    bytes_append(arena, &joined, file->text + copied, file->size + 1 - copied);
    lexer->text = lexer->cursor = (const char *)joined.items;
    lexer->end = lexer->text + joined.count - 1;
}

Lexer lexer_for(Diagnostics *diagnostics, Names *names, const SourceFile *file)
{
    Lexer lexer = {.diagnostics = diagnostics,
                   .names = names,
                   .file = file,
                   .text = file->text,
                   .cursor = file->text,
                   .end = file->text + file->size,
                   .at_line_start = true};
    join_lines(&lexer, names->arena);
    return lexer;
}

static Position cursor_position(Lexer *lexer)
{
    uint32_t offset = (uint32_t)(lexer->cursor - lexer->text);
    while (lexer->splices_passed < lexer->splices.count &&
           lexer->splices.items[lexer->splices_passed].offset <= offset)
        lexer->splices_passed++;
    uint32_t removed =
        lexer->splices_passed == 0 ? 0 : lexer->splices.items[lexer->splices_passed - 1].removed;
    return lexer->file->start + offset + removed;
}

static void skip_block_comment(Lexer *lexer)
{
    for (const char *at = lexer->cursor + 2; at < lexer->end; at++) {
        if (at[0] == '*' && at[1] == '/') {
            lexer->cursor = at + 2;
            return;
        }
    }
    report_fatal(lexer->diagnostics, cursor_position(lexer), "this comment has no end");
}

static void skip_space(Lexer *lexer)
{
    for (;;) {
        const char *at = lexer->cursor;
        if (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\f' || *at == '\v' ||
            *at == DOS_END_OF_FILE) {
            lexer->cursor++;
        } else if (*at == '\n' && !lexer->in_directive) {
            lexer->cursor++;
            lexer->at_line_start = true;
        } else if (at[0] == '/' && at[1] == '/') {
            const char *newline = memchr(at, '\n', (size_t)(lexer->end - at));
            lexer->cursor = newline != NULL ? newline : lexer->end;
        } else if (at[0] == '/' && at[1] == '*') {
            skip_block_comment(lexer);
        } else {
            return;
        }
    }
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool continues_name(char character)
{
    return ((unsigned)character | 0x20) - 'a' < 26 || is_digit(character) || character == '_';
}

static TokenKind scan_quoted(Token *token, const char *end)
{
    const char *text = token->text;
    for (uint32_t i = 1;; i++) {
        token->length = i;
        if (text + i == end || text[i] == '\n' || text[i] == '\r')
            return TOKEN_UNCLOSED;
        if (text[i] == text[0]) {
            token->length++;
            return text[0] == '"' ? TOKEN_STRING : TOKEN_CHARACTERS;
        }
        if (is_backslash(text, i, token->is_shift_jis) && text + i + 1 != end && text[i + 1] != '\n')
            i++;
    }
}

/* Takes one more character into the token if it is this one. */
static bool extend(Token *token, char wanted)
{
    bool matches = token->text[token->length] == wanted;
    token->length += matches;
    return matches;
}

static TokenKind or_assigning(Token *token, TokenKind kind)
{
    return extend(token, '=') ? kind - TOKEN_STAR + TOKEN_STAR_ASSIGN : kind;
}

static TokenKind scan_punctuation(Token *token)
{
    switch (token->text[0]) {
    case '(': return TOKEN_OPEN_PAREN;
    case ')': return TOKEN_CLOSE_PAREN;
    case '{': return TOKEN_OPEN_BRACE;
    case '}': return TOKEN_CLOSE_BRACE;
    case '[': return TOKEN_OPEN_BRACKET;
    case ']': return TOKEN_CLOSE_BRACKET;
    case ',': return TOKEN_COMMA;
    case ';': return TOKEN_SEMICOLON;
    case ':': return TOKEN_COLON;
    case '?': return TOKEN_QUESTION;
    case '~': return TOKEN_TILDE;
    case '*': return or_assigning(token, TOKEN_STAR);
    case '/': return or_assigning(token, TOKEN_SLASH);
    case '%': return or_assigning(token, TOKEN_PERCENT);
    case '^': return or_assigning(token, TOKEN_CARET);
    case '+': return extend(token, '+') ? TOKEN_INCREMENT : or_assigning(token, TOKEN_PLUS);
    case '-': return extend(token, '-') ? TOKEN_DECREMENT : or_assigning(token, TOKEN_MINUS);
    case '&': return extend(token, '&') ? TOKEN_AND_AND : or_assigning(token, TOKEN_AMPERSAND);
    case '|': return extend(token, '|') ? TOKEN_OR_OR : or_assigning(token, TOKEN_BAR);
    case '=': return extend(token, '=') ? TOKEN_EQUAL : TOKEN_ASSIGN;
    case '!': return extend(token, '=') ? TOKEN_NOT_EQUAL : TOKEN_BANG;
    case '#': return extend(token, '#') ? TOKEN_PASTE : TOKEN_HASH;
    case '<':
        if (extend(token, '<'))
            return or_assigning(token, TOKEN_SHIFT_LEFT);
        return extend(token, '=') ? TOKEN_LESS_EQUAL : TOKEN_LESS;
    case '>':
        if (extend(token, '>'))
            return or_assigning(token, extend(token, '>') ? TOKEN_SHIFT_ZEROS : TOKEN_SHIFT_RIGHT);
        return extend(token, '=') ? TOKEN_GREATER_EQUAL : TOKEN_GREATER;
    case '.':
        if (token->text[1] != '.' || token->text[2] != '.')
            return TOKEN_STRAY;
        token->length = 3;
        return TOKEN_ELLIPSIS;
    default:
        if (!token->is_shift_jis && utf8_length(token->text) > 1)
            token->length = utf8_length(token->text);
        return TOKEN_STRAY;
    }
}

/* A sign belongs to a decimal number's exponent, but 0x1E+1 is a sum. */
static bool continues_number(const char *text, uint32_t at)
{
    if (text[at] == '+' || text[at] == '-')
        return (text[at - 1] | 0x20) == 'e' && (text[1] | 0x20) != 'x' && is_digit(text[at + 1]);
    return continues_name(text[at]) || text[at] == '.';
}

/* Completes a token whose text has its start. */
static void scan_token(Names *names, Token *token, const char *end)
{
    const char *text = token->text;
    token->length = 1;
    if (is_digit(text[0]) || (text[0] == '.' && is_digit(text[1]))) {
        while (continues_number(text, token->length))
            token->length++;
        token->kind = TOKEN_NUMBER;
    } else if (continues_name(text[0])) {
        while (continues_name(text[token->length]))
            token->length++;
        token->kind = TOKEN_NAME;
        token->name = name_intern(names, text, token->length);
    } else {
        token->kind = text[0] == '\'' || text[0] == '"' ? scan_quoted(token, end) : scan_punctuation(token);
    }
}

Token lexer_next(Lexer *lexer)
{
    const char *before = lexer->cursor;
    skip_space(lexer);
    Token token = {.text = lexer->cursor,
                   .at = cursor_position(lexer),
                   .kind = TOKEN_END,
                   .starts_line = lexer->at_line_start,
                   .follows_space = lexer->cursor != before,
                   .is_shift_jis = !lexer->file->is_utf8};
    if (lexer->cursor == lexer->end || *lexer->cursor == '\n')
        return token;
    scan_token(lexer->names, &token, lexer->end);
    lexer->cursor += token.length;
    lexer->at_line_start = false;
    return token;
}

bool lex_single_token(Names *names, const char *text, Token *token)
{
    size_t length = strlen(text);
    token->text = text;
    scan_token(names, token, text + length);
    return token->length == length && token->kind != TOKEN_UNCLOSED;
}
