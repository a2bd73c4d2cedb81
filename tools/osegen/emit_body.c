/* emit_body.c - the C that executes an instruction.
 *
 * A simple instruction is treated as a superinstruction of one component. The order of the pieces is
 * vmgen's, and wrappers depend on it: some fetch the next opcode in NEXT_P0 or in INC_IP. */
#include <string.h>

#include "access.h"
#include "emit.h"
#include "index_function.h"

/* How a run of components uses one stack. A position counts cells down from the top at entry. */
typedef struct {
    Effect whole;
    long temporaries;
    uint32_t mover; /* the component that moves the pointer: the last to read from the stack itself */
    View *inputs;   /* by component */
    View *outputs;
} Plan;

typedef struct {
    Output *output;
    const Declarations *declarations;
    const Instruction *instruction;
    const Instruction *const *components;
    uint32_t component_count;
    Plan *plans; /* by stack number */
} Body;

/* A cell is read from the stack by the first component that reaches it. */
static void plan_reads(const Body *body, const Stack *stack, Plan *plan)
{
    long top = 0;
    long highest = 0;
    for (uint32_t i = 0; i < body->component_count; i++) {
        Effect effect = effect_on(body->components[i], stack);
        plan->inputs[i] = (View){.temporaries = plan->whole.in - top, .shift = top};
        if (top + effect.in > plan->whole.in) {
            plan->whole.in = top + effect.in;
            plan->mover = i;
        }
        top += effect.in - effect.out;
        if (top < highest)
            highest = top;
    }
    plan->whole.out = plan->whole.in - top;
    plan->temporaries = plan->whole.in - highest;
}

/* A cell is written to the stack by the last component that reaches it, so this goes backwards. */
static void plan_writes(const Body *body, const Stack *stack, Plan *plan)
{
    long final_top = plan->whole.in - plan->whole.out;
    long top = final_top;
    long later_reach = top;
    for (uint32_t i = body->component_count; i-- > 0;) {
        Effect effect = effect_on(body->components[i], stack);
        plan->outputs[i] = (View){.temporaries = later_reach - top,
                                  .top_temporary = plan->whole.in - top - 1,
                                  .shift = top - final_top};
        if (top + effect.out > later_reach)
            later_reach = top + effect.out;
        top += effect.out - effect.in;
        plan->inputs[i].top_temporary = plan->whole.in - top - 1;
    }
}

static void plan_stack(const Body *body, const Stack *stack)
{
    Arena *arena = body->output->text.arena;
    Plan *plan = &body->plans[stack->number];
    plan->inputs = ARENA_ARRAY(arena, View, body->component_count);
    plan->outputs = ARENA_ARRAY(arena, View, body->component_count);
    plan_reads(body, stack, plan);
    plan_writes(body, stack, plan);
}

static void emit_temporaries(const Body *body)
{
    VEC_EACH (const Stack *const, stack, body->declarations->stacks)
        for (long i = 0; i < body->plans[(*stack)->number].temporaries; i++)
            EMIT(body->output, "%s MAYBE_UNUSED _%s%ld;\n", (*stack)->cell_type, (*stack)->pointer, i);
}

static void emit_variables(const Body *body, const Instruction *simple)
{
    VEC_EACH (const Item, item, simple->items)
        if (item->first == item)
            emit_declaration(body->output, item);
}

typedef enum { SPILL, REFILL } CacheMove;

/* A cached top goes to memory when it is only covered, and comes from there when it is only uncovered. */
static void emit_cache_moves(const Body *body, CacheMove move)
{
    for (uint32_t i = 1; i < body->declarations->stacks.count; i++) {
        const Stack *stack = body->declarations->stacks.items[i];
        const char *pointer = stack->pointer;
        Effect whole = body->plans[i].whole;
        long long top = stack_subscript(stack, 0);
        if (move == SPILL && whole.in == 0 && whole.out > 0)
            EMIT(body->output, "IF_%sTOS(%s[%lld] = %sTOS);\n", pointer, pointer, top, pointer);
        if (move == REFILL && whole.out == 0 && whole.in > 0)
            EMIT(body->output, "IF_%sTOS(%sTOS = %s[%lld]);\n", pointer, pointer, pointer, top);
    }
}

static void emit_trace(const Body *body, uint32_t component, bool of_outputs)
{
    EMIT(body->output, "#ifdef VM_DEBUG\nif (vm_debug) {\n");
    if (of_outputs)
        EMIT(body->output, "fputs(\" -- \", vm_out);\n");
    VEC_EACH (const Item, item, body->components[component]->items)
        if (of_outputs ? item->is_output && item->first == item : !item->is_output)
            emit_print(body->output, item);
    if (of_outputs)
        EMIT(body->output, "fputc('\\n', vm_out);\n");
    EMIT(body->output, "}\n#endif\n");
}

static void emit_loads(const Body *body, uint32_t component)
{
    VEC_EACH (const Item, item, body->components[component]->items) {
        if (!item->is_output) {
            emit_load(body->output, item, body->plans[item->stack->number].inputs[component]);
            EMIT(body->output, "\n");
        }
    }
}

static void emit_pointer_moves(const Body *body, uint32_t component)
{
    for (uint32_t i = 0; i < body->declarations->stacks.count; i++) {
        const Stack *stack = body->declarations->stacks.items[i];
        long taken = body->plans[i].whole.in - body->plans[i].whole.out;
        if (taken == 0 || body->plans[i].mover != component)
            continue;
        if (is_stream(stack))
            EMIT(body->output, "INC_IP(%ld);\n", taken);
        else
            EMIT(body->output, "%s += %lld;\n", stack->pointer,
                 stack_subscript(stack, taken) - stack_subscript(stack, 0));
    }
}

/* Whether the output's cell already holds its value, from the input of the same name. */
static bool is_in_place(const Body *body, const Item *item)
{
    if (!body->declarations->optimises_stores || is_super(body->instruction) || item->type->cells != 1)
        return false;
    const Item *input = item->first;
    Effect effect = effect_on(body->instruction, item->stack);
    return !input->is_output && input->stack == item->stack &&
           effect.in - input->cell == effect.out - item->cell;
}

static void emit_stores(const Body *body, uint32_t component)
{
    VEC_EACH (const Item, item, body->components[component]->items) {
        if (!item->is_output)
            continue;
        View view = body->plans[item->stack->number].outputs[component];
        if (!is_in_place(body, item)) {
            emit_store(body->output, item, view);
            EMIT(body->output, "\n");
        } else if ((item->cell == 0) != (item->first->cell == 0)) {
            /* The value stays in its cell, but enters or leaves the cache. */
            EMIT(body->output, "IF_%sTOS(", item->stack->pointer);
            emit_store(body->output, item, view);
            EMIT(body->output, ");\n");
        }
    }
}

static void emit_results(const Body *body, uint32_t component)
{
    emit_trace(body, component, true);
    emit_stores(body, component);
}

/* What lies between the last results of a superinstruction, or the code of a simple one, and NEXT_P2. */
static void emit_ending(const Body *body)
{
    if (last_part(body->instruction)->jumps)
        EMIT(body->output, "SUPER_END;\n");
    if (!is_super(body->instruction))
        emit_trace(body, 0, true);
    EMIT(body->output, "NEXT_P1;\n");
    if (!is_super(body->instruction))
        emit_stores(body, 0);
    emit_cache_moves(body, REFILL);
}

/* Writes a line of the user's code with each INST_TAIL; expanded. Returns whether there was one. */
static bool emit_code_line(const Body *body, uint32_t component, const Line *line)
{
    static const char tail[] = "INST_TAIL;";
    const char *rest = line->text;
    for (const char *found; (found = strstr(rest, tail)) != NULL; rest = found + strlen(tail)) {
        EMIT(body->output, "%.*s\n", (int)(found - rest), rest);
        emit_own_position(body->output);
        if (is_super(body->instruction))
            emit_results(body, component);
        emit_ending(body);
        EMIT(body->output, "NEXT_P2;\n");
        emit_source_position(body->output, line);
    }
    EMIT(body->output, "%s\n", rest);
    return rest != line->text;
}

static bool is_continued(const Line *line)
{
    size_t length = strlen(line->text);
    return length > 0 && line->text[length - 1] == '\\';
}

static void emit_code(const Body *body, uint32_t component)
{
    const Instruction *simple = body->components[component];
    EMIT(body->output, "{\n");
    bool in_step = false;     /* the compiler knows which line of the input comes next */
    bool has_drifted = false; /* our lines are no longer one for one with the input's */
    for (size_t i = 0; i < simple->code_length; i++) {
        const Line *line = &simple->code[i];
        if (i > 0 && (line->number != line[-1].number + 1 || line->file != line[-1].file)) {
            in_step = false;
            has_drifted = true;
        }
        if (!in_step && (i == 0 || !is_continued(line - 1))) {
            emit_source_position(body->output, line);
            in_step = true;
        }
        has_drifted |= emit_code_line(body, component, line);
        /* The compiler misses a #line in a branch of #if that it skips, so repeat it after the branch. */
        if (has_drifted && *cursor_at(line).at == '#')
            in_step = false;
    }
    if (simple->code_length > 0)
        emit_own_position(body->output);
    EMIT(body->output, "}\n");
}

static void emit_name(const Body *body, const Instruction *simple)
{
    EMIT(body->output, "NAME(");
    emit_string(body->output, simple->name);
    EMIT(body->output, ")\n");
}

static void emit_work(const Body *body, uint32_t component)
{
    emit_loads(body, component);
    emit_trace(body, component, false);
    emit_pointer_moves(body, component);
    emit_code(body, component);
}

static void emit_simple(const Body *body)
{
    emit_name(body, body->instruction);
    EMIT(body->output, "{\nDEF_CA\n");
    emit_variables(body, body->instruction);
    EMIT(body->output, "NEXT_P0;\n");
    emit_cache_moves(body, SPILL);
    emit_work(body, 0);
}

static void emit_super(const Body *body)
{
    EMIT(body->output, "{\nDEF_CA\n");
    emit_temporaries(body);
    EMIT(body->output, "NEXT_P0;\n");
    emit_cache_moves(body, SPILL);
    for (uint32_t i = 0; i < body->component_count; i++) {
        emit_name(body, body->components[i]);
        EMIT(body->output, "{\n");
        emit_variables(body, body->components[i]);
        emit_work(body, i);
        emit_results(body, i);
        EMIT(body->output, "}\n");
    }
}

void emit_body(Output *output, const Declarations *declarations, const Instruction *instruction)
{
    Body body = {output, declarations, instruction, &instruction, 1, NULL};
    if (is_super(instruction)) {
        body.components = instruction->components.items;
        body.component_count = instruction->components.count;
    }
    body.plans = ARENA_ARRAY(output->text.arena, Plan, declarations->stacks.count);
    for (uint32_t i = 0; i < declarations->stacks.count; i++)
        plan_stack(&body, declarations->stacks.items[i]);

    EMIT(output, "LABEL(%s)\n", instruction->c_name);
    if (is_super(instruction))
        emit_super(&body);
    else
        emit_simple(&body);
    emit_ending(&body);
    EMIT(output, "LABEL2(%s)\nNEXT_P2;\n}\n\n", instruction->c_name);
}
