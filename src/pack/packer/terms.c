/* terms.c - the table of terms, and the identities of 32-bit arithmetic that normalise them. */
#include "pack/packer/terms.h"

#include "bytecode/arithmetic.h"
#include "pack/packer/script.h"

static uint32_t *slot_of(const Terms *terms, uint32_t op, uint32_t a, uint32_t b)
{
    uint32_t hash = ((op * 0x9E3779B1U + a) * 0x85EBCA6BU + b) * 0xC2B2AE35U;
    for (uint32_t at = hash ^ hash >> 15;; at++) {
        uint32_t *slot = &terms->table[at & (terms->table_size - 1)];
        const TermInfo *info = *slot == 0 ? NULL : &terms->all.items[*slot - 1];
        if (info == NULL || (info->op == op && info->a == a && info->b == b))
            return slot;
    }
}

static void grow_table(Terms *terms)
{
    while (terms->table_size <= 4 * terms->all.count + 256)
        terms->table_size = terms->table_size == 0 ? 1 : 2 * terms->table_size;
    terms->table = ARENA_ARRAY(terms->arena, uint32_t, terms->table_size);
    for (uint32_t i = 0; i < terms->all.count; i++) {
        const TermInfo *info = &terms->all.items[i];
        if (info->op != TERM_UNKNOWN)
            *slot_of(terms, info->op, info->a, info->b) = i + 1;
    }
}

/* Only as much as a counted loop needs. */
static int32_t upper_bound(const Terms *terms, uint32_t op, uint32_t a, uint32_t b)
{
    int32_t step;
    if (op == TERM_CONSTANT)
        return (int32_t)a;
    if (op == OP_ADD && term_is_constant(terms, b, &step) && step > 0 &&
        terms->all.items[a].most <= INT32_MAX - step)
        return terms->all.items[a].most + step;
    return INT32_MAX;
}

Term term_make(Terms *terms, uint32_t op, uint32_t a, uint32_t b)
{
    if (2 * terms->all.count >= terms->table_size)
        grow_table(terms);
    uint32_t *slot = slot_of(terms, op, a, b);
    if (*slot == 0) {
        VEC_PUSH(terms->arena, terms->all, (TermInfo){op, a, b, upper_bound(terms, op, a, b)});
        *slot = terms->all.count;
    }
    return *slot - 1;
}

Term term_unknown(Terms *terms, int32_t most)
{
    VEC_PUSH(terms->arena, terms->all, (TermInfo){.op = TERM_UNKNOWN, .most = most});
    return terms->all.count - 1;
}

bool term_is_constant(const Terms *terms, Term term, int32_t *value)
{
    *value = (int32_t)terms->all.items[term].a;
    return terms->all.items[term].op == TERM_CONSTANT;
}

/* Puts a constant, or else the later term, second. */
static Term commuted(Terms *terms, Op op, Term a, Term b)
{
    int32_t unused;
    bool turns = term_is_constant(terms, a, &unused) || (!term_is_constant(terms, b, &unused) && a > b);
    return turns ? term_make(terms, op, b, a) : term_make(terms, op, a, b);
}

Term term_arithmetic(Terms *terms, Op op, Term a, Term b)
{
    int32_t left, right;
    bool knows_left = term_is_constant(terms, a, &left), knows_right = term_is_constant(terms, b, &right);
    if (knows_left && knows_right)
        return term_constant(terms, (int32_t)integer_result(op, left, right));
    if ((op == OP_OR && a == b) || (op == OP_ADD && knows_right && right == 0))
        return a;
    if (op == OP_ADD && knows_left && left == 0)
        return b;
    if (op == OP_SUB && knows_right)
        return term_arithmetic(terms, OP_ADD, a, term_constant(terms, (int32_t)(0 - (uint32_t)right)));
    if (op == OP_SUB && knows_left && left == 0)
        return commuted(terms, OP_MUL, b, term_constant(terms, -1));
    if (op == OP_ADD && a == b)
        return commuted(terms, OP_MUL, a, term_constant(terms, 2));
    if (op == OP_SHL)
        return commuted(terms, OP_MUL, a, term_constant(terms, (int32_t)(1U << right)));
    bool commutes = op == OP_OR || op == OP_XOR || op == OP_AND || op == OP_ADD || op == OP_MUL;
    return commutes ? commuted(terms, op, a, b) : term_make(terms, op, a, b);
}

/* What remains is E, NE, L and GE, with any constant second. */
Term term_comparison(Terms *terms, Op op, Term a, Term b)
{
    int32_t left, right;
    bool knows_left = term_is_constant(terms, a, &left), knows_right = term_is_constant(terms, b, &right);
    if (knows_left && knows_right)
        return term_constant(terms, -(int32_t)integers_compare(op, left, right));
    if (op == OP_CMPE || op == OP_CMPNE)
        return commuted(terms, op, a, b);
    if (op == OP_CMPLE || op == OP_CMPG)
        return term_comparison(terms, op == OP_CMPLE ? OP_CMPGE : OP_CMPL, b, a);
    if (knows_left && left < INT32_MAX)
        return term_make(terms, op == OP_CMPL ? OP_CMPGE : OP_CMPL, b, term_constant(terms, left + 1));
    return term_make(terms, op, a, b);
}

bool terms_are_opposite(const Terms *terms, Term a, Term b)
{
    const TermInfo *left = &terms->all.items[a], *right = &terms->all.items[b];
    return left->op >= OP_CMPE && left->op <= OP_CMPGE && right->op == opposite_comparison(left->op) &&
           left->a == right->a && left->b == right->b;
}
