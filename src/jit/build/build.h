/* build.h - turn the functions of a flow into SSA form. */
#ifndef OSE_JIT_BUILD_H
#define OSE_JIT_BUILD_H

#include "jit/ir/ir.h"

/* What the functions of one program share while they are built. */
typedef struct {
    Settings settings;
    Arena *lasting; /* for what sites point at */
    /* Registers that cross calls in the Machine, so that a function which only hands them on does nothing. */
    RegSet globals;
    bool root_has_frames;
    int64_t inline_budget; /* in steps */

} Program;

/* Fills in all but `lasting` and the settings that the caller chooses. */
void program_survey(Program *program);

/* Consecutive blocks of one flow function, compiled together. Registers cross between regions in the Machine,
 * with the block to go to in native value 0, and a native function's frame room in value 1. */
typedef struct {
    uint32_t first, count;
    bool is_resumed;             /* it is entered from C at its first block, and goes back there to leave */
    VEC(DispatchCase) entrances; /* the blocks that other regions go to, as both label and block */
} Region;

/* Region 0 is where the function is called. It has all of the blocks, or none. */
typedef struct {
    uint32_t function;
    VEC(Region) list;
    uint32_t *of_block; /* from the function's first */
} Regions;

Regions regions_of(const Program *program, uint32_t flow_function, Arena *arena);

/* One region that goes on from a block. Starting there keeps the loops around that block from being entered
 * in the middle: going round one of them asks for another such region. */
Regions regions_from(const Program *program, uint32_t block, Arena *arena);

/* The result is not yet analysed. */
IrFunction *ir_build(Program *program, const Regions *regions, uint32_t region, Arena *arena, Arena *temp);

#endif
