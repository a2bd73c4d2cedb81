/* formatter.h - the formatted-output calls' share: the text at P31, with its values from P32 to P35. */
#ifndef OSE_RUNTIME_FORMATTER_H
#define OSE_RUNTIME_FORMATTER_H

#include "runtime/machine.h"
#include "runtime/printer.h"

/* The length of the text is API argument n. The sink gets nothing unless every check passes. */
bool format_arguments(Machine *machine, unsigned n, PrinterSink sink, void *context);

/* Sets the number that %p prints for a live array. False if there is no memory. */
bool array_number_give(Machine *machine, Handle handle, uint64_t number);

#endif
