/* rev1_reader.c - check the operands of the first revision's instructions, and append them to a module. */
#include "pack/rev1_reader.h"

#include <inttypes.h>

#include "bytecode/api_table.h"
#include "bytecode/operand.h"

enum { MAX_TRIMMED_BYTES = 1 << 20 };

void rev1_check_not_cut_short(const Rev1Reader *reader)
{
    if (!reader->is_packed && nibbles_overran(&reader->nibbles))
        unpack_refuse(reader->unpacker, reader->origin, "the file ends inside an instruction");
}

void rev1_refuse_opcode(Rev1Reader *reader, uint32_t opcode)
{
    static const struct {
        uint8_t opcode;
        char name[20];
    } unsupported[] = {{0x0C, "LEA"},
                       {0x1C, "lower pointer limit"},
                       {0x1D, "upper pointer limit"},
                       {0x1F, "pointer cast"},
                       {0x2F, "extension"}};
    for (size_t i = 0; i < COUNT_OF(unsupported); i++)
        if (unsupported[i].opcode == opcode)
            REV1_FAIL(reader, "opcode %02" PRIX32 " (%s) is not supported", opcode, unsupported[i].name);
    REV1_FAIL(reader, "unknown opcode %02" PRIX32, opcode);
}

static uint8_t checked_register(Rev1Reader *reader, char class, uint32_t number)
{
    if (number < REGISTER_COUNT)
        return (uint8_t)number;
    REV1_FAIL(reader, "there is no register %c%02" PRIX32, class, number);
}

uint8_t rev1_integer(Rev1Reader *reader, uint32_t number)
{
    return checked_register(reader, 'R', number);
}

uint8_t rev1_pointer(Rev1Reader *reader, uint32_t number)
{
    return (uint8_t)rev1_pointer_register(checked_register(reader, 'P', number));
}

uint8_t rev1_type(Rev1Reader *reader, uint32_t number)
{
    if (number == T_VPTR || is_narrow_type(number))
        return (uint8_t)number;
    REV1_FAIL(reader, "%" PRIu32 " is not an element type", number);
}

uint32_t rev1_label(Rev1Reader *reader, int64_t number)
{
    if (number >= 0 && number < REV1_END_LABEL)
        return (uint32_t)number;
    REV1_FAIL(reader, "the label number is %" PRId64 ", not 0 to %d", number, REV1_END_LABEL - 1);
}

void rev1_expect_zero(Rev1Reader *reader, uint32_t number)
{
    if (number != 0)
        REV1_FAIL(reader, "a reserved operand is %" PRIu32 ", not 0", number);
}

void rev1_emit(Rev1Reader *reader, Instr instr)
{
    if (reader->module->code.count >= MAX_EXPANDED_INSTRUCTIONS)
        REV1_FAIL(reader, "more than %d instructions", MAX_EXPANDED_INSTRUCTIONS);
    for (const uint8_t *operand = op_table[instr.op].shape->source; *operand != OPD_END; operand++)
        if (*operand == OPD_BIT || *operand == OPD_BIT2)
            operand_set(&instr, *operand, FULL_WIDTH);
    /* A free that gives R3F for both its type and its length names no size. */
    if ((instr.op == OP_TFREE || instr.op == OP_MFREE) && instr.a == REG_SCRATCH && instr.b == REG_SCRATCH)
        instr.prefixes = PREFIX_LENIENT;
    instr.origin = reader->origin;
    module_append(reader->module, instr);
}

void rev1_emit_copy(Rev1Reader *reader, unsigned d, unsigned source)
{
    rev1_emit(reader, (Instr){.op = OP_OR, .d = d, .a = source, .b = source});
}

static bool ends_with(const Module *module, Op op)
{
    return module->code.count > 0 && VEC_LAST(module->code).op == op;
}

/* A line record may not part CND from what it guards, nor a label from its data. */
void rev1_emit_line(Rev1Reader *reader, int32_t line)
{
    if (!ends_with(reader->module, OP_CND))
        rev1_emit(reader, (Instr){.op = OP_LIDR, .imm = line});
}

/* Any label may have its address taken, so every one is global here. Such a label would name a data block
 * even across other labels, so a NOP ends its reach wherever it must not. */
void rev1_emit_label(Rev1Reader *reader, uint32_t label, bool is_global)
{
    if (ends_with(reader->module, OP_LB))
        rev1_emit(reader, (Instr){.op = OP_NOP});
    rev1_emit(reader, (Instr){.op = OP_LB, .imm = label, .type = LABEL_GLOBAL});
    reader->may_name_data = is_global;
}

void rev1_read_data(Rev1Reader *reader, uint32_t type, uint32_t length)
{
    if (rev1_type(reader, type) == T_VPTR)
        REV1_FAIL(reader, "a data block cannot hold pointers");
    uint64_t size = ((uint64_t)length * type_table[type].bits + 7) / 8;
    if (size > nibbles_left(&reader->nibbles) / 2 + (reader->is_packed ? MAX_TRIMMED_BYTES : 0))
        REV1_FAIL(reader, "the file ends inside a data block of %" PRIu32 " elements", length);
    reader->cells += length;
    if (reader->cells > MAX_EXPANDED_CELLS)
        REV1_FAIL(reader, "data blocks hold more than %d elements", MAX_EXPANDED_CELLS);
    while (ends_with(reader->module, OP_LIDR))
        reader->module->code.count--;
    if (!reader->may_name_data)
        rev1_emit(reader, (Instr){.op = OP_NOP});
    size_t end = reader->nibbles.at + 2 * (size_t)size;
    read_cells(&reader->nibbles, type, module_append_data(reader->module, type, length, reader->origin),
               length);
    reader->nibbles.at = end;
}

void rev1_emit_frame(Rev1Reader *reader, Op op, Rev1Frame frame)
{
    if (frame.integers > MAX_SAVED_REGISTERS || frame.pointers > MAX_SAVED_REGISTERS)
        REV1_FAIL(reader, "a frame saves at most %d registers of a kind", MAX_SAVED_REGISTERS);
    rev1_emit(reader, (Instr){.op = op, .a = frame.integers, .b = frame.pointers, .bit2 = FULL_FLOAT_WIDTH});
    for (uint32_t i = 0; op == OP_ENTER && i < frame.integer_count; i++)
        rev1_emit_copy(reader, rev1_integer(reader, frame.first_integer + i),
                       rev1_integer(reader, API_FIRST_REGISTER + i));
    for (uint32_t i = 0; op == OP_ENTER && i < frame.pointer_count; i++)
        rev1_emit(reader, (Instr){.op = OP_PCP,
                                  .d = rev1_pointer(reader, frame.first_pointer + i),
                                  .a = rev1_pointer(reader, API_FIRST_REGISTER + 1 + i)});
}
