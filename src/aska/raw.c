/* raw.c - DB and its kin. Adjacent ones add to one run of bits, which the next other statement ends. The run
 * is the contents of a data block or an inline array if one was just opened, and is otherwise code. */
#include <inttypes.h>

#include "aska/generator.h"
#include "bytecode/stream.h"

static void append_bits(Generator *g, uint32_t value, unsigned count)
{
    RawBits *raw = &g->raw;
    while (count > 0) {
        unsigned room = 8 - (unsigned)(raw->bit_count % 8);
        unsigned taken = count < room ? count : room;
        if (room == 8)
            VEC_PUSH(g->arena, raw->bytes, 0);
        count -= taken;
        VEC_LAST(raw->bytes) |= (value >> count & (BIT(taken) - 1)) << (room - taken);
        raw->bit_count += taken;
    }
}

static void begin_raw_statement(Generator *g, const Expr *call)
{
    VEC_PUSH(g->arena, g->raw.statements, (RawStatement){g->raw.bytes.count, call->at});
}

static void append_item(Generator *g, Expr *item, unsigned bits, bool spells_text)
{
    if (spells_text && is_text(item)) {
        for (uint32_t i = 0; i < item->length; i++)
            append_bits(g, item->bytes[i], bits);
    } else {
        append_bits(g, (uint32_t)number_of(g, item), bits);
    }
}

static void append_element(Generator *g, Expr *item, ElementType type)
{
    const TypeInfo *info = &type_table[type];
    Wide value = {{0}};
    if (info->class == TYPE_FLOAT) {
        value.limbs[0] = float_pattern_of(g, item, info->bits);
    } else {
        Exact exact = exact_constant_of(g, item);
        value = exact_low_wide(&exact);
    }
    for (unsigned word = info->bits / 32U; word-- > 0;)
        append_bits(g, (uint32_t)(value.limbs[word / 2] >> word % 2 * 32), 32);
}

/* Floats, and integers of over 32 bits. */
static void elements(Generator *g, const Expr *call, uint32_t type)
{
    begin_raw_statement(g, call);
    for (uint32_t i = 0; i < call->argument_count; i++)
        append_element(g, call->arguments[i], type);
}

static void big_endian(Generator *g, const Expr *call, uint32_t bits)
{
    begin_raw_statement(g, call);
    for (uint32_t i = 0; i < call->argument_count; i++)
        append_item(g, call->arguments[i], bits, bits == 8);
}

static void little_endian(Generator *g, const Expr *call, uint32_t bits)
{
    begin_raw_statement(g, call);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        uint32_t value = (uint32_t)number_of(g, call->arguments[i]);
        for (unsigned shift = 0; shift < bits; shift += 8)
            append_bits(g, value >> shift, 8);
    }
}

/* An hh4 number: the nibbles that say how long it is, and a payload of this many bits. */
static void coded_number(Generator *g, const Expr *call, uint32_t bits)
{
    begin_raw_statement(g, call);
    if (bits == FULL_WIDTH)
        append_bits(g, 0xF788, 16);
    else
        append_bits(g, 2, 2);
    append_bits(g, (uint32_t)number_of(g, call->arguments[0]), bits);
}

/* Data */

static void open_data(Generator *g, const Expr *call, ElementType type)
{
    g->raw.use = RAW_DATA;
    g->raw.at = call->at;
    g->raw.array.type = type;
}

/* DAT_SA(label, type, length) */
static void labelled_data(Generator *g, const Expr *call, uint32_t variant)
{
    (void)variant;
    emit_label(g->code, label_of(g, call->arguments[0]), LABEL_GLOBAL);
    open_data(g, call, element_type_of(g, call->arguments[1]));
    g->raw.array.length =
        (uint32_t)constant_between(g, call->arguments[2], 0, MAX_ARRAY_LENGTH, "the length");
    g->raw.is_faulty = g->diagnostics->muted;
}

/* DATA(type, element...) */
static void listed_data(Generator *g, const Expr *call, uint32_t variant)
{
    (void)variant;
    open_data(g, call, element_type_of(g, call->arguments[0]));
    if (g->raw.array.type == T_VPTR) {
        if (call->argument_count != 2)
            report_error(g->diagnostics, call->at, "a block of pointers takes only its length");
        else
            g->raw.array.length =
                (uint32_t)constant_between(g, call->arguments[1], 0, MAX_POINTER_CELLS, "the length");
        flush_raw(g);
        return;
    }
    unsigned bits = type_table[g->raw.array.type].bits;
    for (uint32_t i = 1; i < call->argument_count; i++) {
        if (is_narrow_type(g->raw.array.type))
            append_item(g, call->arguments[i], bits, true);
        else
            append_element(g, call->arguments[i], g->raw.array.type);
    }
    g->raw.array.length = (uint32_t)(g->raw.bit_count / bits);
    flush_raw(g);
}

static NibbleReader raw_reader(const RawBits *raw)
{
    return nibble_reader((OseBytes){raw->bytes.items, raw->bytes.count});
}

/* The items may be padded to a whole byte, or give only the first elements. */
static void flush_data(Generator *g)
{
    const RawBits *raw = &g->raw;
    unsigned bits = type_table[raw->array.type].bits;
    uint64_t needed = (uint64_t)raw->array.length * bits;
    if (bits == 0 && raw->bit_count != 0) {
        report_error(g->diagnostics, raw->at, "a block of pointers has no items: its elements start null");
        return;
    }
    bool is_short = raw->bit_count < needed && raw->bit_count % bits == 0;
    uint32_t given = is_short ? (uint32_t)(raw->bit_count / bits) : raw->array.length;
    if (!is_short && raw->bit_count != needed && raw->bit_count != (needed + 7) / 8 * 8) {
        report_error(g->diagnostics, raw->at,
                     "this block has %" PRIu32 " elements, but its items give %" PRIu64 "%s",
                     raw->array.length, raw->bit_count / bits,
                     raw->bit_count % bits != 0 ? " and part of another" : "");
        return;
    }
    NibbleReader reader = raw_reader(raw);
    if (take_static_room(g->code, raw->array.type, raw->array.length - given))
        read_cells(&reader, raw->array.type, emit_data(g->code, raw->array.type, raw->array.length), given);
}

/* Inline arrays */

/* REM38(packing, source, type, length register, pointer register) */
static void inline_array(Generator *g, const Expr *call, uint32_t variant)
{
    (void)variant;
    InlineArray *array = &g->raw.array;
    array->packing = (uint32_t)constant_of(g, call->arguments[0]);
    array->source = constant_between(g, call->arguments[1], TEXT_BYTES, COUNTED_WORDS, "the source mode");
    array->type = constant_between(g, call->arguments[2], T_SINT8, T_UINT28, "the element type");
    array->length_register = numbered_register_of(g, call->arguments[3], CLASS_INTEGER);
    array->pointer_register = numbered_register_of(g, call->arguments[4], CLASS_POINTER);
    begin_inline_array(g, array);
    g->raw.use = array->source == TEXT_IN_MEMORY ? RAW_CODE : RAW_ARRAY;
    g->raw.at = call->at;
}

static void flush_array(Generator *g)
{
    const RawBits *raw = &g->raw;
    NibbleReader reader = raw_reader(raw);
    unsigned nibbles = raw->array.source == TEXT_BYTES ? 2 : 8;
    bool is_counted = raw->array.source == COUNTED_WORDS;
    uint64_t given = raw->bit_count / 4 / nibbles;
    uint64_t count = is_counted ? read_raw(&reader, nibbles) : given - 1;
    VEC(Expr) items = {0};
    for (uint64_t i = 1; i < given; i++) {
        uint32_t word = (uint32_t)read_raw(&reader, nibbles);
        if (word - API_REG < REGISTER_COUNT)
            VEC_PUSH(g->arena, items, register_expr(INT32_TYPE, word - API_REG));
        else
            VEC_PUSH(g->arena, items, number_expr((int32_t)word));
    }
    if (given * 4 * nibbles != raw->bit_count || count != items.count || read_raw(&reader, nibbles) != 0)
        report_error(g->diagnostics, raw->at, "the items of this inline array must %s",
                     is_counted ? "follow their count" : "end with 0");
    fill_inline_array(g, raw->array, items.items, items.count);
}

/* Code */

/* A prefix is taken by itself, since its instruction may be written by name. */
static bool decode_prefix(Generator *g, NibbleReader *reader)
{
    NibbleReader ahead = *reader;
    if (read_number(&ahead).payload != OPCODE_PREFIX)
        return false;
    uint32_t prefix = read_number(&ahead).payload;
    if (nibbles_left(&ahead) > 0 || nibbles_overran(&ahead) || prefix >= 8 * sizeof g->code->prefixes)
        return false;
    g->code->prefixes |= 1U << prefix;
    *reader = ahead;
    return true;
}

static bool decode_instruction(Generator *g, NibbleReader *reader)
{
    Module *module = g->code->module;
    Problem problem;
    if (!instruction_read(module, reader, g->code->at, &problem)) {
        report_error(g->diagnostics, g->code->at, "these bytes are not valid code: %s",
                     nibbles_overran(reader) ? "they end inside an instruction" : problem.cause);
        return false;
    }
    Instr instr = VEC_POP(module->code);
    if (instr.op == OP_LB || instr.op == OP_PLIMM)
        instr.imm = numbered_label(g, (uint32_t)instr.imm);
    if (instr.op == OP_LB)
        emit_label(g->code, (LabelId)instr.imm, instr.type);
    else
        emit(g->code, instr);
    return true;
}

static void flush_code(Generator *g)
{
    const RawBits *raw = &g->raw;
    NibbleReader reader = raw_reader(raw);
    reader.count = (size_t)((raw->bit_count + 3) / 4);
    uint32_t next_statement = 0;
    while (nibbles_left(&reader) > 0) {
        while (next_statement < raw->statements.count &&
               raw->statements.items[next_statement].offset <= reader.at / 2)
            emit_from(g->code, raw->statements.items[next_statement++].at);
        if (!decode_prefix(g, &reader) && !decode_instruction(g, &reader))
            return;
    }
}

void flush_raw(Generator *g)
{
    RawBits *raw = &g->raw;
    if (raw->use == RAW_CODE && raw->statements.count == 0)
        return;
    g->diagnostics->muted = raw->is_faulty;
    if (raw->use == RAW_CODE && g->names->is_rev1) {
        report_error(g->diagnostics, raw->statements.items[0].at,
                     "raw bytes of revision 1 code are not supported; write the instruction by name");
    } else if (raw->use == RAW_CODE) {
        flush_code(g);
    } else {
        emit_from(g->code, raw->at);
        (raw->use == RAW_DATA ? flush_data : flush_array)(g);
    }
    raw->bytes.count = raw->statements.count = 0;
    raw->bit_count = 0;
    raw->use = RAW_CODE;
    raw->is_faulty = false;
}

#define AS_BUILTIN(bits) {"D" #bits "B", 0, ANY_COUNT, BUILTIN_RAW, bits, big_endian},

// clang-format off
const Builtin raw_builtins[] = {
    NARROW_SIZES(AS_BUILTIN)
    {"D64B",      0, ANY_COUNT, BUILTIN_RAW,   T_SINT64, elements},
    {"D128B",     0, ANY_COUNT, BUILTIN_RAW,   T_SINT128, elements},
    {"D256B",     0, ANY_COUNT, BUILTIN_RAW,   T_SINT256, elements},
    {"DF32",      0, ANY_COUNT, BUILTIN_RAW,   T_F32, elements},
    {"DF64",      0, ANY_COUNT, BUILTIN_RAW,   T_F64, elements},
    {"DB",        0, ANY_COUNT, BUILTIN_RAW,   8,  big_endian},
    {"DWBE",      0, ANY_COUNT, BUILTIN_RAW,   16, big_endian},
    {"DDBE",      0, ANY_COUNT, BUILTIN_RAW,   32, big_endian},
    {"DDLE",      0, ANY_COUNT, BUILTIN_RAW,   32, little_endian},
    {"DD",        0, ANY_COUNT, BUILTIN_RAW,   32, little_endian},
    {"imm",       1, 1,         BUILTIN_RAW,   32, coded_number},
    {"bit",       1, 1,         BUILTIN_RAW,   32, coded_number},
    {"typ",       1, 1,         BUILTIN_RAW,   32, coded_number},
    {"r",         1, 1,         BUILTIN_RAW,   6,  coded_number},
    {"p",         1, 1,         BUILTIN_RAW,   6,  coded_number},
    {"f",         1, 1,         BUILTIN_RAW,   6,  coded_number},
    {"dr",        1, 1,         BUILTIN_RAW,   6,  coded_number},
    {"aska_code", 1, 1,         BUILTIN_RAW,   0,  generate_nothing},
    {"DAT_SA",    3, 3,         BUILTIN_PLAIN, 0,  labelled_data},
    {"DAT_SA0",   3, 3,         BUILTIN_PLAIN, 0,  labelled_data},
    {"DAT_END",   0, 0,         BUILTIN_PLAIN, 0,  generate_nothing},
    {"DATA",      1, ANY_COUNT, BUILTIN_PLAIN, 0,  listed_data},
    {"REM38",     5, 5,         BUILTIN_PLAIN, 0,  inline_array},
    {"", 0, 0, 0, 0, NULL},
};
// clang-format on
