/* convert.c - change the type of a checked expression. */
#include "front/coder.h"

static bool is_number(Type type)
{
    return is_integer(type) || is_float(type);
}

static void report_mismatch(Coder *coder, Expr *expr, Type type, const char *advice)
{
    if (expr->type == VOID_TYPE)
        report_error(coder->diagnostics, expr->at, "expected %s, but this has no value",
                     type_name(type).text);
    else
        report_error(coder->diagnostics, expr->at, "expected %s, but this is %s%s", type_name(type).text,
                     type_name(expr->type).text, advice);
    become_faulty(expr, value_type(type));
}

static void convert_constant(Coder *coder, Expr *expr, Type type, bool wraps)
{
    unsigned width = width_of(type);
    Exact value = {0};
    if (is_float(type)) {
        if (is_integer(expr->type))
            value = exact_value(expr);
        become_real(expr, type, is_float(expr->type) ? expr->real : exact_to_float(&value, width));
        return;
    }
    if (is_integer(expr->type))
        value = exact_value(expr);
    bool is_finite = is_integer(expr->type) || exact_of_float(expr->real, &value);
    if (!is_finite || (!wraps && !exact_fits(&value, width, true)))
        report_error(coder->diagnostics, expr->at, "this constant does not fit in %s", type_name(type).text);
    become_integer(coder, expr, type, exact_wrap(&value, width, true));
}

static void convert_number(Coder *coder, Expr *expr, Type type, bool wraps)
{
    if (expr->type == type)
        return;
    wraps &= is_integer(expr->type);
    if (expr->kind == EXPR_NUMBER) {
        convert_constant(coder, expr, type, wraps);
        return;
    }
    Expr *operand = expr_copy(coder, *expr);
    *expr = (Expr){.kind = EXPR_CONVERT, .type = type, .wraps = wraps, .at = expr->at, .left = operand};
    expr->traits = traits_of(operand) | TRAIT_TYPED;
}

void convert(Coder *coder, Expr *expr, Type type)
{
    if (is_float(expr->type) && is_integer(type))
        report_mismatch(coder, expr, type, "; a cast would truncate it");
    else if (is_number(expr->type) && is_number(type))
        convert_number(coder, expr, type, coder->wraps);
    else if (is_pointer(expr->type) && is_pointer(type) &&
             (expr->type == ANY_POINTER_TYPE || type == ANY_POINTER_TYPE))
        expr->type = type;
    else if (expr->type != type)
        report_mismatch(coder, expr, type,
                        is_pointer(type) && is_int32_constant(expr) && expr->value == 0 ? "; write 'null'"
                                                                                        : "");
}

/* Keeps as many low bits as an element has, and extends them as a load of it would. */
static void keep_low_bits(Coder *coder, Expr *expr, Type stored)
{
    bool is_signed = type_table[element_of(stored)].is_signed;
    Expr *operand = constant_new(coder, (int32_t)width_of(stored), expr->at);
    if (!is_signed) {
        Exact ones = exact_of(-1);
        become_integer(coder, operand, expr->type, exact_wrap(&ones, width_of(stored), false));
    }
    *expr = *expr_new(coder, EXPR_BINARY, is_signed ? OP_SBX : OP_AND, expr_copy(coder, *expr), operand);
}

void cast(Coder *coder, Expr *expr, Type type)
{
    if (is_pointer(expr->type) && is_pointer(type)) {
        expr->type = type;
    } else if (!is_number(expr->type) || !is_number(type)) {
        report_mismatch(coder, expr, type == VOID_TYPE ? INT32_TYPE : type, "");
    } else {
        convert_number(coder, expr, value_type(type), true);
        if (width_of(type) < width_of(expr->type))
            keep_low_bits(coder, expr, type);
    }
}

/* A float constant takes the width of a float beside it, so that `x * 0.5` stays as narrow as x. */
static Type common_type(const Expr *left, const Expr *right)
{
    if (!is_number(left->type) || !is_number(right->type))
        return left->type == VOID_TYPE ? INT32_TYPE : left->type;
    if (is_float(left->type) != is_float(right->type))
        return is_float(left->type) ? left->type : right->type;
    if (is_float(left->type) && (left->kind == EXPR_NUMBER) != (right->kind == EXPR_NUMBER))
        return left->kind == EXPR_NUMBER ? right->type : left->type;
    return width_of(left->type) > width_of(right->type) ? left->type : right->type;
}

void balance(Coder *coder, Expr *left, Expr *right)
{
    Type type =
        left->type == ANY_POINTER_TYPE && is_pointer(right->type) ? right->type : common_type(left, right);
    convert(coder, left, type);
    convert(coder, right, type);
}
