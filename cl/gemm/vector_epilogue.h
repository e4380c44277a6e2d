/* The epilogue for `length` sums of adjacent rows, from (i, j) down, in vectors as wide as C's alignment
 * allows. i is a multiple of length. Elements outside C or its triangle are skipped.
 *
 * It is two functions so that a caller can load several vectors of C before it stores any. A compiler will
 * not move a load of C above a store, so otherwise each load would pay the full memory latency. */
#ifndef TB_CL_GEMM_VECTOR_EPILOGUE_H
#define TB_CL_GEMM_VECTOR_EPILOGUE_H

#include "common/vector_access.h"
#include "gemm/epilogue.h"

#define C_VECTOR (ALIGN_C / C_BYTES)

INLINE bool is_in_bounds(const output *out, index_t i, index_t j)
{
    return i < out->rows && j < out->columns;
}

/* A mapped C may lack some of the elements within its bounds, but never a part of one of its own vectors. */
INLINE bool is_inside(const output *out, index_t i, index_t j)
{
#if C_IS_MAPPED
    if (!is_mapped(&out->map, i, j))
        return false;
#endif
    return is_in_bounds(out, i, j);
}

/* The offset of C(i + r, j), for a constant r. It is added last, where it costs no instruction. */
INLINE ulong vector_offset(const output *out, index_t i, index_t j, const int r)
{
#if C_IS_MAPPED
    return offset_in_c(out, i + r, j);
#else
    return (ulong)offset_in_c(out, i, j) + r;
#endif
}

/* Stores a vector that lies inside C. One that the diagonal cuts is stored element by element. */
INLINE void store_results(const output *out, index_t i, index_t j, global c_t *to, const int width,
                          const c_t *results)
{
    if (is_all_in_triangle(out, i, j, width, 1))
        STORE_VECTOR(global, c_t, results, width, to);
    else if (width > 1 && is_any_in_triangle(out, i, j, width, 1))
        FOR_UNROLLED (int e = 0; e < width; e++)
            if (is_in_triangle(out, i + e, j))
                to[e] = results[e];
}

/* sums = alpha sums + beta C. Each sum's place then holds a value_t, for store_c_vector(). */
INLINE void apply_alpha_beta(const output *out, index_t i, index_t j, const int length, acc_t *sums)
{
    const int width = MIN(length, C_VECTOR);
    FOR_UNROLLED (int r = 0; r < length; r += width) {
        c_t old[C_VECTOR] = {0};
        if (!is_zero_value(out->beta) && is_inside(out, i + r, j) &&
            is_any_in_triangle(out, i + r, j, width, 1))
            LOAD_VECTOR(global, c_t, out->old + vector_offset(out, i, j, r), width, old);
        FOR_UNROLLED (int e = 0; e < width; e++)
            sums[r + e] = value_as_sum(
                update_c(out, i + r + e, j, widen_c(old[e]), apply_alpha(out, i + r + e, j, sums[r + e])));
    }
}

/* C = activation(scaled + bias) */
INLINE void store_c_vector(const output *out, index_t i, index_t j, const int length, const acc_t *scaled)
{
    const int width = MIN(length, C_VECTOR);
    FOR_UNROLLED (int r = 0; r < length; r += width) {
        c_t results[C_VECTOR];
        FOR_UNROLLED (int e = 0; e < width; e++)
            results[e] = apply_epilogue(out, i + r + e, j, sum_as_value(scaled[r + e]));
        if (is_inside(out, i + r, j))
            store_results(out, i + r, j, out->c + vector_offset(out, i, j, r), width, results);
    }
}

#endif
