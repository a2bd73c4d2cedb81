/* parser.h - recursive descent from tokens to the syntax tree.
 *
 * After an error the diagnostics are muted, the statement in hand is finished with placeholders, and
 * parsing picks up again at the next one. */
#ifndef OSE_ASKA_PARSER_H
#define OSE_ASKA_PARSER_H

#include "aska/preprocessor.h"
#include "aska/syntax.h"

/* The tree is of use only if no error has been reported. */
Program parse_program(Preprocessor *preprocessor);

/* Between the parser's own files */

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Preprocessor *preprocessor;
    Token token;
    Token previous;
    Program program;
    VEC(Expr *) arguments; /* of the calls that are open */
    unsigned depth;
    Declarator *function; /* whose body is being read */
    Stmt *loop_begun;     /* a `while` whose head was read in the hope that it ended a `do` */
} Parser;

void parser_advance(Parser *parser);
Word parser_current_word(const Parser *parser);
/* These advance if the token is the one wanted. */
bool parser_accept(Parser *parser, TokenKind kind);
bool parser_accept_word(Parser *parser, Word word);
void parser_expect(Parser *parser, TokenKind kind, const char *spelling);
void report_unknown_type(Parser *parser, const Name *name, Position at);
void parser_report_expected(Parser *parser, const char *expected);
/* Counts one more level of nesting, which the caller takes off again. */
void parser_descend(Parser *parser);

Expr *parser_number(Parser *parser, int32_t value, Position at);
Expr *parse_expression(Parser *parser);
Expr *parse_assignment(Parser *parser);
Expr *parse_parenthesised(Parser *parser);
Expr *parse_primary(Parser *parser);
/* An assignment, or a list of them in braces. */
Expr *parse_argument(Parser *parser);

Stmt *parser_statement(Parser *parser, StmtKind kind, Position at);
Stmt *parse_block(Parser *parser);
/* The macro L_NAME, or NULL if there is none. */
Name *label_macro(Parser *parser, const char *name, size_t length);
/* Reads an expression that starts with this macro, in the place of the current token. */
Expr *parse_macro(Parser *parser, Name *macro, Position at);

Type parse_type(Parser *parser);
Stmt *parse_declaration(Parser *parser);

#endif
