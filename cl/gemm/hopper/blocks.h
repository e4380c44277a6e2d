/* The consumers' main loop of hopper.cl for block weights.
 *
 * The weights are wgmma's first operand, which comes from registers, so each warpgroup decodes 64 lines of
 * them. */
#ifndef TB_CL_GEMM_HOPPER_BLOCKS_H
#define TB_CL_GEMM_HOPPER_BLOCKS_H

#include "gemm/hopper/multiply.h"
#include "gemm/weights.h"

#if HAS_BLOCKS

#define STEP_BLOCKS (TILE_K / BLOCK_LENGTH)
#define DENSE_K_MAJOR (WEIGHTS_ARE_A ? B_K_MAJOR : A_K_MAJOR)

/* A lane's part of one block of its two lines, as wgmma takes it for each half of the block. */
typedef struct {
    uint pairs[2][4];
    float scales[2];
} block_fragment;

INLINE block_fragment decode_lines(local const ushort *blocks)
{
    block_fragment f;
    FOR_UNROLLED (int h = 0; h < 2; h++) {
        local const ushort *block = blocks + weight_line(h) * (WEIGHT_LINE_BYTES / 2);
        uint pairs[4];
        decode_fragment(block, pairs);
        FOR_UNROLLED (int part = 0; part < 4; part++)
            f.pairs[part / 2][part % 2 * 2 + h] = pairs[part];
        f.scales[h] = widen_fp16(block[0]);
    }
    return f;
}

/* Starts the product of one block with one part of the activations. */
INLINE void start_product(const block_fragment *f, uint dense, const int block, const int part, float *sums)
{
    const uint run = dense + (block / 2 * DENSE_RUN_BYTES + part * PART_BYTES) / 16;
    wgmma_fence();
    FOR_UNROLLED (int half_block = 0; half_block < 2; half_block++)
        WGMMA_FROM_REGISTERS(sums, f->pairs[half_block],
                             make_descriptor(run, DENSE_K_MAJOR, block % 2 * BLOCK_LENGTH + half_block * 16),
                             !DENSE_K_MAJOR, half_block);
    wgmma_commit();
}

/* With a second set of registers for the products, each is scaled while the next is on the tensor cores.
 * Three warpgroups have no room for that, and keep the tensor cores busy by taking turns. */
#define LAG (WARPGROUPS < 3)
#define STEP_PRODUCTS (STEP_BLOCKS * WGMMA_PARTS)

INLINE void multiply_step(local const ushort *blocks, uint dense, float *sums)
{
    float products[1 + LAG][PART_SUMS];
    block_fragment f[2] = {decode_lines(blocks)};
    FOR_UNROLLED (int i = 0; i < STEP_PRODUCTS + LAG; i++) {
        const int block = i / WGMMA_PARTS, done = i - LAG;
        if (i < STEP_PRODUCTS)
            start_product(&f[block % 2], dense, block, i % WGMMA_PARTS, products[i % (1 + LAG)]);
        if (done >= 0) {
            float *product = products[done % (1 + LAG)], *to = sums + done % WGMMA_PARTS * PART_SUMS;
            if (LAG && i < STEP_PRODUCTS)
                WGMMA_WAIT_FOR(1, product);
            else
                WGMMA_FINISH(product);
            FOR_UNROLLED (int s = 0; s < PART_SUMS; s++)
                to[s] = fma(f[done / WGMMA_PARTS % 2].scales[s / 2 % 2], product[s], to[s]);
        }
        if (i % WGMMA_PARTS == WGMMA_PARTS - 1 && block + 1 < STEP_BLOCKS)
            f[(block + 1) % 2] = decode_lines(blocks + (block + 1) * WEIGHT_WORDS);
    }
}

/* Puts the sums of a lane's two lines, which are adjacent rows of C, side by side. */
INLINE void pair_rows(float *sums)
{
    const bool is_swapped = weight_line(0) % 2;
    FOR_UNROLLED (int s = 0; s < SUM_COUNT; s += 4) {
        const float old[4] = {sums[s], sums[s + 1], sums[s + 2], sums[s + 3]};
        FOR_UNROLLED (int e = 0; e < 4; e++)
            sums[s + e] = is_swapped ? old[e / 2 + (1 - e % 2) * 2] : old[e / 2 + e % 2 * 2];
    }
}

INLINE void multiply_unit(local local_memory *memory, uint warpgroup, const work_unit *unit, uint turn,
                          tile_scales scales, pipeline_state *state, store_pipeline *stores, float *sums)
{
    FOR_UNROLLED (int s = 0; s < SUM_COUNT; s++)
        sums[s] = 0;
    uint k = unit->k, left = unit->steps;
    NO_UNROLL
    do {
        local const uchar *stage = memory->stages[state->stage];
        mbarrier_wait(shared_address(memory->full + state->stage), state->parity);
        multiply_step((local const ushort *)(stage + 2 * DENSE_RUN_BYTES) + word_at(k) % WORDS_PER_16_BYTES,
                      (shared_address(stage) & 0x3ffff) / 16, sums);
        release_stage(memory, state->stage);
        *state = next_stage(*state);
        k += TILE_K;
    } while (--left > 0);
    if (WEIGHTS_ARE_A)
        pair_rows(sums);
}

#endif

#endif
