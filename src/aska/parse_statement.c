/* parse_statement.c - the grammar of statements. Each rule returns a list, which may be empty. */
#include <stdio.h>

#include "aska/parser.h"

Stmt *parser_statement(Parser *parser, StmtKind kind, Position at)
{
    Stmt *stmt = ARENA_NEW(parser->arena, Stmt);
    stmt->kind = kind;
    stmt->at = at;
    return stmt;
}

static Stmt *parse_statement(Parser *parser);

static Stmt *parse_body(Parser *parser)
{
    bool is_block = parser->token.kind == TOKEN_OPEN_BRACE; /* which counts its own depth */
    if (!is_block)
        parser_descend(parser);
    Stmt *body = parse_statement(parser);
    for (Stmt *last = body; last != NULL && last->kind == STMT_LABEL; last = last->next)
        last->next = parse_statement(parser);
    parser->depth -= !is_block;
    return body;
}

static void end_statement(Parser *parser)
{
    parser_expect(parser, TOKEN_SEMICOLON, "';'");
}

void report_unknown_type(Parser *parser, const Name *name, Position at)
{
    Speller speller = {.word = name->text};
    advise_on_c_word(&speller);
    offer_known_words(&speller, WORD_TYPE);
    offer_known_words(&speller, WORD_RETURN);
    report_error(parser->diagnostics, at, "'%.100s' is not a type%s", speller.word, speller.advice);
}

/* simple = declaration | NAME ":" | "_" | [expression] ";" */
static Stmt *parse_simple(Parser *parser)
{
    if (parser_current_word(parser) >= WORD_TYPE && parser_current_word(parser) <= WORD_IMPORT)
        return parse_declaration(parser);
    if (parser_accept(parser, TOKEN_SEMICOLON))
        return NULL;
    Stmt *stmt = parser_statement(parser, STMT_EXPRESSION, parser->token.at);
    stmt->expr = parse_expression(parser);
    bool is_name = stmt->expr->kind == EXPR_NAME;
    if (is_name && parser_accept(parser, TOKEN_COLON)) {
        stmt->kind = STMT_LABEL;
        if (parser->function != NULL)
            VEC_PUSH(parser->arena, parser->function->labels, stmt->expr->name);
        return stmt;
    }
    if (is_name && strcmp(stmt->expr->name->text, "_") == 0)
        return NULL; /* asks for a line record, which every line has anyway */
    /* Two names in a row, or a name and a brace, are most likely a declaration. */
    if (is_name && (parser->token.kind == TOKEN_NAME || parser->token.kind == TOKEN_OPEN_BRACE) &&
        !parser->token.starts_line)
        report_unknown_type(parser, stmt->expr->name, stmt->expr->at);
    end_statement(parser);
    return stmt;
}

/* if = "if" parenthesised statement ["else" statement]; a chain of `else if` does not nest the parser */
static Stmt *parse_if(Parser *parser)
{
    Stmt *first = NULL;
    for (Stmt **link = &first;; link = &(*link)->otherwise) {
        if (!parser_accept_word(parser, WORD_IF)) {
            *link = parse_body(parser);
            return first;
        }
        *link = parser_statement(parser, STMT_IF, parser->previous.at);
        (*link)->expr = parse_parenthesised(parser);
        (*link)->body = parse_body(parser);
        if (!parser_accept_word(parser, WORD_ELSE))
            return first;
    }
}

/* for = "for" "(" simple [expression] ";" [expression] ")" statement */
static Stmt *parse_for(Parser *parser)
{
    Stmt *loop = parser_statement(parser, STMT_FOR, parser->previous.at);
    parser_expect(parser, TOKEN_OPEN_PAREN, "'('");
    loop->start = parse_simple(parser);
    if (parser->token.kind != TOKEN_SEMICOLON)
        loop->expr = parse_expression(parser);
    end_statement(parser);
    if (parser->token.kind != TOKEN_CLOSE_PAREN)
        loop->step = parse_expression(parser);
    parser_expect(parser, TOKEN_CLOSE_PAREN, "')'");
    loop->body = parse_body(parser);
    return loop;
}

static Stmt *parse_while_head(Parser *parser)
{
    Stmt *loop = parser_statement(parser, STMT_WHILE, parser->previous.at);
    loop->expr = parse_parenthesised(parser);
    return loop;
}

/* while = "while" parenthesised statement */
static Stmt *parse_while_body(Parser *parser, Stmt *loop)
{
    parser->loop_begun = NULL;
    loop->body = parse_body(parser);
    return loop;
}

/* do = "do" statement ["while" parenthesised ";"]; without that ";", the `while` is the next statement */
static Stmt *parse_do(Parser *parser)
{
    Stmt *loop = parser_statement(parser, STMT_FOR, parser->previous.at);
    loop->expr = parser_number(parser, 0, loop->at);
    loop->body = parse_body(parser);
    if (parser->loop_begun != NULL || !parser_accept_word(parser, WORD_WHILE))
        return loop;
    Stmt *head = parse_while_head(parser);
    if (parser_accept(parser, TOKEN_SEMICOLON)) {
        loop->kind = STMT_DO_WHILE;
        loop->expr = head->expr;
        loop->at = head->at; /* its only code is the test */
    } else {
        parser->loop_begun = head;
    }
    return loop;
}

Name *label_macro(Parser *parser, const char *name, size_t length)
{
    Text prefixed = {.arena = parser->arena};
    text_append(&prefixed, "L_", 2);
    text_append(&prefixed, name, length);
    Name *macro = name_of(parser->preprocessor->names, text_string(&prefixed));
    return macro->macro != NULL ? macro : NULL;
}

Expr *parse_macro(Parser *parser, Name *macro, Position at)
{
    preprocessor_insert(parser->preprocessor,
                        (Token){.kind = TOKEN_NAME, .name = macro, .length = macro->length, .at = at});
    parser_advance(parser);
    return parse_expression(parser);
}

/* goto = "goto" NAME ";", where the macro L_NAME gives the label's number if there is such a macro */
static Stmt *parse_goto(Parser *parser)
{
    Stmt *jump = parser_statement(parser, STMT_GOTO, parser->previous.at);
    Token target = parser->token;
    if (target.kind != TOKEN_NAME && target.kind != TOKEN_NUMBER) {
        parser_report_expected(parser, "a label");
        return jump;
    }
    Name *macro = label_macro(parser, token_text(&target), target.length);
    jump->expr = macro != NULL ? parse_macro(parser, macro, target.at) : parse_expression(parser);
    end_statement(parser);
    return jump;
}

static Stmt *parse_loop_exit(Parser *parser, StmtKind kind)
{
    Stmt *jump = parser_statement(parser, kind, parser->previous.at);
    end_statement(parser);
    return jump;
}

/* return = "return" [expression] ";" */
static Stmt *parse_return(Parser *parser)
{
    Stmt *stmt = parser_statement(parser, STMT_RETURN, parser->previous.at);
    if (parser->token.kind != TOKEN_SEMICOLON)
        stmt->expr = parse_expression(parser);
    end_statement(parser);
    return stmt;
}

/* switch = "switch" parenthesised block */
static Stmt *parse_switch(Parser *parser)
{
    Stmt *stmt = parser_statement(parser, STMT_SWITCH, parser->previous.at);
    stmt->expr = parse_parenthesised(parser);
    if (parser->token.kind == TOKEN_OPEN_BRACE)
        stmt->body = parse_block(parser)->body;
    else
        parser_report_expected(parser, "'{'");
    return stmt;
}

/* case = ("case" assignment | "default") ":" */
static Stmt *parse_case(Parser *parser, bool has_value)
{
    Stmt *stmt = parser_statement(parser, STMT_CASE, parser->previous.at);
    if (has_value)
        stmt->expr = parse_assignment(parser);
    parser_expect(parser, TOKEN_COLON, "':'");
    return stmt;
}

/* Skips what is left of a faulty statement, which always includes the token that it started at. */
static void recover(Parser *parser, Position start)
{
    if (parser->token.at == start && parser->token.kind != TOKEN_END)
        parser_advance(parser);
    while (parser->previous.kind != TOKEN_SEMICOLON && parser->previous.kind != TOKEN_CLOSE_BRACE &&
           parser->token.kind != TOKEN_OPEN_BRACE && parser->token.kind != TOKEN_CLOSE_BRACE &&
           parser->token.kind != TOKEN_END &&
           !(parser->token.starts_line && parser->previous.kind != TOKEN_COMMA))
        parser_advance(parser);
    parser->diagnostics->muted = parser->token.kind == TOKEN_END;
}

/* Reads statements up to a closing brace or the end of the file. */
static Stmt *parse_list(Parser *parser)
{
    Stmt *first = NULL;
    Stmt **link = &first;
    while (parser->loop_begun != NULL ||
           (parser->token.kind != TOKEN_CLOSE_BRACE && parser->token.kind != TOKEN_END)) {
        Position start = parser->token.at;
        for (*link = parse_statement(parser); *link != NULL;)
            link = &(*link)->next;
        if (parser->diagnostics->muted)
            recover(parser, start);
    }
    return first;
}

/* block = "{" statement* "}" */
Stmt *parse_block(Parser *parser)
{
    Stmt *block = parser_statement(parser, STMT_BLOCK, parser->token.at);
    parser_descend(parser);
    parser->diagnostics->muted = false;
    parser_advance(parser);
    block->body = parse_list(parser);
    parser->depth--;
    if (!parser_accept(parser, TOKEN_CLOSE_BRACE))
        report_error(parser->diagnostics, block->at, "this '{' has no '}'");
    return block;
}

static Stmt *parse_statement(Parser *parser)
{
    if (parser->loop_begun != NULL)
        return parse_while_body(parser, parser->loop_begun);
    if (parser->token.kind == TOKEN_OPEN_BRACE)
        return parse_block(parser);
    Word word = parser_current_word(parser);
    if (word <= WORD_IMPORT)
        return parse_simple(parser);
    if (word == WORD_IF)
        return parse_if(parser);
    parser_advance(parser);
    switch (word) {
    case WORD_FOR: return parse_for(parser);
    case WORD_DO: return parse_do(parser);
    case WORD_WHILE: return parse_while_body(parser, parse_while_head(parser));
    case WORD_SWITCH: return parse_switch(parser);
    case WORD_CASE:
    case WORD_DEFAULT: return parse_case(parser, word == WORD_CASE);
    case WORD_RETURN: return parse_return(parser);
    case WORD_GOTO: return parse_goto(parser);
    case WORD_BREAK: return parse_loop_exit(parser, STMT_BREAK);
    case WORD_CONTINUE: return parse_loop_exit(parser, STMT_CONTINUE);
    case WORD_CONTINUE0: return parse_loop_exit(parser, STMT_CONTINUE0);
    default: report_error(parser->diagnostics, parser->previous.at, "this 'else' has no 'if'"); return NULL;
    }
}

Program parse_program(Preprocessor *preprocessor)
{
    Parser parser = {
        .arena = preprocessor->arena, .diagnostics = preprocessor->diagnostics, .preprocessor = preprocessor};
    parser_advance(&parser);
    parser.program.statements = parse_list(&parser);
    if (parser.token.kind != TOKEN_END)
        report_error(parser.diagnostics, parser.token.at, "this '}' has no '{'");
    return parser.program;
}
