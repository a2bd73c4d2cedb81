/* essen.c - the compiler's stages, in order. */
#include "essen/essen.h"

#include "essen/compiler.h"

Compiler *compiler_for(Task *task, Module *module, OseBytes source, const OseLoadOptions *options)
{
    source_check(task, module->name, source);
    Arena *arena = &task->scratch;
    Compiler *compiler = ARENA_NEW(arena, Compiler);
    Diagnostics *diagnostics = compiler->diagnostics = ARENA_NEW(arena, Diagnostics);
    *diagnostics = diagnostics_for(task, module, options);
    compiler->code = ARENA_NEW(arena, Emitter);
    *compiler->code = (Emitter){.module = module, .diagnostics = diagnostics, .records_lines = true};
    compiler->coder = (Coder){arena, diagnostics, compiler->code, .follows_lines = true};
    compiler->arena = compiler->words.arena = arena;
    compiler->library.coder = &compiler->coder;

    const SourceFile *file = source_add_file(&diagnostics->sources, module->name, source);
    compiler->top_level =
        parse_file((Scanner){diagnostics, &compiler->words, file, 0}, &compiler->functions, NULL);
    name_functions(compiler);
    return compiler;
}

static uint64_t nodes_to_compile(const Compiler *compiler)
{
    uint64_t count = 0;
    VEC_EACH (Version *const, version, compiler->versions)
        count += (*version)->definition->node_count;
    return count;
}

void compile_resolved(Compiler *compiler)
{
    diagnostics_settle(compiler->diagnostics);
    infer_program(compiler);
    emitter_expect(compiler->code, nodes_to_compile(compiler));
    generate_top_level(compiler);
    generate_functions(compiler);
    library_link(&compiler->library);
    check_truth_uses(&compiler->coder);
    emitter_finish(compiler->code);
}

void essen_compile(Task *task, Module *module, OseBytes source, const OseLoadOptions *options)
{
    Compiler *compiler = compiler_for(task, module, source, options);
    resolve_definition(compiler, compiler->top_level);
    VEC_EACH (Definition *, function, compiler->functions)
        resolve_definition(compiler, *function);
    compile_resolved(compiler);
}
