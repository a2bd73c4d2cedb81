/* emitter.c - instructions, line records and labels on their way into a module. */
#include "front/emitter.h"

#include <inttypes.h>

enum { FIRST_FRESH_NUMBER = 1 << 30 }; /* far above the label numbers that people write */

void emit_from(Emitter *emitter, Position at)
{
    Place place = source_place(&emitter->diagnostics->sources, at);
    emitter->at = at;
    emitter->line = place.file->line_base + place.line;
}

static void record_line(Emitter *emitter, Op next)
{
    Module *module = emitter->module;
    bool cannot_trap = next == OP_LB || next == OP_REMARK;
    if (emitter->line == emitter->recorded_line && (cannot_trap || !emitter->record_is_stale))
        return;
    if (next == OP_DATA || (module->code.count > 0 && VEC_LAST(module->code).op == OP_CND))
        return;
    module_append(module, (Instr){.op = OP_LIDR, .imm = emitter->line, .origin = emitter->at});
    emitter->recorded_line = emitter->line;
    emitter->record_is_stale = false;
}

void emit(Emitter *emitter, Instr instr)
{
    if (emitter->module->code.count >= MAX_INSTRUCTIONS)
        report_fatal(emitter->diagnostics, emitter->at, "the program has more than %d instructions",
                     MAX_INSTRUCTIONS);
    if (emitter->records_lines)
        record_line(emitter, instr.op);
    if (emitter->prefixes != 0 && op_table[instr.op].prefixes != 0) {
        instr.prefixes |= emitter->prefixes;
        emitter->prefixes = 0;
    }
    instr.origin = emitter->at;
    module_append(emitter->module, instr);
}

void emit_remark(Emitter *emitter, uint32_t id, const uint32_t *arguments, uint32_t count)
{
    module_append_remark(emitter->module, id, arguments, count, emitter->at);
    emit(emitter, VEC_POP(emitter->module->code));
}

void *emit_data(Emitter *emitter, ElementType type, uint32_t length)
{
    void *cells = module_append_data(emitter->module, type, length, emitter->at);
    emit(emitter, VEC_POP(emitter->module->code));
    return cells;
}

void emit_constant(Emitter *emitter, unsigned d, int32_t value)
{
    emit(emitter, (Instr){.op = OP_LIMM, .d = d, .imm = value, .bit = FULL_WIDTH});
}

void emit_operation(Emitter *emitter, Op op, unsigned d, unsigned a, unsigned b)
{
    unsigned result_width = op_table[op].shape->source[0] == OPD_BIT2 ? FULL_WIDTH : 0;
    emit(emitter, (Instr){.op = op, .d = d, .a = a, .b = b, .bit = FULL_WIDTH, .bit2 = result_width});
}

void emit_pointer_copy(Emitter *emitter, unsigned d, unsigned a)
{
    emit(emitter, (Instr){.op = OP_PCP, .d = d, .a = a});
}

void emit_allocation(Emitter *emitter, Op op, unsigned pointer, unsigned type, unsigned length)
{
    emit(emitter,
         (Instr){.op = op, .d = pointer, .a = type, .b = length, .bit = FULL_WIDTH, .bit2 = FULL_WIDTH});
}

void emit_pointer_step(Emitter *emitter, unsigned pointer, ElementType type)
{
    emit_constant(emitter, REG_SCRATCH, 1);
    emit(emitter,
         (Instr){
             .op = OP_PADD, .d = pointer, .a = pointer, .b = REG_SCRATCH, .type = type, .bit = FULL_WIDTH});
}

void emit_store_and_step(Emitter *emitter, unsigned pointer, ElementType type, unsigned source)
{
    emit(emitter, (Instr){.op = OP_SMEM, .d = pointer, .a = source, .type = type, .bit = FULL_WIDTH});
    emit_pointer_step(emitter, pointer, type);
}

/* Labels */

LabelId label_new(Emitter *emitter)
{
    LabelId label = emitter->labels.count;
    VEC_PUSH(&emitter->diagnostics->task->scratch, emitter->labels,
             (EmitterLabel){.number = FIRST_FRESH_NUMBER + label});
    return label;
}

static void report_label(Emitter *emitter, Position at, const EmitterLabel *label, const char *fault)
{
    if (label->name != NULL)
        report_error(emitter->diagnostics, at, "the label '%.100s' %s", label->name, fault);
    else if (label->number < FIRST_FRESH_NUMBER || emitter->verbatim)
        report_error(emitter->diagnostics, at, "label %" PRIu32 " %s", label->number, fault);
    else
        report_error(emitter->diagnostics, at, "this label %s", fault);
}

void emit_label(Emitter *emitter, LabelId label, LabelKind kind)
{
    if (emitter->labels.items[label].placed)
        report_label(emitter, emitter->at, &emitter->labels.items[label], "is defined twice");
    emitter->labels.items[label].placed = true;
    emit(emitter, (Instr){.op = OP_LB, .imm = label, .type = kind});
    emitter->record_is_stale = true;
}

void emit_entry(Emitter *emitter, LabelId label, LabelKind kind)
{
    emit_label(emitter, label, kind);
    emit_remark(emitter, REMARK_ENTRY, NULL, 0);
}

void emit_jump(Emitter *emitter, LabelId label)
{
    emit(emitter, (Instr){.op = OP_PLIMM, .d = REG_SCRATCH, .imm = label});
}

void emit_jump_if(Emitter *emitter, unsigned condition, LabelId label)
{
    emit(emitter, (Instr){.op = OP_CND, .a = condition});
    emit_jump(emitter, label);
}

/* Guards. CND skips one instruction, so longer code is jumped over. That form is emitted first, and is
 * taken back if the code turns out to be short. */

Guard guard_begin(Emitter *emitter, unsigned condition)
{
    LabelId body = label_new(emitter);
    Guard guard = {.end = label_new(emitter)};
    emit_jump_if(emitter, condition, body);
    guard.start = emitter->module->code.count - 2;
    emit_jump(emitter, guard.end);
    emit_label(emitter, body, LABEL_LOCAL);
    guard.body = emitter->module->code.count;
    return guard;
}

static bool is_line_record(const Instr *instr)
{
    return instr->op == OP_LIDR && instr->aux == 0;
}

void guard_end(Emitter *emitter, Guard guard)
{
    Module *module = emitter->module;
    Instr *code = module->code.items;
    Instr condition = code[guard.start];
    Instr last = VEC_LAST(module->code);
    uint32_t rest = guard.body;
    if (emitter->records_lines && rest + 1 < module->code.count && is_line_record(&code[rest]))
        rest++;
    /* A constant operand may be loaded whether or not it is needed. */
    if (rest + 1 < module->code.count && code[rest].op == OP_LIMM && code[rest].d == REG_SCRATCH &&
        code[rest].bit == FULL_WIDTH && condition.a != REG_SCRATCH)
        rest++;
    bool can_be_skipped = last.op != OP_NOP && last.op != OP_LB && last.op != OP_DATA && last.op != OP_CND;
    if (rest + 1 != module->code.count || !can_be_skipped) {
        emit_label(emitter, guard.end, LABEL_LOCAL);
        return;
    }
    memmove(&code[guard.start], &code[guard.body], (rest - guard.body) * sizeof *code);
    module->code.count = guard.start + (rest - guard.body);
    module_append(module, condition);
    module_append(module, last);
}

/* Finishing */

static void mark_used_labels(Emitter *emitter, bool *address_taken)
{
    VEC_EACH (Instr, instr, emitter->module->code) {
        if (instr->op != OP_PLIMM)
            continue;
        EmitterLabel *label = &emitter->labels.items[instr->imm];
        if (!label->placed && !label->used) {
            emitter->diagnostics->muted = false;
            report_label(emitter, instr->origin, label, "is never defined");
        }
        label->used = true;
        address_taken[instr->imm] |= !instr_is_jump(instr);
    }
}

/* Adjacent labels of one kind merge into the last, unused jump targets go, and the rest count up from 0. */
static void number_labels(Emitter *emitter, const bool *address_taken)
{
    uint32_t next_number = 0;
    const Instr *adjacent = NULL; /* the last label kept, if only line records have come since */
    VEC_EACH (Instr, instr, emitter->module->code) {
        if (instr->op != OP_LB) {
            adjacent = is_line_record(instr) ? adjacent : NULL;
            continue;
        }
        EmitterLabel *label = &emitter->labels.items[instr->imm];
        if (label->may_be_global && address_taken[instr->imm])
            instr->type = LABEL_GLOBAL;
        label->dropped = instr->type == LABEL_LOCAL && !label->used;
        if (label->dropped)
            continue;
        if (adjacent != NULL && adjacent->type == instr->type) {
            EmitterLabel *merged = &emitter->labels.items[adjacent->imm];
            merged->dropped = true;
            label->name = label->name != NULL ? label->name : merged->name;
            next_number--;
        }
        label->number = next_number++;
        adjacent = instr;
    }
}

static void name_label(Module *module, const EmitterLabel *label)
{
    if (label->name == NULL)
        return;
    const char *name = arena_string(module->arena, label->name, strlen(label->name));
    VEC_PUSH(module->arena, module->label_names, (LabelName){label->number, name});
}

/* Puts numbers in the place of label ids. Dropping a label may leave a line record with no purpose. */
static void rewrite_code(Emitter *emitter)
{
    Module *module = emitter->module;
    Instr *code = module->code.items;
    uint32_t kept = 0;
    int64_t line = -1; /* of the last record kept, if no label has come since */
    for (uint32_t i = 0; i < module->code.count; i++) {
        Instr instr = code[i];
        if (instr.op == OP_LB || instr.op == OP_PLIMM) {
            const EmitterLabel *label = &emitter->labels.items[instr.imm];
            if (instr.op == OP_LB && label->dropped)
                continue;
            if (instr.op == OP_LB) {
                name_label(module, label);
                line = -1;
            }
            instr.imm = label->number;
        } else if (emitter->records_lines && is_line_record(&instr) && kept > 0 &&
                   code[kept - 1].op != OP_CND) {
            if (instr.imm == line)
                continue;
            line = instr.imm;
            kept -= is_line_record(&code[kept - 1]) && (kept == 1 || code[kept - 2].op != OP_CND);
        }
        code[kept++] = instr;
    }
    module->code.count = kept;
}

void emitter_finish(Emitter *emitter)
{
    Diagnostics *diagnostics = emitter->diagnostics;
    Module *module = emitter->module;
    diagnostics_settle(diagnostics);
    bool *address_taken = ARENA_ARRAY(&diagnostics->task->scratch, bool, emitter->labels.count);
    mark_used_labels(emitter, address_taken);
    diagnostics_settle(diagnostics);
    if (!emitter->verbatim)
        number_labels(emitter, address_taken);
    rewrite_code(emitter);
    if (module->code.count == 0) /* a program file cannot be empty */
        module_append(module, (Instr){.op = OP_NOP});
    if (!emitter->records_lines) /* any records are the program's own, and need not mean these files */
        module->sources.count = 0;

    Problem problem;
    if (!module_verify(diagnostics->task, module, &problem))
        report_fatal(diagnostics, problem.origin, "%s", problem.cause);
}
