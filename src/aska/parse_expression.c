/* parse_expression.c - the grammar of expressions. */
#include "aska/literal.h"
#include "aska/parser.h"

static Expr *new_expr(Parser *parser, ExprKind kind, Position at)
{
    Expr *expr = ARENA_NEW(parser->arena, Expr);
    expr->kind = kind;
    expr->at = at;
    parser->program.expression_count++;
    return expr;
}

Expr *parser_number(Parser *parser, int32_t value, Position at)
{
    Expr *number = new_expr(parser, EXPR_NUMBER, at);
    number->value = value;
    return number;
}

static Expr *spelt_number(Parser *parser, const Token *token)
{
    Expr *number = new_expr(parser, literal_is_float(token) ? EXPR_FLOAT : EXPR_NUMBER, token->at);
    number->bytes = (const uint8_t *)token->text;
    number->length = token->length;
    if (number->kind == EXPR_NUMBER)
        number->value = literal_number(parser->diagnostics, token);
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

static Expr *parse_nested(Parser *parser, Expr *(*parse)(Parser *))
{
    parser_descend(parser);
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
        parser_advance(parser);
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
        } while (parser_accept(parser, TOKEN_COMMA));
        call->argument_count = parser->arguments.count - first;
        call->arguments =
            arena_copy(parser->arena, parser->arguments.items + first, call->argument_count * sizeof(Expr *));
        parser->arguments.count = first;
    }
    parser_expect(parser, TOKEN_CLOSE_PAREN, "',' or ')'");
}

/* name = NAME ["(" arguments] | "DB" "%" "(" arguments */
static Expr *parse_name(Parser *parser)
{
    Expr *expr = new_expr(parser, EXPR_NAME, parser->token.at);
    const char *text = parser->token.name->text;
    expr->name = parser->token.name;
    parser_advance(parser);
    if (parser->token.kind == TOKEN_PERCENT && strcmp(text, "DB") == 0)
        parser_advance(parser);
    if (parser_accept(parser, TOKEN_OPEN_PAREN)) {
        expr->kind = EXPR_CALL;
        parse_arguments(parser, expr);
        if (strcmp(text, "GLOBALLABELS") == 0 || strcmp(text, "lbstk0") == 0)
            VEC_PUSH(parser->arena, parser->program.label_reservations, expr);
    }
    return expr;
}

/* parenthesised = "(" expression ")" */
Expr *parse_parenthesised(Parser *parser)
{
    parser_expect(parser, TOKEN_OPEN_PAREN, "'('");
    Expr *expr = parse_nested(parser, parse_expression);
    parser_expect(parser, TOKEN_CLOSE_PAREN, "')'");
    return expr;
}

/* primary = NUMBER | quoted | name | ["%"] parenthesised */
Expr *parse_primary(Parser *parser)
{
    Token token = parser->token;
    if (token.kind == TOKEN_CHARACTERS || token.kind == TOKEN_STRING)
        return parse_quoted(parser);
    if (token.kind == TOKEN_NAME && !name_is_keyword(token.name))
        return parse_name(parser);
    if (token.kind == TOKEN_OPEN_PAREN)
        return parse_parenthesised(parser);
    if (parser_accept(parser, TOKEN_PERCENT)) {
        Expr *expr = parse_parenthesised(parser);
        expr->forbids_temporaries = true;
        return expr;
    }
    if (parser_accept(parser, TOKEN_NUMBER))
        return spelt_number(parser, &token);
    parser_report_expected(parser, "an expression");
    return parser_number(parser, 0, token.at);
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
        while (parser_accept(parser, TOKEN_INCREMENT) || parser_accept(parser, TOKEN_DECREMENT))
            expr = new_step(parser, EXPR_POSTFIX, &parser->previous, expr);
        return expr;
    }
    Token sign = parser->token;
    parser_advance(parser);
    Expr *operand = parse_nested(parser, parse_unary);
    switch (kind) {
    case TOKEN_PLUS: return operand;
    case TOKEN_MINUS:
        return new_operation(parser, EXPR_BINARY, OP_SUB, sign.at, parser_number(parser, 0, sign.at),
                             operand);
    case TOKEN_TILDE:
        return new_operation(parser, EXPR_BINARY, OP_XOR, sign.at, operand,
                             parser_number(parser, -1, sign.at));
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
        parser_advance(parser);
        ExprKind kind = sign == TOKEN_AND_AND || sign == TOKEN_OR_OR ? EXPR_LOGICAL : EXPR_BINARY;
        left = new_operation(parser, kind, token_operation(sign), at, left,
                             parse_binary(parser, token_precedence(sign)));
    }
    return left;
}

/* assignment = binary ["?" expression ":" assignment | ASSIGNING-OPERATOR assignment] */
Expr *parse_assignment(Parser *parser)
{
    Expr *left = parse_binary(parser, 0);
    TokenKind sign = parser->token.kind;
    Position at = parser->token.at;
    if (parser_accept(parser, TOKEN_QUESTION)) {
        Expr *if_true = parse_nested(parser, parse_expression);
        parser_expect(parser, TOKEN_COLON, "':'");
        Expr *choice =
            new_operation(parser, EXPR_CHOICE, OP_NOP, at, if_true, parse_nested(parser, parse_assignment));
        choice->test = adopt(parser, choice, left);
        return choice;
    }
    if (!token_assigns(sign))
        return left;
    parser_advance(parser);
    return new_operation(parser, sign == TOKEN_ASSIGN ? EXPR_ASSIGN : EXPR_UPDATE, token_operation(sign), at,
                         left, parse_nested(parser, parse_assignment));
}

/* expression = assignment ("," assignment)* */
Expr *parse_expression(Parser *parser)
{
    Expr *left = parse_assignment(parser);
    while (parser_accept(parser, TOKEN_COMMA)) {
        Position at = parser->previous.at;
        left = new_operation(parser, EXPR_COMMA, OP_NOP, at, left, parse_assignment(parser));
    }
    return left;
}
