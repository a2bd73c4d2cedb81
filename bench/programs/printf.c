// Prints as many formatted lines as the input says.
#include <stdio.h>

int main(void)
{
    int lines;
    if (scanf("%d", &lines) != 1)
        return 1;
    for (int line = 0; line < lines; line++)
        printf("line %d of %d: %08x %10.3f\n", line, lines, line * 31, line / 7.0);
    return 0;
}
