/* progress.c - keeps a line of progress up to date from a timer.
 *
 * It is drawn in a signal handler, so without stdio; and with blanks, so that it needs no codes. */
#include "host/progress.h"

#include <stdio.h>
#include <string.h>

#include "host/platform.h"

enum { FIRST_DELAY = 1000000, PERIOD = 100000, LINE_WIDTH = 78, SHOWN_NAME = 36 };

static struct {
    bool is_on;
    volatile sig_atomic_t is_held; /* the main thread is using the line */
    int64_t started_at, due_at;
    char title[LINE_WIDTH / 2 + SHOWN_NAME];
    char count[LINE_WIDTH / 3];
    size_t width; /* of what is on the screen */
} progress;

typedef struct {
    uint8_t bytes[3 * LINE_WIDTH];
    size_t size;
} Line;

static void add_text(Line *line, const char *text)
{
    for (; *text != '\0'; text++)
        line->bytes[line->size++] = *text >= ' ' && *text <= '~' ? (uint8_t)*text : '?';
}

static void add_number(Line *line, unsigned number)
{
    unsigned power = 1;
    while (number / power >= 10)
        power *= 10;
    for (; power > 0; power /= 10)
        line->bytes[line->size++] = (uint8_t)('0' + number / power % 10);
}

/* Covers the last line, and leaves the cursor at its start. */
static void show(Line *line)
{
    size_t width = line->size;
    while (line->size < progress.width)
        line->bytes[line->size++] = ' ';
    line->bytes[line->size++] = '\r';
    if (line->size > 1)
        platform_write_error((OseBytes){line->bytes, line->size});
    progress.width = width;
}

static void draw_if_due(void)
{
    int64_t now = platform_microseconds();
    if (now < progress.due_at)
        return;
    progress.due_at = now + PERIOD / 2;
    unsigned tenths = (unsigned)((now - progress.started_at) / 100000);
    Line line = {.size = 0};
    add_text(&line, progress.title);
    add_text(&line, progress.count);
    add_number(&line, tenths / 10);
    add_text(&line, ".");
    add_number(&line, tenths % 10);
    add_text(&line, " s");
    show(&line);
}

static void on_tick(void)
{
    if (!progress.is_held)
        draw_if_due();
}

void progress_begin(const char *verb, const char *path)
{
    static const SignalHandlers handlers = {.on_tick = on_tick};
    progress_end();
    progress.is_on = platform_is_terminal(STANDARD_ERROR);
    if (!progress.is_on)
        return;
    size_t length = strlen(path), cut = length > SHOWN_NAME ? length - SHOWN_NAME : 0;
    snprintf(progress.title, sizeof progress.title, "%s %s%s: ", verb, cut > 0 ? "..." : "", path + cut);
    progress.count[0] = '\0';
    progress.started_at = platform_microseconds();
    progress.due_at = progress.started_at + FIRST_DELAY;
    platform_catch_signals(&handlers);
    platform_set_ticks(FIRST_DELAY, PERIOD);
}

/* This draws too, for the work that holds signals off. */
void progress_count(const char *unit, unsigned done, unsigned total)
{
    if (!progress.is_on)
        return;
    progress.is_held = true;
    if (total == 0)
        snprintf(progress.count, sizeof progress.count, "%u %s, ", done, unit);
    else
        snprintf(progress.count, sizeof progress.count, "%s %u of %u, ", unit, done, total);
    draw_if_due();
    progress.is_held = false;
}

void progress_end(void)
{
    if (progress.is_on)
        platform_release_signals();
    progress.is_on = false;
    show(&(Line){.size = 0});
}

void progress_hide(void)
{
    progress.is_held = true;
    show(&(Line){.size = 0});
}

void progress_unhide(void)
{
    progress.is_held = false;
}
