/* stops.c - say why the run has stopped, and where. */
#include "cli/debug/debugger.h"

Outset outset_of(const Debugger *debugger)
{
    return (Outset){.called_at =
                        has_exited(debugger) ? NEVER : innermost_frame(&debugger->timeline).called_at};
}

static void report_value(const Timeline *timeline, const char *title, const Value *value)
{
    printf("%s value = ", title);
    print_value(timeline, value, (Style){.is_brief = true});
    putchar('\n');
}

/* As in gdb, old and new follow the direction of travel. */
void report_watch(const Debugger *debugger, const Watch *watch, bool is_backward)
{
    const OseSpan *span = watch->uses.elements.items;
    if (watch->is_fixed && span->count > 1)
        printf("Element %" PRId64 "\n", watch->element.index - span->start.index);
    report_value(&debugger->timeline, "Old", is_backward ? &watch->after : &watch->before);
    report_value(&debugger->timeline, "New", is_backward ? &watch->before : &watch->after);
}

static void report_watches(Debugger *debugger, bool is_backward)
{
    Points *points = &debugger->points;
    for (size_t i = 0; i < points->all.count; i++) {
        Point *point = &points->all.items[i];
        if (!is_watch(point))
            continue;
        if (point->is_met) {
            printf("\nWatchpoint %" PRIu32 ": %s\n\n", point->number, point->watch.expression->text);
            report_watch(debugger, &point->watch, is_backward);
            fputs("Changed at ", stdout);
            print_place(&debugger->timeline, points->writer);
            putchar('\n');
            if (!is_backward)
                watch_follow_array(&point->watch, &debugger->timeline);
        } else if (!is_backward && watch_is_over(&debugger->timeline, &point->watch)) {
            printf("\nWatchpoint %" PRIu32 " deleted because the program has left its function.\n",
                   point->number);
            points_remove(points, i--);
        }
    }
}

/* Starts the line that names the frame. */
static void report_breakpoints(Debugger *debugger)
{
    Points *points = &debugger->points;
    bool is_named = false;
    for (size_t i = 0; i < points->all.count; i++) {
        const Point *point = &points->all.items[i];
        if (is_watch(point) || !point->is_met)
            continue;
        if (!is_named)
            printf("\n%s %" PRIu32 ", ", point->is_temporary ? "Temporary breakpoint" : "Breakpoint",
                   point->number);
        is_named = true;
        if (point->is_temporary)
            points_remove(points, i--);
    }
    if (!is_named && instruction_now(debugger)->breaks)
        fputs("\nBreakpoint by debugBreakPoint(), ", stdout);
}

static void report_end(Debugger *debugger)
{
    const Timeline *timeline = &debugger->timeline;
    if (timeline->now->trap != OSE_TRAP_NONE) {
        OseError report;
        ose_stepper_report(timeline->stepper, &report);
        printf("\n%s\n\n", report.message);
    } else if (timeline->recorder.host.starved_of_keys) {
        puts("[The program was ended while waiting for a key that cannot come]");
    } else if (timeline->now->exit_status == 0) {
        puts("[The program exited normally]");
    } else {
        printf("[The program exited with code %" PRId32 "]\n", timeline->now->exit_status);
    }
}

static void report_cause(Debugger *debugger, Stop stop, bool is_backward)
{
    if (stop == STOP_END) {
        report_end(debugger);
    } else if (stop == STOP_INTERRUPTED) {
        puts("\nProgram interrupted.");
    } else if (stop == STOP_HISTORY_START) {
        puts("\nNo more reverse-execution history.");
    } else if (stop == STOP_POINT) {
        if (debugger->points.problem[0] != '\0')
            complain("%s", debugger->points.problem);
        report_watches(debugger, is_backward);
        report_breakpoints(debugger);
    }
}

void report_stop(Debugger *debugger, Stop stop, Outset outset)
{
    Timeline *timeline = &debugger->timeline;
    Points *points = &debugger->points;
    OseFrame frame = innermost_frame(timeline);
    print_fresh_line(timeline);
    report_cause(debugger, stop, outset.is_backward);
    for (size_t i = 0; i < points->all.count; i++)
        points->all.items[i].is_met = false;
    points->problem[0] = '\0';
    points_mark(points);
    debugger->selected = has_exited(debugger) ? 0 : timeline->now->depth;
    debugger->listed_next = 0;
    timeline->recorder.host.gives_up = false;
    recorder_show(&timeline->recorder, true);
    if (has_exited(debugger))
        return;
    if (stop != STOP_DONE || frame.called_at != outset.called_at)
        print_frame(timeline, timeline->now->depth);
    print_code_at(timeline, frame.address, outset.shows_instruction);
    print_displays(debugger);
}
