/* flow_pieces.c - cut a module into straight-line pieces, and see which jumps look like calls.
 *
 * A call of the API becomes an ordinary step wherever its return label is known. */
#include "bytecode/arithmetic.h"
#include "bytecode/flow_builder.h"

enum { MAX_THREADED_JUMPS = 8 };

static bool steps_leave_constant(const Instr *steps, uint32_t count, unsigned reg, unsigned bit,
                                 int32_t *value)
{
    while (count-- > 0) {
        const Instr *step = &steps[count];
        if (step_writes(step).r & BIT(reg)) {
            *value = (int32_t)step->imm;
            return step->op == OP_LIMM && step->bit <= FULL_WIDTH && step->bit >= bit && bit > 0 &&
                   fits_width(step->imm, bit) && fits_width(step->imm, step->bit);
        }
    }
    return false;
}

bool piece_leaves(const Piece *piece, uint32_t count, unsigned reg, unsigned bit, int32_t expected)
{
    int32_t value;
    return steps_leave_constant(piece->steps, count, reg, bit, &value) && value == expected;
}

/* The code label that P30 is sure to hold after the piece, or NO_INDEX. */
static uint32_t return_label(const Module *module, const Piece *piece)
{
    for (uint32_t i = piece->step_count; i-- > 0;)
        if (step_writes(&piece->steps[i]).p & BIT(REG_RETURN))
            return step_loads_code_label(module, &piece->steps[i]) ? piece->steps[i].aux : NO_INDEX;
    return NO_INDEX;
}

/* What the whole module does with its pointer registers, whatever the order. */
typedef struct {
    uint64_t copied_to[REGISTER_COUNT];
    uint64_t stored, loaded; /* to and from memory, or another module */
    uint64_t written;
    uint64_t may_hold_return;
} PointerUse;

static uint64_t with_copies(const PointerUse *use, uint64_t set)
{
    for (uint64_t seen = 0; seen != set;) {
        uint64_t fresh = set & ~seen;
        seen = set;
        EACH_BIT (reg, fresh)
            set |= use->copied_to[reg];
        if (fresh & use->stored)
            set |= use->loaded;
    }
    return set;
}

static void note_pointers(PointerUse *use, const Module *module, const Instr *instr)
{
    if (instr->op == OP_PCP) {
        use->copied_to[instr->a] |= BIT(instr->d);
    } else if (instr->op == OP_PSMEM) {
        use->stored |= BIT(instr->a);
    } else if (instr->op == OP_PLMEM) {
        use->loaded |= BIT(instr->d);
    } else if (instr->op == OP_XCALL || instr->op == OP_EXPORT) {
        const Symbol *symbol = &module->symbols.items[instr->aux];
        uint64_t passed = passed_registers(symbol->takes).p | passed_registers(symbol->gives).p;
        use->stored |= passed;
        use->loaded |= passed;
    }
    use->written |= step_writes(instr).p;
}

static void survey_pointers(FlowBuilder *builder, PointerUse *use)
{
    const Module *module = builder->flow->module;
    enum { ESCAPES = 1, LINKS = 2 };
    uint8_t *uses = ARENA_ARRAY(builder->scratch, uint8_t, module->labels.count);
    VEC_EACH (const Instr, instr, module->code) {
        if (instr_is_jump(instr) || instr->op == OP_LEAVE)
            continue;
        note_pointers(use, module, instr);
        if (step_loads_code_label(module, instr))
            uses[instr->aux] |= instr->d == REG_RETURN ? LINKS : ESCAPES;
    }
    bool is_open = module->symbols.count > 0;
    builder->may_hold_api = with_copies(use, BIT(REG_API) | (is_open ? use->loaded : 0));
    use->may_hold_return = with_copies(use, BIT(REG_RETURN));
    for (uint32_t label = 0; label < module->labels.count; label++) {
        if (uses[label] & ESCAPES)
            VEC_PUSH(builder->scratch, builder->escaping, label);
        else if (uses[label] != 0 && is_open && (use->may_hold_return & use->stored) != 0)
            VEC_PUSH(builder->scratch, builder->stored_returns, label);
    }
}

/* Returns, for each instruction and for the end of the code, whether a piece starts there. */
static bool *find_starts(FlowBuilder *builder)
{
    const Module *module = builder->flow->module;
    bool *starts = ARENA_ARRAY(builder->scratch, bool, module->code.count + 2);
    starts[0] = starts[module->code.count] = true;
    for (uint32_t i = 0; i < module->code.count; i++) {
        const Instr *instr = &module->code.items[i];
        if (step_loads_code_label(module, instr))
            starts[module->labels.items[instr->aux].instr] = true;
        /* After TFREE, so that an idiom can step over the release of its inline array. */
        if (instr_is_jump(instr) || instr->op == OP_CND || instr->op == OP_TFREE || instr->op == OP_XRET ||
            instr->op == OP_XCALL)
            starts[i + 1] = true;
        if (instr->op == OP_EXPORT)
            starts[i] = true;
        if (instr->op == OP_CND)
            starts[i + 2] = true;
    }
    return starts;
}

static void number_pieces(FlowBuilder *builder, const bool *starts)
{
    const Module *module = builder->flow->module;
    builder->piece_of_label = ARENA_ARRAY(builder->scratch, uint32_t, module->labels.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->code.count; i++) {
        count += starts[i];
        if (module->code.items[i].op == OP_LB)
            builder->piece_of_label[module->code.items[i].aux] = count - 1;
    }
    VEC_RESERVE(builder->scratch, builder->pieces, count + 1);
}

static void end_with_api_call(FlowBuilder *builder, Piece *piece, const Instr *jump, uint32_t back)
{
    Instr step = {.op = STEP_API, .a = API_MOST_POINTERS, .line = jump->line, .origin = jump->origin};
    int32_t number;
    if (!steps_leave_constant(piece->steps, piece->step_count, API_FIRST_REGISTER, API_WIDTH, &number) &&
        !(steps_leave_constant(piece->steps, piece->step_count, API_FIRST_REGISTER, FULL_WIDTH, &number) &&
          api_is_junk(number)))
        number = API_UNKNOWN;
    step.imm = number;
    builder->flow->sets_handlers |= number == API_SET_HANDLER;

    /* Leaving P32 out where the call has no numbers keeps it from being live all through the program. */
    if (number == API_JUNK_PUT_STRING ||
        (number == API_PUT_STRING && piece_leaves(piece, piece->step_count, 0x32, FULL_WIDTH, 0)) ||
        (number == API_DRAW_STRING && piece_leaves(piece, piece->step_count, 0x38, FULL_WIDTH, 0)))
        step.a = 1;
    if (builder->fuse_idioms && (number == API_INKEY || number == API_JUNK_INKEY) &&
        piece_leaves(piece, piece->step_count, 0x31, API_WIDTH, INKEY_STANDARD_INPUT))
        step.op = STEP_GET_CHAR;
    if (number == API_EXIT || number == API_JUNK_EXIT ||
        (number == API_SLEEP && piece_leaves(piece, piece->step_count, 0x32, FULL_WIDTH, -1)))
        piece->exit = PIECE_END;
    piece->next = builder->piece_of_label[back];
    piece->steps[piece->step_count++] = step;
}

static void end_with_jump(FlowBuilder *builder, const PointerUse *use, Piece *piece, const Instr *jump)
{
    uint32_t back = return_label(builder->flow->module, piece);
    bool links = back != NO_INDEX && piece->steps[piece->step_count - 1].op == OP_PLIMM &&
                 piece->steps[piece->step_count - 1].d == REG_RETURN;
    if (jump->op == OP_PLIMM) {
        piece->label = jump->aux;
        piece->target = builder->piece_of_label[jump->aux];
        piece->exit = links ? PIECE_CALL : PIECE_GOTO;
        piece->next = links ? builder->piece_of_label[back] : piece->target;
    } else if (jump->a == REG_API && !(use->written & BIT(REG_API)) && back != NO_INDEX) {
        end_with_api_call(builder, piece, jump, back);
    } else {
        links = links && !((builder->may_hold_api | use->may_hold_return) & BIT(jump->a));
        piece->exit = links ? PIECE_POINTER_CALL : PIECE_POINTER_JUMP;
        piece->next = links ? builder->piece_of_label[back] : NO_INDEX;
        piece->reg = jump->a;
    }
}

static bool computes(const Instr *instr)
{
    switch (instr->op) {
    case OP_NOP:
    case OP_LB:
    case OP_DATA:
    case OP_LIDR:
    case OP_EXPORT:
    case OP_REMARK: return false;
    default: return true;
    }
}

static void add_step(FlowBuilder *builder, Piece *piece, const Instr *instr)
{
    const Module *module = builder->flow->module;
    Instr *step = &piece->steps[piece->step_count++];
    *step = *instr;
    if (instr->op == OP_XRET) {
        piece->exit = PIECE_XRET;
    } else if (instr->op == OP_XCALL) {
        step->imm = signature_of(&module->symbols.items[instr->aux]);
    } else if (instr->op == OP_LIMMW && instr->bit > FULL_WIDTH &&
               wide_fits_64(&module->wide_constants.items[instr->aux])) {
        step->op = OP_LIMM;
        step->imm = (int64_t)module->wide_constants.items[instr->aux].limbs[0];
    }
}

static uint32_t past_empty_pieces(const FlowBuilder *builder, uint32_t index)
{
    for (int hops = 0; hops < MAX_THREADED_JUMPS; hops++) {
        const Piece *piece = &builder->pieces.items[index];
        if (piece->step_count > 0 || piece->exit != PIECE_GOTO)
            break;
        index = piece->next;
    }
    return index;
}

void flow_cut_pieces(FlowBuilder *builder)
{
    const Module *module = builder->flow->module;
    PointerUse use = {0};
    survey_pointers(builder, &use);
    const bool *starts = find_starts(builder);
    number_pieces(builder, starts);

    uint32_t step_count = 0;
    VEC_EACH (const Instr, instr, module->code)
        step_count += computes(instr);
    Instr *steps = ARENA_ARRAY(builder->arena, Instr, step_count);

    for (uint32_t i = 0; i < module->code.count;) {
        Piece piece = {.steps = steps, .next = builder->pieces.count + 1};
        do {
            const Instr *instr = &module->code.items[i];
            piece.line = instr->line;
            piece.position = i;
            if (instr->op == OP_CND) {
                piece.exit = PIECE_BRANCH;
                piece.reg = instr->a;
                piece.target = piece.next++;
            } else if (instr_is_jump(instr)) {
                end_with_jump(builder, &use, &piece, instr);
            } else if (instr->op == OP_EXPORT) {
                VEC_PUSH(builder->scratch, builder->exports, (FlowExport){instr->aux, builder->pieces.count});
            } else if (computes(instr)) {
                add_step(builder, &piece, instr);
            }
        } while (!starts[++i]);
        steps += piece.step_count;
        VEC_PUSH(builder->scratch, builder->pieces, piece);
    }
    VEC_PUSH(builder->scratch, builder->pieces, (Piece){.exit = PIECE_END});

    VEC_EACH (Piece, piece, builder->pieces) {
        if (piece->exit == PIECE_BRANCH)
            piece->target = past_empty_pieces(builder, piece->target);
        if (piece->exit == PIECE_BRANCH || piece->exit == PIECE_GOTO)
            piece->next = past_empty_pieces(builder, piece->next);
    }
}
