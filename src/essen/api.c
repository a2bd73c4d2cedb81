/* api.c - calls of the guest API, but for output.
 *
 * The API gives -1 and 0 special meanings in places. Essen has none, so its calls check for them first. */
#include "bytecode/api_table.h"
#include "essen/compiler.h"

enum { COLOUR_BITS = 8 };

void emit_api_call(Compiler *compiler, int32_t number, Expr *const *arguments, uint32_t count)
{
    Emitter *code = compiler->code;
    Reg integer = API_FIRST_REGISTER + 1, pointer = API_FIRST_REGISTER + 1;
    for (uint32_t i = 0; i < count; i++) {
        const Expr *argument = arguments[i];
        compiler->coder.temporaries.are_locals = true;
        if (is_pointer(argument->type))
            value_into(&compiler->coder, argument, pointer++);
        else
            value_into(&compiler->coder, converted_to(compiler, argument, INT32_TYPE), integer++);
    }
    emit_constant(code, API_FIRST_REGISTER, number);
    LabelId back = emit_return_address(code);
    emit_pointer_copy(code, REG_SCRATCH, REG_API);
    emit_entry(code, back, LABEL_RETURN);
}

#define CALL_API(compiler, number, ...)                                                                      \
    emit_api_call(compiler, number, (Expr *[]){__VA_ARGS__}, sizeof((Expr *[]){__VA_ARGS__}) / sizeof(Expr *))

static Expr *small(Compiler *compiler, int32_t value)
{
    return constant_new(&compiler->coder, value, compiler->code->at);
}

/* The call never returns. The jump after it says so, which keeps it out of any loop around it. */
static void emit_demand(Compiler *compiler, const Expr *condition, const char *message)
{
    if (is_constant(condition, true))
        return;
    Emitter *code = compiler->code;
    LabelId holds = label_new(code), fails = label_new(code);
    OseBytes text = {(const uint8_t *)message, strlen(message)};
    generate_branch(&compiler->coder, condition, true, holds);
    emit_label(code, fails, LABEL_LOCAL);
    CALL_API(compiler, API_FAIL, small(compiler, (int32_t)text.size), bytes_at(compiler, text, code->at));
    emit_jump(code, fails);
    emit_label(code, holds, LABEL_LOCAL);
}

Expr *drawing_mode(Compiler *compiler, int32_t options)
{
    return small(compiler, API_MODE_SET_RGB | options);
}

static Expr *bits_of_all(Compiler *compiler, Expr **values, uint32_t count)
{
    Expr *bits = values[0];
    for (uint32_t i = 1; i < count; i++)
        bits = binary_of(compiler, bits, OP_OR, values[i]);
    return bits;
}

static Expr *both_positive(Compiler *compiler, Expr **sizes)
{
    return expr_new(&compiler->coder, EXPR_LOGICAL, OP_AND, with_constant(compiler, sizes[0], OP_CMPG, 0),
                    with_constant(compiler, sizes[1], OP_CMPG, 0));
}

static void draw_box(Compiler *compiler, int detail, Expr **held)
{
    LabelId end = label_new(compiler->code);
    generate_branch(&compiler->coder, both_positive(compiler, held + 2), false, end);
    CALL_API(compiler, detail & ~DRAWS_OUTLINE,
             drawing_mode(compiler, detail & DRAWS_OUTLINE ? API_MODE_OUTLINE : 0), held[4], held[2], held[3],
             held[0], held[1]);
    emit_label(compiler->code, end, LABEL_LOCAL);
}

static void emit_checked_call(Compiler *compiler, int detail, Expr **held)
{
    Expr *mode = drawing_mode(compiler, 0), *zero = small(compiler, 0);
    switch (detail) {
    case API_INKEY: CALL_API(compiler, API_INKEY, zero); break;
    case API_INKEY + READS_INPUT: CALL_API(compiler, API_INKEY, small(compiler, INKEY_STANDARD_INPUT)); break;
    case API_EXIT: CALL_API(compiler, API_EXIT, held[0]); break;
    case API_DRAW_POINT: CALL_API(compiler, API_DRAW_POINT, mode, held[2], held[0], held[1]); break;
    case API_RAND:
        emit_demand(compiler,
                    expr_new(&compiler->coder, EXPR_LOGICAL, OP_AND,
                             with_constant(compiler, held[0], OP_CMPG, 0),
                             with_constant(compiler, held[0], OP_CMPLE, INT32_MAX)),
                    "rand(n) needs n from 1 to 2147483647");
        CALL_API(compiler, API_RAND, with_constant(compiler, held[0], OP_SUB, 1));
        break;
    case API_SLEEP:
        emit_demand(compiler, with_constant(compiler, held[0], OP_CMPGE, 0), "the time to sleep is negative");
        CALL_API(compiler, API_SLEEP, zero, held[0]);
        break;
    case API_OPEN_WIN:
        emit_demand(compiler, both_positive(compiler, held), "each side of a window is from 1 to 4096");
        CALL_API(compiler, API_OPEN_WIN, mode, zero, held[0], held[1]);
        break;
    case API_DRAW_LINE:
        emit_demand(compiler, with_constant(compiler, bits_of_all(compiler, held, 4), OP_CMPGE, 0),
                    "an end of the line is outside the window");
        CALL_API(compiler, API_DRAW_LINE, mode, held[4], held[0], held[1], held[2], held[3]);
        break;
    default: draw_box(compiler, detail, held);
    }
}

static Expr *generate_api_call(Coder *coder, const Expr *call, Expr **held)
{
    const Builtin *builtin = call->custom->context;
    emit_checked_call((Compiler *)coder, builtin->detail, held);
    return call->type == VOID_TYPE ? NULL : expr_copy(coder, register_expr(INT32_TYPE, API_FIRST_REGISTER));
}

Expr *lower_api_call(Compiler *compiler, const Node *call, Expr **arguments)
{
    CustomCode *calling = ARENA_NEW(compiler->arena, CustomCode);
    *calling = (CustomCode){generate_api_call, true, call->builtin};
    return custom_new(compiler, calling, call->type == VOID_TYPE ? VOID_TYPE : INT32_TYPE, call->at,
                      arguments, call->parts.count);
}

static Expr *generate_assert(Coder *coder, const Expr *call, Expr **held)
{
    (void)held;
    emit_demand((Compiler *)coder, call->custom->context, "the assertion is false");
    return NULL;
}

/* The condition is no argument, so that it is branched on and not held. */
Expr *lower_assert(Compiler *compiler, const Node *call, Expr **arguments)
{
    CustomCode *asserting = ARENA_NEW(compiler->arena, CustomCode);
    *asserting = (CustomCode){generate_assert, true, arguments[0]};
    return custom_new(compiler, asserting, VOID_TYPE, call->at, NULL, 0);
}

static Expr *are_bytes(Compiler *compiler, Expr **parts)
{
    return with_constant(
        compiler, with_constant(compiler, bits_of_all(compiler, parts, 3), OP_SAR, COLOUR_BITS), OP_CMPE, 0);
}

static Expr *colour_of(Compiler *compiler, Expr **parts)
{
    Expr *colour = parts[0];
    compiler->coder.wraps = true; /* they are known to be bytes */
    for (unsigned i = 1; i < 3; i++)
        colour = binary_of(compiler, with_constant(compiler, colour, OP_SHL, COLOUR_BITS), OP_OR, parts[i]);
    compiler->coder.wraps = false;
    return colour;
}

static Expr *generate_rgb(Coder *coder, const Expr *call, Expr **held)
{
    (void)call;
    emit_demand((Compiler *)coder, are_bytes((Compiler *)coder, held), "each part of rgb is from 0 to 255");
    return colour_of((Compiler *)coder, held);
}

/* It calls the API only to trap, so it spoils no register that matters. */
Expr *lower_rgb(Compiler *compiler, const Node *call, Expr **arguments)
{
    static const CustomCode mixing = {.generate = generate_rgb};
    if (is_constant(are_bytes(compiler, arguments), true))
        return colour_of(compiler, arguments);
    return custom_new(compiler, &mixing, INT64_TYPE, call->at, arguments, 3);
}
