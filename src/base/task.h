/* task.h - a piece of work, such as loading or compiling, that can fail from any depth.
 *
 * A task keeps what it builds in arenas, so that giving up needs no clean-up on the way out. */
#ifndef OSE_BASE_TASK_H
#define OSE_BASE_TASK_H

#include <setjmp.h>

#include "base/arena.h"
#include "base/compiler.h"

struct Task {
    Arena scratch; /* freed when the task ends */
    Arena *owned[2];
    OseError *error;
    jmp_buf escape;
};

/* Calls body(task, argument). Returns OSE_OK, or the status of the failure, which *error describes. */
OseStatus task_run(const OseAllocator *allocator, OseError *error, void (*body)(Task *, void *),
                   void *argument);

/* Starts one of up to two more arenas that are freed when the task ends. It may itself be in `scratch`. */
void task_own_arena(Task *task, Arena *arena);

/* Ends the task with OSE_REFUSED and this whole message. */
_Noreturn void task_refuse(Task *task, const char *format, ...) PRINTF_LIKE(2);
_Noreturn void task_out_of_memory(Task *task);

/* Fills *error for a failed allocation outside any task, and returns its status. */
OseStatus error_out_of_memory(OseError *error);

#endif
