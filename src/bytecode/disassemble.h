/* disassemble.h - list a module as ASKA source that assembles back to the same instructions. */
#ifndef OSE_BYTECODE_DISASSEMBLE_H
#define OSE_BYTECODE_DISASSEMBLE_H

#include "base/text.h"
#include "bytecode/module.h"

/* Appends one instruction and its prefixes, with no indentation or last newline. */
void instr_disassemble(const Module *module, const Instr *instr, Text *text);

/* The module must be verified. Names of labels and lines of source are shown as comments. */
void module_disassemble(const Module *module, Text *text);

/* As ASKA writes it, in its quotes. */
void symbol_print_signature(const Symbol *symbol, Text *text);

/* Where each line starts, by its line record; NULL for a number that is no line's. */
typedef VEC(const char *) Lines;

Lines module_lines(const Module *module, Arena *arena);
/* Appends the line's number, its file unless that is the first, and its text if the module has that. */
void line_describe(const Module *module, Lines lines, uint32_t record, Text *text);

#endif
