/* canvas_test.c - each shape against its definition, pixel by pixel, clipped and in every operation. */
#include <stdlib.h>
#include <string.h>

#include "runtime/canvas.h"
#include "runtime/font.h"
#include "support/dice.h"
#include "support/testing.h"

enum { WIDTH = 45, HEIGHT = 37, ROUNDS = 3000 };

static const Pen toggle = {0xFFFFFF, 1};
static uint32_t drawn[HEIGHT][WIDTH];
static uint32_t expected[HEIGHT][WIDTH];
static Canvas canvas = {.pixels = &drawn[0][0], .width = WIDTH, .height = HEIGHT};
static Dice dice;

static int32_t between(int32_t low, int32_t high)
{
    return low + (int32_t)roll(&dice, (uint32_t)(high - low + 1));
}

static Box random_box(void)
{
    return (Box){between(-20, 50), between(-20, 40), between(-2, 70), between(-2, 50)};
}

static void expect_toggled(int32_t x, int32_t y)
{
    if (x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT)
        expected[y][x] ^= 1;
}

static int clear(void **state)
{
    (void)state;
    dice = (Dice){1};
    memset(drawn, 0, sizeof drawn);
    memset(expected, 0, sizeof expected);
    return 0;
}

static void lines_resolve_ties_toward_the_start(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        int32_t x0 = between(-9, 50), y0 = between(-9, 40);
        int32_t dx = between(-30, 30), dy = round % 8 == 0 ? dx / 2 : between(-30, 30);
        int32_t a = abs(dx), b = abs(dy), s = dx < 0 ? -1 : 1, t = dy < 0 ? -1 : 1;
        expect_toggled(x0, y0);
        for (int32_t k = 1; k <= a || k <= b; k++)
            expect_toggled(x0 + s * (a >= b ? k : (2 * k * a + b - 1) / (2 * b)),
                           y0 + t * (a >= b ? (2 * k * b + a - 1) / (2 * a) : k));
        canvas_line(&canvas, toggle, x0, y0, x0 + dx, y0 + dy);
        assert_memory_equal(drawn, expected, sizeof drawn);
    }
}

static void fills_apply_the_pen_once_to_each_pixel(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        Box box = random_box();
        Pen pen = {round % 2 ? 0 : between(0, 0xFFFFFF), between(0, 0xFFFFFF)};
        for (int32_t y = 0; y < HEIGHT; y++)
            for (int32_t x = 0; x < WIDTH; x++)
                if (x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height)
                    expected[y][x] = (expected[y][x] & pen.keep) ^ pen.flip;
        canvas_fill_box(&canvas, pen, box);
        assert_memory_equal(drawn, expected, sizeof drawn);
    }
}

static int64_t square(int64_t value)
{
    return value * value;
}

static bool oval_has(int64_t w, int64_t h, int64_t i, int64_t j, bool outline)
{
    int64_t u = 2 * i - w + 1, v = 2 * j - h + 1;
    bool outer = 25 * (square(u * (h - 1)) + square(v * (w - 1))) <= square(5 * w * h - 2);
    bool inner = 25 * (square(u * (h - 3)) + square(v * (w - 3))) < square(5 * (w - 2) * (h - 2) - 2) &&
                 i > 0 && i < w - 1 && j > 0 && j < h - 1;
    return outer && !(outline && inner);
}

static void ovals_follow_their_inequalities(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        Box box = round < 200 ? (Box){1, 1, round / 20, round / 2 % 10} : random_box();
        bool outline = round % 2;
        for (int32_t j = 0; j < box.height; j++)
            for (int32_t i = 0; i < box.width; i++)
                if (oval_has(box.width, box.height, i, j, outline))
                    expect_toggled(box.x + i, box.y + j);
        canvas_oval(&canvas, toggle, box, outline);
        assert_memory_equal(drawn, expected, sizeof drawn);
    }
}

static void the_largest_oval_does_not_overflow(void **state)
{
    (void)state;
    /* Its edge crosses the diagonal of its box 32767 * (1 - sqrt(1/2)) / 2 = 4798.6 from the corner. */
    canvas_oval(&canvas, toggle, (Box){-4780, -4780, INT16_MAX, INT16_MAX}, false);
    for (int i = 0; i < HEIGHT; i++)
        assert_int_equal(drawn[i][i], i >= 18);
}

static void text_is_scaled_and_clipped_and_skips_bytes_without_a_glyph(void **state)
{
    (void)state;
    static const uint8_t text[] = {'g', '\n', 0xFF, 'Q', '~', 'W'};
    for (int round = 0; round < 200; round++) {
        Box dot = {between(-60, 40), between(-20, 30), between(1, 3), between(1, 3)};
        for (int32_t x = 0; x < (int32_t)sizeof text * GLYPH_WIDTH * dot.width; x++) {
            int32_t column = x / dot.width;
            uint8_t code = text[column / GLYPH_WIDTH];
            for (int32_t y = 0; y < GLYPH_HEIGHT * dot.height && code != '\n' && code != 0xFF; y++)
                if (font_glyphs[code - ' '][y / dot.height] << column % GLYPH_WIDTH & 0x80)
                    expect_toggled(dot.x + x, dot.y + y);
        }
        canvas_text(&canvas, toggle, dot, (OseBytes){text, sizeof text});
        assert_memory_equal(drawn, expected, sizeof drawn);
    }
}

static void no_two_glyphs_are_alike(void **state)
{
    (void)state;
    for (int i = 0; i <= LAST_GLYPH - FIRST_GLYPH; i++)
        for (int j = 0; j < i; j++)
            assert_memory_not_equal(font_glyphs[i], font_glyphs[j], GLYPH_HEIGHT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(lines_resolve_ties_toward_the_start, clear),
        cmocka_unit_test_setup(fills_apply_the_pen_once_to_each_pixel, clear),
        cmocka_unit_test_setup(ovals_follow_their_inequalities, clear),
        cmocka_unit_test_setup(the_largest_oval_does_not_overflow, clear),
        cmocka_unit_test_setup(text_is_scaled_and_clipped_and_skips_bytes_without_a_glyph, clear),
        cmocka_unit_test(no_two_glyphs_are_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
