/* rev1_reader.h - what the readers of the first revision's two kinds of code share.
 *
 * Both append instructions as rev1_translate takes them. */
#ifndef OSE_PACK_REV1_READER_H
#define OSE_PACK_REV1_READER_H

#include "bytecode/rev1.h"
#include "pack/unpack.h"

enum {
    REV1_END_LABEL = INT32_MAX, /* a file's own labels are below this */
    REV1_OPCODE_DATA = 0x34,
    REV1_LINE_REMARK_SIZE = 5
};

typedef struct {
    Unpacker *unpacker;
    Module *module;
    Arena *scratch;
    NibbleReader nibbles;
    uint32_t origin; /* the byte offset of the instruction in hand */
    uint64_t cells;  /* of all data blocks so far */
    bool is_packed;
    bool may_name_data; /* whether the latest label would name a data block that came next */
} Rev1Reader;

void rev1_read_back_end(Rev1Reader *reader);
void rev1_read_packed(Rev1Reader *reader);

/* Packed code may lack its last zeros; back-end code may not. */
void rev1_check_not_cut_short(const Rev1Reader *reader);

/* Refuses the file at the instruction in hand. The zeros read past its end would be the true cause. */
#define REV1_FAIL(reader, ...)                                                                               \
    (rev1_check_not_cut_short(reader), unpack_refuse((reader)->unpacker, (reader)->origin, __VA_ARGS__))
_Noreturn void rev1_refuse_opcode(Rev1Reader *reader, uint32_t opcode);

static inline void rev1_start_instruction(Rev1Reader *reader)
{
    reader->origin = SIGNATURE_SIZE + (uint32_t)(reader->nibbles.at / 2);
}

/* Each of these checks a number from the file, and returns it as an Instr holds it. */
uint8_t rev1_integer(Rev1Reader *reader, uint32_t number);
uint8_t rev1_pointer(Rev1Reader *reader, uint32_t number);
uint8_t rev1_type(Rev1Reader *reader, uint32_t number);
uint32_t rev1_label(Rev1Reader *reader, int64_t number);
void rev1_expect_zero(Rev1Reader *reader, uint32_t number);

/* Appends an instruction, with every width 32. */
void rev1_emit(Rev1Reader *reader, Instr instr);
void rev1_emit_copy(Rev1Reader *reader, unsigned d, unsigned source);
void rev1_emit_line(Rev1Reader *reader, int32_t line);
void rev1_emit_label(Rev1Reader *reader, uint32_t label, bool is_global);

void rev1_read_data(Rev1Reader *reader, uint32_t type, uint32_t length);

typedef struct {
    uint32_t integers, pointers;           /* saved, from register 00 */
    uint32_t integer_count, pointer_count; /* arguments, which ENTER copies from R30 and P31 */
    uint32_t first_integer, first_pointer; /* to here */
} Rev1Frame;

void rev1_emit_frame(Rev1Reader *reader, Op op, Rev1Frame frame);

#endif
