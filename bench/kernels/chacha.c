// chacha: ChaCha's rounds on sixteen live words; each block starts from the one before.
// Size: blocks of 20 rounds.
#include <stdint.h>
#include <stdio.h>

#define STEP(a, b, d, k) (a += b, d ^= a, d = d << k | d >> (32 - k))
#define QUARTER(a, b, c, d) (STEP(a, b, d, 16), STEP(c, d, b, 12), STEP(a, b, d, 8), STEP(c, d, b, 7))

int main(void)
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    uint32_t x0 = 0, x1 = 1, x2 = 2, x3 = 3, x4 = 4, x5 = 5, x6 = 6, x7 = 7;
    uint32_t x8 = 8, x9 = 9, x10 = 10, x11 = 11, x12 = 12, x13 = 13, x14 = 14, x15 = 15;
    int sum = 0;
    for (int block = 0; block < n; block++) {
        x12 += block;
        for (int i = 0; i < 10; i++) {
            QUARTER(x0, x4, x8, x12);
            QUARTER(x1, x5, x9, x13);
            QUARTER(x2, x6, x10, x14);
            QUARTER(x3, x7, x11, x15);
            QUARTER(x0, x5, x10, x15);
            QUARTER(x1, x6, x11, x12);
            QUARTER(x2, x7, x8, x13);
            QUARTER(x3, x4, x9, x14);
        }
        sum = (sum * 31 + (x0 & 0xffffff)) & 0xffffff;
    }
    printf("%d\n", sum);
    return 0;
}
