/* The checks of the mma kernel's parameters, and the sizes that follow from them. */
#ifndef TB_CL_GEMM_MMA_PARAMETERS_H
#define TB_CL_GEMM_MMA_PARAMETERS_H

#include "gemm/operand_types.h"

#if SPLIT_FP32 && MMA_K == 16
#define SPLITS_FP32 1
#else
#define SPLITS_FP32 0
#endif

#define MMA_MIXED (A_TYPE != B_TYPE && !IS_8_BIT)
#define K_MAJOR_ONLY (SPLITS_FP32 || IS_8_BIT)
#define FRAGMENT_K                                                                                           \
    (MMA_MIXED || IS_8_BIT ? 32 : SPLITS_FP32 && TYPE_IS_COMPLEX(PRECISION) ? MMA_K / 2 : MMA_K)

#if TYPE_IS_WIDENED(PRECISION) && TYPE_BITS(PRECISION) != 16
#error "mma.sync has no instruction for this PRECISION"
#elif IS_FP8 && PTX_ARCH < 89
#error "fp8 needs compute capability 8.9 or later"
#elif IS_8_BIT && !REPACK && MIN(ALIGN_A, ALIGN_B) < 4
#error "REPACK must be 1 for 8-bit operands that are not aligned to 4 bytes"
#elif MMA_MIXED && REPACK
#error "REPACK must be 0 where A and B have different types"
#elif !DIVIDES(16, WARP_M) || !DIVIDES(8, WARP_N)
#error "WARP_M must be a multiple of 16, and WARP_N of 8"
#elif !DIVIDES(WARP_M, TILE_M) || !DIVIDES(WARP_N, TILE_N)
#error "WARP_M must divide TILE_M, and WARP_N must divide TILE_N"
#elif A_BYTES <= 2 || MMA_MIXED || SPLITS_FP32 ? MMA_K != 16 : TF32 ? MMA_K != 8 : MMA_K != 4 && MMA_K != 8
#error "MMA_K must be 16 for types of up to 16 bits and split fp32, 8 for TF32, and otherwise 4 or 8"
#elif !IS_POWER_OF_TWO(TILE_K) || TILE_K < (SPLITS_FP32 && !AHEAD ? 1 : 2) * FRAGMENT_K
#error "TILE_K must be a power of two, and at least twice MMA_K unless fp32 is split"
#elif A_BYTES > 2 && !MMA_MIXED && !TF32 && !SPLITS_FP32 && WARP_M == 16 && WARP_N == 8
#error "on the fp64 tensor cores, WARP_M x WARP_N must be larger than 16 x 8"
#elif STAGES < 2
#error "STAGES must be at least 2"
#elif !IS_FLAG(AHEAD) || !IS_FLAG(REPACK)
#error "AHEAD and REPACK must be 0 or 1"
#elif PTX_ARCH < 80
#error "this family needs compute capability 8.0 or later"
#endif

#define WARPS_M (TILE_M / WARP_M)
#define WARPS (WARPS_M * (TILE_N / WARP_N))

/* Decoding takes long. So where a tile has few and small warps, WARPS_K sets of them share each step's
 * fragments. */
#define SHARES_STEPS (MMA_MIXED && WARP_M * WARP_N <= 512 && DIVIDES(WARPS, 8))
#define WARPS_K (SHARES_STEPS ? MIN(8 / WARPS, TILE_K / FRAGMENT_K / 2) : 1)
#define THREADS (32 * WARPS * WARPS_K)

#endif
