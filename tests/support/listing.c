/* listing.c - loading and listing modules for tests. */
#include "support/listing.h"

#include <stdlib.h>
#include <string.h>

#include "bytecode/disassemble.h"
#include "support/testing.h"

static Module *load(OseBytes input, const char *name, OseLanguage language)
{
    Module *module = NULL;
    OseError error;
    if (ose_module_load(input, &(OseLoadOptions){.name = name, .language = language}, &module, &error) !=
        OSE_OK)
        fail_msg("%s", error.message);
    return module;
}

Module *compile_text(const char *source)
{
    return load(bytes_of_text(source), "t.ask", OSE_ASKA);
}

Module *module_from_source(const char *source)
{
    char text[8192];
    assert_in_range(snprintf(text, sizeof text, "#include \"osecpu_ask.h\"\n%s\n", source), 0,
                    sizeof text - 1);
    return compile_text(text);
}

Module *load_path(const char *path, OseLanguage language)
{
    size_t size;
    char *contents = read_path(path, &size);
    Module *module = load((OseBytes){(const uint8_t *)contents, size}, path, language);
    free(contents);
    return module;
}

typedef struct {
    const Module *module;
    char *text;
} Listing;

static void list(Task *task, void *argument)
{
    Listing *listing = argument;
    Text text = {.arena = &task->scratch};
    module_disassemble(listing->module, &text);
    listing->text = strdup(text_string(&text));
}

char *listing_of(const Module *module)
{
    Listing listing = {module, NULL};
    in_task(list, &listing);
    return listing.text;
}
