/* platform.h - all that the command needs of the system beyond standard C, POSIX threads, getopt_long, and
 * read, write and close. The folders posix/ and windows/ each supply it.
 *
 * Calls that can fail return 0 or an errno value. Text and paths are UTF-8, and streams are binary. */
#ifndef OSE_HOST_PLATFORM_H
#define OSE_HOST_PLATFORM_H

#include <signal.h>
#include <stddef.h>

#include "osecpu_tools.h"

/* The process */

/* Comes first, on the main thread. After it, a closed pipe is a failed write like any other. */
void platform_start(void);
/* Says this on standard error, and exits with no clean-up. Any thread or signal handler may call it. It is
 * not _Noreturn, which would make ASan complain on the JIT's stack. */
void platform_exit_now(const char *message, int status);
long platform_process_number(void);

/* Time */

/* From a clock that never goes back. */
int64_t platform_microseconds(void);
/* For a signal handler: the processor time that the main thread has had. */
int64_t platform_worked_microseconds(void);
/* Ends early once a signal handler has set *gives_up. */
void platform_sleep(uint32_t milliseconds, const volatile sig_atomic_t *gives_up);

/* Signals
 *
 * A handler runs while the main thread stands still at any instruction, so it must not allocate or lock. What
 * the main thread was waiting for goes on afterwards. */

/* Each may be NULL. */
typedef struct {
    void (*on_interrupt)(void); /* Ctrl-C, unless the process was started with it ignored */
    void (*on_tick)(void);
    void (*on_user_signal)(unsigned number); /* 1 or 2 */
    /* Runs on the main thread. It may leave by a jump; if it returns, the process crashes. */
    void (*on_illegal_instruction)(const void *address);
} SignalHandlers;

/* The handlers must last until the release, which restores what was there before. */
void platform_catch_signals(const SignalHandlers *handlers);
void platform_release_signals(void);
/* In microseconds; a delay of 0 stops the ticks. A handler may call this. */
void platform_set_ticks(uint64_t delay, uint32_t period);
/* Signals wait until the work is done. A thread that it starts takes none. */
int platform_without_signals(int (*work)(void *), void *context);
/* Ends the process as an uncaught Ctrl-C would. */
void platform_raise_interrupt(void);

/* Calls a signal handler with the main thread's registers, once in each period of real time, in microseconds.
 * ENOSYS where that cannot be done. Any thread may stop it. */
int platform_start_sampling(void (*on_sample)(const OseInterruption *at), uint32_t period);
void platform_stop_sampling(void);
/* The clock that weighs samples: the main thread's processor time if that is precise, or else real time. */
int64_t platform_sampled_microseconds(void);
extern const char platform_sampled_time[]; /* its name */

/* Standard streams */

typedef enum { STANDARD_INPUT, STANDARD_OUTPUT, STANDARD_ERROR } StandardStream; /* their descriptors */

bool platform_is_terminal(StandardStream stream);
/* Takes no lock, so a signal handler may call it. */
void platform_write_error(OseBytes bytes);
/* Like fwrite to stdout. False after setting errno. */
bool platform_write_output(OseBytes bytes);
/* The lock of stdout, which a thread may take more than once. */
void platform_lock_output(void);
void platform_unlock_output(void);

/* Waits until a read would not. False if a signal came first. */
bool platform_await_input(void);
/* 0 at the end of input, or on failure. */
size_t platform_read_input(uint8_t *buffer, size_t capacity);
/* For a signal handler: the read that is waiting, and all later ones, find the end of input. */
void platform_end_input(void);
/* What someone at a terminal presses for the end of input. */
extern const char platform_end_of_input_keys[];

/* Files */

enum { PATH_CAPACITY = 4096 };

typedef struct {
    enum { FILE_REGULAR, FILE_FOLDER, FILE_SPECIAL } kind;
    uint64_t device, number; /* together they tell one file from another */
} FileFacts;

int platform_examine(const char *path, FileFacts *facts);
/* The standard output or error, if that is this file; else -1. */
int platform_stream_of(const FileFacts *facts);

/* These open a file that exists. They return its descriptor, or -1 and set errno. */
int platform_open_to_read(const char *path);
int platform_open_to_write(const char *path);

/* A new file that is to take the place of `target`. */
typedef struct {
    int descriptor;
    int unnamed; /* the system's own */
    char temporary[PATH_CAPACITY];
    char target[PATH_CAPACITY];
} Replacement;

/* The target is where any symbolic links lead, and need not exist. */
int platform_begin_replacement(const char *path, Replacement *replacement);
/* Once the descriptor is closed, the first of these, or the second, or both if the first fails. */
int platform_finish_replacement(Replacement *replacement);
void platform_abandon_replacement(const Replacement *replacement);
/* Why no file can be made at this path, where there is none yet. */
int platform_foresee_creation(const char *path);

/* A folder for large temporary files. */
const char *platform_scratch_folder(void);
/* Makes a file there that goes with the process. */
int platform_open_scratch(int *descriptor);
/* As pread and pwrite: they return how many bytes were moved, or -1 and set errno. */
ptrdiff_t platform_read_at(int descriptor, uint64_t offset, uint8_t *buffer, size_t size);
ptrdiff_t platform_write_at(int descriptor, uint64_t offset, OseBytes bytes);

#endif
