/* check.c - the types that each operator takes and gives.
 *
 * Whatever can be said with other operators is rewritten into them here, so that the generator has few. */
#include "front/coder.h"

static void report_wrong_kind(Coder *coder, Expr *expr, const char *wanted, Type substitute)
{
    if (expr->type == VOID_TYPE)
        report_error(coder->diagnostics, expr->at, "expected %s, but this has no value", wanted);
    else
        report_error(coder->diagnostics, expr->at, "expected %s, but this is %s", wanted,
                     type_name(expr->type).text);
    become_faulty(expr, substitute);
}

void require_integer(Coder *coder, Expr *expr)
{
    if (!is_integer(expr->type))
        report_wrong_kind(coder, expr, "an integer", INT32_TYPE);
}

static void require_number(Coder *coder, Expr *expr)
{
    if (!is_integer(expr->type) && !is_float(expr->type))
        report_wrong_kind(coder, expr, "a number", INT32_TYPE);
}

Type require_typed_pointer(Coder *coder, Expr *expr)
{
    if (!is_pointer(expr->type) || expr->type == ANY_POINTER_TYPE)
        report_wrong_kind(coder, expr, "an array or a typed pointer", POINTER_TO + INT32_TYPE);
    return expr->type - POINTER_TO;
}

void hoist(Coder *coder, Expr *expr, Expr **before)
{
    Expr *value = expr_copy(coder, *expr);
    become_variable(coder, expr, variable_new(coder, NULL, expr->type));
    Expr *assignment = expr_new(coder, EXPR_ASSIGN, OP_NOP, expr_copy(coder, *expr), value);
    *before = *before == NULL ? assignment : expr_new(coder, EXPR_COMMA, OP_NOP, *before, assignment);
    if (variable_of(value) != NULL) /* for reports */
        expr->variable->name = variable_of(value)->name;
}

Expr *after(Coder *coder, Expr *before, Expr *expr)
{
    return before == NULL ? expr : expr_new(coder, EXPR_COMMA, OP_NOP, before, expr);
}

/* Arithmetic */

static Expr *negated(Coder *coder, Expr *integer)
{
    return expr_new(coder, EXPR_BINARY, OP_SUB, constant_new(coder, 0, integer->at), integer);
}

/* (x ^ sign) - sign, which needs no branch. */
static Expr *magnitude(Coder *coder, Expr *integer)
{
    Expr *before = NULL;
    bool varies = integer->kind != EXPR_NUMBER;
    if (varies)
        hoist(coder, integer, &before);
    Expr *top = constant_new(coder, (int32_t)width_of(integer->type) - 1, integer->at);
    Expr *sign = expr_new(coder, EXPR_BINARY, OP_SAR, expr_copy(coder, *integer), top);
    if (varies)
        hoist(coder, sign, &before);
    Expr *flipped = expr_new(coder, EXPR_BINARY, OP_XOR, integer, expr_copy(coder, *sign));
    return after(coder, before, expr_new(coder, EXPR_BINARY, OP_SUB, flipped, sign));
}

static void check_unary(Coder *coder, Expr *expr)
{
    Expr *operand = expr->left;
    Position at = expr->at;
    require_number(coder, operand);
    if (is_integer(operand->type) && expr->op != OP_FSQRT) {
        become(expr, expr->op == OP_FNEG ? negated(coder, operand) : magnitude(coder, operand));
        expr->at = at;
        return;
    }
    if (is_integer(operand->type))
        convert(coder, operand, FLOAT64_TYPE);
    expr->type = operand->type;
    if (operand->kind == EXPR_NUMBER && expr->op == OP_FNEG)
        become_real(expr, expr->type, -operand->real);
}

static void check_pointer_operation(Coder *coder, Expr *expr)
{
    bool are_both = is_pointer(expr->left->type) && is_pointer(expr->right->type);
    Expr *pointer = is_pointer(expr->left->type) ? expr->left : expr->right;
    if (is_comparison(expr->op)) {
        balance(coder, expr->left, expr->right);
    } else if (expr->op == OP_SUB && are_both) {
        balance(coder, expr->left, expr->right);
        require_typed_pointer(coder, expr->left);
    } else if (expr->op == OP_ADD || (expr->op == OP_SUB && pointer == expr->left)) {
        require_typed_pointer(coder, pointer);
        require_integer(coder, pointer == expr->left ? expr->right : expr->left);
        if (expr->op == OP_SUB)
            expr->right = negated(coder, expr->right);
        expr->op = OP_ADD;
        expr->type = pointer->type;
    } else {
        require_number(coder, pointer);
        become_faulty(expr, INT32_TYPE);
    }
}

static void check_binary(Coder *coder, Expr *expr)
{
    Op op = expr->op;
    expr->type = INT32_TYPE;
    if (is_pointer(expr->left->type) || is_pointer(expr->right->type)) {
        check_pointer_operation(coder, expr);
        return;
    }
    (takes_floats(op) ? require_number : require_integer)(coder, expr->left);
    (takes_floats(op) ? require_number : require_integer)(coder, expr->right);
    if (!is_shift(op))
        balance(coder, expr->left, expr->right);
    if (!is_comparison(op))
        expr->type = expr->left->type;
    expr->wraps = coder->wraps && is_integer(expr->type) && !is_comparison(op);
    fold_binary(coder, expr);
}

/* Conditions */

static void check_not(Coder *coder, Expr *expr)
{
    Expr *operand = expr->left;
    require_truth(coder, operand);
    if (operand->kind == EXPR_NUMBER) {
        become_number(expr, is_constant(operand, true) ? 0 : -1);
    } else if (is_reversible(operand)) {
        become(expr, operand);
        expr->op = opposite_comparison(expr->op);
    }
}

static void check_logical(Coder *coder, Expr *expr)
{
    require_truth(coder, expr->left);
    require_truth(coder, expr->right);
    const Expr *decider = is_constant(expr->left, expr->op == OP_OR) ? expr->left : expr->right;
    if (expr->left->kind == EXPR_NUMBER && decider->kind == EXPR_NUMBER)
        become_number(expr, is_constant(decider, true) ? -1 : 0);
}

static void check_choice(Coder *coder, Expr *expr)
{
    require_truth(coder, expr->test);
    if (expr->left->type != VOID_TYPE || expr->right->type != VOID_TYPE)
        balance(coder, expr->left, expr->right);
    expr->type = expr->left->type;
    if (expr->test->kind == EXPR_NUMBER)
        become(expr, is_constant(expr->test, true) ? expr->left : expr->right);
}

/* Assignments */

static void check_assignment(Coder *coder, Expr *expr)
{
    const Variable *variable = variable_of(expr->left);
    if (variable != NULL && variable->length != NULL)
        report_error(coder->diagnostics, expr->left->at, "'%.100s' is an array, and cannot be assigned",
                     variable->name);
    if (expr->left->kind != EXPR_REGISTER && expr->left->kind != EXPR_ELEMENT) {
        report_error(coder->diagnostics, expr->left->at, "this cannot be assigned");
        become_faulty(expr->left, expr->right->type);
    }
    convert(coder, expr->right, expr->left->type);
    expr->type = expr->left->type;
    expr->traits |= TRAIT_EFFECTS;
    note_assignment(coder, expr->left, expr->right);
}

static bool is_steady(const Expr *expr, unsigned later_traits)
{
    return expr->kind == EXPR_NUMBER || expr->kind == EXPR_ADDRESS ||
           (expr->kind == EXPR_REGISTER && (later_traits & TRAIT_EFFECTS) == 0);
}

/* Makes it safe to evaluate the target twice, once what is returned has been. */
static Expr *steady_target(Coder *coder, Expr *target, unsigned later_traits)
{
    Expr *before = NULL;
    if (target->kind != EXPR_ELEMENT)
        return NULL;
    if (!is_steady(target->left, later_traits | traits_of(target->right)))
        hoist(coder, target->left, &before);
    if (!is_steady(target->right, later_traits))
        hoist(coder, target->right, &before);
    return before;
}

static void check_update(Coder *coder, Expr *expr)
{
    Expr *target = expr->left;
    Expr *before = steady_target(coder, target, traits_of(expr->right));
    Expr *old = expr_copy(coder, *target);
    if (expr->kind == EXPR_POSTFIX)
        hoist(coder, old, &before);
    Expr *value =
        expr_copy(coder, (Expr){.kind = EXPR_BINARY, .op = expr->op, .keeps_order = true, .at = expr->at});
    value->left = expr_copy(coder, *old);
    value->right = expr->kind == EXPR_UPDATE ? expr->right : constant_new(coder, 1, expr->at);
    check_expr(coder, value);
    Expr *whole = after(coder, before, expr_new(coder, EXPR_ASSIGN, OP_NOP, target, value));
    become(expr, expr->kind == EXPR_POSTFIX ? after(coder, whole, old) : whole);
}

static void check_step(Coder *coder, Expr *expr)
{
    if (expr->left->kind != EXPR_REGISTER || expr->left->type != INT32_TYPE || coder->wraps) {
        check_update(coder, expr);
        return;
    }
    expr->traits |= TRAIT_EFFECTS;
    note_assignment(coder, expr->left, NULL);
}

/* Memory and calls */

static void check_memory(Coder *coder, Expr *expr)
{
    expr->traits |= TRAIT_TYPED;
    if (expr->kind == EXPR_ALLOCATE) {
        convert(coder, expr->left, INT32_TYPE);
        return;
    }
    if (expr->kind == EXPR_ELEMENT) {
        expr->type = value_type(require_typed_pointer(coder, expr->left));
        require_integer(coder, expr->right);
        return;
    }
    expr->type = VOID_TYPE;
    if (expr->right == NULL) {
        convert(coder, expr->left, ANY_POINTER_TYPE);
    } else {
        require_typed_pointer(coder, expr->left);
        convert(coder, expr->right, INT32_TYPE);
    }
}

static void check_arguments(Expr *expr)
{
    bool calls = expr->kind != EXPR_CUSTOM || expr->custom->calls;
    expr->traits = TRAIT_TYPED | (calls ? TRAIT_EFFECTS | TRAIT_CALLS : 0);
    for (uint32_t i = 0; i < expr->argument_count; i++)
        expr->traits |= traits_of(expr->arguments[i]);
    if (expr->kind == EXPR_INVOKE)
        expr->type = expr->function->result.type;
}

void check_expr(Coder *coder, Expr *expr)
{
    if (expr->kind > EXPR_LIST)
        expr->traits = traits_of(expr->left) | traits_of(expr->right) | traits_of(expr->test);
    switch (expr->kind) {
    case EXPR_INVOKE:
    case EXPR_CUSTOM:
    case EXPR_LIST: check_arguments(expr); break;
    case EXPR_NOT: check_not(coder, expr); break;
    case EXPR_UNARY: check_unary(coder, expr); break;
    case EXPR_BINARY: check_binary(coder, expr); break;
    case EXPR_LOGICAL: check_logical(coder, expr); break;
    case EXPR_CHOICE: check_choice(coder, expr); break;
    case EXPR_ELEMENT:
    case EXPR_ALLOCATE:
    case EXPR_FREE: check_memory(coder, expr); break;
    case EXPR_ASSIGN: check_assignment(coder, expr); break;
    case EXPR_UPDATE: check_update(coder, expr); break;
    case EXPR_PREFIX:
    case EXPR_POSTFIX: check_step(coder, expr); break;
    case EXPR_COMMA: expr->type = expr->right->type; break;
    default: break;
    }
}
