/* canvas.c - the pixels of each shape. Pictures are compared bit for bit, so all of it is in integers. */
#include "runtime/canvas.h"

#include <stdlib.h>

#include "runtime/font.h"

enum { OVAL_ROW_WORK = 64 }; /* finding its ends, in pixels */

static int32_t clamp(int32_t value, uint32_t limit)
{
    return value < 0 ? 0 : value > (int32_t)limit ? (int32_t)limit : value;
}

static void paint_run(uint32_t *pixels, size_t count, Pen pen)
{
    /* Compilers vectorise a loop of fixed length even at -O2. */
    enum { BLOCK = 8 };
    for (; count >= BLOCK && pen.keep == 0; count -= BLOCK, pixels += BLOCK)
        for (int i = 0; i < BLOCK; i++)
            pixels[i] = pen.flip;
    for (; count >= BLOCK; count -= BLOCK, pixels += BLOCK)
        for (int i = 0; i < BLOCK; i++)
            pixels[i] = (pixels[i] & pen.keep) ^ pen.flip;
    for (size_t i = 0; i < count; i++)
        pixels[i] = (pixels[i] & pen.keep) ^ pen.flip;
}

void canvas_fill_box(Canvas *canvas, Pen pen, Box box)
{
    int32_t left = clamp(box.x, canvas->width);
    int32_t right = clamp(box.x + box.width, canvas->width);
    int32_t bottom = clamp(box.y + box.height, canvas->height);
    if (left >= right)
        return;
    for (int32_t y = clamp(box.y, canvas->height); y < bottom; y++) {
        paint_run(&canvas->pixels[(size_t)y * canvas->width + left], (size_t)(right - left), pen);
        canvas->painted += (uint32_t)(right - left);
    }
}

/* The corners belong to two strips each, so XOR cancels there. Existing programs show that. */
void canvas_outline_box(Canvas *canvas, Pen pen, Box box)
{
    if (box.width <= 0 || box.height <= 0)
        return;
    canvas_fill_box(canvas, pen, (Box){box.x, box.y, box.width, 1});
    canvas_fill_box(canvas, pen, (Box){box.x, box.y + box.height - 1, box.width, 1});
    canvas_fill_box(canvas, pen, (Box){box.x, box.y, 1, box.height});
    canvas_fill_box(canvas, pen, (Box){box.x + box.width - 1, box.y, 1, box.height});
}

/* Bresenham's line, with ties resolved toward the start. */
void canvas_line(Canvas *canvas, Pen pen, int32_t x0, int32_t y0, int32_t x1, int32_t y1)
{
    Canvas target = *canvas; /* a copy, which no store to a pixel can alias */
    int32_t across = abs(x1 - x0);
    int32_t down = abs(y1 - y0);
    int32_t x_step = x1 < x0 ? -1 : 1;
    int32_t y_step = y1 < y0 ? -1 : 1;
    bool steep = across < down;
    int32_t major = steep ? down : across;
    int32_t minor = steep ? across : down;
    int32_t error = major - 1;
    canvas->painted += (uint32_t)major;
    for (int32_t i = 0; i <= major; i++) {
        canvas_plot(&target, pen, x0, y0);
        error += 2 * minor;
        bool diagonal = error >= 2 * major;
        error -= diagonal ? 2 * major : 0;
        x0 += diagonal || !steep ? x_step : 0;
        y0 += diagonal || steep ? y_step : 0;
    }
}

/* How many pixels lie outside an oval at each end of one row of its box; half or more if all do.
 *
 * With u and v twice the distances from the centre, a pixel is inside when
 *     25 * ((u * (height - 1))^2 + (v * (width - 1))^2) <= (5 * area - 2)^2.
 * Both sides are divided by 25 here, or large ovals would overflow. */
static int32_t oval_margin(int32_t width, int32_t height, int32_t row)
{
    if (width <= 0 || row < 0 || row >= height)
        return INT16_MAX;
    int64_t area = (int64_t)width * height;
    int64_t vertical = (int64_t)(2 * row - height + 1) * (width - 1);
    int64_t room = area * area - (20 * area + 20) / 25 - vertical * vertical;
    int32_t low = 0;
    int32_t high = (width + 1) / 2;
    while (low < high) {
        int32_t middle = (low + high) / 2;
        int64_t horizontal = (int64_t)(2 * middle - width + 1) * (height - 1);
        if (horizontal * horizontal <= room)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* An outline is the oval less the one whose box is a pixel smaller all round. */
void canvas_oval(Canvas *canvas, Pen pen, Box box, bool outline)
{
    int32_t bottom = clamp(box.y + box.height, canvas->height);
    for (int32_t y = clamp(box.y, canvas->height); y < bottom; y++) {
        canvas->painted += OVAL_ROW_WORK;
        int32_t outer = oval_margin(box.width, box.height, y - box.y);
        int32_t inner = outline ? 1 + oval_margin(box.width - 2, box.height - 2, y - box.y - 1) : box.width;
        if (2 * inner >= box.width) {
            canvas_fill_box(canvas, pen, (Box){box.x + outer, y, box.width - 2 * outer, 1});
        } else {
            canvas_fill_box(canvas, pen, (Box){box.x + outer, y, inner - outer, 1});
            canvas_fill_box(canvas, pen, (Box){box.x + box.width - inner, y, inner - outer, 1});
        }
    }
}

static void draw_glyph(Canvas *canvas, Pen pen, Box dot, const uint8_t *rows)
{
    for (int32_t row = 0; row < GLYPH_HEIGHT; row++, dot.y += dot.height) {
        Box next = dot;
        for (uint8_t bits = rows[row]; bits != 0; bits <<= 1, next.x += dot.width)
            if (bits & 0x80)
                canvas_fill_box(canvas, pen, next);
    }
}

int32_t canvas_text(Canvas *canvas, Pen pen, Box dot, OseBytes text)
{
    if (dot.width <= 0 || dot.height <= 0)
        return dot.x;
    for (size_t i = 0; i < text.size && dot.x < (int32_t)canvas->width; i++) {
        if (text.data[i] >= FIRST_GLYPH && text.data[i] <= LAST_GLYPH)
            draw_glyph(canvas, pen, dot, font_glyphs[text.data[i] - FIRST_GLYPH]);
        dot.x += GLYPH_WIDTH * dot.width;
    }
    return dot.x;
}
