/* The ring of stages in local memory, and the mbarriers that pass a stage between producer and consumers.
 *
 * A stage holds A's tile and then B's, in lines of 128 bytes. A k-major operand has one line for each row
 * of op(A) or column of op(B). Any other has one TMA box for every 64 of those, with one line for each k.
 * wgmma reads TF32 only k-major, so other TF32 operands are transposed into scratch first. */
#ifndef TB_CL_GEMM_HOPPER_PIPELINE_H
#define TB_CL_GEMM_HOPPER_PIPELINE_H

#include "gemm/hopper/epilogue.h"

#define WARPS (THREADS / 32)
#define BOX_BYTES (64 * LINE_BYTES)
#define A_STAGE_BYTES (WGMMA_N * LINE_BYTES)
#define DENSE_RUN_BYTES (WGMMA_N * LINE_BYTES)
#define WORDS_PER_16_BYTES 8

/* With block weights, a stage holds two such runs of the activations along k, and then four blocks of each
 * line of the weights. TMA copies from multiples of 16 bytes, so in every other step those start 8 bytes in.
 */
#define WEIGHT_LINE_BYTES (8 * WEIGHT_WORDS + 8)

/* The position of the block with this k in its line, in words. */
INLINE uint word_at(uint k)
{
    return k / BLOCK_LENGTH * WEIGHT_WORDS;
}

#if HAS_BLOCKS
#define STAGE_BYTES (2 * DENSE_RUN_BYTES + 64 * WARPGROUPS * WEIGHT_LINE_BYTES)
#else
#define STAGE_BYTES ((WGMMA_N + TILE_N) * LINE_BYTES)
#endif

/* The 128-byte swizzle needs the stages and the staging buffers aligned to 1024 bytes. The host mirrors the
 * size in tb_hopper_local_bytes(). */
typedef struct {
    uchar stages[STAGES][STAGE_BYTES];
    uchar staging[WARPS][HAS_BLOCKS ? STAGING_BYTES / 8 : SHELVES * STAGING_BYTES];
    ulong full[STAGES], empty[STAGES];
    ulong maps_published;
    uint units_issued[3]; /* for each warpgroup, 1 + the last work unit whose wgmma it has all issued */
    uint flag;
} local_memory;

/* A stage of the ring, and the mbarrier phase, which flips each time the ring wraps. */
typedef struct {
    uint stage, parity;
} pipeline_state;

INLINE pipeline_state next_stage(pipeline_state state)
{
    return state.stage == STAGES - 1 ? (pipeline_state){0, state.parity ^ 1}
                                     : (pipeline_state){state.stage + 1, state.parity};
}

/* One thread initialises them all, because mbarrier.init takes a warp's different addresses one by one. */
INLINE void init_barriers(local local_memory *memory)
{
    FOR_UNROLLED (int stage = 0; stage < STAGES; stage++) {
        mbarrier_init(shared_address(memory->full + stage), FULL_ARRIVALS);
        mbarrier_init(shared_address(memory->empty + stage), WARPS);
    }
    mbarrier_init(shared_address(&memory->maps_published), 32);
    FOR_UNROLLED (int warpgroup = 0; warpgroup < WARPGROUPS; warpgroup++)
        memory->units_issued[warpgroup] = 0;
    fence_async_proxy();
}

/* A whole warp calls this before its leader first uses the maps whose bits are set in `used`. */
INLINE void acquire_maps(local local_memory *memory, global const uint4 *maps, const uint used)
{
    mbarrier_wait(shared_address(&memory->maps_published), 0);
    if (!is_warp_leader())
        return;
    FOR_UNROLLED (int map = 0; map < MAP_COUNT; map++)
        if (used >> map & 1)
            tensor_map_acquire(maps + map * MAP_VECTORS);
    tensor_map_flush();
}

INLINE void release_stage(local local_memory *memory, uint stage)
{
    if (get_local_id(0) % 32 == 0)
        mbarrier_arrive(shared_address(memory->empty + stage));
}

#endif
