/* The epilogue of mma.cl. It reuses the ring as a staging buffer, so that C is written in vectors down its
 * columns. */
#ifndef TB_CL_GEMM_MMA_EPILOGUE_H
#define TB_CL_GEMM_MMA_EPILOGUE_H

#include "gemm/mma/multiply.h"
#include "gemm/split_k.h"

/* Each warp stages as many blocks of 8 columns at a time as its part of the ring holds. */
#define STAGING_PITCH (WARP_M + 4)
#define STAGING_BLOCK_BYTES (8 * STAGING_PITCH * ACC_BYTES)
#ifndef STAGING_ROUNDS
#define STAGING_ROUNDS CEIL_DIV(B_BLOCKS, MAX(1, RING_BYTES / WARPS / STAGING_BLOCK_BYTES))
#endif
#define STAGING_BLOCKS CEIL_DIV(B_BLOCKS, STAGING_ROUNDS)
#define LOCAL_BYTES                                                                                          \
    MAX(MAX(RING_BYTES, (WARPS_K - 1) * TILE_SIZE * ACC_BYTES), WARPS *STAGING_BLOCKS *STAGING_BLOCK_BYTES)

/* Adds the sums of the warps that shared the steps to those of the first set. */
INLINE void add_along_k(warp_sums sums, local mma_acc *ring)
{
    const int count = sizeof(warp_sums) / sizeof(mma_acc), set = 32 * WARPS, others = THREADS - set;
    const uint item = get_local_id(0);
    if (warp_along_k() > 0)
        FOR_UNROLLED (int e = 0; e < count; e++)
            ring[e * others + item - set] = ((mma_acc *)sums)[e];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (warp_along_k() == 0)
        FOR_UNROLLED (int other = 0; other < others; other += set)
            FOR_UNROLLED (int e = 0; e < count; e++)
                ((mma_acc *)sums)[e] += ring[e * others + other + item];
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void write_staging(warp_sums sums, const int first_block, const int blocks, local acc_t *staging)
{
    const int lane = get_local_id(0) % 32;
    staging += lane / 4 + lane % 4 * 2 * STAGING_PITCH;
    FOR_UNROLLED (int j = 0; j < blocks; j++)
        FOR_UNROLLED (int i = 0; i < A_BLOCKS / 2; i++)
            FOR_UNROLLED (int e = 0; e < 4; e++)
                staging[16 * i + e / 2 * 8 + (8 * j + e % 2) * STAGING_PITCH] =
                    sum_of(sums[i][first_block + j], e);
}

/* Stores `columns` staged columns to C, or for a slice of k to `partials`. Adjacent lanes take adjacent
 * vectors. The first pass does all the loads, and the second all the stores. */
INLINE void store_from_staging(const output *out, const bool is_slice, global acc_t *partials,
                               local const acc_t *staging, uint first_column, const int columns)
{
    const int width = is_slice ? SUM_VECTOR : C_VECTOR, column_vectors = WARP_M / width,
              vectors = columns * column_vectors;
    const int at_once = MIN(CEIL_DIV(vectors, 32), 4), local_width = MIN(width, MAX_VECTOR_BYTES / ACC_BYTES);
    FOR_NO_UNROLL (uint first = get_local_id(0) % 32; first < vectors; first += 32 * at_once) {
        acc_t values[4][MAX_VECTOR_BYTES / 2];
        FOR_UNROLLED (int pass = 0; pass < 2; pass++) {
            FOR_UNROLLED (int r = 0; r < at_once; r++) {
                uint i = (first + 32 * r) % column_vectors * width, j = (first + 32 * r) / column_vectors;
                if (vectors % (32 * at_once) && j >= columns)
                    continue;
                if (pass == 0)
                    FOR_UNROLLED (int e = 0; e < width; e += local_width)
                        LOAD_VECTOR(local, acc_t, staging + (i + j * STAGING_PITCH) + e, local_width,
                                    values[r] + e);
                if (pass == 0 && !is_slice)
                    apply_alpha_beta(out, warp_row() + i, first_column + j, width, values[r]);
                else if (pass == 1 && !is_slice)
                    store_c_vector(out, warp_row() + i, first_column + j, width, values[r]);
                else if (pass == 1)
                    store_partial_vector(out, partials, warp_row() + i, first_column + j, width, values[r]);
            }
        }
    }
}

INLINE void store_warp(const output *out, const work_unit *unit, global acc_t *partials, warp_sums sums,
                       local uchar *ring)
{
    local acc_t *staging =
        (local acc_t *)(ring + (uint)get_local_id(0) / 32 * STAGING_BLOCKS * STAGING_BLOCK_BYTES);
    FOR_UNROLLED (int block = 0; block < B_BLOCKS; block += STAGING_BLOCKS) {
        const int blocks = MIN(STAGING_BLOCKS, B_BLOCKS - block);
        write_staging(sums, block, blocks, staging);
        sync_warp();
        if (unit->is_slice)
            store_from_staging(out, true, partials, staging, warp_column() + 8 * block, 8 * blocks);
        else
            store_from_staging(out, false, partials, staging, warp_column() + 8 * block, 8 * blocks);
        sync_warp();
    }
}

#endif
