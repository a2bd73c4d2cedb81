/* files.c - read and write whole files. */
#include "host/files.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "host/platform.h"

enum { FIRST_CAPACITY = 4096, MAX_TRANSFER = 1 << 30 };

/* Held while a temporary file exists. */
static pthread_mutex_t replacing = PTHREAD_MUTEX_INITIALIZER;

/* Not every system takes more in one call. */
static unsigned part_of(size_t size)
{
    return size < MAX_TRANSFER ? (unsigned)size : MAX_TRANSFER;
}

static int read_to_end(int descriptor, size_t size_limit, FileContents *contents)
{
    size_t capacity = 0;
    contents->size = 0;
    while (contents->size <= size_limit) {
        if (contents->size == capacity) {
            capacity = capacity == 0 ? FIRST_CAPACITY : 2 * capacity;
            capacity = capacity > size_limit ? size_limit + 1 : capacity;
            uint8_t *data = realloc(contents->data, capacity);
            if (data == NULL)
                return ENOMEM;
            contents->data = data;
        }
        ssize_t count = read(descriptor, contents->data + contents->size, part_of(capacity - contents->size));
        if (count <= 0)
            return count == 0 ? 0 : errno;
        contents->size += count;
    }
    return EFBIG;
}

int file_read(const char *path, size_t size_limit, FileContents *contents)
{
    int descriptor = platform_open_to_read(path);
    if (descriptor < 0)
        return errno;
    int error = read_to_end(descriptor, size_limit, contents);
    close(descriptor);
    return error;
}

int file_write_all(int descriptor, OseBytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = write(descriptor, bytes.data + done, part_of(bytes.size - done));
        if (count < 0)
            return errno;
        done += count;
    }
    return 0;
}

static int write_and_close(int descriptor, FileProducer producer)
{
    if (descriptor < 0)
        return errno;
    int error = producer.write(producer.context, descriptor);
    return close(descriptor) != 0 && error == 0 ? errno : error;
}

typedef struct {
    const char *path;
    FileProducer producer;
} Request;

static int replace(void *argument)
{
    const Request *request = argument;
    Replacement replacement;
    pthread_mutex_lock(&replacing);
    int error = platform_begin_replacement(request->path, &replacement);
    if (error == 0) {
        error = write_and_close(replacement.descriptor, request->producer);
        if (error == 0)
            error = platform_finish_replacement(&replacement);
        if (error != 0)
            platform_abandon_replacement(&replacement);
    }
    pthread_mutex_unlock(&replacing);
    return error;
}

int file_produce(const char *path, FileProducer producer)
{
    FileFacts facts;
    int error = platform_examine(path, &facts);
    if (error == 0) {
        /* /dev/stdout may lead to a regular file, which the shell has open and may be appending to. */
        int stream = platform_stream_of(&facts);
        if (stream >= 0)
            return producer.write(producer.context, stream);
        if (facts.kind != FILE_REGULAR)
            return write_and_close(platform_open_to_write(path), producer);
    } else if (error != ENOENT) {
        return error;
    }
    /* Neither Ctrl-C nor closing the window may leave the temporary file behind. */
    return platform_without_signals(replace, &(Request){path, producer});
}

int file_foresee_error(const char *path)
{
    FileFacts facts;
    int error = platform_examine(path, &facts);
    if (error == 0)
        return facts.kind == FILE_FOLDER ? EISDIR : 0;
    return error == ENOENT ? platform_foresee_creation(path) : error;
}

static int write_bytes(void *bytes, int descriptor)
{
    return file_write_all(descriptor, *(const OseBytes *)bytes);
}

int file_write(const char *path, OseBytes bytes)
{
    return file_produce(path, (FileProducer){write_bytes, &bytes});
}

int file_close_stream(FILE *stream)
{
    int error = fflush(stream) != 0 || ferror(stream) ? errno : 0;
    return fclose(stream) != 0 && error == 0 ? errno : error;
}

static int print_to(void *context, int descriptor)
{
    int (*const *print)(FILE *) = context;
    int copy = dup(descriptor);
    if (copy < 0)
        return errno;
    FILE *stream = fdopen(copy, "wb");
    if (stream == NULL) {
        close(copy);
        return ENOMEM;
    }
    int error = (*print)(stream), stream_error = file_close_stream(stream);
    return error != 0 ? error : stream_error;
}

int file_print(const char *path, int (*print)(FILE *stream))
{
    return file_produce(path, (FileProducer){print_to, &print});
}

void file_stop_writing(void)
{
    pthread_mutex_lock(&replacing);
}

bool file_is_same(const char *path, const char *other_path)
{
    FileFacts file, other;
    return platform_examine(path, &file) == 0 && platform_examine(other_path, &other) == 0 &&
           file.kind == FILE_REGULAR && file.device == other.device && file.number == other.number;
}

bool file_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && strcasecmp(dot, extension) == 0;
}
