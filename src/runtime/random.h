/* random.h - the guest's random numbers: Marsaglia's xorshift128. Programs rely on the exact sequence. */
#ifndef OSE_RUNTIME_RANDOM_H
#define OSE_RUNTIME_RANDOM_H

#include <stdint.h>

typedef struct {
    uint32_t words[4];
} Random;

static inline Random random_seeded(uint32_t seed)
{
    static const uint8_t increments[] = {2, 3, 5, 7};
    Random random = {{123456789, 362436069, 521288629, 88675123}};
    if (seed == 0)
        return random;
    for (int i = 0; i < 4; i++) {
        seed = 0x6C078965U * (seed ^ seed >> 30) + increments[i];
        random.words[i] ^= seed;
    }
    return random;
}

static inline uint32_t random_next(Random *random)
{
    const uint32_t *words = random->words;
    uint32_t mixed = words[0] ^ words[0] << 11;
    uint32_t next = words[3] ^ words[3] >> 19 ^ mixed ^ mixed >> 8;
    *random = (Random){{words[1], words[2], words[3], next}};
    return next;
}

#endif
