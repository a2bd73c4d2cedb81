// Prints as many lines of 63 characters as the input says.
#include <stdio.h>

int main(void)
{
    int lines;
    if (scanf("%d", &lines) != 1)
        return 1;
    for (int line = 0; line < lines; line++) {
        for (int c = ' '; c != '_'; c++)
            putchar(c);
        putchar('\n');
    }
    return 0;
}
