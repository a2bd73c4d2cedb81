/* trap.c - the words of each trap. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "runtime/machine.h"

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
