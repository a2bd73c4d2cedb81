/* dialect.h - the ASKA of the first revision. */
#ifndef OSE_ASKA_DIALECT_H
#define OSE_ASKA_DIALECT_H

#include "aska/preprocessor.h"
#include "front/emitter.h"

/* Whether a file uses a name that only the first revision has. */
bool dialect_is_used_by(Preprocessor *pp, const SourceFile *file);

/* Switches the compilation to the dialect. Returns its header, which is to be read next. */
const SourceFile *dialect_enter(Preprocessor *pp);

/* Gives the emitted code the dialect's meaning; comes just before emitter_finish. */
void dialect_translate(Emitter *emitter);

#endif
