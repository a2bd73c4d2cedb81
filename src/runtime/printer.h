/* printer.h - lay out one value as C's printf does, and gather the bytes. */
#ifndef OSE_RUNTIME_PRINTER_H
#define OSE_RUNTIME_PRINTER_H

#include "bytecode/format.h"

enum { PRINTER_BUFFER_SIZE = 1024, INTEGER_WORDS = 8 };

typedef void (*PrinterSink)(void *context, OseBytes bytes);

/* A full buffer goes to the sink; with no sink it is only counted. */
typedef struct {
    PrinterSink sink;
    void *context;
    size_t flushed;
    size_t size;
    uint8_t buffer[PRINTER_BUFFER_SIZE];
} Printer;

/* The low 256 bits of a two's complement number, lowest word first, and its sign. */
typedef struct {
    uint32_t words[INTEGER_WORDS];
    bool is_negative;
} PrintedInteger;

void printer_start(Printer *printer, PrinterSink sink, void *context);
void printer_flush(Printer *printer);
void print_bytes(Printer *printer, const void *bytes, size_t size);

/* No field of the conversion may be FIELD_FROM_ARGUMENT. print_text takes only its width and its side. */
void print_text(Printer *printer, const Conversion *conversion, OseBytes text);
void print_integer(Printer *printer, const Conversion *conversion, PrintedInteger value);
void print_float(Printer *printer, const Conversion *conversion, double value);

#endif
