/* safe_points.c - fuel, and the state that a paused run must be able to give up.
 *
 * Fuel is one more SSA value. A safe point, and each call that one may be reached from, has as further inputs
 * all that the continuations of its function and of those inlined in it would hold. They are live anyway, and
 * only their locations are recorded, so they cost next to nothing. */
#include <stddef.h>

#include "jit/build/builder.h"

void load_fuel(Builder *builder)
{
    if (builder->program->settings.flow->stoppable)
        builder->fuel = ir_get(builder->function, builder->block, IR_I64, builder->function->machine,
                               offsetof(Machine, fuel));
}

void store_fuel(Builder *builder)
{
    if (builder->fuel != NULL)
        ir_put(builder->function, builder->block, builder->function->machine, offsetof(Machine, fuel),
               builder->fuel);
}

static void add_registers(Builder *builder, NodeVec *inputs, const Register *registers, RegSet set)
{
    for (uint32_t i = regs_count(set); i > 0; i--, registers++) {
        VEC_PUSH(builder->function->arena, *inputs, registers->value);
        VEC_PUSH(builder->function->arena, *inputs, registers->extra);
    }
}

Node *append_with_state(Builder *builder, IrOp op, IrType type, uint32_t count, Node *const *arguments,
                        Site site)
{
    const Flow *flow = builder->program->settings.flow;
    NodeVec inputs = {0};
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(builder->function->arena, inputs, arguments[i]);
    const FlowBlock *block = builder->flow_block;
    site.block = (uint32_t)(block - flow->blocks.items);
    if (flow->stoppable) {
        Snapshot state = take_snapshot(builder, flow_kept_past(flow, block));
        for (const Instance *instance = builder->instance;; instance = instance->caller) {
            add_registers(builder, &inputs, state.registers, flow_kept_past(flow, block));
            add_registers(builder, &inputs, state.frame,
                          flow_kept_by_frame(flow, &flow->blocks.items[block->next]));
            if (instance->caller == NULL)
                break;
            block = &flow->blocks.items[instance->call->block];
            state = instance->at_call;
        }
    }
    Node *node = ir_append(builder->function, builder->block, op, type, inputs.count, inputs.items);
    node->variant = (uint8_t)count;
    node->site = arena_copy(builder->function->arena, &site, sizeof site);
    return node;
}

void build_safe_point(Builder *builder)
{
    builder->fuel = append_with_state(builder, IR_SAFE_POINT, IR_I64, 1, &builder->fuel,
                                      *site_here(builder, builder->step->line, FAULT_RECORDED));
    /* A trap does not store the fuel, and after one in an export the instance goes on. */
    if (builder->program->settings.flow->exports.count > 0)
        store_fuel(builder);
}

/* Register n of machine->resumed_frame. */
static size_t in_frame(uint32_t n, size_t field)
{
    return n * sizeof(SavedRegister) + field;
}

static Node *resumed_frame(Builder *builder)
{
    return ir_get(builder->function, builder->block, IR_I64, builder->function->machine,
                  offsetof(Machine, resumed_frame));
}

static IrType saved_type(unsigned reg)
{
    return reg >= F ? IR_F64 : reg >= P ? IR_HANDLE : IR_I64;
}

void load_resumed_frame(Builder *builder, const FlowBlock *block)
{
    IrFunction *function = builder->function;
    const FlowFunction *own = builder->instance->function;
    RegList kept;
    regs_list(flow_kept_by_frame(builder->program->settings.flow, block), &kept);
    Register *frame = ARENA_ARRAY(function->arena, Register, kept.count);
    Node *base = resumed_frame(builder);
    for (uint32_t i = 0; i < kept.count; i++) {
        Form form = form_of(builder, (Facts){own->plain_at_enter, own->widths_at_enter}, kept.items[i]);
        Node *value = ir_get(function, builder->block, saved_type(kept.items[i]), base,
                             in_frame(i, offsetof(SavedRegister, value)));
        Node *extra =
            ir_get(function, builder->block, IR_I64, base, in_frame(i, offsetof(SavedRegister, extra)));
        extra->range = form.extra_range;
        frame[i] = (Register){converted(builder, value, form.type),
                              form.extra != NULL ? form.extra : converted(builder, extra, form.extra_type)};
    }
    builder->frame = frame;
}

void store_resumed_frame(Builder *builder, const FlowBlock *block)
{
    RegList kept;
    regs_list(flow_kept_by_frame(builder->program->settings.flow, block), &kept);
    Node *base = resumed_frame(builder);
    for (uint32_t i = 0; i < kept.count; i++) {
        ir_put(builder->function, builder->block, base, in_frame(i, offsetof(SavedRegister, value)),
               converted(builder, builder->frame[i].value, saved_type(kept.items[i])));
        ir_put(builder->function, builder->block, base, in_frame(i, offsetof(SavedRegister, extra)),
               converted(builder, builder->frame[i].extra, IR_I64));
    }
}
