/* debug.c - `osecpu debug`: read commands from a terminal or a script, until `quit` or the end. */
#include <ctype.h>

#include "cli/debug/debugger.h"
#include "cli/lines.h"

enum { MAX_LINE = 4096 };

static Debugger debugger;

static void interrupt(void)
{
    debugger.timeline.recorder.host.gives_up = true;
}

static void on_window_closed(void)
{
    debugger.timeline.recorder.window_is_gone = true;
    interrupt();
}

/* Gives a whole line, with no blanks at its ends. Of one that is too long, only its length is right. */
static LineResult read_command(char *line, size_t *length)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    OseBytes part;
    LineResult result;
    *length = 0;
    do {
        result = line_read(*length == 0 ? "(osecpu) " : "", &part);
        if (result != LINE_READ)
            break;
        if (*length + part.size < MAX_LINE)
            memcpy(line + *length, part.data, part.size);
        *length += part.size;
    } while (part.size > 0 && part.data[part.size - 1] != '\n');
    if (result == LINE_NONE_LEFT && *length > 0)
        result = LINE_READ;
    size_t end = *length < MAX_LINE ? *length : 0;
    while (end > 0 && isspace((unsigned char)line[end - 1]))
        end--;
    line[end] = '\0';
    const char *start = past_blanks(line + (strncmp(line, byte_order_mark, 3) == 0 ? 3 : 0));
    memmove(line, start, strlen(start) + 1);
    return result;
}

static void converse(void)
{
    Host *host = &debugger.timeline.recorder.host;
    char line[MAX_LINE], repeated[MAX_LINE] = "";
    while (!debugger.is_over && host_flush(host)) {
        size_t length;
        int64_t asked_at = platform_microseconds();
        LineResult result = read_command(line, &length);
        host->started_at += platform_microseconds() - asked_at; /* the guest's clock stands still */
        host->gives_up = false;
        debugger.is_over = result == LINE_NONE_LEFT || (result == LINE_INTERRUPTED && !debugger.is_typed);
        if (result != LINE_READ) {
            if (debugger.is_typed)
                puts(debugger.is_over ? "quit" : "\nQuit");
        } else if (length >= MAX_LINE) {
            complain("A command must be shorter than %d bytes.", MAX_LINE);
        } else if (line[0] == '\0' && repeated[0] != '\0') {
            perform_command(&debugger, repeated, true);
        } else if (line[0] != '\0' && line[0] != '#') {
            memcpy(repeated, line, sizeof line);
            if (!perform_command(&debugger, line, false))
                repeated[0] = '\0';
        }
    }
}

static void forget_session(void)
{
    do_undisplay(&debugger, "");
    points_close(&debugger.points);
    timeline_close(&debugger.timeline);
    free(debugger.displays.items);
    free(debugger.history.items);
    free(debugger.arguments.items);
    free(debugger.run_words);
    memset(&debugger, 0, sizeof debugger);
}

int debug_program(const Options *options, const OseProgram *program)
{
    static const SignalHandlers handlers = {.on_interrupt = interrupt};
    Timeline *timeline = &debugger.timeline;
    int status = timeline_open(timeline, options, program, on_window_closed);
    if (status != 0)
        return status;
    debugger.options = options;
    debugger.first_address = innermost_frame(timeline).address;
    points_open(&debugger.points, timeline, true);
    platform_catch_signals(&handlers);
    debugger.is_typed = lines_open();
    if (debugger.is_typed)
        puts("The program waits at its first line. 'continue' runs it, and 'help' lists the commands.");
    restart(&debugger, "");
    if (debugger.is_typed)
        report_stop(&debugger, timeline->now->has_ended ? STOP_END : STOP_DONE, FROM_ELSEWHERE);
    converse();
    lines_close();
    platform_release_signals();

    status = report_output(timeline->recorder.host.output_error);
    if (status == 0)
        status =
            first_failure(write_frame(options, ose_stepper_picture(timeline->stepper)), debugger.exit_status);
    forget_session();
    return status;
}
