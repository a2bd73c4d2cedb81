/* devices.h - what the guest API keeps: the canvas, the console and the random numbers. */
#ifndef OSE_RUNTIME_DEVICES_H
#define OSE_RUNTIME_DEVICES_H

#include "runtime/canvas.h"
#include "runtime/console.h"
#include "runtime/heap.h"
#include "runtime/random.h"

typedef struct {
    uint64_t handle;
    uint64_t number;
} NumberedArray;

/* The numbers that %p has given to arrays, by descriptor slot. */
typedef struct {
    NumberedArray *slots;
    uint32_t count;
    uint64_t latest;
} ArrayNumbers;

typedef struct {
    Canvas canvas;
    OseHost host;
    Random random;
    Handle shared_buffer; /* of junkApi_allocBuf; 0 until it is asked for */
    ArrayNumbers array_numbers;
    bool cut_short; /* by exit or by the host, so the window does not linger */
    Console console;
} Devices;

#endif
