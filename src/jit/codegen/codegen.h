/* codegen.h - from optimised IR to a list of instructions with registers, for any target. */
#ifndef OSE_JIT_CODEGEN_H
#define OSE_JIT_CODEGEN_H

#include "jit/ir/ir.h"

typedef uint64_t RegisterMask;

#ifdef __aarch64__
enum { MAX_MACHINE_REGISTERS = 64 };
#else
enum { MAX_MACHINE_REGISTERS = 32 };
#endif
enum { NO_REGISTER = UINT8_MAX };

/* Integer registers are class 0 and floats class 1. A target keeps a scratch register of each class to
 * itself, and reads all of an instruction's inputs before it writes the result. */
typedef struct {
    RegisterMask allocatable[2];
    RegisterMask kept_by_helpers;
    uint8_t arguments[2][MAX_ARGUMENTS]; /* and results, of native functions */
    uint8_t helper_arguments[MAX_HELPER_ARGUMENTS];
    uint8_t machine;       /* holds the address of the Machine */
    uint8_t scratch;       /* the integer one */
    uint32_t longest_code; /* that a jump can cross, in bytes */
    /* Reshapes a placed function further than codegen_select, for this CPU; or NULL. */
    void (*select)(IrFunction *function);
    /* Whether its inputs may not come from the frame. Any input may be a constant. */
    bool (*needs_registers)(const Node *node);
    /* For a node that is no call: the registers that it destroys. */
    RegisterMask (*clobbers)(const Node *node);
    /* The register that the result has to be in, or NO_REGISTER. */
    unsigned (*result_register)(const Node *node);
} Target;

/* A place in the frame, shared by values that phis connect and that are never live together. */
typedef struct {
    const Node *occupant; /* while liveness is being found */
    uint32_t offset;
    uint32_t first, last; /* the positions that it is in use between */
    bool is_used;
} Slot;

typedef enum { NOWHERE, IN_REGISTER, IN_SLOT, IN_CONSTANT, IN_SCRATCH } LocationKind;

typedef struct {
    uint8_t kind;
    uint8_t reg;
    uint8_t type;
    union {
        Slot *slot;
        const Node *constant; /* a CONST or the MACHINE */
    };
} Location;

/* A node with a location for its result and for each input; or, with no node, a move from from[0]. The inputs
 * of a CALL, HELPER or RETURN have already been moved to their registers. */
typedef struct {
    const Node *node;
    Location to;
    const Location *from;
} Placed;

typedef VEC(Placed) PlacedVec;

typedef struct {
    PlacedVec *code; /* by block position; a block's end is not in it */
    Placed *ends;
    uint32_t frame_size; /* in bytes */
    bool calls;
} Allocation;

enum { MOST_TABLE_VALUE = (1 << 24) - 1 };

/* Where a branch leads in the end, for each of `count` values of its first input. */
typedef struct {
    uint32_t first, count;
    const Block **destinations;
    const Block *otherwise; /* for all other values, or NULL if the branch must tell them apart */
} JumpTable;

/* Where a block's code goes. */
typedef struct {
    const Block *block;
    const Block *loop_end;  /* set if a small hot loop starts here and ends with that block */
    const JumpTable *table; /* to try before the block's branch, or NULL */
} Position;

typedef struct {
    VEC(Position) order;
    const Block **leads_to; /* by block position: the first block with code on the way from it */
} Layout;

enum { EXPECTS_APPEND = -1 }; /* `imm` of a CHECK_STORE that is likely to be just past the run */

/* Reshapes a placed function for the instructions that CPUs have; it then needs analysing and placing. */
void codegen_select(IrFunction *function);
void codegen_split(IrFunction *function);
/* Puts the floating nodes of a placed function into the blocks' lists. No pass may follow. */
void codegen_schedule(IrFunction *function);
Allocation codegen_allocate(IrFunction *function, const Target *target);
/* NULL, or what is wrong with an allocation. Only builds with assertions have this. */
const char *codegen_verify(const IrFunction *function, const Allocation *allocation, const Target *target);
Layout codegen_lay_out(const IrFunction *function, const Allocation *allocation);
void codegen_find_jump_tables(const IrFunction *function, const Allocation *allocation, Layout *layout);

#endif
