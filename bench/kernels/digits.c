// digits: Decimal and base-7 digits and times of day, by division by constants.
// Size: numbers.
#include <stdint.h>
#include <stdio.h>

int main(void)
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    int seed = n, sum = 0;
    for (int i = 0; i < n; i++) {
        seed = (seed * 69069u + 1) & 0x7fffffff;
        int reversed = 0, total = 0;
        for (int rest = seed % 1000000000; rest != 0; rest /= 10)
            reversed = reversed * 10 + rest % 10;
        for (int rest = reversed; rest != 0; rest /= 7)
            total += rest % 7;
        int second = seed % 86400;
        int clock = second / 3600 * 10000 + second / 60 % 60 * 100 + second % 60;
        sum = (sum * 31 + reversed % 9973 + total + clock) % 16777213;
    }
    printf("%d\n", sum);
    return 0;
}
