/* osecpu.h - load, compile and run OSECPU programs from C. docs/embedding.md has a whole example.
 *
 *   ose_module_load        source or a program file  ->  a module: verified bytecode
 *   ose_program_compile    modules and host functions  ->  a program, ready for one engine
 *   ose_instance_new       a program  ->  an instance, with memory of its own
 *   ose_instance_run       runs its main program; ose_instance_call calls one of its exports
 *
 * The caller owns all three and frees them, each after whatever was made from it; freeing NULL does nothing.
 * Options, strings and arguments are not needed once the call has returned, unless its comment says so.
 * Modules and programs never change, so threads may share them. An instance belongs to one thread at a time.
 *
 * All zeros, or NULL, is the safe default for the options of programs and instances: every check, no file, no
 * window, bounded memory, and a run that can be stopped. Loading, saving and restoring need their options.
 *
 * The library has no global state, never prints or exits, and reaches the outside only through the callbacks
 * given here. A call that fails explains itself in *error, leaks nothing and makes no object. */
#ifndef OSECPU_H
#define OSECPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

#define OSE_VERSION "0.1.0"

typedef struct OseModule OseModule;
typedef struct OseProgram OseProgram;
typedef struct OseInstance OseInstance;

typedef struct {
    const uint8_t *data;
    size_t size;
} OseBytes;

/* Errors */

typedef enum {
    OSE_OK,
    OSE_REFUSED,   /* the source or program file is not valid, is past a limit, or cannot be linked */
    OSE_TRAPPED,   /* the running program made a mistake */
    OSE_NO_MEMORY, /* the allocator failed */
    OSE_STOPPED    /* a limit or a request has stopped the running program, which can go on */
} OseStatus;

typedef enum { OSE_STOP_NONE, OSE_STOP_FUEL, OSE_STOP_TIME, OSE_STOP_REQUESTED } OseStop;

typedef enum {
    OSE_TRAP_NONE,
    OSE_TRAP_BAD_WIDTH,
    OSE_TRAP_RANGE_OVERFLOW,
    OSE_TRAP_BAD_SHIFT,
    OSE_TRAP_DIVISION_BY_ZERO,
    OSE_TRAP_TYPE_MISMATCH,
    OSE_TRAP_OUT_OF_BOUNDS,
    OSE_TRAP_BAD_ACCESS,
    OSE_TRAP_API_ERROR,
    OSE_TRAP_STACK_OVERFLOW,
    OSE_TRAP_STACK_MISMATCH,
    OSE_TRAP_BAD_ALLOC,
    OSE_TRAP_BAD_FREE,
    OSE_TRAP_DEAD_POINTER,
    OSE_TRAP_UNINITIALISED
} OseTrapKind;

typedef struct {
    OseStatus status;
    OseTrapKind trap;   /* when status is OSE_TRAPPED */
    OseStop stop;       /* when status is OSE_STOPPED */
    uint32_t line;      /* 0 when no source line is known */
    char message[4096]; /* the whole report, without a last newline */
} OseError;

/* Memory */

/* `resize` allocates when block is NULL and frees when new_size is 0; on failure it returns NULL and
 * keeps the block. Wherever an allocator is asked for, NULL stands for the C library's. */
typedef struct {
    void *(*resize)(void *context, void *block, size_t old_size, size_t new_size);
    void *context;
} OseAllocator;

/* Modules */

/* OSE_ASKA tells the revision from the names that the source uses (docs/rev1.md). The language is never
 * guessed from the file's name or content. */
typedef enum { OSE_PROGRAM_FILE, OSE_ASKA, OSE_ASKA_REV1, OSE_ASKA_REV2, OSE_ESSEN } OseLanguage;

typedef struct {
    const char *name; /* the file name that messages give, and that includes are relative to */
    OseLanguage language;
    const OseAllocator *allocator;
    void *context;
    /* Reads an included file, which need stay valid only until the next call. Returns NULL, or why the
     * file cannot be read. Without this callback only the built-in headers can be included. */
    const char *(*read_include)(void *context, const char *path, OseBytes *contents);
    void (*warn)(void *context, const char *message); /* optional */
} OseLoadOptions;

/* Compiles source, or reads a program file in any form, and verifies the result. */
OseStatus ose_module_load(OseBytes input, const OseLoadOptions *options, OseModule **module, OseError *error);
void ose_module_free(OseModule *module);

/* Values
 *
 * A signature has a letter for each argument, a colon, and a letter for each result: "pif:l". The guest's
 * signature must have as many integers, floats and pointers, at most 8 of each, and gets each kind in the
 * order given.
 *
 *   i, l   an integer of 32 or 64 bits, in `i`. An `i` from the host is cut to 32 bits.
 *   s, f   a float of 32 or 64 bits, in `f`
 *   p      a pointer, in `p`
 *
 * A value from the guest that is undefined, narrower than 32 bits or too large for its letter is a trap. */

/* A guest's pointer, which means something only to the instance that it came from. All zeros is null, and
 * adding to `index` moves it. */
typedef struct {
    uint64_t handle;
    int64_t index;
} OsePointer;

typedef union {
    int64_t i;
    double f;
    OsePointer p;
} OseValue;

/* A host function: one that the guest can import. Its results start as zeros. It may read, write, lend and
 * take back arrays, set the fuel, and call ose_instance_stop and ose_trap. It must not free its instance, and
 * is refused if it tries to run it. */
typedef void (*OseFunction)(OseInstance *instance, void *context, const OseValue *arguments,
                            OseValue *results);

typedef struct {
    const char *name;
    const char *signature;
    OseFunction function;
    void *context; /* the same for all instances; ose_instance_context gives each one's own */
} OseHostFunction;

/* For a host function. When that returns, the guest traps with an api-error that reports a copy of `cause`.
 * Called from anywhere else, this does nothing. */
void ose_trap(OseInstance *instance, const char *cause);

/* Programs */

typedef enum {
    OSE_ENGINE_JIT, /* where there is no JIT or no executable memory, the interpreter runs instead */
    OSE_ENGINE_INTERP
} OseEngine;

/* Each module has a safety level, which the host chooses; 0 stands for 2. Levels 3 to 5 trust the module
 * with the host's memory.
 *   1  as 2, with reports that help to find a mistake, and warnings of leaks and wrap-arounds
 *   2  every check: safe against any module
 *   3  only the module's own PCHK instructions
 *   4  no checks, but it keeps the records that checked modules need
 *   5  no checks and no records, so the other modules must be at 4 or 5 */
typedef struct {
    const OseModule *module;
    int level;
} OseLibrary;

/* All zeros is the safe default. */
typedef struct {
    OseEngine engine;
    int level; /* the main module's */
    /* How deep calls may nest. 0 means one for each 4 KiB of an instance's max_memory, from 64 to 262,144;
     * or 262,144 if the program is `unstoppable`. */
    uint32_t max_frames;
    uint32_t passes_off; /* for testing: bits of OsePass, in osecpu_tools.h */
    /* Leaves out the safe points, for the last few percent of speed. Fuel, time limits and ose_instance_stop
     * then have no effect. */
    bool unstoppable;
    bool paged; /* lets instances have an OseSwap, and makes compiled loops slower */
    /* Only their exports ever run. The array is not needed afterwards, but the modules are. */
    const OseLibrary *libraries;
    size_t library_count;
    const OseHostFunction *functions;
    size_t function_count;
} OseCompileOptions;

/* Each import, of any module, is linked to the one export or host function of its name, which must have the
 * same signature. A link that cannot be made is OSE_REFUSED. The program uses the main module's allocator. */
OseStatus ose_program_compile(const OseModule *module, const OseCompileOptions *options, OseProgram **program,
                              OseError *error);
void ose_program_free(OseProgram *program);

/* Private: where an export's arguments or results go. */
typedef struct {
    uint8_t places[32];
} OseLayout;

/* An export, ready to be called in any instance of its program. It needs no freeing, and its fields are
 * private. */
typedef struct {
    const OseProgram *program;
    const void *entry;
    OseLayout takes, gives;
} OseExport;

/* OSE_REFUSED if there is no such export, or the signature does not fit it. */
OseStatus ose_program_find(const OseProgram *program, const char *name, const char *signature,
                           OseExport *function, OseError *error);

/* Instances */

typedef struct {
    const uint32_t *pixels; /* 0xRRGGBB, row after row; valid until the instance is freed */
    uint32_t width;
    uint32_t height;
} OsePicture;

/* The size of the window that a program gets by drawing without opening one. */
enum { OSE_DEFAULT_WIDTH = 640, OSE_DEFAULT_HEIGHT = 480 };

/* A key is one of these or an ASCII code (Enter is 10), with modifier bits. */
enum {
    OSE_KEY_PAGE_UP = 0x1020,
    OSE_KEY_PAGE_DOWN,
    OSE_KEY_END,
    OSE_KEY_HOME,
    OSE_KEY_LEFT,
    OSE_KEY_UP,
    OSE_KEY_RIGHT,
    OSE_KEY_DOWN,
    OSE_KEY_INSERT,
    OSE_KEY_DELETE,

    OSE_KEY_LEFT_SHIFT = 1 << 16,
    OSE_KEY_LEFT_CTRL = 1 << 17,
    OSE_KEY_LEFT_ALT = 1 << 18,
    OSE_KEY_NUM_LOCK = 1 << 22,
    OSE_KEY_CAPS_LOCK = 1 << 23,
    OSE_KEY_RIGHT_SHIFT = 1 << 24,
    OSE_KEY_RIGHT_CTRL = 1 << 25,
    OSE_KEY_RIGHT_ALT = 1 << 26
};

/* The world as the guest sees it. Any callback may be NULL: output is then dropped, input is empty, sleeps
 * take no time, the clock stays at 0, no key comes, drawing is not shown and no file exists.
 *
 * A callback that returns false ends the run, with status 0. One that returns text gives NULL for success,
 * or else the cause, which the guest's api-error reports. */
typedef struct {
    void *context;

    /* Output is gathered, and handed over before any other callback that may wait. It is handed over at
     * once if `unbuffered` is set, and from the moment that open_window is called. */
    bool (*write_output)(void *context, OseBytes bytes);
    bool unbuffered;
    /* Waits for some input and returns how many bytes it stored, or 0 at the end. */
    size_t (*read_input)(void *context, uint8_t *buffer, size_t capacity);

    /* With `until_key`, repeats the wait until a key is in the queue. */
    bool (*sleep)(void *context, uint32_t milliseconds, bool until_key);
    /* Microseconds since some fixed moment. They never decrease. */
    int64_t (*clock)(void *context);
    /* The oldest key in the host's queue, with all its modifier bits, or -1. `consume` removes it. */
    int32_t (*next_key)(void *context, bool consume);

    /* The guest draws in `picture` from now on. `present` is called each time that it should be shown. */
    const char *(*open_window)(void *context, OsePicture picture);
    void (*present)(void *context);
    /* The run has ended. With `linger`, the program wants its picture to stay until the user closes it. */
    void (*close_window)(void *context, bool linger);

    /* Files go by number, from 1. The contents need stay valid only until the next callback. */
    const char *(*read_file)(void *context, int32_t number, size_t size_limit, OseBytes *contents);
    const char *(*write_file)(void *context, int32_t number, OseBytes contents);

    /* Level 1 reports a wrap-around when it happens, and leaks at the end: once for each place. */
    void (*warn)(void *context, const char *message);
} OseHost;

/* Space of the host's, such as a private file, that whole arrays are swapped out to. Only what has been
 * written is read. A callback returns NULL, or else the cause of its failure, which the guest's bad-alloc
 * trap reports. */
typedef struct {
    uint64_t resident; /* the bytes of arrays to keep in memory; 0 means all, and no callback is needed */
    const char *(*write)(void *context, uint64_t offset, OseBytes bytes);
    const char *(*read)(void *context, uint64_t offset, uint8_t *buffer, size_t size);
    void *context;
} OseSwap;

typedef struct {
    OseHost host;
    OseSwap swap;        /* for a program that is compiled `paged` */
    uint32_t seed;       /* of the guest's random numbers */
    uint64_t max_memory; /* for arrays, in bytes as docs/machine.md counts them; 0 means 1 GiB */
} OseInstanceOptions;

OseStatus ose_instance_new(const OseProgram *program, const OseInstanceOptions *options,
                           OseInstance **instance, OseError *error);
void ose_instance_free(OseInstance *instance);

/* The `context` of its OseHost. */
void *ose_instance_context(const OseInstance *instance);

/* Runs the main program. On OSE_OK, *exit_status is the program's own. After OSE_STOPPED, call this again to
 * go on. Once the program has ended or trapped, it is OSE_REFUSED: make a new instance to run it again. */
OseStatus ose_instance_run(OseInstance *instance, int32_t *exit_status, OseError *error);

/* Calls an export: before the main program has run, while it is stopped, or after it has ended. The guest's
 * data blocks and arrays last from call to call. A trap ends only the call, and frees its stack arrays.
 * `arguments` and `results` have a value for each letter of the signature, and may be NULL if it has none.
 *
 * After OSE_STOPPED, either continue the call, or drop it by making another or running the main program. If
 * any of these gives OSE_NO_MEMORY, the instance may be fit only to be freed. But if the allocator refuses
 * memory for the guest's own arrays or frames, that is a trap. */
OseStatus ose_instance_call(OseInstance *instance, const OseExport *function, const OseValue *arguments,
                            OseValue *results, OseError *error);
OseStatus ose_instance_continue_call(OseInstance *instance, OseValue *results, OseError *error);

/* Arrays. These are for host functions and for between runs, not for the callbacks of OseHost. */

typedef enum {
    OSE_INT8,
    OSE_UINT8,
    OSE_INT16,
    OSE_UINT16,
    OSE_INT32,
    OSE_UINT32,
    OSE_INT64,
    OSE_UINT64,
    OSE_FLOAT32,
    OSE_FLOAT64
} OseType;

typedef struct {
    void *cells;
    size_t count;
    OseType type;
    bool writable;
} OseBuffer;

/* Gives a pointer to the buffer itself, as a checked array that the guest cannot free and that does not count
 * against its memory. The host still owns the buffer, which must be aligned for its type, and must last until
 * it is taken back or the instance is freed. */
OseStatus ose_instance_lend(OseInstance *instance, OseBuffer buffer, OsePointer *pointer, OseError *error);
/* Every pointer to the buffer, and every view of it, is then dead. False if it is not on loan. */
bool ose_instance_take_back(OseInstance *instance, OsePointer pointer);

/* The `count` elements at a pointer, once they have passed the checks of the guest's own loads or stores.
 * They are the instance's, and valid until the guest next runs. For writing, any that were never written
 * become 0.
 *
 * NULL if a check fails. A host function should then return, and the guest traps. */
const void *ose_array_read(OseInstance *instance, OsePointer pointer, OseType type, int64_t count);
void *ose_array_write(OseInstance *instance, OsePointer pointer, OseType type, int64_t count);

/* Limits
 *
 * A run stops only at a safe point: a jump backwards or through a pointer, or a call of any but a short
 * function. Each takes one unit of fuel, and work on many bytes or pixels takes one more for each 64. Fuel
 * runs out at the same place in both engines, and a run that goes on always reaches at least the next safe
 * point. */

#define OSE_UNLIMITED UINT64_MAX

/* These set and give the fuel that is left. An instance starts with OSE_UNLIMITED. */
void ose_instance_set_fuel(OseInstance *instance, uint64_t fuel);
uint64_t ose_instance_fuel(const OseInstance *instance);

/* The real time that a run or call may take, counted afresh each time that it starts or goes on; or
 * OSE_UNLIMITED. Waiting in a callback counts, but only the host can cut it short. */
void ose_instance_set_time_limit(OseInstance *instance, uint64_t microseconds);

/* Stops the run or call that is under way, or else the next. Any thread or signal handler may call this. */
void ose_instance_stop(OseInstance *instance);

/* Sends the guest a signal, numbered below OSE_SIGNALS, which waits until its handler can run. Any thread or
 * signal handler may call this. */
enum { OSE_SIGNALS = 32 };
void ose_instance_signal(OseInstance *instance, unsigned number);

/* What the program has drawn, presented or not. The pixels are NULL if it has opened no window. */
OsePicture ose_instance_picture(const OseInstance *instance);

/* Snapshots
 *
 * A snapshot holds a program and all the state of its run, in the same bytes from either engine and on any
 * host. It grants nothing: limits, callbacks and levels above 2 come from the host that restores it. */

typedef struct {
    const char *name; /* for messages */
    /* Receives the snapshot, part by part. Returns NULL, or the cause of a failure. */
    const char *(*write)(void *context, OseBytes bytes);
    void *context;
    OseBytes host_state; /* up to 16 MiB of the host's own, such as the keys in its queue */
} OseSaveOptions;

/* Saves an instance that has stopped or has not started, has no stopped call and holds no lent buffer. It can
 * go on afterwards. */
OseStatus ose_instance_save(OseInstance *instance, const OseSaveOptions *options, OseError *error);

typedef struct {
    const char *name; /* for messages */
    /* Returns how many bytes of the snapshot it stored, or 0 at the end. */
    size_t (*read)(void *context, uint8_t *buffer, size_t capacity);
    /* Optional. The bytes are as untrusted as the rest. Returns NULL, or why the snapshot is refused. */
    const char *(*take_host_state)(void *context, OseBytes host_state);
    void *context;
    const OseAllocator *allocator;
    /* A module that was saved at level 1 stays there, and any other runs at 2. A level here replaces the main
     * module's. Each library here gives its level to the saved one with the same code. */
    OseCompileOptions compile;
    OseInstanceOptions instance;
} OseRestoreOptions;

/* Verifies a snapshot, which may be a stranger's, and makes an instance that ose_instance_run goes on with.
 * The instance owns its program and modules. The guest's clock goes on from where it was. */
OseStatus ose_instance_restore(const OseRestoreOptions *options, OseInstance **instance, OseError *error);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
