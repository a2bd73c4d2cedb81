/* image.c - write a picture as a PNG or PPM file.
 *
 * libpng is loaded only when it is needed: linking it, with zlib and libm, costs every run 0.1 ms and 0.5
 * MiB. */
#include "host/image.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/files.h"

enum { MAX_PPM_HEADER = 32, CHANNELS = 3 };

#ifdef OSE_WITH_PNG
#include <dlfcn.h>
#include <png.h>

static __typeof__(png_image_write_to_memory) *encode_png;

static const char *load_png(void)
{
    void *library = dlopen("libpng16.so.16", RTLD_LAZY);
    encode_png = library == NULL ? NULL : dlsym(library, "png_image_write_to_memory");
    return encode_png == NULL ? "libpng is not installed, but .ppm needs no library" : NULL;
}

static int write_png(const char *path, OsePicture picture, const uint8_t *channels)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = picture.width,
                       .height = picture.height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *file = malloc(size);
    bool encoded = file != NULL && encode_png(&image, file, &size, 0, channels, 0, NULL);
    int error = encoded ? file_write(path, (OseBytes){file, size}) : ENOMEM;
    free(file);
    return error;
}
#else
#define load_png() "this osecpu was built without libpng, and writes only .ppm"
#define write_png(path, picture, channels) ENOTSUP
#endif

const char *image_prepare(const char *path)
{
    if (file_has_extension(path, ".png"))
        return load_png();
    bool is_device = strncmp(path, "/dev/", strlen("/dev/")) == 0;
    return is_device || file_has_extension(path, ".ppm") ? NULL : "the name must end with .png or .ppm";
}

int image_write(const char *path, OsePicture picture)
{
    size_t count = (size_t)picture.width * picture.height;
    uint8_t *ppm = malloc(MAX_PPM_HEADER + CHANNELS * count);
    if (ppm == NULL)
        return ENOMEM;
    uint8_t *channels = ppm + snprintf((char *)ppm, MAX_PPM_HEADER, "P6\n%u %u\n255\n",
                                       (unsigned)picture.width, (unsigned)picture.height);
    uint8_t *end = channels;
    for (size_t i = 0; i < count; i++) {
        uint32_t pixel = picture.pixels == NULL ? 0 : picture.pixels[i];
        *end++ = (uint8_t)(pixel >> 16);
        *end++ = (uint8_t)(pixel >> 8);
        *end++ = (uint8_t)pixel;
    }
    int error = file_has_extension(path, ".png") ? write_png(path, picture, channels)
                                                 : file_write(path, (OseBytes){ppm, end - ppm});
    free(ppm);
    return error;
}
