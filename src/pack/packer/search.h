/* search.h - improve a script's registers, order and spellings by trying changes at random.
 *
 * The dice are seeded and the effort is a count of candidates, so the result is always the same. */
#ifndef OSE_PACK_PACKER_SEARCH_H
#define OSE_PACK_PACKER_SEARCH_H

#include "pack/packer/script.h"

/* Prices are in 256ths of a bit. */
enum { PRICE_OF_BIT = 256, PRICE_OF_NIBBLE = 4 * PRICE_OF_BIT };

typedef struct {
    uint64_t (*price)(void *context, const Script *script);
    void *context;
    uint32_t candidates;
    uint32_t heat; /* how much dearer a candidate may be and still be kept, at first */
} SearchPlan;

/* Leaves the cheapest script that it met. */
void script_search(Task *task, Script *script, const SearchPlan *plan);

#endif
