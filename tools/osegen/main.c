/* main.c - osegen, an interpreter generator that can stand in for Gforth's vmgen. See docs/osegen.md. */
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "propose.h"
#include "translate.h"

enum { DEFAULT_BUDGET = 100, MOST_MEBIBYTES = 512 };

static const char usage[] = "usage: osegen FILE.vmg\n"
                            "       osegen --propose [--budget N] FILE.vmg PROFILE...\n";

static const char help[] = "\n"
                           "Generates the C code of a virtual machine from its instruction definitions.\n"
                           "Writes FILE-vm.i, FILE-gen.i, FILE-labels.i, FILE-disasm.i, FILE-peephole.i\n"
                           "and FILE-profile.i into the current directory.\n"
                           "\n"
                           "  --propose      instead, print the superinstructions worth adding; each line\n"
                           "                 of a PROFILE is a count and a straight run of instructions\n"
                           "  --budget N     propose at most N components in all (default: 100)\n"
                           "  -h, --help     print this text\n"
                           "  -v, --version  print the version\n";

typedef struct {
    bool proposes;
    const char *budget; /* as it was given, or NULL */
    char **files;       /* the description, and then the profiles */
    size_t file_count;
} Request;

static unsigned long budget_of(Task *task, const char *text)
{
    if (text == NULL)
        return DEFAULT_BUDGET;
    char *end;
    unsigned long budget = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end != '\0')
        task_refuse(task, "osegen: --budget '%s': expected a number", text);
    return budget;
}

static void carry_out(Task *task, void *argument)
{
    const Request *request = argument;
    Source source;
    source_read(&source, task, request->files[0]);
    Output outputs[FILE_COUNT];
    outputs_start(outputs, &task->scratch, request->files[0]);
    const Description *description = translate(&source, outputs);
    if (!request->proposes) {
        outputs_save(outputs, task);
        return;
    }

    size_t count = request->file_count - 1;
    Profile *profiles = ARENA_ARRAY(&task->scratch, Profile, count);
    for (size_t i = 0; i < count; i++)
        profiles[i] = profile_read(task, description, request->files[1 + i]);
    propose(&task->scratch, description, profiles, count, budget_of(task, request->budget));
    if (ferror(stdout))
        task_refuse(task, "osegen: cannot write the proposals: %s", strerror(errno));
}

/* Returns NULL for a request that makes sense. */
static const char *problem_with(const Request *request)
{
    if (request->proposes)
        return request->file_count < 2 ? "--propose needs a .vmg file and a profile" : NULL;
    if (request->budget != NULL)
        return "--budget needs --propose";
    return request->file_count != 1 ? "expected one .vmg file" : NULL;
}

/* Superinstructions and INST_TAIL repeat text, so a small file can ask for any amount of memory. Nothing
 * is given back to the allowance, since the task's arena frees only when it ends. */
static void *resize_within_limit(void *context, void *block, size_t old_size, size_t new_size)
{
    size_t *allowance = context;
    if (new_size > *allowance)
        return NULL;
    *allowance -= new_size;
    OseAllocator plain = allocator_or_default(NULL);
    return plain.resize(plain.context, block, old_size, new_size);
}

/* Returns the exit status. */
static int run(Request *request)
{
    size_t allowance = (size_t)MOST_MEBIBYTES << 20;
    OseError error;
    if (task_run(&(OseAllocator){resize_within_limit, &allowance}, &error, carry_out, request) == OSE_OK)
        return EXIT_SUCCESS;
    if (error.status == OSE_NO_MEMORY)
        fprintf(stderr, "%s: error: out of memory; osegen uses at most %d MiB\n", request->files[0],
                MOST_MEBIBYTES);
    else if (error.message[0] != '\0')
        fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}

/* Returns the exit status. */
static int print_all(const char *first, const char *second)
{
    if (printf("%s%s", first, second) >= 0 && fflush(stdout) == 0)
        return EXIT_SUCCESS;
    perror("osegen: cannot write to standard output");
    return EXIT_FAILURE;
}

int main(int count, char **arguments)
{
    static const struct option options[] = {{"propose", no_argument, NULL, 'p'},
                                            {"budget", required_argument, NULL, 'b'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {0}};
    if (count <= 1)
        return print_all(usage, help);
    Request request = {0};
    for (int option; (option = getopt_long(count, arguments, "hv", options, NULL)) != -1;) {
        switch (option) {
        case 'p': request.proposes = true; break;
        case 'b': request.budget = optarg; break;
        case 'h': return print_all(usage, help);
        case 'v': return print_all("osegen " OSE_VERSION, " (reads the dialect of vmgen 0.6.2)\n");
        default: fputs(usage, stderr); return EXIT_FAILURE;
        }
    }
    request.files = arguments + optind;
    request.file_count = (size_t)(count - optind);
    const char *problem = problem_with(&request);
    if (problem != NULL) {
        fprintf(stderr, "osegen: %s\n%s", problem, usage);
        return EXIT_FAILURE;
    }
    return run(&request);
}
