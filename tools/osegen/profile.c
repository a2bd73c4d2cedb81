/* profile.c - reads a profile of straight runs. */
#include "profile.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_COUNT = 20,  /* in digits: any 64-bit count */
    LONGEST_WINDOW = 11, /* in instructions: see count_windows */
};

static Run read_run(Source *source, const Description *description, Cursor cursor)
{
    size_t digits = strspn(cursor.at, "0123456789");
    if (digits == 0 || digits > LONGEST_COUNT || strchr(BLANKS, cursor.at[digits]) == NULL)
        source_fail(source, cursor, "expected a count, and then the names of instructions");
    Run run = {.count = strtod(cursor_take(&cursor, source->arena, digits), NULL)};
    while (*cursor.at != '\0') {
        Cursor place = cursor;
        const char *name = cursor_take_word(&cursor, source->arena);
        const Instruction *instruction = table_get(&description->by_name, name);
        if (instruction == NULL)
            source_error(source, place, "'%s' is not an instruction of this machine", name);
        else
            VEC_PUSH(source->arena, run.instructions, instruction);
    }
    return run;
}

/* The profiler of Gforth's examples lists a block as its windows: every pair in it, then every three, and so
 * on. Counting each as a run would favour the middle of long blocks, so the block is put together again. */

/* If the rows start with all the windows of `block`, returns how many those are, and otherwise 0. */
static size_t count_windows(const Run *rows, const Run *end, const Run *block)
{
    const Run *row = rows;
    for (uint32_t width = 2; width <= LONGEST_WINDOW; width++) {
        for (uint32_t at = 0; at + width <= block->instructions.count; at++, row++) {
            if (row == end || row->count != block->count || row->instructions.count != width ||
                memcmp(row->instructions.items, block->instructions.items + at,
                       width * sizeof(const Instruction *)) != 0)
                return 0;
        }
    }
    return (size_t)(row - rows);
}

/* The block that the threes from `row` on would be windows of. */
static Run block_of_threes(Arena *arena, const Run *row, const Run *end)
{
    Run block = {.count = row->count};
    VEC_PUSH(arena, block.instructions, row->instructions.items[0]);
    VEC_PUSH(arena, block.instructions, row->instructions.items[1]);
    for (; row != end && row->instructions.count == 3; row++)
        VEC_PUSH(arena, block.instructions, row->instructions.items[2]);
    return block;
}

/* Puts each such block in place of its first window, and empties the others. */
static void join_windows(Arena *arena, Run *rows, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (rows[i - 1].instructions.count != 2 || rows[i].instructions.count != 3)
            continue;
        Run block = block_of_threes(arena, &rows[i], rows + count);
        size_t pairs = block.instructions.count - 1;
        size_t windows = pairs > i ? 0 : count_windows(&rows[i - pairs], rows + count, &block);
        for (size_t window = 0; window < windows; window++)
            rows[i - pairs + window] = window == 0 ? block : (Run){0};
    }
}

static Run in_simple_instructions(Arena *arena, const Run *run)
{
    Run simple = {.count = run->count};
    VEC_EACH (const Instruction *const, instruction, run->instructions) {
        if (!is_super(*instruction))
            VEC_PUSH(arena, simple.instructions, *instruction);
        VEC_EACH (const Instruction *const, component, (*instruction)->components)
            VEC_PUSH(arena, simple.instructions, *component);
    }
    return simple;
}

Profile profile_read(Task *task, const Description *description, const char *path)
{
    Source source;
    source_read(&source, task, path);
    VEC(Run) rows = {0};
    VEC_EACH (const Line, line, source.lines) {
        Cursor cursor = cursor_at(line);
        if (*cursor.at != '\0' && *cursor.at != '\\')
            VEC_PUSH(source.arena, rows, read_run(&source, description, cursor));
    }
    if (source.error_count > 0)
        source_give_up(&source);
    join_windows(source.arena, rows.items, rows.count);

    Profile profile = {.path = path};
    VEC_EACH (const Run, row, rows) {
        if (row->count > 0) {
            VEC_PUSH(source.arena, profile.runs, in_simple_instructions(source.arena, row));
            profile.total += row->count * VEC_LAST(profile.runs).instructions.count;
        }
    }
    if (profile.total == 0)
        task_refuse(task, "%s: error: the profile counts no instruction", path);
    return profile;
}
