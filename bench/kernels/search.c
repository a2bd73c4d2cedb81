// search: Horspool's string search for pieces of a random text of eight letters.
// Size: patterns.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define LEN 131072
#define LETTERS 8

int main(void)
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    uint8_t *text = malloc(LEN);
    int *skip = malloc(LETTERS * sizeof *skip);
    if (!text || !skip)
        return 1;
    uint32_t seed = n;
    for (int i = 0; i < LEN; i++) {
        seed = (seed * 69069 + 1) & 0x7fffffff;
        text[i] = seed >> 28;
    }
    int sum = 0;
    for (int round = 0; round < n; round++) {
        seed = (seed * 69069 + 1) & 0x7fffffff;
        const uint8_t *pattern = text + (seed >> 15);
        int length = (round & 7) + 3, last = length - 1;
        for (int i = 0; i < LETTERS; i++)
            skip[i] = length;
        for (int i = 0; i < last; i++)
            skip[pattern[i]] = last - i;
        for (int at = 0; at + length <= LEN; at += skip[text[at + last]]) {
            int i = last;
            while (i >= 0 && text[at + i] == pattern[i])
                i--;
            if (i < 0)
                sum = (sum * 31 + at) & 0xffffff;
        }
    }
    printf("%d\n", sum);
    free(skip);
    free(text);
    return 0;
}
