/* devices.h - what the guest API keeps: the canvas, the console, keys and random numbers. */
#ifndef OSE_RUNTIME_DEVICES_H
#define OSE_RUNTIME_DEVICES_H

#include "osecpu.h"

/* Compiled code plots points here itself. Until a window opens, the size is 0 by 0. */
typedef struct {
    uint32_t *pixels; /* 0xRRGGBB, row after row */
    uint32_t width;
    uint32_t height;
} Canvas;

typedef struct {
    Canvas canvas;
    OseHost host;
} Devices;

#endif
