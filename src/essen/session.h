/* session.h - compile one entry after another, each into a module of its own.
 *
 * A session keeps the text of each function and the last value of each variable. An entry compiles again the
 * functions that it needs. Its module's first data blocks have a cell for each top-level variable that it
 * mentions, which it reads at its start and writes at every assignment, so a trap or a stop loses nothing. */
#ifndef OSE_ESSEN_SESSION_H
#define OSE_ESSEN_SESSION_H

#include "essen/syntax.h"

/* One for each TypeClass, and then one of bytes that say which variables have been assigned. */
enum { ASSIGNED_BLOCK = CLASS_COUNT, EXCHANGE_BLOCKS };

/* What a name has been left meaning. */
typedef struct Kept {
    const SourceFile *file; /* of a function; only its name and text last */
    uint32_t offset;
    const char *alias; /* of a name for a register */
    Type type;         /* of a variable or constant; otherwise unknown */
    uint8_t role;
    bool holds_numbers;
    uint8_t value[16]; /* a cell of the machine's */
} Kept;

typedef struct {
    Kept *kept;
    Kept outcome; /* all but the value, if the entry assigns it */
} Exchange;

/* Start one with `names.arena`, whose task must be the one that compiles. */
typedef struct Session {
    Words names;
    VEC(Exchange) exchanges; /* of the latest entry, by cell */
} Session;

/* As essen_compile. An entry that is refused changes nothing. */
void session_compile(Task *task, Module *module, OseBytes source, const OseLoadOptions *options,
                     Session *session);

/* Before the latest entry runs, and after. They take the cells of its first data blocks. */
void session_give_values(const Session *session, void *const cells[EXCHANGE_BLOCKS]);
void session_take_values(const Session *session, void *const cells[EXCHANGE_BLOCKS]);

#endif
