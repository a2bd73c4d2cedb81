/* declarations.c - scopes, and the variables and arrays that are declared in them. */
#include <inttypes.h>

#include "aska/generator.h"

Scope scope_open(Generator *g)
{
    if (g->depth++ == 0)
        g->code->furthest_line = g->code->line;
    return (Scope){g->bindings.count, g->code->arrays};
}

static bool owns_integer_register(const Variable *variable)
{
    return is_integer(variable->type) && !is_local(variable->reg);
}

void scope_close(Generator *g, Scope scope)
{
    g->depth--;
    emit_array_frees(g->code, scope.arrays);
    g->code->arrays = scope.arrays;
    while (g->bindings.count > scope.binding_count) {
        Binding *binding = VEC_POP(g->bindings);
        binding->name->binding = binding->hidden;
        end_description(g->code, binding->description);
        if (owns_integer_register(binding->variable))
            g->coder->truth.owners[binding->variable->reg] = binding->earlier_owner;
    }
}

Binding *bind_name(Generator *g, const Declarator *declarator, Variable *variable)
{
    Name *name = declarator->name;
    const Binding *twin = name->binding != NULL && name->binding->depth == g->depth ? name->binding : NULL;
    if (twin != NULL && (is_local(variable->reg) || is_local(twin->variable->reg)))
        report_error(g->diagnostics, declarator->at, "'%.100s' is already declared in this block",
                     name->text);
    else if (twin != NULL && (twin->variable->reg != variable->reg || twin->variable->type != variable->type))
        report_warning(g->diagnostics, declarator->at,
                       "'%.100s' is already declared in this block, and now names another register",
                       name->text);
    Binding *binding = ARENA_NEW(g->arena, Binding);
    *binding = (Binding){name, variable, .hidden = name->binding, .depth = g->depth};
    binding->description = describe_variable(g->code, variable, g->code->line, variable->length != NULL);
    if (owns_integer_register(variable)) {
        binding->earlier_owner = g->coder->truth.owners[variable->reg];
        g->coder->truth.owners[variable->reg] = variable;
    }
    name->binding = binding;
    VEC_PUSH(g->arena, g->bindings, binding);
    return binding;
}

Type declared_type(Generator *g, const Declarator *declarator)
{
    Type type = declarator->type;
    if (type == VOID_TYPE && !declarator->is_function) {
        report_error(g->diagnostics, declarator->at, "only a function can be void");
        type = INT32_TYPE;
    }
    if (declarator->is_array)
        return type + POINTER_TO;
    if (value_type(type) != type)
        report_error(g->diagnostics, declarator->at, "only the elements of an array can be %s; use %s",
                     type_name(type).text, type_name(value_type(type)).text);
    return value_type(type);
}

/* Initial values */

Items items_of(Generator *g, Expr *source, Type element)
{
    Items items = {source->arguments, source->argument_count};
    if (is_text(source)) {
        items = (Items){ARENA_ARRAY(g->arena, Expr *, source->length + 1), source->length};
        for (uint32_t i = 0; i < items.count; i++) {
            int32_t byte = source->bytes[i];
            bool is_negative = element == TYPE_OF(T_SINT8) && byte > INT8_MAX;
            items.items[i] = constant_new(g->coder, is_negative ? byte - (UINT8_MAX + 1) : byte, source->at);
        }
    } else if (source->kind != EXPR_LIST) {
        report_error(g->diagnostics, source->at, "an array starts as a list in braces, or as quoted text");
        items.count = 0;
    }
    for (uint32_t i = 0; i < items.count; i++)
        resolve_to(g, items.items[i], value_type(element));
    return items.count > 0 ? items : (Items){ARENA_NEW(g->arena, Expr *), 0};
}

static bool never_runs(const Generator *g)
{
    return g->program->has_exports && g->depth == 0 && g->frame.op != OP_ENTER;
}

/* A library's main program never runs, so what it could only have assigned there is made static. */
static bool is_static(const Generator *g, const Declarator *declarator, Items items)
{
    bool is_lasting = never_runs(g);
    for (uint32_t i = 0; i < items.count; i++)
        is_lasting &= items.items[i]->kind == EXPR_NUMBER;
    return declarator->storage == WORD_STATIC || is_lasting;
}

static void assign(Generator *g, Expr *target, Expr *value)
{
    generate_effect(g->coder, expr_new(g->coder, EXPR_ASSIGN, OP_NOP, target, value));
}

/* What follows runs only the first time, up to the label that is returned. */
static LabelId begin_once(Generator *g, Position at)
{
    Variable *is_done = ARENA_NEW(g->arena, Variable);
    is_done->type = INT32_TYPE;
    generate_static(g->coder, is_done, INT32_TYPE, 1, NULL, 0);
    LabelId past = label_new(g->code);
    generate_branch(g->coder, variable_use_new(g->coder, is_done, at), true, past);
    assign(g, variable_use_new(g->coder, is_done, at), constant_new(g->coder, -1, at));
    return past;
}

/* A data block starts with no pointer but null, so the others are stored by the declaration. */
static void define_static(Generator *g, Variable *variable, Type element, uint32_t length, Items items)
{
    const Expr *address = NULL;
    for (uint32_t i = 0; i < items.count; i++) {
        const Expr *item = items.items[i];
        if (item->kind == EXPR_ADDRESS)
            address = item;
        else if (item->kind != EXPR_NUMBER)
            report_error(g->diagnostics, item->at, "a static variable must start as a constant");
    }
    if (address == NULL) {
        generate_static(g->coder, variable, element, length, items.items, items.count);
        return;
    }
    if (never_runs(g))
        report_error(g->diagnostics, address->at,
                     "a library's global pointers start as null; declare this inside a function");
    generate_static(g->coder, variable, element, length, NULL, 0);
    LabelId past = begin_once(g, address->at);
    for (uint32_t i = 0; i < items.count; i++) {
        Expr *target = variable_use_new(g->coder, variable, address->at);
        if (variable->length != NULL)
            target = expr_new(g->coder, EXPR_ELEMENT, OP_NOP, target,
                              constant_new(g->coder, (int32_t)i, address->at));
        assign(g, target, items.items[i]);
    }
    emit_label(g->code, past, LABEL_LOCAL);
}

static void declare_scalar(Generator *g, const Stmt *stmt, Variable *variable)
{
    const Declarator *declarator = stmt->declarator;
    Expr *value = stmt->expr;
    bind_name(g, declarator, variable);
    if (value != NULL)
        resolve_to(g, value, variable->type);
    if (declarator->home == NULL && (value != NULL || declarator->storage == WORD_STATIC) &&
        is_static(g, declarator, (Items){&value, value != NULL})) {
        define_static(g, variable, variable->type, 1, (Items){&value, value != NULL});
        note_variable_value(g->coder, variable, value != NULL ? value : constant_new(g->coder, 0, stmt->at));
        return;
    }
    if (declarator->home == NULL)
        emit_unassigned(g->code, variable->reg);
    if (value != NULL)
        assign(g, variable_use_new(g->coder, variable, stmt->at), value);
}

static void check_length(Generator *g, const Expr *length, uint32_t item_count)
{
    if (length->value < 0 || length->value > MAX_ARRAY_LENGTH)
        report_error(g->diagnostics, length->at, "the length is %" PRId32 ", not 0 to %d", length->value,
                     MAX_ARRAY_LENGTH);
    else if ((uint32_t)length->value < item_count)
        report_error(g->diagnostics, length->at,
                     "the array has room for %" PRId32 " of these %" PRIu32 " values", length->value,
                     item_count);
}

/* Text that sets the length is followed by a 0, which `len` does not count. */
static void declare_array(Generator *g, const Stmt *stmt, Variable *variable)
{
    const Declarator *declarator = stmt->declarator;
    Type element = variable->type - POINTER_TO;
    Expr *room = declarator->length;
    if (room != NULL) {
        resolve_to(g, room, INT32_TYPE);
        generate_held(g->coder, room);
    } else if (stmt->expr == NULL) {
        report_error(g->diagnostics, stmt->at, "this array needs a length or an initial value");
    }
    bool ends_with_zero = stmt->expr != NULL && is_text(stmt->expr);
    Items items = stmt->expr != NULL ? items_of(g, stmt->expr, element) : (Items){0};
    variable->length = room != NULL ? room : constant_new(g->coder, (int32_t)items.count, stmt->at);
    if (room == NULL)
        room = constant_new(g->coder, (int32_t)items.count + ends_with_zero, stmt->at);
    bind_name(g, declarator, variable);

    bool is_fixed = room->kind == EXPR_NUMBER, stays = is_fixed && is_static(g, declarator, items);
    if (is_fixed)
        check_length(g, room, items.count);
    else if (declarator->storage == WORD_STATIC)
        report_error(g->diagnostics, room->at, "the length of a static array must be a constant");
    if (stays) {
        uint32_t length = g->diagnostics->muted ? 0 : (uint32_t)room->value;
        define_static(g, variable, element, length, items);
    } else {
        emit_unassigned(g->code, variable->reg);
        generate_array(g->coder, variable, room, items.items, items.count);
    }
    if (g->depth == 0 && g->frame.op != OP_ENTER)
        g->lasting_arrays = g->code->arrays;
}

void generate_declaration(Generator *g, const Stmt *stmt)
{
    const Declarator *declarator = stmt->declarator;
    Type type = declared_type(g, declarator);
    Variable *variable;
    if (declarator->home == NULL) {
        variable = variable_new(g->coder, declarator->name->text, type);
    } else {
        Reg reg = numbered_register_of(g, declarator->home, register_class(type));
        if (declarator->storage == WORD_STATIC)
            report_error(g->diagnostics, declarator->home->at, "a static variable has no register");
        variable = ARENA_NEW(g->arena, Variable);
        *variable = (Variable){declarator->name->text, type, .reg = reg};
    }
    (declarator->is_array ? declare_array : declare_scalar)(g, stmt, variable);
}

void become_text(Generator *g, Expr *text)
{
    Type element = TYPE_OF(T_UINT8);
    Items items = items_of(g, text, element);
    Variable *variable = ARENA_NEW(g->arena, Variable);
    variable->type = POINTER_TO + element;
    variable->length = constant_new(g->coder, (int32_t)items.count, text->at);
    generate_static(g->coder, variable, element, items.count + 1, items.items, items.count);
    become_variable(g->coder, text, variable);
}
