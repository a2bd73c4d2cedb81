/* type.h - the types of a source language's values: an element type, behind any number of pointers. */
#ifndef OSE_FRONT_TYPE_H
#define OSE_FRONT_TYPE_H

#include "bytecode/instruction.h"
#include "bytecode/types.h"

/* The low byte is coded so that a zeroed Type is the commonest one. The high byte counts pointers. */
typedef uint16_t Type;

#define TYPE_OF(element) ((element) ^ T_SINT32)

enum {
    INT32_TYPE = TYPE_OF(T_SINT32),
    INT64_TYPE = TYPE_OF(T_SINT64),
    INT128_TYPE = TYPE_OF(T_SINT128),
    INT256_TYPE = TYPE_OF(T_SINT256),
    FLOAT32_TYPE = TYPE_OF(T_F32),
    FLOAT64_TYPE = TYPE_OF(T_F64),
    VOID_TYPE = TYPE_OF(T_NONE),
    POINTER_TO = 1 << 8,                       /* add it to a type, or take it away again */
    ANY_POINTER_TYPE = POINTER_TO + VOID_TYPE, /* it converts to and from every other pointer */
    MAX_POINTER_DEPTH = 8
};

/* What an array of this type's values is made of. */
static inline ElementType element_of(Type type)
{
    return type >= POINTER_TO ? T_VPTR : (ElementType)TYPE_OF(type);
}

static inline bool is_pointer(Type type)
{
    return type >= POINTER_TO;
}

static inline bool is_float(Type type)
{
    return type == FLOAT32_TYPE || type == FLOAT64_TYPE;
}

static inline bool is_integer(Type type)
{
    return !is_pointer(type) && !is_float(type) && type != VOID_TYPE;
}

static inline TypeClass class_of(Type type)
{
    return type_table[element_of(type)].class;
}

static inline unsigned width_of(Type type)
{
    return type_table[element_of(type)].bits;
}

/* The narrowest signed type that has at least this many bits, or else the widest. */
Type integer_type(unsigned bits);

/* The type that an element is read as: the narrowest that a register can have and that holds all its values.
 */
Type value_type(Type stored);

typedef struct {
    char text[16 + MAX_POINTER_DEPTH];
} TypeName;

TypeName type_name(Type type);

#endif
