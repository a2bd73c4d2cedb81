/* operands.c - read the words that follow the options, and refuse outputs that would replace another file. */
#include <string.h>

#include "cli/cli.h"
#include "host/files.h"

static bool is_one_file(const char *path, const char *other)
{
    FileFacts facts;
    bool is_device = platform_examine(path, &facts) == 0 && facts.kind == FILE_SPECIAL;
    return !is_device && (strcmp(path, other) == 0 || file_is_same(path, other));
}

static bool is_a_library(const Options *options, const char *path)
{
    for (size_t i = 0; i < options->link_count; i++)
        if (file_is_same(options->links[i].path, path))
            return true;
    return false;
}

static int check_built_name(const char *path)
{
    if (path == NULL)
        return report_usage("'build' needs -o OUT.ose");
    if (file_has_extension(path, ".ask"))
        return report_usage("the output '%s' is named like ASKA source", path);
    if (file_has_extension(path, ".ess"))
        return report_usage("the output '%s' is named like Essen source", path);
    return 0;
}

/* They are written after the work, which may take hours. */
static int check_outputs(const Options *options)
{
    const struct {
        const char *path, *what;
    } outputs[] = {{options->output, options->command == COMMAND_BUILD ? "output" : "picture"},
                   {options->report, "report"},
                   {options->folded, "stacks"},
                   {options->save, "snapshot"}};
    for (size_t n = 0; n < COUNT_OF(outputs); n++) {
        const char *path = outputs[n].path, *what = outputs[n].what;
        if (path == NULL)
            continue;
        /* A resumed run may replace its own snapshot. */
        bool may_be_input = options->command == COMMAND_RESUME && path == options->save;
        if (!may_be_input && file_is_same(options->input, path))
            return report_usage("the %s '%s' would replace the input", what, path);
        if (is_a_library(options, path))
            return report_usage("the %s '%s' would replace a library", what, path);
        for (size_t i = 0; i < n; i++)
            if (outputs[i].path != NULL && is_one_file(outputs[i].path, path))
                return report_usage("the %s would replace the %s '%s'", outputs[i].what, what, path);
        int status = report_file(path, "write", file_foresee_error(path));
        if (status != 0)
            return status;
    }
    return 0;
}

/* An Essen program has no arguments. The word `na` after it asks for its native code. */
static int read_essen_word(Options *options)
{
    if (options->command == COMMAND_DEBUG)
        return report_usage("an Essen program takes no ARG, but '%s' follows it", options->arguments[0]);
    int wrong = strcmp(options->arguments[0], "na") == 0 ? 1 : 0;
    if (wrong < options->argument_count)
        return report_usage("only the word 'na' can follow an Essen program, not '%s'%s",
                            options->arguments[wrong],
                            options->arguments[wrong][0] == '-' ? "; options go before the program" : "");
    options->command = COMMAND_DIS;
    options->stage = OSE_STAGE_NATIVE;
    return 0;
}

int read_operands(int count, char **words, Options *options)
{
    if (options->command == COMMAND_REPL)
        return count <= 0 ? 0 : report_usage("'repl' takes no FILE; it reads standard input");
    if (count <= 0)
        return report_usage("no FILE was given");
    if (options->aligned) {
        if (count != 2)
            return report_usage("-b needs two files, IN and OUT");
        options->command = COMMAND_BUILD;
        options->output = words[--count];
    }
    options->input = words[0];
    options->arguments = words + 1;
    options->argument_count = count - 1;
    if (!(options->command & WITH_ARGUMENTS) && count > 1)
        return report_usage("there can be only one FILE, but '%s' follows '%s'", words[1], words[0]);
    if (count > 1 && language_named(options, options->input) == OSE_ESSEN)
        return read_essen_word(options);
    int status = options->command == COMMAND_BUILD ? check_built_name(options->output) : 0;
    return status != 0 ? status : check_outputs(options);
}
