/* written.c - which elements of an array have been written: the run and the bitmap (see heap.h).
 *
 * A run absorbs each element once, however far it has to look. That stops being so when un-writing empties
 * the run, so from then on one store absorbs only a bounded stretch. */
#include "runtime/heap.h"

enum { SCAN_REACH = 1024 }; /* in elements */

#define ALL_SET UINT32_MAX
#define ALL_CLEAR ((uint32_t)0)

static void make_bitmap(Array *array)
{
    if (array->written == NULL)
        array->written = memset(array_bitmap_room(array), 0, bitmap_size(array->length));
}

/* The first position from `from` whose bit differs from those of `skipped`; at most `limit`. */
static uint32_t skip_up(const uint32_t *bitmap, uint32_t from, uint32_t limit, uint32_t skipped)
{
    for (; from < limit; from = (from | 31) + 1) {
        uint32_t others = (bitmap[from / 32] ^ skipped) >> from % 32;
        if (others != 0) {
            from += lowest_bit(others);
            break;
        }
    }
    return from < limit ? from : limit;
}

/* Where the stretch of set bits that ends just below `from` starts; at least `limit`. */
static uint32_t skip_set_down(const uint32_t *bitmap, uint32_t from, uint32_t limit)
{
    for (; from > limit; from = (from - 1) & ~31U) {
        uint32_t clear = ~bitmap[(from - 1) / 32] << (31 - (from - 1) % 32);
        if (clear != 0) {
            from -= 31 - highest_bit(clear);
            break;
        }
    }
    return from > limit ? from : limit;
}

static uint32_t within_reach(const Array *array, uint32_t from, uint32_t reach)
{
    return array->length - from > reach ? from + reach : array->length;
}

/* Makes the run [first, end) and whatever written neighbours that has. */
static void set_run(Array *array, uint32_t first, uint32_t end)
{
    if (array->written != NULL) {
        uint32_t reach = array->was_unwritten ? SCAN_REACH : array->length;
        first = skip_set_down(array->written, first, first > reach ? first - reach : 0);
        end = skip_up(array->written, end, within_reach(array, end, reach), ALL_SET);
        uint32_t next_set = skip_up(array->written, end, within_reach(array, end, SCAN_REACH), ALL_CLEAR);
        array->append_limit = next_set == array->length ? next_set : next_set - 1;
        if (end - first == array->length)
            array->written = NULL;
    }
    array->first = first;
    array->ready = end - first;
}

static void set_bits(Array *array, uint32_t from, uint32_t to)
{
    make_bitmap(array);
    for (; from < to; from = (from | 31) + 1) {
        uint32_t bits = to - from >= 32 ? ALL_SET : (1U << (to - from)) - 1;
        array->written[from / 32] |= bits << from % 32;
    }
}

void array_mark_range(Array *array, uint32_t from, uint32_t to)
{
    uint32_t first = (uint32_t)array->first;
    uint32_t end = first + (uint32_t)array->ready;
    if (first == end) {
        set_run(array, from, to);
    } else if (from > end || to < first) {
        set_bits(array, from, to);
        if (from > first && from <= array->append_limit)
            array->append_limit = from - 1;
    } else if (from < first || to > end) {
        set_run(array, from < first ? from : first, to > end ? to : end);
    }
}

void array_mark_written(Array *array, uint32_t index)
{
    if (!array_append(array, index) && !array_mark_apart(array, index))
        array_mark_range(array, index, index + 1);
}

static void move_run_to_bitmap(Array *array)
{
    set_bits(array, (uint32_t)array->first, (uint32_t)(array->first + array->ready));
    array->first = 0;
    array->ready = 0;
    array->append_limit = 0;
    array->was_unwritten = true;
}

void array_mark_unwritten(Array *array, uint32_t index)
{
    if (array_run_has(array, index))
        move_run_to_bitmap(array);
    if (array->written != NULL)
        array->written[index / 32] &= ~(1U << index % 32);
}
