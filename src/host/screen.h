/* screen.h - what the window needs of the system: a place for pixels, and events. There is only one.
 *
 * All calls but screen_wake belong to the thread that opened it. */
#ifndef OSE_HOST_SCREEN_H
#define OSE_HOST_SCREEN_H

#include "osecpu.h"

typedef enum { SCREEN_NOTHING, SCREEN_KEY, SCREEN_EXPOSED, SCREEN_CLOSED } ScreenEvent;

/* Returns NULL, or why there can be no window. */
const char *screen_open(uint32_t width, uint32_t height);
void screen_close(void);

/* Copies the picture, which screen_show then puts on the display. */
void screen_draw(OsePicture picture);
void screen_show(void);

/* Waits for an event, for screen_wake or for the time to pass. Sets *key for SCREEN_KEY. */
ScreenEvent screen_wait(int milliseconds, int32_t *key);
void screen_wake(void);

#endif
