/* streams.c - standard input, output and error, and the console behind them. */
#include "host/windows/system.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT_CAPACITY = 1 << 16, AWAITED_SIZE = 4096, MAX_CHARACTER_SIZE = 4 };

/* The console outlives the process, and is left as it was found. */
static struct {
    HANDLE output; /* or NULL */
    DWORD mode;
    UINT code_page;
    bool shows_output; /* and not only errors */
} console;

void restore_console(void)
{
    if (console.output != NULL) {
        SetConsoleMode(console.output, console.mode);
        SetConsoleOutputCP(console.code_page);
    }
}

static void prepare_console(void)
{
    console.shows_output = platform_is_terminal(STANDARD_OUTPUT);
    StandardStream stream = console.shows_output ? STANDARD_OUTPUT : STANDARD_ERROR;
    if (!GetConsoleMode(handle_of(stream), &console.mode))
        return;
    console.output = handle_of(stream);
    console.code_page = GetConsoleOutputCP();
    SetConsoleMode(console.output, console.mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
}

void prepare_streams(void)
{
    _set_fmode(_O_BINARY);
    for (StandardStream stream = STANDARD_INPUT; stream <= STANDARD_ERROR; stream++)
        _setmode(stream, _O_BINARY);
    if (!platform_is_terminal(STANDARD_ERROR))
        setvbuf(stderr, NULL, _IONBF, 0);
    prepare_console();
}

/* isatty would also say so of NUL. */
bool platform_is_terminal(StandardStream stream)
{
    DWORD mode;
    return GetConsoleMode(handle_of(stream), &mode);
}

/* Output */

void platform_write_error(OseBytes bytes)
{
    DWORD written;
    if (bytes.size > 0) /* or the reader of a pipe might take it for the end */
        WriteFile(GetStdHandle(STD_ERROR_HANDLE), bytes.data, (DWORD)bytes.size, &written, NULL);
}

/* How many of the last bytes start a character and do not finish it. */
static size_t unfinished_count(const uint8_t *bytes, size_t size)
{
    for (size_t count = 1; count <= size && count < MAX_CHARACTER_SIZE; count++) {
        uint8_t byte = bytes[size - count];
        if ((byte & 0xC0) != 0x80)
            return count < (byte >= 0xF0 ? 4U : byte >= 0xE0 ? 3U : byte >= 0xC0 ? 2U : 1U) ? count : 0;
    }
    return 0;
}

/* A guest may write a character a byte at a time, but a console must get it whole. */
bool platform_write_output(OseBytes bytes)
{
    static uint8_t part[4096];
    static size_t size;
    if (!console.shows_output)
        return fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size;
    for (size_t done = 0, more; done < bytes.size; done += more) {
        more = min(bytes.size - done, sizeof part - size);
        memcpy(part + size, bytes.data + done, more);
        size += more;
        size_t whole = size - unfinished_count(part, size);
        if (fflush(stdout) != 0 || _write(STANDARD_OUTPUT, part, (unsigned)whole) < 0)
            return false;
        size -= whole;
        memmove(part, part + whole, size);
    }
    return true;
}

void platform_lock_output(void)
{
    _lock_file(stdout);
}

void platform_unlock_output(void)
{
    _unlock_file(stdout);
}

/* Input. A thread of its own reads it, so that the main one can stop waiting. */

const char platform_end_of_input_keys[] = "Ctrl-Z then Enter";

static struct {
    HANDLE wanted, arrived;
    bool is_awaited; /* the reader then owns the bytes */
    bool has_arrived;
    atomic_bool has_ended;
    DWORD next, size;
    char bytes[INPUT_CAPACITY];
} input;

/* Consoles lose all but ASCII when read as UTF-8. Ctrl-C ends a read with nothing. */
static DWORD read_console(void)
{
    enum { MAX_BYTES_A_UNIT = 3, CTRL_Z = 0x1A };
    WCHAR line[INPUT_CAPACITY / MAX_BYTES_A_UNIT];
    DWORD count = 0, kept = 0;
    while (kept == 0) {
        if (!ReadConsoleW(handle_of(STANDARD_INPUT), line, ARRAYSIZE(line), &count, NULL) &&
            GetLastError() != ERROR_OPERATION_ABORTED)
            return 0;
        for (DWORD i = 0; i < count; i++)
            if (line[i] != '\r')
                line[kept++] = line[i];
    }
    return line[0] == CTRL_Z ? 0
                             : (DWORD)WideCharToMultiByte(CP_UTF8, 0, line, (int)kept, input.bytes,
                                                          INPUT_CAPACITY, NULL, NULL);
}

static DWORD read_stream(DWORD capacity)
{
    DWORD count = 0;
    ReadFile(handle_of(STANDARD_INPUT), input.bytes, capacity, &count, NULL);
    return count;
}

static void serve_input(void)
{
    bool is_typed = platform_is_terminal(STANDARD_INPUT);
    while (WaitForSingleObject(input.wanted, INFINITE) == WAIT_OBJECT_0) {
        input.size = is_typed ? read_console() : read_stream(input.size);
        SetEvent(input.arrived);
    }
}

/* False after a signal. */
static bool await_bytes(size_t capacity)
{
    if (input.has_arrived)
        return true;
    if (input.wanted == NULL) {
        input.wanted = CreateEventW(NULL, FALSE, FALSE, NULL);
        input.arrived = CreateEventW(NULL, FALSE, FALSE, NULL);
        start_thread(serve_input);
    }
    if (!input.is_awaited) {
        input.next = 0;
        input.size = (DWORD)min(capacity, INPUT_CAPACITY);
        SetEvent(input.wanted);
    }
    const HANDLE events[] = {input.arrived, signal_delivered};
    input.has_arrived = WaitForMultipleObjects(ARRAYSIZE(events), events, FALSE, INFINITE) == WAIT_OBJECT_0;
    input.is_awaited = !input.has_arrived;
    return input.has_arrived;
}

bool platform_await_input(void)
{
    hold_signals();
    ResetEvent(signal_delivered);
    allow_signals();
    return input.has_ended || await_bytes(AWAITED_SIZE);
}

size_t platform_read_input(uint8_t *buffer, size_t capacity)
{
    while (capacity > 0 && !input.has_ended) {
        if (!await_bytes(capacity))
            continue;
        size_t count = min(capacity, input.size - input.next);
        memcpy(buffer, input.bytes + input.next, count);
        input.next += (DWORD)count;
        input.has_arrived = input.next < input.size;
        return count;
    }
    return 0;
}

void platform_end_input(void)
{
    input.has_ended = true;
}
