/* emit.h - what each instruction adds to the generated files. */
#ifndef OSEGEN_EMIT_H
#define OSEGEN_EMIT_H

#include "output.h"

/* The instruction's body, for NAME-vm.i. */
void emit_body(Output *output, const Declarations *declarations, const Instruction *instruction);
/* Its entries in the other five files. */
void emit_entries(Output outputs[FILE_COUNT], const Declarations *declarations,
                  const Instruction *instruction);

#endif
