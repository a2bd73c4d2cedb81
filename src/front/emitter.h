/* emitter.h - append instructions to a module, with symbolic labels and automatic line records.
 *
 * The nearest line record above an instruction is always that instruction's line. None comes between a CND
 * and what it guards, or between a label and its data. Until emitter_finish, LB and PLIMM hold a LabelId,
 * and an instruction's `line` is 0, or 1 + the index of its Operands. */
#ifndef OSE_FRONT_EMITTER_H
#define OSE_FRONT_EMITTER_H

#include "front/diagnostics.h"
#include "front/type.h"

enum { MAX_NESTING = 256 }; /* of anything that a front end handles by recursion */

typedef uint32_t LabelId;

/* One of the machine's registers, or from REGISTER_COUNT on a *local*: a variable or temporary, of which
 * there may be any number. emitter_finish gives each a register that the program does not name, or else
 * memory. A local that only one function mentions belongs to each call of it; any other is global. */
typedef uint32_t Reg;

#define NO_REGISTER UINT32_MAX

static inline bool is_local(Reg reg)
{
    return reg >= REGISTER_COUNT;
}

static inline uint64_t register_bit(Reg reg)
{
    return is_local(reg) ? 0 : BIT(reg);
}

static inline bool is_register_operand(Operand operand)
{
    return operand >= OPD_R_A && operand <= OPD_F_D;
}

enum { CLASS_COUNT = TYPE_POINTER + 1, FIRST_PASSED = 0x30 };

/* Where arguments and results of this class start. */
static inline Reg first_passed(TypeClass class)
{
    return class == TYPE_POINTER ? REG_RETURN + 1 : FIRST_PASSED;
}

typedef struct {
    const char *name; /* NULL for a temporary */
    Type type;
    bool is_parameter;
} Local;

/* A name of the source's, and the line records between which it means this variable. */
typedef struct {
    const struct Variable *variable;
    uint32_t first_line, last_line;
    bool is_array;
    const struct Expr *constant; /* if it is only a name for this number */
} Described;

/* The stack arrays that exist at some place in the code, innermost first. */
typedef struct LocalArray {
    const struct LocalArray *outer;
    uint32_t depth;
    Reg length; /* NO_REGISTER if it is constant */
    int32_t constant_length;
    uint8_t type; /* T_NONE for the floor of a function, which no jump may cross */
    bool is_in_function;
} LocalArray;

/* What an Instr has no room for. */
typedef struct {
    Reg a, b, d;
    Subject subject;
    const LocalArray *arrays; /* of a jump */
    bool fits_frame;          /* of ENTER and LEAVE: their operands are to be worked out */
    uint8_t doubts;           /* see lifetimes.c */
} Operands;

typedef struct {
    DataBlock block;
    LabelId label;
    Position at;
} StaticData;

typedef struct {
    const char *name; /* or NULL */
    const LocalArray *arrays;
    uint32_t number; /* what a verbatim module calls it */
    bool placed;
    bool may_be_global; /* it is, if its address is taken */
    bool used;
    bool dropped;
} EmitterLabel;

typedef struct {
    Module *module;
    Diagnostics *diagnostics;
    VEC(EmitterLabel) labels;
    VEC(Local) locals;
    VEC(Described) described;
    VEC(Operands) operands;
    VEC(StaticData) static_data;
    uint64_t static_bytes;
    const LocalArray *arrays; /* those that exist now */
    bool has_arrays;          /* at any place */
    bool records_lines;
    bool verbatim;    /* keep every label, and its number */
    uint8_t prefixes; /* for the next instruction that can take any */
    Position at;
    uint32_t line;
    uint32_t furthest_line; /* since the front end last set it */
    uint32_t recorded_line;
    bool record_is_stale; /* control may arrive here from another line */
} Emitter;

/* Makes room for the code of so many nodes of a syntax tree. An array that grows leaves its old copies in the
 * arena, while room that is never used costs only addresses. */
void emitter_expect(Emitter *emitter, uint64_t node_count);

/* Says which source the following instructions come from. */
void emit_from(Emitter *emitter, Position at);

void emit(Emitter *emitter, Instr instr);
void emit_remark(Emitter *emitter, uint32_t id, const uint32_t *arguments, uint32_t count);
/* Returns the block's zeroed cells. */
void *emit_data(Emitter *emitter, ElementType type, uint32_t length);

/* Takes the registers from `operands`, and not from `instr`. */
void emit_using(Emitter *emitter, Instr instr, Operands operands);

/* For an instruction that is put together an operand at a time, and then given to `emit`. */
void set_register_in(Emitter *emitter, Instr *instr, Operand operand, Reg reg);
Reg register_in(const Emitter *emitter, const Instr *instr, Operand operand);
void set_subject(Emitter *emitter, Instr *instr, Subject subject);

/* These choose the shortest instruction. */
void emit_wide_constant(Emitter *emitter, Reg d, Wide value, unsigned bit);
void emit_float_constant(Emitter *emitter, Reg d, uint64_t pattern, unsigned bit);

/* These work at the full width. */
void emit_constant(Emitter *emitter, Reg d, int32_t value);
void emit_operation(Emitter *emitter, Op op, Reg d, Reg a, Reg b);
void emit_pointer_copy(Emitter *emitter, Reg d, Reg a);
/* TALLOC, TFREE, MALLOC or MFREE. */
void emit_allocation(Emitter *emitter, Op op, Reg pointer, Reg type, Reg length);
/* The same, with the type passed in R3F. */
void emit_typed_allocation(Emitter *emitter, Op op, Reg pointer, ElementType type, Reg length);
void emit_pointer_step(Emitter *emitter, Reg pointer, ElementType type);
/* *pointer++ = source */
void emit_store_and_step(Emitter *emitter, Reg pointer, ElementType type, Reg source);

void emit_copy(Emitter *emitter, Type type, Reg d, Reg a);
/* `data` has the type `value`. */
void emit_transfer(Emitter *emitter, bool stores, Type stored, Type value, Reg pointer, Reg data,
                   Subject subject);
/* `data` has the value type of what is stored. */
void emit_load(Emitter *emitter, Type stored, Reg pointer, Reg data, Subject subject);
void emit_store(Emitter *emitter, Type stored, Reg pointer, Reg data, Subject subject);
/* Traps if the integer register holds no value. */
void emit_width_check(Emitter *emitter, Reg reg, unsigned width, Subject subject);

Reg local_new(Emitter *emitter, const char *name, Type type);
bool is_temporary(const Emitter *emitter, Reg reg);
/* From here until the local is next assigned, reading it traps. */
void emit_unassigned(Emitter *emitter, Reg local);

/* described.c */

/* If the module describes its variables, adds one whose scope starts at this line record. Returns what
 * end_description takes, which ends the scope at the furthest line. */
uint32_t describe_variable(Emitter *emitter, const struct Variable *variable, uint32_t line, bool is_array);
void end_description(Emitter *emitter, uint32_t description);
/* A global name for a number of 64 bits, or for the address of static data. */
void describe_constant(Emitter *emitter, const char *name, const struct Expr *value);

/* arrays.c */

/* Makes a stack array, and adds it to emitter->arrays. A jump out of its scope frees it. */
void emit_array(Emitter *emitter, Reg pointer, ElementType type, Reg length, int32_t constant_length);
/* Frees the arrays that are newer than `kept`, but leaves emitter->arrays as it is. */
void emit_array_frees(Emitter *emitter, const LocalArray *kept);
const LocalArray *function_floor(Emitter *emitter);
/* Counts elements that the source need not spell out. False after reporting that there are too many. */
bool take_static_room(Emitter *emitter, ElementType type, uint32_t length);
/* A data block that goes after all the code, if anything uses it. Gives its zeroed cells. */
LabelId static_data_new(Emitter *emitter, ElementType type, uint32_t length, void **cells);

/* Labels and jumps */

LabelId label_new(Emitter *emitter);
void emit_label(Emitter *emitter, LabelId label, LabelKind kind);
/* A function's entry or a return point. */
void emit_entry(Emitter *emitter, LabelId label, LabelKind kind);
void emit_jump(Emitter *emitter, LabelId label);
void emit_jump_if(Emitter *emitter, Reg condition, LabelId label);
/* Sets P30 to a new label, which the caller places after its jump. */
LabelId emit_return_address(Emitter *emitter);

/* Whatever is emitted between these runs only if bit 0 of the register is set. */
typedef struct {
    LabelId end;
    uint32_t start; /* of the guard's own code */
    uint32_t body;
} Guard;

Guard guard_begin(Emitter *emitter, Reg condition);
void guard_end(Emitter *emitter, Guard guard);

/* finish.c */

/* Places the locals, tidies and numbers the labels, then verifies the module. Refuses the task if there was
 * any error. */
void emitter_finish(Emitter *emitter);

#endif
