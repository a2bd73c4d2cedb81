/* registers.h - the registers of one activation: the main program, or a heavy call. */
#ifndef OSE_RUNTIME_REGISTERS_H
#define OSE_RUNTIME_REGISTERS_H

#include "runtime/heap.h"

/* An extra integer register that is always 0, and that no program can name. */
enum { REG_ZERO = REGISTER_COUNT };

typedef struct {
    int32_t r[REGISTER_COUNT + 1];
    uint8_t r_width[REGISTER_COUNT];
    uint8_t f_width[REGISTER_COUNT];
    double f[REGISTER_COUNT];
    Pointer p[REGISTER_COUNT];
} Registers;

#endif
