/* swap_file.c - swap space in a temporary file. */
#include "host/swap_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "host/platform.h"

static const char *describe(SwapFile *file, int error)
{
    if (error == 0)
        return NULL;
    snprintf(file->problem, sizeof file->problem, "the swap file in %.100s: %s", platform_scratch_folder(),
             strerror(error));
    return file->problem;
}

/* Reads into `buffer`, or else writes `bytes`. Either way it moves bytes.size of them, or fails. */
static int transfer(const SwapFile *file, uint64_t offset, uint8_t *buffer, OseBytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        size_t left = bytes.size - done;
        ptrdiff_t count =
            buffer != NULL
                ? platform_read_at(file->descriptor, offset + done, buffer + done, left)
                : platform_write_at(file->descriptor, offset + done, (OseBytes){bytes.data + done, left});
        if (count <= 0)
            return count == 0 ? EIO : errno;
        done += (size_t)count;
    }
    return 0;
}

static const char *write_at(void *context, uint64_t offset, OseBytes bytes)
{
    SwapFile *file = context;
    int error = file->is_open ? 0 : platform_open_scratch(&file->descriptor);
    file->is_open = error == 0;
    return describe(file, error != 0 ? error : transfer(file, offset, NULL, bytes));
}

static const char *read_at(void *context, uint64_t offset, uint8_t *buffer, size_t size)
{
    SwapFile *file = context;
    return describe(file, transfer(file, offset, buffer, (OseBytes){NULL, size}));
}

OseSwap swap_file_callbacks(SwapFile *file, uint64_t resident)
{
    return (OseSwap){resident, write_at, read_at, file};
}
