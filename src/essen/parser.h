/* parser.h - what the parsers of expressions and statements share. The first error refuses the task. */
#ifndef OSE_ESSEN_PARSER_H
#define OSE_ESSEN_PARSER_H

#include "essen/syntax.h"

typedef struct {
    Scanner scanner;
    Arena *arena;
    Token token; /* the next one */
    Position after_last;
    unsigned depth;
    unsigned brackets; /* how many ( and [ are open, inside which a line's end means nothing */
    bool is_starting_loop;
    Definitions *functions;
    Definition *definition;
    Body *body;
    Statement *loop;
    Shaping *shaping;
} Reader;

Token take_token(Reader *reader);
bool sees_mark(const Reader *reader, char mark);
bool takes_mark(Reader *reader, char mark);
void expect_mark(Reader *reader, char mark);
_Noreturn void refuse_token(const Reader *reader, const char *wanted);
/* Whether the next token may be part of what came before it. */
bool line_goes_on(const Reader *reader);
/* Counts one more level of nesting, which the caller takes off `depth` again. */
void descend(Reader *reader);

Node *node_new(Reader *reader, NodeKind kind, Position at);
Node *node_around(Reader *reader, NodeKind kind, Position at, Node *first_part);
void add_part(Reader *reader, Node *node, Node *part);
Node *read_name_node(Reader *reader);
Node *read_expression(Reader *reader);

#endif
