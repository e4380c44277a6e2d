/* The consumers' main loop in hopper.cl: wgmma on each stage of the ring. */
#ifndef TB_CL_GEMM_HOPPER_MULTIPLY_H
#define TB_CL_GEMM_HOPPER_MULTIPLY_H

#include "gemm/hopper/pipeline.h"

/* wgmma's matrix descriptor for WGMMA_K values of k from `k_index` on. It holds the address, the distance
 * between boxes and that between groups of 8 lines, all in units of 16 bytes, and selects the 128-byte
 * swizzle. */
INLINE ulong make_descriptor(uint address, const bool k_major, const int k_index)
{
    const uint start = k_index * (k_major ? AB_BYTES : LINE_BYTES) / 16;
    return upsample((uint)(8 * LINE_BYTES / 16 | 1 << 30),
                    address + (start | (k_major ? 1 : BOX_BYTES / 16) << 16));
}

/* The consumers' main loop for one work unit. A stage is released only after the next step's wgmma have
 * been issued, so the tensor cores never idle. The previous tile's results are stored during the first steps.
 */
INLINE void consume(local local_memory *memory, uint warpgroup, uint steps, pipeline_state *state,
                    store_pipeline *stores, float *sums)
{
    uint step = 0, previous = 0;
    NO_UNROLL
    do {
        uint a = (shared_address(memory->stages[state->stage]) & 0x3ffff) / 16;
        uint b = a + (A_STAGE_BYTES + warpgroup * BOX_BYTES) / 16;
        mbarrier_wait(shared_address(memory->full + state->stage), state->parity);
        wgmma_fence();
        FOR_UNROLLED (int k_index = 0; k_index < TILE_K; k_index += WGMMA_K)
            WGMMA(sums, make_descriptor(b, B_READ_K_MAJOR, k_index), !B_READ_K_MAJOR,
                  make_descriptor(a, A_READ_K_MAJOR, k_index), !A_READ_K_MAJOR, step | k_index);
        wgmma_commit();
        WGMMA_WAIT(1);
        if (step > 0)
            release_stage(memory, previous);
        if (!is_empty(stores))
            store_box(stores);
        previous = state->stage;
        *state = next_stage(*state);
    } while (++step < steps);
    drain(stores);
    WGMMA_FINISH(sums);
    release_stage(memory, previous);
}

#endif
