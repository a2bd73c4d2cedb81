/* aska.c - the compiler's stages: preprocess and parse the text into a tree, then generate code from it. */
#include "aska/aska.h"

#include "aska/dialect.h"
#include "aska/generator.h"
#include "aska/parser.h"

static bool is_utf16(OseBytes text)
{
    return text.size >= 2 && (memcmp(text.data, "\xFF\xFE", 2) == 0 || memcmp(text.data, "\xFE\xFF", 2) == 0);
}

void aska_compile(Task *task, Module *module, OseBytes source, const OseLoadOptions *options)
{
    if (source.size > MAX_SOURCE_BYTES)
        task_refuse(task, "%s: error: the source is larger than %d MiB", module->name,
                    MAX_SOURCE_BYTES >> 20);
    if (is_utf16(source))
        task_refuse(task, "%s:1:1: error: the file is UTF-16; save it as UTF-8", module->name);

    Diagnostics diagnostics = diagnostics_for(task, module, options);
    Names names = {.arena = &task->scratch};
    Preprocessor preprocessor;
    preprocessor_start(&preprocessor, &diagnostics, &names, module->name, source);
    Program program = parse_program(&preprocessor);
    diagnostics_settle(&diagnostics);

    Emitter emitter = {.module = module,
                       .diagnostics = &diagnostics,
                       .records_lines = name_of(&names, "NODBGINFO0")->macro == NULL};
    generate_program(&program, &names, &emitter);
    if (names.is_rev1)
        dialect_translate(&emitter);
    emitter_finish(&emitter);
}
