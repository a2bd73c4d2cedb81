/* builtins.c - the table of built-in functions and constants, and those functions that only compute. */
#include <inttypes.h>

#include "bytecode/api_table.h"
#include "essen/compiler.h"

static Expr *lower_conversion(Compiler *compiler, const Node *call, Expr **arguments)
{
    return converted_to(compiler, arguments[0], call->type);
}

static Expr *lower_unary(Compiler *compiler, const Node *call, Expr **arguments)
{
    return expr_new(&compiler->coder, EXPR_UNARY, call->builtin->detail, arguments[0], NULL);
}

static Expr *lower_extreme(Compiler *compiler, const Node *call, Expr **arguments)
{
    Expr *before = NULL;
    for (unsigned i = 0; i < 2; i++) {
        convert(&compiler->coder, arguments[i], call->type);
        if (arguments[i]->kind != EXPR_NUMBER)
            hoist(&compiler->coder, arguments[i], &before);
    }
    Expr *second_wins = binary_of(compiler, arguments[1], call->builtin->detail, arguments[0]);
    return after(&compiler->coder, before, choice_of(compiler, second_wins, arguments[1], arguments[0]));
}

static Expr *lower_wrapping(Compiler *compiler, const Node *call, Expr **arguments)
{
    compiler->coder.wraps = call->builtin->detail != OP_SHR;
    Expr *result = binary_of(compiler, arguments[0], call->builtin->detail, arguments[1]);
    compiler->coder.wraps = false;
    return result;
}

static Expr *lower_length(Compiler *compiler, const Node *call, Expr **arguments)
{
    const Node *literal = literal_behind(call->parts.items[0]);
    return literal->kind == NODE_STRING ? integer_at(compiler, (int64_t)literal->bytes.size, call->at)
                                        : length_of(compiler, arguments[0]);
}

static Expr *lower_array(Compiler *compiler, const Node *call, Expr **arguments)
{
    return array_new(compiler, call->type, arguments[1], call->at);
}

static Expr *lower_free(Compiler *compiler, const Node *call, Expr **arguments)
{
    if (call->parts.items[0]->type == STRING_TYPE)
        refuse_node(compiler, call->parts.items[0],
                    "a string lasts as long as the program, and cannot be freed");
    return array_freed(compiler, arguments[0]);
}

enum { PURE_BUILTINS = 13 }; /* they come first */

// clang-format off
static const Builtin builtins[] = {
    {"int",      "n",     INT64_TYPE,   lower_conversion, 0},
    {"float",    "n",     FLOAT64_TYPE, lower_conversion, 0},
    {"abs",      "n",     UNKNOWN_TYPE, lower_unary,      OP_FABS},
    {"sqrt",     "f",     FLOAT64_TYPE, lower_unary,      OP_FSQRT},
    {"min",      "nn",    UNKNOWN_TYPE, lower_extreme,    OP_CMPL},
    {"max",      "nn",    UNKNOWN_TYPE, lower_extreme,    OP_CMPG},
    {"wadd",     "ii",    INT64_TYPE,   lower_wrapping,   OP_ADD},
    {"wsub",     "ii",    INT64_TYPE,   lower_wrapping,   OP_SUB},
    {"wmul",     "ii",    INT64_TYPE,   lower_wrapping,   OP_MUL},
    {"wshl",     "ii",    INT64_TYPE,   lower_wrapping,   OP_SHL},
    {"ushr",     "ii",    INT64_TYPE,   lower_wrapping,   OP_SHR},
    {"rgb",      "iii",   INT64_TYPE,   lower_rgb,        0},
    {"len",      "s",     INT64_TYPE,   lower_length,     0},

    {"array",    "ti",    POINTER_TO,   lower_array,      0},
    {"free",     "s",     VOID_TYPE,    lower_free,       0},
    {"assert",   "c",     VOID_TYPE,    lower_assert,     0},
    {"print",    ".",     VOID_TYPE,    lower_print,      0},
    {"printf",   ".",     VOID_TYPE,    lower_formatted,  API_PRINT_FORMAT},
    {"drawStr",  "iii.",  VOID_TYPE,    lower_formatted,  API_DRAW_FORMAT},
    {"putchar",  "i",     VOID_TYPE,    lower_putchar,    0},
    {"getchar",  "",      INT64_TYPE,   lower_api_call,   API_INKEY + READS_INPUT},
    {"inkey",    "",      INT64_TYPE,   lower_api_call,   API_INKEY},
    {"rand",     "i",     INT64_TYPE,   lower_api_call,   API_RAND},
    {"exit",     "i",     VOID_TYPE,    lower_api_call,   API_EXIT},
    {"sleep",    "i",     VOID_TYPE,    lower_api_call,   API_SLEEP},
    {"openWin",  "ii",    VOID_TYPE,    lower_api_call,   API_OPEN_WIN},
    {"setPix",   "iii",   VOID_TYPE,    lower_api_call,   API_DRAW_POINT},
    {"drawLine", "iiiii", VOID_TYPE,    lower_api_call,   API_DRAW_LINE},
    {"fillRect", "iiiii", VOID_TYPE,    lower_api_call,   API_RECT},
    {"drawRect", "iiiii", VOID_TYPE,    lower_api_call,   API_RECT + DRAWS_OUTLINE},
    {"fillOval", "iiiii", VOID_TYPE,    lower_api_call,   API_OVAL},
    {"drawOval", "iiiii", VOID_TYPE,    lower_api_call,   API_OVAL + DRAWS_OUTLINE},
};
// clang-format on

static const struct {
    char name[10];
    int32_t value;
} constants[] = {{"KEY_LEFT", OSE_KEY_LEFT}, {"KEY_UP", OSE_KEY_UP}, {"KEY_RIGHT", OSE_KEY_RIGHT},
                 {"KEY_DOWN", OSE_KEY_DOWN}, {"KEY_ENTER", '\n'},    {"KEY_ESC", 27}};

const Builtin *builtin_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        if (strcmp(name, builtins[i].name) == 0)
            return &builtins[i];
    }
    return NULL;
}

bool builtin_constant(const char *name, int64_t *value)
{
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        *value = constants[i].value;
        if (strcmp(name, constants[i].name) == 0)
            return true;
    }
    return false;
}

void offer_builtins(Speller *speller, NodeKind kind)
{
    for (size_t i = 0; i < (kind == NODE_CALL ? COUNT_OF(builtins) : COUNT_OF(constants)); i++)
        speller_offer(speller, kind == NODE_CALL ? builtins[i].name : constants[i].name);
    if (kind == NODE_CALL)
        library_offer_names(speller);
}

bool builtin_is_pure(const Builtin *builtin)
{
    return builtin < builtins + PURE_BUILTINS;
}

bool builtin_is_exit(const Builtin *builtin)
{
    return builtin != NULL && builtin->lower == lower_api_call && builtin->detail == API_EXIT;
}

static Type element_asked_for(const Node *call)
{
    const Node *word = call->parts.count > 0 ? call->parts.items[0] : call;
    return word->use == USE_AS_TYPE ? element_named(word->word->text) : VOID_TYPE;
}

Type builtin_result(const Node *call)
{
    if (call->builtin->lower != lower_array)
        return call->builtin->result;
    return POINTER_TO + (element_asked_for(call) != VOID_TYPE ? element_asked_for(call) : INT64_TYPE);
}

void require_arguments(Compiler *compiler, const Node *call, uint32_t wanted, bool takes_more)
{
    if (call->parts.count < wanted || (call->parts.count > wanted && !takes_more))
        report_fatal(compiler->diagnostics, call->at, "'%.60s' takes %s%" PRIu32 " argument%s, not %" PRIu32,
                     call->word->text, takes_more ? "at least " : "", wanted, wanted == 1 ? "" : "s",
                     call->parts.count);
}

static Expr *lower_argument(Compiler *compiler, const Node *call, uint32_t index)
{
    const Node *node = call->parts.items[index];
    switch (call->builtin->parameters[index]) {
    case 'i': return lower_as(compiler, node, INT64_TYPE);
    case 'f': return lower_as(compiler, node, FLOAT64_TYPE);
    case 'n': return lower_number(compiler, node);
    case 'c': return lower_condition(compiler, node);
    case 's': return lower_sequence(compiler, node);
    default:
        if (element_asked_for(call) == VOID_TYPE)
            refuse_node(compiler, node,
                        "expected the elements' type: int, float, i8, u8, i16, u16, i32 or u32");
        return NULL;
    }
}

Expr *lower_builtin(Compiler *compiler, const Node *call)
{
    const char *parameters = call->builtin->parameters;
    uint32_t count = (uint32_t)strcspn(parameters, ".");
    require_arguments(compiler, call, count, parameters[count] == '.');
    Expr **arguments = ARENA_ARRAY(compiler->arena, Expr *, call->parts.count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = lower_argument(compiler, call, i);
    return call->builtin->lower(compiler, call, arguments);
}
