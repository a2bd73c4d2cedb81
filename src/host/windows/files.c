/* files.c - examine, open and replace files, and make scratch files.
 *
 * The narrow functions of Windows stop at 260 bytes, so these use the wide ones. */
#include "host/windows/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static int last_error(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME: return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION: return EACCES;
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_PARAMETER: return EINVAL;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_NOT_ENOUGH_MEMORY: return ENOMEM;
    default: return EIO;
    }
}

typedef struct {
    WCHAR text[PATH_CAPACITY];
} WidePath;

/* One that is too long becomes empty, and so names no file. */
static WidePath widen(const char *path)
{
    WidePath wide;
    if (MultiByteToWideChar(CP_ACP, 0, path, -1, wide.text, PATH_CAPACITY) == 0)
        wide.text[0] = 0;
    return wide;
}

/* `length` is the result of the call that has filled `wide`. */
static int narrow(DWORD length, const WidePath *wide, char path[PATH_CAPACITY])
{
    if (length == 0)
        return last_error();
    bool fits = length < PATH_CAPACITY &&
                WideCharToMultiByte(CP_ACP, 0, wide->text, -1, path, PATH_CAPACITY, NULL, NULL) != 0;
    return fits ? 0 : ENAMETOOLONG;
}

/* With no right to read or write, which no other user of the file can forbid. */
static HANDLE open_to_examine(const char *path)
{
    return CreateFileW(widen(path).text, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

static FileFacts facts_of(HANDLE file)
{
    BY_HANDLE_FILE_INFORMATION information;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &information))
        return (FileFacts){.kind = FILE_SPECIAL};
    return (FileFacts){information.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR,
                       information.dwVolumeSerialNumber,
                       (uint64_t)information.nFileIndexHigh << 32 | information.nFileIndexLow};
}

static int find_full_path(const char *path, char full[PATH_CAPACITY])
{
    WidePath found;
    return path[0] == '\0'
               ? ENOENT
               : narrow(GetFullPathNameW(widen(path).text, PATH_CAPACITY, found.text, NULL), &found, full);
}

/* NUL, CON and pipes are known by their names: to open a pipe would use up its connection. */
int platform_examine(const char *path, FileFacts *facts)
{
    static const char device_prefix[] = "\\\\.\\";
    char full[PATH_CAPACITY];
    int error = find_full_path(path, full);
    *facts = (FileFacts){.kind = FILE_SPECIAL};
    if (error != 0 || strncmp(full, device_prefix, strlen(device_prefix)) == 0)
        return error;
    HANDLE file = open_to_examine(path);
    if (file == INVALID_HANDLE_VALUE)
        return last_error();
    *facts = facts_of(file);
    CloseHandle(file);
    return 0;
}

int platform_stream_of(const FileFacts *facts)
{
    for (int stream = STANDARD_OUTPUT; stream <= STANDARD_ERROR; stream++) {
        FileFacts file = facts_of(handle_of(stream));
        if (file.kind == FILE_REGULAR && file.device == facts->device && file.number == facts->number)
            return stream;
    }
    return -1;
}

static int open_existing(const char *path, int access)
{
    int descriptor = _open(path, access);
    FileFacts facts;
    if (descriptor < 0 && errno == EACCES && platform_examine(path, &facts) == 0 && facts.kind == FILE_FOLDER)
        errno = EISDIR;
    return descriptor;
}

int platform_open_to_read(const char *path)
{
    return open_existing(path, _O_RDONLY);
}

int platform_open_to_write(const char *path)
{
    return open_existing(path, _O_WRONLY);
}

/* Replacing a file */

/* Makes a file in the folder that `inside`, up to its last backslash, names. */
static int create_temporary(const char *inside, int flags, char path[PATH_CAPACITY], int *descriptor)
{
    const char *backslash = strrchr(inside, '\\');
    int folder_length = backslash == NULL ? 0 : (int)(backslash + 1 - inside);
    for (unsigned attempt = 0;; attempt++) {
        if (snprintf(path, PATH_CAPACITY, "%.*s.osecpu-%lx-%x", folder_length, inside, GetCurrentProcessId(),
                     attempt) >= PATH_CAPACITY)
            return ENAMETOOLONG;
        *descriptor = _open(path, _O_CREAT | _O_EXCL | _O_RDWR | flags, _S_IREAD | _S_IWRITE);
        if (*descriptor >= 0 || errno != EEXIST)
            return *descriptor >= 0 ? 0 : errno;
    }
}

static int find_target(const char *path, char target[PATH_CAPACITY])
{
    DWORD attributes = GetFileAttributesW(widen(path).text);
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_READONLY))
        return EACCES;
    bool is_link = attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT);
    HANDLE file = is_link ? open_to_examine(path) : INVALID_HANDLE_VALUE;
    if (file == INVALID_HANDLE_VALUE)
        return find_full_path(path, target);
    WidePath found;
    int error =
        narrow(GetFinalPathNameByHandleW(file, found.text, PATH_CAPACITY, FILE_NAME_OPENED), &found, target);
    CloseHandle(file);
    return error;
}

int platform_begin_replacement(const char *path, Replacement *replacement)
{
    int error = find_target(path, replacement->target);
    return error != 0
               ? error
               : create_temporary(replacement->target, 0, replacement->temporary, &replacement->descriptor);
}

/* ReplaceFile would keep the old file's permissions, but can fail with neither file in its place. */
int platform_finish_replacement(Replacement *replacement)
{
    WidePath from = widen(replacement->temporary), to = widen(replacement->target);
    return MoveFileExW(from.text, to.text, MOVEFILE_REPLACE_EXISTING) ? 0 : last_error();
}

void platform_abandon_replacement(const Replacement *replacement)
{
    remove(replacement->temporary);
}

/* Only trying tells what a folder's access list allows. */
int platform_foresee_creation(const char *path)
{
    Replacement trial;
    int error = find_target(path, trial.target);
    if (error == 0)
        error = create_temporary(trial.target, _O_TEMPORARY, trial.temporary, &trial.descriptor);
    if (error == 0)
        _close(trial.descriptor);
    return error;
}

/* Scratch files */

const char *platform_scratch_folder(void)
{
    static char folder[PATH_CAPACITY];
    WidePath found;
    return narrow(GetTempPathW(PATH_CAPACITY, found.text), &found, folder) == 0 ? folder : ".\\";
}

int platform_open_scratch(int *descriptor)
{
    char path[PATH_CAPACITY];
    return create_temporary(platform_scratch_folder(), _O_TEMPORARY, path, descriptor);
}

static ptrdiff_t transfer_at(int descriptor, uint64_t offset, void *bytes, size_t size, bool writes)
{
    enum { MAX_PART = 1 << 24 };
    HANDLE file = handle_of(descriptor);
    OVERLAPPED place = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
    DWORD part = (DWORD)min(size, MAX_PART), count = 0;
    if (writes ? WriteFile(file, bytes, part, &count, &place) : ReadFile(file, bytes, part, &count, &place))
        return count;
    errno = last_error();
    return -1;
}

ptrdiff_t platform_read_at(int descriptor, uint64_t offset, uint8_t *buffer, size_t size)
{
    return transfer_at(descriptor, offset, buffer, size, false);
}

ptrdiff_t platform_write_at(int descriptor, uint64_t offset, OseBytes bytes)
{
    return transfer_at(descriptor, offset, (void *)bytes.data, bytes.size, true);
}
