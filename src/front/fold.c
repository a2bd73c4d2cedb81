/* fold.c - simplify a binary operation.
 *
 * In 32-bit arithmetic a constant operand is then on the right wherever it can be, `x - k` is an addition and
 * `x << k` a multiplication, so that constants in a row can be combined. Nothing that could trap is dropped.
 */
#include "bytecode/arithmetic.h"
#include "front/coder.h"

enum { MAX_SHIFT = FULL_WIDTH - 1 };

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

/* Reading a local may trap, if it has not been assigned. */
static bool is_sure_register(const Expr *expr)
{
    return expr->kind == EXPR_REGISTER && !is_local(expr->reg);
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
    if (inner->kind != EXPR_BINARY || inner->op != expr->op || !is_int32_constant(inner->right) ||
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
    else if (is_absorbing(expr->op, constant) && is_sure_register(expr->left))
        become_number(expr, result_of(expr->op, 0, constant));
}

/* A bad count is left to trap, unless the whole operation is constant. */
static bool has_no_result(Coder *coder, const Expr *expr)
{
    Exact exact = exact_value(expr->right);
    int64_t constant = exact_clamped(&exact);
    unsigned width = width_of(expr->left->type);
    bool divides_by_zero = (expr->op == OP_DIV || expr->op == OP_MOD) && constant == 0;
    bool shifts_badly = is_shift(expr->op) && (uint64_t)constant >= width;
    if (divides_by_zero && coder->unevaluated == 0)
        report_error(coder->diagnostics, expr->at, "division by zero");
    if (shifts_badly && expr->left->kind == EXPR_NUMBER && coder->unevaluated == 0)
        report_error(coder->diagnostics, expr->at, "the shift count is %s, not 0 to %u",
                     exact_decimal(&exact).text, width - 1);
    return divides_by_zero || shifts_badly;
}

/* A result that does not fit is left to trap. */
static void fold_exactly(Coder *coder, Expr *expr)
{
    Exact a = exact_value(expr->left), b = exact_value(expr->right);
    unsigned width = width_of(expr->type);
    if (is_comparison(expr->op)) {
        become_number(expr, exacts_compare(expr->op, &a, &b) ? -1 : 0);
        return;
    }
    if (expr->op == OP_SHR)
        a = exact_wrap(&a, width, false);
    Exact result = exact_compute(expr->op == OP_SHR ? OP_SAR : expr->op, &a, &b);
    if (expr->wraps || expr->op == OP_SHR || exact_fits(&result, width, true))
        become_integer(coder, expr, expr->type, exact_wrap(&result, width, true));
}

static void fold_floats(Expr *expr)
{
    double a = expr->left->real, b = expr->right->real;
    if (is_comparison(expr->op))
        become_number(expr, floats_compare(float_operation(expr->op), a, b) ? -1 : 0);
    else
        become_real(expr, expr->type, float_result(float_operation(expr->op), a, b));
}

static void fold_narrow(Expr *expr)
{
    Expr *left = expr->left;
    Expr *right = expr->right;
    if (left->kind == EXPR_NUMBER && right->kind == EXPR_NUMBER) {
        become_number(expr, result_of(expr->op, left->value, right->value));
    } else if (right->kind == EXPR_NUMBER) {
        fold_constant_operand(expr);
    } else if (left->kind == EXPR_NUMBER && exchanged_operation(expr->op) != OP_NOP) {
        expr->op = exchanged_operation(expr->op);
        expr->left = right;
        expr->right = left;
        fold_constant_operand(expr);
    } else if (is_sure_register(left) && right->kind == EXPR_REGISTER && left->reg == right->reg) {
        fold_same_register(expr);
    }
}

void fold_binary(Coder *coder, Expr *expr)
{
    const Expr *left = expr->left;
    const Expr *right = expr->right;
    bool are_constants = left->kind == EXPR_NUMBER && right->kind == EXPR_NUMBER;
    if (is_float(left->type)) {
        if (are_constants)
            fold_floats(expr);
    } else if (right->kind == EXPR_NUMBER && has_no_result(coder, expr)) {
        if (are_constants)
            become_integer(coder, expr, expr->type, exact_of(0));
    } else if (left->type == INT32_TYPE && right->type == INT32_TYPE && expr->op != OP_SHR) {
        fold_narrow(expr);
    } else if (are_constants) {
        fold_exactly(coder, expr);
    }
}
