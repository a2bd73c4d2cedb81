/* syntax.h - the syntax tree.
 *
 * The parser knows no meanings: an instruction, an API macro and a directive to the assembler are all calls.
 * Resolving an expression rewrites it in place, into a checked one. */
#ifndef OSE_ASKA_SYNTAX_H
#define OSE_ASKA_SYNTAX_H

#include "aska/names.h"
#include "front/expr.h"

typedef enum {
    STMT_EXPRESSION,
    STMT_DECLARATION, /* of one variable */
    STMT_FUNCTION,
    STMT_BLOCK,
    STMT_IF,
    STMT_SWITCH,
    STMT_CASE, /* `default` has no expression */
    STMT_FOR,  /* `do` without `while` is a `for` whose test is 0 */
    STMT_WHILE,
    STMT_DO_WHILE,
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_CONTINUE0,
    STMT_GOTO,
    STMT_RETURN,
    STMT_LABEL
} StmtKind;

typedef struct Declarator Declarator;

struct Declarator {
    Name *name; /* a parameter may have none */
    Position at;
    Type type;       /* of the value, of an array's elements, or of a function's result */
    uint8_t storage; /* WORD_PLAIN, WORD_STATIC, WORD_EXPORT or WORD_IMPORT */
    bool is_array;
    bool is_function;
    bool has_body;
    Expr *home;   /* the register, or a function's label, if that is given */
    Expr *length; /* may be NULL */
    VEC(Declarator *) parameters;
    VEC(Name *) labels; /* that its body defines */
    Position end;       /* of its body */
};

typedef struct Stmt Stmt;

/* Wherever a statement holds statements, it points at the first of a list, or is NULL. */
struct Stmt {
    Stmt *next;
    Position at;
    uint8_t kind;
    Expr *expr; /* the expression, test, label or initial value; may be NULL */
    Stmt *body;
    union {
        Stmt *otherwise;
        Stmt *start; /* of a `for` */
    };
    union {
        Expr *step;
        Declarator *declarator;
    };
};

typedef struct {
    Stmt *statements;
    VEC(Expr *) label_reservations; /* calls of GLOBALLABELS, which take effect from the top */
    uint32_t expression_count;      /* but for numbers, which may be a table of data */
    bool is_typed; /* it has more types than Int32s and VPtr, or variables without registers */
    bool has_exports;
} Program;

#endif
