/* osecpu_tools.h - what tools need beyond osecpu.h: write, pack and list modules, halt a run, run Essen entry
 * by entry, sample a run, step through a program, and switch optimisations off. The rules at the top of
 * osecpu.h hold here too. "Upstream" is the original OSECPU-VM. */
#ifndef OSECPU_TOOLS_H
#define OSECPU_TOOLS_H

#include "osecpu.h"

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Files and listings. docs/formats.md describes the forms. */

/* Receives a finished file or listing in one call; the bytes are valid only during it. */
typedef struct {
    void (*write)(void *context, OseBytes bytes);
    void *context;
} OseSink;

/* Writes the module as a file of back-end code. */
OseStatus ose_module_write(const OseModule *module, OseSink sink, OseError *error);

/* The same, with every number in whole bytes, as upstream's `osecpu -b` writes it. */
OseStatus ose_module_write_aligned(const OseModule *module, OseSink sink, OseError *error);

typedef enum {
    OSE_FORM_BACK_END,
    OSE_FORM_PACKED,
    OSE_FORM_TEK5,     /* either of those, compressed */
    OSE_FORM_MODELLED, /* packed code in our own container, which upstream cannot read */
    OSE_FORM_COUNT
} OseForm;

/* All zeros asks for the smallest file. */
typedef struct {
    bool for_upstream; /* keep to what upstream can load, or refuse and say what prevents that */
    bool skips_search; /* much faster, and a little larger */
    unsigned forms;    /* if not 0, a bit for each form that may be written */
} OsePackOptions;

typedef struct {
    size_t sizes[OSE_FORM_COUNT]; /* of the smallest file of each form; 0 if there is none */
    OseForm form;                 /* the one that was written */
} OsePackReport;

/* Writes the smallest file that it can prove to do what the module does, except that an API argument outside
 * 16 bits may trap as range-overflow. Line records are left out. The file depends only on the module and
 * the options. `report` may be NULL. */
OseStatus ose_module_pack(const OseModule *module, const OsePackOptions *options, OseSink sink,
                          OsePackReport *report, OseError *error);

/* The same, but calls `on_step` with the sink's context as each step of the work starts, counting from 1. */
typedef void (*OseStepNotice)(void *context, unsigned step, unsigned steps);
OseStatus ose_module_pack_in_steps(const OseModule *module, const OsePackOptions *options, OseSink sink,
                                   OseStepNotice on_step, OsePackReport *report, OseError *error);

typedef enum { OSE_STAGE_BYTECODE, OSE_STAGE_IR, OSE_STAGE_NATIVE } OseStage;

/* Lists the module as it is at one stage of compilation with these options. */
OseStatus ose_module_list(const OseModule *module, OseStage stage, const OseCompileOptions *options,
                          OseSink sink, OseError *error);

/* Halting
 *
 * For a process that runs one instance, from a signal handler on its thread. ose_instance_halt ends the run
 * at once, even in a program without safe points. The run returns OSE_STOPPED and cannot go on. The program's
 * code is overwritten, so the program and the instance are then fit only to be freed.
 *
 * Halted machine code raises SIGILL. The host's handler of that must block no signal, and must give the
 * address of the fault to ose_instance_leave_halted, which returns only if the fault has another cause. */
void ose_instance_halt(OseInstance *instance, OseStop reason);
void ose_instance_leave_halted(OseInstance *instance, const void *address);

/* Sessions
 *
 * A session runs Essen one entry at a time, as the repl does. Variables, functions, arrays and the window
 * last from each entry to the next, even if it traps or is stopped. */
typedef struct OseSession OseSession;

typedef struct {
    const OseAllocator *allocator;
    OseEngine engine;
    uint32_t max_frames;
    OseInstanceOptions instance; /* its host's `warn` gets the compiler's warnings; `swap` is not used */
} OseSessionOptions;

OseStatus ose_session_new(const OseSessionOptions *options, OseSession **session, OseError *error);
/* Closes the window too. */
void ose_session_free(OseSession *session);

/* The session's instance, which is the same for all entries. Use it only for its limits, its picture and
 * ose_instance_stop. */
OseInstance *ose_session_instance(const OseSession *session);

typedef enum {
    OSE_ENTRY_COMPLETE, /* or wrong in a way that no more lines could mend */
    OSE_ENTRY_UNFINISHED,
    OSE_ENTRY_MAY_TAKE_ELSE
} OseEntryShape;

/* Says whether the lines so far make an entry. */
OseEntryShape ose_session_shape(const OseSession *session, OseBytes text);

/* The same for an entry that grows by whole lines, without going over them all each time. The memo starts
 * each entry as all zeros, and its fields are private. */
typedef struct {
    size_t scanned, depth, after_if;
    bool is_in_comment, ends_in_operator;
    uint16_t parentheses;
} OseShapeMemo;

OseEntryShape ose_session_shape_growing(const OseSession *session, OseBytes text, OseShapeMemo *memo);

typedef struct {
    bool has_exited; /* by `exit`, or because a callback ended the run */
    int32_t exit_status;
} OseEntryEnd;

/* Compiles and runs an entry, and prints the value of each expression in it that is no assignment. Whatever
 * the status, another entry may follow; one that was stopped cannot go on. */
OseStatus ose_session_enter(OseSession *session, OseBytes text, OseEntryEnd *end, OseError *error);

/* Between entries, closes the window and forgets its picture. The next entry that draws opens another. */
void ose_session_close_window(OseSession *session);

/* Profiling. Only compiled code can be sampled. */

/* False if the interpreter runs it, by choice or for lack of a JIT. */
bool ose_instance_is_compiled(const OseInstance *instance);

/* A place in a program, by numbers that ose_instance_name_spot explains. */
typedef struct {
    uint32_t module; /* 0 is the main one */
    uint32_t function;
    uint32_t line; /* 0 if there are no line records */
} OseSpot;

typedef enum {
    OSE_CHECK_LOAD,  /* the element is in bounds and written */
    OSE_CHECK_STORE, /* it is in bounds, and is marked as written */
    OSE_CHECK_WRITABLE,
    OSE_CHECK_POINTER, /* it is alive and of the right type */
    OSE_CHECK_STORED_VALUE,
    OSE_CHECK_OVERFLOW,
    OSE_CHECK_WIDTH,
    OSE_CHECK_SHIFT,
    OSE_CHECK_DIVISOR,
    OSE_CHECK_DEPTH,
    OSE_CHECK_FUEL,
    OSE_CHECK_IN_RUNTIME, /* a call of the runtime, which makes its own checks */
    OSE_CHECK_KINDS
} OseCheckKind;

typedef struct {
    const char *subject; /* the source's name for the array or variable, or NULL */
    uint32_t line;       /* as in an OseSpot */
    OseCheckKind kind;
} OseCheck;

/* One compiled copy of a loop, without the loops inside it. It lasts as long as the instance. */
typedef struct {
    const OseCheck *checks; /* that are left in it */
    uint32_t check_count;
    uint32_t function, line; /* as in an OseSpot */
    bool is_fallback;        /* it runs when the tests before a copy with fewer checks fail */
} OseLoop;

/* Three registers of the interrupted CPU. `link` is NULL where calls leave their address on the stack. */
typedef struct {
    const void *instruction, *stack, *link;
} OseInterruption;

enum { OSE_SAMPLE_DEPTH = 128 };

typedef struct {
    OseSpot spots[OSE_SAMPLE_DEPTH]; /* the running line, then the calls around it, inlined or not */
    uint32_t count;                  /* 0 if no guest code is under way */
    uint32_t gap;                    /* if not 0, calls of a deep stack are left out before this spot */
    const OseLoop *loop;             /* the innermost around the first spot, or NULL */
    bool is_in_runtime;              /* the first spot has called the runtime or the host */
} OseSample;

/* For a signal handler that has interrupted the instance's thread. It takes microseconds at any depth. */
void ose_instance_sample(const OseInstance *instance, const OseInterruption *at, OseSample *sample);

typedef struct {
    char function[256];
    const char *file;
    uint32_t line;
    OseBytes text; /* of the line, if the module has its source; it may hold any bytes */
} OseSpotNames;

OseSpotNames ose_instance_name_spot(const OseInstance *instance, OseSpot spot);

/* Gives each piece of machine code, and its function; NULL for the routines that functions share. */
typedef void (*OseCodeVisitor)(void *context, OseBytes code, const OseSpot *function);
void ose_instance_visit_code(const OseInstance *instance, OseCodeVisitor visit, void *context);

/* Stepping
 *
 * A stepper runs a program one instruction at a time, with every register exact. An *address* counts the
 * instructions that do something, through all the modules. *Time* counts those that have been run. */
typedef struct OseStepper OseStepper;

#define OSE_NO_ADDRESS UINT32_MAX

/* As ose_module_load, but every variable keeps its value to the end of its function, and is described. */
OseStatus ose_module_load_for_stepping(OseBytes input, const OseLoadOptions *options, OseModule **module,
                                       OseError *error);

typedef enum { OSE_BANK_INTEGER, OSE_BANK_FLOAT, OSE_BANK_POINTER } OseBank;

typedef struct {
    const char *name;
    OseBytes text; /* empty for a program file */
    uint32_t module;
} OseSourceFile;

typedef struct {
    uint32_t source;
    uint32_t line; /* 0 if there is no record */
    bool starts_line;
    bool breaks; /* it is debugBreakPoint() */
    bool gives;  /* it starts a function that leaves a result in R30, F30 or P31 */
    uint8_t result_bank;
} OseInstruction;

typedef struct {
    const char *name; /* or NULL */
    uint32_t number;
    uint32_t address;
    bool is_function;
} OseLabel;

/* Where a variable's value is kept. */
typedef enum {
    OSE_HOME_NONE,
    OSE_HOME_CONSTANT, /* `array` has the bits of an integer or a float of width 64 */
    OSE_HOME_REGISTER,
    OSE_HOME_BLOCK, /* element `index` of `array` */
    OSE_HOME_FRAME  /* element `index` of the array that pointer register `number` has */
} OseHomeKind;

typedef struct {
    uint8_t kind;
    uint8_t bank;
    uint8_t number;
    uint32_t index;
    uint64_t array;
} OseHome;

typedef struct OseVariable {
    const char *name;
    char type[24];
    uint32_t source;
    uint32_t first_line, last_line; /* of its scope; outside all blocks the last is UINT32_MAX */
    uint32_t enter;                 /* the address of the ENTER whose frames have one each, if any */
    bool is_outermost;              /* its registers are those of the main program's own frame */
    bool is_parameter;
    bool is_bound; /* to a register, by the source */
    bool is_static;
    bool is_array; /* its home has a pointer to it, or is its first element if it is static */
    OseHome home;
    OseHome flag;   /* it is unassigned while its home or this has no value, or this is an element of 0 */
    OseHome length; /* of an array parameter */
} OseVariable;

/* What is known of a program before it runs. */
typedef struct {
    const OseSourceFile *sources;
    const OseInstruction *instructions; /* by address */
    const OseLabel *labels;             /* of code, in order of address */
    const OseVariable *variables;       /* in order of declaration */
    uint32_t source_count, instruction_count, label_count, variable_count;
} OseMap;

typedef struct {
    uint32_t address; /* of the next instruction, or of the call that it waits for */
    uint32_t entry;
    uint32_t enter; /* of the ENTER that it has open, if any */
    uint64_t called_at;
} OseFrame;

typedef struct {
    uint64_t time;
    uint32_t depth; /* of the innermost frame; the main program's is 0 */
    bool has_ended; /* or has trapped: then the address is that of the trap, which counts as run */
    OseTrapKind trap;
    int32_t exit_status;
} OseProgress;

/* The program must outlast the stepper, and have no host function. Fuel, time limits, signals and paging do
 * not apply.
 *
 * All that a run changes is in blocks from `allocator`. So between calls a host may copy those blocks, and
 * later go back by putting each copy where it came from. */
OseStatus ose_stepper_new(const OseProgram *program, const OseInstanceOptions *options,
                          const OseAllocator *allocator, OseStepper **stepper, OseError *error);
void ose_stepper_free(OseStepper *stepper);

/* These two last as long as the stepper. The time is right in callbacks too. */
const OseMap *ose_stepper_map(const OseStepper *stepper);
const OseProgress *ose_stepper_progress(const OseStepper *stepper);

/* Some elements of an array. In a goal, the array must not be a view. */
typedef struct {
    OsePointer start;
    int64_t count;
} OseSpan;

/* Where ose_stepper_run stops: at the first of these that it meets. */
typedef struct {
    uint64_t time;        /* it stops here, or sooner after much work in the API */
    uint32_t depth;       /* it stops on returning to a frame below this */
    const uint8_t *marks; /* by address; it stops before any instruction that has a bit of `mask` */
    uint8_t mask;
    uint8_t near_mask; /* adds to the mask in frames no deeper than `near_depth` */
    uint32_t near_depth;
    const OseSpan *spans; /* and before one that may write or free any of these */
    size_t span_count;
    /* Optional. It is asked at each mark, and may inspect the stepper. If it says false, the run goes on. */
    bool (*confirm)(void *context);
    void *context;
} OseGoal;

/* Returns whether a mark or a span has stopped it, which may be at once. */
bool ose_stepper_run(OseStepper *stepper, const OseGoal *goal);

/* The depth must not be above the progress's. */
OseFrame ose_stepper_frame(const OseStepper *stepper, uint32_t depth);
OsePicture ose_stepper_picture(const OseStepper *stepper);
/* The report of the trap that it has ended with. */
void ose_stepper_report(OseStepper *stepper, OseError *report);
/* Lists one instruction. */
OseStatus ose_stepper_list(const OseStepper *stepper, uint32_t address, OseSink sink, OseError *error);

/* The value of a register or an element. */
typedef struct {
    OseBank bank;
    uint16_t width; /* 0 if it has no value */
    bool is_negative;
    union {
        uint64_t limbs[4]; /* two's complement, lowest first */
        double real;
        OsePointer pointer;
    } as;
} OseDatum;

/* As the frame will find it, once the frames above it have been left. */
void ose_stepper_register(OseStepper *stepper, uint32_t depth, OseBank bank, unsigned number,
                          OseDatum *datum);
/* No value if it is unwritten, out of bounds or in no live array. */
void ose_stepper_element(OseStepper *stepper, OsePointer pointer, OseDatum *datum);

/* What a pointer points to. */
typedef enum {
    OSE_TARGET_NULL,
    OSE_TARGET_API,
    OSE_TARGET_CODE,
    OSE_TARGET_UNMADE, /* the pointer is from a later time */
    OSE_TARGET_FREED,
    OSE_TARGET_STATIC,
    OSE_TARGET_STACK,
    OSE_TARGET_HEAP,
    OSE_TARGET_READ_ONLY,
    OSE_TARGET_VIEW
} OseTargetKind;

typedef struct {
    OseTargetKind kind;
    const char *type; /* of the elements */
    uint32_t length;
    uint32_t number;   /* tells live arrays apart; for code, its address */
    OsePointer shared; /* the same element, in the array that a view is of */
} OseTarget;

OseTarget ose_stepper_target(const OseStepper *stepper, OsePointer pointer);

typedef enum { OSE_USE_NONE, OSE_USE_READ, OSE_USE_WRITE, OSE_USE_MAY_WRITE, OSE_USE_FREE } OseUse;

/* What the next instruction does to which elements. The span may be of a view. */
OseUse ose_stepper_next_use(const OseStepper *stepper, OseSpan *span);
bool ose_stepper_may_set(const OseStepper *stepper, uint32_t address, OseBank bank, unsigned number);

/* The time just after an instruction was last run, or 0; and a time no earlier than a span's last write. */
uint64_t ose_stepper_last_run(const OseStepper *stepper, uint32_t address);
uint64_t ose_stepper_last_write(const OseStepper *stepper, OseSpan span);

/* No pass changes what a program does, so any set of them may be switched off. */
typedef enum {
    OSE_PASS_FUNCTIONS = 1 << 0,      /* recover functions from calls and frames (both engines) */
    OSE_PASS_IDIOMS = 1 << 1,         /* fuse inline strings and character calls (both engines) */
    OSE_PASS_FUSE = 1 << 2,           /* the interpreter's specialised instructions and superinstructions */
    OSE_PASS_INLINE = 1 << 3,         /* this and the rest are the JIT's */
    OSE_PASS_SPLIT = 1 << 4,          /* compute a shared value again where it is used */
    OSE_PASS_PROVE = 1 << 5,          /* remove checks and branches by range analysis */
    OSE_PASS_DIVIDE = 1 << 6,         /* multiply by reciprocals */
    OSE_PASS_SELECTS = 1 << 7,        /* turn short branches into selects */
    OSE_PASS_HOIST = 1 << 8,          /* move invariant values out of loops */
    OSE_PASS_VERSION = 1 << 9,        /* test a loop's whole range of indices before it */
    OSE_PASS_COMBINE = 1 << 10,       /* use addressing modes, compound instructions and jump tables */
    OSE_PASS_BULK = 1 << 11,          /* fill and copy memory in bulk */
    OSE_PASS_ALL_REGISTERS = 1 << 12, /* off, the allocator has only four registers of each class */
    OSE_PASS_LARGE_REGIONS = 1 << 13, /* off, even short functions are compiled in parts */
    OSE_PASS_LOADS = 1 << 14,         /* load an element once, and before a loop that cannot change it */
    OSE_PASS_UNROLL = 1 << 15,        /* write out the rounds of a short inner loop */
    OSE_PASS_TRUST_PROOFS = 1 << 16   /* off, a build with assertions aborts if a removed check would fail */
} OsePass;

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
