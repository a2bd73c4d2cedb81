/* script.h - a program as the packer sees it: statements that are each about one packed instruction.
 *
 * The stages below may make mistakes without harm, since no file is written until it has been expanded
 * again and proved equivalent to the input (equivalence.h). A mistake costs only size. */
#ifndef OSE_PACK_PACKER_SCRIPT_H
#define OSE_PACK_PACKER_SCRIPT_H

#include "bytecode/flow.h"
#include "pack/format.h"

enum { NO_BANK = BANK_COUNT };

/* A register, or with NO_BANK a constant. Operands that a statement lacks are the constant 0. */
typedef struct {
    int32_t number;
    uint8_t bank;
    bool is_narrowed; /* an API argument that must be copied at 16 bits */
} Value;

/* Places among a statement's values. A DO_API has its integer result at AT_D, and then the other two. */
enum { AT_D, AT_A, AT_B, AT_C, FIXED_VALUES };
enum { AT_RESULT_POINTER = 1, AT_ARGUMENTS = 2 };

/* The order matters: DO_LABEL to DO_FUNCTION have a code label, and DO_JUMP to DO_CALL go to it. */
typedef enum {
    DO_NOTHING,
    DO_ESCAPE,       /* `instr`, on registers d, a and b */
    DO_MOVE,         /* d = a. Here and below, a float constant is `instr` */
    DO_ALU,          /* d = a op b */
    DO_MULTIPLY_ADD, /* d = a * c + b */
    DO_COMPARE,      /* d = a op b */
    DO_LOAD,         /* d = *a, or a[b] */
    DO_STORE,        /* *a, or a[b], = c */
    DO_OFFSET,       /* d = a + b */
    DO_COPY_POINTER, /* d = a */
    DO_BLOCK,        /* op on pointer d, with type a, length b and perhaps a fill of c */
    DO_API,          /* results, arguments, text items, and then numbers */
    DO_PLAIN_API,    /* the arguments are in their registers */
    /* From here on, nothing may be moved past a statement. */
    DO_ADDRESS, /* d = label */
    DO_GUARD,   /* the next statement runs only if bit 0 of a is set */
    DO_LABEL,
    DO_JUMP,
    DO_BRANCH, /* if a op b */
    DO_CALL,
    DO_FUNCTION,
    DO_FOR,  /* d from a until b */
    DO_NEXT, /* shares the values of its FOR */
    DO_PIXELS,
    DO_PIXEL_START, /* what the pixel loop sets for each pixel */
    DO_DATA
} StatementKind;

typedef struct {
    uint8_t kind;
    uint8_t op;
    uint8_t type;
    uint8_t written, ignored; /* a bit for each of the first values; the rest are read */
    uint16_t width;
    bool is_pure : 1; /* integers only, all 32 bits wide, and it cannot trap */
    bool is_guarded : 1;
    bool ends_flow : 1;          /* the next statement is not reached from this one */
    bool is_implied : 1;         /* the expander supplies it */
    bool runs_once : 1;          /* and only after statements that are above it */
    bool is_indexed : 1;         /* a load or store of a[b] */
    bool increments : 1;         /* a load or store that then moves a on by one */
    bool fills : 1;              /* a DO_BLOCK that stores c in every element */
    bool has_numbers : 1;        /* a DO_API with numbers after its text */
    bool by_column : 1;          /* a DO_PIXELS whose outer loop is over x */
    bool reads_colour_later : 1; /* R32 is live after the call */
    bool other_spelling : 1;     /* the search's choice between forms that cost about the same */
    uint32_t first, count;       /* in Script.values */
    uint32_t text_count;
    uint32_t label;       /* that it defines or refers to, or NO_INDEX */
    int32_t number;       /* an API function, or once laid out a label's relative number */
    const Instr *instr;   /* that it was lifted from */
    RegSet reads, writes; /* besides its values, so registers that cannot be renamed */
} Statement;

typedef VEC(Statement) Statements;

typedef struct {
    Arena *arena;
    const Module *module;
    Statements code;
    Statements data;
    VEC(Value) values;
    bool *is_addressed; /* for each label */
    uint32_t label_count;
    bool for_upstream;
    bool is_regular; /* all calls are of whole functions with the standard frame */
} Script;

static inline Value *values_of(const Script *script, const Statement *statement)
{
    return &script->values.items[statement->first];
}

static inline Value constant_value(int32_t number)
{
    return (Value){.number = number, .bank = NO_BANK};
}

static inline Value register_value(Bank bank, unsigned reg)
{
    return (Value){.number = (int32_t)reg, .bank = (uint8_t)bank};
}

static inline bool is_constant(Value value)
{
    return value.bank == NO_BANK;
}

static inline bool same_value(Value a, Value b)
{
    return a.bank == b.bank && a.number == b.number;
}

static inline bool equals_constant(Value value, int32_t number)
{
    return same_value(value, constant_value(number));
}

static inline bool is_register(Value value, Bank bank, unsigned reg)
{
    return same_value(value, register_value(bank, reg));
}

static inline uint64_t *bank_of(RegSet *set, unsigned bank)
{
    return bank == BANK_R ? &set->r : bank == BANK_P ? &set->p : &set->f;
}

static inline bool regs_have(RegSet set, Value value)
{
    return !is_constant(value) && (*bank_of(&set, value.bank) >> value.number & 1);
}

static inline bool writes_value(const Statement *statement, uint32_t place)
{
    return place < FIXED_VALUES && (statement->written >> place & 1);
}

static inline bool reads_value(const Statement *statement, uint32_t place)
{
    return place >= FIXED_VALUES || !((statement->written | statement->ignored) >> place & 1);
}

/* The registers that the standard frame saves, which are those that a value may be moved to. */
#define SAVED_REGISTERS ((RegSet){BIT(32) - 1, BIT(16) - 1, BIT(16) - 1})
#define UNSAVED_REGISTERS regs_without(ALL_REGS, SAVED_REGISTERS)

static inline bool data_fills_bytes(const DataBlock *block)
{
    return (uint64_t)block->length * type_table[block->type].bits % 8 == 0;
}

/* Whether its arguments start with a mode, a colour, and a size or a point: openWin, and all that draw. */
static inline bool api_has_geometry(const PackedApi *api)
{
    return api->arguments >= 4;
}

/* script.c */
Statement statement_new(Script *script, StatementKind kind, const Value *values, uint32_t count);
/* A statement that writes d, if that is a register, and reads a and b. */
Statement statement_of(Script *script, StatementKind kind, Value d, Value a, Value b);
RegSet statement_reads(const Script *script, const Statement *statement);
RegSet statement_writes(const Script *script, const Statement *statement);
bool statement_is_barrier(const Statement *statement);
void script_compact(Script *script); /* drops each DO_NOTHING */
Script script_copy(const Script *script);
/* The bank of a shape's operand, or NO_BANK, and its place among a statement's values. */
unsigned operand_bank(unsigned operand);
unsigned operand_place(unsigned operand);
Op mirrored_comparison(Op op); /* for the operands exchanged */
/* For an integer operation at 32 bits whose operands are that wide. */
bool operation_cannot_trap(Op op, Value right);

/* A bit for each mode that can spell this text. */
unsigned text_modes(const Value *items, uint32_t count, bool for_upstream);

/* The stages, in order. `module` must be stripped and verified, with each origin the instruction's index. */
Script script_lift(Task *task, Arena *arena, const Module *module, bool for_upstream);
void script_structure(Script *script);
/* Returns false if the script has no pixel loop. With `frees_registers`, first moves whatever it keeps in
 * the registers that the loop sets. */
bool script_use_pixel_loop(Script *script, bool frees_registers);
void script_use_defaults(Script *script);
/* Places the data and numbers the labels. Returns false if the data cannot go last. */
bool script_lay_out(Script *script, bool data_first);

#endif
