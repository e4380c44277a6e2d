/* The main loop of skinny.cl where the long operand has blocks and ITEM_K is their length. A work-item loads
 * whole blocks, one step ahead. It sums each block's integers times the thin operand, and then scales that
 * sum once.
 *
 * The thin operand passes through local memory. That widens it once for the work-group, and a load from the
 * cache would wait behind those of the next blocks. */
#ifndef TB_CL_GEMM_SKINNY_BLOCKS_H
#define TB_CL_GEMM_SKINNY_BLOCKS_H

#include "gemm/panel.h"

#if THIN_M
#define LONG_TYPE B_TYPE
#define THIN_TYPE A_TYPE
#else
#define LONG_TYPE A_TYPE
#define THIN_TYPE B_TYPE
#endif

#define TAKES_WHOLE_BLOCKS (TYPE_HAS_BLOCKS(LONG_TYPE) && ITEM_K == BLOCK_LENGTH)

#if TAKES_WHOLE_BLOCKS

#define LONG_WORDS TYPE_BLOCK_WORDS(LONG_TYPE)
#define LONG_ALIGN (THIN_M ? ALIGN_B : ALIGN_A)
#define WORD_PAIRS CEIL_DIV(LONG_WORDS, 2)
#define RUN_K 4 /* the elements that are decoded at once */

/* The thin operand is loaded in whole vectors or in single elements. They stay as they are stored until the
 * next step, since widening them would wait for the load. */
typedef TYPE_STORAGE(THIN_TYPE) thin_t;
#if THIN_K_MAJOR && (THIN_M ? ALIGN_A : ALIGN_B) == MAX_VECTOR_BYTES
typedef uint4 thin_vector;
#else
typedef thin_t thin_vector;
#endif
#define THIN_WIDTH (int)(sizeof(thin_vector) / sizeof(thin_t))
#define THIN_LOADS CEIL_DIV(ITEM_THIN *TILE_K / THIN_WIDTH, THREADS)

/* A step of the thin operand. The padding after each block avoids bank conflicts. */
typedef float4 thin_step[ITEM_THIN][LANES_K][BLOCK_LENGTH / RUN_K + 1];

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

/* The first element of a work-item's load, counted along k and then across the thin side. */
INLINE uint thin_element(const int load)
{
    return (load * THREADS + (uint)get_local_id(0)) * THIN_WIDTH;
}

/* Positions beyond the matrix are clamped. Their products are never used. */
INLINE void load_thin(panel x, uint depth, thin_vector vectors[THIN_LOADS])
{
    FOR_UNROLLED (int load = 0; load < THIN_LOADS; load++) {
        const uint t = min(thin_element(load) / TILE_K, x.extent - 1);
        const uint k = min(thin_element(load) % TILE_K, depth - THIN_WIDTH);
        vectors[load] = *(global const thin_vector *)((global const thin_t *)x.at +
                                                      (x.k_major ? k + t * x.ld : t + k * x.ld));
    }
}

INLINE void store_thin(const thin_vector vectors[THIN_LOADS], local thin_step *to)
{
    const int width = MIN(THIN_WIDTH, RUN_K);
    FOR_UNROLLED (int load = 0; load < THIN_LOADS; load++) {
        const uint t = thin_element(load) / TILE_K, k = thin_element(load) % TILE_K;
        const union {
            thin_vector vector;
            thin_t elements[THIN_WIDTH];
        } loaded = {vectors[load]};
        FOR_UNROLLED (int first = 0; first < THIN_WIDTH; first += width) {
            float run[RUN_K];
            FOR_UNROLLED (int e = 0; e < width; e++)
                run[e] = WIDEN(THIN_TYPE, loaded.elements[first + e]);
            if (t < ITEM_THIN)
                STORE_VECTOR(local, float, run, width,
                             (local float *)(*to)[t][k / BLOCK_LENGTH] + k % BLOCK_LENGTH + first);
        }
    }
}

INLINE void multiply_blocks(uint pairs[ITEM_LONG][WORD_PAIRS], local thin_step *thin, uint lane,
                            float sums[ITEM_THIN][ITEM_LONG])
{
    float unscaled[ITEM_THIN][ITEM_LONG] = {{0}};
    FOR_UNROLLED (int run = 0; run < BLOCK_LENGTH / RUN_K; run++) {
        float values[ITEM_THIN][RUN_K];
        FOR_UNROLLED (int t = 0; t < ITEM_THIN; t++)
            LOAD_VECTOR(local, float, (local const float *)&(*thin)[t][lane][run], RUN_K, values[t]);
        FOR_UNROLLED (int l = 0; l < RUN_K; l++) {
            FOR_UNROLLED (int e = 0; e < ITEM_LONG; e++) {
                const float quant = quant_as_float(pairs[e], run * RUN_K + l);
                FOR_UNROLLED (int t = 0; t < ITEM_THIN; t++)
                    unscaled[t][e] = multiply_add(quant, values[t][l], unscaled[t][e]);
            }
        }
    }
    FOR_UNROLLED (int e = 0; e < ITEM_LONG; e++)
        FOR_UNROLLED (int t = 0; t < ITEM_THIN; t++)
            sums[t][e] = multiply_add(widen_fp16(pairs[e][0]), unscaled[t][e], sums[t][e]);
}

/* `lane` is the work-item's place along k. */
INLINE void sum_blocks(panel long_panel, panel thin_panel, thread_map lines, uint lane, const work_unit *unit,
                       local thin_step *thin, float sums[ITEM_THIN][ITEM_LONG])
{
    const index_t blocks = (unit->steps - 1) * LANES_K + unit->last_depth / BLOCK_LENGTH;
    uint next[ITEM_LONG][WORD_PAIRS], current[ITEM_LONG][WORD_PAIRS];
    thin_vector next_thin[THIN_LOADS];
    load_thin(thin_panel, unit->steps > 1 ? TILE_K : unit->last_depth, next_thin);
    load_blocks(long_panel, lines, min((index_t)lane, blocks - 1), next);
    FOR_NO_UNROLL (index_t step = 0; step < unit->steps; step++) {
        const index_t block = step * LANES_K + lane;
        store_thin(next_thin, thin);
        align_blocks(next, lane, current);
        if (step + 1 < unit->steps) {
            load_thin(advance_panel(thin_panel, step + 1), step + 2 < unit->steps ? TILE_K : unit->last_depth,
                      next_thin);
            load_blocks(long_panel, lines, min(block + LANES_K, blocks - 1), next);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (block < blocks)
            multiply_blocks(current, thin, lane, sums);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

#endif

#endif
