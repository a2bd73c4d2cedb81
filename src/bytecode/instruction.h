/* instruction.h - the instruction table, which drives the reader, writer, verifier, disassembler and
 * ASKA's instruction macros. */
#ifndef OSE_BYTECODE_INSTRUCTION_H
#define OSE_BYTECODE_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

enum {
    REGISTER_COUNT = 64,
    REG_API = 0x2F,     /* P2F starts as the API's entry */
    REG_RETURN = 0x30,  /* P30 */
    REG_SCRATCH = 0x3F, /* R3F and F3F hold constants; to write P3F with PLIMM or PCP is to jump */
    FULL_WIDTH = 32,    /* the width at which arithmetic wraps unasked */
    LIMB_WIDTH = 64,
    MAX_WIDTH = 256,
    FULL_FLOAT_WIDTH = 64,
    MAX_SAVED_REGISTERS = 48
};

/* Prefix `2F n` is bit n of Instr.prefixes. */
enum {
    OPCODE_PREFIX = 0x2F,
    PREFIX_WRAP = 1 << 0,    /* wrap the result, or mask the stored value */
    PREFIX_LOOSE = 1 << 1,   /* skip the width checks; on memory, spill and restore */
    PREFIX_FORGET = 1 << 2,  /* make the cell uninitialised; a new array need not be freed */
    PREFIX_LENIENT = 1 << 3, /* a new array holds zeros; a free ignores its type and length */
    PREFIXES_ALU = PREFIX_WRAP | PREFIX_LOOSE,
    PREFIXES_STORE = PREFIXES_ALU | PREFIX_FORGET,
    PREFIXES_HEAP = PREFIX_LENIENT | PREFIX_FORGET
};

/*    name    opcode  shape       prefixes allowed */
// clang-format off
#define INSTRUCTIONS(X)                        \
    X(NOP,    0x00, NONE,       0)             \
    X(LB,     0x01, LABEL,      0)             \
    X(LIMM,   0x02, CONSTANT,   0)             \
    X(PLIMM,  0x03, ADDRESS,    0)             \
    X(CND,    0x04, CONDITION,  0)             \
    X(LMEM,   0x08, LOAD,       PREFIXES_ALU)  \
    X(SMEM,   0x09, STORE,      PREFIXES_STORE)\
    X(PADD,   0x0E, OFFSET,     0)             \
    X(OR,     0x10, ALU,        PREFIXES_ALU)  \
    X(XOR,    0x11, ALU,        PREFIXES_ALU)  \
    X(AND,    0x12, ALU,        PREFIXES_ALU)  \
    X(SBX,    0x13, EXTEND,     PREFIX_WRAP)   \
    X(ADD,    0x14, ALU,        PREFIXES_ALU)  \
    X(SUB,    0x15, ALU,        PREFIXES_ALU)  \
    X(MUL,    0x16, ALU,        PREFIXES_ALU)  \
    X(SHL,    0x18, ALU,        PREFIXES_ALU)  \
    X(SAR,    0x19, ALU,        PREFIXES_ALU)  \
    X(DIV,    0x1A, ALU,        PREFIX_WRAP)   \
    X(MOD,    0x1B, ALU,        PREFIX_WRAP)   \
    X(PCP,    0x1E, POINTER,    0)             \
    X(CMPE,   0x20, COMPARE,    0)             \
    X(CMPNE,  0x21, COMPARE,    0)             \
    X(CMPL,   0x22, COMPARE,    0)             \
    X(CMPGE,  0x23, COMPARE,    0)             \
    X(CMPLE,  0x24, COMPARE,    0)             \
    X(CMPG,   0x25, COMPARE,    0)             \
    X(TSTZ,   0x26, COMPARE,    0)             \
    X(TSTNZ,  0x27, COMPARE,    0)             \
    X(DATA,   0x2E, DATA,       0)             \
    X(TALLOC, 0x30, ALLOCATE,   PREFIX_LENIENT)\
    X(TFREE,  0x31, RELEASE,    PREFIX_LENIENT)\
    X(MALLOC, 0x32, ALLOCATE,   PREFIXES_HEAP) \
    X(MFREE,  0x33, RELEASE,    PREFIX_LENIENT)\
    X(ENTER,  0x3C, FRAME,      0)             \
    X(LEAVE,  0x3D, FRAME,      0)             \
    X(FLIMM,  0x40, F_CONSTANT, 0)             \
    X(FCP,    0x41, F_COPY,     0)             \
    X(CNVIF,  0x42, TO_FLOAT,   0)             \
    X(CNVFI,  0x43, TO_INT,     PREFIX_WRAP)   \
    X(FCMPE,  0x48, F_COMPARE,  0)             \
    X(FCMPNE, 0x49, F_COMPARE,  0)             \
    X(FCMPL,  0x4A, F_COMPARE,  0)             \
    X(FCMPGE, 0x4B, F_COMPARE,  0)             \
    X(FCMPLE, 0x4C, F_COMPARE,  0)             \
    X(FCMPG,  0x4D, F_COMPARE,  0)             \
    X(FADD,   0x50, F_ALU,      0)             \
    X(FSUB,   0x51, F_ALU,      0)             \
    X(FMUL,   0x52, F_ALU,      0)             \
    X(FDIV,   0x53, F_ALU,      0)             \
    X(PLMEM,  0x0A, P_LOAD,     0)             \
    X(PSMEM,  0x0B, P_STORE,    0)             \
    X(PDIF,   0x0F, DISTANCE,   0)             \
    X(PCMPE,  0x28, P_COMPARE,  0)             \
    X(PCMPNE, 0x29, P_COMPARE,  0)             \
    X(PCMPL,  0x2A, P_COMPARE,  0)             \
    X(PCMPGE, 0x2B, P_COMPARE,  0)             \
    X(PCMPLE, 0x2C, P_COMPARE,  0)             \
    X(PCMPG,  0x2D, P_COMPARE,  0)             \
    X(PNULL,  0xC0, P_NULL,     0)             \
    X(SHR,    0xC1, ALU,        PREFIXES_ALU)  \
    X(FSQRT,  0xC2, F_UNARY,    0)             \
    X(FNEG,   0xC3, F_UNARY,    0)             \
    X(FABS,   0xC4, F_UNARY,    0)             \
    X(FLMEM,  0xC5, F_LOAD,     0)             \
    X(FSMEM,  0xC6, F_STORE,    0)             \
    X(LIMMW,  0xC7, W_CONSTANT, 0)             \
    X(PCHK,   0xC8, CHECK,      0)             \
    X(PVIEW,  0xC9, VIEW,       0)             \
    X(EXPORT, 0xCA, EXPORT,     0)             \
    X(XRET,   0xCB, NONE,       0)             \
    X(XCALL,  0xCC, IMPORT,     0)             \
    X(PLEN,   0xCD, LENGTH,     0)             \
    X(LIDR,   0xFD, DEBUG,      0)             \
    X(REMARK, 0xFE, REMARK,     0)
// clang-format on

#define AS_OP(name, opcode, shape, prefixes) OP_##name,
typedef enum { INSTRUCTIONS(AS_OP) OP_COUNT } Op;
#undef AS_OP

/* What an operand is, and the field of Instr that holds it. */
typedef enum {
    OPD_END,
    OPD_R_A, /* registers that are read: integer, pointer and float */
    OPD_R_B,
    OPD_P_A,
    OPD_P_B,
    OPD_P_D_READ, /* the pointer of a store, TFREE and MFREE, in `d` */
    OPD_F_A,
    OPD_F_B,
    OPD_R_D, /* registers that are written */
    OPD_P_D,
    OPD_F_D,
    OPD_BIT, /* integer widths, in `bit` and `bit2` */
    OPD_BIT2,
    OPD_FLOAT_BIT, /* float widths, likewise */
    OPD_FLOAT_BIT2,
    OPD_TYPE,       /* `type`: an element type, of the right class if it is loaded or stored */
    OPD_LABEL_KIND, /* `type`: a LabelKind */
    OPD_LABEL,      /* `imm`: a label number */
    OPD_CONSTANT,   /* `imm`: a signed 32-bit number */
    OPD_DEBUG_REG,  /* `aux` */
    OPD_SAVED_R,    /* `a`, `b` and `d`: how many registers a frame holds */
    OPD_SAVED_P,
    OPD_SAVED_F,
    OPD_ZERO,           /* reserved: always 0, and not kept */
    OPD_FLOAT_CONSTANT, /* `type`: a FloatMode, which says what `imm` and `aux` hold */
    OPD_DATA,           /* `aux`: an index into Module.blocks */
    OPD_REMARK,         /* `imm`: the id; `aux`: where Module.remarks has the count and then the arguments */
    OPD_WIDE_CONSTANT,  /* `aux`: an index into Module.wide_constants */
    OPD_SYMBOL,         /* `aux`: an index into Module.symbols */
    OPD_READ_ONLY,      /* `imm`: 0 or 1 */
    OPD_CATCHES,        /* `type`: 0 or 1 */

    OPD_KIND_MASK = 0x3F,
    OPD_NOT_SCRATCH = 0x40, /* flags on a register: it must not be 3F, or must be */
    OPD_ONLY_SCRATCH = 0x80
} Operand;

typedef enum { LABEL_LOCAL, LABEL_GLOBAL, LABEL_LOOP, LABEL_RETURN } LabelKind;

typedef enum {
    FLOAT_INTEGER,  /* imm */
    FLOAT_FRACTION, /* imm / (int32_t)aux */
    FLOAT_BINARY32, /* imm is the bit pattern */
    FLOAT_BINARY64
} FloatMode;

typedef struct {
    int64_t imm;
    uint32_t aux;    /* once verified, LB and PLIMM have the label's index in Module.labels here */
    uint32_t line;   /* once verified, the last line record above this instruction, or 0 */
    uint32_t origin; /* where it came from, in the producer's terms: for a file, the byte offset */
    uint16_t bit;    /* the width of the sources, and of the result unless the shape has bit2 */
    uint16_t bit2;
    uint8_t op;
    uint8_t prefixes;
    uint8_t a, b, d;
    uint8_t type;
} Instr;

enum { MAX_OPERANDS = 6 };

/* Both lists end with OPD_END. */
typedef struct {
    uint8_t stream[MAX_OPERANDS + 1]; /* in file order, with flags */
    uint8_t source[MAX_OPERANDS + 1]; /* in ASKA's order */
} Shape;

typedef struct {
    const Shape *shape;
    uint8_t opcode;
    uint8_t prefixes;
} OpInfo;

extern const OpInfo op_table[OP_COUNT];
extern const char op_names[OP_COUNT][sizeof "TALLOC"];

/* Returns OP_COUNT for a number that is no instruction's. */
Op op_with_opcode(uint32_t opcode);

/* The table lists each comparison beside its opposite. */
static inline Op opposite_comparison(Op op)
{
    return OP_CMPE + ((op - OP_CMPE) ^ 1U);
}

static inline bool is_shift(Op op)
{
    return op == OP_SHL || op == OP_SAR || op == OP_SHR;
}

/* Of integers. */
static inline bool is_comparison(Op op)
{
    return op >= OP_CMPE && op <= OP_TSTNZ;
}

static inline bool is_load(Op op)
{
    return op == OP_LMEM || op == OP_FLMEM || op == OP_PLMEM;
}

static inline bool is_store(Op op)
{
    return op == OP_SMEM || op == OP_FSMEM || op == OP_PSMEM;
}

/* Snapshots name these by position, so once verified each has its own in `aux`. */
static inline bool has_own_position(Op op)
{
    return op == OP_ENTER || op == OP_TALLOC || op == OP_TFREE || op == OP_MALLOC || op == OP_MFREE ||
           op == OP_PVIEW;
}

static inline bool instr_is_jump(const Instr *instr)
{
    return (instr->op == OP_PLIMM || instr->op == OP_PCP) && instr->d == REG_SCRATCH;
}

static inline bool is_line_record(const Instr *instr)
{
    return instr->op == OP_LIDR && instr->aux == 0;
}

static inline bool step_wraps(const Instr *step)
{
    return (step->prefixes & PREFIX_WRAP) != 0;
}

/* Whether two ENTERs or LEAVEs name the same registers, at the same widths. */
static inline bool frames_match(const Instr *one, const Instr *other)
{
    return one->a == other->a && one->b == other->b && one->d == other->d && one->bit == other->bit &&
           one->bit2 == other->bit2;
}

/* The width that one of the module's operations gives its integer or float result. */
static inline unsigned step_result_width(const Instr *step)
{
    uint8_t first = op_table[step->op].shape->source[0];
    return first == OPD_BIT2 || first == OPD_FLOAT_BIT2 ? step->bit2 : step->bit;
}

#endif
