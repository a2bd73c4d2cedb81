/* site.h - the places where compiled code can stop the run, and the runtime functions that it calls. */
#ifndef OSE_JIT_SITE_H
#define OSE_JIT_SITE_H

#include "runtime/machine.h"

/* A call that was inlined, for the call stack of a trap. */
typedef struct InlinedCall {
    const struct InlinedCall *caller;
    uint32_t block; /* in the flow */
} InlinedCall;

/* What an instruction was compiled from. */
typedef struct {
    const InlinedCall *inside;
    uint32_t line;
    uint32_t loop; /* the innermost, among those of its JitUnit; or NO_INDEX */
} JitPlace;

enum { FAULT_RECORDED = UINT8_MAX }; /* in place of a Fault: the runtime has stopped the machine already */

typedef struct {
    const Instr *step;
    const InlinedCall *inside;
    uint32_t line;
    uint32_t block; /* of a call or safe point: the flow block that it ends; else NO_INDEX */
    uint8_t fault;
} Site;

/* How many of each class a call passes in machine registers, and how many a helper takes. */
enum { MAX_ARGUMENTS = 8, MAX_HELPER_ARGUMENTS = 4 };

typedef enum { GIVES_NOTHING, GIVES_BOOL, GIVES_INTEGER, GIVES_HANDLE } HelperResult;

enum {
    HELPER_STOPS = 1 << 0,       /* a result of 0 ends the run */
    HELPER_READS_ARRAYS = 1 << 1 /* it may look at which elements are written */
};

/* Each takes the machine and then at most MAX_HELPER_ARGUMENTS integers.
 *
 *    name         function             result         properties */
// clang-format off
#define HELPERS(X)                                                                         \
    X(STEP,        machine_step,        GIVES_BOOL,    HELPER_STOPS | HELPER_READS_ARRAYS) \
    X(CHECK_LOAD,  machine_check_load,  GIVES_BOOL,    HELPER_STOPS | HELPER_READS_ARRAYS) \
    X(CHECK_STORE, machine_check_store, GIVES_BOOL,    HELPER_STOPS)                       \
    X(MARK_RANGE,  machine_mark_range,  GIVES_BOOL,    0)                                  \
    X(WIDE_ADD,    machine_wide_add,    GIVES_BOOL,    HELPER_STOPS)                       \
    X(WIDE_SUB,    machine_wide_subtract, GIVES_BOOL,  HELPER_STOPS)                       \
    X(WIDE_MUL,    machine_wide_multiply, GIVES_BOOL,  HELPER_STOPS)                       \
    X(NOTE_WRAP,   machine_note_wrap,   GIVES_NOTHING, 0)                                  \
    X(FILL,        bulk_fill,           GIVES_NOTHING, 0)                                  \
    X(COPY,        bulk_copy,           GIVES_NOTHING, 0)                                  \
    X(MALLOC,      machine_malloc,      GIVES_HANDLE,  HELPER_STOPS)                       \
    X(MALLOC_PLANNED, machine_malloc_planned, GIVES_HANDLE, HELPER_STOPS)                  \
    X(MFREE_PLANNED, machine_mfree_planned, GIVES_BOOL, HELPER_STOPS)                      \
    X(MALLOC_ZEROS, machine_malloc_zeros, GIVES_HANDLE, HELPER_STOPS)                      \
    X(TALLOC,      machine_talloc,      GIVES_HANDLE,  HELPER_STOPS)                       \
    X(MFREE,       machine_mfree,       GIVES_BOOL,    HELPER_STOPS)                       \
    X(MFREE_UNSIZED, machine_mfree_unsized, GIVES_BOOL, HELPER_STOPS)                      \
    X(TFREE,       machine_tfree,       GIVES_BOOL,    HELPER_STOPS)                       \
    X(PUT_CHAR,    api_put_char,        GIVES_BOOL,    HELPER_STOPS)                       \
    X(GET_CHAR,    api_get_char,        GIVES_INTEGER, 0)                                  \
    X(PEEK_CHAR,   api_peek_char,       GIVES_INTEGER, 0)                                  \
    X(PLOT,        api_plot,            GIVES_BOOL,    HELPER_STOPS)                       \
    AUDIT_HELPERS(X)

#ifdef NDEBUG
#define AUDIT_HELPERS(X)
#else
#define AUDIT_HELPERS(X)                                          \
    X(AUDIT_TEST,     audit_test_holds,         GIVES_NOTHING, 0) \
    X(AUDIT_WRITTEN,  audit_element_is_written, GIVES_NOTHING, 0) \
    X(AUDIT_WRITABLE, audit_array_is_writable,  GIVES_NOTHING, 0)
#endif
// clang-format on

#define AS_HELPER(name, function, result, properties) HELPER_##name,
typedef enum { HELPERS(AS_HELPER) HELPER_COUNT } Helper;
#undef AS_HELPER

typedef struct {
    const char *name;
    void (*function)(void);
    uint8_t result;
    uint8_t properties;
} HelperInfo;

extern const HelperInfo helper_table[HELPER_COUNT];

/* The shared routines call these with the place of the return address that they were called with. Above each
 * return address are that function's frame and the next address. */
bool jit_heavy_call(Machine *machine, const Instr *step, void **return_slot);
void jit_safe_point(Machine *machine, void **return_slot);
/* Completes the trap, if any, of a run that stops. */
void jit_report_stop(Machine *machine, void **return_slot);

#endif
