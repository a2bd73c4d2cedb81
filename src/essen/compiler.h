/* compiler.h - the stages of the Essen compiler after parsing.
 *
 * resolve.c gives each name its declaration. infer.c finds the type of every variable and the versions of
 * each function, and reports nothing: where two types clash it keeps the first. lower.c then checks each
 * expression against those types as it turns it into a tree for src/front, which makes the code. */
#ifndef OSE_ESSEN_COMPILER_H
#define OSE_ESSEN_COMPILER_H

#include "bytecode/format.h"
#include "essen/syntax.h"
#include "front/coder.h"
#include "front/library.h"

typedef struct Version Version;

/* One root of one version, as inference visits it. */
typedef struct {
    Version *version;
    Node *root;
    bool is_queued;
} Visit;

/* A variable of one version, or its result. */
typedef struct {
    Type type;
    const Node *origin; /* what gave it that type; NULL for an argument or a fixed type */
    VEC(Visit *) readers;
    Variable *variable;
    const Expr *constant; /* the value of a constant, if the compiler could work it out */
} Slot;

/* A function, for one list of argument types. The top level has one too. */
struct Version {
    Definition *definition;
    const Type *argument_types;
    Slot *slots; /* by declaration */
    Slot result;
    Function *function; /* once some code calls it */
    Position first_call;
};

/* An array that every formatted call uses for its arguments of one kind. */
typedef struct {
    LabelId label;
    uint32_t length;
} Bank;

typedef struct {
    Coder coder; /* first, so that custom code can find the rest */
    Arena *arena;
    Diagnostics *diagnostics;
    Emitter *code;
    Words words;
    Library library;
    Definitions functions;
    Definition *top_level;
    Version *main;

    VEC(Version *) versions;
    VEC(Visit *) queue;
    Visit *visit; /* NULL once inference is over */
    uint64_t steps_left;

    VEC(Version *) called;
    Version *version;    /* the one in hand */
    size_t quoted_bytes; /* see use_quoted */
    LabelId break_label;
    LabelId continue_label;
    Bank banks[BANK_POINTERS];
    Bank byte;

    struct Session *session; /* NULL for a file */
    LabelId first_exchange;
} Compiler;

static inline Slot *slot_of(const Compiler *compiler, const Declaration *declaration)
{
    const Version *version = declaration->owner == compiler->top_level ? compiler->main : compiler->version;
    return &version->slots[declaration->index];
}

static inline Type machine_type(Type type)
{
    return type & ~IMMUTABLE;
}

static inline bool is_array(Type type)
{
    return is_pointer(type) && type != STRING_TYPE;
}

/* essen.c */

/* Parses the source, and names its functions. */
Compiler *compiler_for(Task *task, Module *module, OseBytes source, const OseLoadOptions *options);
/* The stages that follow resolution. */
void compile_resolved(Compiler *compiler);

/* session.c */

void offer_kept_names(const Compiler *compiler, Speller *speller, NodeKind kind);
void generate_kept_value(Compiler *compiler, const Declaration *declaration);
/* The assignment, followed by a store of the variable where the session will find it. */
Expr *with_value_kept(Compiler *compiler, Expr *assignment, const Declaration *declaration,
                      const Expr *variable);

/* resolve.c */

Declaration *declare_word(Compiler *compiler, Definition *owner, Word *word, Role role);
void name_functions(Compiler *compiler);
/* The top level must come first. */
void resolve_definition(Compiler *compiler, Definition *definition);

/* infer.c */

void infer_program(Compiler *compiler);
/* Sets the type of a node of the version in hand, and of all its parts. */
Type infer_node(Compiler *compiler, Node *node);
/* The version that a call of a user's function means, once its arguments have types; otherwise NULL. */
Version *version_called(Compiler *compiler, const Node *call);

/* lower.c. Nodes must have been through infer_node, and the first error refuses the task. */

_Noreturn void refuse_node(Compiler *compiler, const Node *node, const char *format, ...) PRINTF_LIKE(3);
/* With its article, as in "an array of int". */
const char *type_in_words(Compiler *compiler, Type type);
/* The element type that a word such as u8 names, or VOID_TYPE. */
Type element_named(const char *word);

Expr *lower_effect(Compiler *compiler, const Node *node);
Expr *lower_value(Compiler *compiler, const Node *node);
/* An int is converted where a float is wanted. */
Expr *lower_as(Compiler *compiler, const Node *node, Type type);
Expr *lower_number(Compiler *compiler, const Node *node);
Expr *lower_sequence(Compiler *compiler, const Node *node);
Expr *lower_condition(Compiler *compiler, const Node *node);
/* A value that is assigned or returned, in the slot's type. */
Expr *lower_for_slot(Compiler *compiler, const Node *value, const Node *place, const Slot *slot,
                     const char *name);
Variable *variable_in(Compiler *compiler, Slot *slot, const char *name);

/* trees.c: checked trees that the compiler puts together itself */

Expr *integer_at(Compiler *compiler, int64_t value, Position at);
Expr *address_of(Compiler *compiler, LabelId label, Type element, Position at);
/* The text of a string literal. Constants and versions repeat it, so each use counts against a limit. */
OseBytes use_quoted(Compiler *compiler, const Node *literal, Position at);
Expr *bytes_at(Compiler *compiler, OseBytes bytes, Position at);
Expr *temporary_at(Compiler *compiler, Type type, Position at);
/* These work on copies, so an operand that has no effects may be used again. What would trap is left to. */
Expr *converted_to(Compiler *compiler, const Expr *value, Type type);
Expr *binary_of(Compiler *compiler, const Expr *left, Op op, const Expr *right);
Expr *with_constant(Compiler *compiler, const Expr *left, Op op, int64_t right);
Expr *right_operand(Compiler *compiler, Type left_type, Op op, const Expr *operand);
Expr *element_of_array(Compiler *compiler, const Expr *array, const Expr *index);
Expr *assignment_of(Compiler *compiler, const Expr *target, const Expr *value);
Expr *choice_of(Compiler *compiler, const Expr *test, const Expr *if_true, const Expr *if_false);
Expr *custom_new(Compiler *compiler, const CustomCode *custom, Type type, Position at, Expr **arguments,
                 uint32_t count);

/* arrays.c */

Expr *length_of(Compiler *compiler, Expr *array);
Expr *array_new(Compiler *compiler, Type type, Expr *length, Position at);
Expr *array_freed(Compiler *compiler, Expr *array);
Expr *lower_array_literal(Compiler *compiler, const Node *node);
/* 0 if they are equal. */
Expr *strings_differ(Compiler *compiler, Expr *left, Expr *right);

/* builtins.c */

typedef struct Builtin {
    const char *name;
    /* A letter for each: int, float, number, condition, sequence (an array or string), or a type's word.
     * After a dot come any more, which `lower` deals with. */
    const char *parameters;
    Expr *(*lower)(Compiler *compiler, const Node *call, Expr **arguments);
    Type result; /* UNKNOWN_TYPE if the arguments decide it */
    int detail;
} Builtin;

const Builtin *builtin_named(const char *name);
bool builtin_constant(const char *name, int64_t *value);
void offer_builtins(Speller *speller, NodeKind kind);
/* Whether it is a function of its arguments alone, and so may be in a constant. */
bool builtin_is_pure(const Builtin *builtin);
bool builtin_is_exit(const Builtin *builtin);
/* UNKNOWN_TYPE means a float if any argument is one, and otherwise an int. */
Type builtin_result(const Node *call);
Expr *lower_builtin(Compiler *compiler, const Node *call);
void require_arguments(Compiler *compiler, const Node *call, uint32_t wanted, bool takes_more);

/* library_calls.c */

bool library_call_is_pure(Compiler *compiler, const Node *call);
Type library_result(Compiler *compiler, const Node *call);
Expr *lower_library_call(Compiler *compiler, const Node *node);

/* api.c: what calls the guest API */

enum { DRAWS_OUTLINE = 0x1000, READS_INPUT = 0x2000 }; /* added to a call's number, as a builtin's detail */

/* Passes 32-bit integers from R31 and pointers from P31. No argument may have effects. */
void emit_api_call(Compiler *compiler, int32_t number, Expr *const *arguments, uint32_t count);
Expr *drawing_mode(Compiler *compiler, int32_t options);
/* For the calls that take and give only integers. */
Expr *lower_api_call(Compiler *compiler, const Node *call, Expr **arguments);
Expr *lower_assert(Compiler *compiler, const Node *call, Expr **arguments);
Expr *lower_rgb(Compiler *compiler, const Node *call, Expr **arguments);

/* output.c */

Expr *lower_print(Compiler *compiler, const Node *call, Expr **arguments);
/* Prints the value of an expression, whatever its type. */
Expr *lower_echo(Compiler *compiler, Node *node);
Expr *lower_formatted(Compiler *compiler, const Node *call, Expr **arguments);
Expr *lower_putchar(Compiler *compiler, const Node *call, Expr **arguments);

/* statements.c */

void generate_top_level(Compiler *compiler);
/* Those that the code so far calls, and those that they call. */
void generate_functions(Compiler *compiler);

#endif
