#include "bytecode/module.h"

Module *module_new(Arena *arena, const char *name)
{
    Module *module = ARENA_NEW(arena, Module);
    module->arena = arena;
    module->name = arena_string(arena, name, strlen(name));
    return module;
}

void *module_append_data(Module *module, ElementType type, uint32_t length, uint32_t origin)
{
    size_t cell_size = (size_t)1 << type_table[type].cell_shift;
    void *cells = type == T_VPTR ? NULL : arena_array(module->arena, length, cell_size);
    module_append(module, (Instr){.op = OP_DATA, .aux = module->blocks.count, .origin = origin});
    VEC_PUSH(module->arena, module->blocks, (DataBlock){cells, length, (uint8_t)type});
    return cells;
}

void module_append_remark(Module *module, uint32_t id, const uint32_t *arguments, uint32_t count,
                          uint32_t origin)
{
    module_append(module,
                  (Instr){.op = OP_REMARK, .imm = id, .aux = module->remarks.count, .origin = origin});
    VEC_PUSH(module->arena, module->remarks, count);
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(module->arena, module->remarks, arguments[i]);
}

uint32_t module_add_wide_constant(Module *module, Wide value)
{
    VEC_PUSH(module->arena, module->wide_constants, value);
    return module->wide_constants.count - 1;
}

uint32_t module_add_symbol(Module *module, Symbol symbol)
{
    symbol.name = arena_string(module->arena, symbol.name, strlen(symbol.name));
    VEC_PUSH(module->arena, module->symbols, symbol);
    return module->symbols.count - 1;
}

const char *module_label_name(const Module *module, uint32_t label)
{
    VEC_EACH (const LabelName, name, module->label_names)
        if (name->number == module->labels.items[label].number)
            return name->name;
    return NULL;
}

const Source *module_source_of(const Module *module, uint32_t line_record)
{
    const Source *best = NULL;
    VEC_EACH (const Source, source, module->sources)
        if (source->line_base < line_record && (best == NULL || source->line_base > best->line_base))
            best = source;
    return best;
}
