/* Matvec's test operands and reference. */
#include "ops/matvec/matvec.h"

#include "base/array.h"
#include "base/sizes.h"
#include "verify/blas_matrices.h"

enum { PERIOD_X = 4093 };

typedef struct {
    tb_matvec_desc desc;
    tb_matrix_shape shape;
    tb_complex alpha, beta;
} test_desc;

static clblas_status set_up(tb_test_case *test)
{
    test_desc *made = tb_test_allocate_desc(test, sizeof *made);
    if (!made)
        return tb_out_of_memory();
    const tb_type *type = tb_problem_type(&test->problem);
    const tb_matrix_shape shape = made->shape = tb_matvec_shape(&test->problem);
    tb_matvec_desc *desc = &made->desc;
    *desc = (tb_matvec_desc){type->code, .batch = test->problem.field[TB_MATVEC_BATCH]};
    tb_test_operand *a = tb_test_add_matrix(test, &shape, desc->batch, TB_READ, &desc->a);
    tb_vector_use x = {"x", NULL, tb_matvec_inputs(&shape), desc->batch, TB_READ};
    tb_vector_use y = {"y", NULL, tb_matvec_outputs(&shape), desc->batch, TB_WRITTEN};
    if (shape.structure == TB_TRIANGULAR) {
        /* A benchmark repeats the product, which must not make x grow too fast. */
        tb_test_make_dominant(a);
        x.access |= TB_WRITTEN;
        tb_test_add_strided(test, &x, -2, 0, &desc->x);
        made->alpha = tb_real(1);
        return CLBLAS_SUCCESS;
    }
    y.access |= !tb_is_real_value(tb_complex_of(test->options.beta), 0) || test->options.has_device_scalars
                    ? TB_READ
                    : 0;
    bool is_gemv = shape.structure == TB_GENERAL && shape.storage == TB_STORAGE_FULL;
    tb_test_add_strided(test, &x, -2, PERIOD_X, &desc->x);
    tb_test_add_strided(test, &y, 3, is_gemv ? TB_PERIOD_MATRIX : 0, &desc->y);
    made->alpha = tb_test_add_scalar(test, "alpha", type, test->options.alpha, &desc->alpha);
    made->beta = tb_test_add_scalar(test, "beta", type, test->options.beta, &desc->beta);
    return CLBLAS_SUCCESS;
}

/* Lays out each different x of the batch in BLAS's order. */
static clblas_status prepare(tb_test_case *test)
{
    const test_desc *made = test->desc;
    const tb_test_operand *operand = &test->operands[TB_MATVEC_X];
    uint64_t length = operand->axes[0].length, count = length * operand->axes[1].period;
    tb_complex *x = test->worked_out = calloc(count, sizeof *x);
    for (uint64_t i = 0; x && i < count; i++)
        x[i] = tb_test_vector_value(operand, &made->desc.x, i % length, i / length);
    return x ? CLBLAS_SUCCESS : tb_out_of_memory();
}

static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    const test_desc *made = test->desc;
    const tb_test_operand *a = &test->operands[TB_MATVEC_A], *y = &test->operands[output];
    const tb_complex *x = (tb_complex *)test->worked_out + index[1] * tb_matvec_inputs(&made->shape);
    uint64_t i = tb_test_reorder(y, output == TB_MATVEC_X ? &made->desc.x : &made->desc.y, index[0]);
    tb_sum sum = tb_test_row_sum(a, &made->shape, i, index[1], x);
    if (made->shape.structure != TB_GENERAL)
        tb_sum_add(&sum, tb_cmul(tb_test_diagonal(a, &made->shape, i), x[i]));
    return tb_expect_plus(test, tb_expect_sum(test, made->alpha, sum), made->beta, tb_test_value(y, index));
}

static tb_problem sized(const tb_problem *like, tb_matrix_shape shape, uint64_t m, uint64_t n, uint64_t k)
{
    bool is_general = shape.structure == TB_GENERAL, is_band = shape.storage == TB_STORAGE_BAND;
    shape.m = is_general ? m : n;
    shape.n = n;
    shape.kl = is_general && is_band ? k : 0;
    shape.ku = shape.kl / 2;
    shape.k = !is_general && is_band ? k : 0;
    tb_shape_complete(&shape, tb_problem_type(like));
    return tb_matvec_problem(like->field[TB_PRECISION], &shape, is_general && !is_band && m < 9 ? 4 : 1);
}

static void shrink(tb_problem *problem, tb_shrink how)
{
    bool is_tiny = how == TB_SHRINK_TINY;
    *problem =
        sized(problem, tb_matvec_shape(problem), is_tiny ? 5 : 276, is_tiny ? 7 : 300, is_tiny ? 2 : 150);
}

/* The caller's structure in each storage, and then the other structures, which some programs serve too. */
static size_t samples(const tb_self_check *check, tb_sample *samples)
{
    const tb_problem *like = check->problem;
    tb_matrix_shape full = tb_matvec_shape(like), band = full, other = full;
    bool is_general = full.structure == TB_GENERAL, is_transposed = tb_is_transposed(full.op);
    full.storage = TB_STORAGE_FULL;
    band.storage = TB_STORAGE_BAND;
    other.storage = is_general ? TB_STORAGE_FULL : TB_STORAGE_PACKED;
    other.is_lower = !is_general && !full.is_lower;
    uint64_t long_side = is_general ? 20011 : 151;
    const tb_problem problems[] = {
        sized(like, full, 5, 7, 0),
        sized(like, full, 276, 300, 0),
        sized(like, band, 277, 301, 150),
        sized(like, other, is_transposed ? long_side : 12, is_transposed && is_general ? 12 : long_side, 0),
        sized(like, (tb_matrix_shape){TB_GENERAL, TB_STORAGE_BAND, .op = TB_CONJUGATE_TRANSPOSED}, 90, 70,
              40),
        sized(like, (tb_matrix_shape){TB_GENERAL, TB_STORAGE_FULL, .op = TB_PLAIN}, 90, 70, 0),
        sized(like, (tb_matrix_shape){TB_HERMITIAN, TB_STORAGE_PACKED, .op = TB_CONJUGATED}, 0, 70, 0),
        sized(like, (tb_matrix_shape){TB_TRIANGULAR, TB_STORAGE_BAND, .is_lower = true, .is_unit = true}, 0,
              300, 3),
    };
    return tb_samples_of(check, problems, TB_COUNT(problems), samples);
}

const tb_verifier tb_matvec_verifier = {.options = TB_TAKES_ALPHA | TB_TAKES_BETA,
                                        .set_up = set_up,
                                        .prepare = prepare,
                                        .reference = reference,
                                        .shrink = shrink,
                                        .samples = samples};
