/* The checks of the hopper kernel's parameters, and the sizes that follow from them. */
#ifndef TB_CL_GEMM_HOPPER_PARAMETERS_H
#define TB_CL_GEMM_HOPPER_PARAMETERS_H

#include "gemm/operand_types.h"

#if A_BYTES > 2 && !TF32 && !SPLIT_FP32
#error "PRECISION must be a 16-bit type, or fp32 with TF32 or SPLIT_FP32"
#elif A_BYTES != B_BYTES || (A_TYPE != B_TYPE && !IS_FP8 && !HAS_BLOCKS)
#error "A_TYPE and B_TYPE must be the same, or fp8 types, or blocks and a 16-bit type"
#elif !DIVIDES(32, TILE_M) || TILE_M < 64 || TILE_M > 256
#error "TILE_M must be a multiple of 32 from 64 to 256"
#elif TILE_M % 64 && !TRANS_A && A_BYTES == 2
#error "TILE_M must be a multiple of 64 unless A is transposed"
#elif WARPGROUPS < 1 || WARPGROUPS > 3
#error "WARPGROUPS must be from 1 to 3"
#elif WARPGROUPS == 3 && TILE_M > 160
#error "with 3 WARPGROUPS, TILE_M must be at most 160"
#elif STAGES < 2 || STAGES > 32
#error "STAGES must be from 2 to 32"
#elif SHELVES < 1
#error "SHELVES must be positive"
#elif PTX_ARCH != 90
#error "this family needs compute capability 9.0"
#endif

#ifndef VIA_L1
#define VIA_L1 0
#elif VIA_L1 &&                                                                                              \
    (VIA_L1 > 2 || TYPE_BITS(A_TYPE) != 16 || TYPE_BITS(B_TYPE) != 16 || WARPGROUPS == 1 || TILE_M == 64)
#error "VIA_L1 must be from 0 to 2, and needs a 16-bit type, 2 or 3 WARPGROUPS, and a TILE_M above 64"
#endif

/* A convolution defines these otherwise (conv/hopper.cl). */
#ifndef GATHERS_INPUTS
#define GATHERS_INPUTS 0
#define C_IS_MAPPED 0
#define TMA 1
#define GATHERERS 0 /* producer warpgroups that gather with cp.async */
#endif
#define FULL_ARRIVALS (GATHERERS || VIA_L1 ? 128 + TMA : 1)

/* Block weights are always the operand of which each warpgroup takes 64 lines. If that is A, the parameter
 * TILE_M gives the tile's columns. */
#define WEIGHTS_ARE_A (A_BLOCK > 1)
#if WEIGHTS_ARE_A
#if TILE_M == 64
#define TILE_N 64
#elif TILE_M == 128
#define TILE_N 128
#elif TILE_M == 192
#define TILE_N 192
#else
#error "with block weights, TILE_M must be 64, 128 or 192"
#endif
#undef TILE_M
#define TILE_M (64 * WARPGROUPS)
#define WGMMA_N TILE_N
#else
#define TILE_N (64 * WARPGROUPS)
#define WGMMA_N (TILE_M * (1 + EXPANDS_A))
#endif

#define TILE_K (HAS_BLOCKS ? 2 * BOX_LENGTH : BOX_LENGTH)
#define THREADS (128 * WARPGROUPS)
#define EXPANDS_A TYPE_IS_COMPLEX(PRECISION)

/* Promotion needs more registers for sums. A long tile is multiplied in parts, which take turns in them. */
#if HAS_BLOCKS
#define WGMMA_PARTS (WGMMA_N == 192 ? 3 : 1)
#else
#define WGMMA_PARTS (IS_FP8 && !FAST_SUMS && WGMMA_N >= 192 ? 2 : 1)
#endif

#if SPLIT_FP32
#define SPLITS_FP32 1
#define WGMMA_TYPE "f16"
#elif IS_FP8
#define WGMMA_FP8_TYPES TYPE_PTX_NAME(B_TYPE) "." TYPE_PTX_NAME(A_TYPE)
#elif WEIGHTS_ARE_A
#define WGMMA_TYPE TYPE_PTX_NAME(B_TYPE)
#else
#define WGMMA_TYPE TYPE_PTX_NAME(A_TYPE)
#endif
#define REPACK 1
#define K_MAJOR_ONLY (TF32 || SPLITS_FP32 || IS_8_BIT)
#define REALIGNS !GATHERS_INPUTS

enum { START_BARRIER, CONSUMERS_BARRIER, FIRST_WARP_BARRIER };
#define SYNC_THREADS() NAMED_BARRIER_SYNC(CONSUMERS_BARRIER, THREADS)

#include "common/ptx_hopper.h"

#endif
