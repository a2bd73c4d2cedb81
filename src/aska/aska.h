/* aska.h - compile ASKA source text to a module. */
#ifndef OSE_ASKA_ASKA_H
#define OSE_ASKA_ASKA_H

#include "bytecode/module.h"

/* Fills and verifies an empty module, or refuses the task with a report of the errors. */
void aska_compile(Task *task, Module *module, OseBytes source, const OseLoadOptions *options);

#endif
