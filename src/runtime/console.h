/* console.h - buffers between the guest's characters and the host's reads and writes. */
#ifndef OSE_RUNTIME_CONSOLE_H
#define OSE_RUNTIME_CONSOLE_H

#include "osecpu.h"

enum { CONSOLE_BUFFER_SIZE = 4096 };

typedef struct {
    uint32_t output_size;
    uint32_t output_limit; /* 0 sends every write to the host: it wants no buffering, or has failed */
    uint32_t input_next;
    uint32_t input_size;
    bool line_open; /* the last byte that the host got was not a newline */
    bool output_failed;
    bool input_ended;
    uint8_t output[CONSOLE_BUFFER_SIZE];
    uint8_t input[CONSOLE_BUFFER_SIZE];
} Console;

void console_init(Console *console, const OseHost *host);

/* These return false once the host has refused any output. */
bool console_write(Console *console, const OseHost *host, OseBytes bytes);
bool console_flush(Console *console, const OseHost *host);
bool console_stop_buffering(Console *console, const OseHost *host);

/* Flushes, and adds a newline if the output does not end with one. */
void console_end_line(Console *console, const OseHost *host);

/* Refills the empty input buffer, and takes its first byte; -1 at the end of input. */
int32_t console_refill(Console *console, const OseHost *host);
/* Waits for `size` bytes, and gives fewer only at the end of input. Returns how many. */
size_t console_read(Console *console, const OseHost *host, uint8_t *bytes, size_t size);

#endif
