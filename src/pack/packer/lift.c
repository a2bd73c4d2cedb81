/* lift.c - turn back-end instructions into statements, leaving out what is unreachable or dead. */
#include "bytecode/operand.h"
#include "osecpu_tools.h"
#include "pack/packer/lifter.h"

/* An instruction may be in several blocks, so its facts are the union of theirs. */
static void note_block(const Flow *flow, const FlowBlock *block, InstrFacts *facts)
{
    const FlowFunction *function = &flow->functions.items[block->function];
    RegSet plain = block->plain;
    for (const Instr *step = block->steps; step < block->steps + block->step_count; step++) {
        if (step->op == STEP_AIM)
            continue;
        InstrFacts *fact = &facts[step->origin];
        fact->not_plain = regs_union(fact->not_plain, regs_without(ALL_REGS, plain));
        if (step->op == STEP_API && step->imm > 0) {
            fact->api = (int32_t)step->imm;
            fact->ends_program = block->exit == EXIT_END && step == &block->steps[block->step_count - 1];
        }
        plain = flow_plain_after(function, step, plain);
    }

    RegSet live = flow_live_at_exit(flow, block);
    for (uint32_t i = block->step_count; i-- > 0;) {
        const Instr *step = &block->steps[i];
        if (step->op != STEP_AIM)
            facts[step->origin].live_after = regs_union(facts[step->origin].live_after, live);
        live = flow_live_before(function, step, live);
    }
}

/* A multiply-add writes R3E, which a caller may be keeping while a function that never names it runs. */
static void keep_product_register(const Flow *flow, InstrFacts *facts)
{
    uint64_t kept = 0;
    VEC_EACH (const FlowBlock, block, flow->blocks)
        kept |= block->exit == EXIT_CALL ? flow->blocks.items[block->next].live.r & BIT(REG_PRODUCT) : 0;
    for (uint32_t i = 0; i < flow->module->code.count; i++)
        facts[i].live_after.r |= kept;
}

static void mark_reached(Arena *arena, const Module *module, InstrFacts *facts)
{
    IndexVec starts = {0};
    VEC_PUSH(arena, starts, 0);
    while (starts.count > 0) {
        for (uint32_t i = VEC_POP(starts); i < module->code.count && !facts[i].is_reached; i++) {
            const Instr *instr = &module->code.items[i];
            facts[i].is_reached = true;
            if (instr->op == OP_CND)
                VEC_PUSH(arena, starts, i + 2);
            if (instr->op == OP_PLIMM && module->labels.items[instr->aux].block == NO_INDEX &&
                !facts[i + 1].ends_program)
                VEC_PUSH(arena, starts, module->labels.items[instr->aux].instr);
            if (instr_is_jump(instr))
                break;
        }
    }
}

bool lifter_accept(Lifter *lifter, Instr wanted)
{
    const Instr *instr = lifter_peek(lifter, 0);
    if (instr->op != wanted.op || instr->prefixes != 0)
        return false;
    for (const uint8_t *operand = op_table[wanted.op].shape->stream; *operand != OPD_END; operand++)
        if (operand_get(instr, *operand) != operand_get(&wanted, *operand))
            return false;
    lifter->at++;
    return true;
}

bool lifter_accept_constant(Lifter *lifter, unsigned reg, int32_t number)
{
    return lifter_accept(lifter, (Instr){.op = OP_LIMM, .d = (uint8_t)reg, .imm = number, .bit = FULL_WIDTH});
}

bool lifter_accept_increment(Lifter *lifter, unsigned pointer, unsigned type)
{
    Lifter ahead = *lifter;
    Instr step = {
        .op = OP_PADD, .d = pointer, .a = pointer, .b = REG_SCRATCH, .type = type, .bit = FULL_WIDTH};
    if (!lifter_accept_constant(&ahead, REG_SCRATCH, 1) || !lifter_accept(&ahead, step))
        return false;
    *lifter = ahead;
    return true;
}

/* A statement with the registers of the next instruction, which it takes. */
static Statement take(Lifter *lifter, StatementKind kind)
{
    const Instr *instr = lifter_peek(lifter, 0);
    Value none = constant_value(0);
    Statement statement = statement_of(lifter->script, kind, none, none, none);
    Value *values = values_of(lifter->script, &statement);
    for (const uint8_t *operand = op_table[instr->op].shape->stream; *operand != OPD_END; operand++) {
        if (operand_bank(*operand) != NO_BANK)
            values[operand_place(*operand)] =
                register_value(operand_bank(*operand), (unsigned)operand_get(instr, *operand));
    }
    statement.op = instr->op;
    statement.type = instr->type;
    statement.width = instr->bit;
    statement.instr = instr;
    lifter->at++;
    return statement;
}

static bool is_alu(const Instr *instr)
{
    return instr->op >= OP_OR && instr->op <= OP_MOD;
}

static bool is_float_alu(const Instr *instr)
{
    return instr->op >= OP_FADD && instr->op <= OP_FDIV && instr->bit == FULL_FLOAT_WIDTH;
}

static bool has_compare_form(const Instr *instr)
{
    return (instr->op >= OP_CMPE && instr->op <= OP_CMPG) ||
           (instr->op >= OP_FCMPE && instr->op <= OP_FCMPG && instr->bit == FULL_FLOAT_WIDTH);
}

static bool is_short_float(const Instr *instr)
{
    return instr->op == OP_FLIMM && instr->type <= FLOAT_FRACTION && instr->bit == FULL_FLOAT_WIDTH;
}

/* Whether a comparison, a CND of its result and a jump come `ahead` places on. */
static bool starts_branch(const Lifter *lifter, uint32_t ahead)
{
    const Instr *compare = lifter_peek(lifter, ahead), *guard = lifter_peek(lifter, ahead + 1);
    const Instr *jump = lifter_peek(lifter, ahead + 2);
    return has_compare_form(compare) && compare->d == REG_SCRATCH && guard->op == OP_CND &&
           guard->a == REG_SCRATCH && jump->op == OP_PLIMM && instr_is_jump(jump);
}

static bool has_packed_form(const Lifter *lifter, uint32_t ahead)
{
    const Instr *instr = lifter_peek(lifter, ahead);
    bool compares = has_compare_form(instr) && (instr->bit2 == FULL_WIDTH || starts_branch(lifter, ahead));
    return instr->prefixes == 0 && (is_alu(instr) || is_float_alu(instr) || compares);
}

/* Arithmetic or a comparison; `load` is the constant that it finds in R3F or F3F, or NULL. */
static Statement take_operation(Lifter *lifter, const Instr *load, bool may_branch)
{
    Lifter before = *lifter;
    bool branches = may_branch && starts_branch(lifter, 0);
    Statement statement = take(lifter, has_compare_form(lifter_peek(lifter, 0)) ? DO_COMPARE : DO_ALU);
    Value *values = values_of(lifter->script, &statement);
    bool is_integer = values[AT_A].bank == BANK_R;
    if (load != NULL) {
        values[values[AT_B].number == REG_SCRATCH ? AT_B : AT_A] = constant_value((int32_t)load->imm);
        statement.instr = load;
    }
    statement.is_pure = is_integer && statement.width == FULL_WIDTH &&
                        operation_cannot_trap(statement.op, values[AT_B]) &&
                        lifter_is_plain(&before, values[AT_A]) && lifter_is_plain(&before, values[AT_B]);
    if (statement.op == OP_OR && same_value(values[AT_A], values[AT_B])) {
        statement.kind = DO_MOVE;
        values[AT_B] = constant_value(0);
    }
    if (branches) {
        statement.kind = DO_BRANCH;
        statement.label = lifter_peek(lifter, 1)->aux;
        values[AT_D] = constant_value(0);
        lifter->at += 2;
    }
    return statement;
}

/* Whether the next instruction only gives a constant operand to the one after it. */
static bool loads_operand(const Lifter *lifter)
{
    const Instr *load = lifter_peek(lifter, 0), *use = lifter_peek(lifter, 1);
    if (load->d != REG_SCRATCH || !has_packed_form(lifter, 1) ||
        (use->a == REG_SCRATCH) == (use->b == REG_SCRATCH))
        return false;
    const InstrFacts *facts = &lifter->facts[lifter->at + 1];
    if (use->op >= OP_FCMPE)
        return is_short_float(load) && (use->b == REG_SCRATCH || !has_compare_form(use));
    bool can_mirror = use->bit == FULL_WIDTH && !(facts->not_plain.r & BIT(use->b));
    return load->op == OP_LIMM && load->bit == use->bit &&
           (use->d == REG_SCRATCH || !(facts->live_after.r & BIT(REG_SCRATCH))) &&
           (use->b == REG_SCRATCH || !has_compare_form(use) || can_mirror);
}

static bool is_whole_access(const Instr *instr)
{
    return instr->prefixes == 0 &&
           (instr->op == OP_SMEM || (instr->op == OP_LMEM && instr->bit == FULL_WIDTH));
}

static unsigned accessed_pointer(const Instr *access)
{
    return access->op == OP_SMEM ? access->d : access->a;
}

static Statement take_access(Lifter *lifter, bool may_increment)
{
    const Instr *instr = lifter_peek(lifter, 0);
    Statement statement = take(lifter, instr->op == OP_LMEM ? DO_LOAD : DO_STORE);
    Value *values = values_of(lifter->script, &statement);
    if (instr->op == OP_SMEM) {
        values[AT_C] = values[AT_A];
        values[AT_A] = register_value(BANK_P, instr->d);
    }
    statement.increments =
        may_increment && lifter_accept_increment(lifter, accessed_pointer(instr), instr->type);
    return statement;
}

/* A PADD, perhaps as the index of the access after it. `load` is as for take_operation. */
static Statement take_offset(Lifter *lifter, const Instr *load, bool may_index)
{
    Statement offset = take(lifter, DO_OFFSET);
    if (load != NULL)
        values_of(lifter->script, &offset)[AT_B] = constant_value((int32_t)load->imm);
    const Instr *next = lifter_peek(lifter, 0);
    if (!may_index || offset.instr->d != REG_SCRATCH || !is_whole_access(next) ||
        accessed_pointer(next) != REG_SCRATCH || next->type != offset.type)
        return offset;
    Statement access = take_access(lifter, false);
    memcpy(values_of(lifter->script, &access) + AT_A, values_of(lifter->script, &offset) + AT_A,
           2 * sizeof(Value));
    access.is_indexed = true;
    access.writes.p = BIT(REG_SCRATCH);
    return access;
}

/* A PLIMM: a jump, the load of a label, or with the jump after it a call. */
static Statement take_address(Lifter *lifter, bool may_call)
{
    const Instr *load = lifter_peek(lifter, 0), *jump = lifter_peek(lifter, 1);
    bool calls = may_call && lifter_sees_call(lifter) && jump->op == OP_PLIMM && instr_is_jump(jump);
    lifter->at += calls;
    Statement statement = take(lifter, calls ? DO_CALL : instr_is_jump(load) ? DO_JUMP : DO_ADDRESS);
    statement.label = statement.instr->aux;
    statement.ends_flow = statement.kind == DO_JUMP;
    if (statement.kind != DO_ADDRESS)
        statement.count = 0;
    return statement;
}

static Statement take_escape(Lifter *lifter)
{
    Statement statement = take(lifter, DO_ESCAPE);
    if (statement.op == OP_XCALL) {
        const Symbol *callee = &lifter->script->module->symbols.items[statement.instr->aux];
        statement.writes = UNSAVED_REGISTERS;
        statement.reads = regs_union(passed_registers(callee->takes), UNSAVED_REGISTERS);
    }
    return statement;
}

/* A guarded statement must be one instruction, so it is taken `alone`. */
static Statement take_single(Lifter *lifter, bool alone)
{
    const Instr *instr = lifter_peek(lifter, 0);
    bool reads_float_scratch = instr->op >= OP_FCMPE && instr->b == REG_SCRATCH;
    bool is_lone_branch = alone && has_compare_form(instr) && instr->bit2 != FULL_WIDTH;
    if (has_packed_form(lifter, 0) && !reads_float_scratch && !is_lone_branch)
        return take_operation(lifter, NULL, !alone);
    if (is_whole_access(instr))
        return take_access(lifter, !alone);
    if (instr->op == OP_PADD && instr->bit == FULL_WIDTH)
        return take_offset(lifter, NULL, !alone);
    if (instr->op == OP_PLIMM)
        return take_address(lifter, !alone);

    bool moves = instr->op == OP_LIMM || is_short_float(instr);
    if (!moves && instr->op != OP_PCP && instr->op != OP_CND && instr->op != OP_LB)
        return take_escape(lifter);
    Statement statement = take(lifter, moves                 ? DO_MOVE
                                       : instr->op == OP_PCP ? DO_COPY_POINTER
                                       : instr->op == OP_CND ? DO_GUARD
                                                             : DO_LABEL);
    if (moves)
        values_of(lifter->script, &statement)[AT_A] = constant_value((int32_t)instr->imm);
    statement.is_pure = instr->op == OP_LIMM && instr->bit == FULL_WIDTH;
    statement.ends_flow = instr_is_jump(instr);
    statement.label = instr->op == OP_LB ? instr->aux : NO_INDEX;
    return statement;
}

static Statement take_statement(Lifter *lifter)
{
    const Instr *load = lifter_peek(lifter, 0), *use = lifter_peek(lifter, 1);
    if (loads_operand(lifter)) {
        lifter->at++;
        return take_operation(lifter, load, true);
    }
    if (load->op == OP_LIMM && load->d == REG_SCRATCH && load->bit == FULL_WIDTH && use->op == OP_PADD &&
        use->b == REG_SCRATCH && use->bit == FULL_WIDTH) {
        lifter->at++;
        return take_offset(lifter, load, true);
    }
    return take_single(lifter, false);
}

/* Makes `t = a * k; d = t + b` one statement, if nothing else needs t or R3E. */
static bool fuse_multiply_add(Script *script, const Statement *add, RegSet live)
{
    Statement *multiply = &VEC_LAST(script->code);
    if (multiply->kind != DO_ALU || !multiply->is_pure || multiply->is_guarded || add->op != OP_ADD ||
        (multiply->op != OP_MUL && multiply->op != OP_SHL))
        return false;
    Value *product = values_of(script, multiply);
    const Value *sum = values_of(script, add);
    Value other = sum[same_value(sum[AT_A], product[AT_D]) ? AT_B : AT_A];
    bool uses_product = same_value(sum[AT_A], product[AT_D]) != same_value(sum[AT_B], product[AT_D]);
    int32_t factor = product[AT_B].number;
    if (!is_constant(product[AT_B]) || !uses_product || (!is_constant(other) && other.number >= REG_PRODUCT))
        return false;
    factor = multiply->op == OP_SHL ? (int32_t)(1U << factor) : factor;
    live.r &= ~BIT(sum[AT_D].number);
    if (regs_have(live, product[AT_D]) || (live.r & BIT(REG_PRODUCT)) ||
        (factor >= FIRST_MULTIPLIER_INDEX && factor < FIRST_MULTIPLIER_INDEX + MULTIPLIER_COUNT))
        return false;
    multiply->kind = DO_MULTIPLY_ADD;
    product[AT_D] = sum[AT_D];
    product[AT_B] = other;
    product[AT_C] = constant_value(factor);
    return true;
}

static void add_statement(Lifter *lifter)
{
    Script *script = lifter->script;
    bool is_guarded = script->code.count > 0 && VEC_LAST(script->code).kind == DO_GUARD;
    if (!is_guarded && (lift_api_call(lifter) || lift_block(lifter)))
        return;
    Statement statement = is_guarded ? take_single(lifter, true) : take_statement(lifter);
    statement.is_guarded = is_guarded;
    statement.ends_flow = statement.ends_flow && !is_guarded;
    if (statement.is_pure && !is_guarded && statement.kind != DO_BRANCH) {
        RegSet live = lifter->facts[lifter->at - 1].live_after;
        bool is_dead = !regs_have(live, values_of(script, &statement)[AT_D]);
        bool may_fuse = statement.kind == DO_ALU && script->code.count > 0;
        if (is_dead || (may_fuse && fuse_multiply_add(script, &statement, live)))
            return;
    }
    VEC_PUSH(script->arena, script->code, statement);
}

/* Each block keeps the first of the labels that name it. */
static void lift_data(Script *script)
{
    const Module *module = script->module;
    script->data.items = ARENA_ARRAY(script->arena, Statement, module->blocks.count);
    script->data.count = script->data.capacity = module->blocks.count;
    VEC_EACH (const Instr, instr, module->code) {
        if (instr->op == OP_DATA) {
            script->data.items[instr->aux] = statement_new(script, DO_DATA, NULL, 0);
            script->data.items[instr->aux].instr = instr;
        }
    }
    for (uint32_t label = module->labels.count; label-- > 0;)
        if (module->labels.items[label].block != NO_INDEX)
            script->data.items[module->labels.items[label].block].label = label;
}

Script script_lift(Task *task, Arena *arena, const Module *module, bool for_upstream)
{
    InstrFacts *facts = ARENA_ARRAY(arena, InstrFacts, module->code.count + 1);
    const Flow *flow =
        flow_build(task, arena, module, &(FlowOptions){.passes_off = OSE_PASS_IDIOMS, .level = LEVEL_SAFE});
    VEC_EACH (const FlowBlock, block, flow->blocks)
        note_block(flow, block, facts);
    keep_product_register(flow, facts);
    mark_reached(arena, module, facts);

    Script script = {
        .arena = arena, .module = module, .for_upstream = for_upstream, .label_count = module->labels.count};
    lift_data(&script);
    VEC_RESERVE(arena, script.code, module->code.count);
    Lifter lifter = {&script, module->code.items, facts, 0, module->code.count};
    while (lifter.at < lifter.count) {
        const Instr *instr = lifter_peek(&lifter, 0);
        bool names_data = instr->op == OP_LB && module->labels.items[instr->aux].block != NO_INDEX;
        if (!facts[lifter.at].is_reached || names_data || instr->op == OP_DATA || instr->op == OP_NOP)
            lifter.at++;
        else
            add_statement(&lifter);
    }
    script_compact(&script);
    return script;
}
