/* rev1_operands.c - the numbers of the first revision's front-end code, and the instructions they imply. */
#include "pack/rev1_packed.h"

/* Going down from 0, a value's code is a small constant, a register, a power of two, nothing, and then the
 * rest of the negative constants. */
enum { FIRST_REGISTER = -0x10, FIRST_POWER = -0x50, FIRST_RESERVED = -0x59, FIRST_NEGATIVE = -0x60 };

static Number read_checked(Rev1Decoder *decoder)
{
    Number number = read_number(&decoder->reader->nibbles);
    if (decoder->reader->nibbles.too_long)
        REV1_FAIL(decoder->reader, "a number has more than 32 bits");
    return number;
}

uint32_t rev1_read_unsigned(Rev1Decoder *decoder)
{
    return read_checked(decoder).payload;
}

/* One nibble cannot be 7, so 4, 5 and 6 move up to stand for -3, -2 and -1. */
int32_t rev1_read_signed(Rev1Decoder *decoder)
{
    Number number = read_checked(decoder);
    int32_t value = number_signed(number);
    return value + (number.bits == 3 && value < 0);
}

static int32_t constant_of(Rev1Decoder *decoder, int32_t code)
{
    if (code > FIRST_POWER)
        return code;
    if (code > FIRST_RESERVED)
        return 256 << (FIRST_POWER - code);
    if (code > FIRST_NEGATIVE)
        REV1_FAIL(decoder->reader, "the constant code %d is reserved", (int)code);
    return code + (FIRST_REGISTER - FIRST_NEGATIVE);
}

int32_t rev1_read_constant(Rev1Decoder *decoder)
{
    return constant_of(decoder, rev1_read_signed(decoder));
}

Rev1Value rev1_read_value(Rev1Decoder *decoder)
{
    int32_t code = rev1_read_signed(decoder);
    if (code <= FIRST_REGISTER && code > FIRST_POWER)
        return (Rev1Value){true, FIRST_REGISTER - code};
    return (Rev1Value){false, constant_of(decoder, code)};
}

uint8_t rev1_read_integer(Rev1Decoder *decoder)
{
    return rev1_integer(decoder->reader, rev1_read_unsigned(decoder));
}

uint8_t rev1_read_pointer(Rev1Decoder *decoder)
{
    return rev1_pointer(decoder->reader, rev1_read_unsigned(decoder));
}

void rev1_load_constant(Rev1Decoder *decoder, unsigned d, int32_t value)
{
    rev1_emit(decoder->reader, (Instr){.op = OP_LIMM, .d = d, .imm = value});
}

void rev1_load(Rev1Decoder *decoder, unsigned d, Rev1Value value)
{
    if (value.is_register)
        rev1_emit_copy(decoder->reader, d, (unsigned)value.value);
    else
        rev1_load_constant(decoder, d, value.value);
}

/* A constant is part of the instruction that uses it, so a CND guards that instruction and not the LIMM. */
uint8_t rev1_operand(Rev1Decoder *decoder, Rev1Value value)
{
    if (value.is_register)
        return (uint8_t)value.value;
    Module *module = decoder->reader->module;
    Instr last = module->code.count > 0 ? VEC_LAST(module->code) : (Instr){0};
    bool is_guarded = last.op == OP_CND;
    if (is_guarded && last.a == REG_SCRATCH)
        REV1_FAIL(decoder->reader, "a CND of R3F cannot guard an instruction with a constant operand");
    module->code.count -= is_guarded;
    rev1_load_constant(decoder, REG_SCRATCH, value.value);
    if (is_guarded)
        module_append(module, last);
    return REG_SCRATCH;
}

void rev1_copy_pointer(Rev1Decoder *decoder, unsigned d, unsigned source)
{
    rev1_emit(decoder->reader, (Instr){.op = OP_PCP, .d = d, .a = source});
}

void rev1_step_pointer(Rev1Decoder *decoder, unsigned pointer, unsigned type)
{
    rev1_load_constant(decoder, REG_SCRATCH, 1);
    rev1_emit(decoder->reader,
              (Instr){.op = OP_PADD, .d = pointer, .a = pointer, .b = REG_SCRATCH, .type = type});
}

void rev1_emit_call(Rev1Decoder *decoder, Instr jump)
{
    uint32_t back = rev1_label(decoder->reader, decoder->label);
    jump.d = REG_SCRATCH;
    rev1_emit(decoder->reader, (Instr){.op = OP_PLIMM, .d = REG_RETURN, .imm = back});
    rev1_emit(decoder->reader, jump);
    rev1_emit_label(decoder->reader, back, false);
}
