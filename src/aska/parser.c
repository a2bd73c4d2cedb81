/* parser.c - recursive descent from tokens to the syntax tree.
 *
 * After an error the diagnostics are muted, the statement in hand is finished with placeholders, and
 * parsing picks up again at the next one. */
#include "aska/parser.h"

#include "aska/literal.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Preprocessor *preprocessor;
    Token token;
    Token previous;
    Program program;
    VEC(Expr *) arguments; /* of the calls that are open */
    unsigned depth;
    Stmt *loop_begun; /* a `while` whose head was read in the hope that it ended a `do` */
} Parser;

static void advance(Parser *parser)
{
    parser->previous = parser->token;
    parser->token = preprocessor_next(parser->preprocessor);
}

static bool accept(Parser *parser, TokenKind kind)
{
    if (parser->token.kind != kind)
        return false;
    advance(parser);
    return true;
}

static Word current_word(const Parser *parser)
{
    return parser->token.kind == TOKEN_NAME ? parser->token.name->word : WORD_PLAIN;
}

static bool accept_word(Parser *parser, Word word)
{
    return current_word(parser) == word && accept(parser, TOKEN_NAME);
}

static void report_stray(Parser *parser)
{
    const Token *token = &parser->token;
    unsigned first = (uint8_t)token->text[0];
    if (first > ' ' && first <= '~')
        report_error(parser->diagnostics, token->at, "'%c' has no meaning in ASKA", first);
    else if (first >= 0x80)
        report_error(parser->diagnostics, token->at,
                     "only comments and quoted text may hold non-ASCII characters");
    else
        report_error(parser->diagnostics, token->at, "the control character 0x%02X cannot be in source text",
                     first);
}

/* What is missing at the end of a line is shown there, and not on the next. */
static Position place_of_missing(const Parser *parser)
{
    const Token *previous = &parser->previous;
    if (!parser->token.starts_line || previous->length == 0)
        return parser->token.at;
    Place place = source_place(&parser->diagnostics->sources, previous->at);
    bool is_as_written =
        source_expansion(&parser->diagnostics->sources, previous->at) == NULL &&
        strncmp(place.file->text + place.offset, token_text(previous), previous->length) == 0;
    return previous->at + (is_as_written ? previous->length : 0);
}

static void report_expected(Parser *parser, const char *expected)
{
    const Token *token = &parser->token;
    if (token->kind == TOKEN_STRAY)
        report_stray(parser);
    else if (token->kind == TOKEN_UNCLOSED)
        report_error(parser->diagnostics, token->at, "this quote is not closed on its line");
    else if (token->kind == TOKEN_END)
        report_error(parser->diagnostics, place_of_missing(parser), "expected %s before the end of the file",
                     expected);
    else if (token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTERS)
        report_error(parser->diagnostics, place_of_missing(parser), "expected %s before this text", expected);
    else
        report_error(parser->diagnostics, place_of_missing(parser), "expected %s before '%.*s'", expected,
                     token_quoted_length(token), token_text(token));
}

static void expect(Parser *parser, TokenKind kind, const char *spelling)
{
    if (!accept(parser, kind))
        report_expected(parser, spelling);
}

static void descend(Parser *parser)
{
    if (++parser->depth > MAX_NESTING)
        report_fatal(parser->diagnostics, parser->token.at,
                     "blocks and parentheses are nested more than %d deep", MAX_NESTING);
}

/* Expressions */

static Expr *new_expr(Parser *parser, ExprKind kind, Position at)
{
    Expr *expr = ARENA_NEW(parser->arena, Expr);
    expr->kind = kind;
    expr->at = at;
    parser->program.expression_count++;
    return expr;
}

static Expr *new_number(Parser *parser, int32_t value, Position at)
{
    Expr *number = new_expr(parser, EXPR_NUMBER, at);
    number->value = value;
    return number;
}

/* Later passes recurse over the tree, so its height is limited. */
static Expr *adopt(Parser *parser, Expr *parent, Expr *child)
{
    if (child == NULL || child->height < parent->height)
        return child;
    if (child->height == MAX_EXPRESSION_HEIGHT)
        report_fatal(parser->diagnostics, parent->at, "this expression chains more than %d operators",
                     MAX_EXPRESSION_HEIGHT);
    parent->height = child->height + 1U;
    return child;
}

static Expr *new_operation(Parser *parser, ExprKind kind, Op op, Position at, Expr *left, Expr *right)
{
    Expr *expr = new_expr(parser, kind, at);
    expr->op = op;
    expr->left = adopt(parser, expr, left);
    expr->right = adopt(parser, expr, right);
    return expr;
}

static Expr *parse_expression(Parser *parser);
static Expr *parse_assignment(Parser *parser);

static Expr *parse_nested(Parser *parser, Expr *(*parse)(Parser *))
{
    descend(parser);
    Expr *expr = parse(parser);
    parser->depth--;
    return expr;
}

/* quoted = (CHARACTERS | STRING)+ */
static Expr *parse_quoted(Parser *parser)
{
    Expr *text = new_expr(parser, EXPR_CHARACTERS, parser->token.at);
    ByteVec bytes = {0};
    for (bool is_first = true; parser->token.kind == TOKEN_CHARACTERS || parser->token.kind == TOKEN_STRING;
         is_first = false) {
        literal_bytes(parser->diagnostics, &parser->token, &bytes);
        if (is_first && parser->token.kind == TOKEN_CHARACTERS)
            text->value = literal_characters(parser->diagnostics, &parser->token);
        else
            text->kind = EXPR_STRING;
        advance(parser);
    }
    text->bytes = bytes.items;
    text->length = bytes.count;
    return text;
}

/* arguments = [assignment ("," assignment)*] ")" */
static void parse_arguments(Parser *parser, Expr *call)
{
    uint32_t first = parser->arguments.count;
    if (parser->token.kind != TOKEN_CLOSE_PAREN) {
        do {
            Expr *argument = adopt(parser, call, parse_nested(parser, parse_assignment));
            VEC_PUSH(parser->arena, parser->arguments, argument);
        } while (accept(parser, TOKEN_COMMA));
        call->argument_count = parser->arguments.count - first;
        call->arguments =
            arena_copy(parser->arena, parser->arguments.items + first, call->argument_count * sizeof(Expr *));
        parser->arguments.count = first;
    }
    expect(parser, TOKEN_CLOSE_PAREN, "',' or ')'");
}

/* name = NAME ["(" arguments] | "DB" "%" "(" arguments */
static Expr *parse_name(Parser *parser)
{
    Expr *expr = new_expr(parser, EXPR_NAME, parser->token.at);
    const char *text = parser->token.name->text;
    expr->name = parser->token.name;
    advance(parser);
    if (parser->token.kind == TOKEN_PERCENT && strcmp(text, "DB") == 0)
        advance(parser);
    if (accept(parser, TOKEN_OPEN_PAREN)) {
        expr->kind = EXPR_CALL;
        parse_arguments(parser, expr);
        if (strcmp(text, "GLOBALLABELS") == 0 || strcmp(text, "lbstk0") == 0)
            VEC_PUSH(parser->arena, parser->program.label_reservations, expr);
    }
    return expr;
}

/* parenthesised = "(" expression ")" */
static Expr *parse_parenthesised(Parser *parser)
{
    expect(parser, TOKEN_OPEN_PAREN, "'('");
    Expr *expr = parse_nested(parser, parse_expression);
    expect(parser, TOKEN_CLOSE_PAREN, "')'");
    return expr;
}

/* primary = NUMBER | quoted | name | ["%"] parenthesised */
static Expr *parse_primary(Parser *parser)
{
    Token token = parser->token;
    if (token.kind == TOKEN_CHARACTERS || token.kind == TOKEN_STRING)
        return parse_quoted(parser);
    if (token.kind == TOKEN_NAME && !name_is_keyword(token.name))
        return parse_name(parser);
    if (token.kind == TOKEN_OPEN_PAREN)
        return parse_parenthesised(parser);
    if (accept(parser, TOKEN_PERCENT)) {
        Expr *expr = parse_parenthesised(parser);
        expr->forbids_temporaries = true;
        return expr;
    }
    if (accept(parser, TOKEN_NUMBER))
        return new_number(parser, literal_number(parser->diagnostics, &token), token.at);
    report_expected(parser, "an expression");
    return new_number(parser, 0, token.at);
}

static Expr *new_step(Parser *parser, ExprKind kind, const Token *sign, Expr *operand)
{
    return new_operation(parser, kind, sign->kind == TOKEN_INCREMENT ? OP_ADD : OP_SUB, sign->at, operand,
                         NULL);
}

/* unary = ("+" | "-" | "~" | "!" | "++" | "--") unary | primary ("++" | "--")* */
static Expr *parse_unary(Parser *parser)
{
    TokenKind kind = parser->token.kind;
    if (kind != TOKEN_PLUS && kind != TOKEN_MINUS && kind != TOKEN_TILDE && kind != TOKEN_BANG &&
        kind != TOKEN_INCREMENT && kind != TOKEN_DECREMENT) {
        Expr *expr = parse_primary(parser);
        while (accept(parser, TOKEN_INCREMENT) || accept(parser, TOKEN_DECREMENT))
            expr = new_step(parser, EXPR_POSTFIX, &parser->previous, expr);
        return expr;
    }
    Token sign = parser->token;
    advance(parser);
    Expr *operand = parse_nested(parser, parse_unary);
    switch (kind) {
    case TOKEN_PLUS: return operand;
    case TOKEN_MINUS:
        return new_operation(parser, EXPR_BINARY, OP_SUB, sign.at, new_number(parser, 0, sign.at), operand);
    case TOKEN_TILDE:
        return new_operation(parser, EXPR_BINARY, OP_XOR, sign.at, operand, new_number(parser, -1, sign.at));
    case TOKEN_BANG: return new_operation(parser, EXPR_NOT, OP_NOP, sign.at, operand, NULL);
    default: return new_step(parser, EXPR_PREFIX, &sign, operand);
    }
}

/* binary = unary (OPERATOR unary)*, grouped by C's precedence */
static Expr *parse_binary(Parser *parser, unsigned above)
{
    Expr *left = parse_unary(parser);
    while (token_precedence(parser->token.kind) > above) {
        TokenKind sign = parser->token.kind;
        Position at = parser->token.at;
        advance(parser);
        ExprKind kind = sign == TOKEN_AND_AND || sign == TOKEN_OR_OR ? EXPR_LOGICAL : EXPR_BINARY;
        left = new_operation(parser, kind, token_operation(sign), at, left,
                             parse_binary(parser, token_precedence(sign)));
    }
    return left;
}

/* assignment = binary ["?" expression ":" assignment | ASSIGNING-OPERATOR assignment] */
static Expr *parse_assignment(Parser *parser)
{
    Expr *left = parse_binary(parser, 0);
    TokenKind sign = parser->token.kind;
    Position at = parser->token.at;
    if (accept(parser, TOKEN_QUESTION)) {
        Expr *if_true = parse_nested(parser, parse_expression);
        expect(parser, TOKEN_COLON, "':'");
        Expr *choice =
            new_operation(parser, EXPR_CHOICE, OP_NOP, at, if_true, parse_nested(parser, parse_assignment));
        choice->test = adopt(parser, choice, left);
        return choice;
    }
    if (!token_assigns(sign))
        return left;
    advance(parser);
    return new_operation(parser, sign == TOKEN_ASSIGN ? EXPR_ASSIGN : EXPR_UPDATE, token_operation(sign), at,
                         left, parse_nested(parser, parse_assignment));
}

/* expression = assignment ("," assignment)* */
static Expr *parse_expression(Parser *parser)
{
    Expr *left = parse_assignment(parser);
    while (accept(parser, TOKEN_COMMA)) {
        Position at = parser->previous.at;
        left = new_operation(parser, EXPR_COMMA, OP_NOP, at, left, parse_assignment(parser));
    }
    return left;
}

/* Statements. Each function returns a list, which may be empty. */

static Stmt *new_stmt(Parser *parser, StmtKind kind, Position at)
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
        descend(parser);
    Stmt *body = parse_statement(parser);
    for (Stmt *last = body; last != NULL && last->kind == STMT_LABEL; last = last->next)
        last->next = parse_statement(parser);
    parser->depth -= !is_block;
    return body;
}

static void end_statement(Parser *parser)
{
    expect(parser, TOKEN_SEMICOLON, "';'");
}

/* declaration = TYPE declarator ("," declarator)* ";"
 * declarator = NAME ":" primary ["=" assignment] */
static Stmt *parse_declaration(Parser *parser)
{
    RegisterClass class = parser->token.name->value;
    Stmt *first = NULL;
    Stmt **link = &first;
    advance(parser);
    do {
        Stmt *stmt = *link = new_stmt(parser, STMT_DECLARATION, parser->token.at);
        link = &stmt->next;
        if (parser->token.kind != TOKEN_NAME || current_word(parser) != WORD_PLAIN) {
            report_expected(parser, "a variable's name");
            break;
        }
        stmt->name = parser->token.name;
        stmt->register_class = class;
        advance(parser);
        expect(parser, TOKEN_COLON, "':' and a register");
        stmt->home = parse_primary(parser);
        if (accept(parser, TOKEN_ASSIGN))
            stmt->expr = parse_assignment(parser);
    } while (accept(parser, TOKEN_COMMA));
    end_statement(parser);
    return first;
}

/* simple = declaration | NAME ":" | "_" | [expression] ";" */
static Stmt *parse_simple(Parser *parser)
{
    if (current_word(parser) == WORD_TYPE)
        return parse_declaration(parser);
    if (accept(parser, TOKEN_SEMICOLON))
        return NULL;
    Stmt *stmt = new_stmt(parser, STMT_EXPRESSION, parser->token.at);
    stmt->expr = parse_expression(parser);
    if (stmt->expr->kind == EXPR_NAME && accept(parser, TOKEN_COLON))
        stmt->kind = STMT_LABEL;
    else if (stmt->expr->kind == EXPR_NAME && strcmp(stmt->expr->name->text, "_") == 0)
        return NULL; /* asks for a line record, which every line has anyway */
    else
        end_statement(parser);
    return stmt;
}

/* if = "if" parenthesised statement ["else" statement]; a chain of `else if` does not nest the parser */
static Stmt *parse_if(Parser *parser)
{
    Stmt *first = NULL;
    for (Stmt **link = &first;; link = &(*link)->otherwise) {
        if (!accept_word(parser, WORD_IF)) {
            *link = parse_body(parser);
            return first;
        }
        *link = new_stmt(parser, STMT_IF, parser->previous.at);
        (*link)->expr = parse_parenthesised(parser);
        (*link)->body = parse_body(parser);
        if (!accept_word(parser, WORD_ELSE))
            return first;
    }
}

/* for = "for" "(" simple [expression] ";" [expression] ")" statement */
static Stmt *parse_for(Parser *parser)
{
    Stmt *loop = new_stmt(parser, STMT_FOR, parser->previous.at);
    expect(parser, TOKEN_OPEN_PAREN, "'('");
    loop->start = parse_simple(parser);
    if (parser->token.kind != TOKEN_SEMICOLON)
        loop->expr = parse_expression(parser);
    end_statement(parser);
    if (parser->token.kind != TOKEN_CLOSE_PAREN)
        loop->step = parse_expression(parser);
    expect(parser, TOKEN_CLOSE_PAREN, "')'");
    loop->body = parse_body(parser);
    return loop;
}

static Stmt *parse_while_head(Parser *parser)
{
    Stmt *loop = new_stmt(parser, STMT_WHILE, parser->previous.at);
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
    Stmt *loop = new_stmt(parser, STMT_FOR, parser->previous.at);
    loop->expr = new_number(parser, 0, loop->at);
    loop->body = parse_body(parser);
    if (parser->loop_begun != NULL || !accept_word(parser, WORD_WHILE))
        return loop;
    Stmt *head = parse_while_head(parser);
    if (accept(parser, TOKEN_SEMICOLON)) {
        loop->kind = STMT_DO_WHILE;
        loop->expr = head->expr;
    } else {
        parser->loop_begun = head;
    }
    return loop;
}

/* goto = "goto" NAME ";", where the macro L_NAME gives the label's number if there is such a macro */
static Stmt *parse_goto(Parser *parser)
{
    Stmt *jump = new_stmt(parser, STMT_GOTO, parser->previous.at);
    Token target = parser->token;
    if (target.kind != TOKEN_NAME && target.kind != TOKEN_NUMBER) {
        report_expected(parser, "a label");
        return jump;
    }
    Text prefixed = {.arena = parser->arena};
    text_append(&prefixed, "L_", 2);
    text_append(&prefixed, token_text(&target), target.length);
    Name *name = name_of(parser->preprocessor->names, text_string(&prefixed));
    if (name->macro != NULL) {
        Token macro = {.kind = TOKEN_NAME, .name = name, .length = name->length, .at = target.at};
        preprocessor_insert(parser->preprocessor, macro);
        advance(parser);
    }
    jump->expr = parse_expression(parser);
    end_statement(parser);
    return jump;
}

static Stmt *parse_loop_exit(Parser *parser, StmtKind kind)
{
    Stmt *jump = new_stmt(parser, kind, parser->previous.at);
    end_statement(parser);
    return jump;
}

/* Skips what is left of a faulty statement, which always includes the token that it started at. */
static void recover(Parser *parser, Position start)
{
    if (parser->token.at == start && parser->token.kind != TOKEN_END)
        advance(parser);
    while (parser->previous.kind != TOKEN_SEMICOLON && parser->previous.kind != TOKEN_CLOSE_BRACE &&
           parser->token.kind != TOKEN_OPEN_BRACE && parser->token.kind != TOKEN_CLOSE_BRACE &&
           parser->token.kind != TOKEN_END &&
           !(parser->token.starts_line && parser->previous.kind != TOKEN_COMMA))
        advance(parser);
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
static Stmt *parse_block(Parser *parser)
{
    Stmt *block = new_stmt(parser, STMT_BLOCK, parser->token.at);
    descend(parser);
    parser->diagnostics->muted = false;
    advance(parser);
    block->body = parse_list(parser);
    parser->depth--;
    if (!accept(parser, TOKEN_CLOSE_BRACE))
        report_error(parser->diagnostics, block->at, "this '{' has no '}'");
    return block;
}

static Stmt *parse_statement(Parser *parser)
{
    if (parser->loop_begun != NULL)
        return parse_while_body(parser, parser->loop_begun);
    if (parser->token.kind == TOKEN_OPEN_BRACE)
        return parse_block(parser);
    Word word = current_word(parser);
    if (word <= WORD_TYPE)
        return parse_simple(parser);
    if (word == WORD_IF)
        return parse_if(parser);
    advance(parser);
    switch (word) {
    case WORD_FOR: return parse_for(parser);
    case WORD_DO: return parse_do(parser);
    case WORD_WHILE: return parse_while_body(parser, parse_while_head(parser));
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
    advance(&parser);
    parser.program.statements = parse_list(&parser);
    if (parser.token.kind != TOKEN_END)
        report_error(parser.diagnostics, parser.token.at, "this '}' has no '{'");
    return parser.program;
}
