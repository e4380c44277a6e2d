/* The maps' test operands and reference. */
#include "ops/axpy/axpy.h"

#include "base/array.h"
#include "verify/blas_operands.h"
#include "verify/bound.h"

enum { PERIOD = 4093 };

typedef struct {
    tb_axpy_desc desc;
    tb_complex alpha, beta;
    tb_axpy_list list; /* its arrays follow this struct */
} test_desc;

/* The batch's alphas repeat as its vectors do. */
static double listed_factor(uint64_t place)
{
    return 1 << place % TB_PERIOD_BATCH;
}

static void list_batch(test_desc *made, uint64_t batch)
{
    tb_vector *vectors[] = {&made->desc.x, &made->desc.y};
    double *alphas = (double *)(made + 1);
    size_t *offsets = (size_t *)(alphas + 2 * batch);
    for (uint64_t i = 0; i < batch; i++) {
        alphas[2 * i] = made->alpha.re * listed_factor(i);
        alphas[2 * i + 1] = made->alpha.im * listed_factor(i);
        for (size_t v = 0; v < TB_COUNT(vectors); v++)
            offsets[v * batch + i] = vectors[v]->offset + i * vectors[v]->stride;
    }
    made->desc.x.offset = made->desc.y.offset = 0;
    made->list = (tb_axpy_list){batch, alphas, {offsets, offsets + batch}};
    made->desc.list = &made->list;
}

static void add_param(tb_test_case *test, clblas_scalar *param)
{
    const tb_type *type = tb_problem_type(&test->problem);
    tb_test_operand *operand = tb_test_add(test, "param", type, TB_READ, type->bytes, &param->buffer);
    tb_test_add_axis(operand, TB_ROTM_PARAM_LENGTH, 1, 0, 0);
    param->offset = operand->tensor.offset;
}

/* A true rotation can be repeated for timing. Signs need factors that keep their products exact. */
static void add_rotation(tb_test_case *test, test_desc *made)
{
    static const double real[2][2] = {{0.6}, {0.8}}, with_phase[2][2] = {{0.6}, {0.48, 0.64}},
                        exact[2][2] = {{0.5}, {2, -1}};
    const tb_type *type = tb_problem_type(&test->problem);
    const double(*c_and_s)[2] = test->options.data == TB_DATA_SIGNS ? exact
                                : type->is_complex                  ? with_phase
                                                                    : real;
    made->alpha = tb_test_add_scalar(test, "c", type->real, c_and_s[0], &made->desc.alpha);
    made->beta = tb_test_add_scalar(test, "s", type, c_and_s[1], &made->desc.beta);
}

/* An alpha that would leave nothing to do, and so nothing to check or time, becomes -1. */
static void add_factors(tb_test_case *test, test_desc *made)
{
    const tb_type *type = tb_problem_type(&test->problem);
    const double *alpha = test->options.alpha;
    bool is_idle = tb_is_real_value(tb_complex_of(alpha), made->desc.map == TB_MAP_SCAL);
    made->alpha =
        tb_test_add_scalar(test, "alpha", type, is_idle ? (const double[]){-1, 0} : alpha, &made->desc.alpha);
    if (made->desc.map == TB_MAP_HAD)
        made->beta = tb_test_add_scalar(test, "beta", type, test->options.beta, &made->desc.beta);
}

static clblas_status set_up(tb_test_case *test)
{
    static const char *const names[TB_MAP_VECTORS] = {"x", "y", "z"};
    const uint64_t *field = test->problem.field, map = field[TB_AXPY_MAP], batch = field[TB_AXPY_BATCH];
    test_desc *made =
        tb_test_allocate_desc(test, sizeof *made + batch * 2 * (sizeof(double) + sizeof(size_t)));
    if (!made)
        return tb_out_of_memory();
    tb_axpy_desc *desc = &made->desc;
    *desc = (tb_axpy_desc){field[TB_PRECISION], field[TB_VECTOR_N], .map = map};
    tb_vector *vectors[TB_MAP_VECTORS] = {&desc->x, &desc->y, &desc->z};
    for (size_t v = 0; v < TB_MAP_VECTORS && tb_map_access(map, v); v++) {
        bool is_unread = v == TB_AXPY_Z && tb_is_real_value(tb_complex_of(test->options.beta), 0);
        tb_vector_test_add(test, names[v], is_unread ? TB_WRITTEN : tb_map_access(map, v), batch, PERIOD,
                           vectors[v]);
    }
    if (map == TB_MAP_ROTM)
        add_param(test, &desc->alpha);
    else if (map == TB_MAP_ROT)
        add_rotation(test, made);
    else if (map != TB_MAP_COPY && map != TB_MAP_SWAP)
        add_factors(test, made);
    if (field[TB_AXPY_LISTED])
        list_batch(made, batch);
    return CLBLAS_SUCCESS;
}

/* What an output takes of x and of y. */
typedef struct {
    tb_complex x, y;
} weights;

static weights real_weights(double x, double y)
{
    return (weights){tb_real(x), tb_real(y)};
}

/* The flag is as random as the matrix, and BLAS goes by its sign. */
static weights rotm_weights(const tb_test_operand *param, size_t output)
{
    const double *p = param->values, flag = p[0];
    if (flag == -2)
        return real_weights(output == TB_AXPY_X, output == TB_AXPY_Y);
    return output == TB_AXPY_X ? real_weights(flag == 0 ? 1 : p[1], flag > 0 ? 1 : p[3])
                               : real_weights(flag > 0 ? -1 : p[2], flag == 0 ? 1 : p[4]);
}

static weights weights_of(const tb_test_case *test, size_t output, const uint64_t *index)
{
    const test_desc *made = test->desc;
    switch (made->desc.map) {
    case TB_MAP_AXPY:
        return (weights){tb_cscale(listed_factor(index[1]), made->alpha), tb_real(1)};
    case TB_MAP_SCAL:
        return (weights){made->alpha, tb_real(0)};
    case TB_MAP_ROT:
        return output == TB_AXPY_X ? (weights){made->alpha, made->beta}
                                   : (weights){tb_cscale(-1, tb_conj(made->beta)), made->alpha};
    case TB_MAP_ROTM:
        return rotm_weights(&test->operands[test->operand_count - 1], output);
    default: /* copy and swap */
        return real_weights(output == TB_AXPY_Y, output == TB_AXPY_X);
    }
}

static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    const test_desc *made = test->desc;
    const tb_expected nothing = {0};
    tb_complex values[TB_MAP_VECTORS] = {0};
    for (size_t v = 0; v < TB_MAP_VECTORS && tb_map_access(made->desc.map, v); v++)
        values[v] = tb_test_value(&test->operands[v], index);
    tb_complex x = values[TB_AXPY_X], y = values[TB_AXPY_Y];
    if (made->desc.map == TB_MAP_HAD)
        return tb_expect_plus(test, tb_expect_plus(test, nothing, made->beta, values[TB_AXPY_Z]),
                              tb_cmul(made->alpha, x), y);
    weights w = weights_of(test, output, index);
    return tb_expect_plus(test, tb_expect_plus(test, nothing, w.y, y), w.x, x);
}

static void shrink(tb_problem *problem, tb_shrink how)
{
    tb_vector_shrink(problem, how);
    problem->field[TB_AXPY_BATCH] = problem->field[TB_AXPY_LISTED] ? 4 : 1;
}

/* One program serves every increment and alignment. */
static size_t samples(const tb_self_check *check, tb_sample *list)
{
    const tb_test_options padded = {.alpha = {-2, 0.5}, .beta = {2, -1}, .is_padded = true, .seed = 1};
    const tb_test_options on_device = {.alpha = {0.75, 0}, .has_device_scalars = true};
    tb_problem problem = *check->problem;
    problem.field[TB_VECTOR_STRIDED] = 0;
    list[0] = tb_vector_sample(check, "scalars on the device", problem, TB_SHRINK_RAGGED, on_device);
    list[1] = tb_vector_sample(check, "misaligned vectors", problem, TB_SHRINK_RAGGED, padded);
    problem.field[TB_VECTOR_STRIDED] = 1;
    list[2] = tb_vector_sample(check, "increments", problem, TB_SHRINK_TINY, padded);
    return 3;
}

const tb_verifier tb_axpy_verifier = {.options = TB_TAKES_ALPHA | TB_TAKES_BETA,
                                      .set_up = set_up,
                                      .reference = reference,
                                      .shrink = shrink,
                                      .samples = samples};
