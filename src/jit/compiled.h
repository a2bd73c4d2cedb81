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
    const uint32_t *entries; /* the offset of each entry function */
    uint64_t frames_once;    /* bytes of stack: of the functions that are active at most once, all together */
    uint64_t frames_repeated; /* and of the largest recursive function */
};

#endif
