/* rev1.h - give instructions of the first revision their meaning on this machine. */
#ifndef OSE_BYTECODE_REV1_H
#define OSE_BYTECODE_REV1_H

#include "bytecode/module.h"

enum {
    REV1_REG_API = 0x28,
    REV1_FRAME_REGISTERS = 32, /* a function saves this many integers, and as many pointers */
    /* As the second operand of a pointer comparison: the label `imm`, or null if that is negative. */
    REV1_POINTER_CONSTANT = 0xFF
};

/* The API is in P28 there and in P2F here, so those two trade numbers. */
static inline unsigned rev1_pointer_register(unsigned reg)
{
    return reg == REV1_REG_API ? REG_API : reg == REG_API ? REV1_REG_API : reg;
}

/* Rewrites an unverified module, whose pointer registers have already been renumbered, into ordinary code.
 * `end_label` is a label that the module does not use; it is placed at the end. */
bool rev1_translate(Task *task, Module *module, uint32_t end_label, Problem *problem);

#endif
