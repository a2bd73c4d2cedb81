/* screen_none.c - the screen of a build without SDL2, which never opens. */
#include "host/screen.h"

const char *screen_open(uint32_t width, uint32_t height)
{
    (void)width;
    (void)height;
    return "this osecpu was built without SDL2";
}

void screen_close(void)
{
}

void screen_draw(OsePicture picture)
{
    (void)picture;
}

void screen_show(void)
{
}

ScreenEvent screen_wait(int milliseconds, int32_t *key)
{
    (void)milliseconds;
    (void)key;
    return SCREEN_CLOSED;
}

void screen_wake(void)
{
}
