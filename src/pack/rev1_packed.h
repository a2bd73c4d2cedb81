/* rev1_packed.h - the state and the operands of the first revision's front-end code. */
#ifndef OSE_PACK_REV1_PACKED_H
#define OSE_PACK_REV1_PACKED_H

#include "pack/rev1_reader.h"

enum { REV1_OPCODE_COUNT = 256 };

typedef struct {
    uint32_t label;
    int32_t end;
    int8_t step;
    uint8_t counter;
} Rev1Loop;

typedef struct {
    Rev1Reader *reader;
    uint8_t opcodes[REV1_OPCODE_COUNT]; /* what each stands for, since a file may exchange them */
    bool is_long;                       /* prefix 4 */
    bool names_type;                    /* prefix D */
    int64_t label;                      /* the latest that was defined */
    int64_t first_data;                 /* its label; negative until there is one */
    uint64_t typed;                     /* the pointer registers whose type is left out */
    VEC(Rev1Loop) loops;
    VEC(Rev1Frame) functions;
} Rev1Decoder;

/* A register, or a constant: for a pointer, a label. */
typedef struct {
    bool is_register;
    int32_t value;
} Rev1Value;

uint32_t rev1_read_unsigned(Rev1Decoder *decoder);
int32_t rev1_read_signed(Rev1Decoder *decoder);
int32_t rev1_read_constant(Rev1Decoder *decoder);
Rev1Value rev1_read_value(Rev1Decoder *decoder);
uint8_t rev1_read_integer(Rev1Decoder *decoder);
uint8_t rev1_read_pointer(Rev1Decoder *decoder);

void rev1_load_constant(Rev1Decoder *decoder, unsigned d, int32_t value);
void rev1_load(Rev1Decoder *decoder, unsigned d, Rev1Value value);
/* Returns the register that holds the value, which is R3F for a constant. */
uint8_t rev1_operand(Rev1Decoder *decoder, Rev1Value value);
void rev1_copy_pointer(Rev1Decoder *decoder, unsigned d, unsigned source);
void rev1_step_pointer(Rev1Decoder *decoder, unsigned pointer, unsigned type);

/* Makes the jump a call, which comes back to the current label. */
void rev1_emit_call(Rev1Decoder *decoder, Instr jump);

/* Opcode 5. */
void rev1_read_api_call(Rev1Decoder *decoder);

/* Gives a type to each instruction that has T_NONE. For a PDIF, `aux` names the pointer to go by. */
void rev1_fill_types(Rev1Reader *reader);

#endif
