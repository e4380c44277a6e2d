/* What the direct kernels for CPUs share: their parameters, and where a tile's patch meets the source. */
#ifndef TB_CL_CONV_DIRECT_CPU_TILE_H
#define TB_CL_CONV_DIRECT_CPU_TILE_H

#if VECTOR_BYTES != 16 && VECTOR_BYTES != 32 && VECTOR_BYTES != 64
#error "VECTOR_BYTES must be 16, 32 or 64"
#elif SUMS < 1
#error "SUMS must be positive"
#elif BUFFER_KB < 1
#error "BUFFER_KB must be positive"
#endif

#define WIDE 1
#include "conv/direct/cpu_pack.h"

/* The positions of the tile that starts at `first`. */
INLINE int tile_length(const tb_direct_axis *axis, const tb_direct_cut *cut, index_t first, ulong most)
{
    index_t rest = axis->target_length - 1 - first;
    return min((ulong)divide(&rest, cut->dilation) + 1, most);
}

/* Along one axis, the patch has `length` elements. Those at first, first + spacing, ... come from `count`
 * elements of the source, from `position` on. The others are 0. */
typedef struct {
    int length, first, count;
    long position;
} patch_axis;

INLINE patch_axis find_patch(const tb_direct_axis *axis, index_t tile_first, int tile_length)
{
    const long step = axis->dilation, spacing = axis->spacing;
    const long start = tile_first * axis->stride + axis->start, last = (axis->source_length - 1) * spacing;
    patch_axis p = {(tile_length - 1) * axis->stride + axis->filter};
    /* The spacing or the step is 1. */
    long first = start < 0 ? (step - 1 - start) / step : (spacing - start % spacing) % spacing;
    long end = last < start ? 0 : min((last - start) / step + 1, (long)p.length);
    p.count = first < end ? (end - first - 1) / spacing + 1 : 0;
    p.first = p.count ? first : 0;
    p.position = (start + first * step) / spacing;
    return p;
}

INLINE void clear(local vector_t *to, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = 0;
}

#endif
