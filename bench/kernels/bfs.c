// bfs: Breadth-first searches of a random graph in adjacency arrays.
// Size: searches.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define NODES 16384
#define MOST_EDGES (NODES * 8)

int main(void)
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    int *first = malloc((NODES + 1) * sizeof *first), *target = malloc(MOST_EDGES * sizeof *target);
    int *distance = malloc(NODES * sizeof *distance), *queue = malloc(NODES * sizeof *queue);
    if (!first || !target || !distance || !queue)
        return 1;
    uint32_t seed = n;
    int edges = 0;
    for (int node = 0; node < NODES; node++) {
        first[node] = edges;
        seed = (seed * 69069 + 1) & 0x7fffffff;
        for (int end = edges + (seed >> 28) + 1; edges < end; edges++) {
            seed = (seed * 69069 + 1) & 0x7fffffff;
            target[edges] = seed >> 17;
        }
    }
    first[NODES] = edges;
    int sum = 0;
    for (int round = 0; round < n; round++) {
        for (int node = 0; node < NODES; node++)
            distance[node] = -1;
        queue[0] = round & (NODES - 1);
        distance[queue[0]] = 0;
        for (int head = 0, tail = 1; head < tail; head++) {
            int node = queue[head], depth = distance[node];
            sum = (sum * 31 + depth) & 0xffffff;
            for (int edge = first[node], end = first[node + 1]; edge < end; edge++) {
                int next = target[edge];
                if (distance[next] < 0) {
                    distance[next] = depth + 1;
                    queue[tail++] = next;
                }
            }
        }
    }
    printf("%d\n", sum);
    free(queue);
    free(distance);
    free(target);
    free(first);
    return 0;
}
