/* Block weights on the tensor cores. A weight has up to 19 significant bits, which no 16-bit type holds. So
 * the tensor cores multiply a block's integers, which are exact, and its scale is applied to their fp32 sums.
 * The blocks lie in local memory as they are stored, and each lane decodes its own part of a fragment. */
#ifndef TB_CL_GEMM_WEIGHTS_H
#define TB_CL_GEMM_WEIGHTS_H

#include "common/ptx.h"
#include "gemm/operand_types.h"

/* The type that the tensor cores multiply. */
#if (A_BLOCK > 1 && B_TYPE == 16) || (B_BLOCK > 1 && A_TYPE == 16)
#define MULTIPLIED_TYPE 16
#else
#define MULTIPLIED_TYPE 168
#endif

/* The bits of the number whose last place is worth 1: 1024 in fp16, and 128 in bf16. */
#define UNIT_PLACE (MULTIPLIED_TYPE == 16 ? 0x6400 : 0x4300)
#define TWICE(bits) ((bits)*0x10001u)
#define SIGN_16 0x8000

INLINE uint add_pairs(uint x, uint y)
{
    uint sum;
    FMA_PAIR(TYPE_PTX_NAME(MULTIPLIED_TYPE), sum, x, TWICE(MULTIPLIED_TYPE == 16 ? 0x3c00 : 0x3f80), y);
    return sum;
}

/* The fields at bit `shift` of each half, less 8. They go into the significand of a power of two, which is
 * then subtracted. fp16's is long enough to take the high fields where they are. */
INLINE uint decode_nibbles(uint halves, const int shift)
{
    const int in_place = MULTIPLIED_TYPE == 16 ? shift % 8 : 0;
    const uint power = UNIT_PLACE - (in_place << 10);
    return add_pairs(and_or(halves >> (shift - in_place), TWICE(0xf << in_place), TWICE(power)),
                     TWICE(SIGN_16 | power | 8 << in_place));
}

/* A word's two signed bytes. bf16's significand takes only 7 bits, so the sign bit joins the subtrahend. */
INLINE uint decode_bytes(uint word)
{
    const uint halves = permute_bytes(word, 0, 0x4140);
    if (MULTIPLIED_TYPE == 16)
        return add_pairs(halves ^ TWICE(UNIT_PLACE | 0x80), TWICE(SIGN_16 | UNIT_PLACE | 0x80));
    return add_pairs(and_or(halves, TWICE(0x7f), TWICE(UNIT_PLACE)),
                     and_or(halves, TWICE(0x80), TWICE(SIGN_16 | UNIT_PLACE)));
}

/* With q = lane % 4, pairs[part] gets the block's integers at k = 8 part + 2 q and the next. */
INLINE void decode_fragment(local const ushort *block, uint pairs[4])
{
    local const ushort *words = block + 1 + (uint)get_local_id(0) % 4;
    const uint interleaved = permute_bytes(words[0], words[4], 0x5140);
    FOR_UNROLLED (int part = 0; part < 4; part++)
        pairs[part] = WEIGHT_TYPE == CODE_Q4_0 ? decode_nibbles(interleaved, part % 2 * 8 + part / 2 * 4)
                                               : decode_bytes(words[4 * part]);
}

#endif
