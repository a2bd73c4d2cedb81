/* source.h - the lines of a .vmg file, a cursor over them, and messages that point at them. */
#ifndef OSEGEN_SOURCE_H
#define OSEGEN_SOURCE_H

#include "base/task.h"

#define BLANKS " \t"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

typedef struct {
    const char *text; /* without its line end */
    const char *file; /* this and `number` follow the input's #line directives */
    unsigned long number;
} Line;

typedef struct {
    const Line *line;
    const char *at;
} Cursor;

typedef struct {
    Task *task;
    Arena *arena;
    VEC(Line) lines; /* all but the #line directives */
    unsigned error_count;
} Source;

void source_read(Source *source, Task *task, const char *path);

/* These print "FILE:LINE:COLUMN: KIND: ...", the line and a caret to standard error. */
void source_warning(Cursor place, const char *format, ...) PRINTF_LIKE(2);
void source_note(Cursor place, const char *format, ...) PRINTF_LIKE(2);
void source_error(Source *source, Cursor place, const char *format, ...) PRINTF_LIKE(3);
/* An error after which the rest of the file cannot be understood. */
_Noreturn void source_fail(Source *source, Cursor place, const char *format, ...) PRINTF_LIKE(3);
/* Ends the task with an empty message: the errors have been printed. */
_Noreturn void source_give_up(Source *source);

/* A cursor at the first character of `line` that is not blank. */
Cursor cursor_at(const Line *line);
void cursor_skip_blanks(Cursor *cursor);
/* These three pass what they take and the blanks after it. The strings may be empty. */
bool cursor_accept(Cursor *cursor, const char *text);
const char *cursor_take(Cursor *cursor, Arena *arena, size_t length);
const char *cursor_take_word(Cursor *cursor, Arena *arena);

bool is_identifier(const char *text);

#endif
