/* Permute's test operands and reference. x and y have the same axes, and repeat alike. */
#include "ops/permute/permute.h"

#include "base/array.h"
#include "base/sizes.h"
#include "verify/bound.h"

/* With more axes the period is shorter, which keeps the table small. */
static const uint64_t periods[TB_PERMUTE_AXES] = {65521, 251, 37, 13, 11, 7, 5, 5};

/* A padded tensor of the lowest alignment class has gaps between its elements too. */
static size_t add_tensor(tb_test_case *test, size_t which, cl_mem *buffer, size_t *strides)
{
    const clblas_permute_desc *desc = test->desc;
    const tb_type *type = tb_problem_type(&test->problem);
    uint64_t alignment = test->problem.field[TB_PERMUTE_ALIGN_X + which];
    tb_test_operand *operand = tb_test_add(test, which == TB_PERMUTE_X ? "x" : "y", type,
                                           which == TB_PERMUTE_X ? TB_READ : TB_WRITTEN, alignment, buffer);
    for (size_t a = 0; a < desc->rank; a++) {
        strides[a] *= test->options.is_padded && alignment == type->bytes ? 2 : 1;
        tb_test_add_axis(operand, desc->lengths[a], strides[a], periods[desc->rank - 1], 0);
    }
    return operand->tensor.offset;
}

/* The problem says whether alpha is 0, 1 or another number, and the options may choose only that number. */
static clblas_status set_up(tb_test_case *test)
{
    clblas_permute_desc *desc = tb_test_allocate_desc(test, sizeof *desc);
    if (!desc)
        return tb_out_of_memory();
    const uint64_t *f = test->problem.field;
    const tb_test_options *options = &test->options;
    tb_permute_desc(&test->problem, options->is_padded || f[TB_PERMUTE_GAPPED] ? TB_FULL_ALIGNMENT : 0, desc);
    tb_complex alpha = tb_complex_of(options->alpha);
    if (f[TB_PERMUTE_SCALING] == TB_SCALES && !tb_is_real_value(alpha, 0) && !tb_is_real_value(alpha, 1)) {
        memcpy(desc->alpha, options->alpha, sizeof desc->alpha);
        desc->conjugate = options->is_padded;
    }
    desc->x_offset = add_tensor(test, TB_PERMUTE_X, &desc->x, desc->x_strides);
    desc->y_offset = add_tensor(test, TB_PERMUTE_Y, &desc->y, desc->y_strides);
    return CLBLAS_SUCCESS;
}

static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    (void)output;
    const clblas_permute_desc *desc = test->desc;
    tb_complex x = tb_test_value(&test->operands[TB_PERMUTE_X], index);
    return tb_expect_plus(test, (tb_expected){0}, tb_complex_of(desc->alpha),
                          desc->conjugate ? tb_conj(x) : x);
}

static void shrink(tb_problem *problem, tb_shrink how)
{
    static const struct {
        uint64_t rank, order, lengths[TB_PERMUTE_AXES];
    } shapes[][2] = {
        {{5, 14253, {3, 5, 3, 2, 3}}, {3, 132, {35, 19, 29}}},
        {{5, 42513, {3, 5, 3, 3, 2}}, {3, 321, {70, 2, 130}}},
        {{2, 12, {3, 5}}, {2, 12, {301, 61}}}, /* zeros are written in y's own order */
    };
    uint64_t *f = problem->field, bytes = tb_problem_type(problem)->bytes;
    size_t kind = f[TB_PERMUTE_SCALING] == TB_WRITES_ZEROS ? 2 : f[TB_PERMUTE_TRANSPOSES];
    size_t size = how != TB_SHRINK_TINY;
    if (how == TB_SHRINK_MISALIGNED)
        f[TB_PERMUTE_ALIGN_X] = f[TB_PERMUTE_ALIGN_Y] = bytes;
    f[TB_PERMUTE_RANK] = shapes[kind][size].rank;
    f[TB_PERMUTE_ORDER] = shapes[kind][size].order;
    f[TB_PERMUTE_GAPPED] = kind == 2;
    size_t y_fastest = tb_permutation_of(problem).by_y[0];
    for (size_t a = 0; a < TB_PERMUTE_AXES; a++) {
        uint64_t alignment =
            tb_max(a == 0 ? f[TB_PERMUTE_ALIGN_X] : 0, a == y_fastest ? f[TB_PERMUTE_ALIGN_Y] : 0);
        uint64_t least = tb_max(shapes[kind][size].lengths[a], 1);
        f[TB_PERMUTE_SIZE + a] = alignment ? tb_odd_multiple(alignment / bytes, least) : least;
    }
}

static void follow_alpha(tb_problem *problem, double alpha)
{
    problem->field[TB_PERMUTE_SCALING] = alpha == 0   ? TB_WRITES_ZEROS
                                         : alpha == 1 ? TB_MOVES_BITS
                                                      : TB_SCALES;
}

const tb_verifier tb_permute_verifier = {
    .options = TB_TAKES_ALPHA,
    .set_up = set_up,
    .reference = reference,
    .shrink = shrink,
    .follow_alpha = follow_alpha,
};
