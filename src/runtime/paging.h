/* paging.h - keeps the arrays' memory near a limit by swapping whole arrays out to the host.
 *
 * A swapped-out array has kind ARRAY_SWAPPED, no cells, no run and a length of 0, so it fails every short
 * path and the checks bring it in. Descriptors never move for this. A function that gives false has trapped.
 */
#ifndef OSE_RUNTIME_PAGING_H
#define OSE_RUNTIME_PAGING_H

#include "runtime/machine.h"

/* False means no memory. Arrays that already exist are never swapped. */
bool paging_start(Machine *machine, const OseSwap *swap);
void paging_free(Machine *machine);

/* Whether a block of this size is worth swapping. The others go in slabs. */
bool paging_takes(const Paging *paging, uint64_t size);
/* Comes before the making of an array with such a block, and paging_admit after it. If the host has no
 * memory, it gives false with no trap. */
bool paging_make_room(Machine *machine, uint64_t size);
void paging_admit(Heap *heap, const Array *array);
/* Comes before the freeing of any array, whose kind and length it puts back. */
void paging_dismiss(Machine *machine, Array *array);

/* Makes any array resident, or a view's parent. That may swap out any other array that is not pinned. */
bool paging_bring_in(Machine *machine, const Array *array);

static inline bool machine_bring_in(Machine *machine, const Array *array)
{
    return LIKELY(machine->heap.paging == NULL) || paging_bring_in(machine, array);
}

/* An array stays pinned until the guest next calls out, allocates, or misses an array that is not. */
bool paging_pin(Machine *machine, const Array *array);
void paging_unpin_all(Paging *paging);

#endif
