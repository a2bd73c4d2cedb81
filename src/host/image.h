/* image.h - write a picture as a PNG or PPM file. */
#ifndef OSE_HOST_IMAGE_H
#define OSE_HOST_IMAGE_H

#include "osecpu.h"

/* Returns NULL if the name tells a format that can be written, or else what is wrong with it. */
const char *image_check_name(const char *path);

/* Writes the file whole or not at all; NULL pixels are black. Returns 0 or an errno value. */
int image_write(const char *path, OsePicture picture);

#endif
