/* forward.c - the commands that start the program and run it on. */
#include <errno.h>

#include "cli/debug/debugger.h"
#include "host/platform.h"

/* Where to stop, besides at breakpoints and watchpoints. */
typedef struct {
    uint64_t time;
    uint32_t depth; /* on returning to a frame below this */
    uint8_t mask;
    bool stays; /* the present place counts too */
} Aim;

/* The deepest frame that a watch needs; or UINT32_MAX if one has lost its frame. */
static uint32_t depth_watched(const Debugger *debugger)
{
    const Timeline *timeline = &debugger->timeline;
    uint32_t depth = 0;
    for (size_t i = 0; i < debugger->points.all.count; i++) {
        const Watch *watch = &debugger->points.all.items[i].watch;
        if (watch_is_over(timeline, watch))
            return UINT32_MAX;
        if (watch->uses.needs_frame && watch->depth > depth && watch->frame.called_at <= timeline->now->time)
            depth = watch->depth;
    }
    return depth;
}

static Stop advance(Debugger *debugger, Aim aim)
{
    Timeline *timeline = &debugger->timeline;
    Points *points = &debugger->points;
    debugger->is_fresh = false;
    for (bool leaves = !aim.stays;; leaves = true) {
        RunEnd end = leaves ? points_step(points, true) : RUN_ARRIVED;
        if (end == RUN_MARKED) {
            points_break_here(points, true);
            return STOP_POINT;
        }
        uint32_t depth = depth_watched(debugger);
        if (end != RUN_INTERRUPTED)
            end = timeline_run(
                timeline, points_goal(points, aim.time, depth > aim.depth ? depth : aim.depth, aim.mask));
        if (timeline->now->has_ended || end == RUN_INTERRUPTED)
            return timeline->now->has_ended ? STOP_END : STOP_INTERRUPTED;
        if (points_break_here(points, true) || timeline->now->depth < depth)
            return STOP_POINT;
        if (end == RUN_ARRIVED || (points->marks[innermost_frame(timeline).address] & aim.mask) != 0)
            return STOP_DONE;
    }
}

static bool can_go_on(Debugger *debugger)
{
    if (has_exited(debugger))
        return complain("The program has exited. 'run' starts it again, and the reverse commands go back.");
    if (debugger->timeline.now->has_ended)
        return complain(
            "The program cannot go past its trap. 'run' starts it again, and the reverse commands go back.");
    points_catch_up(&debugger->points);
    return true;
}

/* Starting */

/* Ends the word, which may be in quotes, and moves past it. */
static char *take_word(char **text)
{
    char *word = *text + (**text == '"' || **text == '\'');
    char *end = word + strcspn(word, word > *text ? (char[]){**text, '\0'} : " \t");
    *text = end + (*end != '\0');
    *text += strspn(*text, " \t");
    *end = '\0';
    return word;
}

/* With no arguments among them, those of the command line hold. */
static void read_run_words(Debugger *debugger, const char *text)
{
    free(debugger->run_words);
    char *next = debugger->run_words = copy_of(text, strlen(text));
    debugger->arguments.count = 0;
    debugger->input_path = NULL;
    while (*next != '\0') {
        if (*next != '<') {
            LIST_ADD(debugger->arguments, take_word(&next));
            continue;
        }
        next += 1 + strspn(next + 1, " \t");
        debugger->input_path = take_word(&next);
    }
    Host *host = &debugger->timeline.recorder.host;
    bool has_own = debugger->arguments.count > 0;
    host->arguments = has_own ? debugger->arguments.items : debugger->options->arguments;
    host->argument_count = has_own ? (int)debugger->arguments.count : debugger->options->argument_count;
}

bool restart(Debugger *debugger, const char *text)
{
    if (strpbrk(text, ">|") != NULL)
        return complain("Only the program's input can be redirected.");
    if (*text != '\0')
        read_run_words(debugger, text);
    int input = debugger->is_typed ? INPUT_FROM_TERMINAL : INPUT_FROM_NOWHERE;
    if (debugger->input_path != NULL && (input = platform_open_to_read(debugger->input_path)) < 0)
        return complain("%s: cannot read: %s", debugger->input_path, strerror(errno));
    timeline_restart(&debugger->timeline, debugger->options, input);

    Points *points = &debugger->points;
    for (size_t i = 0; i < points->all.count; i++) {
        Point *point = &points->all.items[i];
        point->hits = 0;
        if (!watch_restart(&point->watch, &debugger->timeline)) {
            printf("Watchpoint %" PRIu32 " deleted because it belongs to the last run.\n", point->number);
            points_remove(points, i--);
        }
    }
    points_mark(points);
    debugger->is_fresh = true;
    return true;
}

bool do_start(Debugger *debugger, const char *text)
{
    if (!restart(debugger, text))
        return false;
    debugger->is_fresh = false;
    report_stop(debugger, debugger->timeline.now->has_ended ? STOP_END : STOP_DONE, FROM_ELSEWHERE);
    return true;
}

bool do_run(Debugger *debugger, const char *text)
{
    if (!restart(debugger, text))
        return false;
    points_catch_up(&debugger->points);
    report_stop(debugger, advance(debugger, (Aim){NEVER, .stays = true}), FROM_ELSEWHERE);
    return true;
}

/* Going on */

bool do_continue(Debugger *debugger, const char *text)
{
    uint32_t count;
    if (!read_count(text, &count) || !can_go_on(debugger))
        return false;
    uint32_t address = innermost_frame(&debugger->timeline).address;
    for (size_t i = 0; i < debugger->points.all.count && count > 1; i++) {
        Point *point = &debugger->points.all.items[i];
        for (size_t n = 0; n < point->addresses.count; n++)
            point->ignores = point->addresses.items[n] == address ? count - 1 : point->ignores;
    }
    Aim aim = {NEVER, .stays = debugger->is_fresh};
    report_stop(debugger, advance(debugger, aim), FROM_ELSEWHERE);
    return true;
}

static Stop return_to(Debugger *debugger, uint32_t depth)
{
    return debugger->timeline.now->depth > depth ? advance(debugger, (Aim){NEVER, .depth = depth + 1})
                                                 : STOP_DONE;
}

/* Goes to the start of another line, in the frame at `depth` or one that it returns to. With `enters` a
 * callee will do too, unless it is of the guest library. */
static Stop step_line(Debugger *debugger, uint32_t depth, bool enters)
{
    const Timeline *timeline = &debugger->timeline;
    const OseInstruction *from = instruction_at(debugger, depth);
    bool passes_over = timeline->now->depth > depth, has_returned = false;
    for (;;) {
        Stop stop = passes_over ? return_to(debugger, depth)
                                : advance(debugger, (Aim){NEVER, depth, .mask = MARK_LINE});
        if (stop != STOP_DONE)
            return stop;
        uint32_t reached = timeline->now->depth;
        const OseInstruction *here = instruction_now(debugger);
        passes_over = reached > depth && (!enters || (is_library_source(timeline->map, here->source) &&
                                                      !is_library_source(timeline->map, from->source)));
        has_returned |= reached < depth;
        bool is_other_line = here->line != from->line || here->source != from->source || here->line == 0;
        if (!passes_over && here->starts_line && (is_other_line || has_returned || reached > depth))
            return STOP_DONE;
        depth = reached < depth ? reached : depth;
    }
}

static Stop step_into(Debugger *debugger)
{
    return step_line(debugger, debugger->timeline.now->depth, true);
}

static Stop step_over(Debugger *debugger)
{
    return step_line(debugger, debugger->selected, false);
}

static Stop step_instruction(Debugger *debugger)
{
    return advance(debugger, (Aim){.time = debugger->timeline.now->time + 1});
}

static Stop step_over_instruction(Debugger *debugger)
{
    uint32_t depth = debugger->timeline.now->depth;
    Stop stop = step_instruction(debugger);
    return stop == STOP_DONE ? return_to(debugger, depth) : stop;
}

/* Like `next`, but it does not go round a loop again. */
static Stop step_onward(Debugger *debugger)
{
    OseFrame from = selected_frame(debugger);
    Stop stop;
    do
        stop = step_over(debugger);
    while (stop == STOP_DONE && innermost_frame(&debugger->timeline).called_at == from.called_at &&
           innermost_frame(&debugger->timeline).address <= from.address);
    return stop;
}

static bool repeat_step(Debugger *debugger, const char *text, Stop (*step)(Debugger *),
                        bool shows_instruction)
{
    uint32_t count;
    if (!read_count(text, &count) || !can_go_on(debugger))
        return false;
    Outset outset = outset_of(debugger);
    outset.shows_instruction = shows_instruction;
    Stop stop = STOP_DONE;
    for (; count > 0 && stop == STOP_DONE; count--) {
        stop = step(debugger);
        debugger->selected = debugger->timeline.now->depth;
    }
    report_stop(debugger, stop, outset);
    return true;
}

bool do_step(Debugger *debugger, const char *text)
{
    return repeat_step(debugger, text, step_into, false);
}

bool do_next(Debugger *debugger, const char *text)
{
    return repeat_step(debugger, text, step_over, false);
}

bool do_stepi(Debugger *debugger, const char *text)
{
    return repeat_step(debugger, text, step_instruction, true);
}

bool do_nexti(Debugger *debugger, const char *text)
{
    return repeat_step(debugger, text, step_over_instruction, true);
}

bool do_finish(Debugger *debugger, const char *text)
{
    enum { FIRST_RESULT = 0x30 };
    (void)text;
    if (!can_go_on(debugger))
        return false;
    if (debugger->selected == 0)
        return complain("\"finish\" not meaningful in the outermost frame.");
    Timeline *timeline = &debugger->timeline;
    const OseInstruction *entry = &timeline->map->instructions[selected_frame(debugger).entry];
    fputs("Run till exit from ", stdout);
    print_numbered_frame(debugger, debugger->selected);
    uint32_t depth = debugger->selected - 1;
    Stop stop = return_to(debugger, depth);
    report_stop(debugger, stop, FROM_ELSEWHERE);
    if (entry->gives && !timeline->now->has_ended && timeline->now->depth == depth) {
        OseBank bank = entry->result_bank;
        Value result;
        read_register(timeline, depth, bank, FIRST_RESULT + (bank == OSE_BANK_POINTER), &result);
        result.is_register = false;
        fputs("Value returned is ", stdout);
        print_and_keep(debugger, result, 0);
    }
    return true;
}

/* Both stop when the selected frame returns. With `enters`, the place may be reached in a call from it. */
static bool run_to(Debugger *debugger, const char *text, bool enters)
{
    Location location = {0};
    bool is_good = can_go_on(debugger) && read_code_location(debugger, &text, &location) &&
                   (*text == '\0' || complain("Junk at end of line specification: %s", text));
    for (size_t i = 0; is_good && i < location.addresses.count; i++)
        debugger->points.marks[location.addresses.items[i]] |= MARK_TARGET;
    free(location.addresses.items);
    if (!is_good)
        return false;
    Stop stop;
    do
        stop = advance(debugger, (Aim){NEVER, debugger->selected, .mask = MARK_TARGET});
    while (stop == STOP_DONE && !enters && debugger->timeline.now->depth > debugger->selected);
    report_stop(debugger, stop, FROM_ELSEWHERE);
    return true;
}

bool do_until(Debugger *debugger, const char *text)
{
    return *text == '\0' ? repeat_step(debugger, text, step_onward, false) : run_to(debugger, text, false);
}

bool do_advance(Debugger *debugger, const char *text)
{
    return run_to(debugger, text, true);
}
