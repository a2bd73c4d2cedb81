/* saver.h - the state of writing one machine.
 *
 * Arrays are numbered in the order in which pointers to them are first written, so slots and generations
 * never reach the bytes. The table of arrays comes first in the file, so a muted pass finds the order. */
#ifndef OSE_SNAPSHOT_SAVER_H
#define OSE_SNAPSHOT_SAVER_H

#include "snapshot/format.h"

typedef struct {
    Handle handle;             /* 0 if no pointer leads to it: then only its size is saved */
    const ArrayRecord *record; /* level 1's, or NULL */
    uint32_t length;
    uint32_t parent, offset; /* of a view */
    uint8_t kind;
    uint8_t type;
} SavedArray;

typedef struct {
    Handle handle;
    const ArrayRecord *record;
    uint32_t number;
} FreedArray;

typedef struct {
    Output *output;
    Machine *machine;
    Arena *arena;
    VEC(SavedArray) arrays;
    /* These hold each number plus 1, and 0 for an array that has none yet. */
    uint32_t *by_slot;
    VEC(uint32_t) waiting; /* slots that number_slot is about to number */
    FreedArray *freed;     /* a hash table, at most half full */
    uint32_t freed_count, freed_capacity;
} Saver;

/* save_heap.c */
void start_numbering(Saver *saver);
void put_pointer(Saver *saver, Pointer pointer);
void number_lost_arrays(Saver *saver);
void save_array_table(Saver *saver);
void save_array_contents(Saver *saver);

#endif
