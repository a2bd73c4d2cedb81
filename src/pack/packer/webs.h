/* webs.h - which of a script's register operands must have the same register, and which must differ.
 *
 * A web is the writes and reads that share a value. Webs that are live together interfere. A web is pinned
 * if something that cannot be renamed uses it, such as a call or the start of a function. */
#ifndef OSE_PACK_PACKER_WEBS_H
#define OSE_PACK_PACKER_WEBS_H

#include "pack/packer/script.h"

typedef struct {
    Value reg;
    bool is_pinned;
    uint32_t visit;      /* the last move whose chain it was in */
    IndexVec values;     /* in Script.values */
    IndexVec neighbours; /* the webs that it interferes with */
} Web;

typedef struct {
    Script *script;
    VEC(Web) all;
    IndexVec movable;   /* webs that have values and are not pinned */
    uint32_t *of_value; /* NO_INDEX for a constant */
    uint32_t *chain;    /* room for webs_move to list webs in */
    uint32_t visit;     /* counts the moves */
} Webs;

/* The script must be regular. Moving its statements makes the webs stale. */
Webs webs_find(Arena *arena, Script *script);

/* Moves a web to a register that the standard frame saves, exchanging the two registers in whichever webs
 * are in the way (a Kempe chain). Returns false, having changed nothing, if one of them cannot move.
 * Moving the web back, with `is_undo`, restores everything. */
bool webs_move(Webs *webs, uint32_t web, unsigned reg, bool is_undo);

#endif
