/* condition.c - work out the expression of an #if.
 *
 * It follows C and not ASKA: values have 64 bits, true is 1, and a leading zero means octal. */
#include <stdlib.h>

#include "aska/literal.h"
#include "aska/preprocessor.h"
#include "bytecode/arithmetic.h"

typedef struct {
    Preprocessor *pp;
    Token token;
    unsigned depth;
    unsigned unevaluated; /* how many enclosing operands are being skipped */
} Evaluator;

static void advance(Evaluator *evaluator)
{
    evaluator->token = preprocessor_next(evaluator->pp);
}

static _Noreturn void fail(Evaluator *evaluator, const char *expected)
{
    report_fatal(evaluator->pp->diagnostics, evaluator->token.at, "expected %s in this condition", expected);
}

static void expect(Evaluator *evaluator, TokenKind kind, const char *spelling)
{
    if (evaluator->token.kind != kind)
        fail(evaluator, spelling);
    advance(evaluator);
}

static int64_t number_value(Evaluator *evaluator)
{
    const char *text = arena_string(evaluator->pp->arena, evaluator->token.text, evaluator->token.length);
    char *suffix;
    uint64_t value = strtoull(text, &suffix, 0);
    if (suffix[strspn(suffix, "uUlL")] != '\0')
        fail(evaluator, "an integer");
    return (int64_t)value;
}

/* defined NAME | defined ( NAME ) */
static bool read_defined(Evaluator *evaluator)
{
    evaluator->token = next_unexpanded_token(evaluator->pp);
    bool has_parentheses = evaluator->token.kind == TOKEN_OPEN_PAREN;
    if (has_parentheses)
        evaluator->token = next_unexpanded_token(evaluator->pp);
    if (evaluator->token.kind != TOKEN_NAME)
        fail(evaluator, "a macro's name");
    bool is_defined = name_is_defined(evaluator->token.name);
    advance(evaluator);
    if (has_parentheses)
        expect(evaluator, TOKEN_CLOSE_PAREN, "')'");
    return is_defined;
}

static int64_t read_atom(Evaluator *evaluator)
{
    const Token *token = &evaluator->token;
    int64_t value;
    if (token->kind == TOKEN_NUMBER)
        value = number_value(evaluator);
    else if (token->kind == TOKEN_CHARACTERS)
        value = literal_characters(evaluator->pp->diagnostics, token);
    else if (token->kind != TOKEN_NAME)
        fail(evaluator, "a value");
    else if (strcmp(token->name->text, "defined") == 0)
        return read_defined(evaluator);
    else
        value = token->name->word == WORD_CONSTANT ? (uint32_t)token->name->value : 0;
    advance(evaluator);
    return value;
}

static void descend(Evaluator *evaluator, bool is_needed)
{
    if (++evaluator->depth > MAX_NESTING)
        report_fatal(evaluator->pp->diagnostics, evaluator->token.at,
                     "this condition is nested more than %d deep", MAX_NESTING);
    evaluator->unevaluated += !is_needed;
}

static void ascend(Evaluator *evaluator, bool was_needed)
{
    evaluator->unevaluated -= !was_needed;
    evaluator->depth--;
}

static int64_t read_nested(Evaluator *evaluator, int64_t (*read)(Evaluator *), bool is_needed)
{
    descend(evaluator, is_needed);
    int64_t value = read(evaluator);
    ascend(evaluator, is_needed);
    return value;
}

static int64_t read_choice(Evaluator *evaluator);

static int64_t read_unary(Evaluator *evaluator)
{
    TokenKind kind = evaluator->token.kind;
    if (kind != TOKEN_OPEN_PAREN && kind != TOKEN_PLUS && kind != TOKEN_MINUS && kind != TOKEN_TILDE &&
        kind != TOKEN_BANG)
        return read_atom(evaluator);
    advance(evaluator);
    int64_t value = read_nested(evaluator, kind == TOKEN_OPEN_PAREN ? read_choice : read_unary, true);
    switch (kind) {
    case TOKEN_OPEN_PAREN: expect(evaluator, TOKEN_CLOSE_PAREN, "')'"); return value;
    case TOKEN_MINUS: return (int64_t)(0 - (uint64_t)value);
    case TOKEN_TILDE: return ~value;
    case TOKEN_BANG: return value == 0;
    default: return value;
    }
}

static int64_t divide(Evaluator *evaluator, const Token *sign, int64_t a, int64_t b)
{
    if (b == 0 && evaluator->unevaluated == 0)
        report_fatal(evaluator->pp->diagnostics, sign->at, "division by zero");
    if (b == 0 || b == -1)
        return sign->kind == TOKEN_SLASH ? (int64_t)(0 - (uint64_t)a) : 0;
    return sign->kind == TOKEN_SLASH ? a / b : a % b;
}

static int64_t apply(Evaluator *evaluator, const Token *sign, int64_t a, int64_t b)
{
    switch (sign->kind) {
    case TOKEN_STAR: return (int64_t)((uint64_t)a * (uint64_t)b);
    case TOKEN_PLUS: return (int64_t)((uint64_t)a + (uint64_t)b);
    case TOKEN_MINUS: return (int64_t)((uint64_t)a - (uint64_t)b);
    case TOKEN_SLASH:
    case TOKEN_PERCENT: return divide(evaluator, sign, a, b);
    case TOKEN_SHIFT_LEFT: return (uint64_t)b > 63 ? 0 : (int64_t)((uint64_t)a << b);
    case TOKEN_SHIFT_RIGHT: return a >> ((uint64_t)b > 63 ? 63 : b);
    case TOKEN_SHIFT_ZEROS: return (uint64_t)b > 63 ? 0 : (int64_t)((uint64_t)a >> b);
    case TOKEN_AMPERSAND: return a & b;
    case TOKEN_CARET: return a ^ b;
    case TOKEN_BAR: return a | b;
    case TOKEN_AND_AND: return a != 0 && b != 0;
    case TOKEN_OR_OR: return a != 0 || b != 0;
    default: return integers_compare(token_operation(sign->kind), (a > b) - (a < b), 0);
    }
}

static int64_t read_binary(Evaluator *evaluator, unsigned above)
{
    int64_t left = read_unary(evaluator);
    while (token_precedence(evaluator->token.kind) > above) {
        Token sign = evaluator->token;
        bool is_decided = sign.kind == (left == 0 ? TOKEN_AND_AND : TOKEN_OR_OR);
        advance(evaluator);
        descend(evaluator, !is_decided);
        int64_t right = read_binary(evaluator, token_precedence(sign.kind));
        ascend(evaluator, !is_decided);
        left = apply(evaluator, &sign, left, right);
    }
    return left;
}

static int64_t read_choice(Evaluator *evaluator)
{
    int64_t test = read_binary(evaluator, 0);
    if (evaluator->token.kind != TOKEN_QUESTION)
        return test;
    advance(evaluator);
    int64_t if_true = read_nested(evaluator, read_choice, test != 0);
    expect(evaluator, TOKEN_COLON, "':'");
    int64_t if_false = read_nested(evaluator, read_choice, test == 0);
    return test != 0 ? if_true : if_false;
}

bool condition_holds(Preprocessor *pp, Position at)
{
    Evaluator evaluator = {.pp = pp};
    fence_begin(pp, pp->line.items, pp->line.count, at);
    advance(&evaluator);
    int64_t value = read_choice(&evaluator);
    if (evaluator.token.kind != TOKEN_END)
        fail(&evaluator, "an operator");
    fence_end(pp);
    return value != 0;
}
