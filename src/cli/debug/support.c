/* support.c - memory that cannot fail, complaints, and the words of a command. */
#include "cli/debug/support.h"

#include <ctype.h>
#include <stdarg.h>

void *resized(void *block, size_t count, size_t item_size)
{
    void *moved = count < SIZE_MAX / item_size ? realloc(block, count * item_size + 1) : NULL;
    if (moved == NULL)
        exit(report_out_of_memory());
    return moved;
}

char *copy_of(const char *text, size_t length)
{
    char *copy = memcpy(resized(NULL, length + 1, 1), text, length);
    copy[length] = '\0';
    return copy;
}

bool complain(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fflush(stdout);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    return false;
}

const char *past_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '$')
        length++;
    return length;
}

bool take_count(const char **text, uint32_t *count)
{
    size_t digits = strspn(*text, "0123456789");
    unsigned long long number = strtoull(*text, NULL, 10);
    if (digits == 0 || digits != word_length(*text) || number > UINT32_MAX)
        return false;
    *count = (uint32_t)number;
    *text = past_blanks(*text + digits);
    return true;
}
