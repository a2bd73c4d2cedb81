/* window.h - the real window, which lives on a thread of its own. These calls are for the guest's thread. */
#ifndef OSE_HOST_WINDOW_H
#define OSE_HOST_WINDOW_H

#include <signal.h>

#include "osecpu.h"

typedef struct Window Window;

/* Returns NULL, or why there can be no window. If the user closes it before window_close, its thread calls
 * `on_close`, and then nothing more is shown. */
const char *window_open(OsePicture picture, void (*on_close)(void *), void *context, Window **window);

/* Shows the picture as it is now. */
void window_present(Window *window);
/* Says that the guest is about to sleep, so that what is shown stays, unfinished drawing or not. */
void window_hold(Window *window, uint32_t milliseconds);

int32_t window_next_key(Window *window, bool consume);
void window_wait_for_key(Window *window, const volatile sig_atomic_t *gives_up);

/* Frees the window; with `linger`, only after presenting it and waiting for the user to close it. */
void window_close(Window *window, bool linger);

#endif
