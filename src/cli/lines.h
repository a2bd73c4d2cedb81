/* lines.h - standard input for the repl and the debugger: the user's lines, and the guest's bytes. */
#ifndef OSE_CLI_LINES_H
#define OSE_CLI_LINES_H

#include "osecpu.h"

typedef enum { LINE_READ, LINE_INTERRUPTED, LINE_NONE_LEFT } LineResult;

/* Returns whether someone is typing, and so gets prompts. */
bool lines_open(void);
void lines_close(void);

/* Gives a line with its newline, or a part of one. It is valid until more input is taken. */
LineResult line_read(const char *prompt, OseBytes *line);

/* Takes one byte, and leaves the rest for lines. False at the end of input, or after a signal. */
bool lines_take_byte(uint8_t *byte);

#endif
