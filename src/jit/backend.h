/* backend.h - what the JIT asks of the one target that it is built for. */
#ifndef OSE_JIT_BACKEND_H
#define OSE_JIT_BACKEND_H

#include "jit/code.h"
#include "jit/codegen/codegen.h"

/* The code starts with the entry, of this type. It runs one of the entry functions on the stack that ends at
 * `stack_top`, or with NULL on the caller's. It returns true when an export returns, and false
 * when the machine has stopped. */
typedef bool (*CodeEntry)(Machine *machine, void *stack_top, const void *function);

extern const Target backend_target;

/* Begins the code with the routines that all functions share. Returns the label of flow function 0; those of
 * the others follow it. */
CodeLabel backend_start(Code *code, uint32_t function_count);

/* One region of a function, ready to be emitted. */
typedef struct {
    const IrFunction *function;
    Allocation allocation;
    Layout layout;
    uint32_t flow_function;
    CodeLabel function_labels; /* the first of each series */
    CodeLabel region_labels;
} Unit;

/* Returns the size of its frame. */
uint32_t backend_emit(Code *code, const Unit *unit);

/* Returns the size of the finished code, and moves each label to its offset there. */
size_t backend_settle(Code *code);
void backend_write(const Code *code, uint8_t *out);

#endif
