/* intrinsics.c - the operators that are written like calls. A function of the same name hides one. */
#include "aska/generator.h"

static void become_operation(Generator *g, Expr *call, ExprKind kind, unsigned op, Expr *left, Expr *right)
{
    *call = (Expr){.kind = kind, .op = op, .type = call->type, .at = call->at, .left = left, .right = right};
    check_expr(g->coder, call);
}

/* sqrt(x) and abs(x) */
static void resolve_unary(Generator *g, Expr *call, Type context, Op op)
{
    resolve_in(g, call->arguments[0], op == OP_FSQRT ? FLOAT64_TYPE : context);
    become_operation(g, call, EXPR_UNARY, op, call->arguments[0], NULL);
}

/* wrap(x) */
static void resolve_wrap(Generator *g, Expr *call, Type context, Op op)
{
    (void)op;
    bool wrapped = g->coder->wraps;
    g->coder->wraps = true;
    resolve_in(g, call->arguments[0], context);
    g->coder->wraps = wrapped;
    become(call, call->arguments[0]);
}

/* len(array) */
static void resolve_length(Generator *g, Expr *call, Type context, Op op)
{
    (void)context;
    (void)op;
    Position at = call->at;
    resolve(g, call->arguments[0]);
    const Variable *variable = variable_of(call->arguments[0]);
    if (variable != NULL && variable->length != NULL) {
        become(call, variable->length);
        call->at = at;
    } else {
        report_error(g->diagnostics, call->arguments[0]->at, "only an array has a known length");
        become_faulty(call, INT32_TYPE);
    }
}

/* malloc(length), whose elements are whatever its result is to point at */
static void resolve_malloc(Generator *g, Expr *call, Type context, Op op)
{
    (void)op;
    if (!is_pointer(context) || context == ANY_POINTER_TYPE) {
        report_error(g->diagnostics, call->at,
                     "malloc takes its type from a typed pointer; assign it to one, or cast it");
        context = POINTER_TO + INT32_TYPE;
    }
    resolve(g, call->arguments[0]);
    call->type = context;
    become_operation(g, call, EXPR_ALLOCATE, element_of(context - POINTER_TO), call->arguments[0], NULL);
}

/* free(pointer), or free(pointer, length) */
static void resolve_free(Generator *g, Expr *call, Type context, Op op)
{
    (void)context;
    Expr *length = call->argument_count > 1 ? call->arguments[1] : NULL;
    resolve(g, call->arguments[0]);
    if (length != NULL)
        resolve(g, length);
    become_operation(g, call, EXPR_FREE, op, call->arguments[0], length);
}

struct Intrinsic {
    char name[8];
    uint8_t most_arguments;
    uint8_t op;
    void (*resolve)(Generator *g, Expr *call, Type context, Op op);
};

// clang-format off
static const Intrinsic intrinsics[] = {
    {"sqrt",   1, OP_FSQRT, resolve_unary},
    {"abs",    1, OP_FABS,  resolve_unary},
    {"wrap",   1, OP_NOP,   resolve_wrap},
    {"len",    1, OP_NOP,   resolve_length},
    {"malloc", 1, OP_NOP,   resolve_malloc},
    {"free",   2, OP_NOP,   resolve_free},
};
// clang-format on

const Intrinsic *find_intrinsic(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
        if (name[0] == intrinsics[i].name[0] && strcmp(name, intrinsics[i].name) == 0)
            return &intrinsics[i];
    }
    return NULL;
}

void resolve_intrinsic(Generator *g, Expr *call, const Intrinsic *intrinsic, Type context)
{
    Builtin counts = {.least_arguments = 1, .most_arguments = intrinsic->most_arguments};
    if (check_argument_count(g, call, &counts))
        intrinsic->resolve(g, call, context, intrinsic->op);
    else
        become_faulty(call, INT32_TYPE);
}
