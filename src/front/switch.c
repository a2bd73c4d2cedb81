/* switch.c - choose among constant cases by a binary search. */
#include <stdlib.h>

#include "front/coder.h"

enum { FEW_CASES = 3 };

static int compare_values(const Expr *left, const Expr *right)
{
    Exact a = exact_value(left), b = exact_value(right);
    return exacts_compare(OP_CMPG, &a, &b) - exacts_compare(OP_CMPL, &a, &b);
}

static int by_value_then_label(const void *left, const void *right)
{
    const Case *a = left, *b = right;
    int order = compare_values(a->value, b->value);
    return order != 0 ? order : (a->label > b->label) - (a->label < b->label);
}

static void jump_if(Coder *coder, Expr *subject, Op op, const Expr *value, LabelId target)
{
    generate_branch(coder, expr_new(coder, EXPR_BINARY, op, subject, expr_copy(coder, *value)), true, target);
}

static void search(Coder *coder, Expr *subject, const Case *cases, uint32_t count, LabelId otherwise)
{
    if (count <= FEW_CASES) {
        for (uint32_t i = 0; i < count; i++)
            jump_if(coder, subject, OP_CMPE, cases[i].value, cases[i].label);
        emit_jump(coder->code, otherwise);
        return;
    }
    uint32_t half = count / 2;
    LabelId upper = label_new(coder->code);
    jump_if(coder, subject, OP_CMPGE, cases[half].value, upper);
    search(coder, subject, cases, half, otherwise);
    emit_label(coder->code, upper, LABEL_LOCAL);
    search(coder, subject, cases + half, count - half, otherwise);
}

void generate_dispatch(Coder *coder, Expr *subject, Case *cases, uint32_t count, LabelId otherwise)
{
    if (count > 1)
        qsort(cases, count, sizeof *cases, by_value_then_label);
    for (uint32_t i = 1; i < count; i++) {
        if (compare_values(cases[i - 1].value, cases[i].value) == 0)
            report_error(coder->diagnostics, cases[i].value->at, "an earlier case has this value too");
    }
    search(coder, subject, cases, count, otherwise);
}
