/* Loads 16 bytes from an address that is aligned only to 2, as three aligned words of 8 bytes.
 *
 * A word is read only if it holds a wanted element. Its other bytes may lie outside the buffer, which is safe
 * on NVIDIA's GPUs, where no allocation starts or ends within a word. Portable kernels must not do this. */
#ifndef TB_CL_COMMON_SHIFTED_LOAD_H
#define TB_CL_COMMON_SHIFTED_LOAD_H

#include "common/macros.h"

#define SHIFTED_LENGTH 8

/* Loading and unshifting are apart, so that a caller can have many loads in flight. */
typedef struct {
    uint2 words[3];
    uint shift; /* in bytes */
} shifted_vector;

/* The first `count` 16-bit elements are valid, and the others arbitrary. Without any, all are 0. */
INLINE shifted_vector load_shifted(global const void *from, int count)
{
    shifted_vector v = {.shift = (uint)(ulong)from % 8};
    global const uint2 *words = (global const uint2 *)((global const uchar *)from - v.shift);
    const int end = count > 0 ? (int)v.shift + 2 * min(count, SHIFTED_LENGTH) : 0;
    FOR_UNROLLED (int w = 0; w < 3; w++)
        if (8 * w < end)
            v.words[w] = words[w];
    return v;
}

/* The low word of the pair (high, low), shifted right by `bits` modulo 32. */
INLINE uint funnel_shift(uint low, uint high, uint bits)
{
    uint result;
    __asm__("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(bits));
    return result;
}

INLINE uint4 unshift(shifted_vector v)
{
    const uint all[6] = {v.words[0].x, v.words[0].y, v.words[1].x, v.words[1].y, v.words[2].x, v.words[2].y};
    uint near[5], pairs[4];
    FOR_UNROLLED (int i = 0; i < 5; i++) {
        const uint first = all[i], second = all[i + 1];
        near[i] = v.shift & 4 ? second : first;
    }
    FOR_UNROLLED (int i = 0; i < 4; i++)
        pairs[i] = funnel_shift(near[i], near[i + 1], 8 * v.shift);
    return (uint4)(pairs[0], pairs[1], pairs[2], pairs[3]);
}

/* Zeroes all but the first `count` 16-bit elements. */
INLINE uint4 keep_first(uint4 vector, int count)
{
    const int4 left = count - (int4)(0, 2, 4, 6);
    return vector & (as_uint4(left > 1) | (as_uint4(left > 0) & 0xffff));
}

#endif
