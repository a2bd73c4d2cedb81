/* target.c - what the fuzzing programs share. */
#include "fuzz/target.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const Target *target_named(const char *name)
{
    for (const Target *target = targets; target->name != NULL; target++)
        if (strcmp(target->name, name) == 0)
            return target;
    fprintf(stderr, "there is no target '%s' in this program\n", name);
    exit(EXIT_FAILURE);
}

OseBytes read_whole_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    long size = file != NULL && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    uint8_t *data = size < 0 ? NULL : malloc(size > 0 ? (size_t)size : 1);
    if (data == NULL || fseek(file, 0, SEEK_SET) != 0 || fread(data, 1, (size_t)size, file) != (size_t)size) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    fclose(file);
    return (OseBytes){data, (size_t)size};
}

char *text_of(OseBytes bytes)
{
    char *text = calloc(bytes.size + 1, 1);
    if (text == NULL)
        report_fault("out of memory");
    return memcpy(text, bytes.data, bytes.size);
}

void keep_paths_local(char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] == '/')
            text[i] = '%';
}

void report_fault(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fputs("FAULT: ", stdout);
    vprintf(format, values);
    va_end(values);
    putchar('\n');
    fflush(stdout);
    abort();
}
