/* terminal.c - colours reports by their shape. */
#include "host/terminal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/progress.h"

const Palette no_colours = {"", "", "", "", "", "", ""};

static bool takes_codes(StandardStream stream)
{
    const char *kind = getenv("TERM");
    return platform_is_terminal(stream) && (kind == NULL || strcmp(kind, "dumb") != 0);
}

const Palette *terminal_palette(StandardStream stream)
{
    static const Palette colours = {"\33[1m",    "\33[2m",    "\33[1;31m", "\33[1;33m",
                                    "\33[1;32m", "\33[1;36m", "\33[0m"};
    const char *refusal = getenv("NO_COLOR");
    return (refusal == NULL || refusal[0] == '\0') && takes_codes(stream) ? &colours : &no_colours;
}

/* Reports. A line is "PLACE: SEVERITY: words", "  12 | source", "     |   ^", or anything else. */

static void print_heading(const Palette *palette, const char *line)
{
    const struct {
        const char *word, *style;
    } severities[] = {{": error:", palette->bad},
                      {": trap:", palette->bad},
                      {": warning:", palette->doubtful},
                      {": stopped:", palette->doubtful},
                      {": note:", palette->note}};
    for (const char *at = strchr(line, ':'); at != NULL; at = strchr(at + 1, ':')) {
        for (size_t i = 0; i < sizeof severities / sizeof *severities; i++) {
            size_t length = strlen(severities[i].word);
            if (strncmp(at, severities[i].word, length) == 0) {
                fprintf(stderr, "%s%.*s%s%s%s%s\n", palette->strong, (int)(at + 1 - line), line,
                        severities[i].style, severities[i].word + 1, palette->plain, at + length);
                return;
            }
        }
    }
    fprintf(stderr, "%s\n", line);
}

static void print_line(const Palette *palette, const char *line)
{
    size_t margin = strspn(line, " 0123456789");
    if (line[margin] != '|') {
        print_heading(palette, line);
        return;
    }
    bool is_caret = strspn(line, " ") == margin;
    fprintf(stderr, "%s%.*s%s%s%s%s\n", palette->faint, (int)margin + 1, line, palette->plain,
            is_caret ? palette->good : "", line + margin + 1, is_caret ? palette->plain : "");
}

void terminal_report(const char *format, ...)
{
    char report[sizeof(OseError) + PATH_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(report, sizeof report, format, arguments);
    va_end(arguments);

    progress_hide();
    const Palette *palette = terminal_palette(STANDARD_ERROR);
    for (char *line = report, *end; line != NULL; line = end == NULL ? NULL : end + 1) {
        end = strchr(line, '\n');
        if (end != NULL)
            *end = '\0';
        print_line(palette, line);
    }
    progress_unhide();
}
