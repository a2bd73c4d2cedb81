/* Disassembler and block profiler. Addresses print as cell numbers. */
#include "regvm.h"
#include <string.h>

void printarg_opnd(Operand o)
{
    fprintf(vm_out, "%d,%d,%d", o.f.to, o.f.left, o.f.right);
}
void printarg_dest(Inst *d)
{
    fprintf(vm_out, "@%d", (int)(d - code));
}
void printarg_k(long k)
{
    fprintf(vm_out, "%ld", k);
}

/* A superinstruction's arguments come untyped: guess from the value. */
void printarg_Cell(Cell c)
{
    if ((uintptr_t)c.dest - (uintptr_t)code < sizeof code)
        printarg_dest(c.dest);
    else
        printarg_opnd(c.opnd);
}

#define IP (ip + 1)
#define IPTOS (ip[1])

void disassemble(Inst *ip, Inst *end)
{
    while (ip < end) {
        fprintf(vm_out, "%3d  ", (int)(ip - code));
#include "regvm-disasm.i"
        fputs("???", vm_out);
        ip++;
    _endif_:
        fputc('\n', vm_out);
    }
}

typedef struct {
    long entries;
    char text[256];
} Block;
static Block blocks[CODE_CELLS];

void count_block(Inst *ip)
{
    blocks[ip - code].entries++;
}

static void add_inst(Block *b, const char *name)
{
    size_t used = strlen(b->text);
    snprintf(b->text + used, sizeof b->text - used, " %s", name);
}

/* The generated code returns from here after a block's last instruction. */
static void describe(Block *b, Inst *ip, Inst *end)
{
    while (ip < end) {
#include "regvm-profile.i"
        add_inst(b, "???");
        ip++;
    _endif_:;
    }
}

void print_profile(Inst *end)
{
    for (int at = 0; at < CODE_CELLS; at++)
        if (blocks[at].entries > 0) {
            describe(&blocks[at], code + at, end);
            fprintf(vm_out, "@%d x%ld:%s\n", at, blocks[at].entries, blocks[at].text);
        }
    memset(blocks, 0, sizeof blocks);
}
