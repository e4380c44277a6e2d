/* Small convolutions that need the same programs as a large one, for the self-check and the tuner. */
#include "ops/conv/conv.h"

#include "base/sizes.h"
#include "ops/gemm/tiling.h"
#include "ops/gemm/verify.h"
#include "ops/im2col/verify.h"

extern const tb_family tb_conv_stem;

enum { FEW_CHANNELS = 32, SHORT_REACH = 64 };

/* An alignment class, in elements. */
static uint64_t vector_of(const tb_problem *problem, size_t class_field)
{
    return problem->field[class_field] / tb_problem_type(problem)->bytes;
}

/* What the classes make the channels and the filters a multiple of. */
static uint64_t channel_vector(const tb_problem *problem)
{
    return tb_max(vector_of(problem, TB_CONV_ALIGN_CHANNELS), vector_of(problem, TB_CONV_ALIGN_WEIGHTS));
}

static uint64_t filter_vector(const tb_problem *problem)
{
    return vector_of(problem, TB_CONV_ALIGN_FILTERS);
}

/* With channels last, a class may come from the number of groups. */
static void set_groups(tb_problem *problem, uint64_t least)
{
    uint64_t unit = tb_max(vector_of(problem, TB_CONV_ALIGN_IMAGE) / channel_vector(problem),
                           vector_of(problem, TB_CONV_ALIGN_OUTPUT) / filter_vector(problem));
    problem->field[TB_IM2COL_GROUPS] =
        problem->field[TB_IM2COL_CHANNELS_LAST] ? tb_round_up(least, tb_max(unit, 1)) : least;
}

static void shrink_to_any_layer(tb_problem *problem, tb_shrink how)
{
    uint64_t *f = problem->field;
    bool is_last = f[TB_IM2COL_CHANNELS_LAST];
    uint64_t row_vector =
        tb_max(vector_of(problem, TB_CONV_ALIGN_IMAGE), vector_of(problem, TB_CONV_ALIGN_OUTPUT));
    tb_shrink_geometry(problem, how, row_vector, f[TB_CONV_VOLUME]);
    uint64_t channels = how == TB_SHRINK_TINY ? 3 : 17;
    f[TB_IM2COL_CHANNELS] = tb_odd_multiple(channel_vector(problem), is_last ? channels : 3);
    f[TB_CONV_FILTERS] = tb_odd_multiple(filter_vector(problem), channels);
    set_groups(problem, f[TB_IM2COL_GROUPS]);
    if (!is_last)
        f[TB_IM2COL_INPUT + 2] = tb_round_up(f[TB_IM2COL_INPUT + 2], row_vector);
}

/* The kernels for groups of few channels are compiled for a filter, a stride and a size of group. */
bool tb_conv_has_small_groups(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    for (size_t a = 0; a < 3; a++) {
        uint64_t reach = tb_filter_reach(f[TB_IM2COL_FILTER + a], f[TB_IM2COL_DILATION + a]);
        uint64_t covered = tb_mul(f[TB_IM2COL_OUTPUT + a], f[TB_IM2COL_STRIDE + a]);
        if (tb_max(tb_max(reach, f[TB_IM2COL_PAD + a]), f[TB_IM2COL_STRIDE + a]) > SHORT_REACH ||
            covered > tb_add(f[TB_IM2COL_INPUT + a], 2 * SHORT_REACH))
            return false;
    }
    return f[TB_IM2COL_CHANNELS] && f[TB_CONV_FILTERS] &&
           tb_max(f[TB_IM2COL_CHANNELS], f[TB_CONV_FILTERS]) <= FEW_CHANNELS;
}

/* Gives an axis the fewest outputs from `least` on that leave `remainder` by `modulus`, and keeps its
 * padding. */
static void resize_axis(uint64_t *f, size_t a, uint64_t least, uint64_t modulus, uint64_t remainder)
{
    uint64_t stride = f[TB_IM2COL_STRIDE + a], covered = f[TB_IM2COL_OUTPUT + a] * stride;
    uint64_t output = remainder % modulus;
    while (output < least || output * stride + f[TB_IM2COL_INPUT + a] <= covered)
        output += modulus;
    f[TB_IM2COL_INPUT + a] += output * stride - covered;
    f[TB_IM2COL_OUTPUT + a] = output;
}

/* The groups and the width keep their remainders by a vector, and so their classes. */
static void shrink_own_layer(tb_problem *problem, tb_shrink how)
{
    uint64_t *f = problem->field, vector = TB_FULL_ALIGNMENT / tb_problem_type(problem)->bytes;
    bool is_tiny = how == TB_SHRINK_TINY, is_misaligned = how == TB_SHRINK_MISALIGNED;
    uint64_t width = is_misaligned ? 1 : f[TB_IM2COL_OUTPUT + 2],
             groups = is_misaligned ? 1 : f[TB_IM2COL_GROUPS];
    uint64_t plane_vector = f[TB_IM2COL_CHANNELS_LAST] ? 1 : vector_of(problem, TB_CONV_ALIGN_OUTPUT);
    f[TB_IM2COL_BATCH] = is_tiny ? 5 : 2;
    if (f[TB_IM2COL_GROUPS] > 1)
        f[TB_IM2COL_GROUPS] = (is_tiny ? vector : 2 * vector) + groups % vector;
    if (f[TB_CONV_VOLUME])
        resize_axis(f, 0, 3, 1, 0);
    resize_axis(f, 1, is_tiny ? 2 : 9, plane_vector / tb_gcd(plane_vector, width), 0);
    resize_axis(f, 2, is_tiny ? 2 : 33, vector, width);
}

void tb_conv_shrink(tb_problem *problem, tb_shrink how)
{
    uint64_t *f = problem->field;
    for (size_t i = TB_CONV_ALIGN_IMAGE; how == TB_SHRINK_MISALIGNED && i <= TB_CONV_ALIGN_FILTERS; i++)
        f[i] = tb_problem_type(problem)->bytes;
    if (tb_conv_has_small_groups(problem))
        shrink_own_layer(problem, how);
    else
        shrink_to_any_layer(problem, how);
    const tb_problem packed = tb_conv_packed(problem);
    for (size_t i = TB_CONV_ALIGN_CHANNELS; how == TB_SHRINK_MISALIGNED && i <= TB_CONV_ALIGN_FILTERS; i++)
        f[i] = packed.field[i];
}

/* A program that is not specialised on a field is given the field's most demanding value. */
static tb_problem most_demanding(const tb_self_check *check)
{
    tb_problem problem = *check->problem;
    uint64_t *f = problem.field, ignored = check->config->family->ignored_fields;
    f[TB_CONV_GAPPED] |= ignored >> TB_CONV_GAPPED & 1;
    f[TB_CONV_RESIDUAL] |= ignored >> TB_CONV_RESIDUAL & 1 && f[TB_CONV_PASS] == TB_PASS_FORWARD;
    if (ignored >> TB_CONV_TF32 & 1)
        f[TB_CONV_TF32] = f[TB_CONV_SPLIT_FP32] = 0;
    return problem;
}

static void make_pointwise(uint64_t *f)
{
    f[TB_CONV_GAPPED] = 0;
    for (size_t a = 0; a < 3; a++) {
        f[TB_IM2COL_FILTER + a] = f[TB_IM2COL_STRIDE + a] = 1;
        f[TB_IM2COL_PAD + a] = 0;
        f[TB_IM2COL_OUTPUT + a] = f[TB_IM2COL_INPUT + a];
    }
}

/* The sizes of an implicit GEMM's samples. They have a tiny layer's strides, dilation and padding, unless the
 * config is only for 1x1 layers. */
static tb_problem tiny_layer(const tb_self_check *check)
{
    tb_problem problem = most_demanding(check);
    shrink_to_any_layer(&problem, TB_SHRINK_TINY);
    if (tb_conv_is_pointwise(check->problem) && tb_config_why_invalid(check->config, check->device, &problem))
        make_pointwise(problem.field);
    return problem;
}

/* Makes m, n or k about `least` long, with the field that it is a multiple of. */
static void set_gemm_size(tb_problem *problem, size_t size, uint64_t least)
{
    /* By pass, and then for m, n and k with channels first. */
    static const size_t fields[][3] = {{TB_IM2COL_BATCH, TB_CONV_FILTERS, TB_IM2COL_CHANNELS},
                                       {TB_IM2COL_BATCH, TB_IM2COL_CHANNELS, TB_CONV_FILTERS},
                                       {TB_IM2COL_CHANNELS, TB_CONV_FILTERS, TB_IM2COL_BATCH}};
    uint64_t *f = problem->field;
    bool is_swapped = f[TB_IM2COL_CHANNELS_LAST] && f[TB_CONV_PASS] != TB_PASS_WEIGHTS && size != TB_GEMM_K;
    size_t field = fields[f[TB_CONV_PASS]][is_swapped ? TB_GEMM_N - size : size - TB_GEMM_M];
    uint64_t vector = field == TB_IM2COL_BATCH   ? 1
                      : field == TB_CONV_FILTERS ? filter_vector(problem)
                                                 : channel_vector(problem);
    f[field] = 1;
    f[field] = tb_odd_multiple(vector, tb_ceil_div(least, tb_conv_gemm(problem).field[size]));
}

static uint64_t set_sides(tb_problem *problem, const unsigned tile[3], uint64_t batch)
{
    set_groups(problem, batch);
    set_gemm_size(problem, TB_GEMM_M, tile[0] + tile[0] / 4 + 1);
    set_gemm_size(problem, TB_GEMM_N, tile[1] + tile[1] / 4 + 1);
    const tb_problem gemm = tb_conv_gemm(problem);
    return tb_tile_count(&gemm, tile[0], tile[1]);
}

static void set_depth(tb_problem *problem, uint64_t step_depth, uint64_t steps)
{
    set_gemm_size(problem, TB_GEMM_K, steps * step_depth + 1);
}

/* GEMM's samples take turns at reading C. Here those have the residual, and the others flip the filter. */
static size_t implicit_samples(const tb_self_check *check, tb_sample *samples)
{
    size_t count = tb_tiled_samples(check, &(tb_sample_sizes){tiny_layer, set_sides, set_depth}, samples);
    for (tb_sample *sample = samples; sample < samples + count; sample++) {
        sample->options.flips = sample->options.beta[0] == 0;
        if (sample->options.flips && check->config->family->ignored_fields >> TB_CONV_RESIDUAL & 1)
            sample->problem.field[TB_CONV_RESIDUAL] = 0;
    }
    return count;
}

/* The least size from `most` on with the same alignment class, unless `size` is less than that. */
static uint64_t capped(uint64_t size, uint64_t most)
{
    return tb_min(size, most + size % TB_FULL_ALIGNMENT);
}

/* The stem family's programs depend on a filter's weights, so its samples keep the channels and the taps.
 * Widths in whole vectors allow any class. With no compute units to fill, a work-group takes several tiles.
 */
static size_t stem_samples(const tb_self_check *check, tb_sample *samples)
{
    tb_device device = *check->device;
    device.compute_units = 0;
    for (uint64_t i = 0; i < 2; i++) {
        samples[i] = (tb_sample){i ? "strides" : "gaps and dilation", most_demanding(check),
                                 .options = TB_PLAIN_OPTIONS};
        samples[i].options.is_padded = samples[i].options.flips = i == 0;
        uint64_t *f = samples[i].problem.field;
        f[TB_IM2COL_BATCH] = 3;
        f[TB_IM2COL_GROUPS] = capped(f[TB_IM2COL_GROUPS], TB_FULL_ALIGNMENT);
        f[TB_CONV_FILTERS] = capped(f[TB_CONV_FILTERS], 80);
        for (size_t a = !f[TB_CONV_VOLUME]; a < 3; a++) {
            const uint64_t vector = a == 2 ? 8 : 1, reach = tb_filter_reach(f[TB_IM2COL_FILTER + a], 2 - i);
            f[TB_IM2COL_STRIDE + a] = 1 + i;
            f[TB_IM2COL_DILATION + a] = 2 - i;
            f[TB_IM2COL_PAD + a] = 1;
            f[TB_IM2COL_INPUT + a] = tb_round_up(reach + 3 * a, vector);
            f[TB_IM2COL_OUTPUT + a] = tb_round_up((f[TB_IM2COL_INPUT + a] + 2 - reach) / (1 + i) + 1, vector);
        }
        if (!tb_self_check_fits(check, check->config, &samples[i].problem))
            return 0;
        tb_config_plan(check->config, i ? check->device : &device, &samples[i].problem, &samples[i].plan);
    }
    return 2;
}

size_t tb_conv_samples(const tb_self_check *check, tb_sample *samples)
{
    if (check->config->family == &tb_conv_stem)
        return stem_samples(check, samples);
    if (tb_family_param(check->config->family, "SPLIT_COST") >= 0)
        return implicit_samples(check, samples);
    size_t count = tb_shrunken_samples(check, samples);
    if (count)
        samples[0].problem =
            most_demanding(&(tb_self_check){check->device, check->config, &samples[0].problem});
    return count;
}
