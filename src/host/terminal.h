/* terminal.h - colour, and the reports that the command prints in it. */
#ifndef OSE_HOST_TERMINAL_H
#define OSE_HOST_TERMINAL_H

#include "host/platform.h"

/* The codes that start each style, and the one that ends them all. Without colour they are empty. */
typedef struct {
    const char *strong, *faint, *bad, *doubtful, *good, *note, *plain;
} Palette;

extern const Palette no_colours;

/* Colour needs a terminal that is not dumb, and NO_COLOR unset or empty. */
const Palette *terminal_palette(StandardStream stream);

/* Prints a report of one line or more on standard error, and a newline. */
void terminal_report(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
