/* What all GEMM kernels share: their arguments, and the addresses of each product of a batch. Matrices are
 * column-major. An operand is k-major if elements that are adjacent in memory differ in k:
 *
 *   op(A)(i, l) = a[A_K_MAJOR ? l + i lda : i + l lda]      i < m
 *   op(B)(l, j) = b[B_K_MAJOR ? l + j ldb : j + l ldb]      j < n, l < k
 *       C(i, j) = c[i + j ldc]
 *
 * The problem's fields (src/ops/gemm/problem.c) and the config's parameters arrive as macros. */
#ifndef TB_CL_GEMM_COMMON_H
#define TB_CL_GEMM_COMMON_H

#include "common/index.h"
#include "gemm/arguments.h"
#include "gemm/operand_types.h"

#define A_K_MAJOR (TRANS_A != 0)
#define B_K_MAJOR (TRANS_B == 0)
#define A_CONJUGATED (TRANS_A == 2)
#define B_CONJUGATED (TRANS_B == 2)

#define BIAS_PER_ROW (BIAS == 1)
#define BIAS_PER_COLUMN (BIAS == 2)

/* These fields may be left out. */
#ifndef TRIANGLE
#define TRIANGLE 0
#define HERMITIAN 0
#define BLOCK_TRIANGLE 0
#define DEVICE_SCALARS 0
#endif

#ifndef A_SCALES
#define A_SCALES 0
#define B_SCALES 0
#endif

#define SCALES_TENSOR 1
#define SCALES_VECTOR 2

/* Each buffer argument costs a launch some time, so only the programs that read scalars or scales have
 * theirs. */
#if DEVICE_SCALARS
#define SCALAR_PARAMETERS global const a_t *alpha_buffer, global const a_t *beta_buffer,
#elif A_SCALES || B_SCALES
#define SCALAR_PARAMETERS global const float *restrict a_scales, global const float *restrict b_scales,
#else
#define SCALAR_PARAMETERS
#endif

/* The parameters of every GEMM kernel (src/runtime/plan.h). `schedule_type` is the family's schedule
 * struct. An implicit GEMM (conv/implicit.h) has its own. */
#ifndef GEMM_PARAMETERS
#define GEMM_PARAMETERS(schedule_type)                                                                       \
    global const a_t *restrict a, global const b_t *restrict b, global c_t *c,                               \
        global const c_t *restrict bias, SCALAR_PARAMETERS global const tb_gemm_listing *restrict table,     \
        global uchar *scratch, global uint *control, const tb_gemm_operands operands,                        \
        const schedule_type schedule
#endif

/* Where product `product` of the batch starts in each buffer, in elements. */
INLINE ulong a_start(const tb_gemm_operands *o, global const tb_gemm_listing *table, index_t product)
{
    return o->a.offset + (LISTED ? table[product].a_offset : product * o->a.stride);
}

INLINE ulong b_start(const tb_gemm_operands *o, global const tb_gemm_listing *table, index_t product)
{
    return o->b.offset + (LISTED ? table[product].b_offset : product * o->b.stride);
}

INLINE ulong c_start(const tb_gemm_operands *o, global const tb_gemm_listing *table, index_t product)
{
    return o->c.offset + (LISTED ? table[product].c_offset : product * o->c.stride);
}

#endif
