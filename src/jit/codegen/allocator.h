/* allocator.h - register allocation, in one pass over the blocks.
 *
 * The allocator carries along which value each register holds. When it needs one more, it evicts the value
 * whose next use is furthest away, storing it only if its slot is not already good. A loop header decides
 * afresh what deserves a register in the loop; a merge adopts its best predecessor's choice. Moves on the
 * edges then reconcile the rest. After Braun and Hack, "Register Spilling and Live-Range Splitting for
 * SSA-Form Programs" (2009), with registers assigned in the same pass. Constants never hold a register. */
#ifndef OSE_JIT_ALLOCATOR_H
#define OSE_JIT_ALLOCATOR_H

#include "jit/codegen/codegen.h"

/* Values that phis connect, which therefore do best in one register. */
typedef struct Web {
    struct Web *parent;
    Slot slot;
    uint8_t reg;
} Web;

typedef struct {
    uint32_t *uses; /* positions, rising */
    uint32_t use_count;
    uint32_t next_use; /* the first that has not been passed */
    uint32_t mark;
    uint32_t live_out_of; /* the block being allocated, counting from 1, if it is live at its end */
    uint32_t first, last; /* the positions that it is live between */
    Web own_web;
    Web *web;
    Web *wish; /* the web whose register suits it: its own, or that of the result that it turns into */
    Slot *slot;
    RegisterMask avoid; /* destroyed while it is live */
    uint8_t reg;
} Value;

typedef struct {
    Node *holder[MAX_MACHINE_REGISTERS];
    RegisterMask occupied;
    RegisterMask saved; /* the holder's slot is good too; a live value in no register is always in its slot */
} RegisterFile;

typedef struct {
    uint32_t pressure[2]; /* the most values of each class that are live at once */
    RegisterMask clobbered;
} Demand;

typedef struct {
    uint32_t start, end; /* the positions of its phis and of its last node */
    NodeVec live_in;     /* without its phis */
    Demand demand;
    RegisterFile entry, exit;
} BlockState;

typedef struct {
    Demand own; /* of the blocks that are in no inner loop, and no colder than the header */
    Demand whole;
} LoopDemand;

typedef struct {
    IrFunction *function;
    const Target *target;
    RegisterMask allocatable[2];
    Value **values; /* by node id; NULL for what needs no register */
    BlockState *blocks;
    LoopDemand *loops;
    Block **block_at; /* by position */
    uint32_t mark;
    Allocation result;

    const Block *block;
    uint32_t position;
    RegisterFile now;
} Allocator;

static inline Value *value_of(const Allocator *allocator, const Node *node)
{
    return allocator->values[node->id];
}

static inline BlockState *state_of(const Allocator *allocator, const Block *block)
{
    return &allocator->blocks[block->position];
}

static inline unsigned class_of(const Node *node)
{
    return type_is_float(node->type);
}

static inline bool is_call(const Node *node)
{
    return node->op == IR_CALL || node->op == IR_HEAVY_CALL || node->op == IR_HELPER;
}

static inline Location in_register(unsigned reg, const Node *node)
{
    return (Location){.kind = IN_REGISTER, .reg = (uint8_t)reg, .type = node->type};
}

static inline Location in_slot(const Allocator *allocator, const Node *node)
{
    return (Location){.kind = IN_SLOT, .type = node->type, .slot = value_of(allocator, node)->slot};
}

/* liveness.c */
void find_liveness(Allocator *allocator);
RegisterMask clobbered_by(const Allocator *allocator, const Node *node);
/* Lists the register that each input of a CALL, HELPER or RETURN has to be in. */
void fixed_inputs(const Allocator *allocator, const Node *node, uint8_t *regs);
/* The input whose register the result can most cheaply take over, given which inputs die; or NULL. */
Node *reusable_input(const Allocator *allocator, const Node *node, unsigned dying);

/* allocate.c */
enum { LEAVES_LOOP = 1 << 24 }; /* added to a distance for each loop that is left before the use */
uint64_t distance_to_use(const Allocator *allocator, const Node *node);
void occupy(Allocator *allocator, unsigned reg, Node *node, bool saved);
void vacate(Allocator *allocator, unsigned reg);
/* The free register that suits the value best, or NO_REGISTER. */
unsigned choose_free(const Allocator *allocator, const Node *node, RegisterMask excluded, unsigned suggested);
/* Where a live value or a constant is, in allocator->now. */
Location location_of(const Allocator *allocator, const Node *node);
void set_registers(Allocator *allocator, const RegisterFile *registers);

/* merges.c */
void enter_block(Allocator *allocator, const Block *block);
void resolve_edge(Allocator *allocator, const Block *pred, const Block *block);

/* moves.c */
typedef struct {
    Location to, from;
} Move;

void add_move(Arena *arena, PlacedVec *code, Location to, Location from);
/* Adds code with the effect of making all the moves at once. Destroys the list. */
void add_parallel_moves(Arena *arena, PlacedVec *code, Move *moves, uint32_t count);

/* slots.c */
void assign_slots(Allocator *allocator);

#endif
