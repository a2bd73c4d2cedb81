/* types.c - the table of element types. */
#include "bytecode/types.h"

#define CELL_SHIFT(bits) (((bits) > 8) + ((bits) > 16) + ((bits) > 32) + ((bits) > 64) + ((bits) > 128))
#define LOW_BITS(bits) (INT32_MAX >> ((bits) < 31 ? 31 - (bits) : 0))

// clang-format off
#define AS_INFO(bits)                                                                      \
    [T_SINT##bits] = {"T_SINT" #bits, bits, CELL_SHIFT(bits), TYPE_INTEGER, true,          \
                      -LOW_BITS((bits) - 1) - 1, LOW_BITS((bits) - 1)},                    \
    [T_UINT##bits] = {"T_UINT" #bits, bits, CELL_SHIFT(bits), TYPE_INTEGER, false, 0, LOW_BITS(bits)},

const TypeInfo type_table[TYPE_COUNT] = {
    [T_NONE] = {.name = "T_NONE"},
    [T_VPTR] = {.name = "T_VPTR", .cell_shift = 4, .class = TYPE_POINTER},
    [T_F32] = {.name = "T_F32", .bits = 32, .cell_shift = 2, .class = TYPE_FLOAT},
    [T_F64] = {.name = "T_F64", .bits = 64, .cell_shift = 3, .class = TYPE_FLOAT},
    ELEMENT_SIZES(AS_INFO)
};
// clang-format on

static size_t word_offset(ElementType type, size_t index, unsigned word)
{
    const union {
        uint64_t limb;
        uint32_t words[2];
    } order = {1};
    bool high_word_first = order.words[0] == 0 && type != T_F32;
    return (index << type_table[type].cell_shift) + (word ^ high_word_first) * sizeof(uint32_t);
}

uint32_t cell_word(const void *cells, ElementType type, size_t index, unsigned word)
{
    uint32_t bits;
    memcpy(&bits, (const char *)cells + word_offset(type, index, word), sizeof bits);
    return bits;
}

void cell_set_word(void *cells, ElementType type, size_t index, unsigned word, uint32_t bits)
{
    memcpy((char *)cells + word_offset(type, index, word), &bits, sizeof bits);
}
