/* The convolution operation's fields and families. */
#include "ops/conv/conv.h"

#include "base/sizes.h"
#include "base/status.h"
#include "ops/gemm/check.h"

static const tb_field fields[TB_CONV_FIELD_COUNT] = {
    TB_GEOMETRY_FIELDS,
    {"k", TB_FIELD_SIZE, 64, UINT64_MAX, 0.7F, "filters in each group"},
    {"tf32", TB_FIELD_KIND, 0, 1, 0, "1: fp32 inputs may be rounded to TF32"},
    {"bias", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: add a bias for each channel that is written"},
    {"activation", TB_FIELD_VARIANT, 0, 4, 0.1F, "0: none, 1: ReLU, 2: GELU, 3: GELU by tanh, 4: SiLU"},
    {"pass", TB_FIELD_KIND, 0, 2, 0, "0: forward, 1: backward to the image, 2: backward to the weights"},
    {"residual", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: add a tensor of the output's shape before the activation"},
    {"align_image", TB_FIELD_VARIANT, 0, 16, 0.5F,
     "the image's alignment class in bytes; 0: that of a packed one"},
    {"align_weights", TB_FIELD_VARIANT, 0, 16, 0.3F, "the weights' class, likewise"},
    {"align_output", TB_FIELD_VARIANT, 0, 16, 0.3F, "the class of the output and the residual, likewise"},
    {"align_channels", TB_FIELD_VARIANT, 0, 16, 1,
     "with channels last, the class of c; it is always derived"},
    {"align_filters", TB_FIELD_VARIANT, 0, 16, 0.3F, "the class of k, likewise"},
    {"gapped", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: the image's pixels are not evenly spaced"},
    {"volume", TB_FIELD_VARIANT, 0, 1, 0.3F, "1: three spatial axes, which any depth gets anyway"},
    {"wide", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: 64-bit indices, which tensors of 2^31 elements get anyway"},
    {"split_fp32", TB_FIELD_KIND, 0, 1, 0, "1: fp32 inputs may be split into parts for the tensor cores"},
};

static const tb_routine routines[] = {
    {"conv_backward_data", {{TB_CONV_PASS, TB_PASS_DATA}}},
    {"conv_backward_weights", {{TB_CONV_PASS, TB_PASS_WEIGHTS}}},
};

/* The size that a pass sums over may be 0, which leaves only its epilogue. */
static clblas_status complete_sizes(tb_problem *problem)
{
    static const size_t summed_sizes[] = {TB_IM2COL_CHANNELS, TB_CONV_FILTERS, TB_IM2COL_BATCH};
    uint64_t *f = problem->field, *summed = &f[summed_sizes[f[TB_CONV_PASS]]], given = *summed;
    tb_geometry g = {0};
    *summed = tb_max(given, 1);
    clblas_status status = f[TB_CONV_FILTERS]
                               ? tb_complete_geometry(problem, &g)
                               : tb_fail(CLBLAS_INVALID_ARGUMENT, "k is 0, but must be at least 1");
    *summed = given;
    if (status)
        return status;
    if (f[TB_CONV_PASS] == TB_PASS_DATA && !tb_tensor_count(&g.image))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "d, h or w is 0, which leaves nothing to compute");
    uint64_t per_filter = tb_max(tb_mul(g.conv.batch, g.pixels), tb_mul(g.conv.channels, g.taps));
    if (tb_mul(tb_mul(per_filter, tb_problem_type(problem)->bytes),
               tb_mul(g.conv.groups, f[TB_CONV_FILTERS])) > PTRDIFF_MAX)
        return tb_fail(CLBLAS_SIZE_OVERFLOW, "k gives an operand whose size overflows");
    return CLBLAS_SUCCESS;
}

static clblas_status complete_layout(tb_problem *problem)
{
    uint64_t *f = problem->field;
    const tb_problem packed = tb_conv_packed(problem);
    f[TB_CONV_ALIGN_CHANNELS] = packed.field[TB_CONV_ALIGN_CHANNELS];
    f[TB_CONV_ALIGN_FILTERS] = packed.field[TB_CONV_ALIGN_FILTERS];
    f[TB_CONV_VOLUME] |= packed.field[TB_CONV_VOLUME];
    f[TB_CONV_WIDE] |= packed.field[TB_CONV_WIDE];
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = TB_CONV_ALIGN_IMAGE; i <= TB_CONV_ALIGN_OUTPUT && !status; i++)
        status = tb_complete_alignment(problem, i, tb_problem_type(problem)->bytes, packed.field[i]);
    return status;
}

static clblas_status complete(tb_problem *problem)
{
    const uint64_t *f = problem->field;
    const tb_type *type = tb_problem_type(problem);
    if (type->is_complex)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "precision is %s, but a convolution's must be real",
                       type->name);
    if (f[TB_CONV_RESIDUAL] && f[TB_CONV_PASS] != TB_PASS_FORWARD)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "residual is 1, but only the forward pass takes one");
    if ((f[TB_CONV_BIAS] || f[TB_CONV_ACTIVATION]) && f[TB_CONV_PASS] == TB_PASS_WEIGHTS)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "bias or activation is set, but the weights' gradient takes neither");
    if (f[TB_CONV_TF32] && f[TB_CONV_SPLIT_FP32])
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "tf32 and split_fp32 cannot both be 1");
    clblas_status status = complete_sizes(problem);
    if (status || (status = complete_layout(problem)))
        return status;
    return tb_gemm_check_math_and_activation(type, tb_conv_math(problem), f[TB_CONV_ACTIVATION]);
}

static bool is_derived(const tb_problem *problem, size_t field)
{
    if (field < TB_CONV_ALIGN_IMAGE || field > TB_CONV_WIDE)
        return tb_is_derived_geometry(problem, field);
    return problem->field[field] == tb_conv_packed(problem).field[field];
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
    double per_group =
        (double)f[TB_IM2COL_CHANNELS] * volume(problem, TB_IM2COL_INPUT) +
        (double)(f[TB_CONV_FILTERS] << f[TB_CONV_RESIDUAL]) * volume(problem, TB_IM2COL_OUTPUT);
    return (per_group * (double)f[TB_IM2COL_GROUPS] * (double)f[TB_IM2COL_BATCH] + weight_count(problem)) *
           tb_problem_type(problem)->bytes;
}

static bool has_many_small_groups(const tb_problem *problem)
{
    return problem->field[TB_IM2COL_GROUPS] > 1 && tb_conv_has_small_groups(problem);
}

static bool differ_only_in_epilogue(const tb_problem *a, const tb_problem *b)
{
    for (size_t i = 0; i < TB_CONV_FIELD_COUNT; i++)
        if (a->field[i] != b->field[i] && i != TB_CONV_BIAS && i != TB_CONV_ACTIVATION &&
            i != TB_CONV_RESIDUAL)
            return false;
    return true;
}

/* A dense layer's config is legal for a depthwise one, but many times too slow. Among layers of small groups,
 * the best tile depends on the filter, the stride, the width and the amount of work, as the defaults do. For
 * a dense layer on a GPU, the defaults count the rounds of tiles, and so beat a built-in result for other
 * sizes. */
static bool carries_over(const tb_problem *tuned, const tb_problem *problem, bool is_built_in_for_gpu)
{
    static const size_t equal_fields[] = {TB_IM2COL_CHANNELS,   TB_CONV_FILTERS,      TB_IM2COL_FILTER + 1,
                                          TB_IM2COL_FILTER + 2, TB_IM2COL_STRIDE + 1, TB_IM2COL_STRIDE + 2};
    if (!has_many_small_groups(tuned) && !has_many_small_groups(problem))
        return !is_built_in_for_gpu || differ_only_in_epilogue(tuned, problem);
    for (size_t i = 0; i < TB_COUNT(equal_fields); i++)
        if (tuned->field[equal_fields[i]] != problem->field[equal_fields[i]])
            return false;
    return flops(tuned) <= 2 * flops(problem) && flops(problem) <= 2 * flops(tuned) &&
           tuned->field[TB_IM2COL_INPUT + 2] == problem->field[TB_IM2COL_INPUT + 2];
}

extern const tb_family tb_conv_stem, tb_conv_hopper, tb_conv_mma, tb_conv_permuted, tb_conv_im2col_gemm,
    tb_conv_portable;

extern const tb_family tb_conv_direct, tb_conv_direct_weights, tb_conv_direct_cpu, tb_conv_dense_cpu;

static const tb_family *const families[] = {
    &tb_conv_direct_cpu, &tb_conv_dense_cpu, &tb_conv_direct, &tb_conv_direct_weights, &tb_conv_stem,
    &tb_conv_hopper,     &tb_conv_permuted,  &tb_conv_mma,    &tb_conv_im2col_gemm,    &tb_conv_portable,
};

static void make_depthwise(tb_random *random, uint64_t *f)
{
    static const uint64_t filters[] = {3, 3, 5, 7};
    f[TB_IM2COL_GROUPS] = f[TB_IM2COL_CHANNELS];
    f[TB_IM2COL_CHANNELS] = f[TB_CONV_FILTERS] = 1;
    f[TB_IM2COL_FILTER + 1] = f[TB_IM2COL_FILTER + 2] = filters[tb_random_below(random, TB_COUNT(filters))];
    f[TB_IM2COL_PAD + 1] = f[TB_IM2COL_PAD + 2] = f[TB_IM2COL_FILTER + 1] / 2;
}

/* A layer has as many filters as channels, except for a network's first. One in five is depthwise, and
 * one call in four is a backward pass. */
static void draw(tb_random *random, const tb_shape_class *shapes, tb_problem *problem)
{
    tb_draw_layer(random, shapes, problem);
    if (problem->field[TB_IM2COL_CHANNELS] > problem->field[TB_CONV_FILTERS])
        problem->field[TB_CONV_FILTERS] = problem->field[TB_IM2COL_CHANNELS];
    if (problem->field[TB_IM2COL_CHANNELS] >= 32 && tb_random_below(random, 5) == 0)
        make_depthwise(random, problem->field);
    uint64_t pass = tb_random_below(random, 8);
    problem->field[TB_CONV_PASS] = pass <= TB_PASS_WEIGHTS ? pass : TB_PASS_FORWARD;
}

static const tb_spread spread = {tb_layer_classes, TB_LAYER_CLASS_COUNT, draw, .weight = 1};

const tb_op tb_conv_op = {
    .name = "conv",
    .kernel_family = "conv",
    .code = CLBLAS_OP_CONV,
    .example = "-n 32 -c 64 -k 64 -h 56 -w 56 -pad_h 1 -pad_w 1 -precision 16",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .routines = routines,
    .routine_count = TB_COUNT(routines),
    .families = families,
    .family_count = TB_COUNT(families),
    .cpu_default_fields = TB_FIELD_BIT(TB_IM2COL_STRIDE + 2),
    .operand_count = TB_CONV_OPERAND_COUNT,
    .form = tb_conv_form,
    .complete = complete,
    .is_derived = is_derived,
    .carries_over = carries_over,
    .flops = flops,
    .bytes = bytes,
    .verifier = &tb_conv_verifier,
    .spread = &spread,
};
