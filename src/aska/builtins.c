/* builtins.c - find the statement that a call names.
 *
 * A built-in is recognised only where it is called, so its name stays free for variables. */
#include <inttypes.h>

#include "aska/generator.h"

bool skip_prefix(const char **text, const char *prefix)
{
    const char *rest = *text;
    for (; *prefix != '\0'; prefix++, rest++) {
        if (*rest != *prefix)
            return false;
    }
    *text = rest;
    return true;
}

bool find_in_table(const Builtin *table, const char *name, Builtin *found)
{
    for (; table->name[0] != '\0'; table++) {
        if (table->name[0] == name[0] && strcmp(table->name, name) == 0) {
            *found = *table;
            return true;
        }
    }
    return false;
}

bool find_builtin_named(const char *name, Builtin *found)
{
    return find_api_macro(name, found) || find_in_table(label_builtins, name, found) ||
           find_in_table(raw_builtins, name, found) || find_in_table(module_builtins, name, found) ||
           find_instruction(name, found);
}

const Builtin *find_builtin(Generator *g, Name *name)
{
    Builtin found;
    if (function_named(name) != NULL)
        return NULL;
    if (name->builtin == NULL && find_builtin_named(name->text, &found))
        name->builtin = arena_copy(g->arena, &found, sizeof found);
    return name->builtin;
}

bool check_argument_count(Generator *g, const Expr *call, const Builtin *builtin)
{
    bool is_open = builtin->most_arguments == ANY_COUNT;
    if (call->argument_count >= builtin->least_arguments &&
        (is_open || call->argument_count <= builtin->most_arguments))
        return true;
    unsigned usual = is_open ? builtin->least_arguments : builtin->most_arguments;
    report_error(g->diagnostics, call->at, "%s takes %s%u argument%s, not %" PRIu32, call->name->text,
                 is_open ? "at least " : "", usual, usual == 1 ? "" : "s", call->argument_count);
    return false;
}

void generate_call(Generator *g, const Expr *call)
{
    const Builtin *builtin = find_builtin(g, call->name);
    if (builtin == NULL)
        report_unknown(g, call);
    else if (builtin->role == BUILTIN_VALUE)
        report_error(g->diagnostics, call->at, "%s is a label's number, not a statement", call->name->text);
    else if (check_argument_count(g, call, builtin))
        builtin->generate(g, call, builtin->variant);
}

void generate_nothing(Generator *g, const Expr *call, uint32_t variant)
{
    (void)g;
    (void)call;
    (void)variant;
}
