/* locals.c - emit the code again with the machine's registers in the place of locals.
 *
 * A spilled local is loaded into a scratch register before each instruction that reads it, and stored after
 * each that writes it. Its area is filled when it is made, so every access takes the engines' shortest path.
 * A flag in a register says "unassigned" by having width 0, and one in memory by being 0. */
#include "front/passes.h"

typedef struct {
    Allocation *allocation;
    Emitter *emitter;
    Reg address; /* P3F, unless the instruction in hand reads that */
    uint32_t enters;
} Rewriter;

static Reg scratch(const Rewriter *rewriter, TypeClass class, unsigned index)
{
    Reg reg = rewriter->allocation->scratch[class][index];
    if (reg == NO_REGISTER)
        report_fatal(rewriter->emitter->diagnostics, rewriter->emitter->at,
                     "the program names so many registers that none is left for its variables");
    return reg;
}

/* Memory */

static void aim_at_cell(const Rewriter *rewriter, const Area *area, bool is_static, Type type, Reg index)
{
    if (is_static)
        emit(rewriter->emitter,
             (Instr){.op = OP_PLIMM, .d = scratch(rewriter, TYPE_POINTER, 2), .imm = area->label});
    emit(rewriter->emitter, (Instr){.op = OP_PADD,
                                    .d = rewriter->address,
                                    .a = is_static ? scratch(rewriter, TYPE_POINTER, 2) : area->base,
                                    .b = index,
                                    .type = element_of(type),
                                    .bit = FULL_WIDTH});
}

/* Overwrites integer register `index`. */
static void transfer(const Rewriter *rewriter, const Lifetime *local, Reg data, Reg index, bool stores)
{
    emit_constant(rewriter->emitter, index, (int32_t)local->cell);
    aim_at_cell(rewriter, area_of(rewriter->allocation, local), local->routine <= MAIN_ROUTINE, local->type,
                index);
    (stores ? emit_store : emit_load)(rewriter->emitter, local->type, rewriter->address, data, (Subject){0});
}

static void open_area(const Rewriter *rewriter, const Area *area, Type type)
{
    Emitter *emitter = rewriter->emitter;
    Reg index = scratch(rewriter, TYPE_INTEGER, 0), zero = scratch(rewriter, class_of(type), 1);
    emit_constant(emitter, index, (int32_t)area->length);
    emit_typed_allocation(emitter, OP_TALLOC, area->base, element_of(type), index);
    Op op = is_pointer(type) ? OP_PNULL : is_float(type) ? OP_FLIMM : OP_LIMM;
    emit(emitter, (Instr){.op = op, .d = zero, .bit = (uint16_t)width_of(type)});
    emit_constant(emitter, index, 0);
    LabelId top = label_new(emitter);
    emit_label(emitter, top, LABEL_LOCAL);
    aim_at_cell(rewriter, area, false, type, index);
    emit_store(emitter, type, rewriter->address, zero, (Subject){0});
    emit_constant(emitter, REG_SCRATCH, 1);
    emit_operation(emitter, OP_ADD, index, index, REG_SCRATCH);
    emit_constant(emitter, REG_SCRATCH, (int32_t)area->length);
    emit_operation(emitter, OP_CMPL, REG_SCRATCH, index, REG_SCRATCH);
    emit_jump_if(emitter, REG_SCRATCH, top);
}

static void close_area(const Rewriter *rewriter, const Area *area, Type type)
{
    Reg length = scratch(rewriter, TYPE_INTEGER, 0);
    emit_constant(rewriter->emitter, length, (int32_t)area->length);
    emit_typed_allocation(rewriter->emitter, OP_TFREE, REG_SCRATCH, element_of(type), length);
}

/* Flags */

static void set_flag(const Rewriter *rewriter, const Lifetime *flag, bool is_assigned)
{
    if (flag->reg != NO_REGISTER) {
        emit(rewriter->emitter, (Instr){.op = OP_LIMM, .d = flag->reg, .bit = is_assigned ? FULL_WIDTH : 0});
        return;
    }
    emit_constant(rewriter->emitter, scratch(rewriter, TYPE_INTEGER, 0), is_assigned);
    transfer(rewriter, flag, scratch(rewriter, TYPE_INTEGER, 0), scratch(rewriter, TYPE_INTEGER, 1), true);
}

static void check_flag(const Rewriter *rewriter, const Lifetime *local)
{
    Reg reg = local->flag->reg;
    if (reg == NO_REGISTER) {
        Reg loaded = scratch(rewriter, TYPE_INTEGER, 0);
        reg = scratch(rewriter, TYPE_INTEGER, 1);
        transfer(rewriter, local->flag, loaded, loaded, false);
        emit(rewriter->emitter, (Instr){.op = OP_LIMM, .d = reg, .bit = 0});
        emit(rewriter->emitter, (Instr){.op = OP_CND, .a = loaded});
        emit_constant(rewriter->emitter, reg, 0);
    }
    emit_width_check(rewriter->emitter, reg, width_of(local->flag->type),
                     (Subject){local->name, SUBJECT_VARIABLE});
}

/* Memory starts as zeros, so only flags in registers need this. */
static void clear_starting_flags(const Rewriter *rewriter, const Routine *routine)
{
    VEC_EACH (const Lifetime *const, flag, routine->starting_flags)
        set_flag(rewriter, *flag, false);
}

/* Instructions */

static const Lifetime *local_in(const Rewriter *rewriter, Operands *operands, unsigned field)
{
    Reg reg = *operand_field(operands, field);
    return is_local(reg) ? &rewriter->allocation->lifetimes[reg - REGISTER_COUNT] : NULL;
}

/* No instruction reads more than two registers of a class. Integers come last, as the others need one. */
static void load_operands(const Rewriter *rewriter, const Instr *instr, Operands original, Operands *placed)
{
    for (int each = CLASS_COUNT - 1; each >= 0; each--) {
        TypeClass class = each;
        unsigned used = 0;
        for (unsigned field = 0; field < FIELD_COUNT; field++) {
            const Lifetime *local = local_in(rewriter, &original, field);
            if (local == NULL || class_of(local->type) != class)
                continue;
            Reg *reg = operand_field(placed, field);
            if (local->reg != NO_REGISTER) {
                *reg = local->reg;
            } else if (field_is_written(instr, field)) {
                *reg = scratch(rewriter, class, 0);
            } else if (field == FIELD_B && original.b == original.a) {
                *reg = placed->a;
            } else {
                *reg = scratch(rewriter, class, used++);
                transfer(rewriter, local, *reg,
                         class == TYPE_INTEGER ? *reg : scratch(rewriter, TYPE_INTEGER, 0), false);
            }
        }
    }
}

static bool reads_address(const Instr *instr)
{
    return (is_store(instr->op) && instr->d == REG_SCRATCH) ||
           (is_load(instr->op) && instr->a == REG_SCRATCH);
}

static void finish_write(const Rewriter *rewriter, const Lifetime *local, Reg reg)
{
    if (local->reg == NO_REGISTER)
        transfer(rewriter, local, reg, scratch(rewriter, TYPE_INTEGER, 1), true);
    if (local->flag != NULL && local->flag != local)
        set_flag(rewriter, local->flag, true);
}

static void rewrite_with_locals(Rewriter *rewriter, uint32_t at)
{
    Emitter *emitter = rewriter->emitter;
    const Instr *instr = &rewriter->allocation->code.items[at];
    Operands original = *operands_of(emitter, instr);
    Operands placed = {original.a, original.b, original.d, .subject = original.subject};
    const Lifetime *target = field_is_written(instr, FIELD_D) ? local_in(rewriter, &original, FIELD_D) : NULL;
    if (target != NULL && unassigns(instr)) {
        if (target->flag != NULL)
            set_flag(rewriter, target->flag, false);
        return;
    }
    bool is_call = is_call_at(rewriter->allocation->code, at);
    emitter->module->code.count -= is_call; /* P30 is set last, or the engines would not see a call */
    if (reads_address(instr) && rewriter->allocation->scratch[TYPE_POINTER][2] != NO_REGISTER)
        rewriter->address = rewriter->allocation->scratch[TYPE_POINTER][2];
    EACH_BIT (field, original.doubts)
        check_flag(rewriter, local_in(rewriter, &original, (unsigned)field));
    load_operands(rewriter, instr, original, &placed);
    rewriter->address = REG_SCRATCH;
    if (is_call)
        emit(emitter, instr[-1]);
    emit_using(emitter, *instr, placed);
    if (target != NULL)
        finish_write(rewriter, target, placed.d);
}

static uint8_t count_to_save(uint64_t written)
{
    return written == 0 ? 0 : (uint8_t)(highest_bit(written) + 1);
}

static void rewrite_frame(const Rewriter *rewriter, Instr instr, const Routine *routine)
{
    if (instr.line != 0)
        instr = (Instr){.op = instr.op,
                        .a = count_to_save(routine->written[TYPE_INTEGER]),
                        .b = count_to_save(routine->written[TYPE_POINTER]),
                        .d = count_to_save(routine->written[TYPE_FLOAT]),
                        .bit = rewriter->allocation->frame_width,
                        .bit2 = FULL_FLOAT_WIDTH};
    if (instr.op == OP_ENTER)
        emit(rewriter->emitter, instr);
    for (unsigned i = 0; i < AREA_COUNT && routine->enter != NULL; i++) {
        unsigned index = instr.op == OP_ENTER ? i : AREA_COUNT - 1 - i;
        if (routine->areas[index].length > 0)
            (instr.op == OP_ENTER ? open_area : close_area)(rewriter, &routine->areas[index],
                                                            area_types[index]);
    }
    if (instr.op == OP_ENTER)
        clear_starting_flags(rewriter, routine);
    else
        emit(rewriter->emitter, instr);
}

static bool is_kept_unreached(const Allocation *allocation, const Instr *instr)
{
    return instr->op == OP_DATA || instr->op == OP_LIDR ||
           (instr->op == OP_LB && allocation->is_data_label[instr->imm]);
}

/* Whether the block ends by jumping to the next one that is kept. */
static bool jumps_to_next(const Allocation *allocation, const Block *block)
{
    if (block->calls || block->next != NO_INDEX || block->target == NO_INDEX)
        return false;
    const Block *target = &allocation->blocks.items[block->target], *next = block + 1;
    while (next < target && next->routine == UNREACHED)
        next++;
    return next == target;
}

static void rewrite_block(Rewriter *rewriter, const Block *block)
{
    Allocation *allocation = rewriter->allocation;
    uint32_t end = block->end - (block->routine != UNREACHED && jumps_to_next(allocation, block));
    for (uint32_t at = block->first; at < end; at++) {
        const Instr *instr = &allocation->code.items[at];
        rewriter->emitter->at = instr->origin;
        if (block->routine == UNREACHED && !is_kept_unreached(allocation, instr))
            continue;
        if (instr->op == OP_ENTER)
            allocation->routines.items[block->routine].enters_before = rewriter->enters++;
        if (instr->op == OP_ENTER || instr->op == OP_LEAVE)
            rewrite_frame(rewriter, *instr, &allocation->routines.items[block->routine]);
        else if (instr->line != 0)
            rewrite_with_locals(rewriter, at);
        else
            emit(rewriter->emitter, *instr);
    }
}

static void prepare_routines(Allocation *allocation)
{
    Routine *routines = allocation->routines.items;
    for (unsigned i = 0; i < AREA_COUNT; i++) {
        Area *area = &routines[MAIN_ROUTINE].areas[i];
        void *cells;
        if (area->length > 0)
            area->label =
                static_data_new(allocation->emitter, element_of(area_types[i]), area->length, &cells);
    }
    for (uint32_t i = 0; i < allocation->lifetime_count; i++) {
        const Lifetime *local = &allocation->lifetimes[i];
        if (local->starts_unassigned && local->flag->reg != NO_REGISTER)
            VEC_PUSH(allocation->arena,
                     routines[local->routine == SHARED ? MAIN_ROUTINE : local->routine].starting_flags,
                     local->flag);
    }
}

Allocation *place_locals(Emitter *emitter)
{
    Allocation allocation = {emitter, scratch_of(emitter), .code = take_code(emitter)};
    find_routines(&allocation);
    diagnostics_settle(emitter->diagnostics);
    find_lifetimes(&allocation);
    choose_registers(&allocation);
    prepare_routines(&allocation);

    Rewriter rewriter = {&allocation, emitter, .address = REG_SCRATCH};
    clear_starting_flags(&rewriter, &allocation.routines.items[MAIN_ROUTINE]);
    VEC_EACH (const Block, block, allocation.blocks)
        rewrite_block(&rewriter, block);
    return arena_copy(allocation.arena, &allocation, sizeof allocation);
}
