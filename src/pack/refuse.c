/* refuse.c - the message for a program file that is refused. osecpu-mini links a shorter one in its place. */
#include <stdarg.h>
#include <stdio.h>

#include "pack/unpack.h"

void unpack_refuse(const Unpacker *unpacker, size_t origin, const char *format, ...)
{
    Problem problem;
    va_list values;
    va_start(values, format);
    vsnprintf(problem.cause, sizeof problem.cause, format, values);
    va_end(values);
    task_refuse(unpacker->task, "%s: error: %s at byte %lu%s", unpacker->module->name, problem.cause,
                (unsigned long)origin, unpacker->depth > 0 ? " of the decompressed file" : "");
}
