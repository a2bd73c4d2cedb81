/* links.c - start each link in its longest form, shorten what fits, then write all the code. */
#include "jit/emit/instructions.h"

enum { SHORTENING_ROUNDS = 2 };

/* added[n] is the size of the first n links. */
static void sum_sizes(const Code *code, uint32_t *added)
{
    for (uint32_t i = 0; i < code->links.count; i++)
        added[i + 1] = added[i] + code->links.items[i].size;
}

/* From the start of link n to its label. */
static int64_t distance_of(const Code *code, const uint32_t *added, uint32_t n)
{
    const Link *link = &code->links.items[n];
    LabelPlace label = code->labels.items[link->label];
    return ((int64_t)label.offset + added[label.links_before]) - ((int64_t)link->offset + added[n]);
}

size_t backend_settle(Code *code)
{
    uint32_t count = code->links.count, *added = ARENA_ARRAY(code->arena, uint32_t, count + 1);
    /* Nothing ever grows, so a jump that fits now will still fit. */
    for (int round = 0; round < SHORTENING_ROUNDS; round++) {
        sum_sizes(code, added);
        for (uint32_t i = 0; i < count; i++) {
            Link *link = &code->links.items[i];
            if (link->form != LINK_PADDING && link->form != LINK_ADDRESS)
                link->size = (uint8_t)target_link_size(link, distance_of(code, added, i));
        }
    }
    sum_sizes(code, added);
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        Link *link = &code->links.items[i];
        if (link->form == LINK_PADDING)
            link->size =
                (uint8_t)target_padding_size(link->offset + total, distance_of(code, added, i) - link->size);
        total += link->size;
    }
    sum_sizes(code, added);
    VEC_EACH (LabelPlace, label, code->labels)
        label->offset += added[label->links_before];
    return (size_t)code->bytes.count + total;
}

void backend_write(const Code *code, uint8_t *out)
{
    uint32_t copied = 0;
    uint8_t *at = out;
    VEC_EACH (const Link, link, code->links) {
        if (link->offset > copied)
            memcpy(at, code->bytes.items + copied, link->offset - copied);
        at += link->offset - copied;
        copied = link->offset;
        const uint8_t *address = out + code->labels.items[link->label].offset;
        if (link->form == LINK_ADDRESS)
            memcpy(at, &address, sizeof address);
        else
            target_write_link(link, (int32_t)(address - at), at);
        at += link->size;
    }
    if (code->bytes.count > copied)
        memcpy(at, code->bytes.items + copied, code->bytes.count - copied);
}

Routines backend_routines(const Code *code, const void *memory)
{
    const char *addresses[] = {(const char *)memory + code->labels.items[ROUTINE_ENTER].offset,
                               (const char *)memory + code->labels.items[ROUTINE_CALL_ON_STACK].offset,
                               (const char *)memory + code->labels.items[ROUTINE_SWITCH_STACK].offset};
    Routines routines;
    memcpy(&routines, addresses, sizeof routines);
    return routines;
}
