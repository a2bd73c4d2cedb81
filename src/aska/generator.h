/* generator.h - what the files that turn the syntax tree into code share.
 *
 * An error is reported and generation goes on with some harmless value, so that a run finds several. */
#ifndef OSE_ASKA_GENERATOR_H
#define OSE_ASKA_GENERATOR_H

#include "aska/syntax.h"
#include "bytecode/exact.h"
#include "front/emitter.h"

struct Variable {
    Name *name;
    Variable *hidden;          /* the outer one of this name */
    Variable *earlier_owner;   /* of its register */
    VEC(Variable *) copied_to; /* these hold truth values only if this one does */
    uint32_t depth;
    uint8_t code;
    bool is_assigned;
    bool holds_numbers;
};

typedef struct {
    Variable *variable;
    Position at;
} TruthUse;

typedef struct {
    LabelId first;
    uint32_t count;
    Position at;
} LabelGroup;

enum { LOOP_STACK = 0, IF_STACK = 1, LABEL_STACK_COUNT = 4 };
enum { LOOP_TOP, LOOP_CONTINUE, LOOP_BREAK, LOOP_LABEL_COUNT };

typedef struct {
    uint32_t number;
    uint32_t label; /* 1 + its LabelId; 0 in a free slot */
} NumberedLabel;

typedef struct {
    NumberedLabel *slots; /* a hash table, at most half full */
    uint32_t slot_count;
    uint32_t used_slots;
    uint32_t local_first; /* the latest LOCALLABELS */
    uint32_t local_count;
    VEC(LabelGroup) stacks[LABEL_STACK_COUNT];
} Labels;

typedef enum { TEXT_BYTES, TEXT_WORDS, TEXT_IN_MEMORY, COUNTED_WORDS } ArraySource;

/* An argument array that is built on the stack for one API call. */
typedef struct {
    uint32_t packing; /* a hint for the packer */
    ArraySource source;
    ElementType type;
    uint8_t length_register;
    uint8_t pointer_register;
    uint32_t length;
} InlineArray;

typedef enum { RAW_CODE, RAW_DATA, RAW_ARRAY } RawUse;

typedef struct {
    uint32_t offset;
    Position at;
} RawStatement;

/* The bits of adjacent DB statements and their kin, and what they will become. */
typedef struct {
    ByteVec bytes;
    uint64_t bit_count;
    VEC(RawStatement) statements;
    RawUse use;
    InlineArray array; /* for RAW_DATA, only its type and length */
    bool is_faulty;    /* an error in its opening has been reported */
    Position at;
} RawBits;

enum { NO_REGISTER = UINT8_MAX };

typedef struct {
    uint64_t reserved; /* what the statement mentions, or has already loaded */
    uint64_t free;
    uint64_t taken;
    unsigned preferred;
} Temporaries;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Names *names;
    Emitter *code;

    VEC(Variable *) variables; /* in scope, innermost last */
    Variable *owners[REGISTER_COUNT];
    uint32_t depth;
    unsigned unevaluated; /* how many enclosing operands a constant has ruled out */
    bool registers_are_numbers;
    bool met_register;

    VEC(Variable *) truth_sources;
    VEC(Variable *) copied_variables;
    VEC(Variable *) number_holders;
    VEC(TruthUse) truth_uses;

    Temporaries temporaries;
    Labels labels;
    RawBits raw;
    VEC(InlineArray) live_arrays; /* to be released after the next API call */
    VEC(Expr) text_items;         /* the characters of the text in hand */
    bool has_unsettled_types;     /* see settle_format_types */
} Generator;

/* statements.c */

void generate_program(const Program *program, Names *names, Emitter *emitter);

/* resolve.c: names, types and constants. Each expression is given to exactly one of these. */

const char *class_name(RegisterClass class); /* with its article */
void resolve(Generator *g, Expr *expr);
void resolve_as(Generator *g, Expr *expr, RegisterClass class);
int32_t constant_of(Generator *g, Expr *expr);
int32_t constant_between(Generator *g, Expr *expr, int32_t least, int32_t most, const char *what);
/* A constant in which a register counts as its code. */
int32_t number_of(Generator *g, Expr *expr);
/* Returns the register's number. */
unsigned register_of(Generator *g, Expr *expr, RegisterClass class);

void declare_variable(Generator *g, const Stmt *declaration);
uint32_t scope_open(Generator *g);
void scope_close(Generator *g, uint32_t scope);

/* constant.c. Each expression goes to one of these in place of being resolved. */

Exact exact_constant_of(Generator *g, Expr *expr);
/* The value must fit these bits. A lone hexadecimal number is a bit pattern, and so may set the sign. */
Wide wide_constant_of(Generator *g, Expr *expr, unsigned bits, bool is_signed);
/* The bits of a float of this width, which FLOAT_BITS(n) gives directly. */
uint64_t float_pattern_of(Generator *g, Expr *expr, unsigned bits);

/* These choose the shortest instruction. */
void emit_wide_constant(Emitter *emitter, unsigned d, Wide value, unsigned bit);
void emit_float_constant(Emitter *emitter, unsigned d, uint64_t pattern, unsigned bit);

/* fold.c */

/* Simplifies an EXPR_BINARY whose operands are resolved. */
void fold_binary(Generator *g, Expr *expr);
void become_number(Expr *expr, int32_t value);
void become(Expr *expr, const Expr *other);

static inline bool is_comparison(Op op)
{
    return op >= OP_CMPE && op <= OP_TSTNZ;
}

/* The table lists each comparison beside its opposite. */
static inline Op opposite_comparison(Op op)
{
    return OP_CMPE + ((op - OP_CMPE) ^ 1U);
}

/* The operation that gives the same result with its operands exchanged, or OP_NOP. */
Op exchanged_operation(Op op);

/* truth.c: which resolved expressions may be conditions */

void require_truth(Generator *g, const Expr *condition);
/* Notes that an integer register is written. `variable` is the name it went by, if any. */
void note_assignment(Generator *g, Variable *variable, unsigned reg, const Expr *value);
void note_result(Generator *g, Variable *variable, unsigned reg, bool is_truth);
void check_truth_uses(Generator *g);

/* expressions.c: code for resolved expressions */

uint64_t integers_mentioned(const Expr *expr);
void generate_effect(Generator *g, const Expr *expr);
void generate_branch(Generator *g, const Expr *condition, bool when, LabelId target);
/* Takes no temporary from temporaries.reserved, to which it adds the register. */
void generate_load(Generator *g, unsigned reg, const Expr *value);

/* labels.c */

void reserve_global_labels(Generator *g, const Program *program);
LabelId label_of(Generator *g, Expr *expr);
LabelId numbered_label(Generator *g, uint32_t number);
LabelId named_label(Generator *g, Name *name);
/* Whether this name or call stands for a label's number, like BREAK or LOCAL(0). */
bool label_constant(Generator *g, Expr *expr, int32_t *number);
/* Returns the first label of the group; the others follow it. */
LabelId push_labels(Generator *g, unsigned stack, uint32_t count, Position at);
void pop_labels(Generator *g, unsigned stack, Position at);
LabelId loop_label(Generator *g, unsigned index, Position at);
void check_label_stacks(Generator *g);
void generate_label_call(Generator *g, LabelId label);
void generate_pointer_call(Generator *g, unsigned pointer);

/* instructions.c */

/* Takes as many arguments as the instruction has operands. */
void generate_instruction(Generator *g, Op op, Expr **arguments);
/* Adds a symbol to the module, from two strings such as "area" and "ff:f", and returns its index. */
uint32_t symbol_of(Generator *g, const Expr *name, const Expr *signature);
ElementType element_type_of(Generator *g, Expr *expr);

/* raw.c */

/* Turns the gathered bits into code, a data block or an inline array. */
void flush_raw(Generator *g);

/* api.c */

void begin_inline_array(Generator *g, const InlineArray *array);
void fill_inline_array(Generator *g, InlineArray array, const Expr *items, uint32_t count);
void release_inline_arrays(Generator *g);
/* Loads resolved expressions into R31 upward. */
void pass_integers(Generator *g, Expr **arguments, uint32_t count);

/* api_format.c */

/* Gives the arrays of integers their type, once the whole program is known. */
void settle_format_types(Generator *g);

/* builtins.c: the statements that are written as calls */

typedef enum {
    BUILTIN_PLAIN,
    BUILTIN_RAW,      /* it does not end a run of raw bits */
    BUILTIN_MODIFIER, /* it emits nothing, but bears on the next statement */
    BUILTIN_GUARD,    /* CND */
    BUILTIN_VALUE     /* it gives a constant, and is no statement */
} BuiltinRole;

enum { ANY_COUNT = UINT8_MAX };

struct Builtin {
    char name[20];
    uint8_t least_arguments;
    uint8_t most_arguments;
    uint8_t role;
    uint32_t variant;
    void (*generate)(Generator *g, const Expr *call, uint32_t variant);
};

/* Returns NULL if nothing has this name. */
const Builtin *find_builtin(Generator *g, Name *name);
bool check_argument_count(Generator *g, const Expr *call, const Builtin *builtin);
void generate_call(Generator *g, const Expr *call);
void generate_nothing(Generator *g, const Expr *call, uint32_t variant);

/* Each of these fills *found if it knows the name. A table ends with an empty name. */
bool find_in_table(const Builtin *table, const char *name, Builtin *found);
bool find_api_macro(const char *name, Builtin *found);
bool find_instruction(const char *name, Builtin *found);
extern const Builtin label_builtins[];
extern const Builtin module_builtins[];
extern const Builtin raw_builtins[];
extern const Builtin format_builtins[];

/* Moves *text past the prefix if it starts with it. */
bool skip_prefix(const char **text, const char *prefix);

#endif
