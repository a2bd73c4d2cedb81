/* stream.h - back-end code as a file spells it, one instruction or a whole module at a time. */
#ifndef OSE_BYTECODE_STREAM_H
#define OSE_BYTECODE_STREAM_H

#include "bytecode/module.h"
#include "bytecode/nibbles.h"

/* Every program file starts with these two bytes. The third says what the rest is. */
enum { SIGNATURE = 0x05E2, SIGNATURE_SIZE = 2, BODY_BACK_END = 0x00 };

/* Appends the next instruction, with its prefixes folded in. It must lie wholly inside the stream. */
bool instruction_read(Module *module, NibbleReader *reader, uint32_t origin, Problem *problem);

typedef enum {
    LAYOUT_SHORTEST,
    LAYOUT_ALIGNED /* whole bytes for every number, as upstream's tools write them */
} Layout;

void instruction_write(const Module *module, const Instr *instr, Layout layout, NibbleWriter *writer);

/* Returns the whole file, signature included. */
OseBytes module_write(const Module *module, Layout layout, Arena *arena);

#endif
