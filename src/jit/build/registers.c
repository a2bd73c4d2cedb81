/* registers.c - the guest's registers as SSA values, and their places in the Machine. */
#include <stddef.h>

#include "jit/build/builder.h"

static uint64_t *bank_of(RegSet *set, unsigned reg)
{
    return reg >= F ? &set->f : reg >= P ? &set->p : &set->r;
}

void regs_list(RegSet set, RegList *list)
{
    list->count = 0;
    for (unsigned bank = R; bank < ALL_REGISTERS; bank += REGISTER_COUNT)
        EACH_BIT (number, *bank_of(&set, bank))
            list->items[list->count++] = (uint8_t)(bank + number);
}

RegSet regs_only(unsigned reg)
{
    RegSet set = {0};
    *bank_of(&set, reg) = BIT(reg % REGISTER_COUNT);
    return set;
}

bool regs_have(RegSet set, unsigned reg)
{
    return (*bank_of(&set, reg) & BIT(reg % REGISTER_COUNT)) != 0;
}

Node *plain_extra(Builder *builder, unsigned reg)
{
    if (reg >= P && reg < F)
        return ir_const(builder->function, IR_I64, 0);
    return int32(builder, reg >= F ? FULL_FLOAT_WIDTH : FULL_WIDTH);
}

void set_register(Builder *builder, unsigned reg, Node *value, Node *extra)
{
    builder->registers[reg] = (Register){value, extra};
    *bank_of(&builder->stored, reg) &= ~BIT(reg % REGISTER_COUNT);
}

typedef struct {
    IrType type;
    Cell cell;
    size_t offset;
} Field;

static Field value_field(unsigned reg)
{
    if (reg >= F)
        return (Field){IR_F64, CELL_64, offsetof(Registers, f) + (reg - F) * sizeof(double)};
    if (reg >= P)
        return (Field){IR_HANDLE, CELL_64, offsetof(Registers, p) + (reg - P) * sizeof(Pointer)};
    return (Field){IR_I32, CELL_32, offsetof(Registers, r) + reg * sizeof(int32_t)};
}

static Field extra_field(unsigned reg)
{
    if (reg >= F)
        return (Field){IR_I32, CELL_U8, offsetof(Registers, f_width) + (reg - F)};
    if (reg >= P)
        return (Field){IR_I64, CELL_64, value_field(reg).offset + offsetof(Pointer, index)};
    return (Field){IR_I32, CELL_U16, offsetof(Registers, r_width) + reg * sizeof(uint16_t)};
}

static Node *registers_base(Builder *builder)
{
    IrFunction *function = builder->function;
    return ir_get(function, builder->block, IR_I64, function->machine, offsetof(Machine, registers));
}

static void store_field(Builder *builder, Field field, Node *value)
{
    ir_store(builder->function, builder->block, field.cell, registers_base(builder), int32(builder, 0),
             (int64_t)field.offset, value);
}

static Node *load_field(Builder *builder, Field field)
{
    return ir_load(builder->function, builder->block, field.type, field.cell, registers_base(builder),
                   int32(builder, 0), (int64_t)field.offset);
}

static void note_stored(Builder *builder, RegSet set)
{
    builder->stored = regs_union(builder->stored, regs_common(set, builder->program->globals));
}

void store_registers(Builder *builder, RegSet set)
{
    RegList list;
    regs_list(regs_without(set, builder->stored), &list);
    for (uint32_t i = 0; i < list.count; i++) {
        unsigned reg = list.items[i];
        store_field(builder, value_field(reg), builder->registers[reg].value);
        store_field(builder, extra_field(reg), builder->registers[reg].extra);
    }
    note_stored(builder, set);
}

void load_registers(Builder *builder, RegSet set, RegSet plain)
{
    RegList list;
    regs_list(set, &list);
    for (uint32_t i = 0; i < list.count; i++) {
        unsigned reg = list.items[i];
        Node *value = load_field(builder, value_field(reg));
        set_register(builder, reg, value,
                     regs_have(plain, reg) ? plain_extra(builder, reg)
                                           : load_field(builder, extra_field(reg)));
    }
    note_stored(builder, set);
}

const Register *copy_registers(Builder *builder, RegSet set)
{
    RegList list;
    regs_list(set, &list);
    Register *copy = ARENA_ARRAY(builder->function->arena, Register, list.count);
    for (uint32_t i = 0; i < list.count; i++)
        copy[i] = builder->registers[list.items[i]];
    return copy;
}

Snapshot take_snapshot(Builder *builder, RegSet set)
{
    return (Snapshot){copy_registers(builder, set), builder->frame, builder->epoch, builder->stored};
}

void restore_registers(Builder *builder, RegSet set, const Register *copy)
{
    RegList list;
    regs_list(set, &list);
    for (uint32_t i = 0; i < list.count; i++)
        builder->registers[list.items[i]] = copy[i];
}

void start_epoch(Builder *builder)
{
    builder->epoch = ir_append(builder->function, builder->block, IR_EPOCH, IR_VOID, 0, NULL);
}

const Site *site_here(Builder *builder, uint32_t line, unsigned fault)
{
    Site site = {builder->step, builder->instance->call, line, (uint8_t)fault};
    return arena_copy(builder->function->arena, &site, sizeof site);
}
