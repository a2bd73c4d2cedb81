/* syntax.h - an Essen program as it is written, and what its names refer to.
 *
 * A function is compiled once for each list of argument types, so nothing here depends on types but
 * Node.type, which is worked out afresh whenever an expression is looked at. */
#ifndef OSE_ESSEN_SYNTAX_H
#define OSE_ESSEN_SYNTAX_H

#include "essen/lexer.h"
#include "essen/shape.h"
#include "front/expr.h"

/* Essen's types are Int64s, Float64, pointers to elements, and these. */
enum {
    UNKNOWN_TYPE = 0,
    BYTES_TYPE = POINTER_TO + TYPE_OF(T_UINT8),
    IMMUTABLE = 1 << 15,
    STRING_TYPE = BYTES_TYPE | IMMUTABLE
};

typedef struct Node Node;
typedef struct Statement Statement;
typedef struct Declaration Declaration;
typedef struct Definition Definition;

typedef VEC(Node *) Nodes;

typedef enum {
    NODE_INTEGER,
    NODE_FLOAT,
    NODE_STRING,
    NODE_NAME,
    NODE_CALL,    /* of `word`, with the parts as arguments */
    NODE_ARRAY,   /* [parts] */
    NODE_ELEMENT, /* parts[0][parts[1]] */
    NODE_UNARY,   /* `op` is the sign itself */
    NODE_CHAIN,   /* the parts from left to right, each joined to all before it by its `joiner` */
    NODE_LOGICAL, /* all the parts, joined by && for OP_AND or || for OP_OR */
    NODE_CHOICE,
    NODE_ASSIGN,
    NODE_PREFIX,
    NODE_POSTFIX,
    NODE_BIND,
    NODE_RETURN /* with one part or none */
} NodeKind;

/* What is done with a name. */
typedef enum { USE_READ, USE_ASSIGN, USE_DECLARE, USE_BIND, USE_AS_TYPE } NameUse;

struct Node {
    uint8_t kind;
    uint8_t op;
    uint8_t joiner;
    uint8_t use;
    bool is_bracketed;
    Type type;
    Position at;
    Position joiner_at;
    Nodes parts;
    union {
        int64_t integer;
        double real;
        OseBytes bytes;
        struct {
            Word *word;
            Declaration *declaration;      /* of a name */
            Node *binding;                 /* of a name on the left of :== */
            const struct Builtin *builtin; /* of a call, unless the word has a function */
        };
    };
};

typedef enum {
    STATEMENT_EXPRESSION, /* a binding and a return too */
    STATEMENT_IF,
    STATEMENT_LOOP,
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_LABEL,
    STATEMENT_GOTO
} StatementKind;

typedef struct {
    VEC(Statement *) statements;
    Position start, end;
} Body;

struct Statement {
    uint8_t kind;
    bool is_left_by_break;
    Position at;
    Node *expression; /* the condition of an `if` or a loop; a loop may have none */
    Body *body;
    Body *otherwise;  /* a plain `else` */
    Statement *other; /* the `if` after an `else`, or the label of a `goto` */
    Nodes start, step;
    Word *word;
    const Body *home; /* of a label */
    LabelId label;    /* in the code that is now being generated */
};

/* The top level is a definition too, with no word. */
struct Definition {
    Word *word;
    Position start; /* of `func` */
    Position at;
    Nodes parameters;
    Body body;
    Nodes mentions; /* every name and call, in the order written; a call comes before its arguments */
    Nodes roots;    /* every expression that is not part of another */
    VEC(Statement *) labels_and_gotos;
    uint32_t node_count;

    bool is_resolved;
    bool always_gives_value;
    VEC(Declaration *) declarations; /* the parameters come first */
    VEC(struct Version *) versions;
};

typedef enum { ROLE_VARIABLE, ROLE_REGISTER, ROLE_CONSTANT } Role;

struct Declaration {
    const char *name;
    const Word *word; /* a register's own, whatever it is called */
    Definition *owner;
    uint32_t index;
    uint8_t role;
    Type fixed_type;         /* of a register, or of what an earlier entry of a session left */
    bool is_shared;          /* it is the top level's, and a function mentions it */
    Node *value;             /* of a constant */
    const struct Kept *kept; /* what an earlier entry left in it */
};

typedef VEC(Definition *) Definitions;

/* Adds the file's functions to `functions`, and returns its top level. A `shaping` that is not NULL is
 * told if the text ends too soon, and where the top level's last `else` is. */
Definition *parse_file(Scanner scanner, Definitions *functions, Shaping *shaping);
/* The one that the scanner is at. */
Definition *parse_function(Scanner scanner);

/* The literal that a node is, or that it names by way of constants; otherwise some other kind of node. */
static inline const Node *literal_behind(const Node *node)
{
    bool is_constant =
        node->kind == NODE_NAME && node->declaration != NULL && node->declaration->value != NULL;
    return is_constant ? node->declaration->value : node;
}

#endif
