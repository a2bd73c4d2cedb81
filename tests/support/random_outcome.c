/* random_outcome.c - a random program's world, and the record of what it does there. */
#include "random_outcome.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "embed/instance.h"
#include "stored.h"

static const OseBytes input = {(const uint8_t *)RANDOM_PROGRAM_INPUT, sizeof RANDOM_PROGRAM_INPUT - 1};

typedef struct {
    RandomOutcome outcome;
    size_t input_read;
    int64_t time;
    bool is_frozen; /* the clock stands still */
    OsePicture picture;
    OseInstance *instance;
    OseRestoreOptions options;
} World;

static _Noreturn void give_up(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    abort();
}

static void digest_number(Digest *into, uint64_t number)
{
    into->hash = (into->hash ^ number) * 0x100000001B3U + 1;
}

static void digest(Digest *into, OseBytes bytes)
{
    into->size += bytes.size;
    for (size_t i = 0; i < bytes.size; i++)
        digest_number(into, bytes.data[i]);
}

static bool write_output(void *context, OseBytes bytes)
{
    digest(&((World *)context)->outcome.output, bytes);
    return true;
}

/* A few bytes at a time, so that the guest's buffer runs dry in the middle of its loops. */
static size_t read_input(void *context, uint8_t *buffer, size_t capacity)
{
    World *world = context;
    size_t count = 0;
    while (count < 3 && count < capacity && world->input_read < input.size)
        buffer[count++] = input.data[world->input_read++];
    return count;
}

static int64_t read_clock(void *context)
{
    World *world = context;
    return world->time += world->is_frozen ? 0 : INT32_MAX / 2;
}

static void warn(void *context, const char *message)
{
    digest(&((World *)context)->outcome.warnings,
           (OseBytes){(const uint8_t *)message, strcspn(message, "\n")});
}

static const char *open_window(void *context, OsePicture picture)
{
    ((World *)context)->picture = picture;
    return NULL;
}

static const char *read_file(void *context, int32_t number, size_t size_limit, OseBytes *contents)
{
    (void)context;
    *contents = input;
    return number == 1 && input.size <= size_limit ? NULL : "no such file";
}

static const char *write_file(void *context, int32_t number, OseBytes contents)
{
    digest(&((World *)context)->outcome.files, contents);
    return number == 2 ? NULL : "no such file";
}

OseModule *random_module_load(const RandomModule *random, const char *name)
{
    if (random->source == NULL)
        return NULL;
    OseBytes source = {(const uint8_t *)random->source, strlen(random->source)};
    OseLoadOptions options = {.name = name, .language = OSE_ASKA};
    OseModule *module = NULL;
    OseError error;
    if (ose_module_load(source, &options, &module, &error) != OSE_OK)
        give_up(error.message);
    return module;
}

static void save(World *world, Stored *snapshot)
{
    OseError error;
    if (stored_save(world->instance, snapshot, &error) != OSE_OK)
        give_up(error.message);
}

/* What is restored must save as the same bytes. */
static void go_through_snapshot(World *world)
{
    Stored snapshot = {0}, again = {0};
    OseError error;
    world->is_frozen = true;
    save(world, &snapshot);
    digest(&world->outcome.stops, (OseBytes){snapshot.data, snapshot.size});
    ose_instance_free(world->instance);
    OseEngine *engine = &world->options.compile.engine;
    *engine = *engine == OSE_ENGINE_JIT ? OSE_ENGINE_INTERP : OSE_ENGINE_JIT;
    if (stored_restore(&snapshot, world->options, &world->instance, &error) != OSE_OK)
        give_up(error.message);
    save(world, &again);
    if (again.size != snapshot.size || memcmp(again.data, snapshot.data, again.size) != 0)
        give_up("a restored snapshot saves as other bytes");
    world->is_frozen = false;
    free(snapshot.data);
    free(again.data);
}

/* Compiled code is made anew for each place that it is entered at, so captures become rare. */
static OseStatus run_in_slices(World *world, Slicing slicing, OseError *error)
{
    RandomOutcome *outcome = &world->outcome;
    for (uint64_t count = 1, next_capture = 1, next_save = slicing.first_save;; count++) {
        OseInstance *instance = world->instance;
        ose_instance_set_fuel(instance, slicing.fuel == 0 ? OSE_UNLIMITED : slicing.fuel << count / 1000);
        OseStatus status = ose_instance_run(instance, &outcome->exit_status, error);
        if (status == OSE_TRAPPED)
            return status;
        digest_number(&outcome->stops, ose_instance_fuel(instance));
        digest_number(&outcome->stops, status == OSE_STOPPED ? error->line : 0);
        if (status != OSE_STOPPED)
            return status;
        if (slicing.captures && count == next_capture) {
            if (!instance_capture(instance))
                give_up("there is no memory for a capture");
            next_capture += 1 + count / 2;
        }
        if (count == next_save) {
            go_through_snapshot(world);
            next_save = 4 * count + 1;
        }
    }
}

RandomOutcome random_program_run(const OseModule *module, OseCompileOptions options, Slicing slicing)
{
    options.unstoppable = slicing.fuel == 0;
    options.paged = slicing.resident != 0;
    World world = {0};
    Stored swap_space = {0};
    OseInstanceOptions instance_options = {
        .host = {.context = &world,
                 .write_output = write_output,
                 .read_input = read_input,
                 .clock = read_clock,
                 .warn = warn,
                 .open_window = open_window,
                 .read_file = read_file,
                 .write_file = write_file},
        .swap = stored_swap(&swap_space, slicing.resident),
    };
    world.options = (OseRestoreOptions){.compile = options, .instance = instance_options};
    OseProgram *program = NULL;
    OseError error;
    if (ose_program_compile(module, &options, &program, &error) != OSE_OK ||
        ose_instance_new(program, &instance_options, &world.instance, &error) != OSE_OK)
        give_up(error.message);

    RandomOutcome *outcome = &world.outcome;
    outcome->was_compiled = program->compiled.count > 0;
    OseStatus status = run_in_slices(&world, slicing, &error);
    if (status != OSE_OK) {
        if (status != OSE_TRAPPED)
            give_up(error.message);
        outcome->trap = error.trap;
        outcome->line = error.line;
        snprintf(outcome->report, sizeof outcome->report, "%s", error.message);
    }
    size_t pixel_count = (size_t)world.picture.width * world.picture.height;
    digest(&outcome->picture,
           (OseBytes){(const uint8_t *)world.picture.pixels, pixel_count * sizeof(uint32_t)});
    ose_instance_free(world.instance);
    free(swap_space.data);
    ose_program_free(program);
    return *outcome;
}

static bool differ(Digest a, Digest b)
{
    return a.size != b.size || a.hash != b.hash;
}

const char *random_outcome_difference(const RandomOutcome *a, const RandomOutcome *b)
{
    if (a->trap != b->trap || a->line != b->line ||
        strncmp(a->report, b->report, strcspn(a->report, "\n") + 1) != 0)
        return "trap";
    if (differ(a->output, b->output))
        return "output";
    if (differ(a->files, b->files))
        return "files";
    if (differ(a->picture, b->picture))
        return "picture";
    if (differ(a->warnings, b->warnings))
        return "warnings";
    return a->exit_status != b->exit_status ? "exit status" : NULL;
}
