/* count.c - linked in by OSE_COUNT_INSTRUCTIONS: counts how often each decoded instruction runs.
 *
 * At exit it writes a line "address count name" for each, to the file that $OSE_COUNTS names. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLOTS = 1 << 20 };

static struct {
    uintptr_t address;
    uint64_t count;
    const char *name;
} tallies[SLOTS];

static size_t used;

static void write_counts(void)
{
    const char *path = getenv("OSE_COUNTS");
    if (path == NULL)
        return;
    FILE *file = fopen(path, "w");
    if (file == NULL) {
        perror(path);
        return;
    }
    for (size_t slot = 0; slot < SLOTS; slot++)
        if (tallies[slot].count > 0)
            fprintf(file, "%" PRIuPTR " %" PRIu64 " %s\n", tallies[slot].address, tallies[slot].count,
                    tallies[slot].name);
    if (fclose(file) != 0)
        perror(path);
}

void count_instruction(const void *address, const char *name)
{
    size_t slot = (uintptr_t)address / sizeof(uint64_t) % SLOTS;
    while (tallies[slot].count > 0 && tallies[slot].address != (uintptr_t)address)
        slot = (slot + 1) % SLOTS;
    if (tallies[slot].count == 0) {
        if (used == SLOTS / 2) /* a fuller table would be slow, so later instructions go uncounted */
            return;
        if (used++ == 0)
            atexit(write_counts);
    }
    tallies[slot].address = (uintptr_t)address;
    tallies[slot].name = name;
    tallies[slot].count++;
}
