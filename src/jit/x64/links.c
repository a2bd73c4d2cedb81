/* links.c - jumps, calls and padding: start with the longest forms, shorten what fits, then write it all. */
#include <inttypes.h>

#include "jit/backend.h"
#include "jit/x64/assembler.h"

/* Kinds up to CC_ALWAYS are jumps. */
enum { LINK_CALL = CC_ALWAYS + 1, LINK_DISTANCE, LINK_PADDING };
enum { SHORT_JUMP = 2, CACHE_LINE = 64, MOST_PADDING = 40, SHORTENING_ROUNDS = 2 };

static void list_transfer(Code *code, const char *mnemonic, const char *ending, CodeLabel label)
{
    if (code->listing == NULL)
        return;
    text_printf(code->listing, "    %s", mnemonic);
    text_append_lower(code->listing, ending);
    text_printf(code->listing, " L%" PRIu32 "\n", label);
}

void x64_jump(Code *code, X64Condition condition, CodeLabel label)
{
    code_link(code, condition, condition == CC_ALWAYS ? 5 : 6, label);
    list_transfer(code, "j", x64_condition_name(condition), label);
}

void x64_call(Code *code, CodeLabel label)
{
    code_link(code, LINK_CALL, 5, label);
    list_transfer(code, "call", "", label);
}

void x64_align(Code *code, CodeLabel end)
{
    code_link(code, LINK_PADDING, MOST_PADDING, end);
}

void x64_link_distance(Code *code, CodeLabel label)
{
    code_link(code, LINK_DISTANCE, 4, label);
}

/* added[n] is the size of the first n links. */
static void sum_sizes(const Code *code, uint32_t *added)
{
    for (uint32_t i = 0; i < code->links.count; i++)
        added[i + 1] = added[i] + code->links.items[i].size;
}

/* From the end of link n to its label. */
static int64_t reach_of(const Code *code, const uint32_t *added, uint32_t n)
{
    const Link *link = &code->links.items[n];
    LabelPlace label = code->labels.items[link->label];
    return ((int64_t)label.offset + added[label.links_before]) - ((int64_t)link->offset + added[n + 1]);
}

static unsigned padding_for(uint32_t start, int64_t length)
{
    unsigned into_line = start % CACHE_LINE, in_last_line = (unsigned)((length - 1) % CACHE_LINE) + 1;
    return into_line + in_last_line > CACHE_LINE && CACHE_LINE - into_line <= MOST_PADDING
               ? CACHE_LINE - into_line
               : 0;
}

size_t backend_settle(Code *code)
{
    uint32_t count = code->links.count, *added = ARENA_ARRAY(code->arena, uint32_t, count + 1);
    /* Nothing ever grows, so a jump that fits now will still fit. */
    for (int round = 0; round < SHORTENING_ROUNDS; round++) {
        sum_sizes(code, added);
        for (uint32_t i = 0; i < count; i++) {
            int64_t reach = reach_of(code, added, i);
            if (code->links.items[i].kind <= CC_ALWAYS && reach == (int8_t)reach)
                code->links.items[i].size = SHORT_JUMP;
        }
    }
    sum_sizes(code, added);
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        Link *link = &code->links.items[i];
        if (link->kind == LINK_PADDING)
            link->size = (uint8_t)padding_for(link->offset + total, reach_of(code, added, i));
        total += link->size;
    }
    sum_sizes(code, added);
    VEC_EACH (LabelPlace, label, code->labels)
        label->offset += added[label->links_before];
    return (size_t)code->bytes.count + total;
}

/* The long NOPs that Intel recommends: 0F 1F with a zero address of some length, after an optional 66. */
static void write_padding(uint8_t *at, unsigned size)
{
    static const uint8_t nops[][8] = {{0x90},
                                      {0x66, 0x90},
                                      {0x0F, 0x1F, 0x00},
                                      {0x0F, 0x1F, 0x40},
                                      {0x0F, 0x1F, 0x44},
                                      {0x66, 0x0F, 0x1F, 0x44},
                                      {0x0F, 0x1F, 0x80},
                                      {0x0F, 0x1F, 0x84}};
    for (unsigned part; size > 0; at += part, size -= part) {
        part = size < sizeof nops[0] ? size : sizeof nops[0];
        memcpy(at, nops[part - 1], part);
    }
}

static void write_link(const Link *link, uint8_t *at, int32_t distance)
{
    if (link->kind == LINK_PADDING) {
        write_padding(at, link->size);
        return;
    }
    if (link->size == SHORT_JUMP) {
        at[0] = link->kind == CC_ALWAYS ? 0xEB : 0x70 + link->kind;
        at[1] = (uint8_t)distance;
        return;
    }
    if (link->kind < CC_ALWAYS) {
        *at++ = 0x0F;
        *at++ = 0x80 + link->kind;
    } else if (link->kind != LINK_DISTANCE) {
        *at++ = link->kind == LINK_CALL ? 0xE8 : 0xE9;
    }
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)((uint32_t)distance >> 8 * i);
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
        write_link(link, at, (int32_t)(code->labels.items[link->label].offset - (at + link->size - out)));
        at += link->size;
    }
    if (code->bytes.count > copied)
        memcpy(at, code->bytes.items + copied, code->bytes.count - copied);
}
