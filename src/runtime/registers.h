/* registers.h - the registers of one activation: the main program, or a heavy call. */
#ifndef OSE_RUNTIME_REGISTERS_H
#define OSE_RUNTIME_REGISTERS_H

#include "runtime/heap.h"

/* An extra integer register that is always 0, and that no program can name. */
enum { REG_ZERO = REGISTER_COUNT };

typedef struct {
    int32_t r[REGISTER_COUNT + 1];
    uint16_t r_width[REGISTER_COUNT];
    uint8_t f_width[REGISTER_COUNT];
    double f[REGISTER_COUNT];
    Pointer p[REGISTER_COUNT];
    /* `r` always has an integer's low 32 bits. If it is wider, the first limb here has the low 64, which up
     * to width 64 are its whole signed value; if it is wider still, all the limbs hold it, sign-extended. */
    Wide wide[REGISTER_COUNT];
} Registers;

#endif
