/* linkage.h - the modules of a program, and the heavy calls between them.
 *
 * A heavy call gives the callee an activation: registers of its own, which hold only the arguments and the
 * start state, and a floor under its frames and stack arrays. The caller's registers stay where they are,
 * out of reach, so nothing is saved and there is no return address for the callee to get hold of. */
#ifndef OSE_RUNTIME_LINKAGE_H
#define OSE_RUNTIME_LINKAGE_H

#include "bytecode/flow.h"
#include "runtime/registers.h"

typedef struct Machine Machine;
typedef struct HostFunction HostFunction;
typedef struct Import Import;

enum { MAX_LIBRARIES = 1000, MAX_HEAVY_DEPTH = 10000 };

/* One module of a program. Instances share it. */
typedef struct {
    const Flow *flow;
    const void *code;      /* the engine's own: a JitCode or an InterpCode */
    const Import *imports; /* by the index of the symbol that an XCALL names */
} Linked;

/* What a heavy call goes to: a host function, or else an export. */
struct Import {
    const HostFunction *host;
    const Linked *callee;
    const FlowExport *entry;
    const void *address;  /* of its compiled code; only in Linkage.exports */
    uint32_t first_block; /* of the export */
    const char *name;
    RegSet takes, gives;
    RegSet started; /* what the callee may read, besides its arguments */
    uint32_t line;  /* of the XCALL */
    uint32_t export_line;
    bool catches;
};

typedef struct {
    const Linked *modules; /* the main module, then the libraries */
    uint32_t count;
    Import *exports; /* as the host or an interrupt calls them, in order of name */
    uint32_t export_count;
    uint32_t max_frames;
    bool fits_depth_to_memory; /* an instance with a low memory limit gets fewer frames */
    bool keeps_records;        /* no module is at level 5 */
    /* Some module may read an element that was never stored: it does not check, or it catches a trap, which
     * may come between the marking of elements as written and their stores. */
    bool zero_fills;
} Linkage;

/* Activations never move. Those of finished calls are kept for the next. */
typedef struct Activation {
    Registers registers;
    struct Activation *caller; /* NULL for the main program */
    struct Activation *callee;
    const Linked *linked;
    const Flow *flow; /* linked->flow, a load nearer */
    const Import *import;
    struct Continuation *continuations; /* the innermost */
    uint32_t depth;
    bool is_guarded; /* this call or an outer one catches traps */

    /* The machine's, at the call. */
    uint32_t frame_room;
    uint32_t stack_top;
    size_t frames_size;
} Activation;

/* Gives these registers the state in which a module's code starts. */
void registers_start(Registers *registers, const Flow *flow, RegSet set);

/* NULL if there is none. */
const Import *linkage_find_export(const Linkage *linkage, const char *name, size_t length);

/* Starts the call of an export, once its arguments are in the registers and frame_room is up to date. The
 * machine's registers, linked and flow become the callee's. False after a trap, with no change. */
bool heavy_enter(Machine *machine, const Import *import);

/* Makes the whole call of a host function. False after a trap that the import does not catch. */
bool host_function_call(Machine *machine, const Import *import);
/* Gives a catching call its outcome, and clears the trap if there is one. Always true. */
bool heavy_catch(Machine *machine, const Import *import);

/* Ends the innermost heavy call, whose callee has `returned` by XRET or else has stopped the machine; after a
 * trap the engine first sets trap.line and adds the callee's native calls. The machine's registers, linked,
 * flow and frame_room are the caller's again in every case. True means that the caller goes on, with the
 * results or the caught trap in its registers. After false the engine adds the caller's native calls; the
 * trap keeps its place, whatever is then stored in trap.line. */
bool heavy_leave(Machine *machine, bool returned);

void activations_free(Machine *machine);

#endif
