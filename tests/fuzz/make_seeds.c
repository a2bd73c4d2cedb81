/* make_seeds.c - writes sources in each binary format of ours: make_seeds FOLDER SOURCE...
 *
 * The files go into FOLDER/TARGET, which must exist. A source that does not compile by itself gives none. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bytecode/module.h"
#include "fuzz/exercise.h"
#include "host/host_state.h"
#include "host/option_values.h"
#include "osecpu_tools.h"
#include "support/stored.h"

enum { MOST_INSTRUCTIONS = 600 };

const Target targets[] = {{0}};

typedef struct {
    const char *folder;
    const char *target;
    unsigned count;
} Seeds;

static void write_seed(void *context, OseBytes bytes)
{
    Seeds *seeds = context;
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/%s/made-%u", seeds->folder, seeds->target, seeds->count++);
    FILE *file = fopen(path, "wb");
    if (file == NULL || fwrite(bytes.data, 1, bytes.size, file) != bytes.size || fclose(file) != 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
}

static void write_program_files(Seeds *seeds, const OseModule *module)
{
    static const char *const target_of[OSE_FORM_COUNT] = {"back_end", "packed", "tek5", "modelled"};
    for (OseForm form = 0; form < OSE_FORM_COUNT; form++) {
        OsePackOptions options = {.skips_search = true, .forms = 1U << form};
        OseSink sink = {write_seed, seeds};
        seeds->target = target_of[form];
        if (form == OSE_FORM_BACK_END)
            ose_module_write(module, sink, &(OseError){0});
        else
            ose_module_pack(module, &options, sink, NULL, &(OseError){0});
    }
}

/* One at the start, and a few after more and more fuel. */
static void write_snapshots(Seeds *seeds, const OseModule *module)
{
    OseCompileOptions options = {.engine = OSE_ENGINE_INTERP, .level = seeds->count % 3 == 0 ? 1 : 2};
    OseInstanceOptions world = small_world(&(uint64_t){0});
    OseProgram *program = NULL;
    OseInstance *instance = NULL;
    OseError error;
    Stored snapshot = {0};
    seeds->target = "snapshot";
    if (ose_program_compile(module, &options, &program, &error) == OSE_OK &&
        ose_instance_new(program, &world, &instance, &error) == OSE_OK) {
        for (uint64_t fuel = 1; fuel < GUEST_FUEL; fuel *= 8) {
            ose_instance_set_fuel(instance, fuel);
            if (ose_instance_run(instance, &(int32_t){0}, &error) != OSE_STOPPED ||
                stored_save(instance, &snapshot, &error) != OSE_OK)
                break;
            write_seed(seeds, (OseBytes){snapshot.data, snapshot.size});
        }
    }
    free(snapshot.data);
    ose_instance_free(instance);
    ose_program_free(program);
}

/* The command's own part of a snapshot, after more and more sleeps. The first is of a run in real time. */
static void write_host_states(Seeds *seeds)
{
    static Headless headless;
    seeds->target = "host_state";
    for (uint32_t sleeps = 0; sleeps < 6; sleeps++) {
        headless = (Headless){.schedule.stop_at = sleeps % 2 == 0 ? NEVER : 3000};
        schedule_add_keys(&headless.schedule, "0:32,100:97,100:98,250:0x1024,2000:13");
        for (uint32_t i = 1; i < sleeps; i++)
            headless_sleep(&headless, 100, true);
        FileContents state = {0};
        if (host_state_save(&(Host){.headless = sleeps > 0 ? &headless : NULL}, &state) == 0)
            write_seed(seeds, (OseBytes){state.data, state.size});
        free(state.data);
        free(headless.schedule.keys);
    }
}

int main(int count, char **arguments)
{
    Seeds seeds = {.folder = arguments[1]};
    write_host_states(&seeds);
    for (int i = 2; i < count; i++) {
        OseBytes source = read_whole_file(arguments[i]);
        OseLoadOptions options = {.language = strstr(arguments[i], ".ess") != NULL ? OSE_ESSEN : OSE_ASKA};
        OseModule *module = NULL;
        if (ose_module_load(source, &options, &module, &(OseError){0}) == OSE_OK &&
            module->code.count <= MOST_INSTRUCTIONS) {
            write_program_files(&seeds, module);
            /* Text is parsed as nothing, so in most snapshots it would only soak up mutations. */
            if (i % 8 != 0)
                module->sources.count = module->label_names.count = module->subjects.count = 0;
            write_snapshots(&seeds, module);
        }
        ose_module_free(module);
        free((void *)source.data);
    }
    return EXIT_SUCCESS;
}
