/* site.h - the places where compiled code can stop the run, and the runtime functions that it calls. */
#ifndef OSE_JIT_SITE_H
#define OSE_JIT_SITE_H

#include "runtime/machine.h"

/* A call that was inlined, for the call stack of a trap. */
typedef struct InlinedCall {
    const struct InlinedCall *caller;
    uint32_t label;
    uint32_t line;
} InlinedCall;

enum { FAULT_RECORDED = UINT8_MAX }; /* in place of a Fault: the runtime has stopped the machine already */

typedef struct {
    const Instr *step;
    const InlinedCall *inside;
    uint32_t line;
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
    X(HEAVY_CALL,  jit_heavy_call,      GIVES_BOOL,    HELPER_STOPS | HELPER_READS_ARRAYS) \
    X(REPORT_STOP, jit_report_stop,     GIVES_NOTHING, 0)                                  \
    X(WIDE_ADD,    machine_wide_add,    GIVES_BOOL,    HELPER_STOPS)                       \
    X(WIDE_SUB,    machine_wide_subtract, GIVES_BOOL,  HELPER_STOPS)                       \
    X(WIDE_MUL,    machine_wide_multiply, GIVES_BOOL,  HELPER_STOPS)                       \
    X(FILL,        bulk_fill,           GIVES_NOTHING, 0)                                  \
    X(COPY,        bulk_copy,           GIVES_NOTHING, 0)                                  \
    X(MALLOC,      machine_malloc,      GIVES_HANDLE,  HELPER_STOPS)                       \
    X(TALLOC,      machine_talloc,      GIVES_HANDLE,  HELPER_STOPS)                       \
    X(MFREE,       machine_mfree,       GIVES_BOOL,    HELPER_STOPS)                       \
    X(TFREE,       machine_tfree,       GIVES_BOOL,    HELPER_STOPS)                       \
    X(PUT_CHAR,    api_put_char,        GIVES_BOOL,    HELPER_STOPS)                       \
    X(GET_CHAR,    api_get_char,        GIVES_INTEGER, 0)                                  \
    X(PLOT,        api_plot,            GIVES_BOOL,    HELPER_STOPS)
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

/* Makes the call of an XCALL step, on the stack that compiled code is already using. */
bool jit_heavy_call(Machine *machine, const Instr *step);
/* Completes the trap, if any, of a run that stops. `slot` holds the return address of the call that stopped
 * it; above each return address are that function's frame and the next address. */
void jit_report_stop(Machine *machine, void **slot);

#endif
