/* main.c - osegen, an interpreter generator that can stand in for Gforth's vmgen. See docs/osegen.md. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "translate.h"

static const char usage[] = "usage: osegen FILE.vmg\n"
                            "\n"
                            "Generates the C code of a virtual machine from its instruction definitions.\n"
                            "Writes FILE-vm.i, FILE-gen.i, FILE-labels.i, FILE-disasm.i, FILE-peephole.i\n"
                            "and FILE-profile.i into the current directory.\n"
                            "\n"
                            "  -h, --help     print this text\n"
                            "  -v, --version  print the version\n";

static void generate(Task *task, void *path)
{
    Source source;
    source_read(&source, task, path);
    Output outputs[FILE_COUNT];
    outputs_start(outputs, &task->scratch, path);
    translate(&source, outputs);
    outputs_save(outputs, task);
}

int main(int count, char **arguments)
{
    char *first = count > 1 ? arguments[1] : "--help";
    if (strcmp(first, "-h") == 0 || strcmp(first, "--help") == 0) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(first, "-v") == 0 || strcmp(first, "--version") == 0) {
        puts("osegen " OSE_VERSION " (reads the dialect of vmgen 0.6.2)");
        return EXIT_SUCCESS;
    }
    if (first[0] == '-' || count > 2) {
        fprintf(stderr, "osegen: unexpected argument '%s'\n%s", first[0] == '-' ? first : arguments[2],
                usage);
        return EXIT_FAILURE;
    }

    OseError error;
    if (task_run(NULL, &error, generate, first) == OSE_OK)
        return EXIT_SUCCESS;
    if (error.message[0] != '\0')
        fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
