/* assembler.h - x86-64 instructions: the machine IR, its encoding and its listing in Intel's syntax. */
#ifndef OSE_JIT_X64_ASSEMBLER_H
#define OSE_JIT_X64_ASSEMBLER_H

#include "jit/code.h"
#include "jit/ir/ir.h"

enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    XMM0,
    XMM15 = XMM0 + 15,
    NO_INDEX_REGISTER
};

/* In the CPU's numbering, so that cc ^ 1 is the negation. */
#define X64_CONDITIONS(X)                                                                                    \
    X(O) X(NO) X(B) X(AE) X(E) X(NE) X(BE) X(A) X(S) X(NS) X(P) X(NP) X(L) X(GE) X(LE) X(G)
#define AS_CC(name) CC_##name,
typedef enum { X64_CONDITIONS(AS_CC) CC_ALWAYS } X64Condition;
#undef AS_CC

enum {
    ESCAPED = 1 << 0,    /* the opcode follows 0F */
    SIZED_BY_A = 1 << 1, /* the first operand's size picks the byte opcode, the 66 prefix or REX.W */
    SIZED_BY_B = 1 << 2,
    CONDITIONAL = 1 << 3, /* a condition is added to the opcode */
    ONLY_IMM8 = 1 << 4,   /* a shift: its second operand is a byte or CL */
    REG_IN_OPCODE = 1 << 5,
    ALWAYS_WIDE = 1 << 6,
    OTHER = ESCAPED | SIZED_BY_A
};

/* The opcodes are those of: register from register or memory; the reverse; one operand, or one and an
 * immediate, with the extension in ModRM; the same with a sign-extended byte. A float mnemonic for binary64
 * is followed by its twin for binary32.
 *
 *    name       prefix load  store single byte  extension, flags */
// clang-format off
#define X64_MNEMONICS(X)                                              \
    X(ADD,       0,     0x03, 0x01, 0x81, 0x83, 0, SIZED_BY_A)        \
    X(OR,        0,     0x0B, 0x09, 0x81, 0x83, 1, SIZED_BY_A)        \
    X(AND,       0,     0x23, 0x21, 0x81, 0x83, 4, SIZED_BY_A)        \
    X(SUB,       0,     0x2B, 0x29, 0x81, 0x83, 5, SIZED_BY_A)        \
    X(XOR,       0,     0x33, 0x31, 0x81, 0x83, 6, SIZED_BY_A)        \
    X(CMP,       0,     0x3B, 0x39, 0x81, 0x83, 7, SIZED_BY_A)        \
    X(TEST,      0,     0,    0x85, 0xF7, 0,    0, SIZED_BY_A)        \
    X(MOV,       0,     0x8B, 0x89, 0xC7, 0,    0, SIZED_BY_A)        \
    X(LEA,       0,     0x8D, 0,    0,    0,    0, SIZED_BY_A)        \
    X(IMUL,      0,     0xAF, 0,    0,    0,    0, OTHER)             \
    X(ROL,       0,     0,    0,    0xD3, 0xC1, 0, SIZED_BY_A | ONLY_IMM8) \
    X(SHL,       0,     0,    0,    0xD3, 0xC1, 4, SIZED_BY_A | ONLY_IMM8) \
    X(SHR,       0,     0,    0,    0xD3, 0xC1, 5, SIZED_BY_A | ONLY_IMM8) \
    X(SAR,       0,     0,    0,    0xD3, 0xC1, 7, SIZED_BY_A | ONLY_IMM8) \
    X(NOT,       0,     0,    0,    0xF7, 0,    2, SIZED_BY_A)        \
    X(NEG,       0,     0,    0,    0xF7, 0,    3, SIZED_BY_A)        \
    X(IMUL_WIDE, 0,     0,    0,    0xF7, 0,    5, SIZED_BY_A)        \
    X(IDIV,      0,     0,    0,    0xF7, 0,    7, SIZED_BY_A)        \
    X(MOVZX,     0,     0xB6, 0,    0,    0,    0, OTHER)             \
    X(MOVSX,     0,     0xBE, 0,    0,    0,    0, OTHER)             \
    X(MOVSXD,    0,     0x63, 0,    0,    0,    0, SIZED_BY_A)        \
    X(CMOV,      0,     0x40, 0,    0,    0,    0, OTHER | CONDITIONAL) \
    X(SET,       0,     0,    0,    0x90, 0,    0, ESCAPED | CONDITIONAL) \
    X(BT,        0,     0,    0xA3, 0,    0,    0, OTHER)             \
    X(CALL,      0,     0,    0,    0xFF, 0,    2, 0)                 \
    X(JMP,       0,     0,    0,    0xFF, 0,    4, 0)                 \
    X(PUSH,      0,     0,    0,    0x50, 0,    0, REG_IN_OPCODE)     \
    X(POP,       0,     0,    0,    0x58, 0,    0, REG_IN_OPCODE)     \
    X(RET,       0,     0,    0,    0xC3, 0,    0, 0)                 \
    X(CDQ,       0,     0,    0,    0x99, 0,    0, 0)                 \
    X(CQO,       0,     0,    0,    0x99, 0,    0, ALWAYS_WIDE)       \
    X(ANDPS,     0,     0x54, 0,    0,    0,    0, ESCAPED)           \
    X(MOVAPS,    0,     0x28, 0,    0,    0,    0, ESCAPED)           \
    X(XORPS,     0,     0x57, 0,    0,    0,    0, ESCAPED)           \
    X(MOVSD,     0xF2,  0x10, 0x11, 0,    0,    0, ESCAPED)           \
    X(MOVSS,     0xF3,  0x10, 0x11, 0,    0,    0, ESCAPED)           \
    X(ADDSD,     0xF2,  0x58, 0,    0,    0,    0, ESCAPED)           \
    X(ADDSS,     0xF3,  0x58, 0,    0,    0,    0, ESCAPED)           \
    X(SUBSD,     0xF2,  0x5C, 0,    0,    0,    0, ESCAPED)           \
    X(SUBSS,     0xF3,  0x5C, 0,    0,    0,    0, ESCAPED)           \
    X(MULSD,     0xF2,  0x59, 0,    0,    0,    0, ESCAPED)           \
    X(MULSS,     0xF3,  0x59, 0,    0,    0,    0, ESCAPED)           \
    X(DIVSD,     0xF2,  0x5E, 0,    0,    0,    0, ESCAPED)           \
    X(DIVSS,     0xF3,  0x5E, 0,    0,    0,    0, ESCAPED)           \
    X(MINSD,     0xF2,  0x5D, 0,    0,    0,    0, ESCAPED)           \
    X(MINSS,     0xF3,  0x5D, 0,    0,    0,    0, ESCAPED)           \
    X(MAXSD,     0xF2,  0x5F, 0,    0,    0,    0, ESCAPED)           \
    X(MAXSS,     0xF3,  0x5F, 0,    0,    0,    0, ESCAPED)           \
    X(SQRTSD,    0xF2,  0x51, 0,    0,    0,    0, ESCAPED)           \
    X(SQRTSS,    0xF3,  0x51, 0,    0,    0,    0, ESCAPED)           \
    X(UCOMISD,   0x66,  0x2E, 0,    0,    0,    0, ESCAPED)           \
    X(UCOMISS,   0,     0x2E, 0,    0,    0,    0, ESCAPED)           \
    X(CVTSI2SD,  0xF2,  0x2A, 0,    0,    0,    0, ESCAPED | SIZED_BY_B) \
    X(CVTSI2SS,  0xF3,  0x2A, 0,    0,    0,    0, ESCAPED | SIZED_BY_B) \
    X(CVTTSD2SI, 0xF2,  0x2C, 0,    0,    0,    0, OTHER)             \
    X(CVTTSS2SI, 0xF3,  0x2C, 0,    0,    0,    0, OTHER)             \
    X(CVTSD2SS,  0xF2,  0x5A, 0,    0,    0,    0, ESCAPED)           \
    X(CVTSS2SD,  0xF3,  0x5A, 0,    0,    0,    0, ESCAPED)           \
    X(MOVQ,      0x66,  0x6E, 0x7E, 0,    0,    0, OTHER)
// clang-format on

#define AS_MNEMONIC(name, prefix, load, store, single, byte, extension, flags) X64_##name,
typedef enum { X64_MNEMONICS(AS_MNEMONIC) X64_MNEMONIC_COUNT } X64Mnemonic;
#undef AS_MNEMONIC

typedef enum { X64_NONE, X64_REGISTER, X64_MEMORY, X64_IMMEDIATE, X64_AT_LABEL } X64Kind;

typedef struct {
    int64_t value; /* the immediate, displacement or label */
    uint8_t kind;
    uint8_t size; /* in bytes */
    uint8_t reg;  /* or base */
    uint8_t index;
    uint8_t shift;
} X64Operand;

/* Only IMUL has a third operand, which is an immediate. A constant at a label must be the last operand. */
typedef struct {
    X64Operand a, b, c;
    uint8_t mnemonic;
    uint8_t condition;
    const char *symbol; /* what the listing calls the immediate, if it is an address */
} X64Instruction;

static inline X64Operand reg_of(unsigned size, unsigned reg)
{
    return (X64Operand){.kind = X64_REGISTER, .size = (uint8_t)size, .reg = (uint8_t)reg};
}

static inline X64Operand element_of(unsigned size, unsigned base, unsigned index, unsigned shift,
                                    int64_t offset)
{
    return (X64Operand){offset, X64_MEMORY, (uint8_t)size, (uint8_t)base, (uint8_t)index, (uint8_t)shift};
}

static inline X64Operand field_of(unsigned size, unsigned base, int64_t offset)
{
    return element_of(size, base, NO_INDEX_REGISTER, 0, offset);
}

static inline X64Operand at_label(unsigned size, CodeLabel label)
{
    return (X64Operand){.kind = X64_AT_LABEL, .size = (uint8_t)size, .value = label};
}

static inline X64Operand immediate(int64_t value)
{
    return (X64Operand){.kind = X64_IMMEDIATE, .value = value};
}

static inline X64Operand resized(X64Operand operand, unsigned size)
{
    operand.size = (uint8_t)size;
    return operand;
}

#define NO_OPERAND ((X64Operand){0})

void x64_encode(Code *code, const X64Instruction *instruction);
void x64_print(Text *text, const X64Instruction *instruction);
const char *x64_condition_name(X64Condition condition);

static inline void x64_if(Code *code, X64Mnemonic mnemonic, X64Condition condition, X64Operand a,
                          X64Operand b)
{
    x64_encode(code, &(X64Instruction){
                         .a = a, .b = b, .mnemonic = (uint8_t)mnemonic, .condition = (uint8_t)condition});
}

static inline void x64(Code *code, X64Mnemonic mnemonic, X64Operand a, X64Operand b)
{
    x64_if(code, mnemonic, CC_O, a, b);
}

/* links.c */

void x64_jump(Code *code, X64Condition condition, CodeLabel label);
/* For a comparison of integers. */
X64Condition x64_condition(Cond cond);
/* The 32-bit distance that ends an instruction with an operand at this label. */
void x64_link_distance(Code *code, CodeLabel label);

#endif
