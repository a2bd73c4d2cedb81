/* lines.c - standard input, through the editor at a terminal, or else through a buffer of its own. */
#include "cli/lines.h"

#include <stdio.h>
#include <string.h>

#include "cli/editor.h"
#include "host/platform.h"

static bool is_terminal, is_editing;

static struct {
    uint8_t bytes[4096];
    size_t next, size;
} input;

static LineResult await_input(void)
{
    if (input.next < input.size)
        return LINE_READ;
    fflush(stdout);
    if (!platform_await_input())
        return LINE_INTERRUPTED;
    input.next = 0;
    input.size = platform_read_input(input.bytes, sizeof input.bytes);
    return input.size > 0 ? LINE_READ : LINE_NONE_LEFT;
}

bool lines_take_byte(uint8_t *byte)
{
    if (await_input() != LINE_READ)
        return false;
    *byte = input.bytes[input.next++];
    return true;
}

bool lines_open(void)
{
    is_terminal = platform_is_terminal(STANDARD_INPUT);
    is_editing = is_terminal && platform_is_terminal(STANDARD_OUTPUT) && editor_open();
    return is_terminal;
}

void lines_close(void)
{
    editor_close();
}

LineResult line_read(const char *prompt, OseBytes *line)
{
    if (is_editing)
        return editor_read(prompt, line);
    if (is_terminal)
        fputs(prompt, stderr);
    LineResult result = await_input();
    if (result != LINE_READ)
        return result;
    const uint8_t *start = input.bytes + input.next, *newline = memchr(start, '\n', input.size - input.next);
    *line = (OseBytes){start, newline != NULL ? (size_t)(newline + 1 - start) : input.size - input.next};
    input.next += line->size;
    return LINE_READ;
}
