// The loop of wide_add.ask or of wide_multiply.ask, as the argument says, in calls of GMP's mpn functions.
#include <stdio.h>
#include <string.h>

#include <gmp.h>

enum { LIMBS = 256 / GMP_LIMB_BITS };

static void set_power_over(mp_limb_t *limbs, unsigned exponent, mp_limb_t divisor)
{
    limbs[exponent / GMP_LIMB_BITS] = (mp_limb_t)1 << exponent % GMP_LIMB_BITS;
    mpn_divrem_1(limbs, 0, limbs, LIMBS, divisor);
}

int main(int argc, char **argv)
{
    int n;
    if (argc != 2 || scanf("%d", &n) != 1)
        return 1;
    int adds = strcmp(argv[1], "add") == 0;
    mp_limb_t a[LIMBS] = {0}, b[LIMBS] = {0}, product[2 * LIMBS] = {0};
    set_power_over(a, adds ? 254 : 127, 3);
    set_power_over(b, adds ? 220 : 127, 7);
    for (long i = 0; adds && i < 4L * n; i++)
        mpn_add_n(a, a, b, LIMBS);
    for (long i = 0; !adds && i < 4L * n; i++)
        mpn_mul_n(product, a, b, LIMBS);
    gmp_printf("%Nd\n", adds ? a : product, (mp_size_t)LIMBS);
    return 0;
}
