/* trap.c - the words of each trap, and the report that places it in the source. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "runtime/machine.h"

enum { QUOTED_BYTES = 400 };

static const char *const kind_names[] = {
    [OSE_TRAP_BAD_WIDTH] = "bad-width",           [OSE_TRAP_RANGE_OVERFLOW] = "range-overflow",
    [OSE_TRAP_BAD_SHIFT] = "bad-shift",           [OSE_TRAP_DIVISION_BY_ZERO] = "division-by-zero",
    [OSE_TRAP_TYPE_MISMATCH] = "type-mismatch",   [OSE_TRAP_OUT_OF_BOUNDS] = "out-of-bounds",
    [OSE_TRAP_BAD_ACCESS] = "bad-access",         [OSE_TRAP_API_ERROR] = "api-error",
    [OSE_TRAP_STACK_OVERFLOW] = "stack-overflow", [OSE_TRAP_STACK_MISMATCH] = "stack-mismatch",
    [OSE_TRAP_BAD_ALLOC] = "bad-alloc",           [OSE_TRAP_BAD_FREE] = "bad-free",
    [OSE_TRAP_DEAD_POINTER] = "dead-pointer",     [OSE_TRAP_UNINITIALISED] = "uninitialised"};

const char *tag_name(unsigned tag)
{
    switch (tag) {
    case TAG_INVALID: return "nothing";
    case TAG_CODE: return "code";
    case TAG_API: return "the API";
    default: return type_table[tag].name;
    }
}

bool machine_trap(Machine *machine, OseTrapKind kind, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(machine->trap.detail, sizeof machine->trap.detail, format, values);
    va_end(values);
    machine->trap.kind = kind;
    return false;
}

static bool trap_width(Machine *machine, char bank, unsigned reg, int64_t width, int64_t needed)
{
    if (width == 0)
        return machine_trap(machine, OSE_TRAP_UNINITIALISED, "%c%02X is read but holds no value", bank, reg);
    return machine_trap(machine, OSE_TRAP_BAD_WIDTH, "%c%02X has width %d but is read at width %d", bank, reg,
                        (int)width, (int)needed);
}

static bool trap_float_range(Machine *machine, int64_t pattern)
{
    double value;
    memcpy(&value, &pattern, sizeof value);
    if (isnan(value)) /* printf would show its sign, which differs between hosts */
        return machine_trap(machine, OSE_TRAP_RANGE_OVERFLOW, "NaN is not an integer");
    return machine_trap(machine, OSE_TRAP_RANGE_OVERFLOW, "%.15g does not fit in 32 bits", value);
}

static bool trap_range(Machine *machine, int64_t value, const char *room, int64_t min, int64_t max)
{
    return machine_trap(machine, OSE_TRAP_RANGE_OVERFLOW,
                        "%" PRId64 " does not fit in %s (%" PRId64 " to %" PRId64 ")", value, room, min, max);
}

bool machine_fault(Machine *machine, Fault fault, const Instr *step, int64_t x, int64_t y)
{
    char room[24];
    switch (fault) {
    case FAULT_WIDTH_A: return trap_width(machine, 'R', step->a, x, y);
    case FAULT_WIDTH_B: return trap_width(machine, 'R', step->b, x, y);
    case FAULT_FLOAT_WIDTH_A: return trap_width(machine, 'F', step->a, x, y);
    case FAULT_FLOAT_WIDTH_B: return trap_width(machine, 'F', step->b, x, y);
    case FAULT_RANGE:
        snprintf(room, sizeof room, "%d bit%s", (int)y, y == 1 ? "" : "s");
        return trap_range(machine, x, room, -(int64_t)BIT(y - 1), (int64_t)BIT(y - 1) - 1);
    case FAULT_FLOAT_RANGE: return trap_float_range(machine, x);
    case FAULT_STORE_RANGE:
        return trap_range(machine, x, type_table[y].name, type_table[y].min, type_table[y].max);
    case FAULT_DISTANCE:
        return machine_trap(machine, OSE_TRAP_BAD_WIDTH,
                            "%" PRId64 " and %" PRId64 " are too far apart to compare at width %d", x, y,
                            step->bit);
    case FAULT_SHIFT:
        return machine_trap(machine, OSE_TRAP_BAD_SHIFT, "count %" PRId64 " is outside %d to %d", x,
                            step->op == OP_SBX, step->op == OP_SBX ? step->bit : FULL_WIDTH - 1);
    case FAULT_ZERO_DIVISOR:
        return machine_trap(machine, OSE_TRAP_DIVISION_BY_ZERO, "%" PRId64 " is divided by 0", x);
    case FAULT_POINTER_TYPE:
        return machine_trap(machine, OSE_TRAP_TYPE_MISMATCH, "a pointer to %s is used as a pointer to %s",
                            tag_name((unsigned)x), tag_name((unsigned)y));
    case FAULT_UNRELATED:
        return machine_trap(machine, OSE_TRAP_TYPE_MISMATCH, "the two pointers are not to the same array");
    case FAULT_FOREIGN_CODE:
        return machine_trap(machine, OSE_TRAP_TYPE_MISMATCH,
                            "a jump through a pointer to another module's code");
    default:
        return machine_trap(machine, OSE_TRAP_STACK_OVERFLOW, "calls nest more than %" PRIu32 " deep",
                            machine->max_frames);
    }
}

void trap_add_call(Trap *trap, uint32_t label, uint32_t line)
{
    if (trap->call_count < REPORTED_CALLS)
        trap->calls[trap->call_count] = (TrapCall){label, line};
    trap->call_count++;
}

/* Adds to the message as much as fits. */
static void say(OseError *error, const char *format, ...) PRINTF_LIKE(2);
static void say(OseError *error, const char *format, ...)
{
    size_t used = strlen(error->message);
    va_list values;
    va_start(values, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, values);
    va_end(values);
}

typedef struct {
    const Source *source; /* NULL for a program file */
    const char *file;
    uint32_t line;
} Place;

static Place place_of(const Module *module, uint32_t line_record)
{
    const Source *best = NULL;
    VEC_EACH (const Source, source, module->sources)
        if (source->line_base < line_record && (best == NULL || source->line_base > best->line_base))
            best = source;
    return best == NULL ? (Place){NULL, module->name, line_record}
                        : (Place){best, best->name, line_record - best->line_base};
}

static void say_place(OseError *error, Place place)
{
    say(error, "%s", place.file);
    if (place.line != 0)
        say(error, ":%" PRIu32, place.line);
}

/* Control characters become blanks, so that a stranger's source cannot drive the terminal. */
static void say_source_line(OseError *error, Place place)
{
    const char *text = place.source->text;
    const char *end = text + place.source->size;
    for (uint32_t line = 1; line < place.line && text < end; text++)
        line += *text == '\n';
    if (text == end)
        return;
    say(error, "\n%5" PRIu32 " | ", place.line);
    for (int count = 0; text < end && *text != '\n' && *text != '\r' && count < QUOTED_BYTES; text++, count++)
        say(error, "%c", (unsigned char)*text < ' ' && *text != '\t' ? ' ' : *text);
}

static void say_function(OseError *error, const Module *module, uint32_t label)
{
    if (label == NO_INDEX) {
        say(error, "a function");
        return;
    }
    const char *name = module_label_name(module, label);
    if (name != NULL)
        say(error, "%s", name);
    else
        say(error, "the function at label %" PRIu32, module->labels.items[label].number);
}

static void say_calls(OseError *error, const Module *module, const Trap *trap)
{
    for (uint32_t i = 0; i < trap->call_count && i < REPORTED_CALLS; i++) {
        say(error, "\n  in ");
        say_function(error, module, trap->calls[i].label);
        if (trap->calls[i].line != 0) {
            say(error, ", called from ");
            say_place(error, place_of(module, trap->calls[i].line));
        }
    }
    if (trap->call_count > REPORTED_CALLS)
        say(error, "\n  and %" PRIu32 " more", trap->call_count - REPORTED_CALLS);
}

void trap_report(Machine *machine, OseError *error)
{
    const Module *module = machine->flow->module;
    const Trap *trap = &machine->trap;
    Place place = place_of(module, trap->line);
    frames_add_calls(machine);

    *error = (OseError){.status = OSE_TRAPPED, .trap = trap->kind, .line = place.line};
    say_place(error, place);
    say(error, ": trap: %s: %s", kind_names[trap->kind], trap->detail);
    if (place.source != NULL)
        say_source_line(error, place);
    say_calls(error, module, trap);
}
