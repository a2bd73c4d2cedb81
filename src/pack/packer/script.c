/* script.c - make statements, and say which registers they use. */
#include "pack/packer/script.h"

Statement statement_new(Script *script, StatementKind kind, const Value *values, uint32_t count)
{
    Statement statement = {
        .kind = kind, .first = script->values.count, .count = count, .width = FULL_WIDTH, .label = NO_INDEX};
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(script->arena, script->values, values[i]);
    return statement;
}

Statement statement_of(Script *script, StatementKind kind, Value d, Value a, Value b)
{
    Statement statement = statement_new(script, kind, (Value[]){d, a, b, constant_value(0)}, FIXED_VALUES);
    statement.written = 1 << AT_D;
    return statement;
}

static RegSet registers_used(const Script *script, const Statement *statement, RegSet set,
                             bool (*uses)(const Statement *, uint32_t))
{
    for (uint32_t i = 0; i < statement->count; i++) {
        Value value = values_of(script, statement)[i];
        if (!is_constant(value) && uses(statement, i))
            *bank_of(&set, value.bank) |= BIT(value.number);
    }
    return set;
}

RegSet statement_reads(const Script *script, const Statement *statement)
{
    return registers_used(script, statement, statement->reads, reads_value);
}

RegSet statement_writes(const Script *script, const Statement *statement)
{
    return registers_used(script, statement, statement->writes, writes_value);
}

bool statement_is_barrier(const Statement *statement)
{
    bool changes_frame =
        statement->kind == DO_ESCAPE && (statement->op == OP_ENTER || statement->op == OP_LEAVE);
    return statement->kind >= DO_ADDRESS || statement->is_guarded || statement->ends_flow ||
           statement->is_implied || changes_frame;
}

void script_compact(Script *script)
{
    uint32_t kept = 0;
    VEC_EACH (const Statement, statement, script->code)
        if (statement->kind != DO_NOTHING)
            script->code.items[kept++] = *statement;
    script->code.count = kept;
}

Script script_copy(const Script *script)
{
    Script copy = *script;
    copy.code.items = arena_copy(script->arena, script->code.items, script->code.count * sizeof(Statement));
    copy.code.capacity = script->code.count;
    copy.values.items = arena_copy(script->arena, script->values.items, script->values.count * sizeof(Value));
    copy.values.capacity = script->values.count;
    return copy;
}

unsigned operand_bank(unsigned operand)
{
    switch (operand & OPD_KIND_MASK) {
    case OPD_R_A:
    case OPD_R_B:
    case OPD_R_D: return BANK_R;
    case OPD_P_A:
    case OPD_P_B:
    case OPD_P_D_READ:
    case OPD_P_D: return BANK_P;
    case OPD_F_A:
    case OPD_F_B:
    case OPD_F_D: return BANK_F;
    default: return NO_BANK;
    }
}

unsigned operand_place(unsigned operand)
{
    switch (operand & OPD_KIND_MASK) {
    case OPD_R_A:
    case OPD_P_A:
    case OPD_F_A: return AT_A;
    case OPD_R_B:
    case OPD_P_B:
    case OPD_F_B: return AT_B;
    case OPD_P_D_READ: return AT_C;
    default: return AT_D;
    }
}

Op mirrored_comparison(Op op)
{
    switch (op) {
    case OP_CMPL: return OP_CMPG;
    case OP_CMPG: return OP_CMPL;
    case OP_CMPLE: return OP_CMPGE;
    case OP_CMPGE: return OP_CMPLE;
    default: return op;
    }
}

bool operation_cannot_trap(Op op, Value right)
{
    if (op == OP_SHL || op == OP_SAR)
        return is_constant(right) && right.number >= 0 && right.number < FULL_WIDTH;
    if (op == OP_DIV || op == OP_MOD)
        return is_constant(right) && right.number != 0 && right.number != -1;
    return op != OP_SBX;
}

unsigned text_modes(const Value *items, uint32_t count, bool for_upstream)
{
    unsigned modes = 1 << TEXT_ENDED | (count > 0) << TEXT_OPERANDS |
                     (count >= TEXT_COUNT_BIAS) << TEXT_COUNTED | !for_upstream << TEXT_BYTES;
    for (const Value *item = items; item < items + count; item++) {
        if (!is_constant(*item))
            modes &= 1 << TEXT_OPERANDS;
        else if (item->number == 0)
            modes &= 1 << TEXT_BYTES | 1 << TEXT_COUNTED;
        else if (item->number < 0 || item->number > INT8_MAX)
            modes &= (item->number > 0 && item->number <= UINT8_MAX) << TEXT_BYTES;
    }
    return modes;
}
