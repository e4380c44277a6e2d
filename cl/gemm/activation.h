/* activate(x), the last step of the epilogue, for each clblas_activation. */
#ifndef TB_CL_GEMM_ACTIVATION_H
#define TB_CL_GEMM_ACTIVATION_H

#include "gemm/operand_types.h"

#define ACTIVATION_RELU 1
#define ACTIVATION_GELU 2
#define ACTIVATION_GELU_TANH 3
#define ACTIVATION_SILU 4

#if ACTIVATION == ACTIVATION_GELU && TYPE_IS_WIDENED(C_TYPE) && PTX_ARCH
/* GELU for 16-bit results, in a third of erfc's instructions:   x Phi(x) = max(x, 0) - |x| Phi(-|x|). The
 * polynomial is a minimax fit of log2 Phi(-t) on [0, 6]. It gives Phi to within 3e-7, far below a 16-bit
 * result's rounding. It keeps falling up to t = 14, where the power of two underflows to 0, so -inf gives
 * 0. */
INLINE float activate(float x)
{
    float t = fmin(fabs(x), 14.0f), p = 2.24594959e-5f, tail;
    p = fma(p, t, -6.78811038e-4f);
    p = fma(p, t, 7.79865265e-3f);
    p = fma(p, t, -5.30075295e-2f);
    p = fma(p, t, -0.459043258f);
    p = fma(p, t, -1.15112438f);
    p = fma(p, t, -0.999999646f);
    __asm__("ex2.approx.ftz.f32 %0, %1;" : "=f"(tail) : "f"(p));
    return fma(-t, tail, x < 0 ? 0 : x);
}
#elif ACTIVATION == ACTIVATION_GELU
/* GELU. fmax() keeps -inf from multiplying erfc's 0. A NaN still comes through erfc. */
INLINE real_t activate(real_t x)
{
#if IS_DOUBLE
    return 0.5 * fmax(x, -DBL_MAX) * erfc(-M_SQRT1_2 * x);
#else
    return 0.5f * fmax(x, -FLT_MAX) * erfc(-M_SQRT1_2_F * x);
#endif
}
#elif ACTIVATION == ACTIVATION_GELU_TANH || ACTIVATION == ACTIVATION_SILU
/* Both are x / (1 + exp(-z)). In SiLU z is x. In GELU z is twice the argument of tanh, since 1 + tanh(t) is
 * 2 / (1 + exp(-2 t)), which does not cancel where t is negative. */
INLINE real_t sigmoid_argument(real_t x)
{
#if ACTIVATION == ACTIVATION_SILU
    return x;
#elif IS_DOUBLE
    return x * fma(x * x, 0.044715 * 1.5957691216057308, 1.5957691216057308);
#else
    return x * fma(x * x, 0.0713548163f, 1.59576912f);
#endif
}

/* fmax() makes -inf give 0. A NaN still comes through the exponential. */
INLINE real_t activate(real_t x)
{
#if IS_DOUBLE
    return fmax(x, -DBL_MAX) / (1 + exp(-sigmoid_argument(x)));
#elif TYPE_IS_WIDENED(C_TYPE) && PTX_ARCH
    /* These two instructions err by about 2^-22, far below a 16-bit result's rounding. */
    float power, sigmoid;
    __asm__("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(-M_LOG2E_F * sigmoid_argument(x)));
    __asm__("rcp.approx.ftz.f32 %0, %1;" : "=f"(sigmoid) : "f"(1 + power));
    return fmax(x, -FLT_MAX) * sigmoid;
#else
    return fmax(x, -FLT_MAX) / (1 + exp(-sigmoid_argument(x)));
#endif
}
#elif ACTIVATION == ACTIVATION_RELU
/* ReLU. Unlike fmax(), the comparison keeps a NaN. */
INLINE value_t activate(value_t x)
{
    return x < 0 ? 0 : x;
}
#elif !ACTIVATION
INLINE value_t activate(value_t x)
{
    return x;
}
#else
#error "ACTIVATION is not a clblas_activation"
#endif

#endif
