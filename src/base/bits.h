/* Counting bits. */
#ifndef TB_BITS_H
#define TB_BITS_H

#include <stdint.h>

/* The number of bits that are set. */
static inline int tb_bit_count(uint64_t bits)
{
    int count = 0;
    for (; bits; bits &= bits - 1)
        count++;
    return count;
}

/* The number of bits up to and including the highest that is set. */
static inline int tb_bit_width(uint64_t bits)
{
    int width = 0;
#ifdef __GNUC__ /* Planning a launch calls this for each divisor. */
    width = bits ? 64 - __builtin_clzll(bits) : 0;
#else
    for (; bits; bits >>= 1)
        width++;
#endif
    return width;
}

#endif
