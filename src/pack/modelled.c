/* modelled.c - a field stream whose nibbles pass through the predictor and the range coder. */
#include "pack/modelled.h"

typedef struct {
    FieldStream stream; /* first, as are its nibbles, so that a pointer to either is one to this */
    const Unpacker *unpacker;
    RangeCoder *coder;
    Predictor *predictor;
    NibbleReader *code; /* what an encoder is to code; NULL in a decoder */
    NibbleWriter copy;  /* of all that has been coded */
} ModelledStream;

static unsigned code_bit(ModelledStream *modelled, unsigned bit)
{
    bit = range_bit(modelled->coder, predictor_guess(modelled->predictor), UINT32_MAX, bit);
    predictor_learn(modelled->predictor, bit);
    return bit;
}

static unsigned code_nibble(NibbleReader *reader)
{
    ModelledStream *modelled = (ModelledStream *)reader;
    const RangeCoder *coder = modelled->coder;
    if (nibbles_overran(reader))
        unpack_refuse(modelled->unpacker, SIGNATURE_SIZE + reader->at / 2, "the code is longer than %d KiB",
                      MAX_MODELLED_NIBBLES / 2048);
    /* This offset is in the container and not in its contents, hence the lesser depth. */
    if (modelled->code == NULL && coder->at > coder->input.size + sizeof coder->code)
        unpack_refuse(&(Unpacker){modelled->unpacker->task, modelled->unpacker->module,
                                  .depth = modelled->unpacker->depth - 1},
                      SIGNATURE_SIZE + coder->input.size, "the file ends inside a modelled container");
    if (modelled->stream.field_is_new)
        predictor_begin_field(modelled->predictor, modelled->stream.field);
    modelled->stream.field_is_new = false;
    unsigned wanted = modelled->code != NULL ? read_nibble(modelled->code) : 0, nibble = 0;
    for (unsigned i = 4; i-- > 0;)
        nibble = 2 * nibble + code_bit(modelled, wanted >> i & 1);
    write_raw(&modelled->copy, nibble, 1);
    return nibble;
}

static bool code_has_more(FieldStream *stream)
{
    ModelledStream *modelled = (ModelledStream *)stream;
    predictor_begin_field(modelled->predictor, (Field){ROLE_END, 1});
    return code_bit(modelled, modelled->code != NULL && packed_has_more(*modelled->code));
}

OseBytes modelled_code(Unpacker *unpacker, RangeCoder *coder, Predictor *predictor, NibbleReader *code)
{
    ModelledStream modelled = {.stream = {.nibbles = {.count = MAX_MODELLED_NIBBLES, .source = code_nibble},
                                          .has_more = code_has_more},
                               .unpacker = unpacker,
                               .coder = coder,
                               .predictor = predictor,
                               .code = code,
                               .copy.arena = unpacker->module->arena};
    unpacker->depth++;
    packed_expand(unpacker, &modelled.stream);
    return (OseBytes){modelled.copy.bytes.items, modelled.copy.bytes.count};
}

void modelled_expand(Unpacker *unpacker, OseBytes body)
{
    RangeCoder coder = range_decoder(body, 1);
    Predictor *predictor = predictor_new(&unpacker->task->scratch, predictor_weights);
    unpacker->module->packed = modelled_code(unpacker, &coder, predictor, NULL);
    unpacker->module->extends_packing = true;
}
