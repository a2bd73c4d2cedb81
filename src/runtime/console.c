/* console.c - buffers between the guest's characters and the host's reads and writes. */
#include "runtime/console.h"

#include <string.h>

void console_init(Console *console, const OseHost *host)
{
    memset(console, 0, offsetof(Console, output));
    console->output_limit = host->unbuffered ? 0 : CONSOLE_BUFFER_SIZE;
    console->input_ended = host->read_input == NULL;
}

static bool hand_over(Console *console, const OseHost *host, OseBytes bytes)
{
    if (bytes.size > 0 && host->write_output != NULL && !console->output_failed) {
        console->line_open = bytes.data[bytes.size - 1] != '\n';
        if (!host->write_output(host->context, bytes)) {
            console->output_failed = true;
            console->output_limit = 0;
        }
    }
    return !console->output_failed;
}

bool console_flush(Console *console, const OseHost *host)
{
    OseBytes gathered = {console->output, console->output_size};
    console->output_size = 0;
    return hand_over(console, host, gathered);
}

bool console_stop_buffering(Console *console, const OseHost *host)
{
    console->output_limit = 0;
    return console_flush(console, host);
}

bool console_write(Console *console, const OseHost *host, OseBytes bytes)
{
    if (console->output_size + bytes.size > console->output_limit && !console_flush(console, host))
        return false;
    if (bytes.size > console->output_limit)
        return hand_over(console, host, bytes);
    memcpy(console->output + console->output_size, bytes.data, bytes.size);
    console->output_size += (uint32_t)bytes.size;
    return true;
}

void console_end_line(Console *console, const OseHost *host)
{
    if (console_flush(console, host) && console->line_open)
        hand_over(console, host, (OseBytes){(const uint8_t *)"\n", 1});
}

int32_t console_refill(Console *console, const OseHost *host)
{
    if (console->input_ended)
        return -1;
    /* A prompt must be seen before the wait. If that fails, the next write ends the run. */
    console_flush(console, host);
    console->input_size = (uint32_t)host->read_input(host->context, console->input, sizeof console->input);
    console->input_next = 0;
    console->input_ended = console->input_size == 0;
    return console->input_ended ? -1 : console->input[console->input_next++];
}
