/* ir.c - making blocks, edges and pinned nodes. */
#include "jit/ir/ir.h"

#include "jit/ir/range.h"

#define AS_INFO(name, inputs, properties) {#name, inputs, properties},
const IrOpInfo ir_op_table[IR_OP_COUNT] = {IR_OPS(AS_INFO)};

/* Sharing only recent nodes also keeps a huge function from having ever more values live. */
enum { FEWEST_SHARED = 64, MOST_SHARED = 2048 };

IrFunction *ir_function_new(const Settings *settings, Arena *arena, Arena *temp, uint32_t expected_nodes)
{
    uint32_t size = FEWEST_SHARED;
    while (size < MOST_SHARED && size < expected_nodes * 2)
        size *= 2;
    IrFunction *function = ARENA_NEW(arena, IrFunction);
    *function = (IrFunction){.settings = settings,
                             .arena = arena,
                             .temp = temp,
                             .shared = ARENA_ARRAY(arena, Node *, size),
                             .shared_mask = size - 1};
    function->entry = function->home = ir_block_new(function);
    function->machine = ir_node_new(function, IR_MACHINE, IR_I64, 0, NULL);
    return function;
}

Block *ir_block_new(IrFunction *function)
{
    /* Most blocks have at most two edges each way, so room for those comes with the block. */
    enum { EDGES = 2 };
    Block *block = arena_array(function->arena, 1, sizeof(Block) + 2 * sizeof(Block *[EDGES]));
    block->id = function->block_count++;
    block->preds = (BlockVec){(Block **)(block + 1), 0, EDGES};
    block->succs = (BlockVec){block->preds.items + EDGES, 0, EDGES};
    return block;
}

void ir_link(IrFunction *function, Block *from, Block *to)
{
    VEC_PUSH(function->arena, from->succs, to);
    VEC_PUSH(function->arena, to->preds, from);
}

Block *ir_split_edge(IrFunction *function, Block *from, uint32_t n)
{
    Block *to = from->succs.items[n], *middle = ir_block_new(function);
    VEC_EACH (Block *, pred, to->preds)
        if (*pred == from)
            *pred = middle;
    from->succs.items[n] = middle;
    VEC_PUSH(function->arena, middle->preds, from);
    VEC_PUSH(function->arena, middle->succs, to);
    ir_end(function, middle, IR_JUMP, 0, NULL);
    middle->cold = from->cold || to->cold;
    return middle;
}

Block *ir_detach_successor(IrFunction *function, Block *block)
{
    Block *stand_in = ir_split_edge(function, block, 0);
    stand_in->preds.count = block->succs.count = 0;
    return stand_in;
}

Node *ir_node_new(IrFunction *function, IrOp op, IrType type, uint32_t count, Node *const *inputs)
{
    Node *node = arena_array(function->arena, 1, sizeof(Node) + count * sizeof(Node *));
    node->in = (Node **)(node + 1);
    node->block = function->home;
    node->range = range_of_type(type);
    node->id = function->node_count++;
    node->birth = function->birth;
    node->count = count;
    node->op = (uint8_t)op;
    node->type = (uint8_t)type;
    for (uint32_t i = 0; inputs != NULL && i < count; i++)
        node->in[i] = inputs[i];
    return node;
}

Node *ir_node_copy(IrFunction *function, const Node *node, Block *block)
{
    Node *copy = ir_node_new(function, node->op, node->type, node->count, node->in);
    copy->block = block;
    copy->site = node->site;
    copy->imm = node->imm;
    copy->range = node->range;
    copy->birth = node->birth;
    copy->variant = node->variant;
    copy->was_moved_up = node->was_moved_up;
    return copy;
}

Node *ir_append(IrFunction *function, Block *block, IrOp op, IrType type, uint32_t count, Node *const *inputs)
{
    Node *node = ir_node_new(function, op, type, count, inputs);
    node->block = block;
    VEC_PUSH(function->arena, block->body, node);
    return node;
}

Node *ir_phi(IrFunction *function, Block *block, IrType type, uint32_t count)
{
    Node *phi = ir_node_new(function, IR_PHI, type, count, NULL);
    phi->block = block;
    VEC_PUSH(function->arena, block->phis, phi);
    return phi;
}

Node *ir_load(IrFunction *function, Block *block, IrType type, Cell cell, Node *base, Node *index,
              int64_t offset)
{
    Node *load = ir_append(function, block, IR_LOAD, type, 2, (Node *[]){base, index});
    load->variant = (uint8_t)cell;
    load->imm = offset;
    return load;
}

void ir_store(IrFunction *function, Block *block, Cell cell, Node *base, Node *index, int64_t offset,
              Node *value)
{
    Node *store = ir_append(function, block, IR_STORE, IR_VOID, 3, (Node *[]){base, index, value});
    store->variant = (uint8_t)cell;
    store->imm = offset;
}

static Cell cell_of_type(IrType type)
{
    return type_bits(type) == 32 ? CELL_32 : CELL_64;
}

Node *ir_get(IrFunction *function, Block *block, IrType type, Node *base, size_t offset)
{
    return ir_load(function, block, type, cell_of_type(type), base, ir_const(function, IR_I32, 0),
                   (int64_t)offset);
}

void ir_put(IrFunction *function, Block *block, Node *base, size_t offset, Node *value)
{
    ir_store(function, block, cell_of_type(value->type), base, ir_const(function, IR_I32, 0), (int64_t)offset,
             value);
}

Node *ir_helper(IrFunction *function, Block *block, IrOp op, Helper helper, uint32_t count,
                Node *const *inputs)
{
    const HelperInfo *info = &helper_table[helper];
    IrType type = info->result == GIVES_HANDLE ? IR_HANDLE : IR_I32;
    if (info->result == GIVES_NOTHING || (info->result == GIVES_BOOL && (info->properties & HELPER_STOPS)))
        type = IR_VOID;
    Node *call = ir_append(function, block, op, type, count, inputs);
    call->variant = (uint8_t)helper;
    return call;
}

void ir_end(IrFunction *function, Block *block, IrOp op, uint32_t count, Node *const *inputs)
{
    block->end = ir_node_new(function, op, IR_VOID, count, inputs);
    block->end->block = block;
}

void ir_jump(IrFunction *function, Block *block, Block *to)
{
    ir_end(function, block, IR_JUMP, 0, NULL);
    ir_link(function, block, to);
}

void ir_branch(IrFunction *function, Block *block, Test test)
{
    ir_end(function, block, IR_BRANCH, 2, NULL);
    ir_set_test(block->end, test);
    for (int side = 0; side < 2; side++) {
        ir_link(function, block, ir_block_new(function));
        block->succs.items[side]->cold = block->cold;
    }
}

Block *ir_leave_if(IrFunction *function, Block *block, Test test, Block *elsewhere)
{
    if (ir_fold_test(&test) == FAILS)
        return block;
    ir_branch(function, block, test);
    block->succs.items[0]->cold |= elsewhere->cold;
    ir_jump(function, block->succs.items[0], elsewhere);
    return block->succs.items[1];
}

void ir_settle_branch(Block *block, bool holds)
{
    block->succs.items[0] = block->succs.items[holds ? 0 : 1];
    block->succs.count = 1;
    block->end->op = IR_JUMP;
    block->end->count = 0;
}

void ir_delete(Node *node)
{
    node->op = IR_NOP;
    node->count = 0;
}

void ir_set_test(Node *node, Test test)
{
    node->variant = (uint8_t)test.cond;
    node->in[0] = test.a;
    node->in[1] = test.b;
}

Node *ir_current(Node *node)
{
    Node *current = node;
    while (current->replacement != NULL)
        current = current->replacement;
    while (node != current) {
        Node *next = node->replacement;
        node->replacement = current;
        node = next;
    }
    return current;
}

void ir_work_at(IrFunction *function, const Node *node)
{
    function->home = node->block;
    function->birth = node->birth;
}

int64_t ir_known_length(const IrFunction *function, const Node *array)
{
    const Node *handle = array->op == IR_RESOLVE ? array->in[0] : NULL;
    if (handle == NULL || !ir_is_const(handle) || function->settings->flow->unwrites ||
        function->settings->flow->paged || handle_tag((Handle)handle->imm) != array->variant ||
        (uint32_t)handle->imm == 0)
        return -1;
    uint32_t block =
        (uint32_t)handle->imm / sizeof(Array) - SLOT_FIRST_BLOCK - function->settings->flow->first_slot;
    return function->settings->flow->module->blocks.items[block].length;
}
