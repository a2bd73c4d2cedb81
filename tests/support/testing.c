/* testing.c - tasks, text and files for unit tests. */
#include "support/testing.h"

#include <string.h>

void in_task(void (*body)(Task *, void *), void *argument)
{
    OseError error;
    if (task_run(NULL, &error, body, argument) != OSE_OK)
        fail_msg("%s", error.message);
}

OseBytes bytes_of_text(const char *text)
{
    return (OseBytes){(const uint8_t *)text, strlen(text)};
}

char *read_stream(FILE *stream, size_t *size)
{
    char *text = NULL;
    FILE *copy = open_memstream(&text, size);
    assert_non_null(copy);
    for (int byte; (byte = getc(stream)) != EOF;)
        putc(byte, copy);
    fclose(copy);
    return text;
}

char *read_path(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char *text = read_stream(file, size);
    fclose(file);
    return text;
}
