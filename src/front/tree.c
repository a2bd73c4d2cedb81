/* tree.c - make and rewrite the nodes of expressions, and ask what they hold. */
#include "bytecode/arithmetic.h"
#include "front/coder.h"

Expr *expr_copy(Coder *coder, Expr expr)
{
    return arena_copy(coder->arena, &expr, sizeof expr);
}

Expr *expr_new(Coder *coder, ExprKind kind, Op op, Expr *left, Expr *right)
{
    Expr *expr =
        expr_copy(coder, (Expr){.kind = kind, .op = op, .at = left->at, .left = left, .right = right});
    check_expr(coder, expr);
    return expr;
}

Expr *constant_new(Coder *coder, int32_t value, Position at)
{
    return expr_copy(coder, (Expr){.kind = EXPR_NUMBER, .at = at, .value = value});
}

Expr *variable_use_new(Coder *coder, Variable *variable, Position at)
{
    Expr *use = constant_new(coder, 0, at);
    become_variable(coder, use, variable);
    return use;
}

void become(Expr *expr, const Expr *other)
{
    bool forbids_temporaries = expr->forbids_temporaries || other->forbids_temporaries;
    *expr = *other;
    expr->forbids_temporaries = forbids_temporaries;
}

static void become_leaf(Expr *expr, ExprKind kind, Type type)
{
    *expr =
        (Expr){.kind = kind, .type = type, .at = expr->at, .forbids_temporaries = expr->forbids_temporaries};
}

void become_number(Expr *expr, int32_t value)
{
    become_leaf(expr, EXPR_NUMBER, INT32_TYPE);
    expr->value = value;
}

void become_integer(Coder *coder, Expr *expr, Type type, Exact value)
{
    become_number(expr, (int32_t)(uint32_t)value.limbs[0]);
    expr->type = type;
    if (!exact_fits(&value, FULL_WIDTH, true))
        expr->exact = arena_copy(coder->arena, &value, sizeof value);
}

void become_real(Expr *expr, Type type, double value)
{
    become_leaf(expr, EXPR_NUMBER, type);
    expr->real = float_at_width(value, width_of(type));
}

void become_variable(Coder *coder, Expr *expr, Variable *variable)
{
    become_leaf(expr, variable->is_static ? EXPR_ADDRESS : EXPR_REGISTER, variable->type);
    expr->variable = variable;
    expr->reg = variable->reg;
    expr->label = variable->label;
    if (variable->is_static && variable->length == NULL) {
        expr->type += POINTER_TO;
        *expr =
            *expr_new(coder, EXPR_ELEMENT, OP_NOP, expr_copy(coder, *expr), constant_new(coder, 0, expr->at));
    }
}

void become_faulty(Expr *expr, Type type)
{
    become_leaf(expr, EXPR_REGISTER, type);
    expr->variable = NULL;
    expr->reg = 0;
}

Variable *variable_new(Coder *coder, const char *name, Type type)
{
    Variable variable = {.name = name, .type = type, .reg = local_new(coder->code, name, type)};
    return arena_copy(coder->arena, &variable, sizeof variable);
}

Variable *variable_of(const Expr *expr)
{
    if (expr->kind == EXPR_ELEMENT && expr->left->kind == EXPR_ADDRESS) {
        Variable *variable = expr->left->variable;
        return variable != NULL && variable->length == NULL ? variable : NULL;
    }
    return expr->kind == EXPR_REGISTER || expr->kind == EXPR_ADDRESS ? expr->variable : NULL;
}

Exact exact_value(const Expr *constant)
{
    return constant->exact == NULL ? exact_of(constant->value) : *constant->exact;
}

unsigned traits_of(const Expr *expr)
{
    if (expr == NULL)
        return 0;
    unsigned traits = expr->traits | (expr->type != INT32_TYPE && !is_pointer(expr->type) ? TRAIT_TYPED : 0);
    if (expr->kind != EXPR_REGISTER)
        return traits;
    if (is_local(expr->reg))
        return traits | TRAIT_TYPED;
    return traits | (expr->reg >= FIRST_PASSED ? TRAIT_VOLATILE : 0);
}

uint64_t integers_mentioned(const Expr *expr)
{
    uint64_t mentioned = 0;
    for (; expr != NULL && expr->kind > EXPR_LIST; expr = expr->left)
        mentioned |= integers_mentioned(expr->right) | integers_mentioned(expr->test);
    if (expr == NULL || expr->kind < EXPR_REGISTER)
        return mentioned;
    if (expr->kind == EXPR_REGISTER)
        return mentioned | (is_integer(expr->type) ? register_bit(expr->reg) : 0);
    for (uint32_t i = 0; i < expr->argument_count; i++)
        mentioned |= integers_mentioned(expr->arguments[i]);
    return mentioned;
}
