/* fold.c - simplify a binary operation.
 *
 * Afterwards a constant operand is on the right wherever it can be, `x - k` is an addition and `x << k` a
 * multiplication, so that constants in a row can be combined. Nothing that could trap is dropped. */
#include <inttypes.h>

#include "aska/generator.h"
#include "bytecode/arithmetic.h"

enum { MAX_SHIFT = FULL_WIDTH - 1 };

void become_number(Expr *expr, int32_t value)
{
    expr->kind = EXPR_NUMBER;
    expr->bytes = NULL;
    expr->value = value;
}

void become(Expr *expr, const Expr *other)
{
    bool forbids_temporaries = expr->forbids_temporaries || other->forbids_temporaries;
    *expr = *other;
    expr->forbids_temporaries = forbids_temporaries;
}

Op exchanged_operation(Op op)
{
    switch (op) {
    case OP_OR:
    case OP_XOR:
    case OP_AND:
    case OP_ADD:
    case OP_MUL:
    case OP_CMPE:
    case OP_CMPNE: return op;
    case OP_CMPL: return OP_CMPG;
    case OP_CMPG: return OP_CMPL;
    case OP_CMPLE: return OP_CMPGE;
    case OP_CMPGE: return OP_CMPLE;
    default: return OP_NOP;
    }
}

static int32_t result_of(Op op, int32_t a, int32_t b)
{
    if (is_comparison(op))
        return integers_compare(op, a, b) ? -1 : 0;
    return (int32_t)(uint32_t)integer_result(op, a, b);
}

static bool is_bad_shift(Op op, int32_t count)
{
    return (op == OP_SHL || op == OP_SAR) && (count < 0 || count > MAX_SHIFT);
}

static void fold_same_register(Expr *expr)
{
    if (expr->op == OP_AND || expr->op == OP_OR)
        become(expr, expr->left);
    else if (expr->op == OP_SUB || expr->op == OP_XOR || is_comparison(expr->op))
        become_number(expr, result_of(expr->op, 0, 0));
}

static void normalise(Expr *expr)
{
    int32_t *constant = &expr->right->value;
    if (expr->op == OP_SUB) {
        expr->op = OP_ADD;
        *constant = result_of(OP_SUB, 0, *constant);
    } else if (expr->op == OP_SHL) {
        expr->op = OP_MUL;
        *constant = result_of(OP_SHL, 1, *constant);
    } else if (expr->op == OP_DIV && (*constant == 1 || *constant == -1)) {
        expr->op = OP_MUL;
    }
}

/* (x op a) op b */
static void combine_constants(Expr *expr)
{
    const Expr *inner = expr->left;
    if (inner->kind != EXPR_BINARY || inner->op != expr->op || inner->right->kind != EXPR_NUMBER ||
        is_bad_shift(inner->op, inner->right->value))
        return;
    int32_t first = inner->right->value;
    int32_t *second = &expr->right->value;
    if (expr->op == OP_SAR)
        *second = first + *second < MAX_SHIFT ? first + *second : MAX_SHIFT;
    else if (exchanged_operation(expr->op) == expr->op && !is_comparison(expr->op))
        *second = result_of(expr->op, first, *second);
    else
        return;
    expr->left = inner->left;
}

static bool is_identity(Op op, int32_t constant)
{
    if (op == OP_MUL || op == OP_AND)
        return constant == (op == OP_MUL ? 1 : -1);
    return constant == 0 && (op == OP_ADD || op == OP_OR || op == OP_XOR || op == OP_SAR);
}

static bool is_absorbing(Op op, int32_t constant)
{
    if (op == OP_MOD)
        return constant == 1 || constant == -1;
    return op == OP_OR ? constant == -1 : constant == 0 && (op == OP_MUL || op == OP_AND);
}

static void fold_constant_operand(Expr *expr)
{
    normalise(expr);
    combine_constants(expr);
    int32_t constant = expr->right->value;
    if (is_identity(expr->op, constant))
        become(expr, expr->left);
    else if (is_absorbing(expr->op, constant) && expr->left->kind == EXPR_REGISTER)
        become_number(expr, result_of(expr->op, 0, constant));
}

/* A bad count is left to trap, unless the whole operation is constant. */
static bool has_no_result(Generator *g, const Expr *expr)
{
    int32_t constant = expr->right->value;
    bool divides_by_zero = (expr->op == OP_DIV || expr->op == OP_MOD) && constant == 0;
    bool shifts_badly = is_bad_shift(expr->op, constant);
    if (divides_by_zero && g->unevaluated == 0)
        report_error(g->diagnostics, expr->at, "division by zero");
    if (shifts_badly && expr->left->kind == EXPR_NUMBER && g->unevaluated == 0)
        report_error(g->diagnostics, expr->at, "the shift count is %" PRId32 ", not 0 to %d", constant,
                     MAX_SHIFT);
    return divides_by_zero || shifts_badly;
}

void fold_binary(Generator *g, Expr *expr)
{
    Expr *left = expr->left;
    Expr *right = expr->right;
    if (left->kind == EXPR_NUMBER && right->kind != EXPR_NUMBER && exchanged_operation(expr->op) != OP_NOP) {
        expr->op = exchanged_operation(expr->op);
        expr->left = right;
        expr->right = left;
        fold_constant_operand(expr);
    } else if (right->kind != EXPR_NUMBER) {
        if (left->kind == EXPR_REGISTER && right->kind == EXPR_REGISTER && left->code == right->code)
            fold_same_register(expr);
    } else if (has_no_result(g, expr)) {
        if (left->kind == EXPR_NUMBER)
            become_number(expr, 0);
    } else if (left->kind == EXPR_NUMBER) {
        become_number(expr, result_of(expr->op, left->value, right->value));
    } else {
        fold_constant_operand(expr);
    }
}
