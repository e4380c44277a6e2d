#include "base/random.h"

/* SplitMix64. */
uint64_t tb_random_next(tb_random *random)
{
    uint64_t z = random->state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
    return z ^ (z >> 31);
}

uint64_t tb_random_below(tb_random *random, uint64_t bound)
{
    return tb_random_next(random) % bound;
}

double tb_random_unit(tb_random *random)
{
    return (double)(tb_random_next(random) >> 11) * 0x1p-53;
}
