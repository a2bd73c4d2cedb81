/* forth.c - evaluates the \E lines. */
#include "forth.h"

#include <string.h>
#include <strings.h>

#include "index_function.h"

/* Each instruction looks at every stack, and each item tries every length of prefix. */
enum { MOST_STACKS = 256, LONGEST_PREFIX = 64 };

/* Unlike Forth's, our values have kinds, so that a forgotten word is an error and not a wild pointer. */
typedef enum { C_TYPE, WIDTH, STACK, FUNCTION, TRANSFORM_FIELD, STORE_SWITCH, SKIPPED_SWITCH } ValueKind;

static const char *const kind_names[] = {
    [C_TYPE] = "a C type, as in s\" long\",",
    [WIDTH] = "'single' or 'double'",
    [STACK] = "a stack",
    [FUNCTION] = "a word, as in ' NAME,",
    [TRANSFORM_FIELD] = "a stack's 'stack-access-transform'",
    [STORE_SWITCH] = "'store-optimization'",
    [SKIPPED_SWITCH] = "'include-skipped-insts'",
};

typedef struct {
    ValueKind kind;
    union {
        const char *c_type;
        int cells;
        Stack *stack;
        const IndexFunction *function;
    };
} Value;

struct Forth {
    Source *source;
    Arena *arena;
    Declarations *declarations;
    Table names; /* to the Value of each stack, definition and constant */
    VEC(Value) values;

    Cursor cursor;
    const char *word; /* the one being evaluated */
    Cursor word_place;

    IndexFunction *definition; /* the open one, or NULL */
    const char *definition_name;
    Cursor definition_place;
};

static void define(Forth *forth, const char *name, Value value)
{
    table_set(&forth->names, name, arena_copy(forth->arena, &value, sizeof value));
}

static void push(Forth *forth, Value value)
{
    VEC_PUSH(forth->arena, forth->values, value);
}

static bool top_is(const Forth *forth, ValueKind kind)
{
    return forth->values.count > 0 && VEC_LAST(forth->values).kind == kind;
}

static Value pop(Forth *forth, ValueKind kind)
{
    if (!top_is(forth, kind))
        source_fail(forth->source, forth->word_place, "'%s' needs %s before it", forth->word,
                    kind_names[kind]);
    return VEC_POP(forth->values);
}

static const char *next_word(Forth *forth, const char *meaning)
{
    if (*forth->cursor.at == '\0')
        source_fail(forth->source, forth->cursor, "'%s' needs %s after it", forth->word, meaning);
    return cursor_take_word(&forth->cursor, forth->arena);
}

static const char *text_up_to(Forth *forth, char closing)
{
    const char *end = strchr(forth->cursor.at, closing);
    if (end == NULL)
        source_fail(forth->source, forth->word_place, "'%s' has no closing '%c'", forth->word, closing);
    const char *text = cursor_take(&forth->cursor, forth->arena, (size_t)(end - forth->cursor.at));
    forth->cursor.at++;
    cursor_skip_blanks(&forth->cursor);
    return text;
}

static void add_stack(Forth *forth, const char *name, const char *pointer, const char *cell_type)
{
    Stack *stack = ARENA_NEW(forth->arena, Stack);
    *stack = (Stack){.number = forth->declarations->stacks.count, .pointer = pointer, .cell_type = cell_type};
    VEC_PUSH(forth->arena, forth->declarations->stacks, stack);
    define(forth, name, (Value){STACK, .stack = stack});
}

static void declare_stack(Forth *forth)
{
    if (forth->declarations->stacks.count > MOST_STACKS) /* the instruction stream is not one of them */
        source_fail(forth->source, forth->word_place, "more than %d stacks", MOST_STACKS);
    const char *name = next_word(forth, "a name, a C pointer and a cell type");
    const char *pointer = next_word(forth, "a C pointer and a cell type");
    add_stack(forth, name, pointer, next_word(forth, "a cell type"));
}

static Prefix *add_prefix(Forth *forth)
{
    Prefix *prefix = ARENA_NEW(forth->arena, Prefix);
    prefix->stack = pop(forth, STACK).stack;
    prefix->name = next_word(forth, "a prefix");
    if (strlen(prefix->name) > LONGEST_PREFIX)
        source_fail(forth->source, forth->word_place, "a prefix has more than %d characters", LONGEST_PREFIX);
    table_set(&forth->declarations->prefixes, prefix->name, prefix);
    if (strlen(prefix->name) > forth->declarations->longest_prefix)
        forth->declarations->longest_prefix = strlen(prefix->name);
    return prefix;
}

static void declare_stack_prefix(Forth *forth)
{
    add_prefix(forth);
}

static void declare_type_prefix(Forth *forth)
{
    Prefix *prefix = add_prefix(forth);
    prefix->cells = pop(forth, WIDTH).cells;
    prefix->c_type = pop(forth, C_TYPE).c_type;
}

static void push_string(Forth *forth)
{
    push(forth, (Value){C_TYPE, .c_type = text_up_to(forth, '"')});
}

static void switch_on(Forth *forth)
{
    if (top_is(forth, SKIPPED_SWITCH))
        source_fail(forth->source, forth->word_place, "'include-skipped-insts on' is not supported");
    pop(forth, STORE_SWITCH);
    forth->declarations->optimises_stores = true;
}

static void switch_off(Forth *forth)
{
    if (top_is(forth, SKIPPED_SWITCH)) {
        pop(forth, SKIPPED_SWITCH); /* it is never on */
        return;
    }
    pop(forth, STORE_SWITCH);
    forth->declarations->optimises_stores = false;
}

static void open_definition(Forth *forth)
{
    forth->definition_place = forth->word_place;
    forth->definition_name = next_word(forth, "a name");
    forth->definition = ARENA_NEW(forth->arena, IndexFunction);
}

static void push_quoted_word(Forth *forth)
{
    Cursor place = forth->cursor;
    const char *name = next_word(forth, "a name");
    const Value *value = table_get(&forth->names, name);
    if (value != NULL) {
        push(forth, *value);
        return;
    }
    IndexFunction *built_in = ARENA_NEW(forth->arena, IndexFunction);
    if (!index_function_append(forth->arena, built_in, name))
        source_fail(forth->source, place, "unknown word '%s'", name);
    push(forth, (Value){FUNCTION, .function = built_in});
}

/* A quoted stack and the stack itself are one value here. */
static void to_body(Forth *forth)
{
    push(forth, pop(forth, STACK));
}

static void select_transform(Forth *forth)
{
    push(forth, (Value){TRANSFORM_FIELD, .stack = pop(forth, STACK).stack});
}

static void store_transform(Forth *forth)
{
    Stack *stack = pop(forth, TRANSFORM_FIELD).stack;
    stack->transform = pop(forth, FUNCTION).function;
    if (!index_function_is_unary(stack->transform))
        source_fail(forth->source, forth->word_place,
                    "a stack's transform must take one integer and give one");
}

static const struct {
    const char *word;
    void (*perform)(Forth *);
} actions[] = {
    {"stack", declare_stack},
    {"stack-prefix", declare_stack_prefix},
    {"type-prefix", declare_type_prefix},
    {"s\"", push_string},
    {"on", switch_on},
    {"off", switch_off},
    {":", open_definition},
    {"'", push_quoted_word},
    {">body", to_body},
    {"stack-access-transform", select_transform},
    {"!", store_transform},
};

static void interpret_word(Forth *forth)
{
    const Value *value = table_get(&forth->names, forth->word);
    if (value != NULL && value->kind == FUNCTION)
        source_fail(forth->source, forth->word_place, "'%s' needs a ' before it here", forth->word);
    if (value != NULL) {
        push(forth, *value);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (strcasecmp(forth->word, actions[i].word) == 0) {
            actions[i].perform(forth);
            return;
        }
    }
    source_fail(forth->source, forth->word_place, "unknown word '%s'", forth->word);
}

static void compile_word(Forth *forth)
{
    if (strcmp(forth->word, ";") == 0) {
        define(forth, forth->definition_name, (Value){FUNCTION, .function = forth->definition});
        forth->definition = NULL;
        return;
    }
    const Value *value = table_get(&forth->names, forth->word);
    if (value != NULL && value->kind == FUNCTION)
        index_function_append_call(forth->arena, forth->definition, value->function);
    else if (!index_function_append(forth->arena, forth->definition, forth->word))
        source_fail(forth->source, forth->word_place, "unknown word '%s' in a definition", forth->word);
    if (forth->definition->steps.count > MOST_INDEX_STEPS)
        source_fail(forth->source, forth->word_place, "'%s' takes more than %d steps", forth->definition_name,
                    MOST_INDEX_STEPS);
}

Forth *forth_new(Source *source, Declarations *declarations)
{
    Table empty = {.arena = source->arena, .ignores_case = true};
    *declarations = (Declarations){.prefixes = empty};
    Forth *forth = ARENA_NEW(source->arena, Forth);
    *forth = (Forth){.source = source, .arena = source->arena, .declarations = declarations, .names = empty};
    add_stack(forth, "inst-stream", "IP", "Cell");
    define(forth, "single", (Value){WIDTH, .cells = 1});
    define(forth, "double", (Value){WIDTH, .cells = 2});
    define(forth, "store-optimization", (Value){.kind = STORE_SWITCH});
    define(forth, "include-skipped-insts", (Value){.kind = SKIPPED_SWITCH});
    return forth;
}

void forth_evaluate(Forth *forth, Cursor cursor)
{
    forth->cursor = cursor;
    cursor_skip_blanks(&forth->cursor);
    while (*forth->cursor.at != '\0') {
        forth->word_place = forth->cursor;
        forth->word = cursor_take_word(&forth->cursor, forth->arena);
        if (strcmp(forth->word, "\\") == 0)
            return;
        if (strcmp(forth->word, "(") == 0)
            text_up_to(forth, ')');
        else if (forth->definition != NULL)
            compile_word(forth);
        else
            interpret_word(forth);
    }
}

void forth_finish(Forth *forth)
{
    if (forth->definition != NULL)
        source_fail(forth->source, forth->definition_place, "the definition of '%s' has no ';'",
                    forth->definition_name);
}
