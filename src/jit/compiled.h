/* compiled.h - a program's finished code. */
#ifndef OSE_JIT_COMPILED_H
#define OSE_JIT_COMPILED_H

#include "jit/backend.h"
#include "jit/jit.h"

struct JitCode {
    void *memory;
    size_t size;
    const ReturnPoint *returns;
    uint32_t return_count;
    uint64_t stack_size; /* that its frames can never exceed, given the limit on guest frames */
};

#endif
