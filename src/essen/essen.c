/* essen.c - the compiler's stages, in order. */
#include "essen/essen.h"

#include "essen/compiler.h"

void essen_compile(Task *task, Module *module, OseBytes source, const OseLoadOptions *options)
{
    source_check(task, module->name, source);
    Arena *arena = &task->scratch;
    Diagnostics diagnostics = diagnostics_for(task, module, options);
    Emitter code = {.module = module, .diagnostics = &diagnostics, .records_lines = true};
    Compiler compiler = {{arena, &diagnostics, &code, .follows_lines = true},
                         arena,
                         &diagnostics,
                         &code,
                         .words.arena = arena};
    compiler.library.coder = &compiler.coder;

    Scanner scanner = {&diagnostics, &compiler.words,
                       source_add_file(&diagnostics.sources, module->name, source), 0};
    compiler.top_level = parse_file(scanner, &compiler.functions);
    name_functions(&compiler);
    resolve_definition(&compiler, compiler.top_level);
    VEC_EACH (Definition *, function, compiler.functions)
        resolve_definition(&compiler, *function);
    diagnostics_settle(&diagnostics);

    infer_program(&compiler);
    generate_top_level(&compiler);
    generate_functions(&compiler);
    library_link(&compiler.library);
    check_truth_uses(&compiler.coder);
    emitter_finish(&code);
}
