/* program.h - a module made ready for one engine. */
#ifndef OSE_EMBED_PROGRAM_H
#define OSE_EMBED_PROGRAM_H

#include "interp/interp.h"
#include "jit/jit.h"

struct OseProgram {
    Arena arena;               /* holds all that the program points at */
    OseCompileOptions options; /* with the defaults filled in */
    Linkage linkage;
    JitCode *compiled; /* one of these two */
    const InterpCode *interpreted;
};

/* Fills in the defaults, of all fields if `options` is NULL, and refuses what no engine offers. */
OseCompileOptions compile_options_complete(Task *task, const Module *module,
                                           const OseCompileOptions *options);

#endif
