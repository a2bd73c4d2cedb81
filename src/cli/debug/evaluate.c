/* evaluate.c - the values of variables, registers, elements and expressions. Integers are worked out exactly,
 * within 64 bits, and true is -1 as in the languages. */
#include <stdarg.h>

#include "cli/debug/expression.h"
#include "cli/debug/symbols.h"

#define PAIR(first, second) ((first) << 8 | (second))

enum { UNSIGNED_SHIFT = PAIR(PAIR('>', '>'), '>') };

/* Reading */

/* Conditions may be evaluated millions of times, so what they need is written in place and never copied. */
static void set_plain(Value *value)
{
    value->absence = NULL;
    value->is_array = value->is_register = value->is_element = false;
    value->variable = NULL;
}

static bool give_integer(Value *result, int64_t integer)
{
    OseDatum *datum = &result->datum;
    set_plain(result);
    datum->bank = OSE_BANK_INTEGER;
    datum->width = integer == (int32_t)integer ? 32 : 64;
    datum->is_negative = integer < 0;
    datum->as.limbs[0] = (uint64_t)integer;
    datum->as.limbs[1] = datum->as.limbs[2] = datum->as.limbs[3] = integer < 0 ? UINT64_MAX : 0;
    return true;
}

Value integer_value(int64_t integer)
{
    Value value = {0};
    give_integer(&value, integer);
    return value;
}

static Value real_value(double real)
{
    return (Value){.datum = {OSE_BANK_FLOAT, 64, .as.real = real}};
}

static Value pointer_value(OsePointer pointer, int64_t distance)
{
    pointer.index = (int64_t)((uint64_t)pointer.index + (uint64_t)distance);
    return (Value){.datum = {OSE_BANK_POINTER, 64, .as.pointer = pointer}};
}

void read_register(const Timeline *timeline, uint32_t depth, OseBank bank, unsigned number, Value *value)
{
    ose_stepper_register(timeline->stepper, depth, bank, number, &value->datum);
    set_plain(value);
    value->is_register = true;
    value->absence = value->datum.width == 0 ? "no value" : NULL;
}

void read_element(const Timeline *timeline, OsePointer place, Value *value)
{
    ose_stepper_element(timeline->stepper, place, &value->datum);
    set_plain(value);
    value->is_element = true;
    value->place = place;
    if (value->datum.width > 0)
        return;
    OseTarget target = ose_stepper_target(timeline->stepper, place);
    value->absence = target.kind == OSE_TARGET_FREED          ? "freed"
                     : target.kind == OSE_TARGET_UNMADE       ? "not yet allocated"
                     : (uint64_t)place.index >= target.length ? "out of bounds"
                                                              : "unwritten";
}

static void use_register(Evaluation *evaluation, RegisterUse use, Value *value)
{
    Uses *uses = evaluation->uses;
    bool is_new = uses != NULL;
    for (size_t i = 0; is_new && i < uses->registers.count; i++) {
        const RegisterUse *old = &uses->registers.items[i];
        is_new = old->bank != use.bank || old->number != use.number || old->depth != use.depth;
    }
    if (is_new) {
        LIST_ADD(uses->registers, use);
        uses->needs_frame |= use.depth != 0 && use.depth != ANY_DEPTH;
    }
    const Timeline *timeline = evaluation->timeline;
    read_register(timeline, use.depth == ANY_DEPTH ? timeline->now->depth : use.depth, use.bank, use.number,
                  value);
}

static void use_element(Evaluation *evaluation, OsePointer place, Value *value)
{
    if (evaluation->uses != NULL)
        LIST_ADD(evaluation->uses->elements,
                 (OseSpan){ose_stepper_target(evaluation->timeline->stepper, place).shared, 1});
    read_element(evaluation->timeline, place, value);
}

/* By convention a function gives back only the low registers, so the others belong to no frame. */
static RegisterUse named_register(const Evaluation *evaluation, OseBank bank, unsigned number)
{
    bool is_restored = number < (bank == OSE_BANK_INTEGER ? 32U : 16U);
    return (RegisterUse){bank, number, .depth = is_restored ? evaluation->depth : ANY_DEPTH};
}

static void use_home(Evaluation *evaluation, const OseVariable *variable, const OseHome *home, Value *value)
{
    if (home->kind == OSE_HOME_CONSTANT) {
        double real;
        memcpy(&real, &home->array, sizeof real);
        *value = home->bank == OSE_BANK_FLOAT ? real_value(real) : integer_value((int64_t)home->array);
        return;
    }
    if (home->kind == OSE_HOME_BLOCK) {
        use_element(evaluation, (OsePointer){home->array, home->index}, value);
        return;
    }
    OseBank bank = home->kind == OSE_HOME_FRAME ? OSE_BANK_POINTER : home->bank;
    RegisterUse use = {bank, home->number, ANY_DEPTH, false};
    if (variable->is_bound)
        use = named_register(evaluation, bank, home->number);
    else if (variable->is_outermost || variable->enter != OSE_NO_ADDRESS)
        use = (RegisterUse){bank, home->number, variable->is_outermost ? 0 : evaluation->depth, true};
    use_register(evaluation, use, value);
    if (home->kind == OSE_HOME_FRAME)
        use_element(evaluation, (OsePointer){value->datum.as.pointer.handle, home->index}, value);
}

static bool is_assigned(Evaluation *evaluation, const OseVariable *variable)
{
    Value flag;
    if (variable->flag.kind == OSE_HOME_NONE)
        return true;
    use_home(evaluation, variable, &variable->flag, &flag);
    return flag.absence == NULL && (flag.is_register || flag.datum.as.limbs[0] != 0);
}

/* 0 for a pointer that is outside any live array. */
static int64_t elements_from(const Evaluation *evaluation, OsePointer pointer)
{
    int64_t length = ose_stepper_target(evaluation->timeline->stepper, pointer).length;
    return pointer.index < 0 || pointer.index > length ? 0 : length - pointer.index;
}

static int64_t length_of(Evaluation *evaluation, const OseVariable *array, OsePointer start)
{
    Value length;
    if (array->length.kind == OSE_HOME_NONE)
        return elements_from(evaluation, start);
    use_home(evaluation, array, &array->length, &length);
    return (int64_t)length.datum.as.limbs[0];
}

void read_variable(Evaluation *evaluation, const OseVariable *variable, Value *value)
{
    if (variable->home.kind == OSE_HOME_NONE) {
        *value = (Value){.absence = variable->is_static ? "unused" : "unassigned", .variable = variable};
        return;
    }
    if (variable->is_static && variable->is_array)
        *value = pointer_value((OsePointer){variable->home.array, 0}, 0);
    else
        use_home(evaluation, variable, &variable->home, value);
    bool has_value = is_assigned(evaluation, variable) && value->absence == NULL;
    set_plain(value);
    value->variable = variable;
    value->absence = has_value ? NULL : "unassigned";
    value->is_array = has_value && variable->is_array;
    if (value->is_array)
        value->length = length_of(evaluation, variable, value->datum.as.pointer);
}

bool values_equal(const Value *a, const Value *b)
{
    const OseDatum *x = &a->datum, *y = &b->datum;
    if (a->absence != NULL || b->absence != NULL)
        return a->absence != NULL && b->absence != NULL && strcmp(a->absence, b->absence) == 0;
    if (x->bank != y->bank)
        return false;
    if (x->bank == OSE_BANK_POINTER)
        return x->as.pointer.handle == y->as.pointer.handle && x->as.pointer.index == y->as.pointer.index;
    if (x->bank == OSE_BANK_FLOAT)
        return x->as.real == y->as.real || (x->as.real != x->as.real && y->as.real != y->as.real);
    return x->as.limbs[0] == y->as.limbs[0] && x->as.limbs[1] == y->as.limbs[1] &&
           x->as.limbs[2] == y->as.limbs[2] && x->as.limbs[3] == y->as.limbs[3];
}

/* Operands */

__attribute__((format(printf, 2, 3))) static void note_problem(Evaluation *evaluation, const char *format,
                                                               ...)
{
    static char problem[160];
    va_list values;
    va_start(values, format);
    vsnprintf(problem, sizeof problem, format, values);
    evaluation->problem = problem;
    va_end(values);
}

#define FAIL(evaluation, ...) (note_problem(evaluation, __VA_ARGS__), false)

static bool need_value(Evaluation *evaluation, const Value *value)
{
    if (value->absence == NULL)
        return true;
    evaluation->lacks_value = true;
    if (value->variable != NULL)
        return FAIL(evaluation, "'%.60s' is %s.", value->variable->name, value->absence);
    return value->is_element
               ? FAIL(evaluation, "Element %" PRId64 " is %s.", value->place.index, value->absence)
               : FAIL(evaluation, "A register has no value.");
}

static bool need_integer(Evaluation *evaluation, const Value *value, int64_t *integer)
{
    const OseDatum *datum = &value->datum;
    uint64_t sign = datum->is_negative ? UINT64_MAX : 0;
    *integer = (int64_t)datum->as.limbs[0];
    if (datum->bank != OSE_BANK_INTEGER)
        return FAIL(evaluation, "Expected an integer, but found a %s.",
                    datum->bank == OSE_BANK_FLOAT ? "float" : "pointer");
    return ((*integer < 0) == datum->is_negative && datum->as.limbs[1] == sign &&
            datum->as.limbs[2] == sign && datum->as.limbs[3] == sign) ||
           FAIL(evaluation,
                "An integer of over 64 bits can only be printed, watched or tested for equality.");
}

static bool need_real(Evaluation *evaluation, const Value *value, double *real)
{
    int64_t integer = 0;
    bool is_float = value->datum.bank == OSE_BANK_FLOAT;
    if (!is_float && !need_integer(evaluation, value, &integer))
        return false;
    *real = is_float ? value->datum.as.real : (double)integer;
    return true;
}

static bool need_pointer(Evaluation *evaluation, const Value *value)
{
    return value->datum.bank == OSE_BANK_POINTER || FAIL(evaluation, "Expected an array or a pointer.");
}

static bool is_true(const Value *value)
{
    const OseDatum *datum = &value->datum;
    if (datum->bank != OSE_BANK_INTEGER)
        return datum->bank == OSE_BANK_FLOAT ? datum->as.real != 0 : datum->as.pointer.handle != 0;
    return (datum->as.limbs[0] | datum->as.limbs[1] | datum->as.limbs[2] | datum->as.limbs[3]) != 0;
}

/* Operations */

static bool give(Value *result, Value value)
{
    *result = value;
    return true;
}

static bool give_truth(Value *result, bool truth)
{
    return give_integer(result, -(int64_t)truth);
}

/* False if it is no comparison. */
static bool compare(int op, bool is_less, bool is_equal, bool is_greater, Value *result)
{
    switch (op) {
    case '<': return give_truth(result, is_less);
    case '>': return give_truth(result, is_greater);
    case PAIR('<', '='): return give_truth(result, is_less || is_equal);
    case PAIR('>', '='): return give_truth(result, is_greater || is_equal);
    case PAIR('=', '='): return give_truth(result, is_equal);
    case PAIR('!', '='): return give_truth(result, !is_equal);
    default: return false;
    }
}

static bool combine_integers(Evaluation *evaluation, int op, int64_t a, int64_t b, Value *result)
{
    if (compare(op, (a < b), (a == b), (a > b), result))
        return true;
    if ((op == '/' || op == '%') && b == 0)
        return FAIL(evaluation, "Division by zero.");
    if (op > UINT8_MAX && (b < 0 || b > 63))
        return FAIL(evaluation, "The count of a shift must be 0 to 63.");
    int64_t value;
    bool overflows = false;
    switch (op) {
    case '+': overflows = __builtin_add_overflow(a, b, &value); break;
    case '-': overflows = __builtin_sub_overflow(a, b, &value); break;
    case '*': overflows = __builtin_mul_overflow(a, b, &value); break;
    case '/': overflows = b == -1 ? __builtin_sub_overflow(0, a, &value) : (value = a / b, false); break;
    case '%': value = b == -1 ? 0 : a % b; break;
    case '&': value = a & b; break;
    case '|': value = a | b; break;
    case '^': value = a ^ b; break;
    case PAIR('>', '>'): value = a >> b; break;
    case UNSIGNED_SHIFT: value = (int64_t)((uint64_t)a >> b); break;
    default: value = (int64_t)((uint64_t)a << b); overflows = value >> b != a;
    }
    return overflows ? FAIL(evaluation, "The result does not fit in 64 bits.") : give_integer(result, value);
}

static bool combine_reals(Evaluation *evaluation, int op, double a, double b, Value *result)
{
    switch (op) {
    case '+': return give(result, real_value(a + b));
    case '-': return give(result, real_value(a - b));
    case '*': return give(result, real_value(a * b));
    case '/': return give(result, real_value(a / b));
    default:
        return compare(op, (a < b), (a == b), (a > b), result) ||
               FAIL(evaluation, "This operator needs integers.");
    }
}

static bool dereference(Evaluation *evaluation, const Value *array, int64_t index, Value *result)
{
    if (!need_pointer(evaluation, array))
        return false;
    OsePointer place = pointer_value(array->datum.as.pointer, index).datum.as.pointer;
    OseTargetKind kind = ose_stepper_target(evaluation->timeline->stepper, place).kind;
    if (kind >= OSE_TARGET_UNMADE) {
        use_element(evaluation, place, result);
        return true;
    }
    evaluation->lacks_value = true;
    return FAIL(evaluation,
                kind == OSE_TARGET_NULL ? "The pointer is null." : "The pointer is not to an array.");
}

static bool combine_pointer(Evaluation *evaluation, int op, const Value *left, const Value *right,
                            Value *result)
{
    OsePointer a = left->datum.as.pointer, b = right->datum.as.pointer;
    int64_t distance;
    if (right->datum.bank == OSE_BANK_POINTER)
        return a.handle == b.handle && op != '+' && op != '['
                   ? combine_integers(evaluation, op, a.index, b.index, result)
                   : FAIL(evaluation, "Two pointers can be ordered or subtracted, if they are to one array.");
    if (!need_integer(evaluation, right, &distance))
        return false;
    if (op == '[')
        return dereference(evaluation, left, distance, result);
    if (op != '+' && op != '-')
        return FAIL(evaluation, "This operator needs numbers.");
    return give(result, pointer_value(a, op == '+' ? distance : (int64_t)(0 - (uint64_t)distance)));
}

static bool combine(Evaluation *evaluation, int op, const Value *left, const Value *right, Value *result)
{
    OseBank first = left->datum.bank, second = right->datum.bank;
    if (first == OSE_BANK_FLOAT || second == OSE_BANK_FLOAT) {
        double a, b;
        return need_real(evaluation, left, &a) && need_real(evaluation, right, &b) &&
               combine_reals(evaluation, op, a, b, result);
    }
    if (op == PAIR('=', '=') || op == PAIR('!', '=')) /* 0 is null too */
        return compare(op, false,
                       first == second ? values_equal(left, right) : !is_true(left) && !is_true(right), false,
                       result);
    if (first == OSE_BANK_POINTER || op == '[')
        return need_pointer(evaluation, left) && combine_pointer(evaluation, op, left, right, result);
    int64_t a, b;
    if (!need_integer(evaluation, left, &a) || !need_integer(evaluation, right, &b))
        return false;
    bool is_wide = left->datum.width > 32 || right->datum.width > 32;
    if (!combine_integers(evaluation, op, op == UNSIGNED_SHIFT && !is_wide ? (uint32_t)a : a, b, result))
        return false;
    result->datum.width = is_wide ? 64 : result->datum.width;
    return true;
}

/* Nodes */

static bool evaluate(Expression *expression, Evaluation *evaluation, uint8_t index, Value *result);

static bool evaluate_present(Expression *expression, Evaluation *evaluation, uint8_t index, Value *result)
{
    return evaluate(expression, evaluation, index, result) && need_value(evaluation, result);
}

static bool evaluate_name(const Expression *expression, Evaluation *evaluation, Node *node, Value *result)
{
    OseFrame frame = ose_stepper_frame(evaluation->timeline->stepper, evaluation->depth);
    bool has_moved = node->found_in.address != frame.address || node->found_in.enter != frame.enter;
    if (node->variable == NULL || (has_moved && !expression->is_pinned)) {
        node->variable = variable_named(evaluation->timeline->map, frame, node->name, node->length);
        node->found_in = frame;
    }
    if (node->variable == NULL)
        return FAIL(evaluation, "No symbol \"%.*s\" in current context.", (int)node->length, node->name);
    read_variable(evaluation, node->variable, result);
    return true;
}

static bool evaluate_unary(Expression *expression, Evaluation *evaluation, const Node *node, Value *result)
{
    Value operand;
    if (!evaluate(expression, evaluation, node->left, &operand))
        return false;
    if (node->op == '&')
        return operand.is_element ? give(result, pointer_value(operand.place, 0))
                                  : FAIL(evaluation, "Only an element has an address.");
    if (!need_value(evaluation, &operand))
        return false;
    Value constant = integer_value(node->op == '+' ? 1 : -1);
    switch (node->op) {
    case '*': return dereference(evaluation, &operand, 0, result);
    case '!': return give_truth(result, !is_true(&operand));
    default: return combine(evaluation, node->op == '~' ? '^' : '*', &operand, &constant, result);
    }
}

/* ELEMENT@COUNT, as in gdb. */
static bool make_slice(Evaluation *evaluation, const Value *first, const Value *count, Value *result)
{
    if (!first->is_element)
        return FAIL(evaluation, "An element must come before '@', as in a[2]@5.");
    *result = pointer_value(first->place, 0);
    result->is_array = true;
    return need_integer(evaluation, count, &result->length) &&
           ((result->length > 0 && result->length <= INT32_MAX) ||
            FAIL(evaluation, "The count after '@' must be 1 to %d.", INT32_MAX));
}

static bool evaluate_binary(Expression *expression, Evaluation *evaluation, const Node *node, Value *result)
{
    Value left, right;
    bool is_logical = node->op == PAIR('&', '&') || node->op == PAIR('|', '|');
    if (!evaluate(expression, evaluation, node->left, &left) ||
        (node->op != '@' && !need_value(evaluation, &left)))
        return false;
    if (is_logical && is_true(&left) == (node->op == PAIR('|', '|')))
        return give_truth(result, is_true(&left));
    if (!evaluate_present(expression, evaluation, node->right, &right))
        return false;
    if (is_logical)
        return give_truth(result, is_true(&right));
    return node->op == '@' ? make_slice(evaluation, &left, &right, result)
                           : combine(evaluation, node->op, &left, &right, result);
}

static bool evaluate(Expression *expression, Evaluation *evaluation, uint8_t index, Value *result)
{
    Node *node = &expression->nodes.items[index];
    switch (node->kind) {
    case NODE_CONSTANT: return give(result, node->constant);
    case NODE_NAME: return evaluate_name(expression, evaluation, node, result);
    case NODE_REGISTER:
        use_register(evaluation, named_register(evaluation, node->bank, node->number), result);
        return true;
    case NODE_ADDRESS_NOW:
        return give(result, integer_value(
                                ose_stepper_frame(evaluation->timeline->stepper, evaluation->depth).address));
    case NODE_LENGTH:
        return evaluate_present(expression, evaluation, node->left, result) &&
               need_pointer(evaluation, result) &&
               give(result,
                    integer_value(result->is_array ? result->length
                                                   : elements_from(evaluation, result->datum.as.pointer)));
    case NODE_UNARY: return evaluate_unary(expression, evaluation, node, result);
    case NODE_BINARY: return evaluate_binary(expression, evaluation, node, result);
    default:
        return evaluate_present(expression, evaluation, node->test, result) &&
               evaluate(expression, evaluation, is_true(result) ? node->left : node->right, result);
    }
}

bool expression_evaluate(Expression *expression, Evaluation *evaluation, Value *value)
{
    evaluation->lacks_value = false;
    return evaluate(expression, evaluation, (uint8_t)(expression->nodes.count - 1), value);
}

/* What has no value yet does not meet a condition. */
bool expression_holds(Expression *expression, Evaluation *evaluation, bool *holds)
{
    Value value;
    bool is_known = expression_evaluate(expression, evaluation, &value);
    *holds = is_known && value.absence == NULL && is_true(&value);
    return is_known || evaluation->lacks_value;
}
