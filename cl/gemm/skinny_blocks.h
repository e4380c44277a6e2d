/* The main loop of skinny.cl where the long operand has blocks and ITEM_K is their length. A work-item loads
 * whole blocks, one step ahead. It sums each block's integers times the thin operand, and then scales that
 * sum once. */
#ifndef TB_CL_GEMM_SKINNY_BLOCKS_H
#define TB_CL_GEMM_SKINNY_BLOCKS_H

#include "gemm/panel.h"

#if THIN_M
#define LONG_TYPE B_TYPE
#else
#define LONG_TYPE A_TYPE
#endif

#define TAKES_WHOLE_BLOCKS (TYPE_HAS_BLOCKS(LONG_TYPE) && ITEM_K == BLOCK_LENGTH)

#if TAKES_WHOLE_BLOCKS

#define LONG_WORDS TYPE_BLOCK_WORDS(LONG_TYPE)
#define LONG_ALIGN (THIN_M ? ALIGN_B : ALIGN_A)
#define WORD_PAIRS CEIL_DIV(LONG_WORDS, 2)
#define RUN_K 8 /* the elements that are decoded at once */

/* Loads a block of each of the work-item's lines. Where lines are aligned to 32 bits, that is done in such
 * pairs of words, of which the first or the last is shared with a neighbour. */
INLINE void load_blocks(panel x, thread_map lines, index_t block, uint pairs[ITEM_LONG][WORD_PAIRS])
{
    FOR_UNROLLED (int e = 0; e < ITEM_LONG; e++) {
        global const ushort *line =
            (global const ushort *)x.at + min(position(lines, e), x.extent - 1) * x.ld;
        global const ushort *words = line + block * LONG_WORDS;
        global const uint *aligned = (global const uint *)line + block * LONG_WORDS / 2;
        FOR_UNROLLED (int p = 0; p < WORD_PAIRS; p++)
            pairs[e][p] = LONG_ALIGN >= 4 && LANES_K > 1 ? aligned[p]
                          : p < WORD_PAIRS - 1           ? words[2 * p] | (uint)words[2 * p + 1] << 16
                                                         : words[2 * p];
    }
}

/* Moves each block's first word to the start of its pairs. */
INLINE void align_blocks(uint loaded[ITEM_LONG][WORD_PAIRS], index_t block, uint pairs[ITEM_LONG][WORD_PAIRS])
{
    const uint shift = LONG_ALIGN >= 4 && LANES_K > 1 ? block % 2 * 16 : 0;
    FOR_UNROLLED (int e = 0; e < ITEM_LONG; e++)
        FOR_UNROLLED (int p = 0; p < WORD_PAIRS; p++)
            pairs[e][p] = upsample(p < WORD_PAIRS - 1 ? loaded[e][p + 1] : 0, loaded[e][p]) >> shift;
}

/* block_quant() as a float. GPUs convert integers slowly, so the word goes into the significand of 2^23,
 * where a mask and an exact fma leave the one field. */
INLINE float quant_as_float(const uint pairs[WORD_PAIRS], const int i)
{
    const bool is_q4 = LONG_TYPE == CODE_Q4_0;
    const int word = block_word_of(LONG_TYPE, i), shift = i % 2 * 8 + (is_q4 ? i / 16 * 4 : 0);
    const uint bits = (pairs[word / 2] >> word % 2 * 16 & 0xffff) ^ (is_q4 ? 0x4b000000 : 0x4b008080);
    const float unit = 1.0f / (1 << shift);
    return real_fma(as_float(bits & (0xff800000 | (is_q4 ? 0xf : 0xff) << shift)), unit,
                    -(0x1p23f * unit + (is_q4 ? 8 : 128)));
}

INLINE void multiply_blocks(uint pairs[ITEM_LONG][WORD_PAIRS], panel thin_panel, uint lane,
                            float sums[ITEM_THIN][ITEM_LONG])
{
    float unscaled[ITEM_THIN][ITEM_LONG] = {{0}};
    FOR_UNROLLED (int run = 0; run < BLOCK_LENGTH / RUN_K; run++) {
        float thin[RUN_K * ITEM_THIN];
        read_block(thin_panel, MIN(THIN_M ? A_VECTOR : B_VECTOR, THIN_K_MAJOR ? RUN_K : ITEM_THIN),
                   (thread_map){ITEM_THIN, ITEM_THIN, 1, 0},
                   (thread_map){RUN_K, RUN_K, 1, lane * (BLOCK_LENGTH / RUN_K) + run}, TILE_K, thin);
        FOR_UNROLLED (int l = 0; l < RUN_K; l++) {
            FOR_UNROLLED (int e = 0; e < ITEM_LONG; e++) {
                const float quant = quant_as_float(pairs[e], run * RUN_K + l);
                FOR_UNROLLED (int t = 0; t < ITEM_THIN; t++)
                    unscaled[t][e] = multiply_add(quant, thin[l * ITEM_THIN + t], unscaled[t][e]);
            }
        }
    }
    FOR_UNROLLED (int e = 0; e < ITEM_LONG; e++)
        FOR_UNROLLED (int t = 0; t < ITEM_THIN; t++)
            sums[t][e] = multiply_add(widen_fp16(pairs[e][0]), unscaled[t][e], sums[t][e]);
}

/* `lane` is the work-item's place along k. */
INLINE void sum_blocks(panel long_panel, panel thin_panel, thread_map lines, uint lane, const work_unit *unit,
                       float sums[ITEM_THIN][ITEM_LONG])
{
    const index_t blocks = (unit->steps - 1) * LANES_K + unit->last_depth / BLOCK_LENGTH;
    uint next[ITEM_LONG][WORD_PAIRS], current[ITEM_LONG][WORD_PAIRS];
    load_blocks(long_panel, lines, min((index_t)lane, blocks - 1), next);
    FOR_NO_UNROLL (index_t block = lane; block < blocks; block += LANES_K) {
        align_blocks(next, lane, current);
        if (block + LANES_K < blocks)
            load_blocks(long_panel, lines, block + LANES_K, next);
        multiply_blocks(current, thin_panel, lane, sums);
        thin_panel = advance_panel(thin_panel, 1);
    }
}

#endif

#endif
