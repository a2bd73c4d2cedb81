/* output.c - gathers the generated files. */
#include "output.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each IMM_ARG in a file gets the next tag. */
enum { FIRST_TAG = 0x12340000 };

void outputs_start(Output outputs[FILE_COUNT], Arena *arena, const char *input_path)
{
    static const char *const suffixes[FILE_COUNT] = {
        [VM_FILE] = "vm",         [GEN_FILE] = "gen",           [LABELS_FILE] = "labels",
        [DISASM_FILE] = "disasm", [PEEPHOLE_FILE] = "peephole", [PROFILE_FILE] = "profile",
    };
    const char *slash = strrchr(input_path, '/');
    const char *stem = slash == NULL ? input_path : slash + 1;
    const char *dot = strrchr(stem, '.');
    size_t length = dot != NULL && strcasecmp(dot, ".vmg") == 0 ? (size_t)(dot - stem) : strlen(stem);
    for (int i = 0; i < FILE_COUNT; i++) {
        Text name = {.arena = arena};
        text_printf(&name, "%.*s-%s.i", (int)length, stem, suffixes[i]);
        outputs[i] = (Output){.name = text_string(&name), .text.arena = arena, .next_tag = FIRST_TAG};
    }
}

/* Returns false with errno set if the file could not be written, or could not later take its real name. */
static bool write_draft(Output *output, const char *draft)
{
    struct stat status;
    if (stat(output->name, &status) == 0 && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    FILE *file = fopen(draft, "wb");
    if (file == NULL)
        return false;
    bool written = fputs(text_string(&output->text), file) != EOF;
    return fclose(file) == 0 && written;
}

void outputs_save(Output outputs[FILE_COUNT], Task *task)
{
    /* A parallel make may run one generator for each of the six targets, hence the process number. */
    const char *drafts[FILE_COUNT];
    for (int i = 0; i < FILE_COUNT; i++) {
        Text draft = {.arena = &task->scratch};
        text_printf(&draft, "%s.%ld.tmp", outputs[i].name, (long)getpid());
        drafts[i] = text_string(&draft);
    }

    /* Neither Ctrl-C nor a limit on the size of files may leave drafts behind, or old outputs beside new. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const Output *failed = NULL;
    for (int i = 0; i < FILE_COUNT && failed == NULL; i++)
        if (!write_draft(&outputs[i], drafts[i]))
            failed = &outputs[i];
    for (int i = 0; i < FILE_COUNT && failed == NULL; i++)
        if (rename(drafts[i], outputs[i].name) != 0)
            failed = &outputs[i];
    int cause = errno;
    for (int i = 0; i < FILE_COUNT && failed != NULL; i++)
        remove(drafts[i]);
    signal(SIGXFSZ, SIG_IGN); /* ignoring a pending signal discards it */
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (failed != NULL)
        task_refuse(task, "%s: error: cannot write: %s", failed->name, strerror(cause));
}

void emit_string(Output *output, const char *text)
{
    EMIT(output, "\"");
    for (const char *at = text; *at != '\0'; at++) {
        bool may_be_trigraph = *at == '?' && at > text && at[-1] == '?';
        bool may_end_comment = *at == '/' && at > text && at[-1] == '*';
        if (*at == '"' || *at == '\\' || may_be_trigraph)
            EMIT(output, "\\%c", *at);
        else if ((unsigned char)*at < ' ' || may_end_comment)
            EMIT(output, "\\%03o", (unsigned)*at);
        else
            text_append(&output->text, at, 1);
    }
    EMIT(output, "\"");
}

void emit_source_position(Output *output, const Line *line)
{
    EMIT(output, "#line %lu ", line->number);
    emit_string(output, line->file);
    EMIT(output, "\n");
}

void emit_own_position(Output *output)
{
    const ByteVec *bytes = &output->text.bytes;
    for (; output->counted_bytes < bytes->count; output->counted_bytes++)
        output->counted_lines += bytes->items[output->counted_bytes] == '\n';
    /* The directive is itself a line, and names the one after it. */
    emit_source_position(output, &(Line){.file = output->name, .number = output->counted_lines + 2});
}
