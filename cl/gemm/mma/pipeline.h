/* The ring of stages in mma.cl. A stage holds A's tile and then B's. */
#ifndef TB_CL_GEMM_MMA_PIPELINE_H
#define TB_CL_GEMM_MMA_PIPELINE_H

#include "gemm/mma/fragments.h"
#include "gemm/repack.h"

#define A_LAYOUT ((stage_layout){TILE_M, A_READ_K_MAJOR, A_CONJUGATED})
#define B_LAYOUT ((stage_layout){TILE_N, B_READ_K_MAJOR, B_CONJUGATED})
#define A_STAGE_BYTES (LINE_COUNT(A_READ_K_MAJOR, TILE_M) * LINE_BYTES(A_READ_K_MAJOR, TILE_M))
#define B_STAGE_BYTES (LINE_COUNT(B_READ_K_MAJOR, TILE_N) * LINE_BYTES(B_READ_K_MAJOR, TILE_N))
#define STAGE_BYTES (A_STAGE_BYTES + B_STAGE_BYTES)
#define RING_BYTES (STAGES * STAGE_BYTES)

/* Commits this step's copies, and waits for the oldest stage that is in flight. */
INLINE void wait_for_stage(void)
{
    cp_async_commit();
    CP_ASYNC_WAIT(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
}

#endif
