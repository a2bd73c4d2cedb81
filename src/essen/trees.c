/* trees.c - build checked expression trees by Essen's rules: every integer has 64 bits, and a constant
 * expression that would trap does so only when it is reached. */
#include "essen/compiler.h"

static Expr *twin(Compiler *compiler, const Expr *expr)
{
    return expr_copy(&compiler->coder, *expr);
}

Expr *integer_at(Compiler *compiler, int64_t value, Position at)
{
    Expr *expr = constant_new(&compiler->coder, 0, at);
    become_integer(&compiler->coder, expr, INT64_TYPE, exact_of(value));
    return expr;
}

Expr *address_of(Compiler *compiler, LabelId label, Type element, Position at)
{
    return twin(compiler,
                &(Expr){.kind = EXPR_ADDRESS, .type = POINTER_TO + element, .at = at, .label = label});
}

OseBytes use_quoted(Compiler *compiler, const Node *literal, Position at)
{
    compiler->quoted_bytes += literal->bytes.size;
    if (compiler->quoted_bytes > MAX_SOURCE_BYTES)
        report_fatal(compiler->diagnostics, at, "the uses of quoted text add up to more than %d MiB",
                     MAX_SOURCE_BYTES >> 20);
    return literal->bytes;
}

Expr *bytes_at(Compiler *compiler, OseBytes bytes, Position at)
{
    void *cells;
    LabelId label = static_data_new(compiler->code, T_UINT8, (uint32_t)bytes.size, &cells);
    if (bytes.size > 0)
        memcpy(cells, bytes.data, bytes.size);
    return address_of(compiler, label, TYPE_OF(T_UINT8), at);
}

Expr *temporary_at(Compiler *compiler, Type type, Position at)
{
    return variable_use_new(&compiler->coder, variable_new(&compiler->coder, NULL, type), at);
}

/* The same value, which the checker will not fold. */
static Expr *hidden(Compiler *compiler, const Expr *constant)
{
    Expr *value = twin(compiler, constant), *before = NULL;
    hoist(&compiler->coder, value, &before);
    return after(&compiler->coder, before, value);
}

static bool conversion_traps(const Expr *constant, Type type)
{
    Exact value;
    if (is_integer(constant->type))
        value = exact_value(constant);
    else if (!exact_of_float(constant->real, &value))
        return true;
    return !exact_fits(&value, width_of(type), true);
}

Expr *converted_to(Compiler *compiler, const Expr *value, Type type)
{
    bool traps = value->kind == EXPR_NUMBER && is_integer(type) && conversion_traps(value, type);
    Expr *expr = traps ? hidden(compiler, value) : twin(compiler, value);
    (is_float(value->type) ? cast : convert)(&compiler->coder, expr, type);
    return expr;
}

static bool operand_traps(Op op, const Expr *operand)
{
    if (operand->kind != EXPR_NUMBER || !is_integer(operand->type))
        return false;
    Exact exact = exact_value(operand);
    int64_t value = exact_clamped(&exact);
    if (is_shift(op))
        return value < 0 || value >= LIMB_WIDTH;
    return (op == OP_DIV || op == OP_MOD) && value == 0;
}

Expr *right_operand(Compiler *compiler, Type left_type, Op op, const Expr *operand)
{
    return is_integer(left_type) && operand_traps(op, operand) ? hidden(compiler, operand)
                                                               : twin(compiler, operand);
}

/* The checker knows `x & 1` for a truth value only with the constant on the right. */
Expr *binary_of(Compiler *compiler, const Expr *left, Op op, const Expr *right)
{
    bool exchanges = op == OP_AND && left->kind == EXPR_NUMBER;
    return expr_new(&compiler->coder, EXPR_BINARY, op, twin(compiler, exchanges ? right : left),
                    right_operand(compiler, left->type, op, exchanges ? left : right));
}

Expr *with_constant(Compiler *compiler, const Expr *left, Op op, int64_t right)
{
    return binary_of(compiler, left, op, integer_at(compiler, right, left->at));
}

Expr *element_of_array(Compiler *compiler, const Expr *array, const Expr *index)
{
    Expr *expr =
        expr_new(&compiler->coder, EXPR_ELEMENT, OP_NOP, twin(compiler, array), twin(compiler, index));
    if (is_integer(expr->type))
        expr->type = INT64_TYPE;
    return expr;
}

Expr *assignment_of(Compiler *compiler, const Expr *target, const Expr *value)
{
    return expr_new(&compiler->coder, EXPR_ASSIGN, OP_NOP, twin(compiler, target), twin(compiler, value));
}

Expr *choice_of(Compiler *compiler, const Expr *test, const Expr *if_true, const Expr *if_false)
{
    Expr *expr = twin(compiler, &(Expr){.kind = EXPR_CHOICE, .at = test->at});
    expr->test = twin(compiler, test);
    expr->left = twin(compiler, if_true);
    expr->right = twin(compiler, if_false);
    check_expr(&compiler->coder, expr);
    return expr;
}

Expr *custom_new(Compiler *compiler, const CustomCode *custom, Type type, Position at, Expr **arguments,
                 uint32_t count)
{
    Expr *expr = twin(compiler, &(Expr){.kind = EXPR_CUSTOM, .type = machine_type(type), .at = at});
    expr->custom = custom;
    expr->arguments = ARENA_ARRAY(compiler->arena, Expr *, count);
    for (; expr->argument_count < count; expr->argument_count++)
        expr->arguments[expr->argument_count] = arguments[expr->argument_count];
    check_expr(&compiler->coder, expr);
    return expr;
}
