/* spelling.c - edit distance in which exchanging two neighbours is one edit, and a letter's case is none. */
#include "front/spelling.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool alike(char a, char b)
{
    return (a | 0x20) == (b | 0x20);
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned rows[3][LONGEST_SUGGESTION + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        unsigned *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            row[j] = i == 0 || j == 0
                         ? (unsigned)(i + j)
                         : least(least(above[j], row[j - 1]) + 1, above[j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void speller_offer(Speller *speller, const char *candidate)
{
    size_t length = strlen(speller->word), other_length = strlen(candidate);
    if (length > LONGEST_SUGGESTION || other_length > LONGEST_SUGGESTION ||
        strcmp(speller->word, candidate) == 0)
        return;
    unsigned distance = edit_distance(speller->word, length, candidate, other_length);
    if (distance * 3 > length || (speller->advice[0] != '\0' && distance >= speller->distance))
        return;
    speller->distance = distance;
    snprintf(speller->advice, sizeof speller->advice, "; did you mean '%s'?", candidate);
}
