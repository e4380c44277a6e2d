/* A convolution's test operands and reference. The first axis of both inputs is the one that a pass sums
 * over, if it is a channel's or a filter's. The weights' other axes are the group, the other of those two,
 * and three for the tap. */
#include "ops/conv/conv.h"

#include "base/array.h"
#include "base/sizes.h"
#include "ops/im2col/verify.h"
#include "verify/bound.h"

enum { PERIOD_FILTER = 13, PERIOD_CHANNEL = 11, PERIOD_SPACE = 5, GAP = TB_FULL_ALIGNMENT };

/* Periodic values add up in proportion to their number. fp16 holds a sum of this many. */
enum { MOST_UNSCALED_TERMS = 8192 };

/* The bias follows if there is one, and the residual comes last. */
enum { IMAGE, WEIGHTS, OUTPUT, BIAS };

/* The weights' axis for the filters, or in the data pass for the channels. */
enum { AXIS_KEPT = TB_AXIS_IMAGE };

typedef struct {
    tb_conv_pass_desc desc;
    clblas_conv conv;
} test_desc;

static const clblas_conv *conv_of(const tb_test_case *test)
{
    return &((const test_desc *)test->desc)->conv;
}

/* Padding leaves the pixels evenly spaced. Only the field `gapped` does not. */
static void set_geometry(const tb_test_case *test, clblas_conv *conv, tb_geometry *g)
{
    tb_im2col_conv(&test->problem, conv);
    conv->flip = test->options.flips;
    tb_geometry_of(conv, g);
    if (test->options.is_padded && tb_is_channels_last(g))
        conv->image_strides[2] = g->conv.image_strides[2] + GAP;
    tb_geometry_of(conv, g);
    if (test->problem.field[TB_CONV_GAPPED])
        conv->image_strides[1] = g->conv.image_strides[1] + GAP;
    tb_geometry_of(conv, g);
    if (test->options.is_padded && !tb_is_channels_last(g))
        conv->image_channel_stride = g->conv.image_channel_stride + GAP;
    tb_geometry_of(conv, g);
}

/* An operand starts off a 16-byte boundary only where its class cannot come from its sizes. */
static tb_test_operand *add(tb_test_case *test, const char *name, unsigned access, size_t class_field,
                            cl_mem *buffer, size_t *offset)
{
    uint64_t alignment = test->problem.field[class_field];
    if (!test->options.is_padded && alignment == tb_conv_packed(&test->problem).field[class_field])
        alignment = TB_FULL_ALIGNMENT;
    tb_test_operand *operand =
        tb_test_add(test, name, tb_problem_type(&test->problem), access, alignment, buffer);
    *offset = operand->tensor.offset;
    return operand;
}

static unsigned access_to(const tb_test_case *test, int tensor)
{
    const clblas_conv_desc *desc = test->desc;
    if (tensor != TB_C_TENSOR(test->problem.field[TB_CONV_PASS]))
        return TB_READ;
    return desc->beta != 0 ? TB_READ | TB_WRITTEN : TB_WRITTEN;
}

static void add_weights_axes(tb_test_operand *weights, const tb_geometry *g, uint64_t filters, uint64_t pass)
{
    const clblas_conv *conv = &g->conv;
    uint64_t depth = conv->channels * g->taps, tap = tb_is_channels_last(g) ? conv->channels : 1;
    uint64_t channel = tb_is_channels_last(g) ? 1 : g->taps;
    if (pass == TB_PASS_DATA)
        tb_test_add_axis(weights, filters, depth, 0, 0);
    else
        tb_test_add_axis(weights, conv->channels, channel, pass == TB_PASS_WEIGHTS ? PERIOD_CHANNEL : 0, 0);
    tb_test_add_axis(weights, conv->groups, filters * depth, TB_PERIOD_GROUP, 0);
    if (pass == TB_PASS_DATA)
        tb_test_add_axis(weights, conv->channels, channel, PERIOD_CHANNEL, 0);
    else
        tb_test_add_axis(weights, filters, depth, PERIOD_FILTER, 0);
    const uint64_t strides[] = {tap * conv->filter[2] * conv->filter[1], tap * conv->filter[2], tap};
    for (size_t a = 0; a < 3; a++)
        tb_test_add_axis(weights, conv->filter[a], strides[a], 0, 0);
}

static void add_grouped_axes(tb_test_operand *operand, const tb_geometry *g, uint64_t channels,
                             uint64_t stride, uint64_t period)
{
    tb_test_add_axis(operand, channels, stride, period, 0);
    tb_test_add_axis(operand, g->conv.groups, channels * stride, TB_PERIOD_GROUP, 0);
}

static void add_output_axes(tb_test_operand *output, const tb_geometry *g, uint64_t filters, uint64_t pass)
{
    bool is_last = tb_is_channels_last(g);
    uint64_t all_filters = g->conv.groups * filters;
    add_grouped_axes(output, g, filters, is_last ? 1 : g->pixels, pass == TB_PASS_DATA ? 0 : PERIOD_FILTER);
    tb_test_add_axis(output, g->conv.batch, all_filters * g->pixels, TB_PERIOD_IMAGE, 0);
    tb_add_position_axes(output, g, is_last ? all_filters : 1, PERIOD_SPACE);
    if (pass == TB_PASS_WEIGHTS)
        for (uint64_t terms = g->conv.batch * g->pixels; terms > MOST_UNSCALED_TERMS; terms /= 2)
            output->scale /= 2;
}

static void add_operands(tb_test_case *test, const tb_geometry *g, clblas_conv_desc *d)
{
    const uint64_t *f = test->problem.field, pass = f[TB_CONV_PASS];
    tb_test_operand *image =
        add(test, "image", access_to(test, TB_CONV_IMAGE), TB_CONV_ALIGN_IMAGE, &d->image, &d->image_offset);
    tb_add_image_axes(image, g, pass == TB_PASS_FORWARD ? 0 : PERIOD_CHANNEL, PERIOD_SPACE);
    tb_test_operand *weights = add(test, "weights", access_to(test, TB_CONV_WEIGHTS), TB_CONV_ALIGN_WEIGHTS,
                                   &d->weights, &d->weights_offset);
    add_weights_axes(weights, g, d->filters, pass);
    tb_test_operand *output = add(test, "output", access_to(test, TB_CONV_OUTPUT), TB_CONV_ALIGN_OUTPUT,
                                  &d->output, &d->output_offset);
    add_output_axes(output, g, d->filters, pass);
    if (f[TB_CONV_BIAS]) {
        bool is_data = pass == TB_PASS_DATA;
        tb_test_operand *bias = add(test, "bias", TB_READ, TB_CONV_ALIGN_OUTPUT, &d->bias, &d->bias_offset);
        add_grouped_axes(bias, g, is_data ? g->conv.channels : d->filters, 1,
                         is_data ? PERIOD_CHANNEL : PERIOD_FILTER);
    }
    if (f[TB_CONV_RESIDUAL])
        add_output_axes(
            add(test, "residual", TB_READ, TB_CONV_ALIGN_OUTPUT, &d->residual, &d->residual_offset), g,
            d->filters, pass);
}

/* The descriptor of a forward pass is a public one. */
static clblas_status set_up(tb_test_case *test)
{
    test_desc *made = tb_test_allocate_desc(test, sizeof *made);
    if (!made)
        return tb_out_of_memory();
    const uint64_t *f = test->problem.field;
    bool is_forward = f[TB_CONV_PASS] == TB_PASS_FORWARD;
    tb_geometry g;
    set_geometry(test, &made->conv, &g);
    made->desc =
        (tb_conv_pass_desc){{.struct_size = is_forward ? sizeof(clblas_conv_desc) : TB_CONV_WITH_PASS,
                             .type = f[TB_PRECISION],
                             .math = tb_conv_math(&test->problem),
                             .activation = f[TB_CONV_ACTIVATION],
                             .conv = &made->conv,
                             .filters = f[TB_CONV_FILTERS],
                             .beta = is_forward ? 0 : test->options.beta[0]},
                            .pass = (unsigned)f[TB_CONV_PASS],
                            .has_own = true};
    add_operands(test, &g, &made->desc.plain);
    return CLBLAS_SUCCESS;
}

/* Sums over the taps at a position of the output, or in the data pass at one of the image. */
static void sum_over_taps(const tb_test_case *test, const uint64_t *index, tb_sum *sum)
{
    bool is_data = test->problem.field[TB_CONV_PASS] == TB_PASS_DATA;
    uint64_t in_source[TB_AXIS_TAP] = {0, index[TB_AXIS_GROUP], index[TB_AXIS_IMAGE]};
    uint64_t in_weights[TB_AXIS_TAP] = {0, index[TB_AXIS_GROUP], index[TB_AXIS_CHANNEL]};
    uint64_t *tap = in_weights + TB_AXIS_SPACE;
    do {
        if (is_data ? tb_find_position(&test->problem, conv_of(test), index, tap, in_source + TB_AXIS_SPACE)
                    : tb_find_in_image(conv_of(test), index + TB_AXIS_SPACE, tap, in_source))
            tb_sum_add_dot(sum, (tb_line){&test->operands[is_data ? OUTPUT : IMAGE], in_source, false},
                           (tb_line){&test->operands[WEIGHTS], in_weights, false});
    } while (tb_next_tap(conv_of(test), tap));
}

/* The positions along an axis at which a tap meets the image. Those a period apart give equal terms. */
typedef struct {
    uint64_t first, end, period;
} position_range;

static position_range range_of_tap(const tb_test_case *test, size_t a, uint64_t tap)
{
    const clblas_conv *conv = conv_of(test);
    uint64_t distance = tb_tap_distance(conv, a, tap), start = conv->pad_before[a],
             end = start + conv->input[a];
    return (position_range){tb_ceil_div(start - tb_min(start, distance), conv->stride[a]),
                            tb_min(tb_ceil_div(end - tb_min(end, distance), conv->stride[a]),
                                   test->problem.field[TB_IM2COL_OUTPUT + a]),
                            PERIOD_SPACE};
}

/* Sums over the images and the output's positions, from `axis` on, for one of the weights. */
static void sum_over_positions(const tb_test_case *test, const uint64_t *index, size_t axis, uint64_t times,
                               uint64_t *in_output, tb_sum *sum)
{
    if (axis == TB_AXIS_TAP) {
        uint64_t in_image[TB_AXIS_TAP] = {index[TB_AXIS_CHANNEL], index[TB_AXIS_GROUP],
                                          in_output[TB_AXIS_IMAGE]};
        tb_find_in_image(conv_of(test), in_output + TB_AXIS_SPACE, index + TB_AXIS_SPACE, in_image);
        tb_complex term = tb_cmul(tb_test_value(&test->operands[IMAGE], in_image),
                                  tb_test_value(&test->operands[OUTPUT], in_output));
        tb_sum_add(sum, tb_cscale((double)times, term));
        sum->terms += times - 1;
        return;
    }
    position_range r = axis == TB_AXIS_IMAGE ? (position_range){0, conv_of(test)->batch, TB_PERIOD_IMAGE}
                                             : range_of_tap(test, axis - TB_AXIS_SPACE, index[axis]);
    for (in_output[axis] = r.first; in_output[axis] < tb_min(r.end, r.first + r.period); in_output[axis]++)
        sum_over_positions(test, index, axis + 1, times * tb_ceil_div(r.end - in_output[axis], r.period),
                           in_output, sum);
}

static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    const clblas_conv_desc *desc = test->desc;
    const uint64_t *f = test->problem.field;
    tb_sum sum = {.is_tf32 = f[TB_CONV_TF32]};
    if (f[TB_CONV_PASS] == TB_PASS_WEIGHTS)
        sum_over_positions(test, index, TB_AXIS_IMAGE, 1,
                           (uint64_t[TB_AXIS_TAP]){index[AXIS_KEPT], index[TB_AXIS_GROUP]}, &sum);
    else
        sum_over_taps(test, index, &sum);
    /* The old value may be added first, and is then rounded with every term. */
    if (desc->beta != 0)
        tb_sum_add(&sum, tb_cscale(desc->beta, tb_test_value(&test->operands[output], index)));
    tb_expected e = tb_expect_sum(test, tb_real(1), sum);
    for (size_t added = BIAS; added < test->operand_count; added++)
        e = tb_expect_plus(test, e, tb_real(1), tb_test_value(&test->operands[added], index));
    return tb_expect_activated(test, e, desc->activation);
}

const tb_verifier tb_conv_verifier = {.options = TB_TAKES_FLIP | TB_TAKES_BETA,
                                      .set_up = set_up,
                                      .reference = reference,
                                      .shrink = tb_conv_shrink,
                                      .samples = tb_conv_samples};
