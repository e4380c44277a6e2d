/* The conversions of each storage format in the table of types.h. A format F has three:
 *
 *   widen_F(x)       one stored element to its accumulator type
 *   narrow_F(x)      the reverse, rounded to nearest even
 *   load_F(...)      a SIMD vector from global memory, widened
 *
 * The 8-bit formats are only ever read, so they have no narrow_F. */
#ifndef TB_CL_COMMON_FORMATS_H
#define TB_CL_COMMON_FORMATS_H

#include "common/macros.h"

/* Stored as it is computed. */
#define widen_native(x) (x)
#define narrow_native(x) (x)
#define load_native(lanes, unaligned_type, from) (*(global const unaligned_type *)(from))

INLINE float widen_fp16(ushort x)
{
#if PTX_ARCH
    float wide;
    __asm__("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x));
    return wide;
#elif defined __F16C__
    const ushort4 four = x; /* PoCL uses x86's conversion only for vectors */
    return vload_half4(0, (const half *)&four).x;
#else
    return vload_half(0, (const half *)&x);
#endif
}

INLINE ushort narrow_fp16(float x)
{
    ushort bits;
#if PTX_ARCH
    __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
#elif defined __F16C__
    ushort4 four;
    vstore_half4_rte((float4)x, 0, (half *)&four);
    bits = four.x;
#else
    vstore_half_rte(x, 0, (half *)&bits);
#endif
    return bits;
}

#define load_fp16(lanes, unaligned_type, from) PASTE(vload_half, lanes)(0, (global const half *)(from))

INLINE float widen_bf16(ushort x)
{
    return as_float((uint)x << 16);
}

/* From the bits of a float, or of a SIMD vector of them. It would turn some NaNs into numbers. */
#define ROUND_TO_BF16(word) (((word) + 0x7fff + ((word) >> 16 & 1)) >> 16)
#define BF16_NAN 0x7fffu

INLINE ushort narrow_bf16(float x)
{
    ushort bits;
#if PTX_ARCH >= 80
    __asm__("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
#else
    uint word = as_uint(x);
    bits = isnan(x) ? BF16_NAN : ROUND_TO_BF16(word);
#endif
    return bits;
}

#define load_bf16(lanes, unaligned_type, from)                                                               \
    PASTE(as_float, lanes)(PASTE(convert_uint, lanes)(PASTE(vload, lanes)(0, from)) << 16)

#define widen_int8(x) ((int)(x))

/* e5m2 is the upper byte of an fp16. */
INLINE float widen_e5m2(uchar x)
{
    return widen_fp16((ushort)(x << 8));
}

/* e4m3's exponent and fraction, put in the place of an fp16's, give 2^-8 of its value, subnormal or not. */
INLINE float widen_e4m3(uchar x)
{
#if PTX_ARCH >= 90
    uint pair;
    __asm__("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"((ushort)x));
    return widen_fp16((ushort)pair);
#else
    return (x & 0x7f) == 0x7f ? NAN : 256 * widen_fp16((ushort)((char)x * 128 & 0xbf80));
#endif
}

#endif
