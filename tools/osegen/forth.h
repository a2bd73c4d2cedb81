/* forth.h - evaluates the \E lines, which declare stacks and prefixes in a small part of Forth. */
#ifndef OSEGEN_FORTH_H
#define OSEGEN_FORTH_H

#include "description.h"

typedef struct Forth Forth;

/* Starts *declarations with the instruction stream, and adds to them from then on. */
Forth *forth_new(Source *source, Declarations *declarations);
/* Evaluates the rest of the line. Values and an open definition carry over to the next call. */
void forth_evaluate(Forth *forth, Cursor cursor);
/* Reports a definition that is still open. */
void forth_finish(Forth *forth);

#endif
