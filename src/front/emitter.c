/* emitter.c - instructions, line records and labels on their way into a module. */
#include "front/emitter.h"

#include <inttypes.h>

#include "bytecode/arithmetic.h"
#include "bytecode/operand.h"
#include "front/passes.h"

enum { FIRST_FRESH_NUMBER = 1 << 30 }; /* far above the label numbers that people write */

void emitter_expect(Emitter *emitter, uint64_t node_count)
{
    enum { INSTRUCTIONS_PER_NODE = 3 }; /* seldom passed */
    Module *module = emitter->module;
    uint64_t count = node_count * INSTRUCTIONS_PER_NODE;
    VEC_RESERVE(module->arena, module->code, count < MAX_INSTRUCTIONS ? count : MAX_INSTRUCTIONS);
    VEC_RESERVE(scratch_of(emitter), emitter->operands,
                node_count < MAX_INSTRUCTIONS ? node_count : MAX_INSTRUCTIONS);
}

void emit_from(Emitter *emitter, Position at)
{
    Place place = source_place(&emitter->diagnostics->sources, at);
    emitter->at = at;
    emitter->line = place.file->line_base + place.line;
    if (emitter->line > emitter->furthest_line)
        emitter->furthest_line = emitter->line;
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
    Operands *operands = operands_of(emitter, &instr);
    if (operands != NULL) {
        operands->a = is_local(operands->a) ? operands->a : instr.a;
        operands->b = is_local(operands->b) ? operands->b : instr.b;
        operands->d = is_local(operands->d) ? operands->d : instr.d;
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

static uint8_t field_for(Reg reg)
{
    return is_local(reg) ? 0 : (uint8_t)reg;
}

static bool has_locals(const Operands *operands)
{
    return is_local(operands->a) || is_local(operands->b) || is_local(operands->d);
}

void emit_using(Emitter *emitter, Instr instr, Operands operands)
{
    instr.a = field_for(operands.a);
    instr.b = field_for(operands.b);
    instr.d = field_for(operands.d);
    instr.line = 0;
    if (has_locals(&operands) || operands.subject.name != NULL || operands.arrays != NULL ||
        operands.fits_frame) {
        VEC_PUSH(scratch_of(emitter), emitter->operands, operands);
        instr.line = emitter->operands.count;
    }
    emit(emitter, instr);
}

static Operands *own_operands(Emitter *emitter, Instr *instr)
{
    if (instr->line == 0) {
        VEC_PUSH(scratch_of(emitter), emitter->operands, (Operands){0});
        instr->line = emitter->operands.count;
    }
    return operands_of(emitter, instr);
}

void set_register_in(Emitter *emitter, Instr *instr, Operand operand, Reg reg)
{
    operand_set(instr, operand, field_for(reg));
    if (is_local(reg))
        *operand_field(own_operands(emitter, instr), field_of(operand)) = reg;
}

Reg register_in(const Emitter *emitter, const Instr *instr, Operand operand)
{
    Reg reg = instr->line != 0 ? *operand_field(operands_of(emitter, instr), field_of(operand)) : 0;
    return is_local(reg) ? reg : (Reg)operand_get(instr, operand);
}

void set_subject(Emitter *emitter, Instr *instr, Subject subject)
{
    if (subject.name != NULL)
        own_operands(emitter, instr)->subject = subject;
}

void emit_wide_constant(Emitter *emitter, Reg d, Wide value, unsigned bit)
{
    Instr instr = {.op = OP_LIMM, .bit = (uint16_t)bit, .imm = (int32_t)value.limbs[0]};
    if (!wide_fits_64(&value) || (int64_t)value.limbs[0] != instr.imm) {
        instr.op = OP_LIMMW;
        instr.imm = 0;
        instr.aux = module_add_wide_constant(emitter->module, value);
    }
    emit_using(emitter, instr, (Operands){.d = d});
}

void emit_float_constant(Emitter *emitter, Reg d, uint64_t pattern, unsigned bit)
{
    Instr instr = {.op = OP_FLIMM, .bit = (uint16_t)bit, .imm = (int64_t)pattern};
    instr.type = bit == 32 ? FLOAT_BINARY32 : FLOAT_BINARY64;
    double value = float_constant(&instr);
    if (value > FLOAT_BELOW_INT32 && value < FLOAT_ABOVE_INT32 &&
        float_pattern((int32_t)value, bit) == pattern) {
        instr.type = FLOAT_INTEGER;
        instr.imm = (int32_t)value;
    } else if (float_at_width(value, 32) == value) {
        instr.type = FLOAT_BINARY32;
        instr.imm = (int64_t)float_pattern(value, 32);
    }
    emit_using(emitter, instr, (Operands){.d = d});
}

void emit_constant(Emitter *emitter, Reg d, int32_t value)
{
    emit_using(emitter, (Instr){.op = OP_LIMM, .imm = value, .bit = FULL_WIDTH}, (Operands){.d = d});
}

void emit_operation(Emitter *emitter, Op op, Reg d, Reg a, Reg b)
{
    unsigned result_width = op_table[op].shape->source[0] == OPD_BIT2 ? FULL_WIDTH : 0;
    emit_using(emitter, (Instr){.op = op, .bit = FULL_WIDTH, .bit2 = result_width},
               (Operands){.a = a, .b = b, .d = d});
}

void emit_pointer_copy(Emitter *emitter, Reg d, Reg a)
{
    emit_using(emitter, (Instr){.op = OP_PCP}, (Operands){.a = a, .d = d});
}

void emit_allocation(Emitter *emitter, Op op, Reg pointer, Reg type, Reg length)
{
    emit_using(emitter, (Instr){.op = op, .bit = FULL_WIDTH, .bit2 = FULL_WIDTH},
               (Operands){.a = type, .b = length, .d = pointer});
}

void emit_typed_allocation(Emitter *emitter, Op op, Reg pointer, ElementType type, Reg length)
{
    emit_constant(emitter, REG_SCRATCH, type);
    emit_allocation(emitter, op, pointer, REG_SCRATCH, length);
}

void emit_pointer_step(Emitter *emitter, Reg pointer, ElementType type)
{
    emit_constant(emitter, REG_SCRATCH, 1);
    emit_using(emitter, (Instr){.op = OP_PADD, .type = type, .bit = FULL_WIDTH},
               (Operands){.a = pointer, .b = REG_SCRATCH, .d = pointer});
}

void emit_store_and_step(Emitter *emitter, Reg pointer, ElementType type, Reg source)
{
    emit_using(emitter, (Instr){.op = OP_SMEM, .type = type, .bit = FULL_WIDTH},
               (Operands){.a = source, .d = pointer});
    emit_pointer_step(emitter, pointer, type);
}

/* Typed values */

void emit_copy(Emitter *emitter, Type type, Reg d, Reg a)
{
    uint16_t width = (uint16_t)width_of(type);
    if (is_pointer(type))
        emit_pointer_copy(emitter, d, a);
    else if (is_float(type))
        emit_using(emitter, (Instr){.op = OP_FCP, .bit = width, .bit2 = width}, (Operands){.a = a, .d = d});
    else
        emit_using(emitter, (Instr){.op = OP_OR, .bit = width}, (Operands){.a = a, .b = a, .d = d});
}

void emit_transfer(Emitter *emitter, bool stores, Type stored, Type value, Reg pointer, Reg data,
                   Subject subject)
{
    static const Op ops[CLASS_COUNT][2] = {[TYPE_INTEGER] = {OP_LMEM, OP_SMEM},
                                           [TYPE_FLOAT] = {OP_FLMEM, OP_FSMEM},
                                           [TYPE_POINTER] = {OP_PLMEM, OP_PSMEM}};
    Instr instr = {
        .op = ops[class_of(stored)][stores], .type = element_of(stored), .bit = (uint16_t)width_of(value)};
    emit_using(emitter, instr,
               (Operands){.a = stores ? data : pointer, .d = stores ? pointer : data, .subject = subject});
}

void emit_load(Emitter *emitter, Type stored, Reg pointer, Reg data, Subject subject)
{
    emit_transfer(emitter, false, stored, value_type(stored), pointer, data, subject);
}

void emit_store(Emitter *emitter, Type stored, Reg pointer, Reg data, Subject subject)
{
    emit_transfer(emitter, true, stored, value_type(stored), pointer, data, subject);
}

void emit_width_check(Emitter *emitter, Reg reg, unsigned width, Subject subject)
{
    emit_using(emitter, (Instr){.op = OP_OR, .bit = (uint16_t)width},
               (Operands){.a = reg, .b = reg, .d = reg, .subject = subject});
}

Reg local_new(Emitter *emitter, const char *name, Type type)
{
    VEC_PUSH(scratch_of(emitter), emitter->locals, (Local){.name = name, .type = type});
    return REGISTER_COUNT + emitter->locals.count - 1;
}

bool is_temporary(const Emitter *emitter, Reg reg)
{
    return is_local(reg) && emitter->locals.items[reg - REGISTER_COUNT].name == NULL;
}

void emit_unassigned(Emitter *emitter, Reg local)
{
    emit_using(emitter, (Instr){.op = OP_LIMM, .type = UNASSIGNS}, (Operands){.d = local});
}

/* Labels */

LabelId label_new(Emitter *emitter)
{
    LabelId label = emitter->labels.count;
    VEC_PUSH(scratch_of(emitter), emitter->labels, (EmitterLabel){.number = FIRST_FRESH_NUMBER + label});
    return label;
}

void report_label(Emitter *emitter, Position at, const EmitterLabel *label, const char *fault)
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
    emitter->labels.items[label].arrays = emitter->arrays;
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
    emit_using(emitter, (Instr){.op = OP_PLIMM, .imm = label},
               (Operands){.d = REG_SCRATCH, .arrays = emitter->arrays});
}

void emit_jump_if(Emitter *emitter, Reg condition, LabelId label)
{
    emit_using(emitter, (Instr){.op = OP_CND}, (Operands){.a = condition});
    emit_jump(emitter, label);
}

LabelId emit_return_address(Emitter *emitter)
{
    LabelId back = label_new(emitter);
    emit(emitter, (Instr){.op = OP_PLIMM, .d = REG_RETURN, .imm = back});
    return back;
}

/* Guards. CND skips one instruction, so longer code is jumped over. That form is emitted first, and is
 * taken back if the code turns out to be short. */

Guard guard_begin(Emitter *emitter, Reg condition)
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
    bool can_be_skipped = last.op != OP_NOP && last.op != OP_LB && last.op != OP_DATA && last.op != OP_CND &&
                          (last.line == 0 || !has_locals(&emitter->operands.items[last.line - 1]));
    if (rest + 1 != module->code.count || !can_be_skipped) {
        emit_label(emitter, guard.end, LABEL_LOCAL);
        return;
    }
    memmove(&code[guard.start], &code[guard.body], (rest - guard.body) * sizeof *code);
    module->code.count = guard.start + (rest - guard.body);
    module_append(module, condition);
    module_append(module, last);
}
