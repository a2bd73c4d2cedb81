/* translate.c - reads a .vmg file from top to bottom. */
#include "translate.h"

#include <ctype.h>
#include <string.h>

#include "code.h"
#include "emit.h"
#include "forth.h"

typedef struct {
    Source *source;
    Arena *arena;
    Output *outputs;
    Description *description;
    Forth *forth;
    uint32_t next_line;
    uint32_t group_start;           /* the instruction count at the last GROUPADD */
    const Instruction *latest_code; /* the instruction just read, if it had C code */

    Table by_name_in_any_case; /* instructions, for a component that no name matches exactly */
    Table by_sequence;         /* superinstructions, by sequence_key */
} Translator;

/* A line that is no header is most often C code that an empty line cut off from its instruction. */
static _Noreturn void fail_header(Translator *translator, Cursor place, const char *problem)
{
    Source *source = translator->source;
    const Instruction *previous = translator->latest_code;
    if (previous == NULL)
        source_fail(source, place, "%s", problem);

    const Line *last = &previous->code[previous->code_length - 1];
    Text advice = {.arena = translator->arena};
    if (previous->code->text[0] == '{')
        text_printf(&advice, "the '}' in column 0 of line %lu ended '%s'; indent an inner brace",
                    last->number, previous->name);
    else
        text_printf(&advice,
                    "the empty line after line %lu ended '%s'; to go on, put its code in braces in column 0",
                    last->number, previous->name);
    if (strpbrk(place.line->text, ";{}") != NULL)
        source_fail(source, cursor_at(place.line), "C code outside an instruction: %s", text_string(&advice));
    source_error(source, place, "%s", problem);
    source_note(cursor_at(place.line), "if this is C code: %s", text_string(&advice));
    source_give_up(source);
}

static void read_items(Translator *translator, Cursor *cursor, Instruction *simple, bool are_outputs)
{
    while (!cursor_accept(cursor, are_outputs ? ")" : "--")) {
        Cursor place = *cursor;
        size_t hash_length = *cursor->at == '#' ? 1 : 0;
        size_t length = strspn(cursor->at + hash_length, NAME_CHARACTERS ":");
        if (length == 0)
            fail_header(translator, place,
                        are_outputs ? "expected an item or ')'" : "expected an item or '--'");
        const char *word = cursor_take(cursor, translator->arena, hash_length + length);
        add_item(translator->source, &translator->description->declarations, simple, place, word,
                 are_outputs);
    }
}

static const char *read_c_name(Translator *translator, Cursor *cursor)
{
    size_t length = strspn(cursor->at, NAME_CHARACTERS);
    if (length == 0)
        fail_header(translator, *cursor, "expected a C name");
    return cursor_take(cursor, translator->arena, length);
}

static void read_simple(Translator *translator, Cursor cursor, Instruction *simple)
{
    if (strstr(cursor.at, "--") == NULL || strchr(cursor.at, ';') != NULL)
        fail_header(translator, cursor, "expected an effect, as in ( inputs -- outputs )");
    read_items(translator, &cursor, simple, false);
    read_items(translator, &cursor, simple, true);
    lay_out_items(translator->arena, &translator->description->declarations, simple);

    cursor_take_word(&cursor, translator->arena); /* skips the word set, which only Gforth's manual uses */
    if (*cursor.at != '\0')
        simple->c_name = read_c_name(translator, &cursor);
    if (*cursor.at != '\0')
        fail_header(translator, cursor, "expected the end of the header; C code starts on the next line");
    translator->next_line = read_code(translator->source, translator->next_line, simple);
}

/* Names the superinstruction that is `prefix` followed by `last`. */
static const char *sequence_key(Translator *translator, const Instruction *prefix, const Instruction *last)
{
    Text key = {.arena = translator->arena};
    text_printf(&key, "%u %u", prefix->number, last->number);
    return text_string(&key);
}

static void report_missing_prefix(Translator *translator, const Instruction *super)
{
    Text sequence = {.arena = translator->arena};
    for (uint32_t i = 0; i + 1 < super->components.count; i++)
        text_printf(&sequence, i == 0 ? "%s" : " %s", super->components.items[i]->name);
    source_error(translator->source, super->place, "'%s' needs an earlier superinstruction for '%s'",
                 super->name, text_string(&sequence));
}

/* The peephole optimiser grows a superinstruction one component at a time, so each stage must exist. */
static void link_prefix(Translator *translator, Instruction *super)
{
    const Instruction **components = super->components.items;
    uint32_t last = super->components.count - 1;
    const Instruction *prefix = components[0];
    for (uint32_t i = 1; i < last; i++) {
        prefix = table_get(&translator->by_sequence, sequence_key(translator, prefix, components[i]));
        if (prefix == NULL) {
            report_missing_prefix(translator, super);
            return;
        }
    }
    super->prefix = prefix;
    table_set(&translator->by_sequence, sequence_key(translator, prefix, components[last]), super);
}

/* Returns NULL after reporting an error. */
static const Instruction *read_component(Translator *translator, Cursor *cursor)
{
    Cursor place = *cursor;
    const char *name = cursor_take_word(cursor, translator->arena);
    const Instruction *component = table_get(&translator->description->by_name, name);
    if (component == NULL)
        component = table_get(&translator->by_name_in_any_case, name);
    if (component == NULL && (!is_identifier(name) || strchr(cursor->at, ';') != NULL))
        fail_header(translator, place, "expected the name of an instruction");
    if (component == NULL || is_super(component)) {
        source_error(translator->source, place, "'%s' is not an earlier simple instruction", name);
        return NULL;
    }
    if (*cursor->at != '\0' && (component->jumps || component->ends_early))
        source_warning(place, "'%s' uses SET_IP or INST_TAIL, which only the last component may do", name);
    return component;
}

static void read_super(Translator *translator, Cursor cursor, Instruction *super)
{
    bool is_whole = true;
    while (*cursor.at != '\0') {
        const Instruction *component = read_component(translator, &cursor);
        if (component == NULL)
            is_whole = false;
        else
            VEC_PUSH(translator->arena, super->components, component);
    }
    if (is_whole && super->components.count < 2)
        fail_header(translator, cursor, "a superinstruction needs at least two components");
    if (is_whole)
        link_prefix(translator, super);
}

static bool claim_name(Translator *translator, Table *table, const char *name, Instruction *instruction)
{
    const Instruction *earlier = table_get(table, name);
    if (earlier == NULL) {
        table_set(table, name, instruction);
        return true;
    }
    source_error(translator->source, instruction->place, "'%s' is already defined, at %s:%lu", name,
                 earlier->place.line->file, earlier->place.line->number);
    return false;
}

static void register_names(Translator *translator, Instruction *instruction)
{
    const char *c_name = instruction->c_name;
    if (c_name[strspn(c_name, NAME_CHARACTERS)] != '\0')
        source_error(translator->source, instruction->place, "'%s' needs a C name, as in '%s /name'", c_name,
                     c_name);
    if (claim_name(translator, &translator->description->by_name, instruction->name, instruction))
        claim_name(translator, &translator->description->by_c_name, c_name, instruction);
    table_set(&translator->by_name_in_any_case, instruction->name, instruction);
}

static void translate_instruction(Translator *translator, Cursor cursor)
{
    Instruction *instruction = ARENA_NEW(translator->arena, Instruction);
    instruction->place = cursor;
    instruction->number = translator->description->instructions.count;
    VEC_PUSH(translator->arena, translator->description->instructions, instruction);

    /* A name is any word, but a C name needs no blank after it. */
    size_t length = strspn(cursor.at, NAME_CHARACTERS);
    if (length == 0 || strchr("(=/", cursor.at[length]) == NULL)
        length = strcspn(cursor.at, BLANKS);
    instruction->name = cursor_take(&cursor, translator->arena, length);
    instruction->c_name = cursor_accept(&cursor, "/") ? read_c_name(translator, &cursor) : instruction->name;

    if (cursor_accept(&cursor, "("))
        read_simple(translator, cursor, instruction);
    else if (cursor_accept(&cursor, "="))
        read_super(translator, cursor, instruction);
    else
        fail_header(translator, cursor, "expected '( inputs -- outputs )' or '= components' after the name");
    register_names(translator, instruction);
    translator->latest_code = instruction->code_length > 0 ? instruction : NULL;

    if (translator->source->error_count == 0) {
        emit_body(&translator->outputs[VM_FILE], &translator->description->declarations, instruction);
        emit_entries(translator->outputs, &translator->description->declarations, instruction);
    }
}

static void copy_to_all(Translator *translator, const char *line)
{
    for (int i = 0; i < FILE_COUNT; i++)
        EMIT(&translator->outputs[i], "%s\n", line);
}

/* Gforth's conditions and groups: \+word, \-, \+ and \Gtext. */
static void translate_group(Translator *translator, int kind, Cursor cursor)
{
    Text text = {.arena = translator->arena};
    uint32_t count = translator->description->instructions.count;
    text_printf(&text, "GROUPADD(%u)\n", count - translator->group_start);
    translator->group_start = count;
    cursor_skip_blanks(&cursor);
    if (kind == 'G') {
        text_printf(&text, "GROUP(%s, %u)", cursor.at, count);
    } else if (kind == '-') {
        text_printf(&text, "#else");
    } else if (*cursor.at == '\0') {
        text_printf(&text, "#endif");
    } else {
        text_printf(&text, "#ifdef HAS_");
        for (const char *at = cursor.at; *at != '\0'; at++)
            text_printf(&text, "%c", toupper((unsigned char)*at));
    }
    copy_to_all(translator, text_string(&text));
}

/* The character after the backslash selects the kind of line; any other makes a comment. */
static void translate_backslash_line(Translator *translator, Cursor start)
{
    int kind = toupper((unsigned char)start.at[1]);
    if (kind == '\0' || strchr("EC+-G", kind) == NULL)
        return;
    Cursor rest = {start.line, start.at + 2};
    if ((kind == 'E' || kind == 'C') && strchr(BLANKS, *rest.at) == NULL)
        source_warning(start, "this is a \\%c line; a comment needs a blank after the backslash", kind);
    if (kind == 'E')
        forth_evaluate(translator->forth, rest);
    else if (kind == 'C')
        copy_to_all(translator, rest.at);
    else
        translate_group(translator, kind, rest);
}

const Description *translate(Source *source, Output outputs[FILE_COUNT])
{
    Arena *arena = source->arena;
    Description *description = ARENA_NEW(arena, Description);
    *description = (Description){.by_name = {.arena = arena}, .by_c_name = {.arena = arena}};
    Translator translator = {
        .source = source,
        .arena = arena,
        .outputs = outputs,
        .description = description,
        .by_name_in_any_case = {.arena = arena, .ignores_case = true},
        .by_sequence = {.arena = arena},
    };
    translator.forth = forth_new(source, &description->declarations);
    while (translator.next_line < source->lines.count) {
        Cursor cursor = cursor_at(&source->lines.items[translator.next_line++]);
        if (*cursor.at == '\\')
            translate_backslash_line(&translator, cursor);
        else if (*cursor.at != '\0')
            translate_instruction(&translator, cursor);
    }
    forth_finish(translator.forth);
    if (source->error_count > 0)
        source_give_up(source);
    return description;
}
