/* flow_builder.h - the stages of flow_build: cut the code into pieces, group them into functions, find facts.
 */
#ifndef OSE_BYTECODE_FLOW_BUILDER_H
#define OSE_BYTECODE_FLOW_BUILDER_H

#include "bytecode/flow.h"

typedef enum {
    PIECE_GOTO,
    PIECE_BRANCH,
    PIECE_CALL,         /* the last step sets P30 to the label of `next`; then a jump to `target` */
    PIECE_POINTER_CALL, /* likewise, through a pointer that can only hold one of the escaping labels */
    PIECE_POINTER_JUMP,
    PIECE_XRET, /* which is its last step */
    PIECE_END
} PieceExit;

/* Straight-line code, before it is known which jumps are calls. */
typedef struct {
    Instr *steps;
    uint32_t step_count;
    uint32_t next;
    uint32_t target;
    uint32_t label; /* of `target` */
    uint32_t line;
    uint32_t position; /* of its last instruction */
    uint8_t exit;
    uint8_t reg;
} Piece;

typedef struct {
    Flow *flow;
    Arena *arena; /* the flow's */
    Arena *scratch;
    bool fuse_idioms;
    VEC(Piece) pieces;
    uint32_t *piece_of_label;
    IndexVec escaping;       /* code labels that are loaded into a pointer other than P30 */
    IndexVec stored_returns; /* return labels, where one call of an export may leave them for another */
    VEC(FlowExport) exports; /* with a piece in place of the function */
    uint64_t may_hold_api;
} FlowBuilder;

void flow_cut_pieces(FlowBuilder *builder);
void flow_fuse_idioms(FlowBuilder *builder);
void flow_make_functions(FlowBuilder *builder, bool recover);
void flow_find_facts(FlowBuilder *builder);

int64_t signature_of(const Symbol *symbol);
/* `fresh` for the registers that changed, and `old` for the others. */
WidthFacts widths_merged(WidthFacts old, WidthFacts fresh, RegSet changed);

/* Whether integer register `reg` is sure to hold a constant, readable at width `bit`, after these steps. */
bool steps_leave_constant(const Instr *steps, uint32_t count, unsigned reg, unsigned bit, int32_t *value);

static inline bool step_loads_code_label(const Module *module, const Instr *step)
{
    return step->op == OP_PLIMM && module->labels.items[step->aux].block == NO_INDEX;
}

#endif
