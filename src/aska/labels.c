/* labels.c - labels by number, by name and on the label stacks; and the macros for jumps and functions. */
#include <inttypes.h>

#include "aska/generator.h"

enum { FIRST_SLOT_COUNT = 32, MAX_LABELS_IN_GROUP = 256, MAX_RESERVED_LABELS = 1 << 29 };

/* Numbers */

static NumberedLabel *find_slot(const Labels *labels, uint32_t number)
{
    uint32_t index = (uint32_t)((uint64_t)(number * 2654435761U) * labels->slot_count >> 32);
    while (labels->slots[index].label != 0 && labels->slots[index].number != number)
        index = (index + 1) & (labels->slot_count - 1);
    return &labels->slots[index];
}

static NumberedLabel *slot_for(Generator *g, uint32_t number)
{
    Labels *labels = &g->labels;
    if (labels->used_slots * 2 >= labels->slot_count) {
        const NumberedLabel *old = labels->slots;
        uint32_t old_count = labels->slot_count;
        labels->slot_count = old_count == 0 ? FIRST_SLOT_COUNT : old_count * 2;
        labels->slots = ARENA_ARRAY(g->arena, NumberedLabel, labels->slot_count);
        for (uint32_t i = 0; i < old_count; i++) {
            if (old[i].label != 0)
                *find_slot(labels, old[i].number) = old[i];
        }
    }
    NumberedLabel *slot = find_slot(labels, number);
    labels->used_slots += slot->label == 0;
    slot->number = number;
    return slot;
}

LabelId numbered_label(Generator *g, uint32_t number)
{
    NumberedLabel *slot = slot_for(g, number);
    if (slot->label == 0) {
        slot->label = label_new(g->code) + 1;
        VEC_LAST(g->code->labels).number = number;
    }
    return slot->label - 1;
}

/* A label of the compiler's own gets into the table only when the program asks for its number. */
static int32_t number_of_label(Generator *g, LabelId label)
{
    uint32_t number = g->code->labels.items[label].number;
    slot_for(g, number)->label = label + 1;
    return (int32_t)number;
}

static uint32_t count_to_reserve(Generator *g, const Expr *call)
{
    int32_t room = MAX_RESERVED_LABELS - (int32_t)(g->labels.local_first + g->labels.local_count);
    return (uint32_t)constant_between(g, call->arguments[0], 0, room, "the number of labels");
}

void reserve_global_labels(Generator *g, const Program *program)
{
    uint32_t most = 0;
    VEC_EACH (Expr *, call, program->label_reservations) {
        uint32_t count = (*call)->argument_count == 1 ? count_to_reserve(g, *call) : 0;
        most = count > most ? count : most;
    }
    g->labels.local_first = most;
}

static void reserve_local_labels(Generator *g, const Expr *call, uint32_t variant)
{
    (void)variant;
    uint32_t count = count_to_reserve(g, call);
    g->labels.local_first += g->labels.local_count;
    g->labels.local_count = count;
}

static int32_t local_number(Generator *g, Expr *argument)
{
    int32_t index = constant_of(g, argument);
    if ((uint32_t)index >= g->labels.local_count)
        report_error(g->diagnostics, argument->at,
                     "LOCAL(%" PRId32 ") is outside the latest LOCALLABELS, which reserves %" PRIu32, index,
                     g->labels.local_count);
    return (int32_t)(g->labels.local_first + (uint32_t)index);
}

/* Names */

static const char *without_prefix(const char *name)
{
    return strncmp(name, "L_", 2) == 0 && name[2] != '\0' ? name + 2 : name;
}

/* `x` and `L_x` are one label, since `goto x` means the label `L_x`. */
Name *label_name(Generator *g, Name *name)
{
    return name_of(g->names, without_prefix(name->text));
}

LabelId named_label(Generator *g, Name *name)
{
    name = label_name(g, name);
    if (name->label == 0) {
        name->label = label_new(g->code) + 1;
        VEC_LAST(g->code->labels).name = name->text;
    }
    return name->label - 1;
}

static const Builtin *value_builtin(Generator *g, const Expr *expr)
{
    const Builtin *builtin = find_builtin(g, expr->name);
    if (builtin == NULL || builtin->role != BUILTIN_VALUE)
        return NULL;
    return (expr->kind == EXPR_CALL) == (builtin->least_arguments > 0) ? builtin : NULL;
}

/* A numbered label is known in reports by the macro that gave its number. */
LabelId label_of(Generator *g, Expr *expr)
{
    if (expr->kind == EXPR_NAME && label_name(g, expr->name)->function != NULL)
        expose_function(g, label_name(g, expr->name)->function);
    if (expr->kind == EXPR_NAME && expr->name->word == WORD_PLAIN && value_builtin(g, expr) == NULL)
        return named_label(g, expr->name);
    const Expansion *macro = source_expansion(&g->diagnostics->sources, expr->at);
    LabelId label = numbered_label(g, (uint32_t)constant_of(g, expr));
    EmitterLabel *details = &g->code->labels.items[label];
    if (details->name == NULL && macro != NULL && !macro->macro->has_parameters)
        details->name = without_prefix(macro->macro->name);
    return label;
}

/* Stacks */

LabelId push_labels(Generator *g, unsigned stack, uint32_t count, Position at)
{
    LabelId first = g->code->labels.count;
    VEC_PUSH(g->arena, g->labels.stacks[stack], (LabelGroup){first, count, at, false});
    while (count-- > 0)
        label_new(g->code);
    return first;
}

static const char *opener_of(unsigned stack)
{
    if (stack == LOOP_STACK)
        return "loop";
    return stack == IF_STACK ? "IF()" : "lbstk2()";
}

static void report_outside(Generator *g, unsigned stack, Position at)
{
    report_error(g->diagnostics, at, "this is not inside any %s", opener_of(stack));
}

static bool check_inside(Generator *g, unsigned stack, Position at)
{
    if (g->labels.stacks[stack].count == 0)
        report_outside(g, stack, at);
    return g->labels.stacks[stack].count > 0;
}

void pop_labels(Generator *g, unsigned stack, Position at)
{
    if (check_inside(g, stack, at))
        g->labels.stacks[stack].count--;
}

static LabelId label_in(Generator *g, const LabelGroup *group, uint32_t index, Position at)
{
    if (index < group->count)
        return group->first + index;
    report_error(g->diagnostics, at, "the innermost group has no label %" PRIu32, index);
    return group->first;
}

static LabelId stacked_label(Generator *g, unsigned stack, uint32_t index, Position at)
{
    return check_inside(g, stack, at) ? label_in(g, &VEC_LAST(g->labels.stacks[stack]), index, at)
                                      : label_new(g->code);
}

enum { SWITCH_END = 1, SWITCH_LABEL_COUNT }; /* of the macro SWITCH(), not of the statement */

LabelId loop_label(Generator *g, unsigned index, Position at)
{
    for (uint32_t depth = g->labels.stacks[LOOP_STACK].count; depth-- > 0;) {
        const LabelGroup *group = &g->labels.stacks[LOOP_STACK].items[depth];
        if (index == LOOP_BREAK)
            return label_in(g, group, group->count == SWITCH_LABEL_COUNT ? SWITCH_END : LOOP_BREAK, at);
        if (!group->is_switch)
            return label_in(g, group, index, at);
    }
    report_outside(g, LOOP_STACK, at);
    return label_new(g->code);
}

void check_label_stacks(Generator *g)
{
    for (unsigned stack = 0; stack < LABEL_STACK_COUNT; stack++) {
        g->diagnostics->muted = false;
        if (g->labels.stacks[stack].count > 0)
            report_error(g->diagnostics, VEC_LAST(g->labels.stacks[stack]).at, "this %s is never ended",
                         opener_of(stack));
    }
}

/* A variant for the stack macros: the stack, then what to do there, in this order. */
#define ON_STACK(stack) (stack)
#define PUSH(count) ((count) << 4)
#define PLACE(index) (((index) + 1) << 8)
#define POP (1 << 12)

static unsigned variant_field(uint32_t variant, unsigned position)
{
    return variant >> 4 * position & 0xF;
}

static void work_stack(Generator *g, const Expr *call, uint32_t variant)
{
    unsigned stack = variant_field(variant, 0);
    if (variant_field(variant, 1) != 0)
        push_labels(g, stack, variant_field(variant, 1), call->at);
    if (variant_field(variant, 2) != 0)
        emit_label(g->code, stacked_label(g, stack, variant_field(variant, 2) - 1, call->at), LABEL_LOCAL);
    if ((variant & POP) != 0)
        pop_labels(g, stack, call->at);
}

static unsigned stack_of(Generator *g, Expr *argument)
{
    return (unsigned)constant_between(g, argument, 0, LABEL_STACK_COUNT - 1, "the label stack");
}

static void work_chosen_stack(Generator *g, const Expr *call, uint32_t variant)
{
    unsigned stack = stack_of(g, call->arguments[0]);
    if (variant == POP) {
        pop_labels(g, stack, call->at);
        return;
    }
    int32_t count = constant_between(g, call->arguments[1], 1, MAX_LABELS_IN_GROUP, "the number of labels");
    push_labels(g, stack, (uint32_t)count, call->at);
}

bool label_constant(Generator *g, Expr *expr, int32_t *number)
{
    const Builtin *builtin = value_builtin(g, expr);
    if (builtin == NULL)
        return false;
    *number = 0;
    if (expr->kind == EXPR_NAME) {
        unsigned stack = variant_field(builtin->variant, 0);
        unsigned index = variant_field(builtin->variant, 2) - 1;
        *number = number_of_label(g, stack == LOOP_STACK ? loop_label(g, index, expr->at)
                                                         : stacked_label(g, stack, index, expr->at));
    } else if (check_argument_count(g, expr, builtin) && expr->argument_count == 1) {
        *number = local_number(g, expr->arguments[0]);
    } else if (expr->argument_count == 2) {
        unsigned stack = stack_of(g, expr->arguments[0]);
        *number = number_of_label(
            g, stacked_label(g, stack, (uint32_t)constant_of(g, expr->arguments[1]), expr->at));
    }
    return true;
}

/* Jumps, calls and functions */

static void place_return_point(Generator *g, LabelId label)
{
    const Module *module = g->code->module;
    const Instr *last = module->code.count > 0 ? &VEC_LAST(module->code) : NULL;
    bool follows_api_call = last != NULL && last->op == OP_PCP && instr_is_jump(last) && last->a == REG_API;
    emit_entry(g->code, label, LABEL_RETURN);
    if (follows_api_call)
        release_inline_arrays(g);
}

static void place(Generator *g, const Expr *call, uint32_t kind)
{
    LabelId label = label_of(g, call->arguments[0]);
    if (kind == LABEL_LOCAL)
        emit_label(g->code, label, LABEL_LOCAL);
    else if (kind == LABEL_GLOBAL)
        emit_entry(g->code, label, LABEL_GLOBAL);
    else
        place_return_point(g, label);
}

void generate_label_call(Generator *g, LabelId label)
{
    LabelId back = emit_return_address(g->code);
    emit_jump(g->code, label);
    place_return_point(g, back);
}

void generate_pointer_call(Generator *g, Reg pointer)
{
    LabelId back = emit_return_address(g->code);
    emit_pointer_copy(g->code, REG_SCRATCH, pointer);
    place_return_point(g, back);
}

typedef enum { JUMP, CALL, POINTER_JUMP, POINTER_CALL, RETURN } Transfer;

static void transfer(Generator *g, const Expr *call, uint32_t kind)
{
    if (kind == RETURN) {
        emit_array_frees(g->code, g->lasting_arrays);
        emit_pointer_copy(g->code, REG_SCRATCH, REG_RETURN);
    } else if (kind == POINTER_JUMP) {
        emit_pointer_copy(g->code, REG_SCRATCH, register_of(g, call->arguments[0], CLASS_POINTER));
    } else if (kind == POINTER_CALL) {
        generate_pointer_call(g, register_of(g, call->arguments[0], CLASS_POINTER));
    } else if (kind == JUMP) {
        emit_jump(g->code, label_of(g, call->arguments[0]));
    } else {
        generate_label_call(g, label_of(g, call->arguments[0]));
    }
}

/* ENTER or LEAVE, with the operands given or else those of the standard frame. */
static void emit_frame(Generator *g, Op op, Expr **operands, uint32_t count)
{
    if (count > 0)
        generate_instruction(g, op, operands);
    else
        emit(g->code,
             (Instr){.op = op, .a = 32, .b = 16, .d = 16, .bit = FULL_WIDTH, .bit2 = FULL_FLOAT_WIDTH});
}

static void begin_function(Generator *g, const Expr *call, uint32_t op)
{
    place(g, call, LABEL_GLOBAL);
    emit_frame(g, op, call->arguments + 1, call->argument_count - 1);
    g->frame = VEC_LAST(g->code->module->code);
    g->frame_depth = g->depth;
    g->lasting_arrays = g->code->arrays;
}

void leave_frame(Generator *g)
{
    Instr leave = g->frame;
    leave.op = OP_LEAVE;
    emit_array_frees(g->code, g->lasting_arrays);
    emit(g->code, leave);
    emit_pointer_copy(g->code, REG_SCRATCH, REG_RETURN);
}

/* One in an inner block is an early return, and the function goes on after it. */
static void end_function(Generator *g, const Expr *call, uint32_t op)
{
    emit_array_frees(g->code, g->lasting_arrays);
    emit_frame(g, op, call->arguments, call->argument_count);
    emit_pointer_copy(g->code, REG_SCRATCH, REG_RETURN);
    if (g->frame.op == OP_ENTER && g->depth <= g->frame_depth) {
        g->frame = (Instr){0};
        g->code->arrays = g->lasting_arrays;
    }
}

// clang-format off
const Builtin label_builtins[] = {
    {"JMP",          1, 1, BUILTIN_PLAIN, JUMP,         transfer},
    {"CALL",         1, 1, BUILTIN_PLAIN, CALL,         transfer},
    {"CALLR",        1, 1, BUILTIN_PLAIN, CALL,         transfer},
    {"PJMP",         1, 1, BUILTIN_PLAIN, POINTER_JUMP, transfer},
    {"PCALL",        1, 1, BUILTIN_PLAIN, POINTER_CALL, transfer},
    {"RET",          0, 0, BUILTIN_PLAIN, RETURN,       transfer},
    {"beginFunc",    1, 1, BUILTIN_PLAIN, OP_ENTER,     begin_function},
    {"beginFunc0",   7, 7, BUILTIN_PLAIN, OP_ENTER,     begin_function},
    {"endFunc",      0, 0, BUILTIN_PLAIN, OP_LEAVE,     end_function},
    {"endFunc0",     6, 6, BUILTIN_PLAIN, OP_LEAVE,     end_function},
    {"LB0",          1, 1, BUILTIN_PLAIN, LABEL_LOCAL,  place},
    {"GLB",          1, 1, BUILTIN_PLAIN, LABEL_GLOBAL, place},
    {"ELB",          1, 1, BUILTIN_PLAIN, LABEL_RETURN, place},

    {"GLOBALLABELS", 1, 1, BUILTIN_MODIFIER, 0,   generate_nothing},
    {"lbstk0",       1, 1, BUILTIN_MODIFIER, 0,   generate_nothing},
    {"LOCALLABELS",  1, 1, BUILTIN_MODIFIER, 0,   reserve_local_labels},
    {"lbstk4",       1, 1, BUILTIN_MODIFIER, 0,   reserve_local_labels},
    {"lbstk2",       2, 2, BUILTIN_MODIFIER, 0,   work_chosen_stack},
    {"lbstk3",       1, 1, BUILTIN_MODIFIER, POP, work_chosen_stack},

    {"LOOP",      0, 0, BUILTIN_PLAIN, ON_STACK(LOOP_STACK) | PUSH(LOOP_LABEL_COUNT) | PLACE(LOOP_TOP), work_stack},
    {"ENDLOOP",   0, 0, BUILTIN_PLAIN, ON_STACK(LOOP_STACK) | PLACE(LOOP_BREAK) | POP, work_stack},
    {"ENDLOOP0",  0, 0, BUILTIN_PLAIN, ON_STACK(LOOP_STACK) | POP,                     work_stack},
    {"SWITCH",    0, 0, BUILTIN_PLAIN, ON_STACK(LOOP_STACK) | PUSH(SWITCH_LABEL_COUNT), work_stack},
    {"ENDSWITCH", 0, 0, BUILTIN_PLAIN, ON_STACK(LOOP_STACK) | PLACE(SWITCH_END) | POP, work_stack},
    {"IF",        0, 0, BUILTIN_PLAIN, ON_STACK(IF_STACK) | PUSH(3),                   work_stack},
    {"THEN",      0, 0, BUILTIN_PLAIN, ON_STACK(IF_STACK) | PLACE(0),                  work_stack},
    {"ELSE",      0, 0, BUILTIN_PLAIN, ON_STACK(IF_STACK) | PLACE(1),                  work_stack},
    {"ENDIF",     0, 0, BUILTIN_PLAIN, ON_STACK(IF_STACK) | PLACE(2) | POP,            work_stack},
    {"ENDIF0",    0, 0, BUILTIN_PLAIN, ON_STACK(IF_STACK) | POP,                       work_stack},
    {"THEN0",     0, 0, BUILTIN_MODIFIER, 0, generate_nothing},
    {"ELSE0",     0, 0, BUILTIN_MODIFIER, 0, generate_nothing},

    {"LOCAL",     1, 1, BUILTIN_VALUE, 0, NULL},
    {"lbstk5",    1, 1, BUILTIN_VALUE, 0, NULL},
    {"lbstk1",    2, 2, BUILTIN_VALUE, 0, NULL},
    {"CONTINUE0", 0, 0, BUILTIN_VALUE, ON_STACK(LOOP_STACK) | PLACE(LOOP_TOP),      NULL},
    {"CONTINUE",  0, 0, BUILTIN_VALUE, ON_STACK(LOOP_STACK) | PLACE(LOOP_CONTINUE), NULL},
    {"BREAK",     0, 0, BUILTIN_VALUE, ON_STACK(LOOP_STACK) | PLACE(LOOP_BREAK),    NULL},
    {"TOTHEN",    0, 0, BUILTIN_VALUE, ON_STACK(IF_STACK) | PLACE(0),               NULL},
    {"TOELSE",    0, 0, BUILTIN_VALUE, ON_STACK(IF_STACK) | PLACE(1),               NULL},
    {"TOENDIF",   0, 0, BUILTIN_VALUE, ON_STACK(IF_STACK) | PLACE(2),               NULL},
    {"", 0, 0, 0, 0, NULL},
};
// clang-format on
