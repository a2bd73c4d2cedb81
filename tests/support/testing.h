/* testing.h - cmocka, after the headers that it needs, and small things that most unit tests use. */
#ifndef OSE_TESTS_TESTING_H
#define OSE_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "base/task.h"

/* Fails the test if the task does. */
void in_task(void (*body)(Task *, void *), void *argument);

OseBytes bytes_of_text(const char *text);

/* Each ends the contents with a NUL, and the caller frees them. */
char *read_stream(FILE *stream, size_t *size);
char *read_path(const char *path, size_t *size);

#endif
