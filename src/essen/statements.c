/* statements.c - code for statements, the top level and functions. Loops are tested at the bottom. */
#include "essen/compiler.h"

static void generate_body(Compiler *compiler, const Body *body);

static void generate_return_of(Compiler *compiler, const Node *node)
{
    const Version *version = compiler->version;
    const Expr *value = NULL;
    if (version->result.type != VOID_TYPE)
        value = lower_for_slot(compiler, node->parts.items[0], node, &version->result,
                               version->definition->word->text);
    else if (node->parts.count > 0)
        generate_held(&compiler->coder, lower_value(compiler, node->parts.items[0]));
    generate_return(&compiler->coder, value);
}

static void generate_action(Compiler *compiler, Node *node, bool echoes)
{
    if (node->kind == NODE_BIND && node->parts.items[0]->declaration->role == ROLE_REGISTER)
        return;
    infer_node(compiler, node);
    emit_from(compiler->code, node->at);
    if (node->kind == NODE_RETURN)
        generate_return_of(compiler, node);
    else if (echoes && node->kind < NODE_ASSIGN && node->type != VOID_TYPE)
        generate_effect(&compiler->coder, lower_echo(compiler, node));
    else
        generate_effect(&compiler->coder, lower_effect(compiler, node));
}

static void generate_actions(Compiler *compiler, const Nodes *actions)
{
    VEC_EACH (Node *const, action, *actions)
        generate_action(compiler, *action, false);
}

static const Expr *condition_of(Compiler *compiler, const Statement *statement)
{
    if (statement->expression == NULL)
        return constant_new(&compiler->coder, -1, statement->at);
    infer_node(compiler, statement->expression);
    return lower_condition(compiler, statement->expression);
}

static void generate_test(Compiler *compiler, const Expr *condition, bool when, LabelId target)
{
    emit_from(compiler->code, condition->at);
    generate_branch(&compiler->coder, condition, when, target);
}

static void generate_if(Compiler *compiler, const Statement *statement)
{
    LabelId end = label_new(compiler->code);
    for (; statement != NULL; statement = statement->other) {
        LabelId next = label_new(compiler->code);
        generate_test(compiler, condition_of(compiler, statement), false, next);
        generate_body(compiler, statement->body);
        if (statement->other != NULL || statement->otherwise != NULL)
            emit_jump(compiler->code, end);
        emit_label(compiler->code, next, LABEL_LOCAL);
        if (statement->otherwise != NULL)
            generate_body(compiler, statement->otherwise);
    }
    emit_label(compiler->code, end, LABEL_LOCAL);
}

static void generate_loop(Compiler *compiler, const Statement *loop)
{
    Emitter *code = compiler->code;
    LabelId outer_break = compiler->break_label, outer_continue = compiler->continue_label;
    LabelId top = label_new(code);
    LabelId next = compiler->continue_label = label_new(code);
    LabelId end = compiler->break_label = label_new(code);
    generate_actions(compiler, &loop->start);
    const Expr *condition = condition_of(compiler, loop);
    generate_test(compiler, condition, false, end);
    emit_label(code, top, LABEL_LOCAL);
    generate_body(compiler, loop->body);
    emit_label(code, next, LABEL_LOCAL);
    generate_actions(compiler, &loop->step);
    generate_test(compiler, condition, true, top);
    emit_label(code, end, LABEL_LOCAL);
    compiler->break_label = outer_break;
    compiler->continue_label = outer_continue;
}

static void generate_body(Compiler *compiler, const Body *body)
{
    Emitter *code = compiler->code;
    bool echoes = compiler->session != NULL && body == &compiler->top_level->body;
    VEC_EACH (Statement *const, each, body->statements) {
        const Statement *statement = *each;
        emit_from(code, statement->at);
        switch (statement->kind) {
        case STATEMENT_EXPRESSION: generate_action(compiler, statement->expression, echoes); break;
        case STATEMENT_IF: generate_if(compiler, statement); break;
        case STATEMENT_LOOP: generate_loop(compiler, statement); break;
        case STATEMENT_BREAK: emit_jump(code, compiler->break_label); break;
        case STATEMENT_CONTINUE: emit_jump(code, compiler->continue_label); break;
        case STATEMENT_LABEL: emit_label(code, statement->label, LABEL_LOCAL); break;
        default: emit_jump(code, statement->other->label);
        }
    }
}

static void begin_version(Compiler *compiler, Version *version)
{
    compiler->version = version;
    emit_from(compiler->code, version->definition->at);
    VEC_EACH (Statement *const, statement, version->definition->labels_and_gotos) {
        if ((*statement)->kind == STATEMENT_LABEL)
            (*statement)->label = label_new(compiler->code);
    }
}

/* The top level mentions each variable that it shares, which is then global even if no assignment of its own
 * can be reached. */
void generate_top_level(Compiler *compiler)
{
    begin_version(compiler, compiler->main);
    VEC_EACH (Declaration *const, each, compiler->top_level->declarations) {
        const Declaration *declaration = *each;
        if (declaration->kept != NULL)
            generate_kept_value(compiler, declaration);
        else if (declaration->is_shared && declaration->role == ROLE_VARIABLE)
            emit_unassigned(compiler->code,
                            variable_in(compiler, slot_of(compiler, declaration), declaration->name)->reg);
    }
    generate_body(compiler, &compiler->top_level->body);
}

void generate_functions(Compiler *compiler)
{
    for (uint32_t i = 0; i < compiler->called.count; i++) {
        Version *version = compiler->called.items[i];
        begin_version(compiler, version);
        function_begin(&compiler->coder, version->function);
        generate_body(compiler, &version->definition->body);
        function_end(&compiler->coder);
    }
}
