/* absent.c - what stands in for the files that the small runtime is linked without.
 *
 * An UNREACHABLE function cannot be reached, since nothing here pages and the programs that would need it
 * are refused. The linker then drops the code that would have used its result. */
#include "mini/absent.h"

#include <stdio.h>

#include "bytecode/byte_cells.h"
#include "bytecode/operand.h"
#include "bytecode/pooled.h"
#include "pack/unpack.h"
#include "runtime/api_calls.h"
#include "runtime/paging.h"
#include "runtime/step.h"
#include "runtime/storage.h"

static _Noreturn void refuse_extension(const Module *module, const Instr *instr)
{
    task_refuse(module->arena->task,
                "%s: error: osecpu-mini lacks the wide integer, view or module at byte %lu", module->name,
                (unsigned long)instr->origin);
}

static bool is_absent(unsigned operand, int64_t value)
{
    if (operand == OPD_TYPE)
        return value >= T_SINT64 && value <= T_UINT256;
    return operand == OPD_READ_ONLY || ((operand == OPD_BIT || operand == OPD_BIT2) && value > FULL_WIDTH);
}

void refuse_what_is_absent(const Module *module)
{
    VEC_EACH (const Instr, instr, module->code)
        for (const uint8_t *operand = op_table[instr->op].shape->source; *operand != OPD_END; operand++)
            if (is_absent(*operand, operand_get(instr, *operand)))
                refuse_extension(module, instr);
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define UNREACHABLE                                                                                          \
    {                                                                                                        \
        __builtin_trap();                                                                                    \
    }

// clang-format off
// NOLINTBEGIN(misc-unused-parameters)

/* pack/upx.c, tek5.c, modelled.c and rev1*.c */

static _Noreturn void refuse_form(const Unpacker *unpacker)
{
    task_refuse(unpacker->task, "%s: error: osecpu-mini lacks this form of file; osecpu -b unpacks it",
                unpacker->module->name);
}

OseBytes upx_unpack(Unpacker *unpacker, OseBytes body) { refuse_form(unpacker); }
OseBytes tek5_unpack(Unpacker *unpacker, OseBytes body) { refuse_form(unpacker); }
void modelled_expand(Unpacker *unpacker, OseBytes body) { refuse_form(unpacker); }
void rev1_read(Unpacker *unpacker, OseBytes body) { refuse_form(unpacker); }

/* bytecode/byte_cells.c */

uint32_t read_whole_bytes(NibbleReader *reader, unsigned type, uint8_t *cells, uint32_t length) { return 0; }

/* bytecode/pooled.c */

bool pooled_operand_read(Module *module, NibbleReader *nibbles, Instr *instr, Problem *problem)
{
    refuse_extension(module, instr);
}

bool symbol_check(const Symbol *symbol, const Instr *instr, Problem *problem) { return false; }

/* runtime/api_added.c */

bool api_call_added(Machine *machine, int32_t number)
{
    snprintf(machine->trap.detail, sizeof machine->trap.detail, "osecpu-mini lacks API function 0x%04X",
             (unsigned)number);
    machine->trap.kind = OSE_TRAP_API_ERROR;
    return false;
}

/* runtime/step_fused.c */

bool step_fused(Machine *machine, const Instr *step) { return true; }

/* runtime/interrupts.c and limits.c */

void interrupts_recheck(Machine *machine) {}
void limits_poll_soon(Machine *machine) {}

/* runtime/paging.c */

bool paging_start(Machine *machine, const OseSwap *swap) UNREACHABLE
bool paging_takes(const Paging *paging, uint64_t size) { return false; }
bool paging_make_room(Machine *machine, uint64_t size) UNREACHABLE
void paging_admit(Heap *heap, const Array *array) UNREACHABLE
void paging_dismiss(Machine *machine, Array *array) {}
bool paging_bring_in(Machine *machine, const Array *array) { return true; }
bool paging_pin(Machine *machine, const Array *array) { return true; }
void paging_unpin_all(Paging *paging) {}

/* runtime/view.c */

bool view_attach(Machine *machine, Array *view, Pointer start, uint32_t length) UNREACHABLE
void view_detach(Heap *heap, Array *view) {}
Array *view_made_from(const Heap *heap, const Array *array) { return NULL; }
void view_mark_range(const Heap *heap, Array *view, uint32_t from, uint32_t to) {}
void heap_mark_unwritten(const Heap *heap, Array *array, uint32_t index) { array_mark_unwritten(array, index); }

bool heap_is_written(const Heap *heap, Array *array, int64_t index)
{
    return array_run_has(array, index) || array_bitmap_has(array, index);
}

/* runtime/step_wide.c */

bool compute_wide_quickly(Machine *machine, const Instr *step) UNREACHABLE

/* bytecode/exact.c. Narrow steps make such a number only to report it, and terse.c reports none. */

Exact exact_of_limbs(const uint64_t *limbs, unsigned count, bool is_signed) { return (Exact){0}; }
ExactText exact_decimal(const Exact *value) { return (ExactText){0}; }
bool exact_of_float(double value, Exact *result) { return false; }
bool exact_is_zero(const Exact *value) UNREACHABLE
Exact exact_wrap(const Exact *value, unsigned bits, bool is_signed) UNREACHABLE
bool exact_fits(const Exact *value, unsigned bits, bool is_signed) UNREACHABLE
int64_t exact_clamped(const Exact *value) UNREACHABLE
Exact exact_compute(Op op, const Exact *a, const Exact *b) UNREACHABLE
bool exacts_compare(Op op, const Exact *a, const Exact *b) UNREACHABLE
double exact_to_float(const Exact *value, unsigned float_width) UNREACHABLE
Exact cell_load_exact(const void *cells, ElementType type, size_t index) UNREACHABLE
void cell_store_exact(void *cells, ElementType type, size_t index, const Exact *value) UNREACHABLE

// NOLINTEND(misc-unused-parameters)
    // clang-format on
