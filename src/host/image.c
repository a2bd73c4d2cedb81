/* image.c - write a picture as a PNG or PPM file. */
#include "host/image.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef OSE_WITH_PNG
#include <png.h>
#endif

#include "host/files.h"

enum { MAX_PPM_HEADER = 32, CHANNELS = 3 };

const char *image_check_name(const char *path)
{
    if (file_has_extension(path, ".ppm") || strncmp(path, "/dev/", strlen("/dev/")) == 0)
        return NULL;
#ifdef OSE_WITH_PNG
    return file_has_extension(path, ".png") ? NULL : "the name must end with .png or .ppm";
#else
    return "the name must end with .ppm, since this osecpu was built without libpng";
#endif
}

#ifdef OSE_WITH_PNG
static int write_png(const char *path, OsePicture picture, const uint8_t *channels)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = picture.width,
                       .height = picture.height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *file = malloc(size);
    bool encoded = file != NULL && png_image_write_to_memory(&image, file, &size, 0, channels, 0, NULL);
    int error = encoded ? file_write(path, (OseBytes){file, size}) : ENOMEM;
    free(file);
    return error;
}
#endif

/* `ppm` ends with the picture's channels. */
static int write_in_named_format(const char *path, OsePicture picture, OseBytes ppm)
{
#ifdef OSE_WITH_PNG
    if (file_has_extension(path, ".png"))
        return write_png(path, picture,
                         ppm.data + ppm.size - (size_t)CHANNELS * picture.width * picture.height);
#endif
    (void)picture;
    return file_write(path, ppm);
}

int image_write(const char *path, OsePicture picture)
{
    size_t count = (size_t)picture.width * picture.height;
    uint8_t *ppm = malloc(MAX_PPM_HEADER + CHANNELS * count);
    if (ppm == NULL)
        return ENOMEM;
    size_t size = snprintf((char *)ppm, MAX_PPM_HEADER, "P6\n%u %u\n255\n", (unsigned)picture.width,
                           (unsigned)picture.height);
    for (size_t i = 0; i < count; i++) {
        uint32_t pixel = picture.pixels == NULL ? 0 : picture.pixels[i];
        ppm[size++] = (uint8_t)(pixel >> 16);
        ppm[size++] = (uint8_t)(pixel >> 8);
        ppm[size++] = (uint8_t)pixel;
    }
    int error = write_in_named_format(path, picture, (OseBytes){ppm, size});
    free(ppm);
    return error;
}
