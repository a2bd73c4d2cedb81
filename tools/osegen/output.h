/* output.h - the six generated files, kept in memory until all are known to be good. */
#ifndef OSEGEN_OUTPUT_H
#define OSEGEN_OUTPUT_H

#include "base/text.h"
#include "description.h"

typedef enum {
    VM_FILE,
    GEN_FILE,
    LABELS_FILE,
    DISASM_FILE,
    PEEPHOLE_FILE,
    PROFILE_FILE,
    FILE_COUNT
} FileKind;

typedef struct {
    const char *name;
    Text text;
    uint32_t next_tag;      /* for IMM_ARG */
    uint32_t counted_bytes; /* the part of `text` that `counted_lines` covers */
    unsigned long counted_lines;
} Output;

/* The files are named after the last part of `input_path`, and lie in the current directory. */
void outputs_start(Output outputs[FILE_COUNT], Arena *arena, const char *input_path);
/* Replaces all six files, or fails the task and leaves them as they were. */
void outputs_save(Output outputs[FILE_COUNT], Task *task);

#define EMIT(output, ...) text_printf(&(output)->text, __VA_ARGS__)

/* Writes `text` as a C string literal. */
void emit_string(Output *output, const char *text);
/* These write a #line: to a line of the input, or back to the generated file. */
void emit_source_position(Output *output, const Line *line);
void emit_own_position(Output *output);

#endif
