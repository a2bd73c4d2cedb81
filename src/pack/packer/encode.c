/* encode.c - the encoder's main loop, and the spelling of memory, control and data. */
#include "bytecode/operand.h"
#include "pack/packer/encoder.h"

void encode_address(Encoder *encoder, Value pointer, int32_t relative)
{
    put_opcode(encoder, CODE_PREFIX_4);
    put_opcode(encoder, CODE_JUMP);
    put_small_signed(encoder, relative);
    put_unsigned(encoder, (uint32_t)pointer.number);
    touch(encoder, pointer);
}

void encode_pointer_copy(Encoder *encoder, Value d, Value source)
{
    put_opcode(encoder, CODE_COPY_POINTER);
    put_source(encoder, source);
    put_unsigned(encoder, (uint32_t)d.number);
    touch(encoder, source);
    touch(encoder, d);
}

void encode_label(Encoder *encoder, LabelKind kind)
{
    if (kind != LABEL_LOCAL)
        put_opcode(encoder, CODE_PREFIX_4);
    put_opcode(encoder, CODE_LABEL);
    if (kind != LABEL_LOCAL)
        put_unsigned(encoder, kind);
}

static void encode_label_load(Encoder *encoder, const Statement *address)
{
    const Module *module = encoder->script->module;
    Value pointer = values_of(encoder->script, address)[AT_D];
    uint32_t block = module->labels.items[address->label].block;
    /* P01 to P04 start at their blocks. But a load that looks forward stays, since the layout counts on the
     * labels that it promises. */
    if (address->runs_once && regs_have(encoder->untouched, pointer) && pointer.number >= 1 &&
        pointer.number <= PRELOADED_BLOCKS && block != NO_INDEX &&
        module->preloaded[pointer.number - 1] == block && address->number <= 0)
        return;
    encode_address(encoder, pointer, address->number);
    encoder->inferred[pointer.number] = block == NO_INDEX ? T_NONE : module->blocks.items[block].type;
}

/* Whether the type must be given, and whether prefix D must say so. */
typedef struct {
    bool is_given, needs_prefix;
} TypeField;

static TypeField type_field(Encoder *encoder, const Statement *access)
{
    int32_t pointer = values_of(encoder->script, access)[AT_A].number;
    int64_t *known = &encoder->state.types[pointer];
    TypeField field = {.is_given =
                           (*known == INFERRED_TYPE ? encoder->inferred[pointer] : *known) != access->type};
    field.needs_prefix = field.is_given && *known != T_NONE;
    if (field.is_given)
        *known = access->type;
    encoder->inferred[pointer] = access->type;
    return field;
}

/* Everything up to the index, which a pointer addition always has. */
static void put_access(Encoder *encoder, const Statement *access, unsigned code, bool has_prefix_4)
{
    const Value *values = values_of(encoder->script, access);
    TypeField type = type_field(encoder, access);
    if (type.needs_prefix)
        put_opcode(encoder, CODE_PREFIX_D);
    if (has_prefix_4)
        put_opcode(encoder, CODE_PREFIX_4);
    put_opcode(encoder, code);
    if (code == CODE_STORE)
        put_integer(encoder, values[AT_C], TABLE_GENERAL, access->width, FULL_WIDTH);
    put_source(encoder, values[AT_A]);
    if (type.is_given)
        put_unsigned(encoder, access->type);
    if (code != CODE_OFFSET)
        put_unsigned(encoder, access->is_indexed);
    if (code == CODE_OFFSET || access->is_indexed)
        put_plain_integer(encoder, values[AT_B], TABLE_ADD);
    touch_operand(encoder, values[AT_B]);
    touch(encoder, values[AT_A]);
}

/* The lanes of a vector whose instructions differ only in their destinations. */
static uint32_t equal_lanes(const Encoder *encoder, const Statement *first)
{
    const Value *values = values_of(encoder->script, first);
    uint32_t lanes = 1;
    for (const Statement *lane; !first->is_indexed && (lane = vector_lane(encoder, first, lanes)) != NULL;
         lanes++) {
        const Value *others = values_of(encoder->script, lane);
        if (lane->is_indexed || lane->increments != first->increments || lane->type != first->type ||
            !same_value(others[AT_A], values[AT_A]) || !same_value(others[AT_B], values[AT_B]))
            break;
    }
    return lanes;
}

static void put_lane_destinations(Encoder *encoder, Value d, uint32_t lanes)
{
    put_unsigned(encoder, (uint32_t)d.number);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        state_write(&encoder->state, d.number + lane, FULL_WIDTH);
        touch(encoder, raised(d, lane));
    }
    touch(encoder, d);
}

static uint32_t encode_load(Encoder *encoder, const Statement *load)
{
    uint32_t lanes = equal_lanes(encoder, load);
    put_vector(encoder, lanes, false);
    put_access(encoder, load, CODE_LOAD, !load->is_indexed && !load->increments);
    put_lane_destinations(encoder, values_of(encoder->script, load)[AT_D], lanes);
    return lanes;
}

static void encode_store(Encoder *encoder, const Statement *store)
{
    Value source = values_of(encoder->script, store)[AT_C];
    put_access(encoder, store, CODE_STORE, !store->is_indexed && !store->increments);
    state_write(&encoder->state, (unsigned)source.number, store->width);
    touch(encoder, source);
}

static void encode_offset(Encoder *encoder, const Statement *offset)
{
    const Value *values = values_of(encoder->script, offset);
    bool is_apart = !same_value(values[AT_D], values[AT_A]);
    put_access(encoder, offset, CODE_OFFSET, is_apart);
    if (is_apart)
        put_unsigned(encoder, (uint32_t)values[AT_D].number);
    encoder->inferred[values[AT_D].number] = offset->type;
    touch(encoder, values[AT_D]);
}

static void encode_block(Encoder *encoder, const Statement *block)
{
    const Value *values = values_of(encoder->script, block);
    bool has_value = !equals_constant(values[AT_C], 0);
    if (has_value || (block->op == OP_MALLOC && !block->fills))
        put_opcode(encoder, has_value ? CODE_PREFIX_4 : CODE_PREFIX_D);
    put_opcode(encoder, op_table[block->op].opcode);
    put_argument(encoder, REG_TYPE, values[AT_A], FULL_WIDTH);
    put_argument(encoder, REG_LENGTH, values[AT_B], FULL_WIDTH);
    if (block->written == 0) {
        put_source(encoder, values[AT_D]);
    } else {
        put_unsigned(encoder, (uint32_t)values[AT_D].number);
        encoder->state.types[values[AT_D].number] = values[AT_A].number;
    }
    if (has_value)
        put_argument(encoder, REG_FILL, values[AT_C], FULL_WIDTH);
    for (unsigned reg = block->fills ? REG_FILL : REG_LENGTH; reg <= REG_TYPE; reg++)
        state_write(&encoder->state, reg, UNKNOWN_WIDTH);
    touch(encoder, values[AT_D]);
}

static uint32_t encode_for(Encoder *encoder, const Statement *loop)
{
    const Value *values = values_of(encoder->script, loop);
    uint32_t lanes = equal_lanes(encoder, loop);
    uint32_t known = narrower(width_known(encoder, values[AT_A]), width_known(encoder, values[AT_B]));
    bool has_start = !equals_constant(values[AT_A], 0);
    put_vector(encoder, lanes, false);
    if (has_start)
        put_opcode(encoder, CODE_PREFIX_4);
    put_opcode(encoder, CODE_FOR);
    if (has_start)
        put_plain_integer(encoder, values[AT_A], TABLE_GENERAL);
    put_integer(encoder, values[AT_B], TABLE_GENERAL, FULL_WIDTH, width_or(known, FULL_WIDTH));
    put_lane_destinations(encoder, values[AT_D], lanes);
    return lanes;
}

static void encode_escape(Encoder *encoder, const Statement *escape)
{
    Instr instr = *escape->instr;
    if (instr.op == OP_REMARK && instr.imm == CODE_BREAKPOINT) {
        put_opcode(encoder, CODE_BREAKPOINT);
        return;
    }
    for (const uint8_t *operand = op_table[instr.op].shape->stream; *operand != OPD_END; operand++)
        if (operand_bank(*operand) != NO_BANK)
            operand_set(&instr, *operand, values_of(encoder->script, escape)[operand_place(*operand)].number);
    put_opcode(encoder, CODE_ESCAPE);
    instruction_write(encoder->script->module, &instr, LAYOUT_SHORTEST, &encoder->out);
    if (instr.op == OP_PADD)
        encoder->inferred[instr.d] = instr.type;
    if (instr.op == OP_PADD || instr.op == OP_LMEM || instr.op == OP_SMEM)
        encoder->inferred[instr.op == OP_SMEM ? instr.d : instr.a] = instr.type;
}

static void encode_data(Encoder *encoder, const Statement *data)
{
    const DataBlock *block = &encoder->script->module->blocks.items[data->instr->aux];
    if (!data_fills_bytes(block)) {
        if (data->label != NO_INDEX)
            encode_label(encoder, LABEL_GLOBAL);
        encode_escape(encoder, data);
        return;
    }
    if (data->label == NO_INDEX)
        put_opcode(encoder, CODE_PREFIX_4);
    put_opcode(encoder, CODE_DATA);
    put_unsigned(encoder, block->type);
    put_unsigned(encoder, block->length);
    write_cells(&encoder->out, block->type, block->cells, block->length);
}

static void encode_control(Encoder *encoder, const Statement *statement)
{
    switch (statement->kind) {
    case DO_GUARD:
        put_opcode(encoder, CODE_PREFIX_4);
        put_opcode(encoder, CODE_PREFIX_4);
        put_source(encoder, values_of(encoder->script, statement)[AT_A]);
        break;
    case DO_LABEL: {
        bool is_addressed = statement->label != NO_INDEX && encoder->script->is_addressed[statement->label];
        encode_label(encoder, is_addressed ? LABEL_GLOBAL : LABEL_LOCAL);
        break;
    }
    case DO_JUMP:
    case DO_CALL:
        put_opcode(encoder, statement->kind == DO_JUMP ? CODE_JUMP : CODE_CALL);
        put_small_signed(encoder, statement->number);
        break;
    case DO_FUNCTION:
        put_opcode(encoder, CODE_FUNCTION);
        if (!encoder->in_function)
            state_after_api(&encoder->state, packed_api(API_SLEEP));
        encoder->in_function = true;
        break;
    case DO_NEXT: put_opcode(encoder, CODE_NEXT); break;
    default: break; /* DO_PIXEL_START has no spelling */
    }
}

static uint32_t encode_statement(Encoder *encoder, const Statement *statement)
{
    const Script *script = encoder->script;
    if (statement->kind == DO_NEXT)
        state_write(&encoder->state, (unsigned)values_of(script, statement)[AT_D].number, FULL_WIDTH);
    if (statement->is_implied && statement->kind != DO_API)
        return 1;
    switch (statement->kind) {
    case DO_MOVE: return encode_move(encoder, statement);
    case DO_ALU: return encode_alu(encoder, statement);
    case DO_LOAD: return encode_load(encoder, statement);
    case DO_FOR: return encode_for(encoder, statement);
    case DO_ESCAPE: encode_escape(encoder, statement); break;
    case DO_MULTIPLY_ADD: encode_multiply_add(encoder, statement); break;
    case DO_COMPARE:
    case DO_BRANCH: encode_comparison(encoder, statement); break;
    case DO_STORE: encode_store(encoder, statement); break;
    case DO_OFFSET: encode_offset(encoder, statement); break;
    case DO_COPY_POINTER:
        encode_pointer_copy(encoder, values_of(script, statement)[AT_D], values_of(script, statement)[AT_A]);
        break;
    case DO_BLOCK: encode_block(encoder, statement); break;
    case DO_API: encode_api(encoder, statement); break;
    case DO_PLAIN_API: encode_plain_api(encoder, statement); break;
    case DO_ADDRESS: encode_label_load(encoder, statement); break;
    case DO_PIXELS: encode_pixels(encoder, statement); break;
    case DO_DATA: encode_data(encoder, statement); break;
    default: encode_control(encoder, statement);
    }
    return 1;
}

static void reset(Encoder *encoder, const Script *script)
{
    const Module *module = script->module;
    encoder->script = script;
    encoder->out.count = encoder->out.bytes.count = 0;
    encoder->needed_nibbles = 0;
    encoder->in_function = false;
    encoder->untouched = SAVED_REGISTERS;
    state_start(&encoder->state);
    memset(encoder->inferred, T_NONE, sizeof encoder->inferred);
    for (unsigned i = 0; i < PRELOADED_BLOCKS && module->preloaded[i] != NO_INDEX; i++)
        encoder->inferred[i + 1] = module->blocks.items[module->preloaded[i]].type;
    uint32_t spelt = script->code.count;
    while (spelt > 0 && script->code.items[spelt - 1].is_implied)
        spelt--;
    encoder->last_spelt = spelt > 0 ? &script->code.items[spelt - 1] : NULL;
}

void encoder_run(Encoder *encoder, const Script *script)
{
    reset(encoder, script);
    for (uint32_t i = 0; i < script->code.count;) {
        for (uint32_t taken = encode_statement(encoder, &script->code.items[i]); taken > 0; taken--) {
            const Statement *statement = &script->code.items[i++];
            if (encoder->in_function)
                continue;
            RegSet written = statement_writes(script, statement);
            if (statement->increments)
                written.p |= BIT(values_of(script, statement)[AT_A].number);
            encoder->untouched = regs_without(encoder->untouched, written);
        }
    }
}

size_t encoder_plain_nibbles(const Encoder *encoder)
{
    const uint8_t *bytes = encoder->out.bytes.items;
    size_t count = encoder->out.count;
    while (count > encoder->needed_nibbles && nibble_at(bytes, count - 1) == 0)
        count--;
    return count + (count == 0 || nibble_at(bytes, 0) == 0);
}
