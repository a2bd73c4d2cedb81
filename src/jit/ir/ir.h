/* ir.h - one function in SSA form.
 *
 * A node with an effect, or one that reads memory, is *pinned* in its block's list. Every other node
 * *floats*: it is defined by its inputs alone, equal ones are shared, and its `block` is only a preference
 * until ir_place settles it (Click, "Global Code Motion / Global Value Numbering", 1995). So a floating node
 * must be harmless to compute early.
 *
 * Whatever can free or move arrays starts a new *epoch*. A descriptor is a floating function of a handle and
 * an epoch, which is how it leaves loops and expires.
 *
 * No edge is critical, and a loop has one entry edge. A value of type I32 is kept zero-extended. */
#ifndef OSE_JIT_IR_H
#define OSE_JIT_IR_H

#include "jit/jit.h"
#include "jit/site.h"

typedef enum { IR_VOID, IR_I32, IR_I64, IR_HANDLE, IR_F32, IR_F64 } IrType;

enum { FLOATS = 1 << 0, COMMUTES = 1 << 1, HAS_EFFECT = 1 << 2, TESTS = 1 << 3, VARIADIC = UINT8_MAX };

/* A node that TESTS compares its first two inputs by the Cond in `variant`.
 *
 *    name            inputs    properties */
// clang-format off
#define IR_OPS(X)                                                                                              \
    X(CONST,          0,        FLOATS)             /* imm; a float's bit pattern */                           \
    X(MACHINE,        0,        FLOATS)             /* the address of the Machine */                           \
    X(ADD,            2,        FLOATS | COMMUTES)                                                             \
    X(SUB,            2,        FLOATS)                                                                        \
    X(MUL,            2,        FLOATS | COMMUTES)                                                             \
    X(AND,            2,        FLOATS | COMMUTES)                                                             \
    X(OR,             2,        FLOATS | COMMUTES)                                                             \
    X(XOR,            2,        FLOATS | COMMUTES)                                                             \
    X(SHL,            2,        FLOATS)             /* counts are I32, modulo the type's size */               \
    X(SAR,            2,        FLOATS)                                                                        \
    X(SHR,            2,        FLOATS)                                                                        \
    X(ROTL,           2,        FLOATS)                                                                        \
    X(SCALED_ADD,     2,        FLOATS)             /* a + (b << variant) + imm */                             \
    X(WITH_SHIFT,     2,        FLOATS)             /* a, combined with b shifted by imm: see combining_op */  \
    X(WITH_PRODUCT,   3,        FLOATS)             /* a + b * c, or minus if `variant` is IR_SUB */           \
    X(HOLD,           1,        FLOATS)             /* a constant, in a register */                            \
    X(MUL_HIGH,       2,        FLOATS)             /* the upper half of the signed product */                 \
    X(SEXT,           1,        FLOATS)                                                                        \
    X(ZEXT,           1,        FLOATS)                                                                        \
    X(TRUNC,          1,        FLOATS)                                                                        \
    X(SELECT,         4,        FLOATS | TESTS)     /* the third input if the test holds, else the fourth */   \
    X(FADD,           2,        FLOATS | COMMUTES)                                                             \
    X(FSUB,           2,        FLOATS)                                                                        \
    X(FMUL,           2,        FLOATS | COMMUTES)                                                             \
    X(FDIV,           2,        FLOATS)                                                                        \
    X(FSQRT,          1,        FLOATS)                                                                        \
    X(FNEG,           1,        FLOATS)                                                                        \
    X(FABS,           1,        FLOATS)                                                                        \
    X(TO_FLOAT,       1,        FLOATS)                                                                        \
    X(TO_INT,         1,        FLOATS)                                                                        \
    X(FWIDEN,         1,        FLOATS)                                                                        \
    X(FNARROW,        1,        FLOATS)                                                                        \
    X(TAG,            1,        FLOATS)                                                                        \
    X(BITS,           1,        FLOATS)             /* of a handle */                                          \
    X(REGISTERS,      1,        FLOATS)             /* of the machine, which are the same all through a call */ \
    X(RESOLVE,        2,        FLOATS)             /* handle, epoch: heap_resolve for type `variant` */       \
    X(CELLS,          1,        FLOATS)             /* these three are fields of a descriptor */               \
    X(LENGTH,         1,        FLOATS)                                                                        \
    X(KIND,           1,        FLOATS)                                                                        \
    X(NOP,            0,        0)                                                                             \
    X(EPOCH,          0,        0)                                                                             \
    X(PARAM,          0,        0)                  /* number imm among the integers, or the floats */         \
    X(RESULT,         0,        0)                  /* likewise, of the CALL just before */                    \
    X(PHI,            VARIADIC, 0)                                                                             \
    X(DIV,            2,        0)                  /* pinned below the guards that make it safe */            \
    X(MOD,            2,        0)                                                                             \
    X(LOAD,           2,        0)                  /* the Cell `variant` at base + index * size + imm */      \
    X(STORE,          3,        HAS_EFFECT)                                                                    \
    X(GUARD,          4,        HAS_EFFECT | TESTS) /* traps if the test holds, reporting the other inputs */  \
    X(CHECK_LOAD,     2,        HAS_EFFECT)         /* array, index: machine_check_load */                     \
    X(CHECK_STORE,    2,        HAS_EFFECT)         /* machine_check_store, but for the read-only check */     \
    X(CHECK_WRITABLE, 2,        HAS_EFFECT)                                                                    \
    X(HELPER,         VARIADIC, HAS_EFFECT)         /* calls the Helper `variant` */                           \
    X(RARE_HELPER,    VARIADIC, HAS_EFFECT)         /* the same, slower, but disturbs no register */           \
    X(CALL,           VARIADIC, HAS_EFFECT)         /* of flow function imm; after `variant` inputs, state */  \
    X(HEAVY_CALL,     VARIADIC, HAS_EFFECT)         /* the XCALL step, then state */                           \
    X(SAFE_POINT,     VARIADIC, HAS_EFFECT)         /* fuel, then state; gives the fuel that is left */        \
    X(JUMP,           0,        HAS_EFFECT)                                                                    \
    X(BRANCH,         2,        HAS_EFFECT | TESTS) /* to the first successor if the test holds */             \
    X(RETURN,         VARIADIC, HAS_EFFECT)                                                                    \
    X(GO_ON,          0,        HAS_EFFECT)         /* in region imm of the same function */                   \
    X(STOP,           0,        HAS_EFFECT)
// clang-format on

#define AS_IR_OP(name, inputs, properties) IR_##name,
typedef enum { IR_OPS(AS_IR_OP) IR_OP_COUNT } IrOp;
#undef AS_IR_OP

typedef struct {
    const char *name;
    uint8_t inputs;
    uint8_t properties;
} IrOpInfo;

extern const IrOpInfo ir_op_table[IR_OP_COUNT];

/* In pairs, so that cond ^ 1 is the negation. BELOW to ABOVE are unsigned; overflow is of 64 bits, signed. */
// clang-format off
#define CONDS(X)                                                                                            \
    X(EQ) X(NE) X(LT) X(GE) X(LE) X(GT) X(BELOW) X(NOT_BELOW) X(NOT_ABOVE) X(ABOVE) X(DISJOINT) X(OVERLAP)  \
    X(ADD_OVERFLOWS) X(ADD_FITS) X(SUB_OVERFLOWS) X(SUB_FITS) X(MUL_OVERFLOWS) X(MUL_FITS)                  \
    X(FEQ) X(FNE) X(FLT) X(NOT_FLT) X(FLE) X(NOT_FLE)
// clang-format on

#define AS_COND(name) COND_##name,
typedef enum { CONDS(AS_COND) } Cond;
#undef AS_COND

/* The operation whose overflow a condition is about, or IR_NOP. */
static inline IrOp overflowing_op(Cond cond)
{
    return cond >= COND_ADD_OVERFLOWS && cond <= COND_MUL_FITS ? IR_ADD + (cond - COND_ADD_OVERFLOWS) / 2
                                                               : IR_NOP;
}

#define CELLS(X) X(S8) X(U8) X(S16) X(U16) X(32) X(64)

/* A CELL_32 that is loaded as an IR_I64 is sign-extended. */
#define AS_CELL(name) CELL_##name,
typedef enum { CELLS(AS_CELL) } Cell;
#undef AS_CELL

static inline unsigned cell_shift(Cell cell)
{
    return cell == CELL_64 ? 3 : cell / 2;
}

/* Signed, with both ends included. The range of a handle is that of its tag. */
typedef struct {
    int64_t lo, hi;
} Range;

typedef struct Node Node;
typedef struct Block Block;
typedef struct Loop Loop;
typedef VEC(Node *) NodeVec;
typedef VEC(Block *) BlockVec;

struct Node {
    Node **in;
    Block *block;
    Node *replacement; /* its users are redirected by the next ir_analyse */
    const Site *site;
    int64_t imm;
    Range range;
    uint32_t id;
    uint32_t birth; /* its place in the program's own order, which the schedule follows */
    uint32_t count;
    uint32_t uses;
    uint32_t visit;
    uint8_t op;
    uint8_t type;
    uint8_t variant;
    bool was_moved_up; /* to serve a use that the place where the program computed it could not */
};

typedef struct {
    Cond cond;
    Node *a, *b;
} Test;

struct Block {
    BlockVec preds;
    BlockVec succs;
    NodeVec phis;
    NodeVec body;
    Node *end;
    Block *merged_into;
    uint32_t id;
    bool cold;

    /* Set by ir_analyse_blocks. */
    bool irreducible; /* a later block that it does not dominate jumps to it */
    uint32_t visit;
    uint32_t position;
    uint32_t pred_index; /* its place among the predecessors of its only successor */
    uint32_t tree_first, tree_end, tree_depth;
    Block *idom;
    Block *tree_skip; /* a higher dominator, for climbing in logarithmic time */
    Loop *loop;       /* the innermost */
};

/* A natural loop: the blocks at positions [header->position, end). */
struct Loop {
    Block *header;
    Loop *parent;
    uint32_t index;
    uint32_t end;
    bool innermost;
};

/* What the optimiser may assume of the whole program. */
typedef struct {
    const Flow *flow;
    uint32_t passes_off;
    uint32_t max_frames;
    bool checked;
    bool records; /* stores mark their elements as written */

} Settings;

typedef struct {
    const Settings *settings;
    Arena *arena;
    Arena *temp; /* emptied by each analysis */
    Block *entry;
    Node *machine;
    uint32_t block_count;
    uint32_t node_count;
    uint32_t visit, block_visit;

    /* New floating nodes prefer this place. */
    Block *home;
    uint32_t birth;
    VEC(JitPlace) places; /* by birth */

    Node **shared; /* recent floating nodes, by hash */
    uint32_t shared_mask;

    BlockVec blocks;   /* reachable: dominators come first, and a loop's blocks are together */
    VEC(Loop *) loops; /* inner ones first */
    NodeVec nodes;     /* live, block by block; each follows its inputs, unless it is a phi */
} IrFunction;

static inline bool ir_has(const Node *node, unsigned property)
{
    return (ir_op_table[node->op].properties & property) != 0;
}

static inline bool ir_is_const(const Node *node)
{
    return node->op == IR_CONST;
}

static inline bool ir_is(const Node *node, int64_t value)
{
    return node->op == IR_CONST && node->imm == value;
}

/* Whether the node is `op` with a constant as its second input. */
static inline bool ir_is_with_const(const Node *node, IrOp op)
{
    return node->op == op && ir_is_const(node->in[1]);
}

/* These never pass through a phi. */
static inline bool ir_names_array(const Node *node)
{
    return node->op == IR_RESOLVE || node->op == IR_CELLS;
}

static inline bool ir_serves_only(const Node *input, const Node *user)
{
    return input->uses == 1 && input->block == user->block;
}

/* The `variant` of a WITH_SHIFT holds two operations. */
static inline uint8_t with_shift_variant(IrOp combining, IrOp shifting)
{
    return (uint8_t)(combining << 4 | shifting);
}

static inline IrOp combining_op(const Node *node)
{
    return node->variant >> 4;
}

static inline IrOp shifting_op(const Node *node)
{
    return node->variant & 0xF;
}

/* The inputs after these are the state that a paused run gives up: they only have to be somewhere. */
static inline uint32_t ir_operand_count(const Node *node)
{
    return node->op >= IR_CALL && node->op <= IR_SAFE_POINT ? node->variant : node->count;
}

static inline bool type_is_float(IrType type)
{
    return type >= IR_F32;
}

static inline unsigned type_bits(IrType type)
{
    return type == IR_I32 || type == IR_F32 ? 32 : 64;
}

static inline Test test_of(const Node *node)
{
    return (Test){node->variant, node->in[0], node->in[1]};
}

static inline Test test_negated(Test test)
{
    return (Test){test.cond ^ 1, test.a, test.b};
}

/* Whether it chooses the lesser or the greater of the two floats that it compares. */
static inline bool picks_extreme(Test test, const Node *if_holds, const Node *if_fails)
{
    return (test.cond == COND_FLT || test.cond == COND_NOT_FLT) &&
           ((if_holds == test.a && if_fails == test.b) || (if_holds == test.b && if_fails == test.a));
}

static inline bool pass_is_on(const IrFunction *function, uint32_t pass)
{
    return (function->settings->passes_off & pass) == 0;
}

/* ir.c: making and changing the graph */

/* `expected_nodes` sizes the table of shared nodes. */
IrFunction *ir_function_new(const Settings *settings, Arena *arena, Arena *temp, uint32_t expected_nodes);
Block *ir_block_new(IrFunction *function);
void ir_link(IrFunction *function, Block *from, Block *to);
/* Puts a new empty block on the edge to successor `n`. */
Block *ir_split_edge(IrFunction *function, Block *from, uint32_t n);

/* Opens again a block that ends in a jump. Returns a new block, which nothing enters yet, that has the jump.
 */
Block *ir_detach_successor(IrFunction *function, Block *block);

/* A node in no block. With `inputs` NULL the caller fills them in. */
Node *ir_node_new(IrFunction *function, IrOp op, IrType type, uint32_t count, Node *const *inputs);
/* With the same inputs, and in none of the block's lists. */
Node *ir_node_copy(IrFunction *function, const Node *node, Block *block);
Node *ir_append(IrFunction *function, Block *block, IrOp op, IrType type, uint32_t count,
                Node *const *inputs);
Node *ir_phi(IrFunction *function, Block *block, IrType type, uint32_t count);
Node *ir_load(IrFunction *function, Block *block, IrType type, Cell cell, Node *base, Node *index,
              int64_t offset);
void ir_store(IrFunction *function, Block *block, Cell cell, Node *base, Node *index, int64_t offset,
              Node *value);
/* A field of the machine or of a descriptor, as wide as its type. */
Node *ir_get(IrFunction *function, Block *block, IrType type, Node *base, size_t offset);
void ir_put(IrFunction *function, Block *block, Node *base, size_t offset, Node *value);
Node *ir_helper(IrFunction *function, Block *block, IrOp op, Helper helper, uint32_t count,
                Node *const *inputs);

void ir_end(IrFunction *function, Block *block, IrOp op, uint32_t count, Node *const *inputs);
void ir_jump(IrFunction *function, Block *block, Block *to);
/* Ends the block with a branch to two new blocks, succs[0] and succs[1]. */
void ir_branch(IrFunction *function, Block *block, Test test);
/* Goes to `elsewhere` if the test holds. Returns the block in which to carry on otherwise. */
Block *ir_leave_if(IrFunction *function, Block *block, Test test, Block *elsewhere);
/* Turns a branch into a jump to the side that a test with this outcome takes. */
void ir_settle_branch(Block *block, bool holds);
void ir_delete(Node *node);
void ir_set_test(Node *node, Test test);
Node *ir_current(Node *node);
/* Makes new floating nodes prefer the place of this one. */
void ir_work_at(IrFunction *function, const Node *node);

/* The length of the array that a RESOLVE gives, if it is known and every element is written; else -1. */
int64_t ir_known_length(const IrFunction *function, const Node *array);

/* fold.c: floating nodes, simplified and shared as they are made */

typedef enum { FAILS, HOLDS, UNDECIDED } Verdict;

Node *ir_const(IrFunction *function, IrType type, int64_t value);
Node *ir_float(IrFunction *function, IrType type, double value);
Node *ir_unary(IrFunction *function, IrOp op, IrType type, Node *a);
Node *ir_binary(IrFunction *function, IrOp op, Node *a, Node *b);
Node *ir_binary_const(IrFunction *function, IrOp op, Node *a, int64_t b);
Node *ir_select(IrFunction *function, Test test, Node *if_holds, Node *if_fails);
Node *ir_resolve(IrFunction *function, Node *handle, Node *epoch, unsigned type);
Test ir_test_const(IrFunction *function, Cond cond, Node *a, int64_t b);
Verdict ir_fold_test(Test *test);
/* Returns the node itself, or a simpler or equal one. */
Node *ir_refold(IrFunction *function, Node *node);
void ir_forget_shared(IrFunction *function);
double ir_float_value(const Node *constant);
Cond cond_mirrored(Cond cond);

/* cfg.c and order.c: analysis */

/* Drops unreachable blocks, and finds the order, dominators and loops. */
void ir_analyse_blocks(IrFunction *function);
/* The same; also applies replacements, drops dead nodes, counts uses and lists the nodes. */
void ir_analyse(IrFunction *function);

static inline bool block_dominates(const Block *a, const Block *b)
{
    return a->tree_first <= b->tree_first && b->tree_first < a->tree_end;
}

static inline bool loop_has(const Loop *loop, const Block *block)
{
    return loop->header->position <= block->position && block->position < loop->end;
}

static inline bool block_is_header(const Block *block)
{
    return block->loop != NULL && block->loop->header == block;
}

/* The block in which input `n` of a placed node is needed. */
static inline Block *ir_use_block(const Node *user, uint32_t n)
{
    return user->op == IR_PHI ? user->block->preds.items[n] : user->block;
}

Block *common_dominator(Block *a, const Block *b);
/* The highest dominator of `block` at or after `position`. */
Block *highest_dominator_from(Block *block, uint32_t position);

/* Appends the floating nodes that `root` needs and then `root`, but for those already visited. With a
 * `block`, only the floating nodes placed there are followed. */
void ir_list_with_inputs(IrFunction *function, Node *root, const Block *block, NodeVec *list, NodeVec *stack);

/* print.c and verify.c */

void ir_print(const IrFunction *function, Text *text);
/* NULL, or what is wrong with an analysed function. Floating nodes are checked as placed, if they are. */
const char *ir_verify(const IrFunction *function, bool placed);

#endif
