/* ledger.h - an allocator that counts its bytes, fills new ones with rubbish, and fails when told to. */
#ifndef OSE_TESTS_LEDGER_H
#define OSE_TESTS_LEDGER_H

#include "osecpu.h"

/* All zeros never fails. */
typedef struct {
    size_t held;
    size_t allocations; /* asked for, the failed ones too */
    size_t failing;     /* which of them fails, from 1 */
    bool keeps_failing; /* and so does every later one */
} Ledger;

void *ledger_resize(void *context, void *block, size_t old_size, size_t new_size);

/* Lasts as long as the block that it is written in. */
#define LEDGER_ALLOCATOR(ledger) (&(OseAllocator){ledger_resize, (ledger)})

/* Grants this many more allocations, and then none. */
void ledger_ration(Ledger *ledger, size_t allowance);

bool ledger_has_failed(const Ledger *ledger);

#endif
