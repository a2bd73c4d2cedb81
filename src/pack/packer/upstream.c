/* upstream.c - say why upstream could not load a file, for `--pack=upstream`. */
#include "base/text.h"
#include "pack/packer/forms.h"

enum { UPSTREAM_BUFFER = 1 << 20, UPSTREAM_LABELS = 4096 };

static bool upstream_knows(const Instr *instr)
{
    static const uint8_t runs[][2] = {{0x00, 0x04}, {0x08, 0x09}, {0x0E, 0x0E},
                                      {0x10, 0x27}, {0x2E, 0x53}, {0xFD, 0xFE}};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        if (op_table[instr->op].opcode >= runs[i][0] && op_table[instr->op].opcode <= runs[i][1])
            return true;
    return false;
}

static void describe_objection(const Module *module, const Instr *instr, Text *text)
{
    const char *name = op_names[instr->op];
    if (!upstream_knows(instr))
        text_printf(text, "it has no instruction %s", name);
    if (instr->op == OP_LB && instr->imm >= UPSTREAM_LABELS)
        text_printf(text, "it allows %d labels, and this program has more", UPSTREAM_LABELS);
    for (const uint8_t *operand = op_table[instr->op].shape->stream;
         *operand != OPD_END && text->bytes.count == 0; operand++) {
        unsigned type = *operand == OPD_DATA ? module->blocks.items[instr->aux].type : instr->type;
        unsigned width = *operand == OPD_BIT ? instr->bit : *operand == OPD_BIT2 ? instr->bit2 : 0;
        if ((*operand == OPD_TYPE || *operand == OPD_DATA) && !is_narrow_type(type))
            text_printf(text, "it has no element type %s", type_table[type].name);
        else if (width > FULL_WIDTH)
            text_printf(text, "it has no %s at a width of %u", name, width);
    }
}

/* Whether the code fits upstream's buffer together with what it was unpacked from. */
static bool fits_buffer(Arena *scratch, const Module *module, OseBytes file)
{
    size_t expanded = module->packed.size > 0 ? module_write(module, LAYOUT_ALIGNED, scratch).size : 0;
    return expanded + module->packed.size < UPSTREAM_BUFFER &&
           module_write(module, LAYOUT_SHORTEST, scratch).size + file.size < UPSTREAM_BUFFER;
}

const char *upstream_objection(Arena *arena, Arena *scratch, const Module *module, OseBytes file)
{
    if (module->extends_packing)
        return "the file uses an extension of packed code";
    if (!fits_buffer(scratch, module, file))
        return "a program must unpack within 1 MiB";
    Text text = {.arena = arena};
    VEC_EACH (const Instr, instr, module->code) {
        describe_objection(module, instr, &text);
        if (text.bytes.count > 0)
            return text_string(&text);
    }
    return NULL;
}
