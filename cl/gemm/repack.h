/* Copies misaligned operands into scratch, with each column padded with zeros to whole 16-byte vectors.
 * The family defines REPACK, and may define these as 1:
 *
 *   K_MAJOR_ONLY   an operand that is not k-major is transposed as it is copied
 *   REALIGNS       the plan may copy aligned operands too, to make their columns start on cache lines */
#ifndef TB_CL_GEMM_REPACK_H
#define TB_CL_GEMM_REPACK_H

#include "common/vector_access.h"
#include "gemm/tensor_core_input.h"

#ifndef K_MAJOR_ONLY
#define K_MAJOR_ONLY 0
#endif

#ifndef REALIGNS
#define REALIGNS 0
#endif

#define A_TRANSPOSED (K_MAJOR_ONLY && !A_K_MAJOR)
#define B_TRANSPOSED (K_MAJOR_ONLY && !B_K_MAJOR)
#define A_PACKED (SPLITS_FP32 || A_TRANSPOSED || (REPACK && ALIGN_A < MAX_VECTOR_BYTES))
#define B_PACKED (SPLITS_FP32 || B_TRANSPOSED || (REPACK && ALIGN_B < MAX_VECTOR_BYTES))

/* Whether the main kernel reads the operand k-major, after any transposing. */
#define A_READ_K_MAJOR (A_K_MAJOR || A_TRANSPOSED)
#define B_READ_K_MAJOR (B_K_MAJOR || B_TRANSPOSED)

/* The plan asks for a copy without knowing the leading dimension. It is skipped if the columns start on
 * cache lines already. */
INLINE bool is_realigned(tb_gemm_matrix matrix, ulong planned_vectors)
{
    return REALIGNS && planned_vectors && (uint)(matrix.offset | matrix.ld) % (128 / AB_BYTES);
}

INLINE bool is_a_copied(const tb_gemm_operands *o, const tb_gemm_schedule *s)
{
    return A_PACKED || is_realigned(o->a, s->a_vectors);
}

INLINE bool is_b_copied(const tb_gemm_operands *o, const tb_gemm_schedule *s)
{
    return B_PACKED || is_realigned(o->b, s->b_vectors);
}

#if (A_PACKED || B_PACKED || REALIGNS) && !SPLITS_FP32

#define REPACK_THREADS 256
#define VECTOR_LENGTH (MAX_VECTOR_BYTES / AB_BYTES)

/* Copies vector number `vector` of one product, with loads of `width` elements. */
INLINE void repack_vector(global const ab_t *from, index_t ld, index_t rows, const int width, index_t vector,
                          tb_gemm_matrix packed, global ab_t *to)
{
    index_t column_vectors = (index_t)packed.ld / VECTOR_LENGTH;
    index_t column = vector / column_vectors, row = (vector - column * column_vectors) * VECTOR_LENGTH;
    from += row + column * ld;
    ab_t values[VECTOR_LENGTH] = {0};
    FOR_UNROLLED (int e = 0; e < VECTOR_LENGTH; e += width)
        if (row + e < rows)
            LOAD_VECTOR(global, ab_t, from + e, width, values + e);
    STORE_VECTOR(global, ab_t, values, VECTOR_LENGTH, to + packed.offset + (ulong)vector * VECTOR_LENGTH);
}

/* This many adjacent work-items write adjacent vectors of a column, so that a warp both reads and writes
 * whole 32-byte sectors. */
#define TRANSPOSE_VECTORS 4

INLINE void transpose_vector(global const ab_t *from, index_t ld, index_t depth, index_t outer_count,
                             index_t vector, tb_gemm_matrix packed, global ab_t *to)
{
    index_t segment = vector / TRANSPOSE_VECTORS, k_block = segment / outer_count,
            outer = segment - k_block * outer_count;
    index_t k = (k_block * TRANSPOSE_VECTORS + vector % TRANSPOSE_VECTORS) * VECTOR_LENGTH;
    ab_t values[VECTOR_LENGTH] = {0};
    FOR_UNROLLED (int e = 0; e < VECTOR_LENGTH; e++)
        if (k + e < depth)
            values[e] = from[outer + (k + e) * ld];
    STORE_VECTOR(global, ab_t, values, VECTOR_LENGTH, to + packed.offset + (k + outer * packed.ld));
}

/* A work-item for each vector of A, then for each of B. */
kernel __attribute__((reqd_work_group_size(REPACK_THREADS, 1, 1))) void
repack(GEMM_PARAMETERS(tb_gemm_schedule))
{
    index_t vector = (index_t)get_group_id(0) * REPACK_THREADS + get_local_id(0);
    bool is_a = (A_PACKED || REALIGNS) && vector < (index_t)schedule.a_vectors;
    tb_gemm_matrix packed = is_a ? schedule.packed_a : schedule.packed_b;
    vector -= is_a ? 0 : (index_t)schedule.a_vectors;
    if (is_a ? !is_a_copied(&operands, &schedule)
             : !is_b_copied(&operands, &schedule) || vector >= (index_t)schedule.b_vectors)
        return;
    index_t product_vectors = packed.stride / VECTOR_LENGTH, product = vector / product_vectors;
    vector -= product * product_vectors;
    global ab_t *to = (global ab_t *)scratch + product * packed.stride;
    global const ab_t *from =
        is_a ? a + a_start(&operands, table, product) : b + b_start(&operands, table, product);
    if (is_a && A_TRANSPOSED)
        transpose_vector(from, operands.a.ld, operands.k, operands.m, vector, packed, to);
    else if (is_a)
        repack_vector(from, operands.a.ld,
                      A_K_MAJOR ? (index_t)operands.k / A_BLOCK * A_BLOCK_WORDS : operands.m,
                      ALIGN_A / AB_BYTES, vector, packed, to);
    else if (B_TRANSPOSED)
        transpose_vector(from, operands.b.ld, operands.k, operands.n, vector, packed, to);
    else
        repack_vector(from, operands.b.ld,
                      B_K_MAJOR ? (index_t)operands.k / B_BLOCK * B_BLOCK_WORDS : operands.n,
                      ALIGN_B / AB_BYTES, vector, packed, to);
}

#endif

/* Where the main kernel reads an operand: in its own buffer, or in scratch. */
typedef struct {
    global const ab_t *first; /* the products' offsets are relative to this */
    ulong ld;
} source;

INLINE source a_source(global const ab_t *a, global const uchar *scratch, const tb_gemm_operands *o,
                       const tb_gemm_schedule *s)
{
    return is_a_copied(o, s) ? (source){(global const ab_t *)scratch + s->packed_a.offset, s->packed_a.ld}
                             : (source){a + o->a.offset, o->a.ld};
}

INLINE source b_source(global const ab_t *b, global const uchar *scratch, const tb_gemm_operands *o,
                       const tb_gemm_schedule *s)
{
    return is_b_copied(o, s) ? (source){(global const ab_t *)scratch + s->packed_b.offset, s->packed_b.ld}
                             : (source){b + o->b.offset, o->b.ld};
}

INLINE ulong a_product_offset(const tb_gemm_operands *o, const tb_gemm_schedule *s,
                              global const tb_gemm_listing *table, index_t product)
{
    return is_a_copied(o, s) ? product * s->packed_a.stride : a_start(o, table, product) - o->a.offset;
}

INLINE ulong b_product_offset(const tb_gemm_operands *o, const tb_gemm_schedule *s,
                              global const tb_gemm_listing *table, index_t product)
{
    return is_b_copied(o, s) ? product * s->packed_b.stride : b_start(o, table, product) - o->b.offset;
}

#endif
