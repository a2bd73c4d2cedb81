/* cli.h - what the subcommands of osecpu share. Functions that return int give an exit status, having
 * reported any failure; 0 is success. */
#ifndef OSE_CLI_CLI_H
#define OSE_CLI_CLI_H

#include "host/host.h"
#include "host/progress.h"
#include "host/status.h"
#include "host/terminal.h"
#include "osecpu_tools.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Bits, so that an option can name the subcommands that take it. */
typedef enum {
    COMMAND_RUN = 1,
    COMMAND_BUILD = 2,
    COMMAND_DIS = 4,
    COMMAND_RESUME = 8,
    COMMAND_REPL = 16,
    COMMAND_DEBUG = 32,
    COMMAND_PROFILE = 64
} Command;

/* Those that give the words after FILE to the program. */
enum { WITH_ARGUMENTS = COMMAND_RUN | COMMAND_RESUME | COMMAND_PROFILE | COMMAND_DEBUG };

typedef struct {
    char *path;
    int level;
} Link;

typedef struct {
    Command command;
    bool wants_help;
    bool wants_version;

    const char *input;
    const char *output; /* of build, or of --frame */
    OseCompileOptions compile;
    OseStage stage;
    OseLanguage language; /* of --lang, or OSE_PROGRAM_FILE */
    Link *links;          /* the options own these, and their paths */
    size_t link_count;
    const char *only_for_run; /* the name of an option that -d rules out */
    bool aligned;             /* -b */
    bool debugs;              /* -d */
    bool packs;
    OsePackOptions pack;

    char *const *arguments;
    int argument_count;
    uint32_t seed;
    uint64_t max_memory;
    uint64_t resident;  /* 0 for no paging */
    uint64_t fuel;      /* these two may be OSE_UNLIMITED */
    uint64_t timeout;   /* in microseconds */
    const char *save;   /* the snapshot to write */
    const char *report; /* these two are the files of a profile, or NULL */
    const char *folded;
    bool stats;
    bool perf_map;
    bool headless;
    Schedule schedule; /* the options own its keys */
} Options;

static inline int first_failure(int status, int later_status)
{
    return status != 0 ? status : later_status;
}

/* options.c */
int options_parse(int count, char **words, Options *options);
void options_free(Options *options);
void options_print_help(void);

/* operands.c */
int read_operands(int count, char **words, Options *options);

/* load.c */
/* By --lang or the extension; OSE_PROGRAM_FILE if neither says. */
OseLanguage language_named(const Options *options, const char *path);
int load_module(const Options *options, const char *path, OseModule **module);

/* run.c: writes the picture if --frame asks for it. */
int write_frame(const Options *options, OsePicture picture);

/* debug/debug.c */
int debug_program(const Options *options, const OseProgram *program);

/* snapshot.c */
int snapshot_save(const char *path, OseInstance *instance, Host *host);
/* Reads the file options.name. The snapshot may make the host use `headless`. */
int snapshot_restore(OseRestoreOptions options, Host *host, Headless *headless, OseInstance **instance);

/* report.c */
int report_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));
int report_library_error(const OseError *error);
int report_out_of_memory(void);
/* These two take an errno value, and say nothing about 0. */
int report_file(const char *path, const char *action, int error);
int report_output(int error);

extern const char usage[];

int command_run(const Options *options);
int command_build(const Options *options);
int command_dis(const Options *options);
int command_repl(const Options *options);

#endif
