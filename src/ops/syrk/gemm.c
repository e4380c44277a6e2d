/* Each update is one GEMM with a triangular C, and one of rank 2k is two. What is tuned is those GEMMs. */
#include "ops/syrk/syrk.h"

#include "core/sequence.h"
#include "core/single_launch.h"
#include "ops/gemm/extended.h"
#include "ops/permute/permute.h"

#include <string.h>

static tb_gemm_extended_desc first_product(const tb_syrk_desc *desc)
{
    tb_gemm_extended_desc gemm = tb_gemm_extended(desc->type, desc->batch);
    clblas_transpose prime = desc->is_hermitian ? CLBLAS_CONJ_TRANS : CLBLAS_TRANS;
    gemm.plain.trans_a = desc->trans_a;
    gemm.plain.trans_b = desc->update == TB_PRODUCT         ? desc->trans_b
                         : desc->trans_a == CLBLAS_NO_TRANS ? prime
                                                            : CLBLAS_NO_TRANS;
    gemm.plain.m = gemm.plain.n = desc->n;
    gemm.plain.k = desc->k;
    gemm.plain.a = desc->a;
    gemm.plain.b = desc->update == TB_RANK_K ? desc->a : desc->b;
    gemm.plain.c = desc->c;
    gemm.triangle = desc->uplo == CLBLAS_UPPER ? TB_UPPER_C : TB_LOWER_C;
    gemm.is_hermitian = desc->is_hermitian;
    gemm.alpha_form = desc->is_hermitian && desc->update == TB_RANK_K ? TB_ALPHA_REAL : TB_ALPHA_AS_STORED;
    tb_gemm_set_scalars(&gemm, desc->alpha, desc->beta);
    return gemm;
}

/* Copies A or B, times `scale`, into one third of a matrix whose k is three times as long. */
static clblas_status copy_to_third(tb_sequence *calls, const tb_syrk_desc *desc, const clblas_matrix *from,
                                   const double scale[2], const clblas_matrix *to)
{
    const bool is_k_major = tb_syrk_is_k_major(desc, TB_SYRK_A);
    const clblas_permute_desc copy = {
        sizeof copy,
        desc->type,
        .rank = 3,
        .lengths = {is_k_major ? desc->k : desc->n, is_k_major ? desc->n : desc->k, desc->batch},
        .x_strides = {1, from->ld, from->stride},
        .y_strides = {1, to->ld, to->stride},
        .alpha = {scale[0], scale[1]},
        .x = from->buffer,
        .y = to->buffer,
        .x_offset = from->offset,
        .y_offset = to->offset,
    };
    return tb_sequence_call(calls, &tb_permute_op, &copy);
}

/* A second GEMM could not add to a write-only C. With B, A and B side by side along k, the update is the one
 * product [B A] [A B]'. A Hermitian one has alpha in one term and its conjugate in the other, so alpha goes
 * into the copy of A. */
static clblas_status update_at_once(tb_sequence *calls, const tb_syrk_desc *desc)
{
    const bool is_k_major = tb_syrk_is_k_major(desc, TB_SYRK_A);
    const uint64_t elements = tb_mul(3, tb_mul(desc->n, desc->k));
    clblas_matrix joined = {.ld = is_k_major ? 3 * desc->k : desc->n, .stride = elements};
    clblas_status status = tb_sequence_reserve(calls, tb_type_of(desc->type), tb_mul(elements, desc->batch),
                                               &joined.buffer, &joined.offset);
    const double one[2] = {1, 0};
    const double alpha[2] = {desc->alpha.value[0], is_k_major ? -desc->alpha.value[1] : desc->alpha.value[1]};
    clblas_matrix thirds[3];
    for (size_t i = 0; i < 3; i++) {
        thirds[i] = joined;
        thirds[i].offset += i * desc->k * (is_k_major ? 1 : desc->n);
        if (!status)
            status = copy_to_third(calls, desc, i == 1 ? &desc->a : &desc->b,
                                   i == 1 && desc->is_hermitian ? alpha : one, &thirds[i]);
    }
    tb_gemm_extended_desc gemm = first_product(desc);
    gemm.plain.k = 2 * desc->k;
    gemm.plain.a = thirds[0];
    gemm.plain.b = thirds[1];
    if (desc->is_hermitian)
        tb_gemm_set_scalars(&gemm, clblas_real(1), desc->beta);
    return status ? status : tb_sequence_call(calls, &tb_gemm_op, &gemm);
}

static clblas_status sequence(tb_sequence *calls, const tb_plan *plan)
{
    (void)plan;
    tb_syrk_desc desc;
    memcpy(&desc, calls->call->arguments.operands, sizeof desc);
    const bool has_two_terms = desc.update == TB_RANK_2K && calls->call->operands[TB_SYRK_A].access;
    if (has_two_terms && calls->call->has_write_only_output && !(desc.is_hermitian && desc.alpha.buffer))
        return update_at_once(calls, &desc);
    tb_gemm_extended_desc gemm = first_product(&desc);
    clblas_status status = tb_sequence_call(calls, &tb_gemm_op, &gemm);
    if (status || !has_two_terms)
        return status;
    gemm.plain.a = desc.b;
    gemm.plain.b = desc.a;
    if (desc.is_hermitian) {
        desc.alpha.value[1] = -desc.alpha.value[1];
        gemm.alpha_form = TB_ALPHA_CONJUGATED;
    }
    tb_gemm_set_scalars(&gemm, desc.alpha, clblas_real(1));
    return tb_sequence_call(calls, &tb_gemm_op, &gemm);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the hook's signature */
static bool suggest(const tb_device *device, const tb_problem *problem, int *values)
{
    (void)device, (void)problem, (void)values;
    return true;
}

const tb_family tb_syrk_gemm = {
    .name = "triangular_gemm",
    .revision = 1,
    .source = "",
    .why_invalid = tb_always_valid,
    .suggest = suggest,
    .sequence = sequence,
};
