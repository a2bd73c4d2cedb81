/* values.c - the host's signatures and values, and the call of a host function. */
#include "runtime/values.h"

#include "runtime/paging.h"

/* Returns the first character that is not one of the layout's. */
static const char *read_layout(const char *text, OseLayout *layout, uint8_t counts[PASSED_KINDS])
{
    static const char letters[] = "ilsfp"; /* in the order of ValueKind */
    static const uint8_t banks[] = {PASSED_INTEGERS, PASSED_INTEGERS, PASSED_FLOATS, PASSED_FLOATS,
                                    PASSED_POINTERS};
    *layout = (OseLayout){{0}};
    memset(counts, 0, PASSED_KINDS);
    for (uint8_t *place = layout->places;; place++, text++) {
        const char *letter = memchr(letters, *text, COUNT_OF(banks));
        if (letter == NULL || counts[banks[letter - letters]] == MOST_PASSED)
            return text;
        unsigned kind = (unsigned)(letter - letters);
        unsigned reg = API_FIRST_REGISTER + (kind == VALUE_POINTER) + counts[banks[kind]]++;
        *place = (uint8_t)((reg - VALUE_FIRST_REGISTER) * VALUE_KINDS + kind);
    }
}

bool signature_read(const char *text, OseLayout *takes, OseLayout *gives, Symbol *symbol)
{
    text = read_layout(text, takes, symbol->takes);
    return *text == ':' && *read_layout(text + 1, gives, symbol->gives) == '\0';
}

void value_put(Machine *machine, uint8_t place, const OseValue *value)
{
    Registers *registers = machine->registers;
    unsigned kind = place % VALUE_KINDS, reg = value_register(place);
    if (kind <= VALUE_INT64) {
        registers_set_wide(registers, reg, wide_of(value->i), kind == VALUE_INT32 ? FULL_WIDTH : LIMB_WIDTH);
    } else if (kind == VALUE_POINTER) {
        registers->p[reg] = pointer_from_host(&machine->heap, value->p);
    } else {
        registers->f[reg] = kind == VALUE_FLOAT32 ? (float)value->f : value->f;
        registers->f_width[reg] = kind == VALUE_FLOAT32 ? 32 : FULL_FLOAT_WIDTH;
    }
}

static bool take_integer(Machine *machine, unsigned reg, unsigned bits, int64_t *integer)
{
    unsigned width = machine->registers->r_width[reg];
    if (width < FULL_WIDTH)
        return machine_fault(machine, FAULT_WIDTH_A, &(Instr){.a = reg}, width, FULL_WIDTH);
    Wide value = registers_wide(machine->registers, reg);
    *integer = (int64_t)value.limbs[0];
    if (wide_fits_64(&value) && (bits == LIMB_WIDTH || *integer == (int32_t)*integer))
        return true;
    Exact exact = exact_of_wide(&value);
    return trap_width_range(machine, &exact, bits);
}

bool value_take(Machine *machine, uint8_t place, OseValue *value)
{
    const Registers *registers = machine->registers;
    unsigned reg = value_register(place);
    switch (place % VALUE_KINDS) {
    case VALUE_INT32: return take_integer(machine, reg, FULL_WIDTH, &value->i);
    case VALUE_INT64: return take_integer(machine, reg, LIMB_WIDTH, &value->i);
    case VALUE_POINTER:
        value->p = (OsePointer){registers->p[reg].handle, registers->p[reg].index};
        return true;
    default:
        value->f = registers->f[reg];
        return registers->f_width[reg] != 0 ||
               machine_fault(machine, FAULT_FLOAT_WIDTH_A, &(Instr){.a = reg}, 0, FULL_FLOAT_WIDTH);
    }
}

static ALWAYS_INLINE bool perform(Machine *machine, const HostFunction *host)
{
    OseValue arguments[PASSED_KINDS * MOST_PASSED], results[PASSED_KINDS * MOST_PASSED];
    if (UNLIKELY(!values_take(machine, &host->takes, arguments)))
        return false;
    results[0] = (OseValue){.p = {0, 0}};
    for (size_t i = 1; host->gives.places[i] != 0; i++)
        results[i] = results[0];
    if (UNLIKELY(machine->heap.paging != NULL))
        paging_unpin_all(machine->heap.paging);
    machine->in_host_function = true;
    host->function((OseInstance *)machine, host->context, arguments, results);
    machine->in_host_function = false;
    machine_note_wait(machine);
    if (UNLIKELY(machine->trap.kind != OSE_TRAP_NONE))
        return false;
    values_put(machine, &host->gives, results);
    return true;
}

bool host_function_call(Machine *machine, const Import *import)
{
    bool returned = perform(machine, import->host);
    return UNLIKELY(import->catches) ? heavy_catch(machine, import) : returned;
}
