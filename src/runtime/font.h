/* font.h - the glyphs that drawString uses. */
#ifndef OSE_RUNTIME_FONT_H
#define OSE_RUNTIME_FONT_H

#include <stdint.h>

enum { GLYPH_WIDTH = 8, GLYPH_HEIGHT = 16, FIRST_GLYPH = ' ', LAST_GLYPH = '~' };

/* A byte for each row, from the top; the highest bit is the leftmost dot. */
extern const uint8_t font_glyphs[LAST_GLYPH - FIRST_GLYPH + 1][GLYPH_HEIGHT];

#endif
