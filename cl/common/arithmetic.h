/* The accumulator type, in which a kernel computes, and real or complex arithmetic on it.
 *
 *   acc_t    float or double, or a (real, imaginary) vector of them; or int, for sums of int8
 *   real_t   one floating-point part of an acc_t
 *
 * It is PRECISION's accumulator, unless the kernel defines ACC_TYPE first. */
#ifndef TB_CL_COMMON_ARITHMETIC_H
#define TB_CL_COMMON_ARITHMETIC_H

#include "common/types.h"

#ifndef ACC_TYPE
#define ACC_TYPE TYPE_ACCUMULATOR(PRECISION)
#endif

#if !TYPE_IS_KNOWN(ACC_TYPE)
#error "ACC_TYPE is not a type in cl/common/types.h"
#endif

#define ACC_BYTES TYPE_BYTES(ACC_TYPE)
#define IS_DOUBLE TYPE_IS_DOUBLE(ACC_TYPE)
#define IS_COMPLEX TYPE_IS_COMPLEX(ACC_TYPE)
#define IS_INTEGER (ACC_TYPE == CODE_INT32)
#define PARTS (IS_COMPLEX ? 2 : 1)

#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real_t;
typedef double2 real2_t;
#else
typedef float real_t;
typedef float2 real2_t;
#endif

typedef TYPE_STORAGE(ACC_TYPE) acc_t;

/* Decodes a tb_scalar from its two members. */
INLINE acc_t decode_scalar(ulong first, ulong second)
{
#if IS_DOUBLE
    real2_t parts = (real2_t)(as_double(first), as_double(second));
#else
    real2_t parts = as_float2(first);
#endif
#if IS_COMPLEX
    return parts;
#else
    return parts.x;
#endif
}

/* The real part of a tb_scalar, from its first member. */
INLINE real_t decode_real(ulong first)
{
#if IS_DOUBLE
    return as_double(first);
#else
    return as_float2(first).x;
#endif
}

/* a b + c. A GPU that has no fused instruction would emulate fma() very slowly, so there the compiler
 * chooses. */
INLINE real_t real_fma(real_t a, real_t b, real_t c)
{
#if PTX_ARCH || IS_DOUBLE || defined FP_FAST_FMAF
    return fma(a, b, c);
#else
    return a * b + c;
#endif
}

#if IS_COMPLEX
INLINE acc_t multiply_add(acc_t a, acc_t b, acc_t c)
{
    return (acc_t)(real_fma(-a.y, b.y, real_fma(a.x, b.x, c.x)), real_fma(a.y, b.x, real_fma(a.x, b.y, c.y)));
}

INLINE acc_t multiply(acc_t a, acc_t b)
{
    return (acc_t)(real_fma(-a.y, b.y, a.x * b.x), real_fma(a.y, b.x, a.x * b.y));
}

INLINE acc_t conjugate(acc_t x)
{
    return (acc_t)(x.x, -x.y);
}

INLINE bool is_zero(acc_t x)
{
    return x.x == 0 && x.y == 0;
}

INLINE real_t real_part(acc_t x)
{
    return x.x;
}

INLINE acc_t from_real(real_t x)
{
    return (acc_t)(x, 0);
}
#else
INLINE acc_t multiply_add(acc_t a, acc_t b, acc_t c)
{
#if IS_INTEGER
    return as_int(as_uint(a) * as_uint(b) + as_uint(c)); /* unsigned, so that it may wrap round */
#else
    return real_fma(a, b, c);
#endif
}

INLINE acc_t multiply(acc_t a, acc_t b)
{
    return a * b;
}

INLINE acc_t conjugate(acc_t x)
{
    return x;
}

INLINE bool is_zero(acc_t x)
{
    return x == 0;
}

INLINE real_t real_part(acc_t x)
{
    return x;
}

INLINE acc_t from_real(real_t x)
{
    return x;
}
#endif

#endif
