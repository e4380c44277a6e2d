/* Promotion. Tensor cores truncate their sums, so the error grows in proportion to k. A family that defines
 * PROMOTE_K starts their sums afresh at each multiple of that length along k, and adds the old ones to a
 * second set of registers, with ordinary rounding. Split operands are scaled back at the same time. */
#ifndef TB_CL_GEMM_PROMOTION_H
#define TB_CL_GEMM_PROMOTION_H

#include "gemm/split_fp32.h"
#include "gemm/tiling.h"

#if SPLITS_FP32
#define PROMOTE_K SPLIT_BLOCK_K
#elif IS_FP8 && !FAST_SUMS
#define PROMOTE_K 128
#elif !defined PROMOTE_K
#define PROMOTE_K 0
#endif

#if PROMOTE_K % TILE_K
#error "TILE_K must divide PROMOTE_K"
#endif

/* How many steps there are from the one that starts at `k` until the next multiple of PROMOTE_K. */
INLINE uint steps_to_promotion(index_t k)
{
    return (PROMOTE_K - (uint)k % MAX(PROMOTE_K, 1)) / TILE_K;
}

/* total + sum. The scales are those of the sum's row and column, where the operands are split. */
INLINE float promote(float total, float sum, float row_scale, float column_scale)
{
    const float scale = row_scale * column_scale;
    return SPLITS_FP32 ? fma(sum * scale, scale, total) : total + sum;
}

#endif
