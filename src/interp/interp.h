/* interp.h - the interpreter: a flow decoded once, then run by any number of machines. */
#ifndef OSE_INTERP_INTERP_H
#define OSE_INTERP_INTERP_H

#include "runtime/machine.h"

typedef struct InterpCode InterpCode;

/* The code lives in `arena`, and never changes. Of OsePass this heeds FUSE. */
const InterpCode *interp_decode(Task *task, Arena *arena, const Flow *flow, uint32_t passes_off);

extern const Engine interp_engine;

#endif
