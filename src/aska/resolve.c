/* resolve.c - give names and numbers their meanings, and hand each operator to the type checker.
 *
 * An expression is resolved in a *context*: the type that is wanted of it, or that stands beside it. That
 * gives a number its width, and malloc its type; it converts nothing. */
#include <inttypes.h>

#include "aska/generator.h"
#include "aska/literal.h"

const char *class_name(RegisterClass class)
{
    switch (class) {
    case CLASS_INTEGER: return "an integer";
    case CLASS_POINTER: return "a pointer";
    case CLASS_FLOAT: return "a float";
    default: return "a debug";
    }
}

RegisterClass register_class(Type type)
{
    return is_pointer(type) ? CLASS_POINTER : is_float(type) ? CLASS_FLOAT : CLASS_INTEGER;
}

static Type plain_type(RegisterClass class)
{
    return class == CLASS_POINTER ? ANY_POINTER_TYPE : class == CLASS_FLOAT ? FLOAT64_TYPE : INT32_TYPE;
}

/* Leaves */

/* A hexadecimal number that fills its width is a bit pattern, and so is a decimal one where an Int32s is
 * wanted. A program that has only 32-bit registers keeps the low 32 bits of any number. */
static NOINLINE void resolve_number(Generator *g, Expr *expr, Type context)
{
    enum { DIGITS_THAT_FIT = 9 };
    Type least = is_integer(context) ? value_type(context) : INT32_TYPE;
    bool is_plain = least == INT32_TYPE &&
                    (expr->length <= DIGITS_THAT_FIT || (context == least && !g->program->is_typed));
    if (expr->bytes == NULL || is_plain) {
        expr->bytes = NULL;
        return;
    }
    Exact value = literal_exact(g->diagnostics, expr);
    bool is_hex = literal_is_hex((const char *)expr->bytes, expr->length);
    unsigned width = width_of(least);
    while (width < MAX_WIDTH &&
           !exact_fits(&value, width, !is_hex && (width > FULL_WIDTH || !is_integer(context))))
        width *= 2;
    become_integer(g->coder, expr, integer_type(width), exact_wrap(&value, width, true));
}

static void resolve_float(Generator *g, Expr *expr)
{
    bool is_single = (expr->bytes[expr->length - 1] | 0x20) == 'f';
    become_real(expr, is_single ? FLOAT32_TYPE : FLOAT64_TYPE, literal_float(g->diagnostics, expr));
}

static void become_register(Expr *expr, unsigned code)
{
    become_faulty(expr, plain_type(code & CLASS_MASK));
    expr->reg = code & NUMBER_MASK;
}

static void resolve_register_as_number(Generator *g, Expr *expr)
{
    const Name *name = expr->name;
    const Variable *variable = name->binding != NULL ? name->binding->variable : NULL;
    g->met_register = true;
    if (variable != NULL && is_local(variable->reg))
        report_error(g->diagnostics, expr->at,
                     "expected a constant or a register, but '%.100s' has no register number", name->text);
    become_number(expr, variable != NULL
                            ? (int32_t)(register_class(variable->type) + variable->reg % REGISTER_COUNT)
                            : name->value);
}

/* A library function counts only where a pointer is wanted; elsewhere `round` is a forgotten variable. */
static NOINLINE void resolve_name(Generator *g, Expr *expr, Type context)
{
    Name *name = expr->name;
    int32_t number;
    if (g->registers_are_numbers && (name->binding != NULL || name->word == WORD_REGISTER)) {
        resolve_register_as_number(g, expr);
    } else if (name->binding != NULL) {
        become_variable(g->coder, expr, name->binding->variable);
    } else if (name->word == WORD_REGISTER) {
        if (name->value >= CLASS_DEBUG)
            report_error(g->diagnostics, expr->at, "a debug register has no value");
        become_register(expr, (unsigned)name->value);
    } else if (name->word == WORD_CONSTANT || name->word == WORD_NULL) {
        become_number(expr, name->value);
        expr->type = name->word == WORD_NULL ? ANY_POINTER_TYPE : INT32_TYPE;
    } else if (name->function != NULL || (context == ANY_POINTER_TYPE && find_function(g, name) != NULL)) {
        const Function *function = find_function(g, name);
        expose_function(g, function);
        *expr =
            (Expr){.kind = EXPR_ADDRESS, .type = ANY_POINTER_TYPE, .at = expr->at, .label = function->label};
    } else if (label_constant(g, expr, &number)) {
        become_number(expr, number);
    } else {
        report_unknown(g, expr);
        become_faulty(expr, INT32_TYPE);
    }
}

static NOINLINE void resolve_call(Generator *g, Expr *expr, Type context)
{
    int32_t number;
    Function *function = find_function(g, expr->name);
    if (function != NULL) {
        resolve_invocation(g, expr, function, false);
    } else if (is_generic(g, expr->name)) {
        resolve_generic(g, expr);
    } else if (find_intrinsic(expr->name->text) != NULL) {
        resolve_intrinsic(g, expr, find_intrinsic(expr->name->text), context);
    } else if (label_constant(g, expr, &number)) {
        become_number(expr, number);
    } else {
        if (find_builtin(g, expr->name) == NULL)
            report_unknown(g, expr);
        report_error(g->diagnostics, expr->at, "%s is a statement, and has no value", expr->name->text);
        become_faulty(expr, INT32_TYPE);
    }
}

/* Operators */

static Type context_beside(const Expr *operation, const Expr *other)
{
    return is_shift(operation->op) || is_pointer(other->type) ? INT32_TYPE : other->type;
}

static bool waits_for_right(const Expr *expr)
{
    return expr->left->is_literal && !expr->right->is_literal && !is_shift(expr->op);
}

/* A long chain is walked by a loop, to spare the stack. */
static void resolve_chain(Generator *g, Expr *expr, Type context)
{
    uint32_t base = g->chain.count;
    for (; expr->left->kind == EXPR_BINARY && !waits_for_right(expr); expr = expr->left)
        VEC_PUSH(g->arena, g->chain, expr);
    bool has_right = waits_for_right(expr);
    if (has_right)
        resolve_in(g, expr->right, context);
    resolve_in(g, expr->left, has_right ? context_beside(expr, expr->right) : context);
    for (;; expr = VEC_POP(g->chain), has_right = false) {
        if (!has_right)
            resolve_in(g, expr->right,
                       expr->is_literal && !is_shift(expr->op) ? context : context_beside(expr, expr->left));
        check_expr(g->coder, expr);
        if (g->chain.count == base)
            return;
    }
}

static void resolve_arm(Generator *g, Expr *arm, Type context, bool is_ruled_out)
{
    g->coder->unevaluated += is_ruled_out;
    resolve_in(g, arm, context);
    g->coder->unevaluated -= is_ruled_out;
}

static void resolve_choice(Generator *g, Expr *expr, Type context)
{
    resolve(g, expr->test);
    bool is_left_first = !expr->left->is_literal;
    Expr *first = is_left_first ? expr->left : expr->right,
         *second = is_left_first ? expr->right : expr->left;
    resolve_arm(g, first, context, is_constant(expr->test, !is_left_first));
    bool follows_first = second->is_literal && first->type != INT32_TYPE;
    resolve_arm(g, second, follows_first ? first->type : context, is_constant(expr->test, is_left_first));
}

void resolve_target(Generator *g, Expr *target)
{
    bool is_place = target->kind == EXPR_NAME || target->kind == EXPR_ELEMENT;
    resolve(g, target);
    if (!is_place || target->kind == EXPR_NUMBER) {
        report_error(g->diagnostics, target->at, "only a variable, a register or an element can be assigned");
        become_faulty(target, INT32_TYPE);
    }
}

static void resolve_operands(Generator *g, Expr *expr, Type context)
{
    switch (expr->kind) {
    case EXPR_UNARY: resolve_in(g, expr->left, context); break;
    case EXPR_CHOICE: resolve_choice(g, expr, context); break;
    case EXPR_LOGICAL:
        resolve(g, expr->left);
        resolve_arm(g, expr->right, INT32_TYPE, is_constant(expr->left, expr->op == OP_OR));
        break;
    case EXPR_NOT:
    case EXPR_ELEMENT:
    case EXPR_COMMA:
        resolve(g, expr->left);
        if (expr->right != NULL)
            resolve_in(g, expr->right, expr->kind == EXPR_COMMA ? context : INT32_TYPE);
        break;
    default:
        resolve_target(g, expr->left);
        if (expr->right != NULL)
            resolve_in(g, expr->right,
                       expr->kind == EXPR_ASSIGN ? expr->left->type : context_beside(expr, expr->left));
    }
}

static NOINLINE void finish_cast(Generator *g, Expr *expr)
{
    if (expr->type == VOID_TYPE)
        report_error(g->diagnostics, expr->at, "nothing can be cast to void; just leave the value unused");
    cast(g->coder, expr->left, expr->type);
    become(expr, expr->left);
}

void resolve_in(Generator *g, Expr *expr, Type context)
{
    switch (expr->kind) {
    case EXPR_NUMBER: resolve_number(g, expr, context); break;
    case EXPR_FLOAT: resolve_float(g, expr); break;
    case EXPR_CHARACTERS: become_number(expr, expr->value); break;
    case EXPR_STRING: become_text(g, expr); break;
    case EXPR_NAME: resolve_name(g, expr, context); break;
    case EXPR_CALL: resolve_call(g, expr, context); break;
    case EXPR_BINARY: resolve_chain(g, expr, context); break;
    case EXPR_LIST:
        report_error(g->diagnostics, expr->at, "a list in braces can only be given for an array");
        become_faulty(expr, INT32_TYPE);
        break;
    case EXPR_CONVERT:
        resolve_in(g, expr->left,
                   expr->left->is_literal || !is_integer(expr->type) ? expr->type : INT32_TYPE);
        finish_cast(g, expr);
        break;
    default: resolve_operands(g, expr, context); check_expr(g->coder, expr);
    }
}

void resolve(Generator *g, Expr *expr)
{
    resolve_in(g, expr, INT32_TYPE);
}

void resolve_to(Generator *g, Expr *expr, Type type)
{
    resolve_in(g, expr, type);
    convert(g->coder, expr, type);
}

void resolve_integer(Generator *g, Expr *expr)
{
    resolve(g, expr);
    require_integer(g->coder, expr);
}

/* A last ++ or -- need not keep the old value. */
void resolve_effect(Generator *g, Expr *expr)
{
    for (Expr *part = expr;; part = part->left) {
        Expr *last = part->kind == EXPR_COMMA ? part->right : part;
        if (last->kind == EXPR_POSTFIX)
            last->kind = EXPR_PREFIX;
        if (part->kind != EXPR_COMMA)
            break;
    }
    resolve(g, expr);
}

/* Arguments of instructions */

int32_t constant_of(Generator *g, Expr *expr)
{
    resolve_integer(g, expr);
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
Reg register_of(Generator *g, Expr *expr, RegisterClass class)
{
    RegisterClass found = CLASS_INTEGER;
    if (expr->kind == EXPR_NAME && expr->name->word != WORD_REGISTER) {
        resolve(g, expr);
        found = register_class(expr->type);
    } else {
        g->met_register = false;
        uint32_t code = (uint32_t)number_of(g, expr);
        if (g->met_register && code <= UINT8_MAX)
            become_register(expr, code);
        found = code & CLASS_MASK;
    }
    if (expr->kind == EXPR_REGISTER && found == class)
        return expr->reg;
    if (expr->kind == EXPR_REGISTER)
        report_error(g->diagnostics, expr->at, "expected %s register, but this is %s one", class_name(class),
                     class_name(found));
    report_error(g->diagnostics, expr->at, "expected %s register", class_name(class));
    become_register(expr, class);
    return expr->reg;
}

unsigned numbered_register_of(Generator *g, Expr *expr, RegisterClass class)
{
    Reg reg = register_of(g, expr, class);
    if (is_local(reg))
        report_error(g->diagnostics, expr->at,
                     "expected a register, but this variable has no register number");
    return reg % REGISTER_COUNT;
}
