/* The processor's integer dot product. Each 32-bit lane of a vector holds LANE_DEPTH elements of int8 that
 * are adjacent along k, and gets the sum of their products:
 *
 *   ARM with the dot-product extension   four bytes              sdot
 *   x86                                  two, as 16-bit words    pmaddwd, which the compiler fuses with the
 *                                                                addition into vpdpwssd if it has VNNI
 *
 * x86's products of bytes need one unsigned operand, and before VNNI they saturate. */
#ifndef TB_CL_GEMM_CPU_INTEGER_DOT_H
#define TB_CL_GEMM_CPU_INTEGER_DOT_H

#include "common/cpu_vectors.h"

#if IS_INTEGER && defined __aarch64__ && defined __ARM_FEATURE_DOTPROD && VECTOR_BYTES == 16
#define LANE_DEPTH 4

INLINE vector_t multiply_lanes(vector_t a, vector_t b, vector_t sums)
{
    __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b));
    return sums;
}

INLINE vector_t load_int8_lanes(global const char *from)
{
    typedef vector_t __attribute__((aligned(1))) unaligned_bytes;
    return *(global const unaligned_bytes *)from;
}

#elif IS_INTEGER
#define LANE_DEPTH 2

#if VECTOR_BYTES == 64 && defined __AVX512BW__
#define PMADDWD __builtin_ia32_pmaddwd512
#elif VECTOR_BYTES == 32 && defined __AVX2__
#define PMADDWD __builtin_ia32_pmaddwd256
#elif VECTOR_BYTES == 16 && defined __SSE2__
#define PMADDWD __builtin_ia32_pmaddwd128
#endif

#ifdef PMADDWD
/* OpenCL C has no vector of 32 elements. */
typedef short word_vector __attribute__((ext_vector_type(2 * LANES)));
typedef char byte_vector __attribute__((ext_vector_type(2 * LANES), aligned(1)));

INLINE vector_t multiply_lanes(vector_t a, vector_t b, vector_t sums)
{
    return sums + __builtin_astype(
                      PMADDWD(__builtin_astype(a, word_vector), __builtin_astype(b, word_vector)), vector_t);
}

INLINE vector_t load_int8_lanes(global const char *from)
{
    return __builtin_astype(__builtin_convertvector(*(global const byte_vector *)from, word_vector),
                            vector_t);
}

#else
INLINE vector_t high_words(vector_t x)
{
    return PASTE(as_uint, LANES)(PASTE(as_int, LANES)(x) >> 16);
}

INLINE vector_t multiply_lanes(vector_t a, vector_t b, vector_t sums)
{
    return sums + high_words(a << 16) * high_words(b << 16) + high_words(a) * high_words(b);
}

/* Each element's byte is moved to the top of a word, and back with its sign. */
INLINE vector_t load_int8_lanes(global const char *from)
{
    vector_t pairs = LOAD_CONVERTED(uint, ushort, from);
    vector_t low = PASTE(as_uint, LANES)(PASTE(as_int, LANES)(pairs << 24) >> 8) >> 16;
    return low | PASTE(as_uint, LANES)(PASTE(as_int, LANES)(pairs >> 8 << 24) >> 8);
}
#endif
#endif

#endif
