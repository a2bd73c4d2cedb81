/* modules.c - EXPORT and IMPORT. Each is a few instructions that the code around them jumps over. */
#include "aska/generator.h"

static void export_function(Generator *g, const Expr *call)
{
    emit(g->code, (Instr){.op = OP_EXPORT, .aux = symbol_of(g, call->arguments[1], call->arguments[2])});
    generate_label_call(g, label_of(g, call->arguments[0]));
    emit(g->code, (Instr){.op = OP_XRET});
}

static void import_function(Generator *g, const Expr *call, bool catches)
{
    emit_entry(g->code, label_of(g, call->arguments[0]), LABEL_GLOBAL);
    uint32_t symbol = symbol_of(g, call->arguments[1], call->arguments[2]);
    emit(g->code, (Instr){.op = OP_XCALL, .aux = symbol, .type = catches});
    emit_pointer_copy(g->code, REG_SCRATCH, REG_RETURN);
}

typedef enum { EXPORTS, IMPORTS, IMPORTS_CATCHING } Direction;

/* EXPORT(label, "name", "signature"), and the others alike */
static void declare(Generator *g, const Expr *call, uint32_t direction)
{
    LabelId over = label_new(g->code);
    emit_jump(g->code, over);
    if (direction == EXPORTS)
        export_function(g, call);
    else
        import_function(g, call, direction == IMPORTS_CATCHING);
    emit_label(g->code, over, LABEL_LOCAL);
}

/* EXPORT is also the instruction, which takes no label. */
static void export_or_mark(Generator *g, const Expr *call, uint32_t direction)
{
    if (call->argument_count == 2)
        generate_instruction(g, OP_EXPORT, call->arguments);
    else if (call->argument_count == 3)
        declare(g, call, direction);
    else
        report_error(g->diagnostics, call->at, "EXPORT takes a label, a name and a signature");
}

// clang-format off
const Builtin module_builtins[] = {
    {"EXPORT",          0, ANY_COUNT, BUILTIN_PLAIN, EXPORTS,          export_or_mark},
    {"IMPORT",          3, 3,         BUILTIN_PLAIN, IMPORTS,          declare},
    {"IMPORT_CATCHING", 3, 3,         BUILTIN_PLAIN, IMPORTS_CATCHING, declare},
    {"", 0, 0, 0, 0, NULL},
};
// clang-format on
