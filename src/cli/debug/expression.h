/* expression.h - C-like expressions over variables, registers and arrays. They change nothing. */
#ifndef OSE_CLI_DEBUG_EXPRESSION_H
#define OSE_CLI_DEBUG_EXPRESSION_H

#include "cli/debug/timeline.h"

enum { MAX_NODES = 200 };

#define ANY_DEPTH UINT32_MAX

typedef struct {
    OseDatum datum;
    const char *absence; /* why the datum has no value; else NULL */
    bool is_array;       /* of `length` elements from the datum's pointer */
    bool is_register;
    bool is_element; /* it is the one at `place` */
    int64_t length;
    OsePointer place;
    const OseVariable *variable; /* if it is one */
} Value;

typedef LIST(Value) Values;

typedef enum {
    NODE_CONSTANT,
    NODE_NAME,
    NODE_REGISTER,
    NODE_ADDRESS_NOW, /* $pc */
    NODE_LENGTH,
    NODE_UNARY,
    NODE_BINARY,
    NODE_CHOICE
} NodeKind;

typedef struct {
    NodeKind kind;
    int op;                    /* its characters, the first highest; '[' for an element */
    uint8_t left, right, test; /* other nodes */
    OseBank bank;
    unsigned number;
    Value constant;
    const char *name;
    size_t length;
    const OseVariable *variable; /* what the name meant at `found_in` */
    OseFrame found_in;
} Node;

typedef struct {
    char *text;
    LIST(Node) nodes; /* the last is the root */
    bool is_pinned;   /* its names keep the meanings that they have */
} Expression;

/* A register that an expression has read. */
typedef struct {
    OseBank bank;
    unsigned number;
    uint32_t depth;  /* of the frame whose it is, or ANY_DEPTH */
    bool is_private; /* no other frame can change it */
} RegisterUse;

typedef struct {
    LIST(RegisterUse) registers; /* each once */
    LIST(OseSpan) elements;
    bool needs_frame;
} Uses;

typedef struct {
    Timeline *timeline;
    uint32_t depth;
    Uses *uses;          /* if not NULL, gets what is read */
    bool lacks_value;    /* the failure is only that something is unassigned or unwritten */
    const char *problem; /* after a failure, and until the next */
} Evaluation;

/* parse.c. Complains and gives NULL if the text is wrong. `history` has the values of $1 and so on. */
Expression *expression_parse(const OseMap *map, const Values *history, const char *text, size_t length);
void expression_free(Expression *expression);
/* R00, $R00 and $r00 are one register. */
bool register_named(const char *name, size_t length, OseBank *bank, unsigned *number);

/* evaluate.c. These leave the problem in the evaluation if they fail. */
bool expression_evaluate(Expression *expression, Evaluation *evaluation, Value *value);
bool expression_holds(Expression *expression, Evaluation *evaluation, bool *holds);

Value integer_value(int64_t integer);
void read_variable(Evaluation *evaluation, const OseVariable *variable, Value *value);
void read_register(const Timeline *timeline, uint32_t depth, OseBank bank, unsigned number, Value *value);
void read_element(const Timeline *timeline, OsePointer place, Value *value);
bool values_equal(const Value *a, const Value *b);

#endif
