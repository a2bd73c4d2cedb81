/* editor_libedit.c - the line editor, through libedit.
 *
 * It is loaded only when it is needed, to keep every other command's start short. */
#include "cli/editor.h"

#include <dlfcn.h>
#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

enum { HISTORY_LINES = 1000 };

#define EDIT_FUNCTIONS(X)                                                                                    \
    X(el_init) X(el_set) X(el_source) X(el_gets) X(el_end) X(history_init) X(history) X(history_end)

static struct {
#define AS_FIELD(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    EDIT_FUNCTIONS(AS_FIELD)
    EditLine *editor;
    History *past;
    const char *prompt;
} edit;

static const char *give_prompt(EditLine *editor)
{
    (void)editor;
    return edit.prompt;
}

bool editor_open(void)
{
    void *library = dlopen(EDIT_LIBRARY, RTLD_LAZY);
    if (library == NULL)
        return false;
#define AS_LOOKUP(name) edit.name = dlsym(library, #name);
    EDIT_FUNCTIONS(AS_LOOKUP)
    setlocale(LC_CTYPE, "");
    edit.past = edit.history_init();
    edit.editor = edit.past == NULL ? NULL : edit.el_init("osecpu", stdin, stdout, stderr);
    if (edit.editor == NULL)
        return false;
    edit.history(edit.past, &(HistEvent){0}, H_SETSIZE, HISTORY_LINES);
    edit.el_set(edit.editor, EL_EDITOR, "emacs");
    edit.el_set(edit.editor, EL_SIGNAL, 1);
    edit.el_set(edit.editor, EL_PROMPT, give_prompt);
    edit.el_set(edit.editor, EL_HIST, edit.history, edit.past);
    edit.el_source(edit.editor, NULL);
    return true;
}

void editor_close(void)
{
    if (edit.editor != NULL)
        edit.el_end(edit.editor);
    if (edit.past != NULL)
        edit.history_end(edit.past);
}

LineResult editor_read(const char *prompt, OseBytes *line)
{
    int count = 0;
    edit.prompt = prompt;
    edit.el_set(edit.editor, EL_PREP_TERM, 1); /* or it would prompt before it is ready for keys */
    const char *text = edit.el_gets(edit.editor, &count);
    if (text == NULL)
        return count < 0 && errno == EINTR ? LINE_INTERRUPTED : LINE_NONE_LEFT;
    if (text[strspn(text, " \t\n")] != '\0')
        edit.history(edit.past, &(HistEvent){0}, H_ENTER, text);
    *line = (OseBytes){(const uint8_t *)text, strlen(text)};
    return LINE_READ;
}
