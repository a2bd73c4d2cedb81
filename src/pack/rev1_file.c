/* rev1_file.c - tell the forms of a first-revision file apart, and translate what it holds. */
#include "pack/rev1_reader.h"

enum { LAST_BACK_END_BYTE = 0x0F, COMPRESSED_BYTE = 0xF0 };

/* The header is a selector, the size's high part, and from the next whole byte its low byte. */
static OseBytes decompress(Unpacker *unpacker, OseBytes body)
{
    NibbleReader header = {.bytes = body.data, .count = 2 * body.size, .at = 2};
    uint32_t selector = read_number(&header).payload;
    uint64_t size = (uint64_t)read_number(&header).payload << 8;
    header.at += header.at % 2;
    size |= read_raw(&header, 2);
    body = tek5_unpack_stream(unpacker, header, selector, size);
    if (body.size == 0)
        unpack_refuse(unpacker, SIGNATURE_SIZE, "an empty container");
    unpacker->depth++;
    if (body.data[0] == COMPRESSED_BYTE)
        unpack_refuse(unpacker, SIGNATURE_SIZE, "a container inside a container");
    return body;
}

void rev1_read(Unpacker *unpacker, OseBytes body)
{
    if (body.data[0] == COMPRESSED_BYTE)
        body = decompress(unpacker, body);
    Rev1Reader reader = {.unpacker = unpacker,
                         .module = unpacker->module,
                         .scratch = &unpacker->task->scratch,
                         .nibbles = nibble_reader(body),
                         .is_packed = body.data[0] > LAST_BACK_END_BYTE};
    if (reader.is_packed)
        rev1_read_packed(&reader);
    else
        rev1_read_back_end(&reader);

    Problem problem;
    if (!rev1_translate(unpacker->task, reader.module, REV1_END_LABEL, &problem) ||
        !module_verify(unpacker->task, reader.module, &problem))
        unpack_refuse(unpacker, problem.origin, "%s", problem.cause);
}
