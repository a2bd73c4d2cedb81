/* streams.c - standard input, output and error. */
#include "host/platform.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

const char platform_end_of_input_keys[] = "Ctrl-D";

bool platform_is_terminal(StandardStream stream)
{
    return isatty((int)stream);
}

void platform_write_error(OseBytes bytes)
{
    ssize_t written = write(STDERR_FILENO, bytes.data, bytes.size);
    (void)written;
}

bool platform_write_output(OseBytes bytes)
{
    return fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size;
}

void platform_lock_output(void)
{
    flockfile(stdout);
}

void platform_unlock_output(void)
{
    funlockfile(stdout);
}

/* A signal ends a poll, even one whose handler lets a read start again. */
bool platform_await_input(void)
{
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1) >= 0 || errno != EINTR;
}

size_t platform_read_input(uint8_t *buffer, size_t capacity)
{
    ssize_t count = read(STDIN_FILENO, buffer, capacity);
    return count < 0 ? 0 : (size_t)count;
}

/* A read that is waiting starts again after the handler, and then fails. */
void platform_end_input(void)
{
    close(STDIN_FILENO);
}
