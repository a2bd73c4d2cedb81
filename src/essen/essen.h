/* essen.h - compile Essen source into a module. */
#ifndef OSE_ESSEN_ESSEN_H
#define OSE_ESSEN_ESSEN_H

#include "bytecode/module.h"

/* Fills and verifies an empty module, or refuses the task. */
void essen_compile(Task *task, Module *module, OseBytes source, const OseLoadOptions *options);

#endif
