// heapsort: Heap sort of random int32 in an array that starts at 1.
// Size: elements.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void sift(int *a, int root, int last)
{
    int value = a[root];
    for (int child; (child = root * 2) <= last; root = child) {
        if (child < last && a[child + 1] > a[child])
            child++;
        if (value >= a[child])
            break;
        a[root] = a[child];
    }
    a[root] = value;
}

int main(void)
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    int *a = malloc((n + 1) * sizeof *a);
    if (!a)
        return 1;
    uint32_t seed = n;
    for (int i = 1; i <= n; i++) {
        seed = (seed * 69069 + 1) & 0x7fffffff;
        a[i] = seed >> 4;
    }
    for (int i = n >> 1; i >= 1; i--)
        sift(a, i, n);
    for (int i = n; i > 1; i--) {
        int top = a[1];
        a[1] = a[i];
        a[i] = top;
        sift(a, 1, i - 1);
    }
    int sum = 0;
    for (int i = 1; i <= n; i++)
        sum = (sum * 31 + a[i]) & 0xffffff;
    printf("%d\n", sum);
    free(a);
    return 0;
}
