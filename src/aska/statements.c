/* statements.c - code for blocks, branches and loops. */
#include "aska/generator.h"

static const Stmt *generate_statement(Generator *g, const Stmt *stmt);

void generate_list(Generator *g, const Stmt *stmt)
{
    while (stmt != NULL)
        stmt = generate_statement(g, stmt);
    flush_raw(g);
}

static void generate_scope(Generator *g, const Stmt *list)
{
    Scope scope = scope_open(g);
    generate_list(g, list);
    scope_close(g, scope);
}

/* What follows comes from this statement, whose errors are its own. */
static void move_to(Generator *g, const Stmt *stmt)
{
    g->diagnostics->muted = false;
    emit_from(g->code, stmt->at);
}

static void generate_expression(Generator *g, Expr *expr)
{
    if (expr->kind == EXPR_CALL && find_function(g, expr->name) == NULL && !is_generic(g, expr->name) &&
        find_intrinsic(expr->name->text) == NULL) {
        generate_call(g, expr);
    } else {
        resolve_effect(g, expr);
        generate_effect(g->coder, expr);
    }
}

static bool is_jump(const Stmt *stmt)
{
    return stmt != NULL && stmt->kind >= STMT_BREAK && stmt->kind <= STMT_GOTO;
}

static LabelId jump_target(Generator *g, const Stmt *jump)
{
    switch (jump->kind) {
    case STMT_BREAK: return loop_label(g, LOOP_BREAK, jump->at);
    case STMT_CONTINUE: return loop_label(g, LOOP_CONTINUE, jump->at);
    case STMT_CONTINUE0: return loop_label(g, LOOP_TOP, jump->at);
    default: return label_of(g, jump->expr);
    }
}

/* Only the forms that upstream accepts may test bit 0 of any integer. */
static void resolve_test(Generator *g, Expr *test, bool may_be_number)
{
    resolve(g, test);
    if (!may_be_number || !is_integer(test->type))
        require_truth(g->coder, test);
    else if ((traits_of(test) & TRAIT_TYPED) != 0 && !g->names->is_rev1)
        expect_truth(g->coder, test);
}

/* Returns the `else` part. A lone conditional jump may test bit 0 of any value, as CND does. */
static const Stmt *generate_branch_of_if(Generator *g, const Stmt *stmt, LabelId end)
{
    bool is_lone_jump = is_jump(stmt->body) && stmt->otherwise == NULL;
    resolve_test(g, stmt->expr, is_lone_jump || g->names->is_rev1);
    if (is_jump(stmt->body)) {
        generate_branch(g->coder, stmt->expr, true, jump_target(g, stmt->body));
        return stmt->otherwise;
    }
    LabelId otherwise = stmt->otherwise == NULL ? end : label_new(g->code);
    generate_branch(g->coder, stmt->expr, false, otherwise);
    generate_scope(g, stmt->body);
    if (stmt->otherwise != NULL) {
        emit_jump(g->code, end);
        emit_label(g->code, otherwise, LABEL_LOCAL);
    }
    return stmt->otherwise;
}

static void generate_if(Generator *g, const Stmt *stmt)
{
    LabelId end = label_new(g->code);
    while ((stmt = generate_branch_of_if(g, stmt, end)) != NULL && stmt->kind == STMT_IF)
        move_to(g, stmt);
    generate_scope(g, stmt);
    emit_label(g->code, end, LABEL_LOCAL);
}

static bool is_register(const Expr *expr, const Expr *other)
{
    return expr->kind == EXPR_REGISTER && other->kind == EXPR_REGISTER && expr->type == INT32_TYPE &&
           other->type == INT32_TYPE && expr->reg == other->reg;
}

/* for (v = constant; v != bound; v++), or v-- down to a constant. Gives the bound as its remark spells it. */
static bool is_counted(const Expr *start, const Expr *test, const Expr *step, uint32_t *hint)
{
    if (start == NULL || test == NULL || step == NULL || start->kind != EXPR_ASSIGN ||
        start->right->kind != EXPR_NUMBER || test->kind != EXPR_BINARY || test->op != OP_CMPNE ||
        (step->kind != EXPR_PREFIX && step->kind != EXPR_POSTFIX))
        return false;
    const Expr *bound = test->right;
    if (!is_register(test->left, start->left) || !is_register(step->left, start->left))
        return false;
    if (bound->kind == EXPR_REGISTER && !is_local(bound->reg)) {
        *hint = API_REG + bound->reg;
        return step->op == OP_ADD;
    }
    if (bound->kind != EXPR_NUMBER)
        return false;
    *hint = (uint32_t)bound->value;
    return step->op == (bound->value < start->right->value ? OP_SUB : OP_ADD);
}

/* Generates what comes before the body, and resolves the test and the step. Returns whether it is counted. */
static bool generate_loop_start(Generator *g, const Stmt *loop)
{
    const Stmt *start = loop->start;
    Expr *first = start != NULL && start->kind == STMT_EXPRESSION ? start->expr : NULL;
    if (first != NULL)
        resolve_effect(g, first);
    else
        generate_list(g, start);
    if (loop->expr != NULL)
        resolve_test(g, loop->expr, loop->kind == STMT_FOR);
    if (loop->step != NULL)
        resolve_effect(g, loop->step);

    uint32_t hint;
    bool counted = is_counted(first, loop->expr, loop->step, &hint);
    if (counted)
        emit_remark(g->code, REMARK_LOOP_START, &hint, 1);
    if (first != NULL)
        generate_effect(g->coder, first);
    return counted;
}

/* Every loop is tested at the bottom; a `while` is tested on the way in as well. */
static void generate_loop(Generator *g, const Stmt *loop)
{
    Scope scope = scope_open(g);
    bool counted = generate_loop_start(g, loop);
    bool is_faulty = g->diagnostics->muted;
    LabelId labels = push_labels(g, LOOP_STACK, LOOP_LABEL_COUNT, loop->at);
    if (loop->kind == STMT_WHILE)
        generate_branch(g->coder, loop->expr, false, labels + LOOP_BREAK);
    emit_label(g->code, labels + LOOP_TOP, counted ? LABEL_LOOP : LABEL_LOCAL);
    generate_scope(g, loop->body);

    bool runs_once = loop->expr != NULL && loop->expr->kind == EXPR_NUMBER && loop->expr->value == 0;
    if (!runs_once || loop->step != NULL)
        move_to(g, loop);
    g->diagnostics->muted = is_faulty;
    emit_label(g->code, labels + LOOP_CONTINUE, LABEL_LOCAL);
    if (counted)
        emit_remark(g->code, REMARK_LOOP_END, NULL, 0);
    if (loop->step != NULL)
        generate_effect(g->coder, loop->step);
    if (loop->expr != NULL)
        generate_branch(g->coder, loop->expr, true, labels + LOOP_TOP);
    else
        emit_jump(g->code, labels + LOOP_TOP);
    emit_label(g->code, labels + LOOP_BREAK, LABEL_LOCAL);
    pop_labels(g, LOOP_STACK, loop->at);
    scope_close(g, scope);
}

/* Gives each case a label, in order from the one that is returned, and jumps to the right one. */
static LabelId generate_cases(Generator *g, const Stmt *stmt, LabelId end)
{
    VEC(Case) cases = {0};
    LabelId first = g->code->labels.count, otherwise = end;
    for (const Stmt *item = stmt->body; item != NULL; item = item->next) {
        if (item->kind != STMT_CASE)
            continue;
        LabelId label = label_new(g->code);
        if (item->expr == NULL && otherwise != end)
            report_error(g->diagnostics, item->at, "this switch already has a default");
        if (item->expr == NULL)
            otherwise = label;
        else
            VEC_PUSH(g->arena, cases, (Case){item->expr, label});
    }
    uint32_t count = 0;
    VEC_EACH (const Case, item, cases) {
        resolve_to(g, item->value, stmt->expr->type);
        if (item->value->kind == EXPR_NUMBER)
            cases.items[count++] = *item;
        else
            report_error(g->diagnostics, item->value->at, "a case must be a constant");
    }
    generate_dispatch(g->coder, stmt->expr, cases.items, count, otherwise);
    return first;
}

static void generate_switch(Generator *g, const Stmt *stmt)
{
    resolve_integer(g, stmt->expr);
    generate_held(g->coder, stmt->expr);
    LabelId end = push_labels(g, LOOP_STACK, LOOP_LABEL_COUNT, stmt->at) + LOOP_BREAK;
    VEC_LAST(g->labels.stacks[LOOP_STACK]).is_switch = true;
    LabelId next_case = generate_cases(g, stmt, end);
    Scope scope = scope_open(g);
    for (const Stmt *item = stmt->body; item != NULL;) {
        if (item->kind != STMT_CASE) {
            item = generate_statement(g, item);
            continue;
        }
        flush_raw(g);
        emit_label(g->code, next_case++, LABEL_LOCAL);
        item = item->next;
    }
    flush_raw(g);
    scope_close(g, scope);
    emit_label(g->code, end, LABEL_LOCAL);
    pop_labels(g, LOOP_STACK, stmt->at);
}

static BuiltinRole role_of(Generator *g, const Stmt *stmt)
{
    if (stmt->kind != STMT_EXPRESSION || stmt->expr->kind != EXPR_CALL)
        return BUILTIN_PLAIN;
    const Builtin *builtin = find_builtin(g, stmt->expr->name);
    return builtin == NULL ? BUILTIN_PLAIN : builtin->role;
}

/* Whether a CND before this statement reaches past it to the next. */
static bool is_codeless(Generator *g, const Stmt *stmt)
{
    return (stmt->kind == STMT_DECLARATION && stmt->expr == NULL && !stmt->declarator->is_array) ||
           role_of(g, stmt) == BUILTIN_MODIFIER;
}

/* CND guards the whole of the next statement; of raw bytes, it guards the first instruction. */
static const Stmt *generate_guarded(Generator *g, const Stmt *condition)
{
    const Expr *call = condition->expr;
    const Stmt *stmt = condition->next;
    if (!check_argument_count(g, call, call->name->builtin))
        return stmt;
    Reg reg = register_of(g, call->arguments[0], CLASS_INTEGER);
    while (stmt != NULL && is_codeless(g, stmt))
        stmt = generate_statement(g, stmt);
    move_to(g, condition);
    if (stmt == NULL) {
        report_error(g->diagnostics, condition->at, "CND has no statement after it in this block");
    } else if (role_of(g, stmt) == BUILTIN_GUARD || stmt->kind == STMT_LABEL) {
        report_error(g->diagnostics, stmt->at, "CND cannot guard a label or another CND");
    } else if (g->code->verbatim || role_of(g, stmt) == BUILTIN_RAW) {
        emit_using(g->code, (Instr){.op = OP_CND}, (Operands){.a = reg});
    } else {
        Guard guard = guard_begin(g->code, reg);
        stmt = generate_statement(g, stmt);
        guard_end(g->code, guard);
    }
    return stmt;
}

static void generate_named_label(Generator *g, const Stmt *stmt)
{
    LabelId label = named_label(g, stmt->expr->name);
    g->code->labels.items[label].may_be_global = true;
    emit_label(g->code, label, LABEL_LOCAL);
}

static void generate_by_kind(Generator *g, const Stmt *stmt)
{
    switch (stmt->kind) {
    case STMT_EXPRESSION: generate_expression(g, stmt->expr); break;
    case STMT_DECLARATION: generate_declaration(g, stmt); break;
    case STMT_BLOCK: generate_scope(g, stmt->body); break;
    case STMT_IF: generate_if(g, stmt); break;
    case STMT_FUNCTION: generate_function(g, stmt); break;
    case STMT_RETURN: generate_return_statement(g, stmt); break;
    case STMT_SWITCH: generate_switch(g, stmt); break;
    case STMT_CASE:
        report_error(g->diagnostics, stmt->at, "a case must be directly in the block of a switch");
        break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_DO_WHILE: generate_loop(g, stmt); break;
    case STMT_LABEL: generate_named_label(g, stmt); break;
    default: emit_jump(g->code, jump_target(g, stmt));
    }
}

/* Returns the statement to generate next. */
static const Stmt *generate_statement(Generator *g, const Stmt *stmt)
{
    BuiltinRole role = role_of(g, stmt);
    if (role != BUILTIN_RAW)
        flush_raw(g);
    move_to(g, stmt);
    if (role == BUILTIN_GUARD)
        return generate_guarded(g, stmt);
    generate_by_kind(g, stmt);
    if (role == BUILTIN_PLAIN && g->code->prefixes != 0) {
        report_error(g->diagnostics, stmt->at, "this statement has no instruction that can take a prefix");
        g->code->prefixes = 0;
    }
    return stmt->next;
}

/* A file that only declares things, `main` among them, would otherwise do nothing in silence. */
static void check_main_is_called(Generator *g)
{
    const Name *name = name_of(g->names, "main");
    const Stmt *definition = NULL;
    for (const Stmt *stmt = g->program->statements; stmt != NULL; stmt = stmt->next) {
        if (stmt->kind != STMT_FUNCTION && stmt->kind != STMT_DECLARATION)
            return;
        if (stmt->kind == STMT_FUNCTION && stmt->declarator->name == name)
            definition = stmt;
    }
    if (definition != NULL && !name->function->is_called && !g->program->has_exports)
        report_warning(g->diagnostics, definition->at,
                       "nothing calls 'main': the program is the top-level statements, so add 'main();'");
}

void generate_program(const Program *program, Names *names, Emitter *emitter)
{
    Coder coder = {.arena = names->arena, .diagnostics = emitter->diagnostics, .code = emitter};
    Library library = {.coder = &coder};
    Generator g = {names->arena,       emitter->diagnostics, names, emitter, &coder,
                   .program = program, .library = &library};
    emitter_expect(emitter, program->expression_count);
    reserve_global_labels(&g, program);
    declare_functions(&g);
    generate_list(&g, program->statements);
    if (emitter->prefixes != 0)
        report_error(g.diagnostics, emitter->at, "this prefix has no instruction after it");
    check_label_stacks(&g);
    check_main_is_called(&g);
    library_link(&library);
    check_truth_uses(&coder);
    settle_format_types(&g);
}
