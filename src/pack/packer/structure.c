/* structure.c - find a script's functions and counted loops, and drop the labels that it does not need. */
#include "pack/packer/script.h"

/* Where a label stands and is used, as places in the code. */
typedef struct {
    uint32_t place;
    uint32_t uses, first_use, last_use;
} LabelUse;

static bool defines_label(const Statement *statement)
{
    return statement->kind == DO_LABEL || statement->kind == DO_FUNCTION;
}

static bool is_jump(const Statement *statement)
{
    return statement->kind == DO_JUMP || statement->kind == DO_BRANCH;
}

/* Also renews script->is_addressed. */
static LabelUse *survey_labels(Script *script)
{
    LabelUse *labels = ARENA_ARRAY(script->arena, LabelUse, script->label_count);
    script->is_addressed = ARENA_ARRAY(script->arena, bool, script->label_count);
    for (uint32_t i = 0; i < script->code.count; i++) {
        const Statement *statement = &script->code.items[i];
        if (statement->label == NO_INDEX)
            continue;
        LabelUse *label = &labels[statement->label];
        script->is_addressed[statement->label] |=
            statement->kind == DO_ADDRESS || statement->kind == DO_FUNCTION;
        if (defines_label(statement)) {
            label->place = i;
            continue;
        }
        label->first_use = label->uses++ == 0 ? i : label->first_use;
        label->last_use = i;
    }
    return labels;
}

/* Makes one label of those that stand together, or name one block, and drops unused ones. A label
 * whose address is taken stays itself, since pointers can be compared. */
static void merge_labels(Script *script)
{
    const Module *module = script->module;
    const LabelUse *labels = survey_labels(script);
    uint32_t *alias = ARENA_ARRAY(script->arena, uint32_t, script->label_count);
    for (uint32_t label = 0; label < script->label_count; label++) {
        uint32_t block = label < module->labels.count ? module->labels.items[label].block : NO_INDEX;
        alias[label] = block == NO_INDEX ? label : script->data.items[block].label;
    }
    uint32_t standing = NO_INDEX;
    VEC_EACH (Statement, statement, script->code) {
        if (statement->kind != DO_LABEL) {
            standing = NO_INDEX;
        } else if (script->is_addressed[statement->label] ||
                   (labels[statement->label].uses > 0 && standing == NO_INDEX)) {
            standing = statement->label;
        } else {
            alias[statement->label] = standing;
            statement->kind = DO_NOTHING;
        }
    }
    script_compact(script);
    VEC_EACH (Statement, statement, script->code)
        if (statement->label != NO_INDEX)
            statement->label = alias[statement->label];
}

static bool is_label(const Script *script, uint32_t place, uint32_t label)
{
    return place < script->code.count && script->code.items[place].kind == DO_LABEL &&
           script->code.items[place].label == label;
}

/* Drops a jump to the next statement, and turns a branch over a jump into the opposite branch. */
static void straighten_jumps(Script *script)
{
    merge_labels(script);
    for (uint32_t i = 0; i < script->code.count; i++) {
        Statement *statement = &script->code.items[i];
        if (statement->kind == DO_JUMP && !statement->is_guarded &&
            is_label(script, i + 1, statement->label)) {
            statement->kind = DO_NOTHING;
        } else if (statement->kind == DO_BRANCH && statement->is_pure &&
                   is_label(script, i + 2, statement->label) && statement[1].kind == DO_JUMP) {
            statement->op = opposite_comparison(statement->op);
            statement->label = statement[1].label;
            statement[1].kind = DO_NOTHING;
        }
    }
    script_compact(script);
    merge_labels(script);
}

static bool is_standard_frame(const Script *script, uint32_t place, Op op)
{
    const Statement *statement = &script->code.items[place];
    if (place >= script->code.count || statement->kind != DO_ESCAPE || statement->op != op ||
        statement->is_guarded)
        return false;
    const Instr *frame = statement->instr, standard = STANDARD_FRAME(op);
    return frame->a == standard.a && frame->b == standard.b && frame->d == standard.d &&
           frame->bit == standard.bit && frame->bit2 == standard.bit2;
}

static bool is_return(const Script *script, uint32_t place)
{
    const Statement *jump = &script->code.items[place + 1];
    return place + 1 < script->code.count && is_standard_frame(script, place, OP_LEAVE) &&
           jump->kind == DO_COPY_POINTER && jump->ends_flow &&
           is_register(values_of(script, jump)[AT_A], BANK_P, REG_RETURN);
}

static Statement labelled(Script *script, StatementKind kind, uint32_t label)
{
    Statement statement = statement_new(script, kind, NULL, 0);
    statement.label = label;
    statement.ends_flow = kind == DO_JUMP;
    return statement;
}

/* The expander ends the main program and each function itself. So a return is a jump to `end_label`, and the
 * main program, which has none, can drop a last sleep that never ends. */
static void close_section(Script *script, Statements *code, uint32_t end_label)
{
    if (end_label != NO_INDEX)
        VEC_PUSH(script->arena, *code, labelled(script, DO_LABEL, end_label));
    else if (code->count > 0 && VEC_LAST(*code).kind == DO_API && VEC_LAST(*code).ends_flow &&
             is_constant(values_of(script, &VEC_LAST(*code))[AT_ARGUMENTS]))
        code->count--;
}

/* A function starts at a label with the standard ENTER, which nothing falls into or jumps past. */
static void find_functions(Script *script)
{
    const LabelUse *labels = survey_labels(script);
    Statements code = {0};
    VEC_RESERVE(script->arena, code, script->code.count);
    uint32_t end_label = NO_INDEX, farthest_jump = 0;
    for (uint32_t i = 0; i < script->code.count; i++) {
        Statement statement = script->code.items[i];
        if (statement.kind == DO_LABEL && i > farthest_jump && script->code.items[i - 1].ends_flow &&
            VEC_LAST(script->code).ends_flow && is_standard_frame(script, i + 1, OP_ENTER)) {
            close_section(script, &code, end_label);
            end_label = script->label_count++;
            statement = labelled(script, DO_FUNCTION, statement.label);
            i++;
        } else if (end_label != NO_INDEX && is_return(script, i)) {
            statement = labelled(script, DO_JUMP, end_label);
            i++;
        } else if (is_jump(&statement) && labels[statement.label].place > farthest_jump) {
            farthest_jump = labels[statement.label].place;
        }
        VEC_PUSH(script->arena, code, statement);
    }
    close_section(script, &code, end_label);
    script->code = code;
}

/* Whether control enters a function only by a call, and no code label has its address taken. */
static bool is_regular(const Script *script, const LabelUse *labels)
{
    const Module *module = script->module;
    uint32_t section = 0;
    for (uint32_t i = 0; i < script->code.count; i++) {
        const Statement *statement = &script->code.items[i];
        bool jumps_through_pointer =
            statement->kind == DO_COPY_POINTER && values_of(script, statement)[AT_D].number == REG_SCRATCH;
        section = statement->kind == DO_FUNCTION ? i + 1 : section;
        if (jumps_through_pointer ||
            (statement->kind == DO_ESCAPE && (statement->op == OP_ENTER || statement->op == OP_LEAVE)) ||
            (statement->kind == DO_ADDRESS && module->labels.items[statement->label].block == NO_INDEX) ||
            (statement->kind == DO_CALL &&
             script->code.items[labels[statement->label].place].kind != DO_FUNCTION) ||
            (is_jump(statement) && labels[statement->label].place < section))
            return false;
    }
    return true;
}

typedef struct {
    uint32_t head, end; /* the label, and the branch back to it */
    unsigned depth;     /* of the deepest nest that it is the outside of */
} Loop;

/* Whether the counter can only have come, one at a time, from its start. */
static bool counts_undisturbed(const Script *script, const LabelUse *labels, Loop loop, Value counter)
{
    if (!script->is_regular || !regs_have(SAVED_REGISTERS, counter))
        return false;
    for (uint32_t i = loop.head; i < loop.end - 1; i++) {
        const Statement *statement = &script->code.items[i];
        const LabelUse *label = statement->kind == DO_LABEL ? &labels[statement->label] : NULL;
        if (regs_have(statement_writes(script, statement), counter) ||
            (label != NULL && (label->first_use < loop.head || label->last_use > loop.end)))
            return false;
    }
    return true;
}

/* Returns the FOR that does what the loop does, or a DO_NOTHING. Sets *takes_start if it takes in the move
 * before the loop. */
static Statement counted_loop(Script *script, const LabelUse *labels, Loop loop, bool *takes_start)
{
    const Statement *branch = &script->code.items[loop.end], *step = branch - 1, none = {.kind = DO_NOTHING};
    if (!branch->is_pure || step->kind != DO_ALU || !step->is_pure || step->is_guarded)
        return none;
    const Value *sum = values_of(script, step), *test = values_of(script, branch);
    Value counter = sum[AT_D], limit = test[same_value(test[AT_A], counter) ? AT_B : AT_A];
    int64_t amount = step->op == OP_ADD   ? sum[AT_B].number
                     : step->op == OP_SUB ? -(int64_t)sum[AT_B].number
                                          : 0;
    if (!same_value(sum[AT_A], counter) || !is_constant(sum[AT_B]) ||
        is_register(limit, BANK_R, REG_SCRATCH) ||
        same_value(test[AT_A], counter) == same_value(test[AT_B], counter))
        return none;

    const Statement *move = loop.head > 0 ? &script->code.items[loop.head - 1] : &none;
    *takes_start = move->kind == DO_MOVE && move->is_pure && !move->is_guarded &&
                   same_value(values_of(script, move)[AT_D], counter);
    Value start = *takes_start ? values_of(script, move)[AT_A] : counter;
    bool is_known = is_constant(start) && is_constant(limit);
    Op op = same_value(test[AT_A], counter) ? branch->op : mirrored_comparison(branch->op);
    if (op != OP_CMPNE) { /* a FOR tests only for equality, so it must be sure to meet its limit */
        int64_t end = (int64_t)limit.number + (op == OP_CMPLE);
        if ((op != OP_CMPL && op != OP_CMPLE) || !is_known || start.number >= end || end > INT32_MAX ||
            !counts_undisturbed(script, labels, loop, counter))
            return none;
        limit.number = (int32_t)end;
    }
    if (amount != (is_known && start.number > limit.number ? -1 : 1))
        return none;
    Statement head = statement_of(script, DO_FOR, counter, start, limit);
    head.ignored = 1 << AT_B;
    return head;
}

/* Puts each head before the statement with its index, and drops each DO_NOTHING. */
static void insert_heads(Script *script, const Statement *heads)
{
    Statements code = {0};
    VEC_RESERVE(script->arena, code, script->code.count);
    for (uint32_t i = 0; i < script->code.count; i++) {
        if (heads[i].kind != DO_NOTHING)
            VEC_PUSH(script->arena, code, heads[i]);
        if (script->code.items[i].kind != DO_NOTHING)
            VEC_PUSH(script->arena, code, script->code.items[i]);
    }
    script->code = code;
}

/* Loops are met innermost first, and one that would overlap another is left as it is. */
static void find_loops(Script *script, const LabelUse *labels)
{
    Statement *code = script->code.items, *heads = ARENA_ARRAY(script->arena, Statement, script->code.count);
    bool *is_inside = ARENA_ARRAY(script->arena, bool, script->code.count);
    VEC(Loop) outermost = {0};
    uint32_t earliest_head = 0;
    for (uint32_t i = 0; i < script->code.count; i++) {
        earliest_head = code[i].kind == DO_FUNCTION ? i + 1 : earliest_head;
        Loop loop = {code[i].kind == DO_BRANCH ? labels[code[i].label].place : i, i, 1};
        bool takes_start = false;
        if (loop.head >= i || loop.head < earliest_head || is_inside[loop.head])
            continue;
        Statement head = counted_loop(script, labels, loop, &takes_start);
        if (head.kind == DO_NOTHING)
            continue;
        for (; outermost.count > 0 && VEC_LAST(outermost).head > loop.head; outermost.count--)
            if (VEC_LAST(outermost).depth >= loop.depth)
                loop.depth = VEC_LAST(outermost).depth + 1;
        VEC_PUSH(script->arena, outermost, loop);
        earliest_head = loop.depth == MAX_OPEN_LOOPS ? i : earliest_head;
        memset(is_inside + loop.head, true, i - loop.head);
        if (takes_start)
            code[loop.head - 1] = (Statement){.kind = DO_NOTHING};
        code[i - 1] = (Statement){.kind = DO_NOTHING};
        code[i] = heads[loop.head] = head;
        code[i].kind = DO_NEXT;
        code[i].written = 0;
        code[i].ignored = 1 << AT_A;
    }
    insert_heads(script, heads);
}

/* Marks the statements of the main program that no loop or backward jump covers. */
static void mark_run_once(Script *script, const LabelUse *labels)
{
    uint32_t covered_until = 0, depth = 0;
    for (uint32_t i = 0; i < script->code.count && script->code.items[i].kind != DO_FUNCTION; i++) {
        Statement *statement = &script->code.items[i];
        if (statement->kind == DO_LABEL && labels[statement->label].last_use > covered_until)
            covered_until = labels[statement->label].last_use;
        depth += (statement->kind == DO_FOR) - (statement->kind == DO_NEXT);
        statement->runs_once = depth == 0 && i >= covered_until && !statement->is_guarded;
    }
}

void script_structure(Script *script)
{
    straighten_jumps(script);
    find_functions(script);
    straighten_jumps(script);
    const LabelUse *labels = survey_labels(script);
    script->is_regular = is_regular(script, labels);
    find_loops(script, labels);
    merge_labels(script);
    labels = survey_labels(script);
    if (script->is_regular)
        mark_run_once(script, labels);
}
