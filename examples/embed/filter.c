/* filter.c - pass a picture through plug-ins that need not be trusted.
 *
 *   filter IN.png OUT.png PLUGIN...
 *
 * A plug-in is ASKA source (.ask) or a program file, and exports
 *
 *   void filter(Int8u *from, Int8u *to, Int32s width, Int32s height)
 *
 * The arrays hold red, green and blue for each pixel, row after row, and `to` starts as a copy of `from`. A
 * plug-in that fails in any way is reported and skipped, and nothing that it wrote is kept. */
#include <osecpu.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLUGIN_SIZE = 1 << 20, MAX_MEMORY = 64 << 20, MAX_MICROSECONDS = 1000000 };

typedef struct {
    png_image image;
    size_t size;
    uint8_t *pixels; /* the picture so far */
    uint8_t *draft;  /* what the running plug-in writes */
} Picture;

/* The plug-in works on our own buffers, with no copy, and can only read the first. */
static OseStatus call_filter(OseInstance *instance, const OseExport *filter, const Picture *picture,
                             OseError *error)
{
    OseValue arguments[4] = {[2].i = picture->image.width, [3].i = picture->image.height};
    OseBuffer from = {picture->pixels, picture->size, OSE_UINT8, .writable = false};
    OseBuffer to = {picture->draft, picture->size, OSE_UINT8, .writable = true};

    ose_instance_set_time_limit(instance, MAX_MICROSECONDS);
    OseStatus status = ose_instance_lend(instance, from, &arguments[0].p, error);
    if (status == OSE_OK)
        status = ose_instance_lend(instance, to, &arguments[1].p, error);
    return status == OSE_OK ? ose_instance_call(instance, filter, arguments, NULL, error) : status;
}

/* With no callbacks, the plug-in has no output, files or window. Freeing its instance ends the loans. */
static bool run_plugin(const char *path, OseBytes code, const Picture *picture, OseError *error)
{
    const char *extension = strrchr(path, '.');
    bool is_source = extension != NULL && strcmp(extension, ".ask") == 0;
    OseLoadOptions loading = {.name = path, .language = is_source ? OSE_ASKA : OSE_PROGRAM_FILE};
    OseInstanceOptions limits = {.max_memory = MAX_MEMORY};
    OseModule *module = NULL;
    OseProgram *program = NULL;
    OseInstance *instance = NULL;
    OseExport filter;

    bool succeeded = ose_module_load(code, &loading, &module, error) == OSE_OK &&
                     ose_program_compile(module, NULL, &program, error) == OSE_OK &&
                     ose_program_find(program, "filter", "ppii:", &filter, error) == OSE_OK &&
                     ose_instance_new(program, &limits, &instance, error) == OSE_OK &&
                     call_filter(instance, &filter, picture, error) == OSE_OK;
    ose_instance_free(instance);
    ose_program_free(program);
    ose_module_free(module);
    return succeeded;
}

/* The bytes last until the next call. */
static bool read_plugin(const char *path, OseBytes *code)
{
    static uint8_t buffer[MAX_PLUGIN_SIZE + 1];
    FILE *file = fopen(path, "rb");
    *code = (OseBytes){buffer, file == NULL ? 0 : fread(buffer, 1, sizeof buffer, file)};
    bool is_read = file != NULL && !ferror(file);
    if (!is_read)
        perror(path);
    else if (code->size > MAX_PLUGIN_SIZE)
        fprintf(stderr, "%s: a plug-in may have at most %d bytes\n", path, MAX_PLUGIN_SIZE);
    if (file != NULL)
        fclose(file);
    return is_read && code->size <= MAX_PLUGIN_SIZE;
}

static bool apply(const char *path, Picture *picture)
{
    OseBytes code;
    OseError error;
    if (!read_plugin(path, &code))
        return false;
    memcpy(picture->draft, picture->pixels, picture->size);
    if (!run_plugin(path, code, picture, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return false;
    }
    memcpy(picture->pixels, picture->draft, picture->size);
    return true;
}

/* Returns NULL, or the cause of a failure. */
static const char *read_picture(const char *path, Picture *picture)
{
    png_image *image = &picture->image;
    if (!png_image_begin_read_from_file(image, path))
        return image->message;
    image->format = PNG_FORMAT_RGB;
    picture->size = PNG_IMAGE_SIZE(*image);
    picture->pixels = calloc(picture->size, 1);
    picture->draft = malloc(picture->size);
    if (picture->pixels == NULL || picture->draft == NULL)
        return "out of memory";
    return png_image_finish_read(image, NULL, picture->pixels, 0, NULL) ? NULL : image->message;
}

int main(int count, char **words)
{
    if (count < 3) {
        fputs("usage: filter IN.png OUT.png PLUGIN...\n", stderr);
        return EXIT_FAILURE;
    }
    Picture picture = {.image.version = PNG_IMAGE_VERSION};
    const char *path = words[1], *failure = read_picture(path, &picture);
    if (failure == NULL) {
        for (int i = 3; i < count; i++)
            printf("%s %s\n", apply(words[i], &picture) ? "applied" : "skipped", words[i]);
        path = words[2];
        if (!png_image_write_to_file(&picture.image, path, 0, picture.pixels, 0, NULL))
            failure = picture.image.message;
    }
    if (failure != NULL)
        fprintf(stderr, "%s: %s\n", path, failure);
    png_image_free(&picture.image);
    free(picture.pixels);
    free(picture.draft);
    return failure == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}
