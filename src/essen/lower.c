/* lower.c - check the types of an expression, and turn it into a tree that src/front can generate. */
#include <stdarg.h>
#include <stdio.h>

#include "essen/compiler.h"

static const struct {
    char word[6];
    Type type;
} element_words[] = {{"int", INT64_TYPE},        {"float", FLOAT64_TYPE},    {"i8", TYPE_OF(T_SINT8)},
                     {"u8", TYPE_OF(T_UINT8)},   {"i16", TYPE_OF(T_SINT16)}, {"u16", TYPE_OF(T_UINT16)},
                     {"i32", TYPE_OF(T_SINT32)}, {"u32", TYPE_OF(T_UINT32)}};

Type element_named(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(element_words); i++) {
        if (strcmp(word, element_words[i].word) == 0)
            return element_words[i].type;
    }
    return VOID_TYPE;
}

/* Errors */

const char *type_in_words(Compiler *compiler, Type type)
{
    if (!is_array(type))
        return type == STRING_TYPE ? "a string" : type == FLOAT64_TYPE ? "a float" : "an int";
    Text text = {.arena = compiler->arena};
    for (size_t i = 0; i < COUNT_OF(element_words); i++) {
        if (type == POINTER_TO + element_words[i].type)
            text_printf(&text, "an array of %s", element_words[i].word);
    }
    return text_string(&text);
}

/* Says which call gave the function in hand its types, and refuses the task. */
static _Noreturn void give_up(Compiler *compiler)
{
    const Version *version = compiler->version;
    Text types = {.arena = compiler->arena};
    for (uint32_t i = 0; i < version->definition->parameters.count; i++)
        text_printf(&types, "%s%s", i > 0 ? ", " : "", type_in_words(compiler, version->argument_types[i]));
    if (version->function != NULL && types.bytes.count > 0)
        report_note(compiler->diagnostics, version->first_call, "'%.60s' is called here with %s",
                    version->definition->word->text, text_string(&types));
    diagnostics_refuse(compiler->diagnostics);
}

void refuse_node(Compiler *compiler, const Node *node, const char *format, ...)
{
    char message[MAX_MESSAGE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    report_error(compiler->diagnostics, node->at, "%s", message);
    give_up(compiler);
}

static _Noreturn void refuse_type(Compiler *compiler, const Node *node, const char *wanted)
{
    const char *advice =
        node->type == FLOAT64_TYPE && strcmp(wanted, "an int") == 0 ? "; int(x) converts it" : "";
    const char *found = type_in_words(compiler, node->type);
    if (node->kind == NODE_NAME)
        refuse_node(compiler, node, "expected %s, but '%.60s' is %s%s", wanted, node->word->text, found,
                    advice);
    refuse_node(compiler, node, "expected %s, but this is %s%s", wanted, found, advice);
}

/* Values of a given kind */

static Expr *lower(Compiler *compiler, const Node *node);

static bool is_number(Type type)
{
    return type == INT64_TYPE || type == FLOAT64_TYPE;
}

static bool converts(Type from, Type to)
{
    return from == to || (from == INT64_TYPE && to == FLOAT64_TYPE);
}

/* A truth value is left at the 32 bits that the machine gives it. */
static Expr *lower_operand(Compiler *compiler, const Node *node)
{
    Expr *expr = lower(compiler, node);
    if (expr->type == VOID_TYPE)
        refuse_node(compiler, node, "'%.60s' %s, so its result cannot be used", node->word->text,
                    node->word->function != NULL ? "can end without returning a value" : "gives no value");
    return expr;
}

static Expr *widened(Compiler *compiler, Expr *expr)
{
    return expr->type == INT32_TYPE ? converted_to(compiler, expr, INT64_TYPE) : expr;
}

Expr *lower_value(Compiler *compiler, const Node *node)
{
    return widened(compiler, lower_operand(compiler, node));
}

Expr *lower_as(Compiler *compiler, const Node *node, Type type)
{
    Expr *expr = lower_value(compiler, node);
    if (!converts(node->type, type))
        refuse_type(compiler, node, type == FLOAT64_TYPE ? "a number" : type_in_words(compiler, type));
    return node->type == type ? expr : converted_to(compiler, expr, type);
}

Expr *lower_number(Compiler *compiler, const Node *node)
{
    return lower_as(compiler, node, is_number(node->type) ? node->type : FLOAT64_TYPE);
}

Expr *lower_sequence(Compiler *compiler, const Node *node)
{
    Expr *expr = lower_value(compiler, node);
    if (!is_pointer(node->type))
        refuse_type(compiler, node, "an array or a string");
    return expr;
}

Expr *lower_condition(Compiler *compiler, const Node *node)
{
    Expr *expr = lower_operand(compiler, node);
    if (node->type != INT64_TYPE)
        refuse_type(compiler, node, "a truth value, such as 'x != 0'");
    require_truth(&compiler->coder, expr);
    if (compiler->diagnostics->muted)
        give_up(compiler);
    return expr;
}

/* Variables */

Variable *variable_in(Compiler *compiler, Slot *slot, const char *name)
{
    if (slot->variable == NULL) {
        slot->variable = variable_new(&compiler->coder, name, machine_type(slot->type));
        describe_variable(compiler->code, slot->variable, 1, is_pointer(slot->variable->type));
    }
    return slot->variable;
}

static Expr *lower_name(Compiler *compiler, const Node *node)
{
    Slot *slot = slot_of(compiler, node->declaration);
    if (slot->constant == NULL)
        return variable_use_new(&compiler->coder, variable_in(compiler, slot, node->declaration->name),
                                node->at);
    Expr *constant = expr_copy(&compiler->coder, *slot->constant);
    constant->at = node->at;
    return constant;
}

static void check_for_slot(Compiler *compiler, Type type, const Node *place, const Slot *slot,
                           const char *name)
{
    if (converts(type, slot->type))
        return;
    const char *verb = place->kind == NODE_RETURN ? "returns" : "is given";
    const char *held = type_in_words(compiler, slot->type);
    if (slot->origin == NULL)
        refuse_node(compiler, place, "'%.60s' is %s, and cannot be given %s", name, held,
                    type_in_words(compiler, type));
    report_error(compiler->diagnostics, place->at, "'%.60s' %s %s here, but it can have only one type", name,
                 verb, type_in_words(compiler, type));
    report_note(compiler->diagnostics, slot->origin->at, "'%.60s' %s %s here", name, verb, held);
    give_up(compiler);
}

Expr *lower_for_slot(Compiler *compiler, const Node *value, const Node *place, const Slot *slot,
                     const char *name)
{
    Expr *expr = lower_value(compiler, value);
    check_for_slot(compiler, value->type, place, slot, name);
    return value->type == slot->type ? expr : converted_to(compiler, expr, slot->type);
}

/* Operators */

static Expr *lower_operand_of(Compiler *compiler, Op op, const Node *node)
{
    return takes_floats(op) ? lower_number(compiler, node) : lower_as(compiler, node, INT64_TYPE);
}

static Expr *lower_string_comparison(Compiler *compiler, const Node *left, const Node *right)
{
    Expr *first = lower_value(compiler, left);
    Expr *difference = strings_differ(compiler, first, lower_as(compiler, right, STRING_TYPE));
    return with_constant(compiler, difference, right->joiner, 0);
}

static Expr *lower_chain(Compiler *compiler, const Node *chain)
{
    Node *const *parts = chain->parts.items;
    Op first = parts[1]->joiner;
    bool compares_strings = parts[0]->type == STRING_TYPE && (first == OP_CMPE || first == OP_CMPNE);
    Expr *left = compares_strings ? lower_string_comparison(compiler, parts[0], parts[1])
                                  : lower_operand_of(compiler, first, parts[0]);
    for (uint32_t i = 1 + compares_strings; i < chain->parts.count; i++) {
        Op op = parts[i]->joiner;
        if (is_float(left->type) && !takes_floats(op))
            refuse_type(compiler, &(Node){.type = FLOAT64_TYPE, .at = chain->at}, "an int");
        left = binary_of(compiler, widened(compiler, left), op, lower_operand_of(compiler, op, parts[i]));
        left->at = parts[i]->joiner_at;
    }
    return left;
}

/* Halving keeps the tree of a long run shallow, and changes no order. */
static Expr *lower_logical(Compiler *compiler, Op op, Node *const *operands, uint32_t count)
{
    if (count == 1)
        return lower_condition(compiler, operands[0]);
    Expr *left = lower_logical(compiler, op, operands, count / 2);
    Expr *right = lower_logical(compiler, op, operands + count / 2, count - count / 2);
    return expr_new(&compiler->coder, EXPR_LOGICAL, op, left, right);
}

static Expr *lower_unary(Compiler *compiler, const Node *node)
{
    const Node *operand = node->parts.items[0];
    switch (node->op) {
    case '!': return expr_new(&compiler->coder, EXPR_NOT, OP_NOP, lower_condition(compiler, operand), NULL);
    case '~': return with_constant(compiler, lower_as(compiler, operand, INT64_TYPE), OP_XOR, -1);
    case '-': return expr_new(&compiler->coder, EXPR_UNARY, OP_FNEG, lower_number(compiler, operand), NULL);
    default: return lower_number(compiler, operand);
    }
}

static Expr *lower_choice(Compiler *compiler, const Node *node)
{
    Expr *test = lower_condition(compiler, node->parts.items[0]);
    Expr *if_true = lower_as(compiler, node->parts.items[1], node->type);
    return choice_of(compiler, test, if_true, lower_as(compiler, node->parts.items[2], node->type));
}

static Expr *lower_element(Compiler *compiler, const Node *node)
{
    Expr *array = lower_sequence(compiler, node->parts.items[0]);
    Expr *expr = element_of_array(compiler, array, lower_as(compiler, node->parts.items[1], INT64_TYPE));
    expr->at = node->at;
    return expr;
}

/* Assignments */

static Expr *lower_plain_assignment(Compiler *compiler, const Node *node)
{
    const Node *target = node->parts.items[0], *value = node->parts.items[1];
    if (target->kind == NODE_ELEMENT) {
        Expr *place = lower_element(compiler, target);
        return assignment_of(compiler, place, lower_as(compiler, value, target->type));
    }
    Slot *slot = slot_of(compiler, target->declaration);
    Expr *expr = lower_for_slot(compiler, value, node, slot, target->word->text);
    if (node->kind == NODE_BIND && (expr->kind == EXPR_NUMBER || expr->kind == EXPR_ADDRESS)) {
        slot->constant = expr;
        if (compiler->version == compiler->main)
            describe_constant(compiler->code, target->word->text, expr);
        return lower_name(compiler, target);
    }
    return assignment_of(compiler, lower_name(compiler, target), expr);
}

static Expr *lower_update(Compiler *compiler, const Node *node)
{
    const Node *target = node->parts.items[0];
    Expr *place = lower_operand_of(compiler, node->op, target);
    if (node->kind != NODE_ASSIGN)
        return expr_new(&compiler->coder, node->kind == NODE_PREFIX ? EXPR_PREFIX : EXPR_POSTFIX, node->op,
                        place, NULL);
    Expr *operand = lower_as(compiler, node->parts.items[1], target->type);
    return expr_new(&compiler->coder, EXPR_UPDATE, node->op, place,
                    right_operand(compiler, place->type, node->op, operand));
}

static Expr *lower_assignment(Compiler *compiler, const Node *node)
{
    const Node *target = node->parts.items[0];
    if (target->kind == NODE_ELEMENT && target->parts.items[0]->type == STRING_TYPE)
        refuse_node(compiler, target, "a string cannot be changed; build text in an array of u8");
    Expr *expr = node->op == OP_NOP ? lower_plain_assignment(compiler, node) : lower_update(compiler, node);
    if (compiler->session == NULL || target->kind != NODE_NAME ||
        target->declaration->owner != compiler->top_level)
        return expr;
    return with_value_kept(compiler, expr, target->declaration, lower_name(compiler, target));
}

/* Calls */

/* A parameter that is also assigned floats arrives as one. */
static Function *function_of(Compiler *compiler, Version *version, Position at)
{
    if (version->function != NULL)
        return version->function;
    const Definition *definition = version->definition;
    Function *function = version->function = ARENA_NEW(compiler->arena, Function);
    function->result = (Variable){.name = definition->word->text, .type = machine_type(version->result.type)};
    function->label = label_new(compiler->code);
    compiler->code->labels.items[function->label].name = definition->word->text;
    for (uint32_t i = 0; i < definition->parameters.count; i++) {
        const Node *name = definition->parameters.items[i];
        Parameter parameter = {.variable = variable_in(compiler, &version->slots[i], name->word->text)};
        add_parameter(&compiler->coder, function, parameter, false, name->at);
    }
    version->first_call = at;
    VEC_PUSH(compiler->arena, compiler->called, version);
    return function;
}

static Expr *lower_call(Compiler *compiler, const Node *node)
{
    if (node->word->function == NULL)
        return node->builtin != NULL ? lower_builtin(compiler, node) : lower_library_call(compiler, node);
    Expr *call = expr_copy(&compiler->coder, (Expr){.kind = EXPR_INVOKE, .at = node->at});
    call->argument_count = node->parts.count;
    call->arguments = ARENA_ARRAY(compiler->arena, Expr *, call->argument_count);
    for (uint32_t i = 0; i < call->argument_count; i++)
        call->arguments[i] = lower_value(compiler, node->parts.items[i]);
    Version *version = version_called(compiler, node);
    call->function = function_of(compiler, version, node->at);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        Slot *slot = &version->slots[i];
        check_for_slot(compiler, version->argument_types[i], node->parts.items[i], slot,
                       slot->variable->name);
        convert(&compiler->coder, call->arguments[i], slot->variable->type);
        note_variable_value(&compiler->coder, slot->variable, call->arguments[i]);
    }
    check_expr(&compiler->coder, call);
    return call;
}

static Expr *lower_float(Compiler *compiler, const Node *node)
{
    Expr *expr = constant_new(&compiler->coder, 0, node->at);
    become_real(expr, FLOAT64_TYPE, node->real);
    return expr;
}

static Expr *lower(Compiler *compiler, const Node *node)
{
    switch (node->kind) {
    case NODE_INTEGER: return integer_at(compiler, node->integer, node->at);
    case NODE_FLOAT: return lower_float(compiler, node);
    case NODE_STRING: return bytes_at(compiler, use_quoted(compiler, node, node->at), node->at);
    case NODE_NAME: return lower_name(compiler, node);
    case NODE_CALL: return lower_call(compiler, node);
    case NODE_ARRAY: return lower_array_literal(compiler, node);
    case NODE_ELEMENT: return lower_element(compiler, node);
    case NODE_UNARY: return lower_unary(compiler, node);
    case NODE_CHAIN: return lower_chain(compiler, node);
    case NODE_LOGICAL: return lower_logical(compiler, node->op, node->parts.items, node->parts.count);
    case NODE_CHOICE: return lower_choice(compiler, node);
    default: return lower_assignment(compiler, node);
    }
}

Expr *lower_effect(Compiler *compiler, const Node *node)
{
    if (node->kind != NODE_CALL && node->kind < NODE_ASSIGN)
        refuse_node(compiler, node,
                    "this value is not used; a statement assigns, steps with ++ or --, or calls");
    return lower(compiler, node);
}
