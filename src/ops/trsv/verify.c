/* Trsv's test operands and reference. */
#include "ops/trsv/trsv.h"

#include "base/array.h"
#include "verify/blas_matrices.h"

#include <math.h>

static clblas_status set_up(tb_test_case *test)
{
    tb_matvec_desc *desc = tb_test_allocate_desc(test, sizeof *desc);
    if (!desc)
        return tb_out_of_memory();
    const tb_matrix_shape shape = tb_trsv_shape(&test->problem);
    *desc = (tb_matvec_desc){test->problem.field[TB_PRECISION], .batch = 1};
    tb_test_make_dominant(tb_test_add_matrix(test, &shape, 1, TB_READ, &desc->a));
    tb_test_add_strided(test, &(tb_vector_use){"x", NULL, shape.n, 1, TB_READ | TB_WRITTEN}, -2, 0, &desc->x);
    return CLBLAS_SUCCESS;
}

/* Works out the solution, followed by the bounds of its errors. An unknown has the error of its own sum, and
 * those of the earlier unknowns times their coefficients. A 16-bit type adds two roundings: of the earlier
 * unknowns, and of the right-hand side between the calls of a sequence. */
static clblas_status prepare(tb_test_case *test)
{
    const tb_matvec_desc *desc = test->desc;
    const tb_type *type = tb_problem_type(&test->problem);
    const tb_matrix_shape shape = tb_trsv_shape(&test->problem);
    const tb_test_operand *a = &test->operands[TB_TRSV_A];
    tb_complex *x = test->worked_out = calloc(shape.n, 2 * sizeof *x);
    if (!x)
        return tb_out_of_memory();
    tb_complex *bounds = x + shape.n;
    double stored_roundoff = tb_type_is_widened(type) ? 2 * tb_unit_roundoff(type) : 0;
    for (uint64_t turn = 0; turn < shape.n; turn++) {
        uint64_t i = tb_acts_as_lower(&shape) ? turn : shape.n - 1 - turn;
        tb_complex diagonal = tb_test_diagonal(a, &shape, i);
        tb_sum sum = tb_test_row_sum(a, &shape, i, 0, x);
        tb_sum_add(&sum, tb_cscale(-1, tb_test_vector_value(&test->operands[TB_TRSV_X], &desc->x, i, 0)));
        double roundoff =
            tb_sum_error_factor(sum.terms) * tb_unit_roundoff(type->accumulator) + stored_roundoff;
        x[i] = tb_cdiv(tb_cscale(-1, sum.value), diagonal);
        bounds[i].re = (roundoff * sum.magnitude + tb_test_row_sum(a, &shape, i, 0, bounds).magnitude) /
                       tb_cabs(diagonal);
    }
    return CLBLAS_SUCCESS;
}

static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    const tb_matvec_desc *desc = test->desc;
    const tb_complex *x = test->worked_out;
    uint64_t i = tb_test_reorder(&test->operands[output], &desc->x, index[0]);
    return (tb_expected){x[i], x[desc->a.n + i].re};
}

static void shrink(tb_problem *problem, tb_shrink how)
{
    problem->field[TB_TRSV_N] = how == TB_SHRINK_TINY ? 7 : 301;
    problem->field[TB_TRSV_K] =
        problem->field[TB_TRSV_STORAGE] == TB_BAND ? problem->field[TB_TRSV_N] / 3 : 0;
}

/* One program serves every variant. */
static size_t samples(const tb_self_check *check, tb_sample *samples)
{
    uint64_t type = check->problem->field[TB_PRECISION];
    bool is_complex = tb_problem_type(check->problem)->is_complex;
    const tb_problem problems[] = {
        {&tb_trsv_op, {type, 7, 0, TB_FULL, true, is_complex ? TB_CONJUGATED : TB_PLAIN, false}},
        {&tb_trsv_op, {type, 301, 0, TB_FULL, false, TB_PLAIN, false}},
        {&tb_trsv_op,
         {type, 270, 70, TB_BAND, false, is_complex ? TB_CONJUGATE_TRANSPOSED : TB_TRANSPOSED, false}},
        {&tb_trsv_op, {type, 150, 0, TB_PACKED, true, TB_TRANSPOSED, true}},
    };
    return tb_samples_of(check, problems, TB_COUNT(problems), samples);
}

const tb_verifier tb_trsv_verifier = {
    .set_up = set_up, .prepare = prepare, .reference = reference, .shrink = shrink, .samples = samples};
