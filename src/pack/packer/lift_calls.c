/* lift_calls.c - recognise API calls and allocations, and draw their arguments into them. */
#include "bytecode/arithmetic.h"
#include "pack/packer/lifter.h"

enum {
    COLOUR_ARGUMENT = API_FIRST_ARGUMENT + 1,
    ARGUMENT_REACH = 64,  /* how many statements back an argument is looked for */
    TEXT_CALL_LENGTHS = 4 /* a call with text takes the lengths of this many arrays */
};

#define REGISTER_RUN(first, count) ((BIT(count) - 1) << (first))
#define EXPANSION_REGISTERS REGISTER_RUN(API_FIRST_REGISTER, REG_TYPE + 1 - API_FIRST_REGISTER)

/* Whether a packed call, which takes the argument at `width`, could copy `source` itself. */
static bool is_plain_move(const Statement *move, Value source, unsigned width)
{
    if (move->kind != DO_MOVE)
        return false;
    if (is_constant(source))
        return move->width >= width && move->width <= FULL_WIDTH && fits_width(source.number, move->width);
    return !(EXPANSION_REGISTERS & BIT(source.number)) && source.number != REG_SCRATCH &&
           (move->is_pure || (move->width == NARROW_WIDTH && width == NARROW_WIDTH));
}

/* The statement that last set `reg`, if it is a move that can be put off until now; else NULL. */
static Statement *last_move(const Script *script, unsigned reg, unsigned width)
{
    RegSet changed = {0};
    uint32_t limit = script->code.count > ARGUMENT_REACH ? script->code.count - ARGUMENT_REACH : 0;
    for (uint32_t i = script->code.count; i-- > limit;) {
        Statement *statement = &script->code.items[i];
        RegSet written = statement_writes(script, statement);
        if (statement_is_barrier(statement))
            return NULL;
        if (written.r & BIT(reg)) {
            Value source = values_of(script, statement)[AT_A];
            return is_plain_move(statement, source, width) && !regs_have(changed, source) ? statement : NULL;
        }
        if (statement_reads(script, statement).r & BIT(reg))
            return NULL;
        changed = regs_union(changed, written);
    }
    return NULL;
}

/* What an argument in `reg` is. A move that gave it is dropped. */
static Value take_argument(Script *script, unsigned reg, unsigned width)
{
    Statement *move = last_move(script, reg, width);
    if (move == NULL)
        return register_value(BANK_R, reg);
    Value source = values_of(script, move)[AT_A];
    source.is_narrowed = !is_constant(source) && move->width == NARROW_WIDTH;
    *move = (Statement){.kind = DO_NOTHING};
    return source;
}

static bool accept_pointer_copy(Lifter *lifter, unsigned d, unsigned source)
{
    return lifter_accept(lifter, (Instr){.op = OP_PCP, .d = (uint8_t)d, .a = (uint8_t)source});
}

static bool accept_block(Lifter *lifter, Op op, unsigned pointer, unsigned length)
{
    return lifter_accept(
        lifter,
        (Instr){.op = op, .d = pointer, .a = REG_TYPE, .b = length, .bit = FULL_WIDTH, .bit2 = FULL_WIDTH});
}

/* The store of one item of an inline array. It may not come from a register in `unusable`. */
static bool accept_item(Lifter *lifter, unsigned type, uint64_t unusable, Value *item)
{
    const Instr *load = lifter_peek(lifter, 0);
    bool is_loaded =
        load->op == OP_LIMM && load->d == REG_TYPE && load->bit > 0 && fits_width(load->imm, load->bit);
    lifter->at += is_loaded;
    const Instr *store = lifter_peek(lifter, 0);
    *item = is_loaded ? constant_value((int32_t)load->imm) : register_value(BANK_R, store->a);
    bool is_readable = is_loaded ? store->a == REG_TYPE && store->bit <= load->bit && load->bit <= FULL_WIDTH
                                 : !(unusable & BIT(store->a)) && lifter_is_plain(lifter, *item);
    return is_readable && store->bit <= FULL_WIDTH &&
           lifter_accept(
               lifter,
               (Instr){.op = OP_SMEM, .a = store->a, .d = REG_CURSOR, .type = type, .bit = store->bit}) &&
           lifter_accept_increment(lifter, REG_CURSOR, type);
}

/* Judging only by its allocation, which comes after the loads of a length and a type. */
static bool starts_inline_array(const Lifter *lifter)
{
    return lifter_peek(lifter, 2)->op == OP_TALLOC;
}

/* Appends the items of an inline array to the script's values, and returns their count or NO_INDEX. */
static uint32_t accept_array(Lifter *lifter, unsigned type, unsigned length, unsigned pointer)
{
    int32_t count = (int32_t)lifter_peek(lifter, 0)->imm;
    if (count < 0 || !lifter_accept_constant(lifter, length, count) ||
        !lifter_accept_constant(lifter, REG_TYPE, (int32_t)type) ||
        !accept_block(lifter, OP_TALLOC, REG_CURSOR, length) ||
        !accept_pointer_copy(lifter, pointer, REG_CURSOR))
        return NO_INDEX;
    uint64_t unusable = REGISTER_RUN(API_FIRST_REGISTER, length + 1 - API_FIRST_REGISTER) | BIT(REG_TYPE);
    for (int32_t i = 0; i < count; i++) {
        Value item;
        if (!accept_item(lifter, type, unusable, &item))
            return NO_INDEX;
        VEC_PUSH(lifter->script->arena, lifter->script->values, item);
    }
    return (uint32_t)count;
}

static bool accept_release(Lifter *lifter, unsigned type, uint32_t count)
{
    return lifter_accept_constant(lifter, REG_LENGTH, (int32_t)count) &&
           lifter_accept_constant(lifter, REG_TYPE, (int32_t)type) &&
           accept_block(lifter, OP_TFREE, REG_SCRATCH, REG_LENGTH);
}

/* Returns the facts of the call that comes next, having moved to its return label, or NULL. */
static const InstrFacts *accept_call(Lifter *lifter)
{
    if (!lifter_sees_call(lifter) || lifter->facts[lifter->at + 1].api == 0)
        return NULL;
    lifter->at += 2;
    return &lifter->facts[lifter->at - 1];
}

static Statement begin_call_statement(Script *script, const PackedApi *api)
{
    Statement call = statement_new(script, DO_API, NULL, 0);
    for (unsigned i = 0; i < AT_ARGUMENTS + (unsigned)api->arguments; i++)
        VEC_PUSH(script->arena, script->values, constant_value(0));
    call.number = api->number;
    call.written = 1 << AT_D | 1 << AT_RESULT_POINTER;
    call.writes.r =
        REGISTER_RUN(API_FIRST_REGISTER, 1 + api->arguments) | api->leaves_whole * BIT(API_FIRST_REGISTER);
    call.writes.p = BIT(REG_RETURN) | (api->results > 1 ? BIT(API_FIRST_ARGUMENT) : 0);
    return call;
}

static const InstrFacts *accept_text_call(Lifter *lifter, const PackedApi *api, Statement *call)
{
    Script *script = lifter->script;
    unsigned reg = API_FIRST_ARGUMENT + api->arguments;
    uint32_t first_item = script->values.count, numbers = 0;
    call->text_count = accept_array(lifter, T_UINT8, reg, API_FIRST_ARGUMENT);
    if (call->text_count == NO_INDEX ||
        text_modes(script->values.items + first_item, call->text_count, script->for_upstream) == 0)
        return NULL;
    call->has_numbers = starts_inline_array(lifter);
    if (call->has_numbers &&
        (numbers = accept_array(lifter, T_SINT32, reg + 1, API_FIRST_ARGUMENT + 1)) == NO_INDEX)
        return NULL;
    for (unsigned unused = 1 + call->has_numbers; unused < TEXT_CALL_LENGTHS; unused++)
        if (!lifter_accept_constant(lifter, reg + unused, 0))
            return NULL;
    const InstrFacts *facts = accept_call(lifter);
    lifter->at++; /* past the return label */
    if (facts == NULL || facts->api != api->number ||
        (call->has_numbers && !accept_release(lifter, T_SINT32, numbers)) ||
        !accept_release(lifter, T_UINT8, call->text_count))
        return NULL;
    call->writes.r |= REGISTER_RUN(reg, TEXT_CALL_LENGTHS) | BIT(REG_LENGTH) | BIT(REG_TYPE);
    call->writes.p |= REGISTER_RUN(API_FIRST_ARGUMENT, 1 + call->has_numbers) | BIT(REG_CURSOR);
    return facts;
}

/* A packed call leaves narrow values in its registers, so the program must not read them afterwards. */
static bool can_take_arguments(const Lifter *lifter, const PackedApi *api, const InstrFacts *facts)
{
    uint64_t narrow_arguments = BIT(api->arguments) - 1 - api->wide;
    uint64_t narrowed = (1 | narrow_arguments << 1) & ~(uint64_t)api->leaves_whole; /* from R30 */
    if (facts->live_after.r & narrowed << API_FIRST_REGISTER)
        return false;
    for (unsigned i = 0; i < api->arguments; i++) {
        if ((facts->not_plain.r & BIT(API_FIRST_ARGUMENT + i)) &&
            last_move(lifter->script, API_FIRST_ARGUMENT + i, api_argument_width(api, i)) == NULL)
            return false;
    }
    return true;
}

static void take_results(Lifter *lifter, const PackedApi *api, Value *values)
{
    values[AT_D] = register_value(BANK_R, API_FIRST_REGISTER);
    if (api->results > 1)
        values[AT_RESULT_POINTER] = register_value(BANK_P, API_FIRST_ARGUMENT);
    lifter->at++; /* past the return label */
    const Instr *copy = lifter_peek(lifter, 0);
    if (lifter_accept(lifter, (Instr){.op = OP_OR,
                                      .d = copy->d,
                                      .a = API_FIRST_REGISTER,
                                      .b = API_FIRST_REGISTER,
                                      .bit = FULL_WIDTH}))
        values[AT_D].number = copy->d;
    copy = lifter_peek(lifter, 0);
    if (api->results > 1 && copy->d != REG_SCRATCH &&
        accept_pointer_copy(lifter, copy->d, API_FIRST_ARGUMENT))
        values[AT_RESULT_POINTER].number = copy->d;
}

static bool lift_packed_call(Lifter *lifter, const PackedApi *api)
{
    Script *script = lifter->script;
    Lifter ahead = *lifter;
    Statement call = begin_call_statement(script, api);
    const InstrFacts *facts = api->has_text ? accept_text_call(&ahead, api, &call) : accept_call(&ahead);
    if (facts == NULL || !can_take_arguments(lifter, api, facts)) {
        script->values.count = call.first;
        return false;
    }
    call.count = script->values.count - call.first;
    call.ends_flow = facts->ends_program;
    call.reads_colour_later = (facts->live_after.r & BIT(COLOUR_ARGUMENT)) != 0;
    Value *values = values_of(script, &call);
    for (unsigned i = api->arguments; i-- > 0;)
        values[AT_ARGUMENTS + i] = take_argument(script, API_FIRST_ARGUMENT + i, api_argument_width(api, i));
    take_argument(script, API_FIRST_REGISTER, NARROW_WIDTH);
    if (api->results > 0)
        take_results(&ahead, api, values);
    VEC_PUSH(script->arena, script->code, call);
    *lifter = ahead;
    return true;
}

static bool lift_plain_call(Lifter *lifter)
{
    Script *script = lifter->script;
    const InstrFacts *facts = accept_call(lifter);
    if (facts == NULL)
        return false;
    Instr step = {.op = STEP_API, .imm = facts->api, .a = MAX_PASSED_REGISTERS};
    Statement call = statement_new(script, DO_PLAIN_API, NULL, 0);
    call.number = facts->api;
    call.ends_flow = facts->ends_program;
    call.reads = step_reads(&step);
    call.writes =
        regs_union(step_writes(&step), (RegSet){.r = BIT(API_FIRST_REGISTER), .p = BIT(REG_RETURN)});
    take_argument(script, API_FIRST_REGISTER, NARROW_WIDTH);
    VEC_PUSH(script->arena, script->code, call);
    return true;
}

bool lift_api_call(Lifter *lifter)
{
    if (starts_inline_array(lifter))
        return lift_packed_call(lifter, packed_api(API_PUT_STRING)) ||
               lift_packed_call(lifter, packed_api(API_DRAW_STRING));
    const PackedApi *api = packed_api(lifter->facts[lifter->at + 1].api);
    return (api != NULL && !api->has_text && lift_packed_call(lifter, api)) || lift_plain_call(lifter);
}

/* The loop of api_malloc_initInt, when the length is known not to be 0. */
static bool accept_fill(Lifter *lifter, unsigned pointer, unsigned type, Value *fill)
{
    if (!accept_pointer_copy(lifter, REG_CURSOR, pointer))
        return false;
    const Instr *move = lifter_peek(lifter, 0), *head = lifter_peek(lifter, 2),
                *test = lifter_peek(lifter, 8);
    *fill = move->op == OP_LIMM ? constant_value((int32_t)move->imm) : register_value(BANK_R, move->a);
    Instr sequence[] = {
        {.op = move->op == OP_LIMM ? OP_LIMM : OP_OR,
         .d = REG_FILL,
         .imm = move->imm,
         .a = move->a,
         .b = move->a},
        {.op = OP_LIMM, .d = REG_TYPE},
        {.op = OP_LB, .imm = head->imm, .type = head->type},
        {.op = OP_SMEM, .a = REG_FILL, .d = REG_CURSOR, .type = type},
        {.op = OP_LIMM, .d = REG_SCRATCH, .imm = 1},
        {.op = OP_PADD, .d = REG_CURSOR, .a = REG_CURSOR, .b = REG_SCRATCH, .type = type},
        {.op = OP_LIMM, .d = REG_SCRATCH, .imm = 1},
        {.op = OP_ADD, .d = REG_TYPE, .a = REG_TYPE, .b = REG_SCRATCH},
        {.op = OP_CMPNE, .d = REG_SCRATCH, .a = REG_LENGTH, .b = REG_TYPE, .bit2 = test->bit2},
        {.op = OP_CND, .a = REG_SCRATCH},
        {.op = OP_PLIMM, .d = REG_SCRATCH, .imm = head->imm}};
    for (size_t i = 0; i < COUNT_OF(sequence); i++) {
        sequence[i].bit = FULL_WIDTH;
        if (!lifter_accept(lifter, sequence[i]))
            return false;
    }
    return true;
}

bool lift_block(Lifter *lifter)
{
    Script *script = lifter->script;
    const Instr *instr = lifter_peek(lifter, 0);
    bool frees = instr->op == OP_TFREE || instr->op == OP_MFREE;
    bool has_form = instr->op == OP_MALLOC || (!script->for_upstream && (frees || instr->op == OP_TALLOC));
    if (!has_form || (lifter->facts[lifter->at].not_plain.r & (BIT(REG_TYPE) | BIT(REG_LENGTH))) ||
        !accept_block(lifter, instr->op, instr->d, REG_LENGTH))
        return false;
    Value length = take_argument(script, REG_LENGTH, FULL_WIDTH);
    Value type = take_argument(script, REG_TYPE, FULL_WIDTH), fill;
    Statement block = statement_of(script, DO_BLOCK, register_value(BANK_P, instr->d), type, length);
    block.op = instr->op;
    block.written = frees ? 0 : 1 << AT_D;
    block.writes.r = BIT(REG_TYPE) | BIT(REG_LENGTH);

    /* Upstream's expansion of the fill stops after one element. */
    Lifter ahead = *lifter;
    if (instr->op == OP_MALLOC && !script->for_upstream && is_constant(type) &&
        accept_fill(&ahead, instr->d, (uint8_t)type.number, &fill)) {
        *lifter = ahead;
        block.fills = true;
        block.writes = regs_union(block.writes, (RegSet){.r = BIT(REG_FILL), .p = BIT(REG_CURSOR)});
        values_of(script, &block)[AT_C] = fill;
    }
    VEC_PUSH(script->arena, script->code, block);
    return true;
}
