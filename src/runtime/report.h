/* report.h - the text of a report: places in the source, quoted lines and call stacks. */
#ifndef OSE_RUNTIME_REPORT_H
#define OSE_RUNTIME_REPORT_H

#include "runtime/trap.h"

/* Each adds to the message as much as fits. A line is a line record, and 0 if there is none. */
void say(OseError *error, const char *format, ...) PRINTF_LIKE(2);
void say_place(OseError *error, const Module *module, uint32_t line);
/* On a line of its own; nothing if the module has no source. */
void say_source_line(OseError *error, const Module *module, uint32_t line);
void say_function(OseError *error, const Module *module, uint32_t label);

/* Writes the whole report of a run that has stopped at this line of the running module. */
void stop_report(const Machine *machine, OseStop reason, uint32_t line, OseError *error);

#endif
