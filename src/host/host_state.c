/* host_state.c - the command's own part of a snapshot, which is a series of 64-bit little-endian words. */
#include "host/host_state.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The waiting keys follow these, and then a time and a key for each that is still to come. */
enum { WORD_HEADLESS, WORD_NOW, WORD_STOP_AT, WORD_WAITING, FIXED_WORDS, WORD_SIZE = 8 };

static void put_word(FileContents *state, uint64_t word)
{
    for (int byte = 0; byte < WORD_SIZE; byte++)
        state->data[state->size++] = (uint8_t)(word >> 8 * byte);
}

static uint64_t word_at(OseBytes state, size_t index)
{
    uint64_t word = 0;
    for (int byte = 0; byte < WORD_SIZE; byte++)
        word |= (uint64_t)state.data[index * WORD_SIZE + byte] << 8 * byte;
    return word;
}

int host_state_save(Host *host, FileContents *state)
{
    static const Headless real_time = {.schedule.stop_at = NEVER};
    const Headless *headless = host->headless != NULL ? host->headless : &real_time;
    const Schedule *schedule = &headless->schedule;
    int32_t waiting[KEY_QUEUE_CAPACITY];
    size_t count = 0;
    while (count < KEY_QUEUE_CAPACITY && (waiting[count] = host_next_key(host, true)) != -1)
        count++;

    *state = (FileContents){malloc((FIXED_WORDS + count + 2 * schedule->key_count) * WORD_SIZE), 0};
    if (state->data == NULL)
        return ENOMEM;
    put_word(state, host->headless != NULL);
    put_word(state, headless->now);
    put_word(state, schedule->stop_at);
    put_word(state, count);
    for (size_t i = 0; i < count; i++)
        put_word(state, (uint64_t)waiting[i]);
    for (size_t i = headless->next_key; i < schedule->key_count; i++) {
        put_word(state, schedule->keys[i].time);
        put_word(state, (uint64_t)schedule->keys[i].key);
    }
    return 0;
}

static bool is_valid(OseBytes state)
{
    size_t words = state.size / WORD_SIZE;
    if (state.size % WORD_SIZE != 0 || words < FIXED_WORDS || word_at(state, WORD_HEADLESS) > 1 ||
        word_at(state, WORD_NOW) > MAX_TIME || word_at(state, WORD_WAITING) > words - FIXED_WORDS)
        return false;
    size_t scheduled = FIXED_WORDS + (size_t)word_at(state, WORD_WAITING);
    uint64_t last_time = 0;
    for (size_t i = FIXED_WORDS; i < words; i++) {
        bool is_time = i >= scheduled && (i - scheduled) % 2 == 0;
        uint64_t word = word_at(state, i);
        if (is_time ? word < last_time || word > MAX_TIME : word > INT32_MAX)
            return false;
        last_time = is_time ? word : last_time;
    }
    return (words - scheduled) % 2 == 0;
}

const char *host_state_restore(Host *host, Headless *headless, OseBytes state)
{
    if (state.size == 0)
        return NULL;
    if (!is_valid(state))
        return "the saved clock and keys are not the osecpu command's";
    size_t next = FIXED_WORDS;
    for (uint64_t left = word_at(state, WORD_WAITING); left > 0; left--)
        key_queue_add(&headless->queue, (int32_t)word_at(state, next++));
    host->early_keys = &headless->queue;
    if (word_at(state, WORD_HEADLESS) == 0)
        return NULL;

    Schedule *schedule = &headless->schedule;
    host->headless = headless;
    headless->now = word_at(state, WORD_NOW);
    if (schedule->stop_at == NEVER)
        schedule->stop_at = word_at(state, WORD_STOP_AT);
    /* Any sleep moves the clock, and has delivered all that was due. */
    while (headless->now > 0 && headless->next_key < schedule->key_count &&
           schedule->keys[headless->next_key].time <= headless->now)
        headless->next_key++;
    size_t count = (state.size / WORD_SIZE - next) / 2;
    if (schedule->keys != NULL || count == 0)
        return NULL;
    schedule->keys = host->restored_keys = malloc(count * sizeof(TimedKey));
    if (schedule->keys == NULL)
        return strerror(ENOMEM);
    for (; schedule->key_count < count; next += 2)
        schedule->keys[schedule->key_count++] =
            (TimedKey){word_at(state, next), (int32_t)word_at(state, next + 1)};
    return NULL;
}
