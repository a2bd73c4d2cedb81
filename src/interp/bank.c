/* bank.c - moving values and widths between the machine, the accumulators and the decoder's knowledge. */
#include "interp/bank.h"

const BankKind integer_bank = {DO_get,     DO_put,        DO_set_width,     DO_need_width, DO_save,
                               DO_restore, DO_save_width, DO_restore_width, FULL_WIDTH};
const BankKind long_bank = {DO_lget,         DO_lput,       DO_set_width,     DO_need_width, DO_save_long,
                            DO_restore_long, DO_save_width, DO_restore_width, LIMB_WIDTH};
const BankKind float_bank = {DO_fget,         DO_fput,          DO_set_float_width,  DO_need_float_width,
                             DO_save_float,   DO_restore_float, DO_save_float_width, DO_restore_float_width,
                             FULL_FLOAT_WIDTH};

void bank_forget(Bank *bank, uint64_t registers, uint64_t plain)
{
    bank->held &= ~registers;
    bank->constant &= ~registers;
    bank->unstored &= ~registers;
    bank->narrow &= ~registers;
    bank->stale &= ~registers;
    bank->full = (bank->full & ~registers) | (plain & registers);
}

void bank_reset(Bank *bank, uint64_t plain)
{
    bank_forget(bank, UINT64_MAX, plain);
    bank->stale = plain;
}

static unsigned known_width(const Bank *bank, unsigned reg)
{
    return bank->full & BIT(reg) ? bank->kind->full_width : bank->width[reg];
}

static void learn_width(Bank *bank, unsigned reg, unsigned bit)
{
    bank->full &= ~BIT(reg);
    bank->narrow &= ~BIT(reg);
    *(bit == bank->kind->full_width ? &bank->full : &bank->narrow) |= BIT(reg);
    bank->width[reg] = (uint8_t)bit;
}

static Cell constant_cell(const Bank *bank, unsigned reg)
{
    return bank->kind == &long_bank ? (Cell){.wide = bank->value[reg]}
                                    : (Cell){.k = (int32_t)bank->value[reg]};
}

void bank_store_values(Bank *bank, uint64_t registers)
{
    EACH_BIT (reg, registers & bank->unstored & ~bank->constant)
        EMIT(bank->emitter, bank->kind->put, {.reg = reg});
    EACH_BIT (reg, registers & bank->unstored & bank->constant)
        EMIT(bank->emitter, bank->kind == &long_bank ? DO_lsetk : DO_setk, {.reg = reg},
             constant_cell(bank, reg));
    bank->unstored &= ~registers;
}

void bank_store_widths(Bank *bank, uint64_t registers)
{
    EACH_BIT (reg, registers & bank->stale)
        EMIT(bank->emitter, bank->kind->set_width, {.reg = reg}, {.k = known_width(bank, reg)});
    bank->stale &= ~registers;
}

bool bank_has_width(const Bank *bank, unsigned reg, unsigned bit)
{
    bool known = ((bank->full | bank->narrow) & BIT(reg)) != 0;
    if (bank->kind == &float_bank)
        return known && known_width(bank, reg) == bit;
    return bit == 0 || (known && known_width(bank, reg) >= bit);
}

void bank_need_width(Bank *bank, unsigned reg, unsigned bit, const Instr *step)
{
    if (bank->trusts || bank_has_width(bank, reg, bit))
        return;
    bank_store_widths(bank, BIT(reg));
    EMIT(bank->emitter, bank->kind->need_width, {.reg = reg}, {.k = bit}, {.step = step});
    learn_width(bank, reg, bit);
}

void bank_release(Bank *bank)
{
    bank_store_values(bank, bank->held & bank->kept & ~bank->constant);
    bank->unstored &= ~bank->held | bank->constant;
    bank->held = 0;
}

void bank_load(Bank *bank, unsigned reg)
{
    if (bank_holds(bank, reg))
        return;
    bank_release(bank);
    if (bank_knows_value(bank, reg))
        EMIT(bank->emitter, bank->kind == &long_bank ? DO_lgetk : DO_getk, constant_cell(bank, reg));
    else
        EMIT(bank->emitter, bank->kind->get, {.reg = reg});
    bank->held = BIT(reg);
}

static void start_assignment(Bank *bank, unsigned reg, unsigned bit)
{
    bank_forget(bank, BIT(reg), 0);
    if (bank->twin != NULL)
        bank_forget(bank->twin, BIT(reg), 0);
    learn_width(bank, reg, bit);
    bank->stale |= BIT(reg);
    bank->unstored |= BIT(reg);
}

void bank_assign(Bank *bank, unsigned reg, unsigned bit)
{
    start_assignment(bank, reg, bit);
    bank->held |= BIT(reg);
}

void bank_assign_constant(Bank *bank, unsigned reg, unsigned bit, int64_t value)
{
    start_assignment(bank, reg, bit);
    bank->constant |= BIT(reg);
    bank->value[reg] = value;
}
