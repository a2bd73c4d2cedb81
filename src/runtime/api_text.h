/* api_text.h - expand the text of putString and drawString: inline numbers, repeats and digit codes. */
#ifndef OSE_RUNTIME_API_TEXT_H
#define OSE_RUNTIME_API_TEXT_H

#include "osecpu.h"

enum { MAX_EXPANDED_TEXT = 4096 };

typedef struct {
    const void *cells; /* of which only the low 8 bits count */
    bool wide;         /* the cells are 32-bit, not bytes */
    size_t length;
    const int32_t *numbers;
    size_t number_count;
} TextTemplate;

typedef struct {
    size_t size;
    uint8_t bytes[MAX_EXPANDED_TEXT];
} ExpandedText;

/* Whether a cell expands to itself. */
static inline bool text_code_is_literal(uint8_t code)
{
    return code >= 0x20 ? code != 0x7F : code >= 0x07 && code <= 0x0F;
}

/* Returns NULL, or what is wrong with the template. */
const char *text_expand(TextTemplate source, ExpandedText *text);

#endif
