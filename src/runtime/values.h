/* values.h - the host's values in the registers of a heavy call, in either direction. */
#ifndef OSE_RUNTIME_VALUES_H
#define OSE_RUNTIME_VALUES_H

#include "runtime/machine.h"

/* An OseLayout has a byte for each value, and then a 0: the number of its register, less 0x20, over its kind.
 */
typedef enum { VALUE_INT32, VALUE_INT64, VALUE_FLOAT32, VALUE_FLOAT64, VALUE_POINTER } ValueKind;
enum { VALUE_KINDS = 8, VALUE_FIRST_REGISTER = 0x20, MOST_PASSED = 8 };

struct HostFunction {
    OseFunction function;
    void *context;
    OseLayout takes, gives;
};

/* Reads a host's signature, and counts its registers in `symbol`. False if it is malformed. */
bool signature_read(const char *text, OseLayout *takes, OseLayout *gives, Symbol *symbol);

static inline size_t value_register(size_t place)
{
    return VALUE_FIRST_REGISTER + place / VALUE_KINDS;
}

/* One that this instance cannot have made becomes null. */
static inline Pointer pointer_from_host(const Heap *heap, OsePointer pointer)
{
    uint32_t offset = (uint32_t)pointer.handle;
    bool is_sound = offset % sizeof(Array) == 0 && offset / sizeof(Array) < heap->count &&
                    handle_tag(pointer.handle) < TAG_COUNT;
    return is_sound ? (Pointer){pointer.handle, pointer.index} : (Pointer){0};
}

/* These two take a value of any kind. The second traps if the register is undefined, too narrow or too large.
 */
void value_put(Machine *machine, uint8_t place, const OseValue *value);
bool value_take(Machine *machine, uint8_t place, OseValue *value);

static ALWAYS_INLINE void values_put(Machine *machine, const OseLayout *layout, const OseValue *values)
{
    Registers *registers = machine->registers;
    for (size_t i = 0, place; (place = layout->places[i]) != 0; i++) {
        if (LIKELY(place % VALUE_KINDS == VALUE_INT32)) {
            registers->r[value_register(place)] = (int32_t)values[i].i;
            registers->r_width[value_register(place)] = FULL_WIDTH;
        } else {
            value_put(machine, (uint8_t)place, &values[i]);
        }
    }
}

static ALWAYS_INLINE bool values_take(Machine *machine, const OseLayout *layout, OseValue *values)
{
    const Registers *registers = machine->registers;
    for (size_t i = 0, place; (place = layout->places[i]) != 0; i++) {
        if (LIKELY(place % VALUE_KINDS == VALUE_INT32 &&
                   registers->r_width[value_register(place)] == FULL_WIDTH))
            values[i].i = registers->r[value_register(place)];
        else if (!value_take(machine, (uint8_t)place, &values[i]))
            return false;
    }
    return true;
}

#endif
