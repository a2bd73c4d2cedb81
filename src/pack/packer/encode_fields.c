/* encode_fields.c - the shortest spelling of each kind of field: the inverse of expand_fields.c. */
#include "pack/packer/encoder.h"

enum { TWO_NIBBLE_FORMS = 64, THREE_NIBBLE_FORMS = 512 };

Encoder *encoder_new(Arena *arena)
{
    Encoder *encoder = ARENA_NEW(arena, Encoder);
    encoder->out.arena = arena;
    for (unsigned table = 0; table <= TABLE_MULTIPLIER; table++)
        for (uint32_t payload = 0; payload < SHORT_FORMS; payload++)
            encoder->short_forms[table][payload] = operand_meaning((Number){payload, 3}, table);
    /* Longest first, so that the shortest spelling of a constant is the one that stays. */
    for (uint32_t i = TWO_NIBBLE_FORMS + THREE_NIBBLE_FORMS; i-- > 0;) {
        Number number = i < TWO_NIBBLE_FORMS ? (Number){i, 6} : (Number){i - TWO_NIBBLE_FORMS, 9};
        Meaning meaning = operand_meaning(number, TABLE_GENERAL);
        uint32_t place = (uint32_t)meaning.value - FIRST_LISTED_CONSTANT;
        if (meaning.kind == MEANS_CONSTANT && place < LISTED_CONSTANTS)
            encoder->constants[place] = number;
    }
    return encoder;
}

Number source_number(const Encoder *encoder, Value source)
{
    uint32_t reg = (uint32_t)source.number;
    if (reg == 0)
        return (Number){0, 3};
    uint8_t recent[RECENT_COUNT];
    state_recent_sources(&encoder->state, source.bank, recent);
    for (uint32_t place = 0; place < RECENT_COUNT; place++)
        if (recent[place] == reg)
            return place < SHORT_RECENT_COUNT ? (Number){place + 1, 3}
                                              : (Number){FIRST_RECENT_SOURCE + place, 6};
    return (Number){reg, reg - FIRST_RECENT_SOURCE < RECENT_COUNT ? 9 : 6};
}

static Number constant_number(const Encoder *encoder, int32_t value)
{
    enum { FIRST_ROUND_FORM = 0xEF, LAST_ROUND_FORM = 0x16E };
    uint32_t bits = (uint32_t)value, place = bits - FIRST_LISTED_CONSTANT;
    if (place < LISTED_CONSTANTS && encoder->constants[place].bits != 0)
        return encoder->constants[place];
    bool is_round = (bits & (bits - 1)) == 0 || (bits & (bits + 1)) == 0;
    for (Number number = {FIRST_ROUND_FORM, 9}; is_round && number.payload <= LAST_ROUND_FORM;
         number.payload++) {
        Meaning meaning = operand_meaning(number, TABLE_GENERAL);
        if (meaning.kind == MEANS_CONSTANT && meaning.value == value)
            return number;
    }
    Number number = signed_number(value), twelve = {bits & 0xFFF, 12};
    if (number.bits > 12)
        return number;
    return operand_meaning(twelve, TABLE_GENERAL).kind == MEANS_CONSTANT ? twelve
                                                                         : (Number){bits & 0xFFFF, 16};
}

Number integer_number(const Encoder *encoder, Value value, Table table)
{
    Meaning wanted = {MEANS_CONSTANT, value.number};
    uint32_t reg = (uint32_t)value.number;
    if (!is_constant(value)) {
        uint8_t recent[RECENT_COUNT];
        unsigned count = reg < NUMBERED_OPERANDS ? 2 : RECENT_COUNT;
        state_recent_operands(&encoder->state, table, recent, count);
        const uint8_t *found = memchr(recent, value.number, count);
        wanted = (Meaning){MEANS_RECENT, found != NULL ? (int32_t)(found - recent) : -1};
    }
    for (uint32_t payload = 0; payload < SHORT_FORMS; payload++) {
        Meaning meaning = encoder->short_forms[table][payload];
        if (meaning.kind == wanted.kind && meaning.value == wanted.value)
            return (Number){payload, 3};
    }
    if (is_constant(value))
        return constant_number(encoder, value.number);
    if (reg < NUMBERED_OPERANDS || reg == REG_SCRATCH)
        return (Number){0x20 + narrower(reg, NUMBERED_OPERANDS), 6};
    return wanted.value >= 0 ? (Number){0x30 + (uint32_t)wanted.value, 6} : (Number){0x100 + reg, 9};
}

void put_opcode(Encoder *encoder, unsigned code)
{
    encoder->needed_nibbles = encoder->out.count + 2 * (code == 0);
    put_unsigned(encoder, code);
}

void put_unsigned(Encoder *encoder, uint32_t value)
{
    write_number(&encoder->out, unsigned_number(value));
}

void put_small_signed(Encoder *encoder, int32_t value)
{
    Number number = signed_number(value);
    if (value >= -1 && value < SHORT_FORMS - 1)
        number = (Number){value < 0 ? SHORT_FORMS - 1 : (uint32_t)value, 3};
    else if (number.bits == 3)
        number = (Number){(uint32_t)value & 0x3F, 6};
    write_number(&encoder->out, number);
}

void put_source(Encoder *encoder, Value source)
{
    write_number(&encoder->out, source_number(encoder, source));
}

void put_plain_integer(Encoder *encoder, Value value, Table table)
{
    write_number(&encoder->out, integer_number(encoder, value, table));
}

void put_integer(Encoder *encoder, Value value, Table table, uint32_t width, uint32_t assumed)
{
    enum { LISTED_POWERS = 7 };
    if (width != assumed) {
        bool is_listed = width > 0 && (width & (width - 1)) == 0 && lowest_bit(width) < LISTED_POWERS;
        write_number(&encoder->out,
                     (Number){FIRST_STATED_WIDTH + (is_listed ? lowest_bit(width) : LISTED_POWERS), 9});
        if (!is_listed)
            put_unsigned(encoder, width + LARGEST_WIDTH_POWER + 1);
    }
    put_plain_integer(encoder, value, table);
}

void put_float(Encoder *encoder, Value value, const Instr *constant)
{
    if (is_constant(value)) {
        put_unsigned(encoder, constant->type);
        put_plain_integer(encoder, constant_value((int32_t)constant->imm), TABLE_GENERAL);
        if (constant->type == FLOAT_FRACTION)
            put_plain_integer(encoder, constant_value((int32_t)constant->aux), TABLE_GENERAL);
        return;
    }
    const uint8_t *history = encoder->state.history[BANK_F],
                  *found = memchr(history, value.number, RECENT_COUNT);
    uint32_t reg = (uint32_t)value.number;
    if (found != NULL)
        put_unsigned(encoder, (uint32_t)(found - history) + (found - history < 2 ? 5 : 8));
    else
        put_unsigned(encoder, reg < 0x20 ? reg + 16 : reg < 0x30 ? reg + REGISTER_COUNT : reg);
}

void put_vector(Encoder *encoder, uint32_t count, bool steps_sources)
{
    if (count == 1)
        return;
    put_opcode(encoder,
               CODE_VECTOR | (steps_sources ? VECTOR_STEPPING : 0) | (count > 2 ? VECTOR_COUNTED : 0));
    if (count > 2)
        put_unsigned(encoder, count - VECTOR_SHORT_BIAS < SHORT_FORMS ? count - VECTOR_SHORT_BIAS : count);
}

/* The expander copies an argument at the width that it knows, or else at the one that the call needs. */
void put_argument(Encoder *encoder, unsigned reg, Value value, unsigned width)
{
    uint32_t assumed = width_or(width_known(encoder, value), width), wanted = assumed;
    if (value.is_narrowed)
        wanted = NARROW_WIDTH;
    else if (is_constant(value) ? value.number < INT16_MIN || value.number > INT16_MAX : assumed != width)
        wanted = FULL_WIDTH;
    put_integer(encoder, value, TABLE_GENERAL, wanted, assumed);
    state_write(&encoder->state, reg, wanted);
}

void touch(Encoder *encoder, Value value)
{
    if (!is_constant(value))
        state_touch(&encoder->state, value.bank, (unsigned)value.number);
}

void touch_operand(Encoder *encoder, Value value)
{
    if (value.number != REG_SCRATCH)
        touch(encoder, value);
}

const Statement *vector_lane(const Encoder *encoder, const Statement *first, uint32_t lane)
{
    const Script *script = encoder->script;
    const Statement *other = first + lane;
    Value d = values_of(script, first)[AT_D];
    bool joins = !first->is_guarded && other < script->code.items + script->code.count &&
                 other->kind == first->kind && other->width == first->width && !other->is_implied &&
                 d.number + lane < REG_SCRATCH && same_value(values_of(script, other)[AT_D], raised(d, lane));
    return joins ? other : NULL;
}
