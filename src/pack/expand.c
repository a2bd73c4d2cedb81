/* expand.c - the expander's main loop, and the opcodes of control: labels, jumps, loops and functions. */
#include <inttypes.h>

#include "pack/expander.h"

static Instr relative_address(unsigned pointer, int32_t relative)
{
    enum { SPARE_BITS = 8 }; /* only the low 24 count */
    return (Instr){.op = OP_PLIMM,
                   .d = (uint8_t)pointer,
                   .imm = (int32_t)((uint32_t)relative << SPARE_BITS) >> SPARE_BITS,
                   .aux = RELATIVE_LABEL};
}

void expand_jump(Expander *expander, unsigned pointer, int32_t relative)
{
    Instr address = relative_address(pointer, relative);
    expansion_add(expander, &address);
    if (relative > expander->owed_labels)
        expander->owed_labels = relative;
    expansion_touch(expander, BANK_P, pointer);
}

static void expand_address(Expander *expander)
{
    if (expander->prefix_d)
        REFUSE(expander, "a jump cannot take prefix D");
    int32_t relative = number_small_signed(field_number(expander, ROLE_LABEL));
    expand_jump(expander,
                take_prefix(&expander->prefix_4) ? field_destination(expander, BANK_P) : REG_SCRATCH,
                relative);
}

static void expand_label(Expander *expander)
{
    /* The low byte is the kind, and the rest how many label numbers to skip. */
    int32_t form = take_prefix(&expander->prefix_4) ? number_signed(field_number(expander, ROLE_MODE)) : 0;
    expander->last_label += form >> 8;
    expansion_label(expander, expansion_new_label(expander), form & 0xFF);
    if ((form & 0xFF) <= LABEL_GLOBAL && expander->owed_labels > 0)
        expander->owed_labels--;
}

static void open_loop(Expander *expander, OpenLoop loop, Integer start, uint32_t hint)
{
    if (expander->loop_count == MAX_OPEN_LOOPS)
        REFUSE(expander, "more than %d nested loops", MAX_OPEN_LOOPS);
    expansion_remark(expander, REMARK_LOOP_START, &hint, 1);
    expansion_move(expander, loop.reg, start, loop.width);
    loop.label = expansion_new_label(expander);
    expansion_label(expander, loop.label, LABEL_LOOP);
    expander->loops[expander->loop_count++] = loop;
}

static void expand_for(Expander *expander)
{
    static const uint32_t register_hint = 0x80520000;
    if (expander->prefix_d)
        REFUSE(expander, "a loop cannot take prefix D");
    Integer start = take_prefix(&expander->prefix_4) ? field_integer(expander, ROLE_INTEGER, TABLE_GENERAL)
                                                     : integer_constant(0);
    Integer limit = field_integer(expander, ROLE_INTEGER, TABLE_GENERAL);
    unsigned first = field_destination(expander, BANK_R);
    uint32_t known = narrower(known_width(expander, start), known_width(expander, limit));
    OpenLoop loop = {
        .width = width_or(narrower(start.stated_width, limit.stated_width), width_or(known, FULL_WIDTH)),
        .limit = limit,
        .step = !start.is_register && !limit.is_register && start.value > limit.value ? -1 : 1};
    uint32_t hint = limit.is_register ? register_hint + (uint32_t)limit.value : (uint32_t)limit.spelling;
    Vector vector = vector_take(expander, false);
    for (uint32_t lane = 0; lane < vector.count; lane++) {
        loop.reg = field_register(expander, first + lane);
        open_loop(expander, loop, start, hint);
        state_touch(&expander->state, BANK_R, loop.reg);
    }
    state_touch(&expander->state, BANK_R, first);
}

static void expand_next(Expander *expander)
{
    if (expander->loop_count == 0)
        REFUSE(expander, "the end of a loop that was not begun");
    if (expander->loop_count == expander->pixel_depth) {
        expander->pixel_depth = 0;
        expansion_remark(expander, CODE_PIXELS, NULL, 0);
        expand_implied_api(expander, API_DRAW_POINT,
                           (Integer[]){integer_register(PIXEL_MODE), integer_register(PIXEL_COLOUR),
                                       integer_register(PIXEL_X), integer_register(PIXEL_Y)});
    }
    const OpenLoop *loop = &expander->loops[--expander->loop_count];
    expansion_remark(expander, REMARK_LOOP_END, NULL, 0);
    expansion_move(expander, REG_SCRATCH, integer_constant(loop->step), loop->width);
    expansion_alu(expander, OP_ADD, loop->reg, loop->reg, REG_SCRATCH, loop->width);
    unsigned limit = expansion_operand(expander, loop->limit, loop->width);
    expansion_loop_back(expander, loop->reg, limit, loop->width, loop->label);
}

static void begin_pixel(Expander *expander)
{
    expansion_move(expander, PIXEL_MODE, integer_constant(PIXEL_DEFAULT_MODE), FULL_WIDTH);
    expansion_alu(expander, OP_ADD, PIXEL_NOT_FIRST, PIXEL_X, PIXEL_Y, FULL_WIDTH);
    expansion_move(expander, REG_SCRATCH, integer_constant(0), FULL_WIDTH);
    expansion_alu(expander, OP_CMPNE, PIXEL_NOT_FIRST, PIXEL_NOT_FIRST, REG_SCRATCH, FULL_WIDTH);
    VEC_LAST(expander->module->code).bit2 = FULL_WIDTH;
    expansion_remark(expander, CODE_VECTOR | VECTOR_STEPPING, NULL, 0);
    for (uint8_t i = 0; i < 2; i++)
        expansion_add(
            expander,
            &(Instr){.op = OP_CNVIF, .d = i, .a = PIXEL_X + i, .bit = FULL_WIDTH, .bit2 = FULL_FLOAT_WIDTH});
    state_touch_pixel_registers(&expander->state);
    expander->pixel_depth = expander->loop_count;
}

static void expand_pixels(Expander *expander, unsigned code)
{
    int32_t width = field_integer(expander, ROLE_INTEGER, TABLE_GENERAL).value;
    int32_t height = field_integer(expander, ROLE_INTEGER, TABLE_GENERAL).value;
    for (const NamedWindow *named = named_windows; named < named_windows + NAMED_WINDOWS; named++) {
        if (named->x == width && named->y == height) {
            width = named->width;
            height = named->height;
        }
    }
    Integer zero = integer_constant(0);
    /* The mode and colour, and then the limits of PIXEL_X and PIXEL_Y. */
    Integer arguments[] = {zero, zero, integer_constant(width),
                           integer_constant(height == 0 ? width : height)};
    expansion_remark(expander, code, NULL, 0);
    expand_implied_api(expander, API_OPEN_WIN, arguments);

    bool by_column = take_prefix(&expander->prefix_4) != (code == CODE_PIXELS_BY_COLUMN);
    for (unsigned depth = 0; depth < 2; depth++) {
        unsigned reg = (depth == 0) == by_column ? PIXEL_X : PIXEL_Y;
        open_loop(expander,
                  (OpenLoop){.reg = reg, .width = FULL_WIDTH, .limit = arguments[reg + 1], .step = 1}, zero,
                  0);
    }
    begin_pixel(expander);
}

/* Supplies what the end of the main program or of a function may leave out. */
static void close_section(Expander *expander)
{
    if (expander->owed_labels > 1)
        REFUSE(expander, "a jump needs %" PRId32 " more labels than there are", expander->owed_labels - 1);
    if (expander->owed_labels == 1)
        expansion_label(expander, expansion_new_label(expander), LABEL_LOCAL);
    expander->owed_labels = 0;
    while (expander->loop_count > 0)
        expand_next(expander);
    if (expander->in_function) {
        expansion_add(expander, &STANDARD_FRAME(OP_LEAVE));
        expansion_add(expander, &(Instr){.op = OP_PCP, .d = REG_SCRATCH, .a = REG_RETURN});
    }
}

static void expand_function(Expander *expander)
{
    close_section(expander);
    if (!expander->in_function)
        expand_implied_api(expander, API_SLEEP, (Integer[]){integer_constant(0), integer_constant(-1)});
    expander->in_function = true;
    expansion_label(expander, expansion_new_label(expander), LABEL_GLOBAL);
    expansion_remark(expander, REMARK_ENTRY, NULL, 0);
    expansion_add(expander, &STANDARD_FRAME(OP_ENTER));
}

/* Twice in a row, it is a CND. */
static void expand_prefix_4(Expander *expander)
{
    expander->prefix_4 = !expander->prefix_4;
    if (!expander->prefix_4)
        expansion_add(expander, &(Instr){.op = OP_CND, .a = (uint8_t)field_source(expander, BANK_R)});
}

static void expand_prefix_d(Expander *expander)
{
    if (expander->prefix_d)
        REFUSE(expander, "prefix D is given twice");
    expander->prefix_d = true;
}

/* Opcode 00 is ADD and 14 is NOP, until the first NOP exchanges them. */
static void expand_add_or_nop(Expander *expander, unsigned code)
{
    if ((code == CODE_ADD) == expander->add_is_long) {
        expand_alu(expander, CODE_ADD);
        return;
    }
    if (expander->prefix_4)
        REFUSE(expander, "a NOP cannot take prefix 4");
    expander->add_is_long = true;
    expansion_add(expander, &(Instr){.op = OP_NOP});
}

static void expand_pointer_copy(Expander *expander)
{
    if (expander->prefix_4)
        REFUSE(expander, "a pointer copy cannot take prefix 4");
    unsigned source = field_source(expander, BANK_P), d = field_destination(expander, BANK_P);
    expansion_add(expander, &(Instr){.op = OP_PCP, .d = (uint8_t)d, .a = (uint8_t)source});
    state_touch(&expander->state, BANK_P, source);
    state_touch(&expander->state, BANK_P, d);
}

static void expand_debug(Expander *expander)
{
    int32_t value = number_small_signed(field_number(expander, ROLE_COUNT));
    expansion_add(expander,
                  &(Instr){.op = OP_LIDR, .imm = value, .aux = field_number(expander, ROLE_MODE).payload});
}

/* The back-end reader does the work, so this says whatever the instruction table has. */
static void expand_escape(Expander *expander)
{
    Problem problem;
    expansion_reserve(expander, 1);
    if (!instruction_read(expander->module, field_begin(expander, ROLE_ESCAPE, 0), expander->origin,
                          &problem))
        REFUSE(expander, "%s", problem.cause);
    const Instr *instr = &VEC_LAST(expander->module->code);
    if (instr->op == OP_LB)
        expander->last_label = instr->imm;
    if (instr->op == OP_DATA)
        expansion_reserve_data(expander, VEC_LAST(expander->module->blocks).type,
                               VEC_LAST(expander->module->blocks).length);
    expander->module->extends_packing = true;
}

static bool is_among(uint32_t code, unsigned first, unsigned count)
{
    return code >= first && code < first + count;
}

/* Returns the ALU opcode that this is with prefix D inverted, or 0. */
static unsigned inverse_of(uint32_t code)
{
    for (unsigned i = 0; i < ALU_CODES; i++)
        if (alu_codes[i].inverted == code)
            return CODE_OR + i;
    return is_among(code, CODE_FADD_APART, FLOAT_ALU_CODES) ? code - FLOAT_ALU_CODES : 0;
}

/* The opcodes that come in runs. */
static void expand_family(Expander *expander, uint32_t code)
{
    if (is_among(code, CODE_OR, ALU_CODES) || is_among(code, CODE_FADD, FLOAT_ALU_CODES)) {
        expand_alu(expander, code);
    } else if (is_among(code, CODE_COMPARE, COMPARE_CODES) ||
               is_among(code, CODE_FLOAT_COMPARE, COMPARE_CODES)) {
        expand_compare(expander, code);
    } else if (is_among(code, CODE_TALLOC, CODE_VECTOR - CODE_TALLOC)) {
        expand_block(expander, code);
    } else if ((code & ~(uint32_t)(VECTOR_COUNTED | VECTOR_STEPPING)) == CODE_VECTOR) {
        expand_vector_prefix(expander, code);
    } else if (inverse_of(code) != 0) {
        expander->prefix_d = !expander->prefix_d;
        expand_alu(expander, inverse_of(code));
    } else {
        REFUSE(expander, "unknown packed opcode %02" PRIX32, code);
    }
}

static void expand_opcode(Expander *expander, uint32_t code)
{
    switch (code) {
    case CODE_SHORT_ADD:
    case CODE_ADD: expand_add_or_nop(expander, code); break;
    case CODE_LABEL: expand_label(expander); break;
    case CODE_MOVE: expand_move(expander); break;
    case CODE_JUMP: expand_address(expander); break;
    case CODE_PREFIX_4: expand_prefix_4(expander); break;
    case CODE_API: expand_api(expander); break;
    case CODE_FOR: expand_for(expander); break;
    case CODE_NEXT: expand_next(expander); break;
    case CODE_LOAD: expand_load(expander); break;
    case CODE_STORE: expand_store(expander); break;
    case CODE_ESCAPE: expand_escape(expander); break;
    case CODE_PLAIN_API: expand_plain_api(expander); break;
    case CODE_PREFIX_D: expand_prefix_d(expander); break;
    case CODE_OFFSET: expand_offset(expander); break;
    case CODE_MULTIPLY_ADD: expand_multiply_add(expander); break;
    case CODE_COPY_POINTER: expand_pointer_copy(expander); break;
    case CODE_DATA: expand_data(expander); break;
    case CODE_FUNCTION: expand_function(expander); break;
    case CODE_CALL:
        expansion_call(
            expander, relative_address(REG_SCRATCH, number_small_signed(field_number(expander, ROLE_LABEL))));
        break;
    case CODE_FLOAT_MOVE: expand_float_move(expander); break;
    case CODE_DEBUG: expand_debug(expander); break;
    case CODE_PIXELS:
    case CODE_PIXELS_BY_COLUMN: expand_pixels(expander, code); break;
    case CODE_BREAKPOINT:
    case CODE_DUMP: expansion_remark(expander, code, NULL, 0); break;
    default: expand_family(expander, code);
    }
}

/* Records which nibbles gave the instructions from `first_instr` on, for the disassembler. */
static void note_spelling(Expander *expander, size_t start, uint32_t first_instr)
{
    Module *module = expander->module;
    Spelling spelling = {first_instr, (uint32_t)start, (uint32_t)(expander->stream->nibbles.at - start)};
    VEC_PUSH(module->arena, module->spellings, spelling);
}

void packed_expand(Unpacker *unpacker, FieldStream *stream)
{
    Expander expander = {.unpacker = unpacker,
                         .module = unpacker->module,
                         .stream = stream,
                         .origin = SIGNATURE_SIZE,
                         .last_label = -1};
    const Module *module = expander.module;
    state_start(&expander.state);
    size_t start = 0;
    uint32_t first_instr = 0;
    while (stream->has_more(stream)) {
        expander.origin = SIGNATURE_SIZE + (uint32_t)(stream->nibbles.at / 2);
        uint32_t code = field_number(&expander, ROLE_OPCODE).payload, before = module->code.count;
        expand_opcode(&expander, code);
        /* A prefix goes with the next opcode. Only that of a vector has added anything, a remark. */
        if (module->code.count > before && code / 4 != CODE_VECTOR / 4) {
            note_spelling(&expander, start, first_instr);
            start = stream->nibbles.at;
            first_instr = module->code.count;
        }
    }
    close_section(&expander);
    if (module->code.count > first_instr)
        note_spelling(&expander, start, first_instr);
    expansion_resolve(&expander);
}
