/* files.c - examine, open and replace files, and make scratch files. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for O_TMPFILE */
#include "host/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

int platform_examine(const char *path, FileFacts *facts)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return errno;
    facts->kind = S_ISREG(file.st_mode) ? FILE_REGULAR : S_ISDIR(file.st_mode) ? FILE_FOLDER : FILE_SPECIAL;
    facts->device = file.st_dev;
    facts->number = file.st_ino;
    return 0;
}

int platform_stream_of(const FileFacts *facts)
{
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat file;
        if (fstat(stream, &file) == 0 && file.st_dev == facts->device && file.st_ino == facts->number)
            return stream;
    }
    return -1;
}

int platform_open_to_read(const char *path)
{
    return open(path, O_RDONLY);
}

int platform_open_to_write(const char *path)
{
    return open(path, O_WRONLY);
}

/* Replacing a file */

/* Puts `name` in place of the last part of `path`, or of all of it if the name is absolute. */
static int set_last_name(char path[PATH_CAPACITY], const char *name)
{
    const char *slash = strrchr(path, '/');
    size_t kept = slash == NULL || name[0] == '/' ? 0 : slash + 1 - path, room = PATH_CAPACITY - kept;
    return (size_t)snprintf(path + kept, room, "%s", name) < room ? 0 : ENAMETOOLONG;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static int follow_links(const char *path, char target[PATH_CAPACITY])
{
    target[0] = '\0';
    int error = set_last_name(target, path);
    for (int links = 0; error == 0 && links < MAX_LINKS; links++) {
        char name[PATH_CAPACITY];
        ssize_t length = readlink(target, name, sizeof name - 1);
        if (length < 0)
            return 0;
        name[length] = '\0';
        error = set_last_name(target, name);
    }
    return error != 0 ? error : ELOOP;
}

/* Those of the file, which must be writable, or else those of a new one. */
static int find_permissions(const char *path, mode_t *permissions)
{
    struct stat file;
    if (stat(path, &file) == 0) {
        *permissions = file.st_mode & 0777;
        return access(path, W_OK) == 0 ? 0 : errno;
    }
    mode_t mask = umask(0);
    umask(mask);
    *permissions = 0666 & ~mask;
    return 0;
}

typedef struct {
    char text[sizeof "/proc/self/fd/" + 3 * sizeof(int)];
} DescriptorPath;

static DescriptorPath path_of(int descriptor)
{
    DescriptorPath path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

/* A file with no name leaves nothing behind, even after SIGKILL. -1 where there can be none. */
static int open_unnamed(const char *beside)
{
#ifdef O_TMPFILE
    char folder[PATH_CAPACITY];
    if (set_last_name(memcpy(folder, beside, strlen(beside) + 1), ".") == 0 &&
        access("/proc/self/fd", X_OK) == 0)
        return open(folder, O_TMPFILE | O_WRONLY, 0600);
#endif
    (void)beside;
    return -1;
}

int platform_begin_replacement(const char *path, Replacement *replacement)
{
    char *target = replacement->target, *temporary = replacement->temporary;
    mode_t permissions = 0;
    int error = find_permissions(path, &permissions);
    if (error == 0)
        error = follow_links(path, target);
    if (error == 0)
        error = set_last_name(memcpy(temporary, target, strlen(target) + 1), ".osecpu-XXXXXX");
    if (error != 0)
        return error;
    replacement->unnamed = open_unnamed(target);
    replacement->descriptor = replacement->unnamed >= 0 ? dup(replacement->unnamed) : mkstemp(temporary);
    if (replacement->descriptor < 0) {
        error = errno;
        if (replacement->unnamed >= 0)
            close(replacement->unnamed);
        return error;
    }
    /* Some file systems have no permissions, which is no reason to fail. */
    fchmod(replacement->descriptor, permissions);
    return 0;
}

/* A link cannot replace a file, so this takes a temporary name that it has just seen to be free. */
static int name_unnamed(Replacement *replacement)
{
    int placeholder = mkstemp(replacement->temporary);
    if (placeholder < 0 || close(placeholder) != 0 || unlink(replacement->temporary) != 0 ||
        linkat(AT_FDCWD, path_of(replacement->unnamed).text, AT_FDCWD, replacement->temporary,
               AT_SYMLINK_FOLLOW) != 0)
        return errno;
    close(replacement->unnamed);
    replacement->unnamed = -1;
    return 0;
}

int platform_finish_replacement(Replacement *replacement)
{
    int error = replacement->unnamed >= 0 ? name_unnamed(replacement) : 0;
    return error == 0 && rename(replacement->temporary, replacement->target) != 0 ? errno : error;
}

void platform_abandon_replacement(const Replacement *replacement)
{
    if (replacement->unnamed >= 0)
        close(replacement->unnamed);
    else
        unlink(replacement->temporary);
}

int platform_foresee_creation(const char *path)
{
    char folder[PATH_CAPACITY];
    int error = follow_links(path, folder);
    if (error == 0)
        error = set_last_name(folder, ".");
    return error == 0 && access(folder, W_OK) != 0 ? errno : error;
}

/* Scratch files */

/* /tmp is often in memory. */
const char *platform_scratch_folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen != NULL && chosen[0] != '\0' ? chosen : "/var/tmp";
}

int platform_open_scratch(int *descriptor)
{
    char path[PATH_CAPACITY];
    if ((size_t)snprintf(path, sizeof path, "%s/osecpu-swap-XXXXXX", platform_scratch_folder()) >=
        sizeof path)
        return ENAMETOOLONG;
    *descriptor = mkstemp(path);
    return *descriptor >= 0 && unlink(path) == 0 ? 0 : errno;
}

ptrdiff_t platform_read_at(int descriptor, uint64_t offset, uint8_t *buffer, size_t size)
{
    return pread(descriptor, buffer, size, (off_t)offset);
}

ptrdiff_t platform_write_at(int descriptor, uint64_t offset, OseBytes bytes)
{
    return pwrite(descriptor, bytes.data, bytes.size, (off_t)offset);
}
