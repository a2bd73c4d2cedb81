/* modelled.h - container 03: packed code, range coded a bit at a time while it is being expanded. */
#ifndef OSE_PACK_MODELLED_H
#define OSE_PACK_MODELLED_H

#include "pack/predictor.h"
#include "pack/range.h"

/* Expands into the unpacker's module, and returns the packed code. An encoder takes that from `code`; a
 * decoder gives NULL. */
OseBytes modelled_code(Unpacker *unpacker, RangeCoder *coder, Predictor *predictor, NibbleReader *code);

#endif
