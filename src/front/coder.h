/* coder.h - type checking and code generation for any source language.
 *
 * An error is reported and work goes on with some harmless value, so that a run finds several. */
#ifndef OSE_FRONT_CODER_H
#define OSE_FRONT_CODER_H

#include "front/expr.h"

typedef struct {
    Variable *variable;
    Position at;
    bool is_allowed; /* a number here draws only a warning */
} TruthUse;

typedef struct {
    VEC(Variable *) sources;
    VEC(Variable *) copied_variables;
    VEC(Variable *) number_holders;
    VEC(TruthUse) uses;
    Variable *owners[REGISTER_COUNT]; /* who is charged with a write to a register by its own name */
} Truth;

typedef struct {
    bool are_locals;   /* and not the machine's registers */
    uint64_t reserved; /* what the statement mentions, or has already loaded */
    uint64_t free;
    uint64_t taken;
    Reg preferred;
} Temporaries;

/* Start one with its first three fields. */
struct Coder {
    Arena *arena;
    Diagnostics *diagnostics;
    Emitter *code;

    bool follows_lines;   /* an operation is recorded at its own line, and not at its statement's */
    unsigned unevaluated; /* how many enclosing operands a constant has ruled out */
    bool wraps;           /* what is checked now wraps at every width */
    Truth truth;
    Temporaries temporaries;
    VEC(const Expr *) chain; /* operators that wait for their left operands */

    Function *function; /* whose body is being generated */
    LabelId function_exit;
    LabelId past_function;
    const LocalArray *outer_arrays;
};

/* tree.c: building */

Expr *expr_copy(Coder *coder, Expr expr);
/* Makes a node and checks it. */
Expr *expr_new(Coder *coder, ExprKind kind, Op op, Expr *left, Expr *right);
Expr *constant_new(Coder *coder, int32_t value, Position at);
Expr *variable_use_new(Coder *coder, Variable *variable, Position at);
void become(Expr *expr, const Expr *other);
void become_number(Expr *expr, int32_t value);
/* The value must fit the type. */
void become_integer(Coder *coder, Expr *expr, Type type, Exact value);
void become_real(Expr *expr, Type type, double value);
void become_variable(Coder *coder, Expr *expr, Variable *variable);
/* What stands in for an expression after an error, and leads to no more. */
void become_faulty(Expr *expr, Type type);

/* Its register is chosen later. A temporary has no name. */
Variable *variable_new(Coder *coder, const char *name, Type type);
/* The variable that this expression is, or NULL. */
Variable *variable_of(const Expr *expr);
Exact exact_value(const Expr *constant);
unsigned traits_of(const Expr *expr);
uint64_t integers_mentioned(const Expr *expr);

/* check.c: the rules of the operators */

/* Gives a node whose operands are checked its type, converts the operands to suit, and folds constants. */
void check_expr(Coder *coder, Expr *expr);
/* An integer of any width. */
void require_integer(Coder *coder, Expr *expr);
/* Returns the type of the elements, which is Int32s after an error. */
Type require_typed_pointer(Coder *coder, Expr *expr);

/* Turns the expression into a temporary, which gets its value by an assignment that is added to *before. */
void hoist(Coder *coder, Expr *expr, Expr **before);
/* `before`, which may be NULL, and then the expression. */
Expr *after(Coder *coder, Expr *before, Expr *expr);

/* convert.c */

/* Converts as an assignment does: an integer that does not fit traps, and a float does not become one. */
void convert(Coder *coder, Expr *expr, Type type);
/* Converts on request, to an element's type too: an integer wraps, and a float is truncated. */
void cast(Coder *coder, Expr *expr, Type type);
/* Gives two numbers, or two pointers, the same type. */
void balance(Coder *coder, Expr *left, Expr *right);

/* fold.c */

/* Simplifies an EXPR_BINARY of numbers. */
void fold_binary(Coder *coder, Expr *expr);
/* The operation that gives the same result with its operands exchanged, or OP_NOP. */
Op exchanged_operation(Op op);

/* truth.c: which checked expressions may be conditions */

void require_truth(Coder *coder, Expr *condition);
/* For an integer whose bit 0 may be tested: warns where require_truth would refuse. */
void expect_truth(Coder *coder, const Expr *condition);
/* These note a write. `value` is NULL if it may be anything. */
void note_assignment(Coder *coder, const Expr *target, const Expr *value);
void note_variable_value(Coder *coder, Variable *variable, const Expr *value);
void check_truth_uses(Coder *coder);

/* expressions.c: code for checked expressions. Operands are evaluated from left to right. */

void generate_effect(Coder *coder, const Expr *expr);
void generate_branch(Coder *coder, const Expr *condition, bool when, LabelId target);
/* Takes no temporary from temporaries.reserved, to which it adds the register. */
void generate_load(Coder *coder, Reg reg, const Expr *value);
/* Evaluates it now, and turns it into a temporary that nothing else changes. A constant stays as it is. */
void generate_held(Coder *coder, Expr *expr);

/* For the generator's own files. Leaves the value in `destination`, or in any register for NO_REGISTER. */
Reg value_into(Coder *coder, const Expr *expr, Reg destination);
/* The same in any register, which later operands with these traits will not change. */
Reg value_before(Coder *coder, const Expr *expr, unsigned later_traits);
/* Returns the destination, or a new temporary for NO_REGISTER. */
Reg settle(Coder *coder, Reg destination, const Expr *expr);
Reg copy_into(Coder *coder, Type type, Reg source, Reg destination);
void emit_place_of(Coder *coder, const Expr *operation);
void emit_number(Coder *coder, Reg reg, const Expr *constant);

/* elements.c: arrays */

/* How a trap report names what this pointer leads to. */
Subject subject_of(const Expr *pointer);
Reg element_into(Coder *coder, const Expr *element, Reg destination);
Reg store_element(Coder *coder, const Expr *element, const Expr *value);
Reg allocation_into(Coder *coder, const Expr *expr, Reg destination);
void free_array(Coder *coder, const Expr *expr);

/* Makes the variable an array on the stack, until emit_array_frees. The length must be a constant or held.
 * If there are `items`, of the elements' value type, the rest of the array is set to zero. */
void generate_array(Coder *coder, Variable *array, const Expr *length, Expr **items, uint32_t count);
/* Makes the variable static, with `length` elements: the constant items, and then zeros. */
void generate_static(Coder *coder, Variable *variable, Type element, uint32_t length, Expr **items,
                     uint32_t count);

/* functions.c */

/* Gives the function one more parameter, which is an array of unknown length if `is_array`. */
void add_parameter(Coder *coder, Function *function, Parameter parameter, bool is_array, Position at);
bool same_signature(const Function *a, const Function *b);
Symbol symbol_of_function(const Function *function);

/* The code before a function jumps over it. One that nothing uses is left out of the module. */
void function_begin(Coder *coder, Function *function);
void function_end(Coder *coder);
/* The value is NULL, or has the result's type. */
void generate_return(Coder *coder, const Expr *value);
Reg call_into(Coder *coder, const Expr *call, Reg destination);
Reg custom_into(Coder *coder, const Expr *call, Reg destination);

/* switch.c */

typedef struct {
    Expr *value; /* a constant of the subject's type */
    LabelId label;
} Case;

/* Jumps to the case that equals a held integer. Reports any value that comes twice. */
void generate_dispatch(Coder *coder, Expr *subject, Case *cases, uint32_t count, LabelId otherwise);

#endif
