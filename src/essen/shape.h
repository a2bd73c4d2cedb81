/* shape.h - whether the lines so far make an entry of a session. */
#ifndef OSE_ESSEN_SHAPE_H
#define OSE_ESSEN_SHAPE_H

#include "base/task.h"
#include "osecpu_tools.h"

typedef struct {
    OseBytes text; /* any bytes */
    OseShapeMemo *memo;
    OseEntryShape shape;
} Shaping;

/* Sets the shape as early as it can, since it may also refuse the task. */
void entry_find_shape(Task *task, Shaping *shaping);

#endif
