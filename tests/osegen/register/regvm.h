/* Types and macros shared by everything that includes a generated file. */
#ifndef REGVM_H
#define REGVM_H
#include <stdint.h>
#include <stdio.h>

#ifdef USE_SWITCH
typedef intptr_t Label;
#else
typedef void *Label;
#endif

typedef union Operand {
    long raw;
    struct {
        unsigned char to, left, right;
    } f;
} Operand;

typedef union Cell {
    Label op;
    Operand opnd;
    union Cell *dest;
    long k;
} Cell, Inst;

#define vm_Cell2opnd(c, v) ((v) = (c).opnd)
#define vm_Cell2dest(c, v) ((v) = (c).dest)
#define vm_Cell2k(c, v) ((v) = (c).k)
#define vm_Cell2Cell(c, v) ((v) = (c))
#define IMM_ARG(access, tag) (access)
#define VM_IS_INST(c, n) ((c).op == vm_prim[n])

enum { CODE_CELLS = 64, REGS = 8 };

extern Inst code[CODE_CELLS];
extern Label *vm_prim;
extern FILE *vm_out;
extern int vm_debug;

/* Called with NULL, an engine only publishes its table in vm_prim. */
long run_plain(Inst *start);
long run_traced(Inst *start);

void printarg_opnd(Operand o);
void printarg_dest(Inst *d);
void printarg_k(long k);
void printarg_Cell(Cell c);

void disassemble(Inst *ip, Inst *end);
void count_block(Inst *ip);
void print_profile(Inst *end);
#endif
