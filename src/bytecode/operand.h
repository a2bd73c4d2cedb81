/* operand.h - an instruction's operands, reached by their entries in its shape. */
#ifndef OSE_BYTECODE_OPERAND_H
#define OSE_BYTECODE_OPERAND_H

#include "bytecode/module.h"

/* `operand` may carry its flags. For a float constant this is the mode, and for a remark the id. */
int64_t operand_get(const Instr *instr, unsigned operand);

/* The value must be one that operand_check accepts. */
void operand_set(Instr *instr, unsigned operand, int64_t value);

/* Whether this operand of `instr`, of which only the operation and origin matter, may have this value. */
bool operand_check(const Instr *instr, unsigned operand, int64_t value, Problem *problem);

/* Fills *problem and returns false. */
bool problem_at(Problem *problem, uint32_t origin, const char *format, ...) PRINTF_LIKE(3);

#endif
