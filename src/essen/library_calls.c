/* library_calls.c - calls of the guest library, whose signatures are in ASKA's types. */
#include "essen/compiler.h"

/* A generic function takes its element type from its first argument. */
static Function *function_called(Compiler *compiler, const Node *call)
{
    Type first = call->parts.count > 0 ? machine_type(call->parts.items[0]->type) : UNKNOWN_TYPE;
    return library_function(&compiler->library, call->word->text,
                            is_pointer(first) ? first - POINTER_TO : INT64_TYPE);
}

static Type essen_type(Type type)
{
    return is_integer(type) ? INT64_TYPE : is_float(type) ? FLOAT64_TYPE : type;
}

/* One that makes a number out of numbers does nothing else. */
bool library_call_is_pure(Compiler *compiler, const Node *call)
{
    if (call->word->function != NULL || library_kind(call->word->text) != LIBRARY_PLAIN)
        return false;
    const Function *function = function_called(compiler, call);
    bool is_pure = function->parameters.count > 0 && function->result.type != VOID_TYPE;
    VEC_EACH (const Parameter, parameter, function->parameters)
        is_pure &= !is_pointer(parameter->variable->type);
    return is_pure;
}

Type library_result(Compiler *compiler, const Node *call)
{
    return essen_type(function_called(compiler, call)->result.type);
}

static Expr *lower_argument(Compiler *compiler, const Node *node, Type type)
{
    if (type == BYTES_TYPE && node->type == STRING_TYPE)
        return lower_value(compiler, node);
    Expr *value = lower_as(compiler, node, essen_type(type));
    return is_pointer(type) ? value : converted_to(compiler, value, type);
}

Expr *lower_library_call(Compiler *compiler, const Node *node)
{
    Coder *coder = &compiler->coder;
    Expr *call = expr_copy(coder, (Expr){.kind = EXPR_INVOKE, .at = node->at});
    call->function = function_called(compiler, node);
    require_arguments(compiler, node, call->function->parameters.count, false);
    call->arguments = ARENA_ARRAY(compiler->arena, Expr *, 2 * (size_t)node->parts.count);
    for (uint32_t i = 0; i < node->parts.count; i++) {
        const Variable *parameter = call->function->parameters.items[i].variable;
        Expr *value = lower_argument(compiler, node->parts.items[i], parameter->type), *before = NULL;
        if (parameter->length != NULL)
            hoist(coder, value, &before);
        call->arguments[call->argument_count++] = after(coder, before, value);
        if (parameter->length != NULL)
            call->arguments[call->argument_count++] = length_of(compiler, value);
    }
    check_expr(coder, call);
    return call;
}
