/* emitter.h - append instructions to a module, with symbolic labels and automatic line records.
 *
 * The nearest line record above an instruction is always that instruction's line. None comes between a CND
 * and what it guards, or between a label and its data. Until emitter_finish, LB and PLIMM hold a LabelId. */
#ifndef OSE_FRONT_EMITTER_H
#define OSE_FRONT_EMITTER_H

#include "front/diagnostics.h"

typedef uint32_t LabelId;

/* The remarks by which tools recognise a compiler's idioms. */
enum {
    REMARK_ENTRY = 0x00, /* of a function, or a return point */
    REMARK_API_CALL = 0x01,
    REMARK_LOOP_START = 0x02,
    REMARK_LOOP_END = 0x03,
    REMARK_INLINE_ARRAY = 0x08,
    REMARK_TEXT_CALL = 0x09
};

typedef struct {
    const char *name; /* or NULL */
    uint32_t number;  /* what a verbatim module calls it */
    bool placed;
    bool may_be_global; /* it is, if its address is taken */
    bool used;
    bool dropped;
} EmitterLabel;

typedef struct {
    Module *module;
    Diagnostics *diagnostics;
    VEC(EmitterLabel) labels;
    bool records_lines;
    bool verbatim;    /* keep every label, and its number */
    uint8_t prefixes; /* for the next instruction that can take any */
    Position at;
    uint32_t line;
    uint32_t recorded_line;
    bool record_is_stale; /* control may arrive here from another line */
} Emitter;

/* Says which source the following instructions come from. */
void emit_from(Emitter *emitter, Position at);

void emit(Emitter *emitter, Instr instr);
void emit_remark(Emitter *emitter, uint32_t id, const uint32_t *arguments, uint32_t count);
/* Returns the block's zeroed cells. */
void *emit_data(Emitter *emitter, ElementType type, uint32_t length);

/* These work at the full width. */
void emit_constant(Emitter *emitter, unsigned d, int32_t value);
void emit_operation(Emitter *emitter, Op op, unsigned d, unsigned a, unsigned b);
void emit_pointer_copy(Emitter *emitter, unsigned d, unsigned a);
/* TALLOC, TFREE, MALLOC or MFREE. */
void emit_allocation(Emitter *emitter, Op op, unsigned pointer, unsigned type, unsigned length);
void emit_pointer_step(Emitter *emitter, unsigned pointer, ElementType type);
/* *pointer++ = source */
void emit_store_and_step(Emitter *emitter, unsigned pointer, ElementType type, unsigned source);

LabelId label_new(Emitter *emitter);
void emit_label(Emitter *emitter, LabelId label, LabelKind kind);
/* A function's entry or a return point. */
void emit_entry(Emitter *emitter, LabelId label, LabelKind kind);
void emit_jump(Emitter *emitter, LabelId label);
void emit_jump_if(Emitter *emitter, unsigned condition, LabelId label);

/* Whatever is emitted between these runs only if bit 0 of the register is set. */
typedef struct {
    LabelId end;
    uint32_t start; /* of the guard's own code */
    uint32_t body;
} Guard;

Guard guard_begin(Emitter *emitter, unsigned condition);
void guard_end(Emitter *emitter, Guard guard);

/* Tidies and numbers the labels, then verifies the module. Refuses the task if there was any error. */
void emitter_finish(Emitter *emitter);

#endif
