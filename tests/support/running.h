/* running.h - runs a module and keeps all that it says. */
#ifndef OSE_TESTS_RUNNING_H
#define OSE_TESTS_RUNNING_H

#include "osecpu.h"

/* The program's output and then its trap report, cut short if need be. */
typedef struct {
    char text[2048];
} Transcript;

/* Fails the test if the module cannot be compiled. Every file argument holds "file". */
Transcript transcript_of(const OseModule *module, OseCompileOptions options, uint64_t max_memory);

#endif
