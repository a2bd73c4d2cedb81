/* strip.c - leave out what only people and upstream's packer read: line records, NOPs and hints. */
#include <stdlib.h>

#include "pack/packer/forms.h"

static bool is_hint(int64_t id)
{
    enum { LAST_IDIOM = 0x09, LAST_VECTOR = 0x38, DIALECT = 0x7FF };
    return id <= LAST_IDIOM || (id >= CODE_VECTOR && id <= LAST_VECTOR) || id == CODE_PIXELS ||
           id == CODE_PIXELS_BY_COLUMN || id == DIALECT || id == CODE_DUMP;
}

static bool is_idle(const Instr *instr)
{
    return instr->op == OP_NOP || instr->op == OP_LIDR || (instr->op == OP_REMARK && is_hint(instr->imm));
}

static int by_value(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

/* The order of the numbers decides which blocks P01 to P04 start at. */
static uint32_t *rank_labels(Arena *arena, const Module *module)
{
    uint32_t count = module->labels.count, *ranks = ARENA_ARRAY(arena, uint32_t, count);
    uint64_t *keys = ARENA_ARRAY(arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (uint64_t)module->labels.items[i].number << 32 | i;
    qsort(keys, count, sizeof *keys, by_value);
    for (uint32_t i = 0; i < count; i++)
        ranks[(uint32_t)keys[i]] = i;
    return ranks;
}

Module *module_strip(Task *task, Arena *arena, const Module *module)
{
    Module *stripped = module_new(arena, module->name);
    stripped->blocks = module->blocks;
    stripped->remarks = module->remarks;
    stripped->wide_constants = module->wide_constants;
    stripped->symbols = module->symbols;
    const uint32_t *ranks = rank_labels(arena, module);
    bool follows_code_label = false;
    VEC_EACH (const Instr, instr, module->code) {
        if (is_idle(instr) || (instr->op == OP_CND && is_idle(instr + 1)))
            continue;
        /* With nothing between them, a code label would come to name the data. */
        bool is_label = instr->op == OP_LB;
        bool names_data = is_label && module->labels.items[instr->aux].block != NO_INDEX;
        if (follows_code_label && (names_data || instr->op == OP_DATA))
            module_append(stripped, (Instr){.op = OP_NOP, .origin = stripped->code.count});
        if (instr->op != OP_REMARK)
            follows_code_label = is_label && !names_data && instr->type == LABEL_GLOBAL;
        Instr kept = *instr;
        kept.origin = stripped->code.count;
        if (is_label || instr->op == OP_PLIMM)
            kept.imm = ranks[instr->aux];
        module_append(stripped, kept);
    }
    Problem problem;
    if (!module_verify(task, stripped, &problem))
        task_refuse(task, "%s: error: %s", module->name, problem.cause);
    return stripped;
}
