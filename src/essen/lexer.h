/* lexer.h - cut Essen source into tokens, and keep one record for each distinct name. */
#ifndef OSE_ESSEN_LEXER_H
#define OSE_ESSEN_LEXER_H

#include "front/diagnostics.h"

typedef enum {
    TOKEN_END,
    TOKEN_INTEGER,
    TOKEN_FLOAT,
    TOKEN_STRING,
    TOKEN_NAME,

    TOKEN_IF,
    TOKEN_ELSE,
    TOKEN_WHILE,
    TOKEN_FOR,
    TOKEN_BREAK,
    TOKEN_CONTINUE,
    TOKEN_GOTO,
    TOKEN_FUNC,
    TOKEN_RETURN,
    TOKEN_TRUE,
    TOKEN_FALSE,

    TOKEN_OPERATOR, /* binary, with its `op` */
    TOKEN_LOGICAL,  /* && with OP_AND, || with OP_OR */
    TOKEN_ASSIGN,   /* = with OP_NOP, += with OP_ADD, and so on */
    TOKEN_STEP,     /* ++ with OP_ADD, -- with OP_SUB */
    TOKEN_BIND,     /* :== */
    TOKEN_MARK      /* any other sign, which is the one character of its text */
} TokenKind;

/* While a program is resolved, a name leads to all that it means. */
typedef struct Word {
    const char *text;
    struct Word *next; /* with the same hash */
    uint8_t kind;      /* TOKEN_NAME, or a keyword's */
    struct Declaration *global;
    struct Declaration *local;
    struct Definition *function;
    const struct Definition *mentioned_in;
    struct Statement *label;
    struct Kept *kept; /* only in a session's own words */
} Word;

typedef struct {
    Arena *arena;
    VEC(Word *) all;
    Word **buckets;
    uint32_t bucket_count;
} Words;

typedef struct {
    uint8_t kind;
    uint8_t op;
    bool starts_line;
    bool needs_minus; /* it is 9223372036854775808 */
    Position at;
    uint32_t length;
    const char *text;
    union {
        int64_t integer;
        double real;
        OseBytes bytes;
        Word *word;
    };
} Token;

/* Start one with its first three fields. */
typedef struct {
    Diagnostics *diagnostics;
    Words *words;
    const SourceFile *file;
    uint32_t offset;
} Scanner;

enum { HINTED_REGISTERS = 16 };
enum { LONGEST_QUOTED = 40 }; /* bytes of a token, in a report */

/* The first gives NULL for a new name. */
Word *word_find(const Words *words, const char *text, size_t length);
Word *word_of(Words *words, const char *text, size_t length);

/* Refuses the task at anything that is no token. */
Token next_token(Scanner *scanner);

bool is_blank(char character);
/* The end of the comment that starts at `at`, which is `at` if none does; and of the one that `at` is in.
 * Both give NULL if it is not closed. */
const char *past_comment(const char *at, const char *end);
const char *past_comment_end(const char *at, const char *end);

#endif
