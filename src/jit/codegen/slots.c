/* slots.c - lay out the frame. Slots whose spans of use do not overlap share their bytes. */
#include "jit/codegen/allocator.h"

#include <stdlib.h>

enum { SLOT_SIZE = 8 };

static int by_first_use(const void *a, const void *b)
{
    const Slot *left = *(Slot *const *)a, *right = *(Slot *const *)b;
    if (left->first != right->first)
        return left->first < right->first ? -1 : 1;
    return left->occupant->id < right->occupant->id ? -1 : 1;
}

void assign_slots(Allocator *allocator)
{
    Arena *temp = allocator->function->temp;
    VEC(Slot *) slots = {0};
    VEC_EACH (Node *, node, allocator->function->nodes) {
        const Value *value = value_of(allocator, *node);
        Slot *slot = value != NULL && value->slot->is_used ? value->slot : NULL;
        if (slot == NULL)
            continue;
        if (slot->occupant == NULL) {
            *slot = (Slot){.first = value->first, .occupant = *node, .is_used = true};
            VEC_PUSH(temp, slots, slot);
        }
        slot->first = value->first < slot->first ? value->first : slot->first;
        slot->last = value->last > slot->last ? value->last : slot->last;
    }
    if (slots.count > 1)
        qsort(slots.items, slots.count, sizeof *slots.items, by_first_use);

    IndexVec busy_until = {0};
    VEC_EACH (Slot *, slot, slots) {
        uint32_t place = 0;
        while (place < busy_until.count && busy_until.items[place] >= (*slot)->first)
            place++;
        if (place == busy_until.count)
            VEC_PUSH(temp, busy_until, 0);
        busy_until.items[place] = (*slot)->last;
        (*slot)->offset = place * SLOT_SIZE;
    }
    allocator->result.frame_size = busy_until.count * SLOT_SIZE;
}
