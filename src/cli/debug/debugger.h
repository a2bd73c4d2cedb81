/* debugger.h - a debugging session, and its commands. Each takes the rest of its line, with no blank at
 * either end, and returns false if it has complained. */
#ifndef OSE_CLI_DEBUG_DEBUGGER_H
#define OSE_CLI_DEBUG_DEBUGGER_H

#include "cli/debug/points.h"
#include "cli/debug/print.h"

typedef struct {
    uint32_t number;
    Expression *expression;
    char format;
} Display;

typedef struct {
    const Options *options;
    Timeline timeline;
    Points points;
    uint32_t last_point; /* the number */
    bool is_typed;
    bool is_fresh; /* nothing has been run, so a breakpoint at the first line is still to come */
    uint32_t first_address;
    uint32_t selected; /* the depth of the frame that names are looked up in */

    char *run_words; /* the text of `arguments` and `input_path` */
    LIST(char *) arguments;
    const char *input_path;

    Values history;
    LIST(Display) displays;
    uint32_t last_display;
    uint32_t listed_source, listed_first, listed_next; /* the last is 0 until `list` after a stop */

    bool is_over;
    int exit_status;
} Debugger;

typedef bool CommandFunction(Debugger *debugger, const char *text);

static inline OseFrame selected_frame(const Debugger *debugger)
{
    return ose_stepper_frame(debugger->timeline.stepper, debugger->selected);
}

/* The one that the frame at `depth` is to run next, or is waiting in. */
static inline const OseInstruction *instruction_at(const Debugger *debugger, uint32_t depth)
{
    const Timeline *timeline = &debugger->timeline;
    return &timeline->map->instructions[ose_stepper_frame(timeline->stepper, depth).address];
}

static inline const OseInstruction *instruction_now(const Debugger *debugger)
{
    return instruction_at(debugger, debugger->timeline.now->depth);
}

static inline bool has_exited(const Debugger *debugger)
{
    return debugger->timeline.now->has_ended && debugger->timeline.now->trap == OSE_TRAP_NONE;
}

static inline Expression *read_expression(const Debugger *debugger, const char *text, size_t length)
{
    return expression_parse(debugger->timeline.map, &debugger->history, text, length);
}

/* An optional count that is the whole text. */
bool read_count(const char *text, uint32_t *count);

/* forward.c */
typedef enum { STOP_DONE, STOP_POINT, STOP_INTERRUPTED, STOP_END, STOP_HISTORY_START } Stop;

bool restart(Debugger *debugger, const char *text);
CommandFunction do_run, do_start, do_continue, do_step, do_next, do_stepi, do_nexti, do_finish, do_until,
    do_advance;

/* backward.c */
CommandFunction do_reverse_continue, do_reverse_step, do_reverse_next, do_reverse_stepi, do_reverse_nexti,
    do_reverse_finish, do_who_wrote, do_who_freed;

/* stops.c */

/* Where a command has started from, and how its end is to be shown. */
typedef struct {
    uint64_t called_at; /* of a frame that need not be named again; or NEVER */
    bool shows_instruction;
    bool is_backward;
} Outset;

/* For a stop whose frame is always named. */
#define FROM_ELSEWHERE ((Outset){.called_at = NEVER})

Outset outset_of(const Debugger *debugger);
void report_stop(Debugger *debugger, Stop stop, Outset outset);
void report_watch(const Debugger *debugger, const Watch *watch, bool is_backward);

/* breakpoints.c */

/* Relative to the selected frame. Complains unless it has an address. */
bool read_code_location(const Debugger *debugger, const char **text, Location *location);
Location current_location(const Debugger *debugger);
CommandFunction do_break, do_tbreak, do_watch, do_delete, do_clear, do_enable, do_disable, do_condition,
    do_ignore, do_info_breakpoints;

/* stack.c */
void print_numbered_frame(Debugger *debugger, uint32_t depth);
CommandFunction do_backtrace, do_frame, do_up, do_down, do_list, do_disassemble, do_info_functions;

/* data.c */
bool evaluate_text(Debugger *debugger, const char *text, Value *value);
void print_and_keep(Debugger *debugger, Value value, char format);
void print_displays(Debugger *debugger);
CommandFunction do_print, do_whatis, do_display, do_undisplay, do_info_locals, do_info_args,
    do_info_variables, do_info_registers, do_info_all_registers;

/* commands.c. Returns whether Enter repeats the line. */
bool perform_command(Debugger *debugger, const char *line, bool is_repeat);

#endif
