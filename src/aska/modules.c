/* modules.c - EXPORT and IMPORT. Each is a few instructions that the code around them jumps over. */
#include "aska/generator.h"

typedef enum { EXPORTS, IMPORTS, IMPORTS_CATCHING } Direction;

static void emit_link(Generator *g, LabelId label, uint32_t symbol, Direction direction)
{
    LabelId over = label_new(g->code);
    emit_jump(g->code, over);
    if (direction == EXPORTS) {
        emit(g->code, (Instr){.op = OP_EXPORT, .aux = symbol});
        generate_label_call(g, label);
        emit(g->code, (Instr){.op = OP_XRET});
    } else {
        emit_entry(g->code, label, LABEL_GLOBAL);
        emit(g->code, (Instr){.op = OP_XCALL, .aux = symbol, .type = direction == IMPORTS_CATCHING});
        emit_pointer_copy(g->code, REG_SCRATCH, REG_RETURN);
    }
    emit_label(g->code, over, LABEL_LOCAL);
}

void generate_link(Generator *g, const Function *function, bool exports)
{
    emit_link(g, function->label, module_add_symbol(g->code->module, symbol_of_function(function)),
              exports ? EXPORTS : IMPORTS);
}

/* EXPORT(label, "name", "signature"), and the others alike */
static void declare(Generator *g, const Expr *call, uint32_t direction)
{
    LabelId label = label_of(g, call->arguments[0]);
    emit_link(g, label, symbol_of(g, call->arguments[1], call->arguments[2]), direction);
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
