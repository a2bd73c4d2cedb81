/* train.c - learn the weights of container 03 from ASKA programs, and print them as a C file.
 *
 * Each program is packed with and without the search, the predictor's features are recorded for every bit,
 * and a logistic regression is fitted to them. Every weight is pulled towards 0, or rare contexts would
 * learn these programs by heart. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "osecpu_tools.h"
#include "pack/modelled.h"

enum { EPOCHS = 10, LONGEST_SAMPLE = 4000, WEIGHTS_PER_LINE = 24 };
#define RATE 0.12
#define SHRINK 15.0 /* chosen by cross-validation among the training programs */

typedef struct {
    uint16_t features[MAX_FEATURES];
    uint8_t bit;
} Example;

typedef struct {
    Task *task;
    VEC(Example) examples;
    uint32_t bits_left; /* of this sample, so that long programs do not outweigh the rest */
} Trainer;

static void observe(void *context, const Predictor *predictor, unsigned bit)
{
    Trainer *trainer = context;
    if (trainer->bits_left == 0)
        return;
    trainer->bits_left--;
    Example example = {.bit = (uint8_t)bit};
    memcpy(example.features, predictor->features, sizeof example.features);
    VEC_PUSH(&trainer->task->scratch, trainer->examples, example);
}

/* Takes a packed file, and codes it so that `observe` sees each bit. */
static void record(void *context, OseBytes file)
{
    Trainer *trainer = context;
    Arena *arena = &trainer->task->scratch;
    Module *module = module_new(arena, "sample");
    program_read(trainer->task, module, file);
    Predictor *predictor = predictor_new(arena, predictor_weights);
    predictor->observe = observe;
    predictor->observer = trainer;
    trainer->bits_left = LONGEST_SAMPLE;
    RangeCoder coder = range_encoder(arena);
    NibbleReader code = nibble_reader(module->packed);
    modelled_code(&(Unpacker){.task = trainer->task, .module = module_new(arena, "sample")}, &coder,
                  predictor, &code);
}

static OseBytes read_source(Task *task, const char *path)
{
    enum { MAX_SOURCE = 1 << 16 };
    uint8_t *text = ARENA_ARRAY(&task->scratch, uint8_t, MAX_SOURCE);
    FILE *file = fopen(path, "rb");
    size_t size = file == NULL ? 0 : fread(text, 1, MAX_SOURCE, file);
    if (file == NULL || fclose(file) != 0 || size == MAX_SOURCE)
        task_refuse(task, "%s: cannot read it, or it is 64 KiB or more", path);
    return (OseBytes){text, size};
}

static void add_program(Trainer *trainer, const char *path)
{
    static const OsePackOptions ways[] = {{.skips_search = true, .forms = 1 << OSE_FORM_PACKED},
                                          {.forms = 1 << OSE_FORM_MODELLED}};
    OseBytes source = read_source(trainer->task, path);
    OseModule *module = NULL;
    OseError error;
    OseStatus status =
        ose_module_load(source, &(OseLoadOptions){.name = path, .language = OSE_ASKA}, &module, &error);
    for (size_t i = 0; i < COUNT_OF(ways) && status == OSE_OK; i++)
        status = ose_module_pack(module, &ways[i], (OseSink){record, trainer}, NULL, &error);
    ose_module_free(module);
    if (status != OSE_OK)
        task_refuse(trainer->task, "%s", error.message);
}

typedef struct {
    double value;   /* in nats */
    double squares; /* the sum of its squared gradients, as in AdaGrad */
    uint32_t uses;
} Weight;

static void fit(Weight *weights, const Example *example)
{
    double sum = 0;
    for (unsigned i = 0; i < MAX_FEATURES; i++)
        sum += weights[example->features[i]].value;
    double error = example->bit - 1 / (1 + exp(-sum));
    for (unsigned i = 0; i < MAX_FEATURES; i++) {
        Weight *weight = &weights[example->features[i]];
        if (example->features[i] == IDLE_WEIGHT)
            continue;
        double gradient = error - SHRINK * weight->value / weight->uses;
        weight->squares += gradient * gradient;
        weight->value += RATE * gradient / sqrt(weight->squares + 1);
    }
}

static void print_weights(const Weight *weights)
{
    printf("/* predictor_weights.c - made by tools/train/train.sh. "
           "FROZEN: stored files depend on every number. */\n"
           "#include \"pack/predictor.h\"\n\n"
           "// clang-format off\n"
           "const int8_t predictor_weights[WEIGHT_COUNT] = {");
    for (unsigned i = 0; i < WEIGHT_COUNT; i++) {
        double units = weights[i].value / log(2) * WEIGHT_UNIT;
        printf("%s%ld,", i % WEIGHTS_PER_LINE == 0 ? "\n    " : "",
               lround(fmax(INT8_MIN, fmin(INT8_MAX, units))));
    }
    printf("\n};\n// clang-format on\n");
}

static void train(Task *task, void *argument)
{
    Trainer trainer = {.task = task};
    for (char **path = argument; *path != NULL; path++)
        add_program(&trainer, *path);
    Weight *weights = ARENA_ARRAY(&task->scratch, Weight, WEIGHT_COUNT);
    VEC_EACH (const Example, example, trainer.examples)
        for (unsigned i = 0; i < MAX_FEATURES; i++)
            weights[example->features[i]].uses++;
    uint64_t dice = 1;
    for (uint64_t steps = (uint64_t)EPOCHS * trainer.examples.count; steps > 0; steps--) {
        dice = dice * 6364136223846793005U + 1442695040888963407U;
        fit(weights, &trainer.examples.items[(dice >> 40) * trainer.examples.count >> 24]);
    }
    print_weights(weights);
}

int main(int count, char **words)
{
    OseError error = {.message = "usage: train FILE.ask..."};
    if (count > 1 && task_run(NULL, &error, train, words + 1) == OSE_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
