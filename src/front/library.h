/* library.h - the guest library, as any front end sees it.
 *
 * The library is the ASKA text of stdlib/, so src/aska/library.c does this work. A file is parsed when one of
 * its functions is first asked for, and only the functions that were asked for join the program's module. */
#ifndef OSE_FRONT_LIBRARY_H
#define OSE_FRONT_LIBRARY_H

#include "front/coder.h"
#include "front/spelling.h"

typedef enum {
    LIBRARY_ABSENT,
    LIBRARY_PLAIN,
    LIBRARY_GENERIC /* its first parameter is an array or pointer; it has a version for each element type */
} LibraryKind;

LibraryKind library_kind(const char *name);
void library_offer_names(Speller *speller);

typedef struct LibraryUnit LibraryUnit;
typedef struct LibraryUse LibraryUse;

/* Start one with its coder. */
typedef struct {
    Coder *coder;
    VEC(LibraryUnit *) units;
    VEC(LibraryUse) uses;
} Library;

/* The signature and label of a function that is not absent, for an EXPR_INVOKE. Only a generic one heeds
 * `element`, which must then be a number's type. This emits nothing, so it can be called at any time. */
Function *library_function(Library *library, const char *name, Type element);

/* Emits the functions that were asked for, behind a jump. Call it once, outside any function, after the rest
 * of the program and before check_truth_uses and emitter_finish. */
void library_link(Library *library);

#endif
