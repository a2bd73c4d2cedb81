/* ir_test.c - the IR's interval arithmetic, division by constants, parallel moves and dominators. */
#include "jit/codegen/allocator.h"
#include "jit/ir/passes.h"
#include "jit/ir/range.h"
#include "support/dice.h"
#include "support/graphs.h"
#include "support/testing.h"

/* Mostly next to a power of two, where things go wrong. */
static int64_t edgy_value(Dice *dice, IrType type)
{
    uint64_t value = BIT(roll(dice, type_bits(type))) + roll(dice, 5) - 2;
    if (roll(dice, 4) == 0)
        value ^= (value - 1) & ((uint64_t)roll(dice, UINT32_MAX) << 32 | roll(dice, UINT32_MAX));
    value = roll(dice, 3) == 0 ? -value : value;
    return type == IR_I32 ? (int32_t)value : (int64_t)value;
}

static Range range_around(Dice *dice, IrType type, int64_t value)
{
    int64_t other = roll(dice, 3) == 0 ? value : edgy_value(dice, type);
    return range_union((Range){value, value}, (Range){other, other});
}

enum { TRIES = 100000 };

static void check_ranges(Task *task, void *argument)
{
    (void)argument;
    IrFunction *function = empty_function(task, 0);
    Dice dice = {3};
    for (int try = 0; try < TRIES; try++) {
        IrType type = roll(&dice, 2) == 0 ? IR_I32 : IR_I64;
        IrOp op = IR_ADD + roll(&dice, IR_ROTL - IR_ADD + 1);
        int64_t a = edgy_value(&dice, type),
                b = op >= IR_SHL ? roll(&dice, type_bits(type)) : edgy_value(&dice, type);
        Range inputs[] = {range_around(&dice, type, a), range_around(&dice, op >= IR_SHL ? IR_I32 : type, b)};
        const Node *result = ir_binary_const(function, op, ir_const(function, type, a), b);
        Range range = range_of_result(&(Node){.op = (uint8_t)op, .type = (uint8_t)type}, inputs);
        assert_true(range.lo <= result->imm && result->imm <= range.hi);

        Cond cond = roll(&dice, COND_OVERLAP + 1);
        Verdict truth = range_decide(cond, (Range){a, a}, (Range){b, b}),
                verdict = range_decide(cond, inputs[0], inputs[1]);
        assert_true(truth != UNDECIDED && (verdict == UNDECIDED || verdict == truth));
        range = range_assuming(truth == HOLDS ? cond : cond ^ 1, inputs[0], inputs[1]);
        assert_true(range.lo <= a && a <= range.hi);
    }
}

static void ranges_hold_every_possible_value(void **state)
{
    (void)state;
    in_task(check_ranges, NULL);
}

/* Folding leaves only a high product to work out. */
static int64_t value_of_expression(IrFunction *function, const Node *node)
{
    if (ir_is_const(node))
        return node->imm;
    int64_t a = value_of_expression(function, node->in[0]), b = value_of_expression(function, node->in[1]);
    if (node->op == IR_MUL_HIGH)
        return (int64_t)((__int128)a * b >> 64);
    return ir_binary_const(function, node->op, ir_const(function, node->type, a), b)->imm;
}

static void check_divisions(Task *task, void *argument)
{
    (void)argument;
    IrFunction *function = empty_function(task, 0);
    Dice dice = {4};
    for (int try = 0; try < TRIES; try++) {
        IrType type = roll(&dice, 2) == 0 ? IR_I32 : IR_I64;
        int64_t a = edgy_value(&dice, type), b = edgy_value(&dice, type);
        if (b == 0 || b == -1 || b == INT64_MIN)
            continue;
        if (roll(&dice, 2) == 0 && a / b != 0)
            a -= a % b + (a > 0 ? 1 : -1) * (int64_t)roll(&dice, 2);
        Node *inputs[] = {ir_const(function, type, a), ir_const(function, type, b)};
        Range range = range_around(&dice, type, a);
        assert_int_equal(
            value_of_expression(function,
                                ir_divide_by_constant(function, &(Node){.op = IR_DIV, .in = inputs}, range)),
            a / b);
        assert_int_equal(
            value_of_expression(function,
                                ir_divide_by_constant(function, &(Node){.op = IR_MOD, .in = inputs}, range)),
            a % b);
    }
}

static void reciprocals_divide_exactly(void **state)
{
    (void)state;
    in_task(check_divisions, NULL);
}

enum { PLACES = 5, REGISTER_PLACES = 3, SCRATCH_PLACE = PLACES };

static unsigned place_of(Location location)
{
    return location.kind == IN_SCRATCH ? SCRATCH_PLACE
           : location.kind == IN_SLOT  ? location.slot->offset
                                       : location.reg;
}

/* Every way in which three registers and two slots can each take the value of any of them. */
static void check_moves(Task *task, void *argument)
{
    (void)argument;
    Slot slots[PLACES];
    Location places[PLACES];
    unsigned ways = 1;
    for (unsigned i = 0; i < PLACES; i++, ways *= PLACES) {
        slots[i].offset = i;
        places[i] = (Location){
            .kind = i < REGISTER_PLACES ? IN_REGISTER : IN_SLOT, .reg = (uint8_t)i, .slot = &slots[i]};
    }
    for (unsigned way = 0; way < ways; way++) {
        Move moves[PLACES];
        unsigned wanted[PLACES], held[PLACES + 1];
        for (unsigned i = 0, rest = way; i < PLACES; i++, rest /= PLACES) {
            held[i] = i;
            wanted[i] = rest % PLACES;
            moves[i] = (Move){places[i], places[wanted[i]]};
        }
        PlacedVec code = {0};
        add_parallel_moves(&task->scratch, &code, moves, PLACES);
        VEC_EACH (const Placed, move, code)
            held[place_of(move->to)] = held[place_of(move->from[0])];
        assert_memory_equal(held, wanted, sizeof wanted);
    }
}

static void parallel_moves_lose_no_value(void **state)
{
    (void)state;
    in_task(check_moves, NULL);
}

enum { TANGLED_BLOCKS = 40, TANGLES = 300 };

/* A bit for each block, by id, that can be reached without passing through `avoided`. */
static uint64_t reached_avoiding(Block *const *blocks, const Block *avoided)
{
    uint64_t reached = blocks[0] == avoided ? 0 : BIT(blocks[0]->id);
    for (uint64_t before = 0; before != reached;) {
        before = reached;
        for (int i = 0; i < TANGLED_BLOCKS; i++)
            VEC_EACH (Block *const, succ, blocks[i]->succs)
                if ((reached & BIT(blocks[i]->id)) != 0 && *succ != avoided)
                    reached |= BIT((*succ)->id);
    }
    return reached;
}

static void check_dominators(Task *task, void *dice)
{
    IrFunction *function = empty_function(task, 0);
    Block *blocks[TANGLED_BLOCKS] = {function->entry};
    for (uint32_t i = 1; i < TANGLED_BLOCKS; i++) {
        blocks[i] = ir_block_new(function);
        ir_link(function, blocks[roll(dice, 4) == 0 ? roll(dice, i) : i - 1], blocks[i]);
    }
    for (uint32_t extra = roll(dice, TANGLED_BLOCKS); extra > 0; extra--) {
        Block *from = PICK(dice, blocks);
        ir_link(function, from, blocks[1 + roll(dice, TANGLED_BLOCKS - 1)]);
    }
    ir_analyse_blocks(function);
    for (int i = 0; i < TANGLED_BLOCKS; i++) {
        uint64_t reached = reached_avoiding(blocks, blocks[i]);
        for (int j = 0; j < TANGLED_BLOCKS; j++)
            assert_int_equal(block_dominates(blocks[i], blocks[j]), (reached & BIT(blocks[j]->id)) == 0);
    }
}

static void a_block_dominates_what_cannot_be_reached_without_it(void **state)
{
    (void)state;
    Dice dice = {7};
    for (int round = 0; round < TANGLES; round++)
        in_task(check_dominators, &dice);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_hold_every_possible_value),
        cmocka_unit_test(reciprocals_divide_exactly),
        cmocka_unit_test(parallel_moves_lose_no_value),
        cmocka_unit_test(a_block_dominates_what_cannot_be_reached_without_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
