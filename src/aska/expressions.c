/* expressions.c - select instructions for resolved expressions.
 *
 * Programs can see which registers serve as temporaries, so the order is fixed: first the destination, if
 * the expression does not mention it, then R3B down to R30, passing over any that the statement mentions.
 * A constant operand goes through R3F. */
#include "aska/generator.h"

enum { FIRST_TEMPORARY = 0x3B, LAST_TEMPORARY = 0x30 };
#define TEMPORARIES (BIT(FIRST_TEMPORARY + 1) - BIT(LAST_TEMPORARY))

uint64_t integers_mentioned(const Expr *expr)
{
    if (expr == NULL || expr->kind < EXPR_REGISTER)
        return 0;
    if (expr->kind == EXPR_REGISTER)
        return expr->code < REGISTER_COUNT ? BIT(expr->code) : 0;
    return integers_mentioned(expr->left) | integers_mentioned(expr->right) | integers_mentioned(expr->test);
}

static void reset_temporaries(Generator *g, unsigned preferred)
{
    Temporaries *pool = &g->temporaries;
    pool->preferred = preferred;
    pool->taken = 0;
    pool->free = (TEMPORARIES & ~pool->reserved) | (preferred == NO_REGISTER ? 0 : BIT(preferred));
}

static unsigned take_temporary(Generator *g, Position at)
{
    Temporaries *pool = &g->temporaries;
    if (pool->free == 0) {
        report_error(g->diagnostics, at, "no register is left for a temporary; split the expression");
        return FIRST_TEMPORARY;
    }
    unsigned reg = pool->preferred;
    if (reg == NO_REGISTER || (pool->free & BIT(reg)) == 0) {
        for (reg = FIRST_TEMPORARY; (pool->free & BIT(reg)) == 0;)
            reg--;
    }
    pool->free &= ~BIT(reg);
    pool->taken |= BIT(reg);
    return reg;
}

static void release(Generator *g, unsigned reg)
{
    Temporaries *pool = &g->temporaries;
    pool->free |= pool->taken & BIT(reg);
    pool->taken &= ~BIT(reg);
}

static unsigned settle(Generator *g, unsigned destination, const Expr *expr)
{
    return destination == NO_REGISTER ? take_temporary(g, expr->at) : destination;
}

/* Leaves the value in `destination`, or in any register for NO_REGISTER. The caller releases the result. */
static unsigned value_into(Generator *g, const Expr *expr, unsigned destination);
static void branch(Generator *g, const Expr *condition, bool when, LabelId target);

static unsigned copy_into(Generator *g, unsigned source, unsigned destination)
{
    if (destination == NO_REGISTER || destination == source)
        return source;
    emit_operation(g->code, OP_OR, destination, source, source);
    return destination;
}

/* Undoes fold.c's normal forms where another instruction has the smaller constant. */
static Op select_for_constant(Op op, int32_t *constant)
{
    uint32_t bits = (uint32_t)*constant;
    if (op == OP_ADD && *constant < 0 && *constant != INT32_MIN) {
        *constant = -*constant;
        return OP_SUB;
    }
    if (op == OP_MUL && bits != 0 && (bits & (bits - 1)) == 0) {
        *constant = (int32_t)lowest_bit(bits);
        return OP_SHL;
    }
    return op;
}

static unsigned operand_beside(Generator *g, const Expr *operand, const Expr *other)
{
    if (operand->kind == EXPR_NUMBER)
        return REG_SCRATCH;
    unsigned reg = value_into(g, operand, NO_REGISTER);
    if (reg == REG_SCRATCH && other->kind != EXPR_REGISTER)
        report_error(g->diagnostics, operand->at, "R3F is needed for the other operand; copy it first");
    return reg;
}

static unsigned operation_into(Generator *g, const Expr *expr, Op op, unsigned destination)
{
    unsigned a = operand_beside(g, expr->left, expr->right);
    unsigned b = operand_beside(g, expr->right, expr->left);
    release(g, a);
    release(g, b);
    destination = settle(g, destination, expr);
    if (expr->right->kind == EXPR_NUMBER) {
        int32_t constant = expr->right->value;
        op = select_for_constant(op, &constant);
        emit_constant(g->code, REG_SCRATCH, constant);
    } else if (expr->left->kind == EXPR_NUMBER) {
        emit_constant(g->code, REG_SCRATCH, expr->left->value);
    }
    if (a > b && !expr->keeps_order && exchanged_operation(op) != OP_NOP)
        emit_operation(g->code, exchanged_operation(op), destination, b, a);
    else
        emit_operation(g->code, op, destination, a, b);
    return destination;
}

static unsigned negation_into(Generator *g, const Expr *operand, unsigned destination)
{
    bool is_masked = operand->kind == EXPR_BINARY && operand->op == OP_AND &&
                     operand->right->kind == EXPR_NUMBER && operand->right->value == 1;
    Expr one = {.kind = EXPR_NUMBER, .value = 1};
    Expr test = {.at = operand->at, .left = is_masked ? operand->left : (Expr *)operand, .right = &one};
    return operation_into(g, &test, OP_TSTZ, destination);
}

static unsigned choice_into(Generator *g, const Expr *test, const Expr *if_true, const Expr *if_false,
                            unsigned destination)
{
    LabelId otherwise = label_new(g->code);
    LabelId end = label_new(g->code);
    branch(g, test, false, otherwise);
    destination = settle(g, destination, test);
    value_into(g, if_true, destination);
    emit_jump(g->code, end);
    emit_label(g->code, otherwise, LABEL_LOCAL);
    value_into(g, if_false, destination);
    emit_label(g->code, end, LABEL_LOCAL);
    return destination;
}

static void step(Generator *g, const Expr *expr)
{
    emit_constant(g->code, REG_SCRATCH, expr->op == OP_ADD ? 1 : -1);
    emit_operation(g->code, OP_ADD, expr->left->code, expr->left->code, REG_SCRATCH);
}

/* Returns the number of the register that holds the pointer. */
static unsigned pointer_value(Generator *g, const Expr *expr)
{
    if (expr->kind == EXPR_REGISTER)
        return expr->code & NUMBER_MASK;
    unsigned source = pointer_value(g, expr->right);
    emit_pointer_copy(g->code, expr->left->code & NUMBER_MASK, source);
    return expr->left->code & NUMBER_MASK;
}

static void effect(Generator *g, const Expr *expr)
{
    if (expr->kind == EXPR_COMMA) {
        effect(g, expr->left);
        effect(g, expr->right);
    } else if (expr->kind == EXPR_PREFIX || expr->kind == EXPR_POSTFIX) {
        step(g, expr);
    } else if (expr->kind == EXPR_ASSIGN && expr->left->code >= CLASS_POINTER) {
        pointer_value(g, expr);
    } else if (expr->kind != EXPR_NUMBER && expr->kind != EXPR_REGISTER) {
        release(g, value_into(g, expr, NO_REGISTER));
    }
}

static unsigned select_into(Generator *g, const Expr *expr, unsigned destination)
{
    static const Expr truth[2] = {{.kind = EXPR_NUMBER, .value = 0}, {.kind = EXPR_NUMBER, .value = -1}};
    switch (expr->kind) {
    case EXPR_REGISTER: return copy_into(g, expr->code, destination);
    case EXPR_BINARY: return operation_into(g, expr, expr->op, destination);
    case EXPR_NOT: return negation_into(g, expr->left, destination);
    case EXPR_LOGICAL: return choice_into(g, expr, &truth[true], &truth[false], destination);
    case EXPR_CHOICE: return choice_into(g, expr->test, expr->left, expr->right, destination);
    case EXPR_ASSIGN: return copy_into(g, value_into(g, expr->right, expr->left->code), destination);
    case EXPR_COMMA: effect(g, expr->left); return value_into(g, expr->right, destination);
    case EXPR_PREFIX: step(g, expr); return copy_into(g, expr->left->code, destination);
    case EXPR_POSTFIX:
        destination = copy_into(g, expr->left->code, settle(g, destination, expr));
        step(g, expr);
        return destination;
    default:
        destination = settle(g, destination, expr);
        emit_constant(g->code, destination, expr->value);
        return destination;
    }
}

static unsigned value_into(Generator *g, const Expr *expr, unsigned destination)
{
    Temporaries *pool = &g->temporaries;
    if (!expr->forbids_temporaries)
        return select_into(g, expr, destination);
    uint64_t withheld = pool->free & ~(pool->preferred == NO_REGISTER ? 0 : BIT(pool->preferred));
    pool->free &= ~withheld;
    destination = select_into(g, expr, destination);
    pool->free |= withheld;
    return destination;
}

static void branch_on_logical(Generator *g, const Expr *expr, bool when, LabelId target)
{
    bool decisive = expr->op == OP_OR; /* the value of the left side that settles the whole */
    LabelId past = when == decisive ? target : label_new(g->code);
    branch(g, expr->left, decisive, past);
    branch(g, expr->right, when, target);
    if (past != target)
        emit_label(g->code, past, LABEL_LOCAL);
}

static void branch(Generator *g, const Expr *condition, bool when, LabelId target)
{
    if (condition->kind == EXPR_NUMBER) {
        if ((condition->value & 1) == when)
            emit_jump(g->code, target);
    } else if (condition->kind == EXPR_NOT) {
        branch(g, condition->left, !when, target);
    } else if (condition->kind == EXPR_LOGICAL) {
        branch_on_logical(g, condition, when, target);
    } else if (condition->kind == EXPR_BINARY && is_comparison(condition->op)) {
        Op op = when ? condition->op : opposite_comparison(condition->op);
        emit_jump_if(g->code, operation_into(g, condition, op, REG_SCRATCH), target);
    } else {
        unsigned reg =
            when ? value_into(g, condition, NO_REGISTER) : negation_into(g, condition, REG_SCRATCH);
        emit_jump_if(g->code, reg, target);
        release(g, reg);
    }
}

void generate_load(Generator *g, unsigned reg, const Expr *value)
{
    bool is_spare = reg != REG_SCRATCH && (integers_mentioned(value) & BIT(reg)) == 0;
    g->temporaries.reserved |= BIT(reg);
    reset_temporaries(g, is_spare ? reg : NO_REGISTER);
    value_into(g, value, reg);
}

static void generate_effects(Generator *g, const Expr *expr)
{
    if (expr->kind == EXPR_COMMA) {
        generate_effects(g, expr->left);
        generate_effects(g, expr->right);
    } else if (expr->kind == EXPR_ASSIGN && expr->left->code < REGISTER_COUNT) {
        generate_load(g, expr->left->code, expr->right);
    } else {
        reset_temporaries(g, NO_REGISTER);
        effect(g, expr);
    }
}

void generate_effect(Generator *g, const Expr *expr)
{
    g->temporaries.reserved = integers_mentioned(expr);
    generate_effects(g, expr);
}

void generate_branch(Generator *g, const Expr *condition, bool when, LabelId target)
{
    g->temporaries.reserved = integers_mentioned(condition);
    reset_temporaries(g, NO_REGISTER);
    branch(g, condition, when, target);
}
