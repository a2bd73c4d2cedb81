/* equivalence.h - prove that a packed file is still the program that it was made from. */
#ifndef OSE_PACK_PACKER_EQUIVALENCE_H
#define OSE_PACK_PACKER_EQUIVALENCE_H

#include "bytecode/module.h"

/* True only if, for every input, the two verified modules make the same API calls and end in the same way,
 * except that `packed` may trap as range-overflow on an API argument outside 16 bits. False if they differ,
 * or if that cannot be shown within a fixed amount of work. `arena` must not be the task's own. */
bool modules_are_equivalent(Task *task, Arena *arena, const Module *original, const Module *packed);

#endif
