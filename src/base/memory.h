/* memory.h - every allocation goes through the host's allocator, with its size. */
#ifndef OSE_BASE_MEMORY_H
#define OSE_BASE_MEMORY_H

#include "osecpu.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns *allocator, or the C library's for NULL. */
OseAllocator allocator_or_default(const OseAllocator *allocator);

/* These return NULL on failure. New bytes are not cleared. */
static inline void *memory_resize(const OseAllocator *allocator, void *block, size_t old_size,
                                  size_t new_size)
{
    return allocator->resize(allocator->context, block, old_size, new_size);
}

static inline void *memory_allocate(const OseAllocator *allocator, size_t size)
{
    return memory_resize(allocator, NULL, 0, size);
}

/* With the C library's allocator, a large block's pages stay untouched. */
void *memory_allocate_zeroed(const OseAllocator *allocator, size_t size);

static inline void memory_free(const OseAllocator *allocator, void *block, size_t size)
{
    if (block != NULL)
        memory_resize(allocator, block, size, 0);
}

#endif
