/* elements.c - code that makes, fills, reads and frees arrays. */
#include "front/coder.h"

static Type element_type(const Expr *pointer)
{
    return pointer->type - POINTER_TO;
}

Subject subject_of(const Expr *pointer)
{
    while (pointer->kind == EXPR_BINARY && is_pointer(pointer->left->type))
        pointer = pointer->left;
    const Variable *variable = variable_of(pointer);
    return (Subject){variable != NULL ? variable->name : NULL, SUBJECT_ARRAY};
}

static Reg index_before(Coder *coder, const Expr *index, unsigned later_traits)
{
    return index->kind == EXPR_NUMBER ? REG_SCRATCH : value_before(coder, index, later_traits);
}

/* `data` is the register that is loaded or stored. */
static NOINLINE void emit_access(Coder *coder, const Expr *element, Reg pointer, Reg index, Reg data,
                                 bool stores)
{
    const Expr *distance = element->right;
    Type type = element_type(element->left);
    Subject subject = subject_of(element->left);
    emit_place_of(coder, element);
    if (!is_int32_constant(distance) || distance->value != 0) {
        if (distance->kind == EXPR_NUMBER)
            emit_number(coder, REG_SCRATCH, distance);
        emit_using(
            coder->code,
            (Instr){.op = OP_PADD, .type = element_of(type), .bit = (uint16_t)width_of(distance->type)},
            (Operands){.a = pointer, .b = index, .d = REG_SCRATCH, .subject = subject});
        pointer = REG_SCRATCH;
    }
    emit_transfer(coder->code, stores, type, element->type, pointer, data, subject);
}

Reg element_into(Coder *coder, const Expr *element, Reg destination)
{
    Reg pointer = value_before(coder, element->left, traits_of(element->right));
    Reg index = index_before(coder, element->right, 0);
    destination = settle(coder, destination, element);
    emit_access(coder, element, pointer, index, destination, false);
    return destination;
}

Reg store_element(Coder *coder, const Expr *element, const Expr *value)
{
    Reg pointer = value_before(coder, element->left, traits_of(element->right) | traits_of(value));
    Reg index = index_before(coder, element->right, traits_of(value));
    Reg source = value_into(coder, value, NO_REGISTER);
    emit_access(coder, element, pointer, index, source, true);
    return source;
}

Reg allocation_into(Coder *coder, const Expr *expr, Reg destination)
{
    Reg length = value_into(coder, expr->left, NO_REGISTER);
    destination = settle(coder, destination, expr);
    emit_typed_allocation(coder->code, OP_MALLOC, destination, expr->op, length);
    return destination;
}

void free_array(Coder *coder, const Expr *expr)
{
    Reg pointer = value_before(coder, expr->left, traits_of(expr->right));
    if (expr->right == NULL) {
        emit_using(coder->code, (Instr){.op = OP_MFREE, .prefixes = PREFIX_LENIENT},
                   (Operands){.a = REG_SCRATCH, .b = REG_SCRATCH, .d = pointer});
        return;
    }
    Reg length = value_into(coder, expr->right, NO_REGISTER);
    emit_typed_allocation(coder->code, OP_MFREE, pointer, element_of(element_type(expr->left)), length);
}

/* Arrays that are declared */

static void fill_with_zeros(Coder *coder, Variable *array, uint32_t first, const Expr *length)
{
    Position at = coder->code->at;
    Expr *base = variable_use_new(coder, array, at);
    Expr *index = variable_use_new(coder, variable_new(coder, NULL, INT32_TYPE), at);
    Expr *zero = constant_new(coder, 0, at);
    if (is_pointer(element_type(base)))
        zero->type = ANY_POINTER_TYPE;
    Expr *more = expr_new(coder, EXPR_BINARY, OP_CMPL, index, expr_copy(coder, *length));
    Expr *element = expr_new(coder, EXPR_ELEMENT, OP_NOP, base, index);

    LabelId top = label_new(coder->code), end = label_new(coder->code);
    emit_constant(coder->code, index->reg, (int32_t)first);
    generate_branch(coder, more, false, end);
    emit_label(coder->code, top, LABEL_LOCAL);
    generate_effect(coder, expr_new(coder, EXPR_ASSIGN, OP_NOP, element, zero));
    generate_effect(coder, expr_new(coder, EXPR_PREFIX, OP_ADD, index, NULL));
    generate_branch(coder, more, true, top);
    emit_label(coder->code, end, LABEL_LOCAL);
}

/* One cursor and one register for the values: the engines make a block copy of a run of constants. */
static NOINLINE void store_items(Coder *coder, const Variable *array, Expr **items, uint32_t count)
{
    Type element = array->type - POINTER_TO;
    Reg cursor = copy_into(coder, array->type, array->reg, local_new(coder->code, NULL, array->type));
    Reg value = local_new(coder->code, NULL, value_type(element));
    for (uint32_t i = 0; i < count; i++) {
        value_into(coder, items[i], value);
        emit_store(coder->code, element, cursor, value, (Subject){array->name, SUBJECT_ARRAY});
        emit_pointer_step(coder->code, cursor, element_of(element));
    }
}

void generate_array(Coder *coder, Variable *array, const Expr *length, Expr **items, uint32_t count)
{
    coder->temporaries.are_locals = true;
    bool is_fixed = length->kind == EXPR_NUMBER;
    emit_array(coder->code, array->reg, element_of(array->type - POINTER_TO),
               is_fixed ? NO_REGISTER : length->reg, is_fixed ? length->value : 0);
    if (count > 0)
        store_items(coder, array, items, count);
    if (items != NULL && (!is_fixed || (uint32_t)length->value > count))
        fill_with_zeros(coder, array, count, length);
}

static void store_constant(Coder *coder, void *cells, Type element, uint32_t index, const Expr *item)
{
    if (item->kind != EXPR_NUMBER) {
        report_error(coder->diagnostics, item->at, "a static variable must start as a constant");
    } else if (element == FLOAT32_TYPE) {
        ((float *)cells)[index] = (float)item->real;
    } else if (element == FLOAT64_TYPE) {
        ((double *)cells)[index] = item->real;
    } else if (is_integer(element)) {
        Exact value = exact_value(item);
        if (!exact_fits(&value, width_of(element), type_table[element_of(element)].is_signed))
            report_error(coder->diagnostics, item->at, "this constant does not fit in %s",
                         type_name(element).text);
        cell_store_exact(cells, element_of(element), index, &value);
    }
}

void generate_static(Coder *coder, Variable *variable, Type element, uint32_t length, Expr **items,
                     uint32_t count)
{
    void *cells;
    if (!take_static_room(coder->code, element_of(element), length))
        length = 0;
    variable->is_static = true;
    variable->label = static_data_new(coder->code, element_of(element), length, &cells);
    for (uint32_t i = 0; i < count && i < length; i++)
        store_constant(coder, cells, element, i, items[i]);
}
