/* format.h - what the writer and the reader of a machine's state agree on. */
#ifndef OSE_SNAPSHOT_FORMAT_H
#define OSE_SNAPSHOT_FORMAT_H

#include "snapshot/snapshot.h"

/* A pointer is one of these, or POINTER_FIRST_ARRAY and its array's number. Data blocks have the first. */
enum { POINTER_NULL, POINTER_API, POINTER_CODE, POINTER_FIRST_ARRAY };

typedef enum {
    SAVED_HEAP,
    SAVED_STACK,
    SAVED_READ_ONLY,
    SAVED_VIEW,
    SAVED_READ_ONLY_VIEW,
    SAVED_FREED,
    SAVED_FREED_INLINE, /* what STEP_DEAD_POINTER gives */
    SAVED_DATA_BLOCK    /* never in a file */
} SavedKind;

static inline bool kind_is_view(SavedKind kind)
{
    return kind == SAVED_VIEW || kind == SAVED_READ_ONLY_VIEW;
}

static inline bool kind_has_cells(SavedKind kind)
{
    return kind <= SAVED_READ_ONLY || kind == SAVED_DATA_BLOCK;
}

static inline uint32_t data_block_count(const Linkage *linkage)
{
    const Flow *last = linkage->modules[linkage->count - 1].flow;
    return last->first_slot + last->module->blocks.count;
}

/* A continuation's place is an instruction's position, times PLACE_KINDS, and one of these. A CND has a safe
 * point on each way out that leads back. */
typedef enum {
    PLACE_CALL,
    PLACE_HEAVY_CALL,
    PLACE_SAFE_POINT,
    PLACE_SECOND_SAFE_POINT,
    PLACE_KINDS
} PlaceKind;

/* NO_INDEX if no run can stop at the block's end. */
uint32_t place_of_block(const Flow *flow, uint32_t block);

/* The function that an activation started in. */
uint32_t activation_entry(const Activation *activation);

/* These take cells of any type but T_VPTR. The first gives each the one form of its value, which is in the
 * type's range and has no NaN's payload, and returns whether all had it. */
bool cells_normalise(ElementType type, void *cells, size_t count);
/* Converts between the host's byte order and little-endian. */
void cells_reorder(ElementType type, void *cells, size_t count);

#endif
