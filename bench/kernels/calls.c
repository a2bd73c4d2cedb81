// calls: A random walk measured by many small functions, none of them recursive.
// Size: steps.
#include <stdint.h>
#include <stdio.h>

static uint32_t seed;

static int random_below(int limit)
{
    seed = (seed * 69069 + 1) & 0x7fffffff;
    return (seed >> 16) * limit >> 15;
}

static int min(int a, int b)
{
    return b < a ? b : a;
}

static int max(int a, int b)
{
    return b > a ? b : a;
}

static int absolute(int a)
{
    return a < 0 ? -a : a;
}

static int clamp(int a, int low, int high)
{
    return min(max(a, low), high);
}

static int wander(int place)
{
    return clamp(place + random_below(41) - 20, -100, 100);
}

static int distance(int x, int y)
{
    x = absolute(x);
    y = absolute(y);
    return max(y, x) + (min(x, y) >> 1);
}

int main(void)
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    seed = n;
    int x = 0, y = 0, sum = 0;
    for (int i = 0; i < n; i++) {
        x = wander(x);
        y = wander(y);
        sum = (sum * 31 + distance(x, y)) & 0xffffff;
    }
    printf("%d\n", sum);
    return 0;
}
