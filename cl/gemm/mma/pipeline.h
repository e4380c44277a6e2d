/* The ring of stages in mma.cl. A stage holds A's tile and then B's. */
#ifndef TB_CL_GEMM_MMA_PIPELINE_H
#define TB_CL_GEMM_MMA_PIPELINE_H

#include "gemm/mma/fragments.h"
#include "gemm/repack.h"

#if MMA_MIXED

/* An operand's tile in a stage, where the types differ. A unit is an element, or a word of blocks. Lines lie
 * an odd number of 16-byte vectors apart, so that 8 consecutive ones start in different banks. */
typedef struct {
    int type, unit_bytes, alignment, k_major, lines, line_bytes, pitch;
} mixed_layout;

#define STORED_BYTES(type, length, unit_bytes)                                                               \
    ((length) / TYPE_BLOCK(type) * TYPE_BLOCK_WORDS(type) * (unit_bytes))
#define MIXED_LINE_BYTES(type, k_major, tile) STORED_BYTES(type, LINE_LENGTH(k_major, tile), TYPE_BYTES(type))
#define MIXED_PITCH(type, k_major, tile) ((CEIL_DIV(MIXED_LINE_BYTES(type, k_major, tile), 16) | 1) * 16)
#define MIXED_LAYOUT(type, alignment, k_major, tile)                                                         \
    ((mixed_layout){type, TYPE_BYTES(type), alignment, k_major, LINE_COUNT(k_major, tile),                   \
                    MIXED_LINE_BYTES(type, k_major, tile), MIXED_PITCH(type, k_major, tile)})

#define A_LAYOUT MIXED_LAYOUT(A_TYPE, ALIGN_A, A_K_MAJOR, TILE_M)
#define B_LAYOUT MIXED_LAYOUT(B_TYPE, ALIGN_B, B_K_MAJOR, TILE_N)
#define A_STAGE_BYTES (LINE_COUNT(A_K_MAJOR, TILE_M) * MIXED_PITCH(A_TYPE, A_K_MAJOR, TILE_M))
#define B_STAGE_BYTES (LINE_COUNT(B_K_MAJOR, TILE_N) * MIXED_PITCH(B_TYPE, B_K_MAJOR, TILE_N))

#else

#define A_LAYOUT ((stage_layout){TILE_M, A_READ_K_MAJOR, A_CONJUGATED})
#define B_LAYOUT ((stage_layout){TILE_N, B_READ_K_MAJOR, B_CONJUGATED})
#define A_STAGE_BYTES (LINE_COUNT(A_READ_K_MAJOR, TILE_M) * LINE_BYTES(A_READ_K_MAJOR, TILE_M))
#define B_STAGE_BYTES (LINE_COUNT(B_READ_K_MAJOR, TILE_N) * LINE_BYTES(B_READ_K_MAJOR, TILE_N))

#endif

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
