/* written_test.c - the written run and bitmap agree with a plain flag for each element, whoever stores. */
#include <stdlib.h>
#include <string.h>

#include "runtime/heap.h"
#include "support/dice.h"
#include "support/testing.h"

enum { MAX_LENGTH = 5000 };

typedef struct {
    Array array;
    bool model[MAX_LENGTH];
    uint64_t block[MAX_LENGTH / 4];
} Trial;

static Trial *new_trial(uint32_t length)
{
    Trial *trial = calloc(1, sizeof *trial);
    assert_non_null(trial);
    memset(trial->block, 0xA5, sizeof trial->block); /* as a reused block may be */
    trial->array = (Array){.cells = trial->block, .length = length, .append_limit = length, .type = T_UINT8};
    return trial;
}

/* The stores that heap.h lets an engine make itself. */
static void store_as_compiled_code(Array *array, uint32_t index)
{
    uint64_t end = array->first + array->ready;
    if (array_run_has(array, index) || array_append(array, index))
        return;
    if (array->written == NULL && index + 1 == array->first) {
        array->first--;
        array->ready++;
    } else if (array->written != NULL && index != end && index + 1 != array->first) {
        array->written[index / 32] |= 1U << index % 32;
        if (index > array->first && index - 1 < array->append_limit)
            array->append_limit = index - 1;
    } else {
        array_mark_written(array, index);
    }
}

static void fill_as_compiled_code(Trial *trial, uint32_t from, uint32_t count)
{
    Array *array = &trial->array;
    if (array->ready == 0 && array->written == NULL)
        array->first = from;
    for (; count > 0 && array->first + array->ready < array->append_limit; count--)
        trial->model[array->first + array->ready++] = true;
}

static void check_against_model(const Trial *trial)
{
    const Array *array = &trial->array;
    uint64_t end = array->first + array->ready;
    assert_true(end <= array->length && array->append_limit <= array->length);
    assert_true(array->written != NULL || array->append_limit == array->length);
    for (int64_t index = -1; index <= array->length; index++) {
        bool expected = index >= 0 && index < array->length && trial->model[index];
        if ((array_run_has(array, index) || array_bitmap_has(array, index)) != expected)
            fail_msg("element %d of %u is wrong", (int)index, (unsigned)array->length);
        if (expected && (uint64_t)index >= end && index < array->append_limit)
            fail_msg("append_limit %u passes element %d", (unsigned)array->append_limit, (int)index);
    }
}

/* Stores to a stretch, upwards or downwards, so that runs meet. */
static void store_stretch(Trial *trial, Dice *dice, uint32_t from)
{
    uint32_t direction = roll(dice, 2) == 0 ? 1 : UINT32_MAX;
    uint32_t count = roll(dice, 2) == 0 ? 1 : roll(dice, trial->array.length);
    void (*store)(Array *, uint32_t) = roll(dice, 2) == 0 ? array_mark_written : store_as_compiled_code;
    for (uint32_t index = from; count-- > 0 && index < trial->array.length; index += direction) {
        store(&trial->array, index);
        trial->model[index] = true;
    }
}

static void any_series_agrees_with_the_model(void **state)
{
    (void)state;
    static const uint32_t lengths[] = {1, 2, 3, 9, 63, 64, 65, 128, 200, 1025, MAX_LENGTH};
    for (uint32_t seed = 0; seed < 1500; seed++) {
        Dice dice = {seed};
        Trial *trial = new_trial(lengths[seed % COUNT_OF(lengths)]);
        for (int turn = 0; turn < 30; turn++) {
            uint32_t index = roll(&dice, trial->array.length), kind = roll(&dice, 8);
            if (kind == 0) {
                fill_as_compiled_code(trial, index, roll(&dice, trial->array.length));
            } else if (kind < 3 && seed % 2 == 0) {
                array_mark_unwritten(&trial->array, index);
                trial->model[index] = false;
            } else {
                store_stretch(trial, &dice, index);
            }
            check_against_model(trial);
        }
        free(trial);
    }
}

static void a_full_array_is_one_run_whatever_the_order(void **state)
{
    (void)state;
    static const uint32_t strides[] = {1, 3, 77, 2501, MAX_LENGTH - 1};
    for (size_t i = 0; i < 2 * COUNT_OF(strides); i++) {
        Trial *trial = new_trial(MAX_LENGTH);
        for (uint32_t n = 0; n < MAX_LENGTH; n++)
            (i % 2 == 0 ? array_mark_written
                        : store_as_compiled_code)(&trial->array, (1234 + n * strides[i / 2]) % MAX_LENGTH);
        assert_int_equal(trial->array.ready, MAX_LENGTH);
        assert_null(trial->array.written);
        free(trial);
    }
}

/* Otherwise a loop that un-writes and writes one element would copy the whole array each time round. */
static void a_store_after_unwriting_absorbs_only_a_stretch(void **state)
{
    (void)state;
    Trial *trial = new_trial(MAX_LENGTH);
    trial->array.ready = MAX_LENGTH;
    array_mark_unwritten(&trial->array, 1);
    array_mark_written(&trial->array, 1);
    assert_in_range(trial->array.ready, 2, MAX_LENGTH / 2);
    free(trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_series_agrees_with_the_model),
        cmocka_unit_test(a_full_array_is_one_run_whatever_the_order),
        cmocka_unit_test(a_store_after_unwriting_absorbs_only_a_stretch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
