/* resolve.c - give names their meanings, check the classes of operands, and work out constants. */
#include <inttypes.h>

#include "aska/generator.h"

const char *class_name(RegisterClass class)
{
    switch (class) {
    case CLASS_INTEGER: return "an integer";
    case CLASS_POINTER: return "a pointer";
    case CLASS_FLOAT: return "a float";
    default: return "a debug";
    }
}

static RegisterClass class_of(const Expr *expr)
{
    if (expr->kind == EXPR_ASSIGN)
        expr = expr->left;
    return expr->kind == EXPR_REGISTER ? expr->code & CLASS_MASK : CLASS_INTEGER;
}

/* Scopes */

uint32_t scope_open(Generator *g)
{
    g->depth++;
    return g->variables.count;
}

void scope_close(Generator *g, uint32_t scope)
{
    g->depth--;
    while (g->variables.count > scope) {
        Variable *variable = VEC_POP(g->variables);
        variable->name->variable = variable->hidden;
        if (variable->code < REGISTER_COUNT)
            g->owners[variable->code] = variable->earlier_owner;
    }
}

void declare_variable(Generator *g, const Stmt *declaration)
{
    Name *name = declaration->name;
    Variable *variable = ARENA_NEW(g->arena, Variable);
    variable->name = name;
    variable->hidden = name->variable;
    variable->depth = g->depth;
    variable->code =
        declaration->register_class + register_of(g, declaration->home, declaration->register_class);
    if (name->variable != NULL && name->variable->depth == g->depth && name->variable->code != variable->code)
        report_warning(g->diagnostics, declaration->at,
                       "'%.100s' is already declared in this block, and now names another register",
                       name->text);
    if (variable->code < REGISTER_COUNT) {
        variable->earlier_owner = g->owners[variable->code];
        g->owners[variable->code] = variable;
    }
    name->variable = variable;
    VEC_PUSH(g->arena, g->variables, variable);
}

/* Expressions */

/* After an error an expression becomes R00, which is at home in most places and folds into no more errors. */
static void become_register(Expr *expr, Variable *variable, unsigned code)
{
    expr->kind = EXPR_REGISTER;
    expr->variable = variable;
    expr->code = code;
}

static void report_undeclared(Generator *g, Expr *expr)
{
    if (!expr->name->reported)
        report_error(g->diagnostics, expr->at, "'%.100s' is not declared", expr->name->text);
    expr->name->reported = true;
    g->diagnostics->muted = true;
    become_register(expr, NULL, 0);
}

static void resolve_name(Generator *g, Expr *expr)
{
    Name *name = expr->name;
    int32_t number;
    if (name->variable != NULL || name->word == WORD_REGISTER) {
        become_register(expr, name->variable, name->variable != NULL ? name->variable->code : name->value);
        g->met_register = true;
        if (g->registers_are_numbers)
            become_number(expr, expr->code);
    } else if (name->word == WORD_CONSTANT) {
        become_number(expr, name->value);
    } else if (label_constant(g, expr, &number)) {
        become_number(expr, number);
    } else {
        report_undeclared(g, expr);
    }
}

static void resolve_call(Generator *g, Expr *expr)
{
    int32_t number;
    if (label_constant(g, expr, &number)) {
        become_number(expr, number);
    } else if (find_builtin(g, expr->name) == NULL) {
        report_undeclared(g, expr);
    } else {
        report_error(g->diagnostics, expr->at, "%s is a statement, and has no value", expr->name->text);
        become_register(expr, NULL, 0);
    }
}

static void resolve_text(Generator *g, Expr *expr)
{
    if (expr->kind == EXPR_STRING)
        report_error(g->diagnostics, expr->at, "a string is not a number; a character goes in single quotes");
    become_number(expr, expr->value);
}

static void resolve_condition(Generator *g, Expr *expr)
{
    resolve_as(g, expr, CLASS_INTEGER);
    require_truth(g, expr);
}

static bool is_constant(const Expr *expr, bool truth)
{
    return expr->kind == EXPR_NUMBER && (expr->value & 1) == truth;
}

static void resolve_not(Generator *g, Expr *expr)
{
    Expr *operand = expr->left;
    resolve_condition(g, operand);
    if (operand->kind == EXPR_NUMBER) {
        become_number(expr, is_constant(operand, true) ? 0 : -1);
    } else if (operand->kind == EXPR_BINARY && is_comparison(operand->op)) {
        become(expr, operand);
        expr->op = opposite_comparison(expr->op);
    }
}

static void resolve_logical(Generator *g, Expr *expr)
{
    resolve_condition(g, expr->left);
    bool is_decided = is_constant(expr->left, expr->op == OP_OR);
    g->unevaluated += is_decided;
    resolve_condition(g, expr->right);
    g->unevaluated -= is_decided;
    const Expr *decider = is_decided ? expr->left : expr->right;
    if (expr->left->kind == EXPR_NUMBER && decider->kind == EXPR_NUMBER)
        become_number(expr, is_constant(decider, true) ? -1 : 0);
}

static void resolve_arm(Generator *g, Expr *arm, bool is_ruled_out)
{
    g->unevaluated += is_ruled_out;
    resolve_as(g, arm, CLASS_INTEGER);
    g->unevaluated -= is_ruled_out;
}

static void resolve_choice(Generator *g, Expr *expr)
{
    resolve_condition(g, expr->test);
    resolve_arm(g, expr->left, is_constant(expr->test, false));
    resolve_arm(g, expr->right, is_constant(expr->test, true));
    if (expr->test->kind == EXPR_NUMBER)
        become(expr, is_constant(expr->test, true) ? expr->left : expr->right);
}

static void resolve_target(Generator *g, Expr *target)
{
    bool is_name = target->kind == EXPR_NAME;
    resolve(g, target);
    if (!is_name || target->kind != EXPR_REGISTER) {
        report_error(g->diagnostics, target->at, "only a variable or a register can be assigned");
        become_register(target, NULL, 0);
    }
}

static void check_class(Generator *g, Expr *expr, RegisterClass class)
{
    if (class_of(expr) == class)
        return;
    bool is_register = expr->kind == EXPR_REGISTER;
    report_error(g->diagnostics, expr->at, "expected %s %s, but this is %s %s", class_name(class),
                 class == CLASS_INTEGER ? "value" : "register", class_name(class_of(expr)),
                 is_register ? "register" : "value");
    become_register(expr, NULL, class);
}

static void resolve_assignment(Generator *g, Expr *expr)
{
    Expr *target = expr->left;
    resolve_target(g, target);
    bool copies_pointer = expr->kind == EXPR_ASSIGN && class_of(target) == CLASS_POINTER;
    if (!copies_pointer)
        check_class(g, target, CLASS_INTEGER);
    if (expr->right != NULL)
        resolve_as(g, expr->right, class_of(target));
    if (expr->kind == EXPR_UPDATE) {
        Expr *value = arena_copy(g->arena, expr, sizeof *expr);
        value->kind = EXPR_BINARY;
        value->keeps_order = true;
        fold_binary(g, value);
        expr->kind = EXPR_ASSIGN;
        expr->right = value;
    }
    if (!copies_pointer)
        note_assignment(g, target->variable, target->code, expr->right);
}

void resolve(Generator *g, Expr *expr)
{
    switch (expr->kind) {
    case EXPR_NUMBER: break;
    case EXPR_FLOAT:
        report_error(g->diagnostics, expr->at, "expected an integer, but this is a float");
        become_number(expr, 0);
        break;
    case EXPR_CHARACTERS:
    case EXPR_STRING: resolve_text(g, expr); break;
    case EXPR_NAME: resolve_name(g, expr); break;
    case EXPR_CALL: resolve_call(g, expr); break;
    case EXPR_NOT: resolve_not(g, expr); break;
    case EXPR_LOGICAL: resolve_logical(g, expr); break;
    case EXPR_CHOICE: resolve_choice(g, expr); break;
    case EXPR_BINARY:
        resolve_as(g, expr->left, CLASS_INTEGER);
        resolve_as(g, expr->right, CLASS_INTEGER);
        fold_binary(g, expr);
        break;
    case EXPR_COMMA:
        resolve(g, expr->left);
        resolve(g, expr->right);
        break;
    default: resolve_assignment(g, expr);
    }
}

void resolve_as(Generator *g, Expr *expr, RegisterClass class)
{
    resolve(g, expr);
    while (class == CLASS_INTEGER && expr->kind == EXPR_COMMA)
        expr = expr->right;
    check_class(g, expr, class);
}

/* Arguments of instructions */

int32_t constant_of(Generator *g, Expr *expr)
{
    resolve(g, expr);
    if (expr->kind == EXPR_NUMBER)
        return expr->value;
    report_error(g->diagnostics, expr->at, "expected a constant");
    return 0;
}

int32_t constant_between(Generator *g, Expr *expr, int32_t least, int32_t most, const char *what)
{
    int32_t value = constant_of(g, expr);
    if (value >= least && value <= most)
        return value;
    report_error(g->diagnostics, expr->at, "%s is %" PRId32 ", not %" PRId32 " to %" PRId32, what, value,
                 least, most);
    return least;
}

int32_t number_of(Generator *g, Expr *expr)
{
    g->registers_are_numbers = true;
    int32_t value = constant_of(g, expr);
    g->registers_are_numbers = false;
    return value;
}

/* Arithmetic on a register, as in `R10 + 2`, names another register. */
unsigned register_of(Generator *g, Expr *expr, RegisterClass class)
{
    if (expr->kind == EXPR_NAME) {
        resolve(g, expr);
    } else {
        g->met_register = false;
        uint32_t code = (uint32_t)number_of(g, expr);
        if (g->met_register && code <= UINT8_MAX)
            become_register(expr, NULL, code);
    }
    if (expr->kind != EXPR_REGISTER) {
        report_error(g->diagnostics, expr->at, "expected %s register", class_name(class));
        become_register(expr, NULL, class);
    }
    check_class(g, expr, class);
    return expr->code & NUMBER_MASK;
}
