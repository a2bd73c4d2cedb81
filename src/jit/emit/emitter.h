/* emitter.h - allocated IR to machine code: the part that is the same for every CPU.
 *
 * It walks the blocks, decides what a check tests in line and what in its stub, and keeps the records of
 * lines and return addresses. The target supplies the instructions (instructions.h).
 *
 * A function's frame lies just below its return address, and just above those of the calls that it makes. */
#ifndef OSE_JIT_EMIT_EMITTER_H
#define OSE_JIT_EMIT_EMITTER_H

#include <stddef.h>

#include "jit/backend.h"

/* The shared routines have the first labels. */
enum {
    ROUTINE_ENTER, /* the three of Routines */
    ROUTINE_CALL_ON_STACK,
    ROUTINE_SWITCH_STACK,
    ROUTINE_STOP,       /* jumped to: the program has run off its end */
    ROUTINE_ABANDON,    /* called: the run stops at this return point */
    ROUTINE_HEAVY_CALL, /* of the step in the first argument register */
    /* These keep every allocatable register. */
    ROUTINE_RARE_CALL,  /* the scratch names a helper, to call on the native values, and gets its result */
    ROUTINE_LOAD_MISS,  /* index in the scratch; array and type in native values 0 and 2 */
    ROUTINE_STORE_MISS, /* likewise */
    ROUTINE_SAFE_POINT, /* fuel in the scratch, before and after */
    ROUTINE_COUNT
};

/* Code for a node's rare case, which goes after the function. */
typedef struct {
    const Placed *placed;
    CodeLabel start; /* the next label is where it goes back to */
} Stub;

typedef struct {
    CodeLabel label;
    int64_t bits;
} PoolEntry;

typedef struct {
    Code *code;
    const Unit *unit;
    Arena *temp;
    CodeLabel blocks;
    uint32_t frame_size;
    JitPlace place;     /* of the last instruction */
    const Block *block; /* likewise, or NULL before a stub */
    VEC(Stub) stubs;
    VEC(PoolEntry) pool;
} Emitter;

/* A member of the machine or of a descriptor, whose address is in the register `base`. */
typedef struct {
    uint32_t offset;
    uint8_t base;
    uint8_t size;
} Field;

#define FIELD_OF(Type, base, member)                                                                         \
    ((Field){offsetof(Type, member), (uint8_t)(base), sizeof(((Type *)0)->member)})
#define ARRAY_FIELD(base, member) FIELD_OF(Array, (base), member)
#define MACHINE_FIELD(member) FIELD_OF(Machine, backend_target.machine, member)

static inline Field native_value(unsigned n)
{
    Field field = MACHINE_FIELD(native.values[0]);
    field.offset += n * field.size;
    return field;
}

static inline unsigned size_of(Location location)
{
    return type_bits(location.type) / 8;
}

static inline bool is_in(Location location, unsigned reg)
{
    return location.kind == IN_REGISTER && location.reg == reg;
}

static inline Location quad_in(unsigned reg)
{
    return (Location){.kind = IN_REGISTER, .reg = (uint8_t)reg, .type = IR_I64};
}

/* Where a node's test for overflow computes the result. */
static inline unsigned overflow_register(const Placed *placed)
{
    return placed->node->op == IR_GUARD && placed->to.kind == IN_REGISTER ? placed->to.reg
                                                                          : backend_target.scratch;
}

/* A location that lasts until the end of the block. */
#define NUMBER(value)                                                                                        \
    ((Location){.kind = IN_CONSTANT,                                                                         \
                .type = IR_I32,                                                                              \
                .constant = &(Node){.op = IR_CONST, .type = IR_I32, .imm = (value)}})

/* function.c */
/* Records, and lists, where the next instructions come from. */
void note_place(Emitter *emitter, const Node *node);
/* The label of these 64 bits among the constants that follow the function. */
CodeLabel pool_label(Emitter *emitter, int64_t bits);

/* checks.c */
void emit_resolve(Emitter *emitter, const Placed *placed);
void emit_check(Emitter *emitter, const Placed *placed);
void emit_guard(Emitter *emitter, const Placed *placed);
/* For a guard against overflow, and the operation that it guards. */
void emit_guard_with_result(Emitter *emitter, const Placed *guard, Location result);
void emit_helper(Emitter *emitter, const Placed *placed);
void emit_safe_point(Emitter *emitter, const Placed *placed);
void emit_stub(Emitter *emitter, Stub stub);
/* Calls a label, and records what the return address stands for. */
void emit_call_from(Emitter *emitter, CodeLabel label, const Placed *placed);

#endif
