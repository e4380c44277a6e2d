/* The copies from global memory into the ring of mma.cl. */
#ifndef TB_CL_GEMM_MMA_LOADS_H
#define TB_CL_GEMM_MMA_LOADS_H

#include "common/shifted_load.h"
#include "gemm/mma/pipeline.h"
#include "gemm/panel.h"
#include "gemm/repack.h"

#if !MMA_MIXED

/* An upper bound on a work-item's vectors of an operand in a step. */
#define MOST_SHIFTED(tile) (TILE_K * (tile) / SHIFTED_LENGTH / THREADS + MAX(TILE_K, tile) / SHIFTED_LENGTH)

/* A work-item's copies from one operand. It copies the same vectors of the tile in every step. */
typedef struct {
    stage_layout layout;
    thread_map along, across;
    int is_shifted;        /* cp.async cannot copy 2 bytes, so such an operand goes through registers */
    global const ab_t *at; /* its first vector in the next step to copy */
    ulong ld;
    int extent; /* how many of the tile's rows (A) or columns (B) lie inside the matrix */
} tile_iterator;

/* `aligned` is the longest vector, in elements, that the operand's alignment allows. */
INLINE tile_iterator make_iterator(stage_layout layout, const int aligned, source from, ulong product_offset,
                                   index_t first, index_t size, index_t k)
{
    const int length = LINE_LENGTH(layout.k_major, layout.tile);
    const bool is_shifted = aligned * AB_BYTES < 4;
    const int width = is_shifted ? SHIFTED_LENGTH : aligned;
    tile_iterator f = {layout, map_along_line(length, width),
                       map_across_lines(LINE_COUNT(layout.k_major, layout.tile), length, width), is_shifted};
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

/* One of a work-item's copies in a step. */
typedef struct {
    global const ab_t *from;
    int local_at;
    bool wanted;
    int present; /* how many of its elements lie inside the matrix, or more if all do; the rest become 0 */
} vector_copy;

INLINE int copy_count(tile_iterator f)
{
    return f.along.count / f.along.width * f.across.count;
}

/* In a partial step (`is_ragged`), elements whose k is `depth` or more become 0. */
INLINE vector_copy locate_copy(tile_iterator f, const int copy, const bool is_ragged, int depth, bool wanted)
{
    const int vectors = f.along.count / f.along.width;
    const int along = position(f.along, 0), across = f.across.thread;
    const int outer_left = wanted ? f.extent - (f.layout.k_major ? across : along) : 0;
    const int k_left = depth - (f.layout.k_major ? along : across);
    const bool may_overhang = !f.layout.k_major && f.across.count * f.across.threads > TILE_K;
    const int line = copy / vectors * f.across.threads,
              offset = copy % vectors * f.along.threads * f.along.width;
    const int outer = f.layout.k_major ? line : offset, k = f.layout.k_major ? offset : line;
    const int length = f.is_shifted && !f.layout.k_major ? outer_left - outer : f.along.width;
    return (vector_copy){f.at + (line * f.ld + offset),
                         local_offset(f.layout, across + line % 8, along + offset) +
                             line / 8 * 8 * LINE_BYTES(f.layout.k_major, f.layout.tile),
                         outer < outer_left && (!may_overhang || across + line < TILE_K),
                         !is_ragged         ? length
                         : f.layout.k_major ? k_left - k
                         : k < k_left       ? length
                                            : 0};
}

/* If `wanted`, starts part number `portion` of a step's copies, out of `portions` equal parts. */
INLINE void copy_portion(tile_iterator f, local uchar *to, const bool is_ragged, int depth, bool wanted,
                         const int portion, const int portions)
{
    const int copies = f.is_shifted ? 0 : copy_count(f);
    FOR_UNROLLED (int copy = CEIL_DIV(portion * copies, portions);
                  copy < CEIL_DIV((portion + 1) * copies, portions); copy++) {
        const vector_copy c = locate_copy(f, copy, is_ragged, depth, wanted);
        cp_async(shared_address(to + c.local_at), c.from, f.along.width * AB_BYTES, c.wanted, c.present > 0);
    }
}

INLINE void fetch_shifted(tile_iterator f, const bool is_ragged, int depth, bool wanted, shifted_vector *held)
{
    FOR_UNROLLED (int copy = 0; copy < (f.is_shifted ? copy_count(f) : 0); copy++) {
        const vector_copy c = locate_copy(f, copy, is_ragged, depth, wanted);
        held[copy] = load_shifted(c.from, c.wanted ? c.present : 0);
    }
}

INLINE void store_shifted(tile_iterator f, local uchar *to, const bool is_ragged, int depth, bool wanted,
                          const shifted_vector *held)
{
    FOR_UNROLLED (int copy = 0; copy < (f.is_shifted ? copy_count(f) : 0); copy++) {
        const vector_copy c = locate_copy(f, copy, is_ragged, depth, wanted);
        const uint4 vector = unshift(held[copy]);
        if (c.wanted)
            *(local uint4 *)(to + c.local_at) =
                is_ragged && f.layout.k_major ? keep_first(vector, c.present) : vector;
    }
}

/* Copies through registers wait for memory, so a step makes all of them at once, in its first portion. */
INLINE void copy_step(tile_iterator a, tile_iterator b, local uchar *stage, const bool is_ragged, int depth,
                      bool wanted, const int portion, const int portions)
{
    copy_portion(a, stage, is_ragged, depth, wanted, portion, portions);
    copy_portion(b, stage + A_STAGE_BYTES, is_ragged, depth, wanted, portion, portions);
    if (portion > 0 || !(a.is_shifted || b.is_shifted) || !wanted)
        return;
    shifted_vector a_held[MOST_SHIFTED(TILE_M)], b_held[MOST_SHIFTED(TILE_N)];
    fetch_shifted(a, is_ragged, depth, wanted, a_held);
    fetch_shifted(b, is_ragged, depth, wanted, b_held);
    store_shifted(a, stage, is_ragged, depth, wanted, a_held);
    store_shifted(b, stage + A_STAGE_BYTES, is_ragged, depth, wanted, b_held);
}

#endif

#endif
