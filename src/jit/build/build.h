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
    int64_t inline_budget;                       /* in steps */
    uint32_t integer_arguments, float_arguments; /* how many of each travel in machine registers */
} Program;

/* Fills in all but `lasting`, the argument counts, and the settings that the caller chooses. */
void program_survey(Program *program);

/* The result is not yet analysed. */
IrFunction *ir_build(Program *program, uint32_t flow_function, Arena *arena, Arena *temp);

#endif
