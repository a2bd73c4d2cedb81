/* encode.c - x86-64 instructions to bytes, after volume 2 of Intel's Software Developer's Manual. */
#include "jit/x64/assembler.h"

enum { LONGEST = 15, REX = 0x40, REX_W = 8, MODRM_REGISTER = 0xC0, NEEDS_SIB = 4, RIP_RELATIVE = 5 };
enum { OPCODE_MOV_TO_REGISTER = 0xB8, OPCODE_IMUL_IMM32 = 0x69, OPCODE_IMUL_IMM8 = 0x6B };

typedef struct {
    uint8_t prefix, load, store, single, byte, extension, flags;
} Form;

#define AS_FORM(name, prefix, load, store, single, byte, extension, flags)                                   \
    {prefix, load, store, single, byte, extension, flags},
static const Form forms[X64_MNEMONIC_COUNT] = {X64_MNEMONICS(AS_FORM)};

/* One instruction with its fields chosen. */
typedef struct {
    const X64Operand *rm; /* NULL for no ModRM */
    int64_t immediate;
    unsigned immediate_size;
    unsigned opcode;
    unsigned reg; /* for ModRM's middle field, or for the opcode's low bits */
    bool escaped;
} Fields;

static bool fits_byte(int64_t value)
{
    return value == (int8_t)value;
}

static uint8_t *put_number(uint8_t *at, int64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        *at++ = (uint8_t)((uint64_t)value >> 8 * i);
    return at;
}

static uint8_t *put_modrm(uint8_t *at, unsigned reg, const X64Operand *rm)
{
    unsigned middle = (reg & 7) << 3, base = rm->reg & 7;
    if (rm->kind != X64_MEMORY) {
        *at++ = (uint8_t)(middle | (rm->kind == X64_REGISTER ? MODRM_REGISTER | base : RIP_RELATIVE));
        return at;
    }
    /* With no displacement, RBP's and R13's number would mean "no base". */
    unsigned mode = rm->value == 0 && base != RBP ? 0 : fits_byte(rm->value) ? 1 : 2;
    bool has_index = rm->index != NO_INDEX_REGISTER;
    *at++ = (uint8_t)(mode << 6 | middle | (has_index ? NEEDS_SIB : base));
    if (has_index || base == RSP)
        *at++ = (uint8_t)(rm->shift << 6 | (has_index ? rm->index & 7 : RSP) << 3 | base);
    return put_number(at, rm->value, mode * mode);
}

static void choose_immediate(Fields *fields, const X64Instruction *instruction, const Form *form)
{
    const X64Operand *a = &instruction->a;
    int64_t value = fields->immediate = instruction->b.value;
    if (instruction->mnemonic == X64_MOV && a->kind == X64_REGISTER &&
        (a->size == 4 || (a->size == 8 && value != (int32_t)value))) {
        *fields = (Fields){
            .immediate = value, .immediate_size = a->size, .opcode = OPCODE_MOV_TO_REGISTER, .reg = a->reg};
    } else if (form->byte != 0 && ((form->flags & ONLY_IMM8) || (a->size > 1 && fits_byte(value)))) {
        fields->opcode = form->byte;
        fields->immediate_size = 1;
    } else {
        fields->immediate_size = a->size < 4 ? a->size : 4;
    }
}

static Fields choose_fields(const X64Instruction *instruction, const Form *form)
{
    const X64Operand *a = &instruction->a, *b = &instruction->b;
    Fields fields = {
        .rm = a, .opcode = form->single, .reg = form->extension, .escaped = form->flags & ESCAPED};
    if (instruction->c.kind == X64_IMMEDIATE) {
        bool is_short = fits_byte(instruction->c.value);
        return (Fields){b,
                        instruction->c.value,
                        is_short ? 1 : 4,
                        is_short ? OPCODE_IMUL_IMM8 : OPCODE_IMUL_IMM32,
                        a->reg,
                        false};
    }
    if (a->kind == X64_NONE || (form->flags & REG_IN_OPCODE))
        return (Fields){.opcode = form->single, .reg = a->reg};

    if (b->kind == X64_IMMEDIATE) {
        choose_immediate(&fields, instruction, form);
    } else if (b->kind != X64_NONE && !(form->flags & ONLY_IMM8)) {
        bool stores = a->kind != X64_REGISTER || form->load == 0 ||
                      (instruction->mnemonic == X64_MOVQ && a->reg < XMM0);
        fields.rm = stores ? a : b;
        fields.reg = stores ? b->reg : a->reg;
        fields.opcode = stores ? form->store : form->load;
    }
    if (form->flags & CONDITIONAL)
        fields.opcode += instruction->condition;
    if (instruction->mnemonic == X64_MOVZX || instruction->mnemonic == X64_MOVSX)
        fields.opcode += b->size == 2;
    else if ((form->flags & SIZED_BY_A) && a->size == 1)
        fields.opcode--;
    return fields;
}

/* Without a REX prefix these numbers would mean AH to BH. */
static bool is_new_byte_register(const X64Operand *operand)
{
    return operand->kind == X64_REGISTER && operand->size == 1 && operand->reg >= RSP;
}

static unsigned rex_of(const X64Instruction *instruction, const Fields *fields, unsigned size)
{
    unsigned rex = size == 8 ? REX_W : 0;
    if (fields->rm == NULL) {
        rex |= fields->reg >> 3 & 1;
    } else {
        rex |= (fields->reg >> 3 & 1) << 2 | (fields->rm->reg >> 3 & 1);
        if (fields->rm->kind == X64_MEMORY && fields->rm->index != NO_INDEX_REGISTER)
            rex |= (fields->rm->index >> 3 & 1) << 1;
    }
    return rex != 0 || is_new_byte_register(&instruction->a) || is_new_byte_register(&instruction->b)
               ? REX | rex
               : 0;
}

void x64_encode(Code *code, const X64Instruction *instruction)
{
    const Form *form = &forms[instruction->mnemonic];
    Fields fields = choose_fields(instruction, form);
    unsigned size = form->flags & SIZED_BY_A    ? instruction->a.size
                    : form->flags & SIZED_BY_B  ? instruction->b.size
                    : form->flags & ALWAYS_WIDE ? 8
                                                : 4;
    unsigned rex = rex_of(instruction, &fields, size);

    VEC_RESERVE(code->arena, code->bytes, code->bytes.count + LONGEST);
    uint8_t *at = code->bytes.items + code->bytes.count;
    if (form->prefix != 0 || size == 2)
        *at++ = size == 2 ? 0x66 : form->prefix;
    if (rex != 0)
        *at++ = (uint8_t)rex;
    if (fields.escaped)
        *at++ = 0x0F;
    *at++ = (uint8_t)(fields.opcode + (fields.rm == NULL ? fields.reg & 7 : 0));
    if (fields.rm != NULL)
        at = put_modrm(at, fields.reg, fields.rm);
    at = put_number(at, fields.immediate, fields.immediate_size);
    code->bytes.count = (uint32_t)(at - code->bytes.items);

    if (fields.rm != NULL && fields.rm->kind == X64_AT_LABEL)
        x64_link_distance(code, (CodeLabel)fields.rm->value);
    if (code->listing != NULL) {
        text_printf(code->listing, "    ");
        x64_print(code->listing, instruction);
        text_printf(code->listing, "\n");
    }
}
