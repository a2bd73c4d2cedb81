/* samples.c - add up samples by function, line, loop and call stack.
 *
 * The hash tables have a fixed size, so that a run of any length takes the same memory. A full table takes
 * no new key; a stack that does not fit is counted as its callers'. */
#include "cli/samples.h"

#include <stdlib.h>

enum { INDEX_BITS = 18, INDEX_SIZE = 1 << INDEX_BITS, MAX_TALLIES = INDEX_SIZE / 2, TABLES = 4 };

bool samples_init(Samples *samples)
{
    *samples = (Samples){0};
    Tally *items = calloc((size_t)TABLES * MAX_TALLIES, sizeof *items);
    uint32_t *indices = calloc((size_t)TABLES * INDEX_SIZE, sizeof *indices);
    samples->functions = (Tallies){items, 0, indices};
    if (items == NULL || indices == NULL)
        return false;
    Tallies *others[] = {&samples->lines, &samples->loops, &samples->stacks};
    for (size_t i = 1; i < TABLES; i++)
        *others[i - 1] = (Tallies){items + i * MAX_TALLIES, 0, indices + i * INDEX_SIZE};
    return true;
}

void samples_free(Samples *samples)
{
    free(samples->functions.items);
    free(samples->functions.index);
}

static bool is_same_function(OseSpot a, OseSpot b)
{
    return a.module == b.module && a.function == b.function;
}

/* NULL if the key is new and the table is full. */
static Tally *tally_for(Tallies *tallies, Tally key)
{
    uint64_t hash = (uintptr_t)key.loop;
    const uint32_t parts[] = {key.spot.module, key.spot.function, key.spot.line, key.caller};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        hash = (hash + parts[i]) * 0x9E3779B97F4A7C15U;
    uint32_t slot = (uint32_t)(hash >> (64 - INDEX_BITS));
    for (; tallies->index[slot] != 0; slot = (slot + 1) % INDEX_SIZE) {
        Tally *found = &tallies->items[tallies->index[slot] - 1];
        if (is_same_function(found->spot, key.spot) && found->spot.line == key.spot.line &&
            found->loop == key.loop && found->caller == key.caller)
            return found;
    }
    if (tallies->count == MAX_TALLIES)
        return NULL;
    tallies->items[tallies->count] = key;
    tallies->index[slot] = ++tallies->count;
    return &tallies->items[tallies->count - 1];
}

static Tally function_key(OseSpot spot)
{
    return (Tally){.spot = {spot.module, spot.function, 0}};
}

static void add_own(Tally *tally, const OseSample *sample, int64_t time)
{
    if (tally == NULL)
        return;
    tally->own += time;
    tally->in_runtime += sample->is_in_runtime ? time : 0;
}

/* A function that calls itself is one frame. Returns false if the table is full. */
static bool extend_stack(Tallies *stacks, Tally **stack, OseSpot spot)
{
    if (*stack != NULL && is_same_function((*stack)->spot, spot))
        return true;
    Tally key = function_key(spot);
    key.caller = *stack == NULL ? 0 : (uint32_t)(*stack - stacks->items) + 1;
    Tally *longer = tally_for(stacks, key);
    *stack = longer != NULL ? longer : *stack;
    return longer != NULL;
}

/* A gap amid the calls of a function by itself is taken for more of them. */
static Tally *stack_of(Tallies *stacks, const OseSample *sample)
{
    Tally *stack = NULL;
    for (uint32_t i = sample->count; i-- > 0;) {
        const OseSpot *spot = &sample->spots[i];
        bool is_gap =
            i + 1 == sample->gap && !(stack != NULL && i > 0 && is_same_function(stack->spot, *spot) &&
                                      is_same_function(spot[-1], *spot));
        if ((is_gap && !extend_stack(stacks, &stack, (OseSpot){.function = OMITTED_CALLS})) ||
            !extend_stack(stacks, &stack, *spot))
            break;
    }
    return stack;
}

void samples_add(Samples *samples, const OseSample *sample, int64_t time)
{
    samples->count++;
    samples->time += time;
    if (sample->count == 0) {
        samples->unplaced += time;
        return;
    }
    Tally running = function_key(sample->spots[0]);
    add_own(tally_for(&samples->functions, running), sample, time);
    add_own(tally_for(&samples->lines, (Tally){.spot = sample->spots[0]}), sample, time);
    add_own(stack_of(&samples->stacks, sample), sample, time);
    if (sample->loop != NULL) {
        Tally key = {.spot = {running.spot.module, sample->loop->function, sample->loop->line},
                     .loop = sample->loop};
        add_own(tally_for(&samples->loops, key), sample, time);
    }
    for (uint32_t i = 0; i < sample->count; i++) {
        Tally *function = tally_for(&samples->functions, function_key(sample->spots[i]));
        if (function != NULL && function->last_sample != samples->count) {
            function->last_sample = samples->count;
            function->total += time;
        }
    }
}
