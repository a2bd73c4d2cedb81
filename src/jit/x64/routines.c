/* routines.c - the code that all functions share: the way in, the ways out, and the slow paths. */
#include "jit/x64/emitter.h"

enum { FLOAT_REGISTERS = FLOAT_SCRATCH - XMM0, STACK_ALIGNMENT = 16 };

static void push_all(Code *code, RegisterMask registers)
{
    EACH_BIT (reg, registers)
        x64(code, X64_PUSH, reg_of(8, (unsigned)reg), NO_OPERAND);
}

static void pop_all(Code *code, RegisterMask registers)
{
    for (; registers != 0; registers &= ~BIT(highest_bit(registers)))
        x64(code, X64_POP, reg_of(8, highest_bit(registers)), NO_OPERAND);
}

static void emit_return(Code *code)
{
    x64(code, X64_RET, NO_OPERAND, NO_OPERAND);
}

/* An inner run keeps the outer one's way back beside the saved registers. */
static void emit_entry_and_exits(Code *code)
{
    RegisterMask kept = backend_target.kept_by_helpers | BIT(MACHINE);
    X64Operand host_stack = field_of(8, MACHINE, offsetof(Machine, native.host_stack)),
               stack = reg_of(8, RSP);
    X64Operand other = reg_of(8, SCRATCH);
    CodeLabel finish = code_labels(code, 1);
    push_all(code, kept);
    x64(code, X64_MOV, reg_of(8, MACHINE), reg_of(8, RDI));
    x64(code, X64_MOV, other, host_stack);
    x64(code, X64_PUSH, other, NO_OPERAND);
    x64(code, X64_MOV, host_stack, stack);
    x64(code, X64_TEST, reg_of(8, RSI), reg_of(8, RSI));
    x64_if(code, X64_CMOV, CC_NE, stack, reg_of(8, RSI));
    x64(code, X64_CALL, reg_of(8, RDX), NO_OPERAND);
    x64(code, X64_MOV, reg_of(4, RAX), immediate(true));
    x64_jump(code, CC_ALWAYS, finish);

    /* The frames are read while they are still in use: an inner run shares its stack with its caller. */
    code_bind(code, ROUTINE_ABANDON);
    x64(code, X64_MOV, reg_of(8, RDI), reg_of(8, MACHINE));
    x64(code, X64_MOV, reg_of(8, RSI), stack);
    x64(code, X64_AND, stack, immediate(-STACK_ALIGNMENT));
    emit_helper_address(code, RAX, HELPER_REPORT_STOP);
    x64(code, X64_CALL, reg_of(8, RAX), NO_OPERAND);
    code_bind(code, ROUTINE_STOP);
    x64(code, X64_XOR, reg_of(4, RAX), reg_of(4, RAX));
    x64(code, X64_MOV, stack, host_stack);
    code_bind(code, finish);
    x64(code, X64_POP, other, NO_OPERAND);
    x64(code, X64_MOV, host_stack, other);
    pop_all(code, kept);
    emit_return(code);
}

static void emit_rare_call(Code *code)
{
    static const uint8_t arguments[MAX_HELPER_ARGUMENTS] = {RSI, RDX, RCX, R8};
    RegisterMask saved = (backend_target.allocatable[0] & ~backend_target.kept_by_helpers) | BIT(RBX);
    X64Operand stack = reg_of(8, RSP);
    code_bind(code, ROUTINE_RARE_CALL);
    push_all(code, saved);
    x64(code, X64_MOV, reg_of(8, RBX), stack);
    x64(code, X64_SUB, stack, immediate(FLOAT_REGISTERS * 8));
    x64(code, X64_AND, stack, immediate(-STACK_ALIGNMENT));
    for (unsigned i = 0; i < FLOAT_REGISTERS; i++)
        x64(code, X64_MOVSD, field_of(8, RSP, 8 * i), reg_of(8, XMM0 + i));

    x64(code, X64_MOV, reg_of(8, RAX), reg_of(8, SCRATCH));
    x64(code, X64_MOV, reg_of(8, RDI), reg_of(8, MACHINE));
    for (unsigned i = 0; i < MAX_HELPER_ARGUMENTS; i++)
        x64(code, X64_MOV, reg_of(8, arguments[i]), native_value(8, i));
    x64(code, X64_CALL, reg_of(8, RAX), NO_OPERAND);
    x64(code, X64_MOV, reg_of(8, SCRATCH), reg_of(8, RAX));

    for (unsigned i = 0; i < FLOAT_REGISTERS; i++)
        x64(code, X64_MOVSD, reg_of(8, XMM0 + i), field_of(8, RSP, 8 * i));
    x64(code, X64_MOV, stack, reg_of(8, RBX));
    pop_all(code, saved);
    emit_return(code);
}

void emit_helper_address(Code *code, unsigned to, Helper helper)
{
    x64_encode(code, &(X64Instruction){.a = reg_of(8, to),
                                       .b = immediate((int64_t)(uintptr_t)helper_table[helper].function),
                                       .symbol = helper_table[helper].name,
                                       .mnemonic = X64_MOV});
}

static void emit_ask_runtime(Code *code, Helper helper)
{
    x64(code, X64_MOV, native_value(8, 1), reg_of(8, SCRATCH));
    emit_helper_address(code, SCRATCH, helper);
    x64_call(code, ROUTINE_RARE_CALL);
    x64(code, X64_TEST, reg_of(1, SCRATCH), reg_of(1, SCRATCH));
    x64_jump(code, CC_E, ROUTINE_ABANDON);
    emit_return(code);
}

static void jump_if(Code *code, X64Condition condition, X64Operand a, X64Operand b, CodeLabel label)
{
    x64(code, X64_CMP, a, b);
    x64_jump(code, condition, label);
}

void emit_bitmap_word(Code *code, unsigned to, unsigned array, unsigned index)
{
    x64(code, X64_MOV, reg_of(4, to), reg_of(4, index));
    x64(code, X64_SHR, reg_of(4, to), immediate(3));
    x64(code, X64_AND, reg_of(4, to), immediate(-4));
    x64(code, X64_ADD, reg_of(8, to), ARRAY_FIELD(8, array, written));
}

/* The short cases of array_mark_written: setting a bit, and growing the run downwards. A read-only array is
 * all one run, so it takes neither. */
static void emit_store_miss(Code *code)
{
    const RegisterMask borrowed = BIT(RAX) | BIT(RDX);
    X64Operand index = reg_of(8, SCRATCH), other = reg_of(8, RDX);
    CodeLabel no_bitmap = code_labels(code, 3), done = no_bitmap + 1, runtime = no_bitmap + 2;
    code_bind(code, ROUTINE_STORE_MISS);
    push_all(code, borrowed);
    x64(code, X64_MOV, reg_of(8, RAX), native_value(8, 0));
    x64(code, X64_MOV, resized(other, 4), ARRAY_FIELD(4, RAX, length));
    jump_if(code, CC_AE, index, other, runtime);
    x64(code, X64_MOV, other, index);
    x64(code, X64_SUB, other, ARRAY_FIELD(8, RAX, first));
    jump_if(code, CC_E, ARRAY_FIELD(8, RAX, written), immediate(0), no_bitmap);

    jump_if(code, CC_E, other, immediate(-1), runtime);
    jump_if(code, CC_E, other, ARRAY_FIELD(8, RAX, ready), runtime);
    jump_if(code, CC_E, ARRAY_FIELD(8, RAX, ready), immediate(0), runtime);
    emit_bitmap_word(code, RDX, RAX, SCRATCH);
    x64(code, X64_MOV, reg_of(4, RAX), immediate(1));
    x64(code, X64_SHL, reg_of(4, RAX), resized(index, 1));
    x64(code, X64_OR, field_of(4, RDX, 0), reg_of(4, RAX));
    x64(code, X64_MOV, reg_of(8, RAX), native_value(8, 0));
    jump_if(code, CC_A, resized(index, 4), ARRAY_FIELD(4, RAX, append_limit), done);
    jump_if(code, CC_B, index, ARRAY_FIELD(8, RAX, first), done);
    x64(code, X64_SUB, index, immediate(1));
    x64(code, X64_MOV, ARRAY_FIELD(4, RAX, append_limit), resized(index, 4));
    code_bind(code, done);
    pop_all(code, borrowed);
    emit_return(code);

    code_bind(code, no_bitmap);
    jump_if(code, CC_NE, other, immediate(-1), runtime);
    x64(code, X64_MOV, ARRAY_FIELD(8, RAX, first), index);
    x64(code, X64_ADD, ARRAY_FIELD(8, RAX, ready), immediate(1));
    x64_jump(code, CC_ALWAYS, done);

    code_bind(code, runtime);
    pop_all(code, borrowed);
    emit_ask_runtime(code, HELPER_CHECK_STORE);
}

CodeLabel backend_start(Code *code, uint32_t function_count)
{
    CodeLabel functions = code_labels(code, ROUTINE_COUNT + function_count) + ROUTINE_COUNT;
    emit_entry_and_exits(code);
    emit_rare_call(code);
    code_bind(code, ROUTINE_LOAD_MISS);
    emit_ask_runtime(code, HELPER_CHECK_LOAD);
    emit_store_miss(code);
    return functions;
}
