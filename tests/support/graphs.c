/* graphs.c - for tests that build IR of their own. */
#include "support/graphs.h"

enum { EXPECTED_NODES = 1000 };

IrFunction *empty_function(Task *task, uint32_t passes_off)
{
    Settings *settings = ARENA_NEW(&task->scratch, Settings);
    *settings = (Settings){.passes_off = passes_off, .checked = true, .records = true};
    Arena *temp = ARENA_NEW(&task->scratch, Arena);
    task_own_arena(task, temp);
    return ir_function_new(settings, &task->scratch, temp, EXPECTED_NODES);
}
