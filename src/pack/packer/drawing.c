/* drawing.c - the short ways to draw: the pixel loop, and arguments that the API can supply. */
#include "pack/packer/script.h"

/* A box has a size and then a corner. A point, or a line's first, is where the size would be. */
enum { AT_MODE = AT_ARGUMENTS, AT_COLOUR, AT_WIDTH, AT_HEIGHT, AT_X, AT_Y };
enum { AT_POINT_X = AT_WIDTH, AT_POINT_Y = AT_HEIGHT };
enum { WHITE = 7, COLOUR_DEPTH_MASK = 0x103 };

static bool is_call_of(const Statement *statement, ApiNumber number)
{
    return statement->kind == DO_API && statement->number == number;
}

/* The size that an openWin asks for; 0 by 0 unless it is constant. */
static void window_size(const Value *values, int32_t size[2])
{
    bool is_known = is_constant(values[AT_WIDTH]) && is_constant(values[AT_HEIGHT]);
    size[0] = is_known ? values[AT_WIDTH].number : 0;
    size[1] = is_known && values[AT_HEIGHT].number != 0 ? values[AT_HEIGHT].number : size[0];
}

/* Exchanges two integer registers all through the script, and says whether that was possible. */
static bool exchange_registers(Script *script, Value from, unsigned to)
{
    if (is_register(from, BANK_R, to))
        return true;
    if (!script->is_regular || !regs_have(SAVED_REGISTERS, from))
        return false;
    VEC_EACH (Value, value, script->values) {
        if (same_value(*value, from))
            value->number = (int32_t)to;
        else if (is_register(*value, BANK_R, to))
            value->number = from.number;
    }
    return true;
}

/* Moves whatever is kept in `reg` to a register that nothing uses, if there is one. */
static bool free_register(Script *script, unsigned reg)
{
    uint64_t unused = SAVED_REGISTERS.r >> PIXEL_REGISTERS << PIXEL_REGISTERS;
    VEC_EACH (const Value, value, script->values)
        unused &= value->bank == BANK_R ? ~BIT(value->number) : UINT64_MAX;
    return unused != 0 && exchange_registers(script, register_value(BANK_R, lowest_bit(unused)), reg);
}

/* Returns the drawPoint that ends two loops which start at `outer`, or NULL. */
static Statement *find_plot(Script *script, Statement *outer)
{
    const Statement *end = script->code.items + script->code.count;
    if (end - outer < 5 || outer[0].kind != DO_FOR || outer[1].kind != DO_FOR)
        return NULL;
    for (Statement *plot = outer + 2; plot + 2 < end; plot++)
        if (plot[2].kind == DO_NEXT && plot[2].first == outer->first)
            return is_call_of(plot, API_DRAW_POINT) && plot[1].kind == DO_NEXT ? plot : NULL;
    return NULL;
}

static bool counts_over(const Value *loop, Value counter, int32_t size)
{
    return same_value(loop[AT_D], counter) && equals_constant(loop[AT_A], 0) &&
           equals_constant(loop[AT_B], size);
}

/* Drops the statements at the start of the body that do what the expander does there. */
static Statement *drop_pixel_start(const Script *script, Statement *body)
{
    static const struct {
        uint8_t kind, op, d, a, b;
    } steps[] = {{DO_MOVE, OP_LIMM, PIXEL_MODE, PIXEL_DEFAULT_MODE, 0},
                 {DO_ALU, OP_ADD, PIXEL_NOT_FIRST, PIXEL_X, PIXEL_Y},
                 {DO_COMPARE, OP_CMPNE, PIXEL_NOT_FIRST, PIXEL_NOT_FIRST, 0},
                 {DO_ESCAPE, OP_CNVIF, 0, PIXEL_X, 0},
                 {DO_ESCAPE, OP_CNVIF, 1, PIXEL_Y, 0}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (body->kind != steps[i].kind || body->op != steps[i].op)
            continue;
        const Value *values = values_of(script, body);
        if (values[AT_D].number == steps[i].d && values[AT_A].number == steps[i].a &&
            values[AT_B].number == steps[i].b)
            (body++)->kind = DO_NOTHING;
    }
    return body;
}

/* R3F is 0 as a pixel starts, so there a guard on the load of a constant guards its addition too. */
static void guard_first_constant(const Script *script, Statement *body)
{
    if (body[0].kind != DO_MOVE || body[1].kind != DO_GUARD || body[2].kind != DO_ALU || body[2].op != OP_ADD)
        return;
    Value *load = values_of(script, &body[0]), *sum = values_of(script, &body[2]);
    if (is_register(load[AT_D], BANK_R, REG_SCRATCH) && is_constant(load[AT_A]) &&
        same_value(sum[AT_B], load[AT_D]) && same_value(sum[AT_A], sum[AT_D])) {
        sum[AT_B] = load[AT_A];
        body[0].kind = DO_NOTHING;
    }
}

static bool take_pixel_registers(Script *script, const Value *point, bool frees_registers)
{
    if (!exchange_registers(script, point[AT_COLOUR], PIXEL_COLOUR) ||
        !exchange_registers(script, point[AT_POINT_X], PIXEL_X) ||
        !exchange_registers(script, point[AT_POINT_Y], PIXEL_Y))
        return false;
    if (is_constant(point[AT_MODE]) ? frees_registers && !free_register(script, PIXEL_MODE)
                                    : !exchange_registers(script, point[AT_MODE], PIXEL_MODE))
        return false;
    return !frees_registers || free_register(script, PIXEL_NOT_FIRST);
}

/* `open` is the openWin, and the two statements after it start the loops. */
static void rebuild_with_pixels(Script *script, Statement *open, Statement *plot)
{
    Value mode = values_of(script, plot)[AT_MODE];
    guard_first_constant(script, drop_pixel_start(script, open + 3));
    open->kind = DO_PIXELS;
    open->by_column = values_of(script, open + 1)[AT_D].number == PIXEL_X;
    open[1].is_implied = open[2].is_implied = plot->is_implied = true;
    plot->count = 0;
    plot->reads.r = BIT(PIXEL_NOT_FIRST) - 1;

    Statement start = statement_new(script, DO_PIXEL_START, NULL, 0);
    start.reads.r = BIT(PIXEL_X) | BIT(PIXEL_Y);
    start.writes = (RegSet){.r = BIT(PIXEL_MODE) | BIT(PIXEL_NOT_FIRST), .f = BIT(0) | BIT(1)};
    Statement set_mode =
        statement_of(script, DO_MOVE, register_value(BANK_R, PIXEL_MODE), mode, constant_value(0));
    set_mode.is_pure = true;
    Statements code = {0};
    VEC_EACH (const Statement, statement, script->code) {
        VEC_PUSH(script->arena, code, *statement);
        if (statement != open + 2)
            continue;
        VEC_PUSH(script->arena, code, start);
        if (is_constant(mode) && mode.number != PIXEL_DEFAULT_MODE)
            VEC_PUSH(script->arena, code, set_mode);
    }
    script->code = code;
    script_compact(script);
}

bool script_use_pixel_loop(Script *script, bool frees_registers)
{
    VEC_EACH (Statement, open, script->code) {
        if (!is_call_of(open, API_OPEN_WIN))
            continue;
        Statement *plot = find_plot(script, open + 1);
        const Value *window = values_of(script, open);
        if (plot == NULL || !equals_constant(window[AT_MODE], 0) || !equals_constant(window[AT_COLOUR], 0))
            return false;
        int32_t size[2];
        window_size(window, size);
        const Value *point = values_of(script, plot);
        bool by_column = same_value(values_of(script, open + 1)[AT_D], point[AT_POINT_X]);
        if (size[0] <= 0 ||
            !counts_over(values_of(script, open + 2 - by_column), point[AT_POINT_X], size[0]) ||
            !counts_over(values_of(script, open + 1 + by_column), point[AT_POINT_Y], size[1]) ||
            !take_pixel_registers(script, point, frees_registers))
            return false;
        rebuild_with_pixels(script, open, plot);
        return true;
    }
    return false;
}

/* The size of the window at every drawing call, or 0 by 0 if that is not known. */
static void find_window(const Script *script, int32_t size[2])
{
    bool is_open = false, is_known = script->is_regular, may_have_drawn = false;
    size[0] = OSE_DEFAULT_WIDTH;
    size[1] = OSE_DEFAULT_HEIGHT;
    VEC_EACH (const Statement, statement, script->code) {
        if (is_call_of(statement, API_OPEN_WIN) || statement->kind == DO_PIXELS) {
            int32_t asked[2];
            window_size(values_of(script, statement), asked);
            if (is_open || may_have_drawn)
                is_known &= asked[0] == size[0] && asked[1] == size[1];
            memcpy(size, asked, sizeof asked);
            is_open = true;
        }
        is_known &= statement->kind != DO_PLAIN_API || statement->number != API_OPEN_WIN;
        may_have_drawn |=
            statement->kind == DO_API || (statement->kind >= DO_JUMP && statement->kind <= DO_FUNCTION);
    }
    if (!is_known)
        size[0] = size[1] = 0;
}

static void replace_constant(Value *value, int32_t from, int32_t to)
{
    if (from > 0 && equals_constant(*value, from))
        value->number = to;
}

/* -1 and 0 take one nibble, and stand for white, the window's edge or size, and a height equal to the width.
 */
static void shorten_call(const Statement *call, Value *values, const int32_t window[2])
{
    if (is_constant(values[AT_MODE]) && (values[AT_MODE].number & COLOUR_DEPTH_MASK) == 0 &&
        !call->reads_colour_later)
        replace_constant(&values[AT_COLOUR], WHITE, -1);
    bool is_box = call->number == API_RECT || call->number == API_OVAL;
    for (unsigned axis = 0; axis < 2; axis++) {
        if (call->number == API_DRAW_LINE) {
            replace_constant(&values[AT_POINT_X + axis], window[axis] - 1, -1);
            replace_constant(&values[AT_X + axis], window[axis] - 1, -1);
        } else if (is_box && equals_constant(values[AT_X + axis], 0)) {
            replace_constant(&values[AT_WIDTH + axis], window[axis], -1);
        }
    }
    if (call->number != API_DRAW_POINT && call->number != API_DRAW_LINE && is_constant(values[AT_WIDTH]))
        replace_constant(&values[AT_HEIGHT], values[AT_WIDTH].number, 0);
}

void script_use_defaults(Script *script)
{
    int32_t window[2];
    find_window(script, window);
    VEC_EACH (const Statement, statement, script->code) {
        if (statement->kind == DO_API && !statement->is_implied &&
            api_has_geometry(packed_api(statement->number)))
            shorten_call(statement, values_of(script, statement), window);
    }
}
