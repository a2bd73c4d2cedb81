/* api_table.h - the guest API's function numbers, and the registers that each call uses. */
#ifndef OSE_BYTECODE_API_TABLE_H
#define OSE_BYTECODE_API_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { API_FIRST_REGISTER = 0x30, API_FIRST_ARGUMENT, API_MOST_POINTERS = 5 };

/* The drawing mode that sets a pixel to the colour's low 24 bits, and the bit for a shape's outline. */
enum { API_MODE_SET_RGB = 3, API_MODE_OUTLINE = 0x20 };
enum { INKEY_PEEK = 1, INKEY_STANDARD_INPUT = 2, INKEY_KEEP_SHIFT_AND_LOCKS = 4, INKEY_KEEP_SIDES = 8 };
enum { API_WIDTH = 16 }; /* at which a call's number and its options are read */

/* R30 holds the number. `integers` arguments follow from R31 and `pointers` from P31. A call sets `results`
 * registers from R30, or at least the first of them, to `width` bits, and P31 if it gives a pointer. One that
 * `stores` writes to the array at P31.
 *
 *    NAME, name, number, integers, pointers, results, gives a pointer, width, stores */
// clang-format off
#define UPSTREAM_API_FUNCTIONS(X)                           \
    X(PUT_STRING,   put_string,   0x001, 2, 2, 0, 0, 32, 0) \
    X(DRAW_POINT,   draw_point,   0x002, 4, 0, 0, 0, 32, 0) \
    X(DRAW_LINE,    draw_line,    0x003, 6, 0, 0, 0, 32, 0) \
    X(RECT,         rect,         0x004, 6, 0, 0, 0, 32, 0) \
    X(OVAL,         oval,         0x005, 6, 0, 0, 0, 32, 0) \
    X(DRAW_STRING,  draw_string,  0x006, 8, 2, 0, 0, 32, 0) \
    X(EXIT,         exit,         0x008, 1, 0, 0, 0, 32, 0) \
    X(SLEEP,        sleep,        0x009, 2, 0, 0, 0, 32, 0) \
    X(INKEY,        inkey,        0x00D, 1, 0, 3, 0, 32, 0) \
    X(OPEN_WIN,     open_win,     0x010, 4, 0, 0, 0, 32, 0) \
    X(RAND,         rand,         0x013, 1, 0, 1, 0, 32, 0) \
    X(FILE_READ,    file_read,    0x7C0, 1, 0, 1, 1, 32, 0) \
    X(FILE_WRITE,   file_write,   0x7C1, 2, 1, 0, 0, 32, 0)

#define ADDED_API_FUNCTIONS(X)                              \
    X(PRINT_FORMAT, print_format, 0x040, 1, 5, 0, 0, 32, 0) \
    X(DRAW_FORMAT,  draw_format,  0x041, 7, 5, 0, 0, 32, 0) \
    X(WRITE_BYTES,  write_bytes,  0x042, 1, 1, 0, 0, 32, 0) \
    X(READ_BYTES,   read_bytes,   0x043, 1, 1, 1, 0, 32, 1) \
    X(CLOCK,        clock,        0x044, 0, 0, 1, 0, 64, 0) \
    X(DRAW_PIXELS,  draw_pixels,  0x045, 6, 1, 0, 0, 32, 0) \
    X(FAIL,         fail,         0x050, 1, 1, 0, 0, 32, 0) \
    X(SET_HANDLER,  set_handler,  0x060, 2, 1, 0, 0, 32, 0) \
    X(SET_TIMER,    set_timer,    0x061, 1, 0, 0, 0, 32, 0) \
    X(SET_MASK,     set_mask,     0x062, 1, 0, 1, 0, 32, 0) \
    JUNK_API_FUNCTIONS(X)

/* The first revision's calls keep their numbers, which need a width of 32. */
#define JUNK_API_FUNCTIONS(X)                                          \
    X(JUNK_PRINT_VALUE,  junk_print_value,  0xFF00, 1, 0, 0, 0, 32, 0) \
    X(JUNK_FILE_READ,    junk_file_read,    0xFF01, 1, 0, 1, 1, 32, 0) \
    X(JUNK_FILE_WRITE,   junk_file_write,   0xFF02, 2, 1, 0, 0, 32, 0) \
    X(JUNK_ALLOC_BUFFER, junk_alloc_buffer, 0xFF03, 0, 0, 0, 1, 32, 0) \
    X(JUNK_PRINT_INDEX,  junk_print_index,  0xFF04, 0, 1, 0, 0, 32, 0) \
    X(JUNK_WRITE_STDOUT, junk_write_stdout, 0xFF05, 1, 1, 0, 0, 32, 0) \
    X(JUNK_EXIT,         junk_exit,         0xFF06, 1, 0, 0, 0, 32, 0) \
    X(JUNK_PUT_STRING,   junk_put_string,   0xFF07, 1, 1, 0, 0, 32, 0) \
    X(JUNK_PUT_NUMBERS,  junk_put_numbers,  0xFF09, 2, 2, 0, 0, 32, 0) \
    X(JUNK_OPEN_WIN,     junk_open_win,     0xFF40, 2, 0, 0, 0, 32, 0) \
    X(JUNK_FLUSH_WIN,    junk_flush_win,    0xFF41, 0, 0, 0, 0, 32, 0) \
    X(JUNK_SLEEP,        junk_sleep,        0xFF42, 2, 0, 0, 0, 32, 0) \
    X(JUNK_INKEY,        junk_inkey,        0xFF43, 1, 0, 1, 0, 32, 0) \
    X(JUNK_DRAW_POINT,   junk_draw_point,   0xFF44, 4, 0, 0, 0, 32, 0) \
    X(JUNK_DRAW_LINE,    junk_draw_line,    0xFF45, 6, 0, 0, 0, 32, 0) \
    X(JUNK_RECT,         junk_rect,         0xFF46, 6, 0, 0, 0, 32, 0) \
    X(JUNK_OVAL,         junk_oval,         0xFF47, 6, 0, 0, 0, 32, 0) \
    X(JUNK_DRAW_STRING,  junk_draw_string,  0xFF48, 7, 1, 0, 0, 32, 0) \
    X(JUNK_RAND,         junk_rand,         0xFF49, 1, 0, 1, 0, 32, 0) \
    X(JUNK_RAND_SEED,    junk_rand_seed,    0xFF4A, 1, 0, 0, 0, 32, 0) \
    X(JUNK_GET_SEED,     junk_get_seed,     0xFF4B, 0, 0, 1, 0, 32, 0) \
    X(JUNK_DRAW_NUMBERS, junk_draw_numbers, 0xFF4C, 8, 2, 0, 0, 32, 0)
// clang-format on

#define API_FUNCTIONS(X) UPSTREAM_API_FUNCTIONS(X) ADDED_API_FUNCTIONS(X)

#define AS_NUMBER(NAME, name, number, ...) API_##NAME = (number),
typedef enum { API_FUNCTIONS(AS_NUMBER) API_UNKNOWN = -1 } ApiNumber;
#undef AS_NUMBER

typedef enum { INTERRUPT_TIMER, INTERRUPT_KEY, INTERRUPT_SIGNAL, INTERRUPT_SOURCES } InterruptSource;

enum { API_JUNK_JITC = 0xFF08, API_JUNK_BITBLT = 0xFF4D };

static inline bool api_is_junk(int64_t number)
{
    return number >= API_JUNK_PRINT_VALUE && number <= API_JUNK_BITBLT;
}

/* The name of a first-revision call that we refuse; NULL for any other number. */
static inline const char *api_unsupported_name(int64_t number)
{
    return number == API_JUNK_JITC ? "junkApi_jitc2" : number == API_JUNK_BITBLT ? "junkApi_bitblt" : NULL;
}

/* Whether this call may give a result of 64 bits, and whether it may store into an array. */
#define AS_WIDE(NAME, name, code, integers, pointers, results, gives_pointer, width, stores)                 \
    || ((width) > 32 && number == (code))
#define AS_STORING(NAME, name, code, integers, pointers, results, gives_pointer, width, stores)              \
    || ((stores) && number == (code))

static inline bool api_may_give_64_bits(int64_t number)
{
    return number == API_UNKNOWN API_FUNCTIONS(AS_WIDE);
}

static inline bool api_may_store(int64_t number)
{
    return number == API_UNKNOWN API_FUNCTIONS(AS_STORING);
}

#undef AS_WIDE
#undef AS_STORING

#endif
