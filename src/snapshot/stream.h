/* stream.h - a snapshot's bytes: a header, and then numbers and raw bytes in checksummed chunks.
 *
 * Neither side holds more than one chunk, and the reader gives out no byte before its chunk has passed the
 * checksum. Any failure ends the task that the stream is being used in. */
#ifndef OSE_SNAPSHOT_STREAM_H
#define OSE_SNAPSHOT_STREAM_H

#include "base/task.h"

enum { SNAPSHOT_VERSION = 1, CHUNK_SIZE = 1 << 16, CHECKSUM_SLICES = 8 };

/* CRC-32, as in zlib and PNG, of all the chunks' contents so far. */
typedef struct {
    uint32_t table[CHECKSUM_SLICES][256];
    uint32_t value;
} Checksum;

typedef struct {
    Task *task;
    const OseSaveOptions *options;
    const char *name;
    bool is_muted; /* it then drops what it is given */
    size_t size;
    Checksum checksum;
    uint8_t chunk[CHUNK_SIZE];
} Output;

void output_start(Output *output);
void output_finish(Output *output);
void put_bytes(Output *output, const void *bytes, size_t size);
void put_number(Output *output, uint64_t number);
void put_signed(Output *output, int64_t number);
/* The size, and then the bytes. */
void put_counted(Output *output, const void *bytes, size_t size);

typedef struct {
    Task *task;
    const OseRestoreOptions *options;
    const char *name;
    uint64_t file_offset; /* of the end of what has been read */
    uint64_t chunk_offset;
    size_t next, size;
    Checksum checksum;
    uint8_t chunk[CHUNK_SIZE];
} Input;

void input_start(Input *input);
void input_finish(Input *input);
void take_bytes(Input *input, void *bytes, size_t size);
uint64_t take_word(Input *input);
int64_t take_signed(Input *input);
/* `what` names the number, for when it is above `most`. */
uint32_t take_number(Input *input, uint32_t most, const char *what);
/* What put_counted wrote, with a NUL after it. Its size is taken out of *allowance. */
OseBytes take_counted(Input *input, Arena *arena, uint32_t *allowance, const char *what);

_Noreturn void input_refuse(const Input *input, const char *format, ...) PRINTF_LIKE(2);

#endif
