/* expressions.c - select instructions for checked expressions.
 *
 * A program that numbers its own registers can see which ones serve as temporaries, so for plain 32-bit
 * arithmetic on those the order is fixed: first the destination, if the expression does not mention it,
 * then R3B down to R30, passing over any that the statement mentions. Any other statement takes locals.
 * A constant operand goes through R3F or F3F. */
#include "bytecode/arithmetic.h"
#include "front/coder.h"

enum { FIRST_TEMPORARY = 0x3B, LAST_TEMPORARY = 0x30 };
#define TEMPORARIES (BIT(FIRST_TEMPORARY + 1) - BIT(LAST_TEMPORARY))

static void reset_temporaries(Coder *coder, Reg preferred)
{
    Temporaries *pool = &coder->temporaries;
    pool->preferred = preferred;
    pool->taken = 0;
    pool->free = (TEMPORARIES & ~pool->reserved) | register_bit(preferred);
}

static Reg take_temporary(Coder *coder, const Expr *expr)
{
    Temporaries *pool = &coder->temporaries;
    if (pool->are_locals || expr->type != INT32_TYPE)
        return local_new(coder->code, NULL, expr->type);
    if (pool->free == 0) {
        report_error(coder->diagnostics, expr->at,
                     "no register is left for a temporary; split the expression");
        return FIRST_TEMPORARY;
    }
    Reg reg = (pool->free & register_bit(pool->preferred)) != 0 ? pool->preferred
                                                                : highest_bit(pool->free & TEMPORARIES);
    pool->free &= ~register_bit(reg);
    pool->taken |= register_bit(reg);
    return reg;
}

static void release(Coder *coder, const Expr *expr, Reg reg)
{
    Temporaries *pool = &coder->temporaries;
    uint64_t bit = is_integer(expr->type) ? register_bit(reg) : 0;
    pool->free |= pool->taken & bit;
    pool->taken &= ~bit;
}

Reg settle(Coder *coder, Reg destination, const Expr *expr)
{
    return destination == NO_REGISTER ? take_temporary(coder, expr) : destination;
}

static void branch(Coder *coder, const Expr *condition, bool when, LabelId target);

Reg copy_into(Coder *coder, Type type, Reg source, Reg destination)
{
    if (destination == NO_REGISTER || (destination == source && !is_local(source) && !is_pointer(type)))
        return source;
    emit_copy(coder->code, type, destination, source);
    return destination;
}

/* Copies what a later operand could change: anything but a temporary. */
static Reg protect(Coder *coder, const Expr *expr, Reg reg, unsigned later_traits)
{
    if (!coder->temporaries.are_locals || (later_traits & TRAIT_EFFECTS) == 0 ||
        is_temporary(coder->code, reg))
        return reg;
    return copy_into(coder, expr->type, reg, take_temporary(coder, expr));
}

Reg value_before(Coder *coder, const Expr *expr, unsigned later_traits)
{
    return protect(coder, expr, value_into(coder, expr, NO_REGISTER), later_traits);
}

void emit_place_of(Coder *coder, const Expr *operation)
{
    if (coder->follows_lines)
        emit_from(coder->code, operation->at);
}

NOINLINE void emit_number(Coder *coder, Reg reg, const Expr *constant)
{
    unsigned width = width_of(constant->type);
    if (is_pointer(constant->type))
        emit_using(coder->code, (Instr){.op = OP_PNULL}, (Operands){.d = reg});
    else if (is_float(constant->type))
        emit_float_constant(coder->code, reg, float_pattern(constant->real, width), width);
    else
        emit_wide_constant(
            coder->code, reg,
            constant->exact != NULL ? exact_low_wide(constant->exact) : wide_of(constant->value), width);
}

/* Operators */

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

/* Only one constant can wait for the scratch register. */
static bool takes_scratch(const Expr *expr, const Expr *operand)
{
    return operand->kind == EXPR_NUMBER && !is_pointer(operand->type) &&
           (operand == expr->right || expr->right->kind != EXPR_NUMBER);
}

static Op load_constant_operand(Coder *coder, const Expr *expr, Op op)
{
    if (!takes_scratch(expr, expr->right)) {
        if (takes_scratch(expr, expr->left))
            emit_number(coder, REG_SCRATCH, expr->left);
        return op;
    }
    Expr constant = *expr->right;
    if (expr->left->type == INT32_TYPE && constant.type == INT32_TYPE)
        op = select_for_constant(op, &constant.value);
    emit_number(coder, REG_SCRATCH, &constant);
    return op;
}

static void emit_pointer_operation(Coder *coder, const Expr *expr, Op op, Operands operands)
{
    const Expr *pointer = expr->left, *other = expr->right;
    if (!is_pointer(pointer->type)) {
        pointer = expr->right;
        other = expr->left;
        operands = (Operands){.a = operands.b, .b = operands.a, .d = operands.d};
    }
    Instr instr = {.op = OP_PCMPE + (op - OP_CMPE), .bit2 = FULL_WIDTH};
    if (!is_comparison(op))
        instr = (Instr){.op = op == OP_ADD ? OP_PADD : OP_PDIF,
                        .type = element_of(pointer->type - POINTER_TO),
                        .bit = (uint16_t)(op == OP_ADD ? width_of(other->type) : FULL_WIDTH)};
    operands.subject = subject_of(pointer);
    emit_using(coder->code, instr, operands);
}

static NOINLINE Reg finish_binary(Coder *coder, const Expr *expr, Op op, Reg a, Reg b, Reg destination)
{
    Type type = expr->left->type;
    if ((a == REG_SCRATCH && !takes_scratch(expr, expr->left) && expr->right->kind != EXPR_REGISTER) ||
        (b == REG_SCRATCH && !takes_scratch(expr, expr->right) && expr->left->kind != EXPR_REGISTER))
        report_error(coder->diagnostics,
                     (expr->left->kind == EXPR_NUMBER || a != REG_SCRATCH ? expr->right : expr->left)->at,
                     "%c3F is needed for the other operand; copy it first", is_float(type) ? 'F' : 'R');
    release(coder, expr->left, a);
    release(coder, expr->right, b);
    Operands operands = {.a = a, .b = b, .d = settle(coder, destination, expr)};
    emit_place_of(coder, expr);
    op = load_constant_operand(coder, expr, op);
    if (is_pointer(type) || is_pointer(expr->right->type)) {
        emit_pointer_operation(coder, expr, op, operands);
        return operands.d;
    }
    if (a > b && !coder->temporaries.are_locals && !expr->keeps_order && exchanged_operation(op) != OP_NOP) {
        op = exchanged_operation(op);
        operands.a = b;
        operands.b = a;
    }
    Instr instr = {.op = is_float(type) ? float_operation(op) : op,
                   .prefixes = expr->wraps ? PREFIX_WRAP : 0,
                   .bit = (uint16_t)width_of(type),
                   .bit2 = is_comparison(op) ? FULL_WIDTH : 0};
    emit_using(coder->code, instr, operands);
    return operands.d;
}

static NOINLINE Reg finish_conversion(Coder *coder, const Expr *expr, Reg source, Reg destination)
{
    Type from = expr->left->type, to = expr->type;
    Operands operands = {.a = source, .d = settle(coder, destination, expr)};
    Instr instr = {.op = is_float(to) ? OP_CNVIF : OP_CNVFI,
                   .bit = (uint16_t)width_of(from),
                   .bit2 = (uint16_t)width_of(to)};
    emit_place_of(coder, expr);
    if (is_float(from) && is_float(to)) {
        instr.op = OP_FCP;
    } else if (is_integer(from) && is_integer(to) && instr.bit < instr.bit2) {
        emit_constant(coder->code, REG_SCRATCH, instr.bit);
        instr = (Instr){.op = OP_SBX, .bit = instr.bit2};
        operands.b = REG_SCRATCH;
    } else if (is_integer(from) && is_integer(to)) {
        instr = (Instr){.op = OP_OR, .prefixes = expr->wraps ? PREFIX_WRAP : 0, .bit = instr.bit2};
        operands.b = source;
    }
    emit_using(coder->code, instr, operands);
    return operands.d;
}

static bool is_link(const Expr *expr)
{
    return (expr->kind == EXPR_BINARY || expr->kind == EXPR_CONVERT) && !expr->forbids_temporaries;
}

/* Does `op` in the place of the outermost operator. A long chain is walked by a loop, to spare the stack. */
static Reg chain_into(Coder *coder, const Expr *expr, Op op, Reg destination)
{
    uint32_t base = coder->chain.count;
    for (; is_link(expr->left); expr = expr->left)
        VEC_PUSH(coder->arena, coder->chain, expr);
    bool waits = expr->kind == EXPR_BINARY && takes_scratch(expr, expr->left);
    Reg reg = waits ? REG_SCRATCH : value_before(coder, expr->left, traits_of(expr->right));
    for (;; expr = VEC_POP(coder->chain)) {
        bool is_last = coder->chain.count == base;
        Reg result = is_last ? destination : NO_REGISTER;
        if (expr->kind == EXPR_CONVERT) {
            reg = finish_conversion(coder, expr, reg, result);
        } else {
            Reg other =
                takes_scratch(expr, expr->right) ? REG_SCRATCH : value_into(coder, expr->right, NO_REGISTER);
            reg = finish_binary(coder, expr, is_last ? op : expr->op, reg, other, result);
        }
        if (is_last)
            return reg;
    }
}

static Reg negation_into(Coder *coder, const Expr *operand, Reg destination)
{
    bool is_masked = operand->kind == EXPR_BINARY && operand->op == OP_AND &&
                     is_int32_constant(operand->right) && operand->right->value == 1;
    Expr *test = ARENA_NEW(coder->arena, Expr);
    test->kind = EXPR_BINARY;
    test->at = operand->at;
    test->left = is_masked ? operand->left : (Expr *)operand;
    test->right = constant_new(coder, 1, operand->at);
    convert(coder, test->right, operand->type);
    return chain_into(coder, test, OP_TSTZ, destination);
}

static NOINLINE Reg finish_unary(Coder *coder, const Expr *expr, Reg source, Reg destination)
{
    destination = settle(coder, destination, expr);
    emit_using(coder->code, (Instr){.op = expr->op, .bit = (uint16_t)width_of(expr->type)},
               (Operands){.a = source, .d = destination});
    return destination;
}

static Reg choice_into(Coder *coder, const Expr *test, const Expr *if_true, const Expr *if_false,
                       Reg destination)
{
    LabelId otherwise = label_new(coder->code);
    LabelId end = label_new(coder->code);
    branch(coder, test, false, otherwise);
    destination = settle(coder, destination, if_true);
    value_into(coder, if_true, destination);
    emit_jump(coder->code, end);
    emit_label(coder->code, otherwise, LABEL_LOCAL);
    value_into(coder, if_false, destination);
    emit_label(coder->code, end, LABEL_LOCAL);
    return destination;
}

static void step(Coder *coder, const Expr *expr)
{
    emit_constant(coder->code, REG_SCRATCH, expr->op == OP_ADD ? 1 : -1);
    emit_operation(coder->code, OP_ADD, expr->left->reg, expr->left->reg, REG_SCRATCH);
}

static void effect(Coder *coder, const Expr *expr)
{
    if (expr->kind == EXPR_COMMA) {
        effect(coder, expr->left);
        effect(coder, expr->right);
    } else if (expr->kind == EXPR_PREFIX || expr->kind == EXPR_POSTFIX) {
        step(coder, expr);
    } else if (expr->kind == EXPR_INVOKE) {
        call_into(coder, expr, first_passed(class_of(expr->type)));
    } else if (expr->kind == EXPR_FREE) {
        free_array(coder, expr);
    } else if (expr->kind == EXPR_CHOICE && expr->type == VOID_TYPE) {
        LabelId otherwise = label_new(coder->code), end = label_new(coder->code);
        branch(coder, expr->test, false, otherwise);
        effect(coder, expr->left);
        emit_jump(coder->code, end);
        emit_label(coder->code, otherwise, LABEL_LOCAL);
        effect(coder, expr->right);
        emit_label(coder->code, end, LABEL_LOCAL);
    } else if (expr->kind > EXPR_REGISTER) {
        release(coder, expr, value_into(coder, expr, NO_REGISTER));
    }
}

static Reg assignment_into(Coder *coder, const Expr *expr, Reg destination)
{
    Reg reg = expr->left->kind == EXPR_ELEMENT ? store_element(coder, expr->left, expr->right)
                                               : value_into(coder, expr->right, expr->left->reg);
    return copy_into(coder, expr->type, reg, destination);
}

static NOINLINE Reg leaf_into(Coder *coder, const Expr *expr, Reg destination)
{
    destination = settle(coder, destination, expr);
    if (expr->kind == EXPR_ADDRESS)
        emit_using(coder->code, (Instr){.op = OP_PLIMM, .imm = expr->label}, (Operands){.d = destination});
    else
        emit_number(coder, destination, expr);
    return destination;
}

static Reg select_into(Coder *coder, const Expr *expr, Reg destination)
{
    static const Expr truth[2] = {{.kind = EXPR_NUMBER, .value = 0}, {.kind = EXPR_NUMBER, .value = -1}};
    switch (expr->kind) {
    case EXPR_REGISTER: return copy_into(coder, expr->type, expr->reg, destination);
    case EXPR_CONVERT:
    case EXPR_BINARY: return chain_into(coder, expr, expr->op, destination);
    case EXPR_UNARY:
        return finish_unary(coder, expr, value_into(coder, expr->left, NO_REGISTER), destination);
    case EXPR_NOT: return negation_into(coder, expr->left, destination);
    case EXPR_LOGICAL: return choice_into(coder, expr, &truth[true], &truth[false], destination);
    case EXPR_CHOICE: return choice_into(coder, expr->test, expr->left, expr->right, destination);
    case EXPR_ELEMENT: return element_into(coder, expr, destination);
    case EXPR_ALLOCATE: return allocation_into(coder, expr, destination);
    case EXPR_INVOKE: return call_into(coder, expr, destination);
    case EXPR_CUSTOM: return custom_into(coder, expr, destination);
    case EXPR_ASSIGN: return assignment_into(coder, expr, destination);
    case EXPR_COMMA: effect(coder, expr->left); return value_into(coder, expr->right, destination);
    case EXPR_PREFIX: step(coder, expr); return copy_into(coder, INT32_TYPE, expr->left->reg, destination);
    case EXPR_POSTFIX: {
        bool is_indirect = coder->temporaries.are_locals && destination == expr->left->reg;
        Reg old = copy_into(coder, INT32_TYPE, expr->left->reg,
                            settle(coder, is_indirect ? NO_REGISTER : destination, expr));
        step(coder, expr);
        return is_indirect ? copy_into(coder, INT32_TYPE, old, destination) : old;
    }
    default: return leaf_into(coder, expr, destination);
    }
}

Reg value_into(Coder *coder, const Expr *expr, Reg destination)
{
    Temporaries *pool = &coder->temporaries;
    if (!expr->forbids_temporaries)
        return select_into(coder, expr, destination);
    uint64_t withheld = pool->free & ~register_bit(pool->preferred);
    pool->free &= ~withheld;
    destination = select_into(coder, expr, destination);
    pool->free |= withheld;
    return destination;
}

/* Branches */

static void branch_on_logical(Coder *coder, const Expr *expr, bool when, LabelId target)
{
    bool decisive = expr->op == OP_OR; /* the value of the left side that settles the whole */
    LabelId past = when == decisive ? target : label_new(coder->code);
    branch(coder, expr->left, decisive, past);
    branch(coder, expr->right, when, target);
    if (past != target)
        emit_label(coder->code, past, LABEL_LOCAL);
}

static void branch_on_comparison(Coder *coder, const Expr *expr, bool when, LabelId target)
{
    if (when || is_reversible(expr)) {
        Op op = when ? expr->op : opposite_comparison(expr->op);
        emit_jump_if(coder->code, chain_into(coder, expr, op, REG_SCRATCH), target);
        return;
    }
    LabelId past = label_new(coder->code);
    emit_jump_if(coder->code, chain_into(coder, expr, expr->op, REG_SCRATCH), past);
    emit_jump(coder->code, target);
    emit_label(coder->code, past, LABEL_LOCAL);
}

static void branch(Coder *coder, const Expr *condition, bool when, LabelId target)
{
    if (condition->kind == EXPR_NUMBER) {
        if ((condition->value & 1) == when)
            emit_jump(coder->code, target);
    } else if (condition->kind == EXPR_NOT) {
        branch(coder, condition->left, !when, target);
    } else if (condition->kind == EXPR_LOGICAL) {
        branch_on_logical(coder, condition, when, target);
    } else if (condition->kind == EXPR_BINARY && is_comparison(condition->op)) {
        branch_on_comparison(coder, condition, when, target);
    } else {
        Reg reg =
            when ? value_into(coder, condition, NO_REGISTER) : negation_into(coder, condition, REG_SCRATCH);
        emit_jump_if(coder->code, reg, target);
        release(coder, condition, reg);
    }
}

/* Whole expressions */

static void load(Coder *coder, Reg reg, const Expr *value)
{
    uint64_t bit = is_integer(value->type) ? register_bit(reg) : 0;
    bool is_spare = bit != 0 && reg != REG_SCRATCH && (integers_mentioned(value) & bit) == 0;
    coder->temporaries.reserved |= bit;
    reset_temporaries(coder, is_spare ? reg : NO_REGISTER);
    value_into(coder, value, reg);
}

void generate_load(Coder *coder, Reg reg, const Expr *value)
{
    coder->temporaries.are_locals = is_local(reg) || (traits_of(value) & TRAIT_TYPED) != 0;
    load(coder, reg, value);
}

void generate_held(Coder *coder, Expr *expr)
{
    if (expr->kind == EXPR_NUMBER)
        return;
    Expr value = *expr;
    become_variable(coder, expr, variable_new(coder, NULL, expr->type));
    generate_load(coder, expr->reg, &value);
}

static void generate_effects(Coder *coder, const Expr *expr)
{
    if (expr->kind == EXPR_COMMA) {
        generate_effects(coder, expr->left);
        generate_effects(coder, expr->right);
    } else if (expr->kind == EXPR_ASSIGN && expr->left->kind == EXPR_REGISTER) {
        load(coder, expr->left->reg, expr->right);
    } else {
        reset_temporaries(coder, NO_REGISTER);
        effect(coder, expr);
    }
}

static void begin_statement(Coder *coder, const Expr *expr)
{
    coder->temporaries.are_locals = (traits_of(expr) & TRAIT_TYPED) != 0;
    coder->temporaries.reserved = integers_mentioned(expr);
}

void generate_effect(Coder *coder, const Expr *expr)
{
    begin_statement(coder, expr);
    generate_effects(coder, expr);
}

void generate_branch(Coder *coder, const Expr *condition, bool when, LabelId target)
{
    begin_statement(coder, condition);
    reset_temporaries(coder, NO_REGISTER);
    branch(coder, condition, when, target);
}
