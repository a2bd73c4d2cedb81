/* api.c - the API calls that programs make once a character or pixel, as direct calls or in line. */
#include <stddef.h>

#include "jit/build/builder.h"
#include "runtime/api.h"

enum { MODE = R + 0x31, COLOUR, X, Y, COORDINATE_WIDTH = 16 };

static Node *canvas_field(Builder *builder, IrType type, size_t offset)
{
    return ir_get(builder->function, builder->block, type, builder->function->machine,
                  offsetof(Machine, devices.canvas) + offset);
}

static void leave_unless_below(Builder *builder, Node *coordinate, Node *side, Block *rare)
{
    builder->block =
        ir_leave_if(builder->function, builder->block, (Test){COND_NOT_BELOW, coordinate, side}, rare);
    builder->function->home = builder->block;
}

/* Outside the canvas, the runtime traps, clips or opens the window. */
static void plot_in_line(Builder *builder, Node *const *arguments, uint32_t keep, Node *flip)
{
    IrFunction *function = builder->function;
    Node *x = arguments[X - MODE], *y = arguments[Y - MODE];
    Block *rare = ir_block_new(function), *done = ir_block_new(function);
    rare->cold = true;
    Node *width = canvas_field(builder, IR_I32, offsetof(Canvas, width));
    leave_unless_below(builder, x, width, rare);
    leave_unless_below(builder, y, canvas_field(builder, IR_I32, offsetof(Canvas, height)), rare);

    Node *pixels = canvas_field(builder, IR_I64, offsetof(Canvas, pixels));
    Node *index = ir_binary(function, IR_ADD, ir_binary(function, IR_MUL, y, width), x);
    if (keep != 0) {
        Node *old = ir_load(function, builder->block, IR_I32, CELL_32, pixels, index, 0);
        flip = ir_binary(function, IR_XOR, ir_binary_const(function, IR_AND, old, keep), flip);
    }
    ir_store(function, builder->block, CELL_32, pixels, index, 0, flip);
    ir_jump(function, builder->block, done);

    builder->block = rare;
    call_helper(builder, IR_RARE_HELPER, HELPER_PLOT, 4, arguments);
    ir_jump(function, rare, done);
    builder->block = done;
}

static bool is_wide_enough(const Builder *builder, unsigned reg, unsigned bit)
{
    return builder->registers[reg].extra->range.lo >= bit && is_narrow(builder, reg);
}

static void build_plot(Builder *builder)
{
    Node *arguments[4];
    for (unsigned reg = MODE; reg <= Y; reg++) {
        arguments[reg - MODE] = converted(builder, builder->registers[reg].value, IR_I32);
        if (!is_wide_enough(builder, reg, reg == COLOUR ? FULL_WIDTH : COORDINATE_WIDTH)) {
            build_by_runtime(builder);
            return;
        }
    }
    Node *mode = arguments[0], *colour = arguments[1];
    Pen pen;
    if (ir_is_const(mode) && ir_is_const(colour) && api_pen((int32_t)mode->imm, (int32_t)colour->imm, &pen))
        plot_in_line(builder, arguments, pen.keep, int32(builder, pen.flip));
    else if (ir_is(mode, API_MODE_SET_RGB))
        plot_in_line(builder, arguments, 0, ir_binary_const(builder->function, IR_AND, colour, API_RGB_BITS));
    else
        call_helper(builder, IR_HELPER, HELPER_PLOT, 4, arguments);
}

static bool peeks_at_input(const Builder *builder)
{
    return is_wide_enough(builder, MODE, API_WIDTH) &&
           ir_is(builder->registers[MODE].value, INKEY_STANDARD_INPUT | INKEY_PEEK);
}

static void build_input(Builder *builder, Helper helper)
{
    set_integer(builder, API_FIRST_REGISTER, call_helper(builder, IR_HELPER, helper, 0, NULL), FULL_WIDTH);
}

void build_api_call(Builder *builder)
{
    const Instr *step = builder->step;
    if (step->op == STEP_PUT_CHAR)
        call_helper(builder, IR_HELPER, HELPER_PUT_CHAR, 1, (Node *[]){read_stored(builder, T_UINT8)});
    else if (step->op == STEP_GET_CHAR)
        build_input(builder, HELPER_GET_CHAR);
    else if (step->imm == API_INKEY && peeks_at_input(builder))
        build_input(builder, HELPER_PEEK_CHAR);
    else if (step->imm == API_DRAW_POINT)
        build_plot(builder);
    else
        build_by_runtime(builder);
}
