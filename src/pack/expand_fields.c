/* expand_fields.c - read the fields of packed code. Reading never changes a history. */
#include <inttypes.h>

#include "pack/expander.h"

NibbleReader *field_begin(Expander *expander, Role role, unsigned symbol_bits)
{
    expander->stream->field = (Field){role, symbol_bits};
    expander->stream->field_is_new = true;
    return &expander->stream->nibbles;
}

Number field_number(Expander *expander, Role role)
{
    if (expander->ahead.count > 0)
        return VEC_POP(expander->ahead);
    NibbleReader *nibbles = field_begin(expander, role, 0);
    Number number = read_number(nibbles);
    if (nibbles->too_long)
        REFUSE(expander, "a number has more than 32 bits");
    return number;
}

unsigned field_register(Expander *expander, uint64_t reg)
{
    if (reg >= REGISTER_COUNT)
        REFUSE(expander, "there is no register %" PRIX64, reg);
    return (unsigned)reg;
}

unsigned field_destination(Expander *expander, Bank bank)
{
    return field_register(expander, field_number(expander, ROLE_DESTINATION + bank).payload);
}

unsigned field_source(Expander *expander, Bank bank)
{
    Number number = field_number(expander, ROLE_SOURCE + bank);
    uint32_t place = number.payload - (number.bits == 3 ? 1 : FIRST_RECENT_SOURCE);
    if ((number.bits != 3 && number.bits != 6) || place >= RECENT_COUNT)
        return field_register(expander, number.payload);
    uint8_t recent[RECENT_COUNT];
    state_recent_sources(&expander->state, bank, recent);
    return recent[place];
}

static uint32_t stated_width(Expander *expander, Meaning meaning)
{
    if (meaning.value != WIDTH_FOLLOWS)
        return (uint32_t)meaning.value;
    uint32_t code = field_number(expander, ROLE_COUNT).payload;
    return code <= LARGEST_WIDTH_POWER ? 1U << code : code - (LARGEST_WIDTH_POWER + 1);
}

Integer field_integer(Expander *expander, Role role, Table table)
{
    Integer integer = {.stated_width = UNKNOWN_WIDTH};
    Number spelling;
    Meaning meaning;
    for (;;) {
        spelling = field_number(expander, role);
        meaning = operand_meaning(spelling, table);
        if (meaning.kind != MEANS_WIDTH)
            break;
        integer.stated_width = stated_width(expander, meaning);
    }
    if (meaning.kind == MEANS_NOTHING)
        REFUSE(expander, "the operand %" PRIX32 " is reserved", spelling.payload);
    integer.spelling = number_small_signed(spelling);
    integer.is_register = meaning.kind != MEANS_CONSTANT;
    integer.value = meaning.value;
    if (meaning.kind == MEANS_RECENT) {
        uint8_t recent[RECENT_COUNT];
        state_recent_operands(&expander->state, table, recent, RECENT_COUNT);
        integer.value = recent[meaning.value];
    }
    return integer;
}

unsigned field_float(Expander *expander, Instr *constant)
{
    uint32_t code = field_number(expander, ROLE_FLOAT).payload;
    if (code == FLOAT_INTEGER || code == FLOAT_FRACTION) {
        *constant = (Instr){.op = OP_FLIMM, .type = (uint8_t)code, .bit = FULL_FLOAT_WIDTH};
        constant->imm = field_integer(expander, ROLE_INTEGER, TABLE_GENERAL).value;
        if (code == FLOAT_FRACTION)
            constant->aux = (uint32_t)field_integer(expander, ROLE_INTEGER, TABLE_GENERAL).value;
        return REG_SCRATCH;
    }
    /* 5, 6 and 8 to 15 count through the history, and the registers' own numbers start at 16. */
    unsigned reg = REG_SCRATCH;
    if (code == 5 || code == 6 || (code >= 8 && code < 16))
        reg = expander->state.history[BANK_F][code - (code < 8 ? 5 : 8)];
    else if (code >= 16 && code < 128)
        reg = code < 48 ? code - 16 : code % REGISTER_COUNT;
    if (reg == REG_SCRATCH)
        REFUSE(expander, "the float operand %" PRIX32 " is reserved", code);
    return reg;
}
