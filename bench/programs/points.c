// Stores every pixel of a picture, for as many frames as the input says, and prints the last as a PPM.
#include <stdint.h>
#include <stdio.h>

enum { WIDTH = 640, HEIGHT = 480 };

// Volatile, or only the last frame would need drawing.
static volatile uint32_t pixels[HEIGHT][WIDTH];
static uint8_t bytes[HEIGHT][WIDTH][3];

int main(void)
{
    int frames;
    if (scanf("%d", &frames) != 1)
        return 1;
    for (int frame = 0; frame < frames; frame++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                pixels[y][x] = (x ^ y) * 257 + frame;

    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int channel = 0; channel < 3; channel++)
                bytes[y][x][channel] = pixels[y][x] >> (16 - 8 * channel);
    printf("P6\n%d %d\n255\n", WIDTH, HEIGHT);
    fwrite(bytes, 1, sizeof bytes, stdout);
    return 0;
}
