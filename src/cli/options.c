/* options.c - read the command line. One table gives the parser and the help. */
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cli/cli.h"
#include "host/image.h"
#include "host/option_values.h"

#define DEFAULT_FRAMES 262144 /* whatever the memory limit */

/* Values. Each setter returns NULL, or what is wrong. */

static const char *check_name(const char *path)
{
    return path[0] == '\0' ? "the name is empty" : NULL;
}

static const char *set_engine(Options *options, const char *value)
{
    bool interprets = strcmp(value, "interp") == 0;
    options->compile.engine = interprets ? OSE_ENGINE_INTERP : OSE_ENGINE_JIT;
    return interprets || strcmp(value, "jit") == 0 ? NULL : "the engines are jit and interp";
}

static const char *read_level(const char *text, int *level)
{
    *level = text[0] - '0';
    return *level >= 1 && *level <= 5 && text[1] == '\0' ? NULL : "the levels are 1 to 5";
}

static const char *set_level(Options *options, const char *value)
{
    return read_level(value, &options->compile.level);
}

/* Only digits after the last colon are a level, so a path may have colons of its own. */
static const char *add_link(Options *options, const char *value)
{
    const char *colon = strrchr(value, ':');
    bool has_level = colon != NULL && colon[1 + strspn(colon + 1, "0123456789")] == '\0';
    Link *links = realloc(options->links, (options->link_count + 1) * sizeof *links);
    if (links == NULL)
        return strerror(ENOMEM);
    options->links = links;
    Link *link = &links[options->link_count++];
    *link = (Link){.path = strdup(value)};
    if (link->path == NULL)
        return strerror(ENOMEM);
    if (has_level)
        link->path[colon - value] = '\0';
    const char *problem = check_name(link->path);
    return problem == NULL && has_level ? read_level(colon + 1, &link->level) : problem;
}

static const char *set_language(Options *options, const char *value)
{
    if (strcmp(value, "aska") == 0)
        options->language = OSE_ASKA_REV2;
    else if (strcmp(value, "aska1") == 0)
        options->language = OSE_ASKA_REV1;
    else if (strcmp(value, "essen") == 0)
        options->language = OSE_ESSEN;
    else
        return "the languages are aska, aska1 and essen";
    return NULL;
}

static const char *set_stage(Options *options, const char *value)
{
    static const char *const names[] = {
        [OSE_STAGE_BYTECODE] = "bytecode", [OSE_STAGE_IR] = "ir", [OSE_STAGE_NATIVE] = "native"};
    for (size_t stage = 0; stage < COUNT_OF(names); stage++) {
        if (strcmp(value, names[stage]) == 0) {
            options->stage = (OseStage)stage;
            return NULL;
        }
    }
    return "the stages are bytecode, ir and native";
}

static const char *set_seed(Options *options, const char *value)
{
    return option_word(value, &options->seed) ? NULL : "expected a number from 0 to 4294967295";
}

static const char *set_max_frames(Options *options, const char *value)
{
    bool valid = option_word(value, &options->compile.max_frames) && options->compile.max_frames > 0;
    return valid ? NULL : "expected a number from 1 to 4294967295";
}

static const char *set_passes_off(Options *options, const char *value)
{
    return option_word(value, &options->compile.passes_off) ? NULL : "expected a 32-bit mask, such as 0x3";
}

static const char *read_size(const char *value, uint64_t *bytes)
{
    static const char units[] = "KMG";
    static const char expected[] = "expected a size above 0, such as 65536, 512K, 64M or 2G";
    uint64_t size = 0;
    if (!option_take_number(&value, UINT64_MAX, &size) || size == 0)
        return expected;
    unsigned shift = 0;
    if (*value != '\0') {
        const char *unit = strchr(units, toupper((unsigned char)*value));
        if (unit == NULL || value[1] != '\0')
            return expected;
        shift = 10 * (unsigned)(unit - units + 1);
    }
    *bytes = size << shift;
    return *bytes >> shift == size ? NULL : "the size does not fit in 64 bits";
}

static const char *set_max_memory(Options *options, const char *value)
{
    return read_size(value, &options->max_memory);
}

static const char *set_resident(Options *options, const char *value)
{
    options->compile.paged = true;
    return read_size(value, &options->resident);
}

static const char *set_save(Options *options, const char *value)
{
    options->compile.unstoppable = false;
    options->save = value;
    return check_name(value);
}

static const char *set_fuel(Options *options, const char *value)
{
    options->compile.unstoppable = false;
    return option_number(value, INT64_MAX, &options->fuel) && options->fuel > 0 ? NULL
                                                                                : "expected a number above 0";
}

static const char *set_timeout(Options *options, const char *value)
{
    char *unit = NULL;
    double amount = strtod(value, &unit);
    bool is_seconds = *unit == '\0' || strcmp(unit, "s") == 0;
    double microseconds = is_seconds ? amount * 1e6 : strcmp(unit, "ms") == 0 ? amount * 1e3 : 0;
    if (!(microseconds >= 1 && microseconds <= (double)MAX_TIME))
        return "expected a time above 0, such as 10, 2.5s or 100ms";
    options->compile.unstoppable = false;
    options->timeout = (uint64_t)microseconds;
    return NULL;
}

static const char *set_output(Options *options, const char *value)
{
    options->output = value;
    return check_name(value);
}

static const char *set_report(Options *options, const char *value)
{
    options->report = value;
    return check_name(value);
}

static const char *set_folded(Options *options, const char *value)
{
    options->folded = value;
    return check_name(value);
}

static const char *set_pack(Options *options, const char *value)
{
    options->packs = true;
    options->pack.for_upstream = value != NULL;
    return value == NULL || strcmp(value, "upstream") == 0 ? NULL : "the only choice is upstream";
}

static const char *set_frame(Options *options, const char *value)
{
    options->headless = true;
    options->output = value;
    return image_prepare(value);
}

static const char *set_stop_at(Options *options, const char *value)
{
    options->headless = true;
    return option_number(value, MAX_TIME, &options->schedule.stop_at) ? NULL
                                                                      : "expected a time in milliseconds";
}

static const char *set_keys(Options *options, const char *value)
{
    options->headless = true;
    return schedule_add_keys(&options->schedule, value);
}

/* The table */

typedef struct {
    char letter;
    unsigned commands;
    const char *name;
    const char *value; /* its name in the help; NULL for a flag */
    const char *(*set)(Options *options, const char *value);
    size_t flag; /* the offset of a flag's field */
    const char *help;
} Option;

enum {
    RUNNING = COMMAND_RUN | COMMAND_RESUME | COMMAND_PROFILE,
    COMPILING = RUNNING | COMMAND_DIS,
    HOSTING = RUNNING | COMMAND_REPL,
    WITH_WORLD = HOSTING | COMMAND_DEBUG,
    ALL = COMPILING | COMMAND_BUILD | COMMAND_REPL | COMMAND_DEBUG
};

#define VALUE(value_name, setter) value_name, setter, 0
#define FLAG(field) NULL, NULL, offsetof(Options, field)

/* Options for the same subcommands are adjacent, and share a heading in the help. */
static const Option table[] = {
    {0, WITH_ARGUMENTS, "link", VALUE("LIB[:LEVEL]", add_link), "link a library, at level 2 unless told"},
    {0, RUNNING, "resident", VALUE("SIZE", set_resident), "swap arrays beyond this to a temporary file"},
    {0, RUNNING, "save", VALUE("SNAPSHOT", set_save), "if a limit or Ctrl-C stops the run, save it there"},
    {0, RUNNING, "perf-map", FLAG(perf_map), "name the machine code for Linux perf, in /tmp/perf-PID.map"},
    {0, HOSTING, "fuel", VALUE("N", set_fuel), "stop after about N calls and turns of loops"},
    {0, HOSTING, "timeout", VALUE("TIME", set_timeout), "stop after this many seconds, or as in 100ms"},
    {0, WITH_WORLD, "max-memory", VALUE("SIZE", set_max_memory), "limit the program's memory (default: 1G)"},
    {0, WITH_WORLD, "headless", FLAG(headless), "no window; time moves only in sleeps"},
    {0, WITH_WORLD, "frame", VALUE("OUT", set_frame), "headless: write the last picture, .png or .ppm"},
    {0, WITH_WORLD, "keys", VALUE("MS:CODE,...", set_keys), "headless: press these keys at these times"},
    {0, WITH_WORLD, "stop-at", VALUE("MS", set_stop_at), "headless: end with status 0 at this time"},
    {0, WITH_WORLD, "seed", VALUE("N", set_seed), "seed the random numbers (default: the time)"},
    {'b', COMMAND_RUN, "back-end", FLAG(aligned), "do not run FILE; write it unpacked to the file ARG"},
    {'d', COMMAND_RUN, "debug", FLAG(debugs), "the same as 'debug'"},
    {0, RUNNING | COMMAND_BUILD, "stats", FLAG(stats),
     "report the time taken to compile, or the file's size"},
    {0, COMPILING | WITH_WORLD, "engine", VALUE("jit|interp", set_engine),
     "compile (default, where there is a JIT) or interpret"},
    {0, COMPILING | WITH_WORLD, "max-frames", VALUE("N", set_max_frames),
     "limit the depth of calls (default: 262144)"},
    {0, COMPILING | COMMAND_DEBUG, "level", VALUE("1..5", set_level),
     "1 find mistakes, 2 safe (default), 3 to 5 trust FILE"},
    {0, COMPILING, "passes-off", VALUE("MASK", set_passes_off), "switch optimisations off, for testing"},
    {'o', COMMAND_BUILD, "output", VALUE("OUT", set_output), "the program file to write"},
    {0, COMMAND_BUILD, "pack", VALUE("[=upstream]", set_pack),
     "write the smallest file; or that upstream can load"},
    {0, COMMAND_PROFILE, "report", VALUE("OUT", set_report), "write the report there, not after the output"},
    {0, COMMAND_PROFILE, "folded", VALUE("OUT", set_folded), "write folded stacks, for a flame graph"},
    {0, COMMAND_DIS, "stage", VALUE("STAGE", set_stage), "list bytecode (default), ir or native code"},
    {0, ALL & ~(COMMAND_RESUME | COMMAND_REPL), "lang", VALUE("NAME", set_language),
     "the language of FILE: aska, aska1 or essen"},
    {'h', ALL, "help", FLAG(wants_help), "print this help"},
    {0, ALL, "version", FLAG(wants_version), "print the version"},
};

static const struct {
    const char *name;
    Command command;
} commands[] = {{"run", COMMAND_RUN},  {"resume", COMMAND_RESUME}, {"build", COMMAND_BUILD},
                {"dis", COMMAND_DIS},  {"debug", COMMAND_DEBUG},   {"profile", COMMAND_PROFILE},
                {"repl", COMMAND_REPL}};

/* A value that may be left out has its name in brackets. */
static bool needs_value(const Option *option)
{
    return option->value != NULL && option->value[0] != '[';
}

static void print_heading(unsigned takers)
{
    const char *separator = "\nOptions of ";
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (takers & commands[i].command) {
            printf("%s%s", separator, commands[i].name);
            separator = ", ";
        }
    }
    puts(":");
}

void options_print_help(void)
{
    enum { HELP_COLUMN = 24 };
    printf("%s\nRun, build or list FILE, which is ASKA (.ask), Essen (.ess) or an OSECPU program file.\n"
           "'resume' goes on with a run that --save has stored. 'repl' runs Essen as you type it.\n"
           "'profile' runs FILE, and then says where the time went and which checks are left there.\n"
           "'debug' steps through FILE, forwards and backwards, with gdb's commands.\n"
           "A running program can read and write no file but its ARGs, so options go before FILE.\n",
           usage);
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        if (option == table || option->commands != option[-1].commands)
            print_heading(option->commands);
        int column = option->letter == 0 ? printf("  ") : printf("  -%c, ", option->letter);
        column += printf("--%s%s%s", option->name, needs_value(option) ? " " : "",
                         option->value == NULL ? "" : option->value);
        printf("%*s%s\n", HELP_COLUMN - column, "", option->help);
    }
    puts("\nExit status: the program's own, or 64 wrong command line, 65 program refused,\n"
         "66 file error, 70 trap, 71 out of memory, 74 output failed, 75 stopped by a limit,\n"
         "1 window closed.");
}

/* Parsing */

/* What getopt_long returns for an option. */
static int code_of(const Option *option)
{
    return option->letter != 0 ? option->letter : UCHAR_MAX + 1 + (int)(option - table);
}

static const Option *option_with_code(int code)
{
    for (const Option *option = table; option < table + COUNT_OF(table); option++)
        if (code_of(option) == code)
            return option;
    return NULL;
}

static int report_bad_option(const char *word)
{
    const Option *option = option_with_code(optopt);
    if (option != NULL)
        return report_usage("--%s %s", option->name,
                            option->value != NULL ? "needs a value" : "takes no value");
    return optopt != 0 ? report_usage("unknown option '-%c'", optopt)
                       : report_usage("unknown option '%s'", word);
}

static int apply(const Option *option, const char *command_name, Options *options)
{
    if (!(option->commands & options->command))
        return report_usage("--%s is not an option of '%s'", option->name, command_name);
    if (!(option->commands & COMMAND_DEBUG) && option->letter != 'd')
        options->only_for_run = option->name;
    if (option->value == NULL) {
        *(bool *)((char *)options + option->flag) = true;
        return 0;
    }
    const char *problem = option->set(options, optarg);
    return problem == NULL ? 0 : report_usage("--%s '%s': %s", option->name, optarg, problem);
}

static int read_options(int count, char **words, const char *command_name, Options *options)
{
    struct option names[COUNT_OF(table) + 1] = {0};
    char letters[2 * COUNT_OF(table) + 2] = {0};
    char *letter = letters;
    if (options->command & WITH_ARGUMENTS)
        *letter++ = '+'; /* what follows FILE belongs to the program */
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        bool has_value = table[i].value != NULL;
        names[i] = (struct option){table[i].name,
                                   !has_value               ? no_argument
                                   : needs_value(&table[i]) ? required_argument
                                                            : optional_argument,
                                   NULL, code_of(&table[i])};
        if (table[i].letter != 0) {
            *letter++ = table[i].letter;
            if (has_value)
                *letter++ = ':';
        }
    }

    opterr = 0;
    int status = 0;
    for (int code; status == 0 && (code = getopt_long(count, words, letters, names, NULL)) != -1;) {
        const Option *option = option_with_code(code);
        status = option == NULL ? report_bad_option(words[optind - 1]) : apply(option, command_name, options);
    }
    return status;
}

int options_parse(int count, char **words, Options *options)
{
    *options = (Options){.command = COMMAND_RUN,
                         .compile = {.max_frames = DEFAULT_FRAMES, .unstoppable = true},
                         .fuel = OSE_UNLIMITED,
                         .timeout = OSE_UNLIMITED,
                         .seed = (uint32_t)time(NULL),
                         .schedule.stop_at = NEVER};
    const char *command_name = "run";
    for (size_t i = 0; i < COUNT_OF(commands) && count > 1; i++) {
        if (strcmp(words[1], commands[i].name) == 0) {
            options->command = commands[i].command;
            command_name = *++words;
            count--;
            break;
        }
    }
    int status = read_options(count, words, command_name, options);
    if (status != 0 || options->wants_help || options->wants_version)
        return status;
    if (options->debugs && options->only_for_run != NULL)
        return report_usage("--%s does not go with -d", options->only_for_run);
    if (options->debugs || options->command == COMMAND_DEBUG) {
        options->command = COMMAND_DEBUG;
        /* Neither engine runs, and this one is the quicker to prepare. */
        options->compile.engine = OSE_ENGINE_INTERP;
    }
    return read_operands(count - optind, words + optind, options);
}

void options_free(Options *options)
{
    free(options->schedule.keys);
    for (size_t i = 0; i < options->link_count; i++)
        free(options->links[i].path);
    free(options->links);
}
