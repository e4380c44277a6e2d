/* Rank_update's test operands and reference. */
#include "ops/rank_update/rank_update.h"

#include "base/array.h"
#include "verify/blas_matrices.h"

typedef struct {
    tb_rank_update_desc desc;
    tb_complex alpha;
} test_desc;

/* Only a row-major call conjugates the left vector. */
static void describe_as_row_major(tb_blas_matrix *a)
{
    size_t m = a->m;
    a->layout = CLBLAS_ROW_MAJOR;
    a->m = a->n;
    a->n = m;
    if (a->uplo)
        a->uplo = a->uplo == CLBLAS_UPPER ? CLBLAS_LOWER : CLBLAS_UPPER;
}

static clblas_status set_up(tb_test_case *test)
{
    test_desc *made = tb_test_allocate_desc(test, sizeof *made);
    if (!made)
        return tb_out_of_memory();
    const uint64_t *f = test->problem.field;
    const tb_type *type = tb_problem_type(&test->problem);
    const tb_matrix_shape shape = tb_update_shape(&test->problem);
    tb_rank_update_desc *desc = &made->desc;
    *desc =
        (tb_rank_update_desc){type->code, .rank = f[TB_UPDATE_RANK], .conjugates = f[TB_UPDATE_CONJUGATE]};
    tb_test_add_matrix(test, &shape, 1, TB_READ | TB_WRITTEN, &desc->a);
    if (f[TB_UPDATE_CONJUGATE] == TB_CONJUGATE_LEFT)
        describe_as_row_major(&desc->a);
    tb_test_add_strided(test, &(tb_vector_use){"x", NULL, desc->a.m, 1, TB_READ}, -2, TB_PERIOD_MATRIX,
                        &desc->x);
    if (tb_update_has_y(desc))
        tb_test_add_strided(test, &(tb_vector_use){"y", NULL, desc->a.n, 1, TB_READ}, 3, TB_PERIOD_MATRIX,
                            &desc->y);
    made->alpha = tb_test_add_scalar(test, "alpha", tb_update_alpha_type(desc, type), test->options.alpha,
                                     &desc->alpha);
    return CLBLAS_SUCCESS;
}

static tb_complex value_of(const tb_test_case *test, bool is_y, uint64_t i, bool is_conjugated)
{
    const tb_rank_update_desc *desc = test->desc;
    is_y = is_y && tb_update_has_y(desc);
    tb_complex value = tb_test_vector_value(&test->operands[is_y ? TB_UPDATE_Y : TB_UPDATE_X],
                                            is_y ? &desc->y : &desc->x, i, 0);
    return is_conjugated ? tb_conj(value) : value;
}

/* In the caller's own layout. */
static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    const test_desc *made = test->desc;
    const tb_rank_update_desc *desc = &made->desc;
    bool is_row_major = desc->a.layout == CLBLAS_ROW_MAJOR, conjugates = desc->conjugates;
    uint64_t i = index[is_row_major], j = index[!is_row_major];
    tb_expected e = {tb_test_value(&test->operands[output], index), 0};
    e = tb_expect_plus(test, e, tb_cmul(made->alpha, value_of(test, true, j, conjugates)),
                       value_of(test, false, i, false));
    if (desc->rank == 2)
        e = tb_expect_plus(
            test, e,
            tb_cmul(conjugates ? tb_conj(made->alpha) : made->alpha, value_of(test, false, j, conjugates)),
            value_of(test, true, i, false));
    if (desc->a.structure == TB_HERMITIAN && index[TB_AXIS_IS_DIAGONAL] && !tb_is_real_value(made->alpha, 0))
        e.value.im = 0;
    return e;
}

static void shrink(tb_problem *problem, tb_shrink how)
{
    uint64_t *f = problem->field;
    f[TB_UPDATE_N] = how == TB_SHRINK_TINY ? 7 : 300;
    f[TB_UPDATE_M] = f[TB_UPDATE_N] - (f[TB_UPDATE_STRUCTURE] == TB_GENERAL ? 4 : 0);
}

static size_t samples(const tb_self_check *check, tb_sample *samples)
{
    uint64_t type = check->problem->field[TB_PRECISION];
    bool is_complex = tb_problem_type(check->problem)->is_complex;
    uint64_t hermitian = is_complex ? TB_HERMITIAN : TB_SYMMETRIC;
    uint64_t right = is_complex ? TB_CONJUGATE_RIGHT : 0, left = is_complex ? TB_CONJUGATE_LEFT : 0;
    const tb_problem problems[] = {
        {&tb_rank_update_op, {type, 37, 70, TB_GENERAL, TB_FULL, 1, false, left}},
        {&tb_rank_update_op, {type, 300, 300, hermitian, TB_FULL, 1, true, right}},
        {&tb_rank_update_op, {type, 71, 71, hermitian, TB_PACKED, 2, true, left}},
        {&tb_rank_update_op, {type, 300, 300, TB_SYMMETRIC, TB_FULL, 2, false, TB_CONJUGATE_NEITHER}},
    };
    return tb_samples_of(check, problems, TB_COUNT(problems), samples);
}

const tb_verifier tb_rank_update_verifier = {.options = TB_TAKES_ALPHA,
                                             .set_up = set_up,
                                             .reference = reference,
                                             .shrink = shrink,
                                             .samples = samples};
