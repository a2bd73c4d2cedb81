/* debugger_target.c - runs a script of the debugger's commands, as `osecpu debug` does.
 *
 * A comment at the start of the script chooses the program. Each comes to an end soon, and uses no file. */
#include "fuzz/debugger_target.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/lines.h"

typedef struct {
    const char *comment;
    char *path;
    Options options;
    OseModule *module;
    OseProgram *program; /* NULL until it is needed */
} Subject;

static Subject subjects[] = {{"# essen", .path = SOURCE_ROOT "/tests/fuzz/seeds/debugged.ess"},
                             {"# packed", .path = SOURCE_ROOT "/tests/formats/samples/squares-packed.ose"},
                             {"", .path = SOURCE_ROOT "/tests/fuzz/seeds/debugged.ask"}};

static char *unread, *script_end;
static bool has_complained;

static const Subject *subject_of(const char *script)
{
    Subject *subject = subjects;
    while (strncmp(script, subject->comment, strlen(subject->comment)) != 0)
        subject++;
    if (subject->program != NULL)
        return subject;
    char *words[] = {"osecpu", "debug", "--headless", "--seed=1", subject->path, NULL};
    Options *options = &subject->options;
    optind = 0; /* getopt_long starts afresh */
    if (options_parse(COUNT_OF(words) - 1, words, options) != 0 ||
        load_module(options, subject->path, &subject->module) != 0 ||
        ose_program_compile(subject->module, &options->compile, &subject->program, &(OseError){0}) != OSE_OK)
        report_fault("cannot load %s", subject->path);
    options->arguments = NULL; /* they were among `words` */
    return subject;
}

/* These three take the place of cli/lines.c. */

bool lines_open(void)
{
    return false;
}

void lines_close(void)
{
}

LineResult line_read(const char *prompt, OseBytes *line)
{
    (void)prompt;
    char *start = unread, *newline = memchr(start, '\n', (size_t)(script_end - start));
    unread = newline != NULL ? newline + 1 : script_end;
    char *redirection = memchr(start, '<', (size_t)(unread - start));
    if (redirection != NULL)
        keep_paths_local(redirection, (size_t)(unread - redirection));
    *line = (OseBytes){(const uint8_t *)start, (size_t)(unread - start)};
    return line->size > 0 ? LINE_READ : LINE_NONE_LEFT;
}

/* The linker sends the debugger's calls of `complain` here. */
bool note_complaint(const char *format, ...) __asm__("__wrap_complain");

bool note_complaint(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vprintf(format, values); /* so that ASan checks them */
    va_end(values);
    has_complained = true;
    return false;
}

/* Closes the descriptor, and returns one for what standard output was. */
static int divert_output(int descriptor)
{
    fflush(stdout);
    int before = dup(STDOUT_FILENO);
    if (before < 0 || dup2(descriptor, STDOUT_FILENO) < 0)
        report_fault("cannot divert the output");
    close(descriptor);
    return before;
}

bool try_debugger_script(OseBytes script)
{
    char *text = text_of(script);
    const Subject *subject = subject_of(text);
    unread = text;
    script_end = text + script.size;
    has_complained = false;
    int output = divert_output(open("/dev/null", O_WRONLY));
    debug_program(&subject->options, subject->program);
    close(divert_output(output));
    free(text);
    return !has_complained;
}
