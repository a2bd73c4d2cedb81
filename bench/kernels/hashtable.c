// hashtable: Counts keys in an open-addressing table whose empty slots are never written.
// Size: tables filled.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SLOTS 65536
#define UPDATES 100000

int main(void)
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    uint32_t seed = n;
    int sum = 0;
    for (int round = 0; round < n; round++) {
        uint8_t *used = malloc(SLOTS);
        int *keys = malloc(SLOTS * sizeof *keys), *counts = malloc(SLOTS * sizeof *counts);
        if (!used || !keys || !counts)
            return 1;
        for (int i = 0; i < SLOTS; i++)
            used[i] = 0;
        for (int i = 0; i < UPDATES; i++) {
            seed = (seed * 69069 + 1) & 0x7fffffff;
            int key = seed >> 16;
            key = key * key >> 10;
            int slot = (key * 2027 >> 5) & (SLOTS - 1);
            for (;;) {
                if (!used[slot]) {
                    used[slot] = 1;
                    keys[slot] = key;
                    counts[slot] = 0;
                    break;
                }
                if (keys[slot] == key)
                    break;
                slot = (slot + 1) & (SLOTS - 1);
            }
            sum = (sum * 31 + ++counts[slot] + slot) & 0xffffff;
        }
        free(counts);
        free(keys);
        free(used);
    }
    printf("%d\n", sum);
    return 0;
}
