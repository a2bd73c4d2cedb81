#include "jit/code.h"

#include <inttypes.h>

CodeLabel code_labels(Code *code, uint32_t count)
{
    CodeLabel first = code->labels.count;
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(code->arena, code->labels, (LabelPlace){0, 0});
    return first;
}

void code_mark(Code *code, CodeLabel label)
{
    code->labels.items[label] = (LabelPlace){code->bytes.count, code->links.count};
}

void code_bind(Code *code, CodeLabel label)
{
    code_mark(code, label);
    if (code->listing != NULL)
        text_printf(code->listing, "  L%" PRIu32 ":\n", label);
}

void code_link(Code *code, uint32_t form, unsigned size, CodeLabel label)
{
    VEC_PUSH(code->arena, code->links, (Link){code->bytes.count, label, form, (uint8_t)size});
}

void code_address(Code *code, CodeLabel label)
{
    code_link(code, LINK_ADDRESS, sizeof(void *), label);
    if (code->listing != NULL)
        text_printf(code->listing, "    dq L%" PRIu32 "\n", label);
}

void code_number(Code *code, uint64_t number, unsigned size)
{
    VEC_RESERVE(code->arena, code->bytes, code->bytes.count + size);
    for (unsigned i = 0; i < size; i++)
        code->bytes.items[code->bytes.count++] = (uint8_t)(number >> 8 * i);
}
