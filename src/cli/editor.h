/* editor.h - editing and history for lines typed at a terminal. editor_NAME.c supplies them. */
#ifndef OSE_CLI_EDITOR_H
#define OSE_CLI_EDITOR_H

#include "cli/lines.h"

/* False if there is no editor. It must be closed either way. */
bool editor_open(void);
void editor_close(void);

/* As line_read, but the line is always whole. */
LineResult editor_read(const char *prompt, OseBytes *line);

#endif
