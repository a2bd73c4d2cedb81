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
    void *cells = arena_array(module->arena, length, (size_t)1 << type_table[type].cell_shift);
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

const char *module_label_name(const Module *module, uint32_t label)
{
    VEC_EACH (const LabelName, name, module->label_names)
        if (name->number == module->labels.items[label].number)
            return name->name;
    return NULL;
}
