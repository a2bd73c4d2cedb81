/* library.c - compile the parts of the guest library that a program uses.
 *
 * A library file holds only macros and functions. Each is a unit with names of its own, so nothing that the
 * program defines can change it. A generic file is a unit for each type that `Element` stands for. */
#include "front/library.h"

#include "aska/generator.h"
#include "aska/parser.h"

typedef struct {
    char name[32];
    uint32_t start; /* in library_text */
    uint32_t size;
} LibraryFile;

typedef struct {
    char name[20];
    uint8_t file;
    uint8_t kind;
} LibraryEntry;

/* cmake/stdlib_index.cmake writes library_text, library_files and library_entries. */
#include "stdlib.i"

struct LibraryUnit {
    uint8_t file;
    Type element;
    Names names;
    Program program;
    Generator generator;
};

struct LibraryUse {
    LibraryUnit *unit;
    const Stmt *definition;
};

static const LibraryEntry *find_entry(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(library_entries); i++) {
        if (name[0] == library_entries[i].name[0] && strcmp(name, library_entries[i].name) == 0)
            return &library_entries[i];
    }
    return NULL;
}

LibraryKind library_kind(const char *name)
{
    const LibraryEntry *entry = find_entry(name);
    return entry == NULL ? LIBRARY_ABSENT : entry->kind;
}

void library_offer_names(Speller *speller)
{
    for (size_t i = 0; i < COUNT_OF(library_entries); i++)
        speller_offer(speller, library_entries[i].name);
}

static void name_type(Names *names, const char *text, Type type)
{
    Name *name = name_of(names, text);
    name->word = WORD_TYPE;
    name->value = type;
}

static void parse_unit(Library *library, LibraryUnit *unit)
{
    Coder *coder = library->coder;
    const LibraryFile *file = &library_files[unit->file];
    bool was_muted = coder->diagnostics->muted;
    coder->diagnostics->muted = false;
    unit->names.arena = coder->arena;
    name_type(&unit->names, "Element", unit->element);
    name_type(&unit->names, "Value", value_type(unit->element));
    Preprocessor preprocessor;
    preprocessor_start(&preprocessor, coder->diagnostics, &unit->names, file->name,
                       (OseBytes){library_text + file->start, file->size});
    unit->program = parse_program(&preprocessor);
    unit->generator = (Generator){coder->arena, coder->diagnostics, &unit->names,       coder->code,
                                  coder,        &unit->program,     .library = library, .unit = unit};
    coder->diagnostics->muted = was_muted;
}

static LibraryUnit *unit_for(Library *library, uint8_t file, Type element)
{
    VEC_EACH (LibraryUnit *, unit, library->units) {
        if ((*unit)->file == file && (*unit)->element == element)
            return *unit;
    }
    LibraryUnit *unit = ARENA_NEW(library->coder->arena, LibraryUnit);
    unit->file = file;
    unit->element = element;
    parse_unit(library, unit);
    VEC_PUSH(library->coder->arena, library->units, unit);
    return unit;
}

/* A function gets its signature when it is first wanted, and its body is then due. */
static Function *unit_function(LibraryUnit *unit, Name *name)
{
    Generator *g = &unit->generator;
    for (const Stmt *stmt = unit->program.statements; stmt != NULL && name->function == NULL;
         stmt = stmt->next) {
        if (stmt->declarator->name == name) {
            declare_function(g, stmt);
            VEC_PUSH(g->arena, g->library->uses, (LibraryUse){unit, stmt});
        }
    }
    return name->function;
}

Function *library_function(Library *library, const char *name, Type element)
{
    const LibraryEntry *entry = find_entry(name);
    LibraryUnit *unit = unit_for(library, entry->file, entry->kind == LIBRARY_GENERIC ? element : INT32_TYPE);
    return unit_function(unit, name_of(&unit->names, name));
}

void library_link(Library *library)
{
    if (library->uses.count == 0)
        return;
    Emitter *code = library->coder->code;
    LabelId end = label_new(code);
    emit_jump(code, end);
    for (uint32_t i = 0; i < library->uses.count; i++) {
        LibraryUse use = library->uses.items[i];
        emit_from(code, use.definition->at);
        generate_function(&use.unit->generator, use.definition);
    }
    emit_label(code, end, LABEL_LOCAL);
}

/* Calls from ASKA */

Function *find_function(Generator *g, Name *name)
{
    Function *function = function_named(name);
    if (function == NULL && g->unit != NULL)
        function = unit_function(g->unit, name);
    if (function == NULL && !g->names->is_rev1 && library_kind(name->text) == LIBRARY_PLAIN)
        function = library_function(g->library, name->text, INT32_TYPE);
    return function;
}

bool is_generic(const Generator *g, const Name *name)
{
    return !g->names->is_rev1 && library_kind(name->text) == LIBRARY_GENERIC;
}

void resolve_generic(Generator *g, Expr *call)
{
    Type element = INT32_TYPE;
    Expr *array = call->argument_count > 0 ? call->arguments[0] : NULL;
    bool shows_type = array != NULL && array->kind != EXPR_LIST;
    if (shows_type) {
        resolve(g, array);
        element = require_typed_pointer(g->coder, array);
    }
    if (is_pointer(element)) {
        report_error(g->diagnostics, array->at, "%s needs an array of numbers", call->name->text);
        element = INT32_TYPE;
    }
    resolve_invocation(g, call, library_function(g->library, call->name->text, element), shows_type);
}
