/* GGUF's blocks: 32 elements that share an fp16 scale d. A block is aligned only to its 16-bit words.
 *
 *   Q8_0, 17 words:   | d | q0 q1 ... q31 |                 signed bytes;   element i is d q(i)
 *   Q4_0,  9 words:   | d | q16:q0 q17:q1 ... q31:q15 |     high:low bits;  element i is d (q(i) - 8)
 *
 * A float holds every element exactly. `type` is a code from types.h, and a constant once inlined. */
#ifndef TB_CL_COMMON_BLOCKS_H
#define TB_CL_COMMON_BLOCKS_H

#include "common/types.h"

#define BLOCK_LENGTH 32
#define TYPE_HAS_BLOCKS(type) ((type) == CODE_Q8_0 || (type) == CODE_Q4_0)

/* The elements in a block and its length in storage units. Both are 1 for a type without blocks. */
#define TYPE_BLOCK(type) (TYPE_HAS_BLOCKS(type) ? BLOCK_LENGTH : 1)
#define TYPE_BLOCK_WORDS(type) ((type) == CODE_Q8_0 ? 17 : (type) == CODE_Q4_0 ? 9 : 1)

/* One word of a block has no value. These let code that is never reached for blocks compile. */
#define widen_q8_0(x) NAN
#define widen_q4_0(x) NAN

INLINE float block_scale(global const ushort *block)
{
    return widen_fp16(block[0]);
}

/* The word that holds elements i and i + 1, for an even i. */
INLINE uint block_word_of(const int type, uint i)
{
    return 1 + (type == CODE_Q4_0 ? i % 16 : i) / 2;
}

/* The integer that the scale multiplies for element i, from that word. */
INLINE int block_quant(const int type, uint word, uint i)
{
    if (type == CODE_Q4_0)
        return (int)(word >> (i % 2 * 8 + i / 16 * 4) & 15) - 8;
    return (char)(word >> i % 2 * 8);
}

/* Decodes `count` elements of a block from `first` on. count is a power of two up to 16 that divides first.
 */
INLINE void decode_block(const int type, global const ushort *block, uint first, const int count,
                         float *values)
{
    const float scale = block_scale(block);
    global const ushort *words = block + block_word_of(type, first);
    FOR_UNROLLED (int e = 0; e < count; e++)
        values[e] = scale * (float)block_quant(type, words[e / 2], count > 1 ? (first & 16) + e % 2 : first);
}

#endif
