/* parse_statement.c - statements and functions, by recursive descent. */
#include "essen/parser.h"

static void read_statement(Reader *reader);

static Statement *statement_new(Reader *reader, StatementKind kind, Position at)
{
    Statement *statement = ARENA_NEW(reader->arena, Statement);
    statement->kind = kind;
    statement->at = at;
    return statement;
}

static Node *as_root(Reader *reader, Node *node)
{
    VEC_PUSH(reader->arena, reader->definition->roots, node);
    return node;
}

static Statement *expression_statement(Reader *reader, Node *node)
{
    Statement *statement = statement_new(reader, STATEMENT_EXPRESSION, node->at);
    statement->expression = as_root(reader, node);
    return statement;
}

/* body: "{" {statement} "}" */
static Body *read_body(Reader *reader, Body *body)
{
    Body *outer = reader->body;
    body->start = reader->token.at;
    expect_mark(reader, '{');
    descend(reader);
    reader->body = body;
    while (!takes_mark(reader, '}')) {
        if (reader->token.kind == TOKEN_END)
            report_fatal(reader->scanner.diagnostics, body->start, "this '{' is never closed");
        read_statement(reader);
    }
    body->end = reader->after_last;
    reader->body = outer;
    reader->depth--;
    return body;
}

static void open_bracket(Reader *reader)
{
    expect_mark(reader, '(');
    reader->brackets++;
}

static void close_bracket(Reader *reader)
{
    expect_mark(reader, ')');
    reader->brackets--;
}

static Node *read_condition(Reader *reader)
{
    open_bracket(reader);
    Node *condition = as_root(reader, read_expression(reader));
    close_bracket(reader);
    return condition;
}

/* It counts from the end, since the parser may have been spared the start of the entry. */
static void note_else(const Reader *reader, Position at)
{
    if (reader->shaping != NULL && reader->depth == 0)
        reader->shaping->memo->after_if = reader->shaping->text.size - (reader->scanner.file->size - at);
}

/* if: "if" "(" expression ")" body ["else" (if | body)] */
static Statement *read_if(Reader *reader)
{
    Statement *first = NULL;
    for (Statement **link = &first;; link = &(*link)->other) {
        Statement *statement = *link = statement_new(reader, STATEMENT_IF, take_token(reader).at);
        statement->expression = read_condition(reader);
        statement->body = read_body(reader, ARENA_NEW(reader->arena, Body));
        if (reader->token.kind != TOKEN_ELSE)
            return first;
        note_else(reader, take_token(reader).at);
        if (reader->token.kind != TOKEN_IF) {
            statement->otherwise = read_body(reader, ARENA_NEW(reader->arena, Body));
            return first;
        }
    }
}

/* actions: [expression {"," expression}] */
static void read_actions(Reader *reader, Nodes *actions, char closer)
{
    for (bool more = !sees_mark(reader, closer); more; more = takes_mark(reader, ',')) {
        Node *action = as_root(reader, read_expression(reader));
        VEC_PUSH(reader->arena, *actions, action);
    }
}

/* header: "(" actions ";" [expression] ";" actions ")" */
static void read_header(Reader *reader, Statement *loop)
{
    open_bracket(reader);
    reader->is_starting_loop = true;
    read_actions(reader, &loop->start, ';');
    reader->is_starting_loop = false;
    expect_mark(reader, ';');
    if (!sees_mark(reader, ';'))
        loop->expression = as_root(reader, read_expression(reader));
    expect_mark(reader, ';');
    read_actions(reader, &loop->step, ')');
    close_bracket(reader);
}

/* loop: ("while" "(" expression ")" | "for" header) body */
static Statement *read_loop(Reader *reader)
{
    Token keyword = take_token(reader);
    Statement *outer = reader->loop, *loop = statement_new(reader, STATEMENT_LOOP, keyword.at);
    if (keyword.kind == TOKEN_FOR)
        read_header(reader, loop);
    else
        loop->expression = read_condition(reader);
    reader->loop = loop;
    loop->body = read_body(reader, ARENA_NEW(reader->arena, Body));
    reader->loop = outer;
    return loop;
}

static Statement *read_loop_exit(Reader *reader)
{
    Token keyword = take_token(reader);
    if (reader->loop == NULL)
        report_fatal(reader->scanner.diagnostics, keyword.at, "'%s' is outside any loop", keyword.word->text);
    reader->loop->is_left_by_break |= keyword.kind == TOKEN_BREAK;
    return statement_new(reader, keyword.kind == TOKEN_BREAK ? STATEMENT_BREAK : STATEMENT_CONTINUE,
                         keyword.at);
}

/* A label's name is no variable's, so it is taken off the mentions. */
static Statement *label_or_goto(Reader *reader, StatementKind kind, const Node *name)
{
    Statement *statement = statement_new(reader, kind, name->at);
    statement->word = name->word;
    statement->home = reader->body;
    reader->definition->mentions.count--;
    VEC_PUSH(reader->arena, reader->definition->labels_and_gotos, statement);
    return statement;
}

/* return: "return" [expression] */
static Statement *read_return(Reader *reader)
{
    Node *node = node_new(reader, NODE_RETURN, take_token(reader).at);
    if (reader->definition->word == NULL)
        report_fatal(reader->scanner.diagnostics, node->at,
                     "'return' is outside any function; exit(0) ends the program");
    if (line_goes_on(reader) && !sees_mark(reader, ';') && !sees_mark(reader, '}'))
        add_part(reader, node, read_expression(reader));
    return expression_statement(reader, node);
}

/* binding: NAME ":==" expression. The name is mentioned after its value. */
static Statement *read_binding(Reader *reader, Node *name)
{
    Nodes *mentions = &reader->definition->mentions;
    Node *node = node_around(reader, NODE_BIND, take_token(reader).at, VEC_POP(*mentions));
    add_part(reader, node, read_expression(reader));
    name->use = USE_BIND;
    name->binding = node;
    VEC_PUSH(reader->arena, *mentions, name);
    return expression_statement(reader, node);
}

/* simple: NAME ":" | binding | expression */
static Statement *read_simple(Reader *reader)
{
    Node *node = read_expression(reader);
    bool is_name = node->kind == NODE_NAME && !node->is_bracketed && line_goes_on(reader);
    if (is_name && takes_mark(reader, ':'))
        return label_or_goto(reader, STATEMENT_LABEL, node);
    if (is_name && reader->token.kind == TOKEN_BIND)
        return read_binding(reader, node);
    return expression_statement(reader, node);
}

/* function: "func" NAME "(" {NAME [","]} ")" body */
static Definition *read_function(Reader *reader)
{
    Definition *top_level = reader->definition, *function = ARENA_NEW(reader->arena, Definition);
    if (reader->depth > 0)
        report_fatal(reader->scanner.diagnostics, reader->token.at,
                     "a function can only be defined at the top level");
    function->start = take_token(reader).at;
    if (reader->token.kind != TOKEN_NAME || reader->token.text[0] == '$')
        refuse_token(reader, "the function's name");
    function->at = reader->token.at;
    function->word = take_token(reader).word;
    reader->definition = function;
    open_bracket(reader);
    for (bool more = !sees_mark(reader, ')'); more;
         more = takes_mark(reader, ',') || !sees_mark(reader, ')')) {
        Node *parameter = read_name_node(reader);
        VEC_PUSH(reader->arena, function->parameters, parameter);
    }
    close_bracket(reader);
    read_body(reader, &function->body);
    reader->definition = top_level;
    return function;
}

static void read_statement(Reader *reader)
{
    Statement *statement;
    if (takes_mark(reader, ';'))
        return;
    switch (reader->token.kind) {
    case TOKEN_FUNC: VEC_PUSH(reader->arena, *reader->functions, read_function(reader)); return;
    case TOKEN_IF: statement = read_if(reader); break;
    case TOKEN_WHILE:
    case TOKEN_FOR: statement = read_loop(reader); break;
    case TOKEN_BREAK:
    case TOKEN_CONTINUE: statement = read_loop_exit(reader); break;
    case TOKEN_RETURN: statement = read_return(reader); break;
    case TOKEN_GOTO:
        take_token(reader);
        statement = label_or_goto(reader, STATEMENT_GOTO, read_name_node(reader));
        break;
    default: statement = read_simple(reader);
    }
    VEC_PUSH(reader->arena, reader->body->statements, statement);
}

Definition *parse_file(Scanner scanner, Definitions *functions, Shaping *shaping)
{
    Arena *arena = scanner.words->arena;
    Definition *top_level = ARENA_NEW(arena, Definition);
    top_level->at = scanner.file->start;
    top_level->body.end = UINT32_MAX;
    Reader reader = {
        scanner,           arena, .functions = functions, .definition = top_level, .body = &top_level->body,
        .shaping = shaping};
    take_token(&reader);
    while (reader.token.kind != TOKEN_END)
        read_statement(&reader);
    return top_level;
}

Definition *parse_function(Scanner scanner)
{
    Reader reader = {scanner, .arena = scanner.words->arena};
    take_token(&reader);
    return read_function(&reader);
}
