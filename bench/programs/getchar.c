// Prints the sum of the bytes of its input, in 24 bits.
#include <stdio.h>

int main(void)
{
    int sum = 0;
    for (int c; (c = getchar()) != EOF;)
        sum = (sum + c) & 0xffffff;
    printf("%d\n", sum);
    return 0;
}
