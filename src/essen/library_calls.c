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

/* Colours are always RGB here, so a parameter for the drawing mode takes no argument. */
static bool is_mode(const Parameter *parameter)
{
    return strcmp(parameter->variable->name, "mode") == 0;
}

/* A string cannot be changed, and the library gives these names only to what it just reads. */
static bool takes_strings(const Variable *parameter)
{
    return parameter->type == BYTES_TYPE &&
           (strcmp(parameter->name, "text") == 0 || strcmp(parameter->name, "from") == 0);
}

static void add_argument(Compiler *compiler, Expr *call, const Variable *parameter, const Node *node)
{
    bool is_string = node->type == STRING_TYPE && takes_strings(parameter);
    Expr *value = lower_as(compiler, node, is_string ? STRING_TYPE : essen_type(parameter->type));
    Expr *before = NULL;
    if (!is_pointer(parameter->type))
        value = converted_to(compiler, value, parameter->type);
    if (parameter->length != NULL)
        hoist(&compiler->coder, value, &before);
    call->arguments[call->argument_count++] = after(&compiler->coder, before, value);
    if (parameter->length != NULL)
        call->arguments[call->argument_count++] = length_of(compiler, value);
}

Expr *lower_library_call(Compiler *compiler, const Node *node)
{
    Expr *call = expr_copy(&compiler->coder, (Expr){.kind = EXPR_INVOKE, .at = node->at});
    const Function *function = call->function = function_called(compiler, node);
    uint32_t wanted = 0;
    VEC_EACH (const Parameter, parameter, function->parameters)
        wanted += !is_mode(parameter);
    require_arguments(compiler, node, wanted, false);
    call->arguments = ARENA_ARRAY(compiler->arena, Expr *, 2 * (size_t)function->parameters.count);
    Node *const *next = node->parts.items;
    VEC_EACH (const Parameter, parameter, function->parameters) {
        if (is_mode(parameter))
            call->arguments[call->argument_count++] = drawing_mode(compiler, 0);
        else
            add_argument(compiler, call, parameter->variable, *next++);
    }
    check_expr(&compiler->coder, call);
    return call;
}
