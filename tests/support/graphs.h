/* graphs.h - for tests that build IR of their own. */
#ifndef OSE_TESTS_GRAPHS_H
#define OSE_TESTS_GRAPHS_H

#include "jit/ir/ir.h"

/* A checked function that lasts as long as the task. */
IrFunction *empty_function(Task *task, uint32_t passes_off);

#endif
