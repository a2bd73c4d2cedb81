/* rev1_back_end.c - read the first revision's back-end code: a byte for each opcode and register, and four
 * for each number. Its opcodes are ours, but the destination comes first and there are no widths. */
#include "pack/rev1_reader.h"

enum { NO_REGISTER = 0xFF };

static uint32_t read_byte(Rev1Reader *reader)
{
    return (uint32_t)read_raw(&reader->nibbles, 2);
}

static uint32_t read_word(Rev1Reader *reader)
{
    return (uint32_t)read_raw(&reader->nibbles, 8);
}

/* A letter for each operand, or NULL for an operation that the first revision lacks.
 *   d a b   an integer register, in that field of Instr       t  a type        k  a constant
 *   D A B   a pointer register                                0  a zero byte   l  a label */
static const char *layout_of(Op op)
{
    if (op >= OP_OR && op <= OP_TSTNZ && op != OP_SBX && op != OP_PCP)
        return "dab";
    if (op >= OP_PCMPE && op <= OP_PCMPG)
        return "dAB";
    switch (op) {
    case OP_LIMM: return "dk";
    case OP_PLIMM: return "Dl";
    case OP_CND: return "a";
    case OP_LMEM: return "dtA0";
    case OP_SMEM: return "atD0";
    case OP_PLMEM: return "DtA0";
    case OP_PSMEM: return "AtD0";
    case OP_PADD: return "DtAb";
    case OP_PDIF: return "dtAB";
    case OP_PCP: return "DA";
    case OP_TALLOC:
    case OP_TFREE:
    case OP_MALLOC:
    case OP_MFREE: return "Dab";
    default: return NULL;
    }
}

/* In place of the last register, FF makes OR a copy and a pointer comparison one with null. */
static void read_last_register(Rev1Reader *reader, Instr *instr, bool is_pointer)
{
    uint32_t reg = read_byte(reader);
    if (reg == NO_REGISTER && instr->op == OP_OR) {
        instr->b = instr->a;
    } else if (reg == NO_REGISTER && is_pointer && instr->op != OP_PDIF) {
        instr->b = REV1_POINTER_CONSTANT;
        instr->imm = -1;
    } else {
        instr->b = is_pointer ? rev1_pointer(reader, reg) : rev1_integer(reader, reg);
    }
}

static void read_operands(Rev1Reader *reader, Op op, const char *layout)
{
    Instr instr = {.op = op};
    for (; *layout != '\0'; layout++) {
        switch (*layout) {
        case 'd': instr.d = rev1_integer(reader, read_byte(reader)); break;
        case 'a': instr.a = rev1_integer(reader, read_byte(reader)); break;
        case 'D': instr.d = rev1_pointer(reader, read_byte(reader)); break;
        case 'A': instr.a = rev1_pointer(reader, read_byte(reader)); break;
        case 't': instr.type = rev1_type(reader, read_word(reader)); break;
        case 'k': instr.imm = (int32_t)read_word(reader); break;
        case 'l': instr.imm = rev1_label(reader, read_word(reader)); break;
        case '0': rev1_expect_zero(reader, read_byte(reader)); break;
        default: read_last_register(reader, &instr, *layout == 'B');
        }
    }
    if (op == OP_TFREE)
        instr.d = REG_SCRATCH;
    rev1_emit(reader, instr);
}

static void read_frame(Rev1Reader *reader, Op op)
{
    Rev1Frame frame;
    rev1_expect_zero(reader, read_byte(reader));
    frame.integers = read_byte(reader);
    frame.pointers = read_byte(reader);
    frame.integer_count = read_nibble(&reader->nibbles);
    frame.pointer_count = read_nibble(&reader->nibbles);
    frame.first_integer = read_byte(reader);
    frame.first_pointer = read_byte(reader);
    rev1_emit_frame(reader, op, frame);
}

/* Only a line number matters. */
static void read_remark(Rev1Reader *reader)
{
    size_t size = read_byte(reader);
    size_t end = reader->nibbles.at + 2 * size;
    if (size == REV1_LINE_REMARK_SIZE && read_byte(reader) == 0)
        rev1_emit_line(reader, (int32_t)read_word(reader));
    reader->nibbles.at = end;
}

static void read_instruction(Rev1Reader *reader)
{
    uint32_t opcode = read_byte(reader);
    Op op = op_with_opcode(opcode);
    if (opcode == REV1_OPCODE_DATA) {
        uint32_t type = read_word(reader);
        rev1_read_data(reader, type, read_word(reader));
    } else if (op == OP_LB) {
        bool is_global = read_byte(reader) != 0;
        rev1_emit_label(reader, rev1_label(reader, read_word(reader)), is_global);
    } else if (op == OP_ENTER || op == OP_LEAVE) {
        read_frame(reader, op);
    } else if (op == OP_REMARK) {
        read_remark(reader);
    } else if (layout_of(op) != NULL) {
        read_operands(reader, op, layout_of(op));
    } else if (op != OP_NOP) {
        rev1_refuse_opcode(reader, opcode);
    }
}

void rev1_read_back_end(Rev1Reader *reader)
{
    while (nibbles_left(&reader->nibbles) > 0) {
        rev1_start_instruction(reader);
        read_instruction(reader);
    }
    rev1_check_not_cut_short(reader);
}
