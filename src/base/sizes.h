/* Size arithmetic. Sums and products saturate at UINT64_MAX, so a chain of them needs one check, at its
 * end. */
#ifndef TB_SIZES_H
#define TB_SIZES_H

#include <stdint.h>

static inline uint64_t tb_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t tb_mul(uint64_t a, uint64_t b)
{
#ifdef __GNUC__
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
#else
    return (a | b) >> 32 && b && a > UINT64_MAX / b ? UINT64_MAX : a * b;
#endif
}

static inline uint64_t tb_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t tb_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t tb_ceil_div(uint64_t a, uint64_t b)
{
    return a / b + (a % b != 0);
}

static inline uint64_t tb_round_up(uint64_t a, uint64_t multiple)
{
    return tb_mul(tb_ceil_div(a, multiple), multiple);
}

static inline uint64_t tb_gcd(uint64_t a, uint64_t b)
{
    return b ? tb_gcd(b, a % b) : a;
}

/* The smallest power of two that is at least `a`, between the powers of two `least` and `most`. */
static inline int tb_power_covering(uint64_t a, int least, int most)
{
    int power = least;
    while (power < most && (uint64_t)power < a)
        power *= 2;
    return power;
}

/* An operand's alignment class is the largest power of two, up to this, that divides its address and its
 * strides in bytes. It bounds the width of a kernel's vector accesses. */
enum { TB_FULL_ALIGNMENT = 16 };

/* The alignment class of some addresses and strides, given as their bitwise OR. */
static inline uint64_t tb_alignment(uint64_t bytes)
{
    bytes |= TB_FULL_ALIGNMENT;
    return bytes & -bytes;
}

/* Operands that reach this many elements need 64-bit indices. The margin is for a tile's overhang. */
#define TB_NARROW_LIMIT ((UINT64_C(1) << 31) - (UINT64_C(1) << 20))

#endif
