/* forms.h - the steps of packing that do not work on a script. Each body starts at a file's third byte. */
#ifndef OSE_PACK_PACKER_FORMS_H
#define OSE_PACK_PACKER_FORMS_H

#include "pack/unpack.h"

/* A verified copy without line records, NOPs and the remarks that are only hints. Its labels are numbered
 * from 0 in their old order, and each instruction's origin is its index. */
Module *module_strip(Task *task, Arena *arena, const Module *module);

/* Why upstream would refuse `file`, which `module` was read from, or NULL. The text is in `arena`. */
const char *upstream_objection(Arena *arena, Arena *scratch, const Module *module, OseBytes file);

/* This and modelled_pack return an empty body if the input is too large for them. */
OseBytes tek5_pack(Task *task, Arena *arena, OseBytes body);

/* `price` gets the size in 256ths of a bit. The code must be valid. */
OseBytes modelled_pack(Task *task, Arena *arena, NibbleReader code, uint64_t *price);

#endif
