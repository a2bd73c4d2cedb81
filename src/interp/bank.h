/* bank.h - what the decoder knows of the integer, long or float registers at one place in the code.
 *
 * Values and widths reach the machine late: only when something is about to read them there. Most never do.
 * At a label every live value is in the machine, and so is every live width that the flow does not call
 * plain. */
#ifndef OSE_INTERP_BANK_H
#define OSE_INTERP_BANK_H

#include "interp/emitter.h"

typedef struct {
    Opcode get, put, set_width, need_width, save, restore, save_width, restore_width;
    unsigned full_width;
} BankKind;

extern const BankKind integer_bank, long_bank, float_bank;

/* The sets have a bit for each register. */
typedef struct Bank {
    const BankKind *kind;
    struct Bank *twin; /* the integers and the longs share their registers; one assignment ends the other */
    Emitter *emitter;
    bool trusts;       /* widths go unchecked */
    uint64_t kept;     /* whose present values are needed after the step being decoded */
    uint64_t held;     /* equal to the accumulator */
    uint64_t constant; /* equal to value[reg]; not floats */
    uint64_t unstored; /* held or constant, and not yet in the machine */
    uint64_t full;     /* of the full width */
    uint64_t narrow;   /* of width[reg]; for an integer whose width is in the machine, of at least that */
    uint64_t stale;    /* full or narrow, with the width not yet in the machine */
    int64_t value[REGISTER_COUNT];
    uint8_t width[REGISTER_COUNT];
} Bank;

static inline bool bank_holds(const Bank *bank, unsigned reg)
{
    return (bank->held & BIT(reg)) != 0;
}

static inline bool bank_knows_value(const Bank *bank, unsigned reg)
{
    return (bank->constant & BIT(reg)) != 0;
}

/* Knows only what holds at a label. */
void bank_reset(Bank *bank, uint64_t plain);
/* These registers have been written in the machine, `plain` of them at full width. */
void bank_forget(Bank *bank, uint64_t registers, uint64_t plain);

void bank_store_values(Bank *bank, uint64_t registers);
void bank_store_widths(Bank *bank, uint64_t registers);

/* Whether a read at this width is sure to pass; and the check for one that is not. */
bool bank_has_width(const Bank *bank, unsigned reg, unsigned bit);
void bank_need_width(Bank *bank, unsigned reg, unsigned bit, const Instr *step);

/* Puts a register's value in the accumulator. */
void bank_load(Bank *bank, unsigned reg);
/* Lets the next instruction overwrite the accumulator. */
void bank_release(Bank *bank);
/* The register now has this width and the accumulator's value, or a constant. */
void bank_assign(Bank *bank, unsigned reg, unsigned bit);
void bank_assign_constant(Bank *bank, unsigned reg, unsigned bit, int64_t value);

#endif
