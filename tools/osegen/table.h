/* table.h - a hash table from names to things. */
#ifndef OSEGEN_TABLE_H
#define OSEGEN_TABLE_H

#include "base/arena.h"

typedef struct {
    const char *name;
    void *value;
} TableEntry;

/* Start one with `arena` and `ignores_case` set and the rest zero. */
typedef struct {
    Arena *arena;
    bool ignores_case;
    TableEntry *entries;
    size_t count;
    size_t capacity;
} Table;

/* Returns NULL for a name that is absent. */
void *table_get(const Table *table, const char *name);
/* Adds or replaces. The table keeps `name`, not a copy. */
void table_set(Table *table, const char *name, void *value);

#endif
