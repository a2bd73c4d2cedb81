/* parse_expression.c - the grammar of expressions. */
#include "aska/literal.h"
#include "aska/parser.h"

static Expr *new_expr(Parser *parser, ExprKind kind, Position at)
{
    Expr *expr = ARENA_NEW(parser->arena, Expr);
    expr->kind = kind;
    expr->at = at;
    parser->program.expression_count += kind != EXPR_NUMBER && kind != EXPR_FLOAT;
    return expr;
}

Expr *parser_number(Parser *parser, int32_t value, Position at)
{
    Expr *number = new_expr(parser, EXPR_NUMBER, at);
    number->value = value;
    number->is_literal = true;
    return number;
}

static Expr *spelt_number(Parser *parser, const Token *token)
{
    Expr *number = new_expr(parser, literal_is_float(token) ? EXPR_FLOAT : EXPR_NUMBER, token->at);
    number->bytes = (const uint8_t *)token->text;
    number->length = token->length;
    number->is_literal = true;
    if (number->kind == EXPR_NUMBER)
        number->value = literal_number(parser->diagnostics, token);
    return number;
}

/* Later passes recurse over the tree, so its height is limited. */
static Expr *adopt(Parser *parser, Expr *parent, Expr *child)
{
    if (child == NULL || child->height < parent->height)
        return child;
    if (child->height == MAX_NESTING)
        report_fatal(parser->diagnostics, parent->at, "this expression is nested more than %d deep",
                     MAX_NESTING);
    parent->height = child->height + 1U;
    return child;
}

static Expr *new_operation(Parser *parser, ExprKind kind, Op op, Position at, Expr *left, Expr *right)
{
    Expr *expr = new_expr(parser, kind, at);
    expr->op = op;
    expr->is_literal = (kind == EXPR_BINARY && left->is_literal && right->is_literal) ||
                       (kind == EXPR_UNARY && left->is_literal);
    if (kind == EXPR_BINARY && left->kind == EXPR_BINARY && !left->forbids_temporaries) {
        expr->height = left->height; /* they walk a chain by a loop */
        expr->left = left;
    } else {
        expr->left = adopt(parser, expr, left);
    }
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

/* arguments = [argument ("," argument)*] CLOSING; a list may end with a comma */
static void parse_arguments(Parser *parser, Expr *call, TokenKind closing)
{
    uint32_t first = parser->arguments.count;
    if (parser->token.kind != closing) {
        do {
            Expr *argument = adopt(parser, call, parse_nested(parser, parse_argument));
            VEC_PUSH(parser->arena, parser->arguments, argument);
        } while (parser_accept(parser, TOKEN_COMMA) &&
                 !(call->kind == EXPR_LIST && parser->token.kind == closing));
        call->argument_count = parser->arguments.count - first;
        call->arguments =
            arena_copy(parser->arena, parser->arguments.items + first, call->argument_count * sizeof(Expr *));
        parser->arguments.count = first;
    }
    parser_expect(parser, closing, call->kind == EXPR_LIST ? "',' or '}'" : "',' or ')'");
}

/* argument = assignment | "{" arguments */
Expr *parse_argument(Parser *parser)
{
    if (!parser_accept(parser, TOKEN_OPEN_BRACE))
        return parse_assignment(parser);
    Expr *list = new_expr(parser, EXPR_LIST, parser->previous.at);
    parse_arguments(parser, list, TOKEN_CLOSE_BRACE);
    return list;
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
        parse_arguments(parser, expr, TOKEN_CLOSE_PAREN);
        parser->program.has_exports |= strcmp(text, "EXPORT") == 0;
        if (strcmp(text, "GLOBALLABELS") == 0 || strcmp(text, "lbstk0") == 0)
            VEC_PUSH(parser->arena, parser->program.label_reservations, expr);
    }
    return expr;
}

static Expr *parse_enclosed(Parser *parser, TokenKind closing, const char *spelling)
{
    Expr *expr = parse_nested(parser, parse_expression);
    parser_expect(parser, closing, spelling);
    return expr;
}

/* One of C's words in parentheses, with an operand after it, was meant as a cast. */
static Expr *parse_group(Parser *parser)
{
    Expr *expr = parse_enclosed(parser, TOKEN_CLOSE_PAREN, "')'");
    bool has_operand = parser->token.kind == TOKEN_NUMBER || parser->token.kind == TOKEN_NAME;
    if (expr->kind == EXPR_NAME && has_operand && advise_on_c_word(&(Speller){.word = expr->name->text}))
        report_unknown_type(parser, expr->name, expr->at);
    return expr;
}

/* parenthesised = "(" expression ")" */
Expr *parse_parenthesised(Parser *parser)
{
    parser_expect(parser, TOKEN_OPEN_PAREN, "'('");
    return parse_enclosed(parser, TOKEN_CLOSE_PAREN, "')'");
}

static Expr *parse_unary(Parser *parser);

static Expr *parse_cast(Parser *parser)
{
    Position at = parser->previous.at;
    Type type = parse_type(parser);
    parser_expect(parser, TOKEN_CLOSE_PAREN, "')'");
    Expr *cast = new_operation(parser, EXPR_CONVERT, OP_NOP, at, parse_nested(parser, parse_unary), NULL);
    cast->type = type;
    return cast;
}

/* primary = NUMBER | quoted | name | ["%"] parenthesised | "(" type ")" unary */
Expr *parse_primary(Parser *parser)
{
    TokenKind kind = parser->token.kind;
    if (kind == TOKEN_CHARACTERS || kind == TOKEN_STRING)
        return parse_quoted(parser);
    if (kind == TOKEN_NAME && !name_is_keyword(parser->token.name))
        return parse_name(parser);
    if (parser_accept(parser, TOKEN_OPEN_PAREN))
        return parser_current_word(parser) == WORD_TYPE ? parse_cast(parser) : parse_group(parser);
    if (parser_accept(parser, TOKEN_PERCENT)) {
        Expr *expr = parse_parenthesised(parser);
        expr->forbids_temporaries = true;
        return expr;
    }
    if (parser_accept(parser, TOKEN_NUMBER))
        return spelt_number(parser, &parser->previous);
    parser_report_expected(parser, "an expression");
    return parser_number(parser, 0, parser->token.at);
}

static Op step_operation(TokenKind sign)
{
    return sign == TOKEN_INCREMENT ? OP_ADD : OP_SUB;
}

/* postfix = primary ("++" | "--" | "[" expression "]")* */
static Expr *parse_postfix(Parser *parser)
{
    for (Expr *expr = parse_primary(parser);;) {
        Position at = parser->token.at;
        if (parser_accept(parser, TOKEN_INCREMENT) || parser_accept(parser, TOKEN_DECREMENT))
            expr = new_operation(parser, EXPR_POSTFIX, step_operation(parser->previous.kind), at, expr, NULL);
        else if (parser_accept(parser, TOKEN_OPEN_BRACKET))
            expr = new_operation(parser, EXPR_ELEMENT, OP_NOP, expr->at, expr,
                                 parse_enclosed(parser, TOKEN_CLOSE_BRACKET, "']'"));
        else
            return expr;
    }
}

static Expr *address_of(Parser *parser, Position at, Expr *element)
{
    if (element->kind == EXPR_ELEMENT)
        return new_operation(parser, EXPR_BINARY, OP_ADD, at, element->left, element->right);
    report_error(parser->diagnostics, at, "only an element of an array has an address");
    return element;
}

/* unary = ("+" | "-" | "~" | "!" | "*" | "&" | "++" | "--") unary | postfix */
static Expr *parse_unary(Parser *parser)
{
    TokenKind sign = parser->token.kind;
    Position at = parser->token.at;
    if (sign != TOKEN_PLUS && sign != TOKEN_MINUS && sign != TOKEN_TILDE && sign != TOKEN_BANG &&
        sign != TOKEN_STAR && sign != TOKEN_AMPERSAND && sign != TOKEN_INCREMENT && sign != TOKEN_DECREMENT)
        return parse_postfix(parser);
    parser_advance(parser);
    Expr *operand = parse_nested(parser, parse_unary);
    switch (sign) {
    case TOKEN_PLUS: return operand;
    case TOKEN_MINUS: return new_operation(parser, EXPR_UNARY, OP_FNEG, at, operand, NULL);
    case TOKEN_TILDE:
        return new_operation(parser, EXPR_BINARY, OP_XOR, at, operand, parser_number(parser, -1, at));
    case TOKEN_BANG: return new_operation(parser, EXPR_NOT, OP_NOP, at, operand, NULL);
    case TOKEN_STAR:
        return new_operation(parser, EXPR_ELEMENT, OP_NOP, at, operand, parser_number(parser, 0, at));
    case TOKEN_AMPERSAND: return address_of(parser, at, operand);
    default: return new_operation(parser, EXPR_PREFIX, step_operation(sign), at, operand, NULL);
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
        parser_descend(parser);
        Expr *right = parse_binary(parser, token_precedence(sign));
        parser->depth--;
        left = new_operation(parser, kind, token_operation(sign), at, left, right);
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
