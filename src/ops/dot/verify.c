/* The reductions' test operands and reference. */
#include "ops/dot/dot.h"

#include "base/array.h"
#include "verify/bound.h"

#include <math.h>

/* A short period makes a sum large beside its error bound. A long one makes a search look further. */
enum { SUM_PERIOD = 4093, SEARCH_PERIOD = 65521 };

/* The self-check gives a norm's vector a scale through alpha, which no reduction takes otherwise. */
static double scale_of(const tb_test_case *test)
{
    double alpha = fabs(test->options.alpha[0]);
    return test->problem.field[TB_DOT_REDUCTION] == TB_REDUCE_NORM && alpha > 0 ? alpha : 1;
}

static clblas_status set_up(tb_test_case *test)
{
    tb_dot_desc *desc = tb_test_allocate_desc(test, sizeof *desc);
    if (!desc)
        return tb_out_of_memory();
    const uint64_t *field = test->problem.field;
    *desc = (tb_dot_desc){field[TB_PRECISION],
                          field[TB_VECTOR_N],
                          .reduction = field[TB_DOT_REDUCTION],
                          .is_conjugated = field[TB_DOT_CONJUGATE],
                          field[TB_DOT_ABSOLUTE],
                          field[TB_DOT_MINIMUM]};
    uint64_t period = desc->reduction == TB_REDUCE_SEARCH ? SEARCH_PERIOD : SUM_PERIOD;
    tb_vector_test_add(test, "x", TB_READ, 1, period, &desc->x)->scale = scale_of(test);
    if (desc->reduction == TB_REDUCE_DOT)
        tb_vector_test_add(test, "y", TB_READ, 1, period, &desc->y);
    const tb_type *type = tb_dot_result_type(&test->problem);
    tb_test_operand *result = tb_test_add(test, "result", type, TB_WRITTEN, type->bytes, &desc->result);
    tb_test_add_axis(result, 1, 1, 0, 0);
    desc->result_offset = result->tensor.offset;
    return CLBLAS_SUCCESS;
}

static tb_complex term_at(const tb_test_case *test, uint64_t i)
{
    const tb_dot_desc *desc = test->desc;
    const uint64_t index[] = {i, 0};
    tb_complex x = tb_cdiv(tb_test_value(&test->operands[TB_DOT_X], index), tb_real(scale_of(test)));
    return desc->reduction == TB_REDUCE_NORM ? tb_cmul(x, tb_conj(x))
           : desc->is_absolute               ? tb_real(tb_cabs1(x))
                                             : x;
}

/* Each term of the first period stands for all of its repeats. */
static tb_sum sum_of_terms(const tb_test_case *test)
{
    const tb_pattern_axis *axis = &test->operands[TB_DOT_X].axes[0];
    tb_sum sum = {0};
    for (uint64_t i = 0; i < axis->period; i++)
        tb_sum_add(&sum, tb_cscale((double)tb_ceil_div(axis->length - i, axis->period), term_at(test, i)));
    sum.terms = axis->length;
    return sum;
}

/* A square root halves the relative error of the sum, and OpenCL allows it 3 units in the last place. */
static tb_expected expect_norm(const tb_test_case *test)
{
    tb_expected squares = tb_expect_sum(test, tb_real(1), sum_of_terms(test));
    double root = sqrt(squares.value.re), norm = root * scale_of(test);
    double roundoff = tb_unit_roundoff(tb_problem_type(&test->problem)->accumulator);
    return (tb_expected){tb_real(norm),
                         root > 0 ? norm * (squares.bound / (2 * root * root) + 6 * roundoff) : 0};
}

/* A key is rounded as the kernels round it, so that they see the same ties. */
static double key_at(const tb_test_case *test, uint64_t i)
{
    const tb_dot_desc *desc = test->desc;
    const tb_type *type = tb_problem_type(&test->problem);
    tb_complex x =
        tb_test_value(&test->operands[TB_DOT_X], (uint64_t[]){desc->x.inc < 0 ? desc->n - 1 - i : i, 0});
    double key = desc->is_absolute || type->is_complex ? tb_cabs1(x) : x.re;
    key = type->is_double ? key : (float)key;
    return desc->is_minimum ? -key : key;
}

static tb_expected expect_index(const tb_test_case *test)
{
    uint64_t index = 0;
    double best = -INFINITY;
    for (uint64_t i = 0; i < test->operands[TB_DOT_X].axes[0].period; i++) {
        double key = key_at(test, i);
        index = key > best ? i : index;
        best = fmax(key, best);
    }
    return (tb_expected){tb_real((double)index), 0};
}

static tb_expected expect_dot(const tb_test_case *test)
{
    const tb_dot_desc *desc = test->desc;
    const uint64_t start[] = {0, 0};
    tb_sum sum = {0};
    tb_sum_add_dot(&sum, (tb_line){&test->operands[TB_DOT_X], start, desc->is_conjugated},
                   (tb_line){&test->operands[TB_DOT_Y], start, false});
    return tb_expect_sum(test, tb_real(1), sum);
}

static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    (void)output, (void)index;
    switch (test->problem.field[TB_DOT_REDUCTION]) {
    case TB_REDUCE_DOT:
        return expect_dot(test);
    case TB_REDUCE_NORM:
        return expect_norm(test);
    case TB_REDUCE_SUM:
        return tb_expect_sum(test, tb_real(1), sum_of_terms(test));
    default:
        return expect_index(test);
    }
}

/* Values of this scale have squares that overflow, or that underflow if it is inverted. fp16 has none. */
static double extreme_scale(const tb_type *type)
{
    return type->code == CLBLAS_F16 ? 1 : type->is_double ? 0x1p600 : 0x1p80;
}

/* One program serves every increment, alignment and flag. Signs add up exactly, so one lost term shows. */
static size_t samples(const tb_self_check *check, tb_sample *list)
{
    tb_problem problem = *check->problem;
    uint64_t *field = problem.field, reduction = field[TB_DOT_REDUCTION];
    bool is_search = reduction == TB_REDUCE_SEARCH;
    double extreme = extreme_scale(tb_problem_type(&problem));
    for (size_t i = 0; i < 4; i++) {
        static const char *const names[] = {"aligned vectors", "misaligned vectors", "increments",
                                            "short vectors"};
        tb_test_options options = {.alpha = {i == 2   ? extreme
                                             : i == 3 ? 1 / extreme
                                                      : 1},
                                   .seed = i,
                                   .data = i == 0 && is_search   ? TB_DATA_INTEGERS
                                           : i < 2 && !is_search ? TB_DATA_SIGNS
                                                                 : TB_DATA_DECIMALS,
                                   .is_padded = i > 0};
        field[TB_VECTOR_STRIDED] = i == 2;
        field[TB_DOT_CONJUGATE] = reduction == TB_REDUCE_DOT && i % 2;
        field[TB_DOT_ABSOLUTE] = (is_search || reduction == TB_REDUCE_SUM) && i % 2;
        field[TB_DOT_MINIMUM] = is_search && i / 2;
        list[i] =
            tb_vector_sample(check, names[i], problem, i < 2 ? TB_SHRINK_RAGGED : TB_SHRINK_TINY, options);
    }
    return 4;
}

const tb_verifier tb_dot_verifier = {
    .set_up = set_up, .reference = reference, .shrink = tb_vector_shrink, .samples = samples};
