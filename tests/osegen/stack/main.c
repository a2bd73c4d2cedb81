/* main.c - runs the stack machine on the words of standard input, and then lists its code.
 *
 * A number pushes itself, and `begin` marks where `repeat` goes. Compile with -DCACHED to keep the tops of
 * the stacks in variables, -DCOMBINING to use superinstructions and -DVM_DEBUG to trace. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef union Cell {
    long n;
    union Cell *target;
} Cell, Inst;

typedef struct {
    long low, high;
} Pair;

enum { MOST_CELLS = 4096, NO_INSTRUCTION = -1 };

#define vm_out stdout
#define vm_debug 1
#define vm_Cell2n(cell, value) ((value) = (cell).n)
#define vm_n2Cell(value, cell) ((cell).n = (value))
#define vm_Cell2target(cell, value) ((value) = (cell).target)
#define vm_Cell2Cell(cell, value) ((value) = (cell))
#define vm_twoCell2d(deeper, top, value) (value) = (Pair){(deeper).n, (top).n};
#define vm_d2twoCell(value, deeper, top) (deeper).n = (value).low, (top).n = (value).high;
#define printarg_n(value) printf("%ld", value)
#define printarg_d(value) printf("%ld:%ld", (value).low, (value).high)
#define printarg_target(value) (void)(value), printf("?") /* superinstructions move it */
#define printarg_Cell(cell) (void)(cell), printf("?")
#define IMM_ARG(access, tag) (access)
#define VM_IS_INST(cell, number) ((cell).n == (number))
#define INST_ADDR(name) op_##name

enum {
#include "stackvm-labels.i"
};

static const long vm_prim[] = {
#include "stackvm-labels.i"
};

static Inst code[MOST_CELLS];
static Inst *previous_opcode;

static long combination(long prefix, long last)
{
    static const struct {
        long prefix, last, whole;
    } rows[] = {
#ifdef COMBINING
#include "stackvm-peephole.i"
#endif
        {NO_INSTRUCTION, NO_INSTRUCTION, NO_INSTRUCTION},
    };
    size_t row = 0;
    while (rows[row].whole != NO_INSTRUCTION && (rows[row].prefix != prefix || rows[row].last != last))
        row++;
    return rows[row].whole;
}

static void gen_inst(Inst **next, long opcode)
{
    long whole = previous_opcode == NULL ? NO_INSTRUCTION : combination(previous_opcode->n, opcode);
    if (whole == NO_INSTRUCTION)
        previous_opcode = (*next)++;
    previous_opcode->n = whole == NO_INSTRUCTION ? opcode : whole;
}

#define genarg_n(next, value) ((*(next))++->n = (value))
#define genarg_target(next, value) ((*(next))++->target = (value))
#include "stackvm-gen.i"

#define IP (ip + 1)
#define IPTOS (ip[1])

static void list(const Inst *end)
{
    for (const Inst *ip = code; ip < end;) {
#include "stackvm-disasm.i"
        abort();
    _endif_:
        putchar('\n');
    }
}

#ifdef VM_DEBUG
#define NAME(name) fputs(name, stdout);
#else
#define NAME(name)
#endif
#define LABEL(name) case op_##name:
#define LABEL2(name)
#define DEF_CA
#define SUPER_END
#define MAYBE_UNUSED __attribute__((unused))
#define INC_IP(count) (ip += (count))
#define SET_IP(target) (ip = (target)-1)
#define NEXT_P0
#define NEXT_P1 (ip++)
#define NEXT_P2 continue

#ifdef CACHED
#define IF_spTOS(action) action
#define IF_rpTOS(action) action
#else
#define spTOS (sp[0])
#define rpTOS (rp[-1])
#define IF_spTOS(action)
#define IF_rpTOS(action)
#endif

static void run(void)
{
    static Cell data[MOST_CELLS], returns[MOST_CELLS];
    Cell *sp = &data[MOST_CELLS - 1];
    Cell *rp = &returns[1];
#ifdef CACHED
    Cell spTOS = {0}, rpTOS = {0};
#endif
    for (Inst *ip = code;;) {
        switch (ip->n) {
#include "stackvm-vm.i"
        default: abort();
        }
    }
}

int main(void)
{
    static const struct {
        const char *word;
        void (*generate)(Inst **);
    } words[] = {
        {"dup", gen_dup},         {"drop", gen_drop},         {"swap", gen_swap},   {"over", gen_over},
        {"nip", gen_nip},         {"subtract", gen_subtract}, {"to_r", gen_to_r},   {"r_from", gen_r_from},
        {"r_fetch", gen_r_fetch}, {"flip", gen_flip},         {"print", gen_print},
    };
    Inst *next = code;
    Inst *begin = code;
    for (char word[32]; scanf("%31s", word) == 1;) {
        size_t i = 0;
        while (i < sizeof words / sizeof *words && strcmp(word, words[i].word) != 0)
            i++;
        if (i < sizeof words / sizeof *words) {
            words[i].generate(&next);
        } else if (strcmp(word, "begin") == 0) {
            begin = next;
            previous_opcode = NULL;
        } else if (strcmp(word, "repeat") == 0) {
            gen_repeat(&next, begin);
        } else {
            gen_lit(&next, strtol(word, NULL, 10));
        }
    }
    gen_halt(&next);
    run();
    puts("\ncode:");
    list(next);
    return 0;
}
