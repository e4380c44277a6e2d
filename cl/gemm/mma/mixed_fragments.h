/* The fragments and products of mma.cl where A and B have elements of different types, or one has blocks.
 *
 * Nothing is rounded on the way to the tensor cores. An element that their type cannot hold becomes a sum of
 * bf16 terms, two for fp16 and three for fp32, and every pair of terms is multiplied. A fragment is as long
 * as a block, and its sums are added to the warp's with ordinary rounding. */
#ifndef TB_CL_GEMM_MMA_MIXED_FRAGMENTS_H
#define TB_CL_GEMM_MMA_MIXED_FRAGMENTS_H

#include "gemm/mma/pipeline.h"
#include "gemm/weights.h"

#if MMA_MIXED

#define TERMS(type) (TYPE_HAS_BLOCKS(type) || (type) == MULTIPLIED_TYPE ? 1 : (type) == 16 ? 2 : 3)
#define MOST_TERMS 3
#define PAIRS (FRAGMENT_K / 8)

/* 8 rows of op(A), or columns of op(B). With g = lane / 4 and q = lane % 4, a lane has row g's pairs at
 * k = 8 pair + 2 q. */
typedef struct {
    uint terms[MOST_TERMS][PAIRS];
    /* The first term, with zeros for infinities. Those would turn the other operand's later terms, which are
     * often 0, into NaN. */
    uint finite[PAIRS];
    float scales[2]; /* of a lane's two adjacent sums */
} mixed_fragment;

INLINE void split_pair(float2 values, const int terms, const int pair, mixed_fragment *to)
{
    const int2 is_finite = (int2)(-(fabs(values.x) < INFINITY), -(fabs(values.y) < INFINITY));
    const uint2 finite = as_uint2(values) & as_uint2(is_finite);
    to->finite[pair] = permute_bytes(finite.x, finite.y, 0x7632);
    FOR_UNROLLED (int term = 0; term < terms; term++) {
        const float2 high = as_float2(as_uint2(values) & 0xffff0000);
        to->terms[term][pair] = permute_bytes(as_uint(values.x), as_uint(values.y), 0x7632);
        values = (float2)(term == 0 && values.x == high.x ? 0 : values.x - high.x,
                          term == 0 && values.y == high.y ? 0 : values.y - high.y);
    }
}

INLINE void load_blocks(mixed_layout x, const bool is_a, local const uchar *line, mixed_fragment *to)
{
    const uint lane = get_local_id(0) % 32;
    decode_fragment((local const ushort *)(line + lane / 4 * x.pitch), to->terms[0]);
    FOR_UNROLLED (int pair = 0; pair < PAIRS; pair++)
        to->finite[pair] = to->terms[0][pair];
    FOR_UNROLLED (int e = 0; e < 2; e++)
        to->scales[e] =
            widen_fp16(*(local const ushort *)(line + (is_a ? lane / 4 : lane % 4 * 2 + e) * x.pitch));
}

INLINE void load_16_bit(mixed_layout x, local const uchar *corner, mixed_fragment *to)
{
    const uint lane = get_local_id(0) % 32;
    uint pairs[PAIRS];
    ldmatrix(shared_address(corner) + (x.k_major ? lane % 8 * x.pitch + lane / 8 * 16 : lane * x.pitch),
             PAIRS, !x.k_major, pairs);
    FOR_UNROLLED (int pair = 0; pair < PAIRS; pair++) {
        const ushort2 bits = as_ushort2(pairs[pair]);
        split_pair(x.type == 16 ? (float2)(widen_fp16(bits.x), widen_fp16(bits.y))
                                : (float2)(widen_bf16(bits.x), widen_bf16(bits.y)),
                   TERMS(x.type), pair, to);
        if (x.type == MULTIPLIED_TYPE)
            to->terms[0][pair] = pairs[pair];
    }
}

INLINE void load_32_bit(mixed_layout x, local const uchar *corner, mixed_fragment *to)
{
    const uint lane = get_local_id(0) % 32;
    FOR_UNROLLED (int pair = 0; pair < PAIRS; pair++) {
        const uint outer = lane / 4, k = 8 * pair + lane % 4 * 2;
        local const uchar *at = corner + (x.k_major ? outer * x.pitch + 4 * k : k * x.pitch + 4 * outer);
        split_pair(x.k_major ? *(local const float2 *)at
                             : (float2)(*(local const float *)at, *(local const float *)(at + x.pitch)),
                   MOST_TERMS, pair, to);
    }
}

INLINE uint offset_along_k(mixed_layout x, uint k)
{
    return x.k_major ? STORED_BYTES(x.type, k, x.unit_bytes) : k * x.pitch;
}

INLINE void load_mixed_fragments(mixed_layout x, const bool is_a, local const uchar *stage, uint first,
                                 const int count, const int k_index, mixed_fragment *to)
{
    FOR_UNROLLED (int i = 0; i < count; i++) {
        local const uchar *corner =
            stage + offset_along_k(x, k_index) + (first + 8 * i) * (x.k_major ? x.pitch : x.unit_bytes);
        if (TYPE_HAS_BLOCKS(x.type))
            load_blocks(x, is_a, corner, to + i);
        else if (x.unit_bytes == 2)
            load_16_bit(x, corner, to + i);
        else
            load_32_bit(x, corner, to + i);
    }
}

INLINE const uint *term_beside(const mixed_fragment *f, const int term, const int other_term)
{
    return term == 0 && other_term > 0 ? f->finite : f->terms[term];
}

/* Adds the product of one 16 x 8 block. Small terms go first, since truncation costs less while the sums are
 * small. */
INLINE void multiply_mixed(const mixed_fragment a[2], const mixed_fragment *b, float sums[4])
{
    float product[4] = {0};
    FOR_UNROLLED (int a_term = TERMS(A_TYPE) - 1; a_term >= 0; a_term--) {
        FOR_UNROLLED (int b_term = TERMS(B_TYPE) - 1; b_term >= 0; b_term--) {
            const uint *upper = term_beside(a, a_term, b_term), *lower = term_beside(a + 1, a_term, b_term);
            FOR_UNROLLED (int pair = 0; pair < PAIRS; pair += 2) {
                const uint a_inputs[] = {upper[pair], lower[pair], upper[pair + 1], lower[pair + 1]};
                const uint *b_inputs = term_beside(b, b_term, a_term) + pair;
                MMA_FP32_ACC("m16n8k16", TYPE_PTX_NAME(MULTIPLIED_TYPE), a_inputs, b_inputs, product);
            }
        }
    }
    FOR_UNROLLED (int e = 0; e < 4; e++)
        sums[e] = fma(A_BLOCK > 1   ? a[e / 2].scales[0]
                      : B_BLOCK > 1 ? b->scales[e % 2]
                                    : 1,
                      product[e], sums[e]);
}

#endif

#endif
