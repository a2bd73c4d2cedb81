/* functions.c - functions with parameters: their signatures, bodies and calls. */
#include <inttypes.h>

#include "aska/generator.h"

static Function *signature_of(Generator *g, const Declarator *declarator)
{
    Function *function = ARENA_NEW(g->arena, Function);
    function->result = (Variable){declarator->name != NULL ? declarator->name->text : "",
                                  declared_type(g, declarator), .is_assigned = true};
    VEC_EACH (Declarator *const, item, declarator->parameters) {
        const Declarator *source = *item;
        Type type = source->is_function ? ANY_POINTER_TYPE : declared_type(g, source);
        Parameter parameter = {variable_new(g->coder, source->name != NULL ? source->name->text : NULL, type),
                               source->is_function ? signature_of(g, source) : NULL};
        if (parameter.signature != NULL)
            parameter.signature->pointer = parameter.variable;
        add_parameter(g->coder, function, parameter, source->is_array, source->at);
    }
    return function;
}

void expose_function(Generator *g, const Function *function)
{
    VEC_EACH (const Parameter, parameter, function->parameters)
        note_variable_value(g->coder, parameter->variable, NULL);
}

/* A definition takes the place of a declaration, since its parameters have the names that the body uses. */
void declare_function(Generator *g, const Stmt *stmt)
{
    Name *name = stmt->declarator->name;
    Function *function = signature_of(g, stmt->declarator);
    function->label = named_label(g, name);
    function->has_body = stmt->declarator->has_body;
    if (!function->has_body)
        note_variable_value(g->coder, &function->result, NULL);
    if (name->function != NULL && name->function->has_body && function->has_body)
        report_fatal(g->diagnostics, stmt->at, "the function '%.100s' is defined twice", name->text);
    if (name->function != NULL && !same_signature(name->function, function))
        report_error(g->diagnostics, stmt->at, "'%.100s' was declared before with other types", name->text);
    if (name->function == NULL || function->has_body)
        name->function = function;
}

void declare_functions(Generator *g)
{
    for (const Stmt *stmt = g->program->statements; stmt != NULL; stmt = stmt->next) {
        g->diagnostics->muted = false;
        if (stmt->kind == STMT_FUNCTION)
            declare_function(g, stmt);
    }
}

/* Bodies */

static void bind_parameters(Generator *g, const Declarator *declarator, const Function *function)
{
    for (uint32_t i = 0; i < declarator->parameters.count; i++) {
        const Declarator *source = declarator->parameters.items[i];
        const Parameter *parameter = &function->parameters.items[i];
        if (source->name != NULL)
            bind_name(g, source, parameter->variable)->function = parameter->signature;
    }
}

static void generate_body(Generator *g, const Stmt *stmt, Function *function)
{
    const Declarator *declarator = stmt->declarator;
    uint32_t *outer_labels = ARENA_ARRAY(g->arena, uint32_t, declarator->labels.count);
    for (uint32_t i = 0; i < declarator->labels.count; i++) {
        Name *name = label_name(g, declarator->labels.items[i]);
        outer_labels[i] = name->label;
        name->label = 0;
    }
    function_begin(g->coder, function);
    Scope scope = scope_open(g);
    bind_parameters(g, declarator, function);
    generate_list(g, stmt->body);
    emit_from(g->code, declarator->end);
    scope_close(g, scope);
    function_end(g->coder);
    for (uint32_t i = declarator->labels.count; i-- > 0;)
        label_name(g, declarator->labels.items[i])->label = outer_labels[i];
}

void generate_function(Generator *g, const Stmt *stmt)
{
    const Declarator *declarator = stmt->declarator;
    Function *function = declarator->name->function;
    if (g->frame.op == OP_ENTER)
        report_error(g->diagnostics, stmt->at, "this function is declared inside a beginFunc");
    if (declarator->home != NULL && !function->has_body)
        function->label = label_of(g, declarator->home);
    if (declarator->storage == WORD_IMPORT && declarator->has_body)
        report_error(g->diagnostics, stmt->at, "an imported function has no body here");
    if (declarator->storage == WORD_IMPORT || declarator->storage == WORD_EXPORT) {
        expose_function(g, function);
        generate_link(g, function, declarator->storage == WORD_EXPORT);
    }
    if (declarator->has_body)
        generate_body(g, stmt, function);
}

void generate_return_statement(Generator *g, const Stmt *stmt)
{
    const Function *function = g->coder->function;
    Expr *value = stmt->expr;
    if (function == NULL && g->frame.op == OP_ENTER) {
        if (value != NULL) {
            resolve(g, value);
            convert(g->coder, value, value->type == VOID_TYPE ? INT32_TYPE : value->type);
            g->coder->temporaries.reserved = integers_mentioned(value);
            generate_load(g->coder, first_passed(class_of(value->type)), value);
        }
        leave_frame(g);
    } else if (function == NULL) {
        report_error(g->diagnostics, stmt->at, "this 'return' is not inside a function");
    } else if ((value == NULL) != (function->result.type == VOID_TYPE)) {
        report_error(g->diagnostics, stmt->at, "'%.100s' returns %s", function->result.name,
                     value == NULL ? type_name(function->result.type).text : "no value");
    } else {
        if (value != NULL)
            resolve_to(g, value, function->result.type);
        generate_return(g->coder, value);
    }
}

/* Calls */

Function *function_named(const Name *name)
{
    return name->binding != NULL && name->binding->function != NULL ? name->binding->function
                                                                    : name->function;
}

typedef struct {
    Generator *g;
    const Expr *call;
    const Expr *resolved; /* an argument that is so already, and has the right type */
    uint32_t next;
    bool gives_lengths; /* after every array */
    VEC(Expr *) passed;
} Arguments;

static Expr *next_argument(Arguments *arguments)
{
    const Expr *call = arguments->call;
    if (arguments->next < call->argument_count)
        return call->arguments[arguments->next++];
    return NULL;
}

/* Resolves the argument to a pointer. Returns its length, or NULL if that is the next argument. */
static Expr *resolve_array(const Arguments *arguments, Expr *argument, Type type)
{
    Generator *g = arguments->g;
    if (argument->kind == EXPR_LIST || (is_text(argument) && type != POINTER_TO + TYPE_OF(T_UINT8))) {
        Items items = items_of(g, argument, type - POINTER_TO);
        *argument = (Expr){.kind = EXPR_LIST, .type = type, .at = argument->at};
        argument->arguments = items.items;
        argument->argument_count = items.count;
        check_expr(g->coder, argument);
        return constant_new(g->coder, (int32_t)items.count, argument->at);
    }
    if (is_text(argument))
        become_text(g, argument);
    else if (argument != arguments->resolved)
        resolve_to(g, argument, type);
    if (argument->kind == EXPR_NUMBER)
        return constant_new(g->coder, 0, argument->at);
    const Variable *variable = variable_of(argument);
    return variable != NULL ? variable->length : NULL;
}

static void check_function_argument(Generator *g, const Expr *argument, const Parameter *parameter)
{
    Function *given = argument->kind == EXPR_NAME ? find_function(g, argument->name) : NULL;
    if (given == NULL || !same_signature(given, parameter->signature))
        report_error(g->diagnostics, argument->at,
                     "expected a function with the types of the parameter '%.100s'",
                     parameter->signature->result.name);
    else
        note_variable_value(g->coder, &parameter->signature->result,
                            &(Expr){.kind = EXPR_INVOKE, .type = given->result.type, .function = given});
}

/* Returns false if the arguments run out. */
static bool take_argument(Arguments *arguments, const Parameter *parameter)
{
    Generator *g = arguments->g;
    Variable *variable = parameter->variable;
    Expr *argument = next_argument(arguments);
    if (argument == NULL)
        return false;
    VEC_PUSH(g->arena, arguments->passed, argument);
    if (parameter->signature != NULL)
        check_function_argument(g, argument, parameter);
    if (variable->length == NULL) {
        if (argument != arguments->resolved)
            resolve_to(g, argument, variable->type);
        note_variable_value(g->coder, variable, argument);
        return true;
    }
    Expr *length = resolve_array(arguments, argument, variable->type);
    if (length == NULL || arguments->gives_lengths) {
        if ((length = next_argument(arguments)) == NULL) {
            report_error(g->diagnostics, argument->at, "this is a pointer, so its length must follow it");
            return false;
        }
        resolve_to(g, length, INT32_TYPE);
    }
    VEC_PUSH(g->arena, arguments->passed, length);
    return true;
}

void resolve_invocation(Generator *g, Expr *call, Function *function, bool first_is_resolved)
{
    uint32_t wanted = function->parameters.count, arrays = 0;
    VEC_EACH (const Parameter, parameter, function->parameters)
        arrays += parameter->variable->length != NULL;
    Arguments arguments = {g, call, first_is_resolved ? call->arguments[0] : NULL,
                           .gives_lengths = call->argument_count == wanted + arrays};
    bool is_complete = true;
    VEC_EACH (const Parameter, parameter, function->parameters)
        is_complete = is_complete && take_argument(&arguments, parameter);
    if (!is_complete && call->argument_count >= wanted)
        report_error(
            g->diagnostics, call->at,
            "'%.100s' needs more arguments: a pointer that is given for an array takes its length after it",
            function->result.name);
    if (!is_complete || arguments.next != call->argument_count) {
        report_error(g->diagnostics, call->at, "'%.100s' takes %" PRIu32 " argument%s, not %" PRIu32,
                     function->result.name, wanted, wanted == 1 ? "" : "s", call->argument_count);
        become_faulty(call, function->result.type == VOID_TYPE ? INT32_TYPE : function->result.type);
        return;
    }
    call->kind = EXPR_INVOKE;
    call->function = function;
    function->is_called = true;
    call->arguments = arguments.passed.items;
    call->argument_count = arguments.passed.count;
    check_expr(g->coder, call);
}
