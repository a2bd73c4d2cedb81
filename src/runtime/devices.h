/* devices.h - what the guest API keeps: the canvas, the console and the random numbers. */
#ifndef OSE_RUNTIME_DEVICES_H
#define OSE_RUNTIME_DEVICES_H

#include "runtime/canvas.h"
#include "runtime/console.h"
#include "runtime/random.h"

typedef struct {
    Canvas canvas;
    OseHost host;
    Random random;
    bool cut_short; /* by exit or by the host, so the window does not linger */
    Console console;
} Devices;

#endif
