/* A convolution's test operands and reference. The weights' axes are the channel, the group, the filter, and
 * three for the tap. */
#include "ops/conv/conv.h"

#include "base/array.h"
#include "base/sizes.h"
#include "ops/im2col/verify.h"
#include "verify/bound.h"

enum { PERIOD_FILTER = 13, PERIOD_SPACE = 5 };

/* The bias comes last, since it may be absent. */
enum { IMAGE, WEIGHTS, OUTPUT, BIAS };

typedef struct {
    clblas_conv_desc desc;
    clblas_conv conv;
} test_desc;

static tb_test_operand *add(tb_test_case *test, const char *name, unsigned access, cl_mem *buffer,
                            size_t *offset)
{
    tb_test_operand *operand =
        tb_test_add(test, name, tb_problem_type(&test->problem), access, TB_FULL_ALIGNMENT, buffer);
    *offset = operand->tensor.offset;
    return operand;
}

static void add_weights_axes(tb_test_operand *weights, const tb_geometry *g, uint64_t filters)
{
    const clblas_conv *conv = &g->conv;
    uint64_t depth = conv->channels * g->taps, tap = tb_is_channels_last(g) ? conv->channels : 1;
    tb_test_add_axis(weights, conv->channels, tb_is_channels_last(g) ? 1 : g->taps, 0, 0);
    tb_test_add_axis(weights, conv->groups, filters * depth, TB_PERIOD_GROUP, 0);
    tb_test_add_axis(weights, filters, depth, PERIOD_FILTER, 0);
    const uint64_t strides[] = {tap * conv->filter[2] * conv->filter[1], tap * conv->filter[2], tap};
    for (size_t a = 0; a < 3; a++)
        tb_test_add_axis(weights, conv->filter[a], strides[a], 0, 0);
}

static void add_filter_axes(tb_test_operand *operand, const tb_geometry *g, uint64_t filters, uint64_t stride)
{
    tb_test_add_axis(operand, filters, stride, PERIOD_FILTER, 0);
    tb_test_add_axis(operand, g->conv.groups, filters * stride, TB_PERIOD_GROUP, 0);
}

static clblas_status set_up(tb_test_case *test)
{
    test_desc *made = tb_test_allocate_desc(test, sizeof *made);
    if (!made)
        return tb_out_of_memory();
    const uint64_t *f = test->problem.field;
    tb_geometry g;
    tb_test_geometry(test, &made->conv, &g);
    clblas_conv_desc *desc = &made->desc;
    *desc = (clblas_conv_desc){.struct_size = sizeof *desc,
                               .type = f[TB_PRECISION],
                               .math = f[TB_CONV_TF32] ? CLBLAS_MATH_TF32 : CLBLAS_MATH_DEFAULT,
                               .activation = f[TB_CONV_ACTIVATION],
                               .conv = &made->conv,
                               .filters = f[TB_CONV_FILTERS]};
    tb_add_image_axes(add(test, "image", TB_READ, &desc->image, &desc->image_offset), &g, 0, PERIOD_SPACE);
    add_weights_axes(add(test, "weights", TB_READ, &desc->weights, &desc->weights_offset), &g, desc->filters);

    bool is_last = tb_is_channels_last(&g);
    uint64_t all_filters = g.conv.groups * desc->filters;
    tb_test_operand *output = add(test, "output", TB_WRITTEN, &desc->output, &desc->output_offset);
    add_filter_axes(output, &g, desc->filters, is_last ? 1 : g.pixels);
    tb_test_add_axis(output, g.conv.batch, all_filters * g.pixels, TB_PERIOD_IMAGE, 0);
    tb_add_position_axes(output, &g, is_last ? all_filters : 1, PERIOD_SPACE);
    if (f[TB_CONV_BIAS])
        add_filter_axes(add(test, "bias", TB_READ, &desc->bias, &desc->bias_offset), &g, desc->filters, 1);
    return CLBLAS_SUCCESS;
}

static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    (void)output;
    const test_desc *made = test->desc;
    uint64_t in_image[TB_AXIS_TAP] = {0, index[TB_AXIS_GROUP], index[TB_AXIS_IMAGE]};
    uint64_t in_weights[TB_AXIS_TAP] = {0, index[TB_AXIS_GROUP], index[TB_AXIS_CHANNEL]};
    uint64_t *tap = in_weights + TB_AXIS_SPACE;
    tb_sum sum = {.is_tf32 = made->desc.math == CLBLAS_MATH_TF32};
    do {
        if (tb_find_in_image(&made->conv, index + TB_AXIS_SPACE, tap, in_image))
            tb_sum_add_dot(&sum, (tb_line){&test->operands[IMAGE], in_image, false},
                           (tb_line){&test->operands[WEIGHTS], in_weights, false});
    } while (tb_next_tap(&made->conv, tap));
    tb_expected e = tb_expect_sum(test, tb_real(1), sum);
    if (test->problem.field[TB_CONV_BIAS])
        e = tb_expect_plus(test, e, tb_real(1), tb_test_value(&test->operands[BIAS], index));
    return tb_expect_activated(test, e, made->desc.activation);
}

static void shrink(tb_problem *problem, tb_shrink how)
{
    uint64_t *f = problem->field;
    uint64_t vector = how == TB_SHRINK_MISALIGNED ? 1 : TB_FULL_ALIGNMENT / tb_problem_type(problem)->bytes;
    tb_shrink_geometry(problem, how, vector, f[TB_IM2COL_INPUT] > 1 || f[TB_IM2COL_FILTER] > 1);
    f[TB_CONV_FILTERS] = tb_odd_multiple(vector, how == TB_SHRINK_TINY ? 3 : 17);
}

const tb_verifier tb_conv_verifier = {
    .options = TB_TAKES_FLIP, .set_up = set_up, .reference = reference, .shrink = shrink};
