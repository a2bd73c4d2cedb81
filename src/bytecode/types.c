#include "bytecode/types.h"

#define CELL_SHIFT(bits) (((bits) > 8) + ((bits) > 16))
#define LOW_BITS(bits) ((bits) >= 31 ? INT32_MAX : (int32_t)((1LL << (bits)) - 1))
#define AS_INFO(bits)                                                                                        \
    [T_SINT##                                                                                                \
        bits] = {"T_SINT" #bits, bits, CELL_SHIFT(bits), true, -LOW_BITS((bits)-1) - 1, LOW_BITS((bits)-1)}, \
        [T_UINT##bits] = {"T_UINT" #bits, bits, CELL_SHIFT(bits), false, 0, LOW_BITS(bits)},

const TypeInfo type_table[TYPE_COUNT] = {
    [T_NONE] = {.name = "T_NONE"}, [T_VPTR] = {.name = "T_VPTR"}, ELEMENT_SIZES(AS_INFO)};
