/* values.h - the host's values in the registers of a heavy call, in either direction. */
#ifndef OSE_RUNTIME_VALUES_H
#define OSE_RUNTIME_VALUES_H

#include "runtime/machine.h"

/* An OseLayout has a byte for each value, and then a 0: its kind, and which of its bank's passed registers it
 * is. */
typedef enum { VALUE_INT32 = 1, VALUE_INT64, VALUE_FLOAT32, VALUE_FLOAT64, VALUE_POINTER } ValueKind;
enum { VALUE_KIND_SHIFT = 3, MOST_PASSED = 1 << VALUE_KIND_SHIFT };

struct HostFunction {
    OseFunction function;
    void *context;
    OseLayout takes, gives;
};

/* Reads a host's signature, and counts its registers in `symbol`. False if it is malformed. */
bool signature_read(const char *text, OseLayout *takes, OseLayout *gives, Symbol *symbol);

static inline unsigned value_register(uint8_t place)
{
    return API_FIRST_REGISTER + place % MOST_PASSED + (place >> VALUE_KIND_SHIFT == VALUE_POINTER);
}

/* One that this instance cannot have made becomes null. */
static inline Pointer pointer_from_host(const Heap *heap, OsePointer pointer)
{
    uint32_t offset = (uint32_t)pointer.handle;
    bool is_sound = offset % sizeof(Array) == 0 && offset / sizeof(Array) < heap->count &&
                    handle_tag(pointer.handle) < TAG_COUNT;
    return is_sound ? (Pointer){pointer.handle, pointer.index} : (Pointer){0};
}

static ALWAYS_INLINE void values_put(Machine *machine, const OseLayout *layout, const OseValue *value)
{
    Registers *registers = machine->registers;
    for (const uint8_t *place = layout->places; *place != 0; place++, value++) {
        unsigned kind = *place >> VALUE_KIND_SHIFT, reg = value_register(*place);
        if (kind <= VALUE_INT64) {
            registers->r[reg] = (int32_t)value->i;
            registers->wide[reg].limbs[0] = (uint64_t)value->i;
            registers->r_width[reg] = kind == VALUE_INT32 ? FULL_WIDTH : LIMB_WIDTH;
        } else if (kind == VALUE_POINTER) {
            registers->p[reg] = pointer_from_host(&machine->heap, value->p);
        } else {
            registers->f[reg] = kind == VALUE_FLOAT32 ? (float)value->f : value->f;
            registers->f_width[reg] = kind == VALUE_FLOAT32 ? 32 : FULL_FLOAT_WIDTH;
        }
    }
}

/* Traps if the register is undefined, too narrow, or too large for the value's kind. */
bool value_take(Machine *machine, uint8_t place, OseValue *value);

static ALWAYS_INLINE bool values_take(Machine *machine, const OseLayout *layout, OseValue *value)
{
    const Registers *registers = machine->registers;
    for (const uint8_t *place = layout->places; *place != 0; place++, value++) {
        unsigned reg = API_FIRST_REGISTER + *place % MOST_PASSED;
        if (LIKELY(*place >> VALUE_KIND_SHIFT <= VALUE_INT64 && registers->r_width[reg] == FULL_WIDTH))
            value->i = registers->r[reg];
        else if (!value_take(machine, *place, value))
            return false;
    }
    return true;
}

#endif
