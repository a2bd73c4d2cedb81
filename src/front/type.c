/* type.c - the types of values, and their names in messages. */
#include "front/type.h"

#include <stdio.h>

Type integer_type(unsigned bits)
{
    if (bits <= LIMB_WIDTH)
        return bits <= FULL_WIDTH ? INT32_TYPE : INT64_TYPE;
    return bits <= 2 * LIMB_WIDTH ? INT128_TYPE : INT256_TYPE;
}

Type value_type(Type stored)
{
    return is_integer(stored) ? integer_type(width_of(stored) + !type_table[element_of(stored)].is_signed)
                              : stored;
}

TypeName type_name(Type type)
{
    TypeName name;
    Type base = type % POINTER_TO;
    int length;
    if (base == VOID_TYPE)
        length = snprintf(name.text, sizeof name.text, type == ANY_POINTER_TYPE ? "VPtr" : "void");
    else if (is_float(base))
        length = snprintf(name.text, sizeof name.text, "Float%u", width_of(base));
    else
        length = snprintf(name.text, sizeof name.text, "Int%u%c", width_of(base),
                          type_table[element_of(base)].is_signed ? 's' : 'u');
    if (is_pointer(type) && type != ANY_POINTER_TYPE)
        snprintf(name.text + length, sizeof name.text - (size_t)length, " %.*s", type / POINTER_TO,
                 "**********");
    return name;
}
