/* c_words.c - what to write in ASKA for the words that a C programmer tries first. */
#include <stdio.h>

#include "aska/names.h"

#define MEANT(word) "did you mean '" word "'?"

static const struct {
    char word[9];
    char advice[56];
} c_words[] = {
    {"int", MEANT("Int32s")},
    {"long", MEANT("Int64s")},
    {"short", MEANT("Int32s")},
    {"char", MEANT("Int8u")},
    {"float", MEANT("Float32")},
    {"double", MEANT("Float64")},
    {"bool", MEANT("Int32s")},
    {"size_t", MEANT("Int32s")},
    {"int32_t", MEANT("Int32s")},
    {"int64_t", MEANT("Int64s")},
    {"uint8_t", MEANT("Int8u")},
    {"unsigned", "only elements are unsigned, as in 'Int32u a[8]'"},
    {"const", "leave it out, or use #define"},
    {"enum", "use #define for constants"},
    {"typedef", "use #define to name a type"},
    {"struct", "use an array for each field"},
    {"NULL", MEANT("null")},
    {"true", "write -1 or 1"},
    {"false", "write 0"},
    {"sizeof", "'len(a)' and 'malloc(n)' count elements, not bytes"},
    {"fabs", MEANT("abs")},
    {"printf", MEANT("api_printf")},
    {"puts", MEANT("api_printf")},
    {"putchar", MEANT("api_putcharRxx")},
    {"getchar", "'api_inkey(c, 2);' reads a byte"},
    {"exit", MEANT("api_exit")},
};

bool advise_on_c_word(Speller *speller)
{
    for (size_t i = 0; i < COUNT_OF(c_words); i++) {
        if (strcmp(speller->word, c_words[i].word) == 0) {
            snprintf(speller->advice, sizeof speller->advice, "; %s", c_words[i].advice);
            speller->distance = 0;
            return true;
        }
    }
    return false;
}
