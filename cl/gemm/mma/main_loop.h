/* The main loop of mma.cl, which interleaves the copies, the fragment loads and the products. The
 * including file has defined tile_iterator, advance_iterator() and copy_step(). */
#ifndef TB_CL_GEMM_MMA_MAIN_LOOP_H
#define TB_CL_GEMM_MMA_MAIN_LOOP_H

#include "gemm/mma/multiply.h"

/* A step's copies are issued in this many parts. Spread out, they delay the fragment loads least, but with
 * two stages they must all start at once. */
#define PORTIONS (STAGES == 2 ? 1 : MIN(FRAGMENTS, 4))

/* Multiplies the stage `current`, the first of `left` remaining steps, and starts the copies into
 * `refill`. With AHEAD, each fragment is loaded while the one before is multiplied. The switch to the next
 * stage then comes one fragment early: on return, f[0] holds the next stage's first fragment, and the
 * first part of the next copies has been started. */
INLINE void multiply_stage(tile_iterator a, tile_iterator b, index_t left, local uchar *refill,
                           local uchar *current, local const uchar *next, fragments f[2], warp_sums sums)
{
    FOR_UNROLLED (int i = 0; i < FRAGMENTS; i++) {
        const int to_load = i + AHEAD;
        if (to_load == FRAGMENTS) {
            wait_for_stage();
            load_a_and_b(next, 0, &f[0]);
            copy_step(advance_iterator(a, 1), advance_iterator(b, 1), current, false, TILE_K, left > STAGES,
                      0, PORTIONS);
        } else {
            load_a_and_b(current, to_load, &f[to_load % 2]);
            if (to_load < PORTIONS)
                copy_step(a, b, refill, false, TILE_K, left >= STAGES, to_load, PORTIONS);
        }
        multiply_fragments(&f[i % 2], sums);
    }
    if (!AHEAD)
        wait_for_stage();
}

INLINE void main_loop(tile_iterator a, tile_iterator b, const work_unit *unit, tile_scales scales,
                      local uchar *ring, warp_sums sums)
{
    /* The low parts of split operands lie behind the high parts of their whole run. */
    const uint last_depth =
        SPLITS_FP32 ? CEIL_DIV(unit->last_depth, SPLIT_RUN_K) * SPLIT_RUN_K : unit->last_depth;
    copy_step(advance_iterator(a, unit->steps - 1), advance_iterator(b, unit->steps - 1), ring, true,
              last_depth, true, 0, 1);
    FOR_NO_UNROLL (int stage = 1; stage < STAGES - 1; stage++) {
        cp_async_commit();
        if (stage < unit->steps)
            copy_step(a, b, ring + stage * STAGE_BYTES, false, TILE_K, true, 0, 1);
        a = advance_iterator(a, 1);
        b = advance_iterator(b, 1);
    }
    warp_sums recent = {{{{0}}}};
    lane_scales own = {{0}};
    index_t next_k = unit->k;
    if (SPLITS_FP32)
        load_scales(scales, unit->k + (unit->steps - 1) * TILE_K, &own);
    wait_for_stage();
    fragments f[2];
    int refill = RING_BYTES - STAGE_BYTES, current = 0;
    if (AHEAD) {
        load_a_and_b(ring, 0, &f[0]);
        copy_step(a, b, ring + refill, false, TILE_K, unit->steps >= STAGES, 0, PORTIONS);
    }
    FOR_NO_UNROLL (index_t left = unit->steps; left > 0; left--) {
        int next = current == RING_BYTES - STAGE_BYTES ? 0 : current + STAGE_BYTES;
        multiply_stage(a, b, left, ring + refill, ring + current, ring + next, f, PROMOTE_K ? recent : sums);
        /* The first step is the last along k, so it too ends a block. */
        if (PROMOTE_K &&
            (left == unit->steps || left == 1 || steps_to_promotion(next_k) == PROMOTE_K / TILE_K)) {
            promote_sums(&own, recent, sums);
            if (SPLITS_FP32)
                load_scales(scales, next_k, &own);
        }
        next_k += TILE_K;
        a = advance_iterator(a, 1);
        b = advance_iterator(b, 1);
        refill = current;
        current = next;
    }
    const mma_acc zero = zero_after_mma();
    FOR_UNROLLED (int e = 0; e < (MMA_FP64 ? sizeof(warp_sums) / sizeof(mma_acc) : 0); e++)
        ((mma_acc *)sums)[e] += zero;
}

#endif
