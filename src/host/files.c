/* files.c - read and write whole files. */
#include "host/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 4096, MAX_LINKS = 40 };

/* Held while a temporary file exists. */
static pthread_mutex_t replacing = PTHREAD_MUTEX_INITIALIZER;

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
        ssize_t count = read(descriptor, contents->data + contents->size, capacity - contents->size);
        if (count <= 0)
            return count == 0 ? 0 : errno;
        contents->size += count;
    }
    return EFBIG;
}

int file_read(const char *path, size_t size_limit, FileContents *contents)
{
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return errno;
    int error = read_to_end(descriptor, size_limit, contents);
    close(descriptor);
    return error;
}

int file_write_all(int descriptor, OseBytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = write(descriptor, bytes.data + done, bytes.size - done);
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

/* Puts `name` in place of the last part of `path`, or of all of it if the name is absolute. */
static int set_last_name(char path[PATH_MAX], const char *name)
{
    const char *slash = strrchr(path, '/');
    size_t kept = slash == NULL || name[0] == '/' ? 0 : slash + 1 - path;
    return (size_t)snprintf(path + kept, PATH_MAX - kept, "%s", name) < PATH_MAX - kept ? 0 : ENAMETOOLONG;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static int follow_links(const char *path, char target[PATH_MAX])
{
    target[0] = '\0';
    int error = set_last_name(target, path);
    for (int links = 0; error == 0 && links < MAX_LINKS; links++) {
        char name[PATH_MAX];
        ssize_t length = readlink(target, name, sizeof name - 1);
        if (length < 0)
            return 0;
        name[length] = '\0';
        error = set_last_name(target, name);
    }
    return error != 0 ? error : ELOOP;
}

static int write_then_rename(char *temporary, const char *target, mode_t permissions, FileProducer producer)
{
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return errno;
    fchmod(descriptor, permissions); /* some file systems have none, which is no reason to fail */
    int error = write_and_close(descriptor, producer);
    if (error == 0 && rename(temporary, target) != 0)
        error = errno;
    if (error != 0)
        unlink(temporary);
    return error;
}

static int replace(const char *path, mode_t permissions, FileProducer producer)
{
    char target[PATH_MAX];
    char temporary[PATH_MAX];
    int error = follow_links(path, target);
    if (error == 0)
        error = set_last_name(memcpy(temporary, target, strlen(target) + 1), ".osecpu-XXXXXX");
    if (error != 0)
        return error;

    /* Neither Ctrl-C nor closing the window may leave the temporary file behind. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_mutex_lock(&replacing);
    error = write_then_rename(temporary, target, permissions, producer);
    pthread_mutex_unlock(&replacing);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static bool is_same(const struct stat *file, const struct stat *other)
{
    return file->st_dev == other->st_dev && file->st_ino == other->st_ino;
}

int file_produce(const char *path, FileProducer producer)
{
    struct stat file;
    if (stat(path, &file) != 0) {
        if (errno != ENOENT)
            return errno;
        mode_t mask = umask(0);
        umask(mask);
        return replace(path, 0666 & ~mask, producer);
    }
    /* /dev/stdout may lead to a regular file, which the shell has open and may be appending to. */
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat open_file;
        if (fstat(stream, &open_file) == 0 && is_same(&file, &open_file))
            return producer.write(producer.context, stream);
    }
    if (!S_ISREG(file.st_mode))
        return write_and_close(open(path, O_WRONLY), producer);
    return access(path, W_OK) != 0 ? errno : replace(path, file.st_mode & 0777, producer);
}

int file_foresee_error(const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0)
        return S_ISDIR(file.st_mode) ? EISDIR : 0;
    char folder[PATH_MAX];
    int error = errno == ENOENT ? follow_links(path, folder) : errno;
    if (error == 0)
        error = set_last_name(folder, ".");
    return error == 0 && access(folder, W_OK) != 0 ? errno : error;
}

static int write_bytes(void *bytes, int descriptor)
{
    return file_write_all(descriptor, *(const OseBytes *)bytes);
}

int file_write(const char *path, OseBytes bytes)
{
    return file_produce(path, (FileProducer){write_bytes, &bytes});
}

void file_stop_writing(void)
{
    pthread_mutex_lock(&replacing);
}

bool file_is_same(const char *path, const char *other_path)
{
    struct stat file;
    struct stat other;
    return stat(path, &file) == 0 && stat(other_path, &other) == 0 && S_ISREG(file.st_mode) &&
           is_same(&file, &other);
}

bool file_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && strcasecmp(dot, extension) == 0;
}
