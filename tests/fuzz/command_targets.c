/* command_targets.c - a target for each thing that the osecpu command reads by itself. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "fuzz/debugger_target.h"
#include "fuzz/trial.h"
#include "host/host_state.h"
#include "host/option_values.h"

enum { SLEEPS = 8 };

static void check_schedule(const Schedule *schedule)
{
    for (size_t i = 0; i < schedule->key_count; i++) {
        const TimedKey *key = &schedule->keys[i];
        if (key->key < 0 || key->time > MAX_TIME || (i > 0 && key->time < key[-1].time))
            report_fault("key %zu of the schedule is out of range or out of order", i);
    }
}

/* The command's part of a snapshot */

typedef struct {
    Host host;
    Headless headless;
} World;

/* Returns NULL, or what is wrong. */
static const char *resume(World *world, Schedule given, OseBytes state)
{
    *world = (World){.headless.schedule = given};
    return host_state_restore(&world->host, &world->headless, state);
}

/* Sleeps and takes keys as a guest would, and gives a hash of all that it sees. */
static uint64_t live(Host *host, Dice dice)
{
    OseHost world = host_callbacks(host);
    uint64_t seen = 0;
    for (int i = 0; i < SLEEPS; i++) {
        int64_t sights[3] = {world.next_key(host, roll(&dice, 2) == 0)};
        if (host->headless != NULL) { /* or the time would be real */
            int64_t before = world.clock(host);
            sights[1] = world.sleep(host, roll(&dice, 1U << roll(&dice, 32)), roll(&dice, 2) == 0);
            sights[2] = world.clock(host);
            if (before < 0 || sights[2] < before)
                report_fault("the clock has gone back");
        }
        seen = hash_more(seen, (OseBytes){(const uint8_t *)sights, sizeof sights});
    }
    return seen;
}

/* A run that has been saved must go on as an unbroken one does. */
static void compare_with_saved(Schedule given, OseBytes state, Dice dice)
{
    static World unbroken, saved, resumed;
    resume(&unbroken, given, state);
    resume(&saved, given, state);
    check_schedule(&saved.headless.schedule);
    live(&unbroken.host, dice);
    live(&saved.host, dice);

    FileContents again = {0};
    if (host_state_save(&saved.host, &again) != 0)
        report_fault("saving failed");
    const char *problem = resume(&resumed, (Schedule){.stop_at = NEVER}, (OseBytes){again.data, again.size});
    if (problem != NULL)
        report_fault("what was saved is refused: %s", problem);
    roll(&dice, 2);
    if (live(&resumed.host, dice) != live(&unbroken.host, dice))
        report_fault("the resumed run differs from the unbroken one");
    free(again.data);
    host_finish(&unbroken.host);
    host_finish(&saved.host);
    host_finish(&resumed.host);
}

static bool try_host_state(OseBytes input)
{
    static World world;
    Dice dice = {hash_more(0, input)};
    Schedule given = {.stop_at = roll(&dice, 4) == 0 ? 5000 : NEVER};
    if (roll(&dice, 4) == 0)
        schedule_add_keys(&given, "0:97,100:98,100:99,4000:0x1024");
    bool accepted = resume(&world, given, input) == NULL;
    host_finish(&world.host);
    if (accepted)
        compare_with_saved(given, input, dice);
    free(given.keys);
    return accepted;
}

/* Command lines. Each blank ends a word, so a word can be empty. */

static int split_into_words(char *line, char **words)
{
    int count = 0;
    do
        words[count++] = strsep(&line, " ");
    while (line != NULL);
    words[count] = NULL;
    return count;
}

static void check_options(const Options *options)
{
    check_schedule(&options->schedule);
    if (options->wants_help || options->wants_version)
        return;
    if ((options->input == NULL) != (options->command == COMMAND_REPL) ||
        (options->output == NULL && options->command == COMMAND_BUILD))
        report_fault("a file is missing");
    if (options->fuel == 0 || options->timeout == 0 || options->compile.max_frames == 0 ||
        (options->compile.paged && options->resident == 0))
        report_fault("a limit is 0");
}

static bool try_options(OseBytes input)
{
    char *line = text_of(input);
    char **words = calloc(input.size + 2, sizeof *words);
    if (words == NULL)
        report_fault("out of memory");
    keep_paths_local(line, input.size);
    int count = split_into_words(line, words);
    Options options = {0};
    optind = 0; /* getopt_long starts afresh */
    bool accepted = strcmp(words[0], "osecpu") == 0 && options_parse(count, words, &options) == 0;
    if (accepted)
        check_options(&options);
    options_free(&options);
    free(words);
    free(line);
    return accepted;
}

const Target targets[] = {
    {.name = "host_state", .try_input = try_host_state},
    {"options", try_options, BYTES("osecpu "), NULL},
    {.name = "debugger", .try_input = try_debugger_script},
    {0},
};
