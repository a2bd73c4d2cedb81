/* arrays.c - make, measure and free arrays, and compare strings. Each is one pointer, to its element 0. */
#include "essen/compiler.h"

static ElementType elements_of(Type array)
{
    return element_of(array - POINTER_TO);
}

static Expr *generate_length(Coder *coder, const Expr *call, Expr **held)
{
    Compiler *compiler = (Compiler *)coder;
    Expr *length = temporary_at(compiler, INT32_TYPE, call->at);
    emit_using(coder->code, (Instr){.op = OP_PLEN, .type = elements_of(held[0]->type), .bit = FULL_WIDTH},
               (Operands){.a = held[0]->reg, .d = length->reg, .subject = subject_of(held[0])});
    return length;
}

Expr *length_of(Compiler *compiler, Expr *array)
{
    static const CustomCode measuring = {.generate = generate_length};
    return custom_new(compiler, &measuring, INT32_TYPE, array->at, &array, 1);
}

static Expr *generate_zeros(Coder *coder, const Expr *call, Expr **held)
{
    Compiler *compiler = (Compiler *)coder;
    Expr *array = temporary_at(compiler, call->type, call->at);
    Reg length = value_into(coder, held[0], NO_REGISTER);
    emit_constant(coder->code, REG_SCRATCH, elements_of(call->type));
    coder->code->prefixes = PREFIX_LENIENT | PREFIX_FORGET;
    emit_allocation(coder->code, OP_MALLOC, array->reg, REG_SCRATCH, length);
    return array;
}

Expr *array_new(Compiler *compiler, Type type, Expr *length, Position at)
{
    static const CustomCode making = {.generate = generate_zeros};
    length = converted_to(compiler, length, INT32_TYPE);
    return custom_new(compiler, &making, type, at, &length, 1);
}

static Expr *generate_free(Coder *coder, const Expr *call, Expr **held)
{
    generate_effect(coder, expr_new(coder, EXPR_FREE, OP_NOP, held[0], generate_length(coder, call, held)));
    return NULL;
}

Expr *array_freed(Compiler *compiler, Expr *array)
{
    static const CustomCode freeing = {.generate = generate_free};
    return custom_new(compiler, &freeing, VOID_TYPE, array->at, &array, 1);
}

static Expr *generate_literal(Coder *coder, const Expr *call, Expr **held)
{
    Compiler *compiler = (Compiler *)coder;
    Expr *length = constant_new(coder, (int32_t)call->argument_count, call->at);
    Expr *array = generate_zeros(coder, call, &length);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        Expr *place = element_of_array(compiler, array, constant_new(coder, (int32_t)i, call->at));
        generate_effect(coder, assignment_of(compiler, place, held[i]));
    }
    return array;
}

Expr *lower_array_literal(Compiler *compiler, const Node *node)
{
    static const CustomCode listing = {.generate = generate_literal};
    Expr **items = ARENA_ARRAY(compiler->arena, Expr *, node->parts.count);
    for (uint32_t i = 0; i < node->parts.count; i++)
        items[i] = lower_number(compiler, node->parts.items[i]);
    return custom_new(compiler, &listing, node->type, node->at, items, node->parts.count);
}

/* It counts down from the end, and gives the bytes that are left when two differ. */
static Expr *generate_difference(Coder *coder, const Expr *call, Expr **held)
{
    Compiler *compiler = (Compiler *)coder;
    LabelId top = label_new(coder->code), end = label_new(coder->code);
    Expr *left = temporary_at(compiler, INT64_TYPE, call->at);
    generate_effect(coder, assignment_of(compiler, left,
                                         with_constant(compiler, length_of(compiler, held[0]), OP_ADD, 1)));
    generate_branch(coder,
                    binary_of(compiler, length_of(compiler, held[0]), OP_CMPE, length_of(compiler, held[1])),
                    false, end);
    emit_label(coder->code, top, LABEL_LOCAL);
    Expr *last = with_constant(compiler, left, OP_SUB, 1);
    generate_effect(coder, assignment_of(compiler, left, last));
    generate_branch(coder, with_constant(compiler, left, OP_CMPE, 0), true, end);
    generate_branch(coder,
                    binary_of(compiler, element_of_array(compiler, held[0], last), OP_CMPE,
                              element_of_array(compiler, held[1], last)),
                    true, top);
    emit_label(coder->code, end, LABEL_LOCAL);
    return left;
}

Expr *strings_differ(Compiler *compiler, Expr *left, Expr *right)
{
    static const CustomCode comparing = {.generate = generate_difference};
    return custom_new(compiler, &comparing, INT64_TYPE, left->at, (Expr *[]){left, right}, 2);
}
