/* lexer.h - cut source text into C's preprocessing tokens. */
#ifndef OSE_ASKA_LEXER_H
#define OSE_ASKA_LEXER_H

#include "aska/names.h"
#include "front/diagnostics.h"

/* Operators that may be followed by `=` to assign. */
// clang-format off
#define ARITHMETIC_TOKENS(X)          \
    X(STAR,      10, OP_MUL)          \
    X(SLASH,     10, OP_DIV)          \
    X(PERCENT,   10, OP_MOD)          \
    X(PLUS,       9, OP_ADD)          \
    X(MINUS,      9, OP_SUB)          \
    X(SHIFT_LEFT, 8, OP_SHL)          \
    X(SHIFT_RIGHT,8, OP_SAR)          \
    X(SHIFT_ZEROS,8, OP_SHR)          \
    X(AMPERSAND,  5, OP_AND)          \
    X(CARET,      4, OP_XOR)          \
    X(BAR,        3, OP_OR)

/*    name           precedence  operation */
#define BINARY_TOKENS(X)              \
    ARITHMETIC_TOKENS(X)              \
    X(LESS,          7, OP_CMPL)      \
    X(LESS_EQUAL,    7, OP_CMPLE)     \
    X(GREATER,       7, OP_CMPG)      \
    X(GREATER_EQUAL, 7, OP_CMPGE)     \
    X(EQUAL,         6, OP_CMPE)      \
    X(NOT_EQUAL,     6, OP_CMPNE)     \
    X(AND_AND,       2, OP_AND)       \
    X(OR_OR,         1, OP_OR)

#define AS_TOKEN(name, precedence, op) TOKEN_##name,
#define AS_ASSIGNING_TOKEN(name, precedence, op) TOKEN_##name##_ASSIGN,
typedef enum {
    BINARY_TOKENS(AS_TOKEN)
    ARITHMETIC_TOKENS(AS_ASSIGNING_TOKEN)
    TOKEN_ASSIGN, TOKEN_INCREMENT, TOKEN_DECREMENT, TOKEN_BANG, TOKEN_TILDE, TOKEN_QUESTION, TOKEN_COLON,
    TOKEN_OPEN_PAREN, TOKEN_CLOSE_PAREN, TOKEN_OPEN_BRACE, TOKEN_CLOSE_BRACE, TOKEN_COMMA, TOKEN_SEMICOLON,
    TOKEN_OPEN_BRACKET, TOKEN_CLOSE_BRACKET, TOKEN_HASH, TOKEN_PASTE, TOKEN_ELLIPSIS,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_CHARACTERS, /* in single quotes */
    TOKEN_STRING,
    TOKEN_UNCLOSED, /* a quote, and the rest of its line */
    TOKEN_STRAY,    /* any other character */
    TOKEN_END
} TokenKind;
#undef AS_TOKEN
#undef AS_ASSIGNING_TOKEN
// clang-format on

typedef struct {
    union {
        Name *name; /* of a TOKEN_NAME */
        const char *text;
    };
    uint32_t length;
    Position at;
    uint16_t parameter; /* in a macro's body: 1 + the index of the parameter that this names, or 0 */
    uint8_t kind;
    bool starts_line;
    bool follows_space;
    bool is_shift_jis;
    bool never_expands; /* it named a macro while that macro was being expanded */
} Token;

typedef VEC(Token) TokenVec;

typedef struct {
    uint32_t offset;  /* in the joined text */
    uint32_t removed; /* how many bytes this splice and all before it took */
} Splice;

typedef struct {
    Diagnostics *diagnostics;
    Names *names;
    const SourceFile *file;
    const char *text; /* with the lines that end in a backslash joined */
    const char *cursor;
    const char *end;
    VEC(Splice) splices;
    uint32_t splices_passed;
    bool at_line_start;
    bool in_directive; /* the line's end is then a TOKEN_END */
} Lexer;

Lexer lexer_for(Diagnostics *diagnostics, Names *names, const SourceFile *file);
Token lexer_next(Lexer *lexer);

/* Reads a NUL-ended text as one token, if it is exactly that. */
bool lex_single_token(Names *names, const char *text, Token *token);

/* Whether text[index] is a backslash, and not the second byte of a Shift-JIS character. */
bool is_backslash(const char *text, size_t index, bool is_shift_jis);

static inline const char *token_text(const Token *token)
{
    return token->kind == TOKEN_NAME ? token->name->text : token->text;
}

/* How much of a token a message quotes, for "%.*s". */
static inline int token_quoted_length(const Token *token)
{
    return token->length < 40 ? (int)token->length : 40;
}

/* 0 for a token that is no binary operator. */
unsigned token_precedence(TokenKind kind);
/* Of a binary or assigning operator. */
Op token_operation(TokenKind kind);

static inline bool token_assigns(TokenKind kind)
{
    return kind >= TOKEN_STAR_ASSIGN && kind <= TOKEN_ASSIGN;
}

#endif
