/* aska.c - the compiler's stages: preprocess and parse the text into a tree, then generate code from it. */
#include "aska/aska.h"

#include "aska/dialect.h"
#include "aska/generator.h"
#include "aska/parser.h"

void aska_compile(Task *task, Module *module, OseBytes source, const OseLoadOptions *options)
{
    source_check(task, module->name, source);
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
