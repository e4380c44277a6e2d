/* Copies misaligned operands into the scratch, with each column padded with zeros to whole 16-byte vectors.
 * The family defines REPACK; operands that are fully aligned stay where they are. */
#ifndef TB_CL_GEMM_REPACK_H
#define TB_CL_GEMM_REPACK_H

#include "gemm/common.h"
#include "runs.h"

#define A_PACKED (REPACK && ALIGN_A < RUN_BYTES)
#define B_PACKED (REPACK && ALIGN_B < RUN_BYTES)

#if A_PACKED || B_PACKED

#define REPACK_THREADS 256
#define VECTOR_LENGTH (RUN_BYTES / ELEMENT_BYTES)

/* `vector` counts within one product. */
INLINE void repack_vector(global const element *from, index ld, index rows, const int run, index vector,
                          tb_gemm_matrix packed, global element *to)
{
    index column_vectors = (index)packed.ld / VECTOR_LENGTH;
    index column = vector / column_vectors, row = (vector - column * column_vectors) * VECTOR_LENGTH;
    from += row + column * ld;
    element values[VECTOR_LENGTH] = {0};
    UNROLL
    for (int e = 0; e < VECTOR_LENGTH; e += run)
        if (row + e < rows)
            READ_RUN(global, element, from + e, run, values + e);
    WRITE_RUN(global, element, values, VECTOR_LENGTH, to + packed.offset + (ulong)vector * VECTOR_LENGTH);
}

/* A work-item for each vector of A, then for each of B. */
kernel __attribute__((reqd_work_group_size(REPACK_THREADS, 1, 1))) void
repack(GEMM_PARAMETERS(tb_gemm_schedule))
{
    index vector = (index)get_group_id(0) * REPACK_THREADS + get_local_id(0);
    bool is_a = A_PACKED && vector < (index)schedule.a_vectors;
    tb_gemm_matrix packed = is_a ? schedule.packed_a : schedule.packed_b;
    vector -= is_a ? 0 : (index)schedule.a_vectors;
    if (!is_a && (!B_PACKED || vector >= (index)schedule.b_vectors))
        return;
    index product_vectors = packed.stride / VECTOR_LENGTH, product = vector / product_vectors;
    vector -= product * product_vectors;
    global element *to = (global element *)scratch + product * packed.stride;
    if (is_a)
        repack_vector(a + a_start(&operands, table, product), operands.a.ld,
                      A_K_MAJOR ? operands.k : operands.m, ALIGN_A / ELEMENT_BYTES, vector, packed, to);
    else
        repack_vector(b + b_start(&operands, table, product), operands.b.ld,
                      B_K_MAJOR ? operands.k : operands.n, ALIGN_B / ELEMENT_BYTES, vector, packed, to);
}

#endif

/* An operand as the main kernel finds it, repacked or not. */
typedef struct {
    global const element *first; /* where the batch's offsets count from */
    ulong ld;
} source;

INLINE source a_source(global const element *a, global const uchar *scratch, const tb_gemm_operands *o,
                       const tb_gemm_schedule *s)
{
    return A_PACKED ? (source){(global const element *)scratch + s->packed_a.offset, s->packed_a.ld}
                    : (source){a + o->a.offset, o->a.ld};
}

INLINE source b_source(global const element *b, global const uchar *scratch, const tb_gemm_operands *o,
                       const tb_gemm_schedule *s)
{
    return B_PACKED ? (source){(global const element *)scratch + s->packed_b.offset, s->packed_b.ld}
                    : (source){b + o->b.offset, o->b.ld};
}

INLINE ulong a_product_offset(const tb_gemm_operands *o, const tb_gemm_schedule *s,
                              global const tb_gemm_listing *table, index product)
{
    return A_PACKED ? product * s->packed_a.stride : a_start(o, table, product) - o->a.offset;
}

INLINE ulong b_product_offset(const tb_gemm_operands *o, const tb_gemm_schedule *s,
                              global const tb_gemm_listing *table, index product)
{
    return B_PACKED ? product * s->packed_b.stride : b_start(o, table, product) - o->b.offset;
}

#endif
