/* parse_expression.c - expressions, by recursive descent. Runs of operators become lists, not deep trees. */
#include "essen/parser.h"

Token take_token(Reader *reader)
{
    Token token = reader->token;
    reader->after_last = token.at + token.length;
    reader->token = next_token(&reader->scanner);
    return token;
}

bool sees_mark(const Reader *reader, char mark)
{
    return reader->token.kind == TOKEN_MARK && reader->token.text[0] == mark;
}

bool takes_mark(Reader *reader, char mark)
{
    bool is_there = sees_mark(reader, mark);
    if (is_there)
        take_token(reader);
    return is_there;
}

void refuse_token(const Reader *reader, const char *wanted)
{
    const Token *token = &reader->token;
    Diagnostics *diagnostics = reader->scanner.diagnostics;
    if (token->kind == TOKEN_END && reader->shaping != NULL)
        reader->shaping->shape = OSE_ENTRY_UNFINISHED;
    if (token->kind == TOKEN_END)
        report_fatal(diagnostics, token->at, "expected %s, but the text ends", wanted);
    if (token->kind == TOKEN_STRING || token->text[0] == '\'')
        report_fatal(diagnostics, token->at, "expected %s, not quoted text", wanted);
    report_fatal(diagnostics, token->at, "expected %s, not '%.*s'", wanted,
                 token->length < LONGEST_QUOTED ? (int)token->length : LONGEST_QUOTED, token->text);
}

void expect_mark(Reader *reader, char mark)
{
    if (!takes_mark(reader, mark))
        refuse_token(reader, (char[]){'\'', mark, '\'', '\0'});
}

bool line_goes_on(const Reader *reader)
{
    return reader->brackets > 0 || !reader->token.starts_line;
}

void descend(Reader *reader)
{
    if (reader->depth++ == MAX_NESTING)
        report_fatal(reader->scanner.diagnostics, reader->token.at,
                     "blocks and expressions nest more than %d deep", MAX_NESTING);
}

Node *node_new(Reader *reader, NodeKind kind, Position at)
{
    Node *node = ARENA_NEW(reader->arena, Node);
    node->kind = kind;
    node->at = at;
    reader->definition->node_count++;
    return node;
}

Node *node_around(Reader *reader, NodeKind kind, Position at, Node *first_part)
{
    Node *node = node_new(reader, kind, at);
    add_part(reader, node, first_part);
    return node;
}

void add_part(Reader *reader, Node *node, Node *part)
{
    VEC_PUSH(reader->arena, node->parts, part);
}

static bool sees(const Reader *reader, TokenKind kind)
{
    return reader->token.kind == kind && line_goes_on(reader);
}

static Node *read_nested(Reader *reader, Node *(*read)(Reader *))
{
    descend(reader);
    Node *node = read(reader);
    reader->depth--;
    return node;
}

/* Operands */

Node *read_name_node(Reader *reader)
{
    if (reader->token.kind != TOKEN_NAME)
        refuse_token(reader, "a name");
    Node *node = node_new(reader, NODE_NAME, reader->token.at);
    node->word = take_token(reader).word;
    VEC_PUSH(reader->arena, reader->definition->mentions, node);
    return node;
}

/* list: OPENER {expression [","]} CLOSER */
static Node *read_list(Reader *reader, Node *node, char closer)
{
    reader->brackets++;
    take_token(reader);
    while (!takes_mark(reader, closer)) {
        if (reader->token.kind == TOKEN_END || sees_mark(reader, '}') || sees_mark(reader, ';'))
            expect_mark(reader, closer);
        add_part(reader, node, read_nested(reader, read_expression));
        if (takes_mark(reader, ',') && sees_mark(reader, ')'))
            refuse_token(reader, "an expression");
    }
    reader->brackets--;
    return node;
}

static Node *read_bracketed(Reader *reader, char closer)
{
    reader->brackets++;
    take_token(reader);
    Node *node = read_nested(reader, read_expression);
    expect_mark(reader, closer);
    reader->brackets--;
    return node;
}

static Node *read_literal(Reader *reader)
{
    Token token = take_token(reader);
    Node *node = node_new(reader, NODE_INTEGER, token.at);
    if (token.kind == TOKEN_FLOAT) {
        node->kind = NODE_FLOAT;
        node->real = token.real;
    } else if (token.kind == TOKEN_STRING) {
        node->kind = NODE_STRING;
        node->bytes = token.bytes;
    } else {
        node->integer = token.kind == TOKEN_INTEGER ? token.integer : -(token.kind == TOKEN_TRUE);
    }
    return node;
}

/* primary: LITERAL | ["#"] NAME | NAME list | list | "(" expression ")" */
static Node *read_primary(Reader *reader)
{
    TokenKind kind = reader->token.kind;
    if (reader->token.needs_minus)
        report_fatal(reader->scanner.diagnostics, reader->token.at, "this number does not fit in 64 bits");
    if ((kind >= TOKEN_INTEGER && kind <= TOKEN_STRING) || kind == TOKEN_TRUE || kind == TOKEN_FALSE)
        return read_literal(reader);
    if (sees_mark(reader, '['))
        return read_list(reader, node_new(reader, NODE_ARRAY, reader->token.at), ']');
    if (sees_mark(reader, '(')) {
        Node *node = read_bracketed(reader, ')');
        node->is_bracketed = true;
        return node;
    }
    bool declares = takes_mark(reader, '#');
    if (!declares && kind != TOKEN_NAME)
        refuse_token(reader, "an expression");
    Node *node = read_name_node(reader);
    if (declares && (!sees(reader, TOKEN_ASSIGN) || reader->token.op != OP_NOP))
        report_fatal(reader->scanner.diagnostics, node->at, "a declaration needs a value: '#%.60s = ...'",
                     node->word->text);
    node->use = declares ? USE_DECLARE : USE_READ;
    if (!sees_mark(reader, '(') || !line_goes_on(reader))
        return node;
    node->kind = NODE_CALL;
    return read_list(reader, node, ')');
}

static bool can_be_assigned(const Node *node)
{
    return node->kind == NODE_NAME || node->kind == NODE_ELEMENT;
}

static Node *assignment_new(Reader *reader, NodeKind kind, Token sign, Node *target)
{
    if (!can_be_assigned(target))
        report_fatal(reader->scanner.diagnostics, sign.at, "'%.*s' needs a variable or an element to change",
                     (int)sign.length, sign.text);
    if (target->use == USE_READ)
        target->use = reader->is_starting_loop && sign.op == OP_NOP ? USE_DECLARE : USE_ASSIGN;
    Node *node = node_around(reader, kind, sign.at, target);
    node->op = sign.op;
    return node;
}

/* postfix: primary {"[" expression "]"} ["++" | "--"] */
static Node *read_postfix(Reader *reader)
{
    unsigned depth = reader->depth;
    Node *node = read_primary(reader);
    while (sees_mark(reader, '[') && line_goes_on(reader) && node->kind > NODE_FLOAT) {
        node = node_around(reader, NODE_ELEMENT, reader->token.at, node);
        add_part(reader, node, read_bracketed(reader, ']'));
        descend(reader);
    }
    reader->depth = depth;
    if (sees(reader, TOKEN_STEP) && can_be_assigned(node))
        return assignment_new(reader, NODE_POSTFIX, take_token(reader), node);
    return node;
}

/* Operators */

/* unary: ("!" | "~" | "-" | "+" | "++" | "--") unary | postfix */
static Node *read_unary(Reader *reader)
{
    const Token *next = &reader->token;
    bool is_sign = next->kind == TOKEN_OPERATOR && (next->op == OP_ADD || next->op == OP_SUB);
    if (!is_sign && next->kind != TOKEN_STEP && !sees_mark(reader, '!') && !sees_mark(reader, '~'))
        return read_postfix(reader);
    Token sign = take_token(reader);
    if (sign.kind == TOKEN_STEP)
        return assignment_new(reader, NODE_PREFIX, sign, read_nested(reader, read_unary));
    if (sign.op == OP_SUB && next->needs_minus)
        return read_literal(reader);
    Node *node = node_around(reader, NODE_UNARY, sign.at, read_nested(reader, read_unary));
    node->op = (uint8_t)sign.text[0];
    return node;
}

enum { BINDS_OR = 1, BINDS_XOR, BINDS_AND, BINDS_EQUAL, BINDS_ORDER, BINDS_SHIFT, BINDS_SUM, BINDS_PRODUCT };

static unsigned binding_of(Op op)
{
    switch (op) {
    case OP_OR: return BINDS_OR;
    case OP_XOR: return BINDS_XOR;
    case OP_AND: return BINDS_AND;
    case OP_CMPE:
    case OP_CMPNE: return BINDS_EQUAL;
    case OP_SHL:
    case OP_SAR: return BINDS_SHIFT;
    case OP_ADD:
    case OP_SUB: return BINDS_SUM;
    default: return is_comparison(op) ? BINDS_ORDER : BINDS_PRODUCT;
    }
}

static Op last_operator(const Node *node)
{
    return node->kind == NODE_CHAIN ? VEC_LAST(node->parts)->joiner : OP_NOP;
}

static bool is_bare_comparison(const Node *node)
{
    return !node->is_bracketed && is_comparison(last_operator(node));
}

/* `a < b & c < d` is meant as it groups, and `a & 4 == 0` is not. */
static void warn_of_grouping(const Reader *reader, const Node *left, Token sign, const Node *right)
{
    bool is_bitwise = binding_of(sign.op) <= BINDS_AND;
    bool left_is_mix = left->kind == NODE_CHAIN && binding_of(last_operator(left)) <= BINDS_ORDER;
    if (is_bitwise && ((is_bare_comparison(right) && !left_is_mix) ||
                       (is_bare_comparison(left) && right->kind <= NODE_NAME)))
        report_warning(reader->scanner.diagnostics, sign.at,
                       "the comparison is made before the '%c'; add brackets to say which you mean",
                       sign.text[0]);
}

/* binary: unary {OPERATOR binary}, with the operators that bind at least this tightly */
static Node *read_binary(Reader *reader, unsigned loosest)
{
    Node *left = read_unary(reader), *chain = NULL;
    while (sees(reader, TOKEN_OPERATOR) && binding_of(reader->token.op) >= loosest) {
        Token sign = take_token(reader);
        descend(reader);
        Node *right = read_binary(reader, binding_of(sign.op) + 1);
        reader->depth--;
        warn_of_grouping(reader, left, sign, right);
        if (chain == NULL)
            left = chain = node_around(reader, NODE_CHAIN, left->at, left);
        right->joiner = sign.op;
        right->joiner_at = sign.at;
        add_part(reader, chain, right);
    }
    return left;
}

/* disjunction: conjunction {"||" conjunction}; conjunction: binary {"&&" binary} */
static Node *read_logical(Reader *reader, Op op)
{
    for (Node *run = NULL;; take_token(reader)) {
        Node *operand = op == OP_OR ? read_logical(reader, OP_AND) : read_binary(reader, BINDS_OR);
        bool goes_on = sees(reader, TOKEN_LOGICAL) && reader->token.op == op;
        if (run == NULL && !goes_on)
            return operand;
        if (run == NULL)
            run = node_new(reader, NODE_LOGICAL, operand->at);
        run->op = op;
        add_part(reader, run, operand);
        if (!goes_on)
            return run;
    }
}

/* expression: disjunction ["?" expression ":" expression | ASSIGN expression] */
Node *read_expression(Reader *reader)
{
    Node *node = read_logical(reader, OP_OR);
    if (sees_mark(reader, '?') && line_goes_on(reader)) {
        node = node_around(reader, NODE_CHOICE, take_token(reader).at, node);
        add_part(reader, node, read_nested(reader, read_expression));
        expect_mark(reader, ':');
    } else if (sees(reader, TOKEN_ASSIGN)) {
        node = assignment_new(reader, NODE_ASSIGN, take_token(reader), node);
    } else {
        return node;
    }
    add_part(reader, node, read_nested(reader, read_expression));
    return node;
}
