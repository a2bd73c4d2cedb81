/* listing.h - load modules from text and files, and list them. Any failure fails the test. */
#ifndef OSE_TESTS_LISTING_H
#define OSE_TESTS_LISTING_H

#include "bytecode/module.h"

/* The caller frees each result: a string with free, a module with ose_module_free. */
Module *compile_text(const char *source);
Module *module_from_source(const char *source); /* which includes the header on line 1 */
Module *load_path(const char *path, OseLanguage language);
char *listing_of(const Module *module);

#endif
