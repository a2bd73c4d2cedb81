/* Assembles a Fibonacci loop, then lists, runs, traces and profiles it. */
#include "regvm.h"

Inst code[CODE_CELLS];
Label *vm_prim;
FILE *vm_out;
int vm_debug;

static const struct {
    int first, second, fused;
} rules[] = {
#include "regvm-peephole.i"
};
static int fusing;
static Inst *previous; /* last opcode cell; NULL at a branch target */

static void gen_inst(Inst **at, Label op)
{
    if (fusing && previous != NULL)
        for (size_t r = 0; r < sizeof rules / sizeof rules[0]; r++)
            if (previous->op == vm_prim[rules[r].first] && op == vm_prim[rules[r].second]) {
                previous->op = vm_prim[rules[r].fused];
                return;
            }
    previous = (*at)++;
    previous->op = op;
}

static void genarg_opnd(Inst **at, Operand o)
{
    (*at)++->opnd = o;
}
static void genarg_dest(Inst **at, Inst *d)
{
    (*at)++->dest = d;
}
static void genarg_k(Inst **at, long k)
{
    (*at)++->k = k;
}

#include "regvm-gen.i"

static Operand regs(int to, int left, int right)
{
    Operand o = {0};
    o.f.to = (unsigned char)to;
    o.f.left = (unsigned char)left;
    o.f.right = (unsigned char)right;
    return o;
}

static Inst *branch_target(Inst *at)
{
    previous = NULL;
    return at;
}

/* r1 and r2 are neighbours in the Fibonacci series; r0 counts down by r3. */
static Inst *assemble(long rounds)
{
    Inst *at = branch_target(code), *hole, *loop;

    gen_set(&at, regs(0, 0, 0), rounds);
    gen_set(&at, regs(2, 0, 0), 1);
    gen_set(&at, regs(3, 0, 0), 1);
    gen_jump(&at, NULL);
    hole = at - 1;
    gen_halt(&at, regs(0, 7, 0)); /* jumped over */
    loop = hole->dest = branch_target(at);
    gen_add(&at, regs(2, 1, 2));
    gen_sub(&at, regs(1, 2, 1));
    gen_sub(&at, regs(0, 0, 3));
    gen_bnz(&at, regs(0, 0, 0), loop);
    gen_nop(&at);
    gen_show(&at, regs(0, 2, 0));
    gen_halt(&at, regs(0, 1, 0));
    return at;
}

int main(void)
{
    Inst *end;

    vm_out = stdout;
    printf("%ld instructions, %d rule\n", run_plain(NULL), (int)(sizeof rules / sizeof rules[0]));
    for (fusing = 0; fusing <= 1; fusing++) {
        printf("== superinstructions %s\n", fusing ? "on" : "off");
        run_plain(NULL);
        disassemble(code, assemble(40));
        printf("result %ld\n", run_plain(code));

        puts("-- trace");
        run_traced(NULL);
        end = assemble(2);
        vm_debug = 1;
        printf("\nresult %ld\n", run_traced(code));
        vm_debug = 0;
        puts("-- profile");
        print_profile(end);
    }
    return 0;
}
