/* api.c - the guest API's dispatch and life cycle, and its calls for text, time, keys and files. */
#include "runtime/api_calls.h"
#include "runtime/paging.h"

enum { SLEEP_UNTIL_KEY = 1, SLEEP_WITHOUT_PRESENTING = 2 };
enum { KEY_WITHOUT_SHIFT_AND_LOCKS = 0x3E3EFFFF, KEY_LEFT_MODIFIERS = 0xFF0000 };
enum { MAX_FILE_SIZE = 8 << 20 };

void api_init(Machine *machine, const OseInstanceOptions *options)
{
    Devices *devices = &machine->devices;
    devices->canvas = (Canvas){0};
    devices->array_numbers = (ArrayNumbers){0};
    devices->host = options->host;
    devices->random = random_seeded(options->seed);
    devices->shared_buffer = 0;
    devices->cut_short = false;
    console_init(&devices->console, &devices->host);
}

void api_drop_canvas(Machine *machine)
{
    Canvas *canvas = &machine->devices.canvas;
    memory_free(&machine->allocator, canvas->pixels, sizeof *canvas->pixels * canvas->width * canvas->height);
    *canvas = (Canvas){0};
}

void api_free(Machine *machine)
{
    api_drop_canvas(machine);
    const ArrayNumbers *numbers = &machine->devices.array_numbers;
    memory_free(&machine->allocator, numbers->slots, numbers->count * sizeof *numbers->slots);
}

void api_finish(Machine *machine)
{
    Devices *devices = &machine->devices;
    const OseHost *host = &devices->host;
    bool trapped = machine->trap.kind != OSE_TRAP_NONE;
    if (trapped)
        console_flush(&devices->console, host);
    else
        console_end_line(&devices->console, host);
    if (devices->canvas.pixels != NULL && host->close_window != NULL)
        host->close_window(host->context, !trapped && !devices->cut_short);
}

static bool dispatch(Machine *machine, int32_t number)
{
    if (UNLIKELY(machine->heap.paging != NULL))
        paging_unpin_all(machine->heap.paging);
    if (number == API_UNKNOWN) {
        if (!api_check(machine, 0, api_is_junk(api_argument(machine, 0)) ? 32 : 16))
            return false;
        number = api_argument(machine, 0);
    }
    switch (number) {
        UPSTREAM_API_FUNCTIONS(AS_API_CASE)
    default: return api_call_added(machine, number);
    }
}

bool api_call(Machine *machine, int32_t number)
{
    bool goes_on = dispatch(machine, number);
    machine_charge(machine, machine->devices.canvas.painted);
    machine->devices.canvas.painted = 0;
    return goes_on;
}

/* Text */

static bool put_text(Machine *machine, const ExpandedText *text)
{
    Devices *devices = &machine->devices;
    OseBytes bytes = {text->bytes, text->size};
    return api_obey_host(machine, console_write(&devices->console, &devices->host, bytes));
}

static bool flush_output(Machine *machine)
{
    return api_obey_host(machine, console_flush(&machine->devices.console, &machine->devices.host));
}

bool api_call_put_string(Machine *machine)
{
    ExpandedText text;
    return api_text_argument(machine, 1, &text) && put_text(machine, &text);
}

static NOINLINE bool put_any_char(Machine *machine, uint8_t cell)
{
    ExpandedText text;
    const char *problem = text_expand((TextTemplate){.cells = &cell, .length = 1}, &text);
    return problem == NULL ? put_text(machine, &text) : API_ERROR(machine, "%s", problem);
}

bool api_put_char(Machine *machine, uint8_t cell)
{
    Console *console = &machine->devices.console;
    if (UNLIKELY(console->output_size >= console->output_limit || !text_code_is_literal(cell)))
        return put_any_char(machine, cell);
    console->output[console->output_size++] = cell;
    return true;
}

int32_t api_get_char(Machine *machine)
{
    Console *console = &machine->devices.console;
    if (UNLIKELY(console->input_next == console->input_size)) {
        machine_note_wait(machine);
        return console_refill(console, &machine->devices.host);
    }
    return console->input[console->input_next++];
}

int32_t api_peek_char(Machine *machine)
{
    int32_t byte = api_get_char(machine);
    machine->devices.console.input_next -= byte != -1;
    return byte;
}

/* Time and keys */

bool api_call_exit(Machine *machine)
{
    if (api_check(machine, 1, 32)) {
        machine->exit_status = api_argument(machine, 1);
        machine->devices.cut_short = true;
    }
    return false;
}

bool api_call_sleep(Machine *machine)
{
    if (!api_check(machine, 1, 16) || !api_check(machine, 2, 32))
        return false;
    int32_t options = api_argument(machine, 1);
    int32_t milliseconds = api_argument(machine, 2);
    if (milliseconds < -1)
        return API_ERROR(machine, "cannot sleep for %d ms", (int)milliseconds);
    if (milliseconds == -1 || !flush_output(machine)) /* sleeping for ever is the usual way to end */
        return false;

    const OseHost *host = &machine->devices.host;
    if (!(options & SLEEP_WITHOUT_PRESENTING))
        devices_present(&machine->devices);
    machine_note_wait(machine);
    interrupts_recheck(machine);
    return host->sleep == NULL ||
           api_obey_host(machine, host->sleep(host->context, milliseconds, options & SLEEP_UNTIL_KEY));
}

int32_t api_take_key(const Machine *machine, int32_t options)
{
    const OseHost *host = &machine->devices.host;
    int32_t key = host->next_key == NULL ? -1 : host->next_key(host->context, !(options & INKEY_PEEK));
    if (key == -1)
        return key;
    if (!(options & INKEY_KEEP_SHIFT_AND_LOCKS))
        key &= KEY_WITHOUT_SHIFT_AND_LOCKS;
    if (!(options & INKEY_KEEP_SIDES))
        key |= key >> 8 & KEY_LEFT_MODIFIERS;
    return key;
}

bool api_call_inkey(Machine *machine)
{
    if (!api_check(machine, 1, 16))
        return false;
    int32_t options = api_argument(machine, 1);
    if (!(options & INKEY_STANDARD_INPUT)) {
        int32_t key = api_take_key(machine, options);
        api_set_register(machine, 0, key);
        api_set_register(machine, 1, (key == OSE_KEY_RIGHT) - (key == OSE_KEY_LEFT));
        api_set_register(machine, 2, (key == OSE_KEY_DOWN) - (key == OSE_KEY_UP));
        return true;
    }
    if ((options & ~INKEY_PEEK) != INKEY_STANDARD_INPUT)
        return API_ERROR(machine, "inkey's options are %d, but standard input (2) goes only with peeking (1)",
                         (int)options);
    api_set_register(machine, 0, options & INKEY_PEEK ? api_peek_char(machine) : api_get_char(machine));
    return true;
}

bool api_call_rand(Machine *machine)
{
    if (!api_check(machine, 1, 32))
        return false;
    int32_t max = api_argument(machine, 1);
    if (max < 0)
        return API_ERROR(machine, "rand's maximum is %d, which is negative", (int)max);
    uint32_t bits = random_next(&machine->devices.random) & INT32_MAX;
    api_set_register(machine, 0, (int32_t)(bits % ((uint32_t)max + 1)));
    return true;
}

/* Files. Output is flushed first, since a file may be a pipe that waits, or the output itself. */

static const char no_such_file[] = "there is no such argument";

bool api_call_file_read(Machine *machine)
{
    if (!api_check(machine, 1, 16) || !flush_output(machine))
        return false;
    const OseHost *host = &machine->devices.host;
    int32_t number = api_argument(machine, 1);
    OseBytes contents = {0};
    const char *problem = number < 1 || host->read_file == NULL
                              ? no_such_file
                              : host->read_file(host->context, number, MAX_FILE_SIZE, &contents);
    if (problem == NULL && contents.size > MAX_FILE_SIZE)
        problem = "it is larger than 8 MiB";
    if (problem != NULL)
        return API_ERROR(machine, "cannot read file argument %d: %s", (int)number, problem);

    machine_charge(machine, contents.size);
    Handle handle = machine_new_read_only(machine, contents);
    if (handle == 0)
        return false;
    machine->registers->p[API_FIRST_REGISTER + 1] = (Pointer){handle, 0};
    api_set_register(machine, 0, (int32_t)contents.size);
    return true;
}

bool api_call_file_write(Machine *machine)
{
    const void *cells = NULL;
    int32_t number = api_argument(machine, 1);
    int32_t size = api_argument(machine, 2);
    if (!api_check(machine, 1, 16) || !api_check(machine, 2, 32) ||
        !api_array_argument(machine, 1, T_UINT8, size, &cells) || !flush_output(machine))
        return false;
    const OseHost *host = &machine->devices.host;
    const char *problem = number < 1 || host->write_file == NULL
                              ? no_such_file
                              : host->write_file(host->context, number, (OseBytes){cells, size});
    return problem == NULL || API_ERROR(machine, "cannot write file argument %d: %s", (int)number, problem);
}
