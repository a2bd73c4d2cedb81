/* print.c - an x86-64 instruction as text. */
#include <inttypes.h>

#include "jit/x64/assembler.h"

#define AS_NAME(name, prefix, load, store, single, byte, extension, flags) #name,
static const char mnemonic_names[][10] = {X64_MNEMONICS(AS_NAME)};
#define AS_CC_NAME(name) #name,
static const char condition_names[][3] = {X64_CONDITIONS(AS_CC_NAME) "MP"};

const char *x64_condition_name(X64Condition condition)
{
    return condition_names[condition];
}

static void print_register(Text *text, unsigned size, unsigned reg)
{
    static const char old_names[][3] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
    if (reg >= XMM0)
        text_printf(text, "xmm%u", reg - XMM0);
    else if (reg >= R8)
        text_printf(text, "r%u%s", reg, size == 1 ? "b" : size == 2 ? "w" : size == 4 ? "d" : "");
    else if (size == 1)
        text_printf(text, "%.*sl", reg < RSP ? 1 : 2, old_names[reg]);
    else
        text_printf(text, "%s%s", size == 8 ? "r" : size == 4 ? "e" : "", old_names[reg]);
}

static void print_address(Text *text, const X64Operand *operand)
{
    text_printf(text, "[");
    if (operand->kind == X64_AT_LABEL) {
        text_printf(text, "L%" PRId64 "]", operand->value);
        return;
    }
    print_register(text, 8, operand->reg);
    if (operand->index != NO_INDEX_REGISTER) {
        text_printf(text, " + ");
        print_register(text, 8, operand->index);
        if (operand->shift > 0)
            text_printf(text, "*%d", 1 << operand->shift);
    }
    if (operand->value != 0)
        text_printf(text, " %c %" PRId64, operand->value < 0 ? '-' : '+', imaxabs(operand->value));
    text_printf(text, "]");
}

void x64_print(Text *text, const X64Instruction *instruction)
{
    static const char size_names[][6] = {"byte", "word", "dword", "qword"};
    const X64Operand *operands[] = {&instruction->a, &instruction->b, &instruction->c};
    text_append_lower(
        text, mnemonic_names[instruction->mnemonic == X64_IMUL_WIDE ? X64_IMUL : instruction->mnemonic]);
    if (instruction->mnemonic == X64_CMOV || instruction->mnemonic == X64_SET)
        text_append_lower(text, x64_condition_name(instruction->condition));
    for (size_t i = 0; i < COUNT_OF(operands) && operands[i]->kind != X64_NONE; i++) {
        const X64Operand *operand = operands[i];
        text_printf(text, i == 0 ? " " : ", ");
        if (operand->kind == X64_REGISTER) {
            print_register(text, operand->size, operand->reg);
        } else if (instruction->symbol != NULL) {
            text_printf(text, "%s", instruction->symbol);
        } else if (operand->kind == X64_IMMEDIATE) {
            text_printf(text, operand->value == (int32_t)operand->value ? "%" PRId64 : "0x%" PRIx64,
                        operand->value);
        } else {
            if (instruction->mnemonic != X64_LEA)
                text_printf(text, "%s ", size_names[lowest_bit(operand->size)]);
            print_address(text, operand);
        }
    }
}
