/* The consumers' main loop in hopper.cl: wgmma on each stage of the ring. */
#ifndef TB_CL_GEMM_HOPPER_MULTIPLY_H
#define TB_CL_GEMM_HOPPER_MULTIPLY_H

#include "gemm/hopper/pipeline.h"
#include "gemm/promotion.h"

#define PART_SUMS (SUM_COUNT / WGMMA_PARTS)
#define PART_BYTES (WGMMA_N / WGMMA_PARTS * LINE_BYTES)

/* wgmma's matrix descriptor for WGMMA_K values of k from `k_index` on. It holds the address, the distance
 * between boxes and that between groups of 8 lines, all in units of 16 bytes, and selects the 128-byte
 * swizzle. */
INLINE ulong make_descriptor(uint address, const bool k_major, const int k_index)
{
    const uint start = k_index * (k_major ? AB_BYTES : LINE_BYTES) / 16;
    return upsample((uint)(8 * LINE_BYTES / 16 | 1 << 30),
                    address + (start | (k_major ? 1 : BOX_BYTES / 16) << 16));
}

INLINE void multiply_once(uint a, const int a_index, uint b, const int b_index, uint adds, wgmma_acc *sums)
{
    WGMMA(sums, make_descriptor(b, B_READ_K_MAJOR, b_index), !B_READ_K_MAJOR,
          make_descriptor(a, A_READ_K_MAJOR, a_index), !A_READ_K_MAJOR, adds);
}

/* Each wgmma truncates the sums that it adds to. So the two small products of split operands have a set of
 * sums of their own, after the first, where that does no harm. */
#define SUM_SETS (SPLITS_FP32 ? 2 : 1)

/* The sums start afresh unless `adds`. */
INLINE void multiply_stage(uint a, uint b, uint adds, wgmma_acc *sums)
{
    FOR_UNROLLED (int k_index = 0; k_index < TILE_K; k_index += SPLITS_FP32 ? SPLIT_RUN_K : WGMMA_K) {
        multiply_once(a, k_index, b, k_index, adds | k_index, sums);
        if (SPLITS_FP32) {
            const int low = k_index + SPLIT_RUN_K / 2;
            multiply_once(a, low, b, k_index, adds | k_index, sums + SUM_COUNT);
            multiply_once(a, k_index, b, low, 1, sums + SUM_COUNT);
        }
    }
}

/* The tensor cores would idle if all warpgroups reached their epilogues together. So they take a work unit's
 * last steps one after another, and one's epilogue overlaps the next one's products. A waiting warpgroup
 * holds a stage, and the others need the rest of the ring. No result depends on that order. */
#define STAGGERED_STEPS MIN(WARPGROUPS == 1 ? 0 : WARPGROUPS == 2 ? 3 : 2, STAGES - 1)

/* The consumers' main loop. A stage is released only after the next step's wgmma have been issued, so the
 * tensor cores never idle. The previous tile's results are stored during the first steps. `turn` is 1 + the
 * work unit's number if these are its last steps, and otherwise 0. */
INLINE void consume(local local_memory *memory, uint warpgroup, uint steps, uint turn, pipeline_state *state,
                    store_pipeline *stores, wgmma_acc *sums)
{
    const bool staggers = STAGGERED_STEPS && turn;
    const uint waiting_step = staggers && warpgroup > 0 ? steps - min(steps, (uint)STAGGERED_STEPS) : steps;
    uint step = 0, previous = 0;
    NO_UNROLL
    do {
        uint a = (shared_address(memory->stages[state->stage]) & 0x3ffff) / 16;
        uint b = a + (A_STAGE_BYTES + warpgroup * BOX_BYTES) / 16;
        if (STAGGERED_STEPS && step == waiting_step)
            wait_for_counter(shared_address(memory->units_issued + warpgroup - 1), turn);
        mbarrier_wait(shared_address(memory->full + state->stage), state->parity);
        if (GATHERERS || VIA_L1)
            fence_async_proxy();
        wgmma_fence();
        FOR_UNROLLED (int part = 0; part < WGMMA_PARTS; part++)
            multiply_stage(a + part * PART_BYTES / 16, b, step, sums + part * PART_SUMS);
        wgmma_commit();
        WGMMA_WAIT(1);
        if (step > 0)
            release_stage(memory, previous);
        if (!is_empty(stores))
            store_box(stores);
        previous = state->stage;
        *state = next_stage(*state);
    } while (++step < steps);
    if (staggers)
        *(volatile local uint *)(memory->units_issued + warpgroup) = turn;
    drain(stores);
    FOR_UNROLLED (int part = 0; part < SUM_SETS * WGMMA_PARTS; part++)
        WGMMA_FINISH((sums + part * PART_SUMS));
    release_stage(memory, previous);
}

/* A lane's scales for one block of k: a pair for every four sums, and those of its two columns. */
typedef struct {
    uint rows[SUM_COUNT / 4];
    ushort columns[2];
} lane_scales;

INLINE void load_scales(tile_scales from, index_t k, lane_scales *to)
{
    global const ushort *rows = scales_at(from.rows, k) + sum_row(0);
    FOR_UNROLLED (int block = 0; block < SUM_COUNT / 4; block++)
        to->rows[block] = IS_COMPLEX ? rows[4 * block] : *(global const uint *)(rows + 8 * block);
    FOR_UNROLLED (int h = 0; h < 2; h++)
        to->columns[h] = scales_at(from.columns, k)[sum_column(2 * h)];
}

#if IS_FP8 && PROMOTE_K

/* Promotes the sums after every step. While one warpgroup does that, the tensor cores serve another. */
INLINE void consume_and_promote(local local_memory *memory, uint warpgroup, pipeline_state *state,
                                float *sums)
{
    const uint a = (shared_address(memory->stages[state->stage]) & 0x3ffff) / 16;
    const uint b = a + (A_STAGE_BYTES + warpgroup * BOX_BYTES) / 16;
    mbarrier_wait(shared_address(memory->full + state->stage), state->parity);
    FOR_UNROLLED (int part = 0; part < WGMMA_PARTS; part++) {
        float recent[PART_SUMS];
        wgmma_fence();
        multiply_stage(a + part * PART_BYTES / 16, b, 0, recent);
        wgmma_commit();
        WGMMA_FINISH(recent);
        if (part == WGMMA_PARTS - 1)
            release_stage(memory, state->stage);
        FOR_UNROLLED (int s = 0; s < PART_SUMS; s++)
            sums[part * PART_SUMS + s] += recent[s];
    }
    *state = next_stage(*state);
}

#endif

#if !HAS_BLOCKS

/* The sums of one work unit. */
INLINE void multiply_unit(local local_memory *memory, uint warpgroup, const work_unit *unit, uint turn,
                          tile_scales scales, pipeline_state *state, store_pipeline *stores, wgmma_acc *sums)
{
#if IS_FP8 && PROMOTE_K
    /* The first step needs no second set of sums, which leaves registers for the last tile's results. */
    consume(memory, warpgroup, 1, 0, state, stores, sums);
    FOR_NO_UNROLL (uint step = 1; step < unit->steps; step++)
        consume_and_promote(memory, warpgroup, state, sums);
#elif PROMOTE_K
    FOR_UNROLLED (int s = 0; s < SUM_COUNT; s++)
        sums[s] = 0;
    uint k = unit->k, left = unit->steps;
    NO_UNROLL
    do {
        const uint steps = min(left, steps_to_promotion(k));
        float recent[SUM_SETS * SUM_COUNT];
        lane_scales own = {0};
        if (SPLITS_FP32)
            load_scales(scales, k, &own);
        consume(memory, warpgroup, steps, 0, state, stores, recent);
        FOR_UNROLLED (int s = 0; s < SUM_COUNT; s++)
            sums[s] = promote(sums[s], SPLITS_FP32 ? recent[s] + recent[SUM_COUNT + s] : recent[s],
                              scale_in_pair(own.rows[s / 4], IS_COMPLEX ? 0 : s % 2),
                              widen_bf16(own.columns[s / 2 % 2]));
        k += steps * TILE_K;
        left -= steps;
    } while (left > 0);
#else
    consume(memory, warpgroup, unit->steps, turn, state, stores, sums);
#endif
}

#endif

#endif
