/* layout.c - place the data, mark what the end of each section implies, and number labels relatively.
 *
 * A jump counts code labels and a pointer counts labels of kind 1. The expander expects as many labels in
 * each section as its farthest forward reference has promised, so a few may have to be added. */
#include "pack/packer/script.h"

typedef struct {
    uint32_t jumps, pointers; /* labels of each class so far */
} Counts;

/* Upstream has no short form of a plain API call, so it returns to a label of kind 1. */
static bool is_spelt_call(const Script *script, const Statement *statement)
{
    return statement->kind == DO_PLAIN_API && script->for_upstream;
}

static void count_labels(const Script *script, const Statement *statement, Counts *counts)
{
    bool is_code = statement->kind == DO_LABEL || statement->kind == DO_FUNCTION;
    bool is_named = statement->label != NO_INDEX;
    counts->jumps += is_code || is_spelt_call(script, statement);
    counts->pointers += (is_code && is_named && script->is_addressed[statement->label]) ||
                        (statement->kind == DO_DATA && is_named) || is_spelt_call(script, statement);
}

static void number_labels(Script *script)
{
    Counts *numbers = ARENA_ARRAY(script->arena, Counts, script->label_count), counts = {0};
    VEC_EACH (const Statement, statement, script->code) {
        count_labels(script, statement, &counts);
        bool defines =
            statement->kind == DO_LABEL || statement->kind == DO_FUNCTION || statement->kind == DO_DATA;
        if (defines && statement->label != NO_INDEX)
            numbers[statement->label] = counts;
    }
    counts = (Counts){0};
    VEC_EACH (Statement, statement, script->code) {
        count_labels(script, statement, &counts);
        if (statement->kind == DO_ADDRESS)
            statement->number = (int32_t)(numbers[statement->label].pointers - counts.pointers);
        else if (statement->kind >= DO_JUMP && statement->kind <= DO_CALL)
            statement->number = (int32_t)(numbers[statement->label].jumps - counts.jumps);
    }
}

/* Where the statements start that could be left out of the section that ends at `end`. */
static uint32_t start_of_tail(const Script *script, const Statements *code, uint32_t end)
{
    while (end > 0 && (code->items[end - 1].kind == DO_NEXT ||
                       (code->items[end - 1].kind == DO_API && code->items[end - 1].is_implied)))
        end--;
    const Statement *last = end > 0 ? &code->items[end - 1] : NULL;
    return last != NULL && last->kind == DO_LABEL && !script->is_addressed[last->label] ? end - 1 : end;
}

static bool place_data(Script *script, bool data_first)
{
    if (script->data.count == 0)
        return true;
    uint32_t place = data_first ? 0 : start_of_tail(script, &script->code, script->code.count);
    /* A label just before data would be taken to name it. */
    const Statement *before = place > 0 ? &script->code.items[place - 1] : NULL;
    if (before != NULL &&
        (before->kind == DO_LABEL || before->kind == DO_FOR || is_spelt_call(script, before)))
        return false;
    Statements code = {0};
    VEC_RESERVE(script->arena, code, (size_t)script->code.count + script->data.count);
    for (uint32_t i = 0; i <= script->code.count; i++) {
        for (uint32_t block = 0; i == place && block < script->data.count; block++)
            VEC_PUSH(script->arena, code, script->data.items[block]);
        if (i < script->code.count)
            VEC_PUSH(script->arena, code, script->code.items[i]);
    }
    script->code = code;
    return true;
}

/* Follows the expander's `owed_labels` past one statement. */
static int32_t owed_after(const Script *script, const Statement *statement, int32_t owed)
{
    if (statement->kind == DO_ADDRESS || statement->kind == DO_JUMP || statement->kind == DO_BRANCH)
        return statement->number > owed ? statement->number : owed;
    bool has_own_label = statement->kind == DO_DATA && statement->label != NO_INDEX &&
                         !data_fills_bytes(&script->module->blocks.items[statement->instr->aux]);
    bool pays = statement->kind == DO_LABEL || has_own_label || is_spelt_call(script, statement);
    return pays && owed > 0 ? owed - 1 : owed;
}

/* Copies the section from `start` to `end`, with the labels that it still owes. */
static void close_section(Script *script, uint32_t start, uint32_t end, Statements *code)
{
    uint32_t tail = start_of_tail(script, &script->code, end);
    int32_t owed = 0;
    for (uint32_t i = start; i < tail; i++) {
        owed = owed_after(script, &script->code.items[i], owed);
        VEC_PUSH(script->arena, *code, script->code.items[i]);
    }
    bool has_label = tail < end && script->code.items[tail].kind == DO_LABEL;
    for (int32_t left = owed > has_label ? owed : has_label; left > 0; left--) {
        Statement label = has_label ? script->code.items[tail++] : statement_new(script, DO_LABEL, NULL, 0);
        label.is_implied = left == 1 && owed > 0;
        has_label = false;
        VEC_PUSH(script->arena, *code, label);
    }
    for (; tail < end; tail++) {
        VEC_PUSH(script->arena, *code, script->code.items[tail]);
        VEC_LAST(*code).is_implied = true;
    }
}

bool script_lay_out(Script *script, bool data_first)
{
    if (!place_data(script, data_first))
        return false;
    number_labels(script);
    Statements code = {0};
    VEC_RESERVE(script->arena, code,
                (size_t)script->code.count + script->code.count / 8); /* for owed labels */
    for (uint32_t start = 0, end = 0; end <= script->code.count; end++) {
        if (end == script->code.count || script->code.items[end].kind == DO_FUNCTION) {
            close_section(script, start, end, &code);
            start = end;
        }
    }
    script->code = code;
    number_labels(script);
    return true;
}
