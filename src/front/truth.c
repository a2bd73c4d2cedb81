/* truth.c - refuse a condition that C and the machine would read differently.
 *
 * The machine tests bit 0, so 2 is false. A condition must therefore be a truth value: a comparison or
 * logical operation, the constant 0, 1 or -1, `x & 1`, a bitwise mix of these, or a variable or function that
 * is given nothing else. Variables are judged at the end, when all their assignments are known. */
#include "front/coder.h"

static const char advice[] = "write 'x != 0' to test for zero, or 'x & 1' to test bit 0";

static bool may_be_truth(Coder *coder, const Expr *expr);

static NOINLINE int64_t clamped_value(const Expr *constant)
{
    Exact value = exact_value(constant);
    return exact_clamped(&value);
}

static bool is_bitwise_mix(const Expr *expr)
{
    if (expr->kind != EXPR_BINARY)
        return false;
    bool is_bit = expr->op == OP_AND && expr->right->kind == EXPR_NUMBER && clamped_value(expr->right) == 1;
    return !is_bit && (expr->op == OP_AND || expr->op == OP_OR || expr->op == OP_XOR);
}

static bool operand_may_be_truth(Coder *coder, const Expr *expr)
{
    Variable *source = expr->kind == EXPR_INVOKE ? &expr->function->result : variable_of(expr);
    if (source != NULL)
        VEC_PUSH(coder->arena, coder->truth.sources, source);
    switch (expr->kind) {
    case EXPR_NUMBER: return clamped_value(expr) >= -1 && clamped_value(expr) <= 1;
    case EXPR_NOT:
    case EXPR_LOGICAL: return true;
    case EXPR_ASSIGN:
    case EXPR_COMMA: return may_be_truth(coder, expr->right);
    case EXPR_CHOICE: return may_be_truth(coder, expr->left) && may_be_truth(coder, expr->right);
    case EXPR_BINARY: return is_comparison(expr->op) || expr->op == OP_AND;
    default: return source != NULL;
    }
}

/* Adds to the sources the variables on which the answer rests. */
static bool may_be_truth(Coder *coder, const Expr *expr)
{
    for (; is_bitwise_mix(expr) || expr->kind == EXPR_CONVERT; expr = expr->left) {
        if (expr->kind == EXPR_BINARY && !may_be_truth(coder, expr->right))
            return false;
    }
    return is_integer(expr->type) && operand_may_be_truth(coder, expr);
}

static void note_uses(Coder *coder, Position at, bool is_allowed)
{
    if (coder->diagnostics->muted)
        return;
    VEC_EACH (Variable *, source, coder->truth.sources)
        VEC_PUSH(coder->arena, coder->truth.uses, (TruthUse){*source, at, is_allowed});
}

static void warn_of_number(Coder *coder, Position at)
{
    report_warning(coder->diagnostics, at, "only bit 0 of this is tested, so 2 is false; %s", advice);
}

void expect_truth(Coder *coder, const Expr *condition)
{
    coder->truth.sources.count = 0;
    if (may_be_truth(coder, condition))
        note_uses(coder, condition->at, true);
    else if (!coder->diagnostics->muted)
        warn_of_number(coder, condition->at);
}

void require_truth(Coder *coder, Expr *condition)
{
    if (is_pointer(condition->type))
        report_error(coder->diagnostics, condition->at, "a pointer is not a truth value; write 'p != null'");
    else if (is_float(condition->type))
        report_error(coder->diagnostics, condition->at, "a float is not a truth value; write 'x != 0'");
    require_integer(coder, condition);
    coder->truth.sources.count = 0;
    if (!may_be_truth(coder, condition))
        report_error(coder->diagnostics, condition->at, "this condition is not a truth value; %s", advice);
    note_uses(coder, condition->at, false);
}

static void mark_holds_numbers(Coder *coder, Variable *variable)
{
    if (!variable->holds_numbers)
        VEC_PUSH(coder->arena, coder->truth.number_holders, variable);
    variable->holds_numbers = true;
}

void note_variable_value(Coder *coder, Variable *variable, const Expr *value)
{
    if (variable == NULL || variable->holds_numbers)
        return;
    variable->is_assigned = true;
    coder->truth.sources.count = 0;
    if (value == NULL || !may_be_truth(coder, value))
        mark_holds_numbers(coder, variable);
    VEC_EACH (Variable *, source, coder->truth.sources) {
        if ((*source)->copied_to.count == 0)
            VEC_PUSH(coder->arena, coder->truth.copied_variables, *source);
        VEC_PUSH(coder->arena, (*source)->copied_to, variable);
    }
}

void note_assignment(Coder *coder, const Expr *target, const Expr *value)
{
    Variable *variable = variable_of(target);
    if (variable == NULL && target->kind == EXPR_REGISTER && is_integer(target->type) &&
        !is_local(target->reg))
        variable = coder->truth.owners[target->reg];
    note_variable_value(coder, variable, value);
}

void check_truth_uses(Coder *coder)
{
    VEC_EACH (Variable *, variable, coder->truth.copied_variables) {
        if (!(*variable)->is_assigned)
            mark_holds_numbers(coder, *variable);
    }
    while (coder->truth.number_holders.count > 0) {
        const Variable *holder = VEC_POP(coder->truth.number_holders);
        VEC_EACH (Variable *, copy, holder->copied_to)
            mark_holds_numbers(coder, *copy);
    }
    VEC_EACH (TruthUse, use, coder->truth.uses) {
        coder->diagnostics->muted = false;
        if (!use->variable->holds_numbers && use->variable->is_assigned)
            continue;
        if (use->is_allowed)
            warn_of_number(coder, use->at);
        else
            report_error(coder->diagnostics, use->at, "'%.60s' may hold more than truth values; %s",
                         use->variable->name != NULL ? use->variable->name : "this", advice);
    }
}
