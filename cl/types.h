/* The element type that PRECISION names, and arithmetic on it.
 *
 *   element  as stored: 16-bit types are their bits, so that no device needs cl_khr_fp16
 *   number   as computed: float for the 16-bit types; complex numbers are (real, imaginary) vectors
 *   real     one part of a number */
#ifndef TB_CL_TYPES_H
#define TB_CL_TYPES_H

#define INLINE static inline __attribute__((always_inline))
#define PRAGMA(text) _Pragma(#text)
/* Given a plain `unroll`, clang unrolls a loop in part before inlining has made its length a constant. */
#if defined __clang__ && !PTX_ARCH
#define UNROLL PRAGMA(clang loop unroll(full))
#else
#define UNROLL PRAGMA(unroll)
#endif
#define UNROLL_BY(count) PRAGMA(unroll count)
#define NO_UNROLL PRAGMA(unroll 1)

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define LOWEST_BIT(a) ((a) & -(a))

#define IS_FP16 (PRECISION == 16)
#define IS_BF16 (PRECISION == 168)
#define IS_16_BIT (IS_FP16 || IS_BF16)
#define IS_DOUBLE (PRECISION == 64 || PRECISION == 6464)
#define IS_COMPLEX (PRECISION == 3232 || PRECISION == 6464)

#define NUMBER_BYTES ((IS_DOUBLE ? 8 : 4) * (IS_COMPLEX ? 2 : 1))
#define ELEMENT_BYTES (IS_16_BIT ? 2 : NUMBER_BYTES)

#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real2;
#else
typedef float real;
typedef float2 real2;
#endif

#if IS_COMPLEX
typedef real2 number;
#else
typedef real number;
#endif

#if IS_16_BIT
typedef ushort element;
#else
typedef number element;
#endif

INLINE number widen(element x)
{
#if IS_FP16 && PTX_ARCH
    float wide;
    __asm__("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x));
    return wide;
#elif IS_FP16
    return vload_half(0, (const half *)&x);
#elif IS_BF16
    return as_float((uint)x << 16);
#else
    return x;
#endif
}

/* Rounds to nearest, ties to even. */
INLINE element narrow(number x)
{
#if IS_16_BIT
    ushort bits;
#if IS_FP16 && PTX_ARCH
    __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
#elif IS_FP16
    vstore_half_rte(x, 0, (half *)&bits);
#elif PTX_ARCH >= 80
    __asm__("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
#else
    uint word = as_uint(x);
    bits = isnan(x) ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
#endif
    return bits;
#else
    return x;
#endif
}

/* The two words of a tb_scalar. */
INLINE number decode_scalar(ulong first, ulong second)
{
#if IS_DOUBLE
    real2 parts = (real2)(as_double(first), as_double(second));
#else
    real2 parts = as_float2(first);
#endif
#if IS_COMPLEX
    return parts;
#else
    return parts.x;
#endif
}

/* a b + c. A GPU without a fused instruction would emulate fma() very slowly, and contracts what it can. */
INLINE real real_fma(real a, real b, real c)
{
#if PTX_ARCH || IS_DOUBLE || defined FP_FAST_FMAF
    return fma(a, b, c);
#else
    return a * b + c;
#endif
}

#if IS_COMPLEX
INLINE number multiply_add(number a, number b, number c)
{
    return (number)(real_fma(-a.y, b.y, real_fma(a.x, b.x, c.x)),
                    real_fma(a.y, b.x, real_fma(a.x, b.y, c.y)));
}

INLINE number multiply(number a, number b)
{
    return (number)(real_fma(-a.y, b.y, a.x * b.x), real_fma(a.y, b.x, a.x * b.y));
}

INLINE number conjugate(number x)
{
    return (number)(x.x, -x.y);
}

INLINE bool is_zero(number x)
{
    return x.x == 0 && x.y == 0;
}
#else
INLINE number multiply_add(number a, number b, number c)
{
    return real_fma(a, b, c);
}

INLINE number multiply(number a, number b)
{
    return a * b;
}

INLINE number conjugate(number x)
{
    return x;
}

INLINE bool is_zero(number x)
{
    return x == 0;
}
#endif

#endif
