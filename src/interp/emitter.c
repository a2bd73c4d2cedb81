/* emitter.c - covers each straight run of simple instructions with the fewest dispatches.
 *
 * Taking the longest match each time would let one superinstruction steal the start of a better one. */
#include "interp/emitter.h"

typedef struct {
    uint16_t prefix, last, joined;
} Join;

/* Row 0 stands for none. */
static const Join join_table[] = {
    {0},
#include "interp-peephole.i"
};

enum { JOIN_SLOTS = 2048 };
_Static_assert(COUNT_OF(join_table) < JOIN_SLOTS / 2, "the hash table must stay sparse");

/* The slot that has this join, or the empty one where it belongs. */
static unsigned join_slot(const uint16_t *joins, unsigned prefix, unsigned last)
{
    unsigned slot = ((prefix << 16 | last) * 0x9E3779B1U >> 16) % JOIN_SLOTS;
    while (joins[slot] != 0 &&
           (join_table[joins[slot]].prefix != prefix || join_table[joins[slot]].last != last))
        slot = (slot + 1) % JOIN_SLOTS;
    return slot;
}

Emitter emitter_new(Arena *scratch, bool joins)
{
    uint16_t *slots = joins ? ARENA_ARRAY(scratch, uint16_t, JOIN_SLOTS) : NULL;
    for (size_t row = 1; joins && row < COUNT_OF(join_table); row++)
        slots[join_slot(slots, join_table[row].prefix, join_table[row].last)] = (uint16_t)row;
    return (Emitter){.scratch = scratch, .joins = slots};
}

void emit_instruction(Emitter *emitter, Opcode opcode, const Cell *operands, size_t operand_count)
{
    VEC_PUSH(emitter->scratch, emitter->run,
             (Pending){.opcode = opcode, .operand_count = (uint16_t)operand_count});
    for (size_t i = 0; i < operand_count; i++)
        VEC_PUSH(emitter->scratch, emitter->operands, operands[i]);
}

static void choose_instruction(const Emitter *emitter, uint32_t start)
{
    Pending *run = emitter->run.items;
    unsigned opcode = run[start].opcode;
    run[start].dispatches = UINT32_MAX;
    for (uint32_t end = start + 1;; end++) {
        uint32_t dispatches = end == emitter->run.count ? 1 : 1 + run[end].dispatches;
        if (dispatches <= run[start].dispatches) {
            run[start].joined = (uint16_t)opcode;
            run[start].length = (uint16_t)(end - start);
            run[start].dispatches = dispatches;
        }
        if (end == emitter->run.count || emitter->joins == NULL || COUNT_OF(join_table) == 1)
            return;
        unsigned row = emitter->joins[join_slot(emitter->joins, opcode, run[end].opcode)];
        if (row == 0)
            return;
        opcode = join_table[row].joined;
    }
}

uint32_t emitter_end_run(Emitter *emitter)
{
    for (uint32_t start = emitter->run.count; start-- > 0;)
        choose_instruction(emitter, start);

    uint32_t next_start = 0, next_operand = 0;
    for (uint32_t at = 0; at < emitter->run.count; at++) {
        const Pending *pending = &emitter->run.items[at];
        if (at == next_start) {
            VEC_PUSH(emitter->scratch, emitter->cells, engine_handler(pending->joined));
            next_start += pending->length;
        }
        for (unsigned i = 0; i < pending->operand_count; i++)
            VEC_PUSH(emitter->scratch, emitter->cells, emitter->operands.items[next_operand++]);
    }
    emitter->run.count = 0;
    emitter->operands.count = 0;
    return emitter->cells.count;
}
