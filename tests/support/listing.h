/* listing.h - load modules from text and files, and list them. Any failure fails the test. */
#ifndef OSE_TESTS_LISTING_H
#define OSE_TESTS_LISTING_H

#include <stdio.h>

#include "bytecode/module.h"

OseBytes bytes_of_text(const char *text);

/* The caller frees each result: a string with free, a module with ose_module_free. */
char *read_stream(FILE *stream, size_t *size);
char *read_path(const char *path, size_t *size);
Module *compile_text(const char *source);
Module *load_path(const char *path, OseLanguage language);
char *listing_of(const Module *module);

#endif
