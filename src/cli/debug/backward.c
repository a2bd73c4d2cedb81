/* backward.c - the commands that go back. Each finds a time, by the stepper's record of when each instruction
 * was last run, and then replays what lies between in search of a breakpoint or watchpoint. */
#include "cli/debug/debugger.h"

enum { WINDOW_GROWTH = 16 };

/* Searching */

/* Runs on to `end`, and gives the last time before it at which a point is met; or NEVER. */
static uint64_t last_meeting(Points *points, uint64_t end)
{
    Timeline *timeline = points->timeline;
    uint64_t found = NEVER;
    while (timeline_run(timeline, points_goal(points, end, 0, 0)) == RUN_MARKED) {
        uint64_t time = timeline->now->time;
        bool breaks = points_break_here(points, false);
        if (points_step(points, false) == RUN_MARKED || breaks)
            found = time;
    }
    return found;
}

/* Leaves the run just before the instruction, with the points that it meets noted. */
static Stop stop_at_meeting(Points *points, uint64_t time)
{
    timeline_seek(points->timeline, time);
    points_catch_up(points);
    points->problem[0] = '\0';
    points_step(points, false);
    timeline_seek(points->timeline, time);
    points_break_here(points, false);
    return STOP_POINT;
}

/* Goes back to the last meeting with a point, or else to `floor`. The last chance of one is most often it, so
 * the stretch that is replayed starts as that one instruction, and then grows. */
static Stop retreat(Points *points, uint64_t floor)
{
    Timeline *timeline = points->timeline;
    floor = floor > timeline_start(timeline) ? floor : timeline_start(timeline);
    points_catch_up(points);
    uint64_t end = points_last_chance(points);
    for (uint64_t window = 1; end > floor; window *= WINDOW_GROWTH) {
        uint64_t start = end - floor > window ? end - window : floor;
        timeline_seek(timeline, start);
        points_catch_up(points);
        uint64_t earlier_end = points_last_chance(points);
        timeline_seek(timeline, start);
        uint64_t found = last_meeting(points, end);
        if (timeline->recorder.host.gives_up) {
            timeline_seek(timeline, end);
            return STOP_INTERRUPTED;
        }
        if (found != NEVER)
            return stop_at_meeting(points, found);
        end = earlier_end;
    }
    timeline_seek(timeline, floor);
    return STOP_DONE;
}

/* The instruction that trapped or ended the program has done nothing that there is to see. */
static void leave_end(Timeline *timeline)
{
    if (timeline->now->has_ended && timeline->now->time > timeline_start(timeline))
        timeline_seek(timeline, timeline->now->time - 1);
}

/* Steps */

/* To just before the instruction that ended at this time. */
static Stop back_to(Debugger *debugger, uint64_t time_after)
{
    bool is_remembered = time_after > timeline_start(&debugger->timeline);
    Stop stop = retreat(&debugger->points, is_remembered ? time_after - 1 : 0);
    return stop == STOP_DONE && !is_remembered ? STOP_HISTORY_START : stop;
}

/* To just before the call that the frame at `depth` is waiting for. */
static Stop back_to_call(Debugger *debugger, uint32_t depth)
{
    const Timeline *timeline = &debugger->timeline;
    return timeline->now->depth > depth
               ? back_to(debugger, ose_stepper_frame(timeline->stepper, depth + 1).called_at)
               : STOP_DONE;
}

static Stop back_to_line_start(Debugger *debugger, bool passes_library)
{
    const Timeline *timeline = &debugger->timeline;
    const OseMap *map = timeline->map;
    uint64_t latest = 0;
    for (uint32_t address = 0; address < map->instruction_count; address++) {
        const OseInstruction *instruction = &map->instructions[address];
        uint64_t time = instruction->starts_line ? ose_stepper_last_run(timeline->stepper, address) : 0;
        if (time > latest && !(passes_library && is_library_source(map, instruction->source)))
            latest = time;
    }
    return back_to(debugger, latest);
}

static Stop back_into(Debugger *debugger)
{
    return back_to_line_start(debugger,
                              !is_library_source(debugger->timeline.map, instruction_now(debugger)->source));
}

/* The innermost frame that was already there at a time. */
static uint32_t depth_since(const Timeline *timeline, uint64_t called_at)
{
    uint32_t depth = timeline->now->depth;
    while (ose_stepper_frame(timeline->stepper, depth).called_at > called_at)
        depth--;
    return depth;
}

static Stop back_over(Debugger *debugger)
{
    const Timeline *timeline = &debugger->timeline;
    uint64_t called_at = selected_frame(debugger).called_at;
    Stop stop = timeline->now->depth > debugger->selected ? STOP_DONE : back_to_line_start(debugger, false);
    while (stop == STOP_DONE) {
        /* Once it has left the frame, any call that the caller made earlier is passed over too. */
        uint32_t depth = depth_since(timeline, called_at);
        if (ose_stepper_frame(timeline->stepper, depth).called_at < called_at)
            depth = depth < debugger->selected ? depth : debugger->selected - 1;
        if (depth == timeline->now->depth && instruction_now(debugger)->starts_line)
            break;
        stop = depth < timeline->now->depth ? back_to_call(debugger, depth)
                                            : back_to_line_start(debugger, false);
    }
    return stop;
}

static Stop back_instruction(Debugger *debugger)
{
    return back_to(debugger, debugger->timeline.now->time);
}

static Stop back_over_instruction(Debugger *debugger)
{
    uint32_t depth = debugger->timeline.now->depth;
    Stop stop = back_instruction(debugger);
    return stop == STOP_DONE ? back_to_call(debugger, depth) : stop;
}

static Stop back_to_point(Debugger *debugger)
{
    return back_to(debugger, 0);
}

static Stop back_out(Debugger *debugger)
{
    return back_to_call(debugger, debugger->selected - 1);
}

static bool repeat_step(Debugger *debugger, const char *text, Stop (*step)(Debugger *),
                        bool shows_instruction)
{
    uint32_t count;
    if (!read_count(text, &count))
        return false;
    Outset outset = outset_of(debugger);
    outset.shows_instruction = shows_instruction;
    outset.is_backward = true;
    if (has_exited(debugger))
        debugger->selected = debugger->timeline.now->depth;
    leave_end(&debugger->timeline);
    debugger->is_fresh = false;
    Stop stop = STOP_DONE;
    for (; count > 0 && stop == STOP_DONE; count--) {
        stop = debugger->timeline.recorder.host.gives_up ? STOP_INTERRUPTED : step(debugger);
        debugger->selected = debugger->timeline.now->depth;
    }
    report_stop(debugger, stop, outset);
    return true;
}

bool do_reverse_continue(Debugger *debugger, const char *text)
{
    return repeat_step(debugger, text, back_to_point, false);
}

bool do_reverse_step(Debugger *debugger, const char *text)
{
    return repeat_step(debugger, text, back_into, false);
}

bool do_reverse_next(Debugger *debugger, const char *text)
{
    return repeat_step(debugger, text, back_over, false);
}

bool do_reverse_stepi(Debugger *debugger, const char *text)
{
    return repeat_step(debugger, text, back_instruction, true);
}

bool do_reverse_nexti(Debugger *debugger, const char *text)
{
    return repeat_step(debugger, text, back_over_instruction, true);
}

bool do_reverse_finish(Debugger *debugger, const char *text)
{
    (void)text;
    if (debugger->selected == 0)
        return complain("\"reverse-finish\" not meaningful in the outermost frame.");
    fputs("Run back to call of ", stdout);
    print_numbered_frame(debugger, debugger->selected);
    return repeat_step(debugger, "", back_out, false);
}

/* Questions */

/* The element that the next instruction, or the one that trapped, uses. */
static bool implied_element(const Debugger *debugger, OsePointer *element)
{
    OseSpan span;
    bool has_one = ose_stepper_next_use(debugger->timeline.stepper, &span) != OSE_USE_NONE &&
                   ose_stepper_target(debugger->timeline.stepper, span.start).kind > OSE_TARGET_UNMADE;
    *element = span.start;
    return has_one ||
           complain("The instruction here uses no array, so an expression must follow the command.");
}

static Expression *question_of(const Debugger *debugger, const char *text)
{
    if (*text != '\0')
        return read_expression(debugger, text, strlen(text));
    OsePointer element;
    if (!implied_element(debugger, &element))
        return NULL;
    Value value;
    read_element(&debugger->timeline, element, &value);
    return expression_parse(debugger->timeline.map, &(Values){&value, 1, 1}, "$", 1);
}

static void report_answer(Debugger *debugger, const char *deed, const Watch *watch)
{
    printf("%s at ", deed);
    print_place(&debugger->timeline, innermost_frame(&debugger->timeline).address);
    puts("; the run is now just before that.");
    if (watch != NULL)
        report_watch(debugger, watch, false);
    report_stop(debugger, STOP_DONE, FROM_ELSEWHERE);
}

static const char *whole_or_remembered(const Timeline *timeline)
{
    return timeline->recorder.forgotten > 0 ? "in the history that is left" : "so far";
}

static void find_write(Debugger *debugger, Points *question)
{
    Timeline *timeline = &debugger->timeline;
    const Watch *watch = &question->all.items->watch;
    uint64_t now = timeline->now->time;
    points_mark(question);
    Stop stop = retreat(question, watch->uses.needs_frame ? watch->frame.called_at : 0);
    if (stop == STOP_POINT) {
        report_answer(debugger, "Last written", watch);
        return;
    }
    timeline_seek(timeline, now);
    if (stop == STOP_INTERRUPTED)
        puts("\nThe search was interrupted.");
    else
        printf("Nothing has written it %s.\n", whole_or_remembered(timeline));
}

bool do_who_wrote(Debugger *debugger, const char *text)
{
    Expression *expression = question_of(debugger, text);
    if (expression == NULL)
        return false;
    Points question;
    points_open(&question, &debugger->timeline, false);
    LIST_ADD(question.all, (Point){0});
    Watch *watch = &question.all.items->watch;
    bool is_good = watch_start(watch, &debugger->timeline, debugger->selected, expression);
    watch->counts_any_write = true;
    if (is_good)
        find_write(debugger, &question);
    points_close(&question);
    return is_good;
}

static bool read_pointer(Debugger *debugger, const char *text, OsePointer *pointer)
{
    Value value;
    if (*text == '\0')
        return implied_element(debugger, pointer);
    if (!evaluate_text(debugger, text, &value))
        return false;
    bool is_pointer = value.absence == NULL && value.datum.bank == OSE_BANK_POINTER;
    *pointer = is_pointer ? value.datum.as.pointer : value.is_element ? value.place : (OsePointer){0};
    return ose_stepper_target(debugger->timeline.stepper, *pointer).kind > OSE_TARGET_UNMADE ||
           complain("Expected an array, an element, or a pointer to one.");
}

bool do_who_freed(Debugger *debugger, const char *text)
{
    Timeline *timeline = &debugger->timeline;
    uint64_t now = timeline->now->time;
    OsePointer pointer;
    if (!read_pointer(debugger, text, &pointer))
        return false;
    if (ose_stepper_target(timeline->stepper, pointer).kind != OSE_TARGET_FREED) {
        puts("That array has not been freed.");
    } else if (timeline_seek_free(timeline, pointer)) {
        report_answer(debugger, "Freed", NULL);
    } else {
        timeline_seek(timeline, now);
        puts("It was freed before the history that is left.");
    }
    return true;
}
