/* encoder.h - spell a laid-out script as packed code, following the expander's state as it goes.
 *
 * It picks the shortest form of each statement and finds vectors, in one linear pass that allocates nothing
 * once its buffer has grown, so the search can afford to run it for every candidate. */
#ifndef OSE_PACK_PACKER_ENCODER_H
#define OSE_PACK_PACKER_ENCODER_H

#include "pack/packer/script.h"

enum { SHORT_FORMS = 7, FIRST_LISTED_CONSTANT = -256, LISTED_CONSTANTS = 768 };

typedef struct {
    const Script *script;
    NibbleWriter out;
    size_t needed_nibbles; /* so that the last opcode is not taken for padding */
    bool in_function;
    PackState state;
    uint8_t inferred[REGISTER_COUNT]; /* the element types that the expander would infer */
    RegSet untouched;                 /* registers that still have their first value */
    const Statement *last_spelt;      /* the last that the expander does not supply */

    /* The inverse of operand_meaning. */
    Meaning short_forms[TABLE_MULTIPLIER + 1][SHORT_FORMS];
    Number constants[LISTED_CONSTANTS];
} Encoder;

Encoder *encoder_new(Arena *arena);

/* Leaves the script's nibbles in encoder->out. */
void encoder_run(Encoder *encoder, const Script *script);

/* How many nibbles a plain file needs: zeros at the end are free, and it cannot start with one. */
size_t encoder_plain_nibbles(const Encoder *encoder);

/* encode_fields.c */
Number source_number(const Encoder *encoder, Value source);
Number integer_number(const Encoder *encoder, Value value, Table table);
void put_opcode(Encoder *encoder, unsigned code);
void put_unsigned(Encoder *encoder, uint32_t value);
void put_small_signed(Encoder *encoder, int32_t value);
void put_source(Encoder *encoder, Value source);
/* States `width` unless that is the one that the expander would `assume`. */
void put_integer(Encoder *encoder, Value value, Table table, uint32_t width, uint32_t assumed);
void put_plain_integer(Encoder *encoder, Value value, Table table);
void put_float(Encoder *encoder, Value value, const Instr *constant);
void put_vector(Encoder *encoder, uint32_t count, bool steps_sources);
void put_argument(Encoder *encoder, unsigned reg, Value value, unsigned width);
void touch(Encoder *encoder, Value value);         /* any register */
void touch_operand(Encoder *encoder, Value value); /* any but 3F */

static inline uint32_t width_known(const Encoder *encoder, Value value)
{
    return value.bank == BANK_R ? encoder->state.widths[value.number] : UNKNOWN_WIDTH;
}

/* The register `amount` above this one, as in a vector's later lanes. Constants and 3F stay as they are. */
static inline Value raised(Value value, uint32_t amount)
{
    value.number += is_constant(value) || value.number == REG_SCRATCH ? 0 : (int32_t)amount;
    return value;
}

/* The statement `lane` places on if it could join this one in a vector, judging by its kind and
 * destination; else NULL. */
const Statement *vector_lane(const Encoder *encoder, const Statement *first, uint32_t lane);

void encode_address(Encoder *encoder, Value pointer, int32_t relative);
void encode_pointer_copy(Encoder *encoder, Value d, Value source);
void encode_label(Encoder *encoder, LabelKind kind);

/* Those that return a number say how many statements they took. */
uint32_t encode_move(Encoder *encoder, const Statement *move);
uint32_t encode_alu(Encoder *encoder, const Statement *alu);
void encode_multiply_add(Encoder *encoder, const Statement *statement);
void encode_comparison(Encoder *encoder, const Statement *comparison);
void encode_api(Encoder *encoder, const Statement *call);
void encode_plain_api(Encoder *encoder, const Statement *call);
void encode_pixels(Encoder *encoder, const Statement *pixels);

#endif
