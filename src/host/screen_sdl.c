/* screen_sdl.c - the screen, through SDL2.
 *
 * Linking SDL2 would cost every run many times its whole start-up, so it is loaded here. */
#include "host/screen.h"

#include <SDL.h>
#include <ctype.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define SDL_FUNCTIONS(X)                                                                      \
    X(ConvertPixels) X(CreateWindow) X(GetCurrentVideoDriver) X(GetError) X(GetWindowSurface) \
    X(Delay) X(Init) X(PollEvent) X(Quit) X(SetHint) X(UpdateWindowSurface)
// clang-format on

#define AS_POINTER(name) __typeof__(SDL_##name) *(name);
static struct {
    SDL_FUNCTIONS(AS_POINTER)
} sdl;
#undef AS_POINTER

static SDL_Window *window;
static atomic_bool is_woken;
static uint16_t last_modifiers; /* of the last key pressed, for the text that follows from it */

static bool load_sdl(void)
{
    void *library = dlopen("libSDL2-2.0.so.0", RTLD_LAZY);
    bool loaded = library != NULL;
#define AS_LOOKUP(name) loaded = loaded && (sdl.name = dlsym(library, "SDL_" #name)) != NULL;
    SDL_FUNCTIONS(AS_LOOKUP)
#undef AS_LOOKUP
    return loaded;
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value != NULL && value[0] != '\0';
}

const char *screen_open(uint32_t width, uint32_t height)
{
    static const char no_display[] = "there is no display";
    if (!is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY"))
        return no_display;
    if (!load_sdl())
        return "the SDL2 library is not installed";

    /* Left to itself, SDL would fall back on a driver that shows nothing, and could never be closed. */
    sdl.SetHint("SDL_VIDEODRIVER", is_set("WAYLAND_DISPLAY") ? "x11,wayland" : "x11");
    sdl.SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    sdl.SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    sdl.SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (sdl.Init(SDL_INIT_VIDEO) != 0) {
        sdl.Quit();
        return no_display;
    }
    /* X11 takes pixels as they are, which saves loading OpenGL. */
    if (strcmp(sdl.GetCurrentVideoDriver(), "x11") == 0)
        sdl.SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    window = sdl.CreateWindow("osecpu", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, (int)width,
                              (int)height, 0);
    if (window != NULL && sdl.GetWindowSurface(window) != NULL)
        return NULL;
    static char cause[100];
    snprintf(cause, sizeof cause, "%s", sdl.GetError());
    sdl.Quit();
    return cause;
}

void screen_close(void)
{
    sdl.Quit();
}

void screen_draw(OsePicture picture)
{
    /* A tiling window manager may have given the window another size. */
    SDL_Surface *surface = sdl.GetWindowSurface(window);
    if (surface != NULL)
        sdl.ConvertPixels(SDL_min((int)picture.width, surface->w), SDL_min((int)picture.height, surface->h),
                          SDL_PIXELFORMAT_RGB888, picture.pixels,
                          (int)(picture.width * sizeof *picture.pixels), surface->format->format,
                          surface->pixels, surface->pitch);
}

void screen_show(void)
{
    sdl.UpdateWindowSurface(window);
}

static int32_t modifier_bits(uint16_t modifiers)
{
    static const struct {
        uint16_t modifier;
        int32_t bit;
    } table[] = {{KMOD_LSHIFT, OSE_KEY_LEFT_SHIFT}, {KMOD_RSHIFT, OSE_KEY_RIGHT_SHIFT},
                 {KMOD_LCTRL, OSE_KEY_LEFT_CTRL},   {KMOD_RCTRL, OSE_KEY_RIGHT_CTRL},
                 {KMOD_LALT, OSE_KEY_LEFT_ALT},     {KMOD_RALT, OSE_KEY_RIGHT_ALT},
                 {KMOD_NUM, OSE_KEY_NUM_LOCK},      {KMOD_CAPS, OSE_KEY_CAPS_LOCK}};
    int32_t bits = 0;
    for (size_t i = 0; i < SDL_arraysize(table); i++)
        bits |= modifiers & table[i].modifier ? table[i].bit : 0;
    return bits;
}

static bool is_printable(int32_t code)
{
    return code >= ' ' && code <= '~';
}

static bool is_chord(uint16_t modifiers)
{
    return modifiers & (KMOD_CTRL | KMOD_ALT);
}

/* 0 for a key that has no code, or that arrives as text so that the keyboard's layout applies. */
static int32_t code_of_key(SDL_Keysym key)
{
    switch (key.sym) {
    case SDLK_BACKSPACE: return '\b';
    case SDLK_TAB: return '\t';
    case SDLK_RETURN:
    case SDLK_KP_ENTER: return '\n';
    case SDLK_ESCAPE: return 27;
    case SDLK_PAGEUP: return OSE_KEY_PAGE_UP;
    case SDLK_PAGEDOWN: return OSE_KEY_PAGE_DOWN;
    case SDLK_END: return OSE_KEY_END;
    case SDLK_HOME: return OSE_KEY_HOME;
    case SDLK_LEFT: return OSE_KEY_LEFT;
    case SDLK_UP: return OSE_KEY_UP;
    case SDLK_RIGHT: return OSE_KEY_RIGHT;
    case SDLK_DOWN: return OSE_KEY_DOWN;
    case SDLK_INSERT: return OSE_KEY_INSERT;
    case SDLK_DELETE: return OSE_KEY_DELETE;
    default: return is_chord(key.mod) && is_printable(key.sym) ? toupper(key.sym) : 0;
    }
}

static ScreenEvent key_event(int32_t code, int32_t *key)
{
    *key = code | modifier_bits(last_modifiers);
    return code == 0 ? SCREEN_NOTHING : SCREEN_KEY;
}

/* SDL wakes its own wait through a second connection to X. That message may arrive after the window has
 * gone, and the error then ends the process. So this polls. */
static bool wait_for_event(SDL_Event *event, int milliseconds)
{
    enum { POLL_PERIOD = 4 };
    for (; !sdl.PollEvent(event); milliseconds -= POLL_PERIOD) {
        if (atomic_exchange(&is_woken, false) || milliseconds <= 0)
            return false;
        sdl.Delay(POLL_PERIOD);
    }
    return true;
}

ScreenEvent screen_wait(int milliseconds, int32_t *key)
{
    SDL_Event event;
    if (!wait_for_event(&event, milliseconds))
        return SCREEN_NOTHING;
    switch (event.type) {
    case SDL_QUIT: return SCREEN_CLOSED;
    case SDL_WINDOWEVENT: return SCREEN_EXPOSED;
    case SDL_KEYDOWN:
        last_modifiers = event.key.keysym.mod;
        return key_event(code_of_key(event.key.keysym), key);
    case SDL_TEXTINPUT:
        return key_event(
            is_printable(event.text.text[0]) && !is_chord(last_modifiers) ? event.text.text[0] : 0, key);
    default: return SCREEN_NOTHING;
    }
}

void screen_wake(void)
{
    is_woken = true;
}
