/* fold.c - the one way in for floating nodes: fold constants, simplify, and share equal ones.
 *
 * Every rule gives a simpler node, so folding ends. Float arithmetic is never reordered. */
#include "bytecode/arithmetic.h"
#include "jit/ir/range.h"

enum { WAYS = 4 };

static bool same_node(const Node *a, const Node *b)
{
    if (a->op != b->op || a->count != b->count || a->type != b->type || a->variant != b->variant ||
        a->imm != b->imm)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->in[i] != b->in[i])
            return false;
    return true;
}

/* The set in which the node's equals are kept, most recently used first. */
static Node **shared_set(const IrFunction *function, const Node *node)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    uint64_t hash = ((uint64_t)node->imm + node->op * 1021U + node->type * 67U) * golden_ratio;
    for (uint32_t i = 0; i < node->count; i++)
        hash = (hash ^ hash >> 29 ^ node->in[i]->id) * golden_ratio;
    return &function->shared[(hash >> 40) & function->shared_mask & ~(uint32_t)(WAYS - 1)];
}

/* A `draft` lives on the C stack, and is copied if it has no equal. */
static Node *share(IrFunction *function, Node *node, bool draft)
{
    Node **set = shared_set(function, node);
    int way = 0;
    while (way < WAYS && (set[way] == NULL || !same_node(set[way], node)))
        way++;
    Node *found = way < WAYS ? set[way] : node;
    if (way == WAYS && draft) {
        found = ir_node_new(function, node->op, node->type, node->count, node->in);
        found->variant = node->variant;
        found->imm = node->imm;
        found->range = node->range;
    }
    for (way -= way == WAYS; way > 0; way--)
        set[way] = set[way - 1];
    return set[0] = found;
}

void ir_forget_shared(IrFunction *function)
{
    memset(function->shared, 0, (function->shared_mask + 1) * sizeof *function->shared);
}

Node *ir_const(IrFunction *function, IrType type, int64_t value)
{
    Node draft = {.op = IR_CONST, .type = (uint8_t)type, .imm = type == IR_I32 ? (int32_t)value : value};
    draft.range = range_of_result(&draft, NULL);
    return share(function, &draft, true);
}

Node *ir_float(IrFunction *function, IrType type, double value)
{
    float single = (float)value;
    uint32_t single_bits;
    int64_t bits;
    memcpy(&single_bits, &single, sizeof single_bits);
    memcpy(&bits, &value, sizeof bits);
    return ir_const(function, type, type == IR_F32 ? single_bits : bits);
}

double ir_float_value(const Node *constant)
{
    return float_constant(
        &(Instr){.imm = constant->imm, .type = constant->type == IR_F32 ? FLOAT_BINARY32 : FLOAT_BINARY64});
}

Cond cond_mirrored(Cond cond)
{
    switch (cond) {
    case COND_LT: return COND_GT;
    case COND_GT: return COND_LT;
    case COND_LE: return COND_GE;
    case COND_GE: return COND_LE;
    case COND_BELOW: return COND_ABOVE;
    case COND_ABOVE: return COND_BELOW;
    case COND_NOT_BELOW: return COND_NOT_ABOVE;
    case COND_NOT_ABOVE: return COND_NOT_BELOW;
    default: return cond;
    }
}

static bool selects_constants(const Node *node)
{
    return node->op == IR_SELECT && ir_is_const(node->in[2]) && ir_is_const(node->in[3]);
}

static Verdict decide_float_test(Test test)
{
    if (!ir_is_const(test.a) || !ir_is_const(test.b))
        return UNDECIDED;
    Cond even = test.cond & ~1U;
    Op op = even == COND_FEQ ? OP_FCMPE : even == COND_FLT ? OP_FCMPL : OP_FCMPLE;
    return (Verdict)(floats_compare(op, ir_float_value(test.a), ir_float_value(test.b)) ^ (test.cond & 1));
}

Verdict ir_fold_test(Test *test)
{
    if (type_is_float(test->a->type))
        return decide_float_test(*test);
    if (overflowing_op(test->cond) != IR_NOP)
        return range_decide(test->cond, test->a->range, test->b->range);
    if (ir_is_const(test->a) && !ir_is_const(test->b))
        *test = (Test){cond_mirrored(test->cond), test->b, test->a};
    Node *a = test->a, *b = test->b;
    bool by_bits = test->cond == COND_DISJOINT || test->cond == COND_OVERLAP;
    if (a == b && !by_bits)
        return range_decide(test->cond, (Range){0, 0}, (Range){0, 0});

    Verdict verdict = range_decide(test->cond, a->range, b->range);
    if (verdict != UNDECIDED || !ir_is_const(b))
        return verdict;
    if (selects_constants(a)) {
        Verdict if_holds = range_decide(test->cond, a->in[2]->range, b->range);
        if (if_holds == range_decide(test->cond, a->in[3]->range, b->range))
            return if_holds;
        *test = if_holds == HOLDS ? test_of(a) : test_negated(test_of(a));
        return ir_fold_test(test);
    }
    if (b->imm == 0 && test->cond <= COND_NE && a->op == IR_AND)
        *test = (Test){test->cond == COND_EQ ? COND_DISJOINT : COND_OVERLAP, a->in[0], a->in[1]};
    return UNDECIDED;
}

static int64_t evaluate(IrOp op, IrType type, int64_t a, int64_t b)
{
    unsigned bits = type_bits(type), count = (unsigned)b & (bits - 1);
    uint64_t unsigned_a = type == IR_I32 ? (uint32_t)a : (uint64_t)a;
    switch (op) {
    case IR_ADD: return (int64_t)((uint64_t)a + (uint64_t)b);
    case IR_SUB: return (int64_t)((uint64_t)a - (uint64_t)b);
    case IR_MUL: return (int64_t)((uint64_t)a * (uint64_t)b);
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_SHL: return (int64_t)(unsigned_a << count);
    case IR_SAR: return a >> count;
    case IR_SHR: return (int64_t)(unsigned_a >> count);
    default: return (int64_t)(unsigned_a << count | unsigned_a >> (-count & (bits - 1)));
    }
}

static bool is_low_mask(int64_t value)
{
    return value > 0 && ((uint64_t)value & ((uint64_t)value + 1)) == 0;
}

static Node *fold_and_const(IrFunction *function, Node *a, int64_t mask)
{
    if (mask == -1 || (is_low_mask(mask) && range_within(a->range, 0, mask)))
        return a;
    /* The machine has no logical shift, so programs mask an arithmetic one. */
    if (ir_is_with_const(a, IR_SAR) && mask == evaluate(IR_SHR, a->type, -1, a->in[1]->imm))
        return ir_binary(function, IR_SHR, a->in[0], a->in[1]);
    return NULL;
}

static Node *fold_with_const(IrFunction *function, IrOp op, Node *a, int64_t b)
{
    if (selects_constants(a))
        return ir_select(function, test_of(a), ir_binary_const(function, op, a->in[2], b),
                         ir_binary_const(function, op, a->in[3], b));
    if (ir_is_with_const(a, op) && (ir_op_table[op].properties & COMMUTES))
        return ir_binary_const(function, op, a->in[0], evaluate(op, a->type, a->in[1]->imm, b));
    switch (op) {
    case IR_SUB: return ir_binary_const(function, IR_ADD, a, evaluate(IR_SUB, a->type, 0, b));
    case IR_AND: return fold_and_const(function, a, b);
    case IR_MUL:
        if (b > 0 && (b & (b - 1)) == 0)
            return ir_binary_const(function, IR_SHL, a, lowest_bit((uint64_t)b));
        return b == -1 ? ir_binary(function, IR_SUB, ir_const(function, a->type, 0), a) : NULL;
    default: return b == 0 ? a : NULL;
    }
}

static Node *fold_rotation(IrFunction *function, Node *left, Node *right)
{
    if (!ir_is_with_const(left, IR_SHL) || !ir_is_with_const(right, IR_SHR) || left->in[0] != right->in[0])
        return NULL;
    int64_t count = left->in[1]->imm, bits = type_bits(left->type);
    bool completes = count > 0 && count < bits && count + right->in[1]->imm == bits;
    return completes ? ir_binary(function, IR_ROTL, left->in[0], left->in[1]) : NULL;
}

static Node *fold_integer(IrFunction *function, const Node *node)
{
    Node *a = node->in[0], *b = node->in[1];
    if (ir_is_const(b))
        return ir_is_const(a) ? ir_const(function, node->type, evaluate(node->op, node->type, a->imm, b->imm))
                              : fold_with_const(function, node->op, a, b->imm);
    if (a == b && (node->op == IR_AND || node->op == IR_OR))
        return a;
    if (a == b && (node->op == IR_SUB || node->op == IR_XOR))
        return ir_const(function, node->type, 0);
    if (node->op != IR_OR && node->op != IR_XOR && node->op != IR_ADD)
        return NULL;
    Node *rotation = fold_rotation(function, a, b);
    return rotation != NULL ? rotation : fold_rotation(function, b, a);
}

static Node *fold_conversion(IrFunction *function, const Node *node)
{
    Node *a = node->in[0];
    if (node->op == IR_TRUNC && (a->op == IR_SEXT || a->op == IR_ZEXT))
        return a->in[0];
    if (node->op == IR_FNARROW && a->op == IR_FWIDEN)
        return a->in[0];
    if (!ir_is_const(a))
        return NULL;
    switch (node->op) {
    case IR_ZEXT: return ir_const(function, IR_I64, (uint32_t)a->imm);
    case IR_TRUNC: return ir_const(function, IR_I32, a->imm);
    case IR_BITS: return ir_const(function, IR_I64, a->imm);
    case IR_TO_FLOAT:
        return ir_float(function, node->type, node->type == IR_F32 ? (float)a->imm : (double)a->imm);
    case IR_FWIDEN:
    case IR_FNARROW: return ir_float(function, node->type, ir_float_value(a));
    default: return NULL;
    }
}

static Node *fold_select(Node *node)
{
    Test test = test_of(node);
    Verdict verdict = node->in[2] == node->in[3] ? HOLDS : ir_fold_test(&test);
    ir_set_test(node, test);
    return verdict == UNDECIDED ? NULL : node->in[verdict == HOLDS ? 2 : 3];
}

static Node *simpler(IrFunction *function, Node *node)
{
    if (ir_has(node, COMMUTES)) {
        Node *a = node->in[0], *b = node->in[1];
        if (!ir_is_const(b) && (ir_is_const(a) || a->id > b->id)) {
            node->in[0] = b;
            node->in[1] = a;
        }
    }
    if (node->op >= IR_ADD && node->op <= IR_ROTL)
        return fold_integer(function, node);
    if (node->op >= IR_FADD && node->op <= IR_FDIV && ir_is_const(node->in[0]) && ir_is_const(node->in[1]))
        return ir_float(function, node->type,
                        float_result(OP_FADD + (node->op - IR_FADD), ir_float_value(node->in[0]),
                                     ir_float_value(node->in[1])));
    if (node->op == IR_SELECT)
        return fold_select(node);
    return node->count == 1 ? fold_conversion(function, node) : NULL;
}

static Node *fold(IrFunction *function, Node *node, bool draft)
{
    Node *other = simpler(function, node);
    if (other != NULL)
        return other;
    node->range = range_from_inputs(node);
    if (node->range.lo == node->range.hi && node->type != IR_HANDLE && node->op != IR_CONST)
        return ir_const(function, node->type, node->range.lo);
    return share(function, node, draft);
}

Node *ir_refold(IrFunction *function, Node *node)
{
    return fold(function, node, false);
}

static Node *make(IrFunction *function, IrOp op, IrType type, unsigned variant, Node **inputs)
{
    Node draft = {.in = inputs,
                  .count = ir_op_table[op].inputs,
                  .op = (uint8_t)op,
                  .type = (uint8_t)type,
                  .variant = (uint8_t)variant};
    return fold(function, &draft, true);
}

Node *ir_unary(IrFunction *function, IrOp op, IrType type, Node *a)
{
    return make(function, op, type, 0, &a);
}

Node *ir_binary(IrFunction *function, IrOp op, Node *a, Node *b)
{
    return make(function, op, a->type, 0, (Node *[]){a, b});
}

Node *ir_binary_const(IrFunction *function, IrOp op, Node *a, int64_t b)
{
    bool shifts = op >= IR_SHL && op <= IR_ROTL;
    return ir_binary(function, op, a, ir_const(function, shifts ? IR_I32 : a->type, b));
}

Node *ir_select(IrFunction *function, Test test, Node *if_holds, Node *if_fails)
{
    return make(function, IR_SELECT, if_holds->type, test.cond,
                (Node *[]){test.a, test.b, if_holds, if_fails});
}

Node *ir_resolve(IrFunction *function, Node *handle, Node *epoch, unsigned type)
{
    return make(function, IR_RESOLVE, IR_I64, type, (Node *[]){handle, epoch});
}

Test ir_test_const(IrFunction *function, Cond cond, Node *a, int64_t b)
{
    return (Test){cond, a, ir_const(function, a->type, b)};
}
