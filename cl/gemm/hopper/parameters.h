/* The checks of the hopper kernel's parameters, and the sizes that follow from them. */
#ifndef TB_CL_GEMM_HOPPER_PARAMETERS_H
#define TB_CL_GEMM_HOPPER_PARAMETERS_H

#include "common/types.h"

#if TYPE_BITS(PRECISION) != 16 && !TF32 && !SPLIT_FP32
#error "PRECISION must be a 16-bit type, or fp32 with TF32 or SPLIT_FP32"
#elif !DIVIDES(32, TILE_M) || TILE_M < 64 || TILE_M > 256
#error "TILE_M must be a multiple of 32 from 64 to 256"
#elif TILE_M % 64 && !TRANS_A && !TF32 && !SPLIT_FP32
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

#define TILE_N (64 * WARPGROUPS)
#define TILE_K BOX_LENGTH
#define THREADS (128 * WARPGROUPS)
#define EXPANDS_A TYPE_IS_COMPLEX(PRECISION)
#define WGMMA_N (TILE_M * (1 + EXPANDS_A))
#if SPLIT_FP32
#define SPLITS_FP32 1
#define WGMMA_TYPE "f16"
#else
#define WGMMA_TYPE TYPE_PTX_NAME(A_TYPE)
#endif
#define REPACK 1
#define K_MAJOR_ONLY (TF32 || SPLITS_FP32)
#define REALIGNS 1
#define SYNC_THREADS() NAMED_BARRIER_SYNC(1, THREADS)

#include "common/ptx_hopper.h"

#endif
