/* text.h - a string that grows in an arena. */
#ifndef OSE_BASE_TEXT_H
#define OSE_BASE_TEXT_H

#include "base/arena.h"
#include "base/compiler.h"

/* Start one as (Text){.arena = arena}. */
typedef struct {
    Arena *arena;
    ByteVec bytes;
} Text;

void text_append(Text *text, const char *more, size_t length);
/* Appends a word of ASCII in lower case. */
void text_append_lower(Text *text, const char *word);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);

/* The text so far, ended by a NUL; valid until it next grows. */
const char *text_string(Text *text);

uint32_t text_hash(const char *text, size_t length);

#endif
