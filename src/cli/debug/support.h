/* support.h - what every part of the debugger uses: memory that cannot fail, and complaints. */
#ifndef OSE_CLI_DEBUG_SUPPORT_H
#define OSE_CLI_DEBUG_SUPPORT_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

enum { REGISTER_COUNT = 64 }; /* of each bank */

/* Gives `block` room for `count` items. Without the memory for that, the process ends. */
void *resized(void *block, size_t count, size_t item_size);

/* With a final 0. The caller frees it. */
char *copy_of(const char *text, size_t length);

/* A growable array; all zeros is empty. */
#define LIST(type)                                                                                           \
    struct {                                                                                                 \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                \
        size_t count, capacity;                                                                              \
    }

#define LIST_ADD(list, ...)                                                                                  \
    do {                                                                                                     \
        if ((list).count == (list).capacity)                                                                 \
            (list).items =                                                                                   \
                resized((list).items, (list).capacity = 2 * (list).count + 4, sizeof *(list).items);         \
        (list).items[(list).count++] = (__VA_ARGS__);                                                        \
    } while (0)

#define LIST_REMOVE(list, index)                                                                             \
    memmove((list).items + (index), (list).items + (index) + 1,                                              \
            (--(list).count - (index)) * sizeof *(list).items)

/* Says what is wrong on standard error, and returns false. */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

const char *past_blanks(const char *text);
/* The length of the name or number that starts here. */
size_t word_length(const char *text);
/* Moves past a decimal number that is a whole word, and the blanks after it. */
bool take_count(const char **text, uint32_t *count);

#endif
