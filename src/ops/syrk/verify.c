/* The test operands and reference of the updates of a triangle. The axes of A and B are (k, n, batch). */
#include "ops/syrk/syrk.h"

#include "base/array.h"
#include "base/sizes.h"
#include "verify/blas_operands.h"
#include "verify/bound.h"

enum { PERIOD_N = 31, PERIOD_K = 65521 };

/* Tensor cores truncate their fp32 sums of 16-bit products, and lose up to a unit roundoff in this many
 * terms. Where the terms have one sign, as a row's products with itself do, those errors add up instead of
 * cancelling. */
enum { TERMS_PER_TRUNCATION = 4 };

typedef struct {
    tb_syrk_desc desc;
    tb_syrk_desc column_major; /* its options, in the terms of the test's operands */
    tb_complex alpha, beta;
} test_desc;

static size_t leading_dimension(const tb_test_case *test, uint64_t rows)
{
    return tb_max(rows, 1) + (test->options.is_padded ? TB_FULL_ALIGNMENT : 0);
}

static void add_input(tb_test_case *test, const tb_syrk_desc *d, size_t which, const char *name,
                      clblas_matrix *matrix)
{
    bool is_k_major = tb_syrk_is_k_major(d, which);
    tb_test_operand *operand =
        tb_test_add(test, name, tb_type_of(d->type), TB_READ, TB_FULL_ALIGNMENT, &matrix->buffer);
    matrix->offset = operand->tensor.offset;
    matrix->ld = leading_dimension(test, is_k_major ? d->k : d->n);
    matrix->stride = tb_mul(matrix->ld, is_k_major ? d->n : d->k);
    tb_test_add_axis(operand, d->k, is_k_major ? 1 : matrix->ld, PERIOD_K, 0);
    tb_test_add_axis(operand, d->n, is_k_major ? matrix->ld : 1, PERIOD_N, 0);
    tb_test_add_axis(operand, d->batch, matrix->stride, TB_PERIOD_BATCH, 0);
}

static void add_output(tb_test_case *test, const tb_syrk_desc *d, clblas_matrix *matrix)
{
    bool is_upper = d->uplo == CLBLAS_UPPER;
    tb_complex beta = {test->options.beta[0], d->is_hermitian ? 0 : test->options.beta[1]};
    tb_test_operand *operand = tb_test_add(test, "c", tb_type_of(d->type),
                                           tb_is_real_value(beta, 0) ? TB_WRITTEN : TB_READ | TB_WRITTEN,
                                           TB_FULL_ALIGNMENT, &matrix->buffer);
    matrix->offset = operand->tensor.offset;
    matrix->ld = leading_dimension(test, d->n);
    const tb_test_matrix triangle = {TB_STORAGE_FULL,
                                     d->n,
                                     d->n,
                                     is_upper ? 0 : d->n,
                                     is_upper ? d->n : 0,
                                     .ld = matrix->ld,
                                     .row_period = PERIOD_N,
                                     .column_period = PERIOD_N};
    matrix->stride = tb_test_add_matrix_axes(operand, &triangle, d->batch);
}

static clblas_status set_up(tb_test_case *test)
{
    test_desc *made = tb_test_allocate_desc(test, sizeof *made);
    if (!made)
        return tb_out_of_memory();
    tb_syrk_desc *desc = &made->desc, *d = &made->column_major;
    *desc = *d = tb_syrk_describe(&test->problem);
    bool are_swapped = test->options.is_row_major && desc->update != TB_RANK_K;
    if (test->options.is_row_major) {
        desc->layout = d->layout = CLBLAS_ROW_MAJOR;
        tb_syrk_swap_layout(d);
    }
    add_output(test, d, &desc->c);
    add_input(test, d, TB_SYRK_A, are_swapped ? "b" : "a", are_swapped ? &desc->b : &desc->a);
    if (d->update != TB_RANK_K)
        add_input(test, d, TB_SYRK_B, are_swapped ? "a" : "b", are_swapped ? &desc->a : &desc->b);
    made->alpha = tb_test_add_scalar(test, "alpha", tb_syrk_scalar_type(d, TB_SYRK_ALPHA),
                                     test->options.alpha, &desc->alpha);
    made->beta = tb_test_add_scalar(test, "beta", tb_syrk_scalar_type(d, TB_SYRK_BETA), test->options.beta,
                                    &desc->beta);
    return CLBLAS_SUCCESS;
}

static tb_expected product(const tb_test_case *test, tb_complex alpha, size_t left, size_t right,
                           const uint64_t *index)
{
    const tb_syrk_desc *d = &((const test_desc *)test->desc)->column_major;
    bool conjugates_right = d->update == TB_PRODUCT ? d->trans_b == CLBLAS_CONJ_TRANS
                                                    : d->is_hermitian && d->trans_a == CLBLAS_NO_TRANS;
    tb_sum sum = {0};
    tb_sum_add_dot(&sum,
                   (tb_line){&test->operands[left], (uint64_t[]){0, index[0], index[2]},
                             d->trans_a == CLBLAS_CONJ_TRANS},
                   (tb_line){&test->operands[right], (uint64_t[]){0, index[1], index[2]}, conjugates_right});
    tb_expected e = tb_expect_sum(test, alpha, sum);
    const tb_type *type = tb_type_of(d->type);
    if (tb_type_is_widened(type))
        e.bound +=
            (double)d->k / TERMS_PER_TRUNCATION * tb_unit_roundoff(type->accumulator) * tb_cabs(e.value);
    return e;
}

static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    const test_desc *made = test->desc;
    const tb_syrk_desc *d = &made->column_major;
    tb_expected e =
        product(test, made->alpha, TB_SYRK_A, d->update == TB_RANK_K ? TB_SYRK_A : TB_SYRK_B, index);
    e = tb_expect_plus(test, e, made->beta, tb_test_value(&test->operands[output], index));
    if (d->update == TB_RANK_2K) {
        tb_expected second =
            product(test, d->is_hermitian ? tb_conj(made->alpha) : made->alpha, TB_SYRK_B, TB_SYRK_A, index);
        second.bound += e.bound + tb_storage_error(tb_type_of(d->type), tb_cabs(e.value) + e.bound);
        e = tb_expect_plus(test, second, tb_real(1), e.value);
    }
    bool keeps_c = (!d->k || tb_is_real_value(made->alpha, 0)) && tb_is_real_value(made->beta, 1);
    if (d->is_hermitian && index[TB_AXIS_IS_DIAGONAL] && !keeps_c)
        e.value.im = 0;
    return e;
}

static void shrink(tb_problem *problem, tb_shrink how)
{
    uint64_t *f = problem->field;
    f[TB_SYRK_N] = tb_min(f[TB_SYRK_N], how == TB_SHRINK_TINY ? 24 : 296 - (how == TB_SHRINK_MISALIGNED));
    f[TB_SYRK_K] = tb_min(f[TB_SYRK_K], how == TB_SHRINK_TINY ? 40 : 328 - (how == TB_SHRINK_MISALIGNED));
    f[TB_SYRK_BATCH] = tb_min(f[TB_SYRK_BATCH], 2);
}

const tb_verifier tb_syrk_verifier = {
    .options = TB_TAKES_ALPHA | TB_TAKES_BETA, .set_up = set_up, .reference = reference, .shrink = shrink};
