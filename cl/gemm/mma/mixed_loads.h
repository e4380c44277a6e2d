/* The copies of mma.cl where A and B have elements of different types, or one has blocks. They move bytes:
 * each line of a tile goes to local memory as it is stored. */
#ifndef TB_CL_GEMM_MMA_MIXED_LOADS_H
#define TB_CL_GEMM_MMA_MIXED_LOADS_H

#include "gemm/mma/pipeline.h"
#include "gemm/panel.h"

#if MMA_MIXED

typedef struct {
    mixed_layout layout;
    panel source;
} tile_iterator;

INLINE tile_iterator advance_iterator(tile_iterator f, index_t steps)
{
    f.source = advance_panel(f.source, steps);
    return f;
}

/* As copy_portion() in loads.h. A line of blocks has no power of two of vectors, so the work-items take the
 * tile's vectors in one sequence. */
INLINE void copy_lines(tile_iterator f, local uchar *to, const bool is_ragged, int depth, bool wanted,
                       const int portion, const int portions)
{
    const mixed_layout x = f.layout;
    const int width = MIN(x.alignment, LOWEST_BIT(x.line_bytes)), line_vectors = x.line_bytes / width;
    const int vectors = x.lines * line_vectors, copies = CEIL_DIV(vectors, THREADS);
    FOR_UNROLLED (int copy = CEIL_DIV(portion * copies, portions);
                  copy < CEIL_DIV((portion + 1) * copies, portions); copy++) {
        const uint vector = copy * THREADS + (uint)get_local_id(0), line = vector / line_vectors;
        const uint offset = (vector - line * line_vectors) * width;
        const bool is_inside =
            x.k_major ? line < f.source.extent : line < x.lines && offset < f.source.extent * x.unit_bytes;
        const bool is_present =
            !is_ragged ||
            (x.k_major ? offset < stored_k(f.source.operand, depth) * x.unit_bytes : line < depth);
        global const uchar *from =
            (global const uchar *)f.source.at + ((ulong)line * f.source.ld * x.unit_bytes + offset);
        local uchar *at = to + line * x.pitch + offset;
        /* Through L1, a longer thin operand is shared by a multiprocessor's work-groups. */
        if (width == 16 && MIN(TILE_M, TILE_N) > 8)
            cp_async_cached(shared_address(at), from, wanted && is_inside, is_present);
        else if (width >= 4)
            cp_async(shared_address(at), from, width, wanted && is_inside, is_present);
        else if (wanted && is_inside)
            *(local ushort *)at = is_present ? *(global const ushort *)from : 0;
    }
}

INLINE void copy_step(tile_iterator a, tile_iterator b, local uchar *stage, const bool is_ragged, int depth,
                      bool wanted, const int portion, const int portions)
{
    copy_lines(a, stage, is_ragged, depth, wanted, portion, portions);
    copy_lines(b, stage + A_STAGE_BYTES, is_ragged, depth, wanted, portion, portions);
}

#endif

#endif
