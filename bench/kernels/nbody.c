// nbody: Bodies that attract on a torus: fixed-point state in arrays, forces in f64.
// Size: time steps.
#include <stdint.h>
#include <stdio.h>

#define BODIES 64
#define SIDE 0x100000

static int px[BODIES], py[BODIES], vx[BODIES], vy[BODIES];

int main(void)
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    uint32_t seed = n;
    for (int i = 0; i < BODIES; i++) {
        seed = (seed * 69069 + 1) & 0x7fffffff;
        px[i] = seed >> 11;
        seed = (seed * 69069 + 1) & 0x7fffffff;
        py[i] = seed >> 11;
    }
    int sum = 0;
    for (int step = 0; step < n; step++) {
        for (int i = 0; i < BODIES; i++) {
            double ax = 0, ay = 0;
            for (int j = 0; j < BODIES; j++) {
                double dx = px[j] - px[i], dy = py[j] - py[i];
                double pull = 50000000 / (dx * dx + dy * dy + 1000000);
                ax += dx * pull;
                ay += dy * pull;
            }
            vx[i] += (int)ax - vx[i] / 100;
            vy[i] += (int)ay - vy[i] / 100;
        }
        for (int i = 0; i < BODIES; i++) {
            px[i] = (px[i] + vx[i]) & (SIDE - 1);
            py[i] = (py[i] + vy[i]) & (SIDE - 1);
            sum = (sum * 31 + py[i]) & 0xffffff;
        }
    }
    printf("%d\n", sum);
    return 0;
}
