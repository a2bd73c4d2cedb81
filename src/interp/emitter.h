/* emitter.h - turns simple instructions into cells, joining them into as few superinstructions as it can. */
#ifndef OSE_INTERP_EMITTER_H
#define OSE_INTERP_EMITTER_H

#include "interp/code.h"

typedef struct {
    uint16_t opcode;
    uint16_t operand_count;
    /* Set when the run ends: the best instruction to start here, how many simple ones it stands for, and how
     * many dispatches the rest of the run then takes. */
    uint16_t joined;
    uint16_t length;
    uint32_t dispatches;
} Pending;

typedef struct {
    Arena *scratch;
    const uint16_t *joins; /* a hash table of superinstructions; NULL to make none */
    VEC(Pending) run;      /* since the last jump or label */
    VEC(Cell) operands;    /* of the run */
    VEC(Cell) cells;
} Emitter;

Emitter emitter_new(Arena *scratch, bool joins);

void emit_instruction(Emitter *emitter, Opcode opcode, const Cell *operands, size_t operand_count);

/* The operands are initialisers of cells, in the order of instructions.vmg. */
#define EMIT(emitter, opcode, ...)                                                                           \
    emit_instruction(emitter, opcode, (const Cell[]){__VA_ARGS__}, COUNT_OF(((const Cell[]){__VA_ARGS__})))
#define EMIT_BARE(emitter, opcode) emit_instruction(emitter, opcode, NULL, 0)

/* To be called after a jump and before a label. Returns the position of the next cell. */
uint32_t emitter_end_run(Emitter *emitter);

#endif
