/* A warp's part of the tile in mma.cl: its fragments, its sums, and their products. */
#ifndef TB_CL_GEMM_MMA_MULTIPLY_H
#define TB_CL_GEMM_MMA_MULTIPLY_H

#include "gemm/mma/mixed_fragments.h"
#include "gemm/promotion.h"

#define FRAGMENTS (TILE_K / FRAGMENT_K / WARPS_K)
#define A_BLOCKS (WARP_M / 8)
#define B_BLOCKS (WARP_N / 8)

typedef mma_acc warp_sums[A_BLOCKS / 2][B_BLOCKS][PLANES][4];

INLINE uint warp_row(void)
{
    return (uint)get_local_id(0) / 32 % WARPS_M * WARP_M;
}

INLINE uint warp_column(void)
{
    const uint warp = (uint)get_local_id(0) / 32;
    return (WARPS_K > 1 ? warp % WARPS : warp) / WARPS_M * WARP_N;
}

INLINE uint warp_along_k(void)
{
    return WARPS_K > 1 ? (uint)get_local_id(0) / 32 / WARPS : 0;
}

#if MMA_MIXED

typedef struct {
    mixed_fragment a[A_BLOCKS], b[B_BLOCKS];
} fragments;

INLINE void load_a_and_b(local const uchar *stage, const int which, fragments *f)
{
    const uint k = warp_along_k() * FRAGMENTS * FRAGMENT_K;
    load_mixed_fragments(A_LAYOUT, true, stage + offset_along_k(A_LAYOUT, k), warp_row(), A_BLOCKS,
                         which * FRAGMENT_K, f->a);
    load_mixed_fragments(B_LAYOUT, false, stage + A_STAGE_BYTES + offset_along_k(B_LAYOUT, k), warp_column(),
                         B_BLOCKS, which * FRAGMENT_K, f->b);
}

INLINE void multiply_fragments(fragments *f, warp_sums sums)
{
    FOR_UNROLLED (int i = 0; i < A_BLOCKS / 2; i++)
        FOR_UNROLLED (int j = 0; j < B_BLOCKS; j++)
            multiply_mixed(f->a + 2 * i, f->b + j, sums[i][j][0]);
}

#else

typedef struct {
    fragment a[A_BLOCKS][K_PARTS], b[B_BLOCKS][K_PARTS];
#if SPLITS_FP32
    fragment a_low[A_BLOCKS][K_PARTS], b_low[B_BLOCKS][K_PARTS];
#endif
} fragments;

INLINE void load_a_and_b(local const uchar *stage, const int which, fragments *f)
{
    load_fragments(A_LAYOUT, true, stage, warp_row(), A_BLOCKS, which * FRAGMENT_K, f->a);
    load_fragments(B_LAYOUT, false, stage + A_STAGE_BYTES, warp_column(), B_BLOCKS, which * FRAGMENT_K, f->b);
#if SPLITS_FP32
    const int low = which * FRAGMENT_K + FRAGMENT_K / 2;
    load_fragments(A_LAYOUT, true, stage, warp_row(), A_BLOCKS, low, f->a_low);
    load_fragments(B_LAYOUT, false, stage + A_STAGE_BYTES, warp_column(), B_BLOCKS, low, f->b_low);
#endif
}

/* Each mma truncates the sums that it adds to. So the three products of split operands start from 0, small
 * ones first, and are then added with rounding. */
INLINE void multiply_pair(fragments *f, const int i, const int j, mma_acc sums[PLANES][4])
{
#if SPLITS_FP32
    mma_acc terms[PLANES][4] = {{0}};
    multiply_block(A_LAYOUT, B_LAYOUT, f->a_low + 2 * i, f->b[j], terms);
    multiply_block(A_LAYOUT, B_LAYOUT, f->a + 2 * i, f->b_low[j], terms);
    multiply_block(A_LAYOUT, B_LAYOUT, f->a + 2 * i, f->b[j], terms);
    FOR_UNROLLED (int e = 0; e < 4 * PLANES; e++)
        sums[e / 4][e % 4] += terms[e / 4][e % 4];
#else
    multiply_block(A_LAYOUT, B_LAYOUT, f->a + 2 * i, f->b[j], sums);
#endif
}

/* The serpentine order lets each instruction reuse an operand register of the one before. */
INLINE void multiply_fragments(fragments *f, warp_sums sums)
{
    FOR_UNROLLED (int i = 0; i < A_BLOCKS / 2; i++) {
        FOR_UNROLLED (int n = 0; n < B_BLOCKS; n++) {
            int j = i % 2 ? B_BLOCKS - 1 - n : n;
            multiply_pair(f, i, j, sums[i][j]);
        }
    }
}

#endif

/* A lane's scales for one block of k: one for each of its rows, and a pair for each two of its columns. */
typedef struct {
    ushort rows[A_BLOCKS];
    uint columns[B_BLOCKS];
} lane_scales;

INLINE void load_scales(tile_scales from, index_t k, lane_scales *to)
{
    const uint lane = get_local_id(0) % 32;
    global const ushort *rows = scales_at(from.rows, k) + warp_row() + lane / 4;
    global const ushort *columns = scales_at(from.columns, k) + warp_column() + lane % 4 * 2;
    FOR_UNROLLED (int block = 0; block < A_BLOCKS; block++)
        to->rows[block] = rows[8 * block];
    FOR_UNROLLED (int block = 0; block < B_BLOCKS; block++)
        to->columns[block] = *(global const uint *)(columns + 8 * block);
}

/* Adds `recent` to `sums`, and clears it. */
INLINE void promote_sums(const lane_scales *scales, warp_sums recent, warp_sums sums)
{
    FOR_UNROLLED (int i = 0; i < A_BLOCKS / 2; i++) {
        FOR_UNROLLED (int j = 0; j < B_BLOCKS; j++) {
            FOR_UNROLLED (int e = 0; e < 4 * PLANES; e++) {
                sums[i][j][e / 4][e % 4] = promote(sums[i][j][e / 4][e % 4], recent[i][j][e / 4][e % 4],
                                                   widen_bf16(scales->rows[2 * i + e / 2 % 2]),
                                                   scale_in_pair(scales->columns[j], e % 2));
                recent[i][j][e / 4][e % 4] = 0;
            }
        }
    }
}

#endif
