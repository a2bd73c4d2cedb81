// lexer: A scanner whose state is a pointer to the function that takes the next character.
// Size: passes over 16 KiB of text.
#include <stdint.h>
#include <stdio.h>

#define LEN 16384

// Characters 0 and 1 are blanks, 2 to 11 digits, 12 to 30 letters, and 31 is the quote.
enum { DIGIT = 2, LETTER = 12, QUOTE = 31 };

static void blank(int c);
static void (*state)(int) = blank;
static int token, sum;

static void finish_token(void)
{
    sum = (sum * 31 + token) & 0xffffff;
    state = blank;
}

static void number(int c)
{
    if (c >= DIGIT && c < LETTER)
        token = (token * 10 + c) & 0xffff;
    else
        finish_token();
}

static void word(int c)
{
    if (c >= DIGIT)
        token = (token * 33 + c) & 0xffff;
    else
        finish_token();
}

static void string(int c)
{
    if (c != QUOTE)
        token++;
    else
        finish_token();
}

static void blank(int c)
{
    token = c;
    if (c == QUOTE)
        state = string;
    else if (c >= LETTER)
        state = word;
    else if (c >= DIGIT)
        state = number;
}

int main(void)
{
    int n;
    if (scanf("%d", &n) != 1)
        return 1;
    static uint8_t text[LEN];
    uint32_t seed = n;
    for (int i = 0; i < LEN; i++) {
        seed = (seed * 69069 + 1) & 0x7fffffff;
        text[i] = seed >> 26;
    }
    for (int pass = 0; pass < n; pass++)
        for (int i = 0; i < LEN; i++)
            state(text[i]);
    printf("%d\n", sum);
    return 0;
}
