/* encode_values.c - spell copies, arithmetic and comparisons, choosing among the forms that are equal. */
#include "pack/packer/encoder.h"

static bool same_float(const Statement *a, const Statement *b)
{
    return a->instr->type == b->instr->type && a->instr->imm == b->instr->imm &&
           a->instr->aux == b->instr->aux;
}

static uint32_t move_lanes(const Encoder *encoder, const Statement *move, bool steps)
{
    const Value *values = values_of(encoder->script, move);
    uint32_t lanes = 1;
    for (const Statement *lane; (lane = vector_lane(encoder, move, lanes)) != NULL; lanes++) {
        if (!same_value(values_of(encoder->script, lane)[AT_A], raised(values[AT_A], steps ? lanes : 0)) ||
            (values[AT_D].bank == BANK_F && !same_float(move, lane)))
            break;
    }
    return lanes;
}

uint32_t encode_move(Encoder *encoder, const Statement *move)
{
    Value d = values_of(encoder->script, move)[AT_D], source = values_of(encoder->script, move)[AT_A];
    bool is_first_zero = move->runs_once && equals_constant(source, 0) && regs_have(encoder->untouched, d);
    if (move->is_pure && !move->is_guarded && (is_first_zero || same_value(d, source)))
        return 1;
    uint32_t lanes = move_lanes(encoder, move, false);
    bool steps = lanes == 1 && source.number != REG_SCRATCH;
    lanes = steps ? move_lanes(encoder, move, true) : lanes;

    put_vector(encoder, lanes, steps);
    put_opcode(encoder, d.bank == BANK_F ? CODE_FLOAT_MOVE : CODE_MOVE);
    if (d.bank == BANK_F)
        put_float(encoder, source, move->instr);
    else
        put_integer(encoder, source, TABLE_GENERAL, move->width, FULL_WIDTH);
    put_unsigned(encoder, (uint32_t)d.number);
    for (uint32_t i = 0; i < lanes + (lanes > 1); i++) {
        uint32_t lane = i < lanes ? i : 0; /* the expander touches the first lane again at the end */
        state_write(&encoder->state, d.number + lane, move->width);
        touch(encoder, raised(source, steps ? lane : 0));
        touch(encoder, raised(d, lane));
    }
    return lanes;
}

/* left op right */
typedef struct {
    Op op;
    Value left, right;
} Form;

enum { MAX_FORMS = 6 };

/* Lists the other forms of one whose right operand is constant, and returns their count. */
static unsigned constant_forms(Form form, Form *forms)
{
    Value x = form.left;
    uint32_t k = (uint32_t)form.right.number;
    unsigned count = 0;
    if (form.op == OP_ADD || form.op == OP_SUB)
        forms[count++] = (Form){form.op == OP_ADD ? OP_SUB : OP_ADD, x, constant_value((int32_t)(0 - k))};
    if (form.op == OP_SHL)
        forms[count++] = (Form){OP_MUL, x, constant_value((int32_t)(1U << k))};
    if (form.op == OP_MUL && k > 0 && (k & (k - 1)) == 0)
        forms[count++] = (Form){OP_SHL, x, constant_value((int32_t)lowest_bit(k))};
    if ((form.op == OP_MUL && k == 2) || (form.op == OP_SHL && k == 1))
        forms[count++] = (Form){OP_ADD, x, x};
    if (form.op == OP_MUL && k == UINT32_MAX)
        forms[count++] = (Form){OP_SUB, constant_value(0), x};
    if ((form.op == OP_CMPL || form.op == OP_CMPGE) && form.right.number > INT32_MIN)
        forms[count++] = (Form){form.op == OP_CMPL ? OP_CMPLE : OP_CMPG, x, constant_value((int32_t)k - 1)};
    if ((form.op == OP_CMPLE || form.op == OP_CMPG) && form.right.number < INT32_MAX)
        forms[count++] = (Form){form.op == OP_CMPLE ? OP_CMPL : OP_CMPGE, x, constant_value((int32_t)k + 1)};
    return count;
}

/* Lists the forms that give the statement's result, its own among them. */
static unsigned equal_forms(const Encoder *encoder, const Statement *statement, Form forms[MAX_FORMS])
{
    const Value *values = values_of(encoder->script, statement);
    Form own = {statement->op, values[AT_A], values[AT_B]};
    Form turned = {mirrored_comparison(own.op), own.right, own.left};
    bool commutes = own.op <= OP_AND || own.op == OP_ADD || own.op == OP_MUL || own.op >= OP_CMPE;
    bool may_turn = commutes && statement->is_pure && !statement->is_guarded;
    unsigned count = 0;
    forms[count++] = may_turn && is_constant(own.left) ? turned : own;
    if (may_turn && !is_constant(own.left) && !is_constant(own.right))
        forms[count++] = turned;
    if (statement->is_pure && !statement->is_guarded && is_constant(forms[0].right))
        count += constant_forms(forms[0], forms + count);
    return count;
}

typedef struct {
    Form form;
    bool exchanges; /* the register operand is the right one */
    bool reverses;  /* and the opcode says so */
    bool steps;
    uint32_t lanes;
    unsigned nibbles;
} AluSpelling;

/* Packed arithmetic names a register first, and then a register or a constant. */
static Value first_operand(const AluSpelling *spelling)
{
    return spelling->exchanges ? spelling->form.right : spelling->form.left;
}

static Value second_operand(const AluSpelling *spelling)
{
    return spelling->exchanges ? spelling->form.left : spelling->form.right;
}

static Form lane_form(const AluSpelling *spelling, Value d, bool steps, uint32_t lane)
{
    Form form = spelling->form;
    bool follows = same_value(first_operand(spelling), d); /* so it moves with the destination */
    form.left = raised(form.left, steps || (follows && !spelling->exchanges) ? lane : 0);
    form.right = raised(form.right, steps || (follows && spelling->exchanges) ? lane : 0);
    return form;
}

static uint32_t alu_lanes(const Encoder *encoder, const Statement *alu, const AluSpelling *spelling,
                          bool steps)
{
    Value d = values_of(encoder->script, alu)[AT_D];
    uint32_t lanes = 1;
    for (const Statement *lane; (lane = vector_lane(encoder, alu, lanes)) != NULL; lanes++) {
        Form wanted = lane_form(spelling, d, steps, lanes), forms[MAX_FORMS];
        bool matches = false;
        for (unsigned i = equal_forms(encoder, lane, forms); i-- > 0;)
            matches |= forms[i].op == wanted.op && same_value(forms[i].left, wanted.left) &&
                       same_value(forms[i].right, wanted.right);
        bool has_float = d.bank == BANK_F && (is_constant(wanted.left) || is_constant(wanted.right));
        if (!matches || (has_float && !same_float(alu, lane)))
            break;
    }
    return lanes;
}

static unsigned alu_code(const AluSpelling *spelling)
{
    return spelling->reverses ? CODE_REVERSE_SUB : op_table[spelling->form.op].opcode;
}

static void price_alu(const Encoder *encoder, const Statement *alu, AluSpelling *spelling)
{
    Value d = values_of(encoder->script, alu)[AT_D];
    Value first = first_operand(spelling), second = second_operand(spelling);
    unsigned code = alu_code(spelling);
    spelling->nibbles =
        number_nibbles(source_number(encoder, first)) + (spelling->exchanges != spelling->reverses);
    if (d.bank == BANK_R)
        spelling->nibbles += number_nibbles(integer_number(encoder, second, alu_codes[code - CODE_OR].table));
    spelling->nibbles += same_value(first, d) ? (code != CODE_ADD) : 2U + (d.number >= SHORT_FORMS);
    spelling->lanes = alu_lanes(encoder, alu, spelling, false);
    spelling->steps = spelling->lanes == 1;
    if (spelling->steps)
        spelling->lanes = alu_lanes(encoder, alu, spelling, true);
}

/* The spelling with the most lanes, and then with the fewest nibbles. */
static AluSpelling choose_alu(const Encoder *encoder, const Statement *alu)
{
    enum { IN_ORDER, EXCHANGED, REVERSED };
    Form forms[MAX_FORMS];
    unsigned count = equal_forms(encoder, alu, forms);
    AluSpelling best = {.lanes = 0};
    for (const Form *form = forms; form < forms + count; form++) {
        for (unsigned way = IN_ORDER; way <= (form->op == OP_SUB ? REVERSED : EXCHANGED); way++) {
            AluSpelling spelling = {.form = *form, .exchanges = way != IN_ORDER, .reverses = way == REVERSED};
            if (is_constant(first_operand(&spelling)) ||
                is_register(second_operand(&spelling), BANK_F, REG_SCRATCH))
                continue;
            price_alu(encoder, alu, &spelling);
            if (spelling.lanes > best.lanes ||
                (spelling.lanes == best.lanes && spelling.nibbles < best.nibbles + alu->other_spelling))
                best = spelling;
        }
    }
    return best;
}

uint32_t encode_alu(Encoder *encoder, const Statement *alu)
{
    AluSpelling spelling = choose_alu(encoder, alu);
    Value d = values_of(encoder->script, alu)[AT_D];
    Value first = first_operand(&spelling), second = second_operand(&spelling);
    unsigned code = alu_code(&spelling);
    bool is_apart = !same_value(first, d);

    put_vector(encoder, spelling.lanes, spelling.steps);
    if (spelling.exchanges != spelling.reverses)
        put_opcode(encoder, CODE_PREFIX_4);
    if (is_apart)
        put_opcode(encoder, d.bank == BANK_F ? code + FLOAT_ALU_CODES : alu_codes[code - CODE_OR].inverted);
    else
        put_opcode(encoder, code == CODE_ADD ? CODE_SHORT_ADD : code);
    put_source(encoder, first);
    if (d.bank == BANK_F)
        put_float(encoder, second, alu->instr);
    else
        put_integer(
            encoder, second, alu_codes[code - CODE_OR].table, alu->width,
            width_or(narrower(width_known(encoder, first), width_known(encoder, second)), FULL_WIDTH));
    if (is_apart)
        put_unsigned(encoder, (uint32_t)d.number);

    for (uint32_t i = 0; i < spelling.lanes + (spelling.lanes > 1); i++) {
        uint32_t lane = i < spelling.lanes ? i : 0; /* as in encode_move */
        Form form = lane_form(&spelling, d, spelling.steps, lane);
        if (d.bank == BANK_R)
            state_write(&encoder->state, d.number + lane, alu->width);
        touch_operand(encoder, form.left);
        touch_operand(encoder, form.right);
        touch(encoder, raised(d, lane));
    }
    return spelling.lanes;
}

void encode_multiply_add(Encoder *encoder, const Statement *statement)
{
    const Value *values = values_of(encoder->script, statement);
    Value multiplier = values[AT_C];
    for (int32_t place = 0; place < MULTIPLIER_COUNT; place++)
        if (encoder->state.multipliers[place] == values[AT_C].number)
            multiplier.number = FIRST_MULTIPLIER_INDEX + place;
    put_opcode(encoder, CODE_MULTIPLY_ADD);
    put_plain_integer(encoder, multiplier, TABLE_MULTIPLIER);
    put_source(encoder, values[AT_A]);
    put_plain_integer(encoder, values[AT_B], TABLE_ADD);
    put_unsigned(encoder, (uint32_t)values[AT_D].number);
    state_write(&encoder->state, REG_PRODUCT, FULL_WIDTH);
    state_write(&encoder->state, (unsigned)values[AT_D].number, FULL_WIDTH);
    state_touch_multiplier(&encoder->state, values[AT_C].number);
    touch(encoder, values[AT_A]);
    touch_operand(encoder, values[AT_B]);
    touch(encoder, values[AT_D]);
}

static Form choose_comparison(const Encoder *encoder, const Statement *comparison)
{
    Form forms[MAX_FORMS];
    unsigned count = equal_forms(encoder, comparison, forms), best = 0, fewest = UINT8_MAX;
    for (unsigned i = 0; i < count && count > 1; i++) {
        unsigned nibbles = number_nibbles(source_number(encoder, forms[i].left)) +
                           number_nibbles(integer_number(encoder, forms[i].right, TABLE_GENERAL));
        if (nibbles < fewest + comparison->other_spelling) {
            best = i;
            fewest = nibbles;
        }
    }
    return forms[best];
}

void encode_comparison(Encoder *encoder, const Statement *comparison)
{
    Form form = choose_comparison(encoder, comparison);
    Value d = values_of(encoder->script, comparison)[AT_D];
    bool stores = comparison->kind == DO_COMPARE;
    if (stores || comparison->number != 1)
        put_opcode(encoder, stores ? CODE_PREFIX_D : CODE_PREFIX_4);
    put_opcode(encoder, op_table[form.op].opcode);
    put_source(encoder, form.left);
    if (form.left.bank == BANK_F)
        put_float(encoder, form.right, comparison->instr);
    else
        put_integer(encoder, form.right, TABLE_GENERAL, comparison->width,
                    width_or(width_known(encoder, form.left), FULL_WIDTH));
    if (stores) {
        put_unsigned(encoder, (uint32_t)d.number);
        state_write(&encoder->state, (unsigned)d.number, FULL_WIDTH);
    } else if (comparison->number != 1) {
        put_small_signed(encoder, comparison->number);
    }
    touch(encoder, form.left);
    touch_operand(encoder, form.right);
    touch_operand(encoder, d);
}
