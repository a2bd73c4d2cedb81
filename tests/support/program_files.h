/* program_files.h - program files in memory, for tests of the formats. */
#ifndef OSE_TESTS_PROGRAM_FILES_H
#define OSE_TESTS_PROGRAM_FILES_H

#include "osecpu_tools.h"

typedef struct {
    uint8_t data[1 << 18];
    size_t size;
} File;

static inline OseBytes file_bytes(const File *file)
{
    return (OseBytes){file->data, file->size};
}

/* A sink that replaces the file's contents. */
OseSink file_sink(File *file);

/* The signature and then these nibbles; spaces are skipped. */
void file_from_nibbles(File *file, const char *nibbles);

/* Returns NULL if the file is refused. It is named "p.ose". */
OseModule *file_load(const File *file, OseError *error);

/* Fails the test unless the nibbles are refused with this cause and place. */
void assert_refused(const char *nibbles, const char *message);

#endif
