/* expand_resolve.c - finish an expansion: turn relative labels into numbers, then infer open types. */
#include <inttypes.h>
#include <stdlib.h>

#include "pack/expander.h"

typedef struct {
    uint32_t number;
    uint8_t type; /* T_NONE for a code label */
} Place;

/* In rising order of number. */
typedef VEC(Place) Places;

static int by_number(const void *a, const void *b)
{
    uint32_t left = ((const Place *)a)->number, right = ((const Place *)b)->number;
    return (left > right) - (left < right);
}

static uint32_t count_up_to(const Places *places, int64_t number)
{
    uint32_t low = 0, high = places->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (places->items[middle].number <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint8_t type_of_label(const Places *places, int64_t number)
{
    uint32_t count = count_up_to(places, number);
    const Place *last = count > 0 ? &places->items[count - 1] : NULL;
    return last != NULL && last->number == number ? last->type : T_NONE;
}

/* A jump counts the code labels of kinds 0 and 1; a pointer counts all of kind 1. */
static void list_places(Expander *expander, Places *jumps, Places *pointers)
{
    Arena *scratch = &expander->unpacker->task->scratch;
    const Module *module = expander->module;
    uint8_t type = T_NONE;
    for (uint32_t i = module->code.count; i-- > 0;) {
        const Instr *instr = &module->code.items[i];
        if (instr->op != OP_LB) {
            type = instr->op == OP_DATA ? module->blocks.items[instr->aux].type : T_NONE;
            continue;
        }
        Place place = {(uint32_t)instr->imm, type};
        if (instr->type <= LABEL_GLOBAL && type == T_NONE)
            VEC_PUSH(scratch, *jumps, place);
        if (instr->type == LABEL_GLOBAL)
            VEC_PUSH(scratch, *pointers, place);
    }
    if (jumps->count > 0)
        qsort(jumps->items, jumps->count, sizeof(Place), by_number);
    if (pointers->count > 0)
        qsort(pointers->items, pointers->count, sizeof(Place), by_number);
}

static void resolve_label(Expander *expander, Instr *instr, const Places *places, int64_t nearest)
{
    int64_t index = count_up_to(places, nearest) + instr->imm - 1;
    if (index < 0 || index >= places->count)
        unpack_refuse(expander->unpacker, instr->origin, "there is no label %+" PRId64 " from here",
                      instr->imm);
    instr->imm = places->items[index].number;
}

static void infer_type(Expander *expander, Instr *instr, uint8_t *types)
{
    unsigned pointer = instr->op == OP_SMEM ? instr->d : instr->a;
    if (instr->type == T_NONE)
        instr->type = types[pointer];
    if (instr->type == T_NONE)
        unpack_refuse(expander->unpacker, instr->origin, "the element type of P%02X is not known", pointer);
    types[pointer] = instr->type;
    if (instr->op == OP_PADD)
        types[instr->d] = instr->type;
}

void expansion_resolve(Expander *expander)
{
    Places jumps = {0}, pointers = {0};
    list_places(expander, &jumps, &pointers);
    uint8_t types[REGISTER_COUNT] = {T_NONE};
    unsigned preloaded = 0;
    VEC_EACH (const Place, place, pointers)
        if (place->type != T_NONE && preloaded < PRELOADED_BLOCKS)
            types[++preloaded] = place->type;

    int64_t nearest = -1;
    VEC_EACH (Instr, instr, expander->module->code) {
        if (instr->op == OP_LB) {
            nearest = instr->imm;
        } else if (instr->op == OP_PLIMM) {
            if (instr->aux == RELATIVE_LABEL)
                resolve_label(expander, instr, instr_is_jump(instr) ? &jumps : &pointers, nearest);
            types[instr->d] = type_of_label(&pointers, instr->imm);
        } else if (instr->op == OP_LMEM || instr->op == OP_SMEM || instr->op == OP_PADD) {
            infer_type(expander, instr, types);
        }
    }
}
