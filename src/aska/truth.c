/* truth.c - refuse a condition that C and the machine would read differently.
 *
 * The machine tests bit 0, so 2 is false. A condition must therefore be a truth value: a comparison or
 * logical operation, the constant 0, 1 or -1, `x & 1`, a bitwise mix of these, or a variable that is given
 * nothing else. Variables are judged at the end, when all their assignments are known. */
#include "aska/generator.h"

static const char advice[] = "write 'x != 0' to test for zero, or 'x & 1' to test bit 0";

/* Adds to truth_sources the variables on which the answer rests. */
static bool may_be_truth(Generator *g, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_NUMBER: return expr->value >= -1 && expr->value <= 1;
    case EXPR_NOT:
    case EXPR_LOGICAL: return true;
    case EXPR_ASSIGN:
    case EXPR_COMMA: return may_be_truth(g, expr->right);
    case EXPR_CHOICE: return may_be_truth(g, expr->left) && may_be_truth(g, expr->right);
    case EXPR_REGISTER:
        if (expr->variable != NULL)
            VEC_PUSH(g->arena, g->truth_sources, expr->variable);
        return expr->variable != NULL;
    case EXPR_BINARY:
        if (is_comparison(expr->op) ||
            (expr->op == OP_AND && expr->right->kind == EXPR_NUMBER && expr->right->value == 1))
            return true;
        return (expr->op == OP_AND || expr->op == OP_OR || expr->op == OP_XOR) &&
               may_be_truth(g, expr->left) && may_be_truth(g, expr->right);
    default: return false;
    }
}

void require_truth(Generator *g, const Expr *condition)
{
    g->truth_sources.count = 0;
    if (!may_be_truth(g, condition))
        report_error(g->diagnostics, condition->at, "this condition is not a truth value; %s", advice);
    if (g->diagnostics->muted)
        return;
    VEC_EACH (Variable *, source, g->truth_sources)
        VEC_PUSH(g->arena, g->truth_uses, (TruthUse){*source, condition->at});
}

static void mark_holds_numbers(Generator *g, Variable *variable)
{
    if (!variable->holds_numbers)
        VEC_PUSH(g->arena, g->number_holders, variable);
    variable->holds_numbers = true;
}

/* A write by the register's own name is charged to the variable declared on it last. */
static Variable *written_variable(const Generator *g, Variable *variable, unsigned reg)
{
    return variable != NULL ? variable : g->owners[reg];
}

void note_result(Generator *g, Variable *variable, unsigned reg, bool is_truth)
{
    variable = written_variable(g, variable, reg);
    if (variable == NULL)
        return;
    variable->is_assigned = true;
    if (!is_truth)
        mark_holds_numbers(g, variable);
}

void note_assignment(Generator *g, Variable *variable, unsigned reg, const Expr *value)
{
    variable = written_variable(g, variable, reg);
    if (variable == NULL || variable->holds_numbers)
        return;
    g->truth_sources.count = 0;
    note_result(g, variable, reg, value != NULL && may_be_truth(g, value));
    VEC_EACH (Variable *, source, g->truth_sources) {
        if ((*source)->copied_to.count == 0)
            VEC_PUSH(g->arena, g->copied_variables, *source);
        VEC_PUSH(g->arena, (*source)->copied_to, variable);
    }
}

void check_truth_uses(Generator *g)
{
    VEC_EACH (Variable *, variable, g->copied_variables) {
        if (!(*variable)->is_assigned)
            mark_holds_numbers(g, *variable);
    }
    while (g->number_holders.count > 0) {
        const Variable *holder = VEC_POP(g->number_holders);
        VEC_EACH (Variable *, copy, holder->copied_to)
            mark_holds_numbers(g, *copy);
    }
    VEC_EACH (TruthUse, use, g->truth_uses) {
        g->diagnostics->muted = false;
        if (use->variable->holds_numbers || !use->variable->is_assigned)
            report_error(g->diagnostics, use->at, "'%.60s' may hold more than truth values; %s",
                         use->variable->name->text, advice);
    }
}
