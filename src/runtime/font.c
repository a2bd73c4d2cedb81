#include "runtime/font.h"
const uint8_t font_glyphs[LAST_GLYPH - FIRST_GLYPH + 1][GLYPH_HEIGHT] = {{0}};
