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

void code_link(Code *code, unsigned kind, unsigned size, CodeLabel label)
{
    VEC_PUSH(code->arena, code->links, (Link){code->bytes.count, label, (uint8_t)kind, (uint8_t)size});
}
