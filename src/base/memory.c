#include "base/memory.h"

#include <stdlib.h>

static void *resize_with_libc(void *context, void *block, size_t old_size, size_t new_size)
{
    (void)context;
    (void)old_size;
    if (new_size > 0)
        return block == NULL ? malloc(new_size) : realloc(block, new_size);
    free(block);
    return NULL;
}

OseAllocator allocator_or_default(const OseAllocator *allocator)
{
    return allocator != NULL ? *allocator : (OseAllocator){resize_with_libc, NULL};
}
