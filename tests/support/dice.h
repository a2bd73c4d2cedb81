/* dice.h - seeded random numbers that are the same on every host. */
#ifndef OSE_TESTS_DICE_H
#define OSE_TESTS_DICE_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} Dice;

/* 0 to sides - 1. */
static inline uint32_t roll(Dice *dice, uint32_t sides)
{
    dice->state = (dice->state + 1) * 0xD1342543DE82EF95U;
    return (uint32_t)((dice->state >> 32) * sides >> 32);
}

#define PICK(dice, choices) ((choices)[roll((dice), sizeof(choices) / sizeof((choices)[0]))])

#endif
