/* emitter.h - allocated IR to x86-64 instructions.
 *
 * R15 holds the Machine. RCX and XMM15 are scratch, which lets any operand be in memory or a constant and
 * gives shifts their count register. Flags never live from one node to the next. */
#ifndef OSE_JIT_X64_EMITTER_H
#define OSE_JIT_X64_EMITTER_H

#include <stddef.h>

#include "jit/backend.h"
#include "jit/x64/assembler.h"

enum { MACHINE = R15, SCRATCH = RCX, FLOAT_SCRATCH = XMM15 };

/* The shared routines have the first labels. */
enum {
    ROUTINE_ENTER, /* the three of Routines */
    ROUTINE_CALL_ON_STACK,
    ROUTINE_SWITCH_STACK,
    ROUTINE_STOP,       /* jumped to: the program has run off its end */
    ROUTINE_ABANDON,    /* called: the run stops at this return point */
    ROUTINE_HEAVY_CALL, /* of the step in RAX */
    /* These keep every register but the scratch. */
    ROUTINE_RARE_CALL,  /* calls the helper in RCX on the Machine's native values; the result is in RCX */
    ROUTINE_LOAD_MISS,  /* index in RCX; array and type in native values 0 and 2 */
    ROUTINE_STORE_MISS, /* likewise */
    ROUTINE_SAFE_POINT, /* fuel in RCX, before and after */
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
    JitPlace place; /* of the last instruction */
    VEC(Stub) stubs;
    VEC(PoolEntry) pool;
} Emitter;

static inline X64Operand native_value(unsigned size, unsigned n)
{
    return field_of(size, MACHINE, (int64_t)(offsetof(Machine, native.values) + n * sizeof(int64_t)));
}

#define ARRAY_FIELD(size, reg, field) field_of((size), (reg), offsetof(Array, field))

/* function.c */
/* Records, and lists, where the next instructions come from. */
void note_place(Emitter *emitter, const Node *node);

/* operands.c */
X64Operand pooled(Emitter *emitter, unsigned size, int64_t bits);
X64Operand operand_at(Emitter *emitter, Location location);
/* The operand as a register: itself, or the scratch of its class after loading it there. */
X64Operand held(Emitter *emitter, Location location);
/* The same, but memory and immediates that instructions can take are left as they are. */
X64Operand readable(Emitter *emitter, Location location);
/* Leaves the flags alone. */
void load_into(Emitter *emitter, unsigned reg, Location location);
void emit_move(Emitter *emitter, Location to, Location from);
/* Compares the first two inputs, and returns the condition under which the node's test holds. */
X64Condition emit_test(Emitter *emitter, const Placed *placed);

static inline bool is_in(Location location, unsigned reg)
{
    return location.kind == IN_REGISTER && location.reg == reg;
}

/* arithmetic.c */
void emit_tag(Emitter *emitter, unsigned to, Location handle);
void emit_computation(Emitter *emitter, const Placed *placed);

/* checks.c */
void emit_resolve(Emitter *emitter, const Placed *placed);
void emit_check(Emitter *emitter, const Placed *placed);
void emit_guard(Emitter *emitter, const Placed *placed);
void emit_helper(Emitter *emitter, const Placed *placed);
void emit_stub(Emitter *emitter, Stub stub);
/* Calls a label, and records what the return address stands for. */
void emit_call_from(Emitter *emitter, CodeLabel label, const Placed *placed);
void emit_safe_point(Emitter *emitter, const Placed *placed);

/* routines.c */
void emit_helper_address(Code *code, unsigned to, Helper helper);
/* Puts in `to` the address of the 32 bits of the array's bitmap that hold the index's bit. */
void emit_bitmap_word(Code *code, unsigned to, unsigned array, unsigned index);

#endif
