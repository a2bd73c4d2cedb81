/* target.h - what a fuzz target is. libfuzzer.c drives one with made-up inputs, and replay.c with files.
 *
 * An input is in its ordinary format, so a finding can also be given to the osecpu or osegen command. */
#ifndef OSE_TESTS_FUZZ_TARGET_H
#define OSE_TESTS_FUZZ_TARGET_H

#include "base/compiler.h"
#include "osecpu.h"

#define BYTES(text)                                                                                          \
    {                                                                                                        \
        (const uint8_t *)(text), sizeof(text) - 1                                                            \
    }

typedef struct {
    const char *name;
    /* Returns whether the parser accepted the input, and aborts on a fault. */
    bool (*try_input)(OseBytes input);
    /* These keep a mutated input in its format: it gets `start`, and then any repair that `mend` makes. */
    OseBytes start;
    void (*mend)(uint8_t *data, size_t size);
} Target;

/* Each program has one table, which ends with a NULL name. */
extern const Target targets[];

/* Exits if there is none. */
const Target *target_named(const char *name);

/* The caller frees the data, which has no spare byte for an overrun to land in. Exits on failure. */
OseBytes read_whole_file(const char *path);

/* A copy with a final 0, which the caller frees. */
char *text_of(OseBytes bytes);

/* Replaces each slash, so that no made-up path leads out of the current folder. */
void keep_paths_local(char *text, size_t size);

_Noreturn void report_fault(const char *format, ...) PRINTF_LIKE(1);

#endif
