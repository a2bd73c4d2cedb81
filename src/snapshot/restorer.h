/* restorer.h - the state of reading one machine. */
#ifndef OSE_SNAPSHOT_RESTORER_H
#define OSE_SNAPSHOT_RESTORER_H

#include "snapshot/format.h"

typedef struct {
    Handle handle;
    uint8_t kind;
    bool is_stacked; /* a stack array that has been given its place */
} RestoredArray;

/* A block that a run can stop at the end of. */
typedef struct {
    uint64_t key; /* its function, over its place */
    uint32_t block;
} Stop;

typedef struct {
    Stop *items;
    uint32_t count;
} Stops;

typedef struct {
    Input *input;
    Machine *machine;
    Arena *arena;
    VEC(RestoredArray) arrays; /* by number */
    uint32_t unstacked;        /* how many stack arrays have no place yet */
    Stops *stops;              /* for each module, in order of key; empty until needed */
} Restorer;

/* restore_heap.c */
void restore_array_table(Restorer *restorer);
Pointer take_pointer(Restorer *restorer);
/* Makes the heap's stack the arrays that come next in the input. */
void restore_stack_arrays(Restorer *restorer);
void restore_array_contents(Restorer *restorer);

#endif
