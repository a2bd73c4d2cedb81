/* swap_file.c - swap space in a temporary file. */
#include "host/swap_file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* /tmp is often in memory. */
static const char *folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen != NULL && chosen[0] != '\0' ? chosen : "/var/tmp";
}

static const char *describe(SwapFile *file, int error)
{
    snprintf(file->problem, sizeof file->problem, "the swap file in %.100s: %s", folder(), strerror(error));
    return file->problem;
}

static int create(SwapFile *file)
{
    char path[PATH_MAX];
    if ((size_t)snprintf(path, sizeof path, "%s/osecpu-swap-XXXXXX", folder()) >= sizeof path)
        return ENAMETOOLONG;
    file->descriptor = mkstemp(path);
    file->is_open = file->descriptor >= 0;
    return file->is_open && unlink(path) == 0 ? 0 : errno;
}

static const char *write_at(void *context, uint64_t offset, OseBytes bytes)
{
    SwapFile *file = context;
    int error = file->is_open ? 0 : create(file);
    for (size_t done = 0; error == 0 && done < bytes.size;) {
        ssize_t count =
            pwrite(file->descriptor, bytes.data + done, bytes.size - done, (off_t)(offset + done));
        error = count < 0 ? errno : 0;
        done += (size_t)count;
    }
    return error == 0 ? NULL : describe(file, error);
}

static const char *read_at(void *context, uint64_t offset, uint8_t *buffer, size_t size)
{
    SwapFile *file = context;
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(file->descriptor, buffer + done, size - done, (off_t)(offset + done));
        if (count <= 0)
            return describe(file, count == 0 ? EIO : errno);
        done += (size_t)count;
    }
    return NULL;
}

OseSwap swap_file_callbacks(SwapFile *file, uint64_t resident)
{
    return (OseSwap){resident, write_at, read_at, file};
}
