/* engine.c - runs decoded code: the wrapper round the instruction bodies that osegen generates.
 *
 * Guest state is all in the machine, the return stack included. The locals here only cache it. */
#if defined(__GNUC__) && !defined(__clang__)
/* The first two keep each handler's jump apart. A pragma may reset the command line's ban on contraction. */
#pragma GCC optimize("no-gcse", "no-crossjumping", "fp-contract=off")
#endif

#include "interp/engine.h"

#include "bytecode/arithmetic.h"
#include "runtime/api.h"

/* What osegen's output asks for. `ip` points at the handler of the running instruction. */
#define IP (ip + 1)
#define IPTOS (ip[1])
#define INC_IP(cells) (ip += (cells))
#define SET_IP(target) (ip = (target)-1)
#define IMM_ARG(cell, tag) (cell)
#define NEXT_P0
#define NEXT_P1 ip++
#define DEF_CA
#define LABEL2(name)
#define SUPER_END
#define vm_Cell2reg(cell, value) ((value) = (cell).reg)
#define vm_Cell2view(cell, value) ((value) = (cell).view)
#define vm_Cell2k(cell, value) ((value) = (cell).k)
#define vm_Cell2wide(cell, value) ((value) = (cell).wide)
#define vm_Cell2mask(cell, value) ((value) = (cell).mask)
#define vm_Cell2real(cell, value) ((value) = (cell).real)
#define vm_Cell2handle(cell, value) ((value) = (cell).handle)
#define vm_Cell2step(cell, value) ((value) = (cell).step)
#define vm_Cell2site(cell, value) ((value) = (cell).site)
#define vm_Cell2target(cell, value) ((value) = (cell).target)

#ifdef __GNUC__
#define MAYBE_UNUSED __attribute__((unused))
#else
#define MAYBE_UNUSED
#endif

#if defined(__GNUC__) && !defined(OSE_SWITCH_DISPATCH)
#define THREADED
#define LABEL(name) do_##name:
#define NEXT_P2 goto *(ip->handler) /* NOLINT(bugprone-macro-parentheses): a statement */
#else
#define LABEL(name) case DO_##name:
#define NEXT_P2 goto next
#endif

#ifdef OSE_COUNT_INSTRUCTIONS
void count_instruction(const void *address, const char *name); /* in tools/superinstructions */
#define NAME(name) count_instruction(ip, name);
#else
#define NAME(name)
#endif

/* What instructions.vmg uses. Clearing facc after a call keeps it out of memory: no float register survives
 * one. */
#define R(reg) (registers->r[reg])
#define F(reg) (registers->f[reg])
#define P(reg) (registers->p[reg])
#define COMPUTE(op, a, b) (acc = (int32_t)integer_result(op, a, b))
#define QUOTIENT(value, reciprocal, shift) ((int32_t)((value) * (reciprocal) >> (shift)) - ((value) >> 31))

#define FAULT(fault, step, x, y)                                                                             \
    do {                                                                                                     \
        fault_at(machine, fault, step, x, y);                                                                \
        goto stop;                                                                                           \
    } while (0)

#define CALL_OUT(goes_on, step)                                                                              \
    do {                                                                                                     \
        machine->trap.line = (step)->line;                                                                   \
        if (UNLIKELY(!(goes_on)))                                                                            \
            goto stop;                                                                                       \
        facc = 0;                                                                                            \
    } while (0)

#define CHECK_COUNT(count, step)                                                                             \
    if (UNLIKELY((uint32_t)(count) >= FULL_WIDTH))                                                           \
    FAULT(FAULT_SHIFT, step, count, 0)

#define CHECK_DIVISOR(divisor, step)                                                                         \
    if (UNLIKELY((divisor) == 0))                                                                            \
    FAULT(FAULT_ZERO_DIVISOR, step, acc, 0)

#define CHECK_TAG(reg, tag, step)                                                                            \
    if (UNLIKELY(handle_tag(P(reg).handle) != (unsigned)(tag)))                                              \
    FAULT(FAULT_POINTER_TYPE, step, handle_tag(P(reg).handle), tag)

#define ALLOCATE(allocate, reg, type, step)                                                                  \
    Handle made;                                                                                             \
    CALL_OUT(made = allocate(machine, type, acc), step);                                                     \
    pointer_set(machine, views, reg, (Pointer){made, 0})

#define LOAD(CellType, offset, step)                                                                         \
    uint32_t at = (uint32_t)acc + (uint32_t)view_at(views, offset)->bias;                                    \
    if (LIKELY(at < view_at(views, offset)->ready)) {                                                        \
        acc = (int32_t)((const CellType *)view_at(views, offset)->cells)[at];                                \
    } else {                                                                                                 \
        int64_t loaded = view_load(views, offset, acc, step);                                                \
        if (loaded == LOAD_FAILED)                                                                           \
            goto stop;                                                                                       \
        acc = (int32_t)loaded;                                                                               \
        facc = 0;                                                                                            \
    }

#define STORE(CellType, offset, distance, step)                                                              \
    uint32_t at = (uint32_t)(distance) + (uint32_t)view_at(views, offset)->bias;                             \
    if (LIKELY(at < view_at(views, offset)->ready)) {                                                        \
        ((CellType *)view_at(views, offset)->cells)[at] = (CellType)acc;                                     \
    } else {                                                                                                 \
        if (!view_store(views, offset, distance, step, acc))                                                 \
            goto stop;                                                                                       \
        facc = 0;                                                                                            \
    }

static NOINLINE void fault_at(Machine *machine, Fault fault, const Instr *step, int64_t x, int64_t y)
{
    machine_fault(machine, fault, step, x, y);
    machine->trap.line = step->line;
}

/* With no machine, gives the handler of `asked`: only this function can name its labels. */
static NOINLINE Cell run(Machine *machine, Views *views, const Cell *ip, Opcode asked)
{
#ifdef THREADED
    /* Distances need no relocation when the library is loaded. */
#define INST_ADDR(name) (int32_t)((const char *)&&do_##name - (const char *)&&do_step)
    static const int32_t distances[] = {
#include "interp-labels.i"
    };
    if (machine == NULL)
        return (Cell){.handler = (const char *)&&do_step + distances[asked]};
#else
    if (machine == NULL)
        return (Cell){.opcode = asked};
#endif
    FrameStack *calls = &machine->calls;
    Registers *registers;
    Cell *sp, *stack_limit;
    int32_t acc = 0;
    double facc;

resume:
    registers = machine->registers;
    sp = stack_cell(calls, calls->size);
    stack_limit = stack_cell(calls, 0) + calls->capacity / sizeof(Cell) - MAX_CALL_CELLS;
    facc = 0;
#ifdef THREADED
    NEXT_P2;
#include "interp-vm.i"
#else
next:
    switch (ip->opcode) {
#include "interp-vm.i"
    default: goto stop;
    }
#endif

grow_stack:
    NEXT_P1;
    calls->size = (size_t)((char *)sp - calls->bytes);
    if (make_room_for_call(machine))
        goto resume;
    machine->trap.line = site_below(sp)->block->line;
stop:
    ip = NULL;
pause:
    calls->size = (size_t)((char *)sp - calls->bytes);
    return (Cell){.target = ip};
}

Cell engine_handler(Opcode opcode)
{
    return run(NULL, NULL, NULL, opcode);
}

const Cell *engine_run(Views *views, const Cell *start)
{
    return run(views->machine, views, start, DO_end).target;
}
