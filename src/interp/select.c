/* select.c - instructions for memory, pointers, frames and the API; and for any step, by its definition. */
#include "interp/select.h"

#include "bytecode/arithmetic.h"
#include "interp/views.h"
#include "runtime/api.h"

void selector_focus(Selector *selector, const Instr *step, RegSet live)
{
    RegSet kept = step == NULL ? live : regs_without(live, step_writes(step));
    selector->live = live;
    selector->integers.kept = kept.r;
    selector->floats.kept = kept.f;
}

static void expire_views(Selector *selector)
{
    if (selector->specialises && selector->live.p != 0)
        EMIT(&selector->emitter, DO_expire_views, {.mask = selector->live.p});
}

static void select_by_definition(Selector *selector, const Instr *step)
{
    Bank *integers = &selector->integers, *floats = &selector->floats;
    RegSet read = flow_live_before(selector->function, step, (RegSet){0});
    RegSet written = step_writes(step);
    bank_store_values(integers, read.r);
    bank_store_widths(integers, read.r);
    bank_store_values(floats, read.f);
    bank_store_widths(floats, read.f);
    bank_release(floats);
    if (step->op == OP_XCALL)
        bank_release(integers); /* the engine is left, and starts afresh */
    if (selector->specialises && written.p != 0)
        EMIT(&selector->emitter, DO_drop_views, {.mask = written.p});

    EMIT(&selector->emitter, step->op == OP_XCALL ? DO_cross : DO_step, {.step = step});

    RegSet plain = flow_plain_after(selector->function, step, (RegSet){integers->full, 0, floats->full});
    bank_forget(integers, written.r, plain.r);
    bank_forget(floats, written.f, plain.f);
    if (step_changes_heap(step))
        expire_views(selector);
}

/* An access is to the element that lies integer register `index` past pointer register `base`. */
typedef struct {
    unsigned base, index;
} Address;

static bool is_simple_access(const Selector *selector, const Instr *step)
{
    if (step->op == OP_LMEM)
        return step->bit > 0 && (step->prefixes & PREFIX_LOOSE) == 0;
    /* A store checks its element before its value's width, so that cannot be checked beforehand. */
    return step->op == OP_SMEM && (step->prefixes & ~PREFIX_WRAP) == 0 &&
           bank_has_width(&selector->integers, step->a, step->bit);
}

static void select_load(Selector *selector, const Instr *step, Address address)
{
    static const uint16_t loads[][2] = {
        {DO_loadu8, DO_loads8}, {DO_loadu16, DO_loads16}, {DO_load32, DO_load32}};
    const TypeInfo *type = &type_table[step->type];
    Bank *bank = &selector->integers;
    if (address.index != REG_ZERO)
        bank_load(bank, address.index);
    bank_release(bank);
    if (address.index == REG_ZERO)
        EMIT(&selector->emitter, DO_get, {.reg = REG_ZERO});
    EMIT(&selector->emitter, loads[type->cell_shift][type->is_signed],
         {.view = view_offset(step->type, address.base)}, {.step = step});
    if (type->bits > step->bit)
        select_fitted(selector, step, step->bit);
    else
        bank_assign(bank, step->d, step->bit);
}

static bool surely_fits(const Bank *bank, unsigned reg, const TypeInfo *type)
{
    if (bank_knows_value(bank, reg))
        return bank->value[reg] >= type->min && bank->value[reg] <= type->max;
    return type->min == INT32_MIN;
}

static void select_store(Selector *selector, const Instr *step, Address address)
{
    static const uint16_t stores[] = {DO_store8, DO_store16, DO_store32};
    const TypeInfo *type = &type_table[step->type];
    Bank *bank = &selector->integers;
    Emitter *emitter = &selector->emitter;
    Cell view = {.view = view_offset(step->type, address.base)};
    if (address.index != REG_ZERO)
        bank_store_values(bank, BIT(address.index));
    bank_load(bank, step->a);

    if (step->prefixes == 0 && !surely_fits(bank, step->a, type)) {
        EMIT(emitter, DO_check_stored, {.k = type->min}, {.k = type->max - type->min}, view,
             {.reg = address.index}, {.step = step});
    } else if (step->prefixes != 0 && type->bits != 8 << type->cell_shift) {
        bank_release(bank);
        EMIT(emitter, type->is_signed ? DO_wrap : DO_andk, {.k = type->is_signed ? type->bits : type->max});
    }
    if (selector->flow->has_read_only && (step->type == T_UINT8 || selector->flow->has_views))
        EMIT(emitter, DO_check_writable, {.reg = address.base}, view);
    EMIT(emitter, stores[type->cell_shift], view, {.reg = address.index}, {.step = step});
}

static void select_access(Selector *selector, const Instr *step, Address address)
{
    if (step->op == OP_LMEM)
        select_load(selector, step, address);
    else
        select_store(selector, step, address);
}

static unsigned pointer_accessed(const Instr *step)
{
    return step->op == OP_LMEM ? step->a : step->d;
}

static bool distance_surely_fits(const Bank *bank, const Instr *move)
{
    return move->bit == FULL_WIDTH ||
           (bank_knows_value(bank, move->b) && fits_width(bank->value[move->b], move->bit));
}

/* Whether a PADD only makes the address for the next step, which then traps for both. */
static bool only_indexes(const Selector *selector, const Instr *move, const Instr *access, RegSet live_after)
{
    return move->op == OP_PADD && distance_surely_fits(&selector->integers, move) &&
           is_simple_access(selector, access) && pointer_accessed(access) == move->d &&
           access->type == move->type && access->line == move->line && (live_after.p & BIT(move->d)) == 0;
}

static void select_move(Selector *selector, const Instr *step)
{
    Emitter *emitter = &selector->emitter;
    bank_load(&selector->integers, step->b);
    if (step->bit > 0 && !distance_surely_fits(&selector->integers, step))
        EMIT(emitter, DO_fit, {.k = step->bit}, {.step = step});
    if (step->a != step->d)
        EMIT(emitter, DO_copy_pointer, {.reg = step->a}, {.reg = step->d});
    EMIT(emitter, DO_move_pointer, {.reg = step->d}, {.view = view_offset(step->type, step->d)},
         {.k = step->type}, {.step = step});
}

static void select_pointer_assignment(Selector *selector, const Instr *step)
{
    if ((selector->live.p & BIT(step->d)) == 0)
        return;
    if (step->op == OP_PCP)
        EMIT(&selector->emitter, DO_copy_pointer, {.reg = step->a}, {.reg = step->d});
    else
        EMIT(&selector->emitter, DO_set_pointer, {.reg = step->d},
             {.handle = step->op == OP_PLIMM ? handle_of_label(selector->flow, step->aux)
                                             : handle_of_freed(step->type)});
}

static bool select_allocation(Selector *selector, const Instr *step, Opcode opcode)
{
    Bank *bank = &selector->integers;
    if (step->prefixes != 0 || !bank_knows_value(bank, step->a))
        return false;
    bank_need_width(bank, step->a, step->bit, step);
    bank_need_width(bank, step->b, step->bit2, step);
    bank_load(bank, step->b);
    if (step->bit2 < FULL_WIDTH) {
        bank_release(bank);
        EMIT(&selector->emitter, DO_wrap, {.k = step->bit2});
    }
    EMIT(&selector->emitter, opcode, {.reg = step->d}, {.k = sign_extend(bank->value[step->a], step->bit)},
         {.step = step});
    if (opcode == DO_mfree || opcode == DO_tfree)
        expire_views(selector);
    return true;
}

static bool select_plot(Selector *selector, const Instr *step)
{
    const Bank *bank = &selector->integers;
    unsigned mode = API_FIRST_REGISTER + 1;
    unsigned colour_width = bank_knows_value(bank, mode) ? api_colour_width(bank->value[mode]) : FULL_WIDTH;
    const unsigned widths[] = {16, colour_width, 16, 16}; /* mode, colour, x and y */
    for (unsigned i = 0; i < COUNT_OF(widths); i++)
        if (!bank_has_width(bank, mode + i, widths[i]))
            return false;
    bank_store_values(&selector->integers, step_reads(step).r);
    EMIT(&selector->emitter, DO_plot, {.step = step});
    return true;
}

static bool is_native(const Selector *selector)
{
    return !selector->function->is_entry;
}

/* Callers save what they need, so a frame must hold registers only for code after its own LEAVE. */
static bool select_frame(Selector *selector, const Instr *step)
{
    Bank *bank = &selector->integers;
    if (!is_native(selector) || regs_any(selector->function->restored))
        return false;
    if (step->op == OP_ENTER) {
        EMIT(&selector->emitter, selector->is_leaf ? DO_enter_leaf : DO_enter, {.step = step});
    } else if (!selector->is_leaf) {
        bank_store_values(bank, bank->held & bank->kept); /* so that nothing parts `leave` from `return` */
        EMIT_BARE(&selector->emitter, DO_leave);
    }
    return true;
}

static bool select_other_step(Selector *selector, const Instr *step)
{
    Bank *bank = &selector->integers;
    Emitter *emitter = &selector->emitter;
    switch (step->op) {
    case OP_LMEM:
    case OP_SMEM:
        if (!is_simple_access(selector, step))
            return false;
        select_access(selector, step, (Address){pointer_accessed(step), REG_ZERO});
        return true;
    case OP_PADD: select_move(selector, step); return true;
    case OP_PCP:
    case OP_PLIMM:
    case STEP_DEAD_POINTER: select_pointer_assignment(selector, step); return true;
    case OP_MALLOC: return select_allocation(selector, step, DO_malloc);
    case OP_TALLOC: return select_allocation(selector, step, DO_talloc);
    case OP_MFREE: return select_allocation(selector, step, DO_mfree);
    case OP_TFREE: return select_allocation(selector, step, DO_tfree);
    case OP_ENTER:
    case OP_LEAVE: return select_frame(selector, step);
    case STEP_AIM:
        if (step->type == 0)
            EMIT(emitter, DO_aim, {.reg = step->a}, {.step = step});
        return step->type == 0;
    case STEP_API: return step->imm == API_DRAW_POINT && select_plot(selector, step);
    case STEP_PUT_CHAR:
        bank_need_width(bank, step->a, step->bit, step);
        bank_load(bank, step->a);
        if (step->prefixes != 0) {
            bank_release(bank);
            EMIT(emitter, DO_andk, {.k = UINT8_MAX});
        }
        EMIT(emitter, DO_put_char, {.step = step});
        return true;
    case STEP_GET_CHAR:
        bank_release(bank);
        EMIT_BARE(emitter, DO_get_char);
        bank_assign(bank, API_FIRST_REGISTER, FULL_WIDTH);
        return true;
    default: return false;
    }
}

/* Such steps may call out, which the float accumulator does not survive. */
static void release_floats(Selector *selector, const Instr *step)
{
    selector->floats.kept |= flow_live_before(selector->function, step, (RegSet){0}).f;
    bank_release(&selector->floats);
}

static bool select_specialised(Selector *selector, const Instr *step)
{
    if (select_integer_step(selector, step) || select_float_step(selector, step))
        return true;
    release_floats(selector, step);
    return select_other_step(selector, step);
}

uint32_t select_steps(Selector *selector, const Instr *steps, const RegSet *live, uint32_t count)
{
    if (selector->specialises && count > 1 && only_indexes(selector, &steps[0], &steps[1], live[1])) {
        selector_focus(selector, &steps[1], live[1]);
        release_floats(selector, &steps[1]);
        select_access(selector, &steps[1], (Address){steps[0].a, steps[0].b});
        return 2;
    }
    selector_focus(selector, steps, live[0]);
    if (selector->specialises && select_specialised(selector, steps))
        return 1;
    /* A frame with no return label stays out of call stacks: the return stack already has this call. */
    if (steps->op == OP_ENTER && is_native(selector))
        EMIT(&selector->emitter, DO_set_pointer, {.reg = REG_RETURN}, {.handle = 0});
    select_by_definition(selector, steps);
    return 1;
}
