// count.ess, kept from being deleted.
#include <stdint.h>

int main(void)
{
    for (int64_t i = 0; i < 2000000000; i++)
        __asm__ volatile("" : "+r"(i));
    return 0;
}
