/* modelled_pack.c - write container 03, by expanding the code as a reader would and coding what is read. */
#include "pack/modelled.h"
#include "pack/packer/forms.h"
#include "pack/packer/search.h"

/* The logarithm to base 2, in 256ths, a bit at a time by squaring. */
static uint32_t fine_logarithm(uint32_t value)
{
    uint32_t result = highest_bit(value);
    uint64_t fraction = (uint64_t)value << (31 - result);
    for (unsigned unit = PRICE_OF_BIT; unit > 1; unit /= 2) {
        fraction = fraction * fraction >> 31;
        result = 2 * result + (uint32_t)(fraction >> 32);
        fraction >>= fraction >> 32;
    }
    return result;
}

OseBytes modelled_pack(Task *task, Arena *arena, NibbleReader code, uint64_t *price)
{
    *price = UINT64_MAX;
    if (code.count > MAX_MODELLED_NIBBLES)
        return (OseBytes){0};
    Unpacker unpacker = {.task = task, .module = module_new(&task->scratch, "packed code")};
    RangeCoder coder = range_encoder(arena);
    modelled_code(&unpacker, &coder, predictor_new(&task->scratch, predictor_weights), &code);
    *price =
        ((uint64_t)coder.output.count + sizeof coder.code) * 8 * PRICE_OF_BIT - fine_logarithm(coder.range);

    ByteVec body = {0};
    VEC_PUSH(arena, body, BODY_MODELLED);
    range_finish(&coder, &body, true);
    return (OseBytes){body.items, body.count};
}
