/* Native vectors of reals, and prefetching. A complex number takes two adjacent lanes. */
#ifndef TB_CL_COMMON_CPU_VECTORS_H
#define TB_CL_COMMON_CPU_VECTORS_H

#include "common/arithmetic.h"

#define LINE_BYTES 64

#if VECTOR_BYTES == 16 && IS_DOUBLE
#define LANES 2
#elif VECTOR_BYTES == (IS_DOUBLE ? 32 : 16)
#define LANES 4
#elif VECTOR_BYTES == (IS_DOUBLE ? 64 : 32)
#define LANES 8
#else
#define LANES 16
#endif
#define VECTOR_ELEMENTS (LANES / PARTS)

/* Integer sums are unsigned, so that they may wrap round. */
#if IS_INTEGER
#define LANE_TYPE uint
#elif IS_DOUBLE
#define LANE_TYPE double
#else
#define LANE_TYPE float
#endif
typedef LANE_TYPE lane_t;
typedef PASTE(LANE_TYPE, LANES) vector_t;
typedef PASTE(LANE_TYPE, 4) real4_t;

/* A type with reduced alignment gives one unaligned access. Drivers may split vload and vstore in two. */
typedef vector_t __attribute__((aligned(sizeof(real_t)))) unaligned_vector;
typedef real4_t __attribute__((aligned(sizeof(real_t)))) unaligned_real4;

typedef PASTE(char, LANES) __attribute__((aligned(1))) unaligned_char;
typedef PASTE(uchar, LANES) __attribute__((aligned(1))) unaligned_uchar;
typedef PASTE(ushort, LANES) __attribute__((aligned(1))) unaligned_ushort;

/* LANES integers of the type `stored`, each converted to `wide`. */
#define LOAD_CONVERTED(wide, stored, from)                                                                   \
    PASTE(convert_##wide, LANES)(*(global const unaligned_##stored *)(from))

/* a b + c. mad() does not fuse, and some compilers halve the vector width of a * b + c. So this uses
 * fma(), except on CPUs that lack the instruction, where it is a slow call. */
INLINE vector_t vector_fma(vector_t a, vector_t b, vector_t c)
{
#if IS_INTEGER || (defined __SSE2__ && !defined __FMA__)
    return a * b + c;
#else
    return fma(a, b, c);
#endif
}

/* Intel's runtime defines no macro for the processor, but has the builtin. Releases before 2026 are
 * untested. */
#if defined cl_intel_vec_len_hint && __clang_major__ >= 22
#define INTEL_HAS_BUILTIN 1
#endif

/* OpenCL's prefetch() does nothing on PoCL, and on Intel's runtime is a call that spills every register. */
INLINE void prefetch_line(global const void *address)
{
#if defined __clang__ && (defined __x86_64__ || defined __aarch64__ || INTEL_HAS_BUILTIN)
    __builtin_prefetch((const void *)(size_t)address, 0, 3);
#endif
}

INLINE void prefetch_bytes(global const void *first, const int count)
{
    FOR_UNROLLED (int i = 0; i < count; i += LINE_BYTES)
        prefetch_line((global const uchar *)first + i);
}

#endif
