/* Reading int8 for dot4(). Each input_t is a pack: the four elements of one outer position at adjacent k,
 * with the first in its lowest byte. Positions along k count packs, and depths count elements. */
#ifndef TB_CL_GEMM_PACKED_PANEL_H
#define TB_CL_GEMM_PACKED_PANEL_H

#include "gemm/panel.h"

#if K_PACK > 1

/* `width` packs of a k-major operand, in accesses of its alignment class. Elements from `left` on are 0. */
INLINE void load_packs_along(global const uchar *from, const int alignment, const int width, uint left,
                             int *packs)
{
    if (alignment >= K_PACK) {
        LOAD_VECTOR(global, int, (global const int *)from, width, packs);
        return;
    }
    FOR_UNROLLED (int e = 0; e < K_PACK; e += alignment)
        if (e < left)
            packs[0] |= (uint)(alignment == 2 ? *(global const ushort *)(from + e) : from[e]) << 8 * e;
}

/* The packs of `width` adjacent outer positions, from four lines of any other operand. */
INLINE void load_packs_across(global const uchar *from, index_t ld, const int width, uint left, int *packs)
{
    FOR_UNROLLED (int l = 0; l < K_PACK; l++) {
        uint words[MAX_VECTOR_BYTES / 4] = {0};
        if (l < left && width >= 4)
            LOAD_VECTOR(global, uint, (global const uint *)(from + l * ld), width / 4, words);
        else if (l < left)
            words[0] = width == 2 ? *(global const ushort *)(from + l * ld) : from[l * ld];
        FOR_UNROLLED (int e = 0; e < width; e++)
            packs[e] |= (words[e / 4] >> e % 4 * 8 & 0xff) << 8 * l;
    }
}

/* What read_block() does for other types. */
INLINE void read_packs(panel x, const int width, thread_map outer, thread_map inner, const uint depth,
                       int *block)
{
    const int outer_width = x.k_major ? 1 : width, inner_width = x.k_major ? width : 1;
    const bool covers_step_exactly = depth == TILE_K && inner.count * inner.threads <= STEP_LENGTH;
    FOR_UNROLLED (int l = 0; l < inner.count; l += inner_width) {
        FOR_UNROLLED (int e = 0; e < outer.count; e += outer_width) {
            const uint o = min(position(outer, e), x.extent - outer_width), k = position(inner, l) * K_PACK;
            const uint left = covers_step_exactly ? TILE_K : depth - min(k, depth);
            global const uchar *at = x.at;
            int packs[MAX_VECTOR_BYTES] = {0};
            if (left && x.k_major)
                load_packs_along(at + (k + o * x.ld), x.operand == OPERAND_A ? ALIGN_A : ALIGN_B, width, left,
                                 packs);
            else if (left)
                load_packs_across(at + (o + k * x.ld), x.ld, width, left, packs);
            FOR_UNROLLED (int r = 0; r < width; r++)
                block[(x.k_major ? l + r : l) * outer.count + (x.k_major ? e : e + r)] = packs[r];
        }
    }
}

#endif

#endif
