/* api_arguments.c - the checks on the arguments of API calls. */
#include "runtime/api_calls.h"

bool api_check_short(Machine *machine, unsigned n, int32_t value)
{
    if (value >= INT16_MIN && value <= INT16_MAX)
        return true;
    return API_ERROR(machine, "the argument in R%02X is %d, which is outside -32768 to 32767",
                     API_FIRST_REGISTER + n, (int)value);
}

bool api_check(Machine *machine, unsigned n, unsigned bits)
{
    unsigned width = machine->registers->r_width[API_FIRST_REGISTER + n];
    if (width < bits)
        return machine_fault(machine, FAULT_WIDTH_A, &(Instr){.a = API_FIRST_REGISTER + n}, width, bits);
    if (width > FULL_WIDTH) {
        Exact value = registers_exact(machine->registers, API_FIRST_REGISTER + n);
        if (!exact_fits(&value, FULL_WIDTH, true))
            return trap_width_range(machine, &value, FULL_WIDTH);
    }
    return bits == 32 || api_check_short(machine, n, api_argument(machine, n));
}

bool api_check_length(Machine *machine, int32_t count)
{
    return count >= 0 || API_ERROR(machine, "the length of an array argument is %d", (int)count);
}

bool api_array_argument(Machine *machine, unsigned n, ElementType type, int32_t count, const void **cells)
{
    if (!api_check_length(machine, count))
        return false;
    machine_charge(machine, (uint32_t)count);
    *cells = count == 0
                 ? NULL
                 : machine_read_cells(machine, machine->registers->p[API_FIRST_REGISTER + n], type, count);
    return count == 0 || *cells != NULL;
}

bool api_text_argument(Machine *machine, unsigned n, ExpandedText *text)
{
    int32_t length = api_argument(machine, n);
    int32_t count = api_argument(machine, n + 1);
    bool wide = handle_tag(machine->registers->p[API_FIRST_REGISTER + 1].handle) == T_SINT32;
    const void *cells = NULL;
    const void *numbers = NULL;
    if (!api_check(machine, n, 32) || !api_check(machine, n + 1, 32) ||
        !api_array_argument(machine, 1, wide ? T_SINT32 : T_UINT8, length, &cells) ||
        !api_array_argument(machine, 2, T_SINT32, count, &numbers))
        return false;

    const char *problem = text_expand((TextTemplate){cells, wide, length, numbers, count}, text);
    return problem == NULL || API_ERROR(machine, "%s", problem);
}
