/* random_outcome.h - runs a random program in a world of its own, and records what it is seen to do. */
#ifndef OSE_TESTS_RANDOM_OUTCOME_H
#define OSE_TESTS_RANDOM_OUTCOME_H

#include "random_program.h"

typedef struct {
    size_t size;
    uint64_t hash;
} Digest;

typedef struct {
    int32_t exit_status;
    OseTrapKind trap;
    uint32_t line;
    char report[sizeof(OseError){0}.message];
    Digest output, files, picture, warnings;
    Digest stops;      /* where each slice ended, the fuel that was left, and any snapshot */
    bool was_compiled; /* it started as machine code */
} RandomOutcome;

/* Returns NULL if there is no source, and aborts if it is refused. The caller frees the module. */
OseModule *random_module_load(const RandomModule *random, const char *name);

typedef struct {
    uint64_t fuel;       /* of each slice, doubling after each thousand; 0 for one run with no safe points */
    bool captures;       /* at some of the stops */
    uint32_t first_save; /* if not 0, it and a few later stops resume a snapshot in the other engine */
    uint32_t resident;   /* if not 0, paging is on */
} Slicing;

/* Aborts if the module cannot be compiled. */
RandomOutcome random_program_run(const OseModule *module, OseCompileOptions options, Slicing slicing);

/* Names the first thing that differs, or returns NULL. Of a report only the first line counts, since the
 * call stack depends on which functions are recovered. */
const char *random_outcome_difference(const RandomOutcome *a, const RandomOutcome *b);

#endif
