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

#endif
