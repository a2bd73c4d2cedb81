/* predictor.h - the odds of the next bit of packed code, for container 03. FROZEN: stored files depend on
 * every constant and every step here, so a better model needs a new container number.
 *
 * It is a logistic model in integers. Each context gives two or three features: the context itself, whose
 * weight was learnt from sample programs, and the bits that have followed it so far in this file. The
 * weights of the features add up to the logarithm of the odds. It sees only roles and nibbles, and so does
 * not change when the instruction table grows. */
#ifndef OSE_PACK_PREDICTOR_H
#define OSE_PACK_PREDICTOR_H

#include "pack/unpack.h"

enum { CONTEXTS = 14, TRAINED_CONTEXTS = 10, MAX_FEATURES = TRAINED_CONTEXTS + 2 * CONTEXTS };
enum { HISTORIES = 32, TRENDS = 7, SYMBOL_CLASSES = 3 };
enum {
    HISTORY_WEIGHTS = CONTEXTS * SYMBOL_CLASSES * (HISTORIES + TRENDS * TRENDS),
    CONTEXT_WEIGHTS = 1 << 13
};
enum { WEIGHT_COUNT = HISTORY_WEIGHTS + CONTEXT_WEIGHTS, WEIGHT_UNIT = 16 /* doubles the odds */ };

enum { IDLE_WEIGHT = 0 }; /* that of a history which cannot occur; always 0 */

/* Made by tools/train. */
extern const int8_t predictor_weights[WEIGHT_COUNT];

enum { REMEMBERED_SYMBOLS = 12 };

typedef struct Predictor Predictor;
struct Predictor {
    Arena *arena;
    const int8_t *weights;
    int32_t corrections[HISTORY_WEIGHTS]; /* what this file has taught about those weights */

    Field field;
    uint32_t partial;               /* the symbol's bits so far, after a leading 1 */
    unsigned length, wanted_length; /* in bits */
    uint32_t symbols[REMEMBERED_SYMBOLS], opcodes[3], last_in_role[ROLE_DATA + 1];
    uint32_t place, instruction; /* how many symbols the instruction has had, and their hash */
    uint32_t contexts[CONTEXTS];

    uint32_t *seen; /* a hash table of contexts, each with its history in the low bits */
    uint32_t seen_size, seen_count;

    /* Of the bit being coded. */
    uint32_t *histories[CONTEXTS];
    uint16_t features[MAX_FEATURES];
    uint32_t probability;

    void (*observe)(void *context, const Predictor *predictor, unsigned bit); /* for training */
    void *observer;
};

Predictor *predictor_new(Arena *arena, const int8_t *weights);
void predictor_begin_field(Predictor *predictor, Field field);

/* The probability of a 1, in 65536ths. The bit must then be given to predictor_learn. */
uint32_t predictor_guess(Predictor *predictor);
void predictor_learn(Predictor *predictor, unsigned bit);

#endif
