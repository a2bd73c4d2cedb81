/* api.h - the guest API. Each call returns false once it has stopped the machine. */
#ifndef OSE_RUNTIME_API_H
#define OSE_RUNTIME_API_H

#include "runtime/machine.h"

/* Sets up and releases machine->devices. Starting allocates nothing. */
void api_init(Machine *machine, const OseInstanceOptions *options);
void api_drop_canvas(Machine *machine);
void api_free(Machine *machine);

/* Runs function `number`, or whichever R30 names for API_UNKNOWN, on the machine's registers. */
bool api_call(Machine *machine, int32_t number);

/* The calls that programs make once a character or pixel, on arguments whose widths are already checked. */
bool api_put_char(Machine *machine, uint8_t cell); /* putString with a text of one cell and no numbers */
int32_t api_get_char(Machine *machine);
int32_t api_peek_char(Machine *machine);
bool api_plot(Machine *machine, int32_t mode, int32_t colour, int32_t x, int32_t y);
/* The width at which a drawing call in this mode reads its colour. */
unsigned api_colour_width(int32_t mode);

/* For compiled code that plots by itself: API_MODE_SET_RGB keeps these bits of the colour, */
enum { API_RGB_BITS = 0xFFFFFF };
/* and this gives the pen of any mode and colour, unless they are a mistake. */
bool api_pen(int32_t mode, int32_t colour, Pen *pen);

/* Does what is due when the run has ended in any way: the last newline, the flush, the open window. */
void api_finish(Machine *machine);

#endif
