/* functions.c - code for calls, and for the two ends of a function. */
#include "front/coder.h"

enum { LAST_PASSED = 0x3B };

typedef struct {
    Reg next[CLASS_COUNT];
} Passing;

static Passing passing_start(void)
{
    return (Passing){{[TYPE_INTEGER] = first_passed(TYPE_INTEGER),
                      [TYPE_FLOAT] = first_passed(TYPE_FLOAT),
                      [TYPE_POINTER] = first_passed(TYPE_POINTER)}};
}

static Reg pass_next(Passing *passing, Type type)
{
    return passing->next[class_of(type)]++;
}

static Passing passing_after(const Function *function)
{
    Passing passing = passing_start();
    VEC_EACH (const Parameter, parameter, function->parameters) {
        pass_next(&passing, parameter->variable->type);
        if (parameter->variable->length != NULL)
            pass_next(&passing, INT32_TYPE);
    }
    return passing;
}

void add_parameter(Coder *coder, Function *function, Parameter parameter, bool is_array, Position at)
{
    static const char *const kinds[] = {
        [TYPE_INTEGER] = "integers", [TYPE_FLOAT] = "floats", [TYPE_POINTER] = "pointers"};
    parameter.variable->is_assigned = true;
    if (is_array)
        parameter.variable->length = variable_use_new(coder, variable_new(coder, NULL, INT32_TYPE), at);
    VEC_PUSH(coder->arena, function->parameters, parameter);
    Passing passing = passing_after(function);
    for (unsigned class = 0; class < CLASS_COUNT; ++class) {
        if (passing.next[class] > LAST_PASSED + 1)
            report_fatal(coder->diagnostics, at, "a function takes at most %u %s",
                         LAST_PASSED + 1 - first_passed(class), kinds[class]);
    }
}

bool same_signature(const Function *a, const Function *b)
{
    if (a == NULL || b == NULL)
        return a == b;
    bool same = a->result.type == b->result.type && a->parameters.count == b->parameters.count;
    for (uint32_t i = 0; same && i < a->parameters.count; i++) {
        const Parameter *x = &a->parameters.items[i], *y = &b->parameters.items[i];
        same = x->variable->type == y->variable->type &&
               (x->variable->length == NULL) == (y->variable->length == NULL) &&
               same_signature(x->signature, y->signature);
    }
    return same;
}

Symbol symbol_of_function(const Function *function)
{
    static const uint8_t kinds[] = {
        [TYPE_INTEGER] = PASSED_INTEGERS, [TYPE_FLOAT] = PASSED_FLOATS, [TYPE_POINTER] = PASSED_POINTERS};
    Symbol symbol = {.name = function->result.name};
    Passing passing = passing_after(function);
    for (unsigned class = 0; class < CLASS_COUNT; ++class)
        symbol.takes[kinds[class]] = (uint8_t)(passing.next[class] - first_passed(class));
    if (function->result.type != VOID_TYPE)
        symbol.gives[kinds[class_of(function->result.type)]] = 1;
    return symbol;
}

/* Bodies */

static void receive(Coder *coder, Passing *passing, Type type, Reg reg)
{
    coder->code->locals.items[reg - REGISTER_COUNT].is_parameter = true;
    emit_copy(coder->code, type, reg, pass_next(passing, type));
}

void function_begin(Coder *coder, Function *function)
{
    Emitter *code = coder->code;
    coder->function = function;
    coder->function_exit = label_new(code);
    coder->past_function = label_new(code);
    emit_jump(code, coder->past_function);
    emit_entry(code, function->label, LABEL_GLOBAL);
    coder->outer_arrays = code->arrays;
    code->arrays = function_floor(code);
    emit_using(code, (Instr){.op = OP_ENTER}, (Operands){.fits_frame = true});
    Passing passing = passing_start();
    VEC_EACH (const Parameter, parameter, function->parameters) {
        const Variable *variable = parameter->variable;
        receive(coder, &passing, variable->type, variable->reg);
        if (variable->length != NULL)
            receive(coder, &passing, INT32_TYPE, variable->length->reg);
    }
    if (code->module->describes_variables)
        emit_remark(code, REMARK_BODY, &(uint32_t){class_of(function->result.type)},
                    function->result.type != VOID_TYPE);
}

void generate_return(Coder *coder, const Expr *value)
{
    if (value != NULL) {
        note_variable_value(coder, &coder->function->result, value);
        coder->temporaries.are_locals = true;
        value_into(coder, value, first_passed(class_of(value->type)));
    }
    emit_jump(coder->code, coder->function_exit);
}

void function_end(Coder *coder)
{
    Emitter *code = coder->code;
    const Variable *result = &coder->function->result;
    if (result->type != VOID_TYPE) {
        Reg missing = local_new(code, NULL, INT32_TYPE);
        emit_using(code, (Instr){.op = OP_LIMM, .bit = 0}, (Operands){.d = missing});
        emit_width_check(code, missing, FULL_WIDTH, (Subject){result->name, SUBJECT_RESULT});
    }
    emit_label(code, coder->function_exit, LABEL_LOCAL);
    emit_using(code, (Instr){.op = OP_LEAVE}, (Operands){.fits_frame = true});
    emit_pointer_copy(code, REG_SCRATCH, REG_RETURN);
    code->arrays = coder->outer_arrays;
    emit_label(code, coder->past_function, LABEL_LOCAL);
    coder->function = NULL;
}

/* Calls */

static NOINLINE Reg list_into(Coder *coder, const Expr *list)
{
    Expr *length = constant_new(coder, (int32_t)list->argument_count, list->at);
    Variable *array = variable_new(coder, NULL, list->type);
    generate_array(coder, array, length, list->arguments, list->argument_count);
    return array->reg;
}

/* How many arguments must wait in temporaries, since those after them could spoil the passing registers. */
static uint32_t count_waiting(const Expr *call)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        if (call->arguments[i]->kind == EXPR_LIST)
            count = i + 1;
        else if ((traits_of(call->arguments[i]) & (TRAIT_CALLS | TRAIT_VOLATILE)) != 0)
            count = i;
    }
    return count;
}

/* The first argument that does not wait is loaded before those that do, since it may be a call itself. */
static void pass_arguments(Coder *coder, const Expr *call)
{
    uint32_t waiting = count_waiting(call);
    Reg *held = ARENA_ARRAY(coder->arena, Reg, waiting);
    for (uint32_t i = 0; i < waiting; i++) {
        const Expr *argument = call->arguments[i];
        if (argument->kind == EXPR_LIST)
            held[i] = list_into(coder, argument);
        else if (argument->kind != EXPR_NUMBER)
            held[i] = value_before(coder, argument, TRAIT_EFFECTS);
    }
    Passing passing = passing_start();
    for (uint32_t i = 0; i < call->argument_count; i++) {
        Reg reg = pass_next(&passing, call->arguments[i]->type);
        if (i >= waiting)
            value_into(coder, call->arguments[i], reg);
    }
    passing = passing_start();
    for (uint32_t i = 0; i < waiting; i++) {
        const Expr *argument = call->arguments[i];
        Reg reg = pass_next(&passing, argument->type);
        if (argument->kind == EXPR_NUMBER)
            emit_number(coder, reg, argument);
        else
            emit_copy(coder->code, argument->type, reg, held[i]);
    }
}

Reg call_into(Coder *coder, const Expr *call, Reg destination)
{
    Emitter *code = coder->code;
    const LocalArray *arrays = code->arrays;
    const Function *function = call->function;
    pass_arguments(coder, call);
    emit_place_of(coder, call);
    LabelId back = emit_return_address(code);
    if (function->pointer != NULL)
        emit_pointer_copy(code, REG_SCRATCH, function->pointer->reg);
    else
        emit_jump(code, function->label);
    emit_entry(code, back, LABEL_RETURN);
    emit_array_frees(code, arrays);
    code->arrays = arrays;
    Reg result = first_passed(class_of(call->type));
    return destination == result ? result : copy_into(coder, call->type, result, destination);
}

static Expr *held_argument(Coder *coder, const Expr *argument)
{
    Expr *held = expr_copy(coder, *argument);
    if (argument->kind != EXPR_NUMBER) {
        *held = register_expr(argument->type, value_before(coder, argument, TRAIT_EFFECTS));
        held->at = argument->at;
        held->variable = variable_of(argument); /* for reports */
    }
    return held;
}

Reg custom_into(Coder *coder, const Expr *call, Reg destination)
{
    Expr **held = ARENA_ARRAY(coder->arena, Expr *, call->argument_count);
    for (uint32_t i = 0; i < call->argument_count; i++)
        held[i] = held_argument(coder, call->arguments[i]);
    emit_place_of(coder, call);
    Temporaries outer = coder->temporaries;
    bool follows_lines = coder->follows_lines;
    coder->follows_lines = false;
    const Expr *result = call->custom->generate(coder, call, held);
    coder->temporaries = outer;
    if (result != NULL)
        destination = value_into(coder, result, settle(coder, destination, call));
    coder->follows_lines = follows_lines;
    return destination;
}
