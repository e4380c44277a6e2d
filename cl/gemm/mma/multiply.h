/* A warp's part of the tile in mma.cl: its fragments, its sums, and their products. */
#ifndef TB_CL_GEMM_MMA_MULTIPLY_H
#define TB_CL_GEMM_MMA_MULTIPLY_H

#include "gemm/mma/pipeline.h"

#define FRAGMENTS (TILE_K / MMA_K)
#define A_BLOCKS (WARP_M / 8)
#define B_BLOCKS (WARP_N / 8)

typedef mma_acc warp_sums[A_BLOCKS / 2][B_BLOCKS][PLANES][4];

typedef struct {
    fragment a[A_BLOCKS][K_PARTS], b[B_BLOCKS][K_PARTS];
} fragments;

INLINE uint warp_row(void)
{
    return (uint)get_local_id(0) / 32 % WARPS_M * WARP_M;
}

INLINE uint warp_column(void)
{
    return (uint)get_local_id(0) / 32 / WARPS_M * WARP_N;
}

INLINE void load_a_and_b(local const uchar *stage, const int which, fragments *f)
{
    load_fragments(A_LAYOUT, true, stage, warp_row(), A_BLOCKS, which * MMA_K, f->a);
    load_fragments(B_LAYOUT, false, stage + A_STAGE_BYTES, warp_column(), B_BLOCKS, which * MMA_K, f->b);
}

/* The serpentine order lets each instruction reuse an operand register of the one before. */
INLINE void multiply_fragments(fragments *f, warp_sums sums)
{
    FOR_UNROLLED (int i = 0; i < A_BLOCKS / 2; i++) {
        FOR_UNROLLED (int n = 0; n < B_BLOCKS; n++) {
            int j = i % 2 ? B_BLOCKS - 1 - n : n;
            multiply_block(A_LAYOUT, B_LAYOUT, f->a + 2 * i, f->b[j], sums[i][j]);
        }
    }
}

#endif
