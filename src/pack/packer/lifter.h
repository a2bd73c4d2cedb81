/* lifter.h - what lift.c and lift_calls.c share: a place in the code, and facts about each instruction. */
#ifndef OSE_PACK_PACKER_LIFTER_H
#define OSE_PACK_PACKER_LIFTER_H

#include "pack/packer/script.h"

typedef struct {
    RegSet live_after;
    RegSet not_plain; /* before it; see FlowBlock.plain */
    int32_t api;      /* the function that it is known to call, or 0 */
    bool ends_program;
    bool is_reached;
} InstrFacts;

typedef struct {
    Script *script;
    const Instr *code;
    const InstrFacts *facts;
    uint32_t at, count;
} Lifter;

/* The instruction `ahead` places on; a NOP past the end. */
static inline const Instr *lifter_peek(const Lifter *lifter, uint32_t ahead)
{
    static const Instr nothing = {.op = OP_NOP};
    return lifter->at + ahead < lifter->count ? &lifter->code[lifter->at + ahead] : &nothing;
}

/* Whether P30 is next pointed at the label that follows the instruction after that. */
static inline bool lifter_sees_call(const Lifter *lifter)
{
    const Instr *link = lifter_peek(lifter, 0), *back = lifter_peek(lifter, 2);
    return link->op == OP_PLIMM && link->d == REG_RETURN && back->op == OP_LB && back->aux == link->aux;
}

static inline bool lifter_is_plain(const Lifter *lifter, Value value)
{
    return !regs_have(lifter->facts[lifter->at].not_plain, value);
}

/* Moves past the next instruction if it has these operands, and says whether it did. */
bool lifter_accept(Lifter *lifter, Instr wanted);
bool lifter_accept_constant(Lifter *lifter, unsigned reg, int32_t number);
/* Likewise for the two instructions that move a pointer on by one element. */
bool lifter_accept_increment(Lifter *lifter, unsigned pointer, unsigned type);

/* Each of these appends a statement and returns true, or leaves the lifter as it was. */
bool lift_api_call(Lifter *lifter);
bool lift_block(Lifter *lifter);

#endif
