/* constant.c - the constants that 32 bits cannot hold: wide integers and floats.
 *
 * They are worked out from the tree as it was parsed, where a number still has its spelling. Integer
 * arithmetic is exact, and as in C an operation is on floats if either operand is one. */
#include "aska/generator.h"
#include "aska/literal.h"
#include "bytecode/arithmetic.h"

typedef struct {
    bool is_float;
    double real;
    Exact integer;
} Constant;

static double real_of(const Constant *constant)
{
    return constant->is_float ? constant->real : exact_to_float(&constant->integer, FULL_FLOAT_WIDTH);
}

static bool is_spelt(const Expr *expr)
{
    return expr->kind == EXPR_NUMBER && expr->bytes != NULL;
}

static void apply_to_floats(Generator *g, const Expr *operation, Constant *left, const Constant *right)
{
    if (takes_floats(operation->op) && !is_comparison(operation->op))
        left->real = float_result(float_operation(operation->op), real_of(left), real_of(right));
    else
        report_error(g->diagnostics, operation->at, "a float constant takes only + - * and /");
    left->is_float = true;
}

static NOINLINE void apply_to_integers(Generator *g, const Expr *operation, Exact *a, const Exact *b)
{
    Op op = operation->op;
    if (op == OP_SHR) {
        report_error(g->diagnostics, operation->at, "'>>>' needs a width, which this constant does not have");
    } else if ((op == OP_DIV || op == OP_MOD) && exact_is_zero(b)) {
        report_error(g->diagnostics, operation->at, "division by zero");
    } else if ((op == OP_SHL || op == OP_SAR) && (uint64_t)exact_clamped(b) > MAX_WIDTH) {
        report_error(g->diagnostics, operation->at, "the shift count is %s, not 0 to %d",
                     exact_decimal(b).text, MAX_WIDTH);
    } else if (is_comparison(op)) {
        *a = exact_of(exacts_compare(op, a, b) ? -1 : 0);
    } else {
        bool grows = op == OP_MUL || op == OP_SHL;
        Exact result = exact_compute(op, a, b);
        Exact undone =
            grows && !exact_is_zero(b) ? exact_compute(op == OP_MUL ? OP_DIV : OP_SAR, &result, b) : *a;
        if (!exacts_compare(OP_CMPE, &undone, a) || !exact_fits(&result, EXACT_WIDTH - 1, true))
            report_error(g->diagnostics, operation->at, "this constant has more than %d bits",
                         EXACT_WIDTH - 1);
        else
            *a = result;
    }
}

static NOINLINE void negate(Constant *value)
{
    value->real = -value->real;
    value->integer = exact_compute(OP_SUB, &(Exact){{0}}, &value->integer);
}

static NOINLINE void evaluate_leaf(Generator *g, Expr *expr, Constant *value)
{
    if (expr->kind == EXPR_FLOAT)
        *value = (Constant){.is_float = true, .real = literal_float(g->diagnostics, expr)};
    else if (is_spelt(expr))
        *value = (Constant){.integer = literal_exact(g->diagnostics, expr)};
    else
        *value = (Constant){.integer = exact_of(constant_of(g, expr))};
}

/* A long chain of operators grows to the left, so only right operands take stack. */
static Constant evaluate(Generator *g, Expr *expr)
{
    VEC(Expr *) chain = {0};
    while (expr->kind == EXPR_BINARY || expr->kind == EXPR_CHOICE) {
        if (expr->kind == EXPR_CHOICE) {
            expr = (constant_of(g, expr->test) & 1) != 0 ? expr->left : expr->right;
        } else {
            VEC_PUSH(g->arena, chain, expr);
            expr = expr->left;
        }
    }
    Constant value;
    if (expr->kind == EXPR_UNARY) {
        value = evaluate(g, expr->left);
        negate(&value);
    } else {
        evaluate_leaf(g, expr, &value);
    }
    while (chain.count > 0) {
        const Expr *operation = VEC_POP(chain);
        Constant right = evaluate(g, operation->right);
        if (value.is_float || right.is_float)
            apply_to_floats(g, operation, &value, &right);
        else
            apply_to_integers(g, operation, &value.integer, &right.integer);
    }
    return value;
}

Exact exact_constant_of(Generator *g, Expr *expr)
{
    Constant value = evaluate(g, expr);
    if (value.is_float)
        report_error(g->diagnostics, expr->at, "expected an integer, but this is a float");
    return value.integer;
}

Wide wide_constant_of(Generator *g, Expr *expr, unsigned bits, bool is_signed)
{
    bool is_pattern = is_spelt(expr) && literal_is_hex((const char *)expr->bytes, expr->length);
    Exact value = exact_constant_of(g, expr);
    if (!exact_fits(&value, bits, is_signed && !is_pattern))
        report_error(g->diagnostics, expr->at, "%s does not fit in %u %s bits", exact_decimal(&value).text,
                     bits, is_signed ? "signed" : "unsigned");
    value = exact_wrap(&value, bits, is_signed);
    return exact_low_wide(&value);
}

uint64_t float_pattern_of(Generator *g, Expr *expr, unsigned bits)
{
    if (expr->kind == EXPR_CALL && expr->argument_count == 1 && strcmp(expr->name->text, "FLOAT_BITS") == 0)
        return wide_constant_of(g, expr->arguments[0], bits, false).limbs[0];
    Constant value = evaluate(g, expr);
    return float_pattern(value.is_float ? value.real : exact_to_float(&value.integer, bits), bits);
}
