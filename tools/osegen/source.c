/* source.c - the lines of a .vmg file, and messages about them. */
#include "source.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ERRORS = 20, LONGEST_QUOTED_LINE = 200 };

static void print_line_and_caret(Cursor place)
{
    const Line *line = place.line;
    if (strlen(line->text) > LONGEST_QUOTED_LINE)
        return;
    fprintf(stderr, "%5lu | ", line->number);
    for (const char *at = line->text; *at != '\0'; at++)
        fputc((unsigned char)*at < ' ' && *at != '\t' ? '?' : *at, stderr);
    fputs("\n      | ", stderr);
    for (const char *at = line->text; at < place.at; at++)
        fputc(*at == '\t' ? '\t' : ' ', stderr);
    fputs("^\n", stderr);
}

static void report(Cursor place, const char *kind, const char *format, va_list values)
{
    const Line *line = place.line;
    fprintf(stderr, "%s:%lu:%td: %s: ", line->file, line->number, place.at - line->text + 1, kind);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    print_line_and_caret(place);
}

#define REPORT(place, kind, format)                                                                          \
    do {                                                                                                     \
        va_list values;                                                                                      \
        va_start(values, format);                                                                            \
        report(place, kind, format, values);                                                                 \
        va_end(values);                                                                                      \
    } while (0)

void source_warning(Cursor place, const char *format, ...)
{
    REPORT(place, "warning", format);
}

void source_note(Cursor place, const char *format, ...)
{
    REPORT(place, "note", format);
}

void source_error(Source *source, Cursor place, const char *format, ...)
{
    REPORT(place, "error", format);
    if (++source->error_count == MOST_ERRORS)
        task_refuse(source->task, "%s: error: too many errors", place.line->file);
}

void source_fail(Source *source, Cursor place, const char *format, ...)
{
    REPORT(place, "error", format);
    source_give_up(source);
}

void source_give_up(Source *source)
{
    task_refuse(source->task, "%s", "");
}

Cursor cursor_at(const Line *line)
{
    Cursor cursor = {line, line->text};
    cursor_skip_blanks(&cursor);
    return cursor;
}

void cursor_skip_blanks(Cursor *cursor)
{
    cursor->at += strspn(cursor->at, BLANKS);
}

bool cursor_accept(Cursor *cursor, const char *text)
{
    if (strncmp(cursor->at, text, strlen(text)) != 0)
        return false;
    cursor->at += strlen(text);
    cursor_skip_blanks(cursor);
    return true;
}

const char *cursor_take(Cursor *cursor, Arena *arena, size_t length)
{
    const char *text = arena_string(arena, cursor->at, length);
    cursor->at += length;
    cursor_skip_blanks(cursor);
    return text;
}

const char *cursor_take_word(Cursor *cursor, Arena *arena)
{
    return cursor_take(cursor, arena, strcspn(cursor->at, BLANKS));
}

bool is_identifier(const char *text)
{
    return text[0] != '\0' && !isdigit((unsigned char)text[0]) && text[strspn(text, NAME_CHARACTERS)] == '\0';
}

/* Returns the file as one string, whose lines end in LF whether they did in CR, LF or both. */
static char *read_text(Source *source, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL)
        task_refuse(source->task, "%s: error: cannot read: %s", path, strerror(errno));
    VEC(char) text = {0};
    int byte;
    for (int previous = EOF; (byte = getc(file)) != EOF && byte != '\0'; previous = byte)
        if (byte != '\n' || previous != '\r')
            VEC_PUSH(source->arena, text, byte == '\r' ? '\n' : (char)byte);
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause != 0)
        task_refuse(source->task, "%s: error: cannot read: %s", path, strerror(cause));
    if (byte == '\0')
        task_refuse(source->task, "%s: error: holds a NUL byte, so it is not ASCII or UTF-8 text", path);
    VEC_PUSH(source->arena, text, '\0');
    return text.items;
}

/* If `line` is a #line directive, gives *next the position that it names. */
static bool follow_directive(Source *source, const Line *line, Line *next)
{
    Cursor cursor = {line, line->text};
    if (!cursor_accept(&cursor, "#line") || !isdigit((unsigned char)*cursor.at))
        return false;
    char *end;
    next->number = strtoul(cursor.at, &end, 10);
    if (next->number > INT32_MAX)
        source_fail(source, cursor, "this line number is too large for C");
    cursor.at = end;
    cursor_skip_blanks(&cursor);
    if (*cursor.at == '\0')
        return true;
    const char *closing = strrchr(cursor.at, '"');
    if (*cursor.at != '"' || closing == cursor.at)
        source_fail(source, cursor, "expected a file name in double quotes");
    next->file = arena_string(source->arena, cursor.at + 1, (size_t)(closing - cursor.at - 1));
    return true;
}

static void check_dialect(Source *source, const Line *line)
{
    static const char marker[] = "vmgen-version";
    Cursor cursor = {line, strstr(line->text, marker)};
    if (cursor.at == NULL)
        return;
    cursor_accept(&cursor, marker);
    Cursor place = cursor;
    const char *dialect = cursor_take_word(&cursor, source->arena);
    if (strcmp(dialect, "0.6.2") != 0)
        source_fail(source, place, "the dialect '%s' is not supported; only 0.6.2 is", dialect);
}

void source_read(Source *source, Task *task, const char *path)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    *source = (Source){.task = task, .arena = &task->scratch};
    char *text = read_text(source, path);
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);

    Line next = {.file = path, .number = 1};
    while (*text != '\0') {
        Line line = {text, next.file, next.number++};
        text += strcspn(text, "\n");
        if (*text == '\n')
            *text++ = '\0';
        check_dialect(source, &line);
        if (!follow_directive(source, &line, &next))
            VEC_PUSH(source->arena, source->lines, line);
    }
}
