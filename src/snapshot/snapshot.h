/* snapshot.h - a stopped machine to bytes and back. docs/snapshots.md has the format.
 *
 * The bytes depend only on what the guest can observe, never on an engine, a host or the heap's layout. The
 * reader trusts none of them: it rebuilds the machine by the runtime's own operations, and checks all that
 * the engines take for granted. */
#ifndef OSE_SNAPSHOT_SNAPSHOT_H
#define OSE_SNAPSHOT_SNAPSHOT_H

#include "osecpu_tools.h"
#include "runtime/machine.h"
#include "snapshot/stream.h"

enum { MAX_HOST_STATE = 16 << 20, SHAPING_PASSES = OSE_PASS_FUNCTIONS | OSE_PASS_IDIOMS };

typedef struct {
    uint32_t passes_off;     /* those that shape a flow, and so the meaning of a saved place */
    VEC(OseLibrary) modules; /* the main one first; each at level 1 or 2 */
} SavedProgram;

void save_program(Output *output, const Linkage *linkage);
/* The modules are made in `arena`. */
SavedProgram restore_program(Input *input, Arena *arena, uint64_t max_memory);
bool modules_have_same_code(const Module *module, const Module *other, Arena *scratch);

/* The machine has been captured, or has not started. */
void save_machine(Output *output, Machine *machine);
/* The machine is new. It has no continuations afterwards if it had not started. A failure that leaves a trap
 * in the machine is explained by that. */
void restore_machine(Input *input, Machine *machine);

#endif
