/* history.h - what level 1 remembers: where arrays were made and freed, and which places have wrapped.
 *
 * It only adds to reports. Where the host has no memory for a record, the run goes on without it. */
#ifndef OSE_RUNTIME_HISTORY_H
#define OSE_RUNTIME_HISTORY_H

#include "runtime/heap.h"

typedef struct Machine Machine;

typedef struct {
    const Instr *step; /* NULL if the place is not known */
    uint32_t module;   /* in the linkage */
} Spot;

typedef struct {
    Handle handle;
    Handle source; /* of a view: the array that it was made from */
    Spot made;
    Spot freed;
    uint32_t length;
} ArrayRecord;

typedef struct {
    ArrayRecord *items;
    uint32_t capacity;
} ArrayRecords;

enum { REMEMBERED_FREES = 1 << 16 };

/* All zeros is empty. */
typedef struct {
    ArrayRecords by_slot;
    ArrayRecords freed; /* a ring, once it has REMEMBERED_FREES */
    uint32_t next_freed;
    uint64_t *wrapped; /* a hash set of places, at most half full */
    uint32_t wrapped_count;
    uint32_t wrapped_capacity;
} History;

void history_free(Machine *machine);

/* A step of the running module has made or freed an array. */
void history_note_made(Machine *machine, const Instr *step, Handle handle, uint32_t length);
void history_note_freed(Machine *machine, const Instr *step, Handle handle, uint32_t length);

/* The record made with an array, until its slot has another; otherwise NULL. */
const ArrayRecord *history_find(const History *history, Handle handle);
/* These return false if there is no memory. The key must be new, and not 0. */
bool history_add_record(Machine *machine, const ArrayRecord *record);
bool history_add_wrapped(Machine *machine, uint64_t key);

/* Adds to a report all that is known of an array. */
void history_describe(const Machine *machine, Handle handle, OseError *report);

/* Warns the host of the arrays from malloc that are still alive. */
void history_report_leaks(Machine *machine);

#endif
