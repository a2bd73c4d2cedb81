/* program.h - modules linked and made ready for one engine. */
#ifndef OSE_EMBED_PROGRAM_H
#define OSE_EMBED_PROGRAM_H

#include "interp/interp.h"
#include "jit/jit.h"

struct OseProgram {
    Arena arena; /* holds all that the program points at */
    Linkage linkage;
    VEC(JitCode *) compiled; /* for each module, or none if the program is interpreted */
};

/* Fills in the defaults, of all fields if `options` is NULL, and refuses what no engine offers. */
OseCompileOptions compile_options_complete(Task *task, const Module *module,
                                           const OseCompileOptions *options);

/* module.c: as ose_module_load, with this in the place of a language's loader. */
typedef void ModuleFiller(Task *task, Module *module, OseBytes input, const OseLoadOptions *options,
                          void *context);
OseStatus module_make(OseBytes input, const OseLoadOptions *options, ModuleFiller *fill, void *context,
                      OseModule **module, OseError *error);

/* link.c: gives each of the modules, the main one first, its flow and its imports, and leaves their code to
 * be set. Refuses the task if they cannot be linked. */
Linked *link_modules(Task *task, Arena *arena, const OseModule *main_module, const OseCompileOptions *options,
                     Linkage *linkage);

/* Fills in an OSE_REFUSED that names the program. */
OseStatus program_refuse(const OseProgram *program, OseError *error, const char *format, ...) PRINTF_LIKE(3);

/* The level that a host's number stands for. Refuses the task if there is none. */
int level_complete(Task *task, const Module *module, int level);

#endif
