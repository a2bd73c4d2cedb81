/* format.h - what the expander and the packer must agree on: packed code's opcodes, the state that
 * follows the text, and the tables that operands are looked up in. docs/formats.md describes them. */
#ifndef OSE_PACK_FORMAT_H
#define OSE_PACK_FORMAT_H

#include "bytecode/api_table.h"
#include "bytecode/stream.h"

/* A file's third byte. From BODY_PACKED up it is already packed code. */
enum { BODY_UPX = 0x01, BODY_TEK5 = 0x02, BODY_MODELLED = 0x03, BODY_PACKED = 0x10 };

typedef enum {
    CODE_SHORT_ADD = 0x00,
    CODE_LABEL = 0x01,
    CODE_MOVE = 0x02,
    CODE_JUMP = 0x03,
    CODE_PREFIX_4 = 0x04,
    CODE_API = 0x05,
    CODE_FOR = 0x06,
    CODE_NEXT = 0x07,
    CODE_LOAD = 0x08,
    CODE_STORE = 0x09,
    CODE_ESCAPE = 0x0A,    /* ours: one instruction of back-end code */
    CODE_PLAIN_API = 0x0B, /* ours: an API call whose arguments are already in place */
    CODE_PREFIX_D = 0x0D,
    CODE_OFFSET = 0x0E,
    CODE_MULTIPLY_ADD = 0x0F,
    CODE_OR = 0x10, /* up to CODE_MOD, these are back-end opcodes too */
    CODE_ADD = 0x14,
    CODE_SUB = 0x15,
    CODE_REVERSE_SUB = 0x17,
    CODE_MOD = 0x1B,
    CODE_COPY_POINTER = 0x1E,
    CODE_COMPARE = 0x20,
    CODE_DATA = 0x2E,
    CODE_TALLOC = 0x30, /* ours, like TFREE and MFREE */
    CODE_TFREE = 0x31,
    CODE_MALLOC = 0x32,
    CODE_MFREE = 0x33,
    CODE_VECTOR = 0x34,
    CODE_FUNCTION = 0x3C,
    CODE_CALL = 0x3E,
    CODE_FLOAT_MOVE = 0x40,
    CODE_FLOAT_COMPARE = 0x48,
    CODE_FADD = 0x50,
    CODE_FADD_APART = 0x54,
    CODE_DEBUG = 0xFD,
    CODE_PIXELS = 0x1C0,
    CODE_PIXELS_BY_COLUMN = 0x1C1,
    CODE_BREAKPOINT = 0x1FF,
    CODE_DUMP = 0xFC0
} Code;

enum { ALU_CODES = CODE_MOD - CODE_OR + 1, COMPARE_CODES = 6, FLOAT_ALU_CODES = 4 };
/* Two bits added to CODE_VECTOR, and what a count of one nibble leaves out. */
enum { VECTOR_COUNTED = 1, VECTOR_STEPPING = 2, VECTOR_SHORT_BIAS = 3 };
/* The modes of an inline array. */
enum { TEXT_BYTES = 0, ARRAY_COUNTED = 1, TEXT_OPERANDS = 4, TEXT_COUNTED = 5, TEXT_ENDED = 6 };
enum { TEXT_COUNT_BIAS = 4, MAX_OPEN_LOOPS = 16, MULTIPLIER_COUNT = 6, FIRST_MULTIPLIER_INDEX = -4 };
enum { NARROW_WIDTH = 16, TEXT_WIDTH = 8 };

/* The registers that expansions use for themselves. */
enum { REG_FILL = 0x39, REG_LENGTH = 0x3A, REG_TYPE = 0x3B, REG_CURSOR = 0x3B, REG_PRODUCT = 0x3E };
enum { PIXEL_COLOUR, PIXEL_X, PIXEL_Y, PIXEL_MODE, PIXEL_NOT_FIRST, PIXEL_REGISTERS };
enum { PIXEL_DEFAULT_MODE = 3 };

/* What opcode 3C enters with. */
#define STANDARD_FRAME(operation)                                                                            \
    ((Instr){.op = (operation), .a = 32, .b = 16, .d = 16, .bit = FULL_WIDTH, .bit2 = FULL_FLOAT_WIDTH})

typedef enum { BANK_R, BANK_P, BANK_F, BANK_COUNT } Bank;

#define UNKNOWN_WIDTH UINT32_MAX
#define INFERRED_TYPE INT64_MIN

typedef struct {
    uint8_t history[BANK_COUNT][REGISTER_COUNT]; /* most recently touched first */
    int32_t multipliers[MULTIPLIER_COUNT];       /* likewise */
    uint32_t widths[REGISTER_COUNT];
    int64_t types[REGISTER_COUNT]; /* T_NONE if the next access must give one */
} PackState;

void state_start(PackState *state);

/* Each of these moves something to the front of its history. */
void state_touch(PackState *state, Bank bank, unsigned reg);
void state_touch_multiplier(PackState *state, int32_t multiplier);
void state_touch_pixel_registers(PackState *state);

/* Notes a write to an integer register. R3F's width is not followed. */
static inline void state_write(PackState *state, unsigned reg, uint32_t width)
{
    if (reg != REG_SCRATCH)
        state->widths[reg] = width;
}

static inline uint32_t narrower(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t width_or(uint32_t width, uint32_t otherwise)
{
    return width == UNKNOWN_WIDTH ? otherwise : width;
}

/* Register operands */

enum { RECENT_COUNT = 8, SHORT_RECENT_COUNT = 6, FIRST_RECENT_SOURCE = 0x20 };

/* The registers that a source can name by their place in the history. */
void state_recent_sources(const PackState *state, Bank bank, uint8_t recent[RECENT_COUNT]);

/* Integer operands */

typedef enum {
    TABLE_GENERAL,
    TABLE_ADD,
    TABLE_OR,
    TABLE_AND,
    TABLE_EXTEND,
    TABLE_SUB,
    TABLE_MUL,
    TABLE_MULTIPLIER
} Table;

enum { NUMBERED_OPERANDS = 0x0F }; /* registers below this, and R3F, have a number of two nibbles */

/* The first `count` registers that an operand of this table can name by their place in the history. */
void state_recent_operands(const PackState *state, Table table, uint8_t *recent, unsigned count);

typedef enum { MEANS_NOTHING, MEANS_CONSTANT, MEANS_REGISTER, MEANS_RECENT, MEANS_WIDTH } MeaningKind;

typedef struct {
    MeaningKind kind;
    int32_t value;
} Meaning;

enum { FIRST_STATED_WIDTH = 0x150, WIDTH_FOLLOWS = -1, LARGEST_WIDTH_POWER = 16 };

Meaning operand_meaning(Number number, Table table);

/* For each opcode from CODE_OR to CODE_MOD: its table, and the opcode that inverts prefix D. */
typedef struct {
    uint8_t table;
    uint8_t inverted;
} AluCode;

extern const AluCode alu_codes[ALU_CODES];

/* Like a signed number, except that one nibble gives -1 to 5. */
static inline int32_t number_small_signed(Number number)
{
    return number.bits == 3 ? (number.payload == 6 ? -1 : (int32_t)number.payload) : number_signed(number);
}

/* Windows of the pixel loop that have a short name. */
typedef struct {
    int8_t x, y; /* the two operands that name it */
    int16_t width, height;
} NamedWindow;

enum { NAMED_WINDOWS = 10 };
extern const NamedWindow named_windows[NAMED_WINDOWS];

/* API calls */

typedef struct {
    int32_t number;
    uint8_t arguments; /* from R31, before any text */
    uint8_t wide;      /* a bit for each argument that has 32 bits, not 16 */
    bool draws;        /* prefix 4 takes all but the mode from R00 up */
    bool has_text;
    uint8_t results;       /* how many of a register and a pointer it names */
    uint16_t forgets;      /* a bit for each register from R30 whose width is unknown afterwards */
    uint16_t leaves_whole; /* likewise, for those known to have width 32 */
} PackedApi;

/* Returns NULL for a function that has no form of its own. */
const PackedApi *packed_api(int64_t number);
void state_after_api(PackState *state, const PackedApi *api);

static inline unsigned api_argument_width(const PackedApi *api, unsigned index)
{
    return api->wide >> index & 1 ? FULL_WIDTH : NARROW_WIDTH;
}

#endif
