/* api_table.h - the guest API's function numbers, and the registers that each call uses. */
#ifndef OSE_BYTECODE_API_TABLE_H
#define OSE_BYTECODE_API_TABLE_H

#include <stdint.h>

enum { API_FIRST_REGISTER = 0x30 };

/* R30 holds the number. `integers` arguments follow from R31 and `pointers` from P31. A call sets `results`
 * registers from R30, or at least the first of them, and P31 if it gives a pointer.
 *
 *    NAME         name         number integers pointers results gives a pointer */
// clang-format off
#define API_FUNCTIONS(X)                           \
    X(PUT_STRING,  put_string,  0x001, 2, 2, 0, 0) \
    X(DRAW_POINT,  draw_point,  0x002, 4, 0, 0, 0) \
    X(DRAW_LINE,   draw_line,   0x003, 6, 0, 0, 0) \
    X(RECT,        rect,        0x004, 6, 0, 0, 0) \
    X(OVAL,        oval,        0x005, 6, 0, 0, 0) \
    X(DRAW_STRING, draw_string, 0x006, 8, 2, 0, 0) \
    X(EXIT,        exit,        0x008, 1, 0, 0, 0) \
    X(SLEEP,       sleep,       0x009, 2, 0, 0, 0) \
    X(INKEY,       inkey,       0x00D, 1, 0, 3, 0) \
    X(OPEN_WIN,    open_win,    0x010, 4, 0, 0, 0) \
    X(RAND,        rand,        0x013, 1, 0, 1, 0) \
    X(FILE_READ,   file_read,   0x7C0, 1, 0, 1, 1) \
    X(FILE_WRITE,  file_write,  0x7C1, 2, 1, 0, 0)
// clang-format on

#define AS_NUMBER(NAME, name, number, integers, pointers, results, gives_pointer) API_##NAME = (number),
typedef enum { API_FUNCTIONS(AS_NUMBER) API_UNKNOWN = -1 } ApiNumber;
#undef AS_NUMBER

#endif
