/* A work-item's ITEM_M x ITEM_N sums: multiplying into them, and storing them. Its rows come in vectors of
 * VECTOR_M, and its columns in vectors of VECTOR_N. With SWEEP, the multiply-adds go row by row. */
#ifndef TB_CL_GEMM_REGISTER_TILE_H
#define TB_CL_GEMM_REGISTER_TILE_H

#include "gemm/common.h"

#if IS_INTEGER && TILE_K < 4
#error "TILE_K must be at least 4 for int8"
#elif IS_INTEGER
#define K_PACK 4
#define read_inputs read_packs
#else
#define read_inputs read_block
#endif

#include "common/dot4.h"
#include "gemm/packed_panel.h"
#include "gemm/split_k.h"

/* Without an instruction for packs, their bytes take a pass each, so that only one of each is unpacked at a
 * time. */
#if IS_INTEGER && !HAS_DOT4
#define PASSES K_PACK
#define multiply_add_inputs(a, b, pass, sum) add_byte_product(a, b, pass, sum)
#elif IS_INTEGER
#define PASSES 1
#define multiply_add_inputs(a, b, pass, sum) dot4(a, b, sum)
#else
#define PASSES 1
#define multiply_add_inputs(a, b, pass, sum) multiply_add(a, b, sum)
#endif

/* The serpentine order lets each instruction reuse an operand of the one
 * before. */
INLINE void multiply_pass(const acc_t *a, const acc_t *b, const int pass, acc_t sums[ITEM_N][ITEM_M])
{
    const int slow_count = SWEEP ? ITEM_M : ITEM_N, fast_count = SWEEP ? ITEM_N : ITEM_M;
    FOR_UNROLLED (int slow = 0; slow < slow_count; slow++) {
        FOR_UNROLLED (int n = 0; n < fast_count; n++) {
            int fast = slow % 2 ? fast_count - 1 - n : n;
            int i = SWEEP ? slow : fast, j = SWEEP ? fast : slow;
            sums[j][i] = multiply_add_inputs(a[i], b[j], pass, sums[j][i]);
        }
    }
}

/* sums += a b' for one k, or one pack. */
INLINE void outer_product(const acc_t *a, const acc_t *b, acc_t sums[ITEM_N][ITEM_M])
{
    FOR_UNROLLED (int pass = 0; pass < PASSES; pass++)
        multiply_pass(a, b, pass, sums);
}

INLINE void store_partials(const output *out, global acc_t *partials, thread_map rows, thread_map columns,
                           acc_t sums[ITEM_N][ITEM_M])
{
    FOR_UNROLLED (int j = 0; j < ITEM_N; j++)
        FOR_UNROLLED (int i = 0; i < ITEM_M; i += VECTOR_M)
            store_partial_vector(out, partials, position(rows, i), position(columns, j), VECTOR_M,
                                 &sums[j][i]);
}

INLINE void store_tile(const output *out, thread_map rows, thread_map columns, acc_t sums[ITEM_N][ITEM_M])
{
    FOR_UNROLLED (int first = 0; first < ITEM_N; first += VECTOR_N) {
        FOR_UNROLLED (int j = first; j < first + VECTOR_N; j++)
            FOR_UNROLLED (int i = 0; i < ITEM_M; i += VECTOR_M)
                apply_alpha_beta(out, position(rows, i), position(columns, j), VECTOR_M, &sums[j][i]);
        FOR_UNROLLED (int j = first; j < first + VECTOR_N; j++)
            FOR_UNROLLED (int i = 0; i < ITEM_M; i += VECTOR_M)
                store_c_vector(out, position(rows, i), position(columns, j), VECTOR_M, &sums[j][i]);
    }
}

/* All work-items call it. `flag` is for finish_slice(). */
INLINE void store_work_unit(const output *out, const tb_gemm_schedule *s, const work_unit *unit,
                            global uchar *scratch, global uint *control, local uint *flag, thread_map rows,
                            thread_map columns, acc_t sums[ITEM_N][ITEM_M])
{
    if (unit->is_slice) {
        store_partials(out, slice_partials(scratch, s, unit->split_tile, unit->slice), rows, columns, sums);
        finish_slice(out, s, unit, scratch, control, flag);
    } else {
        store_tile(out, rows, columns, sums);
    }
}

#endif
