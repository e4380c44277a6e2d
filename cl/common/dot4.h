/* dot4(a, b, c) is c plus the dot product of the four signed bytes of a and of b. It wraps round on overflow.
 * HAS_DOT4 tells whether the device has an instruction for it. Only programs with integer sums get these, so
 * that no other depends on a driver's extensions. */
#ifndef TB_CL_COMMON_DOT4_H
#define TB_CL_COMMON_DOT4_H

#include "common/arithmetic.h"

#if IS_INTEGER

/* The same for byte e alone. Most GPUs multiply 24 bits faster than 32. */
INLINE int add_byte_product(int a, int b, const int e, int c)
{
    return as_int(as_uint(c) + as_uint(mul24((int)(char)(a >> 8 * e), (int)(char)(b >> 8 * e))));
}

#define HAS_DOT4 1

#if PTX_ARCH >= 61
INLINE int dot4(int a, int b, int c)
{
    __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
    return c;
}
#elif defined __gfx906__ || defined __gfx908__ || defined __gfx90a__ || defined __gfx942__ ||                \
    defined __gfx950__ || defined __gfx1030__ || defined __gfx1031__ || defined __gfx1032__ ||               \
    defined __gfx1034__ || defined __gfx1035__
#define dot4(a, b, c) __builtin_amdgcn_sdot4(a, b, c, false)
#elif defined __GFX11__ || defined __GFX12__
#define dot4(a, b, c) __builtin_amdgcn_sudot4(true, a, true, b, c, false)
#elif defined __opencl_c_integer_dot_product_input_4x8bit_packed
#define dot4(a, b, c) as_int(as_uint(c) + as_uint(dot_4x8packed_ss_int(as_uint(a), as_uint(b))))
#elif defined cl_arm_integer_dot_product_accumulate_int8
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_accumulate_int8 : enable
#define dot4(a, b, c) arm_dot_acc(as_char4(a), as_char4(b), c)
#else
#undef HAS_DOT4
#define HAS_DOT4 0

INLINE int dot4(int a, int b, int c)
{
    FOR_UNROLLED (int e = 0; e < 4; e++)
        c = add_byte_product(a, b, e, c);
    return c;
}
#endif

#endif

#endif
