// digits64: The digits kernel with every number 64 bits wide.
// Size: numbers.
#include <stdint.h>
#include <stdio.h>

int main(void)
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    int64_t seed = n, sum = 0;
    for (int i = 0; i < n; i++) {
        seed = (seed * 69069 + 1) & 0x7fffffff;
        int64_t reversed = 0, total = 0;
        for (int64_t rest = seed % 1000000000; rest != 0; rest /= 10)
            reversed = reversed * 10 + rest % 10;
        for (int64_t rest = reversed; rest != 0; rest /= 7)
            total += rest % 7;
        int64_t second = seed % 86400;
        int64_t clock = second / 3600 * 10000 + second / 60 % 60 * 100 + second % 60;
        sum = (sum * 31 + reversed % 9973 + total + clock) % 16777213;
    }
    printf("%d\n", (int)sum);
    return 0;
}
