// editdistance: Levenshtein distance of random strings, over the whole 2-D table.
// Size: pairs of strings.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define LEN 400
#define ROW (LEN + 1)

int main(void)
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    uint8_t *a = malloc(LEN), *b = malloc(LEN);
    int *table = malloc(ROW * ROW * sizeof *table);
    if (!a || !b || !table)
        return 1;
    uint32_t seed = n;
    int sum = 0;
    for (int round = 0; round < n; round++) {
        for (int i = 0; i < LEN; i++) {
            seed = (seed * 69069 + 1) & 0x7fffffff;
            a[i] = seed >> 29;
            b[i] = (seed >> 20) & 3;
        }
        for (int j = 0; j <= LEN; j++)
            table[j] = j;
        for (int i = 1; i <= LEN; i++) {
            table[i * ROW] = i;
            int letter = a[i - 1];
            for (int j = 1; j <= LEN; j++) {
                int at = i * ROW + j;
                int best = table[at - ROW - 1] + (b[j - 1] != letter);
                if (table[at - ROW] + 1 < best)
                    best = table[at - ROW] + 1;
                if (table[at - 1] + 1 < best)
                    best = table[at - 1] + 1;
                table[at] = best;
            }
        }
        sum = (sum * 31 + table[ROW * ROW - 1]) & 0xffffff;
    }
    printf("%d\n", sum);
    free(table);
    free(b);
    free(a);
    return 0;
}
