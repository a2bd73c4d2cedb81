/* syntax.h - the syntax tree.
 *
 * The parser knows no meanings: an instruction, an API macro and a directive to the assembler are all calls.
 * Resolving an expression rewrites it in place, into registers and folded constants. */
#ifndef OSE_ASKA_SYNTAX_H
#define OSE_ASKA_SYNTAX_H

#include "aska/names.h"
#include "front/source.h"

enum { MAX_EXPRESSION_HEIGHT = 1024 };

typedef enum {
    EXPR_NUMBER,
    EXPR_FLOAT,
    EXPR_CHARACTERS, /* in single quotes: text, or a number */
    EXPR_STRING,
    EXPR_NAME,
    EXPR_CALL,
    EXPR_REGISTER, /* only once resolved */
    EXPR_NOT,      /* !left */
    EXPR_BINARY,   /* left op right; -x is 0 - x, and ~x is x ^ -1 */
    EXPR_LOGICAL,  /* && for OP_AND, || for OP_OR */
    EXPR_CHOICE,   /* test ? left : right */
    EXPR_ASSIGN,   /* left = right */
    EXPR_UPDATE,   /* left op= right; an EXPR_ASSIGN once resolved */
    EXPR_PREFIX,   /* ++left for OP_ADD, --left for OP_SUB */
    EXPR_POSTFIX,
    EXPR_COMMA
} ExprKind;

typedef struct Expr Expr;

struct Expr {
    uint8_t kind;
    uint8_t op;
    uint16_t height : 14;
    uint16_t keeps_order : 1;         /* its operands are not to be exchanged */
    uint16_t forbids_temporaries : 1; /* it is written %( ) */
    Position at;
    union {
        struct {
            const uint8_t
                *bytes; /* of quoted text; or the spelling of a float, or of a number not yet resolved */
            uint32_t length;
            int32_t value; /* of a number, or of characters */
        };
        struct {
            Name *name;
            Expr **arguments;
            uint32_t argument_count;
        };
        struct {
            Variable *variable; /* NULL for a register that goes by its own name */
            uint8_t code;
        };
        struct {
            Expr *left;
            Expr *right;
            Expr *test;
        };
    };
};

typedef enum {
    STMT_EXPRESSION,
    STMT_DECLARATION, /* of one variable */
    STMT_BLOCK,
    STMT_IF,
    STMT_FOR, /* `do` without `while` is a `for` whose test is 0 */
    STMT_WHILE,
    STMT_DO_WHILE,
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_CONTINUE0,
    STMT_GOTO,
    STMT_LABEL
} StmtKind;

typedef struct Stmt Stmt;

/* Wherever a statement holds statements, it points at the first of a list, or is NULL. */
struct Stmt {
    Stmt *next;
    Position at;
    uint8_t kind;
    uint8_t register_class; /* of a declaration */
    Expr *expr;             /* the expression, test, label or initial value; may be NULL */
    union {
        struct {
            Stmt *body;
            union {
                Stmt *otherwise;
                Stmt *start; /* of a `for` */
            };
            Expr *step;
        };
        struct {
            Name *name;
            Expr *home; /* the register that is declared */
        };
    };
};

typedef struct {
    Stmt *statements;
    VEC(Expr *) label_reservations; /* calls of GLOBALLABELS, which take effect from the top */
    uint32_t expression_count;
} Program;

#endif
