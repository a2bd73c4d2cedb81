/* editor_none.c - the line editor of a build without libedit, which never opens. */
#include "cli/editor.h"

bool editor_open(void)
{
    return false;
}

void editor_close(void)
{
}

LineResult editor_read(const char *prompt, OseBytes *line)
{
    (void)prompt;
    (void)line;
    return LINE_NONE_LEFT;
}
