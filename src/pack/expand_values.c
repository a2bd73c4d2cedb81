/* expand_values.c - expand copies, arithmetic and comparisons, and the vectors that repeat them. */
#include "pack/expander.h"

void expand_vector_prefix(Expander *expander, unsigned code)
{
    uint32_t count = 2;
    if (code & VECTOR_COUNTED) {
        Number number = field_number(expander, ROLE_COUNT);
        count = number.payload + (number.bits == 3 ? VECTOR_SHORT_BIAS : 0);
    }
    expander->vector = (Vector){count, true, (code & VECTOR_STEPPING) != 0};
    expansion_remark(expander, code, &count, code & VECTOR_COUNTED);
}

Vector vector_take(Expander *expander, bool allows_stepping)
{
    Vector vector = expander->vector;
    if (!take_prefix(&expander->vector.is_pending))
        return (Vector){.count = 1};
    if (vector.count == 0)
        REFUSE(expander, "a vector of no instructions");
    if (vector.steps_sources && !allows_stepping)
        REFUSE(expander, "this instruction cannot be a stepping vector");
    return vector;
}

static Vector take_float_vector(Expander *expander)
{
    if (expander->vector.count == 0)
        expander->vector.count = 1;
    return vector_take(expander, true);
}

void expand_move(Expander *expander)
{
    Integer first = field_integer(expander, ROLE_INTEGER, TABLE_GENERAL);
    unsigned d = field_destination(expander, BANK_R);
    Vector vector = vector_take(expander, true);
    for (uint32_t i = 0; i <= vector.count; i++) {
        uint32_t lane = i % vector.count; /* the first lane's touches are made again at the end */
        Integer source = first;
        if (source.is_register && vector.steps_sources)
            source.value = (int32_t)field_register(expander, source.value + lane);
        if (i < vector.count)
            expansion_move(expander, field_register(expander, d + lane), source,
                           width_or(source.stated_width, FULL_WIDTH));
        if (source.is_register)
            state_touch(&expander->state, BANK_R, source.value);
        state_touch(&expander->state, BANK_R, d + lane);
    }
}

void expand_float_move(Expander *expander)
{
    Instr load;
    if (field_float(expander, &load) != REG_SCRATCH)
        REFUSE(expander, "a float load takes only a constant");
    unsigned d = field_destination(expander, BANK_F);
    Vector vector = take_float_vector(expander);
    for (uint32_t lane = 0; lane < vector.count; lane++) {
        load.d = (uint8_t)field_register(expander, d + lane);
        expansion_add(expander, &load);
        state_write(&expander->state, load.d,
                    FULL_FLOAT_WIDTH); /* yes, of the integer register: files depend on it */
        state_touch(&expander->state, BANK_F, load.d);
    }
    state_touch(&expander->state, BANK_F, d);
}

/* The two sources of arithmetic or a comparison. */
typedef struct {
    Bank bank;
    unsigned a, b; /* b is REG_SCRATCH for a constant */
    Integer integer;
} Sources;

static Sources take_sources(Expander *expander, Bank bank, Table table)
{
    Sources sources = {.bank = bank, .a = field_source(expander, bank), .integer = integer_register(0)};
    if (bank == BANK_R) {
        sources.integer = field_integer(expander, ROLE_INTEGER, table);
        sources.b = sources.integer.is_register ? (unsigned)sources.integer.value : REG_SCRATCH;
        return sources;
    }
    Instr load;
    sources.b = field_float(expander, &load);
    load.d = REG_SCRATCH;
    if (sources.b == REG_SCRATCH)
        expansion_add(expander, &load);
    return sources;
}

static unsigned lane_source(Expander *expander, unsigned reg, Vector vector, uint32_t lane)
{
    return vector.steps_sources && reg != REG_SCRATCH ? field_register(expander, reg + lane) : reg;
}

static uint32_t alu_width(const Expander *expander, const Sources *sources)
{
    if (sources->bank == BANK_F)
        return FULL_FLOAT_WIDTH;
    uint32_t known = narrower(expander->state.widths[sources->a], known_width(expander, sources->integer));
    return width_or(sources->integer.stated_width, width_or(known, FULL_WIDTH));
}

void expand_alu(Expander *expander, unsigned code)
{
    Bank bank = code >= CODE_FADD ? BANK_F : BANK_R;
    Sources sources = take_sources(expander, bank, bank == BANK_R ? alu_codes[code - CODE_OR].table : 0);
    bool is_apart = take_prefix(&expander->prefix_d);
    bool exchanges = take_prefix(&expander->prefix_4) != (code == CODE_REVERSE_SUB);
    unsigned first = is_apart ? field_destination(expander, bank) : sources.a;
    Instr instr = {.op = op_with_opcode(code == CODE_REVERSE_SUB ? CODE_SUB : code)};
    uint32_t width = alu_width(expander, &sources);
    instr.bit = width_operand(width);

    Vector vector = bank == BANK_F ? take_float_vector(expander) : vector_take(expander, true);
    for (uint32_t i = 0; i <= vector.count; i++) {
        uint32_t lane = i % vector.count; /* as in expand_move */
        instr.d = (uint8_t)field_register(expander, first + lane);
        unsigned a = is_apart ? lane_source(expander, sources.a, vector, lane) : instr.d;
        unsigned b = lane_source(expander, sources.b, vector, lane);
        instr.a = (uint8_t)(exchanges ? b : a);
        instr.b = (uint8_t)(exchanges ? a : b);
        if (i < vector.count) {
            expansion_operand(expander, sources.integer, width);
            expansion_add(expander, &instr);
        }
        if (bank == BANK_R)
            state_write(&expander->state, instr.d, width);
        expansion_touch(expander, bank, instr.a);
        expansion_touch(expander, bank, instr.b);
        state_touch(&expander->state, bank, instr.d);
    }
}

void expand_multiply_add(Expander *expander)
{
    if (expander->prefix_4 || expander->prefix_d)
        REFUSE(expander, "a multiply-add takes no prefix");
    int32_t multiplier = field_integer(expander, ROLE_INTEGER, TABLE_MULTIPLIER).value;
    if (multiplier >= FIRST_MULTIPLIER_INDEX && multiplier < FIRST_MULTIPLIER_INDEX + MULTIPLIER_COUNT)
        multiplier = expander->state.multipliers[multiplier - FIRST_MULTIPLIER_INDEX];
    Sources sources = take_sources(expander, BANK_R, TABLE_ADD);
    unsigned d = field_destination(expander, BANK_R);

    expansion_move(expander, REG_SCRATCH, integer_constant(multiplier), FULL_WIDTH);
    expansion_alu(expander, OP_MUL, REG_PRODUCT, sources.a, REG_SCRATCH, FULL_WIDTH);
    expansion_operand(expander, sources.integer, FULL_WIDTH);
    expansion_alu(expander, OP_ADD, d, REG_PRODUCT, sources.b, FULL_WIDTH);
    state_touch_multiplier(&expander->state, multiplier);
    state_touch(&expander->state, BANK_R, sources.a);
    expansion_touch(expander, BANK_R, sources.b);
    state_touch(&expander->state, BANK_R, d);
}

void expand_compare(Expander *expander, unsigned code)
{
    Bank bank = code >= CODE_FLOAT_COMPARE ? BANK_F : BANK_R;
    Sources sources = take_sources(expander, bank, TABLE_GENERAL);
    bool stores = take_prefix(&expander->prefix_d), has_target = take_prefix(&expander->prefix_4);
    uint32_t width = bank == BANK_F ? FULL_FLOAT_WIDTH
                                    : width_or(sources.integer.stated_width,
                                               width_or(expander->state.widths[sources.a], FULL_WIDTH));
    unsigned d = stores ? field_destination(expander, BANK_R) : REG_SCRATCH;
    expansion_operand(expander, sources.integer, width);
    expansion_add(expander, &(Instr){.op = op_with_opcode(code),
                                     .d = d,
                                     .a = sources.a,
                                     .b = sources.b,
                                     .bit = width_operand(width),
                                     .bit2 = stores ? FULL_WIDTH : 1});
    state_write(&expander->state, d, FULL_WIDTH);
    state_touch(&expander->state, bank, sources.a);
    expansion_touch(expander, bank, sources.b);
    expansion_touch(expander, BANK_R, d);
    if (!stores) {
        expansion_add(expander, &(Instr){.op = OP_CND, .a = REG_SCRATCH});
        expand_jump(expander, REG_SCRATCH,
                    has_target ? number_small_signed(field_number(expander, ROLE_LABEL)) : 1);
    }
}
