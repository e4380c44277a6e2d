/* The copies from global memory into the ring of mma.cl. */
#ifndef TB_CL_GEMM_MMA_LOADS_H
#define TB_CL_GEMM_MMA_LOADS_H

#include "gemm/mma/pipeline.h"
#include "gemm/panel.h"
#include "gemm/repack.h"

/* A work-item's copies from one operand. It copies the same vectors of the tile in every step. */
typedef struct {
    stage_layout layout;
    thread_map along, across;
    global const ab_t *at; /* its first vector in the next step to copy */
    ulong ld;
    int extent; /* how many of the tile's rows (A) or columns (B) lie inside the matrix */
} tile_iterator;

INLINE tile_iterator make_iterator(stage_layout layout, const int width, source from, ulong product_offset,
                                   index_t first, index_t size, index_t k)
{
    const int length = LINE_LENGTH(layout.k_major, layout.tile);
    tile_iterator f = {layout, map_along_line(length, width),
                       map_across_lines(LINE_COUNT(layout.k_major, layout.tile), length, width)};
    f.ld = from.ld;
    f.at = from.first + product_offset + (layout.k_major ? k : first) + position(f.along, 0) +
           ((layout.k_major ? first : k) + (ulong)f.across.thread) * f.ld;
    f.extent = min(size - first, (index_t)layout.tile);
    return f;
}

INLINE tile_iterator advance_iterator(tile_iterator f, index_t steps)
{
    f.at += (ulong)steps * TILE_K * (f.layout.k_major ? 1 : f.ld);
    return f;
}

/* cp.async cannot copy 2 bytes, so those go through a register. */
INLINE void copy_vector(local uchar *to, global const ab_t *from, const int width, bool wanted, bool present)
{
    if (width * AB_BYTES >= 4)
        cp_async(shared_address(to), from, width * AB_BYTES, wanted, present);
    else if (wanted)
        *(local ab_t *)to = present ? *from : (ab_t)0;
}

/* If `wanted`, starts part number `portion` of a step's copies, out of `portions` equal parts. In a
 * partial step (`is_ragged`), elements whose k is `depth` or more become 0. */
INLINE void copy_portion(tile_iterator f, local uchar *to, const bool is_ragged, int depth, bool wanted,
                         const int portion, const int portions)
{
    const int vectors = f.along.count / f.along.width, copies = vectors * f.across.count;
    const int along = position(f.along, 0), across = f.across.thread;
    const int outer_left = wanted ? f.extent - (f.layout.k_major ? across : along) : 0;
    const int k_left = (is_ragged ? depth : TILE_K) - (f.layout.k_major ? along : across);
    const bool may_overhang = !f.layout.k_major && f.across.count * f.across.threads > TILE_K;
    FOR_UNROLLED (int copy = CEIL_DIV(portion * copies, portions);
                  copy < CEIL_DIV((portion + 1) * copies, portions); copy++) {
        const int line = copy / vectors * f.across.threads,
                  offset = copy % vectors * f.along.threads * f.along.width;
        const int outer = f.layout.k_major ? line : offset, k = f.layout.k_major ? offset : line;
        int local_at = local_offset(f.layout, across + line % 8, along + offset) +
                       line / 8 * 8 * LINE_BYTES(f.layout.k_major, f.layout.tile);
        copy_vector(to + local_at, f.at + (line * f.ld + offset), f.along.width,
                    outer < outer_left && (!may_overhang || across + line < TILE_K),
                    !is_ragged || k < k_left);
    }
}

INLINE void copy_step(tile_iterator a, tile_iterator b, local uchar *stage, const bool is_ragged, int depth,
                      bool wanted, const int portion, const int portions)
{
    copy_portion(a, stage, is_ragged, depth, wanted, portion, portions);
    copy_portion(b, stage + A_STAGE_BYTES, is_ragged, depth, wanted, portion, portions);
}

#endif
