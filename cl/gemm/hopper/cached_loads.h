/* With VIA_L1, the producer's 128 threads load one operand with cp.async, in the layout that TMA would give
 * it.
 *
 * A line that starts in the middle of a 32-byte sector costs TMA three times an aligned line's share of the
 * L2 cache's bandwidth. The L1 cache reads each sector once. It needs room for the loads in flight, which it
 * takes from what local memory leaves, so such a config is faster with a stage fewer. */
#ifndef TB_CL_GEMM_HOPPER_CACHED_LOADS_H
#define TB_CL_GEMM_HOPPER_CACHED_LOADS_H

#include "gemm/hopper/pipeline.h"

#define CACHED_K_MAJOR (VIA_L1 == 1 ? A_K_MAJOR : B_K_MAJOR)
#define CACHED_TILE (VIA_L1 == 1 ? TILE_M : TILE_N)

/* In memory the tile is CACHED_LINES runs of adjacent elements. CACHED_LANES threads lie along each run, one
 * for each 16-byte vector, and a pass of all threads takes PASS_LINES runs. */
#define CACHED_LINES (CACHED_K_MAJOR ? CACHED_TILE : TILE_K)
#define CACHED_LANES (CACHED_K_MAJOR ? 8 : CACHED_TILE > 128 ? 32 : 16)
#define PASS_LINES (128 / CACHED_LANES)

/* A warp takes only even runs or only odd ones, so that all of them start alike within a sector. */
INLINE uint cached_line(void)
{
    const uint warp = (uint)get_local_id(0) % 128 / 32, lane = (uint)get_local_id(0) % 32;
    return warp / 2 * (PASS_LINES / 2) + lane / CACHED_LANES * 2 + warp % 2;
}

INLINE uint cached_vector(void)
{
    return (uint)get_local_id(0) % CACHED_LANES;
}

/* A thread's first vector of the tile that starts at (outer, k). */
INLINE global const ab_t *first_cached_vector(source from, ulong product_offset, uint outer, uint k)
{
    return from.first + product_offset + ((CACHED_K_MAJOR ? outer : k) + cached_line()) * from.ld +
           ((CACHED_K_MAJOR ? k : outer) + cached_vector() * ELEMENTS_PER_16_BYTES);
}

INLINE void copy_lines(const bool is_cached, uint to, global const ab_t *from, ulong ld, uint count,
                       int depth)
{
    const uint vector = cached_vector(), along = vector * ELEMENTS_PER_16_BYTES;
    /* Unrolled any further, the loop's addresses would not fit the producer's registers. */
    FOR_NO_UNROLL (uint first = 0; first < CACHED_LINES; first += 4 * PASS_LINES) {
        FOR_UNROLLED (uint pass = 0; pass < 4; pass++, from += PASS_LINES * ld) {
            const uint near = cached_line() + pass * PASS_LINES, line = first + near;
            const uint at = to + vector / 8 * BOX_BYTES + line * LINE_BYTES + (vector ^ near) % 8 * 16;
            const bool wanted = (CACHED_K_MAJOR ? line : along) < count;
            const bool present = (int)(CACHED_K_MAJOR ? along : line) < depth;
            if (is_cached)
                cp_async_cached(at, from, wanted, present);
            else
                cp_async(at, from, 16, wanted, present);
        }
    }
}

/* Starts the copies of a tile's first `count` rows or columns. Elements whose k is `depth` or more become 0.
 * A pass through the L1 cache takes bandwidth from wgmma, so runs that start on a sector bypass it. */
INLINE void copy_cached(uint to, global const ab_t *from, ulong ld, uint count, int depth)
{
    if (((uint)(ulong)from / 16 ^ cached_vector()) % 2)
        copy_lines(true, to, from, ld, count, depth);
    else
        copy_lines(false, to, from, ld, count, depth);
}

#endif
