/* system.h - what the files of this folder share. They are for Windows 10, version 1903, and later.
 *
 * The program's manifest makes UTF-8 its code page, so that is what arguments and the C library use. */
#ifndef OSE_HOST_WINDOWS_SYSTEM_H
#define OSE_HOST_WINDOWS_SYSTEM_H

#include <io.h>
#include <windows.h>

#include "host/platform.h"

static inline HANDLE handle_of(int descriptor)
{
    return (HANDLE)_get_osfhandle(descriptor); /* NOLINT(performance-no-int-to-ptr) */
}

/* process.c */

extern HANDLE main_thread;

/* Returns once the thread is running. Ends the process on failure. */
void start_thread(void (*function)(void));
/* A precise timer to wait on. */
HANDLE create_timer(void);
void set_timer(HANDLE timer, int64_t microseconds);

/* signals.c */

extern HANDLE signal_delivered; /* an event that is set after each handler */

void prepare_signals(void);
/* Between these no handler runs. A thread may nest them. */
void hold_signals(void);
void allow_signals(void);
/* Signals must be held. Gives where it has stopped. */
OseInterruption suspend_main_thread(void);

/* streams.c */

void prepare_streams(void);
void restore_console(void);

#endif
