/* The convolution operation's fields and families. */
#include "ops/conv/conv.h"

#include "base/sizes.h"
#include "base/status.h"
#include "ops/gemm/check.h"

static const tb_field fields[TB_CONV_FIELD_COUNT] = {
    TB_GEOMETRY_FIELDS,
    {"k", TB_FIELD_SIZE, 64, UINT64_MAX, 0.7F, "filters in each group"},
    {"tf32", TB_FIELD_KIND, 0, 1, 0, "1: fp32 inputs may be rounded to TF32"},
    {"bias", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: add a bias for each filter"},
    {"activation", TB_FIELD_VARIANT, 0, 4, 0.1F, "0: none, 1: ReLU, 2: GELU, 3: GELU by tanh, 4: SiLU"},
};

static clblas_status complete(tb_problem *problem)
{
    const uint64_t *f = problem->field;
    const tb_type *type = tb_problem_type(problem);
    if (type->is_complex)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "precision is %s, but a convolution's must be real",
                       type->name);
    if (!f[TB_CONV_FILTERS])
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "k is 0, but must be at least 1");
    /* A convolution without channels is legal: its output is the bias. */
    bool has_channels = f[TB_IM2COL_CHANNELS] != 0;
    problem->field[TB_IM2COL_CHANNELS] += !has_channels;
    tb_geometry g;
    clblas_status status = tb_complete_geometry(problem, &g);
    problem->field[TB_IM2COL_CHANNELS] -= !has_channels;
    if (status)
        return status;
    uint64_t per_filter = tb_max(tb_mul(g.conv.batch, g.pixels), tb_mul(g.conv.channels, g.taps));
    if (tb_mul(tb_mul(per_filter, type->bytes), tb_mul(g.conv.groups, f[TB_CONV_FILTERS])) > PTRDIFF_MAX)
        return tb_fail(CLBLAS_SIZE_OVERFLOW, "k gives an operand whose size overflows");
    return tb_gemm_check_math_and_activation(type, f[TB_CONV_TF32], f[TB_CONV_ACTIVATION]);
}

static double volume(const tb_problem *problem, size_t first_field)
{
    const uint64_t *f = problem->field + first_field;
    return (double)f[0] * (double)f[1] * (double)f[2];
}

static double weight_count(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    return (double)f[TB_IM2COL_GROUPS] * (double)f[TB_CONV_FILTERS] * (double)f[TB_IM2COL_CHANNELS] *
           volume(problem, TB_IM2COL_FILTER);
}

static double flops(const tb_problem *problem)
{
    return 2 * weight_count(problem) * (double)problem->field[TB_IM2COL_BATCH] *
           volume(problem, TB_IM2COL_OUTPUT);
}

static double bytes(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    double per_group = (double)f[TB_IM2COL_CHANNELS] * volume(problem, TB_IM2COL_INPUT) +
                       (double)f[TB_CONV_FILTERS] * volume(problem, TB_IM2COL_OUTPUT);
    return (per_group * (double)f[TB_IM2COL_GROUPS] * (double)f[TB_IM2COL_BATCH] + weight_count(problem)) *
           tb_problem_type(problem)->bytes;
}

extern const tb_family tb_conv_im2col_gemm;

static const tb_family *const families[] = {&tb_conv_im2col_gemm};

/* A layer has as many filters as channels, except for a network's first. */
static void draw(tb_random *random, const tb_shape_class *shapes, tb_problem *problem)
{
    tb_draw_layer(random, shapes, problem);
    if (problem->field[TB_IM2COL_CHANNELS] > problem->field[TB_CONV_FILTERS])
        problem->field[TB_CONV_FILTERS] = problem->field[TB_IM2COL_CHANNELS];
}

static const tb_spread spread = {tb_layer_classes, TB_LAYER_CLASS_COUNT, draw, .weight = 1};

const tb_op tb_conv_op = {
    .name = "conv",
    .kernel_family = "conv",
    .code = CLBLAS_OP_CONV,
    .example = "-n 32 -c 64 -k 64 -h 56 -w 56 -pad_h 1 -pad_w 1 -precision 16",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .families = families,
    .family_count = TB_COUNT(families),
    .operand_count = TB_CONV_OPERAND_COUNT,
    .form = tb_conv_form,
    .complete = complete,
    .is_derived = tb_is_derived_geometry,
    .flops = flops,
    .bytes = bytes,
    .verifier = &tb_conv_verifier,
    .spread = &spread,
};
