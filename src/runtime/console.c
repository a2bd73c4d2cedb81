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

static size_t wait_for_input(Console *console, const OseHost *host, uint8_t *bytes, size_t capacity)
{
    if (console->input_ended)
        return 0;
    /* A prompt must be seen before the wait. If that fails, the next write ends the run. */
    console_flush(console, host);
    size_t size = host->read_input(host->context, bytes, capacity);
    console->input_ended = size == 0;
    return size;
}

static bool fill_input(Console *console, const OseHost *host)
{
    console->input_size = (uint32_t)wait_for_input(console, host, console->input, sizeof console->input);
    console->input_next = 0;
    return console->input_size > 0;
}

int32_t console_refill(Console *console, const OseHost *host)
{
    return fill_input(console, host) ? console->input[console->input_next++] : -1;
}

size_t console_read(Console *console, const OseHost *host, uint8_t *bytes, size_t size)
{
    size_t done = 0;
    while (done < size && !console->input_ended) {
        size_t waiting = console->input_size - console->input_next;
        if (waiting > 0) {
            size_t taken = waiting < size - done ? waiting : size - done;
            memcpy(bytes + done, console->input + console->input_next, taken);
            console->input_next += (uint32_t)taken;
            done += taken;
        } else if (size - done >= sizeof console->input) {
            done += wait_for_input(console, host, bytes + done, size - done);
        } else {
            fill_input(console, host);
        }
    }
    return done;
}
