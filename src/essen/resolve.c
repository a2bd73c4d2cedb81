/* resolve.c - find what each name, call and goto refers to, and which functions always return a value. */
#include "essen/compiler.h"

static void report(const Compiler *compiler, Position at, const char *name, const char *fault,
                   const char *advice)
{
    compiler->diagnostics->muted = false;
    report_error(compiler->diagnostics, at, "'%.60s' %s%s", name, fault, advice);
}

static void report_name(const Compiler *compiler, const Node *node, const char *fault)
{
    report(compiler, node->at, node->word->text, fault, "");
}

void name_functions(Compiler *compiler)
{
    VEC_EACH (Definition *, function, compiler->functions) {
        Word *word = (*function)->word;
        if (word->function != NULL)
            report(compiler, (*function)->at, word->text, "is defined twice", "");
        word->function = *function;
    }
}

/* Declaring */

static Declaration *own_declaration(const Definition *definition, const Word *word)
{
    if (definition->word == NULL)
        return word->global;
    return word->local != NULL && word->local->owner == definition ? word->local : NULL;
}

static void give_meaning(const Definition *definition, Word *word, Declaration *declaration)
{
    *(definition->word == NULL ? &word->global : &word->local) = declaration;
}

Declaration *declare_word(Compiler *compiler, Definition *owner, Word *word, Role role)
{
    Declaration *declaration = ARENA_NEW(compiler->arena, Declaration);
    *declaration = (Declaration){word->text, word, owner, owner->declarations.count, .role = role};
    if (word->text[0] == '$') {
        declaration->role = ROLE_REGISTER;
        declaration->fixed_type = word->text[1] == 'i' ? INT64_TYPE : FLOAT64_TYPE;
    }
    VEC_PUSH(compiler->arena, owner->declarations, declaration);
    give_meaning(owner, word, declaration);
    return declaration;
}

/* Reports call a register by the first name that it is given. */
static void declare_binding(Compiler *compiler, Definition *definition, const Node *name)
{
    Node *value = name->binding->parts.items[1];
    Declaration *named = value->kind == NODE_NAME ? own_declaration(definition, value->word) : NULL;
    if (name->word->text[0] == '$') {
        report_name(compiler, name, "is a register, and belongs on the right of ':=='");
    } else if (name->word->mentioned_in == definition) {
        report_name(compiler, name, "is already in use; ':==' must come before a name's first use");
    } else if (named != NULL && named->role == ROLE_REGISTER) {
        give_meaning(definition, name->word, named);
        named->name = named->name[0] == '$' ? name->word->text : named->name;
    } else {
        declare_word(compiler, definition, name->word, ROLE_CONSTANT)->value = value;
    }
}

static void declare_parameters(Compiler *compiler, Definition *definition)
{
    VEC_EACH (Node *, parameter, definition->parameters) {
        Word *word = (*parameter)->word;
        if (word->text[0] == '$' || own_declaration(definition, word) != NULL)
            report_name(compiler, *parameter,
                        word->text[0] == '$' ? "cannot be a parameter" : "is already a parameter");
        declare_word(compiler, definition, word, ROLE_VARIABLE);
    }
}

static void declare_names(Compiler *compiler, Definition *definition)
{
    bool is_top_level = definition->word == NULL;
    VEC_EACH (Node *, mention, definition->mentions) {
        const Node *node = *mention;
        Word *word = node->word;
        if (node->kind != NODE_NAME)
            continue;
        bool declares = node->use == USE_DECLARE || (node->use == USE_ASSIGN && is_top_level);
        if ((declares || node->use == USE_BIND) && is_top_level && word->function != NULL)
            report_name(compiler, node, "is already the name of a function");
        if (node->use == USE_BIND)
            declare_binding(compiler, definition, node);
        else if ((declares || word->text[0] == '$') && own_declaration(definition, word) == NULL)
            declare_word(compiler, definition, word, ROLE_VARIABLE);
        word->mentioned_in = definition;
    }
}

/* Referring */

static void report_unknown(const Compiler *compiler, const Definition *definition, const Node *node)
{
    Speller speller = {.word = node->word->text};
    bool is_call = node->kind == NODE_CALL;
    VEC_EACH (Word *const, word, compiler->words.all) {
        if (is_call ? (*word)->function != NULL
                    : (*word)->global != NULL || own_declaration(definition, *word) != NULL)
            speller_offer(&speller, (*word)->text);
    }
    if (compiler->session != NULL)
        offer_kept_names(compiler, &speller, node->kind);
    offer_builtins(&speller, node->kind);
    const char *fault = is_call ? "is not a function" : "is never assigned";
    if (node->use == USE_ASSIGN)
        fault = "is neither a local nor a top-level variable; '#' before its first assignment makes it local";
    report(compiler, node->at, node->word->text, fault, speller.advice);
}

static void resolve_call(Compiler *compiler, const Definition *definition, Node *call)
{
    if (call->word->function != NULL) {
        require_arguments(compiler, call, call->word->function->parameters.count, false);
        return;
    }
    call->builtin = builtin_named(call->word->text);
    if (call->builtin == NULL && library_kind(call->word->text) == LIBRARY_ABSENT)
        report_unknown(compiler, definition, call);
    if (call->builtin != NULL && call->builtin->parameters[0] == 't' && call->parts.count > 0 &&
        call->parts.items[0]->kind == NODE_NAME)
        call->parts.items[0]->use = USE_AS_TYPE;
}

static void resolve_undeclared(const Compiler *compiler, const Definition *definition, Node *node)
{
    const char *name = node->word->text;
    int64_t value;
    if (node->use == USE_READ && builtin_constant(name, &value)) {
        node->kind = NODE_INTEGER;
        node->integer = value;
    } else if (node->use == USE_READ && (node->word->function != NULL || builtin_named(name) != NULL)) {
        report_name(compiler, node, "is a function, which can only be called");
    } else if (node->use != USE_BIND) {
        report_unknown(compiler, definition, node);
    }
}

static bool is_constant_expression(Compiler *compiler, const Node *node)
{
    if (node->kind == NODE_NAME)
        return node->declaration == NULL || node->declaration->role == ROLE_CONSTANT;
    bool is = node->kind != NODE_ARRAY && node->kind <= NODE_CHOICE;
    if (node->kind == NODE_CALL)
        is = node->builtin != NULL ? builtin_is_pure(node->builtin) : library_call_is_pure(compiler, node);
    VEC_EACH (Node *const, part, node->parts)
        is = is && is_constant_expression(compiler, *part);
    return is;
}

static void resolve_name(Compiler *compiler, const Definition *definition, Node *node)
{
    Declaration *declaration = own_declaration(definition, node->word);
    node->declaration = declaration = declaration != NULL ? declaration : node->word->global;
    if (declaration == NULL) {
        resolve_undeclared(compiler, definition, node);
        return;
    }
    declaration->is_shared |= declaration->owner != definition;
    if (declaration->role == ROLE_REGISTER && declaration->owner != definition)
        report_name(compiler, node, "is a register variable of the top level, which a function cannot use");
    if (declaration->role != ROLE_CONSTANT || node->use == USE_READ)
        return;
    if (node->use != USE_BIND)
        report_name(compiler, node, "is a constant, and cannot be assigned");
    else if (!is_constant_expression(compiler, node->binding->parts.items[1]))
        report_name(compiler, node, "needs a register, such as $i00, or a constant expression after ':=='");
    else if (declaration->value != NULL)
        declaration->value = (Node *)literal_behind(declaration->value);
}

static void resolve_gotos(const Compiler *compiler, const Definition *definition)
{
    VEC_EACH (Statement *const, each, definition->labels_and_gotos) {
        if ((*each)->kind != STATEMENT_LABEL)
            continue;
        if ((*each)->word->label != NULL)
            report(compiler, (*each)->at, (*each)->word->text, "is already a label", "");
        (*each)->word->label = *each;
    }
    VEC_EACH (Statement *const, each, definition->labels_and_gotos) {
        Statement *jump = *each, *label = jump->word->label;
        jump->other = label;
        if (label == NULL)
            report(compiler, jump->at, jump->word->text, "is not a label of ",
                   definition->word != NULL ? "this function" : "the top level");
        else if (jump->at < label->home->start || jump->at >= label->home->end)
            report(compiler, jump->at, jump->word->text, "is in a nested block, which a goto cannot enter",
                   "");
    }
    VEC_EACH (Statement *const, each, definition->labels_and_gotos)
        (*each)->word->label = NULL;
}

/* Reaching the end */

static bool body_can_end(const Body *body);

static bool is_always_true(const Node *condition)
{
    const Node *literal = condition == NULL ? NULL : literal_behind(condition);
    return literal == NULL || (literal->kind == NODE_INTEGER && (literal->integer & 1) != 0);
}

static bool expression_can_end(const Node *node)
{
    return node->kind != NODE_RETURN && (node->kind != NODE_CALL || !builtin_is_exit(node->builtin));
}

static bool if_can_end(const Statement *statement)
{
    for (; !body_can_end(statement->body); statement = statement->other) {
        if (statement->other == NULL)
            return statement->otherwise == NULL || body_can_end(statement->otherwise);
    }
    return true;
}

static bool statement_can_end(const Statement *statement)
{
    switch (statement->kind) {
    case STATEMENT_EXPRESSION: return expression_can_end(statement->expression);
    case STATEMENT_IF: return if_can_end(statement);
    case STATEMENT_LOOP: return statement->is_left_by_break || !is_always_true(statement->expression);
    default: return false;
    }
}

static bool body_can_end(const Body *body)
{
    bool is_reached = true;
    VEC_EACH (Statement *const, statement, body->statements)
        is_reached = (*statement)->kind == STATEMENT_LABEL || (is_reached && statement_can_end(*statement));
    return is_reached;
}

static bool always_gives_value(const Definition *function)
{
    VEC_EACH (Node *const, root, function->roots) {
        if ((*root)->kind == NODE_RETURN && (*root)->parts.count == 0)
            return false;
    }
    return !body_can_end(&function->body);
}

void resolve_definition(Compiler *compiler, Definition *definition)
{
    definition->is_resolved = true;
    declare_parameters(compiler, definition);
    declare_names(compiler, definition);
    VEC_EACH (Node *, mention, definition->mentions) {
        if ((*mention)->kind == NODE_CALL)
            resolve_call(compiler, definition, *mention);
        else if ((*mention)->use != USE_AS_TYPE)
            resolve_name(compiler, definition, *mention);
    }
    resolve_gotos(compiler, definition);
    definition->always_gives_value = definition->word != NULL && always_gives_value(definition);
}
