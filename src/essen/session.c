/* session.c - what an entry takes over from earlier ones, and leaves to later ones. */
#include "essen/session.h"

#include "essen/compiler.h"

static const Type cell_types[EXCHANGE_BLOCKS] = {[TYPE_INTEGER] = INT64_TYPE,
                                                 [TYPE_FLOAT] = FLOAT64_TYPE,
                                                 [TYPE_POINTER] = ANY_POINTER_TYPE,
                                                 [ASSIGNED_BLOCK] = TYPE_OF(T_UINT8)};

static const Kept *kept_before(const Compiler *compiler, const char *name)
{
    const Word *word = word_find(&compiler->session->names, name, strlen(name));
    return word == NULL ? NULL : word->kept;
}

static Kept *kept_from_now(Session *session, const char *name)
{
    Word *word = word_of(&session->names, name, strlen(name));
    if (word->kept == NULL)
        word->kept = ARENA_NEW(session->names.arena, Kept);
    return word->kept;
}

/* Recalling */

static void recall_function(Compiler *compiler, Word *word, const Kept *kept)
{
    OseBytes text = {(const uint8_t *)kept->file->text, kept->file->size};
    const SourceFile *file = source_add_file(&compiler->diagnostics->sources, kept->file->name, text);
    word->function = parse_function((Scanner){compiler->diagnostics, &compiler->words, file, kept->offset});
}

/* As in a file. */
static void refuse_functions_named_like_variables(const Compiler *compiler)
{
    VEC_EACH (Definition *const, function, compiler->functions) {
        const Kept *kept = kept_before(compiler, (*function)->word->text);
        if (kept != NULL && kept->file == NULL && (kept->alias != NULL || kept->type != UNKNOWN_TYPE))
            report_fatal(compiler->diagnostics, (*function)->at, "'%.60s' is already the name of a %s",
                         (*function)->word->text, kept->role == ROLE_CONSTANT ? "constant" : "variable");
    }
}

static void recall(Compiler *compiler, Word *word)
{
    const Kept *kept = kept_before(compiler, word->text);
    if (kept == NULL || word->function != NULL || word->global != NULL)
        return;
    if (kept->file != NULL) {
        recall_function(compiler, word, kept);
    } else if (kept->alias != NULL) {
        Word *named = word_of(&compiler->words, kept->alias, strlen(kept->alias));
        recall(compiler, named);
        word->global = named->global != NULL
                           ? named->global
                           : declare_word(compiler, compiler->top_level, named, ROLE_REGISTER);
    } else if (kept->type != UNKNOWN_TYPE) {
        Declaration *declaration = declare_word(compiler, compiler->top_level, word, kept->role);
        declaration->fixed_type = kept->type;
        declaration->kept = kept;
    }
}

/* A function may mention what does not exist yet, so only one that the entry can reach is resolved. */
static void resolve_reachable(Compiler *compiler)
{
    Definitions reached = {0};
    VEC_PUSH(compiler->arena, reached, compiler->top_level);
    for (uint32_t i = 0; i < reached.count; i++) {
        Definition *definition = reached.items[i];
        if (definition->is_resolved)
            continue;
        resolve_definition(compiler, definition);
        VEC_EACH (Node *, mention, definition->mentions) {
            if ((*mention)->kind == NODE_CALL && (*mention)->word->function != NULL)
                VEC_PUSH(compiler->arena, reached, (*mention)->word->function);
        }
    }
}

void offer_kept_names(const Compiler *compiler, Speller *speller, NodeKind kind)
{
    VEC_EACH (Word *const, word, compiler->session->names.all) {
        const Kept *kept = (*word)->kept;
        if (kept != NULL && (kind == NODE_CALL ? kept->file != NULL : kept->type != UNKNOWN_TYPE))
            speller_offer(speller, (*word)->text);
    }
}

/* Cells */

static Expr *cell_at(Compiler *compiler, unsigned block, const Declaration *declaration)
{
    Position at = compiler->code->at;
    return element_of_array(compiler,
                            address_of(compiler, compiler->first_exchange + block, cell_types[block], at),
                            integer_at(compiler, declaration->index, at));
}

static void emit_blocks(Compiler *compiler)
{
    Emitter *code = compiler->code;
    emit_from(code, compiler->top_level->at);
    compiler->first_exchange = code->labels.count;
    for (unsigned block = 0; block < EXCHANGE_BLOCKS; block++) {
        emit_label(code, label_new(code), LABEL_GLOBAL);
        emit_data(code, element_of(cell_types[block]), compiler->top_level->declarations.count);
    }
}

void generate_kept_value(Compiler *compiler, const Declaration *declaration)
{
    Variable *variable = variable_in(compiler, slot_of(compiler, declaration), declaration->name);
    Expr *value = cell_at(compiler, class_of(declaration->kept->type), declaration);
    convert(&compiler->coder, value, variable->type);
    generate_load(&compiler->coder, variable->reg, value);
    note_variable_value(&compiler->coder, variable,
                        declaration->kept->holds_numbers ? NULL : integer_at(compiler, 0, value->at));
}

Expr *with_value_kept(Compiler *compiler, Expr *assignment, const Declaration *declaration,
                      const Expr *variable)
{
    Coder *coder = &compiler->coder;
    Expr *before = NULL;
    hoist(coder, assignment, &before);
    before =
        after(coder, before,
              assignment_of(compiler, cell_at(compiler, class_of(variable->type), declaration), variable));
    before = after(coder, before,
                   assignment_of(compiler, cell_at(compiler, ASSIGNED_BLOCK, declaration),
                                 integer_at(compiler, 1, variable->at)));
    return after(coder, before, assignment);
}

static size_t size_of_cell(Type type)
{
    return (size_t)1 << type_table[element_of(cell_types[class_of(type)])].cell_shift;
}

static void *cell_in(void *const cells[EXCHANGE_BLOCKS], Type type, uint32_t index)
{
    return (char *)cells[class_of(type)] + index * size_of_cell(type);
}

void session_give_values(const Session *session, void *const cells[EXCHANGE_BLOCKS])
{
    for (uint32_t i = 0; i < session->exchanges.count; i++) {
        const Kept *kept = session->exchanges.items[i].kept;
        if (kept->type != UNKNOWN_TYPE)
            memcpy(cell_in(cells, kept->type, i), kept->value, size_of_cell(kept->type));
    }
}

void session_take_values(const Session *session, void *const cells[EXCHANGE_BLOCKS])
{
    for (uint32_t i = 0; i < session->exchanges.count; i++) {
        Kept *kept = session->exchanges.items[i].kept;
        if (((const uint8_t *)cells[ASSIGNED_BLOCK])[i] == 0)
            continue;
        *kept = session->exchanges.items[i].outcome;
        memcpy(kept->value, cell_in(cells, kept->type, i), size_of_cell(kept->type));
    }
}

/* Keeping */

static bool holds_numbers(const Slot *slot)
{
    if (slot->constant == NULL || slot->type != INT64_TYPE)
        return slot->variable == NULL || slot->variable->holds_numbers;
    Exact value = exact_value(slot->constant);
    return exact_clamped(&value) < -1 || exact_clamped(&value) > 1;
}

static void keep_variables(Compiler *compiler, Session *session)
{
    session->exchanges.count = 0;
    VEC_EACH (Declaration *const, each, compiler->top_level->declarations) {
        const Slot *slot = slot_of(compiler, *each);
        Exchange exchange = {
            kept_from_now(session, (*each)->word->text),
            {.type = slot->type, .role = (*each)->role, .holds_numbers = holds_numbers(slot)}};
        VEC_PUSH(session->names.arena, session->exchanges, exchange);
    }
    VEC_EACH (Word *const, word, compiler->words.all) {
        const Declaration *named = (*word)->global;
        if (named != NULL && named->word != *word)
            *kept_from_now(session, (*word)->text) =
                (Kept){.alias = word_of(&session->names, named->word->text, strlen(named->word->text))->text};
    }
}

static void keep_functions(const Compiler *compiler, Session *session)
{
    if (compiler->functions.count == 0)
        return;
    Arena *arena = session->names.arena;
    const SourceFile *entry = compiler->diagnostics->sources.files.items[0];
    SourceFile *file = ARENA_NEW(arena, SourceFile);
    *file = (SourceFile){arena_string(arena, entry->name, strlen(entry->name)),
                         arena_string(arena, entry->text, entry->size), .size = entry->size};
    VEC_EACH (Definition *const, function, compiler->functions)
        *kept_from_now(session, (*function)->word->text) = (Kept){file, .offset = (*function)->start};
}

void session_compile(Task *task, Module *module, OseBytes source, const OseLoadOptions *options,
                     Session *session)
{
    Compiler *compiler = compiler_for(task, module, source, options);
    compiler->session = session;
    refuse_functions_named_like_variables(compiler);
    for (uint32_t i = 0; i < compiler->words.all.count; i++)
        recall(compiler, compiler->words.all.items[i]);
    resolve_reachable(compiler);
    emit_blocks(compiler);
    compile_resolved(compiler);
    keep_variables(compiler, session);
    keep_functions(compiler, session);
}
