/* terms.h - symbolic values, kept once each, so that equal numbers mean equal values.
 *
 * Integer operations are put in a normal form, in which the packer's other spellings of them agree. */
#ifndef OSE_PACK_PACKER_TERMS_H
#define OSE_PACK_PACKER_TERMS_H

#include "bytecode/flow.h"

typedef uint32_t Term;

/* A term's operation is an Op or one of these. */
enum { TERM_CONSTANT = STEP_OP_COUNT, TERM_UNKNOWN, TERM_PAIR, TERM_RESULT, TERM_FITS_16, TERM_SAVED };

typedef struct {
    uint32_t op;
    uint32_t a, b;
    int32_t most; /* as an integer, it is no greater than this */
} TermInfo;

typedef struct {
    Arena *arena;
    VEC(TermInfo) all;
    uint32_t *table; /* open addressing; 0 is empty */
    uint32_t table_size;
} Terms;

Term term_make(Terms *terms, uint32_t op, uint32_t a, uint32_t b);
Term term_unknown(Terms *terms, int32_t most);
bool term_is_constant(const Terms *terms, Term term, int32_t *value);

static inline Term term_constant(Terms *terms, int32_t value)
{
    return term_make(terms, TERM_CONSTANT, (uint32_t)value, 0);
}

static inline Term term_pair(Terms *terms, Term a, Term b)
{
    return term_make(terms, TERM_PAIR, a, b);
}

/* OR to MOD at 32 bits, with operands for which it cannot trap. */
Term term_arithmetic(Terms *terms, Op op, Term a, Term b);
/* CMPE to CMPG at 32 bits. */
Term term_comparison(Terms *terms, Op op, Term a, Term b);
bool terms_are_opposite(const Terms *terms, Term a, Term b);

#endif
