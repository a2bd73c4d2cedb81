/* osecpu.h - load, compile and run OSECPU programs from C.
 *
 * A module is verified bytecode, a program is a module made ready for one engine, and an instance is one
 * run of a program. Each must outlive what was made from it. Modules and programs never change, so threads
 * may share them; an instance belongs to one thread at a time.
 *
 * The library has no global state, never prints or exits, and reaches the outside only through the
 * callbacks given here. A call that fails leaves its outputs untouched and explains itself in *error. */
#ifndef OSECPU_H
#define OSECPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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
    OSE_REFUSED,  /* the source or program file is not valid, or is past a limit */
    OSE_TRAPPED,  /* the running program made a mistake */
    OSE_NO_MEMORY /* the allocator failed */
} OseStatus;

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

typedef enum { OSE_PROGRAM_FILE, OSE_ASKA } OseLanguage;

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

/* The caller owns *module; `input` and `options` are not needed afterwards. */
OseStatus ose_module_load(OseBytes input, const OseLoadOptions *options, OseModule **module, OseError *error);
void ose_module_free(OseModule *module);

/* Programs */

typedef enum {
    OSE_ENGINE_JIT, /* where the system gives no executable memory, the interpreter runs instead */
    OSE_ENGINE_INTERP
} OseEngine;

/* All zeros is the safe default. */
typedef struct {
    OseEngine engine;
    int level;           /* 2 (or 0) checks everything; 5 checks nothing and trusts the program */
    uint32_t max_frames; /* how deep calls may nest; 0 means 262,144 */
    uint32_t passes_off; /* for testing: bits of OsePass, in osecpu_tools.h */
} OseCompileOptions;

OseStatus ose_program_compile(const OseModule *module, const OseCompileOptions *options, OseProgram **program,
                              OseError *error);
void ose_program_free(OseProgram *program);

/* Instances */

typedef struct {
    void *context;
} OseHost;

typedef struct {
    OseHost host;
    uint32_t seed;       /* of the guest's random numbers */
    uint64_t max_memory; /* in bytes, records included; 0 means 1 GiB */
} OseInstanceOptions;

OseStatus ose_instance_new(const OseProgram *program, const OseInstanceOptions *options,
                           OseInstance **instance, OseError *error);
void ose_instance_free(OseInstance *instance);

/* Runs the program, once, to its end. On OSE_OK, *exit_status is the program's own. */
OseStatus ose_instance_run(OseInstance *instance, int32_t *exit_status, OseError *error);

#endif
